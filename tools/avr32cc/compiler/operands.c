/* Moves values between their homes and the registers that instructions work in. */
#include "tools/avr32cc/compiler/backend.h"

const char *reg(enum reg number)
{
    static const char *const names[] = {"r0", "r1", "r2",  "r3",  "r4",  "r5", "r6", "r7",
                                        "r8", "r9", "r10", "r11", "r12", "sp", "lr", "pc"};
    return names[number];
}

static bool fits(int64_t number, uint32_t signed_bits)
{
    int64_t limit = INT64_C(1) << (signed_bits - 1);
    return number >= -limit && number < limit;
}

/* The number is the word that holds the value, so a narrow one is never negative. */
bool is_small_number(LLVMValueRef value, uint32_t signed_bits, int32_t *number)
{
    if (LLVMIsAConstantInt(value) != NULL) {
        *number = (int32_t)LLVMConstIntGetZExtValue(value);
        return fits(*number, signed_bits);
    }
    *number = 0;
    return LLVMIsAConstantPointerNull(value) != NULL;
}

void move(struct backend *b, enum reg to, enum reg from)
{
    if (to != from) {
        emit(b, "mov %s, %s", reg(to), reg(from));
    }
}

void load_number(struct backend *b, enum reg to, uint32_t number)
{
    if (fits((int32_t)number, 21)) {
        emit(b, "mov %s, %d", reg(to), (int32_t)number);
    } else {
        emit(b, "lda.w %s, %#x", reg(to), number);
    }
}

/* There is no instruction to add a constant, so this subtracts its negation. */
void add_number(struct backend *b, enum reg to, enum reg from, int32_t number)
{
    int32_t rest = (int32_t)(0 - (uint32_t)number);
    if (rest != 0 && to != from && fits(rest, 16)) {
        emit(b, "sub %s, %s, %d", reg(to), reg(from), rest);
        return;
    }
    move(b, to, from);
    if (!fits(rest, 21)) {
        /* No register is known to be free, so one is borrowed. */
        enum reg spare = to == R8 ? R9 : R8;
        emit(b, "st.w --sp, %s", reg(spare));
        load_number(b, spare, (uint32_t)number);
        emit(b, "add %s, %s", reg(to), reg(spare));
        emit(b, "ld.w %s, sp++", reg(spare));
    } else if (rest != 0) {
        emit(b, "sub %s, %d", reg(to), rest);
    }
}

static void load_constant(struct backend *b, enum reg to, struct sum sum)
{
    bool wide = is_wide(b, sum.base);
    bool integer = LLVMIsAConstantInt(sum.base) != NULL;
    if (integer || LLVMIsNull(sum.base) || LLVMIsUndef(sum.base)) {
        uint64_t number = integer ? LLVMConstIntGetZExtValue(sum.base) : 0;
        load_number(b, to, (uint32_t)number + (uint32_t)sum.offset);
        if (wide) {
            load_number(b, to + 1, (uint32_t)(number >> 32));
        }
        return;
    }
    const char *text = constant_text(b, sum.base);
    emit(b, "lda.w %s, %s", reg(to),
         sum.offset != 0 ? format_text("%s + %d", text, sum.offset) : text);
    if (wide) {
        emit(b, "lda.w %s, %s >> 32", reg(to + 1), text);
    }
}

static void load_sum(struct backend *b, enum reg to, struct sum sum)
{
    if (LLVMIsAConstant(sum.base) != NULL) {
        load_constant(b, to, sum);
        return;
    }
    const struct home *home = home_of(b, sum.base);
    if (home->kind == HOME_REGISTER) {
        add_number(b, to, home->reg, sum.offset);
    } else if (home->kind == HOME_SLOT) {
        emit(b, "ld.%c %s, r7[%d]", is_wide(b, sum.base) ? 'd' : 'w', reg(to), home->offset);
        add_number(b, to, to, sum.offset);
    } else if (home->alignment > 4) {
        add_number(b, to, R7, home->offset);
        emit(b, "andl %s, %#x", reg(to), (0 - home->alignment) & 0xFFFF);
        add_number(b, to, to, sum.offset);
    } else {
        add_number(b, to, R7, (int32_t)((uint32_t)home->offset + (uint32_t)sum.offset));
    }
}

void load(struct backend *b, enum reg to, LLVMValueRef value)
{
    load_sum(b, to, resolve(b, value));
}

void load_signed(struct backend *b, enum reg to, LLVMValueRef value)
{
    uint32_t bits = bits_of(b, value);
    if (bits < 32 && LLVMIsAConstantInt(value) != NULL) {
        load_number(b, to, (uint32_t)LLVMConstIntGetSExtValue(value));
    } else if (bits < 32) {
        emit(b, "bfexts %s, %s, 0, %u", reg(to), reg(use(b, value, to)), bits);
    } else {
        load(b, to, value);
        if (bits % 32 != 0) {
            emit(b, "bfexts %s, %s, 0, %u", reg(to + 1), reg(to + 1), bits - 32);
        }
    }
}

enum reg use(struct backend *b, LLVMValueRef value, enum reg scratch)
{
    struct sum sum = resolve(b, value);
    const struct home *home = home_of(b, sum.base);
    if (home->kind == HOME_REGISTER && sum.offset == 0) {
        return home->reg;
    }
    load_sum(b, scratch, sum);
    return scratch;
}

enum reg use_signed(struct backend *b, LLVMValueRef value, enum reg scratch)
{
    if (bits_of(b, value) == 32) {
        return use(b, value, scratch);
    }
    load_signed(b, scratch, value);
    return scratch;
}

const char *use_address(struct backend *b, LLVMValueRef pointer, enum reg scratch)
{
    struct sum sum = resolve(b, pointer);
    const struct home *home = home_of(b, sum.base);
    int64_t in_frame = (int64_t)home->offset + sum.offset;
    if (home->kind == HOME_OBJECT && home->alignment <= 4 && fits(in_frame, 16)) {
        return format_text("r7[%d]", (int32_t)in_frame);
    }
    if (!fits(sum.offset, 16)) {
        sum = (struct sum){pointer, 0};
    }
    return format_text("%s[%d]", reg(use(b, sum.base, scratch)), sum.offset);
}

enum reg target(struct backend *b, LLVMValueRef value, enum reg scratch)
{
    const struct home *home = home_of(b, value);
    return home->kind == HOME_REGISTER ? home->reg : scratch;
}

void store(struct backend *b, LLVMValueRef value, enum reg from)
{
    const struct home *home = home_of(b, value);
    if (home->kind == HOME_REGISTER) {
        move(b, home->reg, from);
    } else if (home->kind == HOME_SLOT) {
        emit(b, "st.%c r7[%d], %s", is_wide(b, value) ? 'd' : 'w', home->offset, reg(from));
    }
}

void store_truncated(struct backend *b, LLVMValueRef value, enum reg from)
{
    uint32_t bits = bits_of(b, value);
    if (bits % 32 != 0) {
        const char *top = reg(from + bits / 32);
        emit(b, "bfextu %s, %s, 0, %u", top, top, bits % 32);
    }
    store(b, value, from);
}
