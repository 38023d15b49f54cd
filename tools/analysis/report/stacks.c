/* Follows each thread's calls. An ordinary call or return only pushes or pops one of the
 * collector's own frames, here or in the machine. For anything else, those frames are first moved
 * to the shadow stack, which knows about traps, longjmp and switches of stack. */
#include "tools/analysis/report/collecting.h"

#include <stdlib.h>

enum {
    USUAL_FRAMES = 1024,
    LARGEST_FRAME = 1 << 30,
    FRAME_OF_NOTHING = 1 << 20, /* the room that an empty stack seems to have above it */
};

#define NO_RETURN UINT64_MAX

void stacks_open(struct collector *self)
{
    self->frames = must(calloc(USUAL_FRAMES + PMUSIM_TICK_LAG + 1, sizeof self->frames[0]));
    self->frames->return_pc = NO_RETURN;
    self->follower.top = self->frames;
    self->follower.tick_top = &self->frames[USUAL_FRAMES];
}

struct process *stacks_new_process(struct collector *self, struct path *root)
{
    struct process *process = must(malloc(sizeof *process));
    process->root = root;
    shadow_stack_init(&process->stack, false, chart_recorder_leave_handler, &self->recorder);
    return process;
}

void stacks_free_process(struct process *process)
{
    if (process != NULL) {
        shadow_stack_free(&process->stack);
        free(process);
    }
}

/* The caller of the function that runs when the shadow stack has `depth` frames. */
static struct path *caller_at(const struct collector *self, uint32_t depth)
{
    const struct process *process = self->thread->process;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return depth != 0 ? (struct path *)process->stack.current.frames[depth - 1].note
                      : process->root;
}

/* Goes on from the top of the shadow stack. */
static void resume(struct collector *self, uint64_t stack_pointer)
{
    const struct shadow_task *task = &self->thread->process->stack.current;
    self->frames->stack_pointer = task->depth != 0 ? task->frames[task->depth - 1].inner_sp
                                                   : stack_pointer + FRAME_OF_NOTHING;
    self->follower.row = tallies_row(
        &self->tallies, (struct row_owner){caller_at(self, task->depth), self->context});
}

struct shadow_stack *stacks_current(struct collector *self)
{
    struct shadow_stack *stack = &self->thread->process->stack;
    const struct pmusim_frame *top = self->follower.top;
    for (const struct pmusim_frame *frame = self->frames + 1; frame <= top; frame++) {
        const struct pmusim_tally *row = frame < top ? frame[1].row : self->follower.row;
        shadow_stack_push(stack, (struct shadow_frame){
                                     .return_pc = frame->return_pc,
                                     .entry = frame->target,
                                     .outer_sp = frame->stack_pointer,
                                     .inner_sp = frame->stack_pointer,
                                     .note = (uintptr_t)tallies_owner(&self->tallies, row).caller,
                                     .kind = SHADOW_CALL,
                                 });
    }
    self->frames->stack_pointer = top->stack_pointer;
    self->follower.top = self->frames;
    return stack;
}

void stacks_make_room(struct collector *self)
{
    if (self->follower.top > self->follower.tick_top) {
        stacks_current(self);
    }
    if (tallies_lack_rows(&self->tallies)) {
        stacks_current(self);
        tallies_start_over(&self->tallies);
        resume(self, 0);
    }
}

void stacks_switch(struct collector *self, struct thread *thread, const struct context *context)
{
    if (self->thread != NULL) {
        stacks_make_room(self);
        shadow_stack_switch(stacks_current(self), &self->thread->saved, &(struct shadow_cpu){0});
    }
    self->thread = thread;
    self->context = context;
    if (thread != NULL) {
        shadow_stack_switch(&thread->process->stack, &(struct shadow_cpu){0}, &thread->saved);
        resume(self, 0);
        self->running = collector_caller(self);
    }
}

static struct pmusim_frame latest_call(const struct collector *self)
{
    const struct shadow_task *task = &self->thread->process->stack.current;
    if (self->follower.top != self->frames) {
        return *self->follower.top;
    }
    if (task->depth == 0) {
        return (struct pmusim_frame){.target = self->start_pc};
    }
    const struct shadow_frame *top = &task->frames[task->depth - 1];
    return (struct pmusim_frame){.return_pc = top->return_pc, .target = top->entry};
}

uint64_t stacks_entry(const struct collector *self)
{
    return latest_call(self).target;
}

struct path *stacks_path(struct collector *self, struct function *function)
{
    if (self->context == NULL) {
        return self->profile.root;
    }
    struct path *caller = collector_caller(self);
    struct path *path = self->running;
    if (path->function != function || path->parent != caller) {
        path = profile_callee(&self->profile, caller, function);
    }
    uint64_t return_pc = path->return_pc == 0 ? latest_call(self).return_pc : 0;
    if (return_pc != 0) {
        path->return_pc = return_pc - collector_place_of(self, return_pc - 1).bias;
    }
    return path;
}

