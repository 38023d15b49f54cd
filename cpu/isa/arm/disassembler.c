/* ARM through Capstone: text for reports, and the reporter's second opinion on each instruction. */
#include "cpu/isa/arm/cpu.h"

#include <string.h>

static const cs_insn *read_at(struct arm_cpu *cpu, uint64_t pc)
{
    uint8_t bytes[4];
    struct core *core = &cpu->risc.engine.core;
    size_t size = risc_read_virtual(core, pc, bytes, 4)   ? 4
                  : risc_read_virtual(core, pc, bytes, 2) ? 2
                                                          : 0;
    return capstone_read(&cpu->capstones[cpu->flags->thumb], bytes, size, pc);
}

uint32_t arm_disassemble(struct core *core, uint64_t pc, char *text, size_t size)
{
    return capstone_print(read_at(arm_of(core), pc), text, size);
}

static bool is_register(const cs_arm *detail, int32_t index, arm_reg name)
{
    return index >= 0 && index < detail->op_count && detail->operands[index].type == ARM_OP_REG &&
           detail->operands[index].reg == (int)name;
}

static enum pmusim_flow flow_of(const cs_insn *instruction)
{
    const cs_arm *detail = &instruction->detail->arm;
    bool writes_pc = is_register(detail, 0, ARM_REG_PC);
    /* Capstone 5 gives Thumb's eret and `subs pc, lr` an ID that Capstone 4 does not have. */
    if (strncmp(instruction->mnemonic, "eret", strlen("eret")) == 0 ||
        (strncmp(instruction->mnemonic, "subs", strlen("subs")) == 0 &&
         strncmp(instruction->op_str, "pc,", strlen("pc,")) == 0)) {
        return PMUSIM_FLOW_TRAP_RETURN;
    }
    switch (instruction->id) {
    case ARM_INS_B:
    case ARM_INS_BXJ:
    case ARM_INS_CBZ:
    case ARM_INS_CBNZ:
    case ARM_INS_TBB:
    case ARM_INS_TBH:
        return PMUSIM_FLOW_JUMP;
    case ARM_INS_BL:
    case ARM_INS_BLX:
        return PMUSIM_FLOW_CALL;
    case ARM_INS_BX:
        return is_register(detail, 0, ARM_REG_LR) ? PMUSIM_FLOW_RETURN : PMUSIM_FLOW_JUMP;
    case ARM_INS_SVC:
        return PMUSIM_FLOW_TRAP;
    case ARM_INS_RFEDA:
    case ARM_INS_RFEDB:
    case ARM_INS_RFEIA:
    case ARM_INS_RFEIB:
        return PMUSIM_FLOW_TRAP_RETURN;
    case ARM_INS_POP:
    case ARM_INS_LDM:
    case ARM_INS_LDMDA:
    case ARM_INS_LDMDB:
    case ARM_INS_LDMIB:
        if (!is_register(detail, detail->op_count - 1, ARM_REG_PC)) {
            return PMUSIM_FLOW_NONE;
        }
        return strchr(instruction->op_str, '^') != NULL ? PMUSIM_FLOW_TRAP_RETURN
                                                        : PMUSIM_FLOW_RETURN;
    case ARM_INS_LDR:
        if (!writes_pc) {
            return PMUSIM_FLOW_NONE;
        }
        return detail->operands[1].mem.base == ARM_REG_SP ? PMUSIM_FLOW_RETURN : PMUSIM_FLOW_JUMP;
    case ARM_INS_ADC:
    case ARM_INS_ADD:
    case ARM_INS_ADR:
    case ARM_INS_AND:
    case ARM_INS_ASR:
    case ARM_INS_BIC:
    case ARM_INS_EOR:
    case ARM_INS_LSL:
    case ARM_INS_LSR:
    case ARM_INS_MOV:
    case ARM_INS_MVN:
    case ARM_INS_ORR:
    case ARM_INS_ROR:
    case ARM_INS_RRX:
    case ARM_INS_RSB:
    case ARM_INS_RSC:
    case ARM_INS_SBC:
    case ARM_INS_SUB:
        break;
    default:
        return PMUSIM_FLOW_NONE;
    }
    if (!writes_pc) {
        return PMUSIM_FLOW_NONE;
    }
    if (instruction->mnemonic[3] == 's') {
        return PMUSIM_FLOW_TRAP_RETURN;
    }
    return instruction->id == ARM_INS_MOV && is_register(detail, 1, ARM_REG_LR) ? PMUSIM_FLOW_RETURN
                                                                                : PMUSIM_FLOW_JUMP;
}

