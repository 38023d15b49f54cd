/* Callgrind's format, as pmusim, Callgrind and Cachegrind write it. */
#include "tools/analysis/diff/call_graph.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EVENTS = 256, MOST_POSITIONS = 3 };
enum name_kind { OBJECT_NAME, FILE_NAME, FUNCTION_NAME };

struct callgrind {
    struct input *input;
    size_t line_number;
    struct map names; /* by their number and kind */

    size_t event_count;
    const char *events[MOST_EVENTS];
    int64_t wanted_sums[MOST_EVENTS];
    size_t event;
    int64_t sum; /* of the compared event, at both levels */
    int64_t kernel_sum;
    int64_t promised_sum;
    bool promises_sum; /* its writer is known to state the exact one */
    bool is_pmusims;

    size_t position_count;
    size_t line_position; /* MOST_POSITIONS if there is none */
    int64_t positions[MOST_POSITIONS + 1];

    const char *object;
    const char *file;
    const char *function_file;
    struct item *function;
    const char *callee_object;
    const char *callee;
    bool is_call; /* the next costs are those of a call */
    bool has_kernel;
    struct call_graph graph;
};

static bool fail(const struct callgrind *self, const char *cause)
{
    return pmusim_fail(self->input->error, "%s:%zu: bad callgrind file: %s", self->input->path,
                       self->line_number, cause);
}

static char *next_word(char **text)
{
    *text += strspn(*text, " \t");
    char *word = *text;
    *text += strcspn(*text, " \t");
    return word != *text ? word : NULL;
}

static bool read_number(const char *word, const char *end, int64_t *number)
{
    char *rest = NULL;
    errno = 0;
    *number = (int64_t)strtoull(word, &rest, memchr(word, 'x', (size_t)(end - word)) ? 16 : 10);
    return rest == end && errno == 0;
}

/* "(7) name" gives a name a number, and "(7)" stands for it from then on. */
static const char *read_name(struct callgrind *self, enum name_kind kind, char *text)
{
    struct comparison *comparison = self->input->comparison;
    char *rest = text += strspn(text, " \t");
    uint64_t number = text[0] == '(' ? strtoull(text + 1, &rest, 10) : 0;
    bool is_numbered = rest > text + 1 && *rest == ')';
    text = is_numbered ? rest + 1 + strspn(rest + 1, " \t") : text;
    if (is_numbered && *text == '\0') {
        return map_get(&self->names, number, kind);
    }
    const char *name = kind == FUNCTION_NAME
                           ? comparison_function_name(comparison, text, strlen(text))
                           : comparison_text(comparison, text, strlen(text));
    if (is_numbered) {
        memcpy(must(map_place(&self->names, number, kind)), &name, sizeof name);
    }
    return name;
}

static bool is_one_of(const char *key, const char *keys)
{
    size_t size = strlen(key);
    for (const char *at = keys; size != 0 && (at = strstr(at, key)) != NULL; at += size) {
        if ((at == keys || at[-1] == ' ') && (at[size] == ' ' || at[size] == '\0')) {
            return true;
        }
    }
    return false;
}

static bool read_setting(struct callgrind *self, const char *key, char *value)
{
    struct input *input = self->input;
    if (is_one_of(key, "calls jump jcnd")) {
        self->is_call = key[0] == 'c';
        return !self->is_call || self->callee != NULL || fail(self, "a call has no callee");
    }
    enum name_kind kind = is_one_of(key, "ob cob")       ? OBJECT_NAME
                          : is_one_of(key, "fn cfn jfn") ? FUNCTION_NAME
                                                         : FILE_NAME;
    const char *name = read_name(self, kind, value);
    if (name == NULL) {
        return fail(self, "a name's number is used before it is given");
    }
    if (strcmp(key, "ob") == 0) {
        self->object = name;
        self->has_kernel |= is_kernel_object(name);
    } else if (strcmp(key, "fn") == 0) {
        self->function =
            comparison_item(input->comparison, input->side, FUNCTION_ITEM, name, self->object);
        self->file = self->function_file;
    } else if (is_one_of(key, "fl fi fe")) {
        self->file = name;
        self->function_file = key[1] == 'l' ? name : self->function_file;
    } else if (strcmp(key, "cob") == 0) {
        self->callee_object = name;
    } else if (strcmp(key, "cfn") == 0) {
        self->callee = name;
    }
    return true;
}

/* Missing counts are 0. */
static bool read_counts(struct callgrind *self, char *text, int64_t counts[MOST_EVENTS])
{
    for (size_t i = 0; i < self->event_count; i++) {
        const char *word = next_word(&text);
        counts[i] = 0;
        if (word != NULL && *word != '.' &&
            (!read_number(word, text, &counts[i]) || counts[i] < 0)) {
            return fail(self, "a count is not a number from 0 to 2^63");
        }
    }
    return next_word(&text) == NULL || fail(self, "there are more counts than events");
}

static bool read_events(struct callgrind *self, char *text)
{
    size_t count = 0;
    for (const char *word = NULL; (word = next_word(&text)) != NULL; count++) {
        const char *event = comparison_text(self->input->comparison, word, (size_t)(text - word));
        if (count == MOST_EVENTS || (self->event_count != 0 && self->events[count] != event)) {
            return fail(self, "it has more than 256 events, or its parts have different ones");
        }
        self->events[count] = event;
    }
    self->event_count = count;
    return input_choose_event(self->input, self->events, count, 0, &self->event);
}

