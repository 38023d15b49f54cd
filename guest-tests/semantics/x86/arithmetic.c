/* The x87 inside the core: its results, its exceptions, and what it keeps of each instruction.
 * cpu/isa/x86/tests/x87_test.c has the arithmetic at large. */
#include "semantics/x86/probe.h"

enum { C0 = 1 << 8, C1 = 1 << 9, C2 = 1 << 10, C3 = 1 << 14 };

struct remainder {
    int64_t value;
    uint32_t conditions;
    uint32_t rounds;
};

/* Of `dividend` times 2^`scale`, repeated as a C library does until it is complete. */
static struct remainder remainder_of(int64_t dividend, int32_t scale, int64_t divisor,
                                     bool is_nearest)
{
    struct remainder result = {.conditions = C2};
    __asm__ volatile("fninit; fildll %2; fildl %1; fildll %0; fscale; fstp %%st(1)"
                     :
                     : "m"(dividend), "m"(scale), "m"(divisor));
    for (; result.conditions & C2; result.rounds++) {
        uint16_t status = 0;
        if (is_nearest) {
            __asm__ volatile("fprem1; fnstsw %0" : "=a"(status));
        } else {
            __asm__ volatile("fprem; fnstsw %0" : "=a"(status));
        }
        result.conditions = status & (C0 | C1 | C2 | C3);
    }
    __asm__ volatile("fistpll %0; fninit" : "=m"(result.value));
    return result;
}

struct environment {
    uint32_t control, status, tags, ip;
    uint16_t code_selector, opcode;
    uint32_t data_pointer, data_selector;
};

volatile uint32_t single;
struct environment environment;
const uint16_t unmasked = 0x340;

extern const char dividing[], waiting[];
ASSEMBLE(divide_by_zero, "fninit; fldcw unmasked; fld1; dividing: fdivs single; fnstsw %ax\n"
                         "inc %ecx; cmp %ecx, %ecx; waiting: fcmovne %st(0), %st; fistpl single");
ASSEMBLE(store_empty, "fninit; fldcw unmasked; fistpl single; fnstenv environment; fninit");
ASSEMBLE(choose_smaller, "fninit; fld1; fldpi; fcomi %st(1), %st; fcmovnb %st(1), %st\n"
                         "fistpl single; seta %al; movzbl %al, %eax; fninit");

static void note_environment(struct machine_frame *frame)
{
    catch_trap(frame);
    __asm__ volatile("fnstenv %0; fnclex" : "=m"(environment));
}

static void test_exceptions(void)
{
    enum { ZERO_DIVIDE = 0x04, STACK_FAULT = 0x41, PENDING = 0x8080, ZF = 0x40 };
    watch(VECTOR_X87);
    x86_set_handler(VECTOR_X87, note_environment);
    single = 0;
    uint32_t status = (uint32_t)divide_by_zero(0);
    tap_equal(status & 0x80ff, PENDING | ZERO_DIVIDE, "an unmasked exception is left pending");
    tap_check(caught_count == 1 && caught[0].ip == (uintptr_t)waiting && (caught[0].flags & ZF),
              "until the next instruction that waits raises #MF");
    tap_check(environment.ip == (uintptr_t)dividing && environment.opcode == 0x035 &&
                  environment.code_selector == KERNEL_CS &&
                  environment.data_pointer == (uintptr_t)&single &&
                  (uint16_t)environment.data_selector == USER_DS,
              "the environment names the instruction that caused it, and its operand");
    tap_equal(single, 1, "which has left its destination alone");

    single = 77;
    store_empty(0);
    tap_check(single == 77 && (environment.status & 0xffff) == (PENDING | STACK_FAULT),
              "an unmasked invalid operation neither stores nor pops");
    tap_check(choose_smaller(0) == 1 && single == 1, "fcomi sets the flags, and fcmov reads them");
}

/* 2^4000 is beyond a double, and 2^-64 beyond its precision next to 1. */
static void test_transcendentals(void)
{
    const int32_t power = 4000;
    struct __attribute__((packed)) {
        uint64_t significand;
        uint16_t exponent;
    } result;
    __asm__ volatile("fninit; fld1; fildl %1; fld1; fscale; fstp %%st(1); fyl2x; fistpl %0"
                     : "=m"(single)
                     : "m"(power));
    tap_equal(single, power, "fyl2x has the whole range");
    __asm__ volatile("fld1; fld1; fpatan; fstpt %0" : "=m"(result));
    tap_check(result.significand == 0xc90fdaa22168c235 && result.exponent == 0x3ffe,
              "fpatan has the whole precision");
    __asm__ volatile("fldpi; fsin; fstpt %0" : "=m"(result));
    tap_check(result.significand == 1ULL << 63 && result.exponent == (0x8000 | (0x3fff - 64)),
              "fsin reduces its angle with 66 bits of pi");
}

int main(void)
{
    test_exceptions();
    test_transcendentals();
    tap_equal((uint64_t)remainder_of(31907967066977092, 0, 1000000007, false).value, 843621330,
              "fprem is exact above 2^53");
    struct remainder found = remainder_of(-23, 0, 4, false);
    tap_check(found.value == -3 && found.conditions == (C0 | C1),
              "it truncates, and gives the low bits of the quotient, 5");
    found = remainder_of(23, 0, 4, true);
    tap_check(found.value == -1 && found.conditions == (C0 | C3), "fprem1 rounds that to 6");
    tap_check(remainder_of(10, 0, 4, true).value == 2, "and a tie to the even quotient");

    /* 2^3 is 1 modulo 7, and so is 2^300. */
    found = remainder_of(5, 300, 7, false);
    tap_check(found.value == 5 && found.rounds > 1, "a wide gap takes several partial remainders");
    return tap_finish();
}
