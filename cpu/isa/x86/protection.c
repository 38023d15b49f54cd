/* The checks that Unicorn does not make: segments' limits and types, the alignment check, canonical
 * addresses, and UMIP.
 *
 * An instruction that could fail one of them is translated with TRAIT_CHECKED, so that it is
 * stepped and C code sees its accesses. Bits of the mode say which segments are not flat, so the
 * code of a guest whose segments are has no such instruction. A non-canonical address never is in a
 * TLB. */
#include "cpu/isa/x86/cpu.h"

static bool is_flat(const struct x86_segment *segment)
{
    const uint32_t plain = DESCRIPTOR_PRESENT | DESCRIPTOR_WRITABLE;
    return segment->limit == UINT32_MAX &&
           (segment->flags & (plain | DESCRIPTOR_CODE | DESCRIPTOR_EXPANDS_DOWN)) == plain;
}

void x86_review_segments(struct x86_cpu *cpu)
{
    struct x86_registers *regs = cpu->regs;
    const struct x86_segment *segments = regs->segments;
    regs->mode &= ~(MODE_CHECKS_CS | MODE_CHECKS_DATA | MODE_CHECKS_FS | MODE_CHECKS_GS);
    if ((regs->mode & MODE_CODE_64) == 0) {
        bool are_flat = is_flat(&segments[DS]) && is_flat(&segments[ES]) && is_flat(&segments[SS]);
        regs->mode |= (segments[CS].limit == UINT32_MAX ? 0 : MODE_CHECKS_CS) |
                      (are_flat ? 0 : MODE_CHECKS_DATA) |
                      (is_flat(&segments[FS]) ? 0 : MODE_CHECKS_FS) |
                      (is_flat(&segments[GS]) ? 0 : MODE_CHECKS_GS);
    }
}

/* sldt, str, sgdt, sidt and smsw */
static bool reads_system_register(const struct x86_decoded *decoded)
{
    if (decoded->opcode == (MAP_0F | 0x01)) {
        return decoded->group == 4 || (decoded->group <= 1 && decoded->in_memory);
    }
    return decoded->opcode == MAP_0F && decoded->group <= 1;
}

bool x86_needs_checks(const struct x86_cpu *cpu, const struct x86_decoded *decoded,
                      bool has_accesses)
{
    uint32_t mode = cpu->regs->mode;
    if ((mode & MODE_CHECKS_CS) || decoded->opcode == (MAP_0F | 0x22) || decoded->opcode == 0xc8 ||
        reads_system_register(decoded)) {
        return true;
    }
    uint32_t segments = MODE_CHECKS_DATA | (decoded->segment == FS ? MODE_CHECKS_FS : 0) |
                        (decoded->segment == GS ? MODE_CHECKS_GS : 0);
    return has_accesses &&
           ((mode & segments) || (decoded->segment == CS && !(mode & MODE_CODE_64)) ||
            ((cpu->regs->flags & FLAG_AC) && x86_cpl(cpu) == 3));
}

bool x86_segment_allows(const struct x86_cpu *cpu, const struct x86_segment *segment,
                        uint32_t offset, uint32_t size, bool is_store)
{
    uint32_t flags = segment->flags;
    uint64_t last = (uint64_t)offset + size - 1;
    bool is_code = (flags & DESCRIPTOR_CODE) != 0;
    if ((flags & DESCRIPTOR_PRESENT) == 0) { /* it was loaded with a null selector */
        return x86_has_real_addresses(cpu) && last <= UINT16_MAX;
    }
    bool is_permitted =
        (flags & DESCRIPTOR_WRITABLE) ? !is_code || !is_store : !is_code && !is_store;
    if (!is_permitted && !x86_has_real_addresses(cpu)) {
        return false;
    }
    if (!is_code && (flags & DESCRIPTOR_EXPANDS_DOWN)) {
        return offset > segment->limit &&
               last <= ((flags & DESCRIPTOR_BIG) ? UINT32_MAX : UINT16_MAX);
    }
    return last <= segment->limit || segment->limit == UINT32_MAX;
}

