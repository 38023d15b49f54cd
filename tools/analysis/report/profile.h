/* A profile, whatever it came from and whatever it will be written as. */
#ifndef TOOLS_ANALYSIS_REPORT_PROFILE_H
#define TOOLS_ANALYSIS_REPORT_PROFILE_H

#include "common/map.h"
#include "pmusim/events.h"
#include "pmusim/observer.h"
#include "tools/analysis/report/arena.h"
#include "tools/analysis/report/chart.h"
#include "tools/analysis/report/finding.h"
#include "tools/support/text.h"

enum {
    MAX_COLUMNS = PMUSIM_EVENT_END,
    MAX_SAMPLINGS = 8,
    MAX_PATH_DEPTH = 250,
    RECENT_BITS = 12,
    MAX_PATHS = 2000000, /* further ones keep only their first few functions, and their last */
    CUT_PATH_DEPTH = 8,
};

/* `self` and `total` have a count for each column. Totals, indexes and the lists of children and of
 * sites are set by profile_finish. Every text is printable, on one line, and equal texts are one
 * pointer. */

/* What holds code: the guest's file, a Linux program or library, or a part of the kernel. */
struct object {
    const char *path;     /* as the guest has it; or a name in brackets, such as "[kernel]" */
    const char *name;     /* the last part of that */
    const char *build_id; /* or "" */
    uint32_t index;
};

/* A thread on a CPU. Where the guest's processes are not known, only `cpu` is set. A thread gets a
 * new context when its process executes another program. */
struct context {
    uint32_t cpu;
    uint32_t pid;
    uint32_t tid;
    const char *process; /* these two are names, or NULL */
    const char *thread;
    uint32_t index;
};

struct function {
    const char *name;            /* demangled */
    const char *symbol;          /* as its object has it */
    const struct object *object; /* NULL for a heading that has no code, such as "[interrupt]" */
    const char *file;            /* or NULL */
    uint32_t line;
    uint32_t index;
    struct function *alias; /* if set, profile_finish puts that function in its place */
    uint32_t open_count;    /* during a walk */
    uint64_t address;       /* in its object, as are the addresses of sites */
    uint64_t samples[MAX_SAMPLINGS];
    uint64_t truth[MAX_SAMPLINGS]; /* the sampled event, while its counter ran */
    struct site **sites;
    size_t site_count;
    uint64_t *total;
    uint64_t self[];
};

/* A chain of calls, which ends in `function`. All contexts share the paths. Under Linux, a chain
 * begins with a heading that names the program. */
struct path {
    struct path *parent;
    struct function *function;
    struct path *first_child;
    struct path *next_sibling;
    struct path *alias;      /* during profile_finish */
    struct leaf *first_leaf; /* to be made */
    uint64_t calls;
    uint32_t index;     /* in `paths`, after profile_finish */
    uint64_t return_pc; /* of the first call that led here, in the caller's object */
    uint32_t first_row; /* for the collector */
    uint32_t depth;     /* 0 for the root, which has no function */
    bool is_in_handler; /* of the PMU's interrupt */
    bool is_recursive;  /* its function is further up the chain too */
    bool owns_total;    /* or else it points to other counts, and likewise the next */
    bool owns_self;
    uint64_t *total;
    uint64_t *self;
};

/* A call that the compiler has inlined. Instructions that come from one call share it. */
struct inlined_call {
    const char *name; /* of the function that was inlined, demangled */
    const char *file; /* with `line`, where the call is */
    uint32_t line;
    uint32_t index;
    const struct inlined_call *outer; /* that it lies in; NULL if it is in the site's function */
};

/* An instruction of an object, in whichever processes run it. */
struct site {
    uint64_t pc;
    const struct object *object;
    struct function *function; /* NULL until it has run */
    const char *text;          /* or NULL */
    const char *file;          /* or NULL */
    uint32_t line;
    uint32_t number;                    /* from 1, in the order of discovery */
    const struct inlined_call *inlined; /* the innermost, whose function has that line; or NULL */
    uint32_t samples[MAX_SAMPLINGS];
    uint64_t self[];
};

/* What one context has counted in one chain of calls, at one privilege level. Whatever is filtered
 * by process, thread, CPU or level is a sum of these. */
struct leaf {
    struct path *path;
    const struct context *context;
    enum pmusim_level level;
    const struct site *site; /* NULL for counts that are not kept apart by instruction */
    uint64_t calls;
    uint64_t self[];
};

