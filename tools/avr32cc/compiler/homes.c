/* Register allocation: gives each value its home, a register or a stack slot. The values that are
 * used most densely go first, and take any of r0-r6 that is free throughout their live range.
 *
 * A position is the moment after an instruction. All of a block's phis share one at its start, and
 * the parameters share that of the first block. */
#include "tools/avr32cc/compiler/backend.h"

#include <stdlib.h>
#include <string.h>

enum { HOME_REGISTERS = 7, LOOP_WEIGHT = 8, MOST_WEIGHT = 1 << 20, SLOT_REACH = 32768 };

struct block {
    uint32_t first, last; /* positions */
    uint32_t weight;      /* a guess at how often it runs */
    struct list predecessors;
};

struct live_range {
    LLVMValueRef value;
    uint32_t definition;
    uint64_t *positions; /* a bit set */
    uint32_t length;
    uint64_t weight;
    size_t order;
    struct list copy_related; /* values that a phi copies it to or from */
};

struct allocator {
    struct backend *b;
    size_t words; /* in a set of positions */
    struct map blocks, ranges;
    struct list all;
};

static bool is_transparent(const struct backend *b, LLVMValueRef value)
{
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMGetElementPtr:
        for (uint32_t i = 1; i < (uint32_t)LLVMGetNumOperands(value); i++) {
            if (LLVMIsAConstantInt(LLVMGetOperand(value, i)) == NULL) {
                return false;
            }
        }
        return true;
    case LLVMBitCast:
    case LLVMFreeze:
    case LLVMIntToPtr:
    case LLVMPtrToInt:
    case LLVMZExt: {
        LLVMValueRef source = LLVMGetOperand(value, 0);
        return LLVMIsAConstant(source) == NULL && is_wide(b, value) == is_wide(b, source) &&
               bits_of(b, value) >= bits_of(b, source);
    }
    default:
        return false;
    }
}

struct sum resolve(const struct backend *b, LLVMValueRef value)
{
    uint32_t offset = 0;
    for (; is_transparent(b, value); value = LLVMGetOperand(value, 0)) {
        if (LLVMIsAGetElementPtrInst(value) != NULL) {
            offset += (uint32_t)element_offset(b, value, NULL);
        }
    }
    return (struct sum){value, (int32_t)offset};
}

bool is_fused_comparison(LLVMValueRef value)
{
    LLVMUseRef only = LLVMIsAICmpInst(value) != NULL ? LLVMGetFirstUse(value) : NULL;
    if (only == NULL || LLVMGetNextUse(only) != NULL) {
        return false;
    }
    LLVMValueRef user = LLVMGetUser(only);
    return (LLVMIsABranchInst(user) != NULL || LLVMIsASelectInst(user) != NULL) &&
           LLVMGetOperand(user, 0) == value;
}

struct home *home_of(struct backend *b, LLVMValueRef value)
{
    void **home = map_by_address(&b->homes, value);
    if (*home == NULL) {
        *home = NEW(struct home);
    }
    return *home;
}

void reserve_object(struct backend *b, struct home *home, uint64_t size, uint32_t alignment)
{
    uint64_t start = b->frame_size + align_up(size, 4);
    uint64_t end = start + (alignment > 4 ? alignment - 4 : 0);
    if (end > INT32_MAX || alignment > 1U << 16) {
        refuse(b, "local variables of this size or alignment");
    }
    *home = (struct home){.kind = HOME_OBJECT, .offset = -(int32_t)start, .alignment = alignment};
    b->frame_size = (uint32_t)end;
}

/* Live ranges. */

static struct block *block_of(struct allocator *a, LLVMBasicBlockRef block)
{
    void **found = map_by_address(&a->blocks, block);
    if (*found == NULL) {
        *found = NEW(struct block);
    }
    return *found;
}

