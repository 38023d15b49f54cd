/* Keeps what the readers find, and matches the functions of the two sides. */
#include "tools/analysis/diff/lines.h"
#include "tools/analysis/diff/reading.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *comparison_text(struct comparison *comparison, const char *bytes, size_t size)
{
    char *text = text_printable_line(bytes, size);
    void **place = must(map_place_named(&comparison->texts, text));
    if (*place != NULL) {
        free(text);
        return *place;
    }
    return *place = text;
}

/* The marks of GCC's and LLVM's copies of a function, and of Callgrind's depth of recursion. */
const char *comparison_function_name(struct comparison *comparison, const char *name, size_t size)
{
    static const char *const marks[] = {" [clone .", " (.llvm.",    ".llvm.",    ".isra.",
                                        ".part.",    ".constprop.", ".lto_priv."};
    for (size_t i = 0; i < sizeof marks / sizeof marks[0]; i++) {
        const char *mark = memmem(name, size, marks[i], strlen(marks[i]));
        const char *after = mark != NULL ? mark + strlen(marks[i]) : NULL;
        if (mark != NULL && after < name + size && (*mark == ' ' || isdigit((uint8_t)*after))) {
            size = (size_t)(mark - name);
        }
    }
    size_t digits = 0;
    while (digits < size && isdigit((uint8_t)name[size - digits - 1])) {
        digits++;
    }
    if (digits != 0 && digits < size && name[size - digits - 1] == '\'') {
        size -= digits + 1;
    }
    const size_t cold = strlen(".cold");
    size -= size > cold && memcmp(name + size - cold, ".cold", cold) == 0 ? cold : 0;
    return comparison_text(comparison, name, size);
}

bool is_kernel_object(const char *object)
{
    return object != NULL && strncmp(object, "[kernel", strlen("[kernel")) == 0;
}

struct item *comparison_item(struct comparison *comparison, enum side side, enum item_kind kind,
                             const char *name, const char *object)
{
    object = object != NULL && strcmp(object, "???") != 0 ? basename(object) : "";
    object = comparison_text(comparison, object, strlen(object));
    void **place =
        must(map_place(&comparison->items_by_name, (uintptr_t)name, (uintptr_t)object + kind));
    if (*place == NULL) {
        struct item *item = *place = must(malloc(sizeof *item));
        *item = (struct item){.kind = kind, .name = name, .object = object};
        comparison->items = grown(comparison->items, comparison->item_count, sizeof(struct item *));
        comparison->items[comparison->item_count++] = item;
    }
    ((struct item *)*place)->is_in[side] = true;
    return *place;
}

static void add_line(struct item *item, struct line line)
{
    item->lines = grown(item->lines, item->line_count, sizeof line);
    item->lines[item->line_count++] = line;
}

void item_add(struct item *item, enum side side, const char *file, uint32_t line,
              const char *inlined, int64_t count)
{
    item->counts[side] += count;
    if (file == NULL || line == 0 || count == 0 || strcmp(file, "???") == 0) {
        return;
    }
    struct line *last = item->line_count != 0 ? &item->lines[item->line_count - 1] : NULL;
    if (last == NULL || last->file != file || last->numbers[side] != line) {
        add_line(item, (struct line){.file = file, .inlined = inlined});
        last = &item->lines[item->line_count - 1];
        last->numbers[side] = line;
    }
    last->counts[side] += count;
}

struct chain *comparison_chain(struct comparison *comparison, struct chain *parent,
                               const char *name)
{
    void **place = must(map_place(&comparison->chains_by_name, (uintptr_t)parent,
                                  parent != NULL ? (uintptr_t)name : 0));
    if (*place == NULL) {
        struct chain *chain = *place = must(malloc(sizeof *chain));
        *chain = (struct chain){.name = name, .parent = parent};
        comparison->chains =
            grown(comparison->chains, comparison->chain_count, sizeof(struct chain *));
        comparison->chains[comparison->chain_count++] = chain;
    }
    return *place;
}

/* Matching. */

static bool is_unnamed(const struct item *item)
{
    const char *address = strstr(item->name, "0x");
    return address != NULL && (address == item->name || address[-1] == '+') &&
           address[2 + strspn(address + 2, "0123456789abcdef")] == '\0';
}

