/* Callgrind's format, with a line for each instruction and for each pair of caller and callee. */
#include "tools/analysis/report/sorting.h"
#include "tools/analysis/report/writers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct callgrind {
    const struct profile *profile;
    FILE *out;
    struct map numbers; /* of the names that have been written */
};

enum name_kind { OBJECT_NAME, FILE_NAME, FUNCTION_NAME };

/* Every name has a number before it, so none can be taken for one. */
static void write_name(struct callgrind *self, const char *key, enum name_kind kind,
                       const char *name)
{
    name = name != NULL ? name : "???";
    void **place = must(map_place(&self->numbers, (uintptr_t)name, kind));
    bool is_new = *place == NULL;
    if (is_new) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        *place = (void *)self->numbers.used;
    }
    fprintf(self->out, "%s=(%" PRIuPTR ")%s%s\n", key, (uintptr_t)*place, is_new ? " " : "",
            is_new ? name : "");
}

static void write_function(struct callgrind *self, const struct function *function, bool is_callee)
{
    write_name(self, is_callee ? "cob" : "ob", OBJECT_NAME,
               function->object != NULL ? function->object->path : NULL);
    write_name(self, is_callee ? "cfl" : "fl", FILE_NAME, function->file);
    write_name(self, is_callee ? "cfn" : "fn", FUNCTION_NAME, function->name);
}

/* This is most of the file, and printf would take four times as long. */
static void write_counts(const struct callgrind *self, const uint64_t *counts)
{
    char text[MAX_COLUMNS * sizeof " 18446744073709551615"];
    char *start = text + sizeof text;
    *--start = '\n';
    for (uint32_t i = self->profile->column_count; i-- > 0; *--start = ' ') {
        uint64_t rest = counts[i];
        do {
            *--start = (char)('0' + rest % 10);
        } while ((rest /= 10) != 0);
    }
    fwrite_unlocked(start, 1, (size_t)(text + sizeof text - start), self->out);
}

static void write_costs(struct callgrind *self, const struct function *function)
{
    static const uint64_t zeros[MAX_COLUMNS];
    const char *file = function->file;
    write_function(self, function, false);
    for (size_t i = 0; i < function->site_count; i++) {
        const struct site *site = function->sites[i];
        if (memcmp(site->self, zeros, self->profile->column_count * sizeof zeros[0]) == 0) {
            continue;
        }
        if (site->file != NULL && site->file != file) {
            write_name(self, "fi", FILE_NAME, file = site->file);
        }
        fprintf(self->out, "0x%" PRIx64 " %" PRIu32, site->pc, site->line);
        write_counts(self, site->self);
    }
    if (function->site_count == 0) {
        fprintf(self->out, "0x%" PRIx64 " 0", function->address);
        write_counts(self, function->self);
    }
    if (file != function->file) {
        write_name(self, "fe", FILE_NAME, function->file);
    }
}

static uint64_t arc_of(const void *pointer)
{
    const struct path *path = pointer;
    return path->depth > 1 ? (uint64_t)path->parent->function->index << 32 | path->function->index
                           : UINT64_MAX;
}

/* Writes the paths from `first` on that have its caller and its callee, and returns the next. */
static struct path **write_arc(struct callgrind *self, struct path **first)
{
    const struct function *caller = (*first)->parent->function;
    const struct function *callee = (*first)->function;
    uint64_t counts[MAX_COLUMNS] = {0};
    uint64_t calls = 0;
    uint64_t return_pc = 0;
    struct path **next = first;
    for (; *next != NULL && arc_of(*next) == arc_of(*first); next++) {
        calls += (int64_t)(*next)->calls > 0 ? (*next)->calls : 0;
        return_pc = (*next)->return_pc > return_pc ? (*next)->return_pc : return_pc;
        /* Readers add up the calls to a function, and the outermost one holds those inside it. */
        for (uint32_t i = 0; !(*next)->is_recursive && i < self->profile->column_count; i++) {
            counts[i] += (*next)->total[i];
        }
    }
    const struct site *site = function_site_before(caller, return_pc);
    uint64_t call_pc = site != NULL ? site->pc : caller->address;
    uint32_t call_line = site != NULL && site->file == caller->file ? site->line : caller->line;
    for (const struct inlined_call *call = site != NULL ? site->inlined : NULL; call != NULL;
         call = call->outer) {
        call_line = call->line;
    }
    write_function(self, callee, true);
    /* Readers drop an arc without calls, which is what a jump into the middle of a function leaves.
     */
    fprintf(self->out, "calls=%" PRIu64 " 0x%" PRIx64 " %" PRIu32 "\n0x%" PRIx64 " %" PRIu32,
            calls != 0 ? calls : 1, callee->address, callee->line, call_pc, call_line);
    write_counts(self, counts);
    return next;
}

void write_callgrind(const struct profile *profile, FILE *out)
{
    struct callgrind self = {.profile = profile, .out = out};
    fprintf(
        out,
        "# callgrind format\nversion: 1\ncreator: pmusim\ncmd: %s\npositions: instr line\nevents:",
        profile->title);
    for (uint32_t i = 0; i < profile->column_count; i++) {
        fprintf(out, " %s", profile->columns[i]);
    }
    fputs("\nsummary:", out);
    write_counts(&self, profile->root->total);

    struct path **paths = must(calloc(profile->path_count + 1, sizeof(struct path *)));
    for (size_t i = 0; i < profile->path_count; i++) {
        paths[i] = profile->paths[i];
    }
    sort_by_key(paths, profile->path_count, arc_of);
    struct path **next = paths;
    for (size_t i = 0; i < profile->function_count; i++) {
        fputc('\n', out);
        write_costs(&self, profile->functions[i]);
        while (*next != NULL && (*next)->parent->function == profile->functions[i]) {
            next = write_arc(&self, next);
        }
    }
    free(paths);
    map_free(&self.numbers);
}
