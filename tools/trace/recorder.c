#include "tools/trace/recorder.h"

#include "pmusim/debug.h"
#include "tools/trace/history.h"
#include "tools/trace/trace.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* In steps. Checkpoints are close together at first, so that a short run has many too. */
enum {
    LEAST_GAP = 1000,
    MOST_GAP = 2000000,
    LEAST_MEMORY_GAP = 20000000,
    MEMORY_GAP_PER_PAGE = 20000,
    MOST_UNWRITTEN = 20000000, /* what a recorder that is killed may lose */
};

struct recorder {
    struct history history;
    struct trace_writer *writer;
    uint64_t start;
    uint64_t memory_hashed_at;
    uint64_t flushed_at;
};

static void stop_on_failure(const struct recorder *recorder)
{
    if (writer_failure(recorder->writer) != 0) {
        pmusim_request_stop(recorder->history.machine);
    }
}

static void take_record(struct history *history, const struct trace_record *record)
{
    struct recorder *recorder = (struct recorder *)history;
    writer_add(recorder->writer, record);

    /* After a typed line, the guest may wait for a long time without taking a step. */
    bool ends_typed_line = record->kind == TRACE_INPUT && record->values[INPUT_REFUSALS] != 0 &&
                           record->values[INPUT_BYTE] == '\n';
    uint64_t most_unwritten = record->steps - recorder->start < MOST_UNWRITTEN
                                  ? record->steps - recorder->start
                                  : MOST_UNWRITTEN;
    if (ends_typed_line || (record->kind == TRACE_CHECKPOINT &&
                            record->steps - recorder->flushed_at >= most_unwritten / 2)) {
        writer_flush(recorder->writer);
        recorder->flushed_at = record->steps;
    }
    stop_on_failure(recorder);
}

static uint64_t take_checkpoint(void *context)
{
    struct recorder *recorder = context;
    uint64_t steps = pmusim_steps(recorder->history.machine);
    bool with_memory = steps - recorder->memory_hashed_at >=
                       LEAST_MEMORY_GAP + MEMORY_GAP_PER_PAGE * recorder->history.hashed_pages;
    recorder->memory_hashed_at = with_memory ? steps : recorder->memory_hashed_at;
    struct trace_record record = history_checkpoint(&recorder->history, with_memory);
    take_record(&recorder->history, &record);
    uint64_t gap = LEAST_GAP + (steps - recorder->start) / 4;
    return steps + (gap < MOST_GAP ? gap : MOST_GAP);
}

static void add_text(struct trace_writer *writer, struct trace_record record, const char *text)
{
    record.data = text;
    record.size = strnlen(text, TRACE_MAX_DATA);
    writer_add(writer, &record);
}

static bool add_file(struct trace_writer *writer, const struct pmusim_file *file,
                     struct pmusim_error *error)
{
    struct stat status = {0};
    uint8_t *part = malloc(TRACE_MAX_DATA);
    bool is_read = part != NULL && fstat(file->descriptor, &status) == 0;
    add_text(writer,
             (struct trace_record){.kind = TRACE_FILE, .values = {(uint64_t)status.st_size}},
             file->name);
    for (off_t done = 0; is_read && done < status.st_size; done += TRACE_MAX_DATA) {
        size_t size = (size_t)(status.st_size - done < TRACE_MAX_DATA ? status.st_size - done
                                                                      : TRACE_MAX_DATA);
        errno = ENODATA;
        is_read = pread(file->descriptor, part, size, done) == (ssize_t)size;
        writer_add(writer, &(struct trace_record){
                               .kind = TRACE_FILE_DATA, .data = part, .size = is_read ? size : 0});
    }
    free(part);
    return is_read || pmusim_fail(error, "%s: cannot read: %s", file->name, strerror(errno));
}

static uint64_t count_registers(struct pmusim *machine)
{
    size_t count = 0;
    while (pmusim_read_register(machine, count, &(struct pmusim_register){0})) {
        count++;
    }
    return count;
}

