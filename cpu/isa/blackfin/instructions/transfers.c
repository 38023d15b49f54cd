/* Loads, stores, and the arithmetic of the I registers. */
#include "cpu/isa/blackfin/instructions/transfers.h"

#include "cpu/isa/blackfin/cpu.h"

#define INLINE static inline __attribute__((always_inline))

/* The address generator compares in 33 bits, and `has_carry` stands for the top one. With a length
 * of 0, both choices are the same. */
static uint32_t wrap(const uint32_t *file, uint32_t index, uint32_t moved, bool rises,
                     bool has_carry)
{
    uint32_t base = file[index + BLACKFIN_B0 - BLACKFIN_I0];
    uint32_t length = file[index + BLACKFIN_L0 - BLACKFIN_I0];
    if (!rises) {
        return (moved < base) == has_carry ? moved + length : moved;
    }
    uint32_t end = base + length;
    return (moved < end) == (has_carry == (end < base)) ? moved : moved - length;
}

INLINE uint32_t circle_up(const uint32_t *file, uint32_t index, uint32_t step)
{
    uint32_t moved = file[index] + step;
    if (file[index + BLACKFIN_L0 - BLACKFIN_I0] == 0) {
        return moved;
    }
    bool rises = !bit(step, 31);
    return wrap(file, index, moved, rises, moved < step || (!rises && bit(file[index], 31)));
}

static uint32_t circle_down(const uint32_t *file, uint32_t index, uint32_t step)
{
    bool rises = bit(step, 31);
    bool has_carry = file[index] >= step && (!rises || bit(file[index], 31));
    return wrap(file, index, file[index] - step, rises, has_carry);
}

uint32_t blackfin_add_reversed(uint32_t address, uint32_t step)
{
    while (step != 0) {
        uint32_t carries = (address & step) >> 1;
        address ^= step;
        step = carries;
    }
    return address;
}

INLINE uint32_t size_of(uint32_t transfer)
{
    switch (transfer & TRANSFER_KIND_MASK) {
    case LOAD_WORD:
    case STORE_WORD:
        return 4;
    case LOAD_BYTE:
    case LOAD_SIGNED_BYTE:
    case STORE_BYTE:
        return 1;
    default:
        return 2;
    }
}

INLINE uint32_t address_of(const uint32_t *file, const struct op *op, uint32_t transfer)
{
    uint32_t mode = transfer & TRANSFER_MODE_MASK;
    uint32_t address = file[op->b] + (mode == AT_OFFSET || mode == AFTER_STEP ? op->immediate : 0);
    return (transfer & TRANSFER_ALIGNS) != 0 ? address & ~3U : address;
}

INLINE uint32_t stored_value(const uint32_t *file, const struct op *op, uint32_t transfer)
{
    return file[op->a] >> ((transfer & TRANSFER_KIND_MASK) == STORE_HIGH ? 16 : 0);
}

INLINE void finish(uint32_t *file, const struct op *op, uint32_t transfer, uint32_t loaded)
{
    uint32_t mode = transfer & TRANSFER_MODE_MASK;
    uint32_t kind = transfer & TRANSFER_KIND_MASK;
    if (mode != AT_OFFSET) {
        uint32_t step = op->immediate + file[op->c];
        file[op->d] = mode == THEN_CIRCLE ? circle_up(file, op->b, step) : file[op->b] + step;
    }
    if (kind == LOAD_LOW || kind == LOAD_HIGH) {
        set_half(&file[op->a], kind == LOAD_HIGH, loaded);
    } else if (kind == LOAD_SIGNED_HALF || kind == LOAD_SIGNED_BYTE) {
        file[op->a] = (uint32_t)sign_extend(loaded, 8 * size_of(transfer));
    } else if (!transfer_stores(transfer)) {
        file[op->a] = loaded;
    }
}

__attribute__((noinline)) static uint64_t transfer_slowly(struct interpreter *interpreter,
                                                          const struct op *op)
{
    struct blackfin *cpu = cpu_of(interpreter);
    uint32_t *file = file_of(interpreter);
    uint32_t transfer = op->extra;
    cpu->uses_dag_1 = (transfer & TRANSFER_DAG_1) != 0;
    bool succeeded =
        interpreter_access(interpreter, address_of(file, op, transfer), size_of(transfer),
                           transfer_stores(transfer) ? INTERPRETER_WRITE : INTERPRETER_READ,
                           stored_value(file, op, transfer));
    cpu->uses_dag_1 = false;
    if (!succeeded) {
        return op_abandon(op);
    }
    finish(file, op, transfer, (uint32_t)interpreter->loaded);
    return op_next(interpreter, op);
}

