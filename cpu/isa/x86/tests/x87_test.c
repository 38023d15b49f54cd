/* Runs every x87 opcode on the host's own unit and on ours, from the same state, and compares all
 * that they leave. The first argument, if any, is the number of cases for each opcode.
 *
 * Where the manuals leave something open, ours does what AMD's chips do. So on another host the
 * test keeps to masked exceptions, and leaves out those details. */
#include "cpu/isa/x86/x87/shortcuts.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

enum {
    FRSTOR = 0x520,
    FNSAVE = 0x530,
    OPCODE_COUNT = 0x800,
    STUB_BYTES = 32,
    ARITHMETIC_FLAGS = 0x8d5,
    MOST_REPORTS = 16,
};

/* The operand of fnsave. */
struct image {
    uint32_t control, status, tags, pointers[4];
    uint8_t stack[8][10];
};

struct state {
    struct image image;
    uint8_t operand[112];
    uint64_t flags;
    uint64_t ax;
};

static uint64_t cases_per_opcode = 200;
static uint64_t seed = 1;
static bool tries_shortcuts;

#define ROW(kind, function) [kind] = (function),
static x87_shortcut *const shortcuts[] = {X87_SHORTCUTS(ROW)};

static bool is_strict(void)
{
    return __builtin_cpu_is("amd");
}

