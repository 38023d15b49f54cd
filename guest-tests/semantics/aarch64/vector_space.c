/* Runs every opcode of floating point and Advanced SIMD, defined or not. */
#include "semantics/aarch64/probe.h"

#define RET 0xd65f03c0

static _Alignas(4096) volatile uint32_t code[2] = {0, RET};

static bool is_defined(uint32_t word)
{
    code[0] = word;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): C has no other way from data to code */
    return try_at(1, (guest_function *)(uintptr_t)code, 0) == NO_TRAP;
}

int main(void)
{
    uint32_t defined = 0;
    uint32_t hash = 0;
    for (uint32_t i = 0; i < 1 << 18; i++) {
        uint32_t word = i >> 15 << 28 | 0x0e000000 | (i & 0x7fff) << 10 | 1 << 5;
        bool is_near_gaps = (word & 0x9f60c400) == 0x0e400400 || (word & 0x8f7e0c00) == 0x0e780800;
        if (is_defined(word) && is_near_gaps) {
            defined++;
            hash = hash * 31 + word;
        }
    }
    tap_equal(defined, 1650, "around half precision, as many are defined as objdump knows");
    tap_equal(hash, 0xe35a7400, "and the same ones");
    return tap_finish();
}
