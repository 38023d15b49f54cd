/* What the control registers may hold. Unicorn makes the write once it has been accepted. */
#include "cpu/isa/x86/cpu.h"

#include <string.h>

#define CR4_ON_EVERY_CHIP 0x7fcULL /* from TSD to OSXMMEXCPT */
#define POINTER_RESERVED (~X86_PHYSICAL_MASK | 0x1e6)

uint64_t x86_defined_cr4(const struct x86_chip *chip)
{
    static const struct {
        enum x86_feature feature;
        uint64_t bit;
    } optional[] = {
        {FEATURE_UMIP, CR4_UMIP},  {FEATURE_FSGSBASE, 1U << 16}, {FEATURE_PCID, CR4_PCIDE},
        {FEATURE_XSAVE, 1U << 18}, {FEATURE_SMEP, CR4_SMEP},     {FEATURE_SMAP, CR4_SMAP},
    };
    uint64_t bits = CR4_ON_EVERY_CHIP;
    for (size_t i = 0; i < sizeof optional / sizeof optional[0]; i++) {
        bits |= x86_has(chip, optional[i].feature) ? optional[i].bit : 0;
    }
    return bits;
}

/* PAE's four top entries are checked whenever the chip would load them. */
static bool accepts_pointers(const struct x86_cpu *cpu, uint64_t cr0, uint64_t cr3, uint64_t cr4)
{
    uint64_t entries[4] = {0};
    if (!(cr0 & CR0_PG) || !(cr4 & CR4_PAE) || (cpu->regs->efer & EFER_LME)) {
        return true;
    }
    const uint8_t *table =
        pmusim_ram_at(&cpu->engine.wiring.bus->ram, cr3 & CR3_PAE_TABLE, sizeof entries);
    if (table != NULL) {
        memcpy(entries, table, sizeof entries);
    }
    for (size_t i = 0; i < 4; i++) {
        if ((entries[i] & 1) != 0 && (entries[i] & POINTER_RESERVED) != 0) {
            return false;
        }
    }
    return true;
}

static bool accepts_cr0(const struct x86_cpu *cpu, uint64_t value)
{
    const struct x86_registers *regs = cpu->regs;
    if (value > UINT32_MAX || (value & (CR0_PG | CR0_PE)) == CR0_PG ||
        (value & (CR0_CD | CR0_NW)) == CR0_NW) {
        return false;
    }
    if ((value & CR0_PG) == 0) {
        return (regs->mode & MODE_CODE_64) == 0 && (regs->cr[4] & CR4_PCIDE) == 0;
    }
    if ((regs->efer & (EFER_LME | EFER_LMA)) == EFER_LME) { /* it enters long mode */
        return (regs->cr[4] & CR4_PAE) != 0 && (regs->segments[CS].flags & DESCRIPTOR_LONG) == 0;
    }
    return ((value ^ regs->cr[0]) & (CR0_PG | CR0_CD | CR0_NW)) == 0 ||
           accepts_pointers(cpu, value, regs->cr[3], regs->cr[4]);
}

static bool accepts_cr4(const struct x86_cpu *cpu, uint64_t value)
{
    const struct x86_registers *regs = cpu->regs;
    uint64_t changed = value ^ regs->cr[4];
    if ((value & ~cpu->defined_cr4) != 0) {
        return false;
    }
    if (regs->efer & EFER_LMA) {
        return (value & CR4_PAE) && !((value & changed & CR4_PCIDE) && (regs->cr[3] & CR3_PCID));
    }
    return (value & CR4_PCIDE) == 0 && ((changed & (CR4_PAE | CR4_PGE | CR4_PSE | CR4_SMEP)) == 0 ||
                                        accepts_pointers(cpu, regs->cr[0], regs->cr[3], value));
}

bool x86_accepts_control(const struct x86_cpu *cpu, uint32_t number, uint64_t value)
{
    const struct x86_registers *regs = cpu->regs;
    switch (number) {
    case 0:
        return accepts_cr0(cpu, value);
    case 3:
        value &= (regs->cr[4] & CR4_PCIDE) ? ~CR3_NO_FLUSH : UINT64_MAX;
        return value <= X86_PHYSICAL_MASK && accepts_pointers(cpu, regs->cr[0], value, regs->cr[4]);
    case 4:
        return accepts_cr4(cpu, value);
    default:
        return true;
    }
}

/* There are no stale translations to drop, so this only checks its operands. */
bool x86_execute_invpcid(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    enum { ONE_ADDRESS, ONE_CONTEXT, TYPE_COUNT = 4 };
    uint64_t type =
        cpu->regs->general[decoded->reg] & x86_size_mask(x86_code_size(cpu) == 8 ? 8 : 4);
    uint64_t linear = x86_operand_address(cpu, x86_pc(cpu), decoded);
    uint64_t pcid = 0;
    uint64_t address = 0;
    if (x86_cpl(cpu) != 0) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    if (!x86_check_operand(cpu, decoded->segment, linear, 16, 1, false) ||
        !x86_load(cpu, linear, 8, AS_SUPERVISOR, &pcid) ||
        !x86_load(cpu, linear + 8, 8, AS_SUPERVISOR, &address)) {
        return false;
    }
    if (type >= TYPE_COUNT || pcid > CR3_PCID ||
        (type <= ONE_CONTEXT && pcid != 0 && (cpu->regs->cr[4] & CR4_PCIDE) == 0) ||
        (type == ONE_ADDRESS && !x86_is_canonical(address))) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    reporter_access(&cpu->engine.reporter, false, 0, 8, pcid);
    x86_retire(cpu, decoded);
    return true;
}
