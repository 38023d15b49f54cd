/* What the profiler's tests share. They run as the task "init". */
#ifndef PROFILERS_AVM_TESTS_SESSION_H
#define PROFILERS_AVM_TESTS_SESSION_H

#include "profilers/avm/recorder.h"
#include "runtime/print.h"

/* Each test defines this. The traffic has begun. */
void run_checks(void);

/* Runs a line of the shell, and returns its output, which lasts until the call after next. */
PRINTF_LIKE(1, 2) const char *type(const char *format, ...);

/* The text after the first `part`, or NULL. */
const char *after(const char *text, const char *part);

/* From now on, each record's PCs, time and counter values are claimed. */
void claim_records(void);

/* A bit for each type in the buffer. */
uint32_t recorded_types(void);

/* Whether the CSV has one row for each record, with that record's numbers. */
bool csv_matches_records(const char *csv);

#endif
