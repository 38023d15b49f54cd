/* The x87's instructions: what each does with the register stack, and their opcode map. */
#include "cpu/isa/x86/architecture.h"
#include "cpu/isa/x86/x87/x87.h"

#include <string.h>

enum {
    OPERAND_EXCEPTIONS = X87_INVALID | X87_DENORMAL | X87_ZERO_DIVIDE,
    LAST = 7, /* ST(7), which a push overwrites */
    DECIMAL_DIGITS = 18,
};

/* The stack. */

static inline uint32_t slot(const struct x87_run *run, uint32_t index)
{
    return (run->registers->top + index) % 8;
}

static inline bool is_empty(const struct x87_run *run, uint32_t index)
{
    return run->registers->is_empty[slot(run, index)];
}

static inline struct x87_number get(const struct x87_run *run, uint32_t index)
{
    return is_empty(run, index) ? (struct x87_number){.kind = X87_EMPTY}
                                : x87_unpack(run->registers->values[slot(run, index)]);
}

/* A register's bits, for the instructions that move them without looking at them. */
static struct x87_register get_bits(struct x87_run *run, uint32_t index)
{
    if (is_empty(run, index)) {
        run->context.raised |= X87_INVALID | X87_STACK_FAULT;
        return x87_pack(X87_INDEFINITE);
    }
    return run->registers->values[slot(run, index)];
}

/* An instruction has no result, and does not pop, if it has raised one of these unmasked. */
static inline bool is_cancelled_by(struct x87_run *run, uint32_t exceptions)
{
    run->is_cancelled = (run->context.raised & ~run->context.control & exceptions) != 0;
    return run->is_cancelled;
}

static inline void set(struct x87_run *run, uint32_t index, struct x87_register value)
{
    if (is_cancelled_by(run, OPERAND_EXCEPTIONS)) {
        run->context.raised &= OPERAND_EXCEPTIONS | X87_STACK_FAULT; /* it was never computed */
        return;
    }
    struct x87_register *target = &run->registers->values[slot(run, index)];
    target->significand = value.significand;
    target->sign_and_exponent = value.sign_and_exponent;
    run->registers->is_empty[slot(run, index)] = false;
}

/* An operand that is missing is reported in place of the overflow. */
static bool overflows(struct x87_run *run)
{
    if (!is_empty(run, LAST) && (run->context.raised & X87_STACK_FAULT) == 0) {
        run->context.raised = X87_INVALID | X87_STACK_FAULT | X87_C1;
    }
    return (run->context.raised & X87_STACK_FAULT) != 0;
}

static void push(struct x87_run *run, struct x87_register value)
{
    struct x87_registers *registers = run->registers;
    value = overflows(run) ? x87_pack(X87_INDEFINITE) : value;
    if (!is_cancelled_by(run, X87_INVALID)) {
        registers->top = slot(run, LAST);
        registers->values[registers->top].significand = value.significand;
        registers->values[registers->top].sign_and_exponent = value.sign_and_exponent;
        registers->is_empty[registers->top] = false;
    }
}

/* Operands in memory. */

uint32_t x87_operand_size(const struct x87_form *form, bool is_16_bit)
{
    static const uint8_t sizes[] = {
        [X87_INTEGER_16] = 2, [X87_INTEGER_32] = 4,   [X87_INTEGER_64] = 8,
        [X87_FLOAT_32] = 4,   [X87_FLOAT_64] = 8,     [X87_FLOAT_80] = 10,
        [X87_DECIMAL] = 10,   [X87_ENVIRONMENT] = 28, [X87_STATE] = 108,
    };
    return sizes[form->operand] - (is_16_bit && form->operand >= X87_ENVIRONMENT ? 14U : 0U);
}

static inline uint64_t read_word(const struct x87_run *run)
{
    uint64_t word = 0;
    memcpy(&word, run->operand, sizeof word);
    return word;
}

static inline void write_word(struct x87_run *run, uint64_t word)
{
    memcpy(run->operand, &word, sizeof word);
}

static struct x87_number read_decimal(const uint8_t *bytes)
{
    uint64_t magnitude = 0;
    for (uint32_t i = DECIMAL_DIGITS; i-- != 0;) {
        magnitude = 10 * magnitude + ((bytes[i / 2] >> 4 * (i % 2)) & 15);
    }
    return x87_normalize(bytes[DECIMAL_DIGITS / 2] >> 7, 63, magnitude);
}

