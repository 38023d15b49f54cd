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

/* Copies a trace through `edit`, which writes each record, or others in its place. */
typedef void record_editor(struct trace_writer *writer, struct trace_record record, void *context);

static struct memory_file edited(const struct memory_file *from, record_editor *edit, void *context)
{
    struct memory_file to = new_file();
    struct trace_reader reader = reader_open(from->descriptor, TRACE_FORMAT);
    struct trace_writer *writer = writer_create(append, &to);
    while (reader_next(&reader) != NULL) {
        edit(writer, reader.record, context);
    }
    writer_flush(writer);
    writer_destroy(writer);
    reader_close(&reader);
    return to;
}

/* In place of the index of a value. */
enum { ADDRESS_SPACE = TRACE_MAX_VALUES, CPU };

/* Adds to one value of the nth record of a kind. */
struct change {
    enum trace_kind kind;
    uint32_t nth;
    size_t value;
    int64_t amount;
    uint64_t steps; /* set to that record's */
};

static void change_value(struct trace_writer *writer, struct trace_record record, void *context)
{
    struct change *change = context;
    if (record.kind == change->kind && change->nth-- == 0) {
        if (change->value == CPU) {
            record.origin.cpu += (uint32_t)change->amount;
        } else if (change->value == ADDRESS_SPACE) {
            record.origin.address_space += (uint64_t)change->amount;
        } else {
            record.values[change->value] += (uint64_t)change->amount;
        }
        change->steps = record.steps;
    }
    writer_add(writer, &record);
}

static struct memory_file changed(const struct memory_file *from, enum trace_kind kind,
                                  size_t value, int64_t amount)
{
    return edited(from, change_value, &(struct change){kind, 0, value, amount, 0});
}

static void assert_refused(struct memory_file file, const char *text)
{
    struct pmusim_error error;
    assert_null(trace_open(file.path, &error));
    assert_non_null(strstr(error.message, text));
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
        {TRACE_INTERRUPT, 6, ADDRESS_SPACE},
    };
    struct memory_file original = record_rounds();
    assert_false(replayed(original.path, true).has_diverged);
    for (size_t i = 0; i < sizeof changes / sizeof changes[0]; i++) {
        struct change change = {changes[i].kind, changes[i].nth, changes[i].value, 2, 0};
        struct memory_file forged = edited(&original, change_value, &change);
        uint64_t steps = change.steps;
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
    struct memory_file forged = changed(&original, TRACE_MACHINE, MACHINE_REVISION, 2);
    struct trace *trace = trace_open(forged.path, &(struct pmusim_error){0});
    assert_int_equal(trace->revision, PMUSIM_MODEL_REVISION + 2);
    trace_close(trace);
}

static void add_unknown_records(struct trace_writer *writer, struct trace_record record,
                                void *is_optional)
{
    writer_add(writer, &(struct trace_record){.kind = TRACE_KIND_COUNT + 100,
                                              .is_optional = *(bool *)is_optional,
                                              .origin.address_space = 7,
                                              .steps = record.steps,
                                              .time = record.time + 1000,
                                              .values[TRACE_MAX_VALUES - 1] = 1,
                                              .data = "new",
                                              .size = 3});
    writer_add(writer, &record);
}

static void an_unknown_record_is_skipped_only_if_it_is_optional(void **state)
{
    (void)state;
    struct memory_file original = record_rounds();
    struct memory_file later = edited(&original, add_unknown_records, &(bool){true});
    struct replay replay = replayed(later.path, true);
    assert_false(replay.has_diverged);
    assert_int_equal(replay.checkpoint_count, replayed(original.path, true).checkpoint_count);
    assert_refused(edited(&original, add_unknown_records, &(bool){false}),
                   "has a kind of record that this pmusim does not know; use a newer one");
}

static void an_unknown_option_is_refused(void **state)
{
    (void)state;
    struct memory_file original = record_rounds();
    assert_refused(changed(&original, TRACE_MACHINE, MACHINE_FLAGS, KNOWN_FLAGS + 1),
                   "has an option that this pmusim does not know");
    assert_refused(changed(&original, TRACE_MACHINE, MACHINE_VALUE_COUNT, 1),
                   "has an option that this pmusim does not know");
}

static void drop_overflows(struct trace_writer *writer, struct trace_record record, void *context)
{
    (void)context;
    if (record.kind != TRACE_OVERFLOW) {
        writer_add(writer, &record);
    }
}

