#!/usr/bin/env bash
# Usage: riscv_linux.sh BUILD_DIRECTORY prepare|pmusim|qemu
#
# Boots Debian's riscv64 kernel under its OpenSBI, with a process 1 that switches off.
set -euo pipefail
PATH=$1:$PATH
cache=${XDG_CACHE_HOME:-$HOME/.cache}/pmusim
kernel=$cache/kernel/vmlinuz.riscv64
firmware=$cache/opensbi/fw_dynamic.bin
arguments='console=ttyS0 quiet norandmaps nokaslr mitigations=off nowatchdog cryptomgr.notests'
cd "$SCRATCH"

case $2 in
prepare)
    cp "$1/guest-tests/agent/linux_riscv64/subject_100000.elf" init
    [[ -f $kernel && -f $firmware ]] || pmusim exec ./init
    echo init | cpio --create --format=newc --quiet >initrd
    ;;
pmusim) exec pmusim run "$kernel" --initrd initrd --append "$arguments" ;;
qemu)
    exec qemu-system-riscv64 -nic none -nodefaults -display none -serial stdio -no-reboot -M virt -m 512 \
        -bios "$firmware" -kernel "$kernel" -initrd initrd -append "$arguments"
    ;;
esac
