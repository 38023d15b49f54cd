#include "cpu/isa/aarch64/decode.h"

#include "cpu/isa/aarch64/system_registers.h"

static bool matches(uint32_t word, uint32_t mask, uint32_t pattern)
{
    return (word & mask) == pattern;
}

static struct instruction translated(enum aarch64_translation operation)
{
    return (struct instruction){.operation = (uint8_t)operation};
}

static struct instruction for_core(enum aarch64_operation operation)
{
    return (struct instruction){.traits = TRAIT_HOST, .operation = (uint8_t)operation};
}

/* Branches. */

static struct instruction jump(pmusim_event_set events, pmusim_attributes attributes, uint8_t kind)
{
    return (struct instruction){
        .events = EVENT(BRANCHES) | events, .attributes = attributes, .branch_kind = kind};
}

static struct instruction direct_jump(bool is_call)
{
    return jump(EVENT(DIRECT_BRANCHES) | (is_call ? EVENT(CALLS) : 0), PMUSIM_IS_DIRECT,
                is_call ? BRANCH_CALL : 0);
}

/* Its offset, in instructions, lies from bit 5 up to `top`. */
static struct instruction conditional_jump(uint32_t word, enum aarch64_translation operation,
                                           uint32_t top)
{
    struct instruction instruction = direct_jump(false);
    instruction.operation = (uint8_t)operation;
    instruction.traits = TRAIT_CONDITIONAL | (bits(word, top, 5) == 1 ? TRAIT_AMBIGUOUS : 0);
    instruction.attributes |= PMUSIM_IS_CONDITIONAL;
    instruction.branch_kind = BRANCH_CONDITIONAL | (bit(word, top) ? BRANCH_HINTED_TAKEN : 0);
    return instruction;
}

static struct instruction decode_register_branch(uint32_t word)
{
    switch (word & ~(31U << 5)) {
    case 0xd61f0000:
        return jump(0, PMUSIM_IS_INDIRECT, BRANCH_INDIRECT);
    case 0xd63f0000:
        return jump(EVENT(CALLS), PMUSIM_IS_INDIRECT, BRANCH_INDIRECT | BRANCH_CALL);
    case 0xd65f0000:
        return jump(EVENT(RETURNS), 0, BRANCH_INDIRECT | BRANCH_RETURN);
    default:
        break;
    }
    struct instruction eret = jump(EVENT(EXCEPTION_RETURNS), 0, BRANCH_UNPREDICTED);
    eret.traits = TRAIT_HOST | TRAIT_RESUMES;
    eret.operation = A64_ERET;
    return word == 0xd69f03e0 ? eret : for_core(A64_UNDEFINED);
}

/* System instructions. */

static struct instruction write_daif(void)
{
    return (struct instruction){.traits = TRAIT_MASKING, .operation = A64_WRITE_DAIF};
}

static struct instruction decode_without_register(uint32_t word, uint32_t mode)
{
    enum { YIELD = 1, WFE, WFI };
    enum { CLREX = 2, DSB = 4, ISB = 6 };
    uint32_t operation = bits(word, 7, 5);
    if (matches(word, 0x0007f01f, 0x0003201f)) { /* hints */
        uint32_t hint = bits(word, 11, 5);
        struct instruction instruction = translated(A64_NOTHING);
        instruction.traits = hint == YIELD || hint == WFE ? TRAIT_YIELDS : 0;
        return hint == WFI ? for_core(A64_WFI) : instruction;
    }
    if (matches(word, 0x0007f01f, 0x0003301f)) { /* barriers */
        return operation == CLREX                     ? translated(A64_ORDINARY)
               : operation >= DSB && operation <= ISB ? translated(A64_NOTHING)
                                                      : for_core(A64_UNDEFINED);
    }
    if (matches(word, 0x0007f0df, 0x000340df) && (mode & AARCH64_MODE_PRIVILEGED)) {
        return write_daif();
    }
    return for_core(matches(word, 0x0000f01f, 0x0000401f) ? A64_WRITE_PSTATE : A64_UNDEFINED);
}

static struct instruction decode_system_operation(uint32_t word, uint32_t mode)
{
    const struct system_operation *operation = system_operation_at(system_address(word));
    if (operation == NULL) {
        return for_core(A64_UNDEFINED);
    }
    if (operation->kind == OPERATION_ZERO) {
        return (mode & AARCH64_MODE_ZVA_TRAPS)
                   ? for_core(A64_SYSTEM_OPERATION)
                   : (struct instruction){.stores = 1, .operation = A64_ZERO_BLOCK};
    }
    bool needs_no_check =
        matches(mode, AARCH64_MODE_PRIVILEGED | AARCH64_MODE_GUARDED, AARCH64_MODE_PRIVILEGED) &&
        least_level(system_address(word)) < 2 && operation->kind != OPERATION_TRANSLATE;
    struct instruction instruction =
        needs_no_check ? translated(A64_NOTHING) : for_core(A64_SYSTEM_OPERATION);
    instruction.traits |= operation->kind == OPERATION_TLB ? TRAIT_REMAPS
                          : operation->caches != 0         ? TRAIT_MAINTAINS
                                                           : 0;
    return instruction;
}

