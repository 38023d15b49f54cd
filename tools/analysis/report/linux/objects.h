/* Finds the symbols of what runs under Linux: programs and libraries with their debug files, the
 * vDSO, the kernel, and generated code. */
#ifndef TOOLS_ANALYSIS_REPORT_LINUX_OBJECTS_H
#define TOOLS_ANALYSIS_REPORT_LINUX_OBJECTS_H

#include "tools/analysis/report/linux/mappings.h"
#include "tools/linux/guest.h"

/* The owner sets the first two. */
struct objects {
    struct codes *codes;
    const struct linux_guest *guest;
    struct map by_identity;
    struct code *latest_vdso;
};

struct code *objects_add_kernel(struct objects *objects);
struct code *objects_add_generated(struct objects *objects);

/* One code for each version of a file. It has no symbols if the file is not at hand. */
struct code *objects_find_file(struct objects *objects, const char *path);

/* In the running process. NULL if no vDSO has been in memory yet. */
struct code *objects_find_vdso(struct objects *objects, const struct mapping *mapping);

/* The host's file need not be what the guest runs, as when a trace is replayed after a rebuild.
 * This compares the two where the guest has the file in memory, and drops symbols that would be
 * wrong. */
void objects_check(struct objects *objects, const struct mapping *mapping, uint64_t pc);

/* Returns false if the process has written no such file. */
bool objects_read_perf_map(struct objects *objects, struct code *generated, uint32_t pid);

void objects_free(struct objects *objects);

#endif
