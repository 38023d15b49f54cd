/* Expressions of 64 bits, with the operators and precedence of GNU as. A name stands for its latest
 * definition above the current item, or else for its first. */
#include "tools/avr32cc/assembler/program.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(misc-no-recursion): expressions nest, and names stand for expressions */

enum { DEEPEST = 1000 };

struct evaluation {
    const struct item *item;
    const char *whole, *at;
    uint32_t depth;
    bool is_unknown;
};

static uint64_t read_expression(struct evaluation *e, uint32_t least_precedence);

static _Noreturn void reject(const struct evaluation *e)
{
    fail_at(e->item->position, "`%s` is not an expression", e->whole);
}

static uint64_t read_whole(struct evaluation *e)
{
    uint64_t value = read_expression(e, 1);
    if (*e->at != '\0') {
        reject(e);
    }
    return value;
}

static uint64_t address_of(struct evaluation *e, const struct item *item)
{
    e->is_unknown |= item->unit->program->phase == PHASE_READING;
    return item->address;
}

static uint64_t read_definition(struct evaluation *e, struct item *definition)
{
    if (definition->output == NULL && !definition->is_settled &&
        definition->unit->program->phase == PHASE_FINAL) {
        fail_at(e->item->position, "`%s` refers to the discarded section %s", e->whole,
                definition->section->name);
    }
    if (definition->is_settled) {
        return (uint64_t)definition->value;
    }
    if (definition->kind == ITEM_LABEL || definition->unit->program->phase == PHASE_READING) {
        return address_of(e, definition);
    }
    if (definition->is_busy) {
        fail_at(definition->position, "`%s` depends on itself", definition->text);
    }
    definition->is_busy = true;
    uint64_t value = read_whole(
        &(struct evaluation){definition, definition->text, definition->text, e->depth, false});
    definition->is_busy = false;
    return value;
}