static bool add_setup(const struct recorder *recorder, struct pmusim_error *error)
{
    struct trace_writer *writer = recorder->writer;
    const struct pmusim *machine = recorder->history.machine;
    const struct pmusim_options *setup = pmusim_setup(machine);
    if (setup->file_count > TRACE_MAX_FILES) {
        return pmusim_fail(error, "a trace holds at most %d files", TRACE_MAX_FILES);
    }
    uint64_t flags = (setup->detailed_timing ? FLAG_DETAILED_TIMING : 0U) |
                     (setup->ignore_msrs ? FLAG_IGNORE_MSRS : 0U) |
                     (setup->firmware != NULL ? FLAG_FIRMWARE : 0U) |
                     (setup->exception_level == 2 ? FLAG_EL2 : 0U) |
                     (setup->no_wrap_interrupt ? FLAG_NO_WRAP_INTERRUPT : 0U) |
                     (pmusim_is_linux(machine) && pmusim_steps(machine) != 0 ? FLAG_AGENT : 0U);
    add_text(
        writer,
        (struct trace_record){
            .kind = TRACE_MACHINE,
            .values =
                {
                    [MACHINE_REVISION] = PMUSIM_MODEL_REVISION,
                    [MACHINE_MEMORY] = setup->memory,
                    [MACHINE_FLAGS] = flags,
                    [MACHINE_SKID_MIN] = setup->skid_min,
                    [MACHINE_SKID_MAX] = setup->skid_max,
                    [MACHINE_SEED] = setup->seed,
                    [MACHINE_CPUS] = setup->cpus,
                    [MACHINE_QUANTUM] = setup->cpus > 1 || setup->quantum != PMUSIM_DEFAULT_QUANTUM
                                            ? setup->quantum
                                            : 0,
                    [MACHINE_KINDS] = TRACE_KINDS_BELOW(TRACE_KIND_COUNT),
                    [MACHINE_REGISTERS] = recorder->history.register_count,
                }},
        setup->machine);
    if (setup->append != NULL) {
        add_text(writer, (struct trace_record){.kind = TRACE_APPEND}, setup->append);
    }
    for (size_t i = 0; i < setup->module_count; i++) {
        add_text(writer, (struct trace_record){.kind = TRACE_MODULE}, setup->modules[i]);
    }
    for (size_t i = 0; i < setup->file_count; i++) {
        if (!add_file(writer, &setup->files[i], error)) {
            return false;
        }
    }
    writer_add(writer, &(struct trace_record){.kind = TRACE_START,
                                              .steps = pmusim_steps(machine),
                                              .time = pmusim_time(machine)});
    writer_flush(writer);
    return true;
}

struct recorder *recorder_attach(struct pmusim *machine, trace_output *output, void *context,
                                 struct pmusim_error *error)
{
    struct recorder *recorder = calloc(1, sizeof *recorder);
    if (recorder == NULL || (recorder->writer = writer_create(output, context)) == NULL) {
        pmusim_fail(error, "out of memory");
        free(recorder);
        return NULL;
    }
    recorder->history = (struct history){.machine = machine,
                                         .take = take_record,
                                         .alarm = take_checkpoint,
                                         .register_count = count_registers(machine)};
    recorder->start = recorder->memory_hashed_at = recorder->flushed_at = pmusim_steps(machine);
    if (!add_setup(recorder, error) || !history_attach(&recorder->history, error)) {
        recorder_destroy(recorder);
        return NULL;
    }
    stop_on_failure(recorder);
    return recorder;
}

int recorder_finish(struct recorder *recorder, const struct pmusim_result *result)
{
    struct trace_record end = history_end(&recorder->history, result);
    writer_add(recorder->writer, &end);
    writer_flush(recorder->writer);
    return writer_failure(recorder->writer);
}

void recorder_destroy(struct recorder *recorder)
{
    if (recorder != NULL) {
        writer_destroy(recorder->writer);
        free(recorder);
    }
}
