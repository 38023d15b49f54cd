#include "cpu/isa/mips/decode.h"

#define OPCODES(first, last) ((UINT64_MAX >> (63 - (last) + (first))) << (first))
#define OPCODE(number) OPCODES(number, number)

#define LOADING (OPCODES(32, 38) | OPCODES(48, 49) | OPCODE(53))
#define STORING (OPCODES(40, 43) | OPCODE(46) | OPCODES(56, 57) | OPCODE(61))
#define FLOATING (OPCODE(17) | OPCODE(19) | OPCODE(49) | OPCODE(53) | OPCODE(57) | OPCODE(61))

enum { COP1_BRANCH = 8, REGIMM_BPOSGE32 = 28, REGIMM_SYNCI = 31 };

bool mips_is_likely(uint32_t word)
{
    uint32_t opcode = field_opcode(word);
    return opcode >= OPCODE_BEQL ||
           ((opcode == OPCODE_REGIMM || opcode == OPCODE_COP1) && bit(word, 17));
}

static void give_to_core(struct instruction *instruction, enum mips_operation operation)
{
    instruction->traits |= TRAIT_HOST;
    instruction->operation = (uint8_t)operation;
}

static void make_jump(struct instruction *instruction, pmusim_event_set events, uint8_t kind)
{
    bool is_call = (events & EVENT(CALLS)) != 0;
    instruction->events |= EVENT(BRANCHES) | events;
    instruction->attributes = (kind & BRANCH_RETURN)     ? 0
                              : (kind & BRANCH_INDIRECT) ? PMUSIM_IS_INDIRECT
                                                         : PMUSIM_IS_DIRECT;
    instruction->traits |= TRAIT_DELAYED;
    instruction->operation = MIPS_BRANCH;
    instruction->branch_kind = kind | (is_call ? BRANCH_CALL : 0);
}

enum outcome { SOMETIMES, ALWAYS, NEVER };

static void make_branch(struct instruction *instruction, uint32_t word, enum outcome outcome,
                        bool links)
{
    bool is_likely = mips_is_likely(word);
    bool is_hinted = is_likely || bit(word, 15);
    make_jump(instruction, links ? EVENT(CALLS) : 0,
              outcome == ALWAYS ? 0 : BRANCH_CONDITIONAL | (is_hinted ? BRANCH_HINTED_TAKEN : 0));
    if (outcome != ALWAYS) {
        instruction->attributes |= PMUSIM_IS_CONDITIONAL;
        instruction->traits |= TRAIT_CONDITIONAL;
        /* Where the block goes next would not tell all that has happened. */
        if (is_likely || links || outcome == NEVER || field_offset(word) == 1) {
            instruction->traits |= TRAIT_HOST;
        }
    }
}

/* beq, bne, blez, bgtz, and their likely forms. */
static void decode_comparison(struct instruction *instruction, uint32_t word)
{
    uint32_t other = bit(word, 27) ? 0 : field_rt(word);
    enum outcome if_equal = bit(word, 26) ? NEVER : ALWAYS;
    make_branch(instruction, word, field_rs(word) == other ? if_equal : SOMETIMES, false);
    /* Unicorn does not take blez or bgtz with a second register for what the chip does. */
    instruction->traits |= other != field_rt(word) ? TRAIT_HOST : 0;
}

static void decode_regimm(struct instruction *instruction, uint32_t word)
{
    uint32_t form = field_rt(word);
    if ((form & 0x0c) == 0) {
        enum outcome if_zero = bit(form, 0) ? ALWAYS : NEVER;
        make_branch(instruction, word, field_rs(word) == 0 ? if_zero : SOMETIMES, bit(form, 4));
    } else if (form == REGIMM_BPOSGE32) {
        make_branch(instruction, word, SOMETIMES, false);
        instruction->traits |= TRAIT_HOST;
    } else if (form == REGIMM_SYNCI) {
        give_to_core(instruction, MIPS_SYNCI);
        instruction->traits |= TRAIT_MAINTAINS;
    }
}

static void decode_register_jump(struct instruction *instruction, uint32_t word)
{
    bool links = bit(word, 0) && field_rd(word) != 0;
    if (!links && field_rs(word) == REGISTER_RA) {
        make_jump(instruction, EVENT(RETURNS), BRANCH_INDIRECT | BRANCH_RETURN);
    } else {
        make_jump(instruction, EVENT(INDIRECT_JUMPS) | (links ? EVENT(CALLS) : 0), BRANCH_INDIRECT);
    }
    bool has_strange_hint = bits(word, 9, 6) != 0;
    if (has_strange_hint || (links && field_rd(word) == field_rs(word))) {
        instruction->traits |= TRAIT_HOST;
    }
}

static void decode_special(struct instruction *instruction, uint32_t word)
{
    switch (field_function(word)) {
    case 0x08: /* jr */
    case 0x09: /* jalr */
        decode_register_jump(instruction, word);
        break;
    case 0x0c:
        give_to_core(instruction, MIPS_SYSCALL);
        break;
    case 0x0d:
        give_to_core(instruction, MIPS_BREAK);
        break;
    case 0x18: /* mult */
    case 0x19: /* multu */
        instruction->events |= EVENT(MULTIPLIES);
        break;
    case 0x1a: /* div */
    case 0x1b: /* divu */
        instruction->events |= EVENT(DIVIDES);
        break;
    default:
        break;
    }
}

