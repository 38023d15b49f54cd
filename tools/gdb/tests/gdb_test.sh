#!/usr/bin/env bash
# Usage: gdb_test.sh BUILD_DIRECTORY
set -euo pipefail
# shellcheck source=tools/dev/testing/gdb_server.sh
source "$(dirname "$0")/../../dev/testing/gdb_server.sh"
traces=$(realpath "$(dirname "$0")/../../trace/tests")

hash gdb-multiarch || skip "this needs gdb-multiarch, which Debian has"

test_going_back_from_a_handler_finds_the_cause() {
    for arch in x86 x86_64 mips mipsel arm thumb aarch64 riscv64 riscv32; do
        guest=$replay/$arch/rounds.elf
        expect_status 0 pmusim run --record t --stats plain "$guest"
        expect_status 0 pmusim trace dump --json --kind overflow t
        read -r step pc < <(jq -rs '.[2] | "\(.step) \(.pc)"' out)

        serve run --verify --stats debugged "$guest"
        debug "$guest" <<EOF
break on_overflow
ignore 1 2
continue
print overflows
monitor pmu
delete
monitor break overflow
reverse-continue
reverse-stepi
monitor when
printf "cause %#x\\n", \$pc
monitor delete overflow
continue
EOF
        expect_in out 'Breakpoint 1, on_overflow' '1 = 2' 'counter 0 = 0x' "step $((step - 1))," "cause $pc" 'exited normally'
        expect_end 0
        expect_lines server.out starting 'rounds=10 *'
        cmp plain debugged
    done
}

test_watchpoints_work_in_both_directions() {
    for arch in x86 mips thumb; do
        guest=$replay/$arch/rounds.elf
        expect_status 0 pmusim run --record t "$guest"
        serve replay t
        debug "$guest" <<'EOF'
watch *(unsigned *)&last_round
continue
continue
continue
printf "forward %u\n", last_round
info symbol $pc
reverse-continue
reverse-continue
printf "back %u\n", last_round
info symbol $pc
delete
reverse-continue
detach
EOF
        expect_in out 'forward 3' 'back 1'
        grep -Eq 'No more reverse-execution history|Reached end of recorded history' out
        [[ $(grep -c '^end_round + ' out) == 2 ]]
        expect_end 0
    done
}

# Steps 499 and 500 are a branch and its delay slot.
test_a_trace_of_format_1_goes_both_ways() {
    serve replay "$traces/format-1/spaces.trace"
    debug "$replay/mips/spaces.elf" <<'EOF'
monitor goto 500
maintenance flush register-cache
reverse-stepi
monitor when
continue
EOF
    expect_in out 'step 498,' 'exited normally'
    expect_end 0
}

test_a_change_stays_in_the_history() {
    guest=$replay/arm/rounds.elf
    serve run "$guest"
    debug "$guest" <<'EOF'
break end_round
continue
set var overflows = 100
continue
reverse-continue
reverse-stepi
printf "before %u\n", overflows >= 100
continue
continue
printf "after %u\n", overflows >= 100
delete
continue
EOF
    expect_in out 'before 0' 'after 1'
    expect_end 0
    expect_lines server.out starting 'rounds=10 overflows=1?? *'
}

test_a_crash_can_be_gone_back_from() {
    guests triple_fault
    serve run triple_fault.elf
    debug triple_fault.elf <<'EOF'
continue
reverse-stepi
monitor when
kill
EOF
    expect_in out SIGSEGV 'triple fault' 'step 1,'
    expect_end 126
}

# Builds guest.elf, in which `leaf` returns with a store in its delay slot.
mips_guest() {
    clang --target="$1-none-elf" -march=mips32r2 -mno-abicalls -c -x assembler -o guest.o - <<'EOF'
    .set noreorder
    .globl __start
__start:
    li $sp, 0x80200000
    li $t0, 0x20000000 # Status.CU1
    mtc0 $t0, $12
    li $t1, 0x40200000 # 2.5
    mtc1 $t1, $f0
    la $s0, word
call:
    jal leaf
    nop
caller:
    cvt.w.s $f2, $f0
    mfc1 $s1, $f2
end:
    b end
    nop
    .type leaf, @function
leaf:
    jr $ra
    sw $t1, 0($s0)
    .type seven, @function
seven:
    jr $ra
    li $v0, 7
    .data
word:
    .word 0
EOF
    ld.lld -N -Ttext=0x80100000 --image-base=0x80000000 guest.o -o guest.elf
}

test_a_branch_and_its_delay_slot_are_one_step() {
    for arch in mips mipsel; do
        mips_guest $arch
        serve run guest.elf
        debug guest.elf <<'EOF'
tbreak *call
continue
stepi
echo first:
info symbol $pc
stepi
echo second:
info symbol $pc
reverse-stepi
echo back:
info symbol $pc
stepi
print (int)seven()
stepi
echo third:
info symbol $pc
kill
EOF
        expect_in out 'first:leaf in' 'second:caller in' 'back:leaf in' '1 = 7' 'third:caller + 4 in'
        expect_end 137
    done
}

test_a_watchpoint_in_a_delay_slot_stops_outside_it() {
    mips_guest mips
    serve run guest.elf
    debug guest.elf <<'EOF'
watch *(int *)&word
continue
echo forward:
info symbol $pc
reverse-continue
echo back:
info symbol $pc
kill
EOF
    expect_in out 'forward:caller in' 'back:leaf in'
    expect_end 137
}

test_a_call_from_a_delay_slot_keeps_the_branch() {
    mips_guest mips
    serve run guest.elf
    debug guest.elf <<'EOF'
monitor goto 10
maintenance flush register-cache
echo slot:
info symbol $pc
print (int)seven()
stepi
echo next:
info symbol $pc
kill
EOF
    expect_in out 'slot:leaf + 4 in' '1 = 7' 'next:caller in'
    expect_end 137
}

# To the nearest, 2.5 is 2. Mode 2 rounds up.
test_fcsr_sets_the_rounding_mode() {
    mips_guest mips
    serve run guest.elf
    debug guest.elf <<'EOF'
set $fcsr = 2
break *end
continue
printf "fcsr %d, rounded %d\n", $fcsr & 3, $s1
kill
EOF
    expect_in out 'fcsr 2, rounded 3'
    expect_end 137
}

test_vector_registers_have_their_views() {
    for arch in x86 x86_64; do
        guest=$replay/$arch/rounds.elf
        serve run "$guest"
        debug "$guest" <<'EOF'
set $xmm7.v4_int32[1] = 0x3fc00000
set $xmm7.v2_double[1] = 2
maintenance flush register-cache
print $xmm7.v4_float
print $mxcsr
kill
EOF
        expect_in out '{0, 1.5, 0, 2}' '[ IM DM ZM OM UM PM ]'
        expect_end 137
    done
}

test_a_chip_with_avx_has_ymm_registers() {
    guest=$replay/x86_64/rounds.elf
    serve run -m icelake "$guest"
    debug "$guest" <<'EOF'
set $ymm9.v8_float[6] = 1.5
set $xmm9.v4_float[1] = 2
maintenance flush register-cache
print $ymm9.v8_float
kill
EOF
    expect_in out '{0, 2, 0, 0, 0, 0, 1.5, 0}'
    expect_end 137
}

run_cases
