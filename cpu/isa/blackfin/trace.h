/* The trace buffer: the last 16 changes of flow. */
#ifndef CPU_ISA_BLACKFIN_TRACE_H
#define CPU_ISA_BLACKFIN_TRACE_H

#include <stdbool.h>
#include <stdint.h>

enum { TRACE_ENTRIES = 16 };

enum {
    TBUFPWR = 1U << 0,
    TBUFEN = 1U << 1,
    TBUFOVF = 1U << 2,
    TBUFCMPLP = 1U << 3,
    TBUFCMPLP_DOUBLE = 1U << 4,
};

struct trace_buffer {
    uint32_t control;
    uint32_t count;
    uint32_t newest;
    bool target_was_read;
    struct trace_entry {
        uint32_t source;
        uint32_t target;
    } entries[TRACE_ENTRIES];
};

static inline bool trace_buffer_is_on(const struct trace_buffer *buffer)
{
    return (buffer->control & (TBUFPWR | TBUFEN)) == (TBUFPWR | TBUFEN);
}

/* Whether it asks for an exception, to be emptied. */
static inline bool trace_buffer_overflows(const struct trace_buffer *buffer)
{
    return trace_buffer_is_on(buffer) && (buffer->control & TBUFOVF) != 0 &&
           buffer->count == TRACE_ENTRIES;
}

void trace_buffer_record(struct trace_buffer *buffer, uint32_t source, uint32_t target);

/* A read of TBUF. */
uint32_t trace_buffer_take(struct trace_buffer *buffer);

#endif
