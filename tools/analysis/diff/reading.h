/* What the readers of the three formats share. */
#ifndef TOOLS_ANALYSIS_DIFF_READING_H
#define TOOLS_ANALYSIS_DIFF_READING_H

#include "tools/analysis/diff/comparison.h"

/* One file, unpacked, with a zero after its end. */
struct input {
    struct comparison *comparison;
    enum side side;
    const char *path;
    char *bytes;
    size_t size;
    struct pmusim_error *error;
};

bool read_stats(struct input *input);
bool read_callgrind(struct input *input);
bool read_pprof(struct input *input);

/* Finds the compared event among the file's. If none has been asked for, it takes `usual`. */
bool input_choose_event(struct input *input, const char *const *events, size_t count, size_t usual,
                        size_t *index);

/* Whether counts of that level are compared. The second fails if that matters. */
bool input_wants(const struct input *input, bool is_kernel);
bool input_lacks_levels(const struct input *input);

/* Fails if the count is negative or the sum too large. */
bool input_add(const struct input *input, int64_t *sum, int64_t count);

/* Each sets the rows of a total. */
void input_set(const struct input *input, enum item_kind kind, const char *name, int64_t count);
void input_set_levels(const struct input *input, int64_t user, int64_t kernel);

/* comparison.c */

/* A printable copy on one line, which lasts as long as the comparison. */
const char *comparison_text(struct comparison *comparison, const char *bytes, size_t size);

/* The same, without what a compiler has added to the name for one build. */
const char *comparison_function_name(struct comparison *comparison, const char *name, size_t size);

/* The texts are the comparison's own. `object` is a path, or NULL. */
struct item *comparison_item(struct comparison *comparison, enum side side, enum item_kind kind,
                             const char *name, const char *object);

/* Adds to a function, and to its line if that is not 0. */
void item_add(struct item *item, enum side side, const char *file, uint32_t line,
              const char *inlined, int64_t count);

/* `parent` is NULL for the root. */
struct chain *comparison_chain(struct comparison *comparison, struct chain *parent,
                               const char *name);

bool is_kernel_object(const char *object);

#endif
