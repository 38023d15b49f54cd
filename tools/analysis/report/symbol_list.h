/* Symbols that come as text: the kernel's /proc/kallsyms, and a JIT compiler's perf-PID.map. */
#ifndef TOOLS_ANALYSIS_REPORT_SYMBOL_LIST_H
#define TOOLS_ANALYSIS_REPORT_SYMBOL_LIST_H

#include "pmusim/pmusim.h"

/* It starts as {0}. */
struct symbol_list {
    char *text;
    struct pmusim_symbol *symbols; /* by address */
    size_t count;
    uint64_t largest_size; /* 0 if none overlap */
};

/* Each takes the text over, and passes over any line that it does not understand. */

/* "ADDRESS TYPE NAME", and perhaps a module. A function reaches to the next one, or, as the last of
 * a module, to the end of its page. */
void symbol_list_read_kallsyms(struct symbol_list *list, char *text);

/* "ADDRESS SIZE NAME". Where two overlap, the later line wins. */
void symbol_list_read_perf_map(struct symbol_list *list, char *text);

/* Leaves `symbol` alone if there is none. */
bool symbol_list_at(const struct symbol_list *list, uint64_t address, struct pmusim_symbol *symbol);

void symbol_list_free(struct symbol_list *list);

#endif
