#include "tools/analysis/verify/shadow_stack.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 16,

    /* What a return may pop besides its address and still be matched by that address. */
    RETURN_SLACK = 64,

    /* How far in a frame is looked for by its address. The stack pointer finds deeper ones. */
    CURRENT_SEARCH_DEPTH = 64,
    PARKED_SEARCH_DEPTH = 4,
};

void shadow_stack_init(struct shadow_stack *stack, bool fresh,
                       void (*handler_left)(void *context, const struct shadow_frame *frame),
                       void *context)
{
    memset(stack, 0, sizeof *stack);
    stack->current.base = fresh ? SHADOW_BASE_NOTHING : SHADOW_BASE_UNKNOWN;
    stack->handler_left = handler_left;
    stack->context = context;
}

void shadow_stack_free(struct shadow_stack *stack)
{
    free(stack->current.frames);
    for (uint32_t i = 0; i < stack->parked_count; i++) {
        free(stack->parked[i].frames);
    }
}

void shadow_stack_switch(struct shadow_stack *stack, struct shadow_cpu *from, struct shadow_cpu *to)
{
    from->current = stack->current;
    from->jump_count = stack->jump_count;
    memcpy(from->jumps, stack->jumps, sizeof stack->jumps);
    stack->current = to->current;
    stack->jump_count = to->jump_count;
    memcpy(stack->jumps, to->jumps, sizeof stack->jumps);
    to->current = (struct shadow_task){0};
}

/* Whether `low` is at most SHADOW_REACH below `high`, and not above it. */
static bool just_below(uint64_t low, uint64_t high)
{
    return high - low <= SHADOW_REACH;
}

/* Tasks. */

static struct shadow_task unpark(struct shadow_stack *stack, uint32_t index)
{
    struct shadow_task task = stack->parked[index];
    stack->parked_count--;
    memmove(&stack->parked[index], &stack->parked[index + 1],
            (stack->parked_count - index) * sizeof task);
    return task;
}

static void park(struct shadow_stack *stack, struct shadow_task task)
{
    if (task.depth == 0) {
        free(task.frames);
        return;
    }
    if (stack->parked_count == SHADOW_MAX_PARKED) {
        free(unpark(stack, 0).frames);
    }
    stack->parked[stack->parked_count++] = task;
}

static void switch_to(struct shadow_stack *stack, struct shadow_task task)
{
    park(stack, stack->current);
    stack->current = task;
}

/* Control has gone where no known frame leads. Leaving a task that has no frames may just as well
 * be a return into frames that were there before it was first seen. */
static void start_task(struct shadow_stack *stack)
{
    const struct shadow_task *old = &stack->current;
    bool beyond_base = old->depth == 0 && old->base != SHADOW_BASE_NOTHING;
    switch_to(stack, (struct shadow_task){
                         .base = beyond_base ? SHADOW_BASE_UNKNOWN : SHADOW_BASE_PLANTED,
                     });
}

/* Frames. */

static bool make_room(struct shadow_task *task)
{
    uint32_t capacity = task->capacity != 0 ? 2 * task->capacity : FIRST_CAPACITY;
    struct shadow_frame *frames =
        capacity <= SHADOW_MAX_DEPTH ? realloc(task->frames, capacity * sizeof *frames) : NULL;
    if (frames != NULL) {
        task->frames = frames;
        task->capacity = capacity;
        return true;
    }
    task->base = SHADOW_BASE_UNKNOWN;
    if (task->depth == 0) {
        return false;
    }
    uint32_t kept = task->depth / 2;
    memmove(task->frames, &task->frames[task->depth - kept], kept * sizeof *frames);
    task->depth = kept;
    return true;
}

static inline struct shadow_frame *push(struct shadow_task *task, struct shadow_frame frame)
{
    if (task->depth == task->capacity && !make_room(task)) {
        return NULL;
    }
    frame.detached =
        task->depth != 0 && !just_below(frame.outer_sp, task->frames[task->depth - 1].inner_sp);
    task->frames[task->depth] = frame;
    return &task->frames[task->depth++];
}

static void pop(struct shadow_stack *stack)
{
    const struct shadow_frame *frame = &stack->current.frames[--stack->current.depth];
    if (frame->kind != SHADOW_CALL && stack->handler_left != NULL) {
        stack->handler_left(stack->context, frame);
    }
}

