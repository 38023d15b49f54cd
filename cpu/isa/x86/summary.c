/* A memory operand is one load, one store or both, whatever its width. Each stack slot of a push,
 * pop, call or return counts too. What the CPU reads from descriptor tables and the TSS, and the
 * frames that it pushes for a handler, do not. */
#include "cpu/isa/x86/summary.h"

#include "cpu/isa/x86/architecture.h"
#include "cpu/isa/x86/vector/vector.h"
#include "cpu/timing/timing.h"

#define EVENT(name) ((uint32_t)PMUSIM_EVENT_BIT(PMUSIM_##name))
#define JUMP EVENT(BRANCHES)
#define CALL (EVENT(BRANCHES) | EVENT(CALLS))
#define RETURN (EVENT(BRANCHES) | EVENT(RETURNS))

#define FAR (TRAIT_STEPPED | TRAIT_MASKING)

#define GROUP(number) (1U << (number))
#define ANY 0xffU

/* Opcodes `first` to `last`, if their reg field is in `groups`. Loads and stores are those beyond
 * the ModRM operand. An instruction gets the sum of the rows that match it. */
static const struct row {
    uint16_t first;
    uint16_t last;
    uint8_t groups;
    uint8_t loads;
    uint8_t stores;
    uint8_t traits;
    uint8_t operation;
    uint32_t events;
} rows[] = {
    /* clang-format off */
    {0x006, 0x006, ANY, 0, 1, 0, 0, 0},                                   /* push es */
    {0x007, 0x007, ANY, 1, 0, TRAIT_STEPPED, 0, EVENT(SEGMENT_LOADS)},
    {0x00e, 0x00e, ANY, 0, 1, 0, 0, 0},                                   /* push cs */
    {0x016, 0x016, ANY, 0, 1, 0, 0, 0},                                   /* push ss */
    {0x017, 0x017, ANY, 1, 0, TRAIT_STEPPED, 0, EVENT(SEGMENT_LOADS)},
    {0x01e, 0x01e, ANY, 0, 1, 0, 0, 0},                                   /* push ds */
    {0x01f, 0x01f, ANY, 1, 0, TRAIT_STEPPED, 0, EVENT(SEGMENT_LOADS)},
    {0x050, 0x057, ANY, 0, 1, 0, 0, 0},                                   /* push */
    {0x058, 0x05f, ANY, 1, 0, 0, 0, 0},                                   /* pop */
    {0x060, 0x060, ANY, 0, 8, 0, 0, 0},                                   /* pusha */
    {0x061, 0x061, ANY, 7, 0, 0, 0, 0},                                   /* popa skips ESP */
    {0x068, 0x068, ANY, 0, 1, 0, 0, 0},                                   /* push */
    {0x069, 0x069, ANY, 0, 0, 0, 0, EVENT(MULTIPLIES)},                   /* imul */
    {0x06a, 0x06a, ANY, 0, 1, 0, 0, 0},                                   /* push */
    {0x06b, 0x06b, ANY, 0, 0, 0, 0, EVENT(MULTIPLIES)},                   /* imul */
    {0x06c, 0x06d, ANY, 0, 1, 0, OPERATION_PORT_STRING, 0},               /* ins */
    {0x06e, 0x06f, ANY, 1, 0, 0, OPERATION_PORT_STRING, 0},               /* outs */
    {0x070, 0x07f, ANY, 0, 0, TRAIT_CONDITIONAL, 0, JUMP},                /* jcc */
    {0x08e, 0x08e, ANY, 0, 0, TRAIT_STEPPED, 0, EVENT(SEGMENT_LOADS)},
    {0x08f, 0x08f, ANY, 1, 0, 0, 0, 0},                                   /* pop */
    {0x09a, 0x09a, ANY, 0, 2, FAR, 0, CALL},
    {0x09c, 0x09c, ANY, 0, 1, 0, 0, 0},                                   /* pushf */
    {0x09d, 0x09d, ANY, 1, 0, TRAIT_MASKING, 0, 0},                       /* popf */
    {0x0a0, 0x0a1, ANY, 1, 0, 0, 0, 0},                                   /* mov */
    {0x0a2, 0x0a3, ANY, 0, 1, 0, 0, 0},
    {0x0a4, 0x0a5, ANY, 1, 1, 0, 0, 0},                                   /* movs */
    {0x0a6, 0x0a7, ANY, 2, 0, 0, 0, 0},                                   /* cmps */
    {0x0aa, 0x0ab, ANY, 0, 1, 0, 0, 0},                                   /* stos */
    {0x0ac, 0x0ad, ANY, 1, 0, 0, 0, 0},                                   /* lods */
    {0x0ae, 0x0af, ANY, 1, 0, 0, 0, 0},                                   /* scas */
    {0x0c2, 0x0c3, ANY, 1, 0, 0, 0, RETURN},
    {0x0c4, 0x0c5, ANY, 0, 0, TRAIT_STEPPED, 0, EVENT(SEGMENT_LOADS)},
    {0x0c8, 0x0c8, ANY, 0, 1, 0, 0, 0},                                   /* enter */
    {0x0c9, 0x0c9, ANY, 1, 0, 0, 0, 0},                                   /* leave */
    {0x0ca, 0x0cb, ANY, 2, 0, TRAIT_STEPPED, 0, RETURN},
    {0x0cc, 0x0cd, ANY, 0, 0, 0, OPERATION_INT, JUMP},
    {0x0ce, 0x0ce, ANY, 0, 0, 0, OPERATION_INT, 0},                       /* into */
    {0x0cf, 0x0cf, ANY, 3, 0, FAR, 0, JUMP},                              /* iret */
    {0x0d7, 0x0d7, ANY, 1, 0, 0, 0, 0},                                   /* xlat */
    {0x0e0, 0x0e3, ANY, 0, 0, TRAIT_CONDITIONAL, 0, JUMP},                /* loop, jecxz */
    {0x0e4, 0x0e7, ANY, 0, 0, 0, OPERATION_PORT, 0},
    {0x0e8, 0x0e8, ANY, 0, 1, 0, 0, CALL},
    {0x0e9, 0x0eb, ANY, 0, 0, 0, 0, JUMP},
    {0x0ea, 0x0ea, ANY, 0, 0, FAR, 0, 0},
    {0x0ec, 0x0ef, ANY, 0, 0, 0, OPERATION_PORT, 0},
    {0x0f1, 0x0f1, ANY, 0, 0, 0, OPERATION_INT, JUMP},                    /* int1 */
    {0x0f4, 0x0f4, ANY, 0, 0, 0, OPERATION_HLT, 0},
    {0x0f6, 0x0f7, GROUP(4) | GROUP(5), 0, 0, 0, 0, EVENT(MULTIPLIES)},
    {0x0f6, 0x0f7, GROUP(6) | GROUP(7), 0, 0, 0, 0, EVENT(DIVIDES)},
    {0x0fa, 0x0fa, ANY, 0, 0, TRAIT_MASKING, 0, 0},                       /* cli */
    {0x0fb, 0x0fb, ANY, 0, 0, TRAIT_MASKING, 0, 0},
    {0x0ff, 0x0ff, GROUP(2), 0, 1, 0, 0, CALL},
    {0x0ff, 0x0ff, GROUP(3), 0, 2, FAR, 0, CALL},
    {0x0ff, 0x0ff, GROUP(4), 0, 0, 0, 0, JUMP},
    {0x0ff, 0x0ff, GROUP(5), 0, 0, FAR, 0, JUMP},
    {0x0ff, 0x0ff, GROUP(6), 0, 1, 0, 0, 0},                              /* push */
    {0x100, 0x103, ANY, 0, 0, TRAIT_STEPPED, 0, 0},                       /* lldt, verr, lar... */
    {0x101, 0x101, GROUP(7), 0, 0, TRAIT_REMAPS, 0, 0},                   /* invlpg */
    {0x105, 0x105, ANY, 0, 0, 0, OPERATION_SYSCALL, JUMP},
    {0x107, 0x107, ANY, 0, 0, FAR, 0, JUMP},                              /* sysret */
    {0x108, 0x109, ANY, 0, 0, TRAIT_MAINTAINS, 0, 0},                     /* invd, wbinvd */
    {0x121, 0x121, ANY, 0, 0, 0, OPERATION_MOVE_DEBUG, 0},
    {0x122, 0x122, ANY, 0, 0, TRAIT_REMAPS | TRAIT_STEPPED, 0, 0},        /* mov to CRn */
    {0x123, 0x123, ANY, 0, 0, 0, OPERATION_MOVE_DEBUG, 0},
    {0x130, 0x130, ANY, 0, 0, 0, OPERATION_WRMSR, 0},
    {0x131, 0x131, ANY, 0, 0, 0, OPERATION_RDTSC, 0},
    {0x132, 0x132, ANY, 0, 0, 0, OPERATION_RDMSR, 0},
    {0x133, 0x133, ANY, 0, 0, 0, OPERATION_RDPMC, 0},
    {0x134, 0x134, ANY, 0, 0, 0, OPERATION_SYSENTER, JUMP},
    {0x135, 0x135, ANY, 0, 0, TRAIT_STEPPED, 0, JUMP},                    /* sysexit */
    {0x180, 0x18f, ANY, 0, 0, TRAIT_CONDITIONAL, 0, JUMP},                /* jcc */
    {0x1a0, 0x1a0, ANY, 0, 1, 0, 0, 0},                                   /* push fs */
    {0x1a1, 0x1a1, ANY, 1, 0, TRAIT_STEPPED, 0, EVENT(SEGMENT_LOADS)},
    {0x1a2, 0x1a2, ANY, 0, 0, 0, OPERATION_CPUID, 0},
    {0x1a8, 0x1a8, ANY, 0, 1, 0, 0, 0},                                   /* push gs */
    {0x1a9, 0x1a9, ANY, 1, 0, TRAIT_STEPPED, 0, EVENT(SEGMENT_LOADS)},
    {0x1ae, 0x1ae, GROUP(7), 0, 0, TRAIT_MAINTAINS, 0, 0},                /* clflush, sfence */
    {0x1af, 0x1af, ANY, 0, 0, 0, 0, EVENT(MULTIPLIES)},                   /* imul */
    {0x1b2, 0x1b2, ANY, 0, 0, TRAIT_STEPPED, 0, EVENT(SEGMENT_LOADS)},
    {0x1b4, 0x1b5, ANY, 0, 0, TRAIT_STEPPED, 0, EVENT(SEGMENT_LOADS)},
    /* clang-format on */
};

