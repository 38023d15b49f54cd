#include "tools/trace/replay.h"

#include <inttypes.h>
#include <string.h>

static void write_output(void *context, uint8_t byte)
{
    const struct replay *replay = context;
    if (replay->console.write != NULL) {
        replay->console.write(replay->console.context, byte);
    }
}

/* Each byte is given at its recorded time. If the run has diverged, a byte is given as soon after
 * that time as the guest asks, or earlier if the guest is idle. */
static int32_t read_input(void *context, bool idle)
{
    struct replay *replay = context;
    const struct trace_record *next = &replay->inputs.record;
    if (replay->inputs.is_at_end) {
        if (idle) {
            replay->lacks_input = true;
            pmusim_request_stop(replay->history.machine);
        }
        return PMUSIM_INPUT_NOT_YET;
    }
    uint64_t now = pmusim_time(replay->history.machine);
    uint64_t *refusals = refusals_at(&replay->refusals, now);
    if (!idle &&
        (now < next->time || (now == next->time && *refusals < next->values[INPUT_REFUSALS]))) {
        ++*refusals;
        return PMUSIM_INPUT_NOT_YET;
    }
    *refusals = 0;
    int32_t answer = next->values[INPUT_BYTE] < INPUT_ENDED ? (int32_t)next->values[INPUT_BYTE]
                                                            : PMUSIM_INPUT_END;
    reader_find(&replay->inputs, TRACE_INPUT);
    return answer;
}

static void give_answer(void *context, struct pmusim_exchange *exchange)
{
    struct replay *replay = context;
    const struct trace_record *record = reader_find(&replay->answers, TRACE_EXCHANGE);
    if (record != NULL && record->size <= PMUSIM_LINK_BYTES) {
        exchange->answer_size = record->size;
        memcpy(exchange->answer, record->data, record->size);
    } else {
        replay->lacks_input = true;
        pmusim_request_stop(replay->history.machine);
    }
}

static void compare(struct history *history, const struct trace_record *replayed)
{
    struct replay *replay = (struct replay *)history;
    bool was_recorded = (replay->trace->kinds & TRACE_KIND_BIT(replayed->kind)) != 0;
    const struct trace_record *recorded =
        replay->has_diverged || !was_recorded ? NULL : reader_next(&replay->expected);
    if (recorded == NULL) {
        return;
    }
    /* A signal may have ended the recording in the middle of a halt or of a string instruction. */
    if (recorded->kind == TRACE_END && recorded->values[END_REASON] == ENDED_BY_REQUEST &&
        recorded->steps <= replayed->steps) {
        return;
    }
    if (!trace_records_agree(recorded, replayed)) {
        replay->has_diverged = true;
        replay->divergence.recorded = *recorded;
        replay->divergence.replayed = *replayed;
        replay->divergence.recorded.size = replay->divergence.replayed.size = 0;
        pmusim_request_stop(history->machine);
    } else if (recorded->kind == TRACE_CHECKPOINT || recorded->kind == TRACE_END) {
        replay->checkpoint_count++;
        replay->divergence.agreed_steps = recorded->steps;
        replay->divergence.agreed_pc = recorded->values[STATE_PC];
    }
}

static uint64_t check_checkpoint(void *context)
{
    struct replay *replay = context;
    const struct trace_record *next = &replay->checkpoints.record;
    if (!replay->checkpoints.is_at_end && next->steps <= pmusim_steps(replay->history.machine)) {
        struct trace_record found =
            history_checkpoint(&replay->history, next->values[STATE_MEMORY] != 0);
        compare(&replay->history, &found);
        reader_find(&replay->checkpoints, TRACE_CHECKPOINT);
    }
    return replay->checkpoints.is_at_end ? PMUSIM_NO_LIMIT : next->steps;
}

bool replay_create(struct replay *replay, const struct trace *trace,
                   const struct pmusim_options *options, bool checks, struct pmusim_error *error)
{
    *replay = (struct replay){
        .history = {.take = compare,
                    .alarm = check_checkpoint,
                    .register_count = trace->register_count},
        .trace = trace,
        .console = options->console,
        .checks = checks,
        .inputs = trace_history(trace),
        .answers = trace_history(trace),
        .expected = trace_history(trace),
        .checkpoints = trace_history(trace),
    };
    reader_find(&replay->inputs, TRACE_INPUT);
    reader_find(&replay->checkpoints, TRACE_CHECKPOINT);

    struct pmusim_options setup = trace->options;
    setup.engine = options->engine;
    setup.log = options->log;
    setup.console = (struct pmusim_console){replay, write_output, read_input};
    setup.link = (struct pmusim_link){replay, trace->has_agent ? give_answer : NULL};
    struct pmusim_error cause;
    replay->history.machine = pmusim_create(&setup, &cause);
    if (replay->history.machine == NULL ||
        (trace->has_agent && !linux_guest_boot(&replay->linux_guest, replay->history.machine,
                                               &(struct kernel_log){0}, &cause))) {
        return pmusim_fail(error, "%s: its machine cannot be made: %s", trace->path, cause.message);
    }
    return !checks || history_attach(&replay->history, error);
}

void replay_destroy(struct replay *replay)
{
    pmusim_destroy(replay->history.machine);
    linux_guest_free(&replay->linux_guest);
    reader_close(&replay->inputs);
    reader_close(&replay->answers);
    reader_close(&replay->expected);
    reader_close(&replay->checkpoints);
}

uint64_t replay_limit(const struct replay *replay)
{
    const struct trace *trace = replay->trace;
    if (trace->last.kind == TRACE_END && !trace_ends_by_itself(trace)) {
        return trace->last.steps;
    }
    /* The run needs one step more, because a crash does not count as a step, and because the last
     * record may belong to a step that had not finished. */
    return trace->last.kind == TRACE_END && !replay->checks ? PMUSIM_NO_LIMIT
                                                            : trace->last.steps + 1;
}

void replay_finish(struct replay *replay, const struct pmusim_result *result)
{
    bool was_cut_short = result->stop == PMUSIM_STOP_LIMIT
                             ? pmusim_steps(replay->history.machine) < replay_limit(replay)
                             : result->stop == PMUSIM_STOP_REQUESTED && !replay->lacks_input;
    if (replay->checks && !was_cut_short) {
        struct trace_record end = history_end(&replay->history, result);
        bool is_unfinished =
            replay->trace->last.kind != TRACE_END && end.steps >= replay->trace->last.steps;
        if (!is_unfinished) {
            compare(&replay->history, &end);
        }
    }
}
