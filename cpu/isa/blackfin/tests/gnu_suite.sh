#!/usr/bin/env bash
# Usage: gnu_suite.sh PMUSIM TOOL_PREFIX
#
# Builds the GNU simulator's assembly tests from Debian's gdb-source and runs each under both
# engines. Those that fail under simple timing, and those that fail under detailed timing too, must
# be exactly the ones that docs/machines/bf537.md lists.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=tools/dev/setup/common.sh
source "$here/../../../../tools/dev/setup/common.sh"

pmusim=$(realpath "$1")
tools=$2
required=815

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
tar -xf "$sources/gdb.tar.xz" --strip-components=4 gdb/sim/testsuite/bfin
tar -xf "$sources"/newlib/newlib-*.tar.xz --strip-components=4 --wildcards '*/libgloss/bfin/include'

build() {
    local input=$1
    if [[ $1 == *.S ]]; then
        input=$1.i
        cpp -undef -nostdinc -w -x assembler-with-cpp -D__ADSPLPBLACKFIN__ -I. "$1" -o "$input"
    fi
    "${tools}as" -W "$input" -o "$1.o"
    "${tools}ld" "$1.o" -o "$1.elf"
}

# passes TEST TIMING
passes() {
    local engine
    for engine in fast step; do
        "$pmusim" run --engine $engine --timing "$2" --max-insns 20000000 "$1.elf" </dev/null \
            >"$1.out" 2>"$1.log" && [[ $(<"$1.out") == *pass ]] || return
    done
}

tests=(*.[sS])
for test in "${tests[@]}"; do
    build "$test"
    passes "$test" simple && continue
    passes "$test" detailed && echo "$test passes" || echo "$test fails"
done | sort >found
# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n 's/^| `\([^`]*\.[sS]\)` | \([a-z]*\) |.*/\1 \2/p' "$here/../../../../docs/machines/bf537.md" | sort >listed

passed=$((${#tests[@]} - $(grep -c fails found)))
echo "$passed of ${#tests[@]} tests pass, $(grep -c passes found) of them only under detailed timing"
diff listed found && ((passed >= required))