static uint64_t random_bits(void)
{
    seed += 0x9e3779b97f4a7c15;
    uint64_t bits = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static uint32_t below(uint32_t limit)
{
    return (uint32_t)(random_bits() % limit);
}

/* Long runs of equal bits make ties, carries and cancellations. */
static uint64_t random_pattern(void)
{
    switch (below(6)) {
    case 0:
        return below(2) ? 0 : UINT64_MAX;
    case 1:
        return random_bits() << below(64);
    case 2:
        return random_bits() >> below(64);
    case 3:
        return (UINT64_MAX << below(64)) ^ ~(UINT64_MAX >> below(64)) ^ below(2);
    default:
        return random_bits();
    }
}

/* Near the ends of each format's range, and of each integer's. */
static struct x87_register random_register(void)
{
    static const int32_t exponents[] = {0,    0,     0,     0,     0,      0,      14,    31,
                                        59,   63,    -64,   127,   -126,   -149,   1023,  -1022,
                                        8192, -8192, -1074, 16383, -16383, -16383, 16384, 16384};
    uint32_t spread = below(2) ? 1 : below(4) ? 5 : 141;
    int32_t exponent = exponents[below(sizeof exponents / sizeof *exponents)] + X87_BIAS +
                       (int32_t)below(spread) - (int32_t)spread / 2;
    exponent = exponent < 0 ? 0 : exponent > 0x7fff ? 0x7fff : exponent;
    uint64_t significand = random_pattern() & ~X87_INTEGER_BIT;
    significand |= (exponent != 0) == (below(40) != 0) ? X87_INTEGER_BIT : 0;
    return (struct x87_register){significand, (uint16_t)((uint32_t)exponent | below(2) << 15)};
}

static void random_operand(const struct x87_form *form, uint8_t *bytes)
{
    struct x87_register value = random_register();
    uint32_t fraction_bits = form->operand == X87_FLOAT_32 ? 23 : 52;
    uint64_t all_ones = form->operand == X87_FLOAT_32 ? 0xff : 0x7ff;
    const uint64_t exponents[] = {0, all_ones, all_ones / 2, all_ones / 2 + 1, random_bits()};
    if (form->operand == X87_FLOAT_32 || form->operand == X87_FLOAT_64) {
        uint64_t above = (exponents[below(5)] & all_ones) + below(2) * (all_ones + 1);
        value.significand = above << fraction_bits | random_pattern() >> (64 - fraction_bits);
    } else if (form->operand != X87_FLOAT_80) {
        value.significand = random_pattern();
    }
    memcpy(bytes, &value, 10);
    for (size_t i = 0; form->operand == X87_DECIMAL && i < 9; i++) {
        bytes[i] = (uint8_t)(bytes[i] / 16 % 10 * 16 + bytes[i] % 16 % 10);
    }
}

/* No exception is pending, unless the instruction does not wait for one. */
static struct state random_state(const struct x87_form *form)
{
    static const uint32_t precisions[] = {0, 2, 3, 3};
    struct state state = {.flags = random_bits() & ARITHMETIC_FLAGS};
    struct image *image = &state.image;
    image->control = (below(2) || !is_strict() ? X87_EXCEPTIONS : below(64)) |
                     below(4) << X87_ROUNDING_SHIFT | precisions[below(4)] << X87_PRECISION_SHIFT;
    image->control = below(3) == 0 ? 0x37f : image->control;
    image->status = below(0x10000) & (below(4) ? ~0x7fU : ~0U);
    image->status &= (form->traits & X87_NO_WAIT) ? ~0U : image->control | ~0x3fU;
    for (uint32_t i = 0; i < 8; i++) {
        struct x87_register value = random_register();
        bool is_empty = (below(12) == 0 && is_strict()) != (i == 7);
        memcpy(image->stack[i], below(12) == 0 ? (void *)image->stack[0] : &value, 10);
        image->tags |= (is_empty ? 3U : 0U) << 2 * (((image->status >> X87_TOP_SHIFT) + i) % 8);
    }
    for (size_t i = 0; i < sizeof state.operand; i++) {
        state.operand[i] = (uint8_t)random_bits();
    }
    random_operand(form, state.operand);
    return state;
}

static uint64_t run_opcode(struct x87_registers *registers, uint32_t opcode, void *operand,
                           uint64_t value)
{
    uint8_t copy[112];
    struct x87_run run = {registers, copy, x87_form_of(opcode), opcode % 8, .value = value};
    uint32_t size = x87_operand_size(run.form, false);
    memcpy(copy, operand, size);
    x87_shortcut *shortcut = tries_shortcuts ? shortcuts[x87_shortcut_of(run.form)] : NULL;
    if (shortcut == NULL || !shortcut(&run)) {
        x87_execute(&run);
    } else if ((run.form->traits & X87_STORES) == 0) {
        return run.value;
    }
    if ((run.form->traits & X87_STORES) && !run.is_cancelled) {
        memcpy(operand, copy, size);
    }
    x87_finish(&run);
    return run.value;
}

static void run_ours(uint32_t opcode, struct state *state)
{
    static const uint64_t tested[4] = {0x01, 0x40, 0x41, 0x04}; /* by fcmovb, e, be and u */
    struct x87_registers registers = {0};
    bool holds = ((state->flags & tested[opcode / 8 % 4]) != 0) != (opcode >> 8 == 3);
    run_opcode(&registers, FRSTOR, &state->image, 0);
    uint64_t value = run_opcode(&registers, opcode, state->operand, holds);
    state->flags = (x87_form_of(opcode)->traits & X87_SETS_FLAGS) ? value : state->flags;
    state->ax = (x87_form_of(opcode)->traits & X87_SETS_AX) ? value : 0;
    run_opcode(&registers, FNSAVE, &state->image, 0);
}

/* For each opcode, a function that has the image in RDI, the operand in RSI and the flags at RDX.
 */
static uint8_t *make_stubs(void)
{
    uint8_t *stubs = mmap(NULL, (size_t)OPCODE_COUNT * STUB_BYTES,
                          PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(stubs, MAP_FAILED);
    for (size_t opcode = 0; opcode < OPCODE_COUNT; opcode++) {
        uint8_t code[] = {
            0x31,
            0xc0, /* xor %eax, %eax */
            0xff,
            0x32,
            0x9d, /* push (%rdx); popf */
            0xdd,
            0x27, /* frstor (%rdi) */
            (uint8_t)(0xd8 + (opcode >> 8)),
            (uint8_t)opcode,
            0xdd,
            0x37, /* fnsave (%rdi) */
            0x9c,
            0x8f,
            0x02, /* pushf; pop (%rdx) */
            0xc3,
        };
        memcpy(stubs + opcode * STUB_BYTES, code, sizeof code);
    }
    return stubs;
}

static void run_hosts(const uint8_t *stub, struct state *state)
{
    uint64_t (*function)(struct image *, uint8_t *, uint64_t *) = NULL;
    memcpy((void *)&function, (const void *)&stub, sizeof function);
    state->ax = function(&state->image, state->operand, &state->flags);
    state->flags &= ARITHMETIC_FLAGS;
}

static bool is_transcendental(uint32_t opcode)
{
    return opcode >= 0x1f0 && opcode <= 0x1ff && ((0xca0fU >> opcode % 16) & 1) != 0;
}

static struct x87_register register_of(const struct state *state, size_t index)
{
    struct x87_register value = {0};
    memcpy(&value, state->image.stack[index], 10);
    return value;
}

/* The manuals define f2xm1 only up to 1, and fyl2xp1 only up to 1 - sqrt(2) / 2. */
static bool is_defined(uint32_t opcode, const struct state *state)
{
    struct x87_number top = x87_unpack(register_of(state, 0));
    if (!is_strict() && is_transcendental(opcode) &&
        (state->image.control >> X87_ROUNDING_SHIFT) != X87_TO_NEAREST) {
        return false; /* Intel allows an error of one and a half units then */
    }
    return top.kind == X87_ZERO || top.kind >= X87_NAN || (opcode != 0x1f0 && opcode != 0x1f9) ||
           top.exponent < (opcode == 0x1f0 ? 0 : -2);
}

static bool are_neighbours(struct x87_register a, struct x87_register b)
{
    x87_wide ordinals[2];
    for (size_t i = 0; i < 2; i++) {
        const struct x87_register *value = i == 0 ? &a : &b;
        ordinals[i] = (x87_wide)value->sign_and_exponent << 63 | value->significand << 1 >> 1;
    }
    return x87_unpack(a).kind < X87_NAN && ordinals[0] - ordinals[1] + 1 <= 2;
}

/* Gives `ours` the host's answer to whatever the manuals leave open. */
static void excuse(uint32_t opcode, const struct state *host, struct state *ours)
{
    uint32_t open = is_strict() ? 0 : X87_C1;
    memcpy(ours->image.pointers, host->image.pointers, sizeof host->image.pointers);
    if (is_transcendental(opcode)) {
        open |= X87_C1 | (is_strict() ? 0 : X87_INEXACT | X87_UNDERFLOW | X87_DENORMAL);
        for (size_t i = 0; i < 2; i++) {
            if (are_neighbours(register_of(host, i), register_of(ours, i))) {
                memcpy(ours->image.stack[i], host->image.stack[i], 10);
            }
        }
    }
    ours->image.status = (ours->image.status & ~open) | (host->image.status & open);
}

static void print_state(const char *name, const struct state *state, uint32_t index)
{
    uint64_t operand[2];
    memcpy(operand, state->operand, sizeof operand);
    print_error("  %-6s cw %04x sw %04x tags %04x flags %03" PRIx64 " memory %04x:%016" PRIx64,
                name, state->image.control & 0xffff, state->image.status & 0xffff,
                state->image.tags & 0xffff, state->flags, (uint16_t)operand[1], operand[0]);
    for (const uint32_t *i = (const uint32_t[]){0, 1, index, 8}; *i < 8; i++) {
        struct x87_register value = register_of(state, *i);
        print_error(" st%u %04x:%016" PRIx64, *i, value.sign_and_exponent, value.significand);
    }
    print_error("\n");
}

static bool agrees(uint32_t opcode, const uint8_t *stub)
{
    const struct state before = random_state(x87_form_of(opcode));
    struct state host = before;
    struct state ours = before;
    if (!is_defined(opcode, &before)) {
        return true;
    }
    run_hosts(stub, &host);
    tries_shortcuts = below(4) != 0;
    run_ours(opcode, &ours);
    excuse(opcode, &host, &ours);
    if (memcmp(&host.image, &ours.image, sizeof host.image) == 0 &&
        memcmp(host.operand, ours.operand, sizeof host.operand) == 0 && host.flags == ours.flags &&
        host.ax == ours.ax) {
        return true;
    }
    print_error("%02x %02x\n", 0xd8 + (opcode >> 8), opcode & 0xff);
    print_state("before", &before, opcode % 8);
    print_state("host", &host, opcode % 8);
    print_state("ours", &ours, opcode % 8);
    return false;
}

static void every_opcode_does_what_the_hosts_does(void **unused)
{
    (void)unused;
    uint8_t *stubs = make_stubs();
    uint64_t total = 0;
    uint32_t wrong = 0;
    for (uint32_t opcode = 0; opcode < OPCODE_COUNT && wrong < MOST_REPORTS; opcode++) {
        bool is_at_rsi = (opcode & 0xc7) == 6;
        if (x87_form_of(opcode)->execute == NULL || ((opcode & 0xc0) != 0xc0 && !is_at_rsi)) {
            continue;
        }
        /* Any other instruction has eight opcodes, one for each register. */
        uint64_t count = cases_per_opcode * (is_at_rsi || opcode / 32 == 0x1e0 / 32 ? 8 : 1);
        for (; count != 0 && agrees(opcode, stubs + (size_t)opcode * STUB_BYTES); count--) {
            total++;
        }
        wrong += count != 0;
    }
    munmap(stubs, (size_t)OPCODE_COUNT * STUB_BYTES);
    x87_free_caches();
    print_message("%" PRIu64 " cases agree\n", total);
    assert_int_equal(wrong, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_opcode_does_what_the_hosts_does)};
    cases_per_opcode = argc > 1 ? strtoull(argv[1], NULL, 10) : cases_per_opcode;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
