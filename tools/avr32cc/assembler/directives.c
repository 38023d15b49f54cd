/* The directives for sections, symbols, data and source lines. */
#include "tools/avr32cc/assembler/program.h"

#include <elf.h>
#include <string.h>

enum { MOST_ALIGNMENT_BITS = 24 };

/* One use of a directive. */
struct use {
    struct reader *reader;
    struct list operands;
    uint32_t variant; /* from its row */
};

struct item *read_item(struct reader *reader, enum item_kind kind, const char *text)
{
    return add_item(reader->unit, reader->section, kind,
                    reader->source.file != NULL ? reader->source : reader->position, text);
}

/* Checks an expression, and notes the names that it uses. */
static struct item *read_expression(struct reader *reader, enum item_kind kind, const char *text)
{
    struct item *item = read_item(reader, kind, text);
    bool is_unknown = false;
    item->value = evaluate_span(item, text, strlen(text), &is_unknown);
    item->is_settled = !is_unknown;
    return item;
}

int64_t read_constant(struct reader *reader, const char *text)
{
    const struct item *item = read_expression(reader, ITEM_VALUE, text);
    if (!item->is_settled) {
        fail_at(item->position, "`%s` must not depend on an address or on a later line", text);
    }
    return item->value;
}

void read_assignment(struct reader *reader, const char *name, const char *text)
{
    if (strcmp(name, ".") == 0) {
        fail_at(reader->position, "`.` cannot be assigned; use .org or .space");
    }
    define(symbol_named(reader->unit, name), read_expression(reader, ITEM_VALUE, text));
}

static const char *operand(const struct use *use, size_t index)
{
    return index < use->operands.count ? use->operands.items[index] : "0";
}

static struct symbol *symbol_at(const struct use *use, size_t index)
{
    const char *rest = operand(use, index);
    const char *name = take_name(&rest);
    if (name == NULL || *rest != '\0') {
        fail_at(use->reader->position, "`%s` is not a name", operand(use, index));
    }
    return symbol_named(use->reader->unit, name);
}

/* Sections. */

static void enter(struct reader *reader, struct section *section)
{
    reader->previous = reader->section;
    reader->section = section;
}

static void standard_section(const struct use *use)
{
    static const char *const names[] = {".text", ".data", ".bss"};
    enter(use->reader, section_named(use->reader->unit, names[use->variant]));
}

static void section(const struct use *use)
{
    struct reader *reader = use->reader;
    const char *name = operand(use, 0);
    if (use->variant != 0) {
        list_add(&reader->section_stack, reader->section);
    }
    enter(reader, section_named(reader->unit,
                                name[0] == '"' ? string_value(name, reader->position).data : name));
    if (use->operands.count > 1) {
        const char *flags = string_value(operand(use, 1), reader->position).data;
        reader->section->flags |= strchr(flags, 'w') != NULL ? SHF_WRITE : 0;
        reader->section->flags |= strchr(flags, 'x') != NULL ? SHF_EXECINSTR : 0;
    }
}

static void pop_section(const struct use *use)
{
    struct list *stack = &use->reader->section_stack;
    if (stack->count == 0) {
        fail_at(use->reader->position, ".popsection has no .pushsection");
    }
    enter(use->reader, stack->items[--stack->count]);
}

static void previous_section(const struct use *use)
{
    enter(use->reader, use->reader->previous);
}

static void align(const struct use *use)
{
    uint64_t bytes = (uint64_t)read_constant(use->reader, operand(use, 0));
    if (use->variant != 0) {
        bytes = bytes <= MOST_ALIGNMENT_BITS ? 1U << bytes : 0;
    }
    if (bytes == 0 || bytes > 1U << MOST_ALIGNMENT_BITS || (bytes & (bytes - 1)) != 0) {
        fail_at(use->reader->position, "an alignment must be a power of two, up to 16 MiB");
    }
    struct item *item = read_item(use->reader, ITEM_ALIGNMENT, NULL);
    item->value = (int64_t)bytes;
    if (bytes > item->section->alignment) {
        item->section->alignment = (uint32_t)bytes;
    }
}

/* Symbols. */

static void bind(const struct use *use)
{
    for (size_t i = 0; i < use->operands.count; i++) {
        symbol_at(use, i)->is_global = true;
        symbol_at(use, i)->is_weak |= use->variant != 0;
    }
}

static void set(const struct use *use)
{
    read_assignment(use->reader, symbol_at(use, 0)->name, operand(use, 1));
}

static void type(const struct use *use)
{
    symbol_at(use, 0)->type = strstr(operand(use, 1), "function") != NULL ? STT_FUNC : STT_OBJECT;
}

