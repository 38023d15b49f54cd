#!/usr/bin/env bash
# Usage: linux.sh BUILD_DIRECTORY prepare|pmusim|qemu|cold|warm [OPTION...]
#
# Boots Debian's kernel with the function $WORKLOAD of linux_workloads.c as process 1, or runs
# the command $WORKLOAD under `pmusim exec`.
set -euo pipefail
PATH=$1:$PATH
# shellcheck source=tools/dev/bench/kernel.sh
source "$(dirname "$0")/kernel.sh"
arguments="$kernel_arguments -- $WORKLOAD"
cd "$SCRATCH"

case $2 in
prepare)
    fetch_kernel "$1"
    cp "$1/tools/dev/bench/linux_workloads" init
    echo init | cpio --create --format=newc --quiet >initrd
    rm -rf cold
    ;;
pmusim) exec pmusim run "${@:3}" "$kernel" --initrd initrd --append "$arguments" ;;
qemu) exec "${qemu[@]}" "${@:3}" -initrd initrd -append "$arguments" ;;
cold | warm) XDG_CACHE_HOME=$PWD/$2 exec pmusim exec --kernel "$kernel" "$WORKLOAD" ;;
esac
