/* x86 through Capstone: text for reports, and the reporter's second opinion on each instruction. */
#include "cpu/isa/x86/cpu.h"

#include <capstone/capstone.h>
#include <stdlib.h>
#include <string.h>

#define EVENT(name) ((uint32_t)PMUSIM_EVENT_BIT(PMUSIM_##name))

enum { CODE_SIZES = 3 };

/* One handle for each code size, opened on first use. */
struct x86_disassembler {
    csh handles[CODE_SIZES];
    cs_insn *instructions[CODE_SIZES];
};

struct x86_disassembler *x86_disassembler_open(void)
{
    return calloc(1, sizeof(struct x86_disassembler));
}

void x86_disassembler_close(struct x86_disassembler *disassembler)
{
    for (size_t i = 0; disassembler != NULL && i < CODE_SIZES; i++) {
        if (disassembler->instructions[i] != NULL) {
            cs_free(disassembler->instructions[i], 1);
            cs_close(&disassembler->handles[i]);
        }
    }
    free(disassembler);
}

static const cs_insn *disassemble(struct x86_cpu *cpu, uint64_t pc)
{
    static const cs_mode modes[CODE_SIZES] = {CS_MODE_16, CS_MODE_32, CS_MODE_64};
    size_t index = x86_code_size(cpu) / 4;
    csh *handle = &cpu->disassembler->handles[index];
    cs_insn **instruction = &cpu->disassembler->instructions[index];
    if (*instruction == NULL && cs_open(CS_ARCH_X86, modes[index], handle) == CS_ERR_OK) {
        cs_option(*handle, CS_OPT_DETAIL, CS_OPT_ON);
        cs_option(*handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
        *instruction = cs_malloc(*handle);
    }
    uint8_t bytes[X86_MAX_INSTRUCTION_BYTES];
    const uint8_t *next = bytes;
    size_t size = access_read_ram(&cpu->engine, pc, ACCESS_FETCH, AS_OBSERVER, bytes, sizeof bytes);
    bool valid = *instruction != NULL && cs_disasm_iter(*handle, &next, &size, &pc, *instruction);
    return valid ? *instruction : NULL;
}

uint32_t x86_disassemble(struct x86_cpu *cpu, uint64_t pc, char *text, size_t size)
{
    const cs_insn *instruction = disassemble(cpu, pc);
    if (instruction == NULL) {
        return 0;
    }
    snprintf(text, size, "%s%s%s", instruction->mnemonic, instruction->op_str[0] ? " " : "",
             instruction->op_str);
    return instruction->size;
}

/* Instructions by Capstone's names for them. A name gets the sum of the rows that list it. */
static const struct {
    const char *names;
    struct classification classification;
} classes[] = {
    {" jmp ", {.flow = PMUSIM_FLOW_JUMP}},
    {" ja jae jb jbe je jg jge jl jle jne jno jnp jns jo jp js "
     "jcxz jecxz jrcxz loop loope loopne ",
     {.flow = PMUSIM_FLOW_JUMP, .conditional = true}},
    {" call ", {.flow = PMUSIM_FLOW_CALL}},
    {" ret ", {.flow = PMUSIM_FLOW_RETURN}},
    {" ljmp ", {.flow = PMUSIM_FLOW_JUMP, .rule = ACCESSES_STATED}},
    {" lcall ", {.flow = PMUSIM_FLOW_CALL, .rule = ACCESSES_STATED, .stated_stores = 2}},
    {" retf retfq ", {.flow = PMUSIM_FLOW_RETURN, .rule = ACCESSES_STATED, .stated_loads = 2}},
    {" iret iretd iretq ",
     {.flow = PMUSIM_FLOW_TRAP_RETURN, .rule = ACCESSES_STATED, .stated_loads = 3}},
    {" int int1 int3 syscall sysenter ", {.flow = PMUSIM_FLOW_TRAP}},
    {" sysexit sysexitq sysret sysretq ", {.flow = PMUSIM_FLOW_TRAP_RETURN}},
    {" pushaw pushal popaw popal enter cmpsb cmpsw cmpsd cmpsq ", {.rule = ACCESSES_SEPARATE}},
    {" lar lsl verr verw lldt ltr ", {.rule = ACCESSES_STATED}},
    {" maskmovq maskmovdqu ", {.rule = ACCESSES_STATED, .stated_stores = 1}},
    {" lds les lfs lgs lss ", {.events = EVENT(SEGMENT_LOADS), .rule = ACCESSES_STATED}},
    {" mul imul fmul fmulp fimul ", {.events = EVENT(MULTIPLIES)}},
    {" div idiv fdiv fdivp fdivr fdivrp fidiv fidivr ", {.events = EVENT(DIVIDES)}},
    {" fadd faddp fiadd fsub fsubp fsubr fsubrp fisub fisubr fmul fmulp fimul "
     "fdiv fdivp fdivr fdivrp fidiv fidivr f2xm1 fyl2x fptan fpatan fprem1 fprem fyl2xp1 "
     "fsqrt fsincos frndint fscale fsin fcos ",
     {.events = EVENT(FLOAT_OPERATIONS)}},
    {" emms ", {.events = EVENT(MMX_INSTRUCTIONS)}},
};

static void apply_classes(const char *name, struct classification *classification)
{
    char word[32];
    snprintf(word, sizeof word, " %s ", name);
    for (size_t i = 0; i < sizeof classes / sizeof classes[0]; i++) {
        const struct classification *class = &classes[i].classification;
        if (strstr(classes[i].names, word) != NULL) {
            classification->events |= class->events;
            classification->flow |= class->flow;
            classification->rule |= class->rule;
            classification->stated_loads |= class->stated_loads;
            classification->stated_stores |= class->stated_stores;
            classification->conditional |= class->conditional;
        }
    }
}

static uint32_t vector_events(const char *name, const char *operands)
{
    size_t length = strlen(name);
    bool converts = strncmp(name, "cvt", 3) == 0;
    if (!converts && strstr(operands, "%xmm") == NULL) {
        return strstr(operands, "%mm") != NULL ? EVENT(MMX_INSTRUCTIONS) : 0;
    }
    const char *type = converts ? name : name + length - 2;
    bool scalar = name[0] != 'p' && (strstr(type, "ss") != NULL || strstr(type, "sd") != NULL);
    return scalar ? EVENT(SSE_SCALAR_INSTRUCTIONS) : EVENT(SSE_PACKED_INSTRUCTIONS);
}

/* In AT&T syntax the destination comes last. */
static bool loads_segment_register(const char *name, const char *operands)
{
    size_t length = strlen(operands);
    return (strcmp(name, "mov") == 0 || strcmp(name, "pop") == 0) && length >= 3 &&
           operands[length - 3] == '%' && operands[length - 1] == 's';
}

static bool has_memory_operand(const cs_x86 *detail)
{
    for (uint8_t i = 0; i < detail->op_count; i++) {
        if (detail->operands[i].type == X86_OP_MEM) {
            return true;
        }
    }
    return false;
}

/* Capstone 5 gives a far call or jump through memory the identity of a near one. */
static const char *name_of(csh handle, const cs_insn *instruction)
{
    const cs_x86 *detail = &instruction->detail->x86;
    uint32_t group = detail->opcode[0] == 0xff ? (detail->modrm >> 3) & 7 : 0;
    return group == 3 ? "lcall" : group == 5 ? "ljmp" : cs_insn_name(handle, instruction->id);
}

static pmusim_attributes attributes_of(const cs_x86 *detail,
                                       const struct classification *classification)
{
    if (classification->flow != PMUSIM_FLOW_JUMP && classification->flow != PMUSIM_FLOW_CALL) {
        return 0;
    }
    return (detail->operands[0].type == X86_OP_IMM ? PMUSIM_IS_DIRECT : PMUSIM_IS_INDIRECT) |
           (classification->conditional ? PMUSIM_IS_CONDITIONAL : 0);
}

void x86_classify(struct engine *engine, uint64_t pc, const struct classification *previous,
                  struct classification *classification)
{
    static const uint32_t flow_events[] = {
        [PMUSIM_FLOW_JUMP] = EVENT(BRANCHES),
        [PMUSIM_FLOW_CALL] = EVENT(BRANCHES) | EVENT(CALLS),
        [PMUSIM_FLOW_RETURN] = EVENT(BRANCHES) | EVENT(RETURNS),
        [PMUSIM_FLOW_TRAP] = EVENT(BRANCHES),
        [PMUSIM_FLOW_TRAP_RETURN] = EVENT(BRANCHES),
    };
    (void)previous;
    struct x86_cpu *cpu = x86_of(engine);
    *classification =
        (struct classification){.events = EVENT(INSTRUCTIONS) | EVENT(CYCLES), .size = 1};
    const cs_insn *instruction = disassemble(cpu, pc);
    if (instruction == NULL) {
        return;
    }
    const cs_x86 *detail = &instruction->detail->x86;
    const char *name = name_of(cpu->disassembler->handles[x86_code_size(cpu) / 4], instruction);
    classification->size = (uint8_t)instruction->size;
    apply_classes(name, classification);
    classification->attributes = attributes_of(detail, classification);
    if (classification->flow >= PMUSIM_FLOW_TRAP ||
        (classification->flow != PMUSIM_FLOW_NONE && classification->rule == ACCESSES_STATED)) {
        classification->attributes |= PMUSIM_IS_FAR;
    }

    uint32_t vector = vector_events(name, instruction->op_str);
    classification->events |= flow_events[classification->flow] | vector;
    if (vector != 0 && classification->rule == ACCESSES_SEPARATE) { /* the other cmpsd */
        classification->rule = ACCESSES_MERGED;
    }
    if (loads_segment_register(name, instruction->op_str)) {
        classification->events |= EVENT(SEGMENT_LOADS);
        classification->rule = ACCESSES_STATED;
        classification->stated_loads = strcmp(name, "pop") == 0;
    }
    if (classification->rule == ACCESSES_STATED && has_memory_operand(detail)) {
        classification->stated_loads++;
    }
    if (strncmp(name, "iret", 4) == 0 && x86_code_size(cpu) == 8) {
        classification->stated_loads += 2;
    }
    uint64_t mask = x86_size_mask(x86_code_size(cpu));
    classification->targets_next =
        classification->conditional &&
        (((uint64_t)detail->operands[0].imm ^ (pc + instruction->size)) & mask) == 0;
}