static bool within(uint16_t opcode, uint16_t first, uint16_t last)
{
    return opcode >= first && opcode <= last;
}

static enum x86_operand_use operand_use(const struct x86_decoded *decoded, bool is_64_bit)
{
    const char *by_group = "rrrrrrrr";
    switch (decoded->use == USE_BY_GROUP ? decoded->opcode : 0) {
    case 0:
        return decoded->use;
    case 0x63:
        return is_64_bit ? USE_READ : USE_MODIFY; /* movsxd, arpl */
    case 0xd9:
        by_group = "rnwwrrww";
        break;
    case 0xdb:
        by_group = "rwwwnrnw";
        break;
    case 0xdd:
        by_group = "rwwwrnww";
        break;
    case 0xdf:
        by_group = "rwwwrrww";
        break;
    case 0xf6:
    case 0xf7:
        by_group = "rrmmrrrr";
        break;
    case 0xff:
        by_group = "mmrrrrrn";
        break;
    case MAP_0F | 0x00:
        by_group = "wwrrrrnn";
        break;
    case MAP_0F | 0x01:
        by_group = "wwrrwnrn";
        break;
    case MAP_0F | 0xae: /* clflush */
        return USE_NOTHING;
    case MAP_0F | 0xba:
        by_group = "nnnnrmmm";
        break;
    default: /* 0x80 to 0x83 */
        by_group = "mmmmmmmr";
        break;
    }
    return (enum x86_operand_use)by_group[decoded->group];
}

