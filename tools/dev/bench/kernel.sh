# shellcheck shell=bash disable=SC2034 # the scripts that source it use the variables
# The kernel of `pmusim exec`, and a QEMU with the same instruction sets and memory as it has there.

kernel=${XDG_CACHE_HOME:-$HOME/.cache}/pmusim/kernel/vmlinuz
kernel_arguments='console=ttyS0 quiet norandmaps nokaslr pti=off mitigations=off nowatchdog cryptomgr.notests'
qemu=(qemu-system-x86_64 -nic none -nodefaults -display none -serial stdio -no-reboot
    -cpu 'Penryn,vendor=GenuineIntel' -m 512 -kernel "$kernel")

# fetch_kernel BUILD_DIRECTORY
fetch_kernel() {
    [[ -f $kernel ]] || "$1/pmusim" exec true
}
