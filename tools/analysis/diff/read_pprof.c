/* pprof's protocol buffer. Its messages refer to each other in any order, so each kind is read in a
 * pass of its own, after those that it needs. */
#include "tools/analysis/diff/reading.h"
#include "tools/support/pprof_fields.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EVENTS = 256, MOST_FIELDS = 8 };

struct bytes {
    const uint8_t *at;
    const uint8_t *end;
};

/* A number, or else bytes. */
struct field {
    uint64_t number;
    uint64_t value;
    struct bytes bytes;
};

struct source_function {
    const char *name;
    const char *file;
};

struct location {
    const char *object;
    const char *function; /* the outermost, which was not inlined */
    const char *inlined;  /* with the next two, the line to blame */
    const char *file;
    uint32_t line;
    int64_t count;
};

struct pprof {
    struct input *input;
    bool is_damaged;
    bool has_levels;
    const char **strings;
    size_t string_count;
    const char *events[MOST_EVENTS];
    int64_t sums[MOST_EVENTS];
    int64_t values[MOST_EVENTS]; /* of the sample that is being read */
    size_t event_count;
    size_t event;
    int64_t level_sums[2]; /* the kernel's second */
    struct map objects;    /* by id, as are the next two */
    struct map functions;
    struct map locations;
    struct location **stack; /* of the sample that is being read, innermost first */
    size_t stack_room;
};

static uint64_t take_varint(struct pprof *self, struct bytes *bytes)
{
    uint64_t number = 0;
    for (uint32_t shift = 0; bytes->at < bytes->end && shift < 64; shift += 7) {
        number |= (uint64_t)(*bytes->at & 0x7f) << shift;
        if (*bytes->at++ < 0x80) {
            return number;
        }
    }
    self->is_damaged = true;
    bytes->at = bytes->end;
    return 0;
}

static bool take_field(struct pprof *self, struct bytes *message, struct field *field)
{
    if (message->at == message->end || self->is_damaged) {
        return false;
    }
    uint64_t key = take_varint(self, message);
    uint64_t wire = key & 7;
    const uint8_t *start = message->at;
    *field = (struct field){.number = key >> 3, .value = take_varint(self, message)};
    if (wire == WIRE_BYTES && field->value <= (uint64_t)(message->end - message->at)) {
        start = message->at;
        message->at += field->value;
    } else if (wire != WIRE_NUMBER) {
        self->is_damaged = true;
    }
    /* So a repeated number reads alike whether or not it is packed. */
    field->bytes = (struct bytes){start, message->at};
    return !self->is_damaged;
}

/* For a message that has only numbers, each once. */
static void read_numbers(struct pprof *self, struct bytes message, uint64_t values[MOST_FIELDS])
{
    memset(values, 0, MOST_FIELDS * sizeof values[0]);
    for (struct field field; take_field(self, &message, &field);) {
        values[field.number < MOST_FIELDS ? field.number : 0] = field.value;
    }
}

static const char *string_at(struct pprof *self, uint64_t index)
{
    self->is_damaged |= index >= self->string_count;
    return index < self->string_count ? self->strings[index] : "";
}

static void read_string(struct pprof *self, struct bytes text)
{
    self->strings = grown(self->strings, self->string_count, sizeof self->strings[0]);
    self->strings[self->string_count++] = comparison_text(
        self->input->comparison, (const char *)text.at, (size_t)(text.end - text.at));
}

static void read_type(struct pprof *self, struct bytes message)
{
    uint64_t values[MOST_FIELDS];
    read_numbers(self, message, values);
    self->is_damaged |= self->event_count == MOST_EVENTS;
    if (!self->is_damaged) {
        self->events[self->event_count++] = string_at(self, values[TYPE_NAME]);
    }
}

static void keep(struct map *map, uint64_t id, const void *value, size_t size)
{
    void **place = must(map_place(map, id, 0));
    memcpy(*place = must(realloc(*place, size)), value, size);
}

static void read_mapping(struct pprof *self, struct bytes message)
{
    uint64_t values[MOST_FIELDS];
    read_numbers(self, message, values);
    const char *file = string_at(self, values[MAPPING_FILE]);
    keep(&self->objects, values[MAPPING_ID], &file, sizeof file);
    self->has_levels |= is_kernel_object(file);
}

