/* A trace file that has been checked from end to end: its machine, its files and a summary. */
#ifndef TOOLS_TRACE_TRACE_H
#define TOOLS_TRACE_TRACE_H

#include "pmusim/pmusim.h"
#include "tools/trace/reader.h"

enum { TRACE_MAX_FILES = 256, TRACE_MAX_FILE_GIB = 4 /* all of them, unpacked */ };

/* All chunks together may unpack to TRACE_MAX_FILE_GIB, and so many times their size besides. */
enum { TRACE_MAX_EXPANSION = 1000 };

struct trace {
    const char *path; /* borrowed */
    int descriptor;
    uint32_t format;
    uint64_t revision;
    uint64_t kinds;                /* a bit for each kind of record that its recorder knew */
    uint64_t register_count;       /* its checkpoints hash at most so many registers */
    struct pmusim_options options; /* that make its machine */
    uint64_t start;                /* the step at which its history begins */
    bool has_agent;                /* it is of `pmusim exec`, and begins after the boot */
    bool has_firmware;
    uint64_t counts[TRACE_KIND_COUNT];

    /* The last record, without its data. It is a TRACE_END unless the recorder was killed. */
    struct trace_record last;

    struct pmusim_file files[TRACE_MAX_FILES];
    uint64_t file_sizes[TRACE_MAX_FILES];
    uint64_t file_hashes[TRACE_MAX_FILES];
    const char *modules[TRACE_MAX_FILES];
    char *texts[2 * TRACE_MAX_FILES + 2]; /* what the names above point to */
    size_t text_count;
};

/* Every message begins with the path. */
struct trace *trace_open(const char *path, struct pmusim_error *error);
void trace_close(struct trace *trace); /* or NULL */

/* This looks only at the first bytes of the file. */
bool is_trace_file(const char *path);

/* A reader that is about to give the first record of the history. */
struct trace_reader trace_history(const struct trace *trace);

/* Whether the run came to an end of its own, which a replay has to reach too. */
bool trace_ends_by_itself(const struct trace *trace);

#endif
