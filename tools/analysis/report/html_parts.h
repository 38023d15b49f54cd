/* The parts of a page's data, which page/data.js unpacks. Each is compressed by itself. */
#ifndef TOOLS_ANALYSIS_REPORT_HTML_PARTS_H
#define TOOLS_ANALYSIS_REPORT_HTML_PARTS_H

#include "tools/analysis/report/profile.h"

/* It gathers one part at a time, of either lines or numbers. It starts as {.out = out}. */
struct parts {
    FILE *out;
    char *text;
    size_t text_size;
    size_t text_room;
    double *numbers;
    size_t number_count;
    size_t number_room;
};

void parts_add_text(struct parts *parts, const char *text, size_t size);
void parts_add_line(struct parts *parts, const char *line); /* or the end of one */
void parts_write_lines(struct parts *parts, const char *name, ...) PMUSIM_PRINTF(2);

/* Returns the place for so many more numbers, which are zeros. */
double *parts_add_numbers(struct parts *parts, size_t count);
void parts_write_numbers(struct parts *parts, const char *name, ...) PMUSIM_PRINTF(2);

void parts_free(struct parts *parts);

#endif
