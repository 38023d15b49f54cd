#!/usr/bin/env bash
# pmusim run and pmusim list, from the outside.
set -euo pipefail
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "$0")/../../dev/testing/end_to_end.sh"

profiled=$build/guest-tests/verify/x86/profiled.elf

# patch_bytes FILE OFFSET BYTES, where BYTES may hold \xNN.
patch_bytes() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

test_the_console_is_stdout_and_the_stats_are_exact() {
    guests hello
    for engine in fast step; do
        expect_status 0 pmusim run -m p6 --engine $engine --stats stats.json hello.elf
        expect_lines out hi
        expect_lines err
        expect_json stats.json '.format == 1 and .machine == "p6"'
        expect_json stats.json '.exit == {reason: "guest", code: 0}'
        expect_json stats.json '.pmu == {overflows: 0, interrupts: 0}'
        expect_json stats.json '.events | [.instructions, .cycles, .branches, .taken_branches]
                                == [2012, 2012, 1000, 999]'
        expect_json stats.json '.levels.kernel == .events and .levels.user.instructions == 0'
    done
}

test_the_status_is_the_guests_and_a_failure_never_wraps_to_0() {
    guests exit_7 exit_256
    expect_status 7 pmusim run exit_7.elf
    expect_status 1 pmusim run exit_256.elf --stats stats.json
    expect_json stats.json '.exit.code == 256'
}

test_a_file_that_is_no_guest_is_refused_with_the_cause() {
    mkdir directory
    touch empty.elf
    echo 'int main(void);' >text.elf
    expect_refusal 'missing.elf: *No such file*' run missing.elf
    expect_refusal 'directory: is a directory*' run directory
    expect_refusal 'empty.elf: *empty*' run empty.elf
    expect_refusal 'text.elf: *ELF*' run text.elf
    expect_refusal '*host program*' run "$build/pmusim"
    expect_refusal 'two[?]lines: *' run $'two\nlines'
}

test_a_truncated_file_is_refused() {
    guests hello
    for size in 20 60 100 4100; do
        head -c $size hello.elf >cut.elf
        expect_refusal 'cut.elf: truncated: *' run cut.elf
    done
}

test_a_wrong_architecture_is_refused() {
    guests hello
    patch_bytes hello.elf 18 '\x14' # e_machine
    expect_refusal 'hello.elf: built for PowerPC*no machine runs*p6*' run hello.elf
}

test_an_oversized_file_is_refused() {
    guests hello
    expect_refusal 'hello.elf: segment *outside*RAM*--memory*' run --memory 1M hello.elf
    truncate --size 100G hello.elf
    expect_refusal 'hello.elf: too large: *100 GiB*' run hello.elf
}

test_two_outputs_cannot_share_a_file() {
    guests hello
    expect_refusal 'a: is named by both --stats and --record' run --stats ./a --record a hello.elf
}

test_absent_pages_do_not_crowd_out_other_warnings() {
    guests probe_then_misuse
    expect_status 0 pmusim run probe_then_misuse.elf
    expect_in err 'that makes 100 warnings' 'event 0x72'
}

test_a_cut_trace_is_no_test_and_a_crash_can_be_expected() {
    guests hello locked_register
    pmusim run --record whole.trace hello.elf >out
    head -c -1 whole.trace >cut.trace
    expect_status 1 pmusim test cut.trace
    expect_in out 'is cut short'
    echo '{"exit": 126}' >locked_register.test.json
    expect_status 0 pmusim test locked_register.test.json
}

test_a_refused_run_leaves_the_old_stats() {
    guests hello
    echo old >stats.json
    expect_refusal 'missing.elf: *' run --stats stats.json missing.elf
    expect_lines stats.json old
    expect_refusal 'no/stats.json: cannot write: *' run --stats no/stats.json hello.elf
    expect_refusal './hello.elf: is an input*' run --stats ./hello.elf hello.elf
    expect_status 0 pmusim run hello.elf
}

test_a_triple_fault_shows_the_chain_registers_symbol_and_code() {
    guests triple_fault
    expect_status 126 pmusim run --stats stats.json triple_fault.elf
    expect_in err 'pmusim: triple fault: #UD, then #GP' 'then #DF' 'ebx 1234abcd' \
        'at triple_fault+0xc (guests.S:'
    grep -qE '=> [0-9a-f]+ +ud2' err
    expect_json stats.json '.exit == {reason: "crash", code: 126} and .events.instructions == 2'
}

test_a_halt_that_nothing_can_end_is_no_hang() {
    guests halt halt_with_interrupts_on
    expect_status 126 pmusim run --stats stats.json halt.elf
    expect_lines err '*nothing can wake it: interrupts are disabled' \
        '  at halt (guests.S:*), after 1 instruction'
    expect_json stats.json '.exit == {reason: "deadlock", code: 126}'
    expect_status 126 pmusim run halt_with_interrupts_on.elf
    expect_in err 'no unmasked interrupt is on its way'
}

test_ctrl_c_still_writes_the_stats() {
    guests spin
    expect_status 130 interrupt run --stats stats.json spin.elf
    expect_lines err 'pmusim: interrupted at spin+*'
    expect_json stats.json '.exit == {reason: "interrupted", code: 130}'
    expect_json stats.json '.events.instructions >= 3'
}