/* What the guest's profiler sampled: one event at some privilege levels. */
struct sampling {
    char name[128];
    uint64_t samples;
    uint64_t lost;
    uint64_t truth;
};

struct profile {
    const char *title;
    uint32_t column_count;
    const char *columns[MAX_COLUMNS]; /* the first orders the functions */

    struct object **objects;
    size_t object_count;
    struct context **contexts;
    size_t context_count;
    struct inlined_call **inlined_calls; /* each after its `outer` */
    size_t inlined_call_count;
    struct function **functions;
    size_t function_count;
    uint32_t most_depth; /* of a path; deeper calls take the place of the last */
    struct path *root;
    struct path **paths; /* after profile_finish, each before its callees, and without the root */
    size_t path_count;
    struct site **sites;
    size_t site_count;
    struct leaf **leaves; /* in the order of the paths, to which they add up; or none */
    size_t leaf_count;

    uint32_t sampling_count;
    struct sampling samplings[MAX_SAMPLINGS];
    uint64_t handler_count; /* of the first column */
    struct chart chart;
    struct finding *findings;
    size_t finding_count;

    /* Returns a descriptor of a regular file, or -1. If it is NULL, no source is shown. */
    int (*open_source)(void *context, const char *path);
    void *source_context;

    struct arena arena;
    struct map functions_by_key;
    struct map paths_by_parent;
    struct path *recent_paths[1 << RECENT_BITS]; /* a direct-mapped cache of that */
    struct map leaves_by_path;
    struct map inlined_calls_by_key;
    struct map texts;
};

/* Columns are named first. */
void profile_open(struct profile *profile, const char *title);
void profile_free(struct profile *profile);

struct object *profile_add_object(struct profile *profile, const char *path, const char *build_id);
struct context *profile_add_context(struct profile *profile, uint32_t cpu);

/* One function for each object, symbol and address. */
struct function *profile_function(struct profile *profile, const struct object *object,
                                  const char *symbol, uint64_t address);

static inline struct function *profile_heading(struct profile *profile, const char *name)
{
    return profile_function(profile, NULL, name, 0);
}

const struct inlined_call *profile_inlined_call(struct profile *profile, const char *symbol,
                                                const char *file, uint32_t line,
                                                const struct inlined_call *outer);

struct path *profile_find_callee(struct profile *profile, struct path *caller,
                                 struct function *function);

static inline size_t recent_index(const void *one, const void *other)
{
    return (size_t)(((uintptr_t)one + 33 * (uintptr_t)other) * UINT64_C(0x9e3779b97f4a7c15) >>
                    (64 - RECENT_BITS));
}

static inline struct path *profile_callee(struct profile *profile, struct path *caller,
                                          struct function *function)
{
    struct path *latest = profile->recent_paths[recent_index(caller, function)];
    return latest != NULL && latest->parent == caller && latest->function == function
               ? latest
               : profile_find_callee(profile, caller, function);
}

struct site *profile_add_site(struct profile *profile, const struct object *object, uint64_t pc);

/* For a profile without leaves. */
uint64_t *profile_path_counts(struct profile *profile, struct path *path);

/* What is counted in a leaf gets to its path in profile_finish. */
struct leaf *profile_leaf(struct profile *profile, struct path *path, const struct context *context,
                          enum pmusim_level level, const struct site *site);

/* A copy that is printable, on one line, and lasts as long as the profile. */
const char *profile_keep_text(struct profile *profile, const char *text);

/* After profile_finish: the last instruction of `function` that lies before `pc`, or NULL. */
const struct site *function_site_before(const struct function *function, uint64_t pc);

/* Adds everything up, and puts it in an order that does not depend on how it was gathered. */
void profile_finish(struct profile *profile);

/* As fractions: a function's share of the samples less its share of the truth; and half the sum of
 * the sizes of those errors, which is the share of the samples that would have to move. */
double sampling_error_of(const struct profile *profile, uint32_t sampling,
                         const struct function *function);
double sampling_error(const struct profile *profile, uint32_t sampling);

/* Otherwise its counter only counted. */
static inline bool sampling_has_begun(const struct sampling *sampling)
{
    return sampling->samples + sampling->lost != 0;
}

static inline double share_of(uint64_t part, uint64_t whole)
{
    return whole != 0 ? (double)part / (double)whole : 0;
}

#endif
