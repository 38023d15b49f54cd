/* What an x86 guest does between its branches. */
#include "tools/dev/random/x86/internal.h"

static bool has_paging(const struct generator *generator)
{
    return x86_guest(generator)->paging != PAGING_OFF;
}

/* Several in a row, so that one is given the flags of another in the same block. */
static void integer_instructions(struct generator *generator)
{
    for (uint32_t left = random_between(generator, 1, 3); left != 0; left--) {
        x86_integer_instruction(generator);
    }
}

static void set_register(struct generator *generator)
{
    uint32_t reg = x86_free_register(generator);
    x86_emit_set(generator, reg, random_value(generator));
}

static void without_operands(struct generator *generator)
{
    static const uint32_t opcodes[] = {
        0x90,   0x98,   0x99,   0x9e,   0x9f, 0xf5, 0xf8, 0xf9, /* nop, extensions, flags */
        0x27,   0x37,   0xd40a, 0xd400,                         /* daa, aaa, aam */
        0x0f31, 0x0fa2, 0x0fc8, 0xf390,                         /* rdtsc, cpuid, bswap, pause */
        0xd9e8, 0xd9fa, 0xdbe3, 0x0f77,                         /* fld1, fsqrt, fninit, emms */
        0x8ee5, 0x8ce0,                                         /* to and from FS */
    };
    x86_emit_opcode(generator, RANDOM_ELEMENT(generator, opcodes));
}

static void use_stack(struct generator *generator)
{
    switch (random_below(generator, 5)) {
    case 0:
        BYTES(generator, 0x9c); /* pushf */
        x86_emit_on_address(generator, 0x8f, 0, DATA);
        break;
    case 1:
        x86_emit_on_address(generator, 0xff, 6, x86_data_address(generator));
        emit(generator, 1, 0x58 + x86_free_register(generator));
        break;
    case 2:
        BYTES(generator, 0x60, 0x61); /* pusha; popa */
        break;
    case 3:
        BYTES(generator, 0x0f, 0xa0, 0x0f, 0xa9); /* push fs; pop gs */
        break;
    default:
        BYTES(generator, 0xc8, 8, 0, (uint8_t)random_below(generator, 4), 0xc9); /* enter; leave */
        break;
    }
}

static void string_instruction(struct generator *generator)
{
    static const uint8_t opcodes[] = {0xa4, 0xa6, 0xaa, 0xac, 0xae};
    static const uint8_t prefixes[] = {0xf3, 0xf3, 0xf2, 0x66};
    x86_use_page_tables(generator);
    x86_emit_set(generator, ESI, x86_data_address(generator));
    x86_emit_set(generator, EDI, x86_data_address(generator));
    x86_emit_set(generator, ECX, random_below(generator, 20));
    emit(generator, 1, one_in(generator, 3) ? 0xfd : 0xfc); /* std, cld */
    if (one_in(generator, 2)) {
        x86_emit_on_register(generator, 0x39, EAX, EBX); /* flags for it to keep */
    }
    emit(generator, 1, RANDOM_ELEMENT(generator, prefixes));
    uint32_t opcode = RANDOM_ELEMENT(generator, opcodes);
    emit(generator, 1, opcode | one_in(generator, 2));
}

static void short_branch(struct generator *generator)
{
    uint32_t start = generator->here;
    switch (random_below(generator, 4)) {
    case 0: /* taken or not, it goes to the next instruction */
        BYTES(generator, (uint8_t)(0x70 + random_below(generator, 16)), 0);
        break;
    case 1: /* loopne, loope, loop and jecxz, likewise */
        BYTES(generator, (uint8_t)(0xe0 + random_below(generator, 4)), 0);
        break;
    case 2: /* a call that reads the PC */
        x86_emit_branch(generator, 0xe8, start + 5);
        emit(generator, 1, 0x58 + x86_free_register(generator));
        break;
    default: /* a loop on one instruction */
        x86_emit_set(generator, ECX, random_between(generator, 1, 30));
        BYTES(generator, (uint8_t)(0xe0 + random_below(generator, 3)), 0xfe);
        break;
    }
}

static void raise_exception(struct generator *generator)
{
    static const uint32_t opcodes[] = {
        0xcc, 0xce, 0xcd00 | VECTOR_SERVICE, 0xcd00 | VECTOR_SERVICE, 0xcd80, 0x0f0b, 0xf1, 0x0f04,
    };
    x86_emit_opcode(generator, RANDOM_ELEMENT(generator, opcodes));
}

static void single_step(struct generator *generator)
{
    x86_emit_store(generator, STEPS_TO_TRACE, random_between(generator, 1, 8));
    BYTES(generator, 0x9c, 0x80, 0x4c, 0x24, 1, 1, 0x9d); /* pushf; set TF in it; popf */
}

static uint32_t code_mapping(struct generator *generator)
{
    return has_paging(generator) && one_in(generator, 3) ? CODE_ALIAS - CODE : 0;
}

/* Any instruction, on the immediate of one before it or after it in the same block. */
static void rewrite_immediate(struct generator *generator)
{
    uint32_t mapping = code_mapping(generator);
    x86_integer_instruction(generator);
    if (one_in(generator, 2)) {
        set_register(generator);
        x86_instruction_on(generator, mapping + generator->here - 4);
    } else {
        x86_instruction_on(generator, CODE);
        set_register(generator);
        put(generator, x86_guest(generator)->operand_address, 4, mapping + generator->here - 4);
    }
}