/* Only these may have a lock prefix, and only with their destination in memory. */
static bool can_be_locked(const struct x86_decoded *decoded)
{
    switch (decoded->opcode) {
    case 0x80: /* all but cmp */
    case 0x81:
    case 0x82:
    case 0x83:
        return decoded->group != 7;
    case 0xf6: /* not, neg */
    case 0xf7:
        return decoded->group == 2 || decoded->group == 3;
    case 0xfe: /* inc, dec */
    case 0xff:
        return decoded->group <= 1;
    case MAP_0F | 0xba: /* bts, btr, btc */
        return decoded->group >= 5;
    case MAP_0F | 0xc7: /* cmpxchg8b */
        return decoded->group == 1;
    case 0x86: /* xchg */
    case 0x87:
    case MAP_0F | 0xab: /* bts, btr, btc */
    case MAP_0F | 0xb3:
    case MAP_0F | 0xbb:
    case MAP_0F | 0xb0: /* cmpxchg */
    case MAP_0F | 0xb1:
    case MAP_0F | 0xc0: /* xadd */
    case MAP_0F | 0xc1:
        return true;
    default: /* add to xor */
        return decoded->opcode < 0x38 && decoded->use == USE_MODIFY;
    }
}

/* Instructions of later chips and other vendors that Unicorn might run, and encodings that no
 * chip has. */
