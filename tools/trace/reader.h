/* Reads records in order. Several readers can share a file. */
#ifndef TOOLS_TRACE_READER_H
#define TOOLS_TRACE_READER_H

#include "tools/trace/format.h"

struct trace_reader {
    int descriptor;
    uint32_t format;
    uint64_t offset; /* of the next chunk */
    uint8_t *records;
    size_t size;
    size_t used;
    struct trace_record record; /* the latest; its data lasts until the next */
    const char *damage;         /* why the chunk at `chunk_offset` cannot be read; or NULL */
    uint64_t chunk_offset;
    bool is_too_new; /* `damage` names something that only a later version knows */
    bool is_at_end;
};

/* The reader begins at the first record, and has to be closed. */
struct trace_reader reader_open(int descriptor, uint32_t format);
void reader_close(struct trace_reader *reader);

/* Returns NULL after the last whole chunk, or at damage. It skips optional records of unknown
 * kinds. */
const struct trace_record *reader_next(struct trace_reader *reader);

/* The same, passing over other kinds. */
const struct trace_record *reader_find(struct trace_reader *reader, enum trace_kind kind);

#endif
