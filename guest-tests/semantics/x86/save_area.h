/* A Debug Store save area with its fields in the open, in the layout of this chip. */
#ifndef SEMANTICS_X86_SAVE_AREA_H
#define SEMANTICS_X86_SAVE_AREA_H

#include "semantics/x86/probe.h"

enum { BTS_BASE, BTS_INDEX, BTS_MAXIMUM, BTS_THRESHOLD };
enum { RECORD_FROM, RECORD_TO, RECORD_FLAGS, RECORD_FIELDS };

static inline uint32_t field_size(void)
{
    return x86_is_architectural() ? 8 : 4;
}

static inline uint64_t get_field(const volatile void *fields, uint32_t index)
{
    return field_size() == 8 ? ((const volatile uint64_t *)fields)[index]
                             : ((const volatile uint32_t *)fields)[index];
}

static inline void set_field(volatile void *fields, uint32_t index, uint64_t value)
{
    if (field_size() == 8) {
        ((volatile uint64_t *)fields)[index] = value;
    } else {
        ((volatile uint32_t *)fields)[index] = (uint32_t)value;
    }
}

static inline uint64_t record_at(uint64_t base, uint32_t record)
{
    return base + (uint64_t)record * RECORD_FIELDS * field_size();
}

static inline void describe_buffer(volatile void *area, uint64_t base, uint32_t records,
                                   uint32_t threshold)
{
    set_field(area, BTS_BASE, base);
    set_field(area, BTS_INDEX, base);
    set_field(area, BTS_MAXIMUM, record_at(base, records));
    set_field(area, BTS_THRESHOLD, record_at(base, threshold));
}

/* DEBUGCTL's TR and BTS, and if it `stops`, BTINT. */
static inline uint32_t tracing_bits(bool stops)
{
    return (stops ? 7U : 3U) << (x86_chip() == CHIP_NETBURST ? 2 : 6);
}

/* Writes EAX to the MSR in ECX, takes six jumps, and writes 0 there. Jump n, from 1, leads from
 * jump_source(n) to jump_source(n + 1). */
guest_function six_jumps;

static inline uintptr_t jump_source(uint32_t jump)
{
    return (uintptr_t)six_jumps + 4 * jump;
}

#endif