static bool read_header(struct callgrind *self, const char *key, char *value)
{
    if (strcmp(key, "events") == 0) {
        return read_events(self, value);
    }
    if (strcmp(key, "creator") == 0) {
        self->is_pmusims = strstr(value, "pmusim") != NULL;
        self->promises_sum = self->is_pmusims || strstr(value, "callgrind") != NULL;
    } else if (strcmp(key, "positions") == 0) {
        self->line_position = MOST_POSITIONS;
        self->position_count = 0;
        for (const char *word = NULL;
             self->position_count < MOST_POSITIONS && (word = next_word(&value)) != NULL;
             self->position_count++) {
            self->line_position = *word == 'l' ? self->position_count : self->line_position;
        }
    } else if (strcmp(key, self->is_pmusims ? "summary" : "totals") == 0) {
        int64_t counts[MOST_EVENTS] = {0};
        return read_counts(self, value, counts) &&
               input_add(self->input, &self->promised_sum, counts[self->event]);
    }
    return true;
}

static bool add_costs(struct callgrind *self, const int64_t counts[MOST_EVENTS])
{
    struct input *input = self->input;
    bool is_valid = input_add(input, &self->sum, counts[self->event]);
    bool is_kernel = is_kernel_object(self->object);
    if (is_valid && input->comparison->keeps_chains) {
        call_graph_add(&self->graph, self->function, NULL, counts[self->event]);
    }
    self->kernel_sum += is_valid && is_kernel ? counts[self->event] : 0;
    if (!is_valid || !input_wants(input, is_kernel)) {
        return is_valid;
    }
    item_add(self->function, input->side, self->file,
             (uint32_t)self->positions[self->line_position], NULL, counts[self->event]);
    for (size_t i = 0; is_valid && i < self->event_count; i++) {
        is_valid = input_add(input, &self->wanted_sums[i], counts[i]);
    }
    return is_valid;
}

/* A position may be given by its distance from the one before, or as * for the same. */
static bool read_costs(struct callgrind *self, char *text)
{
    struct input *input = self->input;
    for (size_t i = 0; i < self->position_count; i++) {
        const char *word = next_word(&text);
        int64_t number = 0;
        if (word == NULL || (*word != '*' && !read_number(word, text, &number))) {
            return fail(self, "a position is not a number");
        }
        uint64_t base = strchr("+-*", *word) != NULL ? (uint64_t)self->positions[i] : 0;
        self->positions[i] = (int64_t)(base + (uint64_t)number);
    }
    int64_t counts[MOST_EVENTS];
    if (self->event_count == 0 || self->function == NULL) {
        return fail(self, "there are costs before the events or the first function");
    }
    if (!read_counts(self, text, counts)) {
        return false;
    }
    if (!self->is_call) {
        return add_costs(self, counts);
    }
    if (input->comparison->keeps_chains) {
        const char *object = self->callee_object != NULL ? self->callee_object : self->object;
        call_graph_add(
            &self->graph, self->function,
            comparison_item(input->comparison, input->side, FUNCTION_ITEM, self->callee, object),
            counts[self->event]);
    }
    self->is_call = false;
    self->callee_object = NULL;
    return true;
}

static bool read_line(struct callgrind *self, char *line)
{
    line[strcspn(line, "\r")] = '\0';
    line += strspn(line, " \t");
    if (*line == '\0' || *line == '#') {
        return true;
    }
    if (strchr("0123456789+-*", *line) != NULL) {
        return read_costs(self, line);
    }
    char *end = line + strcspn(line, "=:");
    char mark = *end;
    *end = '\0';
    return mark == '='   ? read_setting(self, line, end + 1)
           : mark == ':' ? read_header(self, line, end + 1)
                         : fail(self, "this line is none of its kinds");
}

static bool finish(struct callgrind *self)
{
    struct input *input = self->input;
    if (self->promises_sum && self->sum != self->promised_sum) {
        return pmusim_fail(input->error, "%s: is cut short: its costs do not add up to its total",
                           input->path);
    }
    for (size_t i = 0; i < self->event_count; i++) {
        input_set(input, EVENT_ITEM, self->events[i], self->wanted_sums[i]);
    }
    if (self->has_kernel) {
        input_set_levels(input, self->sum - self->kernel_sum, self->kernel_sum);
    }
    input->comparison->totals[input->side] = self->wanted_sums[self->event];
    call_graph_estimate_chains(&self->graph, input);
    return self->has_kernel || input_lacks_levels(input);
}

bool read_callgrind(struct input *input)
{
    struct callgrind self = {.input = input, .position_count = 1};
    bool is_read = true;
    for (char *rest = input->bytes, *line = NULL;
         is_read && (line = strsep(&rest, "\n")) != NULL;) {
        self.line_number++;
        is_read = read_line(&self, line);
    }
    is_read = is_read && finish(&self);
    call_graph_free(&self.graph);
    map_free(&self.names);
    return is_read;
}
