/* Random AVR32 guests, assembled from the core's own table. r0 to r7 hold data, r8 and r9 are
 * pointers, and the handlers have r10 and r11 to themselves. */
#include "cpu/isa/avr32/encoding/isa.h"
#include "tools/dev/random/backends.h"

#include <elf.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    BASE = 0x10000000, /* also EVBA */
    START = BASE + 0x200,
    FUNCTIONS = BASE + 0x400,
    CODE_LIMIT = BASE + 0x3000,
    DATA = BASE + 0x4000, /* pointers aim at the middle of its 4 KiB */
    USER_STACK = BASE + 0x6000,
    KERNEL_STACK = BASE + 0x7000,
    WINDOW = 0x40000000, /* the TLB's handler maps it to DATA */
};

enum { SCALL = 0x100, INTERRUPT = 0x120, EXCEPTION = 0x80, REFILL = 0xb0 };
enum {
    SR = 0,
    EVBA = 4,
    RSR_SUP = 0x14,
    RAR_SUP = 0x34,
    RAR_EX = 0x48,
    COUNT = 0x108,
    COMPARE = 0x10c
};
enum { TLBEHI = 0x110, TLBELO = 0x114, MMUCR = 0x120, PCCNT = 0x12c, PCCR = 0x138 };
enum { SUPERVISOR = 1 << 22, LEAVE = 0x5ca11 };

static bool evaluate(void *context, const char *text, size_t length, int64_t *value,
                     struct pmusim_error *error)
{
    (void)context;
    char *end = NULL;
    *value = strtoll(text, &end, 0);
    return end == text + length || pmusim_fail(error, "not a number");
}

/* Assembles instructions that semicolons separate. A branch is always long. */
PMUSIM_PRINTF(2) static void code(struct generator *generator, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    char *rest = NULL;
    for (char *line = strtok_r(text, ";", &rest); line != NULL; line = strtok_r(NULL, ";", &rest)) {
        line += strspn(line, " ");
        struct avr32_place place = {generator->here, strncmp(line, "br", 2) == 0 ? 4 : 2, evaluate,
                                    NULL};
        struct avr32_code result;
        struct pmusim_error error;
        if (!avr32_assemble(line, &place, &result, &error)) {
            fprintf(stderr, "%s: %s\n", line, error.message);
            abort();
        }
        emit(generator, result.size, result.word >> (32 - 8 * result.size));
    }
}

/* It takes 8 bytes. */
static void load(struct generator *generator, uint32_t reg, uint32_t value)
{
    emit(generator, 4, 0xe0600000 | reg << 16 | (value & 0xffff)); /* the long mov */
    code(generator, "orh r%u, %u", reg, value >> 16);
}

static void set_system(struct generator *generator, uint32_t reg, uint32_t offset, uint32_t value)
{
    load(generator, reg, value);
    code(generator, "mtsr %u, r%u", offset, reg);
}

static void arm_counter(struct generator *generator, uint32_t reg, uint32_t counter, uint32_t least)
{
    set_system(generator, reg, PCCNT + 4 * counter, -(least + random_period(generator)));
}

static void program_counters(struct generator *generator)
{
    uint32_t control = random_bits(generator) & 0x770;
    control |= one_in(generator, 16) ? 0 : 1;
    control |= one_in(generator, 8) ? random_bits(generator) & 0xe : 0;
    for (uint32_t counter = 0; counter < 3; counter++) {
        uint32_t event = one_in(generator, 2) ? 7 : random_event(generator) % 64;
        control |= counter != 0 ? event << 6 * (counter + 1) : 0;
        arm_counter(generator, 8, counter, 0);
    }
    set_system(generator, 8, PCCR, control);
}

static void emit_handlers(struct generator *generator)
{
    for (uint32_t offset = 0; offset < EXCEPTION; offset += 4) {
        generator->here = BASE + offset;
        code(generator, "bral %u", BASE + (offset >= 0x3c ? REFILL : EXCEPTION));
    }
    generator->here = BASE + EXCEPTION; /* skips the instruction, by its size */
    code(generator,
         "mfsr r10, %u; ld.uh r11, r10++; lsr r11, 13; cp.w r11, 7; subeq r10, -2;"
         "mtsr %u, r10; rete",
         RAR_EX, RAR_EX);

    generator->here = BASE + REFILL;
    set_system(generator, 10, TLBELO, DATA | 0x276);
    set_system(generator, 10, MMUCR, 0x11 | 1 << 14);
    code(generator, "tlbw; rete");

    generator->here = BASE + SCALL; /* stays in supervisor mode if r9 asks for that */
    code(generator, "cp.w r9, %u; brne %u", LEAVE, generator->here + 20);
    code(generator, "mfsr r9, %u; sbr r9, 22; mtsr %u, r9; nop; rets", RSR_SUP, RSR_SUP);

    generator->here = BASE + INTERRUPT;
    code(generator, "mfsr r10, %u; mtsr %u, r10; mov r10, 0; mtsr %u, r10", PCCR, PCCR, COMPARE);
    arm_counter(generator, 10, random_below(generator, 3), 30);
    code(generator, "rete");
}