/* Drops frames that did not return. Those from a detached one on are parked, since they may be a
 * task that was started by loading the stack pointer, and will be switched to again. */
static void unwind_to(struct shadow_stack *stack, uint32_t depth)
{
    struct shadow_task *task = &stack->current;
    uint32_t split = depth;
    while (split < task->depth && !task->frames[split].detached) {
        split++;
    }
    if (split < task->depth) {
        struct shadow_task rest = {.base = SHADOW_BASE_PLANTED};
        for (uint32_t i = split; i < task->depth; i++) {
            push(&rest, task->frames[i]);
        }
        park(stack, rest);
        task->depth = split;
    }
    while (task->depth > depth) {
        pop(stack);
    }
}

/* Finding a frame by its address. */

/* Where control has arrived. */
struct arrival {
    const struct shadow_stack *stack;
    uint64_t pc;
    uint64_t sp;
};

typedef bool frame_test(const struct shadow_frame *frame, const struct arrival *arrival);

static bool is_returned_from(const struct shadow_frame *frame, const struct arrival *arrival)
{
    return frame->return_pc == arrival->pc && arrival->sp - frame->outer_sp <= RETURN_SLACK;
}

/* A handler may change the PC, to skip or restart an instruction. */
static bool is_resumed_anywhere(const struct shadow_frame *frame, const struct arrival *arrival)
{
    return frame->kind != SHADOW_CALL && frame->outer_sp == arrival->sp;
}

static bool is_resumed(const struct shadow_frame *frame, const struct arrival *arrival)
{
    return is_resumed_anywhere(frame, arrival) && frame->return_pc == arrival->pc;
}

static bool is_jumped_back_from(const struct shadow_frame *frame, const struct arrival *arrival)
{
    if (!just_below(arrival->sp, frame->outer_sp) && !just_below(frame->outer_sp, arrival->sp)) {
        return false;
    }
    for (uint32_t i = 0; i < arrival->stack->jump_count; i++) {
        if (arrival->stack->jumps[i] == frame->return_pc) {
            return true;
        }
    }
    return false;
}

/* Returns the depth at which the innermost frame that passes is the top one, or 0. */
static uint32_t search(const struct shadow_task *task, uint32_t limit, frame_test *test,
                       const struct arrival *arrival)
{
    for (uint32_t depth = task->depth; depth != 0 && task->depth - depth < limit; depth--) {
        if (test(&task->frames[depth - 1], arrival)) {
            return depth;
        }
    }
    return 0;
}

static bool leave_current(struct shadow_stack *stack, frame_test *test,
                          const struct arrival *arrival)
{
    uint32_t depth = search(&stack->current, CURRENT_SEARCH_DEPTH, test, arrival);
    if (depth != 0) {
        unwind_to(stack, depth);
        pop(stack);
    }
    return depth != 0;
}

static bool leave_parked(struct shadow_stack *stack, frame_test *test,
                         const struct arrival *arrival)
{
    for (uint32_t i = stack->parked_count; i-- != 0;) {
        if (search(&stack->parked[i], PARKED_SEARCH_DEPTH, test, arrival) != 0) {
            switch_to(stack, unpark(stack, i));
            return leave_current(stack, test, arrival);
        }
    }
    return false;
}

/* Finding a frame by the stack pointer. */

static bool is_in_top_frame(const struct shadow_task *task, uint64_t sp)
{
    return task->depth != 0 && just_below(sp, task->frames[task->depth - 1].inner_sp);
}

/* Drops the frames that `sp` has risen above, if it has stopped just above one. */
static bool unwind_by_sp(struct shadow_stack *stack, uint64_t sp)
{
    const struct shadow_task *task = &stack->current;
    uint32_t live = task->depth;
    for (uint32_t depth = live; depth != 0 && sp > task->frames[depth - 1].outer_sp; depth--) {
        if (just_below(task->frames[depth - 1].outer_sp, sp)) {
            live = depth - 1;
        }
    }
    bool risen = live != task->depth;
    unwind_to(stack, live);
    return risen;
}

static struct shadow_return_site *return_site(struct shadow_stack *stack, uint64_t pc)
{
    return &stack->return_sites[(pc ^ pc / SHADOW_RETURN_SITES) % SHADOW_RETURN_SITES];
}

