#include "tools/trace/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

struct trace_reader reader_open(int descriptor, uint32_t format)
{
    return (struct trace_reader){
        .descriptor = descriptor, .format = format, .offset = sizeof(struct trace_header)};
}

void reader_close(struct trace_reader *reader)
{
    free(reader->records);
    reader->records = NULL;
}

static bool fail(struct trace_reader *reader, const char *damage)
{
    reader->damage = damage;
    return false;
}

/* False, with no damage, if the file ends first. */
static bool read_part(struct trace_reader *reader, void *bytes, size_t size)
{
    ssize_t count = pread(reader->descriptor, bytes, size, (off_t)reader->offset);
    reader->offset += size;
    return count < 0 ? fail(reader, strerror(errno)) : (size_t)count == size;
}

static bool read_chunk(struct trace_reader *reader)
{
    struct chunk_header header;
    reader->chunk_offset = reader->offset;
    if (!read_part(reader, &header, sizeof header)) {
        return false;
    }
    if (header.check != chunk_check(&header) || header.size == 0 || header.size > TRACE_MAX_CHUNK ||
        header.packed_size > ZSTD_COMPRESSBOUND(TRACE_MAX_CHUNK)) {
        return fail(reader, "its header is wrong");
    }
    free(reader->records);
    reader->records = malloc((size_t)header.size + header.packed_size);
    if (reader->records == NULL) {
        return fail(reader, "there is no memory for it");
    }
    uint8_t *packed = reader->records + header.size;
    if (!read_part(reader, packed, header.packed_size)) {
        return false;
    }
    reader->used = 0;
    reader->size = header.size;
    size_t size = ZSTD_decompress(reader->records, header.size, packed, header.packed_size);
    return size == header.size ||
           fail(reader, ZSTD_isError(size) ? ZSTD_getErrorName(size) : "it has the wrong size");
}

static uint64_t take_number(struct trace_reader *reader)
{
    uint64_t number = 0;
    for (uint32_t shift = 0; shift < 64 && reader->used < reader->size; shift += 7) {
        uint8_t byte = reader->records[reader->used++];
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return number;
        }
    }
    return fail(reader, "a number in it has no end");
}

static bool take_steps(struct trace_reader *reader)
{
    struct trace_record *record = &reader->record;
    return !__builtin_add_overflow(record->steps, take_number(reader), &record->steps);
}

/* These two take what comes before a record's values. They return its kind, or 0 if it is wrong. */

static uint64_t take_head_of_format_1(struct trace_reader *reader)
{
    uint64_t kind = take_number(reader);
    bool is_valid = take_steps(reader) && kind <= TRACE_EXCHANGE;
    reader->record.time += take_number(reader);
    reader->record.origin.address_space = TRACE_NO_ADDRESS_SPACE;
    return is_valid ? kind : 0;
}

static uint64_t take_head(struct trace_reader *reader)
{
    struct trace_record *record = &reader->record;
    uint64_t tag = take_number(reader);
    uint64_t cpu = take_number(reader);
    record->is_optional = tag % 2 != 0;
    record->origin.cpu = (uint32_t)cpu;
    record->origin.address_space ^= take_number(reader);
    bool is_valid = take_steps(reader) && cpu <= UINT32_MAX;
    uint64_t zigzag = take_number(reader);
    record->time += zigzag >> 1 ^ -(zigzag & 1);
    return is_valid ? tag / 2 : 0;
}

/* An optional record of an unknown kind gets the kind TRACE_KIND_COUNT. */
static bool take_record(struct trace_reader *reader)
{
    struct trace_record *record = &reader->record;
    uint64_t kind = reader->format == 1 ? take_head_of_format_1(reader) : take_head(reader);
    uint64_t count = take_number(reader);
    if (kind == 0 || count > TRACE_MAX_VALUES) {
        return fail(reader, "a record in it is not of this format");
    }
    if (kind >= TRACE_KIND_COUNT && !record->is_optional) {
        reader->is_too_new = true;
        return fail(reader, "a kind of record");
    }
    record->kind = kind < TRACE_KIND_COUNT ? (enum trace_kind)kind : TRACE_KIND_COUNT;
    for (uint32_t i = 0; i < TRACE_MAX_VALUES; i++) {
        record->values[i] = i < count ? take_number(reader) : 0;
    }
    record->size = take_number(reader);
    record->data = reader->records + reader->used;
    if (record->size > reader->size - reader->used || record->size > TRACE_MAX_DATA) {
        return fail(reader, "a record in it is too long");
    }
    reader->used += record->size;
    return reader->damage == NULL;
}

const struct trace_record *reader_next(struct trace_reader *reader)
{
    do {
        reader->is_at_end = reader->is_at_end ||
                            (reader->used == reader->size && !read_chunk(reader)) ||
                            !take_record(reader);
    } while (!reader->is_at_end && reader->record.kind == TRACE_KIND_COUNT);
    return reader->is_at_end ? NULL : &reader->record;
}

const struct trace_record *reader_find(struct trace_reader *reader, enum trace_kind kind)
{
    const struct trace_record *record = reader_next(reader);
    while (record != NULL && record->kind != kind) {
        record = reader_next(reader);
    }
    return record;
}
