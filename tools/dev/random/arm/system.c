/* The handlers, the start-up code and the privileged snippets. */
#include "tools/dev/random/arm/arm.h"

enum {
    GIC_CPU = 0x1e000100,
    TIMER = 0x1e000600,
    GIC = 0x1e001000,
    INTERRUPT_TIMER = 29,
    INTERRUPT_PMU = 92
};
enum { OPEN_SECTION = 0xc02, WINDOW_ENTRY = TABLE + (WINDOW >> 18), COUNTERS_USED = 3 };
enum { PAGE = 0x1000, IS_TABLE = 1, OPEN_PAGE = 0x32, BASE_ENTRY = TABLE + (BASE >> 18) };

/* CP15's registers, as they lie in an instruction. */
#define CP15(crn, crm, opc2) ((crn) << 16 | (opc2) << 5 | (crm))
enum {
    SCTLR = CP15(1, 0, 0),
    CPACR = CP15(1, 0, 2),
    TTBR0 = CP15(2, 0, 0),
    DACR = CP15(3, 0, 0),
    DCCIMVAC = CP15(7, 14, 1),
    TLBIALL = CP15(8, 7, 0),
    PMCR = CP15(9, 12, 0),
    PMCNTENSET = CP15(9, 12, 1),
    PMOVSR = CP15(9, 12, 3),
    PMSWINC = CP15(9, 12, 4),
    PMSELR = CP15(9, 12, 5),
    PMCCNTR = CP15(9, 13, 0),
    PMXEVTYPER = CP15(9, 13, 1),
    PMXEVCNTR = CP15(9, 13, 2),
    PMUSERENR = CP15(9, 14, 0),
    PMINTENSET = CP15(9, 14, 1),
    VBAR = CP15(12, 0, 0),
    CONTEXTIDR = CP15(13, 0, 1),
};

static void move_cp15(struct generator *generator, uint32_t reg, uint32_t name, bool reads)
{
    uint32_t word = 0xee000f10 | (reads ? 1 << 20 : 0) | name | reg << 12;
    arm_either(generator, word, word);
}

static void set_cp15(struct generator *generator, uint32_t reg, uint32_t name, uint32_t value)
{
    arm_load(generator, reg, value);
    move_cp15(generator, reg, name, false);
}

/* By way of `reg` and the register after it. */
static void set_word(struct generator *generator, uint32_t reg, uint32_t address, uint32_t value)
{
    arm_load(generator, reg, address);
    arm_load(generator, reg + 1, value);
    uint32_t fields = reg << 16 | (reg + 1) << 12;
    arm_either(generator, 0xe5800000 | fields, 0xf8c00000 | fields);
}

static void emit_all(struct generator *generator, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        emit(generator, 4, words[i]);
    }
}

#define WORDS(generator, ...) \
    emit_all(generator, (const uint32_t[]){__VA_ARGS__}, LENGTH(((const uint32_t[]){__VA_ARGS__})))

static void arm_counter(struct generator *generator, uint32_t reg, uint32_t counter, uint32_t least)
{
    set_cp15(generator, reg, PMSELR, counter);
    set_cp15(generator, reg, PMXEVCNTR, -(least + random_period(generator)));
}

static void program_counter(struct generator *generator, uint32_t counter)
{
    arm_counter(generator, SCRATCH, counter, 0);
    set_cp15(generator, SCRATCH, PMXEVTYPER, one_in(generator, 3) ? 0x68 : random_event(generator));
}

static void begin_handler(struct generator *generator, uint32_t vector)
{
    put(generator, BASE + 4 * vector, 4,
        0xea000000 | (generator->here - BASE - 4 * vector - 8) / 4);
}

