/* pprof's format: a gzipped protocol buffer, with a sample for each chain of calls. */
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
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4, FUNCTION_LINE };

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
    uint64_t string_count;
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

static void write_function(struct pprof *self, const struct function *function)
{
    struct message *message = &self->message;
    uint64_t id = function->index + 1U;
    put(message, FUNCTION_ID, id);
    put(message, FUNCTION_NAME, add_string(self, function->name));
    put(message, FUNCTION_FILE, function->file != NULL ? add_string(self, function->file) : 0);
    put(message, FUNCTION_LINE, function->line);
    end_message(self, PROFILE_FUNCTION);

    put(message, LOCATION_ID, id);
    put(message, LOCATION_MAPPING, 1);
    put(message, LOCATION_ADDRESS, function->address);
    put_varint(message, LOCATION_LINE << 3 | WIRE_BYTES);
    size_t length_place = message->size++;
    put(message, LINE_FUNCTION, id);
    put(message, LINE_NUMBER, function->line);
    message->bytes[length_place] = (uint8_t)(message->size - length_place - 1);
    end_message(self, PROFILE_LOCATION);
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
    put(message, MAPPING_FILE, add_string(self, profile->title));
    put(message, MAPPING_HAS_FUNCTIONS, true);
    end_message(self, PROFILE_MAPPING);

    for (size_t i = 0; i < profile->function_count; i++) {
        write_function(self, profile->functions[i]);
    }
    for (size_t i = 0; i < profile->path_count; i++) {
        for (const struct path *path = profile->paths[i]; path->depth != 0; path = path->parent) {
            put(message, SAMPLE_LOCATION, path->function->index + 1U);
        }
        for (uint32_t j = 0; j < profile->column_count; j++) {
            put(message, SAMPLE_VALUE, profile->paths[i]->self[j]);
        }
        end_message(self, PROFILE_SAMPLE);
    }
}

void write_pprof(const struct profile *profile, FILE *out)
{
    char *bytes = NULL;
    size_t size = 0;
    struct pprof self = {.out = must(open_memstream(&bytes, &size))};
    write_profile(&self, profile);
    must(fclose(self.out) == 0 ? bytes : NULL);

    z_stream stream = {.next_in = (const uint8_t *)bytes, .avail_in = (uInt)size};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, ZLIB_MEMORY_LEVEL,
                 Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, size);
    uint8_t *packed = stream.next_out = must(malloc(stream.avail_out));
    must(deflate(&stream, Z_FINISH) == Z_STREAM_END ? packed : NULL);
    fwrite(packed, 1, stream.total_out, out);
    deflateEnd(&stream);
    free(packed);
    free(bytes);
}
