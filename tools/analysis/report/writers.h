/* The formats of a profile. */
#ifndef TOOLS_ANALYSIS_REPORT_WRITERS_H
#define TOOLS_ANALYSIS_REPORT_WRITERS_H

#include "tools/analysis/report/profile.h"
#include "tools/support/output.h"

typedef void profile_writer(const struct profile *profile, FILE *out);

profile_writer write_table;
profile_writer write_folded;
profile_writer write_callgrind;
profile_writer write_pprof;
profile_writer write_perfetto;
profile_writer write_html;

/* By the file's name. */
profile_writer *writer_for(const char *path, struct pmusim_error *error);

bool profile_write(const struct profile *profile, const struct output_file *file,
                   struct pmusim_error *error);

#endif