static void a_replay_compares_only_what_the_recorder_knew(void **state)
{
    (void)state;
    struct memory_file original = record_rounds();
    struct memory_file lacking = edited(&original, drop_overflows, NULL);
    assert_true(replayed(lacking.path, true).has_diverged);
    struct memory_file earlier =
        changed(&lacking, TRACE_MACHINE, MACHINE_KINDS, -(int64_t)TRACE_KIND_BIT(TRACE_OVERFLOW));
    assert_false(replayed(earlier.path, true).has_diverged);

    /* Its hashes still cover every register, so they differ from those of one register fewer. */
    struct memory_file fewer = changed(&original, TRACE_MACHINE, MACHINE_REGISTERS, -1);
    struct divergence divergence = replayed(fewer.path, true).divergence;
    assert_int_not_equal(divergence.recorded.values[STATE_REGISTERS],
                         divergence.replayed.values[STATE_REGISTERS]);
}

static void a_trace_of_more_cpus_than_its_machine_has_opens_but_does_not_replay(void **state)
{
    (void)state;
    struct memory_file original = record_rounds();
    struct memory_file stray = changed(&original, TRACE_OVERFLOW, CPU, 3);
    assert_refused(stray, "is of a CPU that its machine lacks");

    struct memory_file four = changed(&stray, TRACE_MACHINE, MACHINE_CPUS, 64);
    struct pmusim_error error;
    struct trace *trace = trace_open(four.path, &error);
    assert_non_null(trace);
    struct trace_reader reader = trace_history(trace);
    assert_int_equal(reader_find(&reader, TRACE_OVERFLOW)->origin.cpu, 3);
    reader_close(&reader);
    struct replay replay;
    assert_false(replay_create(&replay, trace, &(struct pmusim_options){0}, true, &error));
    assert_non_null(strstr(error.message, "takes 1 to 64 CPUs, not 65"));
    replay_destroy(&replay);
    trace_close(trace);
}

static void records_keep_all_64_bits_and_time_may_go_back(void **state)
{
    (void)state;
    const struct trace_record records[] = {
        {.kind = TRACE_COUNTER,
         .origin = {63, UINT64_C(1) << 63},
         .steps = 5,
         .time = UINT64_MAX / 2,
         .values = {UINT64_MAX, 31, UINT64_MAX}},
        {.kind = TRACE_OVERFLOW,
         .origin = {1, 0x1000},
         .steps = UINT64_MAX,
         .time = 3,
         .values = {0, 31}},
    };
    struct memory_file file = new_file();
    struct trace_writer *writer = writer_create(append, &file);
    writer_add(writer, &records[0]);
    writer_add(writer, &records[1]);
    writer_flush(writer);
    writer_destroy(writer);
    struct trace_reader reader = reader_open(file.descriptor, TRACE_FORMAT);
    assert_true(trace_records_agree(reader_next(&reader), &records[0]));
    assert_true(trace_records_agree(reader_next(&reader), &records[1]));
    assert_null(reader_next(&reader));
    reader_close(&reader);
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
    writer_add(writer, &(struct trace_record){.kind = TRACE_MACHINE, .values[MACHINE_CPUS] = 1});
    writer_add(writer, &(struct trace_record){.kind = TRACE_FILE, .values = {UINT64_C(1) << 40}});
    writer_flush(writer);
    writer_destroy(writer);
    assert_refused(file, "larger than the limit");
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
    assert_refused(file, "would unpack to 8 GiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_difference_is_found_where_it_is),
        cmocka_unit_test(another_revision_opens),
        cmocka_unit_test(an_unknown_record_is_skipped_only_if_it_is_optional),
        cmocka_unit_test(an_unknown_option_is_refused),
        cmocka_unit_test(a_replay_compares_only_what_the_recorder_knew),
        cmocka_unit_test(a_trace_of_more_cpus_than_its_machine_has_opens_but_does_not_replay),
        cmocka_unit_test(records_keep_all_64_bits_and_time_may_go_back),
        cmocka_unit_test(a_flipped_bit_is_refused_wherever_it_is),
        cmocka_unit_test(a_cut_trace_replays_as_far_as_it_goes),
        cmocka_unit_test(a_file_beyond_the_limit_is_refused_at_once),
        cmocka_unit_test(chunks_that_would_unpack_too_far_are_refused_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
