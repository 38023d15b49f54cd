/* Does the iterations of `rep movs` and `rep stos` a page at a time, where they are plain. */
#include "cpu/isa/x86/cpu.h"

#include <string.h>

/* The host's address of `offset`, if that is ordinary RAM. Lowers `*count` to the end of its page.
 */
static uint8_t *find_elements(struct x86_cpu *cpu, enum x86_segment_register segment,
                              uint64_t offset, uint32_t size, uint64_t *count)
{
    struct engine *engine = &cpu->engine;
    struct place place;
    uint64_t linear = x86_linear(cpu, segment, offset);
    uint64_t in_page = (PAGE_BYTES - linear % PAGE_BYTES) / size;
    *count = *count < in_page ? *count : in_page;
    if (*count == 0 ||
        (x86_has_breakpoints(cpu) &&
         x86_find_watchpoints(cpu, linear, (uint32_t)*count * size, segment == ES) != 0) ||
        !access_translate(engine, linear, segment == ES ? ACCESS_WRITE : ACCESS_READ,
                          x86_accessor_for(x86_cpl(cpu)), &place)) {
        return NULL;
    }
    /* An iteration may change a later one's mapping. And unless it is stepped, the instruction is
     * fetched again if it is left unfinished. */
    bool is_delicate =
        segment == ES && place.bytes != NULL &&
        (engine->is_in_blocks ? memory_is_watched(&engine->memory, place.bytes)
                              : memory_holds_descriptors(&engine->memory, place.bytes));
    return is_delicate ? NULL : place.bytes;
}

static void fill(uint8_t *to, uint64_t value, uint32_t size, uint64_t count)
{
    memcpy(to, &value, size);
    for (uint64_t done = size, whole = size * count; done < whole; done *= 2) {
        memcpy(to + done, to, done < whole - done ? done : whole - done);
    }
}

/* Returns how many it has done, of at most `count`. */
static uint64_t do_page(struct x86_cpu *cpu, const struct instruction *instruction, uint64_t mask,
                        uint64_t count)
{
    uint64_t *general = cpu->regs->general;
    uint32_t size = instruction->condition % 16;
    bool copies = instruction->loads != 0;
    const uint8_t *from = copies ? find_elements(cpu, DS, general[RSI] & mask, size, &count) : NULL;
    uint8_t *to =
        !copies || from != NULL ? find_elements(cpu, ES, general[RDI] & mask, size, &count) : NULL;
    if (to == NULL || (copies && (uintptr_t)to - (uintptr_t)from < size * count)) {
        return 0;
    }
    if (copies) {
        memmove(to, from, size * count);
        general[RSI] = (general[RSI] + size * count) & mask;
    } else {
        fill(to, general[RAX], size, count);
    }
    memory_note_store(&cpu->engine.memory, to, (uint32_t)(size * count));
    general[RDI] = (general[RDI] + size * count) & mask;
    general[RCX] = (general[RCX] - count) & mask;
    return count;
}

uint64_t x86_iterations_left(struct engine *engine, const struct instruction *instruction)
{
    return x86_of(engine)->regs->general[RCX] & x86_size_mask(instruction->condition / 16U);
}

uint64_t x86_repeat(struct engine *engine, const struct instruction *instruction, uint64_t most)
{
    struct x86_cpu *cpu = x86_of(engine);
    uint64_t wanted = x86_iterations_left(engine, instruction);
    uint64_t done = 0;
    most = most < wanted ? most : wanted;
    for (uint64_t count = cpu->regs->direction > 0; count != 0 && done < most; done += count) {
        count = do_page(cpu, instruction, x86_size_mask(x86_code_size(cpu)), most - done);
    }
    return done;
}
