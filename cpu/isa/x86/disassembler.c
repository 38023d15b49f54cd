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
    {" maskmovq maskmovdqu vmaskmovdqu ", {.rule = ACCESSES_STATED, .stated_stores = 1}},
    {" lds les lfs lgs lss ", {.events = EVENT(SEGMENT_LOADS), .rule = ACCESSES_STATED}},
    {" mul mulx imul fmul fmulp fimul ", {.events = EVENT(MULTIPLIES)}},
    {" div idiv fdiv fdivp fdivr fdivrp fidiv fidivr ", {.events = EVENT(DIVIDES)}},
    {" fadd faddp fiadd fsub fsubp fsubr fsubrp fisub fisubr fmul fmulp fimul "
     "fdiv fdivp fdivr fdivrp fidiv fidivr f2xm1 fyl2x fptan fpatan fprem1 fprem fyl2xp1 "
     "fsqrt fsincos frndint fscale fsin fcos ",
     {.events = EVENT(FLOAT_OPERATIONS)}},
    {" emms ", {.events = EVENT(MMX_INSTRUCTIONS)}},
    {" endbr32 endbr64 ", {.events = EVENT(NO_OPERATIONS)}},
    {" prefetch prefetcht0 ", {.events = EVENT(PREFETCHES)}},
    {" prefetchnta ", {.events = EVENT(PREFETCHES), .attributes = PMUSIM_IS_NON_TEMPORAL}},
    {" prefetcht1 prefetcht2 ",
     {.events = EVENT(PREFETCHES), .attributes = PMUSIM_IS_FOR_OUTER_LEVEL}},
    {" prefetchw ", {.events = EVENT(PREFETCHES), .attributes = PMUSIM_IS_FOR_WRITING}},
    {" cpuid ", {.attributes = PMUSIM_IS_CPUID}},
    {" clflush clflushopt ", {.attributes = PMUSIM_IS_LINE_FLUSH}},
    {" pause ", {.attributes = PMUSIM_IS_PAUSE}},
};

static void apply_classes(const char *name, struct classification *classification)
{
    char word[32];
    snprintf(word, sizeof word, " %s ", name);
    for (size_t i = 0; i < sizeof classes / sizeof classes[0]; i++) {
        const struct classification *class = &classes[i].classification;
        if (strstr(classes[i].names, word) != NULL) {
            classification->events |= class->events;
            classification->attributes |= class->attributes;
            classification->flow |= class->flow;
            classification->rule |= class->rule;
            classification->stated_loads |= class->stated_loads;
            classification->stated_stores |= class->stated_stores;
            classification->conditional |= class->conditional;
        }
    }
}

static bool is_among(const char *names, const char *name, size_t length)
{
    char word[32];
    snprintf(word, sizeof word, " %.*s ", (int)length, name);
    return strstr(names, word) != NULL;
}

/* `name` has `length` characters before its type, such as "ps". */
static pmusim_attributes arithmetic_of(const char *name, size_t length)
{
    return name[0] == 'f' || is_among(" dp ", name, length)               ? PMUSIM_IS_FLOAT_FUSED
           : is_among(" mul ", name, length)                              ? PMUSIM_IS_FLOAT_MULTIPLY
           : is_among(" div sqrt rcp rsqrt ", name, length)               ? PMUSIM_IS_FLOAT_DIVIDE
           : is_among(" add sub addsub hadd hsub min max ", name, length) ? PMUSIM_IS_FLOAT_ADD
                                                                          : 0;
}

static bool has_256_bits(const cs_insn *instruction)
{
    const cs_x86 *detail = &instruction->detail->x86;
    for (uint8_t i = 0; i < detail->op_count; i++) {
        if (detail->operands[i].size == 32) {
            return true;
        }
    }
    return strstr(instruction->op_str, "%ymm") != NULL;
}

