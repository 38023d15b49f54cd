/* Trace files that are cut, damaged or forged, and replays that differ from them. */
#include "tools/trace/recorder.h"
#include "tools/trace/replay.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

struct memory_file {
    int descriptor;
    char path[32];
};

static struct memory_file new_file(void)
{
    struct memory_file file = {.descriptor = memfd_create("test", 0)};
    snprintf(file.path, sizeof file.path, "/dev/fd/%d", file.descriptor);
    return file;
}

static bool append(void *context, const void *bytes, size_t size)
{
    return write(((struct memory_file *)context)->descriptor, bytes, size) == (ssize_t)size;
}

static struct memory_file record_rounds(void)
{
    struct pmusim_error error;
    struct memory_file file = new_file();
    struct pmusim *machine = pmusim_create(&(struct pmusim_options){.guest = GUEST}, &error);
    struct recorder *recorder = recorder_attach(machine, append, &file, &error);
    struct pmusim_result result = pmusim_run(machine, PMUSIM_NO_LIMIT);
    assert_int_equal(recorder_finish(recorder, &result), 0);
    recorder_destroy(recorder);
    pmusim_destroy(machine);
    return file;
}

/* Copies a trace, adding 2 to one value of the nth record of a kind. Returns that record's step. */
static uint64_t forge(const struct memory_file *from, struct memory_file *to, enum trace_kind kind,
                      uint32_t nth, size_t value)
{
    uint64_t steps = 0;
    struct trace_reader reader = reader_open(from->descriptor);
    struct trace_writer *writer = writer_create(append, to);
    while (reader_next(&reader) != NULL) {
        struct trace_record record = reader.record;
        if (record.kind == kind && nth-- == 0) {
            record.values[value] += 2;
            steps = record.steps;
        }
        writer_add(writer, &record);
    }
    writer_flush(writer);
    writer_destroy(writer);
    reader_close(&reader);
    return steps;
}

static struct replay replayed(const char *path, bool checks)
{
    struct pmusim_error error;
    struct trace *trace = trace_open(path, &error);
    assert_non_null(trace);
    struct replay replay;
    assert_true(replay_create(&replay, trace, &(struct pmusim_options){0}, checks, &error));
    struct pmusim_result result = pmusim_run(replay.history.machine, replay_limit(&replay));
    replay_finish(&replay, &result);
    replay_destroy(&replay);
    trace_close(trace);
    return replay;
}

static void each_kind_of_difference_is_found_where_it_is(void **state)
{
    (void)state;
    static const struct {
        enum trace_kind kind;
        uint32_t nth;
        size_t value;
    } changes[] = {
        {TRACE_CHECKPOINT, 9, STATE_REGISTERS},
        {TRACE_CHECKPOINT, 3, STATE_TOTALS},
        {TRACE_CHECKPOINT, 12, STATE_PMU},
        {TRACE_END, 0, STATE_MEMORY},
        {TRACE_END, 0, END_CODE},
        {TRACE_OUTPUT, 4, 0},
        {TRACE_WRITE, 20, 2},
        {TRACE_OVERFLOW, 5, 0},
        {TRACE_INTERRUPT, 5, 0},
    };
    struct memory_file original = record_rounds();
    assert_false(replayed(original.path, true).has_diverged);
    for (size_t i = 0; i < sizeof changes / sizeof changes[0]; i++) {
        struct memory_file forged = new_file();
        uint64_t steps =
            forge(&original, &forged, changes[i].kind, changes[i].nth, changes[i].value);
        struct replay replay = replayed(forged.path, true);
        assert_true(replay.has_diverged);
        assert_int_equal(replay.divergence.recorded.steps, steps);
        assert_in_range(replay.divergence.agreed_steps, 0, steps - 1);
        assert_false(replayed(forged.path, false).has_diverged);
    }
}

static void another_revision_opens(void **state)
{
    (void)state;
    struct memory_file original = record_rounds();
    struct memory_file forged = new_file();
    forge(&original, &forged, TRACE_MACHINE, 0, MACHINE_REVISION);
    struct trace *trace = trace_open(forged.path, &(struct pmusim_error){0});
    assert_int_equal(trace->revision, PMUSIM_MODEL_REVISION + 2);
    trace_close(trace);
}

static void a_flipped_bit_is_refused_wherever_it_is(void **state)
{
    (void)state;
    struct memory_file file = record_rounds();
    struct trace *whole = trace_open(file.path, &(struct pmusim_error){0});
    off_t size = lseek(file.descriptor, 0, SEEK_END);
    uint8_t *bytes =
        mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor, 0);
    for (off_t at = 0; at < size; at += at < 40 || at > size - 400 ? 1 : 37) {
        bytes[at] ^= 4;
        struct trace *trace = trace_open(file.path, &(struct pmusim_error){0});
        if (trace != NULL) { /* a frame has bits that say nothing */
            assert_true(trace_records_agree(&trace->last, &whole->last));
            assert_int_equal(trace->file_hashes[0], whole->file_hashes[0]);
        }
        trace_close(trace);
        bytes[at] ^= 4;
    }
    trace_close(whole);
}

static void a_cut_trace_replays_as_far_as_it_goes(void **state)
{
    (void)state;
    struct memory_file file = record_rounds();
    uint32_t replays = 0;
    struct pmusim_error error;
    for (off_t size = lseek(file.descriptor, 0, SEEK_END) - 1; size > 100; size -= 151) {
        assert_int_equal(ftruncate(file.descriptor, size), 0);
        struct trace *trace = trace_open(file.path, &error);
        if (trace == NULL) {
            assert_non_null(strstr(error.message, "is cut short before the guest's files end"));
            continue;
        }
        assert_int_not_equal(trace->last.kind, TRACE_END);
        struct replay replay = replayed(file.path, true);
        assert_false(replay.has_diverged);
        assert_int_equal(replay.checkpoint_count, trace->counts[TRACE_CHECKPOINT]);
        trace_close(trace);
        replays++;
    }
    assert_true(replays > 5);
}

static void a_file_beyond_the_limit_is_refused_at_once(void **state)
{
    (void)state;
    struct memory_file file = new_file();
    struct trace_writer *writer = writer_create(append, &file);
    writer_add(writer, &(struct trace_record){.kind = TRACE_MACHINE});
    writer_add(writer, &(struct trace_record){.kind = TRACE_FILE, .values = {UINT64_C(1) << 40}});
    writer_flush(writer);
    writer_destroy(writer);
    struct pmusim_error error;
    assert_null(trace_open(file.path, &error));
    assert_non_null(strstr(error.message, "larger than the limit"));
}

static void chunks_that_would_unpack_too_far_are_refused_at_once(void **state)
{
    (void)state;
    struct memory_file file = new_file();
    struct chunk_header header = {.size = TRACE_MAX_CHUNK};
    header.check = chunk_check(&header);
    append(&file, &(struct trace_header){TRACE_MAGIC, TRACE_FORMAT}, sizeof(struct trace_header));
    for (size_t i = 0; i < 2048; i++) {
        append(&file, &header, sizeof header);
    }
    struct pmusim_error error;
    assert_null(trace_open(file.path, &error));
    assert_non_null(strstr(error.message, "would unpack to 8 GiB"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_difference_is_found_where_it_is),
        cmocka_unit_test(another_revision_opens),
        cmocka_unit_test(a_flipped_bit_is_refused_wherever_it_is),
        cmocka_unit_test(a_cut_trace_replays_as_far_as_it_goes),
        cmocka_unit_test(a_file_beyond_the_limit_is_refused_at_once),
        cmocka_unit_test(chunks_that_would_unpack_too_far_are_refused_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
