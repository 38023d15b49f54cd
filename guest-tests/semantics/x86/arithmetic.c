/* Floating-point results that are exact by the manual. */
#include "runtime/tap.h"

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

int main(void)
{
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
