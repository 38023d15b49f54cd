#!/usr/bin/env bash
# Usage: linux.sh BUILD_DIRECTORY prepare|pmusim|qemu|cold|warm [QEMU_OPTION...]
#
# Boots Debian's kernel with the function $WORKLOAD of linux_workloads.c as process 1, or runs
# the command $WORKLOAD under `pmusim exec`.
set -euo pipefail
PATH=$1:$PATH
kernel=${XDG_CACHE_HOME:-$HOME/.cache}/pmusim/kernel/vmlinuz
arguments="console=ttyS0 quiet norandmaps nokaslr pti=off mitigations=off nowatchdog -- $WORKLOAD"
cd "$SCRATCH"

case $2 in
prepare)
    [[ -f $kernel ]] || pmusim exec true
    cp "$1/tools/bench/linux_workloads" init
    echo init | cpio --create --format=newc --quiet >initrd
    rm -rf cold
    ;;
pmusim) exec pmusim run "$kernel" --initrd initrd --append "$arguments" ;;
qemu)
    exec qemu-system-x86_64 -nic none -nodefaults -display none -serial stdio -no-reboot -cpu Penryn,vendor=GenuineIntel \
        -m 512 "${@:3}" -kernel "$kernel" -initrd initrd -append "$arguments"
    ;;
cold | warm) XDG_CACHE_HOME=$PWD/$2 exec pmusim exec --kernel "$kernel" "$WORKLOAD" ;;
esac
