#!/usr/bin/env bash
# What GDB shows in the handler of an overflow. Usage: handlers_test.sh BUILD_DIRECTORY
set -euo pipefail
# shellcheck source=tools/dev/testing/gdb_server.sh
source "$(dirname "$0")/../../dev/testing/gdb_server.sh"
guests=$build/guest-tests/lint

hash gdb-multiarch || skip "this needs gdb-multiarch, which Debian has"

test_a_backtrace_goes_on_into_the_interrupted_code() {
    for arch in x86 x86_64 mips arm thumb aarch64 riscv64 riscv32; do
        guest=$guests/$arch/lint-sampler.elf
        for kernel in 0 1; do
            serve run --append "kernel=$kernel" "$guest"
            debug "$guest" <<'EOF'
monitor break overflow
continue
continue
printf "interrupted sp %#x\n", $sp
monitor delete overflow
break on_overflow
continue
backtrace
frame function work
printf "unwound sp %#x\n", $sp
kill
EOF
            expect_end 137
            [[ $arch == riscv* ]] || expect_in out '<signal handler called>'
            expect_in out "unwound sp $(sed -n 's/^interrupted sp //p' out)"
            ((kernel == 0)) || grep -Eq '^#[0-9]+ .*main \(' out
        done
    done
}

test_monitor_pmu_shows_the_chain_with_its_writes() {
    serve run --append mistake=sti "$guests/x86/mistakes.elf"
    debug "$guests/x86/mistakes.elf" <<'EOF'
monitor break overflow
continue
monitor pmu
reverse-stepi
monitor pmu
kill
EOF
    expect_end 137
    grep 'PERFEVTSEL0.INT\|EFLAGS.IF' out >links
    expect_lines links '  ok *INT is set (bit 20); written at main*core2.c:*' '  closed CPU *IF is clear*' \
        '  ok *INT is set (bit 20)' '  closed CPU *IF is clear*'
}

test_the_apic_can_be_read() {
    serve run "$guests/x86/mistakes.elf"
    debug "$guests/x86/mistakes.elf" <<'EOF'
break on_overflow
continue
x/wx 0xfee00340
x/wx 0xfee00170
monitor controller
kill
EOF
    expect_end 137
    # The vector is 0xF0, which is bit 16 of ISR's last word, and delivery has masked LVTPC.
    expect_in out $'0xfee00340:\t0x000100f0' $'0xfee00170:\t0x00010000' '(0xfee00340) = 0x100f0'
}

test_reading_the_gic_acknowledges_nothing() {
    guest=$guests/arm/mistakes.elf
    expect_status 0 pmusim run --stats plain "$guest"
    serve run --stats debugged "$guest"
    debug "$guest" <<'EOF'
monitor break overflow
continue
x/wd 0x1e00010c
x/wd 0x1e00010c
monitor controller
monitor delete overflow
continue
EOF
    expect_end 0
    [[ $(grep -c $'^0x1e00010c:\t92$' out) == 2 ]]
    expect_in out '(0x1e00010c) = 0x5c'
    cmp plain debugged
}

run_cases
