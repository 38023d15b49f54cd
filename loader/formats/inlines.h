/* The inlined calls of one DWARF compilation unit, by address. Private to the loader. */
#ifndef LOADER_FORMATS_INLINES_H
#define LOADER_FORMATS_INLINES_H

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

/* One range of the code of an inlined call. */
struct inlined_range {
    Dwarf_Addr start;
    Dwarf_Addr end;
    Dwarf_Die call;
    uint32_t depth;
    const struct inlined_range *outer; /* of the call that it was inlined into; or NULL */
};

/* It starts as {0}, and its owner frees `ranges`. */
struct inlines {
    bool is_read;
    struct inlined_range *ranges; /* by start, with outer ones first */
    size_t count;
};

/* The innermost, or NULL. The first call reads the whole unit: dwarf_getscopes would search it anew
 * for each address. */
const struct inlined_range *inlines_at(struct inlines *inlines, Dwarf_Die *unit,
                                       Dwarf_Addr address);

/* The name of the function that was inlined, mangled if it has such a name; and where the call is,
 * with a `path` of NULL if that is not known. */
const char *inlined_name(const struct inlined_range *range);
void inlined_call_site(const struct inlined_range *range, const char **path, uint32_t *line);

/* Whether the inlined function only wraps the instruction at `line` of `path`, as write_msr does.
 */
bool inlined_is_helper(const struct inlined_range *range, const char *path, uint32_t line);

#endif
