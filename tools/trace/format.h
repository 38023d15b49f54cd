/* The records and chunks of a trace file. docs/reference/trace-format.md specifies them.
 *
 * Format 2 can grow without a new number. A new fact gets a new kind of record, and a new option
 * gets a flag or a value of the machine's record, whose 0 means what happened before. A reader
 * skips an unknown record that is marked as optional, and refuses a file with any other. A replay
 * compares only the kinds and the registers that the machine's record says were recorded. */
#ifndef TOOLS_TRACE_FORMAT_H
#define TOOLS_TRACE_FORMAT_H

#include "pmusim/observer.h"

#define TRACE_MAGIC "PMUTRACE"

enum {
    TRACE_FORMAT = 2, /* the one that is written; every earlier one is read too */
    TRACE_MAGIC_BYTES = sizeof TRACE_MAGIC - 1,
    TRACE_MAX_VALUES = 16,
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

/* Files hold these numbers, so a new kind goes last. */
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
    TRACE_CONTROLLER,
    TRACE_KIND_COUNT,
};

#define TRACE_KIND_BIT(kind) (UINT64_C(1) << (kind))
#define TRACE_KINDS_BELOW(kind) (TRACE_KIND_BIT(kind) - TRACE_KIND_BIT(TRACE_MACHINE))

/* Indexes of `values`. */
enum {
    MACHINE_REVISION,
    MACHINE_MEMORY,
    MACHINE_FLAGS,
    MACHINE_SKID_MIN,
    MACHINE_SKID_MAX,
    MACHINE_SEED,
    MACHINE_CPUS,      /* format 1 lacks this value and those after it */
    MACHINE_QUANTUM,   /* the cycles in a CPU's turn; may be 0 for 20,000 if there is one CPU */
    MACHINE_KINDS,     /* a bit for each kind of record that the recorder knew */
    MACHINE_REGISTERS, /* how many of a CPU's registers a checkpoint hashes */
    MACHINE_VALUE_COUNT,
};
enum { INPUT_BYTE, INPUT_REFUSALS };
enum { STATE_PC, STATE_REGISTERS, STATE_TOTALS, STATE_PMU, STATE_MEMORY, END_REASON, END_CODE };

enum { FLAG_DETAILED_TIMING = 1, FLAG_IGNORE_MSRS = 2, FLAG_NO_WRAP_INTERRUPT = 4, FLAG_AGENT = 8 };
enum { FLAG_FIRMWARE = 16 }; /* the last file is that */
enum { FLAG_EL2 = 32, KNOWN_FLAGS = 2 * FLAG_EL2 - 1 };
enum { INPUT_ENDED = 256 };
enum { REQUEST_RAISED, REQUEST_MERGED, REQUEST_DROPPED };
enum trace_ending {
    ENDED_BY_GUEST,
    ENDED_BY_LIMIT,
    ENDED_BY_REQUEST,
    ENDED_BY_CRASH,
    ENDED_BY_DEADLOCK
};

/* The address space of a record of format 1, which has none. */
#define TRACE_NO_ADDRESS_SPACE UINT64_MAX

struct trace_record {
    enum trace_kind kind;
    bool is_optional; /* a reader that does not know the kind can replay the trace without it */
    struct pmusim_origin origin;
    uint64_t steps; /* of all CPUs together, so this never goes back */
    uint64_t time;  /* of the record's CPU */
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

/* Whether it tells of an access to a register, whose name is its data. */
static inline bool trace_is_access(enum trace_kind kind)
{
    return kind == TRACE_READ || kind == TRACE_WRITE || kind == TRACE_CONTROLLER;
}

/* A record that has no address space agrees with any. */
bool trace_address_spaces_agree(const struct trace_record *one, const struct trace_record *other);

/* Whether the two tell of the same thing at the same time and place. A register's name is only a
 * comment, and is not compared. */
bool trace_records_agree(const struct trace_record *one, const struct trace_record *other);

#endif