static void decode_others(struct instruction *instruction, uint32_t word)
{
    uint32_t function = field_function(word);
    switch (field_opcode(word)) {
    case OPCODE_COP0:
        give_to_core(instruction, MIPS_COP0);
        /* tlbwi and tlbwr */
        instruction->traits |= bit(word, 25) && (function & ~4U) == 2 ? TRAIT_REMAPS : 0;
        break;
    case OPCODE_COP1:
        if (field_rs(word) == COP1_BRANCH) {
            make_branch(instruction, word, SOMETIMES, false);
        }
        break;
    case OPCODE_COP1X:
        instruction->loads = function < 0x08;
        instruction->stores = function >= 0x08 && function < 0x0f;
        instruction->events |= function == 0x0f ? EVENT(PREFETCHES) : 0;
        break;
    case OPCODE_SPECIAL2:
        instruction->events |= function <= 0x05 ? EVENT(MULTIPLIES) : 0;
        if (function == 0x3f) {
            give_to_core(instruction, MIPS_SDBBP);
        }
        break;
    case OPCODE_SPECIAL3:
        instruction->loads = function == 0x0a; /* the DSP extension's indexed ones */
        if (function == 0x3b) {
            give_to_core(instruction, MIPS_RDHWR);
        } else if (function == 0x08 || function == 0x09) {
            give_to_core(instruction, function == 0x08 ? MIPS_FORK : MIPS_YIELD);
        }
        break;
    case OPCODE_CACHE:
        give_to_core(instruction, MIPS_CACHE);
        instruction->traits |= TRAIT_MAINTAINS;
        break;
    case OPCODE_LL:
        give_to_core(instruction, MIPS_LL);
        break;
    case OPCODE_SC:
        give_to_core(instruction, MIPS_SC);
        instruction->events |= EVENT(STORE_CONDITIONALS);
        break;
    case OPCODE_PREF:
        instruction->events |= EVENT(PREFETCHES);
        break;
    default:
        break;
    }
}

/* Whether it computes or loads a value, and has $0 as its destination. That covers nop, ssnop and
 * ehb, which are shifts. */
static bool discards_its_result(uint32_t word)
{
    /* By function: shifts, conditional moves, mfhi, mflo, arithmetic, logic and comparisons. */
    const uint64_t special = OPCODES(0, 4) | OPCODES(6, 7) | OPCODES(10, 11) | OPCODE(16) |
                             OPCODE(18) | OPCODES(32, 39) | OPCODES(42, 43);
    uint32_t function = field_function(word);
    switch (field_opcode(word)) {
    case OPCODE_SPECIAL:
        return field_rd(word) == 0 && (special >> function & 1);
    case OPCODE_SPECIAL2: /* mul; and clz and clo, which name their destination twice */
        return field_rd(word) == 0 &&
               (function == 2 || (function / 2 == 16 && field_rt(word) == 0));
    case OPCODE_SPECIAL3: /* ext and ins; and wsbh, seb and seh */
        return function == 0 || function == 4 ? field_rt(word) == 0
                                              : function == 0x20 && field_rd(word) == 0;
    default:
        return field_rt(word) == 0 &&
               ((OPCODES(8, 15) | OPCODES(32, 38)) >> field_opcode(word) & 1);
    }
}

struct instruction mips_decode(uint32_t word)
{
    enum { ERET = 0x42000018 };
    uint32_t opcode = field_opcode(word);
    struct instruction instruction = {
        .events = (FLOATING >> opcode & 1) ? EVENT(FLOAT_OPERATIONS) : EVENT(INTEGER_INSTRUCTIONS),
        .size = MIPS_INSTRUCTION_BYTES,
        .loads = LOADING >> opcode & 1,
        .stores = STORING >> opcode & 1,
    };
    if (opcode == OPCODE_SPECIAL) {
        decode_special(&instruction, word);
    } else if (opcode == OPCODE_REGIMM) {
        decode_regimm(&instruction, word);
    } else if (opcode <= OPCODE_JAL) {
        make_jump(&instruction, EVENT(DIRECT_BRANCHES) | (opcode == OPCODE_JAL ? EVENT(CALLS) : 0),
                  0);
    } else if (opcode <= OPCODE_BGTZ || (opcode >= OPCODE_BEQL && opcode <= OPCODE_BGTZL)) {
        decode_comparison(&instruction, word);
    } else {
        decode_others(&instruction, word);
    }
    instruction.events |= discards_its_result(word) ? EVENT(NO_OPERATIONS) : 0;
    if (instruction.loads + instruction.stores != 0) {
        instruction.events &= ~EVENT(FLOAT_OPERATIONS);
    }
    instruction.traits |= word == ERET ? TRAIT_RESUMES : 0;
    return instruction;
}
