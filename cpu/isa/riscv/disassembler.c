/* RISC-V through Capstone: text for reports, and the reporter's second opinion on each instruction.
 *
 * Capstone 5 lacks Zba, Zbb and Zbs, and refuses the hints among the compressed instructions. None
 * of those jumps or has an event, so whatever it does not know is classified as plain. Their text
 * comes from our own table. */
#include "cpu/isa/riscv/cpu.h"

#include <string.h>

static bool read_at(struct riscv_cpu *cpu, uint64_t pc, uint8_t bytes[4])
{
    struct core *core = &cpu->risc.engine.core;
    return risc_read_virtual(core, pc, bytes, 2) &&
           (riscv_size_of(bytes[0]) == 2 || risc_read_virtual(core, pc + 2, bytes + 2, 2));
}

static void print_from_table(const struct riscv_instruction *instruction, char *text, size_t size)
{
    static const char *const names[] = {"zero", "ra", "sp",  "gp",  "tp", "t0", "t1", "t2",
                                        "s0",   "s1", "a0",  "a1",  "a2", "a3", "a4", "a5",
                                        "a6",   "a7", "s2",  "s3",  "s4", "s5", "s6", "s7",
                                        "s8",   "s9", "s10", "s11", "t3", "t4", "t5", "t6"};
    const struct riscv_encoding *encoding = instruction->encoding;
    char last[16] = "";
    if (encoding->operation < RISCV_SWAP || encoding->operation >= RISCV_FLOAD) {
        snprintf(text, size, "%s", encoding->name);
        return;
    }
    if (encoding->format == RISCV_FORMAT_R) {
        snprintf(last, sizeof last, ", %s", names[instruction->rs2]);
    } else if (encoding->format != RISCV_FORMAT_UNARY) {
        snprintf(last, sizeof last, ", %d", instruction->immediate);
    }
    snprintf(text, size, "%s %s, %s%s", encoding->name, names[instruction->rd],
             names[instruction->rs1], last);
}

uint32_t riscv_disassemble(struct core *core, uint64_t pc, char *text, size_t size)
{
    struct riscv_cpu *cpu = riscv_of(core);
    uint8_t bytes[4] = {0};
    if (!read_at(cpu, pc, bytes)) {
        return 0;
    }
    const struct riscv_instruction instruction = riscv_decode(bytes, cpu->risc.is_64_bit);
    if (instruction.encoding->operation == RISCV_PAUSE ||
        capstone_print(capstone_read(&cpu->capstone, bytes, instruction.size, pc), text, size) ==
            0) {
        print_from_table(&instruction, text, size);
    }
    return instruction.size;
}

enum { BRANCH = PMUSIM_IS_CONDITIONAL | PMUSIM_IS_DIRECT };

/* Instructions by Capstone's names for them. */
static const struct {
    const char *names;
    struct classification classification;
} classes[] = {
    {" beq bne blt bge bltu bgeu beqz bnez blez bgez bltz bgtz c.beqz c.bnez ",
     {.flow = PMUSIM_FLOW_JUMP, .attributes = BRANCH, .conditional = true}},
    {" j c.j ", {.flow = PMUSIM_FLOW_JUMP, .attributes = PMUSIM_IS_DIRECT}},
    {" jal c.jal ", {.flow = PMUSIM_FLOW_CALL, .attributes = PMUSIM_IS_DIRECT}},
    {" jr c.jr ", {.flow = PMUSIM_FLOW_JUMP, .attributes = PMUSIM_IS_INDIRECT}},
    {" jalr c.jalr ", {.flow = PMUSIM_FLOW_CALL, .attributes = PMUSIM_IS_INDIRECT}},
    {" ret ", {.flow = PMUSIM_FLOW_RETURN}},
    {" mret sret ", {.flow = PMUSIM_FLOW_TRAP_RETURN, .events = EVENT(EXCEPTION_RETURNS)}},
    {" nop ", {.events = EVENT(NO_OPERATIONS)}},
    {" mul mulh mulhsu mulhu mulw ", {.events = EVENT(MULTIPLIES)}},
    {" div divu divw divuw rem remu remw remuw ", {.events = EVENT(DIVIDES)}},
};

