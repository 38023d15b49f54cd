#include "loader/formats/inlines.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_ENTRY = 256 };

static void add_ranges(struct inlines *inlines, Dwarf_Die *call, uint32_t depth)
{
    struct inlined_range range = {.call = *call, .depth = depth};
    Dwarf_Addr base = 0;
    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(call, next, &base, &range.start, &range.end)) > 0;) {
        size_t count = inlines->count;
        struct inlined_range *ranges =
            (count & (count - 1)) == 0 ? reallocarray(inlines->ranges, 2 * count + 1, sizeof range)
                                       : inlines->ranges;
        if (ranges != NULL) {
            inlines->ranges = ranges;
            ranges[count] = range;
            inlines->count += range.start < range.end;
        }
    }
}

/* A linker moves a function that it has dropped to address 0. */
static bool may_hold_code(Dwarf_Die *entry)
{
    Dwarf_Addr start = 1;
    return dwarf_tag(entry) != DW_TAG_subprogram ||
           (dwarf_lowpc(entry, &start) == 0 ? start != 0 : dwarf_hasattr(entry, DW_AT_ranges));
}

static void walk(struct inlines *inlines, Dwarf_Die *unit)
{
    Dwarf_Die entries[DEEPEST_ENTRY];
    uint32_t depth = 0;
    for (bool has_entry = dwarf_child(unit, &entries[0]) == 0; has_entry;) {
        Dwarf_Die *entry = &entries[depth];
        if (dwarf_tag(entry) == DW_TAG_inlined_subroutine) {
            add_ranges(inlines, entry, depth);
        }
        if (depth + 1 < DEEPEST_ENTRY && may_hold_code(entry) &&
            dwarf_child(entry, entry + 1) == 0) {
            depth++;
            continue;
        }
        while (!(has_entry = dwarf_siblingof(&entries[depth], &entries[depth]) == 0) && depth > 0) {
            depth--;
        }
    }
}

static int compare_ranges(const void *left, const void *right)
{
    const struct inlined_range *a = left;
    const struct inlined_range *b = right;
    return a->start != b->start ? (a->start < b->start ? -1 : 1) : (int)a->depth - (int)b->depth;
}

static const struct inlined_range *holder_of(const struct inlined_range *range, Dwarf_Addr address)
{
    while (range != NULL && range->end <= address) {
        range = range->outer;
    }
    return range;
}

static void read_unit(struct inlines *inlines, Dwarf_Die *unit)
{
    Dwarf_Die split = {0}; /* with -gsplit-dwarf, the entries are in a file of their own */
    dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    inlines->is_read = true;
    walk(inlines, split.addr != NULL ? &split : unit);
    if (inlines->count != 0) {
        qsort(inlines->ranges, inlines->count, sizeof inlines->ranges[0], compare_ranges);
    }
    for (size_t i = 1; i < inlines->count; i++) {
        struct inlined_range *range = &inlines->ranges[i];
        range->outer = holder_of(range - 1, range->start);
        while (range->outer != NULL && range->outer->depth >= range->depth) {
            range->outer = holder_of(range->outer->outer, range->start);
        }
    }
}

const struct inlined_range *inlines_at(struct inlines *inlines, Dwarf_Die *unit, Dwarf_Addr address)
{
    if (!inlines->is_read) {
        read_unit(inlines, unit);
    }
    size_t low = 0;
    for (size_t high = inlines->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (inlines->ranges[middle].start <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low != 0 ? holder_of(&inlines->ranges[low - 1], address) : NULL;
}

const char *inlined_name(const struct inlined_range *range)
{
    Dwarf_Die call = range->call;
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(&call, DW_AT_linkage_name, &attribute));
    name = name != NULL && name[0] == '_' && (name[1] == 'Z' || name[1] == 'R')
               ? name
               : dwarf_diename(&call);
    return name != NULL ? name : "?";
}

void inlined_call_site(const struct inlined_range *range, const char **path, uint32_t *line)
{
    Dwarf_Die call = range->call;
    Dwarf_Die unit;
    Dwarf_Attribute attribute;
    Dwarf_Files *files = NULL;
    Dwarf_Word file = 0;
    Dwarf_Word number = 0;
    bool is_known = dwarf_formudata(dwarf_attr(&call, DW_AT_call_file, &attribute), &file) == 0 &&
                    dwarf_formudata(dwarf_attr(&call, DW_AT_call_line, &attribute), &number) == 0 &&
                    dwarf_getsrcfiles(dwarf_diecu(&call, &unit, NULL, NULL), &files, NULL) == 0;
    *path = is_known ? dwarf_filesrc(files, file, NULL, NULL) : NULL;
    *line = (uint32_t)number;
}

/* It is if it comes from a header. In the caller's own file, it has to take its operands as
 * parameters, to do its work in its first lines, and to call at most one other helper. */
bool inlined_is_helper(const struct inlined_range *range, const char *path, uint32_t line)
{
    enum { FIRST_LINES = 4 };
    const char *suffix = strrchr(path, '.');
    if (suffix != NULL && suffix[1] == 'h') {
        return true;
    }
    Dwarf_Die call = range->call;
    Dwarf_Die origin;
    Dwarf_Die child;
    Dwarf_Attribute attribute;
    int first_line = 0;
    if (dwarf_decl_line(&call, &first_line) != 0 || line - (uint32_t)first_line > FIRST_LINES ||
        dwarf_formref_die(dwarf_attr(&call, DW_AT_abstract_origin, &attribute), &origin) == NULL ||
        dwarf_child(&origin, &child) != 0 || dwarf_tag(&child) != DW_TAG_formal_parameter) {
        return false;
    }
    uint32_t calls = 0;
    for (int end = dwarf_child(&call, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        calls += dwarf_tag(&child) == DW_TAG_inlined_subroutine;
    }
    return calls <= 1;
}
