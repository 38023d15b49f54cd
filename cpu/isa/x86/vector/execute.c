/* The vector unit as the translator sees it: whether an instruction may run, and its operands. */
#include "cpu/isa/x86/vector/ieee.h"
#include "cpu/isa/x86/vector/work.h"
#include "cpu/isa/x86/x87/x87.h"

_Noreturn void work_fault(const struct work *work, enum x86_vector vector)
{
    x86_fault(work->cpu, vector, 0);
    access_unwind(&work->cpu->engine, work->host_pc);
    access_give_up(&work->cpu->engine, STOP_FAULT);
}

static struct access access_of(const struct work *work, uint64_t address, uint32_t size)
{
    return (struct access){.address = address,
                           .size = size,
                           .alignment = 1,
                           .is_user = x86_cpl(work->cpu) == 3,
                           .host_pc = work->host_pc};
}

void work_load(const struct work *work, uint64_t address, void *bytes, uint32_t size)
{
    const struct access access = access_of(work, address, size);
    access_load_bytes(&work->cpu->engine, &access, bytes);
}

void work_store(const struct work *work, uint64_t address, const void *bytes, uint32_t size)
{
    const struct access access = access_of(work, address, size);
    access_store_bytes(&work->cpu->engine, &access, bytes);
}

void work_probe(const struct work *work, uint64_t address, uint32_t size)
{
    const struct access access = access_of(work, address, size);
    access_probe_store(&work->cpu->engine, &access);
}

static bool uses_mmx(const struct vector_instruction *instruction)
{
    return instruction->width == MMX_BYTES || instruction->result.place == PLACE_MMX ||
           instruction->b.place == PLACE_MMX;
}

/* Returns false, with a fault, if the mode does not allow the instruction. For those that generated
 * code can run by itself, this looks only at what a block's key has. */
static bool is_enabled(struct x86_cpu *cpu, const struct vector_instruction *instruction)
{
    const struct x86_registers *regs = cpu->regs;
    uint8_t operation = instruction->operation;
    bool is_protected = (regs->cr[0] & CR0_PE) && !(regs->flags & FLAG_VM);
    bool has_xsave = (regs->cr[4] & CR4_OSXSAVE) != 0;
    bool is_emulated = (regs->cr[0] & CR0_EM) != 0;
    bool is_known = true;
    if (operation < BITS_END) {
        return is_protected || !instruction->is_vex || x86_fault(cpu, VECTOR_UD, 0);
    }
    if (instruction->is_vex) {
        is_known = is_protected && has_xsave && (*cpu->xcr0 & XCR0_AVX);
    } else if (operation >= XSAVE) {
        is_known = has_xsave;
    } else if (operation < FXSAVE) {
        is_known = !is_emulated && (instruction->width == MMX_BYTES || (regs->cr[4] & CR4_OSFXSR));
    } else if (is_emulated) {
        return x86_fault(cpu, VECTOR_NM, 0);
    }
    return is_known ? !(regs->cr[0] & CR0_TS) || x86_fault(cpu, VECTOR_NM, 0)
                    : x86_fault(cpu, VECTOR_UD, 0);
}

static void describe(void *context, const uint8_t *bytes, size_t size, uint64_t pc,
                     struct vector_instruction *instruction)
{
    struct x86_cpu *cpu = context;
    struct x86_decoded decoded;
    x86_decode(bytes, size, x86_code_size(cpu), &decoded);
    vector_decode(cpu->chip, &decoded, x86_code_size(cpu) == 8, instruction);
    if (instruction->address.base == X86_NEXT_IP) {
        instruction->address.base = X86_NO_REGISTER;
        instruction->address.displacement += (int64_t)(pc + size);
    }
    bool may_trap = (instruction->traits & VECTOR_USES_MXCSR) &&
                    (~*cpu->mxcsr >> MXCSR_MASK_SHIFT & MXCSR_FLAGS) != 0;
    if (may_trap || !is_enabled(cpu, instruction)) {
        instruction->traits |= VECTOR_BY_CORE;
    }
}