static bool is_undefined(const struct x86_chip *chip, const struct x86_decoded *decoded)
{
    if (decoded->locked && !(decoded->in_memory && can_be_locked(decoded))) {
        return true;
    }
    switch (decoded->opcode) {
    case 0xdb: /* fisttp */
    case 0xdd:
    case 0xdf:
        return decoded->in_memory && decoded->group == 1 && !x86_has(chip, FEATURE_SSE3);
    case 0xfe: /* Unicorn would load the operand of these first */
        return decoded->group > 1;
    case 0xff:
        return decoded->group == 7;
    case MAP_0F | 0xba:
        return decoded->group < 4;
    case MAP_0F | 0x0d: /* prefetchw does nothing on Intel's 64-bit chips that lack it */
        return !chip->has_long_mode;
    case MAP_0F | 0xae: /* all but clflush and the fences, of which sfence is the oldest */
        return decoded->in_memory ? decoded->group != 7
                                  : decoded->group < 7 && !x86_has(chip, FEATURE_SSE2);
    case MAP_0F | 0xc7: /* all but cmpxchg8b */
        return !decoded->in_memory || decoded->group != 1;
    case MAP_0F | 0x01: /* all but smsw, lmsw and swapgs */
        return !decoded->in_memory && decoded->group != 4 && decoded->group != 6 &&
               !(decoded->group == 7 && (decoded->rm & 7) == 0);
    default:
        return decoded->use == USE_UNDEFINED;
    }
}

static uint32_t x87_events(const struct x86_decoded *decoded)
{
    const uint32_t arithmetic = EVENT(FLOAT_OPERATIONS);
    if (decoded->opcode == 0xd9) {
        /* f2xm1 to fpatan, fprem1, fprem to fsincos, and frndint to fcos */
        const uint16_t functions = 0xff2f;
        uint32_t index = (decoded->group & 1U) * 8 + (decoded->rm & 7U);
        bool is_function = !decoded->in_memory && decoded->group >= 6 && (functions >> index) & 1;
        return is_function ? arithmetic : 0;
    }
    if ((decoded->opcode & 1) != 0 || (decoded->opcode == 0xda && !decoded->in_memory) ||
        decoded->group == 2 || decoded->group == 3) {
        return 0;
    }
    return arithmetic | (decoded->group == 1 ? EVENT(MULTIPLIES) : 0) |
           (decoded->group >= 6 ? EVENT(DIVIDES) : 0);
}

static pmusim_attributes x87_attributes(const struct x86_decoded *decoded, pmusim_event_set events)
{
    bool is_root = decoded->opcode == 0xd9 && decoded->group == 7 && (decoded->rm & 7) == 2;
    return !(events & EVENT(FLOAT_OPERATIONS))    ? 0
           : (events & EVENT(MULTIPLIES))         ? PMUSIM_IS_FLOAT_MULTIPLY
           : (events & EVENT(DIVIDES)) || is_root ? PMUSIM_IS_FLOAT_DIVIDE
                                                  : PMUSIM_IS_FLOAT_ADD;
}

/* The vector unit's instructions, the gaps among them, and those that the core executes for it.
 * Returns false for any other instruction. */
