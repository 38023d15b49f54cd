/* What goes with the vector unit and is left to the core: XCR0, the parts of CPUID that follow it,
 * random numbers, and saying that AVX-512 is missing. */
#include "common/splitmix.h"
#include "cpu/isa/x86/cpu.h"
#include "cpu/isa/x86/vector/vector.h"

#include <string.h>

void x86_reset_vectors(struct x86_cpu *cpu, bool is_64_bit)
{
    const struct core_wiring *wiring = &cpu->engine.wiring;
    uint64_t seed = wiring->seed + ((uint64_t)(wiring->cpu + 1) << 48);
    memset(cpu->ymm, 0, VECTOR_REGISTERS * sizeof *cpu->ymm);
    *cpu->mxcsr = MXCSR_RESET;
    *cpu->xcr0 = XCR0_X87;
    cpu->state.random = splitmix_next(&seed);

    /* A 64-bit program may have been compiled for all that the chip has. */
    if (is_64_bit && x86_has(cpu->chip, FEATURE_AVX)) {
        cpu->regs->cr[4] |= CR4_OSXSAVE;
        *cpu->xcr0 = XCR0_ALL;
    }
}

void x86_add_vector_state(const struct x86_cpu *cpu, uint32_t subleaf, struct cpuid_leaf *leaf)
{
    if (leaf->leaf == 1 && (cpu->regs->cr[4] & CR4_OSXSAVE) && (leaf->ecx & FEATURE_BIT(XSAVE))) {
        leaf->ecx |= FEATURE_BIT(OSXSAVE);
    } else if (leaf->leaf == 0xd && subleaf <= 1 && leaf->eax != 0) {
        leaf->ebx = (*cpu->xcr0 & XCR0_AVX) ? XSAVE_BYTES : XSAVE_AVX_OFFSET;
    }
}

bool x86_execute_xcr(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    const uint64_t *general = cpu->regs->general;
    uint32_t number = (uint32_t)general[RCX];
    uint64_t value = general[RDX] << 32 | (uint32_t)general[RAX];
    if ((cpu->regs->cr[4] & CR4_OSXSAVE) == 0) {
        return x86_fault(cpu, VECTOR_UD, 0);
    }
    if (decoded->rm % 8 == 0) { /* xgetbv */
        if (number > 1) {
            return x86_fault(cpu, VECTOR_GP, 0);
        }
        x86_set_register(cpu, RAX, 4,
                         *cpu->xcr0 & (number == 1 ? vector_components_in_use(cpu) : XCR0_ALL));
        x86_set_register(cpu, RDX, 4, 0);
    } else if (x86_cpl(cpu) == 0 && number == 0 &&
               (value == XCR0_X87 || value == (XCR0_X87 | XCR0_SSE) || value == XCR0_ALL)) {
        *cpu->xcr0 = value;
    } else {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    x86_retire(cpu, decoded);
    return true;
}

bool x86_execute_random(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    x86_set_register(cpu, decoded->rm, decoded->operand_size, splitmix_next(&cpu->state.random));
    cpu->regs->flags &= ~(FLAG_OF | FLAG_SF | FLAG_ZF | FLAG_AF | FLAG_PF);
    cpu->regs->flags |= FLAG_CF;
    x86_retire(cpu, decoded);
    return true;
}

/* The instructions on AVX-512's mask registers have VEX encodings. */
static bool is_avx_512(const struct x86_decoded *decoded)
{
    uint32_t row = decoded->opcode >> 4;
    return decoded->escape == ESCAPE_EVEX ||
           (decoded->escape == ESCAPE_VEX &&
            (row == 0x14 || row == 0x19 || (decoded->opcode & ~3) == (MAP_0F3A | 0x30)));
}

void x86_explain_undefined(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    char text[64] = "an instruction";
    if (is_avx_512(decoded) && x86_has(cpu->chip, FEATURE_AVX)) {
        if (x86_disassemble(cpu, x86_pc(cpu), text, sizeof text) != 0) {
            text[strcspn(text, " ")] = '\0';
        }
        pmusim_warn(
            cpu->engine.wiring.log, PMUSIM_WARNING_UNMODELLED,
            "the guest ran %s of AVX-512, which is not modelled or advertised and raises #UD; "
            "build it with -march=x86-64-v3",
            text);
    }
}
