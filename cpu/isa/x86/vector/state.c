/* MXCSR, and the saving and restoring of all the x87's and the vector registers.
 *
 * A component counts as in use unless it has its initial value. No store is left out because the
 * component is unchanged since a restore. */
#include "cpu/isa/x86/vector/ieee.h"
#include "cpu/isa/x86/vector/work.h"
#include "cpu/isa/x86/x87/x87.h"
#include "cpu/unicorn/host_float.h"

/* With AVX as the only extended component, the standard and compacted layouts are the same. */
struct area {
    uint8_t x87_control[24];
    uint32_t mxcsr;
    uint32_t mxcsr_mask;
    uint8_t x87_registers[128];
    uint8_t xmm[VECTOR_REGISTERS][XMM_BYTES];
    uint8_t unused[96];
    uint64_t saved;      /* XSTATE_BV */
    uint64_t compaction; /* XCOMP_BV */
    uint64_t reserved[6];
    uint8_t upper[VECTOR_REGISTERS][XMM_BYTES];
};

_Static_assert(sizeof(struct area) == XSAVE_BYTES, "the area of XSAVE");

#define IS_COMPACTED (UINT64_C(1) << 63)

/* The parts of the area that are read or written as one, as a set that extends XCR0. */
enum { PART_MXCSR = 8, PART_SAVED = 16, PART_COMPACTION = 32, PART_RESERVED = 64 };

enum direction { LOADING, PROBING, STORING };

static void transfer(const struct work *work, struct area *area, uint32_t parts,
                     enum direction direction)
{
    uint32_t vectors = work->instruction->registers * XMM_BYTES;
    const struct {
        uint32_t part, offset, size;
    } pieces[] = {
        {XCR0_X87, 0, sizeof area->x87_control},
        {PART_MXCSR, offsetof(struct area, mxcsr), 2 * sizeof area->mxcsr},
        {XCR0_X87, offsetof(struct area, x87_registers), sizeof area->x87_registers},
        {XCR0_SSE, offsetof(struct area, xmm), vectors},
        {PART_SAVED, offsetof(struct area, saved), sizeof area->saved},
        {PART_COMPACTION, offsetof(struct area, compaction), sizeof area->compaction},
        {PART_RESERVED, offsetof(struct area, reserved), sizeof area->reserved},
        {XCR0_AVX, offsetof(struct area, upper), vectors},
    };
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++) {
        uint64_t address = work->input + pieces[i].offset;
        uint8_t *bytes = (uint8_t *)area + pieces[i].offset;
        if (!(parts & pieces[i].part)) {
            continue;
        }
        if (direction == LOADING) {
            work_load(work, address, bytes, pieces[i].size);
        } else if (direction == PROBING) {
            work_probe(work, address, pieces[i].size);
        } else {
            work_store(work, address, bytes, pieces[i].size);
        }
    }
}

uint32_t vector_mxcsr_mask(const struct x86_chip *chip)
{
    return x86_has(chip, FEATURE_SSE2) ? UINT16_MAX : UINT16_MAX & ~MXCSR_DAZ;
}

static void check_mxcsr(const struct work *work, uint32_t value)
{
    if (value > UINT16_MAX ||
        ((value & MXCSR_DAZ) && !(vector_mxcsr_mask(work->cpu->chip) & MXCSR_DAZ))) {
        work_fault(work, VECTOR_GP);
    }
}

static const struct area initial_area = {.x87_control = {0x7f, 0x03}, .mxcsr = MXCSR_RESET};

uint32_t vector_components_in_use(struct x86_cpu *cpu)
{
    uint8_t image[X87_EXTENDED_IMAGE_BYTES];
    memcpy(image, &initial_area, sizeof image);
    x87_save_extended(cpu->x87, image, true);
    uint32_t used = memcmp(image, &initial_area, sizeof image) != 0 ? XCR0_X87 : 0;
    for (uint32_t i = 0; i < (x86_code_size(cpu) == 8 ? VECTOR_REGISTERS : 8); i++) {
        const uint64_t *words = cpu->ymm[i].u64;
        used |= ((words[0] | words[1]) != 0 ? XCR0_SSE : 0) |
                ((words[2] | words[3]) != 0 ? XCR0_AVX : 0);
    }
    return used;
}

/* `area` has the header. Nothing is written unless all can be. */
static void save(const struct work *work, struct area *area, uint32_t parts)
{
    const struct x86_cpu *cpu = work->cpu;
    x87_save_extended(cpu->x87, (uint8_t *)area, work->instruction->is_wide);
    area->mxcsr = *cpu->mxcsr;
    area->mxcsr_mask = vector_mxcsr_mask(cpu->chip);
    for (uint32_t i = 0; i < VECTOR_REGISTERS; i++) {
        memcpy(area->xmm[i], cpu->ymm[i].u8, XMM_BYTES);
        memcpy(area->upper[i], &cpu->ymm[i].u8[XMM_BYTES], XMM_BYTES);
    }
    transfer(work, area, parts, PROBING);
    transfer(work, area, parts, STORING);
}