static inline void fetch(struct work *work, const struct vector_operand *operand,
                         union vector *value)
{
    if (operand->place == PLACE_XMM) {
        *value = work->cpu->ymm[operand->number];
    } else if (operand->place == PLACE_MMX) {
        value->u64[0] = work->cpu->x87->values[operand->number].significand;
    } else if (operand->place == PLACE_GENERAL) {
        value->u64[0] = work->input;
    } else if (operand->place == PLACE_MEMORY && !(work->instruction->traits & VECTOR_SCATTERED)) {
        work_load(work, work->input, value, operand->size);
    }
}

/* Each lane of `a` gets the even elements of both sources' lanes, and `b` the odd ones. */
static void pair_neighbours(struct work *work)
{
    const union vector sources[] = {work->a, work->b};
    uint32_t size = element_size(work);
    uint32_t half = lane_size(work) / size / 2;
    for (uint32_t i = 0; i * size < work->instruction->width; i++) {
        uint32_t even = 2 * (i / half / 2 * half + i % half);
        set_element(&work->a, i, size, element(&sources[i / half % 2], even, size));
        set_element(&work->b, i, size, element(&sources[i / half % 2], even + 1, size));
    }
}

static void write_result(struct work *work)
{
    const struct vector_instruction *instruction = work->instruction;
    const struct vector_operand *result = &instruction->result;
    if (result->place == PLACE_XMM) {
        union vector *ymm = &work->cpu->ymm[result->number];
        memcpy(ymm, &work->result, XMM_BYTES);
        if (instruction->is_vex) {
            ymm->u64[2] = instruction->width == YMM_BYTES ? work->result.u64[2] : 0;
            ymm->u64[3] = instruction->width == YMM_BYTES ? work->result.u64[3] : 0;
        }
    } else if (result->place == PLACE_MMX) {
        work->cpu->x87->values[result->number] =
            (struct x87_register){work->result.u64[0], UINT16_MAX};
    } else if (result->place == PLACE_MEMORY && !(instruction->traits & VECTOR_SCATTERED)) {
        work_store(work, work->input, &work->result, result->size);
    }
}

/* The MMX registers are the x87's. */
static inline void enter_mmx(const struct work *work)
{
    struct x87_registers *x87 = work->cpu->x87;
    if (uses_mmx(work->instruction)) {
        x87->top = 0;
        memset(x87->is_empty, work->instruction->operation == END_MMX, sizeof x87->is_empty);
    }
}

static void compute(struct work *work)
{
    uint8_t operation = work->instruction->operation;
    (operation < MOVE              ? vector_integer
     : operation < FLOAT_ADD       ? vector_move
     : operation < COMPARE_COUNTED ? vector_floating
     : operation < AES_ENCRYPT     ? vector_text
     : operation < MASKED_LOAD     ? vector_crypto
     : operation < LOAD_MXCSR      ? vector_masked
                                   : vector_state)(work);
}

static uint64_t execute(void *context, const struct vector_instruction *instruction, uint64_t input,
                        uintptr_t host_pc)
{
    struct x86_cpu *cpu = context;
    struct work work;
    work.cpu = cpu;
    work.instruction = instruction;
    work.input = input;
    work.host_pc = host_pc;
    work.a = work.b = work.c = (union vector){{0}};
    if (!is_enabled(cpu, instruction)) {
        work_fault(&work, cpu->fault.vector);
    }
    if (uses_mmx(instruction) && (cpu->x87->status & X87_PENDING)) {
        work_fault(&work, VECTOR_MF);
    }
    if (instruction->memory_size != 0 && (input & (instruction->alignment - 1U)) != 0) {
        work_fault(&work, VECTOR_GP);
    }
    fetch(&work, &instruction->a, &work.a);
    fetch(&work, &instruction->b, &work.b);
    fetch(&work, &instruction->c, &work.c);
    if (instruction->traits & HORIZONTAL) {
        pair_neighbours(&work);
    }
    if (instruction->traits &
        VECTOR_USES_MXCSR) { /* this comes before #XM, but not before a store */
        enter_mmx(&work);
    }
    work.result = work.a;
    compute(&work);
    write_result(&work);
    enter_mmx(&work);
    return work.result.u64[0];
}

const struct vector_unit x86_vector_unit = {describe, execute};
