/* What an instruction counts as, and whether the generated code or the core executes it. */
#include "cpu/isa/riscv/cpu.h"

enum { WORD_NOP = 0x13 };

/* The manual's hints for a return-address stack make these two the link registers. */
static bool is_link(uint32_t number)
{
    return number == REGISTER_RA || number == REGISTER_T0;
}

static void summarize_jump(const struct riscv_instruction *jump, struct instruction *summary)
{
    bool is_indirect = jump->encoding->operation == RISCV_JALR;
    if (is_indirect && jump->rd == 0 && is_link(jump->rs1)) {
        summary->events = EVENT(BRANCHES) | EVENT(RETURNS);
        summary->branch_kind = BRANCH_INDIRECT | BRANCH_RETURN;
        return;
    }
    summary->events = EVENT(BRANCHES) | (is_link(jump->rd) ? EVENT(CALLS) : 0);
    summary->attributes = is_indirect ? PMUSIM_IS_INDIRECT : PMUSIM_IS_DIRECT;
    summary->branch_kind =
        (uint8_t)((is_indirect ? BRANCH_INDIRECT : 0) | (is_link(jump->rd) ? BRANCH_CALL : 0));
}

static void summarize_branch(const struct riscv_instruction *branch, struct instruction *summary)
{
    summary->events = EVENT(BRANCHES);
    summary->attributes = PMUSIM_IS_CONDITIONAL | PMUSIM_IS_DIRECT;
    summary->traits = TRAIT_CONDITIONAL | (branch->immediate == branch->size ? TRAIT_AMBIGUOUS : 0);
    summary->branch_kind = BRANCH_CONDITIONAL | (branch->immediate < 0 ? BRANCH_HINTED_TAKEN : 0);
}

static void summarize_csr(const struct riscv_instruction *instruction, uint32_t mode,
                          uint32_t privilege, struct instruction *summary)
{
    const struct riscv_csr *csr =
        riscv_find_csr((uint32_t)instruction->immediate, (mode & HART_64_BIT) != 0);
    if (csr == NULL || csr->needs_core || !riscv_may_use_csr(instruction, mode, privilege)) {
        summary->traits = TRAIT_HOST;
        summary->traits |= riscv_is_timer_csr((uint32_t)instruction->immediate) ? TRAIT_ORDERED : 0;
        return;
    }
    summary->traits = TRAIT_HOST_IF_STEPPED;
    summary->traits |=
        csr->slot == SLOT_STATUS && riscv_writes_csr(instruction) ? TRAIT_MASKING : 0;
}

static void summarize_float(const struct riscv_instruction *instruction, uint32_t mode,
                            struct instruction *summary)
{
    const struct riscv_encoding *encoding = instruction->encoding;
    bool rounds_by_frm =
        encoding->format >= RISCV_FORMAT_ROUNDED && instruction->funct3 == RISCV_DYNAMIC_ROUNDING;
    summary->events = EVENT(FLOAT_OPERATIONS);
    summary->loads = encoding->operation == RISCV_FLOAD;
    summary->stores = encoding->operation == RISCV_FSTORE;
    if (!(mode & HART_HAS_FLOAT) || (rounds_by_frm && (mode & HART_CANNOT_ROUND))) {
        summary->traits = TRAIT_HOST;
    }
}

static void summarize_arithmetic(const struct riscv_instruction *instruction,
                                 struct instruction *summary)
{
    uint32_t operation = instruction->encoding->operation;
    summary->loads = summary->stores = instruction->encoding->format == RISCV_FORMAT_ATOMIC;
    summary->events = operation >= RISCV_DIV          ? EVENT(DIVIDES)
                      : operation >= RISCV_MUL        ? EVENT(MULTIPLIES)
                      : instruction->word == WORD_NOP ? EVENT(NO_OPERATIONS)
                                                      : 0;
}

struct instruction riscv_summarize(const struct riscv_instruction *instruction, uint32_t mode,
                                   uint32_t privilege)
{
    static const struct instruction plain[RISCV_SWAP] = {
        [RISCV_ILLEGAL] = {.traits = TRAIT_HOST},
        [RISCV_ECALL] = {.traits = TRAIT_HOST},
        [RISCV_EBREAK] = {.traits = TRAIT_HOST},
        [RISCV_SRET] = {.traits = TRAIT_HOST | TRAIT_RESUMES, .events = EVENT(EXCEPTION_RETURNS)},
        [RISCV_MRET] = {.traits = TRAIT_HOST | TRAIT_RESUMES, .events = EVENT(EXCEPTION_RETURNS)},
        [RISCV_WFI] = {.traits = TRAIT_HOST},
        [RISCV_SFENCE] = {.traits = TRAIT_HOST | TRAIT_REMAPS},
        [RISCV_PAUSE] = {.traits = TRAIT_YIELDS},
        [RISCV_LOAD] = {.loads = 1},
        [RISCV_STORE] = {.stores = 1},
        [RISCV_LR] = {.loads = 1},
        [RISCV_SC] = {.traits = TRAIT_EXCLUSIVE, .events = EVENT(STORE_CONDITIONALS), .stores = 1},
    };
    uint8_t operation = instruction->encoding->operation;
    struct instruction summary = {0};
    if (operation >= RISCV_FLOAD) {
        summarize_float(instruction, mode, &summary);
    } else if (operation >= RISCV_SWAP) {
        summarize_arithmetic(instruction, &summary);
    } else if (operation == RISCV_JAL || operation == RISCV_JALR) {
        summarize_jump(instruction, &summary);
    } else if (operation == RISCV_BRANCH) {
        summarize_branch(instruction, &summary);
    } else if (instruction->encoding->format == RISCV_FORMAT_CSR) {
        summarize_csr(instruction, mode, privilege, &summary);
    } else {
        summary = plain[operation];
    }
    /* With mstatus.MPRV, data has other mappings than code, and a block's models know only one. */
    if (summary.loads + summary.stores != 0 && privilege == PRIVILEGE_MACHINE &&
        (mode & HART_ACCESSES_AS_USER)) {
        summary.traits |= TRAIT_STEPPED;
    }
    summary.operation = operation;
    summary.size = instruction->size;
    return summary;
}
