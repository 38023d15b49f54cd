/* What is made of the records. */
#ifndef PROFILERS_AVM_REPORTS_H
#define PROFILERS_AVM_REPORTS_H

#include "profilers/avm/recorder.h"
#include "runtime/print.h"

/* A line for each record. */
void report_csv_rows(record_source *records, struct writer *out);

/* Time and calls, for each kind of activity. */
void report_statistic(record_source *records, struct writer *out);

/* Samples by function, ranked by their count or, if `is_weighted`, by count to a byte of code. */
void report_totalcall(record_source *records, bool is_weighted, struct writer *out);

/* The name of the task that a sample or a switch is about. */
enum { TASK_LABEL_BYTES = 20 };
void report_task_label(const struct trace_record *record, char label[TASK_LABEL_BYTES]);

/* Cut, not rounded, to two places. */
void report_percent(struct writer *out, uint64_t part, uint64_t whole);

#endif