static void set_up(struct generator *generator)
{
    put_random(generator, DATA + 0x700, 0x200);
    emit_handlers(generator);
    generator->here = START;
    load(generator, AVR32_SP, KERNEL_STACK);
    set_system(generator, 8, EVBA, BASE);
    load(generator, 8, 0xfff00400);
    load(generator, 9, random_below(generator, 4) << 30 | INTERRUPT);
    code(generator, "st.w r8[0], r9");
    set_system(generator, 8, TLBEHI, BASE | 0x200);
    set_system(generator, 8, TLBELO, BASE | 0x37e);
    code(generator, "tlbw");
    set_system(generator, 8, MMUCR, 0x11);
    set_system(generator, 8, SR, SUPERVISOR);
    program_counters(generator);
    *(uint32_t *)generator->state = generator->here; /* where the jump to the program goes */
    generator->here = FUNCTIONS;
}

static void begin_program(struct generator *generator)
{
    uint32_t target = generator->here;
    generator->here = *(uint32_t *)generator->state;
    code(generator, "bral %u", target);
    generator->here = target;
}

static void end_program(struct generator *generator)
{
    code(generator, "mov r12, 0; breakpoint");
}

/* Snippets. */

/* Any form of an operation in the range. Its pointer is r8, its index r9, and its offset small. */
static void emit_any(struct generator *generator, enum avr32_operation first,
                     enum avr32_operation last)
{
    uint32_t word = 0;
    for (bool fits = false; !fits;) {
        struct avr32_instruction instruction = {
            .form = &avr32_forms[random_below(generator, AVR32_FORM_COUNT)]};
        if (instruction.form->operation < first || instruction.form->operation > last ||
            strstr(instruction.form->syntax, "sp") != NULL) {
            continue;
        }
        struct avr32_operand operands[AVR32_MAX_OPERANDS];
        bool has_pointer = strstr(instruction.form->syntax, "{p}") != NULL;
        for (size_t i = avr32_operands(instruction.form, operands); i-- > 0;) {
            const struct avr32_operand *operand = &operands[i];
            uint32_t bits = random_value(generator);
            int32_t value = avr32_operand_value(
                operand, operand->letter == 'k' && has_pointer ? bits % 8 : bits);
            if (operand->kind == AVR32_REGISTER || operand->kind == AVR32_PAIR) {
                value = operand->letter == 'p' ? 8 : operand->letter == 'i' ? 9 : value % 8;
            }
            avr32_set(&instruction, operand->letter, operand->letter == 'm' ? value & 0xff : value);
        }
        fits = avr32_encode(&instruction, &word);
    }
    emit(generator, avr32_size(word), word >> (32 - 8 * avr32_size(word)));
}

static void compute(struct generator *generator)
{
    emit_any(generator, AVR32_ADD, AVR32_SR_CC);
}

static void process_signal(struct generator *generator)
{
    emit_any(generator, AVR32_ADDHH_W, AVR32_SATRNDU);
}

static void load_value(struct generator *generator)
{
    uint32_t reg = random_below(generator, 8);
    load(generator, reg, random_value(generator));
}

static void aim(struct generator *generator)
{
    uint32_t offset = 0x7e0 + 4 * random_below(generator, 16);
    offset += one_in(generator, 6) ? random_below(generator, 4) : 0;
    load(generator, 8, (one_in(generator, 4) ? WINDOW : DATA) + offset);
    code(generator, "mov r9, %u", random_below(generator, 9));
}

static void transfer(struct generator *generator)
{
    aim(generator);
    emit_any(generator, AVR32_LD_W, AVR32_STCOND);
    if (one_in(generator, 4)) {
        code(generator, "xchg r0, r8, r1; ssrf 5");
    }
}

