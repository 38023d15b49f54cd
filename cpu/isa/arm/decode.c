#include "cpu/isa/arm/decode.h"

#include "cpu/isa/arm/arm.h"

enum { BRANCH_TO_NEXT = 0xffffff, MOVE_LR_TO_PC = 0x01a0f00e };

static bool matches(uint32_t word, uint32_t mask, uint32_t pattern)
{
    return (word & mask) == pattern;
}

static struct instruction for_core(enum arm_operation operation)
{
    return (struct instruction){.traits = TRAIT_HOST, .operation = (uint8_t)operation};
}

static struct instruction jump(pmusim_event_set events)
{
    uint8_t kind = (events & EVENT(DIRECT_BRANCHES)) ? 0 : BRANCH_INDIRECT;
    kind |= (events & EVENT(CALLS)) ? BRANCH_CALL : 0;
    kind |= (events & EVENT(RETURNS)) ? BRANCH_RETURN : 0;
    pmusim_attributes attributes = (events & EVENT(DIRECT_BRANCHES)) ? PMUSIM_IS_DIRECT
                                   : (events & EVENT(RETURNS))       ? 0
                                                                     : PMUSIM_IS_INDIRECT;
    return (struct instruction){
        .events = EVENT(BRANCHES) | events, .attributes = attributes, .branch_kind = kind};
}

static struct instruction exception_return(enum arm_operation operation, uint8_t loads)
{
    struct instruction instruction = for_core(operation);
    instruction.events = EVENT(BRANCHES) | EVENT(EXCEPTION_RETURNS);
    instruction.branch_kind = BRANCH_UNPREDICTED;
    instruction.traits |= TRAIT_RESUMES;
    instruction.loads = loads;
    return instruction;
}

/* An instruction counts as one access, however many registers it moves. */
static struct instruction transfer(struct instruction instruction, bool is_load)
{
    instruction.loads = is_load;
    instruction.stores = !is_load;
    return instruction;
}

static const struct instruction ordinary;

static struct instruction decode_without_condition(uint32_t word)
{
    if (matches(word, 0x0ff00000, 0x01000000)) {
        return for_core(bit(word, 16) ? ARM_SETEND : ARM_CPS);
    }
    if (matches(word, 0x0f100000, 0x04000000)) { /* NEON's structures */
        return transfer(ordinary, bit(word, 21));
    }
    if (matches(word, 0x0e500000, 0x08400000)) {
        return transfer(for_core(ARM_SRS), false);
    }
    if (matches(word, 0x0e500000, 0x08100000)) {
        return exception_return(ARM_RFE, 1);
    }
    return bits(word, 27, 25) == 5 ? jump(EVENT(DIRECT_BRANCHES) | EVENT(CALLS)) : ordinary;
}

/* Multiplies, exclusive accesses, and halfwords and doublewords. */
static struct instruction decode_extra(uint32_t word)
{
    uint32_t form = bits(word, 6, 5);
    if (form != 0) {
        return transfer(ordinary, bit(word, 20) || form == 2);
    }
    if (!bit(word, 24)) {
        return ordinary;
    }
    const struct instruction exclusive = {.traits = bit(word, 20) ? 0 : TRAIT_EXCLUSIVE};
    return bit(word, 23) ? transfer(exclusive, bit(word, 20))
                         : (struct instruction){.loads = 1, .stores = 1};
}

static struct instruction decode_miscellaneous(uint32_t word)
{
    enum { YIELD = 1, WFI = 3 };
    uint32_t group = bits(word, 22, 21);
    if (bit(word, 25)) {
        if (group == 1 && bits(word, 19, 16) == 0) {
            return bits(word, 7, 0) - YIELD <= WFI - YIELD ? for_core(ARM_HINT) : ordinary;
        }
        return bit(word, 21) ? for_core(ARM_MSR) : ordinary;
    }
    switch (bits(word, 7, 4)) {
    case 0:
        return for_core(bit(word, 9) ? ARM_UNDEFINED : bit(word, 21) ? ARM_MSR : ARM_MRS);
    case 1: /* bx */
        return group == 1 ? jump(bits(word, 3, 0) == ARM_LR ? EVENT(RETURNS) : 0) : ordinary;
    case 2: /* bxj */
        return jump(0);
    case 3: /* blx */
        return jump(EVENT(CALLS));
    case 6:
    case 7:
        return for_core(group == 1 && bit(word, 4) ? ARM_BKPT : ARM_UNDEFINED);
    default:
        return ordinary;
    }
}

