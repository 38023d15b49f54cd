/* Loads and stores. One that is `moving` then adds `extra` to its pointer. */
#include "cpu/isa/avr32/cpu.h"

static inline uint32_t address_of(const struct avr32_state *state, const struct op *op)
{
    return state->file[op->b] + second_source(state, op);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): an argument is a statement */
/* Defines a handler that loads `value` from `address`, and then does `statement`. Plain RAM needs
 * no call, so with the rest kept apart, the handler saves no registers. */
#define LOAD(name, size, address, statement)                                                 \
    __attribute__((noinline)) static uint64_t name##_slowly(struct interpreter *interpreter, \
                                                            const struct op *op)             \
    {                                                                                        \
        struct avr32_state *state = state_of(interpreter);                                   \
        uint32_t *file = state->file;                                                        \
        uint64_t value = 0;                                                                  \
        if (!interpreter_load(interpreter, address, size, true, &value)) {                   \
            return op_abandon(op);                                                           \
        }                                                                                    \
        statement;                                                                           \
        return op_next(interpreter, op);                                                     \
    }                                                                                        \
    static uint64_t name(struct interpreter *interpreter, const struct op *op)               \
    {                                                                                        \
        struct avr32_state *state = state_of(interpreter);                                   \
        uint32_t *file = state->file;                                                        \
        uint8_t *bytes = NULL;                                                               \
        if (!interpreter_find_quick(interpreter, address, size, INTERPRETER_READ, &bytes)) { \
            return name##_slowly(interpreter, op);                                           \
        }                                                                                    \
        uint64_t value = bytes_to_value(bytes, size, true);                                  \
        statement;                                                                           \
        return go_on(interpreter, op);                                                       \
    }