static void transfer_list(struct generator *generator)
{
    aim(generator);
    emit_any(generator, AVR32_LDM, AVR32_STMTS);
}

static void write_pc(struct generator *generator)
{
    static const char *const forms[] = {"sub pc, -2", "subne pc, -4", "subfge pc, -4",
                                        "mov r0, pc"};
    code(generator, "%s", RANDOM_ELEMENT(generator, forms));
}

static void rewrite(struct generator *generator)
{
    load(generator, 8, generator->here + 13);
    code(generator, "lsl r0, 4; st.b r8[0], r0; mov r0, 0");
}

static void trap(struct generator *generator)
{
    static const char *const forms[] = {"mov r9, 0; scall", "movh r0, 1", "mvcr.w cp0, r0, cr0"};
    code(generator, "%s", RANDOM_ELEMENT(generator, forms));
}

static void use_system(struct generator *generator)
{
    switch (random_below(generator, 5)) {
    case 0:
        code(generator, "mfsr r8, %u; sub r8, -%u; mtsr %u, r8", COUNT,
             3 + random_period(generator), COMPARE);
        break;
    case 1:
        code(generator, "mfsr r0, %u", PCCNT + 4 * random_below(generator, 4));
        break;
    case 2:
        code(generator, "ssrf 16; cache sp[0], %u; csrf 16", random_below(generator, 14));
        break;
    case 3:
        set_system(generator, 8, TLBEHI, random_below(generator, 2));
        break;
    default:
        program_counters(generator);
        break;
    }
}

static const struct snippet snippets[] = {
    {12, false, compute}, {3, false, process_signal}, {4, false, load_value},
    {7, false, transfer}, {2, false, transfer_list},  {2, false, write_pc},
    {1, false, rewrite},  {2, false, trap},           {4, true, use_system},
};

/* Constructs. A loop's count is on the stack. */

static uint32_t begin_loop(struct generator *generator, uint32_t turns)
{
    code(generator, "mov r8, %u; st.w --sp, r8", turns);
    return generator->here - 2;
}

static void end_loop(struct generator *generator, uint32_t top)
{
    code(generator, "ld.w r8, sp++; sub r8, 1; brne %u", top);
}

static uint32_t begin_if(struct generator *generator)
{
    emit(generator, 4, 0);
    return generator->here - 4;
}

static void end_if(struct generator *generator, uint32_t mark)
{
    uint32_t condition = random_below(generator, 15);
    put(generator, mark, 4, 0xe0800000 | condition << 16 | (generator->here - mark) / 2);
}

static uint32_t begin_function(struct generator *generator)
{
    code(generator, "%s", one_in(generator, 2) ? "retmi r0; pushm lr" : "pushm lr");
    return 0;
}

static void end_function(struct generator *generator, uint32_t mark)
{
    (void)mark;
    static const char *const forms[] = {"popm pc", "ld.w pc, sp++",
                                        "popm lr; moveq pc, lr; retal 1"};
    code(generator, "%s", RANDOM_ELEMENT(generator, forms));
}

static void call(struct generator *generator, uint32_t address)
{
    if (one_in(generator, 2)) {
        code(generator, "rcall %u", address);
    } else {
        load(generator, 8, address);
        code(generator, "icall r8");
    }
}

static void enter_user_mode(struct generator *generator)
{
    load(generator, 8, USER_STACK);
    code(generator, "st.w --sp, r8; ldmts sp++, sp");
    set_system(generator, 8, RSR_SUP, 0);
    set_system(generator, 8, RAR_SUP, generator->here + 14);
    code(generator, "rets");
}

static void leave_user_mode(struct generator *generator)
{
    code(generator, "mov r9, %u; scall", LEAVE);
}

const struct backend avr32_backend = {
    .elf_machine = EM_AVR32,
    .is_big_endian = true,
    .address = BASE,
    .physical = BASE,
    .size = KERNEL_STACK - BASE,
    .entry = START,
    .code_limit = CODE_LIMIT,
    .memory = 1 << 20,
    .state_size = sizeof(uint32_t),
    .set_up = set_up,
    .begin_program = begin_program,
    .end_program = end_program,
    .snippets = snippets,
    .snippet_count = LENGTH(snippets),
    .begin_loop = begin_loop,
    .end_loop = end_loop,
    .begin_if = begin_if,
    .end_if = end_if,
    .begin_function = begin_function,
    .end_function = end_function,
    .call = call,
    .enter_user_mode = enter_user_mode,
    .leave_user_mode = leave_user_mode,
};
