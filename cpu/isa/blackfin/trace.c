#include "cpu/isa/blackfin/trace.h"

static struct trace_entry *entry_at(struct trace_buffer *buffer, uint32_t age)
{
    return &buffer->entries[(buffer->newest - age) % TRACE_ENTRIES];
}

static bool repeats(struct trace_buffer *buffer, uint32_t age, uint32_t source, uint32_t target)
{
    const struct trace_entry *entry = entry_at(buffer, age);
    return buffer->count > age && (entry->source & ~1U) == source &&
           (entry->target & ~1U) == target;
}

void trace_buffer_record(struct trace_buffer *buffer, uint32_t source, uint32_t target)
{
    if ((buffer->control & TBUFCMPLP) && repeats(buffer, 0, source, target)) {
        entry_at(buffer, 0)->target |= 1;
    } else if ((buffer->control & TBUFCMPLP_DOUBLE) && repeats(buffer, 1, source, target)) {
        entry_at(buffer, 1)->source |= 1;
    } else {
        buffer->newest++;
        buffer->count += buffer->count < TRACE_ENTRIES;
        *entry_at(buffer, 0) = (struct trace_entry){source, target};
    }
}

uint32_t trace_buffer_take(struct trace_buffer *buffer)
{
    if (buffer->count == 0) {
        return 0;
    }
    const struct trace_entry *entry = entry_at(buffer, 0);
    buffer->target_was_read = !buffer->target_was_read;
    if (buffer->target_was_read) {
        return entry->target;
    }
    buffer->newest--;
    buffer->count--;
    return entry->source;
}
