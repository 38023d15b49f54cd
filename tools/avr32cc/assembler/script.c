/* Linker scripts: ENTRY(NAME), and SECTIONS with assignments and output sections that hold
 * assignments, *(PATTERN...) and KEEP(...). */
#include "tools/avr32cc/assembler/program.h"

#include <string.h>

static const char default_script[] = "ENTRY(_start)\n"
                                     "SECTIONS {\n"
                                     "    . = 0x10000000;\n"
                                     "    .text : { *(.text .text.*) }\n"
                                     "    .rodata : { *(.rodata .rodata.*) }\n"
                                     "    .data ALIGN(4096) : { *(.data .data.*) }\n"
                                     "    .bss : { *(.bss .bss.*) }\n"
                                     "    _end = .;\n"
                                     "}\n";

struct script {
    struct unit *unit;
    struct list *rules;
    struct position position;
    struct output *output; /* the one being read */
    bool in_sections, in_output;
};

static struct rule *add_rule(struct script *script)
{
    struct rule *rule = NEW(struct rule);
    rule->output = script->output;
    rule->own = section_named(script->unit, format_text("%zu", script->rules->count));
    rule->own->is_placed = true;
    list_add(script->rules, rule);
    return rule;
}

static void begin_output(struct script *script, const char *name)
{
    script->output = NEW(struct output);
    script->output->name = name;
    list_add(&script->unit->program->outputs, script->output);
}

static struct item *add_expression(struct script *script, enum item_kind kind, const char *text)
{
    struct item *item = add_item(script->unit, add_rule(script)->own, kind, script->position, text);
    evaluate(item, text);
    return item;
}

static void read_patterns(struct script *script, const char *text)
{
    struct rule *rule = add_rule(script);
    char *rest = copy_text(text, strlen(text) - 1);
    for (char *word; (word = strsep(&rest, " \t\r\n")) != NULL;) {
        list_add(&rule->patterns, word);
    }
}

/* "NAME [ADDRESS] : {" */
static void read_header(struct script *script, const char *text)
{
    const char *end = text + strcspn(text, " \t\r\n:");
    const char *address = trimmed(end, strchr(text, ':'));
    if (*address != '\0') {
        add_expression(script, ITEM_ADDRESS, address);
    }
    script->in_output = true;
    if (starts_with(text, "/DISCARD/")) {
        script->output = NULL;
    } else {
        begin_output(script, trimmed(text, end));
    }
}

static bool read_statement(struct script *script, const char *text)
{
    const char *end = text + strlen(text) - 1;
    const char *rest = text;
    const char *name = take_name(&rest);
    const char *colon = strchr(text, ':');
    if (name != NULL && *rest == '=' && *end == ';') {
        bool moves = strcmp(name, ".") == 0;
        struct item *item =
            add_expression(script, moves ? ITEM_ADDRESS : ITEM_VALUE, trimmed(rest + 1, end));
        if (!moves) {
            symbol_named(script->unit, name)->is_global = true;
            define(symbol_named(script->unit, name), item);
        }
    } else if (name != NULL && strcmp(name, "ENTRY") == 0 && *rest == '(' && *end == ')') {
        script->unit->program->entry = add_expression(script, ITEM_VALUE, trimmed(rest + 1, end));
    } else if (name != NULL && strcmp(name, "SECTIONS") == 0 && *rest == '{') {
        script->in_sections = true;
    } else if (script->in_output && starts_with(text, "KEEP(*(") && end[-1] == ')') {
        read_patterns(script,
                      copy_text(text + strlen("KEEP(*("), strlen(text) - strlen("KEEP(*()")));
    } else if (script->in_output && starts_with(text, "*(") && *end == ')') {
        read_patterns(script, text + strlen("*("));
    } else if (script->in_sections && !script->in_output && colon &&
               *skip_blanks(colon + 1) == '{') {
        read_header(script, text);
    } else if (script->in_sections && strcmp(text, "}") == 0) {
        script->in_sections = script->in_output;
        script->in_output = false;
        begin_output(script, NULL);
    } else {
        return strcmp(text, ";") == 0;
    }
    return true;
}

static bool is_complete(const char *text)
{
    int32_t depth = 0;
    for (const char *at = text; *at != '\0'; at++) {
        depth += (*at == '(') - (*at == ')');
    }
    bool is_call = starts_with(text, "ENTRY") || starts_with(text, "KEEP") || text[0] == '*';
    return text[strlen(text) - 1] != ')' || (is_call && depth == 0);
}

void read_script(struct program *program, struct unit *unit, const char *name, struct text text,
                 struct list *rules)
{
    if (text.data == NULL) {
        name = "the default linker script";
        text = (struct text){default_script, strlen(default_script)};
    }
    struct script script = {.unit = unit, .rules = rules, .position = {name, 1}};
    begin_output(&script, NULL);
    struct list pieces = split_statements(name, text, false);
    for (size_t i = 0; i < pieces.count; i++) {
        struct statement statement = *(struct statement *)pieces.items[i];
        while (!is_complete(statement.text) && i + 1 < pieces.count) {
            const struct statement *next = pieces.items[++i];
            statement.text = format_text("%s%s", statement.text, next->text);
        }
        script.position = statement.position;
        if (!read_statement(&script, statement.text)) {
            fail_at(script.position, "`%s` is beyond the linker scripts that avr32cc reads",
                    statement.text);
        }
    }
    if (script.in_sections) {
        fail_at(script.position, "a closing brace is missing");
    }
    if (program->entry == NULL) {
        program->entry = add_expression(&script, ITEM_VALUE, "_start");
    }
}
