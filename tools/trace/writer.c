#include "tools/trace/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum { FULL_BYTES = 128 << 10, NUMBER_BYTES = 10, LEVEL = 1 };
enum { BUFFER_BYTES = FULL_BYTES + (TRACE_MAX_VALUES + 7) * NUMBER_BYTES + TRACE_MAX_DATA };

struct trace_writer {
    trace_output *output;
    void *context;
    int failure;
    ZSTD_CCtx *packer;
    uint64_t address_space, steps, time; /* of the latest record */
    size_t size;
    uint8_t records[BUFFER_BYTES];
    uint8_t chunk[sizeof(struct chunk_header) + ZSTD_COMPRESSBOUND(BUFFER_BYTES)];
};

static void put_out(struct trace_writer *writer, const void *bytes, size_t size)
{
    if (writer->failure == 0 && !writer->output(writer->context, bytes, size)) {
        writer->failure = errno;
    }
}

struct trace_writer *writer_create(trace_output *output, void *context)
{
    struct trace_writer *writer = calloc(1, sizeof *writer);
    if (writer == NULL || (writer->packer = ZSTD_createCCtx()) == NULL) {
        free(writer);
        return NULL;
    }
    writer->output = output;
    writer->context = context;
    ZSTD_CCtx_setParameter(writer->packer, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(writer->packer, ZSTD_c_checksumFlag, 1);
    put_out(writer, &(struct trace_header){TRACE_MAGIC, TRACE_FORMAT}, sizeof(struct trace_header));
    return writer;
}

void writer_destroy(struct trace_writer *writer)
{
    if (writer != NULL) {
        ZSTD_freeCCtx(writer->packer);
        free(writer);
    }
}

static uint8_t *put_number(uint8_t *next, uint64_t number)
{
    for (; number >= 0x80; number >>= 7) {
        *next++ = (uint8_t)(number | 0x80);
    }
    *next++ = (uint8_t)number;
    return next;
}

/* Maps 0, -1, 1, -2... to 0, 1, 2, 3..., so that a small step back in time stays short. */
static uint64_t zigzag(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

void writer_add(struct trace_writer *writer, const struct trace_record *record)
{
    uint32_t count = TRACE_MAX_VALUES;
    while (count != 0 && record->values[count - 1] == 0) {
        count--;
    }
    uint8_t *next = put_number(writer->records + writer->size,
                               2 * (uint64_t)record->kind + record->is_optional);
    next = put_number(next, record->origin.cpu);
    next = put_number(next, record->origin.address_space ^ writer->address_space);
    next = put_number(next, record->steps - writer->steps);
    next = put_number(next, zigzag(record->time - writer->time));
    next = put_number(next, count);
    for (uint32_t i = 0; i < count; i++) {
        next = put_number(next, record->values[i]);
    }
    next = put_number(next, record->size);
    if (record->size != 0) {
        next = mempcpy(next, record->data, record->size);
    }
    writer->address_space = record->origin.address_space;
    writer->steps = record->steps;
    writer->time = record->time;
    writer->size = (size_t)(next - writer->records);
    if (writer->size >= FULL_BYTES) {
        writer_flush(writer);
    }
}

void writer_flush(struct trace_writer *writer)
{
    if (writer->size == 0) {
        return;
    }
    struct chunk_header header = {.size = (uint32_t)writer->size};
    size_t packed =
        ZSTD_compress2(writer->packer, writer->chunk + sizeof header,
                       sizeof writer->chunk - sizeof header, writer->records, writer->size);
    writer->size = 0;
    if (ZSTD_isError(packed)) {
        writer->failure = ENOMEM;
        return;
    }
    header.packed_size = (uint32_t)packed;
    header.check = chunk_check(&header);
    memcpy(writer->chunk, &header, sizeof header);
    put_out(writer, writer->chunk, sizeof header + packed);
}

int writer_failure(const struct trace_writer *writer)
{
    return writer->failure;
}