static uint64_t entry_time(const struct shadow_task *task, uint32_t depth)
{
    return depth != 0 ? task->frames[depth - 1].retired : 0;
}

/* After a longjmp, the guest may push more before the stack pointer is next seen, so that pointer
 * can make dead frames look live. If one of the jumps went to an address that a return into a live
 * frame once went to, the depth after that return is the true one. */
static void unwind_to_landing(struct shadow_stack *stack, uint32_t depth_before)
{
    const struct shadow_task *task = &stack->current;
    for (uint32_t i = 0; i < stack->jump_count; i++) {
        const struct shadow_return_site *site = return_site(stack, stack->jumps[i]);
        if (site->pc == stack->jumps[i] && site->depth < depth_before &&
            site->depth <= task->depth && site->retired == entry_time(task, site->depth)) {
            unwind_to(stack, site->depth);
            return;
        }
    }
}

/* Works out what the jumps did, when a call or a trap finds `sp` outside the top frame. If they did
 * nothing, the frame is large or the same chain of calls goes on on another stack. */
static void account_for_jumps(struct shadow_stack *stack, uint64_t sp)
{
    uint32_t depth = stack->current.depth;
    struct arrival arrival = {.stack = stack, .sp = sp};
    if (unwind_by_sp(stack, sp)) {
        unwind_to_landing(stack, depth);
    } else if (stack->jump_count != 0 && !leave_current(stack, is_jumped_back_from, &arrival)) {
        leave_parked(stack, is_jumped_back_from, &arrival);
    }
}

static inline void catch_up(struct shadow_stack *stack, uint64_t sp)
{
    if (!is_in_top_frame(&stack->current, sp)) {
        account_for_jumps(stack, sp);
    }
    stack->jump_count = 0;
}

/* The flows. */

struct shadow_frame *shadow_stack_call(struct shadow_stack *stack,
                                       const struct pmusim_instruction *call, uint64_t retired)
{
    /* A call that stores its return address was made with the stack pointer above that. */
    catch_up(stack, call->stack_pointer + (call->stores != 0 ? call->store_size : 0));
    if (call->next_pc == call->return_pc) {
        return NULL;
    }
    return push(&stack->current, (struct shadow_frame){
                                     .return_pc = call->return_pc,
                                     .entry = call->next_pc,
                                     .outer_sp = call->stack_pointer,
                                     .inner_sp = call->stack_pointer,
                                     .retired = retired,
                                     .kind = SHADOW_CALL,
                                 });
}

struct shadow_frame *shadow_stack_trap(struct shadow_stack *stack, const struct pmusim_trap *trap,
                                       uint64_t retired)
{
    catch_up(stack, trap->stack_pointer);
    bool interrupt = trap->kind == PMUSIM_TRAP_INTERRUPT;
    return push(&stack->current, (struct shadow_frame){
                                     .return_pc = trap->pc,
                                     .entry = trap->handler_pc,
                                     .outer_sp = trap->stack_pointer,
                                     .inner_sp = trap->handler_stack_pointer,
                                     .retired = retired,
                                     .vector = trap->vector,
                                     .kind = interrupt ? SHADOW_INTERRUPT : SHADOW_EXCEPTION,
                                     .from_pmu = trap->from_pmu,
                                     .origin = trap->origin,
                                 });
}

/* The number, from 1, of the latest parked task whose top frame holds `sp`; or 0. */
static uint32_t find_parked(const struct shadow_stack *stack, uint64_t sp)
{
    uint32_t number = stack->parked_count;
    while (number != 0 && !is_in_top_frame(&stack->parked[number - 1], sp)) {
        number--;
    }
    return number;
}

/* Resumes a task that was parked by a jump to the switching code, and so has no frame for it. */
static bool resume_by_sp(struct shadow_stack *stack, uint64_t sp)
{
    uint32_t number = find_parked(stack, sp);
    if (number != 0) {
        switch_to(stack, unpark(stack, number - 1));
    }
    return number != 0;
}

