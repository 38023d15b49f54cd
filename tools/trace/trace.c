#include "tools/trace/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static bool read_header(int descriptor, struct trace_header *header)
{
    return pread(descriptor, header, sizeof *header, 0) == sizeof *header &&
           memcmp(header->magic, TRACE_MAGIC, TRACE_MAGIC_BYTES) == 0;
}

bool is_trace_file(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return false;
    }
    bool is_trace = read_header(descriptor, &(struct trace_header){0});
    close(descriptor);
    return is_trace;
}

static bool open_file(struct trace *trace, struct pmusim_error *error)
{
    struct stat status;
    struct trace_header header;
    trace->descriptor = open(trace->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (trace->descriptor < 0 || fstat(trace->descriptor, &status) != 0) {
        return pmusim_fail(error, "%s: cannot open: %s", trace->path, strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        return pmusim_fail(error, "%s: is not a regular file; save the trace in one", trace->path);
    }
    if (!read_header(trace->descriptor, &header)) {
        return pmusim_fail(error,
                           "%s: is not a trace; make one with 'pmusim run --record FILE GUEST'",
                           trace->path);
    }
    trace->format = header.format;
    if (header.format == 0) {
        return pmusim_fail(error, "%s: is corrupt: there is no format 0", trace->path);
    }
    return header.format <= TRACE_FORMAT ||
           pmusim_fail(error,
                       "%s: has format %" PRIu32
                       ", and this pmusim reads up to format %d; use a newer one",
                       trace->path, header.format, TRACE_FORMAT);
}

/* This reads only the chunks' headers, so that a file is refused before any time goes into
 * unpacking it. */
static bool check_expansion(const struct trace *trace, struct pmusim_error *error)
{
    uint64_t size = 0;
    uint64_t offset = sizeof(struct trace_header);
    struct chunk_header header;
    while (pread(trace->descriptor, &header, sizeof header, (off_t)offset) == sizeof header &&
           header.check == chunk_check(&header) && header.size <= TRACE_MAX_CHUNK) {
        offset += sizeof header + header.packed_size;
        size += header.size;
    }
    return size <= ((uint64_t)TRACE_MAX_FILE_GIB << 30) + TRACE_MAX_EXPANSION * offset ||
           pmusim_fail(error,
                       "%s: would unpack to %" PRIu64
                       " GiB; the limit is %d GiB, and %d times the file's size besides",
                       trace->path, size >> 30, TRACE_MAX_FILE_GIB, TRACE_MAX_EXPANSION);
}

static const char *keep_text(struct trace *trace, const struct trace_record *record)
{
    char *text = strndup(record->data, record->size);
    trace->texts[trace->text_count++] = text;
    return text;
}

static void take_machine(struct trace *trace, const struct trace_record *record)
{
    const uint64_t *values = record->values;
    trace->revision = values[MACHINE_REVISION];
    bool is_format_1 = trace->format == 1;
    uint64_t cpus = is_format_1 ? 1 : values[MACHINE_CPUS];
    trace->kinds = is_format_1 ? TRACE_KINDS_BELOW(TRACE_EXCHANGE + 1) : values[MACHINE_KINDS];
    trace->register_count = is_format_1 ? UINT64_MAX : values[MACHINE_REGISTERS];
    trace->has_agent = (values[MACHINE_FLAGS] & FLAG_AGENT) != 0;
    trace->has_firmware = (values[MACHINE_FLAGS] & FLAG_FIRMWARE) != 0;
    trace->options = (struct pmusim_options){
        .machine = keep_text(trace, record),
        .modules = trace->modules,
        .files = trace->files,
        .detailed_timing = (values[MACHINE_FLAGS] & FLAG_DETAILED_TIMING) != 0,
        .memory = values[MACHINE_MEMORY],
        .skid_min = (uint32_t)values[MACHINE_SKID_MIN],
        .skid_max = (uint32_t)values[MACHINE_SKID_MAX],
        .seed = values[MACHINE_SEED],
        .cpus = cpus < UINT32_MAX ? (uint32_t)cpus : UINT32_MAX,
        .quantum = is_format_1 ? 0 : (uint32_t)values[MACHINE_QUANTUM],
        .exception_level = (values[MACHINE_FLAGS] & FLAG_EL2) != 0 ? 2 : 0,
        .ignore_msrs = (values[MACHINE_FLAGS] & FLAG_IGNORE_MSRS) != 0,
        .no_wrap_interrupt = (values[MACHINE_FLAGS] & FLAG_NO_WRAP_INTERRUPT) != 0,
    };
}

/* What is left of the limit, and of the file that is being unpacked. */
struct unpacking {
    uint64_t room;
    uint64_t missing;
};

/* These return what is wrong, or NULL. */

static const char *take_file(struct trace *trace, const struct trace_record *record,
                             struct unpacking *unpacking)
{
    size_t index = trace->options.file_count;
    if (record->values[0] > unpacking->room) {
        return "its files are larger than the limit of 4 GiB";
    }
    unpacking->room -= record->values[0];
    unpacking->missing = trace->file_sizes[index] = record->values[0];
    int descriptor = memfd_create("pmusim-trace", MFD_CLOEXEC);
    if (descriptor < 0) {
        return strerror(errno);
    }
    trace->files[trace->options.file_count++] =
        (struct pmusim_file){keep_text(trace, record), descriptor};
    trace->options.guest = trace->files[0].name;
    trace->options.firmware = trace->has_firmware ? trace->files[index].name : NULL;
    return NULL;
}

static const char *take_file_data(struct trace *trace, const struct trace_record *record,
                                  struct unpacking *unpacking)
{
    size_t index = trace->options.file_count - 1;
    if (record->size > unpacking->missing) {
        return "a file is longer than it says";
    }
    unpacking->missing -= record->size;
    trace->file_hashes[index] =
        XXH3_64bits_withSeed(record->data, record->size, trace->file_hashes[index]);
    bool is_written =
        write(trace->files[index].descriptor, record->data, record->size) == (ssize_t)record->size;
    return is_written ? NULL : "there is no memory for its files";
}

static bool is_in_place(const struct trace *trace, enum trace_kind kind,
                        const struct unpacking *unpacking)
{
    const uint64_t *counts = trace->counts;
    if (counts[TRACE_START] != 0) {
        return kind > TRACE_START && counts[TRACE_END] == 0;
    }
    if (counts[TRACE_MACHINE] == 0 || unpacking->missing != 0) {
        return kind == (counts[TRACE_MACHINE] == 0 ? TRACE_MACHINE : TRACE_FILE_DATA);
    }
    return kind == TRACE_APPEND ? counts[kind] == 0
           : kind == TRACE_START
               ? counts[TRACE_FILE] != 0
               : (kind == TRACE_MODULE || kind == TRACE_FILE) && counts[kind] < TRACE_MAX_FILES;
}

static const char *take_record(struct trace *trace, const struct trace_record *record,
                               struct unpacking *unpacking)
{
    if (!is_in_place(trace, record->kind, unpacking)) {
        return "a record in it is out of place";
    }
    trace->counts[record->kind]++;
    trace->last = *record;
    trace->last.size = 0;
    switch (record->kind) {
    case TRACE_MACHINE:
        take_machine(trace, record);
        break;
    case TRACE_APPEND:
        trace->options.append = keep_text(trace, record);
        break;
    case TRACE_MODULE:
        trace->modules[trace->options.module_count++] = keep_text(trace, record);
        break;
    case TRACE_FILE:
        return take_file(trace, record, unpacking);
    case TRACE_FILE_DATA:
        return take_file_data(trace, record, unpacking);
    case TRACE_START:
        trace->start = record->steps;
        break;
    default:
        break;
    }
    return record->origin.cpu < trace->options.cpus
               ? NULL
               : "a record in it is of a CPU that its machine lacks";
}

static bool has_unknown_option(const struct trace_record *record)
{
    if (record->kind != TRACE_MACHINE) {
        return false;
    }
    uint64_t unknown = record->values[MACHINE_FLAGS] & ~(uint64_t)KNOWN_FLAGS;
    for (size_t i = MACHINE_VALUE_COUNT; i < TRACE_MAX_VALUES; i++) {
        unknown |= record->values[i];
    }
    return unknown != 0;
}

static bool read_all(struct trace *trace, struct pmusim_error *error)
{
    struct trace_reader reader = reader_open(trace->descriptor, trace->format);
    struct unpacking unpacking = {.room = (uint64_t)TRACE_MAX_FILE_GIB << 30};
    while (reader.damage == NULL && reader_next(&reader) != NULL) {
        reader.is_too_new = has_unknown_option(&reader.record);
        reader.damage =
            reader.is_too_new ? "an option" : take_record(trace, &reader.record, &unpacking);
    }
    reader_close(&reader);
    if (reader.is_too_new) {
        return pmusim_fail(error, "%s: has %s that this pmusim does not know; use a newer one",
                           trace->path, reader.damage);
    }
    for (size_t i = 0; i < trace->text_count; i++) {
        reader.damage = trace->texts[i] == NULL ? "there is no memory for it" : reader.damage;
    }
    if (reader.damage != NULL) {
        return pmusim_fail(error, "%s: is corrupt in the chunk at byte %" PRIu64 ": %s",
                           trace->path, reader.chunk_offset, reader.damage);
    }
    return trace->counts[TRACE_START] != 0 ||
           pmusim_fail(error,
                       "%s: is cut short before the guest's files end; copy or record it again",
                       trace->path);
}

struct trace *trace_open(const char *path, struct pmusim_error *error)
{
    struct trace *trace = calloc(1, sizeof *trace);
    if (trace == NULL) {
        pmusim_fail(error, "%s: out of memory", path);
        return NULL;
    }
    trace->path = path;
    if (!open_file(trace, error) || !check_expansion(trace, error) || !read_all(trace, error)) {
        trace_close(trace);
        return NULL;
    }
    return trace;
}

void trace_close(struct trace *trace)
{
    if (trace == NULL) {
        return;
    }
    for (size_t i = 0; i < trace->options.file_count; i++) {
        close(trace->files[i].descriptor);
    }
    for (size_t i = 0; i < trace->text_count; i++) {
        free(trace->texts[i]);
    }
    if (trace->descriptor >= 0) {
        close(trace->descriptor);
    }
    free(trace);
}

struct trace_reader trace_history(const struct trace *trace)
{
    struct trace_reader reader = reader_open(trace->descriptor, trace->format);
    reader_find(&reader, TRACE_START);
    return reader;
}

bool trace_ends_by_itself(const struct trace *trace)
{
    uint64_t reason = trace->last.values[END_REASON];
    return trace->last.kind == TRACE_END && reason != ENDED_BY_LIMIT && reason != ENDED_BY_REQUEST;
}