/* The operand in memory, or else ST(i). */
static inline struct x87_number source(const struct x87_run *run)
{
    switch (run->form->operand) {
    case X87_NO_MEMORY:
        return get(run, run->index);
    case X87_INTEGER_16:
        return x87_from_integer((int16_t)read_word(run));
    case X87_INTEGER_32:
        return x87_from_integer((int32_t)read_word(run));
    case X87_INTEGER_64:
        return x87_from_integer((int64_t)read_word(run));
    case X87_FLOAT_32:
        return x87_from_float((uint32_t)read_word(run), X87_SINGLE);
    case X87_FLOAT_64:
        return x87_from_float(read_word(run), X87_DOUBLE);
    default:
        return read_decimal(run->operand);
    }
}

/* Loads, stores and moves. */

static void load(struct x87_run *run)
{
    struct x87_number number = source(run);
    x87_note_denormals(&run->context, number, number);
    push(run,
         x87_pack(number.kind == X87_NAN ? x87_choose_nan(&run->context, number, number) : number));
}

static void load_bits(struct x87_run *run)
{
    struct x87_register value = {read_word(run), 0};
    memcpy(&value.sign_and_exponent, run->operand + 8, 2);
    push(run, run->form->operand == X87_NO_MEMORY ? get_bits(run, run->index) : value);
}

/* The constants are rounded, but never count as inexact. */
static void load_constant(struct x87_run *run)
{
    static const struct {
        uint64_t significand;
        int32_t exponent;
        uint8_t rest;
    } constants[] = {
        {0x8000000000000000, 0, 0x00},  /* 1 */
        {0xd49a784bcd1b8afe, 1, 0x49},  /* log2(10) */
        {0xb8aa3b295c17f0bb, 0, 0xbe},  /* log2(e) */
        {0xc90fdaa22168c234, 1, 0xc4},  /* pi */
        {0x9a209a84fbcff798, -2, 0x8f}, /* log10(2) */
        {0xb17217f7d1cf79ab, -1, 0xc9}, /* ln(2) */
        {0, 0, 0},
    };
    struct x87_context quiet = run->context;
    struct x87_number number =
        x87_normalize(false, constants[run->index].exponent, constants[run->index].significand);
    uint64_t rest = (uint64_t)constants[run->index].rest << 56;
    push(run, x87_pack(rest != 0 ? x87_round(&quiet, number, rest, X87_EXTENDED) : number));
}

static void store_float(struct x87_run *run)
{
    write_word(run, x87_to_float(&run->context, get(run, 0),
                                 run->form->operand == X87_FLOAT_32 ? X87_SINGLE : X87_DOUBLE));
    is_cancelled_by(run, X87_INVALID | X87_OVERFLOW | X87_UNDERFLOW);
}

static void write_bits(struct x87_run *run, struct x87_register value)
{
    memcpy(run->operand, &value, 10);
    is_cancelled_by(run, X87_INVALID);
}

static void store_bits(struct x87_run *run)
{
    write_bits(run, get_bits(run, 0));
}

/* Rounds a number to an integer. Returns false, and raises an invalid operation, if the magnitude
 * of that is above `most`. */
static bool to_magnitude(struct x87_run *run, struct x87_number number, uint64_t most,
                         uint64_t *magnitude)
{
    if (number.kind == X87_ZERO || (number.kind == X87_FINITE && number.exponent < 64)) {
        *magnitude = x87_round_to_integer(&run->context, number);
        if (*magnitude <= most) {
            return true;
        }
    }
    run->context.raised = X87_INVALID | (number.kind == X87_EMPTY ? X87_STACK_FAULT : 0);
    return false;
}

/* The variant is a rounding mode that overrides the control word's, or 0. */
static void store_integer(struct x87_run *run)
{
    struct x87_number number = get(run, 0);
    uint64_t indefinite = UINT64_C(1) << (8 * x87_operand_size(run->form, false) - 1);
    uint64_t magnitude = 0;
    run->context.control |= (uint32_t)run->form->variant << X87_ROUNDING_SHIFT;
    bool fits = to_magnitude(run, number, indefinite - !number.is_negative, &magnitude);
    write_word(run, !fits ? indefinite : number.is_negative ? -magnitude : magnitude);
    is_cancelled_by(run, X87_INVALID);
}