/* With a constant `transfer` this is a few instructions, and needs no stack frame. */
INLINE uint64_t transfer_quickly(struct interpreter *interpreter, const struct op *op,
                                 uint32_t transfer)
{
    uint32_t *file = file_of(interpreter);
    uint32_t size = size_of(transfer);
    bool stores = transfer_stores(transfer);
    uint8_t *bytes = NULL;
    if (!interpreter_find_quick(interpreter, address_of(file, op, transfer), size,
                                stores ? INTERPRETER_WRITE : INTERPRETER_READ, &bytes)) {
        return transfer_slowly(interpreter, op);
    }
    if (stores) {
        value_to_bytes(bytes, size, false, stored_value(file, op, transfer));
    }
    finish(file, op, transfer, stores ? 0 : (uint32_t)bytes_to_value(bytes, size, false));
    return op_next(interpreter, op);
}

/* clang-format off */
#define EACH_KIND(X, mode) \
    X(mode, LOAD_WORD) X(mode, LOAD_HALF) X(mode, LOAD_SIGNED_HALF) X(mode, LOAD_BYTE) \
    X(mode, LOAD_SIGNED_BYTE) X(mode, LOAD_LOW) X(mode, LOAD_HIGH) \
    X(mode, STORE_WORD) X(mode, STORE_LOW) X(mode, STORE_HIGH) X(mode, STORE_BYTE)
#define EACH_TRANSFER(X) \
    EACH_KIND(X, AT_OFFSET) EACH_KIND(X, THEN_STEP) EACH_KIND(X, THEN_CIRCLE) \
    X(AFTER_STEP, STORE_WORD)
/* clang-format on */

#define DEFINE_HANDLER(mode, kind)                                                      \
    static uint64_t mode##_##kind(struct interpreter *interpreter, const struct op *op) \
    {                                                                                   \
        return transfer_quickly(interpreter, op, (mode) | (kind));                      \
    }
#define LIST_HANDLER(mode, kind) [(mode) | (kind)] = mode##_##kind,

EACH_TRANSFER(DEFINE_HANDLER)

static uint64_t load_aligned(struct interpreter *interpreter, const struct op *op)
{
    return transfer_quickly(interpreter, op, THEN_CIRCLE | LOAD_WORD | TRANSFER_ALIGNS);
}

void blackfin_prepare_transfer(struct decoding *decoding, uint32_t transfer)
{
    static op_handler *const handlers[] = {EACH_TRANSFER(LIST_HANDLER)};
    struct op *op = &decoding->op;
    uint32_t shape = transfer & (TRANSFER_MODE_MASK | TRANSFER_KIND_MASK);
    bool has_index = decoding->register_count == 3;
    if (transfer_stores(transfer)) { /* its syntax has the data register last */
        *op = (struct op){
            .immediate = op->immediate, .a = has_index ? op->c : op->b, .b = op->a, .c = op->b};
        decoding->instruction->stores++;
    } else {
        decoding->instruction->loads++;
    }
    if (!has_index || op->c == op->b) {
        op->c = SPARE_ZERO;
    }
    op->d = (transfer & TRANSFER_MODE_MASK) == AT_OFFSET ? SPARE_UNUSED : op->b;
    if ((transfer & (UP | DOWN)) != 0) {
        op->immediate = (transfer & UP) != 0 ? size_of(transfer) : -size_of(transfer);
    }
    bool aligns = (transfer & TRANSFER_ALIGNS) != 0 && shape == (THEN_CIRCLE | LOAD_WORD);
    op->run = aligns ? load_aligned : handlers[shape];
    op->extra = aligns ? transfer : transfer & ~(uint32_t)TRANSFER_ALIGNS;
    if (!transfer_stores(transfer) && op->a == op->d) {
        decoding->fault = EXCEPTION_COMBINATION;
    }
}

SIMPLE_HANDLER(add_modifier, file[op->d] = circle_up(file, op->a, file[op->b]))
SIMPLE_HANDLER(subtract_modifier, file[op->d] = circle_down(file, op->a, file[op->b]))
SIMPLE_HANDLER(add_reversed, file[op->d] = blackfin_add_reversed(file[op->a], file[op->b]))
SIMPLE_HANDLER(add_constant, file[op->d] = circle_up(file, op->a, op->immediate))

static void in_place(struct decoding *decoding)
{
    decoding->op.d = decoding->op.a;
}