/* Returns false unless it is an MMX, SSE or AVX instruction. */
static bool classify_vector(const char *name, const cs_insn *instruction,
                            struct classification *classification)
{
    const char *operands = instruction->op_str;
    name += name[0] == 'v';
    size_t length = strlen(name);
    bool converts = strncmp(name, "cvt", 3) == 0;
    if (!converts && strstr(operands, "%xmm") == NULL && strstr(operands, "%ymm") == NULL) {
        classification->events |= strstr(operands, "%mm") != NULL ? EVENT(MMX_INSTRUCTIONS) : 0;
        return false;
    }
    /* A conversion has the type of its source, unless that is neither of the two. */
    const char *const floats = " ss ps sd pd ";
    const char *type = name + length - 2;
    if (converts && is_among(floats, type - 3, 2)) {
        type -= 3;
    }
    bool is_float = name[0] != 'p' && is_among(floats, type, 2);
    bool is_scalar = is_float && type[0] == 's' && strncmp(name, "broadcast", 9) != 0;
    classification->events |=
        is_scalar ? EVENT(SSE_SCALAR_INSTRUCTIONS) : EVENT(SSE_PACKED_INSTRUCTIONS);
    classification->attributes |= is_scalar                   ? PMUSIM_IS_SCALAR
                                  : has_256_bits(instruction) ? PMUSIM_IS_256_BITS
                                                              : PMUSIM_IS_128_BITS;
    if (is_float) {
        classification->attributes |= arithmetic_of(name, length - 2) |
                                      (type[1] == 's' ? PMUSIM_IS_SINGLE : PMUSIM_IS_DOUBLE);
    }
    if (classification->rule == ACCESSES_SEPARATE) { /* the other cmpsd */
        classification->rule = ACCESSES_MERGED;
    }

    /* These count once whatever their mask, and the last operand is the destination. */
    if (strstr(instruction->mnemonic, "gather") != NULL ||
        (strstr(name, "maskmov") != NULL && classification->rule != ACCESSES_STATED)) {
        bool stores = strstr(name, "maskmov") != NULL &&
                      instruction->detail->x86.operands[2].type == X86_OP_MEM;
        classification->rule = ACCESSES_STATED;
        classification->stated_loads = !stores;
        classification->stated_stores = stores;
    }
    return true;
}

static pmusim_attributes x87_arithmetic_of(const char *name, pmusim_event_set events)
{
    return !(events & EVENT(FLOAT_OPERATIONS))                       ? 0
           : (events & EVENT(MULTIPLIES))                            ? PMUSIM_IS_FLOAT_MULTIPLY
           : (events & EVENT(DIVIDES)) || strcmp(name, "fsqrt") == 0 ? PMUSIM_IS_FLOAT_DIVIDE
                                                                     : PMUSIM_IS_FLOAT_ADD;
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

/* Capstone keeps only the last of the lock and repeat prefixes. */
static bool has_lock_prefix(const cs_insn *instruction)
{
    const char *bytes = (const char *)instruction->bytes;
    return instruction->bytes[strspn(bytes, "\xf2\xf3\x66\x67\x26\x2e\x36\x3e\x64\x65")] ==
           X86_PREFIX_LOCK;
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
    classification->attributes |= attributes_of(detail, classification);
    if (has_lock_prefix(instruction) || (strcmp(name, "xchg") == 0 && has_memory_operand(detail))) {
        classification->attributes |= PMUSIM_IS_LOCKED;
    }
    if (strcmp(name, "nop") == 0 && (detail->opcode[0] == 0x90 || detail->opcode[1] == 0x1f)) {
        classification->events |= EVENT(NO_OPERATIONS); /* the others are reserved hints */
    }
    if (classification->flow >= PMUSIM_FLOW_TRAP ||
        (classification->flow != PMUSIM_FLOW_NONE && classification->rule == ACCESSES_STATED)) {
        classification->attributes |= PMUSIM_IS_FAR;
    }

    classification->events |= flow_events[classification->flow];
    classification->attributes |= x87_arithmetic_of(name, classification->events);
    if (classify_vector(name, instruction, classification)) {
        return;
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