static void read_function(struct pprof *self, struct bytes message)
{
    uint64_t values[MOST_FIELDS];
    read_numbers(self, message, values);
    const char *name = string_at(self, values[FUNCTION_NAME]);
    const struct source_function function = {
        comparison_function_name(self->input->comparison, name, strlen(name)),
        string_at(self, values[FUNCTION_FILE])};
    keep(&self->functions, values[FUNCTION_ID], &function, sizeof function);
}

static bool is_system_source(const char *path)
{
    static const char *const directories[] = {"/usr/include/", "/usr/lib/", "/usr/bin/", "/rustc/"};
    for (size_t i = 0; i < sizeof directories / sizeof directories[0]; i++) {
        if (strncmp(path, directories[i], strlen(directories[i])) == 0) {
            return true;
        }
    }
    return false;
}

/* Lines come from the innermost inlined function outward. Code that was inlined from the language's
 * own library is blamed on the line that uses it. */
static void read_line(struct pprof *self, struct bytes message, struct location *location)
{
    uint64_t values[MOST_FIELDS];
    read_numbers(self, message, values);
    const struct source_function *function = map_get(&self->functions, values[LINE_FUNCTION], 0);
    if (function == NULL) {
        self->is_damaged = true;
        return;
    }
    if (location->file == NULL || is_system_source(location->file)) {
        location->file = function->file;
        location->line = (uint32_t)values[LINE_NUMBER];
        location->inlined = function->name;
    }
    location->function = function->name;
}

static void read_location(struct pprof *self, struct bytes message)
{
    struct location location = {0};
    uint64_t id = 0;
    uint64_t address = 0;
    for (struct field field; take_field(self, &message, &field);) {
        id = field.number == LOCATION_ID ? field.value : id;
        address = field.number == LOCATION_ADDRESS ? field.value : address;
        if (field.number == LOCATION_MAPPING) {
            const char *const *object = map_get(&self->objects, field.value, 0);
            location.object = object != NULL ? *object : NULL;
        } else if (field.number == LOCATION_LINE) {
            read_line(self, field.bytes, &location);
        }
    }
    if (location.function == NULL) {
        char name[32];
        snprintf(name, sizeof name, "0x%" PRIx64, address);
        location.function = comparison_text(self->input->comparison, name, strlen(name));
    }
    location.inlined = location.inlined != location.function ? location.inlined : NULL;
    keep(&self->locations, id, &location, sizeof location);
}

struct sample {
    size_t depth;
    size_t value_count;
    int64_t *values;
    const char *level;
    const char *process;
};

static void read_frames(struct pprof *self, struct bytes ids, struct sample *sample)
{
    while (ids.at < ids.end && (sample->depth == 0 || self->input->comparison->keeps_chains)) {
        if (sample->depth == self->stack_room) {
            self->stack = grown(self->stack, self->stack_room++, sizeof(struct location *));
        }
        self->stack[sample->depth] = map_get(&self->locations, take_varint(self, &ids), 0);
        self->is_damaged |= self->stack[sample->depth++] == NULL;
    }
}

static void read_sample_field(struct pprof *self, struct field field, struct sample *sample)
{
    if (field.number == SAMPLE_LOCATION) {
        read_frames(self, field.bytes, sample);
    }
    while (field.number == SAMPLE_VALUE && field.bytes.at < field.bytes.end) {
        sample->values[sample->value_count++ % MOST_EVENTS] =
            (int64_t)take_varint(self, &field.bytes);
    }
    if (field.number == SAMPLE_LABEL) {
        uint64_t values[MOST_FIELDS];
        read_numbers(self, field.bytes, values);
        const char *key = string_at(self, values[LABEL_KEY]);
        const char *text = string_at(self, values[LABEL_TEXT]);
        sample->level = strcmp(key, "level") == 0 ? text : sample->level;
        sample->process = strcmp(key, "process") == 0 ? text : sample->process;
    }
}

