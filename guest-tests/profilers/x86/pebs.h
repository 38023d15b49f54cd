/* Precise sampling on a Core 2 or an Ice Lake. The processor writes each sample itself, so there is
 * no skid, masked code is sampled too, and an interrupt comes only when the buffer is nearly full.
 */
#ifndef PROFILERS_X86_PEBS_H
#define PROFILERS_X86_PEBS_H

#include "profilers/histogram.h"
#include "runtime/counter.h"

/* Records that are kept free for the way into the handler that drains the buffer. */
enum { PEBS_RESERVE = 4 };

/* The state after the instruction that was sampled. */
struct pebs_record {
    uint64_t flags, ip;
    uint64_t ax, bx, cx, dx, si, di, bp, sp;
    uint64_t r8_to_r15[8];
};

struct pebs_config {
    enum counter_event event; /* instructions or mispredicts */
    enum counter_levels levels;
    uint32_t period; /* events from one sample to the next */

    struct pebs_record *buffer;
    uint32_t capacity; /* Ice Lake's own records are larger, so it fits fewer */

    struct histogram *histogram; /* or NULL */

    /* Called for each record, from an NMI or by pebs_stop, unless it is NULL. The counters are
     * stopped meanwhile. */
    void (*on_record)(const struct pebs_record *record, void *context);
    void *context;
};

/* Returns NULL, or why sampling cannot start. It takes counter 0, and these start and stop every
 * configured counter. */
const char *pebs_start(const struct pebs_config *config);

/* Hands over the records that are left, and returns the number of samples since the start. */
uint64_t pebs_stop(void);

#endif
