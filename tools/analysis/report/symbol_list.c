#include "tools/analysis/report/symbol_list.h"

#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_KERNEL_FUNCTION = 1 << 16, PAGE_BYTES = 4096 };

/* Names point into the text, so theirs is the order of the lines. */
static int compare_symbols(const void *left, const void *right)
{
    const struct pmusim_symbol *a = left;
    const struct pmusim_symbol *b = right;
    return a->address != b->address ? (a->address < b->address ? -1 : 1)
                                    : (a->name > b->name) - (a->name < b->name);
}

static void add(struct symbol_list *list, struct pmusim_symbol symbol)
{
    list->symbols = grown(list->symbols, list->count, sizeof symbol);
    list->symbols[list->count++] = symbol;
}

static void sort(struct symbol_list *list)
{
    size_t sorted = 1;
    while (sorted < list->count &&
           compare_symbols(&list->symbols[sorted - 1], &list->symbols[sorted]) < 0) {
        sorted++;
    }
    if (sorted < list->count) {
        qsort(list->symbols, list->count, sizeof list->symbols[0], compare_symbols);
    }
}

/* Of several names for one function, such as __do_sys_getpid and __x64_sys_getpid, the kernel lists
 * first the one that it would print. */
void symbol_list_read_kallsyms(struct symbol_list *list, char *text)
{
    list->text = text;
    for (char *line = NULL; (line = strsep(&text, "\n")) != NULL;) {
        uint64_t address = strtoull(line, &line, 16);
        if (line[0] == ' ' && line[1] != '\0' && strchr("tTwW", line[1]) != NULL &&
            line[2] == ' ' &&
            (list->count == 0 || list->symbols[list->count - 1].address != address)) {
            line[3 + strcspn(line + 3, "\t ")] = '\0';
            add(list, (struct pmusim_symbol){line + 3, address, PAGE_BYTES - address % PAGE_BYTES});
        }
    }
    sort(list);
    for (size_t i = 1; i < list->count; i++) {
        uint64_t gap = list->symbols[i].address - list->symbols[i - 1].address;
        list->symbols[i - 1].size = gap < LARGEST_KERNEL_FUNCTION ? gap : list->symbols[i - 1].size;
    }
}

void symbol_list_read_perf_map(struct symbol_list *list, char *text)
{
    list->text = text;
    for (char *line = NULL; (line = strsep(&text, "\r\n")) != NULL;) {
        uint64_t address = strtoull(line, &line, 16);
        uint64_t size = strtoull(line, &line, 16);
        if (size != 0 && line[0] == ' ' && line[1] != '\0') {
            add(list, (struct pmusim_symbol){line + 1, address, size});
            list->largest_size = size > list->largest_size ? size : list->largest_size;
        }
    }
    sort(list);
}

bool symbol_list_at(const struct symbol_list *list, uint64_t address, struct pmusim_symbol *symbol)
{
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (list->symbols[middle].address <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const struct pmusim_symbol *best = NULL;
    for (bool goes_on = true; goes_on && low-- > 0;) {
        const struct pmusim_symbol *found = &list->symbols[low];
        if (address - found->address < found->size && (best == NULL || found->name > best->name)) {
            best = found;
        }
        goes_on = address - found->address < list->largest_size;
    }
    if (best != NULL) {
        *symbol = *best;
    }
    return best != NULL;
}

void symbol_list_free(struct symbol_list *list)
{
    free(list->text);
    free(list->symbols);
}