static void by_constant(struct decoding *decoding)
{
    static const int32_t steps[] = {2, -2, 4, -4};
    decoding->op.immediate = (uint32_t)steps[bits(decoding->word, 2, 2)];
    in_place(decoding);
}

static bool has_same_registers(uint32_t word)
{
    return bits(word, 0, 3) == bits(word, 3, 3);
}

/* Rows for the three ways of stepping, which are in the same two bits of both groups. */
#define STEPPING(mask, match, before, after, stepped, still, slots)                  \
    {mask, match, before "++" after, .transfer = (stepped) | UP, .traits = (slots)}, \
        {mask, (match) | 0x080, before "--" after, .transfer = (stepped) | DOWN,     \
         .traits = (slots)},                                                         \
    {                                                                                \
        mask, (match) | 0x100, before after, .transfer = (still), .traits = (slots)  \
    }
#define BY_POINTER(match, before, after, kind) \
    STEPPING(0xffc0, match, before "{P3}", after, THEN_STEP | (kind), AT_OFFSET | (kind), IN_SLOT_1)
#define BY_INDEX(match, before, after, kind)                                                  \
    STEPPING(0xffe0, match, before "{I3}", after, THEN_CIRCLE | (kind), THEN_CIRCLE | (kind), \
             IN_SLOT_1 | IN_SLOT_2)
#define SHORT(how) .transfer = (how), .traits = IN_SLOT_1