static void store_decimal(struct x87_run *run)
{
    struct x87_number number = get(run, 0);
    uint64_t magnitude = 0;
    if (!to_magnitude(run, number, 999999999999999999, &magnitude)) {
        write_bits(run, x87_pack(X87_INDEFINITE));
        return;
    }
    for (uint32_t i = 0; i < DECIMAL_DIGITS / 2; i++, magnitude /= 100) {
        run->operand[i] = (uint8_t)(magnitude / 10 % 10 << 4 | magnitude % 10);
    }
    run->operand[DECIMAL_DIGITS / 2] = number.is_negative ? 0x80 : 0;
}

static void store_to_register(struct x87_run *run)
{
    set(run, run->index, get_bits(run, 0));
}

/* An undocumented form of fstp, which makes no complaint about an empty register. */
static void store_if_present(struct x87_run *run)
{
    if (!is_empty(run, 0)) {
        store_to_register(run);
    }
}

static void exchange(struct x87_run *run)
{
    struct x87_register top = get_bits(run, 0);
    set(run, 0, get_bits(run, run->index));
    set(run, run->index, top);
}

static void move_if(struct x87_run *run)
{
    struct x87_register kept = get_bits(run, 0);
    struct x87_register moved = get_bits(run, run->index);
    if (run->context.raised != 0) {
        set(run, 0, x87_pack(X87_INDEFINITE));
    } else {
        run->conditions = 0;
        set(run, 0, run->value ? moved : kept);
    }
}

/* fchs and fabs */
static void change_sign(struct x87_run *run)
{
    struct x87_register value = get_bits(run, 0);
    if (!is_empty(run, 0)) {
        value.sign_and_exponent ^= 0x8000;
        value.sign_and_exponent &= run->index == 0 ? 0xffff : 0x7fff;
    }
    set(run, 0, value);
}

/* Arithmetic. */

static inline struct x87_register apply(struct x87_run *run, x87_operation *operation,
                                        struct x87_number a, struct x87_number b)
{
    return x87_pack((x87_are_numbers(a, b) ? operation : x87_choose_nan)(&run->context, a, b));
}

static void binary(struct x87_run *run)
{
    struct x87_number top = get(run, 0);
    struct x87_number other = source(run);
    bool is_reversed = (run->form->variant & X87_REVERSED) != 0;
    set(run, (run->form->variant & X87_INTO_SOURCE) ? run->index : 0,
        apply(run, run->form->operation, is_reversed ? other : top, is_reversed ? top : other));
}

static void unary(struct x87_run *run)
{
    set(run, 0, apply(run, run->form->operation, get(run, 0), get(run, 0)));
}

/* Of ST(0) and ST(1). The result is on top once the instruction has popped. */
static void of_top_two(struct x87_run *run)
{
    set(run, run->form->pops, apply(run, run->form->operation, get(run, 0), get(run, 1)));
}

static void partial_remainder(struct x87_run *run)
{
    of_top_two(run);
    bool has_quotient = !run->is_cancelled && get(run, 0).kind < X87_NAN;
    run->conditions = has_quotient ? X87_CONDITIONS : X87_C1 | X87_C2;
}

/* Replaces ST(0) by one function of it, and pushes another. */
static void two_results(struct x87_run *run, x87_operation *first, x87_operation *second)
{
    struct x87_number operand = get(run, 0);
    get_bits(run, 0);
    if (overflows(run)) {
        if (!is_cancelled_by(run, X87_INVALID)) {
            set(run, 0, x87_pack(X87_INDEFINITE));
            push(run, x87_pack(X87_INDEFINITE));
        }
        return;
    }
    set(run, 0, apply(run, first, operand, operand));
    if (!run->is_cancelled) {
        push(run, apply(run, second, operand, operand));
    }
}

static void extract(struct x87_run *run)
{
    two_results(run, x87_exponent, x87_significand);
}

/* Sets C2 if the angle is too large, and the instruction then does nothing else. */
static bool is_in_range(struct x87_run *run)
{
    struct x87_number angle = get(run, 0);
    run->conditions |= X87_C2;
    run->context.raised = angle.kind == X87_FINITE && angle.exponent >= 63 ? X87_C2 : 0;
    return run->context.raised == 0;
}

static void of_angle(struct x87_run *run)
{
    if (is_in_range(run)) {
        unary(run);
    }
}

/* What fptan pushes above the tangent. */
static struct x87_number denominator(struct x87_context *context, struct x87_number a,
                                     struct x87_number b)
{
    (void)b;
    return a.kind == X87_INFINITE ? x87_invalid(context) : x87_from_integer(1);
}

static void two_of_angle(struct x87_run *run)
{
    if (is_in_range(run) || !is_empty(run, LAST)) {
        x87_operation *first = run->form->operation;
        two_results(run, first, first == x87_sine ? x87_cosine : denominator);
    }
}