/* How many of the symbol's definitions lie above the item. */
static size_t count_above(const struct symbol *symbol, const struct item *item)
{
    size_t low = 0;
    for (size_t high = symbol->definitions.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (((const struct item *)symbol->definitions.items[middle])->order < item->order) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static uint64_t read_symbol(struct evaluation *e, const char *name)
{
    struct program *program = e->item->unit->program;
    struct symbol *symbol = symbol_named(e->item->unit, name);
    e->item->unit->last_use = e->item;
    symbol->is_used = true;
    if (symbol->definitions.count > 0 && !symbol->is_weak) {
        size_t above = count_above(symbol, e->item);
        return read_definition(e, symbol->definitions.items[above > 0 ? above - 1 : 0]);
    }
    if (program->phase == PHASE_READING) {
        e->is_unknown = true;
        return 0;
    }
    const struct symbol *global = map_get_named(&program->globals, name);
    if (global == NULL && !symbol->is_weak) {
        fail_at(e->item->position, "'%s' is not defined in any file of the program", name);
    }
    return global == NULL
               ? 0
               : read_definition(e, global->definitions.items[global->definitions.count - 1]);
}

/* A number, or a numbered label as in 1b and 1f. */
static uint64_t read_number(struct evaluation *e, const char *word)
{
    size_t digits = strspn(word, "0123456789");
    bool forward = strcmp(word + digits, "f") == 0;
    if (forward || strcmp(word + digits, "b") == 0) {
        const struct symbol *label = symbol_named(e->item->unit, copy_text(word, digits));
        size_t index = count_above(label, e->item) - !forward;
        if (index < label->definitions.count) {
            return address_of(e, label->definitions.items[index]);
        }
        if (!forward || e->item->unit->program->phase != PHASE_READING) {
            fail_at(e->item->position, "there is no label for `%s`", word);
        }
        return address_of(e, e->item);
    }
    bool binary = starts_with(word, "0b");
    char *end = NULL;
    errno = 0;
    uint64_t value = strtoull(binary ? word + 2 : word, &end, binary ? 2 : 0);
    if (errno != 0 || end[strspn(end, "uUlL")] != '\0') {
        fail_at(e->item->position, "`%s` is not a number of 64 bits", word);
    }
    return value;
}

static uint64_t read_parenthesis(struct evaluation *e)
{
    e->at++;
    uint64_t value = read_expression(e, 1);
    if (*e->at++ != ')') {
        reject(e);
    }
    return value;
}

static uint64_t read_function(struct evaluation *e, const char *name)
{
    uint64_t argument = read_parenthesis(e);
    if (strcmp(name, "lo") == 0 || strcmp(name, "hi") == 0) {
        return (name[0] == 'h' ? argument >> 16 : argument) & 0xFFFF;
    }
    if (strcmp(name, "ALIGN") != 0) {
        fail_at(e->item->position, "there is no function %s(), only lo(), hi() and ALIGN()", name);
    }
    return align_up(address_of(e, e->item), argument > 0 ? argument : 1);
}

static uint64_t read_operand(struct evaluation *e)
{
    e->at = skip_blanks(e->at);
    char first = *e->at;
    if (first != '\0' && strchr("+-~!", first) != NULL) {
        e->at++;
        uint64_t x = read_expression(e, UINT32_MAX);
        return first == '-' ? 0 - x : first == '~' ? ~x : first == '!' ? x == 0 : x;
    }
    if (first == '(') {
        return read_parenthesis(e);
    }
    if (first == '\'' && e->at[1] != '\0') {
        e->at++;
        uint8_t character = take_character(&e->at);
        e->at += *e->at == '\'';
        return character;
    }
    const char *name = take_name(&e->at);
    if (name == NULL) {
        reject(e);
    }
    if (isdigit((unsigned char)first)) {
        return read_number(e, name);
    }
    if (*e->at == '(') {
        return read_function(e, name);
    }
    return strcmp(name, ".") == 0 ? address_of(e, e->item) : read_symbol(e, name);
}

static uint64_t divide(const struct evaluation *e, bool remainder, int64_t x, int64_t y)
{
    if (y == 0 && !e->is_unknown && e->item->unit->program->phase != PHASE_LAYOUT) {
        fail_at(e->item->position, "`%s` divides by zero", e->whole);
    }
    if (y == 0 || y == -1) {
        return remainder ? 0 : 0 - (uint64_t)x;
    }
    return (uint64_t)(remainder ? x % y : x / y);
}

/* A comparison that holds gives -1. */
static uint64_t apply(const struct evaluation *e, char code, uint64_t x, uint64_t y)
{
    /* clang-format off */
    switch (code) {
    case '*': return x * y;
    case '/': case '%': return divide(e, code == '%', (int64_t)x, (int64_t)y);
    case 'L': return y < 64 ? x << y : 0;
    case 'R': return y < 64 ? x >> y : 0;
    case '|': return x | y;
    case '&': return x & y;
    case '^': return x ^ y;
    case '+': return x + y;
    case '-': return x - y;
    case '=': return x == y ? UINT64_MAX : 0;
    case '!': return x != y ? UINT64_MAX : 0;
    case '<': return (int64_t)x < (int64_t)y ? UINT64_MAX : 0;
    case '>': return (int64_t)x > (int64_t)y ? UINT64_MAX : 0;
    case 'l': return (int64_t)x <= (int64_t)y ? UINT64_MAX : 0;
    case 'g': return (int64_t)x >= (int64_t)y ? UINT64_MAX : 0;
    case 'A': return x != 0 && y != 0;
    default:  return x != 0 || y != 0;
    }
    /* clang-format on */
}

static uint64_t read_expression(struct evaluation *e, uint32_t least_precedence)
{
    static const struct {
        const char *text;
        char code;
        uint8_t precedence;
    } operators[] = {
        {"||", 'O', 1}, {"&&", 'A', 2}, {"==", '=', 3}, {"!=", '!', 3}, {"<=", 'l', 3},
        {">=", 'g', 3}, {"<<", 'L', 6}, {">>", 'R', 6}, {"<", '<', 3},  {">", '>', 3},
        {"+", '+', 4},  {"-", '-', 4},  {"|", '|', 5},  {"&", '&', 5},  {"^", '^', 5},
        {"*", '*', 6},  {"/", '/', 6},  {"%", '%', 6},
    };
    if (++e->depth > DEEPEST) {
        fail_at(e->item->position, "expressions and names are nested too deeply");
    }
    uint64_t value = read_operand(e);
    for (;;) {
        e->at = skip_blanks(e->at);
        size_t i = 0;
        while (i < LENGTH(operators) && !starts_with(e->at, operators[i].text)) {
            i++;
        }
        if (i == LENGTH(operators) || operators[i].precedence < least_precedence) {
            e->depth--;
            return value;
        }
        e->at += strlen(operators[i].text);
        uint64_t right = read_expression(e, operators[i].precedence + 1U);
        value = apply(e, operators[i].code, value, right);
    }
}

/* NOLINTEND(misc-no-recursion) */

int64_t evaluate_span(const struct item *item, const char *text, size_t length, bool *is_unknown)
{
    char *copy = copy_text(text, length);
    struct evaluation e = {.item = item, .whole = copy, .at = copy};
    uint64_t value = read_whole(&e);
    *is_unknown |= e.is_unknown;
    free(copy);
    return (int64_t)value;
}

int64_t evaluate(const struct item *item, const char *text)
{
    return (int64_t)read_whole(&(struct evaluation){.item = item, .whole = text, .at = text});
}

int64_t value_of(struct item *definition)
{
    return (int64_t)read_definition(&(struct evaluation){.item = definition}, definition);
}
