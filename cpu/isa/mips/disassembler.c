/* MIPS through Capstone: text for reports, and the reporter's second opinion on each instruction.
 */
#include "cpu/isa/mips/cpu.h"

#include <ctype.h>
#include <string.h>

static const cs_insn *read_at(struct mips_cpu *cpu, uint64_t pc)
{
    uint8_t bytes[MIPS_INSTRUCTION_BYTES];
    return risc_read_virtual(&cpu->risc.engine.core, pc, bytes, sizeof bytes)
               ? capstone_read(&cpu->capstone, bytes, sizeof bytes, pc)
               : NULL;
}

uint32_t mips_disassemble(struct core *core, uint64_t pc, char *text, size_t size)
{
    return capstone_print(read_at(mips_of(core), pc), text, size);
}

/* Instructions by Capstone's names for them. */
static const struct {
    const char *names;
    struct classification classification;
} classes[] = {
    {" b ", {.flow = PMUSIM_FLOW_JUMP}},
    {" j ", {.flow = PMUSIM_FLOW_JUMP, .events = EVENT(DIRECT_BRANCHES)}},
    {" beq beql beqz beqzl bne bnel bnez bnezl blez blezl bgtz bgtzl bltz bltzl bgez bgezl "
     "bc1f bc1fl bc1t bc1tl bposge32 ",
     {.flow = PMUSIM_FLOW_JUMP, .condition = 1}},
    {" jr jr.hb ", {.flow = PMUSIM_FLOW_JUMP, .events = EVENT(INDIRECT_JUMPS)}},
    {" bal ", {.flow = PMUSIM_FLOW_CALL}},
    {" jal ", {.flow = PMUSIM_FLOW_CALL, .events = EVENT(DIRECT_BRANCHES)}},
    {" bltzal bltzall bgezal bgezall ", {.flow = PMUSIM_FLOW_CALL, .condition = 1}},
    {" jalr jalr.hb ", {.flow = PMUSIM_FLOW_CALL, .events = EVENT(INDIRECT_JUMPS)}},
    {" syscall ", {.flow = PMUSIM_FLOW_TRAP}},
    {" eret ", {.flow = PMUSIM_FLOW_TRAP_RETURN}},
    {" nop ssnop ehb ", {.events = EVENT(NO_OPERATIONS)}},
    {" mul mult multu madd maddu msub msubu ", {.events = EVENT(MULTIPLIES)}},
    {" div divu ", {.events = EVENT(DIVIDES)}},
    {" pref prefx ", {.events = EVENT(PREFETCHES)}},
    {" sc ", {.events = EVENT(STORE_CONDITIONALS), .rule = ACCESSES_STATED, .stated_stores = 1}},
};

static bool is_floating(const cs_insn *instruction)
{
    for (const char *next = instruction->op_str; (next = strstr(next, "$f")) != NULL; next++) {
        if (isdigit((unsigned char)next[2])) {
            return true;
        }
    }
    return strstr(instruction->mnemonic, "c1") != NULL ||
           strcmp(instruction->mnemonic, "prefx") == 0;
}

static bool discards_its_result(const cs_insn *instruction, const char *name)
{
    const cs_mips *detail = &instruction->detail->mips;
    return strstr(" add addi addiu addu and andi clo clz ext ins lb lbu lh lhu lui lw lwl lwr mfhi "
                  "mflo move movf movn movt movz mul neg negu nor not or ori pause rotr rotrv seb "
                  "seh sll "
                  "sllv slt slti sltiu sltu sra srav srl srlv sub subu wsbh xor xori ",
                  name) != NULL &&
           (detail->op_count == 0 || detail->operands[0].reg == MIPS_REG_ZERO);
}

/* Whether it links, and where it goes, depend on the registers that it names. */
static void refine_register_jump(const cs_mips *detail, struct classification *classification)
{
    if (detail->op_count == 2 && detail->operands[0].reg == MIPS_REG_ZERO) {
        classification->flow = PMUSIM_FLOW_JUMP;
    }
    if (classification->flow == PMUSIM_FLOW_JUMP &&
        detail->operands[detail->op_count - 1].reg == MIPS_REG_RA) {
        *classification =
            (struct classification){.flow = PMUSIM_FLOW_RETURN, .events = EVENT(RETURNS)};
    }
}

/* A test that holds for equal values is no condition if it compares a register with itself. That is
 * how the architecture encodes b and bal. */
static bool always_holds(const cs_insn *branch, const char *name)
{
    const cs_mips *detail = &branch->detail->mips;
    return strstr(" beq beql beqz beqzl blez blezl bgez bgezl bgezal bgezall ", name) != NULL &&
           detail->operands[0].reg ==
               (detail->op_count == 3 ? detail->operands[1].reg : MIPS_REG_ZERO);
}

struct classification mips_classify_decoded(const cs_insn *instruction)
{
    struct classification classification = {0};
    char name[sizeof instruction->mnemonic + 2];
    snprintf(name, sizeof name, " %s ", instruction != NULL ? instruction->mnemonic : "?");
    for (size_t i = 0; instruction != NULL && i < sizeof classes / sizeof classes[0]; i++) {
        classification =
            strstr(classes[i].names, name) != NULL ? classes[i].classification : classification;
    }
    if (classification.events & EVENT(INDIRECT_JUMPS)) {
        refine_register_jump(&instruction->detail->mips, &classification);
    }
    if (classification.flow == PMUSIM_FLOW_JUMP || classification.flow == PMUSIM_FLOW_CALL) {
        bool is_conditional = classification.condition != 0 && !always_holds(instruction, name);
        classification.attributes =
            ((classification.events & EVENT(INDIRECT_JUMPS)) ? PMUSIM_IS_INDIRECT
                                                             : PMUSIM_IS_DIRECT) |
            (is_conditional ? PMUSIM_IS_CONDITIONAL : 0);
    }
    classification.size = MIPS_INSTRUCTION_BYTES;
    classification.is_delayed =
        classification.flow != PMUSIM_FLOW_NONE && classification.flow < PMUSIM_FLOW_TRAP;
    classification.events |= EVENT(INSTRUCTIONS) | EVENT(CYCLES) |
                             (classification.is_delayed ? EVENT(BRANCHES) : 0) |
                             (classification.flow == PMUSIM_FLOW_CALL ? EVENT(CALLS) : 0);
    if (instruction == NULL || !is_floating(instruction)) {
        classification.events |= EVENT(INTEGER_INSTRUCTIONS);
    } else if (strstr(" lwc1 ldc1 lwxc1 ldxc1 luxc1 swc1 sdc1 swxc1 sdxc1 suxc1 ", name) == NULL) {
        classification.events |= EVENT(FLOAT_OPERATIONS);
    }
    if (instruction != NULL && discards_its_result(instruction, name)) {
        classification.events |= EVENT(NO_OPERATIONS);
    }
    return classification;
}

void mips_classify(struct engine *engine, uint64_t pc, const struct classification *previous,
                   struct classification *classification)
{
    (void)previous;
    *classification = mips_classify_decoded(read_at(mips_of(engine), pc));
}
