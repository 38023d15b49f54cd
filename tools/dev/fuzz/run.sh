#!/usr/bin/env bash
# Usage: run.sh BUILD_DIRECTORY FUZZ_DIRECTORY SECONDS JOBS [NAME...]
#
# Runs each fuzzer for so long, from seeds that the ordinary build gives. A fault's input and every
# log are left in FUZZ_DIRECTORY/runs.
set -euo pipefail
build=$(realpath "$1")
fuzzers=$(realpath "$2")/tools/dev/fuzz
seconds=$3
source_directory=$(realpath "$(dirname "$0")/../../..")
mkdir -p "$2/runs"
cd "$2/runs"

# seed NAME fills the current directory.
seed() {
    local guest
    case $1 in
    elf)
        for guest in "$build"/guest-tests/workloads/*/trivial.elf; do
            cp "$guest" "$(basename "$(dirname "$guest")")"
        done
        cp "$build"/tools/dev/testing/x86/*.elf .
        ;;
    multiboot)
        printf '\x02\xb0\xad\x1b\x00\x00\x01\x00\xfe\x4f\x51\xe4\x00\x00\x10\x00\x00\x00\x10\x00\0\0\0\0\0\0\0\0\x20\x00\x10\x00\xf4' >flat
        strip -o stripped "$build/guest-tests/workloads/x86/trivial.elf"
        ;;
    bzimage)
        head -c 1280 /dev/zero >header
        printf '\x01\0\0\x10' | dd of=header bs=1 seek=$((0x1f1)) conv=notrunc status=none
        printf 'HdrS\x0f\x02' | dd of=header bs=1 seek=$((0x202)) conv=notrunc status=none
        printf '\x00\x10' | dd of=header bs=1 seek=$((0x260)) conv=notrunc status=none
        ;;
    trace)
        cp "$source_directory"/tools/trace/tests/format-*/*.trace .
        printf '\x01\0\0\x01\x01\x02p6\x04\0\0\x01\x01\x01g\x05\0\0\0\x01x\x06\0\0\0\0\x08\x01\x01\x01A\0\x10\0\0\0\0' >records
        ;;
    csv)
        printf 'echo all backtrace > action\nmsleep 2\ncat csv\nexit\n' |
            "$build/pmusim" run "$build/guest-tests/profilers/avm/mips/router.elf" | split -l 12
        ;;
    gdb)
        printf '%s\n' qSupported g p1 P1=00000000 m1000,10 M1000,2:0102 Z0,1004,2 Z2,2000,4 s c bs bc z0,1004,2 >run
        printf '%s\n' qXfer:features:read:target.xml:0,100 qRcmd,706d75 qRcmd,676f746f2035 'vCont;s' G00 '$?#3f' D >query
        ;;
    pmu) ;;
    *) # a machine
        for guest in 1 2 3 4 5 6 7 8; do
            "$build/pmusim-random" -m "$1" --seed $guest --count 1 --write guest.elf >/dev/null
            tail -c +85 guest.elf | head -c 8192 >"code$guest" || true
        done
        ;;
    esac
}

# shellcheck disable=SC2317 # xargs calls it
fuzz() {
    local program=$1
    [[ -x $fuzzers/fuzz_$1 ]] || program=image
    if "$fuzzers/fuzz_$program" -max_total_time="$seconds" -timeout=20 -artifact_prefix="$1-" "$1" >"$1.log" 2>&1; then
        echo "$1: $(tail -n 1 "$1.log")"
    else
        echo "$1: FAILED; see $PWD/$1.log"
        return 1
    fi
}

names=("${@:5}")
if ((${#names[@]} == 0)); then
    names=(elf multiboot bzimage trace csv gdb pmu)
    for machine in $("$build/pmusim" list | cut -d ' ' -f 1); do
        [[ ! -x $fuzzers/fuzz_$machine ]] || names+=("$machine")
    done
fi
for name in "${names[@]}"; do
    mkdir -p "$name"
    (cd "$name" && seed "$name")
done
export fuzzers seconds
export -f fuzz
printf '%s\n' "${names[@]}" | xargs -n 1 -P "$4" bash -c 'fuzz "$@"' fuzz