static bool is_link(const cs_riscv_op *operand)
{
    return operand->type == RISCV_OP_REG &&
           (operand->reg == RISCV_REG_RA || operand->reg == RISCV_REG_T0);
}

/* Whether a jump is a call or a return depends on its registers. One that is written with a single
 * operand links ra if it links at all. */
static void refine_jump(const cs_riscv *detail, struct classification *classification)
{
    const cs_riscv_op *operands = detail->operands;
    bool links = classification->flow == PMUSIM_FLOW_CALL;
    if (detail->op_count > 1) {
        classification->flow = is_link(operands) ? PMUSIM_FLOW_CALL : PMUSIM_FLOW_JUMP;
        links = operands++->reg != RISCV_REG_ZERO;
    }
    if (!links && is_link(operands)) {
        *classification = (struct classification){.flow = PMUSIM_FLOW_RETURN};
    }
}

/* The names of the F and D extensions begin with f, as the aliases that use their CSRs do. */
static bool is_floating(const char *name)
{
    return (name[1] == 'f' || strncmp(name, " c.f", 4) == 0) &&
           strstr(" fence fence.i fence.tso frcsr fscsr frrm fsrm fsrmi frflags fsflags fsflagsi ",
                  name) == NULL;
}

static struct classification classify(const cs_insn *instruction)
{
    const cs_riscv *detail = &instruction->detail->riscv;
    struct classification classification = {0};
    char name[sizeof instruction->mnemonic + 2];
    snprintf(name, sizeof name, " %s ", instruction->mnemonic);
    for (size_t i = 0; i < sizeof classes / sizeof classes[0]; i++) {
        classification =
            strstr(classes[i].names, name) != NULL ? classes[i].classification : classification;
    }
    if (classification.conditional) {
        classification.targets_next =
            detail->operands[detail->op_count - 1].imm == instruction->size;
    } else if (classification.attributes != 0) {
        refine_jump(detail, &classification);
    } else if (strncmp(name, " sc.", 4) == 0) {
        classification = (struct classification){
            .events = EVENT(STORE_CONDITIONALS), .rule = ACCESSES_STATED, .stated_stores = 1};
    } else if (is_floating(name)) {
        classification.events = EVENT(FLOAT_OPERATIONS);
    }
    return classification;
}

/* Capstone refuses an exact conversion that has a rounding mode. */
static struct classification classify_unknown(const uint8_t *bytes)
{
    return (struct classification){.events =
                                       (bytes[0] & 0x7f) == 0x53 ? EVENT(FLOAT_OPERATIONS) : 0};
}

struct classification riscv_classify_bytes(struct capstone *capstone, const uint8_t *bytes)
{
    static const pmusim_event_set by_flow[PMUSIM_FLOW_TRAP_RETURN + 1] = {
        [PMUSIM_FLOW_JUMP] = EVENT(BRANCHES),
        [PMUSIM_FLOW_CALL] = EVENT(BRANCHES) | EVENT(CALLS),
        [PMUSIM_FLOW_RETURN] = EVENT(BRANCHES) | EVENT(RETURNS),
    };
    uint32_t size = riscv_size_of(bytes[0]);
    const cs_insn *instruction = capstone_read(capstone, bytes, size, 0);
    struct classification classification =
        instruction != NULL ? classify(instruction) : classify_unknown(bytes);
    if (size == 2 && bytes[0] == 0x01 && (bytes[1] | 0x40) == 0x40) {
        classification.events = EVENT(NO_OPERATIONS); /* c.nop, and c.li x0, 0 */
    }
    classification.size = (uint8_t)size;
    classification.events |= EVENT(INSTRUCTIONS) | EVENT(CYCLES) | by_flow[classification.flow];
    return classification;
}

void riscv_classify(struct engine *engine, uint64_t pc, const struct classification *previous,
                    struct classification *classification)
{
    (void)previous;
    uint8_t bytes[4] = {0};
    read_at(riscv_of(engine), pc, bytes);
    *classification = riscv_classify_bytes(&riscv_of(engine)->capstone, bytes);
}
