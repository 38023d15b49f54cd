/* AArch64 through Capstone: text for reports, and the reporter's second opinion on each
 * instruction. */
#include "cpu/isa/aarch64/cpu.h"

static const cs_insn *read_at(struct aarch64_cpu *cpu, uint64_t pc)
{
    uint8_t bytes[4];
    bool is_read = risc_read_virtual(&cpu->risc.engine.core, pc, bytes, sizeof bytes);
    return capstone_read(&cpu->capstone, bytes, is_read ? sizeof bytes : 0, pc);
}

uint32_t aarch64_disassemble(struct core *core, uint64_t pc, char *text, size_t size)
{
    return capstone_print(read_at(aarch64_of(core), pc), text, size);
}

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void classify_branch(const cs_insn *instruction, struct classification *classification)
{
    const cs_arm64 *detail = &instruction->detail->arm64;
    const cs_arm64_op *target = &detail->operands[detail->op_count - 1];
    bool is_call = instruction->id == ARM64_INS_BL || instruction->id == ARM64_INS_BLR;
    bool is_direct = target->type == ARM64_OP_IMM;
    classification->flow = is_call ? PMUSIM_FLOW_CALL : PMUSIM_FLOW_JUMP;
    classification->conditional =
        detail->op_count > 1 || (detail->cc != ARM64_CC_INVALID && detail->cc < ARM64_CC_AL);
    classification->targets_next =
        is_direct && (uint64_t)target->imm == instruction->address + instruction->size;
    classification->events |=
        EVENT(BRANCHES) | (is_call ? EVENT(CALLS) : 0) | (is_direct ? EVENT(DIRECT_BRANCHES) : 0);
    classification->attributes = (is_direct ? PMUSIM_IS_DIRECT : PMUSIM_IS_INDIRECT) |
                                 (classification->conditional ? PMUSIM_IS_CONDITIONAL : 0);
}

struct classification aarch64_classify_decoded(const cs_insn *instruction)
{
    struct classification classification = {.events = EVENT(INSTRUCTIONS) | EVENT(CYCLES),
                                            .size = 4};
    switch (instruction != NULL ? instruction->id : ARM64_INS_INVALID) {
    case ARM64_INS_B:
    case ARM64_INS_BL:
    case ARM64_INS_BLR:
    case ARM64_INS_BR:
    case ARM64_INS_CBNZ:
    case ARM64_INS_CBZ:
    case ARM64_INS_TBNZ:
    case ARM64_INS_TBZ:
        classify_branch(instruction, &classification);
        break;
    case ARM64_INS_RET:
        classification.flow = PMUSIM_FLOW_RETURN;
        classification.events |= EVENT(BRANCHES) | EVENT(RETURNS);
        break;
    case ARM64_INS_ERET:
        classification.flow = PMUSIM_FLOW_TRAP_RETURN;
        classification.events |= EVENT(BRANCHES) | EVENT(EXCEPTION_RETURNS);
        break;
    case ARM64_INS_SVC:
        classification.flow = PMUSIM_FLOW_TRAP;
        classification.events |= EVENT(SYSTEM_CALLS);
        break;
    case ARM64_INS_MSR:
        classification.events |=
            begins_with(instruction->op_str, "contextidr_el1") ? EVENT(CONTEXT_WRITES) : 0;
        break;
    case ARM64_INS_STLXP:
    case ARM64_INS_STLXR:
    case ARM64_INS_STLXRB:
    case ARM64_INS_STLXRH:
    case ARM64_INS_STXP:
    case ARM64_INS_STXR:
    case ARM64_INS_STXRB:
    case ARM64_INS_STXRH:
        classification.events |= EVENT(STORE_CONDITIONALS);
        classification.rule = ACCESSES_STATED;
        classification.stated_stores = 1;
        break;
    default:
        break;
    }
    return classification;
}

void aarch64_classify(struct engine *engine, uint64_t pc, const struct classification *previous,
                      struct classification *classification)
{
    (void)previous;
    struct aarch64_cpu *cpu = aarch64_of(engine);
    const cs_insn *instruction = read_at(cpu, pc);
    *classification = aarch64_classify_decoded(instruction);
    if (instruction != NULL && instruction->id == ARM64_INS_HVC && cpu->state.has_el2) {
        classification->flow = PMUSIM_FLOW_TRAP;
    }
}
