#!/usr/bin/env bash
# Usage: gcc_execute.sh PMUSIM TOOL_PREFIX [STRIDE [COMPILER_OPTION...]]
#
# Takes every STRIDEth of GCC's execute tests from Debian's gcc-12-source. Each one that builds
# without a C library must end under both engines as it does on the GNU simulator.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=tools/dev/setup/common.sh
source "$here/../../../../tools/dev/setup/common.sh"

pmusim=$(realpath "$1")
tools=$2
stride=${3:-1}
compile=("${tools}gcc" -mcpu=bf537 -msim -nostdlib -w -O2 "${@:4}")

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
tar -xf "$sources"/gcc-12/gcc-12*.tar.xz --strip-components=5 --wildcards \
    '*/gcc/testsuite/gcc.c-torture/execute'
"${compile[@]}" -c "$here/gcc_execute_start.s" -o start.o
"${compile[@]}" -ffreestanding -I"$here/../../../../guest-tests" \
    -c "$here/../../../../guest-tests/runtime/string.c" -o string.o
"${tools}ar" rcs string.a string.o

# A guest that crashes or never ends gets a different status from each simulator.
outcome() {
    local status=0
    timeout 100 "$@" >/dev/null 2>&1 </dev/null || status=$?
    ((status < 3)) && echo "status $status" || echo "no exit"
}

tests=(*.c)
built=0 passed=0 differing=0
for ((i = 0; i < ${#tests[@]}; i += stride)); do
    "${compile[@]}" start.o "${tests[i]}" string.a -lgcc -o test.elf 2>/dev/null || continue
    built=$((built + 1))
    expected=$(outcome "${tools}run" test.elf)
    [[ $expected != "status 0" ]] || passed=$((passed + 1))
    for engine in fast step; do
        actual=$(outcome "$pmusim" run --engine "$engine" test.elf)
        if [[ $actual != "$expected" ]]; then
            echo "${tests[i]}: $actual under the $engine engine, $expected on the GNU simulator"
            differing=$((differing + 1))
        fi
    done
done
echo "$built tests build, $passed of them pass on the GNU simulator, and $differing runs differ"
((passed > 0 && differing == 0))
