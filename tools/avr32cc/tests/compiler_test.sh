#!/usr/bin/env bash
# Usage: compiler_test.sh AVR32CC PMUSIM
set -euo pipefail
# shellcheck source=tools/dev/testing/cases.sh
source "$(dirname "$0")/../../dev/testing/cases.sh"
avr32cc=$1
pmusim=$2

# exits_with STATUS compiles main.c in three ways, and runs each.
exits_with() {
    printf '.globl _start\n_start: rcall main\nbreakpoint\n' >start.s
    for level in -O0 -O2 -Os; do
        expect_status 0 "$avr32cc" $level start.s main.c -o guest.elf
        expect_status "$1" "$pmusim" run guest.elf
    done
}

test_arguments_follow_gccs_convention() {
    cat >main.c <<'C'
int pick(int a, long long b, int c, int d);
__asm__("pick: mov r12, r10; add r12, r9; add r12, r8; retal r12");
int main(void) { return pick(100, 0x0100000002, 4, 8) == 2 + 4 + 8 ? 42 : 1; }
C
    exits_with 42
}

test_wide_and_narrow_integers_structures_and_varargs() {
    cat >main.c <<'C'
#include <stdarg.h>
struct pair { char small; long long large; };
static volatile long long wide = 0x123456789;
__attribute__((noinline)) static long long sum(int count, ...) {
    va_list list;
    long long total = 0;
    va_start(list, count);
    while (count-- > 0) total += va_arg(list, long long);
    va_end(list);
    return total;
}
int main(void) {
    struct pair pair = {(char)-1, wide};
    if (sizeof pair != 12 || pair.small != 255) return 1;
    if (sum(2, pair.large, -wide * 3) != -0x2468acf12) return 2;
    if ((wide << 20 >> 36) != 0x12345 || (short)(wide >> 1) != -0x4c3c) return 3;
    return 42;
}
C
    exits_with 42
}

test_what_it_cannot_compile_is_named() {
    echo 'float half(float x) { return x / 2; }' >main.c
    expect_status 1 "$avr32cc" -c main.c
    expect_lines err "*main.c: in 'half': cannot compile floating point"
    echo 'frobnicate r1' >bad.s
    expect_status 1 "$avr32cc" bad.s
    expect_lines err '*bad.s:1*frobnicate*'
}

run_cases