/* The system instructions of later chips, whose encodings are wedged in among others. */
static bool summarize_later(const struct x86_chip *chip, const struct x86_decoded *decoded,
                            bool is_64_bit, struct instruction *instruction)
{
    enum { IN_MEMORY = 0, ANY_REGISTER = 0xff };
    static const struct {
        uint16_t opcode;
        uint8_t selector;
        uint8_t groups;
        uint8_t registers; /* the set of values that ModRM's r/m field may have */
        uint8_t operation;
        enum x86_feature feature;
    } later[] = {
        {MAP_0F | 0x01, 0, GROUP(1), 0x0c, OPERATION_PLAIN, FEATURE_SMAP}, /* clac, stac */
        {MAP_0F | 0x01, 0, GROUP(7), 0x02, OPERATION_RDTSCP, FEATURE_RDTSCP},
        {MAP_0F | 0xae, PREFIX_REP, 0x0f, ANY_REGISTER, OPERATION_PLAIN, FEATURE_FSGSBASE},
        {MAP_0F | 0xc7, PREFIX_REP, GROUP(7), ANY_REGISTER, OPERATION_RDPID, FEATURE_RDPID},
        {MAP_0F38 | 0x82, 0x66, ANY, IN_MEMORY, OPERATION_INVPCID, FEATURE_INVPCID},
    };
    for (size_t i = 0; i < sizeof later / sizeof later[0]; i++) {
        if (later[i].opcode == decoded->opcode && later[i].selector == decoded->selector &&
            (later[i].groups & GROUP(decoded->group)) && decoded->escape == ESCAPE_LEGACY &&
            (decoded->in_memory ? later[i].registers == IN_MEMORY
                                : (later[i].registers >> decoded->rm % 8 & 1) != 0)) {
            bool exists = x86_has(chip, later[i].feature) && !decoded->locked &&
                          (is_64_bit || later[i].feature != FEATURE_FSGSBASE);
            instruction->operation = exists ? later[i].operation : OPERATION_UNDEFINED;
            instruction->loads = decoded->in_memory;
            instruction->traits = (instruction->operation != OPERATION_PLAIN ? TRAIT_HOST : 0U) |
                                  (later[i].operation == OPERATION_RDTSCP ? TRAIT_ORDERED : 0U) |
                                  (later[i].operation == OPERATION_INVPCID ? TRAIT_REMAPS : 0U);
            return true;
        }
    }
    return false;
}

static bool summarize_vector(const struct x86_chip *chip, const struct x86_decoded *decoded,
                             bool is_64_bit, struct instruction *instruction)
{
    struct vector_instruction vector;
    bool is_plain = !decoded->in_memory && decoded->repeat == 0;
    if (decoded->locked && !vector_owns_opcode(decoded)) {
        return false;
    }
    if (!decoded->locked && vector_decode(chip, decoded, is_64_bit, &vector) != NULL) {
        vector_summarize(&vector, instruction);
        return true;
    }
    if (vector_owns_opcode(decoded)) {
        instruction->operation = OPERATION_UNDEFINED;
    } else if (decoded->opcode == (MAP_0F | 0x01) && is_plain && decoded->group == 2 &&
               (decoded->rm & 7) < 2 && decoded->selector == 0 && x86_has(chip, FEATURE_XSAVE)) {
        instruction->operation = OPERATION_XCR;
    } else if (decoded->opcode == (MAP_0F | 0xc7) && is_plain && decoded->group >= 6 &&
               x86_has(chip, decoded->group == 6 ? FEATURE_RDRAND : FEATURE_RDSEED)) {
        instruction->operation = OPERATION_RANDOM;
    } else {
        return false;
    }
    instruction->traits = TRAIT_HOST;
    return true;
}

static bool is_string(uint16_t opcode)
{
    return within(opcode, 0x6c, 0x6f) || within(opcode, 0xa4, 0xa7) || within(opcode, 0xaa, 0xaf);
}

static void apply_rows(const struct x86_decoded *decoded, struct instruction *instruction)
{
    const struct row *end = rows + sizeof rows / sizeof rows[0];
    for (const struct row *row = rows; row < end && row->first <= decoded->opcode; row++) {
        if (decoded->opcode <= row->last && (row->groups & GROUP(decoded->group)) != 0) {
            instruction->loads += row->loads;
            instruction->stores += row->stores;
            instruction->traits |= row->traits;
            instruction->operation |= row->operation;
            instruction->events |= row->events;
        }
    }
}

