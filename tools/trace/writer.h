/* Packs records into chunks. */
#ifndef TOOLS_TRACE_WRITER_H
#define TOOLS_TRACE_WRITER_H

#include "tools/trace/format.h"

/* Takes the next part of the file, or returns false with errno set. */
typedef bool trace_output(void *context, const void *bytes, size_t size);

struct trace_writer;

/* NULL when out of memory. */
struct trace_writer *writer_create(trace_output *output, void *context);
void writer_destroy(struct trace_writer *writer);

/* Records have to come in the order of their steps. */
void writer_add(struct trace_writer *writer, const struct trace_record *record);

/* Ends the chunk. */
void writer_flush(struct trace_writer *writer);

/* The errno of the first failure, after which nothing more is written; or 0. */
int writer_failure(const struct trace_writer *writer);

#endif
