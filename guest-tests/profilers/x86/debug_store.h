/* The Debug Store's save area, which branch tracing and precise sampling share. */
#ifndef PROFILERS_X86_DEBUG_STORE_H
#define PROFILERS_X86_DEBUG_STORE_H

#include "runtime/x86/pmu.h"

#include <stddef.h>

enum ds_buffer { DS_BTS, DS_PEBS, DS_BUFFER_COUNT };

bool ds_is_present(enum ds_buffer buffer);

/* The size of a field, in the save area and in records: 8 on a Core 2, even in 32-bit mode. */
size_t ds_field_size(void);

/* Hands `capacity` records of `size` bytes to the processor. If `drain` is not NULL, an NMI calls
 * it once `threshold` of them are filled. */
void ds_attach(enum ds_buffer buffer, void *records, size_t size, uint32_t capacity,
               uint32_t threshold, void (*drain)(void));
void ds_detach(enum ds_buffer buffer);

/* The number of the record that the processor will write next, and a way to set it back to 0. */
uint32_t ds_next_record(enum ds_buffer buffer);
void ds_rewind(enum ds_buffer buffer);

/* What counter 0 is given after each PEBS record. */
void ds_set_counter_reset(int32_t value);

#endif
