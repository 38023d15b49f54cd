#!/usr/bin/env bash
# Usage: foreign_linux.sh BUILD_DIRECTORY aarch64|riscv64 prepare|pmusim|qemu
#
# Boots Debian's kernel, on RISC-V under its OpenSBI, with a process 1 that switches off.
set -euo pipefail
PATH=$1:$PATH
cache=${XDG_CACHE_HOME:-$HOME/.cache}/pmusim
arguments='quiet norandmaps nokaslr mitigations=off nowatchdog cryptomgr.notests'
if [[ $2 == riscv64 ]]; then
    kernel=$cache/kernel/vmlinuz.riscv64
    firmware=$cache/opensbi/fw_dynamic.bin
    arguments="console=ttyS0 $arguments"
    board=(-M virt -bios "$firmware")
else
    kernel=$cache/kernel/vmlinuz.arm64
    board=(-M 'virt,gic-version=3' -cpu neoverse-n1)
fi
cd "$SCRATCH"

case $3 in
prepare)
    cp "$1/guest-tests/agent/linux_$2/subject_100000.elf" init
    [[ -f $kernel && -f ${firmware:-$kernel} ]] || pmusim exec ./init
    echo init | cpio --create --format=newc --quiet >initrd
    ;;
pmusim) exec pmusim run "$kernel" --initrd initrd --append "$arguments" ;;
qemu)
    exec "qemu-system-$2" -nic none -nodefaults -display none -serial stdio -no-reboot -m 512 "${board[@]}" \
        -kernel "$kernel" -initrd initrd -append "$arguments"
    ;;
esac
