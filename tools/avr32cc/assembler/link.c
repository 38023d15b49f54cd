/* Chooses the units of a program, joins their names, and puts their sections in order. */
#include "tools/avr32cc/assembler/program.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

static bool is_exported(const struct symbol *symbol)
{
    return symbol->is_global && symbol->definitions.count > 0;
}

static struct position position_of(const struct symbol *symbol)
{
    return ((const struct item *)symbol->definitions.items[0])->position;
}

static void export_symbols(struct unit *unit)
{
    unit->is_linked = true;
    for (size_t i = 0; i < unit->symbols.count; i++) {
        struct symbol *symbol = unit->symbols.items[i];
        const struct symbol *other = map_get_named(&unit->program->globals, symbol->name);
        if (!is_exported(symbol) || (other != NULL && symbol->is_weak)) {
            continue;
        }
        if (other != NULL && !other->is_weak) {
            fail_at(position_of(symbol), "'%s' is already defined at %s", symbol->name,
                    position_text(position_of(other)));
        }
        *map_by_name(&unit->program->globals, symbol->name) = symbol;
    }
}

static struct unit *member_defining(const struct program *program, const char *name)
{
    for (size_t i = 0; i < program->units.count; i++) {
        struct unit *unit = program->units.items[i];
        const struct symbol *symbol = map_get_named(&unit->symbols_by_name, name);
        if (!unit->is_linked && symbol != NULL && is_exported(symbol)) {
            return unit;
        }
    }
    return NULL;
}

/* Archives are searched again and again, so their order matters only where two define one name. */
static void choose_units(struct program *program)
{
    struct list chosen = {0};
    for (size_t i = 0; i < program->units.count; i++) {
        struct unit *unit = program->units.items[i];
        if (unit->is_linked) {
            export_symbols(unit);
            list_add(&chosen, unit);
        }
    }
    for (size_t i = 0; i < chosen.count; i++) {
        const struct unit *unit = chosen.items[i];
        for (size_t j = 0; j < unit->symbols.count; j++) {
            const struct symbol *symbol = unit->symbols.items[j];
            bool is_lacking = symbol->is_used && symbol->definitions.count == 0 &&
                              !symbol->is_weak && !map_get_named(&program->globals, symbol->name);
            struct unit *member = is_lacking ? member_defining(program, symbol->name) : NULL;
            if (member != NULL) {
                export_symbols(member);
                list_add(&chosen, member);
            }
        }
    }
    program->units = chosen;
}

static void place(struct output *output, struct section *section)
{
    section->is_placed = true;
    if (output != NULL) {
        list_add(&output->sections, section);
    }
}

static bool matches(const struct list *patterns, const char *name)
{
    for (size_t i = 0; i < patterns->count; i++) {
        if (strcmp(patterns->items[i], name) == 0 || fnmatch(patterns->items[i], name, 0) == 0) {
            return true;
        }
    }
    return false;
}

static void apply_rule(struct program *program, const struct rule *rule)
{
    place(rule->output, rule->own);
    for (size_t i = 0; i < program->units.count; i++) {
        const struct unit *unit = program->units.items[i];
        for (size_t j = 0; j < unit->sections.count; j++) {
            struct section *section = unit->sections.items[j];
            if (!section->is_placed && matches(&rule->patterns, section->name)) {
                place(rule->output, section);
            }
        }
    }
}

static struct section *boundary(struct unit *script, const char *kind, const char *section_name)
{
    const char *name = format_text("__%s_%s", kind, section_name);
    struct section *section = section_named(script, name);
    struct symbol *symbol = symbol_named(script, name);
    struct map *globals = &script->program->globals;
    if (map_get_named(globals, name) == NULL &&
        (isalpha((unsigned char)section_name[0]) || section_name[0] == '_')) {
        symbol->is_global = true;
        define(symbol, add_item(script, section, ITEM_LABEL, (struct position){name, 0}, NULL));
        *map_by_name(globals, name) = symbol;
    }
    section->is_placed = true;
    return section;
}

/* A section that the script leaves out goes before .bss, between __start_NAME and __stop_NAME. */
static void place_orphan(struct program *program, struct unit *script, const char *name)
{
    struct output *output = NEW(struct output);
    output->name = name;
    struct rule rule = {output, {0}, boundary(script, "start", name)};
    list_add(&rule.patterns, format_text("%s", name));
    apply_rule(program, &rule);
    place(output, boundary(script, "stop", name));

    struct list *outputs = &program->outputs;
    size_t at = 0;
    for (; at < outputs->count; at++) {
        const struct output *other = outputs->items[at];
        if (other->name != NULL && strcmp(other->name, ".bss") == 0) {
            break;
        }
    }
    list_add(outputs, NULL);
    memmove(outputs->items + at + 1, outputs->items + at,
            (outputs->count - at - 1) * sizeof(void *));
    outputs->items[at] = output;
}

void program_link(struct program *program, const char *script_name, struct text script)
{
    struct list rules = {0};
    struct unit *own = add_unit(program);
    own->is_linked = true;
    read_script(program, own, script_name, script, &rules);
    choose_units(program);
    for (size_t i = 0; i < rules.count; i++) {
        apply_rule(program, rules.items[i]);
    }
    for (size_t i = 0; i < program->units.count; i++) {
        const struct unit *unit = program->units.items[i];
        for (size_t j = 0; j < unit->sections.count; j++) {
            const struct section *section = unit->sections.items[j];
            if (!section->is_placed) {
                place_orphan(program, own, section->name);
            }
        }
    }
    lay_out(program);
}
