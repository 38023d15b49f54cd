/* What the parts of the collector share.
 *
 * The machine counts the runs of blocks in tallies (pmusim/follower.h), with a row for each caller
 * and context. The caller is the path of the function that made the latest call, and the block
 * itself says which function is running. So a tail call needs no work.
 *
 *   tallies.c  gives out the rows, and empties tallies into...
 *   blocks.c   which turns runs into the counts of paths and instructions.
 *   stacks.c   follows each thread's calls where the machine cannot.
 *   code.c     finds the instruction, the function and the line at an address. */
#ifndef TOOLS_ANALYSIS_REPORT_COLLECTING_H
#define TOOLS_ANALYSIS_REPORT_COLLECTING_H

#include "pmusim/follower.h"
#include "tools/analysis/report/chart_recorder.h"
#include "tools/analysis/report/code.h"
#include "tools/analysis/report/collector.h"
#include "tools/analysis/report/samples.h"
#include "tools/analysis/report/tallies.h"
#include "tools/analysis/report/visits.h"
#include "tools/analysis/verify/shadow_stack.h"

enum { PLAIN_EVENTS = PMUSIM_FIRST_ON_DEMAND_EVENT, NO_COLUMN = -1 };

struct block {
    struct pmusim_stretch shared;
    bool is_mixed;             /* it lies in several functions */
    bool has_entry;            /* it has the first instruction of one */
    bool loops;                /* its branch leads to the first instruction of its own function */
    struct function *function; /* of its last instruction; NULL until it has run */
    enum pmusim_level level;
    uint32_t count;
    struct runs runs;             /* in all chains */
    uint16_t costs[PLAIN_EVENTS]; /* of a run that is taken */
    pmusim_event_set if_taken;
    uint64_t bias;
    struct step {
        struct site *site;
        uint32_t events;
        uint16_t loads;
        uint16_t stores;
    } steps[];
};

/* A guest whose processes are not known is one process, with a thread for each CPU, or for each
 * thread context of its one CPU. */
struct process {
    struct path *root;         /* under which its chains begin */
    struct shadow_stack stack; /* a frame's note is its caller */
};

struct thread {
    struct process *process;
    struct shadow_cpu saved; /* while it is not running */
};

struct collector {
    struct pmusim_follower follower;
    struct pmusim *machine;
    struct collector_options options;
    int32_t column_of[PMUSIM_EVENT_END];
    struct profile profile;
    struct samples samples;
    struct chart_recorder recorder;
    struct codes codes;
    struct tallies tallies;
    struct visits visits[2];     /* the kernel's second, so that it cannot crowd out a program */
    struct linux_system *system; /* or NULL */
    struct process *process;     /* these two are for a guest without that */
    struct thread *threads;

    struct thread *thread;
    const struct context *context; /* NULL while what runs is not counted */
    struct path *running;          /* as of the latest count or miss */
    struct leaf *stepped;          /* these two are of the latest count */
    uint64_t running_bias;
    bool calls_push;
    uint64_t start_pc;
    uint64_t emptying_time; /* of the tallies */
    uint64_t detail_end;    /* until this time, the timeline is told of every call and return */

    /* The calls since the last irregular transfer, which the thread's stack does not have yet. The
     * first stands for that stack's top frame, and no return matches it. */
    struct pmusim_frame *frames;

    struct map blocks_by_shape;
    struct block **blocks; /* by their edge, halved, less 1 */
    size_t block_count;
};

static inline struct path *collector_caller(const struct collector *self)
{
    return tallies_owner(&self->tallies, self->follower.row).caller;
}

/* collector.c */

struct place collector_place_of(struct collector *self, uint64_t pc);

/* The instruction that is running at `pc`, or is about to, with its function. */
struct site *collector_running_site(struct collector *self, uint64_t pc);

/* After a counter or a timer has started or stopped. */
void collector_update_samplings(struct collector *self, uint32_t cpu);

/* stacks.c */

void stacks_open(struct collector *self);
struct process *stacks_new_process(struct collector *self, struct path *root);
void stacks_free_process(struct process *process); /* or NULL */

/* `thread` is NULL to let go of the running one. */
void stacks_switch(struct collector *self, struct thread *thread, const struct context *context);

/* The running thread's stack, with all of its frames. */
struct shadow_stack *stacks_current(struct collector *self);

/* Where the latest call of the running thread went. */
uint64_t stacks_entry(const struct collector *self);

/* The path in which `function` is running now. */
struct path *stacks_path(struct collector *self, struct function *function);

/* Sets what the tally needs to follow the same transfer by itself, if it can. */
void stacks_transfer(struct collector *self, const struct pmusim_transfer *transfer,
                     struct pmusim_tally *tally);
void stacks_trap(struct collector *self, const struct pmusim_trap *trap, bool samples);

/* Makes sure that frames can be pushed until the next tick, and that new rows can be had. */
void stacks_make_room(struct collector *self);

/* blocks.c */

/* As a tally_taker. */
void blocks_add_runs(void *collector, const struct tallied *tallied, size_t count);

/* Empties the tallies, and gives each instruction its counts. */
void blocks_finish(struct collector *self);

void blocks_follow(struct pmusim_follower *follower);

#endif