static void number_blocks(struct allocator *a)
{
    uint32_t position = 0;
    struct list earlier = {0};
    EACH_BLOCK (each, a->b->global) {
        struct block *block = block_of(a, each);
        block->first = position;
        EACH_INSTRUCTION (value, each) {
            position++;
        }
        block->last = position++;
        block->weight = 1;
        list_add(&earlier, block);

        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(each);
        for (uint32_t i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
            struct block *next = block_of(a, LLVMGetSuccessor(terminator, i));
            list_add(&next->predecessors, block);
            for (size_t j = 0; next->weight != 0 && j < earlier.count; j++) {
                struct block *looped = earlier.items[j];
                if (looped->first >= next->first && looped->weight < MOST_WEIGHT) {
                    looped->weight *= LOOP_WEIGHT;
                }
            }
        }
    }
    a->words = position / 64 + 1;
}

/* Returns false if the position was marked already. */
static bool mark(struct live_range *range, uint32_t position)
{
    uint64_t bit = UINT64_C(1) << position % 64;
    bool fresh = (range->positions[position / 64] & bit) == 0;
    range->positions[position / 64] |= bit;
    range->length += fresh;
    return fresh;
}

static bool is_fixed_object(LLVMValueRef value)
{
    return LLVMIsAAllocaInst(value) != NULL &&
           LLVMIsAConstantInt(LLVMGetOperand(value, 0)) != NULL &&
           LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(value)) == NULL;
}

static void begin_range(struct allocator *a, LLVMValueRef value, uint32_t definition,
                        uint32_t weight)
{
    if (LLVMGetFirstUse(value) == NULL || is_transparent(a->b, value) || is_fixed_object(value) ||
        is_fused_comparison(value) || home_of(a->b, value)->kind != HOME_NONE) {
        return;
    }
    struct live_range *range = NEW(struct live_range);
    *range = (struct live_range){
        .value = value, .definition = definition, .weight = weight, .order = a->all.count};
    range->positions = allocate(a->words, sizeof *range->positions);
    mark(range, definition);
    *map_by_address(&a->ranges, value) = range;
    list_add(&a->all, range);
}

static struct live_range *range_of(struct allocator *a, LLVMValueRef value)
{
    return map_get(&a->ranges, (uintptr_t)resolve(a->b, value).base, 0);
}

/* Marks the value as live on every path from its definition to this use. */
static void note_use(struct allocator *a, LLVMValueRef value, struct block *block,
                     uint32_t position)
{
    struct live_range *range = range_of(a, value);
    if (range == NULL) {
        return;
    }
    range->weight += block->weight;
    struct list pending = {0};
    for (size_t next = 0;; next++) {
        bool fresh = mark(range, position);
        while (fresh && position > block->first) {
            fresh = mark(range, --position);
        }
        for (size_t i = 0; fresh && i < block->predecessors.count; i++) {
            list_add(&pending, block->predecessors.items[i]);
        }
        if (next == pending.count) {
            break;
        }
        block = pending.items[next];
        position = block->last;
    }
    free(pending.items);
}

static void note_phi(struct allocator *a, LLVMValueRef phi)
{
    for (uint32_t i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef source = LLVMGetIncomingValue(phi, i);
        struct block *from = block_of(a, LLVMGetIncomingBlock(phi, i));
        note_use(a, source, from, from->last);
        if (range_of(a, phi) != NULL && range_of(a, source) != NULL) {
            list_add(&range_of(a, phi)->copy_related, range_of(a, source)->value);
            list_add(&range_of(a, source)->copy_related, phi);
        }
    }
}

static void note_operands(struct allocator *a, LLVMValueRef user, struct block *block,
                          uint32_t before)
{
    for (uint32_t i = 0; i < (uint32_t)LLVMGetNumOperands(user); i++) {
        LLVMValueRef operand = LLVMGetOperand(user, i);
        if (is_fused_comparison(operand)) {
            note_use(a, LLVMGetOperand(operand, 0), block, before);
            note_use(a, LLVMGetOperand(operand, 1), block, before);
        } else {
            note_use(a, operand, block, before);
        }
    }
}

