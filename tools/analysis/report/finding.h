/* Something that the verifier or lint has said about a run. */
#ifndef TOOLS_ANALYSIS_REPORT_FINDING_H
#define TOOLS_ANALYSIS_REPORT_FINDING_H

#include <stdint.h>

enum finding_kind { FINDING_NOTE, FINDING_WARNING, FINDING_FAILURE };

struct finding {
    char *text; /* as the terminal has it */
    enum finding_kind kind;

    /* A note has no place. */
    uint64_t pc;
    uint32_t cpu;
    uint64_t instruction; /* of that CPU, counted from reset */

    /* The collector works these out. */
    const struct site *site; /* or NULL */
    uint64_t earliest;
    uint64_t latest;
};

#endif
