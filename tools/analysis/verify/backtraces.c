#include "tools/analysis/verify/backtraces.h"

#include <inttypes.h>

/* A backtrace and a task's frames, gone through side by side from the inside out. */
struct walk {
    const struct backtrace *backtrace;
    const struct shadow_task *task;
    uint32_t index; /* of the next claimed frame */
    uint32_t depth; /* the true frames that are left */
};

static uint32_t claimed_left(const struct walk *walk)
{
    return walk->backtrace->frames.count - walk->index;
}

static const struct shadow_frame *next_frame(const struct walk *walk)
{
    return &walk->task->frames[walk->depth - 1];
}

/* How many frames that no call made a task may have beyond its outermost one. */
static uint32_t unknown_frames(const struct shadow_task *task)
{
    static const uint32_t most[] = {
        [SHADOW_BASE_NOTHING] = 0,
        [SHADOW_BASE_PLANTED] = 1,
        [SHADOW_BASE_UNKNOWN] = UINT32_MAX,
    };
    return most[task->base];
}

/* Goes on for as long as the two agree, and says whether the backtrace is right. */
static bool agree(struct walk *walk)
{
    for (; claimed_left(walk) != 0 && walk->depth != 0; walk->depth--) {
        if (guest_word(&walk->backtrace->frames, walk->index) == next_frame(walk)->return_pc) {
            walk->index++;
        } else if (next_frame(walk)->kind == SHADOW_CALL || walk->index == 0) {
            break; /* only the frame of an outer trap may be left out of a backtrace */
        }
    }
    if (walk->depth == 0) {
        return claimed_left(walk) <= unknown_frames(walk->task);
    }
    if (walk->index == 0) {
        return false;
    }
    if (walk->depth < walk->task->depth && walk->task->frames[walk->depth].detached) {
        return claimed_left(walk) <= 1; /* this may be the base of a task that a jump started */
    }
    return claimed_left(walk) == 0 &&
           (walk->backtrace->full || next_frame(walk)->kind != SHADOW_CALL);
}

/* In the middle of a task switch, the callers of either task are right. */
static bool agrees_with_next_task(const struct backtrace *backtrace,
                                  const struct shadow_stack *stack, const struct shadow_frame *trap)
{
    const struct shadow_task *task = shadow_stack_next_task(stack, trap);
    return task != NULL && agree(&(struct walk){backtrace, task, 1, task->depth});
}

static void report(struct findings *findings, struct subject subject, const struct walk *walk)
{
    const struct guest_words *frames = &walk->backtrace->frames;
    if (walk->depth == 0) {
        uint32_t index = walk->index + unknown_frames(walk->task);
        findings_wrong(findings, subject, phrase("a backtrace goes on past the outermost call"),
                       phrase("no frame %" PRIu32, index),
                       phrase_address(findings, guest_word(frames, index)));
        return;
    }
    bool ended = claimed_left(walk) == 0;
    findings_wrong(
        findings, subject,
        phrase("frame %" PRIu32 " of a backtrace is %s", walk->index, ended ? "missing" : "wrong"),
        phrase_address(findings, next_frame(walk)->return_pc),
        ended ? phrase("the end of the backtrace")
              : phrase_address(findings, guest_word(frames, walk->index)));
}

void backtrace_check(struct findings *findings, struct subject subject,
                     const struct backtrace *backtrace, const struct shadow_stack *stack,
                     const struct shadow_frame *trap)
{
    const struct shadow_task *task = &stack->current;
    uint32_t depth = trap != NULL ? (uint32_t)(trap - task->frames) + 1 : task->depth;
    struct walk walk = {backtrace, task, 0, depth};
    bool right = agree(&walk);
    if (right && walk.index == 0 && claimed_left(&walk) != 0) {
        findings_unchecked(findings, subject.kind);
    } else if (right ||
               (trap != NULL && walk.index != 0 && agrees_with_next_task(backtrace, stack, trap))) {
        findings_right(findings, subject);
    } else {
        report(findings, subject, &walk);
    }
}