/* The predictor sees near branches. At first sight it expects a backward one to be taken. */
static uint8_t branch_kind(const struct x86_decoded *decoded, const struct instruction *branch)
{
    if (branch->traits & TRAIT_CONDITIONAL) {
        bool is_backward = (decoded->immediate >> (8 * decoded->immediate_size - 1)) != 0;
        return BRANCH_CONDITIONAL | (is_backward ? BRANCH_HINTED_TAKEN : 0);
    }
    if (branch->operation != OPERATION_PLAIN || (branch->traits & TRAIT_STEPPED) ||
        decoded->opcode >= MAP_0F) {
        return BRANCH_UNPREDICTED;
    }
    return (uint8_t)(((branch->events & EVENT(CALLS)) ? BRANCH_CALL : 0) |
                     ((branch->events & EVENT(RETURNS)) ? BRANCH_RETURN | BRANCH_INDIRECT : 0) |
                     (decoded->opcode == 0xff ? BRANCH_INDIRECT : 0));
}

static pmusim_attributes branch_attributes(const struct x86_decoded *decoded,
                                           const struct instruction *branch)
{
    if (branch->traits & TRAIT_CONDITIONAL) {
        return PMUSIM_IS_CONDITIONAL | PMUSIM_IS_DIRECT;
    }
    if (decoded->opcode == 0x9a || within(decoded->opcode, 0xe8, 0xeb)) { /* call and jmp */
        return PMUSIM_IS_DIRECT;
    }
    return decoded->opcode == 0xff ? PMUSIM_IS_INDIRECT : 0;
}

static bool is_pause(const struct x86_decoded *decoded)
{
    return decoded->opcode == 0x90 && decoded->repeat == PREFIX_REP;
}

/* The reserved hints, such as 0F 19, do nothing either, but are not counted as these. */
static bool is_no_operation(const struct x86_decoded *decoded)
{
    bool is_end_branch = decoded->opcode == (MAP_0F | 0x1e) && decoded->repeat == PREFIX_REP &&
                         !decoded->in_memory && decoded->group == 7 && (decoded->rm & 6) == 2;
    return (decoded->opcode == 0x90 && decoded->rm == RAX && !is_pause(decoded)) ||
           decoded->opcode == (MAP_0F | 0x1f) || is_end_branch;
}

/* The kinds of instruction for which only some PMUs have an event. */
static void add_kind(const struct x86_decoded *decoded, struct instruction *instruction)
{
    static const pmusim_attributes hints[] = {PMUSIM_IS_NON_TEMPORAL, 0, PMUSIM_IS_FOR_OUTER_LEVEL,
                                              PMUSIM_IS_FOR_OUTER_LEVEL};
    uint16_t memory_opcode = decoded->in_memory ? decoded->opcode : 0;
    if (is_no_operation(decoded)) {
        instruction->events |= EVENT(NO_OPERATIONS);
    } else if (memory_opcode == (MAP_0F | 0x18) && decoded->group < 4) {
        instruction->events |= EVENT(PREFETCHES);
        instruction->attributes = hints[decoded->group];
    } else if (memory_opcode == (MAP_0F | 0x0d) && decoded->group < 2) {
        instruction->events |= EVENT(PREFETCHES);
        instruction->attributes = decoded->group == 1 ? PMUSIM_IS_FOR_WRITING : 0;
    } else if (memory_opcode == (MAP_0F | 0xae) && decoded->group == 7) {
        instruction->attributes = PMUSIM_IS_LINE_FLUSH;
    } else if (decoded->locked || within(memory_opcode, 0x86, 0x87)) { /* xchg locks by itself */
        instruction->attributes = PMUSIM_IS_LOCKED;
    } else if (instruction->operation == OPERATION_CPUID) {
        instruction->attributes = PMUSIM_IS_CPUID;
    } else if (is_pause(decoded)) {
        instruction->attributes = PMUSIM_IS_PAUSE;
    }
}

