/* pprof's format: a gzipped protocol buffer, with a sample for each instruction in each chain of
 * calls. */
#include "tools/analysis/report/writers.h"
#include "tools/support/pprof_fields.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>
#define ZLIB_CONST
#include <zlib.h>

enum { MOST_FIELD_BYTES = 11, MOST_LABELS = 6, GZIP_WINDOW_BITS = 31, ZLIB_MEMORY_LEVEL = 8 };

struct message {
    size_t size;
    uint8_t bytes[(MAX_PATH_DEPTH + MAX_COLUMNS + 2 * MOST_LABELS) * MOST_FIELD_BYTES];
};

struct pprof {
    FILE *out;
    uint32_t column_count;
    bool has_several_cpus;
    struct map strings; /* their ids, and likewise the next */
    struct map functions;
    struct map locations;
    uint64_t *calls;        /* for each path, the location that it was called from */
    struct message message; /* that is being made */
};

static void put_varint(struct message *message, uint64_t number)
{
    for (; number >= 0x80; number >>= 7) {
        message->bytes[message->size++] = (uint8_t)(number | 0x80);
    }
    message->bytes[message->size++] = (uint8_t)number;
}

static void put(struct message *message, uint32_t field, uint64_t number)
{
    put_varint(message, field << 3 | WIRE_NUMBER);
    put_varint(message, number);
}

static void write_bytes(struct pprof *self, uint32_t field, const void *bytes, size_t size)
{
    struct message head;
    head.size = 0;
    put_varint(&head, field << 3 | WIRE_BYTES);
    put_varint(&head, size);
    fwrite(head.bytes, 1, head.size, self->out);
    fwrite(bytes, 1, size, self->out);
}

static void end_message(struct pprof *self, uint32_t field)
{
    write_bytes(self, field, self->message.bytes, self->message.size);
    self->message.size = 0;
}

/* Numbers the keys from 1. Returns true for a new one. */
static bool find_id(struct map *ids, uint64_t one, uint64_t other, uint64_t *id)
{
    void **place = must(map_place(ids, one, other));
    bool is_new = *place == NULL;
    if (is_new) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        *place = (void *)ids->used;
    }
    *id = (uintptr_t)*place;
    return is_new;
}

static uint64_t string_id(struct pprof *self, const char *text)
{
    uint64_t id = 0;
    text = text != NULL ? text : "";
    size_t size = strlen(text);
    if (find_id(&self->strings, XXH3_64bits(text, size), size, &id)) {
        write_bytes(self, PROFILE_STRING, text, size);
    }
    return id - 1;
}

/* A message of two numbers, inside another: a function and a line, or a label's key and text. */
static void put_pair(struct message *message, uint32_t field, uint64_t first, uint64_t second)
{
    put_varint(message, field << 3 | WIRE_BYTES);
    size_t length_place = message->size++;
    put(message, 1, first);
    put(message, 2, second);
    message->bytes[length_place] = (uint8_t)(message->size - length_place - 1);
}

/* A line has no file of its own, so a function is written once for each file that it has code from.
 */
static uint64_t function_id(struct pprof *self, const char *name, const char *symbol,
                            const char *file, uint32_t line)
{
    uint64_t id = 0;
    if (find_id(&self->functions, (uintptr_t)(symbol != NULL ? symbol : name), (uintptr_t)file,
                &id)) {
        struct message message;
        message.size = 0;
        put(&message, FUNCTION_ID, id);
        put(&message, FUNCTION_NAME, string_id(self, name));
        put(&message, FUNCTION_SYSTEM_NAME, string_id(self, symbol));
        put(&message, FUNCTION_FILE, string_id(self, file));
        put(&message, FUNCTION_LINE, line);
        write_bytes(self, PROFILE_FUNCTION, message.bytes, message.size);
    }
    return id;
}

/* Without a site, it is somewhere in the function. */
static uint64_t location_id(struct pprof *self, const struct function *function,
                            const struct site *site)
{
    struct message *message = &self->message;
    uint64_t id = 0;
    if (!find_id(&self->locations, (uintptr_t)function, (uintptr_t)site, &id)) {
        return id;
    }
    put(message, LOCATION_ID, id);
    put(message, LOCATION_MAPPING, function->object != NULL ? function->object->index + 1 : 0);
    put(message, LOCATION_ADDRESS, site != NULL ? site->pc : function->address);
    const char *file = site != NULL ? site->file : function->file;
    uint32_t line = site != NULL ? site->line : 0;
    for (const struct inlined_call *call = site != NULL ? site->inlined : NULL; call != NULL;
         call = call->outer) {
        put_pair(message, LOCATION_LINE, function_id(self, call->name, NULL, file, 0), line);
        file = call->file;
        line = call->line;
    }
    put_pair(message, LOCATION_LINE,
             function_id(self, function->name, function->symbol, file,
                         file == function->file ? function->line : 0),
             line);
    end_message(self, PROFILE_LOCATION);
    return id;
}

static void put_label(struct pprof *self, struct message *message, const char *key,
                      const char *text)
{
    put_pair(message, SAMPLE_LABEL, string_id(self, key), string_id(self, text));
}

/* As text, since pprof takes a number of 0 for no label. */
static void put_number_label(struct pprof *self, struct message *message, const char *key,
                             uint32_t number)
{
    char text[16];
    snprintf(text, sizeof text, "%" PRIu32, number);
    put_label(self, message, key, text);
}