static void add_sample(struct pprof *self, const struct sample *sample)
{
    struct input *input = self->input;
    struct comparison *comparison = input->comparison;
    int64_t count = sample->values[self->event];
    if (sample->depth != 0) {
        self->stack[0]->count += count;
    }
    if (sample->process != NULL) {
        comparison_item(comparison, input->side, PROCESS_ITEM, sample->process, NULL)
            ->counts[input->side] += count;
    }
    if (comparison->keeps_chains && count != 0) {
        struct chain *chain = comparison_chain(comparison, NULL, "all");
        for (size_t i = sample->depth; i-- > 0;) {
            chain = comparison_chain(comparison, chain, self->stack[i]->function);
        }
        chain->counts[input->side] += (double)count;
    }
}

static void read_sample(struct pprof *self, struct bytes message)
{
    struct sample sample = {.values = self->values};
    for (struct field field; take_field(self, &message, &field);) {
        read_sample_field(self, field, &sample);
    }
    if ((self->is_damaged |= sample.value_count != self->event_count)) {
        return;
    }
    bool has_level = sample.level != NULL &&
                     (strcmp(sample.level, "user") == 0 || strcmp(sample.level, "kernel") == 0);
    bool is_kernel = has_level ? sample.level[0] == 'k'
                               : sample.depth != 0 && is_kernel_object(self->stack[0]->object);
    self->has_levels |= has_level;
    if (!input_wants(self->input, is_kernel)) {
        return;
    }
    for (size_t i = 0; i < self->event_count; i++) {
        self->is_damaged |= !input_add(self->input, &self->sums[i], sample.values[i]);
    }
    if (!self->is_damaged) {
        self->level_sums[is_kernel] += sample.values[self->event];
        add_sample(self, &sample);
    }
}

/* Returns the last value, for a field that is a number. */
static uint64_t read_all(struct pprof *self, uint32_t number,
                         void (*read)(struct pprof *self, struct bytes message))
{
    const uint8_t *start = (const uint8_t *)self->input->bytes;
    struct bytes profile = {start, start + self->input->size};
    uint64_t value = 0;
    for (struct field field; take_field(self, &profile, &field);) {
        value = field.number == number ? field.value : value;
        if (field.number == number && read != NULL) {
            read(self, field.bytes);
        }
    }
    return value;
}

static bool finish(struct pprof *self)
{
    struct input *input = self->input;
    for (size_t i = 0; i < self->locations.size; i++) {
        const struct location *location = self->locations.slots[i].value;
        if (location != NULL && location->count != 0) {
            item_add(comparison_item(input->comparison, input->side, FUNCTION_ITEM,
                                     location->function, location->object),
                     input->side, location->file, location->line, location->inlined,
                     location->count);
        }
    }
    for (size_t i = 0; i < self->event_count; i++) {
        input_set(input, EVENT_ITEM, self->events[i], self->sums[i]);
    }
    if (self->has_levels) {
        input_set_levels(input, self->level_sums[0], self->level_sums[1]);
    }
    input->comparison->totals[input->side] = self->sums[self->event];
    return self->has_levels || input_lacks_levels(input);
}

static bool read_profile(struct pprof *self)
{
    read_all(self, PROFILE_STRING, read_string);
    read_all(self, PROFILE_SAMPLE_TYPE, read_type);
    read_all(self, PROFILE_MAPPING, read_mapping);
    read_all(self, PROFILE_FUNCTION, read_function);
    read_all(self, PROFILE_LOCATION, read_location);
    const char *name = string_at(self, read_all(self, PROFILE_DEFAULT_TYPE, NULL));
    size_t usual = 0; /* without a name, it is the last */
    while (usual + 1 < self->event_count && self->events[usual] != name) {
        usual++;
    }
    if (!self->is_damaged &&
        !input_choose_event(self->input, self->events, self->event_count, usual, &self->event)) {
        return false;
    }
    read_all(self, PROFILE_SAMPLE, read_sample);
    return !self->is_damaged
               ? finish(self)
               : pmusim_fail(self->input->error,
                             "%s: is damaged, or of an unknown format; give a file from --stats, "
                             "or a .callgrind or .pprof file from --profile",
                             self->input->path);
}

bool read_pprof(struct input *input)
{
    struct pprof self = {.input = input};
    bool is_read = read_profile(&self);
    free(self.strings);
    free(self.stack);
    map_free_with_values(&self.objects);
    map_free_with_values(&self.functions);
    map_free_with_values(&self.locations);
    return is_read;
}
