/* A profile, whatever it came from and whatever it will be written as. */
#ifndef TOOLS_ANALYSIS_REPORT_PROFILE_H
#define TOOLS_ANALYSIS_REPORT_PROFILE_H

#include "common/map.h"
#include "pmusim/events.h"
#include "pmusim/observer.h"
#include "tools/analysis/report/chart.h"
#include "tools/support/text.h"

enum {
    MAX_COLUMNS = PMUSIM_EVENT_END,
    MAX_SAMPLINGS = 8,
    MAX_PATH_DEPTH = 250, /* deeper calls take the place of the last */
    RECENT_BITS = 12,
    MAX_PATHS = 500000, /* further ones are cut down to their first and last function */
};

/* `self` and `total` have a count for each column. All but `self` is set by profile_finish. */

struct function {
    char *name;       /* printable, on one line */
    const char *file; /* or NULL */
    uint32_t line;
    uint32_t index;
    uint32_t open_count; /* during a walk */
    uint64_t address;
    uint64_t samples[MAX_SAMPLINGS];
    uint64_t truth[MAX_SAMPLINGS]; /* the sampled event, while its counter ran */
    struct site **sites;
    size_t site_count;
    uint64_t *total;
    uint64_t self[];
};

/* A chain of calls, which ends in `function`. */
struct path {
    struct path *parent;
    struct function *function;
    struct path *first_child;
    struct path *next_sibling;
    uint64_t calls;
    uint32_t index;     /* in `paths`, after profile_finish */
    uint64_t return_pc; /* of the lowest call that led here */
    uint32_t depth;     /* 0 for the root, which has no function */
    bool is_in_handler; /* of the PMU's interrupt */
    bool is_recursive;  /* its function is further up the chain too */
    uint64_t *total;
    uint64_t self[];
};

/* An instruction. Address spaces and CPUs that run code at one address share its site. */
struct site {
    uint64_t pc;
    struct function *function;   /* NULL until it has run */
    struct pmusim_origin origin; /* of its first run */
    char *text;                  /* or NULL */
    const char *file;            /* or NULL */
    uint32_t line;
    uint64_t samples;
    uint64_t self[];
};

/* An instruction in one chain of calls. */
struct leaf {
    const struct path *path;
    const struct site *site;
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
    char *title;
    const char *program; /* the file that holds the code; or NULL */
    uint32_t column_count;
    const char *columns[MAX_COLUMNS]; /* the first orders the functions */

    struct function **functions;
    size_t function_count;
    struct path *root;
    struct path **paths; /* after profile_finish, each before its callees, and without the root */
    size_t path_count;
    struct site **sites;
    size_t site_count;
    struct leaf **leaves; /* none, or they add up to the paths */
    size_t leaf_count;

    uint32_t sampling_count;
    struct sampling samplings[MAX_SAMPLINGS];
    uint64_t handler_count; /* of the first column */
    struct chart chart;
    const char *findings; /* the verifier's and lint's; or NULL */

    struct map functions_by_key;
    struct map paths_by_parent;
    struct path *recent_paths[1 << RECENT_BITS]; /* a direct-mapped cache of that */
    struct map leaves_by_path;
    struct strings owned;
};

/* Columns are named first. */
void profile_open(struct profile *profile, const char *title);
void profile_free(struct profile *profile);

/* One function for each name and address. */
struct function *profile_function(struct profile *profile, const char *name, uint64_t address);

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

struct site *profile_add_site(struct profile *profile, uint64_t pc);
struct leaf *profile_leaf(struct profile *profile, const struct path *path,
                          const struct site *site);

/* A copy that is printable, on one line, and lasts as long as the profile. */
char *profile_keep_text(struct profile *profile, const char *text);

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
