#!/usr/bin/env bash
# Usage: installed_test.sh BUILD_DIRECTORY
set -euo pipefail
# shellcheck source=tools/dev/package/tests/common.sh
source "$(dirname "$0")/common.sh"

rm -rf "$1/tools/dev/package/prefix"
cmake --install "$1" --prefix "$1/tools/dev/package/prefix" >/dev/null
use_prefix "$1/tools/dev/package/prefix"
build=$1
sources=$(realpath "$(dirname "$0")/../../../..")

test_the_tutorial() {
    follow_tutorial
}

# The C in a page's blocks, without blank lines.
code_of() {
    # shellcheck disable=SC2016 # they are Markdown's
    sed -n '/^```c$/,/^```$/{/^```/!p}' "$1" | grep .
}

test_the_sampler_tutorial() {
    local page=$prefix/share/doc/pmusim/docs/guide/sampler.md
    expect_status 0 bash -ec "$(commands_of "$page")"
    grep . sampler.c | diff - <(code_of "$page")
    # heavy has three times the turns of light.
    awk '$2 == "heavy" { heavy = $1 } $2 == "light" { light = $1 } END { exit !(heavy > 2.8 * light && heavy < 3.2 * light) }' out
    grep -q "the guest: $(wc -l <samples.txt | sed 's/...$/,&/') sampled PCs" err
    grep -q '^Overall error: 0\.' out
    grep -q '^lint: overflow of counter 0 lost: LVTPC is still masked' err
    grep -q '^verify: FAILED: a sample has the wrong PC' err
    grep -qx 'status 123' out
}

test_the_examples_on_other_pages() {
    local docs=$prefix/share/doc/pmusim/docs
    code_of "$docs/guide/guests.md" >count.c
    expect_status 0 bash -ec "$(commands_of "$docs/guide/guests.md")"
    expect_lines out 'ok 1 - *' '1..1'

    code_of <(sed '/^## Rules/,$d' "$docs/reference/library.md") | diff - <(grep . "$docs/../examples/embed/overflows.c")
    expect_status 0 bash -ec "$(commands_of "$docs/reference/library.md")"
    grep -qx "$(grep -c '^counter 0 overflowed at ' out) overflows in 25000 steps" out
    grep -q '^counter 0 overflowed at is_prime' out
}

test_one_command_compiles_for_any_machine() {
    local machine source
    mkdir 'with space'
    printf '#include <stdio.h>\nint main(void) { printf("2262 primes\\n"); return 0; }\n' >'with space/no counters.c'
    cp "$prefix/share/doc/pmusim/examples/primes.c" 'with space/my primes.c'
    for machine in $(pmusim list | cut -d ' ' -f 1) 'core2 --arch x86_64' 'mips34k --arch mipsel' 'cortex-a9 --arch thumb'; do
        [[ $machine != bf537 || -d $prefix/share/pmusim/guest/bfin ]] || continue # the build has a skipped test for that
        source='with space/my primes.c'
        if grep -q "^MACHINE(\"$machine\", \"[^\"]*\", \"\"," "$sources/sim/machines/machines.def"; then
            source='with space/no counters.c' # the runtime has no driver for its PMU
        fi
        # shellcheck disable=SC2086 # it has several words
        pmusim-cc -m $machine "$source" -o 'with space/my guest'
        expect_status 0 pmusim run -m "${machine%% *}" --verify --lint --strict 'with space/my guest'
        expect_lines out '2262 primes'
    done
    "$build/pmusim-cc" 'with space/my primes.c'
    expect_status 0 pmusim run guest.elf
    expect_status 125 pmusim-cc -m p7 a.c
    expect_lines err "pmusim-cc: unknown machine 'p7'; the machines are: $(pmusim list | cut -d ' ' -f 1 | sort | xargs)"
}

test_options_reach_the_compiler_and_the_linker() {
    mkdir headers
    echo '#define STATUS 7' >headers/status.h
    printf '#include <status.h>\nint main(void) { return STATUS; }\n' >main.c
    pmusim-cc -isystem headers -Wl,-Map,main.map -omain.elf main.c
    grep -qw main main.map
    expect_status 7 pmusim run main.elf
    expect_status 125 pmusim-cc -c main.c
    expect_lines err 'pmusim-cc: -c is not supported: *'
}

test_cmake_finds_the_library() {
    cmake -S "$prefix/share/doc/pmusim/examples/embed" -B . -G Ninja "-DCMAKE_PREFIX_PATH=$prefix" >out
    cmake --build . >out
    expect_status 0 ./driver_test
}

test_the_library_exports_every_public_function_and_no_other() {
    nm -D --defined-only "$LD_LIBRARY_PATH/libpmusim.so" | awk '{ print $3 }' | sort >exported
    grep -hoP '^(?!static|typedef)\w[^(]*\b\Kpmusim_\w+(?=\()' "$prefix"/include/pmusim/*.h | sort | diff - exported
}

# completions WORD...
completions() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _pmusim "$1"
    echo "${COMPREPLY[*]}"
}

test_completion_and_the_man_page() {
    # shellcheck source=/dev/null
    source "$prefix/share/bash-completion/completions/pmusim"
    [[ $(completions pmusim re) == 'replay report' ]]
    [[ $(completions pmusim run --ver) == --verify ]]
    [[ $(completions pmusim run --engine '') == 'fast step' ]]
    [[ $(completions pmusim trace d) == 'dump diff' ]]
    [[ $(completions pmusim-cc -m pe) == 'pentium-m penryn' ]]
    [[ -z $(completions pmusim-cc src/main.c '' 2>&1) ]]
    grep -q 'PMUSIM EXEC' "$prefix/share/man/man1/pmusim.1"
    grep -qF '\-\-profile\-events LIST' "$prefix/share/man/man1/pmusim.1"
}

test_links_in_the_manual_lead_somewhere() {
    local page link
    for page in "$prefix"/share/doc/pmusim/{,docs/*/}*.md; do
        while read -r link; do
            local target=${link%%#*} heading=${link#*#}
            target=$(dirname "$page")/${target:-$(basename "$page")}
            if [[ ! -e $target ]] || { [[ $link == *#* ]] && ! sed -n 's/^#\+ //p' "$target" | tr -cd '[:alnum:] \n-' | tr ' [:upper:]' '-[:lower:]' | grep -x -- "$heading" >/dev/null; }; then
                echo "$page: $link leads nowhere"
                exit 1
            fi
        done < <(grep -oP '\]\(\K[^)]+' "$page")
    done
}

# Only the pages about the repository itself may name its source files.
# shellcheck disable=SC2016 # the backticks are Markdown's
test_paths_in_the_manual_lead_somewhere() {
    local page path root
    for page in "$prefix"/share/doc/pmusim/{,docs/*/}*.md; do
        while read -r path; do
            case $page:$path in
            *:share/* | *:include/*) root=$prefix ;;
            */internals/* | */building.md:* | */performance.md:*) root=$sources ;;
            *) root=$prefix/share/pmusim/guest/include ;;
            esac
            if [[ ! -e $root/$path ]]; then
                echo "$page: there is no $path in $root"
                exit 1
            fi
        done < <(grep -oP '`\K(share|include|claims|runtime|profilers|cmake|common|cpu|guest-tests|loader|pmu|sim|tools)/[a-z0-9_./-]*(?=[` ])' "$page")
    done
}

run_cases