/* Comparisons. */

enum { QUIET = 1 }; /* the variant for which a quiet NaN is no invalid operation */

static void compare_with(struct x87_run *run, struct x87_number other)
{
    struct x87_number top = get(run, 0);
    uint32_t conditions = X87_C0 | X87_C2 | X87_C3;
    if (x87_are_numbers(top, other)) {
        int order = x87_compare(top, other);
        conditions = order < 0 ? X87_C0 : order == 0 ? X87_C3 : 0;
        x87_note_denormals(&run->context, top, other);
    } else {
        x87_choose_nan(&run->context, top, other);
        run->context.raised |= run->form->variant == QUIET ? 0 : X87_INVALID;
    }
    is_cancelled_by(run, OPERAND_EXCEPTIONS);
    if (run->form->traits & X87_SETS_FLAGS) {
        _Static_assert(X87_C0 >> 8 == FLAG_CF && X87_C2 >> 8 == FLAG_PF && X87_C3 >> 8 == FLAG_ZF,
                       "the conditions are laid out as the flags are");
        run->value = conditions >> 8;
        run->conditions = (run->context.raised & X87_STACK_FAULT) ? X87_C1 : 0;
    } else {
        run->conditions = X87_CONDITIONS;
        run->context.raised |= conditions;
    }
}

static void compare(struct x87_run *run)
{
    compare_with(run, source(run));
}

static void compare_with_zero(struct x87_run *run)
{
    compare_with(run, x87_zero(false));
}

static void examine(struct x87_run *run)
{
    static const uint16_t classes[] = {
        [X87_UNSUPPORTED] = 0, [X87_NAN] = X87_C0,
        [X87_FINITE] = X87_C2, [X87_INFINITE] = X87_C2 | X87_C0,
        [X87_ZERO] = X87_C3,   [X87_EMPTY] = X87_C3 | X87_C0,
    };
    struct x87_number number = get(run, 0);
    bool is_negative = run->registers->values[slot(run, 0)].sign_and_exponent >> 15;
    run->conditions = X87_CONDITIONS;
    run->context.raised =
        classes[number.kind] | (number.was_denormal ? X87_C3 : 0U) | (is_negative ? X87_C1 : 0U);
}

/* Control. */

static void do_nothing(struct x87_run *run)
{
    run->conditions = 0;
}

/* fdecstp and fincstp */
static void rotate(struct x87_run *run)
{
    run->registers->top = slot(run, run->index == 6 ? LAST : 1);
}

static void free_register(struct x87_run *run)
{
    run->registers->is_empty[slot(run, run->index)] = true;
}

static void initialize(struct x87_run *run)
{
    x87_reset(run->registers);
}

static void clear_exceptions(struct x87_run *run)
{
    run->registers->status &= X87_CONDITIONS;
}

static void load_control(struct x87_run *run)
{
    x87_set_control_word(run->registers, (uint16_t)read_word(run));
}

static void store_control(struct x87_run *run)
{
    write_word(run, run->registers->control);
}

static void store_status(struct x87_run *run)
{
    run->value = x87_status_word(run->registers);
    write_word(run, run->value);
}

void x87_finish(const struct x87_run *run)
{
    struct x87_registers *registers = run->registers;
    registers->status = (uint16_t)((registers->status & ~run->conditions) | run->context.raised);
    if ((run->context.raised & ~run->context.control & X87_EXCEPTIONS) != 0) {
        x87_summarize(registers);
    }
    x87_pop(registers, run->is_cancelled ? 0 : run->form->pops);
    if (run->form->execute != x87_save_image) {
        return;
    }
    if (run->form->operand == X87_STATE) {
        x87_reset(registers);
    } else {
        x87_set_control_word(registers, registers->control | X87_EXCEPTIONS);
    }
}

enum x87_shortcut_kind x87_shortcut_of(const struct x87_form *form)
{
    if (form->execute == binary && form->operation != x87_divide) {
        return form->operation == x87_multiply ? X87_QUICK_MULTIPLY : X87_QUICK_ADD;
    }
    return form->execute == compare                              ? X87_QUICK_COMPARE
           : form->execute == load || form->execute == load_bits ? X87_QUICK_LOAD
           : form->execute == store_to_register                  ? X87_QUICK_MOVE
           : form->execute == exchange                           ? X87_QUICK_EXCHANGE
           : form->execute == store_float                        ? X87_QUICK_STORE
                                                                 : X87_NO_SHORTCUT;
}