/* What only matters beside other CPUs. */
static uint32_t scheduling_traits(const struct x86_decoded *decoded, uint8_t operation)
{
    if (is_pause(decoded)) {
        return TRAIT_YIELDS;
    }
    bool is_ordered = operation == OPERATION_RDTSC || operation == OPERATION_RDMSR ||
                      operation == OPERATION_WRMSR || operation == OPERATION_PORT ||
                      operation == OPERATION_PORT_STRING;
    return is_ordered ? TRAIT_ORDERED : 0;
}

struct instruction x86_summarize(const struct x86_chip *chip, const struct x86_decoded *decoded,
                                 bool is_64_bit)
{
    struct instruction instruction = {.events = EVENT(INSTRUCTIONS), .size = decoded->size};
    if (decoded->opcode >= MAP_0F && (summarize_later(chip, decoded, is_64_bit, &instruction) ||
                                      summarize_vector(chip, decoded, is_64_bit, &instruction))) {
        return instruction;
    }
    if (decoded->in_memory) {
        enum x86_operand_use use = operand_use(decoded, is_64_bit);
        instruction.loads = use == USE_READ || use == USE_MODIFY;
        instruction.stores = use == USE_WRITE || use == USE_MODIFY;
        instruction.traits = use == USE_MODIFY ? TRAIT_MODIFIES : 0;
    }
    apply_rows(decoded, &instruction);
    add_kind(decoded, &instruction);
    if (within(decoded->opcode, 0xd8, 0xdf)) {
        instruction.events |= x87_events(decoded);
        instruction.attributes = x87_attributes(decoded, instruction.events);
    }

    uint8_t nesting = (decoded->immediate >> 16) & 31;
    if (decoded->opcode == 0xc8 && nesting != 0) { /* enter copies the outer frame pointers */
        instruction.loads = (uint8_t)(nesting - 1);
        instruction.stores += nesting;
        instruction.traits |= TRAIT_STEPPED; /* a second try could read what the first has stored */
    }
    if (decoded->opcode == 0xcf && is_64_bit) { /* iret pops SS and RSP too */
        instruction.loads += 2;
    }
    if (decoded->opcode == 0xcf || decoded->opcode == (MAP_0F | 0x07) ||
        decoded->opcode == (MAP_0F | 0x35)) {
        instruction.traits |= TRAIT_RESUMES; /* iret, sysret and sysexit */
    }
    if (is_string(decoded->opcode) && decoded->repeat != 0) {
        instruction.traits |= TRAIT_REPEATS;
        instruction.condition = (uint8_t)(16 * decoded->address_size +
                                          ((decoded->opcode & 1) ? decoded->operand_size : 1));
    }
    if (((decoded->opcode | 1) == 0xa5 || (decoded->opcode | 1) == 0xab) &&
        decoded->repeat == PREFIX_REP && decoded->segment == DS) {
        instruction.traits |= TRAIT_BULK; /* movs and stos */
    }
    if ((instruction.traits & TRAIT_CONDITIONAL) != 0 && decoded->immediate == 0) {
        instruction.traits |= TRAIT_AMBIGUOUS;
    }
    if (decoded->opcode == (MAP_0F | 0x01) && !decoded->in_memory && decoded->group == 7) {
        instruction.traits = 0; /* swapgs is no invlpg */
    }
    if ((decoded->opcode & ~2) == (MAP_0F | 0x20) && decoded->reg == 8) {
        instruction.operation = OPERATION_MOVE_PRIORITY;
        instruction.traits = 0;
    }
    if (is_undefined(chip, decoded)) {
        instruction.operation = OPERATION_UNDEFINED;
        instruction.traits &= (uint16_t) ~(TRAIT_REPEATS | TRAIT_BULK);
    }
    if (instruction.events & EVENT(BRANCHES)) {
        instruction.branch_kind = branch_kind(decoded, &instruction);
        instruction.attributes =
            branch_attributes(decoded, &instruction) |
            (instruction.branch_kind == BRANCH_UNPREDICTED ? PMUSIM_IS_FAR : 0);
    }
    instruction.traits |= (uint16_t)scheduling_traits(decoded, instruction.operation);
    if (instruction.operation != OPERATION_PLAIN) {
        instruction.traits |= TRAIT_HOST;
    }
    return instruction;
}