/* Whether generated code can do a move to or from this register without any check. */
static bool is_plain(enum system_word number, bool reads, uint32_t mode)
{
    uint32_t rules = system_registers[number].rules;
    if (!(rules & (reads ? READ_INLINE : WRITE_INLINE)) || (mode & AARCH64_MODE_GUARDED)) {
        return false;
    }
    if (!(mode & AARCH64_MODE_PRIVILEGED)) {
        return (rules & (reads ? USER_READS : USER_WRITES)) != 0;
    }
    return number != SP_EL0 || (mode & AARCH64_MODE_OWN_STACK);
}

static struct instruction decode_system_register(uint32_t word, uint32_t mode)
{
    uint32_t address = system_address(word);
    bool reads = bit(word, 21);
    enum system_word number = system_word_at(address);
    if (address == ADDRESS_NZCV || address == ADDRESS_FPCR || address == ADDRESS_FPSR) {
        return translated(address == ADDRESS_NZCV ? A64_USES_FLAGS : A64_ORDINARY);
    }
    if (number == DAIF && !reads && (mode & AARCH64_MODE_PRIVILEGED)) {
        return write_daif();
    }
    struct instruction instruction = for_core(A64_SYSTEM_REGISTER);
    if (number != SYSTEM_WORD_END && is_plain(number, reads, mode)) {
        instruction = translated(reads ? A64_READ_WORD : A64_WRITE_WORD);
    }
    instruction.condition = (uint8_t)number;
    instruction.events = number == CONTEXTIDR_EL1 && !reads ? EVENT(CONTEXT_WRITES) : 0;
    instruction.traits |=
        is_timer_register(address) || is_gic_register(address) ? TRAIT_ORDERED : 0;
    return instruction;
}

static struct instruction decode_system(uint32_t word, uint32_t mode)
{
    if (bit(word, 20)) {
        return decode_system_register(word, mode);
    }
    return bit(word, 21)   ? for_core(A64_UNDEFINED)
           : bit(word, 19) ? decode_system_operation(word, mode)
                           : decode_without_register(word, mode);
}

static struct instruction decode_control(uint32_t word, uint32_t mode)
{
    if (matches(word, 0x7c000000, 0x14000000)) {
        return direct_jump(bit(word, 31));
    }
    if (matches(word, 0x7c000000, 0x34000000)) {
        return bit(word, 25) ? conditional_jump(word, A64_BRANCH_ON_BIT, 18)
                             : conditional_jump(word, A64_BRANCH_ON_ZERO, 23);
    }
    if (matches(word, 0xff000010, 0x54000000)) {
        return bits(word, 3, 1) == 7 ? direct_jump(false)
                                     : conditional_jump(word, A64_BRANCH_ON_FLAGS, 23);
    }
    if (matches(word, 0xff000000, 0xd4000000)) {
        struct instruction instruction = for_core(A64_EXCEPTION);
        instruction.events = matches(word, 0x00e0001f, 1) ? EVENT(SYSTEM_CALLS) : 0;
        instruction.traits |= instruction.events == 0 ? TRAIT_ORDERED : 0; /* the firmware's */
        return instruction;
    }
    return matches(word, 0xffc00000, 0xd5000000) ? decode_system(word, mode)
                                                 : decode_register_branch(word);
}

/* An instruction counts as one access, however many registers it moves. */

static struct instruction transfer(bool is_load)
{
    return (struct instruction){.loads = is_load, .stores = !is_load};
}

static struct instruction atomic(enum aarch64_translation operation)
{
    return (struct instruction){
        .traits = TRAIT_MODIFIES, .loads = 1, .stores = 1, .operation = (uint8_t)operation};
}

static struct instruction decode_exclusive(uint32_t word)
{
    if (bit(word, 21) && (bit(word, 23) || !bit(word, 31))) { /* cas and casp */
        return atomic(bit(word, 23) ? A64_ORDINARY : A64_STORES_TWICE);
    }
    struct instruction instruction = transfer(bit(word, 22));
    if (!bit(word, 22) && !bit(word, 23)) {
        instruction.traits = TRAIT_EXCLUSIVE;
        instruction.events = EVENT(STORE_CONDITIONALS);
    }
    return instruction;
}

