/* Hands what the machine tells to the parts that keep it. */
#include "tools/analysis/report/linux/system.h"
#include "tools/linux/guest.h"

#include <stdlib.h>
#include <string.h>

/* Times, in cycles. */
#define DETAILED_TIME (UINT64_C(1) << 21)
#define TALLY_TIME (UINT64_C(1) << 31) /* within which no tally can wrap */

struct place collector_place_of(struct collector *self, uint64_t pc)
{
    return self->system != NULL ? system_place_of(self->system, pc)
                                : (struct place){self->codes.all[0], 0};
}

struct site *collector_running_site(struct collector *self, uint64_t pc)
{
    struct place place = collector_place_of(self, pc);
    struct site *site = codes_site(&self->codes, place, pc);
    if (site->function == NULL) {
        codes_find_function(&self->codes, site, stacks_entry(self) - place.bias, NULL);
    }
    return site;
}

static struct site *sampled_site(struct collector *self, uint64_t pc)
{
    return self->context != NULL ? collector_running_site(self, pc) : NULL;
}

static void on_trap(void *context, const struct pmusim_trap *trap)
{
    struct collector *self = context;
    bool is_timer = self->options.samples_by_timer && trap->kind == PMUSIM_TRAP_INTERRUPT &&
                    !trap->from_pmu && trap->vector == self->options.timer_vector;
    if (trap->from_pmu || is_timer) {
        samples_interrupt(&self->samples, trap->origin.cpu, sampled_site(self, trap->pc), is_timer);
    }
    chart_recorder_note_trap(&self->recorder, self->running);
    if (trap->from_pmu) {
        chart_recorder_enter_pmu_handler(&self->recorder);
    }
    stacks_trap(self, trap, trap->from_pmu || is_timer);
}

static void on_halt(void *context)
{
    struct collector *self = context;
    chart_recorder_note_halt(&self->recorder, self->running);
}

void collector_update_samplings(struct collector *self, uint32_t cpu)
{
    uint32_t wanted = samples_wanted(&self->samples, cpu);
    if (self->samples.cpus[cpu].running != wanted) {
        tallies_empty(&self->tallies);
        self->samples.cpus[cpu].running = wanted;
    }
}

static void on_pmu(void *context, const struct pmusim_pmu_record *record)
{
    struct collector *self = context;
    bool has_site = record->action == PMUSIM_PMU_SAMPLE_CAPTURED && !record->capture->lost;
    const struct pmusim_capture *capture = record->capture;
    samples_record(&self->samples, record,
                   has_site ? sampled_site(self, capture->from != 0 ? capture->from : capture->to)
                            : NULL);
    if (record->action == PMUSIM_PMU_COUNTER_SET_UP) {
        collector_update_samplings(self, record->origin.cpu);
    }
    chart_recorder_record(&self->recorder, record);
}

static void on_turn(void *context, uint32_t cpu)
{
    struct collector *self = context;
    chart_recorder_turn(&self->recorder, self->running, cpu);
    if (self->options.keeps_timeline &&
        self->recorder.lane->next_interval < self->follower.tick_time) {
        self->follower.tick_time = self->recorder.lane->next_interval;
    }
    if (self->system != NULL) {
        system_turn(self->system, cpu);
    } else {
        stacks_switch(self, &self->threads[cpu], self->profile.contexts[cpu]);
    }
}

static void on_thread(void *context, uint32_t thread)
{
    struct collector *self = context;
    if (self->system == NULL) {
        stacks_switch(self, &self->threads[thread], self->context);
    }
}

static uint64_t on_alarm(void *context)
{
    return chart_recorder_read_counts(&((struct collector *)context)->recorder);
}

/* The timeline is not told of ordinary calls, so it gets what is running now. */
static void tick(struct pmusim_follower *follower, uint64_t time)
{
    struct collector *self = (struct collector *)follower;
    uint64_t period = TALLY_TIME / pmusim_cpu_count(self->machine);
    stacks_make_room(self);
    if (time >= self->emptying_time) {
        tallies_empty(&self->tallies);
        self->emptying_time = time + period;
    }
    follower->tick_time = self->emptying_time;
    if (!self->options.keeps_timeline) {
        return;
    }
    uint64_t pc = pmusim_pc(self->machine);
    const struct site *site = codes_find_site(&self->codes, collector_place_of(self, pc), pc);
    if (site != NULL && site->function != NULL && time >= self->detail_end) {
        chart_recorder_note(&self->recorder, time, stacks_path(self, site->function));
    }
    uint64_t next = self->recorder.lane->next_interval;
    follower->tick_time = next < follower->tick_time ? next : follower->tick_time;
}

/* Making and finishing a collector. */

static pmusim_event_set name_columns(struct collector *self, struct pmusim_subevents *subevents)
{
    const struct collector_options *options = &self->options;
    struct profile *profile = &self->profile;
    pmusim_event_set events = 0;
    for (int event = 0; event < PMUSIM_EVENT_END; event++) {
        self->column_of[event] = NO_COLUMN;
    }
    profile->column_count = options->event_count != 0 ? options->event_count : PLAIN_EVENTS;
    for (uint32_t i = 0; i < profile->column_count; i++) {
        enum pmusim_event event =
            options->event_count != 0 ? options->events[i] : (enum pmusim_event)i;
        profile->columns[i] = pmusim_event_name(event);
        self->column_of[event] = (int32_t)i;
        if (event < PMUSIM_FIRST_SUBEVENT) {
            events |= PMUSIM_EVENT_BIT(event);
        } else {
            pmusim_subevents_add(subevents, event);
        }
    }
    return events;
}

