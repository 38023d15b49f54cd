#!/usr/bin/env bash
# Usage: programs.sh BUILD_DIRECTORY prepare|pmusim|qemu|exec|valgrind [OPTION...]
#
# Runs the Linux program $WORKLOAD, and compares its output with that of a run on the host.
# `pmusim` and `qemu` time it from a line that the guest prints before it to one after it, which
# leaves out the boot. `exec` and `valgrind` run the program alone.
set -euo pipefail
build=$1
here=$(realpath "$(dirname "$0")")
# shellcheck source=tools/dev/bench/kernel.sh
source "$here/kernel.sh"
PATH=/usr/bin:/bin # the distribution's own programs
mkdir -p "$SCRATCH/$WORKLOAD"
cd "$SCRATCH/$WORKLOAD"

machine=penryn # as QEMU is in kernel.sh

# Each has the file `input` as its standard input too.
case $WORKLOAD in
true) input=/dev/null words=(true) ;;
gzip) input=/usr/bin/python3 words=(gzip -nc input input) ;;
xz) input=/usr/bin/python3 words=(xz -1 -T1) ;;
sqlite3) input=$here/programs/orders.sql words=(sqlite3 -bail) ;;
python3) input=$here/programs/words.py words=(python3 input) ;;
cc1) input=$here/../../avr32cc/compiler/homes.c words=("$(gcc -print-prog-name=cc1)" -quiet -O2 -fpreprocessed -o -) ;;
vector-*) machine=icelake input=$build/tools/dev/bench/vectors words=(./input "$WORKLOAD") ;;
*) input=$build/tools/dev/bench/working_sets words=(./input "$WORKLOAD") ;;
esac

in_pmusim() {
    XDG_CACHE_HOME=$SCRATCH/warm "$build/pmusim" exec -m "$machine" --kernel "$kernel" --discard "$@"
}

prepare() {
    [[ ! -f expected ]] || return 0
    fetch_kernel "$build"
    if [[ $WORKLOAD == cc1 ]]; then
        gcc -E -P -o input -I"$here/../../.." -I"$here/../../../include" -I"$(llvm-config --includedir)" "$input"
    else
        cp "$input" input
    fi
    printf '#!/bin/sh\necho begin\n%s <input | cksum\necho end\n' "${words[*]}" >run
    chmod +x run
    in_pmusim true
    "${words[@]}" <input | cksum >expected
}

# QEMU's initrd is compressed, since QEMU holds it in memory beside the files.
prepare_initrd() {
    [[ ! -f initrd.gz ]] || return 0
    local programs=(/bin/sh /usr/bin/cksum)
    [[ ${words[0]} == ./* ]] || programs+=("$(type -P "${words[0]}")")
    mkdir -p root/{dev,proc,work}
    cp input run "$build/tools/dev/bench/linux_workloads" root/work
    if [[ $WORKLOAD == python3 ]]; then
        tar -cC / "$(python3 -c 'import os; print(os.path.dirname(os.__file__)[1:])')" | tar -xC root
    fi
    { printf '%s\n' "${programs[@]}" && ldd "${programs[@]}"; } | grep -o '/[^ :]*' | sort -u | xargs cp --parents -L -t root
    (cd root && find . | cpio --create --format=newc --quiet) | gzip -1 >initrd.gz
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
prepare) prepare; [[ ${3:-} != qemu ]] || prepare_initrd; exit ;;
pmusim) in_pmusim ./run | time_between_marks ;;
qemu) "${qemu[@]}" "${@:3}" -initrd initrd.gz -append "$kernel_arguments rdinit=/work/linux_workloads -- script" | time_between_marks ;;
exec) in_pmusim "${@:3}" "${words[@]}" <input | cksum ;;
valgrind) valgrind "${@:3}" "${words[@]}" <input | cksum ;;
esac >found
diff expected found
echo 'the right result'