static void find_ranges(struct allocator *a)
{
    struct backend *b = a->b;
    for (LLVMValueRef p = LLVMGetFirstParam(b->global); p != NULL; p = LLVMGetNextParam(p)) {
        begin_range(a, p, 0, 1);
    }
    EACH_BLOCK (each, b->global) {
        struct block *block = block_of(a, each);
        uint32_t position = block->first;
        EACH_INSTRUCTION (value, each) {
            b->instruction = value;
            position++;
            begin_range(a, value, LLVMIsAPHINode(value) ? block->first : position, block->weight);
            b->saved |= clobbered_registers(b, value);
            b->moves_sp |= LLVMIsAAllocaInst(value) != NULL && !is_fixed_object(value);
        }
    }
    EACH_BLOCK (each, b->global) {
        struct block *block = block_of(a, each);
        uint32_t before = block->first;
        EACH_INSTRUCTION (value, each) {
            if (LLVMIsAPHINode(value) != NULL) {
                note_phi(a, value);
            } else if (!is_transparent(b, value) && !is_fused_comparison(value)) {
                note_operands(a, value, block, before);
            }
            before++;
        }
    }
}

/* Choices. */

static int denser_first(const void *left, const void *right)
{
    const struct live_range *x = *(void *const *)left;
    const struct live_range *y = *(void *const *)right;
    uint64_t of_x = x->weight * y->length;
    uint64_t of_y = y->weight * x->length;
    return of_x != of_y ? (of_x > of_y ? -1 : 1) : (x->order > y->order) - (x->order < y->order);
}

static bool take(struct allocator *a, const struct live_range *range, uint64_t *taken,
                 enum reg number)
{
    taken += number * a->words;
    for (size_t i = 0; i < a->words; i++) {
        if ((taken[i] & range->positions[i]) != 0) {
            return false;
        }
    }
    for (size_t i = 0; i < a->words; i++) {
        taken[i] |= range->positions[i];
    }
    *home_of(a->b, range->value) = (struct home){.kind = HOME_REGISTER, .reg = number};
    a->b->saved |= 1U << number;
    return true;
}

static bool take_register(struct allocator *a, const struct live_range *range, uint64_t *taken)
{
    for (size_t i = 0; i < range->copy_related.count; i++) {
        const struct home *home = home_of(a->b, range->copy_related.items[i]);
        if (home->kind == HOME_REGISTER && take(a, range, taken, home->reg)) {
            return true;
        }
    }
    for (uint32_t number = HOME_REGISTERS; number-- > 0;) {
        if (take(a, range, taken, number)) {
            return true;
        }
    }
    return false;
}

static void choose_home(struct allocator *a, const struct live_range *range, uint64_t *taken)
{
    struct backend *b = a->b;
    LLVMTypeRef type = LLVMTypeOf(range->value);
    b->instruction = LLVMIsAInstruction(range->value);

    /* Inline assembly returns its outputs as a structure. */
    bool outputs = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    uint32_t words = outputs ? LLVMCountStructElementTypes(type) : 1U + is_wide(b, range->value);
    if (words == 1 && take_register(a, range, taken)) {
        return;
    }
    struct home *home = home_of(b, range->value);
    reserve_object(b, home, 4 * words, 4);
    home->kind = HOME_SLOT;
    if (b->frame_size > SLOT_REACH) {
        refuse(b, "a function with more than 32 KiB of temporary values; split it");
    }
}

void assign_homes(struct backend *b)
{
    struct allocator a = {.b = b};
    number_blocks(&a);
    find_ranges(&a);

    uint64_t *taken = allocate(HOME_REGISTERS * a.words, sizeof *taken);
    for (uint32_t number = 0; number < HOME_REGISTERS; number++) {
        bool clobbered = (b->saved >> number & 1) != 0;
        memset(taken + number * a.words, clobbered ? 0xFF : 0, a.words * sizeof *taken);
    }
    if (a.all.count > 0) {
        qsort(a.all.items, a.all.count, sizeof *a.all.items, denser_first);
    }
    for (size_t i = 0; i < a.all.count; i++) {
        choose_home(&a, a.all.items[i], taken);
    }
    EACH_INSTRUCTION (value, LLVMGetFirstBasicBlock(b->global)) {
        if (is_fixed_object(value)) {
            uint64_t count = LLVMConstIntGetZExtValue(LLVMGetOperand(value, 0));
            reserve_object(b, home_of(b, value), count * size_of(b, LLVMGetAllocatedType(value)),
                           LLVMGetAlignment(value));
        }
    }
    b->instruction = NULL;
}