static struct instruction decode_single(uint32_t word, bool has_atomics)
{
    enum { LDSMAX = 4, LDSMIN = 5, LDAPR = 12 };
    bool is_vector = bit(word, 26);
    if (matches(word, 0x01200c00, 0x00200000)) {
        uint32_t operation = bits(word, 15, 12);
        bool is_signed = (operation == LDSMAX || operation == LDSMIN) && has_atomics && !is_vector;
        return operation == LDAPR ? transfer(true)
                                  : atomic(is_signed ? A64_SIGNED_EXTREME : A64_ORDINARY);
    }
    if (matches(word, 0xc4c00000, 0xc0800000)) { /* prfm */
        return translated(A64_ORDINARY);
    }
    return transfer(is_vector ? bit(word, 22) : bits(word, 23, 22) != 0);
}

static struct instruction decode_access(uint32_t word, bool has_atomics)
{
    switch (bits(word, 29, 28)) {
    case 0:
        return bit(word, 26) ? transfer(bit(word, 22)) : decode_exclusive(word);
    case 1: /* from a literal */
        return matches(word, 0xc4000000, 0xc0000000) ? translated(A64_ORDINARY) : transfer(true);
    case 2: /* a pair */
        return transfer(bit(word, 22));
    default:
        return decode_single(word, has_atomics);
    }
}

/* The translator has to know of every instruction that reads or writes the flags. One that may be
 * undefined or trap cannot be said to replace them. */
static enum aarch64_translation use_of_flags(uint32_t word)
{
    bool has_bad_shift = !bit(word, 31) && bit(word, 15);
    if (matches(word, 0x3f800000, 0x31000000)) { /* adds and subs, with an immediate */
        return bit(word, 30) ? A64_SUBTRACT : A64_REPLACES_FLAGS;
    }
    if (matches(word, 0x3f200000, 0x2b000000) && bits(word, 23, 22) != 3 && !has_bad_shift) {
        return bit(word, 30) ? A64_SUBTRACT : A64_REPLACES_FLAGS;
    }
    if (matches(word, 0x3fe00000, 0x2b200000) && bits(word, 12, 10) <= 4) { /* extended */
        return A64_REPLACES_FLAGS;
    }
    if (matches(word, 0x7f000000, 0x6a000000) && !has_bad_shift) { /* ands and bics */
        return A64_REPLACES_FLAGS;
    }
    if (matches(word, 0x7f800000, 0x72000000)) { /* ands, with an immediate that may be invalid */
        uint32_t size_bits = bits(word, 22, 22) << 6 | bits(~word, 15, 10);
        bool is_valid = (size_bits & (size_bits - 1)) != 0 && (bit(word, 31) || !bit(word, 22));
        return is_valid ? A64_REPLACES_FLAGS : A64_ORDINARY;
    }
    if (matches(word, 0x3fe00800, 0x1a800000)) {
        return A64_SELECT;
    }
    bool uses_flags = matches(word, 0x1fa00000, 0x1a000000) || /* adc, sbc, ccmn and ccmp */
                      matches(word, 0x5f200400, 0x1e200400) || /* fccmp and fcsel */
                      matches(word, 0x5f203c00, 0x1e202000);   /* fcmp */
    return uses_flags ? A64_USES_FLAGS : A64_ORDINARY;
}

/* Unicorn ends the process at these gaps among the half-precision instructions. */
static bool is_half_precision_gap(uint32_t word)
{
    /* A bit for each opcode, by bit 29 and bit 23. */
    static const uint8_t with_three[2][2] = {{0xdf, 0xc7}, {0xfd, 0x75}};
    static const uint32_t with_two[2][2][2] = {
        {{0x3f000000, 0x2f00f000}, {0x3f000000, 0xae00b000}}, /* vectors */
        {{0x3c000000, 0xac007000}, {0x3c000000, 0x2c003000}}, /* scalars */
    };
    if (matches(word, 0x9f60c400, 0x0e400400)) {
        return !bit(with_three[bit(word, 29)][bit(word, 23)], bits(word, 13, 11));
    }
    bool is_plain_float = bit(word, 28) && !bit(word, 30);
    return matches(word, 0x8f7e0c00, 0x0e780800) && !is_plain_float &&
           !bit(with_two[bit(word, 28)][bit(word, 29)][bit(word, 23)], bits(word, 16, 12));
}

struct instruction aarch64_decode(uint32_t word, uint32_t mode, bool has_atomics)
{
    struct instruction instruction =
        matches(word, 0x1c000000, 0x14000000)   ? decode_control(word, mode)
        : matches(word, 0x0a000000, 0x08000000) ? decode_access(word, has_atomics)
        : is_half_precision_gap(word)           ? for_core(A64_UNDEFINED)
                                                : translated(use_of_flags(word));
    instruction.size = sizeof word;
    if ((mode & AARCH64_MODE_CHECKS) && instruction.loads + instruction.stores != 0) {
        instruction.traits |= TRAIT_CHECKED;
    }
    return instruction;
}