static void move_item(struct item *from, struct item *to)
{
    for (size_t i = 0; i < from->line_count; i++) {
        add_line(to, from->lines[i]);
    }
    for (enum side side = OLD; side < SIDES; side++) {
        to->counts[side] += from->counts[side];
        from->counts[side] = 0;
    }
    from->line_count = 0;
}

static void **place_of(struct map *map, const void *first, uintptr_t second)
{
    return must(map_place(map, (uintptr_t)first, second));
}

static bool is_unmatched(const struct item *item)
{
    return item->kind == FUNCTION_ITEM && item->is_in[OLD] != item->is_in[NEW];
}

/* A rebuild may rename a program or library, and it moves the code that has no name but its
 * address. So a function may match one of its name in any object that only the other side has, and
 * the unnamed code that only one side has counts as one function. */
static void match_functions(struct comparison *comparison)
{
    struct map objects = {0}; /* each with each side that has it */
    struct map names = {0};   /* likewise, of the functions in objects that one side lacks */
    struct map pools = {0};
    const char *unnamed = comparison_text(comparison, "[unnamed code]", strlen("[unnamed code]"));
    for (size_t i = 0; i < comparison->item_count; i++) {
        struct item *item = comparison->items[i];
        for (enum side side = OLD; side < SIDES; side++) {
            if (item->kind == FUNCTION_ITEM && item->is_in[side]) {
                *place_of(&objects, item->object, side) = item;
            }
        }
        item->name = is_unmatched(item) && is_unnamed(item) ? unnamed : item->name;
    }
    for (size_t i = 0; i < comparison->item_count; i++) {
        struct item *item = comparison->items[i];
        if (is_unmatched(item) && !map_get(&objects, (uintptr_t)item->object, item->is_in[OLD])) {
            *place_of(&names, item->name, item->is_in[NEW]) = item;
        }
    }
    /* Backwards, so that a pool has the name of the new object. */
    for (size_t i = comparison->item_count; i-- > 0;) {
        struct item *item = comparison->items[i];
        if (!is_unmatched(item)) {
            continue;
        }
        enum side other = item->is_in[OLD] ? NEW : OLD;
        bool is_renamed = !map_get(&objects, (uintptr_t)item->object, other) &&
                          map_get(&names, (uintptr_t)item->name, other);
        void **pool = place_of(&pools, item->name, is_renamed ? 0 : (uintptr_t)item->object);
        if (*pool != NULL) {
            move_item(item, *pool);
        } else {
            *pool = item;
        }
    }
    map_free(&objects);
    map_free(&names);
    map_free(&pools);
}

static int compare_items(const void *left, const void *right)
{
    const struct item *a = *(struct item *const *)left;
    const struct item *b = *(struct item *const *)right;
    if (a->kind != b->kind) {
        return (int)a->kind - (int)b->kind;
    }
    if (change_of(a->counts) != change_of(b->counts)) {
        return change_of(a->counts) > change_of(b->counts) ? -1 : 1;
    }
    return a->name != b->name ? strcmp(a->name, b->name) : strcmp(a->object, b->object);
}

void comparison_match_lines(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->item_count; i++) {
        lines_match(comparison->items[i]);
    }
}

void comparison_finish(struct comparison *comparison)
{
    match_functions(comparison);
    comparison_match_lines(comparison);
    if (comparison->item_count != 0) {
        qsort(comparison->items, comparison->item_count, sizeof(struct item *), compare_items);
    }
    for (size_t i = comparison->chain_count; i-- > 1;) {
        const struct chain *chain = comparison->chains[i];
        chain->parent->counts[OLD] += chain->counts[OLD];
        chain->parent->counts[NEW] += chain->counts[NEW];
    }
}

bool comparison_exceeds_limit(const struct comparison *comparison)
{
    long double change = (long double)change_of(comparison->totals);
    return comparison->is_percentage
               ? 100 * change > comparison->limit * (long double)comparison->totals[OLD]
               : change > comparison->limit;
}

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->item_count; i++) {
        free(comparison->items[i]->lines);
    }
    free(comparison->items);
    free(comparison->chains);
    map_free_with_values(&comparison->items_by_name);
    map_free_with_values(&comparison->chains_by_name);
    map_free_with_values(&comparison->texts);
}