static void open_threads(struct collector *self)
{
    uint32_t count = pmusim_cpu_count(self->machine);
    const char *program = self->options.program;
    codes_add(&self->codes, program != NULL ? program : pmusim_setup(self->machine)->guest,
              pmusim_guest_object(self->machine));
    self->process = stacks_new_process(self, self->profile.root);
    self->threads = must(calloc(PMUSIM_MAX_CPUS, sizeof self->threads[0]));
    for (uint32_t i = 0; i < PMUSIM_MAX_CPUS; i++) {
        self->threads[i].process = self->process;
    }
    for (uint32_t cpu = 0; cpu < count; cpu++) {
        profile_add_context(&self->profile, cpu);
    }
    on_turn(self, pmusim_current_origin(self->machine).cpu);
}

struct collector *collector_attach(struct pmusim *machine, const struct collector_options *options,
                                   struct pmusim_error *error)
{
    struct collector *self = must(calloc(1, sizeof *self));
    self->machine = machine;
    self->options = *options;
    self->start_pc = pmusim_pc(machine);
    self->detail_end = options->keeps_timeline ? pmusim_time(machine) + DETAILED_TIME : 0;
    struct pmusim_subevents subevents = {{0}};
    pmusim_event_set events = name_columns(self, &subevents);
    profile_open(&self->profile, "");
    const struct linux_guest *guest = options->linux_guest;
    bool knows_linux = guest != NULL && guest->tasks != NULL;
    if (options->depth != 0 && options->depth + knows_linux < MAX_PATH_DEPTH) {
        self->profile.most_depth = options->depth + knows_linux;
    }
    self->codes = (struct codes){
        .machine = machine, .profile = &self->profile, .disassembles = options->disassembles};
    blocks_follow(&self->follower);
    self->follower.tick = tick;
    tallies_open(&self->tallies, pmusim_is_linux(machine), blocks_add_runs, self);
    stacks_open(self);
    samples_open(&self->samples, machine, &self->profile, options->samples_by_timer);
    chart_recorder_open(&self->recorder, machine, &self->profile.chart, events, &subevents);
    if (!knows_linux) {
        open_threads(self);
    } else if ((self->system = system_attach(self, guest, error)) == NULL) {
        collector_destroy(self);
        return NULL;
    }

    const struct pmusim_observer observer = {.context = self,
                                             .trap = on_trap,
                                             .pmu = on_pmu,
                                             .halt = on_halt,
                                             .alarm = options->keeps_timeline ? on_alarm : NULL,
                                             .turn = on_turn,
                                             .thread = on_thread};
    if (!pmusim_observe(machine, &observer, error)) {
        collector_destroy(self);
        return NULL;
    }
    pmusim_follow(machine, &self->follower);
    pmusim_follow_events(machine, events);
    pmusim_follow_subevents(machine, &subevents);
    return self;
}

/* Under Linux, the first program that was counted stands for the guest. */
static void set_title(struct collector *self)
{
    struct profile *profile = &self->profile;
    const struct pmusim_options *setup = pmusim_setup(self->machine);
    const char *program = profile->context_count != 0 ? profile->contexts[0]->process : NULL;
    char *title = text_format("%s on %s", program != NULL ? program : setup->guest, setup->machine);
    profile->title = profile_keep_text(profile, title);
    free(title);
}

static void place_finding(struct collector *self, struct finding *finding)
{
    /* By now, nothing says which of Linux's processes had a user address. */
    struct place place = collector_place_of(self, finding->pc);
    const struct site *site =
        self->system == NULL || strcmp(place.code->object->path, "[kernel]") == 0
            ? codes_find_site(&self->codes, place, finding->pc)
            : NULL;
    finding->site = site != NULL && site->function != NULL ? site : NULL;
    chart_recorder_date(&self->recorder, finding);
}

void collector_set_findings(struct collector *self, struct finding *findings, size_t count)
{
    self->profile.findings = findings;
    self->profile.finding_count = count;
}

struct profile *collector_finish(struct collector *self)
{
    stacks_switch(self, NULL, NULL);
    blocks_finish(self);
    set_title(self);
    tallies_free(&self->tallies);
    if (self->system != NULL) {
        system_finish(self->system);
    }
    samples_finish(&self->samples);
    codes_name_generated(&self->codes);
    chart_recorder_finish(&self->recorder, self->running);
    for (size_t i = 0; i < self->profile.finding_count; i++) {
        if (self->profile.findings[i].kind != FINDING_NOTE) {
            place_finding(self, &self->profile.findings[i]);
        }
    }
    profile_finish(&self->profile);
    if (self->options.finds_lines) {
        codes_find_lines(&self->codes);
    }
    return &self->profile;
}

void collector_destroy(struct collector *self)
{
    if (self == NULL) {
        return;
    }
    stacks_switch(self, NULL, NULL);
    for (uint32_t i = 0; self->threads != NULL && i < PMUSIM_MAX_CPUS; i++) {
        free(self->threads[i].saved.current.frames);
    }
    free(self->threads);
    stacks_free_process(self->process);
    system_destroy(self->system);
    free(self->frames);
    free(self->blocks);
    map_free(&self->blocks_by_shape);
    visits_free(&self->visits[0]);
    visits_free(&self->visits[1]);
    tallies_free(&self->tallies);
    codes_free(&self->codes);
    samples_free(&self->samples);
    chart_recorder_free(&self->recorder);
    profile_free(&self->profile);
    free(self);
}