/* The opcode map. A row is for a first byte from 0xd8 on, and a column for ModRM's reg field. */

/* clang-format off */
#define UNDEFINED {0}
#define PLAIN(execute, pops) {execute, NULL, X87_NO_MEMORY, 0, pops, 0}
#define FUNCTION(execute, operation, pops) {execute, operation, X87_NO_MEMORY, 0, pops, 0}
#define LOAD(execute, operand) {execute, NULL, operand, 0, 0, 0}
#define STORE(execute, operand, pops) {execute, NULL, operand, X87_STORES, pops, 0}
#define TRUNCATE(operand) {store_integer, NULL, operand, X87_STORES | X87_NEEDS_SSE3, 1, X87_TO_ZERO}
#define RESTORE(execute, operand) {execute, NULL, operand, X87_CONTROLS, 0, 0}
#define SAVE(execute, operand) {execute, NULL, operand, X87_STORES | X87_CONTROLS | X87_NO_WAIT, 0, 0}
#define CONTROL(execute, traits) {execute, NULL, X87_NO_MEMORY, X87_CONTROLS | X87_NO_WAIT | (traits), 0, 0}
#define COMPARE(traits, pops, variant) {compare, NULL, X87_NO_MEMORY, traits, pops, variant}
#define MOVE_IF {move_if, NULL, X87_NO_MEMORY, X87_CONDITIONAL, 0, 0}

#define ARITHMETIC(operand, into, pops) {                                                          \
    {binary, x87_add, operand, 0, pops, into}, {binary, x87_multiply, operand, 0, pops, into},     \
    {compare, NULL, operand, 0, pops, 0}, {compare, NULL, operand, 0, (pops) + 1, 0},              \
    {binary, x87_subtract, operand, 0, pops, into},                                                \
    {binary, x87_subtract, operand, 0, pops, (into) | X87_REVERSED},                               \
    {binary, x87_divide, operand, 0, pops, into},                                                  \
    {binary, x87_divide, operand, 0, pops, (into) | X87_REVERSED}}

static const struct x87_form memory_forms[8][8] = {
    ARITHMETIC(X87_FLOAT_32, 0, 0),
    {LOAD(load, X87_FLOAT_32), UNDEFINED,
     STORE(store_float, X87_FLOAT_32, 0), STORE(store_float, X87_FLOAT_32, 1),
     RESTORE(x87_load_image, X87_ENVIRONMENT), RESTORE(load_control, X87_INTEGER_16),
     SAVE(x87_save_image, X87_ENVIRONMENT), SAVE(store_control, X87_INTEGER_16)},
    ARITHMETIC(X87_INTEGER_32, 0, 0),
    {LOAD(load, X87_INTEGER_32), TRUNCATE(X87_INTEGER_32),
     STORE(store_integer, X87_INTEGER_32, 0), STORE(store_integer, X87_INTEGER_32, 1),
     UNDEFINED, LOAD(load_bits, X87_FLOAT_80), UNDEFINED, STORE(store_bits, X87_FLOAT_80, 1)},
    ARITHMETIC(X87_FLOAT_64, 0, 0),
    {LOAD(load, X87_FLOAT_64), TRUNCATE(X87_INTEGER_64),
     STORE(store_float, X87_FLOAT_64, 0), STORE(store_float, X87_FLOAT_64, 1),
     RESTORE(x87_load_image, X87_STATE), UNDEFINED,
     SAVE(x87_save_image, X87_STATE), SAVE(store_status, X87_INTEGER_16)},
    ARITHMETIC(X87_INTEGER_16, 0, 0),
    {LOAD(load, X87_INTEGER_16), TRUNCATE(X87_INTEGER_16),
     STORE(store_integer, X87_INTEGER_16, 0), STORE(store_integer, X87_INTEGER_16, 1),
     LOAD(load, X87_DECIMAL), LOAD(load, X87_INTEGER_64),
     STORE(store_decimal, X87_DECIMAL, 1), STORE(store_integer, X87_INTEGER_64, 1)},
};

