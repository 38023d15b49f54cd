#include "tools/verify/backtraces.h"

#include <inttypes.h>

/* Whether a walk may end having listed the frames above `depth`: where a handler began, or where
 * the stack may have been changed. */
static bool may_end_at(const struct shadow_task *task, uint32_t depth)
{
    return depth == 0 || task->frames[depth - 1].kind != SHADOW_CALL ||
           task->frames[depth].detached;
}

static uint32_t unknown_frames(const struct shadow_task *task)
{
    static const uint32_t most[] = {
        [SHADOW_BASE_NOTHING] = 0,
        [SHADOW_BASE_PLANTED] = 1,
        [SHADOW_BASE_UNKNOWN] = UINT32_MAX,
    };
    return most[task->base];
}

void backtrace_check(struct findings *findings, struct subject subject,
                     const struct backtrace *backtrace, const struct shadow_task *task,
                     uint32_t depth)
{
    const struct guest_words *frames = &backtrace->frames;
    uint32_t index = 0;
    for (; index < frames->count && depth != 0; depth--) {
        const struct shadow_frame *frame = &task->frames[depth - 1];
        uint64_t claimed = guest_word(frames, index);
        if (claimed == frame->return_pc) {
            index++;
        } else if (frame->kind == SHADOW_CALL || index == 0) {
            /* A walk that goes on through a handler's entry need not list the interrupted PC. */
            findings_wrong(
                findings, subject, phrase("frame %" PRIu32 " of a backtrace is wrong", index),
                phrase_address(findings, frame->return_pc), phrase_address(findings, claimed));
            return;
        }
    }
    if (frames->count - index > unknown_frames(task)) {
        index += unknown_frames(task);
        findings_wrong(findings, subject, phrase("a backtrace goes on past the outermost call"),
                       phrase("no frame %" PRIu32, index),
                       phrase_address(findings, guest_word(frames, index)));
    } else if (depth != 0 && (index == 0 || !(backtrace->full || may_end_at(task, depth)))) {
        findings_wrong(findings, subject,
                       phrase("frame %" PRIu32 " of a backtrace is missing", index),
                       phrase_address(findings, task->frames[depth - 1].return_pc),
                       phrase("the end of the backtrace"));
    } else if (index == 0 && frames->count != 0) {
        findings_unchecked(findings, subject.kind);
    } else {
        findings_right(findings, subject);
    }
}
