#!/usr/bin/env bash
# Profiles of pmusim exec.
set -euo pipefail
# shellcheck source=tools/exec/tests/profiled/common.sh
source "$(dirname "$0")/profiled/common.sh"
hash aarch64-linux-gnu-gcc riscv64-linux-gnu-gcc || skip 'it needs the packages gcc-aarch64-linux-gnu and gcc-riscv64-linux-gnu'

# expect_chain PATTERN wants a whole line of run.folded to match.
expect_chain() {
    grep -qE "^$1\$" run.folded || {
        echo "no chain is $1, of these:"
        grep -E 'spin[^;]*$|JS:|checksum' run.folded | grep -v 'asm_' | cut -c -300 | head -n 40
        exit 1
    }
}

# functions FILE OPTION... prints "object name count" for each, and "file:line inlined" below it.
functions() {
    printf 'events: instructions\nob=[kernel]\n' >nothing
    pmusim diff nothing "$@" -o all.json
    jq -r '.functions[] | "\(.object) \(.name) \(.new)", (.lines[] | "\(.file | sub(".*/"; "")):\(.line) \(.inlined)")' all.json
}

test_chains_follow_threads_forks_exceptions_signals_and_generated_code() {
    make_program
    pmusim exec --stats plain.json ./program all
    pmusim exec --stats stats.json --profile run.folded --profile run.pprof --profile run.txt --record run.trace ./program all
    cmp plain.json stats.json
    local main='\[program\];_start;.*;main' spin='work::spin\(unsigned long\)' level
    expect_chain "\[program\];[^;]*;[^;]*;in_thread;$spin $((2 * 8000000 + 2))"
    expect_chain "$main;forks;$spin 201"
    expect_chain "$main;catcher;$spin 401"
    expect_chain "\[program\];on_signal;$spin 601"
    expect_chain "$main;signaller;$spin 801"
    expect_chain "$main;generator;JS:first 3"
    expect_chain "$main;generator;JS:second script.js:1 14"
    expect_chain "$main;generator;JS:second script.js:1;$spin 1001"
    expect_chain "$main;forks;.*;do_syscall_64;.*;copy_process [0-9]+"
    grep -qE '  program [0-9]+, other [0-9]+$' run.txt
    expect_in run.txt 'work::spin(unsigned long) in program'
    for level in user kernel; do
        functions run.pprof --level $level >"$level"
        expect_json all.json ".total.new == $(jq ".levels.$level.instructions" stats.json)"
    done
    expect_in user 'libsum.so checksum' "library.c:$(line_of 'the inlined line') mix" '[vdso] '
    expect_in kernel '[kernel] do_syscall_64'

    pmusim replay --profile replayed.folded run.trace
    diff <(grep -v 'JS:' run.folded) <(grep -v 'generated code' replayed.folded)
    make_library libsum.so -DSLOWER
    pmusim replay --profile replayed.folded run.trace 2>err
    expect_lines err 'pmusim: */libsum.so: is no longer the file that the guest runs, *'
    if grep checksum replayed.folded; then exit 1; fi
}

test_threads_keep_their_stacks_on_several_cpus() {
    make_program
    pmusim exec --cpus 2 --stats stats.json --profile run.folded --profile run.pprof ./program all
    expect_chain "\[program\];[^;]*;[^;]*;in_thread;work::spin[^;]* $((2 * 8000000 + 2))"
    expect_chain '\[program\];_start;.*;main;forks;work::spin[^;]* 201'
    functions run.pprof >all
    expect_json all.json ".total.new == $(jq .events.instructions stats.json)"
}

test_other_architectures() {
    local architecture main='\[portable\];_start;.*;main' chain
    for architecture in aarch64 riscv64; do
        $architecture-linux-gnu-gcc -O2 -static -fno-optimize-sibling-calls "$sources/portable.c" -o portable
        pmusim exec --stats stats.json --profile run.folded ./portable
        for chain in "$main;spin" "$main;jumper;spin" "$main;forks;spin" '\[portable\];on_signal;spin' \
            '\[portable\];.*;start_thread;in_thread;spin' "$main;clock_gettime;__(kernel|vdso)_clock_gettime"; do
            expect_chain "$chain [0-9]+"
        done
        (($(grep -c ';spin [0-9]*$' run.folded) == 5))
        expect_json stats.json ".events.instructions == $(awk '{ sum += $NF } END { print sum }' run.folded)"
        if grep 'generated code' run.folded; then exit 1; fi
    done
}

test_libraries_at_one_address_and_their_debug_files() {
    make_program
    make_library linked.so -Dchecksum=hidden -Wl,--defsym=checksum=hidden,--build-id=none
    objcopy --only-keep-debug linked.so linked.debug
    objcopy --strip-all --add-gnu-debuglink=linked.debug linked.so
    make_library stale.so
    objcopy --strip-all --add-gnu-debuglink=linked.debug stale.so
    make_library lld.so -fuse-ld=lld
    pmusim exec --profile run.callgrind ./program all ./linked.so ./stale.so ./lld.so
    functions run.callgrind >all
    jq -r '.functions[] | select(.new > 3000 and .new < 10000 and (.object | test("^(linked|stale|lld)")))
        | "\(.object) \(.name) \(.lines | length > 0)"' all.json | sort >found
    expect_lines found 'linked.so hidden true' 'lld.so checksum true' 'stale.so checksum false'
}

test_timer_samples_need_no_option_and_the_hosts_perf_knows_the_kernel() {
    make_program
    export HOME=$PWD/home
    pmusim exec --profile run.txt perf record -q -e cpu-clock -c 100000 -o perf.data sh -c './program sum; dd if=/dev/urandom of=/dev/null count=2000 status=none'
    sed -n '/The guest sampled cycles/,$p' run.txt >sampled
    expect_in sampled 'checksum in libsum.so'
    expect_between 0 10 "$(grep -oP 'Overall error: \K[0-9.]+' sampled)"
    perf report --stdio -n --sort symbol >symbols
    expect_in symbols '[k] chacha'
    local total
    total=$(awk '!/^#/ { sum += $2 } END { print sum }' symbols)
    expect_between $((total - 2)) $((total + 2)) "$(grep -oP 'cycles: \K[0-9,]+' sampled | tr -d ,)"
}

run_cases
