/* pmusim trace dump */
#include "pmusim/debug.h"
#include "tools/support/message.h"
#include "tools/support/status.h"
#include "tools/trace/commands.h"
#include "tools/trace/print.h"
#include "tools/trace/replay.h"

struct dump {
    const struct dump_request *request;
    struct replay replay;
    struct pmusim *machine; /* NULL if this version cannot make it */
    bool can_step;
};

static bool wants(const struct dump *dump, uint32_t kind)
{
    return (dump->request->kinds >> kind & 1) != 0;
}

static uint64_t retired(const struct pmusim *machine)
{
    struct pmusim_stats stats;
    pmusim_stats(machine, &stats);
    return pmusim_total(&stats.totals, PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS), PMUSIM_ALL_LEVELS);
}

static void run_to(struct dump *dump, uint64_t steps)
{
    dump->can_step = dump->can_step && pmusim_run(dump->machine, steps).stop == PMUSIM_STOP_LIMIT;
}

static void print_steps_before(struct dump *dump, uint64_t end)
{
    while (dump->can_step && pmusim_steps(dump->machine) < end && !ferror(stdout)) {
        char text[128] = "(unreadable)";
        struct step step = {pmusim_steps(dump->machine), pmusim_time(dump->machine),
                            pmusim_pc(dump->machine), text, pmusim_current_origin(dump->machine)};
        pmusim_disassemble(dump->machine, step.pc, text, sizeof text);
        uint64_t before = retired(dump->machine);
        run_to(dump, step.steps + 1);
        if (retired(dump->machine) == before) {
            step.text = NULL;
            step.pc = pmusim_pc(dump->machine);
        }
        if (pmusim_steps(dump->machine) != step.steps &&
            wants(dump, step.text != NULL ? DUMP_INSTRUCTIONS : DUMP_TRAPS)) {
            (dump->request->as_json ? print_step_as_json : print_step)(&step, dump->machine,
                                                                       stdout);
        }
    }
}

int dump_trace(const struct trace *trace, const struct dump_request *request)
{
    struct dump dump = {.request = request};
    struct pmusim_error error;
    dump.can_step = wants(&dump, DUMP_INSTRUCTIONS) || wants(&dump, DUMP_TRAPS);
    if (!replay_create(&dump.replay, trace, &(struct pmusim_options){0}, true, &error) &&
        dump.can_step) {
        replay_destroy(&dump.replay);
        return refuse(&error);
    }
    dump.machine = dump.replay.history.machine;
    run_to(&dump, request->from < trace->last.steps ? request->from : trace->last.steps);

    struct trace_reader reader = trace_history(trace);
    for (const struct trace_record *record = reader_next(&reader);
         record != NULL && !ferror(stdout); record = reader_next(&reader)) {
        print_steps_before(&dump, record->steps <= request->to ? record->steps : request->to + 1);
        if (record->steps > request->to) {
            break;
        }
        if (record->steps >= request->from && wants(&dump, record->kind)) {
            (request->as_json ? print_record_as_json : print_record)(record, dump.machine, stdout);
        }
    }
    reader_close(&reader);
    bool has_diverged = dump.replay.has_diverged;
    replay_destroy(&dump.replay);
    if (has_diverged) {
        say("%s: the instructions end early, since the replay diverges; 'pmusim replay' tells "
            "where",
            trace->path);
    }
    return has_diverged ? STATUS_CHECK_FAILED : 0;
}