static bool spans_canonical(uint64_t linear, uint32_t size)
{
    return x86_is_canonical(linear) && x86_is_canonical(linear + size - 1);
}

bool x86_check_operand(struct x86_cpu *cpu, enum x86_segment_register number, uint64_t linear,
                       uint32_t size, uint32_t alignment, bool is_store)
{
    const struct x86_registers *regs = cpu->regs;
    const struct x86_segment *segment = &regs->segments[number];
    if ((regs->mode & MODE_CODE_64)
            ? !spans_canonical(linear, size)
            : !x86_segment_allows(cpu, segment, (uint32_t)(linear - segment->base), size,
                                  is_store)) {
        return x86_fault(cpu, number == SS ? VECTOR_SS : VECTOR_GP, 0);
    }
    return linear % alignment == 0 || x86_cpl(cpu) != 3 || (regs->flags & FLAG_AC) == 0 ||
           (regs->cr[0] & CR0_AM) == 0 || x86_fault(cpu, VECTOR_AC, 0);
}

/* The segment of an instruction's access, after `earlier` others. */
static enum x86_segment_register segment_of(const struct x86_decoded *decoded, bool is_store,
                                            uint32_t earlier)
{
    enum x86_segment_register named = decoded->segment;
    switch (decoded->opcode | 1) {
    case 0x8f: /* pop, and the move to a segment register */
        return is_store || decoded->opcode == 0x8e ? named : SS;
    case 0xa1: /* mov */
    case 0xa3:
    case 0xad: /* lods */
    case 0xd7: /* xlat */
        return named;
    case 0xa5: /* movs */
        return is_store ? ES : named;
    case 0xa7: /* cmps */
        return earlier % 2 == 0 ? ES : named;
    case 0xab: /* stos */
    case 0xaf: /* scas */
        return ES;
    case 0xff: /* call and push */
        return is_store && decoded->group >= 2 ? SS : named;
    default:
        return decoded->use == USE_NO_MODRM ? SS : named;
    }
}

/* vmaskmov and the gathers are exempt, and maskmovq is taken to be. */
static bool is_masked(const struct x86_decoded *decoded)
{
    return decoded->opcode == (MAP_0F | 0xf7) || (decoded->opcode & ~3) == (MAP_0F38 | 0x2c) ||
           (decoded->opcode >= (MAP_0F38 | 0x8c) && decoded->opcode <= (MAP_0F38 | 0x93));
}

/* Vectors of 16 bytes or more are exempt, and the x87's images need only their fields' alignment.
 */
static uint32_t alignment_of(const struct x86_decoded *decoded, uint32_t size)
{
    bool is_image = (decoded->opcode | 4) == 0xdd && (decoded->group | 2) == 6;
    return is_image                           ? (decoded->operand_size == 2 ? 2 : 4)
           : size <= 8 && !is_masked(decoded) ? size
                                              : 1;
}

bool x86_check_access(struct engine *engine, const struct access *access, bool is_store)
{
    struct x86_cpu *cpu = x86_of(engine);
    uint32_t watchpoints = x86_has_breakpoints(cpu)
                               ? x86_find_watchpoints(cpu, access->address, access->size, is_store)
                               : 0;
    bool is_stray =
        (cpu->regs->mode & MODE_CODE_64) && !spans_canonical(access->address, access->size);
    if (engine->is_in_blocks) {
        return watchpoints == 0 && !is_stray;
    }
    bool is_checked = (engine->instruction->traits & TRAIT_CHECKED) != 0;
    if (!access->is_implicit && (is_checked || is_stray)) {
        if (!is_checked) {
            x86_decode_at(cpu, engine_instruction_pc(engine), &cpu->checked);
        }
        if (!x86_check_operand(cpu, segment_of(&cpu->checked, is_store, cpu->checked_accesses++),
                               access->address, access->size,
                               alignment_of(&cpu->checked, access->size), is_store)) {
            return false;
        }
    }
    cpu->state.debug_traps |= watchpoints;
    engine->pause_after_one |= watchpoints != 0;
    return true;
}

