#!/usr/bin/env bash
# Usage: mistakes_test.sh BUILD_DIRECTORY
set -euo pipefail
# shellcheck source=tools/dev/testing/end_to_end.sh
source "$(dirname "$0")/../../../tools/dev/testing/end_to_end.sh"
sources=$(realpath "$(dirname "$0")/..")
x86=$build/guest-tests/lint/x86/mistakes.elf
arm=$build/guest-tests/lint/arm/mistakes.elf

# line_of MARK prints "FILE:LINE)" for the line whose comment is that word.
line_of() {
    (cd "$sources" && grep -n "/\* $1 \*/" -- *.c | sed -E 's/^([^:]*:[0-9]+):.*/\1)/')
}

# expect_finding GUEST MISTAKE TEXT... wants one finding, which holds each text.
expect_finding() {
    pmusim run --lint --append "mistake=$2" "$1" >out 2>err || true
    grep -c '^lint: ' err >count || true
    expect_in err "${@:3}"
    expect_lines count 1
}

test_right_drivers_and_polled_counters_are_left_alone() {
    for variant in none polls extends; do
        expect_status 0 pmusim run --lint --strict --append "mistake=$variant" "$x86"
    done
    expect_status 0 pmusim run --lint --strict "$arm"
}

test_a_counter_that_does_not_count() {
    expect_finding "$x86" user 'PERFEVTSEL0 selects only user mode' "$(line_of SELECT)"
    expect_finding "$x86" global 'bit 0 of PERF_GLOBAL_CTRL is clear' "$(line_of GLOBAL)"
    expect_finding "$arm" unit 'never counts: PMCR.E is clear' "$(line_of CONTROL)"
}

test_a_counter_that_does_not_overflow() {
    expect_finding "$x86" plus 'PMC0 is loaded with 0x3E5' 'far away' "$(line_of PRELOAD)"
    expect_finding "$x86" zero 'PMC0 starts from 0x0' "$(line_of PRELOAD)"
    expect_finding "$x86" narrow 'FIXED_CTR0 is loaded with 0xFFFFFC1B' "$(line_of NARROW)"
    expect_finding "$arm" reset 'a write to PMCR reset the counter' "$(line_of CONTROL)"
}

test_an_overflow_with_its_interrupt_off() {
    expect_finding "$x86" silent 'interrupt off' 'PERFEVTSEL0.INT is clear' "$(line_of SELECT)"
    expect_finding "$arm" silent 'bit 31 of PMINTENSET is clear' "$(line_of INTERRUPTS)"
}

test_each_reason_for_a_waiting_interrupt_has_its_own_text() {
    expect_finding "$x86" sti 'never taken: EFLAGS.IF is clear'
    expect_finding "$x86" eoi 'no EOI has ended it' 'EOI has never been written'
    expect_finding "$x86" priority 'TPR holds back' 'TPR was last written with 0xFF'
    expect_finding "$arm" cpsie 'never taken: CPSR.I is set'
    expect_finding "$arm" gic 'never taken: ICDDCR.Enable' 'ICDDCR was last written with 0x0'
    expect_finding "$arm" number 'bit 28 of ICDISER at 0x1E001108 is clear' 'ICDISER at 0x1E001104'
}

test_a_handler_that_does_not_do_its_part() {
    expect_finding "$x86" vector 'LVTPC.vector is 0xD0' "$(line_of LVTPC)"
    expect_finding "$x86" frozen 'stays stopped' 'bit 0 of PERF_GLOBAL_CTRL is clear'

    # The work is 20,000 turns of four instructions, and a period is 997.
    expect_finding "$x86" reload 'gave 1 sample of 8' 'PMC0 was not reloaded' "$(line_of PRELOAD)"
}

test_a_livelock_ends_the_run() {
    expect_status 123 pmusim run --lint --strict --append mistake=flag --stats stats "$arm"
    expect_in err 'makes no progress' 'bit 31 of PMOVSR is set'
    expect_json stats '.pmu.interrupts < 20'
    expect_status 123 pmusim run --lint --append mistake=flag "$arm"
}

test_a_fault_from_wrmsr_names_the_register_and_the_line() {
    pmusim run --append mistake=fault "$x86" >out 2>err || true
    expect_lines err "pmusim: fault: a write of 0x1 to MSR 0x38E (PERF_GLOBAL_STATUS) at *$(line_of FAULT): it is read-only*"
    pmusim run -m p6 --append mistake=fault "$x86" >out 2>err || true
    expect_lines err "pmusim: fault: a write of 0x1 to MSR 0x38E at *: this machine has no such register"
}

test_junit_gives_the_finding_as_its_message() {
    cp "$arm" arm.elf
    echo '{"options": ["--append", "mistake=flag"]}' >arm.test.json
    expect_status 1 pmusim test --lint --strict --junit report.xml arm.elf
    expect_in report.xml '<failure message="lint: the guest makes no progress: ' 'PMOVSR is set, at main'
}

test_a_trace_has_the_writes_to_the_controller() {
    expect_status 0 pmusim run --record t "$x86"
    expect_status 0 pmusim trace dump --kind controller t
    grep -q "controller  LVTPC .* register=0xfee00340 value=0xf0  at .*$(line_of LVTPC)" out
    expect_in out 'controller  EOI '
    expect_status 0 pmusim replay --engine step t
}

test_a_counter_that_is_read_on_another_cpu() {
    expect_status 0 pmusim run --lint --cpus 2 --append mistake=stray "$x86"
    expect_lines err 'lint: counter 0 is read on CPU 1, but was set up on CPU 0' \
        "*$(line_of STRAY), instruction * of CPU 1; *" "*$(line_of SELECT), instruction * of CPU 0"
}

test_explain_shows_the_chain_as_it_was_at_work() {
    expect_status 0 pmusim run --explain "$x86"
    expect_in err 'explain: counter 0, event 0xC0' "PERFEVTSEL0.INT is set (bit 20)" \
        "PMC0 was loaded with 0xFFFFFC1B" "$(line_of SELECT)"
    [[ $(grep -vc '^  ok ' err) == 1 ]]

    expect_status 0 pmusim run --explain --append mistake=unit "$arm"
    grep BROKEN err >broken
    expect_lines broken '  BROKEN enable *PMCR.E is clear*'
}

run_cases