/* Each turn changes an instruction into one that counts differently. */
static void rewrite_opcode(struct generator *generator)
{
    /* Two bytes each: one or two nops, a load, a store, branches, rdtsc, int and ud2. */
    static const uint16_t choices[] = {0x9090, 0x9066, 0x5850, 0x0074, 0x00eb,
                                       0x310f, 0x20cd, 0x0b0f, 0xc0ff, 0xe0f7};
    uint32_t mapping = code_mapping(generator);
    uint16_t first = RANDOM_ELEMENT(generator, choices);
    uint16_t second = RANDOM_ELEMENT(generator, choices);
    bool is_behind = one_in(generator, 3);
    uint32_t target = generator->here;
    if (is_behind) {
        emit(generator, 2, first);
    }
    x86_emit_on_address(generator, 0x6681, 6, mapping + target); /* xor */
    emit(generator, 2, first ^ second);
    if (!is_behind) {
        put(generator, x86_guest(generator)->operand_address, 4, mapping + generator->here);
        emit(generator, 2, first);
    }
}

/* A rep stos runs over the instructions after it. */
static void rewrite_by_string(struct generator *generator)
{
    static const uint32_t fillings[] = {0x90909090, 0xf5f5f5f5, 0x98989898};
    uint32_t count = random_between(generator, 1, 3);
    uint32_t size = one_in(generator, 2) ? 4 : 1;
    x86_emit_set(generator, EAX, RANDOM_ELEMENT(generator, fillings));
    x86_emit_set(generator, ECX, count);
    x86_emit_set(generator, EDI, code_mapping(generator) + generator->here + 8);
    BYTES(generator, 0xfc, 0xf3, size == 4 ? 0xab : 0xaa);
    for (uint32_t i = 0; i < count * size; i++) {
        BYTES(generator, 0x99);
    }
}

/* Data becomes code. */
static void call_into_data(struct generator *generator)
{
    uint32_t page = one_in(generator, 2) ? DATA : DEMAND_PAGE;
    page = has_paging(generator) && one_in(generator, 2) ? WINDOW : page;
    x86_use_page_tables(generator);
    x86_emit_branch(generator, 0xe8, page + ROUTINE_OFFSET);
}

static void use_device(struct generator *generator)
{
    static const uint32_t apic_reads[] = {0x8b, 0x03, 0x13, 0x3b, 0x0f44};
    enum { TO_SELF = 1 << 18, UART = 0x3f8, UART_SCRATCH = 0x3ff };
    uint32_t opcode = RANDOM_ELEMENT(generator, apic_reads);
    switch (random_below(generator, 4)) {
    case 0:
        x86_emit_on_register(generator, 0x39, EAX, EBX);
        x86_emit_on_address(generator, opcode, x86_free_register(generator), APIC_TIMER_CURRENT);
        break;
    case 1:
        x86_emit_store(generator, APIC_COMMAND, TO_SELF | VECTOR_TIMER);
        break;
    case 2:
        x86_emit_set(generator, EDX, UART);
        BYTES(generator, 0xee); /* out */
        break;
    default:
        x86_emit_set(generator, EDX, UART_SCRATCH);
        x86_emit_set(generator, ESI, x86_data_address(generator));
        x86_emit_set(generator, EDI, x86_data_address(generator));
        x86_emit_set(generator, ECX, random_below(generator, 6));
        BYTES(generator, 0xf3, one_in(generator, 2) ? 0x6c : 0x6e); /* rep ins, rep outs */
        break;
    }
}

static void mask_interrupts(struct generator *generator)
{
    static const uint32_t opcodes[] = {
        0xfa, 0xfb, 0xfb, 0xfbfb, 0xfbfa, 0x9cfa9d, 0x8cd08ed0, /* the last reloads SS */
    };
    x86_emit_opcode(generator, RANDOM_ELEMENT(generator, opcodes));
}

static void wait_for_timer(struct generator *generator)
{
    x86_emit_opcode(generator, x86_guest(generator)->has_timer ? 0xfbf4 : 0xfb90); /* sti; hlt */
}

static void far_call(struct generator *generator)
{
    x86_emit_on_register(generator, 0x8c, 1, EAX); /* mov eax, cs */
    BYTES(generator, 0x50, 0xe8, 2, 0, 0, 0);      /* push eax; call over the jump */
    BYTES(generator, 0xeb, x86_is_long(generator) ? 2 : 1);
    x86_emit_wide(generator);
    BYTES(generator, 0xcb); /* far ret */
}

static void load_bad_segment(struct generator *generator)
{
    x86_emit_set(generator, EAX, random_below(generator, GDT_SIZE + 16));
    x86_emit_on_register(generator, one_in(generator, 2) ? 0x8e : 0x0f00, 5, EAX); /* to GS; verw */
}

const struct snippet x86_snippets[X86_SNIPPET_COUNT] = {
    {40, false, integer_instructions},
    {6, false, x86_float_instruction},
    {3, false, set_register},
    {4, false, without_operands},
    {4, false, use_stack},
    {6, false, string_instruction},
    {4, false, short_branch},
    {3, false, raise_exception},
    {1, false, single_step},
    {4, false, rewrite_immediate},
    {3, false, rewrite_opcode},
    {1, false, rewrite_by_string},
    {2, false, call_into_data},
    {1, false, far_call},
    {1, false, load_bad_segment},
    {3, false, use_device},
    {4, false, x86_read_counter},
    {4, true, x86_reprogram_counters},
    {3, true, mask_interrupts},
    {1, true, wait_for_timer},
    {4, true, x86_change_mapping},
    {3, true, x86_set_breakpoint},
    {3, false, x86_provoke_check},
};
