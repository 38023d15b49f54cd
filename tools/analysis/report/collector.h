/* Gathers the true profile of a machine, and what its guest's profiler samples. */
#ifndef TOOLS_ANALYSIS_REPORT_COLLECTOR_H
#define TOOLS_ANALYSIS_REPORT_COLLECTOR_H

#include "pmusim/pmusim.h"
#include "tools/analysis/report/profile.h"

struct linux_guest;

struct collector_options {
    uint32_t event_count; /* 0 for those of a stats file */
    enum pmusim_event events[PMUSIM_EVENT_END];
    bool samples_by_timer; /* each interrupt of `timer_vector` is a sample of cycles */
    uint32_t timer_vector;
    uint32_t
        depth; /* the most functions in a chain of calls; 0 for as many as a profile can have */

    /* Details that only some formats have, and that take time. */
    bool finds_lines;
    bool disassembles;
    bool keeps_instructions; /* apart in each chain of calls */
    bool keeps_timeline;

    const struct linux_guest *linux_guest; /* or NULL */
    const char *program;                   /* the guest's file, if it is at hand */
};

struct collector;

/* The machine must not run once the collector is destroyed. */
struct collector *collector_attach(struct pmusim *machine, const struct collector_options *options,
                                   struct pmusim_error *error);

/* They are borrowed, and collector_finish gives them their instructions and their times. */
void collector_set_findings(struct collector *self, struct finding *findings, size_t count);

/* Once, after the last run. The profile lasts as long as the collector and the machine. */
struct profile *collector_finish(struct collector *self);

void collector_destroy(struct collector *self); /* or NULL */

#endif
