/* Branches and switches, and the copies that phis ask for on the way. */
#include "tools/avr32cc/compiler/backend.h"

enum { FEWEST_TABLE_CASES = 4, MOST_TABLE_ROWS_PER_CASE = 4 };

struct copy {
    LLVMValueRef phi;
    LLVMValueRef source; /* NULL once r11:r10 holds it */
};

const char *block_label(struct backend *b, LLVMBasicBlockRef block)
{
    void **label = map_by_address(&b->block_labels, block);
    if (*label == NULL) {
        *label = format_text("%s", new_label(b));
    }
    return *label;
}

static bool reads(struct backend *b, LLVMValueRef source, LLVMValueRef phi)
{
    const struct home *from = home_of(b, resolve(b, source).base);
    const struct home *to = home_of(b, phi);
    return from == to ||
           (from->kind == HOME_REGISTER && to->kind == HOME_REGISTER && from->reg == to->reg);
}

static struct list copies_to(struct backend *b, LLVMBasicBlockRef block)
{
    struct list copies = {0};
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi) != NULL;
         phi = LLVMGetNextInstruction(phi)) {
        uint32_t i = 0;
        while (LLVMGetIncomingBlock(phi, i) != LLVMGetInstructionParent(b->instruction)) {
            i++;
        }
        LLVMValueRef source = LLVMGetIncomingValue(phi, i);
        bool in_place = reads(b, source, phi) && resolve(b, source).offset == 0;
        if (home_of(b, phi)->kind != HOME_NONE && !LLVMIsUndef(source) && !in_place) {
            struct copy *copy = NEW(struct copy);
            *copy = (struct copy){phi, source};
            list_add(&copies, copy);
        }
    }
    return copies;
}

static bool is_awaited(struct backend *b, const struct list *copies, const struct copy *copy)
{
    for (size_t i = 0; i < copies->count; i++) {
        const struct copy *other = copies->items[i];
        if (other != copy && other->source != NULL && reads(b, other->source, copy->phi)) {
            return true;
        }
    }
    return false;
}

/* A block's phis are copied in parallel. When the remaining copies form only cycles, one source is
 * saved in r11:r10 to break a cycle. */
static void emit_copies(struct backend *b, struct list copies)
{
    while (copies.count > 0) {
        size_t ready = 0;
        while (ready < copies.count && is_awaited(b, &copies, copies.items[ready])) {
            ready++;
        }
        if (ready == copies.count) {
            struct copy *first = copies.items[0];
            load(b, R10, first->source);
            first->source = NULL;
            continue;
        }
        const struct copy *copy = copies.items[ready];
        store(b, copy->phi,
              copy->source != NULL ? use(b, copy->source, target(b, copy->phi, R8)) : R10);
        copies.items[ready] = copies.items[--copies.count];
    }
}

static bool follows(const struct backend *b, LLVMBasicBlockRef block)
{
    return LLVMGetNextBasicBlock(LLVMGetInstructionParent(b->instruction)) == block;
}

static void emit_jump(struct backend *b, LLVMBasicBlockRef block, bool may_fall_through)
{
    emit_copies(b, copies_to(b, block));
    if (!may_fall_through || !follows(b, block)) {
        emit(b, "rjmp %s", block_label(b, block));
    }
}

void emit_branch(struct backend *b, LLVMValueRef branch)
{
    LLVMBasicBlockRef yes = LLVMGetSuccessor(branch, 0);
    if (!LLVMIsConditional(branch)) {
        emit_jump(b, yes, true);
        return;
    }
    LLVMBasicBlockRef no = LLVMGetSuccessor(branch, 1);
    struct condition condition = emit_condition(b, LLVMGetCondition(branch));
    bool yes_is_direct = copies_to(b, yes).count == 0;
    bool no_is_direct = copies_to(b, no).count == 0;
    if (yes_is_direct && !(no_is_direct && follows(b, yes))) {
        emit(b, "br%s %s", condition.holds, block_label(b, yes));
        emit_jump(b, no, true);
    } else if (no_is_direct) {
        emit(b, "br%s %s", condition.fails, block_label(b, no));
        emit_jump(b, yes, true);
    } else {
        const char *otherwise = new_label(b);
        emit(b, "br%s %s", condition.fails, otherwise);
        emit_jump(b, yes, false);
        place_label(b, otherwise);
        emit_jump(b, no, true);
    }
}

/* Switches. Successor 0 is the default, and `labels` has a label for each successor. */

static LLVMValueRef case_of(LLVMValueRef instruction, uint32_t successor)
{
    return LLVMGetOperand(instruction, 2 * successor);
}

static bool emit_table(struct backend *b, LLVMValueRef instruction, enum reg x, const char **labels)
{
    uint32_t count = LLVMGetNumSuccessors(instruction);
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (uint32_t i = 1; i < count; i++) {
        uint64_t number = LLVMConstIntGetZExtValue(case_of(instruction, i));
        least = number < least ? number : least;
        most = number > most ? number : most;
    }
    if (count <= FEWEST_TABLE_CASES || most - least >= MOST_TABLE_ROWS_PER_CASE * count ||
        is_wide(b, case_of(instruction, 0))) {
        return false;
    }
    uint32_t *rows = allocate(most - least + 1, sizeof *rows);
    for (uint32_t i = 1; i < count; i++) {
        rows[LLVMConstIntGetZExtValue(case_of(instruction, i)) - least] = i;
    }
    const char *table = new_label(b);
    add_number(b, R10, x, (int32_t)(0 - least));
    emit(b, "cp.w r10, %u", (uint32_t)(most - least));
    emit(b, "brhi %s", labels[0]);
    emit(b, "lda.w r8, %s", table);
    emit(b, "ld.w pc, r8[r10 << 2]");
    emit(b, ".pushsection .rodata");
    emit(b, ".balign 4");
    place_label(b, table);
    for (uint64_t row = 0; row <= most - least; row++) {
        emit(b, ".long %s", labels[rows[row]]);
    }
    emit(b, ".popsection");
    return true;
}

void emit_switch(struct backend *b, LLVMValueRef instruction)
{
    uint32_t count = LLVMGetNumSuccessors(instruction);
    const char **labels = allocate(count, sizeof *labels);
    for (uint32_t i = 0; i < count; i++) {
        LLVMBasicBlockRef block = LLVMGetSuccessor(instruction, i);
        labels[i] = copies_to(b, block).count > 0 ? new_label(b) : block_label(b, block);
    }
    LLVMValueRef value = LLVMGetOperand(instruction, 0);
    enum reg x = use(b, value, R10);
    if (!emit_table(b, instruction, x, labels)) {
        for (uint32_t i = 1; i < count; i++) {
            emit(b, "cp.w %s, %s", reg(x), reg(use(b, case_of(instruction, i), R8)));
            if (is_wide(b, value)) {
                emit(b, "cpc r11, r9");
            }
            emit(b, "breq %s", labels[i]);
        }
        emit(b, "rjmp %s", labels[0]);
    }
    for (uint32_t i = 0; i < count; i++) {
        LLVMBasicBlockRef block = LLVMGetSuccessor(instruction, i);
        if (labels[i] != block_label(b, block)) {
            place_label(b, labels[i]);
            emit_jump(b, block, false);
        }
    }
}
