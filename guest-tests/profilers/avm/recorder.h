/* The trace buffer, in the format of AVM's "simple profiling", version 3. */
#ifndef PROFILERS_AVM_RECORDER_H
#define PROFILERS_AVM_RECORDER_H

#include "kernel/trace.h"
#include "runtime/trap.h"

/* The fields have AVM's names. docs/reference/avm.md says what each type keeps in them. */
struct trace_record {
    uint8_t type;
    uint8_t core_id : 2, tc_id : 3, cpu_id : 3;
    uint16_t id;
    uint32_t stack_pos; /* SP's offset in the task's stack */
    uint32_t addr;
    uint32_t lr;
    uint32_t time;
    uint32_t total_access;   /* counter 0 */
    uint32_t total_activate; /* counter 1 */
    char comm[8];            /* maybe not terminated */
};

_Static_assert(sizeof(struct trace_record) == 36, "this is AVM's size");

enum {
    RECORDER_PAGE_BYTES = 4096,
    RECORDS_PER_PAGE = RECORDER_PAGE_BYTES / sizeof(struct trace_record),
    PAGES_PER_MBYTE = (1 << 20) / RECORDER_PAGE_BYTES,
    RECORDER_DEFAULT_PAGES = 500,
    BACKTRACE_FRAMES = 4,
};

enum recorder_mode {
    RECORDER_OFF,
    RECORDER_UNTIL_FULL,
    RECORDER_WRAP,
    RECORDER_UART, /* it wraps, and also streams each sample */
};

/* The last is for a type that is unknown. */
extern const char *const trace_short_names[TRACE_TYPE_COUNT + 1];

/* Stops the run and drops its records. Without room, it says so and changes nothing. */
bool recorder_resize(uint32_t pages);
uint32_t recorder_pages(void);

/* Begins a new run. */
void recorder_start(enum recorder_mode mode, uint32_t mask);
void recorder_stop(void);

enum recorder_mode recorder_mode(void);
uint32_t recorder_mask(void);
uint32_t recorder_milliseconds(void);
uint32_t recorder_count(void);

/* The oldest is 0. NULL past the last. */
typedef const struct trace_record *record_source(uint32_t index);
record_source recorder_at;

/* Records the interrupted code, as a sample or a backtrace. A TC other than 0 runs firmware on CPU
 * 1, which gives only samples. */
void recorder_sample(const struct trap *trap, uint32_t tc);

/* For tests, which make their claims to the verifier here. Both run with everything masked. */
struct recorder_observer {
    void (*before_stamp)(void); /* the clock and the two counters are read next */
    void (*recorded)(const struct trace_record *record);
};

void recorder_set_observer(const struct recorder_observer *observer);

#endif
