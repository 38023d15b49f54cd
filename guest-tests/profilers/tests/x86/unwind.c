/* A backtrace on every instruction, checked against a stack of the calls that were really made. */
#include "profilers/backtrace.h"
#include "profilers/profiler.h"
#include "profilers/tests/compiled.h"
#include "runtime/machine.h"
#include "runtime/string.h"
#include "runtime/tap.h"
#include "runtime/x86/x86.h"

/* NOLINTBEGIN(performance-no-int-to-ptr): a sample holds addresses as numbers */

uintptr_t all_shapes(uintptr_t unused);

struct shadow {
    uintptr_t returns[PROFILER_MAX_DEPTH]; /* filled from the end, so innermost first */
    uint32_t depth;
    const uint8_t *previous; /* the instruction that ran last */
    uint32_t checked;
    uint32_t wrong;
};

static bool is_call(const uint8_t *code)
{
    code += X86_IS_64_BIT && code[0] >> 4 == 4; /* a REX prefix */
    return code[0] == 0xE8 || (code[0] == 0xFF && (code[1] & 0x38) == 0x10);
}

static bool is_return(const uint8_t *code)
{
    return code[0] == 0xC3 || code[0] == 0xC2 || (code[0] == 0xF3 && code[1] == 0xC3);
}

static void check_sample(const struct profiler_sample *sample, void *context)
{
    struct shadow *shadow = context;
    if (!sample->trap->user) {
        return;
    }
    if (shadow->previous == NULL || is_call(shadow->previous)) {
        shadow->returns[PROFILER_MAX_DEPTH - ++shadow->depth] = *(uintptr_t *)sample->trap->sp;
    } else if (is_return(shadow->previous)) {
        shadow->depth--;
    }
    shadow->previous = (const uint8_t *)sample->pc;
    shadow->checked++;

    const uintptr_t *returns = &shadow->returns[PROFILER_MAX_DEPTH - shadow->depth];
    if (sample->depth != shadow->depth + 1 || sample->frames[0] != sample->pc ||
        memcmp(sample->frames + 1, returns, shadow->depth * sizeof *returns) != 0) {
        if (shadow->wrong++ < 10) {
            tap_note("at 0x%lx: %u frames, expected %u", (unsigned long)sample->pc, sample->depth,
                     shadow->depth + 1);
        }
    }
}

/* NOLINTEND(performance-no-int-to-ptr) */

static void test_every_instruction(const char *name, guest_function *function)
{
    struct shadow shadow = {0};
    counter_configure(1, COUNT_INSTRUCTIONS, COUNT_USER, OVERFLOW_SILENT);
    profiler_start(&(struct profiler_config){
        .source = PROFILER_COUNTER_NMI,
        .event = COUNT_INSTRUCTIONS,
        .levels = COUNT_USER,
        .period = 1,
        .depth = PROFILER_MAX_DEPTH,
        .on_sample = check_sample,
        .context = &shadow,
    });
    run_in_user_mode(function, 1);
    profiler_stop();

    /* The last instruction leaves user mode, so its sample is in the kernel. */
    tap_equal(shadow.checked, counter_read(1) - 1, "%s: every instruction is sampled", name);
    tap_equal(shadow.wrong, 0, "%s: all %u backtraces are right", name, shadow.checked);
}

/* Unwinds a made-up stack from made-up code. */
static uint32_t depth_of(const char *code, uint32_t size, const uintptr_t *stack, uint32_t words,
                         uint32_t capacity)
{
    struct machine_frame frame = {.bp = (uintptr_t)stack};
    struct trap trap = {.pc = (uintptr_t)code, .sp = (uintptr_t)stack, .frame = &frame};
    struct backtrace_bounds bounds = {
        .code_start = trap.pc,
        .code_end = trap.pc + size,
        .stack_end = (uintptr_t)(stack + words),
    };
    uintptr_t frames[8];
    return backtrace(&trap, &bounds, frames, capacity);
}

static void test_broken_stacks(void)
{
    static const char spin[] = "\xEB\xFE";
    static const char iret[] = "\x90\xCF";
    uintptr_t pc = (uintptr_t)spin + 1;
    uintptr_t stack[6] = {(uintptr_t)&stack[2], pc, (uintptr_t)&stack[4], pc, 0, pc};

    tap_equal(depth_of(spin, 2, stack, 6, 8), 4, "an endless loop is taken to have its frame");
    tap_equal(depth_of(spin, 2, stack, 6, 2), 2, "a backtrace stops at its capacity");
    tap_equal(depth_of(spin, 2, stack, 5, 8), 3, "and at the end of the stack");
    stack[2] = (uintptr_t)&stack[0];
    tap_equal(depth_of(spin, 2, stack, 6, 8), 3, "and where frames do not ascend");
    stack[3] = pc + 100;
    tap_equal(depth_of(spin, 2, stack, 6, 8), 2, "and at a return address that is not code");
    stack[1] = (uintptr_t)iret + 1;
    tap_equal(depth_of(iret, 2, stack, 6, 8), 1, "code that returns from a trap has no caller");
}

int main(void)
{
#ifndef __x86_64__
    test_every_instruction("assembly", all_shapes);
#endif
    test_every_instruction("compiled C", compiled_code);
    test_broken_stacks();
    return tap_finish();
}
