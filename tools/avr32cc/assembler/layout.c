/* Addresses and bytes. An instruction starts at its shortest and only ever grows, so passes over
 * the program come to an end. */
#include "cpu/isa/avr32/encoding/isa.h"
#include "tools/avr32cc/assembler/program.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>

enum { MOST_PASSES = 100, NOP = 0xD703 };

struct assembly {
    const struct item *item;
    bool is_unknown;
};

static bool evaluate_operand(void *context, const char *text, size_t length, int64_t *value,
                             struct pmusim_error *error)
{
    (void)error;
    struct assembly *assembly = context;
    *value = evaluate_span(assembly->item, text, length, &assembly->is_unknown);
    return true;
}

/* An operand that is out of range is an error only in the last pass. */
static struct avr32_code assemble(struct assembly *assembly, uint32_t address)
{
    const struct item *item = assembly->item;
    struct avr32_place place = {address, item->size, evaluate_operand, assembly};
    struct avr32_code code;
    struct pmusim_error error;
    if (!avr32_assemble(item->text, &place, &code, &error) &&
        (!code.is_out_of_range || item->unit->program->phase == PHASE_FINAL)) {
        fail_at(item->position, "%s", error.message);
    }
    return code;
}

void read_instruction(struct item *item)
{
    item->section->alignment += item->section->alignment == 1;
    struct map *known = &item->unit->program->instructions;
    const struct item *same = map_get_named(known, item->text);
    if (same != NULL) {
        item->value = same->value;
        item->size = same->size;
        item->is_settled = true;
        return;
    }
    const struct item *last_use = item->unit->last_use;
    struct assembly assembly = {.item = item};
    struct avr32_code code = assemble(&assembly, 0);
    item->is_settled =
        !assembly.is_unknown && !code.is_out_of_range && assemble(&assembly, 4).word == code.word;
    item->value = code.word;
    item->size = item->is_settled ? code.size : 2;
    if (item->is_settled && item->unit->last_use == last_use) {
        /* Only a text without names means the same everywhere. */
        *map_by_name(known, item->text) = item;
    }
}

static uint64_t size_at(struct item *item, const struct output *output)
{
    bool is_final = item->unit->program->phase == PHASE_FINAL;
    int64_t size = item->size;
    if (item->kind == ITEM_ALIGNMENT) {
        size = (int64_t)align_up(item->address, (uint64_t)item->value) - item->address;
    } else if (item->kind == ITEM_SPACE) {
        size = evaluate(item, item->text);
    } else if (item->kind == ITEM_ORIGIN || item->kind == ITEM_ADDRESS) {
        uint64_t base = item->kind == ITEM_ORIGIN ? item->section->address : 0;
        size = (int64_t)((uint64_t)evaluate(item, item->text) + base - item->address);
    }
    if (size < 0 && output->name != NULL) {
        if (is_final) {
            fail_at(item->position, "`%s` would move backwards", item->text);
        }
        return 0;
    }
    return (uint64_t)size;
}

/* Returns whether any item moved. */
static bool place_output(struct output *output, uint64_t *next)
{
    bool moved = false;
    *next = output->address = (uint32_t)align_up(*next, output->alignment);
    for (size_t i = 0; i < output->sections.count; i++) {
        struct section *section = output->sections.items[i];
        *next = align_up(*next, section->alignment);
        section->address = (uint32_t)*next;
        for (size_t j = 0; j < section->items.count; j++) {
            struct item *item = section->items.items[j];
            moved |= item->address != (uint32_t)*next;
            item->address = (uint32_t)*next;
            item->output = output;
            uint64_t size = size_at(item, output);
            item->size = (uint32_t)size;
            *next += size;
            if (*next > UINT32_MAX) {
                fail_at(item->position, "this goes past the end of the address space");
            }
        }
    }
    output->size = output->name != NULL ? (uint32_t)*next - output->address : 0;
    return moved;
}

static bool place_all(struct program *program)
{
    bool moved = false;
    uint64_t next = 0;
    for (size_t i = 0; i < program->outputs.count; i++) {
        moved |= place_output(program->outputs.items[i], &next);
    }
    return moved;
}

static bool grow(struct item *item, void *unused)
{
    (void)unused;
    if (item->kind != ITEM_INSTRUCTION || item->is_settled || item->size == 4) {
        return false;
    }
    item->size = assemble(&(struct assembly){.item = item}, item->address).size;
    return item->size == 4;
}