/* Sets the `wanted` parts: from memory if they are among the `saved`, and else to their initial
 * values. */
static void restore(const struct work *work, uint32_t wanted, uint32_t saved)
{
    struct x86_cpu *cpu = work->cpu;
    struct area area = initial_area;
    transfer(work, &area, wanted & saved, LOADING);
    check_mxcsr(work, area.mxcsr);
    if (wanted & PART_MXCSR) {
        *cpu->mxcsr = area.mxcsr;
    }
    if (wanted & XCR0_X87) {
        x87_load_extended(cpu->x87, (const uint8_t *)&area, work->instruction->is_wide);
    }
    for (uint32_t i = 0; i < work->instruction->registers; i++) {
        if (wanted & XCR0_SSE) {
            memcpy(cpu->ymm[i].u8, area.xmm[i], XMM_BYTES);
        }
        if (wanted & XCR0_AVX) {
            memcpy(&cpu->ymm[i].u8[XMM_BYTES], area.upper[i], XMM_BYTES);
        }
    }
}

/* In the standard form MXCSR goes with SSE or AVX, and in the compacted form it is part of SSE. */
static uint32_t with_mxcsr(uint32_t components, bool is_compacted)
{
    return components |
           ((components & (is_compacted ? XCR0_SSE : XCR0_SSE | XCR0_AVX)) ? PART_MXCSR : 0);
}

static void xsave(const struct work *work, uint32_t wanted)
{
    uint8_t operation = work->instruction->operation;
    uint32_t used = wanted & vector_components_in_use(work->cpu);
    struct area area = {0};
    if (operation >= XSAVEC) {
        used |= *work->cpu->mxcsr != MXCSR_RESET ? wanted & XCR0_SSE : 0;
        area.saved = used;
        area.compaction = wanted | IS_COMPACTED;
        save(work, &area, with_mxcsr(used, true) | PART_SAVED | PART_COMPACTION);
        return;
    }
    transfer(work, &area, PART_SAVED, LOADING);
    area.saved = (area.saved & ~(uint64_t)wanted) | used;
    uint32_t skipped = operation == XSAVEOPT ? wanted & ~used : 0;
    save(work, &area, (with_mxcsr(wanted, false) & ~skipped) | PART_SAVED);
}

static void xrstor(const struct work *work, uint32_t wanted)
{
    struct area header;
    transfer(work, &header, PART_SAVED | PART_COMPACTION | PART_RESERVED, LOADING);
    bool is_compacted = (header.compaction & IS_COMPACTED) != 0;
    uint64_t present = is_compacted ? header.compaction & ~IS_COMPACTED : *work->cpu->xcr0;
    uint64_t stray = (present & ~*work->cpu->xcr0) | (header.saved & ~present) |
                     (is_compacted ? 0 : header.compaction);
    for (size_t i = 0; i < (is_compacted ? sizeof header.reserved / sizeof(uint64_t) : 1); i++) {
        stray |= header.reserved[i];
    }
    if (stray != 0 || (work->instruction->operation == XRSTORS && !is_compacted)) {
        work_fault(work, VECTOR_GP);
    }
    uint32_t saved = (uint32_t)header.saved;
    restore(work, with_mxcsr(wanted, is_compacted),
            is_compacted ? with_mxcsr(saved, true) : saved | PART_MXCSR);
}

void vector_state(struct work *work)
{
    struct x86_cpu *cpu = work->cpu;
    uint8_t operation = work->instruction->operation;
    uint32_t legacy = XCR0_X87 | ((cpu->regs->cr[4] & CR4_OSFXSR) ? XCR0_SSE | PART_MXCSR : 0);
    uint32_t wanted = (uint32_t)(cpu->regs->general[RAX] & *cpu->xcr0);
    if (operation == STORE_MXCSR) { /* generated code may go on using the host's */
        work->result.u32[0] = host_float_read(cpu->engine.target, cpu->mxcsr);
        return;
    }
    host_float_return(cpu->engine.target);
    if ((operation == XSAVES || operation == XRSTORS) && x86_cpl(cpu) != 0) {
        work_fault(work, VECTOR_GP);
    }
    if (operation == LOAD_MXCSR) {
        check_mxcsr(work, work->b.u32[0]);
        *cpu->mxcsr = work->b.u32[0];
    } else if (operation == FXSAVE) {
        save(work, &(struct area){0}, legacy);
    } else if (operation == FXRSTOR) {
        restore(work, legacy, legacy);
    } else if (operation < XRSTOR) {
        xsave(work, wanted);
    } else {
        xrstor(work, wanted);
    }
}
