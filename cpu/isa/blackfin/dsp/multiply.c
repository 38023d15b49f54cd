/* The two multiplier-accumulators, each 16 by 16 bits. */
#include "cpu/isa/blackfin/dsp/multiply.h"

#include "cpu/isa/blackfin/dsp/dsp.h"

enum narrowing { ROUNDS, TRUNCATES, TAKES_LOW_HALF };

enum { MODE_W32 = 3, MODE_IU = 12 };

static const struct mode {
    const char *name;
    enum narrowing narrowing; /* how a result becomes a half */
    uint8_t width;            /* at which the accumulator saturates */
    bool is_unsigned;
    bool is_fraction; /* signed 1.15 operands, whose product is shifted left by one */
    bool doubles;     /* the result, on its way to a register */
    bool gives_words;
} modes[16] = {
    [0] = {"", ROUNDS, 40, .is_fraction = true, .gives_words = true},
    [1] = {"S2RND", ROUNDS, 40, .is_fraction = true, .doubles = true, .gives_words = true},
    [2] = {"T", TRUNCATES, 40, .is_fraction = true},
    [MODE_W32] = {"W32", ROUNDS, 32, .is_fraction = true},
    [4] = {"FU", ROUNDS, 40, .is_unsigned = true, .gives_words = true},
    [6] = {"TFU", TRUNCATES, 40, .is_unsigned = true},
    [8] = {"IS", TAKES_LOW_HALF, 40, .gives_words = true},
    [9] = {"ISS2", TAKES_LOW_HALF, 40, .doubles = true, .gives_words = true},
    [11] = {"IH", ROUNDS, 32},
    [MODE_IU] = {"IU", TAKES_LOW_HALF, 40, .is_unsigned = true, .gives_words = true},
};

static const struct mode *mode_of(uint32_t word)
{
    return &modes[bits(word, 21, 4)];
}

const char *blackfin_mac_mode_name(uint32_t word)
{
    return mode_of(word)->name;
}

static inline bool is_unsigned(uint32_t word, struct mac_unit unit)
{
    return mode_of(word)->is_unsigned && !unit.is_mixed;
}

static inline int64_t product(const struct registers *registers, uint32_t word,
                              struct mac_unit unit)
{
    int64_t left = half_of(source0(registers, word), unit.left_high);
    int64_t right = half_of(source1(registers, word), unit.right_high);
    if (unit.is_mixed) {
        return left * (uint16_t)right;
    }
    if (mode_of(word)->is_unsigned) {
        return (int64_t)(uint16_t)left * (uint16_t)right;
    }
    return left * right * (1 + mode_of(word)->is_fraction);
}

/* A product or an accumulator, as the word or the half that goes to a register. */
static inline int64_t narrow(const struct registers *registers, uint32_t word, struct mac_unit unit,
                             int64_t value, bool *overflow)
{
    const struct mode *mode = mode_of(word);
    uint32_t width = mac_writes_words(word) ? 32 : 16;
    value *= 1 + mode->doubles;
    if (width == 16 && mode->narrowing != TAKES_LOW_HALF) {
        value = mode->narrowing == ROUNDS ? round_off_half(registers, value) : value >> 16;
    }
    return is_unsigned(word, unit)
               ? sign_extend((uint64_t)saturate_unsigned(value, width, overflow), width)
               : saturate(value, width, overflow);
}

static inline void write_results(struct registers *registers, uint32_t word,
                                 const int64_t results[2])
{
    uint32_t *destination = &registers->file[bits(word, 6, 3)];
#pragma GCC unroll 2
    for (uint32_t i = 0; i < 2; i++) {
        if (mac_unit(word, i).writes && mac_writes_words(word)) {
            destination[i] = (uint32_t)results[i];
        } else if (mac_unit(word, i).writes) {
            set_half(destination, i, results[i]);
        }
    }
}

static void multiply(struct registers *registers, uint32_t word)
{
    int64_t results[2] = {0, 0};
    bool overflow = false;
#pragma GCC unroll 2
    for (uint32_t i = 0; i < 2; i++) {
        struct mac_unit unit = mac_unit(word, i);
        if (unit.writes) {
            results[i] = narrow(registers, word, unit, product(registers, word, unit), &overflow);
        }
    }
    write_results(registers, word, results);
    set_v(registers, overflow);
}

/* Does a unit's operation, and returns what its accumulator then holds. *lost is set if a result
 * taken from that is to count as an overflow. */
static inline int64_t accumulate(struct registers *registers, uint32_t word, uint32_t number,
                                 bool *lost)
{
    const struct mode *mode = mode_of(word);
    struct mac_unit unit = mac_unit(word, number);
    int64_t exact = is_unsigned(word, unit) ? (int64_t)unsigned_accumulator(registers, number)
                                            : registers->accumulator[number];
    if (unit.operation == MAC_KEEP) {
        return exact;
    }
    bool overflow = false;
    int64_t term = product(registers, word, unit);
    if (mode == &modes[MODE_W32]) {
        term = saturate(term, 32, &overflow);
    }
    exact = unit.operation == MAC_ASSIGN ? term
            : unit.operation == MAC_ADD  ? exact + term
                                         : exact - term;
    int64_t value = 0;
    if (is_unsigned(word, unit)) {
        value = saturate_unsigned(exact, 40, &overflow);
    } else if (mode == &modes[MODE_IU]) {
        value = sign_extend((uint64_t)exact, 40);
    } else {
        value = saturate(exact, mode->width, &overflow);
    }
    registers->accumulator[number] = sign_extend((uint64_t)value, 40);
    set_av(registers, number, overflow);
    if (overflow && unit.writes) {
        *lost |= mac_writes_words(word);
        narrow(registers, word, unit, exact, lost);
    }
    return value;
}

static void multiply_and_accumulate(struct registers *registers, uint32_t word)
{
    int64_t results[2] = {0, 0};
    int64_t moved[2] = {1, 1}; /* only a plain move from an accumulator sets AZ and AN */
    bool writes = mac_writes_words(word);
    bool moves = false;
    bool overflow = false;
#pragma GCC unroll 2
    for (uint32_t i = 0; i < 2; i++) {
        struct mac_unit unit = mac_unit(word, i);
        int64_t value = accumulate(registers, word, i, &overflow);
        if (unit.writes) {
            writes = true;
            results[i] = narrow(registers, word, unit, value, &overflow);
            if (unit.operation == MAC_KEEP) {
                moves = true;
                moved[i] = results[i];
            }
        }
    }
    if (writes) {
        write_results(registers, word, results);
        set_v(registers, overflow);
    }
    if (moves) {
        flag_either(registers, moved[0], moved[1]);
    }
}

static bool is_valid(uint32_t word)
{
    const struct mode *mode = mode_of(word);
    struct mac_unit low = mac_unit(word, 0);
    struct mac_unit high = mac_unit(word, 1);
    bool writes = low.writes || high.writes;
    if (mode->name == NULL || (writes && mode == &modes[MODE_W32])) {
        return false;
    }
    if (mac_writes_words(word) && (!mode->gives_words || bit(word, 6))) {
        return false;
    }
    if (mac_accumulates(word)) {
        return writes || low.operation != MAC_KEEP || high.operation != MAC_KEEP;
    }
    return writes && !(mac_writes_words(word) && mode == &modes[MODE_IU]);
}

const struct form blackfin_multiply_forms[] = {
    {0xf6000000, 0xc0000000, "{*0}", .compute = multiply_and_accumulate, .is_valid = is_valid},
    {0xf6031800, 0xc2000000, "{*0}", .compute = multiply, .is_valid = is_valid},
    {0},
};