/* enter faults if a store at its final stack pointer would. */
static bool can_enter(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    const struct x86_registers *regs = cpu->regs;
    bool is_64_bit = (regs->mode & MODE_CODE_64) != 0;
    uint32_t slot = is_64_bit && decoded->operand_size != 2 ? 8 : decoded->operand_size;
    uint64_t frame =
        (decoded->immediate & UINT16_MAX) + slot * (1 + (decoded->immediate >> 16) % 32);
    uint64_t mask = x86_size_mask(is_64_bit ? 8 : (regs->mode & MODE_STACK_32) ? 4 : 2);
    uint64_t linear = x86_linear(cpu, SS, (regs->general[RSP] - frame) & mask);
    struct place place;
    return x86_check_operand(cpu, SS, linear, 1, 1, true) &&
           access_translate(&cpu->engine, linear, ACCESS_WRITE, x86_accessor_for(x86_cpl(cpu)),
                            &place);
}

bool x86_check_instruction(struct engine *engine)
{
    struct x86_cpu *cpu = x86_of(engine);
    const struct x86_registers *regs = cpu->regs;
    const struct x86_decoded *decoded = &cpu->checked;
    x86_decode_at(cpu, x86_pc(cpu), &cpu->checked);
    cpu->checked_accesses = 0;
    if (x86_has_breakpoints(cpu) && !x86_check_breakpoints(cpu)) {
        return false;
    }
    if (((regs->mode & MODE_CHECKS_CS) &&
         regs->ip + decoded->size - 1 > regs->segments[CS].limit) ||
        ((regs->cr[4] & CR4_UMIP) && x86_cpl(cpu) != 0 && reads_system_register(decoded) &&
         !(decoded->opcode == MAP_0F && x86_has_real_addresses(cpu)))) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    if (decoded->opcode == 0xc8) {
        return can_enter(cpu, decoded);
    }
    return decoded->opcode != (MAP_0F | 0x22) || x86_cpl(cpu) != 0 ||
           x86_accepts_control(cpu, decoded->reg,
                               regs->general[decoded->rm] &
                                   x86_size_mask(x86_code_size(cpu) == 8 ? 8 : 4)) ||
           x86_fault(cpu, VECTOR_GP, 0);
}

/* Looking at a target before each branch would slow them all, so one that has gone astray is
 * undone. A call's return address stays below the stack pointer. Unicorn checks the far branches.
 */
bool x86_refuses_target(struct engine *engine)
{
    struct x86_cpu *cpu = x86_of(engine);
    struct x86_registers *regs = cpu->regs;
    const struct instruction *branch = engine->instruction;
    bool is_64_bit = (regs->mode & MODE_CODE_64) != 0;
    if ((is_64_bit ? x86_is_canonical(regs->ip) || !(branch->branch_kind & BRANCH_INDIRECT)
                   : regs->ip <= regs->segments[CS].limit) ||
        branch->branch_kind == BRANCH_UNPREDICTED) {
        return false;
    }
    struct x86_decoded decoded;
    regs->ip = engine_instruction_pc(engine) - regs->segments[CS].base;
    x86_decode_at(cpu, x86_pc(cpu), &decoded);
    uint64_t slot = is_64_bit ? 8 : decoded.operand_size;
    uint64_t change = (branch->branch_kind & BRANCH_CALL)     ? slot
                      : (branch->branch_kind & BRANCH_RETURN) ? -(slot + decoded.immediate)
                                                              : 0;
    x86_set_register(cpu, RSP,
                     is_64_bit                      ? 8
                     : (regs->mode & MODE_STACK_32) ? 4
                                                    : 2,
                     regs->general[RSP] + change);
    if (decoded.opcode >= 0xe0 && decoded.opcode <= 0xe2) { /* loop */
        x86_set_register(cpu, RCX, decoded.address_size, regs->general[RCX] + 1);
    }
    x86_fault(cpu, VECTOR_GP, 0);
    return true;
}