static void put(struct output *output, uint32_t address, uint32_t size, uint64_t value)
{
    if (output->bytes == NULL && value != 0) {
        output->bytes = allocate(output->size, 1);
    }
    for (uint32_t i = 0; output->bytes != NULL && i < size; i++) {
        output->bytes[address - output->address + i] = (uint8_t)(value >> 8 * (size - 1 - i));
    }
}

static void put_number(struct item *item)
{
    int64_t value = evaluate(item, item->text);
    int64_t excess = item->size < 8 ? value >> (8 * item->size - 1) : 0;
    if (excess < -1 || excess > 1) {
        fail_at(item->position, "%" PRId64 " does not fit in %u bits", value, 8 * item->size);
    }
    put(item->output, item->address, item->size, (uint64_t)value);
}

static bool fill(struct item *item, void *unused)
{
    (void)unused;
    struct output *output = item->output;
    if (item->kind == ITEM_INSTRUCTION) {
        if (item->address % 2 != 0) {
            fail_at(item->position, "`%s` is at an odd address; put .balign 2 before it",
                    item->text);
        }
        uint32_t word = item->is_settled
                            ? (uint32_t)item->value
                            : assemble(&(struct assembly){.item = item}, item->address).word;
        put(output, item->address, item->size, word >> (32 - 8 * item->size));
    } else if (item->kind == ITEM_NUMBER) {
        put_number(item);
    } else if (item->kind == ITEM_ALIGNMENT && (item->section->flags & SHF_EXECINSTR) != 0) {
        for (uint32_t i = item->size % 2; i < item->size; i += 2) {
            put(output, item->address + i, 2, NOP);
        }
    } else if (item->kind == ITEM_BYTES || (item->kind != ITEM_ALIGNMENT && item->value != 0)) {
        for (uint32_t i = 0; i < item->size; i++) {
            put(output, item->address + i, 1,
                (uint8_t)(item->kind == ITEM_BYTES ? item->text[i] : item->value));
        }
    }
    return false;
}

bool visit_items(const struct program *program, bool (*visit)(struct item *item, void *context),
                 void *context)
{
    bool any = false;
    for (size_t i = 0; i < program->outputs.count; i++) {
        const struct output *output = program->outputs.items[i];
        for (size_t j = 0; j < output->sections.count; j++) {
            const struct section *section = output->sections.items[j];
            for (size_t k = 0; k < section->items.count; k++) {
                any |= visit(section->items.items[k], context);
            }
        }
    }
    return any;
}

static void gather_attributes(struct output *output)
{
    output->alignment = 1;
    for (size_t i = 0; i < output->sections.count; i++) {
        const struct section *section = output->sections.items[i];
        output->flags |= section->flags;
        if (section->alignment > output->alignment) {
            output->alignment = section->alignment;
        }
    }
}

static void number_outputs(struct program *program)
{
    uint32_t count = 0;
    for (size_t i = 0; i < program->outputs.count; i++) {
        struct output *output = program->outputs.items[i];
        output->index = output->size > 0 ? ++count : 0;
        for (size_t j = 0; output->size > 0 && j < i; j++) {
            const struct output *other = program->outputs.items[j];
            if (other->size > 0 && other->address < output->address + output->size &&
                output->address < other->address + other->size) {
                fatal("the sections %s and %s overlap", other->name, output->name);
            }
        }
        if (output->size > 0 && (output->flags & SHF_WRITE) == 0) {
            output->bytes = allocate(output->size, 1);
        }
    }
}

void lay_out(struct program *program)
{
    program->phase = PHASE_LAYOUT;
    for (size_t i = 0; i < program->outputs.count; i++) {
        gather_attributes(program->outputs.items[i]);
    }
    do {
        for (uint32_t pass = 0; place_all(program); pass++) {
            if (pass == MOST_PASSES) {
                fatal("addresses do not settle: a .space or .org depends on what it moves");
            }
        }
    } while (visit_items(program, grow, NULL));
    program->phase = PHASE_FINAL;
    place_all(program);
    number_outputs(program);
    program->entry_address = (uint32_t)evaluate(program->entry, program->entry->text);
    visit_items(program, fill, NULL);
}