static void emit_handlers(struct generator *generator)
{
    generator->here = BASE + 0x20;
    begin_handler(generator, 1); /* skips an undefined instruction, by its size */
    WORDS(generator, 0xe14fd000, /* mrs sp, spsr */
          0xe21dd020,            /* ands sp, sp, #0x20 */
          0x115ed0b2,            /* ldrhne sp, [lr, #-2] */
          0xe35d0b3a,            /* cmp sp, #0xe800 */
          0x228ee002);           /* addhs lr, lr, #2 */
    begin_handler(generator, 3);
    WORDS(generator, 0xe1b0f00e); /* movs pc, lr */

    begin_handler(generator, 2);         /* stays in System mode if r9 asks for that */
    WORDS(generator, 0xe3590000 | LEAVE, /* cmp r9, #LEAVE */
          0x014fd000,                    /* mrseq sp, spsr */
          0x038dd01f,                    /* orreq sp, sp, #0x1f */
          0x0161f00d,                    /* msreq spsr_c, sp */
          0xe3a09000,                    /* mov r9, #0 */
          0xe1b0f00e);

    begin_handler(generator, 4); /* tries again if the window was closed, and otherwise skips */
    arm_load(generator, 10, WINDOW_ENTRY);
    WORDS(generator, 0xe59ad000); /* ldr sp, [r10] */
    set_word(generator, 10, WINDOW_ENTRY, BASE | OPEN_SECTION);
    WORDS(generator, 0xe35d0000, /* cmp sp, #0 */
          0x025ef008,            /* subseq pc, lr, #8 */
          0xe25ef004);

    begin_handler(generator, 6);
    begin_handler(generator, 7);
    WORDS(generator, 0xf10c00c0); /* cpsid if */
    set_word(generator, 10, TIMER + 12, 1);
    move_cp15(generator, 10, PMOVSR, true);
    move_cp15(generator, 10, PMOVSR, false);
    arm_counter(generator, 10, random_below(generator, COUNTERS_USED), 40);
    arm_load(generator, 13, GIC_CPU);
    WORDS(generator, 0xe59da00c, /* ldr r10, [sp, #12] */
          0xe58da010,            /* str r10, [sp, #16] */
          0xe24ee004);           /* sub lr, lr, #4 */
    arm_load(generator, 13, DATA + 0x100);
    WORDS(generator, 0xe92d4001, /* push {r0, lr} */
          0xe8fd8001);           /* ldm sp!, {r0, pc}^ */
}

static void put_tables(struct generator *generator)
{
    for (uint32_t page = 0; page < (END - BASE) / PAGE; page++) {
        uint32_t frame = BASE + page * PAGE;
        put(generator, PAGE_TABLE + 4 * page, 4, frame | OPEN_PAGE);
        put(generator, OTHER_PAGE_TABLE + 4 * page, 4,
            (frame < DATA ? frame - BASE + CODE_COPY : frame) | OPEN_PAGE);
    }
    put(generator, BASE_ENTRY, 4,
        generator->remaps_freely ? PAGE_TABLE | IS_TABLE : BASE | OPEN_SECTION);
    put(generator, TABLE + (GIC >> 20 << 2), 4, GIC >> 20 << 20 | OPEN_SECTION);
    put(generator, OTHER_TABLE + (BASE >> 18), 4, OTHER_PAGE_TABLE | IS_TABLE);
    put(generator, OTHER_TABLE + (WINDOW >> 18), 4, PAGE_TABLE | IS_TABLE);
    put(generator, OTHER_TABLE + (GIC >> 20 << 2), 4, GIC >> 20 << 20 | OPEN_SECTION);
}

