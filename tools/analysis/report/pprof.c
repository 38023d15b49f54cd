/* pprof's format: a gzipped protocol buffer, with a sample for each instruction in each chain of
 * calls. */
#include "tools/analysis/report/writers.h"

#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

/* The numbers of the fields. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_DEFAULT_TYPE = 14
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE };
enum {
    MAPPING_ID = 1,
    MAPPING_LIMIT = 3,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_FILES,
    MAPPING_HAS_LINES
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE, FUNCTION_LINE };

enum {
    WIRE_NUMBER = 0,
    WIRE_BYTES = 2,
    MOST_FIELD_BYTES = 11,
    GZIP_WINDOW_BITS = 31,
    ZLIB_MEMORY_LEVEL = 8
};

struct message {
    size_t size;
    uint8_t bytes[(MAX_PATH_DEPTH + MAX_COLUMNS) * MOST_FIELD_BYTES];
};

struct pprof {
    FILE *out;
    uint32_t column_count;
    uint64_t string_count;
    struct map functions; /* their ids, and likewise the next */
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

static uint64_t add_string(struct pprof *self, const char *text)
{
    write_bytes(self, PROFILE_STRING, text, strlen(text));
    return self->string_count++;
}

/* Numbers the keys from 1. Returns true for a new one. */
static bool find_id(struct map *ids, const void *one, const void *other, uint64_t *id)
{
    void **place = must(map_place(ids, (uintptr_t)one, (uintptr_t)other));
    bool is_new = *place == NULL;
    if (is_new) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        *place = (void *)ids->used;
    }
    *id = (uintptr_t)*place;
    return is_new;
}

/* A line has no file of its own, so a function is written once for each file that it has code from.
 * pprof demangles a name that is the same as the system name. */
static uint64_t function_id(struct pprof *self, const struct function *function, const char *file)
{
    struct message *message = &self->message;
    uint64_t id = 0;
    if (find_id(&self->functions, function, file, &id)) {
        uint64_t name = add_string(self, function->name);
        put(message, FUNCTION_ID, id);
        put(message, FUNCTION_NAME, name);
        put(message, FUNCTION_SYSTEM_NAME, name);
        put(message, FUNCTION_FILE, file != NULL ? add_string(self, file) : 0);
        put(message, FUNCTION_LINE, file == function->file ? function->line : 0);
        end_message(self, PROFILE_FUNCTION);
    }
    return id;
}

/* Without a site, it is the start of the function. */
static uint64_t location_id(struct pprof *self, const struct function *function,
                            const struct site *site)
{
    struct message *message = &self->message;
    uint64_t id = 0;
    if (find_id(&self->locations, function, site, &id)) {
        uint64_t owner = function_id(self, function, site != NULL ? site->file : function->file);
        put(message, LOCATION_ID, id);
        put(message, LOCATION_MAPPING, 1);
        put(message, LOCATION_ADDRESS, site != NULL ? site->pc : function->address);
        put_varint(message, LOCATION_LINE << 3 | WIRE_BYTES);
        size_t length_place = message->size++;
        put(message, LINE_FUNCTION, owner);
        put(message, LINE_NUMBER, site != NULL ? site->line : function->line);
        message->bytes[length_place] = (uint8_t)(message->size - length_place - 1);
        end_message(self, PROFILE_LOCATION);
    }
    return id;
}

static void write_sample(struct pprof *self, const struct path *path, const struct site *site,
                         const uint64_t *counts)
{
    static const uint64_t zeros[MAX_COLUMNS];
    if (memcmp(counts, zeros, self->column_count * sizeof zeros[0]) == 0) {
        return;
    }
    uint64_t id = location_id(self, path->function, site);
    put(&self->message, SAMPLE_LOCATION, id);
    for (; path->depth > 1; path = path->parent) {
        put(&self->message, SAMPLE_LOCATION, self->calls[path->index]);
    }
    for (uint32_t i = 0; i < self->column_count; i++) {
        put(&self->message, SAMPLE_VALUE, counts[i]);
    }
    end_message(self, PROFILE_SAMPLE);
}

static void write_samples(struct pprof *self, const struct profile *profile)
{
    for (size_t i = 0; i < profile->path_count; i++) {
        const struct path *path = profile->paths[i];
        const struct function *caller = path->parent->function;
        if (caller != NULL) {
            self->calls[i] =
                location_id(self, caller, function_site_before(caller, path->return_pc));
        }
        if (profile->leaf_count == 0) {
            write_sample(self, path, NULL, path->self);
        }
    }
    for (size_t i = 0; i < profile->leaf_count; i++) {
        const struct leaf *leaf = profile->leaves[i];
        write_sample(self, leaf->path, leaf->site, leaf->self);
    }
}

static void write_profile(struct pprof *self, const struct profile *profile)
{
    struct message *message = &self->message;
    add_string(self, "");
    uint64_t unit = add_string(self, "count");
    put(message, PROFILE_DEFAULT_TYPE, self->string_count);
    fwrite(message->bytes, 1, message->size, self->out);
    message->size = 0;
    for (uint32_t i = 0; i < profile->column_count; i++) {
        put(message, TYPE_NAME, add_string(self, profile->columns[i]));
        put(message, TYPE_UNIT, unit);
        end_message(self, PROFILE_SAMPLE_TYPE);
    }
    put(message, MAPPING_ID, 1);
    put(message, MAPPING_LIMIT, UINT64_MAX);
    put(message, MAPPING_FILE,
        add_string(self, profile->program != NULL ? profile->program : profile->title));
    put(message, MAPPING_HAS_FUNCTIONS, true);
    put(message, MAPPING_HAS_FILES, true);
    put(message, MAPPING_HAS_LINES, true);
    end_message(self, PROFILE_MAPPING);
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
