#!/usr/bin/env bash
# Usage: programs.sh BUILD_DIRECTORY prepare|pmusim|qemu|exec|cachegrind [QEMU_OPTION...]
#
# Runs the Linux program $WORKLOAD, and compares its output with that of a run on the host.
# `pmusim` and `qemu` time it from a line that the guest prints before it to one after it, which
# leaves out the boot and the loading of files. `exec` and `cachegrind` run the program alone.
set -euo pipefail
build=$1
here=$(realpath "$(dirname "$0")")
# shellcheck source=tools/dev/bench/kernel.sh
source "$here/kernel.sh"
PATH=/usr/bin:/bin # the distribution's own programs
mkdir -p "$SCRATCH/$WORKLOAD"
cd "$SCRATCH/$WORKLOAD"

case $WORKLOAD in
gzip) input=/usr/bin/python3 command='gzip -nc input input >packed && gzip -d <packed | cksum - packed' ;;
sqlite3) input=$here/programs/orders.sql command='sqlite3 -bail <input' ;;
python3) input=$here/programs/words.py command='PYTHONHASHSEED=0 python3 input' ;;
*) input=$build/tools/dev/bench/working_sets command="./input $WORKLOAD" ;;
esac
read -ra words <<<"$command"

in_pmusim() {
    XDG_CACHE_HOME=$SCRATCH/warm "$build/pmusim" exec --kernel "$kernel" --directory /work "$@"
}

# QEMU's initrd is the root that `pmusim exec` gives the script, packed from the inside. It is
# compressed, since QEMU holds it in memory beside the files.
prepare() {
    [[ ! -f initrd.gz ]] || return 0
    fetch_kernel "$build"
    cp "$input" input
    sh -c "$command" >expected
    [[ -s expected ]]
    rm -f packed
    printf '#!/bin/sh\necho begin\n%s\necho end\n' "$command" >run
    chmod +x run
    cp "$build/tools/dev/bench/linux_workloads" init
    in_pmusim --copy init sh -c ': ./run; find / -xdev ! -name initrd | cpio -o -H newc --quiet >initrd'
    gzip initrd
}

# Passes on the lines between the two marks, and prints the time between them to stderr.
time_between_marks() {
    local line began=''
    while IFS= read -r line; do
        case ${line%$'\r'} in
        begin) began=${EPOCHREALTIME//[.,]/} ;;
        end) echo "microseconds=$((${EPOCHREALTIME//[.,]/} - began))" >&2 && began='' ;;
        *) [[ -z $began ]] || echo "${line%$'\r'}" ;;
        esac
    done
}

case $2 in
prepare) prepare; exit ;;
pmusim) in_pmusim --discard ./run | time_between_marks ;;
qemu) "${qemu[@]}" "${@:3}" -initrd initrd.gz -append "$kernel_arguments rdinit=/work/init -- script" | time_between_marks ;;
exec) in_pmusim --discard "${words[@]}" ;;
cachegrind) valgrind --tool=cachegrind --cachegrind-out-file=cachegrind.out "${words[@]}" ;;
esac >found
diff expected found
echo 'the right result'