static void make_labels(struct pprof *self, const struct leaf *leaf, struct message *labels)
{
    const struct context *context = leaf->context;
    labels->size = 0;
    put_label(self, labels, "level", leaf->level == PMUSIM_USER ? "user" : "kernel");
    if (self->has_several_cpus) {
        put_number_label(self, labels, "cpu", context->cpu);
    }
    if (context->process != NULL) {
        put_label(self, labels, "process", context->process);
        put_label(self, labels, "thread", context->thread);
        put_number_label(self, labels, "pid", context->pid);
        put_number_label(self, labels, "tid", context->tid);
    }
}

/* Empties the list. */
static void put_list(struct message *message, uint32_t field, struct message *list)
{
    put_varint(message, field << 3 | WIRE_BYTES);
    put_varint(message, list->size);
    memcpy(message->bytes + message->size, list->bytes, list->size);
    message->size += list->size;
    list->size = 0;
}

static void write_sample(struct pprof *self, const struct path *path, const struct site *site,
                         const uint64_t *counts, const struct message *labels)
{
    static const uint64_t zeros[MAX_COLUMNS];
    if (memcmp(counts, zeros, self->column_count * sizeof zeros[0]) == 0) {
        return;
    }
    struct message *message = &self->message;
    uint64_t id = location_id(self, path->function, site);
    struct message list;
    list.size = 0;
    put_varint(&list, id);
    for (; path->depth > 1; path = path->parent) {
        put_varint(&list, self->calls[path->index]);
    }
    put_list(message, SAMPLE_LOCATION, &list);
    for (uint32_t i = 0; i < self->column_count; i++) {
        put_varint(&list, counts[i]);
    }
    put_list(message, SAMPLE_VALUE, &list);
    memcpy(message->bytes + message->size, labels->bytes, labels->size);
    message->size += labels->size;
    end_message(self, PROFILE_SAMPLE);
}

static void write_samples(struct pprof *self, const struct profile *profile)
{
    struct message labels = {0};
    for (size_t i = 0; i < profile->path_count; i++) {
        const struct path *path = profile->paths[i];
        const struct function *caller = path->parent->function;
        if (caller != NULL) {
            self->calls[i] =
                location_id(self, caller, function_site_before(caller, path->return_pc));
        }
        if (profile->leaf_count == 0) {
            write_sample(self, path, NULL, path->self, &labels);
        }
    }
    for (size_t i = 0; i < profile->leaf_count; i++) {
        const struct leaf *leaf = profile->leaves[i];
        const struct leaf *before = i != 0 ? profile->leaves[i - 1] : NULL;
        if (before == NULL || before->context != leaf->context || before->level != leaf->level) {
            make_labels(self, leaf, &labels);
        }
        write_sample(self, leaf->path, leaf->site, leaf->self, &labels);
    }
}

static void write_mapping(struct pprof *self, const struct object *object)
{
    struct message *message = &self->message;
    put(message, MAPPING_ID, object->index + 1);
    put(message, MAPPING_LIMIT, UINT64_MAX);
    put(message, MAPPING_FILE, string_id(self, object->path));
    put(message, MAPPING_BUILD_ID, string_id(self, object->build_id));
    for (uint32_t field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++) {
        put(message, field, true);
    }
    end_message(self, PROFILE_MAPPING);
}

static void write_profile(struct pprof *self, const struct profile *profile)
{
    struct message *message = &self->message;
    string_id(self, "");
    put(message, PROFILE_DEFAULT_TYPE, string_id(self, profile->columns[0]));
    fwrite(message->bytes, 1, message->size, self->out);
    message->size = 0;
    for (uint32_t i = 0; i < profile->column_count; i++) {
        put(message, TYPE_NAME, string_id(self, profile->columns[i]));
        put(message, TYPE_UNIT, string_id(self, "count"));
        end_message(self, PROFILE_SAMPLE_TYPE);
    }
    for (size_t i = 0; i < profile->context_count; i++) {
        self->has_several_cpus |= profile->contexts[i]->cpu != 0;
    }
    /* pprof takes the first for the program, which under Linux comes after the kernel. */
    size_t first = profile->object_count > 1 && profile->objects[0]->path[0] == '[';
    for (size_t i = 0; i < profile->object_count; i++) {
        write_mapping(self, profile->objects[(first + i) % profile->object_count]);
    }
    write_samples(self, profile);
}

void write_pprof(const struct profile *profile, FILE *out)
{
    char *bytes = NULL;
    size_t size = 0;
    struct pprof self = {.out = must(open_memstream(&bytes, &size)),
                         .column_count = profile->column_count,
                         .calls = must(calloc(profile->path_count + 1, sizeof(uint64_t)))};
    write_profile(&self, profile);
    map_free(&self.strings);
    map_free(&self.functions);
    map_free(&self.locations);
    free(self.calls);
    must(fclose(self.out) == 0 ? bytes : NULL);

    z_stream stream = {.next_in = (const uint8_t *)bytes, .avail_in = (uInt)size};
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, ZLIB_MEMORY_LEVEL,
                 Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, size);
    uint8_t *packed = stream.next_out = must(malloc(stream.avail_out));
    must(deflate(&stream, Z_FINISH) == Z_STREAM_END ? packed : NULL);
    fwrite(packed, 1, stream.total_out, out);
    deflateEnd(&stream);
    free(packed);
    free(bytes);
}
