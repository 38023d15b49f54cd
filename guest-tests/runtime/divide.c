/* 64-bit division, which compilers for 32-bit machines leave to functions of these names. */
#include <stdbool.h>
#include <stdint.h>

uint64_t unsigned_quotient(uint64_t dividend, uint64_t divisor) __asm__("__udivdi3");
uint64_t unsigned_remainder(uint64_t dividend, uint64_t divisor) __asm__("__umoddi3");
int64_t signed_quotient(int64_t dividend, int64_t divisor) __asm__("__divdi3");
int64_t signed_remainder(int64_t dividend, int64_t divisor) __asm__("__moddi3");

uint64_t unsigned_quotient(uint64_t dividend, uint64_t divisor)
{
    /* A divisor of 0 comes this way too, and does whatever the machine does with it. */
    if (divisor == 0 || (dividend | divisor) <= UINT32_MAX) {
        return (uint32_t)dividend / (uint32_t)divisor; /* NOLINT(clang-analyzer-core.DivideZero) */
    }
    uint64_t bit = 1;
    for (; divisor <= dividend >> 1; divisor <<= 1) {
        bit <<= 1;
    }
    uint64_t quotient = 0;
    for (; bit != 0; bit >>= 1, divisor >>= 1) {
        if (dividend >= divisor) {
            dividend -= divisor;
            quotient |= bit;
        }
    }
    return quotient;
}

uint64_t unsigned_remainder(uint64_t dividend, uint64_t divisor)
{
    return dividend - unsigned_quotient(dividend, divisor) * divisor;
}

static uint64_t negate_if(bool negative, uint64_t value)
{
    return negative ? 0 - value : value;
}

static uint64_t magnitude(int64_t value)
{
    return negate_if(value < 0, (uint64_t)value);
}

int64_t signed_quotient(int64_t dividend, int64_t divisor)
{
    return (int64_t)negate_if((dividend < 0) != (divisor < 0),
                              unsigned_quotient(magnitude(dividend), magnitude(divisor)));
}

int64_t signed_remainder(int64_t dividend, int64_t divisor)
{
    return (int64_t)negate_if(dividend < 0,
                              unsigned_remainder(magnitude(dividend), magnitude(divisor)));
}