test_ctrl_c_ends_a_wait_for_input() {
    guests echo
    mkfifo pipe
    exec 3<>pipe
    echo first >&3
    expect_status 130 interrupt run --stats stats.json echo.elf <&3
    expect_lines out first
    expect_json stats.json '.exit.reason == "interrupted"'
}

test_the_limit_is_exact() {
    guests hello
    expect_status 124 pmusim run --max-insns 2011 --stats stats.json hello.elf
    expect_lines err 'pmusim: the limit of 2,011 instructions was reached, at hello+*'
    expect_json stats.json '.exit == {reason: "limit", code: 124} and .events.instructions == 2011'
    expect_status 0 pmusim run --max-insns 2012 hello.elf
}

test_the_limit_lands_inside_a_long_rep() {
    guests long_rep
    for engine in fast step; do
        expect_status 124 pmusim run --engine $engine --max-insns 5 --stats stats.json long_rep.elf
        expect_json stats.json '.events | .instructions == 2 and .stores == 3 * 4096 and .cycles == 2 + 3 * 512'
    done
}

test_two_runs_give_the_same_bytes() {
    for run in fast.1 fast.2 step.1; do
        pmusim run -m p6 --engine ${run%.*} --skid 1..50 --seed 7 --stats - "$profiled" >$run
    done
    expect_in fast.1 samples= '"overflows"'
    cmp fast.1 fast.2
    cmp fast.1 step.1
}

test_piped_input_arrives_whole_and_at_the_same_instructions_however_slowly() {
    guests echo
    seq 3000 >text
    pmusim run --stats at-once.json echo.elf < <(cat text - <<<'~') | cmp - text
    pmusim run --stats slowly.json echo.elf < <(
        head -c 10 text
        sleep 0.2
        tail -c +11 text
        echo '~'
    ) | cmp - text
    cmp at-once.json slowly.json
}

test_output_that_cannot_be_written_is_an_error() {
    guests hello flood
    expect_status 125 sh -c 'pmusim run hello.elf >/dev/full'
    expect_lines err "pmusim: cannot write the guest's output: No space*"
    expect_status 125 bash -o pipefail -c 'pmusim run flood.elf | head -c 1'
}

test_verify_says_what_it_checked_or_what_was_wrong() {
    guests hello
    expect_status 0 pmusim run --verify hello.elf
    expect_lines err 'verify: passed, over 2,012 instructions' '*no counter reads*' \
        '*nothing checked*'
    expect_status 0 pmusim run -m p6 --verify --skid 3..9 "$profiled"
    expect_status 123 pmusim run -m p6 --verify --append fault=lost-wrap --stats stats.json \
        "$profiled"
    expect_lines err 'verify: FAILED: *' '*at main+0x* (profiled.c:*), instruction *' \
        '*expected *' '*found *'
    expect_json stats.json '.exit == {reason: "check", code: 123}'
}

test_lint_fails_a_run_only_under_strict() {
    local wrong=$build/sim/lint/x86/lint_masked_lvtpc.elf
    expect_status 0 pmusim run -m p6 --strict "$wrong"
    expect_lines err
    expect_status 0 pmusim run -m p6 --lint "$wrong"
    expect_lines err 'lint: overflow of counter 0 lost*' '*at *' '*LVTPC was last written*'
    expect_status 123 pmusim run -m p6 --lint --strict "$wrong"
    expect_in err 'failing because of 1 warning;'
    expect_status 0 pmusim run -m p6 --lint --strict "$profiled"
    expect_lines err
}

test_bad_usage_says_what_would_be_right() {
    guests hello
    expect_refusal 'no command given*run*'
    expect_refusal "unknown command 'rnu'*run*" rnu
    expect_refusal 'no guest given*' run
    expect_refusal 'run takes one guest*--append*' run hello.elf more
    expect_refusal "unknown option '--verfy'*--verify*" run --verfy hello.elf
    expect_refusal '--stats needs a value*' run hello.elf --stats
    expect_refusal '--verify takes no value' run --verify=yes hello.elf
    expect_refusal "--machine: unknown machine 'z80'*p6*" run -m z80 hello.elf
    expect_refusal '--engine: *fast, step' run --engine slow hello.elf
    expect_refusal '--timing: *simple, detailed' run --timing exact hello.elf
    expect_refusal "--max-insns: '-1' is not*" run --max-insns -1 hello.elf
    expect_refusal "--skid: '9..2' is not*" run --skid 9..2 hello.elf
    expect_refusal "--memory: '1X' is not*" run --memory 1X hello.elf
    expect_refusal "*'evnets'*machines, events, profile-events" list evnets
}

test_list_shows_machines_and_events() {
    expect_status 0 pmusim list machines
    grep -q '^p6 .*Pentium III' out
    expect_status 0 pmusim list events -m p6
    grep -qE '0xc0 +INST_RETIRED +exact ' out
    grep -qE '0xc2 +UOPS_RETIRED +not modelled ' out
}

test_the_manual_has_every_option() {
    local docs
    docs=$(dirname "$0")/../../../docs
    for page in run:command-line list:command-line test:testing; do
        expect_status 0 pmusim "${page%:*}" --help
        mapfile -t options < <(sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p' out | grep -vx -e --help)
        ((${#options[@]} > 0))
        expect_in "$docs"/*/"${page#*:}.md" "${options[@]}"
    done
}

run_cases