void arm_set_up(struct generator *generator)
{
    put_random(generator, DATA + 0x700, 0x200);
    put_tables(generator);
    emit_handlers(generator);

    generator->here = START;
    set_cp15(generator, SCRATCH, VBAR, BASE);
    set_cp15(generator, SCRATCH, TTBR0, TABLE);
    set_cp15(generator, SCRATCH, DACR, 1);
    set_cp15(generator, SCRATCH, SCTLR, 0x00c50079);
    set_cp15(generator, SCRATCH, CPACR, 0xf00000);
    arm_load(generator, SCRATCH, 1 << 30);
    WORDS(generator, 0xeee89a10); /* vmsr fpexc, r9 */

    bool is_fast = one_in(generator, 2);
    set_word(generator, POINTER, GIC + 0x80, 1 << INTERRUPT_TIMER);
    set_word(generator, POINTER, GIC + 0x88, is_fast ? 0 : 1 << INTERRUPT_PMU % 32);
    set_word(generator, POINTER, GIC + 0x100, 1 << INTERRUPT_TIMER);
    set_word(generator, POINTER, GIC + 0x108, 1 << INTERRUPT_PMU % 32);
    set_word(generator, POINTER, GIC + 0x800 + INTERRUPT_PMU, 1);
    set_word(generator, POINTER, GIC, 3);
    set_word(generator, POINTER, GIC_CPU + 4, 0xf0);
    set_word(generator, POINTER, GIC_CPU, 0xf);

    for (uint32_t counter = 0; counter < COUNTERS_USED; counter++) {
        program_counter(generator, counter);
    }
    set_cp15(generator, SCRATCH, PMCCNTR, -random_period(generator));
    set_cp15(generator, SCRATCH, PMUSERENR, random_below(generator, 2));
    set_cp15(generator, SCRATCH, PMINTENSET, (random_bits(generator) & 0x80000007) | 1);
    set_cp15(generator, SCRATCH, PMCNTENSET, 0x80000007);
    set_cp15(generator, SCRATCH, PMCR, one_in(generator, 4) ? 9 : 1);
    WORDS(generator, 0xf102001f); /* cps #0x1f */
    arm_load(generator, 13, STACK);
    WORDS(generator, 0xf10800c0); /* cpsie if */

    struct arm_generator *state = generator->state;
    state->jump_to_program = generator->here;
    state->in_thumb = generator->target->backend == &thumb_backend;
    generator->here = FUNCTIONS;
}

static void remap_freely(struct generator *generator)
{
    uint32_t page = (generator->here + 16 - BASE) / PAGE;
    bool either = one_in(generator, 2);
    switch (random_below(generator, 5)) {
    case 0:
        set_word(generator, POINTER, WINDOW_ENTRY, either ? OTHER_PAGE_TABLE | IS_TABLE : 0);
        break;
    case 1:
        set_word(generator, POINTER, BASE_ENTRY,
                 either ? PAGE_TABLE | IS_TABLE : BASE | OPEN_SECTION);
        break;
    case 2:
        set_cp15(generator, SCRATCH, TTBR0, either ? TABLE : OTHER_TABLE);
        break;
    default: /* the page that is running */
        set_word(generator, POINTER,
                 (one_in(generator, 4) ? OTHER_PAGE_TABLE : PAGE_TABLE) + 4 * page,
                 ((either ? BASE : CODE_COPY) + page * PAGE) | OPEN_PAGE);
        break;
    }
    put(generator, generator->here - BASE + CODE_COPY, 1, 0xff); /* the next one's immediate */
    arm_either(generator, 0xe2811000, 0x3100);                   /* add r1, #0 */
}

void arm_use_system(struct generator *generator)
{
    static const uint32_t written[] = {PMSWINC, CONTEXTIDR};
    switch (random_below(generator, 6)) {
    case 0:
        set_word(generator, POINTER, TIMER, 1 + random_period(generator) % 40);
        set_word(generator, POINTER, TIMER + 8, 5);
        break;
    case 1:
        move_cp15(generator, 0, one_in(generator, 2) ? PMXEVCNTR : PMCCNTR, true);
        break;
    case 2:
        arm_either(generator, 0xf10c00c0, 0xb673); /* cpsid if */
        move_cp15(generator, 13, DCCIMVAC, false);
        move_cp15(generator, 1, RANDOM_ELEMENT(generator, written), false);
        arm_either(generator, 0xf10800c0, 0xb663);
        break;
    case 3:
    case 4:
        if (generator->remaps_freely) {
            remap_freely(generator);
        } else {
            set_word(generator, POINTER, WINDOW_ENTRY, 0);
            move_cp15(generator, 0, TLBIALL, false);
        }
        break;
    default:
        program_counter(generator, random_below(generator, COUNTERS_USED));
        break;
    }
}