static void follow_unmatched_return(struct shadow_stack *stack, const struct arrival *arrival)
{
    uint32_t depth = stack->current.depth;
    if (leave_current(stack, is_returned_from, arrival)) {
        return;
    }
    if (unwind_by_sp(stack, arrival->sp)) {
        /* This may be a longjmp that ends in a return. */
        stack->jump_count = 0;
        shadow_stack_jump(stack, arrival->pc);
        unwind_to_landing(stack, depth);
    } else if (!is_in_top_frame(&stack->current, arrival->sp) &&
               !leave_parked(stack, is_returned_from, arrival) &&
               !resume_by_sp(stack, arrival->sp)) {
        start_task(stack);
    }
}

void shadow_stack_return(struct shadow_stack *stack, uint64_t pc, uint64_t stack_pointer)
{
    const struct shadow_task *task = &stack->current;
    struct arrival arrival = {stack, pc, stack_pointer};
    if (task->depth != 0 && is_returned_from(&task->frames[task->depth - 1], &arrival)) {
        pop(stack);
    } else {
        follow_unmatched_return(stack, &arrival);
    }
    stack->jump_count = 0;
    *return_site(stack, pc) =
        (struct shadow_return_site){pc, entry_time(task, task->depth), task->depth};
}

struct shadow_frame *shadow_stack_push(struct shadow_stack *stack, struct shadow_frame frame)
{
    return push(&stack->current, frame);
}

void shadow_stack_arrive(struct shadow_stack *stack, enum pmusim_flow flow, uint64_t pc,
                         uint64_t stack_pointer, bool calls_push)
{
    const struct shadow_task *task = &stack->current;
    const struct shadow_frame *frames = task->frames;
    uint32_t depth = task->depth;
    struct arrival arrival = {stack, pc, stack_pointer};
    if (flow == PMUSIM_FLOW_JUMP) {
        shadow_stack_jump(stack, pc);
        catch_up(stack, stack_pointer);
    } else if (depth != 0 &&
               (is_returned_from(&frames[depth - 1], &arrival) ||
                (frames[depth - 1].return_pc == pc && is_in_top_frame(task, stack_pointer)))) {
        pop(stack); /* Linux's error_entry returns with the registers that it has pushed */
        return;
    } else {
        follow_unmatched_return(stack, &arrival);
        stack->jump_count = 0;
    }
    /* A longjmp has also left the call that its target made. Where calls push, a return that ends
     * at a frame is a retpoline. */
    while ((flow == PMUSIM_FLOW_JUMP || !calls_push) && task->frames == frames &&
           task->depth < depth && task->depth != 0 && frames[task->depth - 1].kind == SHADOW_CALL &&
           frames[task->depth - 1].outer_sp == stack_pointer) {
        pop(stack);
    }
}

void shadow_stack_trap_return(struct shadow_stack *stack, uint64_t pc, uint64_t stack_pointer)
{
    const struct shadow_task *task = &stack->current;
    struct arrival arrival = {stack, pc, stack_pointer};
    stack->jump_count = 0;
    if (leave_current(stack, is_resumed, &arrival) || leave_parked(stack, is_resumed, &arrival) ||
        leave_current(stack, is_resumed_anywhere, &arrival) ||
        leave_parked(stack, is_resumed_anywhere, &arrival)) {
        return;
    }
    /* A function may use a trap return as a jump within itself, to serialise or reload flags. */
    if (!is_in_top_frame(task, stack_pointer) ||
        task->frames[task->depth - 1].kind != SHADOW_CALL) {
        start_task(stack);
    }
}

struct shadow_frame *shadow_stack_interruption(const struct shadow_stack *stack)
{
    struct shadow_frame *exception = NULL;
    for (uint32_t depth = stack->current.depth; depth != 0; depth--) {
        struct shadow_frame *frame = &stack->current.frames[depth - 1];
        if (frame->kind == SHADOW_INTERRUPT) {
            return frame;
        }
        if (frame->kind == SHADOW_EXCEPTION && exception == NULL) {
            exception = frame;
        }
    }
    return exception;
}

const struct shadow_task *shadow_stack_next_task(const struct shadow_stack *stack,
                                                 const struct shadow_frame *trap)
{
    bool in_a_call =
        trap != stack->current.frames && trap[-1].kind == SHADOW_CALL && !trap->detached;
    uint32_t number = in_a_call ? 0 : find_parked(stack, trap->outer_sp);
    return number != 0 ? &stack->parked[number - 1] : NULL;
}
