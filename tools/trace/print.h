/* Records for people and for programs. */
#ifndef TOOLS_TRACE_PRINT_H
#define TOOLS_TRACE_PRINT_H

#include "tools/support/text.h"
#include "tools/trace/trace.h"

/* Each prints one line. `machine` gives the symbols, and may be NULL. */
void print_record(const struct trace_record *record, struct pmusim *machine, FILE *out);
void print_record_as_json(const struct trace_record *record, struct pmusim *machine, FILE *out);

/* The same for a step. `text` is its instruction, or NULL if it entered the handler at `pc`. */
struct step {
    uint64_t steps;
    uint64_t time;
    uint64_t pc;
    const char *text;
    struct pmusim_origin origin;
};

void print_step(const struct step *step, struct pmusim *machine, FILE *out);
void print_step_as_json(const struct step *step, struct pmusim *machine, FILE *out);

/* Prints "pc, registers", or whichever parts of two records of one kind differ. */
void print_differing_fields(const struct trace_record *one, const struct trace_record *other,
                            FILE *out);

/* A line for each option and each file. */
struct strings describe_setup(const struct trace *trace);

#endif