static pmusim_event_set other_events(const cs_insn *instruction, enum pmusim_flow flow)
{
    const cs_arm *detail = &instruction->detail->arm;
    if (flow == PMUSIM_FLOW_JUMP || flow == PMUSIM_FLOW_CALL) {
        bool names_target =
            instruction->mnemonic[0] == 'c' || detail->operands[0].type == ARM_OP_IMM;
        return names_target ? EVENT(DIRECT_BRANCHES) : 0;
    }
    const cs_arm_op *operands = detail->operands;
    return instruction->id == ARM_INS_MCR && operands[1].imm == 0 && operands[3].imm == 13 &&
                   operands[4].imm == 0 && operands[5].imm == 1
               ? EVENT(CONTEXT_WRITES)
               : 0;
}

static pmusim_attributes attributes_of(const struct classification *branch)
{
    bool is_conditional = branch->conditional || branch->condition != CONDITION_ALWAYS;
    uint32_t attributes = is_conditional ? PMUSIM_IS_CONDITIONAL : 0;
    if (branch->flow == PMUSIM_FLOW_JUMP || branch->flow == PMUSIM_FLOW_CALL) {
        attributes |=
            (branch->events & EVENT(DIRECT_BRANCHES)) ? PMUSIM_IS_DIRECT : PMUSIM_IS_INDIRECT;
    }
    return (pmusim_attributes)attributes;
}

struct classification arm_classify_decoded(const cs_insn *instruction)
{
    static const pmusim_event_set flow_events[] = {
        [PMUSIM_FLOW_JUMP] = EVENT(BRANCHES),
        [PMUSIM_FLOW_CALL] = EVENT(BRANCHES) | EVENT(CALLS),
        [PMUSIM_FLOW_RETURN] = EVENT(BRANCHES) | EVENT(RETURNS),
        [PMUSIM_FLOW_TRAP_RETURN] = EVENT(BRANCHES) | EVENT(EXCEPTION_RETURNS),
    };
    struct classification classification = {
        .events = EVENT(INSTRUCTIONS) | EVENT(CYCLES), .size = 4, .condition = CONDITION_ALWAYS};
    if (instruction == NULL) {
        return classification;
    }
    arm_cc condition = instruction->detail->arm.cc;
    if (condition != ARM_CC_INVALID && instruction->id != ARM_INS_IT) {
        classification.condition = (uint8_t)(condition - ARM_CC_EQ);
    }
    classification.size = (uint8_t)instruction->size;
    classification.flow = (uint8_t)flow_of(instruction);
    classification.events |=
        flow_events[classification.flow] | other_events(instruction, classification.flow);
    classification.conditional = instruction->id == ARM_INS_CBZ || instruction->id == ARM_INS_CBNZ;
    if (classification.events & EVENT(BRANCHES)) {
        classification.attributes = attributes_of(&classification);
    }
    if (instruction->id ==
        ARM_INS_IT) { /* "itte" has a letter for each of its three instructions */
        classification.predicates = (uint8_t)(strlen(instruction->mnemonic) - 1);
    }
    if (strncmp(instruction->mnemonic, "strex", strlen("strex")) == 0) {
        classification.rule = ACCESSES_STATED;
        classification.stated_stores = 1;
    }
    return classification;
}

/* How many instructions are left of an IT block, the next one included. */
static uint32_t left_in_if_then(uint32_t state)
{
    return state % 16 != 0 ? 4 - (uint32_t)__builtin_ctz(state) : 0;
}

void arm_classify(struct engine *engine, uint64_t pc, const struct classification *previous,
                  struct classification *classification)
{
    struct arm_cpu *cpu = arm_of(engine);
    const cs_insn *instruction = read_at(cpu, pc);
    *classification = arm_classify_decoded(instruction);
    uint32_t predicated =
        previous != NULL ? previous->predicates : left_in_if_then(cpu->flags->if_then);
    if (predicated != 0) {
        classification->predicates = (uint8_t)(predicated - 1);
        classification->attributes |=
            (classification->events & EVENT(BRANCHES)) ? PMUSIM_IS_CONDITIONAL : 0;
    }
    if (classification->flow == PMUSIM_FLOW_TRAP && arm_is_privileged(cpu) &&
        instruction->detail->arm.operands[0].imm ==
            (cpu->flags->thumb ? THUMB_SEMIHOSTING_CALL : SEMIHOSTING_CALL)) {
        classification->flow = PMUSIM_FLOW_NONE;
    }
}
