/* Loads, stores and gathers that touch only the elements whose mask has its sign set. The others
 * cannot fault, and no watchpoint or cache sees them. */
#include "cpu/isa/x86/vector/work.h"

/* Finds the next run of chosen elements at or after byte `*start`. Returns its size, or 0. */
static uint32_t next_run(const struct work *work, uint32_t *start)
{
    uint32_t size = element_size(work);
    uint32_t width = work->instruction->width;
    while (*start < width && work->a.i8[*start + size - 1] >= 0) {
        *start += size;
    }
    uint32_t end = *start;
    while (end < width && work->a.i8[end + size - 1] < 0) {
        end += size;
    }
    return end - *start;
}

static void load(struct work *work)
{
    work->result = (union vector){{0}};
    for (uint32_t start = 0, size = 0; (size = next_run(work, &start)) != 0; start += size) {
        work_load(work, work->input + start, &work->result.u8[start], size);
    }
}

static void store(const struct work *work)
{
    for (uint32_t start = 0, size = 0; (size = next_run(work, &start)) != 0; start += size) {
        work_probe(work, work->input + start, size);
    }
    for (uint32_t start = 0, size = 0; (size = next_run(work, &start)) != 0; start += size) {
        work_store(work, work->input + start, &work->b.u8[start], size);
    }
}

/* As on a real chip, each element that has been loaded stays so if a later one faults, and its mask
 * is clear. So the instruction goes on from there after the handler. */
static void gather(struct work *work, uint32_t index_size)
{
    const struct vector_instruction *instruction = work->instruction;
    const struct vector_address *address = &instruction->address;
    struct x86_cpu *cpu = work->cpu;
    union vector *result = &cpu->ymm[instruction->result.number];
    union vector *mask = &cpu->ymm[instruction->c.number];
    uint32_t size = element_size(work);
    uint32_t count = instruction->width / (size > index_size ? size : index_size);
    uint64_t base = (uint64_t)address->displacement +
                    (address->base != X86_NO_REGISTER ? cpu->regs->general[address->base] : 0);
    for (uint32_t i = 0; i < count; i++) {
        if (has_sign(mask, i, size)) {
            uint64_t index = (uint64_t)signed_element(&cpu->ymm[address->index], i, index_size);
            uint64_t offset = (base + index * address->scale) & x86_size_mask(address->size);
            uint64_t value = 0;
            work_load(work, x86_linear(cpu, address->segment, offset), &value, size);
            set_element(result, i, size, value);
            set_element(mask, i, size, 0);
        }
    }
    *mask = work->result = (union vector){{0}};
    memcpy(&work->result, result, count * size);
}

void vector_masked(struct work *work)
{
    uint8_t operation = work->instruction->operation;
    if (operation == MASKED_LOAD) {
        load(work);
    } else if (operation == MASKED_STORE) {
        store(work);
    } else {
        gather(work, operation == GATHER_BY_DWORDS ? 4 : 8);
    }
}