/* The path that has pushed the top frame. That is the one that was running, unless the shadow stack
 * has just found that frames were abandoned. */
static struct path *path_below_top(struct collector *self)
{
    struct path *caller = caller_at(self, self->thread->process->stack.current.depth - 1);
    return caller == collector_caller(self) || self->running->function == NULL
               ? self->running
               : profile_callee(&self->profile, caller, self->running->function);
}

static bool is_in_running_function(struct collector *self, uint64_t pc)
{
    const struct site *site = codes_find_site(&self->codes, collector_place_of(self, pc), pc);
    return site != NULL && site->function == self->running->function;
}

/* Past the greatest depth, all callers have the same callees, and can share a row. */
static struct path *as_caller(const struct collector *self, struct path *path)
{
    return path->depth < self->profile.most_depth ? path : path->parent;
}

static void follow_call(struct collector *self, const struct pmusim_transfer *call,
                        struct pmusim_tally *tally)
{
    struct pmusim_follower *follower = &self->follower;
    uint64_t frame_size = follower->top->stack_pointer - call->stack_pointer;
    self->calls_push = call->has_pushed;
    if (call->target == call->return_pc) { /* it only fetches the PC */
        return;
    }
    if (frame_size - call->has_pushed < LARGEST_FRAME && call->time >= self->detail_end) {
        struct pmusim_tally *row = follower->row;
        *++follower->top =
            (struct pmusim_frame){call->return_pc, call->stack_pointer, call->target, row};
        follower->row = tallies_row(
            &self->tallies, (struct row_owner){as_caller(self, self->running), self->context});
        tally->frame_size = (uint32_t)frame_size;
        tally->callee_row = (int32_t)((follower->row - row) * (ptrdiff_t)sizeof *row);
        return;
    }
    const struct pmusim_instruction instruction = {
        .next_pc = call->target,
        .return_pc = call->return_pc,
        .stack_pointer = call->stack_pointer,
        .stores = call->has_pushed,
        .store_size = 1, /* any size puts the caller's stack pointer above the callee's */
    };
    struct shadow_frame *frame = shadow_stack_call(stacks_current(self), &instruction, call->time);
    if (frame != NULL) {
        frame->note = (uintptr_t)as_caller(self, path_below_top(self));
    }
    resume(self, call->stack_pointer);
}

void stacks_transfer(struct collector *self, const struct pmusim_transfer *transfer,
                     struct pmusim_tally *tally)
{
    const struct pmusim_frame *top = self->follower.top;
    uint64_t frame_size = top->stack_pointer - transfer->stack_pointer;
    if (transfer->flow != PMUSIM_FLOW_JUMP) {
        chart_recorder_note(&self->recorder, transfer->time, self->running);
    }
    if (transfer->flow == PMUSIM_FLOW_CALL) {
        follow_call(self, transfer, tally);
    } else if (transfer->flow == PMUSIM_FLOW_JUMP &&
               (frame_size <= SHADOW_REACH ||
                (frame_size < LARGEST_FRAME && is_in_running_function(self, transfer->target)))) {
        tally->frame_size = (uint32_t)frame_size;
    } else if (transfer->flow == PMUSIM_FLOW_RETURN && top->return_pc == transfer->target &&
               -frame_size <= PMUSIM_RETURN_SLACK) {
        self->follower.row = top->row;
        self->follower.top--;
    } else if (transfer->flow == PMUSIM_FLOW_TRAP_RETURN) {
        shadow_stack_trap_return(stacks_current(self), transfer->target, transfer->stack_pointer);
        resume(self, transfer->stack_pointer);
    } else {
        shadow_stack_arrive(stacks_current(self), transfer->flow, transfer->target,
                            transfer->stack_pointer, self->calls_push);
        resume(self, transfer->stack_pointer);
    }
}

/* An exception is part of the code that causes it. An interrupt starts a chain of its own. */
static struct path *caller_of_handler(struct collector *self, const struct pmusim_trap *trap,
                                      bool samples)
{
    if (trap->kind != PMUSIM_TRAP_INTERRUPT || self->context == NULL) {
        return path_below_top(self);
    }
    struct path *path = profile_callee(
        &self->profile, self->thread->process->root,
        profile_heading(&self->profile, samples ? "[profiler's interrupt]" : "[interrupt]"));
    path->is_in_handler = samples;
    return path;
}

void stacks_trap(struct collector *self, const struct pmusim_trap *trap, bool samples)
{
    stacks_make_room(self);
    struct shadow_frame *frame =
        shadow_stack_trap(stacks_current(self), trap, pmusim_time(self->machine));
    if (frame != NULL) {
        frame->note = (uintptr_t)as_caller(self, caller_of_handler(self, trap, samples));
    }
    resume(self, trap->handler_stack_pointer);
}
