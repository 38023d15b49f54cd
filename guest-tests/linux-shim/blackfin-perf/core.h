/* As much of Linux's perf core as drives one PMU. It calls the driver in the kernel's order.
 *
 * Call these in kernel mode with interrupts masked. An int result is 0 or a negative error. */
#ifndef LINUX_SHIM_BLACKFIN_PERF_CORE_H
#define LINUX_SHIM_BLACKFIN_PERF_CORE_H

#include <linux/perf_event.h>

int perf_init(void);

/* As perf_event_open with `disabled` set. */
int perf_open(struct perf_event *event, struct perf_event_attr attr);

/* Gives events counters and starts them, as one transaction: if one finds none, none keeps one. */
int perf_schedule_in(struct perf_event *events, uint32_t count);

/* Brings their counts up to date, and frees their counters. */
void perf_schedule_out(struct perf_event *events, uint32_t count);

/* Stop and restart an event that keeps its counter, as throttling does. */
void perf_stop(struct perf_event *event);
void perf_start(struct perf_event *event);

s64 perf_read(struct perf_event *event);

#endif
