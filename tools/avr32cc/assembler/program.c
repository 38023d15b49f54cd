/* Units, sections, symbols and items. */
#include "tools/avr32cc/assembler/program.h"

#include <ctype.h>
#include <elf.h>
#include <stdarg.h>
#include <stdio.h>

const char *position_text(struct position position)
{
    return position.line == 0 ? position.file : format_text("%s:%u", position.file, position.line);
}

void fail_at(struct position position, const char *format, ...)
{
    struct pmusim_error error;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    fatal("%s: %s", position_text(position), error.message);
}

struct program *program_create(void)
{
    return NEW(struct program);
}

struct unit *add_unit(struct program *program)
{
    struct unit *unit = NEW(struct unit);
    unit->program = program;
    list_add(&program->units, unit);
    return unit;
}

struct section *section_named(struct unit *unit, const char *name)
{
    void **found = map_by_name(&unit->sections_by_name, name);
    if (*found == NULL) {
        struct section *section = *found = NEW(struct section);
        *section = (struct section){.name = name, .flags = SHF_ALLOC, .alignment = 1};
        if (starts_with(name, ".text")) {
            section->flags |= SHF_EXECINSTR;
        } else if (starts_with(name, ".data") || starts_with(name, ".bss")) {
            section->flags |= SHF_WRITE;
        }
        list_add(&unit->sections, section);
    }
    return *found;
}

struct symbol *symbol_named(struct unit *unit, const char *name)
{
    void **found = map_by_name(&unit->symbols_by_name, name);
    if (*found == NULL) {
        struct symbol *symbol = *found = NEW(struct symbol);
        symbol->name = name;
        list_add(&unit->symbols, symbol);
    }
    return *found;
}

struct item *add_item(struct unit *unit, struct section *section, enum item_kind kind,
                      struct position position, const char *text)
{
    struct item *item = NEW(struct item);
    *item = (struct item){kind, position, unit, section, unit->item_count++, .text = text};
    list_add(&section->items, item);
    return item;
}

void define(struct symbol *symbol, struct item *item)
{
    if (symbol->definitions.count > 0 && !isdigit((unsigned char)symbol->name[0])) {
        const struct item *first = symbol->definitions.items[0];
        if (first->kind == ITEM_LABEL || item->kind == ITEM_LABEL) {
            fail_at(item->position, "'%s' is already defined at %s", symbol->name,
                    position_text(first->position));
        }
    }
    list_add(&symbol->definitions, item);
}