#define STORE(name, size, address, value, statement)                                          \
    __attribute__((noinline)) static uint64_t name##_slowly(struct interpreter *interpreter,  \
                                                            const struct op *op)              \
    {                                                                                         \
        struct avr32_state *state = state_of(interpreter);                                    \
        uint32_t *file = state->file;                                                         \
        if (!interpreter_store(interpreter, address, size, true, value)) {                    \
            return op_abandon(op);                                                            \
        }                                                                                     \
        statement;                                                                            \
        return op_next(interpreter, op);                                                      \
    }                                                                                         \
    static uint64_t name(struct interpreter *interpreter, const struct op *op)                \
    {                                                                                         \
        struct avr32_state *state = state_of(interpreter);                                    \
        uint32_t *file = state->file;                                                         \
        uint8_t *bytes = NULL;                                                                \
        if (!interpreter_find_quick(interpreter, address, size, INTERPRETER_WRITE, &bytes)) { \
            return name##_slowly(interpreter, op);                                            \
        }                                                                                     \
        value_to_bytes(bytes, size, true, value);                                             \
        statement;                                                                            \
        return go_on(interpreter, op);                                                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define PLAIN_LOAD(name, size, result) \
    LOAD(name, size, address_of(state, op), file[op->a] = (uint32_t)(result))
#define PLAIN_STORE(name, size, value) STORE(name, size, address_of(state, op), value, (void)0)

/* These define `name`, and also `name`_moving. */
#define BOTH_LOADS(name, size, result) \
    PLAIN_LOAD(name, size, result)     \
    PLAIN_LOAD(name##_moving, size, (file[op->b] += op->extra, result))
#define BOTH_STORES(name, size, value) \
    PLAIN_STORE(name, size, value)     \
    STORE(name##_moving, size, address_of(state, op), value, file[op->b] += op->extra)

#define FROM_WORD ((file[op->b] & ~3U) + op->immediate)

static void insert(uint32_t *word, uint64_t value, uint32_t mask, uint32_t shift)
{
    *word = (*word & ~(mask << shift)) | (uint32_t)value << shift;
}

BOTH_LOADS(load_word, 4, value)
BOTH_LOADS(load_signed_half, 2, (int16_t)value)
BOTH_LOADS(load_half, 2, value)
PLAIN_LOAD(load_signed_byte, 1, (int8_t)value)
BOTH_LOADS(load_byte, 1, value)
PLAIN_LOAD(load_swapped_signed_half, 2, (int16_t)swap_low_bytes(value, 2))
PLAIN_LOAD(load_swapped_half, 2, swap_low_bytes(value, 2))
PLAIN_LOAD(load_swapped_word, 4, swap_low_bytes(value, 4))
BOTH_LOADS(load_pair, 8, (file[op->a + 1] = (uint32_t)(value >> 32), value))
LOAD(load_from_word, 4, FROM_WORD, file[op->a] = (uint32_t)value)
LOAD(load_by_byte, 4, file[op->b] + 4U * (uint8_t)(file[op->c] >> op->extra),
     file[op->a] = (uint32_t)value)
LOAD(insert_byte, 1, address_of(state, op), insert(&file[op->a], value, 0xff, op->extra))
LOAD(insert_half, 2, address_of(state, op), insert(&file[op->a], value, 0xffff, op->extra))

BOTH_STORES(store_word, 4, file[op->a])
BOTH_STORES(store_half, 2, file[op->a])
BOTH_STORES(store_byte, 1, file[op->a])
PLAIN_STORE(store_swapped_half, 2, swap_low_bytes(file[op->a], 2))
PLAIN_STORE(store_swapped_word, 4, swap_low_bytes(file[op->a], 4))
BOTH_STORES(store_pair, 8, (uint64_t)file[op->a + 1] << 32 | file[op->a])
STORE(store_from_word, 4, FROM_WORD, file[op->a], (void)0)

/* `extra` has two bytes, each with a register and 16 if its top half is meant. */
static uint32_t chosen_half(const uint32_t *file, uint32_t choice)
{
    return (uint16_t)(file[choice % 16] >> (choice & 16));
}

STORE(store_halves, 4, address_of(state, op),
      chosen_half(file, op->extra >> 8) << 16 | chosen_half(file, op->extra), (void)0)

static uint64_t store_if_locked(struct interpreter *interpreter, const struct op *op)
{
    struct avr32_state *state = state_of(interpreter);
    bool is_locked = (state->system[SR] & SR_L) != 0;
    if (is_locked &&
        !interpreter_store(interpreter, address_of(state, op), 4, true, state->file[op->a])) {
        return op_abandon(op);
    }
    flag_z(state, !is_locked);
    return op_next(interpreter, op);
}

static uint64_t exchange(struct interpreter *interpreter, const struct op *op)
{
    uint32_t *file = state_of(interpreter)->file;
    uint64_t value = 0;
    if (!interpreter_load(interpreter, file[op->b], 4, true, &value) ||
        !interpreter_store(interpreter, file[op->b], 4, true, file[op->c])) {
        return op_abandon(op);
    }
    file[op->a] = (uint32_t)value;
    return op_next(interpreter, op);
}

/* Lists. `immediate` has the registers in the order of their addresses: the PC is bit 0. These are
 * in d: */
enum { MOVES_POINTER = 1 << 0, OF_APPLICATION = 1 << 1, SETS_R12 = 1 << 2 };

static uint32_t first_listed(uint32_t list)
{
    return AVR32_PC - (uint32_t)__builtin_ctz(list);
}

static inline uint32_t *listed(struct avr32_state *state, const struct op *op, uint32_t number)
{
    return (op->d & OF_APPLICATION) ? avr32_application_register(state, number)
                                    : &state->file[number];
}

__attribute__((noinline)) static uint64_t load_list(struct interpreter *interpreter,
                                                    const struct op *op)
{
    struct avr32_state *state = state_of(interpreter);
    uint32_t address = state->file[op->b];
    uint64_t values[16];
    if (address % 4 != 0 && !avr32_allows_misaligned(interpreter, address, 8, INTERPRETER_READ)) {
        return op_abandon(op);
    }
    for (uint32_t rest = op->immediate; rest != 0; rest &= rest - 1, address += 4) {
        if (!interpreter_load(interpreter, address, 4, true, &values[first_listed(rest)])) {
            return op_abandon(op);
        }
    }
    state->file[op->b] = (op->d & MOVES_POINTER) ? address : state->file[op->b];
    for (uint32_t rest = op->immediate; rest != 0; rest &= rest - 1) {
        *listed(state, op, first_listed(rest)) = (uint32_t)values[first_listed(rest)];
    }
    state->file[R12] = (op->d & SETS_R12) ? op->extra : state->file[R12];
    if ((op->immediate & 1) != 0 && !(op->d & OF_APPLICATION)) {
        test_r12(state);
        return state->file[AVR32_PC];
    }
    return op_next(interpreter, op);
}

/* `extra` is how far below the pointer the list begins. */
__attribute__((noinline)) static uint64_t store_list(struct interpreter *interpreter,
                                                     const struct op *op)
{
    struct avr32_state *state = state_of(interpreter);
    uint32_t address = state->file[op->b] - op->extra;
    if (address % 4 != 0 && !avr32_allows_misaligned(interpreter, address, 8, INTERPRETER_WRITE)) {
        return op_abandon(op);
    }
    for (uint32_t rest = op->immediate; rest != 0; rest &= rest - 1, address += 4) {
        if (!interpreter_store(interpreter, address, 4, true,
                               *listed(state, op, first_listed(rest)))) {
            return op_abandon(op);
        }
    }
    state->file[op->b] -= op->extra;
    return go_on(interpreter, op);
}

/* The next two are for the common case: the stack, in one page of plain RAM. Their `a` is
 * the list's size in bytes. */

static inline bool find_list(struct interpreter *interpreter, const struct op *op, uint32_t address,
                             enum interpreter_access access, uint8_t **bytes)
{
    return address % INTERPRETER_PAGE_BYTES + op->a <= INTERPRETER_PAGE_BYTES &&
           interpreter_find_quick(interpreter, address, 4, access, bytes);
}

static uint64_t pop_list(struct interpreter *interpreter, const struct op *op)
{
    struct avr32_state *state = state_of(interpreter);
    uint8_t *bytes = NULL;
    if (!find_list(interpreter, op, state->file[AVR32_SP], INTERPRETER_READ, &bytes)) {
        return load_list(interpreter, op);
    }
    state->file[AVR32_SP] += op->a;
    for (uint32_t rest = op->immediate; rest != 0; rest &= rest - 1, bytes += 4) {
        state->file[first_listed(rest)] = (uint32_t)bytes_to_value(bytes, 4, true);
    }
    if ((op->immediate & 1) != 0) {
        test_r12(state);
        return state->file[AVR32_PC];
    }
    return op_next(interpreter, op);
}

static uint64_t push_list(struct interpreter *interpreter, const struct op *op)
{
    uint32_t *file = state_of(interpreter)->file;
    uint8_t *bytes = NULL;
    if (!find_list(interpreter, op, file[AVR32_SP] - op->a, INTERPRETER_WRITE, &bytes)) {
        return store_list(interpreter, op);
    }
    for (uint32_t rest = op->immediate; rest != 0; rest &= rest - 1, bytes += 4) {
        value_to_bytes(bytes, 4, true, file[first_listed(rest)]);
    }
    file[AVR32_SP] -= op->a;
    return go_on(interpreter, op);
}

static void decode_list(struct decoding *decoding)
{
    struct op *op = &decoding->op;
    enum avr32_operation operation = decoding->operation;
    bool loads = operation == AVR32_POPM || operation == AVR32_LDM || operation == AVR32_LDMTS;
    bool moves = operation <= AVR32_POPM ||
                 avr32_form_addressing(decoding->instruction->form) != AVR32_DISPLACED;
    bool of_application = operation >= AVR32_LDMTS;
    uint32_t list = operand(decoding, 'm');
    uint8_t count = (uint8_t)__builtin_popcount(list);
    op->run = loads ? load_list : store_list;
    op->b = avr32_has(decoding->instruction, 'p') ? op->b : AVR32_SP;
    op->d = (moves ? MOVES_POINTER : 0) | (of_application ? OF_APPLICATION : 0) |
            (avr32_has(decoding->instruction, 'v') ? SETS_R12 : 0);
    if (op->b == AVR32_SP && op->d == MOVES_POINTER) {
        op->run = loads ? pop_list : push_list;
        op->a = (uint8_t)(4 * count);
    }
    op->immediate = 0;
    for (uint32_t number = 0; number <= AVR32_PC; number++) {
        op->immediate |= (list >> number & 1) << (AVR32_PC - number);
    }
    op->extra = loads ? operand(decoding, 'v') : moves * 4U * count;
    decoding->written = (loads ? list : 0) | (uint32_t)moves << op->b;
    *(loads ? &decoding->summary->loads : &decoding->summary->stores) = count;
}

static void choose_operands(struct decoding *decoding)
{
    struct op *op = &decoding->op;
    switch (decoding->operation) {
    case AVR32_LDDSP:
    case AVR32_STDSP:
        op->b = AVR32_SP;
        break;
    case AVR32_LDDPC:
        op->immediate += decoding->pc & ~3U;
        op->b = ZERO;
        break;
    case AVR32_LD_W_PART:
    case AVR32_LDINS_B:
    case AVR32_LDINS_H:
        op->extra = 8 * operand(decoding, 'b') + 16 * operand(decoding, 'h');
        break;
    case AVR32_STHH_W:
        op->c = avr32_has(decoding->instruction, 'i') ? op->c : ZERO;
        op->extra = (operand(decoding, 'x') | operand(decoding, 'g') << 4) << 8 |
                    operand(decoding, 'y') | operand(decoding, 'h') << 4;
        break;
    case AVR32_LD_D:
        decoding->written = 3U << op->a;
        break;
    case AVR32_STCOND:
    case AVR32_XCHG: /* which must not be given up after its store */
        decoding->summary->traits = INTERPRETER_VARIABLE;
        break;
    default:
        break;
    }
}

void avr32_decode_transfer(struct decoding *decoding)
{
    static const struct row {
        op_handler *run;
        uint8_t size, loads, stores;
        op_handler *moving;
    } rows[AVR32_OPERATION_COUNT] = {
        [AVR32_LD_W] = {load_word, 4, 1, 0, load_word_moving},
        [AVR32_LD_SH] = {load_signed_half, 2, 1, 0, load_signed_half_moving},
        [AVR32_LD_UH] = {load_half, 2, 1, 0, load_half_moving},
        [AVR32_LD_SB] = {load_signed_byte, 1, 1, 0, NULL},
        [AVR32_LD_UB] = {load_byte, 1, 1, 0, load_byte_moving},
        [AVR32_LD_W_PART] = {load_by_byte, 4, 1, 0, NULL},
        [AVR32_LD_D] = {load_pair, 8, 1, 0, load_pair_moving},
        [AVR32_LDDSP] = {load_from_word, 4, 1, 0, NULL},
        [AVR32_LDDPC] = {load_from_word, 4, 1, 0, NULL},
        [AVR32_LDINS_B] = {insert_byte, 1, 1, 0, NULL},
        [AVR32_LDINS_H] = {insert_half, 2, 1, 0, NULL},
        [AVR32_LDSWP_SH] = {load_swapped_signed_half, 2, 1, 0, NULL},
        [AVR32_LDSWP_UH] = {load_swapped_half, 2, 1, 0, NULL},
        [AVR32_LDSWP_W] = {load_swapped_word, 4, 1, 0, NULL},
        [AVR32_ST_W] = {store_word, 4, 0, 1, store_word_moving},
        [AVR32_ST_H] = {store_half, 2, 0, 1, store_half_moving},
        [AVR32_ST_B] = {store_byte, 1, 0, 1, store_byte_moving},
        [AVR32_ST_D] = {store_pair, 8, 0, 1, store_pair_moving},
        [AVR32_STDSP] = {store_from_word, 4, 0, 1, NULL},
        [AVR32_STSWP_H] = {store_swapped_half, 2, 0, 1, NULL},
        [AVR32_STSWP_W] = {store_swapped_word, 4, 0, 1, NULL},
        [AVR32_STHH_W] = {store_halves, 4, 0, 1, NULL},
        [AVR32_STCOND] = {store_if_locked, 4, 0, 1, NULL},
        [AVR32_XCHG] = {exchange, 4, 1, 1, NULL},
    };
    struct op *op = &decoding->op;
    const struct row *row = &rows[decoding->operation];
    if (decoding->operation >= AVR32_PUSHM && decoding->operation <= AVR32_STMTS) {
        decode_list(decoding);
    }
    if (row->run == NULL) {
        return;
    }
    op->run = row->run;
    op->d = (uint8_t)operand(decoding, 'n');
    decoding->summary->loads = row->loads;
    decoding->summary->stores = row->stores;
    choose_operands(decoding);

    enum avr32_addressing addressing = avr32_form_addressing(decoding->instruction->form);
    if (addressing >= AVR32_POST_INCREMENT) {
        op->run = row->moving;
        op->immediate = addressing == AVR32_PRE_DECREMENT ? -(uint32_t)row->size : 0;
        op->extra = addressing == AVR32_PRE_DECREMENT ? op->immediate : row->size;
        decoding->written |= 1U << op->b;
    }
}
