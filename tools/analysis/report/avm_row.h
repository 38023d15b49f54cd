/* One line of AVM's CSV. */
#ifndef TOOLS_ANALYSIS_REPORT_AVM_ROW_H
#define TOOLS_ANALYSIS_REPORT_AVM_ROW_H

#include "pmusim/error.h"

#include <stdint.h>

enum { ROW_MAX_FRAMES = 4, ROW_MAX_CPUS = 256 };

enum row_role { ROLE_SAMPLE, ROLE_SWITCH, ROLE_BEGIN, ROLE_END, ROLE_MARK };

struct row_type {
    const char *name;
    const char *activity; /* the same for a beginning and its end */
    enum row_role role;
    bool has_counters;
};

/* Its texts lie in the line. */
struct row {
    uint32_t cpu;
    uint32_t time;
    uint32_t counters[2];
    const struct row_type *type; /* NULL for a line that is no row */
    const char *task;
    uint32_t frame_count;
    const char *frames[ROW_MAX_FRAMES]; /* the functions, innermost first */
};

/* Cuts the line up. What comes before a row, such as a terminal's time stamp, is passed over. */
bool row_parse(char *line, struct row *row, struct pmusim_error *error);

#endif