static struct instruction decode_data_processing(uint32_t word)
{
    bool is_test = bits(word, 24, 23) == 2;
    if (matches(word, 0x02000090, 0x00000090)) {
        return decode_extra(word);
    }
    if (is_test && !bit(word, 20)) {
        return decode_miscellaneous(word);
    }
    if (is_test || bits(word, 15, 12) != ARM_PC) {
        return ordinary;
    }
    return bit(word, 20) ? exception_return(ARM_COMPUTED_RETURN, 0)
                         : jump(bits(word, 27, 0) == MOVE_LR_TO_PC ? EVENT(RETURNS) : 0);
}

static struct instruction decode_word_transfer(uint32_t word)
{
    if (bit(word, 25) && bit(word, 4)) { /* the media instructions */
        return ordinary;
    }
    bool jumps = bit(word, 20) && bits(word, 15, 12) == ARM_PC;
    return transfer(jumps ? jump(bits(word, 19, 16) == ARM_SP ? EVENT(RETURNS) : 0) : ordinary,
                    bit(word, 20));
}

static struct instruction decode_multiple_transfer(uint32_t word)
{
    bool jumps = bit(word, 20) && bit(word, ARM_PC);
    if (bit(word, 22)) {
        return jumps ? exception_return(ARM_BANKED_TRANSFER, 1)
                     : transfer(for_core(ARM_BANKED_TRANSFER), bit(word, 20));
    }
    return transfer(jumps ? jump(EVENT(RETURNS)) : ordinary, bit(word, 20));
}

static struct instruction decode_system_register(uint32_t word)
{
    enum { CACHE_OPERATIONS = 7, TLB_OPERATIONS = 8 };
    struct instruction instruction = for_core(ARM_CP15);
    if (!bit(word, 20)) {
        instruction.traits |= bits(word, 19, 16) == CACHE_OPERATIONS ? TRAIT_MAINTAINS : 0;
        instruction.traits |= bits(word, 19, 16) == TLB_OPERATIONS ? TRAIT_REMAPS : 0;
        instruction.events = matches(word, 0x00ef00ef, 0x000d0020) ? EVENT(CONTEXT_WRITES) : 0;
    }
    return instruction;
}

static struct instruction decode_coprocessor(uint32_t word)
{
    if (bits(word, 27, 24) == 0xf) {
        return for_core(ARM_SVC);
    }
    if (bits(word, 11, 9) == 5) { /* VFP and NEON */
        return bit(word, 25) || bits(word, 24, 21) == 2 ? ordinary
                                                        : transfer(ordinary, bit(word, 20));
    }
    if (matches(word, 0x0fff0fff, 0x0e100e10) && bits(word, 15, 12) != 15) { /* DBGDIDR */
        return for_core(ARM_CP15);
    }
    return matches(word, 0x0f000f10, 0x0e000f10) ? decode_system_register(word)
                                                 : for_core(ARM_UNDEFINED);
}

static struct instruction decode_with_condition(uint32_t word)
{
    switch (bits(word, 27, 26)) {
    case 0:
        return decode_data_processing(word);
    case 1:
        return decode_word_transfer(word);
    case 2:
        return bit(word, 25) ? jump(EVENT(DIRECT_BRANCHES) | (bit(word, 24) ? EVENT(CALLS) : 0))
                             : decode_multiple_transfer(word);
    default:
        return decode_coprocessor(word);
    }
}

struct instruction arm_decode(uint32_t word, bool is_conditional)
{
    uint32_t condition = word >> 28;
    struct instruction instruction =
        condition == CONDITION_NONE ? decode_without_condition(word) : decode_with_condition(word);
    instruction.size = sizeof word;
    instruction.condition = (uint8_t)(condition << 4);
    if (!is_conditional && condition >= CONDITION_ALWAYS) {
        return instruction;
    }

    bool is_branch = (instruction.events & EVENT(BRANCHES)) != 0;
    bool is_direct = (instruction.events & EVENT(DIRECT_BRANCHES)) != 0;
    if (is_branch) {
        instruction.traits |= TRAIT_CONDITIONAL;
        instruction.attributes |= PMUSIM_IS_CONDITIONAL;
    }
    if (is_branch && instruction.branch_kind != BRANCH_UNPREDICTED) {
        instruction.branch_kind |=
            BRANCH_CONDITIONAL | (is_direct && bit(word, 23) ? BRANCH_HINTED_TAKEN : 0);
    }
    /* The plainest branch shows by where it goes whether its condition held. */
    bool is_plain =
        is_direct && !(instruction.events & EVENT(CALLS)) && bits(word, 23, 0) != BRANCH_TO_NEXT;
    if ((is_branch && !is_plain) || (instruction.loads | instruction.stores) != 0) {
        instruction.traits |= TRAIT_PREDICATED;
    }
    return instruction;
}