const struct form blackfin_transfer_forms[] = {
    {0xfc00, 0xa000, "{R0} = [{P3} + {u6:4*4}]", SHORT(AT_OFFSET | LOAD_WORD)},
    {0xfc00, 0xa400, "{R0} = W[{P3} + {u6:4*2}] (Z)", SHORT(AT_OFFSET | LOAD_HALF)},
    {0xfc00, 0xa800, "{R0} = W[{P3} + {u6:4*2}] (X)", SHORT(AT_OFFSET | LOAD_SIGNED_HALF)},
    {0xfc00, 0xac00, "{P0} = [{P3} + {u6:4*4}]", SHORT(AT_OFFSET | LOAD_WORD)},
    {0xfc00, 0xb000, "[{P3} + {u6:4*4}] = {R0}", SHORT(AT_OFFSET | STORE_WORD)},
    {0xfc00, 0xb400, "W[{P3} + {u6:4*2}] = {R0}", SHORT(AT_OFFSET | STORE_LOW)},
    {0xfc00, 0xbc00, "[{P3} + {u6:4*4}] = {P0}", SHORT(AT_OFFSET | STORE_WORD)},
    {0xfe00, 0xb800, "{A0:4} = [{=15} + {m4:5*4}]", SHORT(AT_OFFSET | LOAD_WORD)},
    {0xfe00, 0xba00, "[{=15} + {m4:5*4}] = {A0:4}", SHORT(AT_OFFSET | STORE_WORD)},

    {0xffc00000, 0xe4000000, "{R16} = [{P19} + {s0:16*4}]", .transfer = AT_OFFSET | LOAD_WORD},
    {0xffc00000, 0xe5000000, "{P16} = [{P19} + {s0:16*4}]", .transfer = AT_OFFSET | LOAD_WORD},
    {0xffc00000, 0xe4400000, "{R16} = W[{P19} + {s0:16*2}] (Z)", .transfer = AT_OFFSET | LOAD_HALF},
    {0xffc00000, 0xe5400000, "{R16} = W[{P19} + {s0:16*2}] (X)",
     .transfer = AT_OFFSET | LOAD_SIGNED_HALF},
    {0xffc00000, 0xe4800000, "{R16} = B[{P19} + {s0:16}] (Z)", .transfer = AT_OFFSET | LOAD_BYTE},
    {0xffc00000, 0xe5800000, "{R16} = B[{P19} + {s0:16}] (X)",
     .transfer = AT_OFFSET | LOAD_SIGNED_BYTE},
    {0xffc00000, 0xe6000000, "[{P19} + {s0:16*4}] = {R16}", .transfer = AT_OFFSET | STORE_WORD},
    {0xffc00000, 0xe7000000, "[{P19} + {s0:16*4}] = {P16}", .transfer = AT_OFFSET | STORE_WORD},
    {0xffc00000, 0xe6400000, "W[{P19} + {s0:16*2}] = {R16}", .transfer = AT_OFFSET | STORE_LOW},
    {0xffc00000, 0xe6800000, "B[{P19} + {s0:16}] = {R16}", .transfer = AT_OFFSET | STORE_BYTE},

    BY_POINTER(0x9000, "{R0} = [", "]", LOAD_WORD),
    BY_POINTER(0x9040, "{P0} = [", "]", LOAD_WORD),
    BY_POINTER(0x9200, "[", "] = {R0}", STORE_WORD),
    BY_POINTER(0x9240, "[", "] = {P0}", STORE_WORD),
    BY_POINTER(0x9400, "{R0} = W[", "] (Z)", LOAD_HALF),
    BY_POINTER(0x9440, "{R0} = W[", "] (X)", LOAD_SIGNED_HALF),
    BY_POINTER(0x9600, "W[", "] = {R0}", STORE_LOW),
    BY_POINTER(0x9800, "{R0} = B[", "] (Z)", LOAD_BYTE),
    BY_POINTER(0x9840, "{R0} = B[", "] (X)", LOAD_SIGNED_BYTE),
    BY_POINTER(0x9a00, "B[", "] = {R0}", STORE_BYTE),

    {0xfe00, 0x8200, "{R6}.L = W[{P0}]", SHORT(AT_OFFSET | LOAD_LOW),
     .is_valid = has_same_registers},
    {0xfe00, 0x8400, "{R6}.H = W[{P0}]", SHORT(AT_OFFSET | LOAD_HIGH),
     .is_valid = has_same_registers},
    {0xfe00, 0x8a00, "W[{P0}] = {R6}.L", SHORT(AT_OFFSET | STORE_LOW),
     .is_valid = has_same_registers},
    {0xfe00, 0x8c00, "W[{P0}] = {R6}.H", SHORT(AT_OFFSET | STORE_HIGH),
     .is_valid = has_same_registers},
    {0xfe00, 0x8000, "{R6} = [{P0} ++ {P3}]", SHORT(THEN_STEP | LOAD_WORD)},
    {0xfe00, 0x8200, "{R6}.L = W[{P0} ++ {P3}]", SHORT(THEN_STEP | LOAD_LOW)},
    {0xfe00, 0x8400, "{R6}.H = W[{P0} ++ {P3}]", SHORT(THEN_STEP | LOAD_HIGH)},
    {0xfe00, 0x8600, "{R6} = W[{P0} ++ {P3}] (Z)", SHORT(THEN_STEP | LOAD_HALF)},
    {0xfe00, 0x8e00, "{R6} = W[{P0} ++ {P3}] (X)", SHORT(THEN_STEP | LOAD_SIGNED_HALF)},
    {0xfe00, 0x8800, "[{P0} ++ {P3}] = {R6}", SHORT(THEN_STEP | STORE_WORD)},
    {0xfe00, 0x8a00, "W[{P0} ++ {P3}] = {R6}.L", SHORT(THEN_STEP | STORE_LOW)},
    {0xfe00, 0x8c00, "W[{P0} ++ {P3}] = {R6}.H", SHORT(THEN_STEP | STORE_HIGH)},

    BY_INDEX(0x9c00, "{R0} = [", "]", LOAD_WORD),
    BY_INDEX(0x9c20, "{R0}.L = W[", "]", LOAD_LOW),
    BY_INDEX(0x9c40, "{R0}.H = W[", "]", LOAD_HIGH),
    BY_INDEX(0x9e00, "[", "] = {R0}", STORE_WORD),
    BY_INDEX(0x9e20, "W[", "] = {R0}.L", STORE_LOW),
    BY_INDEX(0x9e40, "W[", "] = {R0}.H", STORE_HIGH),
    {0xff80, 0x9d80, "{R0} = [{I3} ++ {M5}]", .transfer = THEN_CIRCLE | LOAD_WORD,
     .traits = IN_SLOT_1 | IN_SLOT_2},
    {0xff80, 0x9f80, "[{I3} ++ {M5}] = {R0}", .transfer = THEN_CIRCLE | STORE_WORD,
     .traits = IN_SLOT_1 | IN_SLOT_2},

    {0xfff0, 0x9e60, "{I0} += {M2}", add_modifier, .refine = in_place, .traits = IN_SLOT_1},
    {0xfff0, 0x9e70, "{I0} -= {M2}", subtract_modifier, .refine = in_place, .traits = IN_SLOT_1},
    {0xfff0, 0x9ee0, "{I0} += {M2} (BREV)", add_reversed, .refine = in_place, .traits = IN_SLOT_1},
    {0xfff0, 0x9f60, "{I0} {?2/+/-}= {?3/2/4}", add_constant, .refine = by_constant,
     .traits = IN_SLOT_1},
    {0},
};
