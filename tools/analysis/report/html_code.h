/* The parts of a page that hold instructions and source, which page/code.js shows. */
#ifndef TOOLS_ANALYSIS_REPORT_HTML_CODE_H
#define TOOLS_ANALYSIS_REPORT_HTML_CODE_H

#include "tools/analysis/report/html_parts.h"

enum {
    SITES_PER_PART = 4096,
    CONTEXT_LINES = 4, /* of source, on each side of a line that has code */
};

/* It starts as {0}. */
struct source_files {
    struct source_file **all;
    size_t count;
    struct map by_path;
};

/* Finds every file and line that the profile names, and writes the list of files. */
void source_files_gather(struct source_files *files, const struct profile *profile,
                         struct parts *parts);
void source_files_free(struct source_files *files);

/* From 1; or 0 for NULL. */
uint32_t source_file_number(const struct source_files *files, const char *path);

void write_code_parts(const struct profile *profile, const struct source_files *files,
                      struct parts *parts);

#endif