static void size(const struct use *use)
{
    symbol_at(use, 0)->size = read_expression(use->reader, ITEM_VALUE, operand(use, 1));
}

/* Data. */

static void numbers(const struct use *use)
{
    for (size_t i = 0; i < use->operands.count; i++) {
        read_expression(use->reader, ITEM_NUMBER, operand(use, i))->size = use->variant;
    }
}

static void strings(const struct use *use)
{
    for (size_t i = 0; i < use->operands.count; i++) {
        struct text text = string_value(operand(use, i), use->reader->position);
        read_item(use->reader, ITEM_BYTES, text.data)->size = (uint32_t)text.size + use->variant;
    }
}

static void fill(const struct use *use)
{
    int64_t byte = read_constant(use->reader, operand(use, 1));
    read_expression(use->reader, (enum item_kind)use->variant, operand(use, 0))->value = byte;
}

/* Source lines and messages. */

static void file(const struct use *use)
{
    const char *rest = operand(use, 0);
    if (*rest != '"') {
        const char *number = take_name(&rest);
        const char *name = string_value(rest, use->reader->position).data;
        *map_by_name(&use->reader->files, number != NULL ? number : "") = format_text("%s", name);
    }
}

static void location(const struct use *use)
{
    struct reader *reader = use->reader;
    const char *rest = operand(use, 0);
    const char *number = take_name(&rest);
    const char *line = take_name(&rest);
    const char *name = line != NULL ? map_get_named(&reader->files, number) : NULL;
    if (name == NULL) {
        fail_at(reader->position, ".loc takes the number of a .file, and a line");
    }
    reader->source = (struct position){name, (uint32_t)read_constant(reader, line)};
}

static void report(const struct use *use)
{
    fail_at(use->reader->position, "%s", string_value(operand(use, 0), use->reader->position).data);
}

static void ignore(const struct use *use)
{
    (void)use;
}

void read_directive(struct reader *reader, const char *name, const char *operands)
{
    enum { ANY = UINT16_MAX };
    static const struct {
        const char *name;
        void (*read)(const struct use *use);
        uint16_t fewest, most; /* operands */
        uint32_t variant;
    } directives[] = {
        {".text", standard_section, 0, 0, 0},
        {".data", standard_section, 0, 0, 1},
        {".bss", standard_section, 0, 0, 2},
        {".section", section, 1, 4, 0},
        {".pushsection", section, 1, 4, 1},
        {".popsection", pop_section, 0, 0, 0},
        {".previous", previous_section, 0, 0, 0},
        {".balign", align, 1, 1, 0},
        {".p2align", align, 1, 1, 1},
        {".align", align, 1, 1, 1},
        {".globl", bind, 1, ANY, 0},
        {".global", bind, 1, ANY, 0},
        {".weak", bind, 1, ANY, 1},
        {".set", set, 2, 2, 0},
        {".equ", set, 2, 2, 0},
        {".type", type, 2, 2, 0},
        {".size", size, 2, 2, 0},
        {".byte", numbers, 1, ANY, 1},
        {".short", numbers, 1, ANY, 2},
        {".hword", numbers, 1, ANY, 2},
        {".long", numbers, 1, ANY, 4},
        {".word", numbers, 1, ANY, 4},
        {".int", numbers, 1, ANY, 4},
        {".quad", numbers, 1, ANY, 8},
        {".ascii", strings, 1, ANY, 0},
        {".asciz", strings, 1, ANY, 1},
        {".string", strings, 1, ANY, 1},
        {".space", fill, 1, 2, ITEM_SPACE},
        {".skip", fill, 1, 2, ITEM_SPACE},
        {".zero", fill, 1, 1, ITEM_SPACE},
        {".org", fill, 1, 2, ITEM_ORIGIN},
        {".file", file, 1, 1, 0},
        {".loc", location, 1, 1, 0},
        {".error", report, 1, 1, 0},
        {".ident", ignore, 1, 1, 0},
        {".extern", ignore, 1, ANY, 0},
    };
    for (size_t i = 0; i < LENGTH(directives); i++) {
        if (strcmp(name, directives[i].name) == 0) {
            struct use use = {reader, split_operands(operands), directives[i].variant};
            size_t count = use.operands.count;
            if (count < directives[i].fewest || count > directives[i].most) {
                fail_at(reader->position, "%s cannot take %zu operands", name, count);
            }
            directives[i].read(&use);
            return;
        }
    }
    bool closes = starts_with(name, ".end") || starts_with(name, ".else");
    fail_at(reader->position, "the directive %s %s", name,
            closes && name[4] != '\0' ? "belongs to no block" : "is not supported");
}
