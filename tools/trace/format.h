/* The records and chunks of a trace file. docs/guide/traces.md specifies them. */
#ifndef TOOLS_TRACE_FORMAT_H
#define TOOLS_TRACE_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TRACE_MAGIC "PMUTRACE"

enum {
    TRACE_FORMAT = 1,
    TRACE_MAGIC_BYTES = sizeof TRACE_MAGIC - 1,
    TRACE_MAX_VALUES = 8,
    TRACE_MAX_DATA = 1 << 20,  /* of a record */
    TRACE_MAX_CHUNK = 4 << 20, /* unpacked */
};

/* Hosts are little-endian, as the file is. */
struct trace_header {
    char magic[TRACE_MAGIC_BYTES];
    uint32_t format;
};

struct chunk_header {
    uint32_t packed_size;
    uint32_t size;
    uint32_t check; /* of the two sizes, so that damage to them does not look like a cut */
};

uint32_t chunk_check(const struct chunk_header *header);

/* Files hold these numbers. */
enum trace_kind {
    TRACE_MACHINE = 1,
    TRACE_APPEND,
    TRACE_MODULE,
    TRACE_FILE,
    TRACE_FILE_DATA,
    TRACE_START, /* the set-up ends here, and the history follows */
    TRACE_INPUT,
    TRACE_OUTPUT,
    TRACE_READ,
    TRACE_WRITE,
    TRACE_COUNTER,
    TRACE_OVERFLOW,
    TRACE_REQUEST,
    TRACE_INTERRUPT,
    TRACE_CHECKPOINT,
    TRACE_END,
    TRACE_EXCHANGE,
    TRACE_KIND_COUNT,
};

/* Places in `values`. */
enum {
    MACHINE_REVISION,
    MACHINE_MEMORY,
    MACHINE_FLAGS,
    MACHINE_SKID_MIN,
    MACHINE_SKID_MAX,
    MACHINE_SEED
};
enum { INPUT_BYTE, INPUT_REFUSALS };
enum { STATE_PC, STATE_REGISTERS, STATE_TOTALS, STATE_PMU, STATE_MEMORY, END_REASON, END_CODE };

enum { FLAG_DETAILED_TIMING = 1, FLAG_IGNORE_MSRS = 2, FLAG_NO_WRAP_INTERRUPT = 4, FLAG_AGENT = 8 };
enum { INPUT_ENDED = 256 };
enum { REQUEST_RAISED, REQUEST_MERGED, REQUEST_DROPPED };
enum trace_ending {
    ENDED_BY_GUEST,
    ENDED_BY_LIMIT,
    ENDED_BY_REQUEST,
    ENDED_BY_CRASH,
    ENDED_BY_DEADLOCK
};

struct trace_record {
    enum trace_kind kind;
    uint64_t steps;
    uint64_t time;
    uint64_t values[TRACE_MAX_VALUES];
    const void *data;
    size_t size;
};

enum trace_style { STYLE_NUMBER, STYLE_HEX, STYLE_HASH, STYLE_CODE, STYLE_BYTE, STYLE_WORD };

struct trace_field {
    const char *name; /* NULL ends them */
    enum trace_style style;
    const char *const *words; /* for STYLE_WORD, by value; NULL ends them */
};

struct trace_layout {
    const char *name;
    const char *text; /* what its data is called, if that is text */
    struct trace_field fields[TRACE_MAX_VALUES];
};

extern const struct trace_layout trace_layouts[TRACE_KIND_COUNT];

/* Whether the two tell of the same thing at the same time. A register's name is only a comment. */
bool trace_records_agree(const struct trace_record *one, const struct trace_record *other);

#endif