static const struct x87_form register_forms[8][8] = {
    ARITHMETIC(X87_NO_MEMORY, 0, 0),
    {PLAIN(load_bits, 0), PLAIN(exchange, 0), UNDEFINED, PLAIN(store_if_present, 1),
     UNDEFINED, PLAIN(load_constant, 0)},
    {MOVE_IF, MOVE_IF, MOVE_IF, MOVE_IF},
    {MOVE_IF, MOVE_IF, MOVE_IF, MOVE_IF,
     UNDEFINED, COMPARE(X87_SETS_FLAGS, 0, QUIET), COMPARE(X87_SETS_FLAGS, 0, 0)},
    ARITHMETIC(X87_NO_MEMORY, X87_INTO_SOURCE, 0),
    {PLAIN(free_register, 0), PLAIN(exchange, 0), PLAIN(store_to_register, 0),
     PLAIN(store_to_register, 1), COMPARE(0, 0, QUIET), COMPARE(0, 1, QUIET)},
    ARITHMETIC(X87_NO_MEMORY, X87_INTO_SOURCE, 1),
    {PLAIN(free_register, 1), PLAIN(exchange, 0), PLAIN(store_to_register, 1),
     PLAIN(store_to_register, 1), UNDEFINED, COMPARE(X87_SETS_FLAGS, 1, QUIET),
     COMPARE(X87_SETS_FLAGS, 1, 0)},
};

/* From 0xd9 0xe0 to 0xd9 0xe7, and from 0xd9 0xf0 to 0xd9 0xff. */
static const struct x87_form sign_forms[8] = {
    PLAIN(change_sign, 0), PLAIN(change_sign, 0), UNDEFINED, UNDEFINED,
    PLAIN(compare_with_zero, 0), PLAIN(examine, 0),
};

static const struct x87_form function_forms[16] = {
    FUNCTION(unary, x87_power_less_1, 0),                   /* f2xm1 */
    FUNCTION(of_top_two, x87_logarithm, 1),                 /* fyl2x */
    FUNCTION(two_of_angle, x87_tangent, 0),                 /* fptan */
    FUNCTION(of_top_two, x87_arctangent, 1),                /* fpatan */
    PLAIN(extract, 0),                                      /* fxtract */
    FUNCTION(partial_remainder, x87_nearest_remainder, 0),  /* fprem1 */
    PLAIN(rotate, 0),                                       /* fdecstp */
    PLAIN(rotate, 0),                                       /* fincstp */
    FUNCTION(partial_remainder, x87_remainder, 0),          /* fprem */
    FUNCTION(of_top_two, x87_logarithm_of_successor, 1),    /* fyl2xp1 */
    FUNCTION(unary, x87_square_root, 0),                    /* fsqrt */
    FUNCTION(two_of_angle, x87_sine, 0),                    /* fsincos */
    FUNCTION(unary, x87_integral, 0),                       /* frndint */
    FUNCTION(of_top_two, x87_scale, 0),                     /* fscale */
    FUNCTION(of_angle, x87_sine, 0),                        /* fsin */
    FUNCTION(of_angle, x87_cosine, 0),                      /* fcos */
};

/* From 0xdb 0xe0 on. Three of them did something only on the 8087 or the 80287. */
static const struct x87_form control_forms[8] = {
    CONTROL(do_nothing, 0), CONTROL(do_nothing, 0), CONTROL(clear_exceptions, 0),
    CONTROL(initialize, 0), CONTROL(do_nothing, 0),
};

static const struct x87_form undefined = UNDEFINED;
static const struct x87_form fnop = PLAIN(do_nothing, 0);
static const struct x87_form fucompp = COMPARE(0, 2, QUIET);
static const struct x87_form fnstsw_ax = CONTROL(store_status, X87_SETS_AX);
const struct x87_form x87_wait = RESTORE(do_nothing, X87_NO_MEMORY);
/* clang-format on */

const struct x87_form *x87_form_of(uint32_t opcode)
{
    uint32_t row = opcode >> 8;
    uint32_t column = (opcode >> 3) & 7;
    if ((opcode & 0xc0) != 0xc0) {
        return &memory_forms[row][column];
    }
    switch (opcode & ~7U) {
    case 0x1d0:
        return opcode == 0x1d0 ? &fnop : &undefined;
    case 0x1e0:
        return &sign_forms[opcode % 8];
    case 0x1e8:
        return opcode != 0x1ef ? &register_forms[row][column] : &undefined;
    case 0x1f0:
    case 0x1f8:
        return &function_forms[opcode % 16];
    case 0x2e8:
        return opcode == 0x2e9 ? &fucompp : &undefined;
    case 0x3e0:
        return &control_forms[opcode % 8];
    case 0x6d8: /* fcompp */
        return opcode == 0x6d9 ? &register_forms[row][column] : &undefined;
    case 0x7e0:
        return opcode == 0x7e0 ? &fnstsw_ax : &undefined;
    default:
        return &register_forms[row][column];
    }
}
