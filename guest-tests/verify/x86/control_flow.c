/* Claims the callers that the frame pointers give, after every kind of control flow that a shadow
 * stack has to follow. It prints how many such claims it made. */
#include "claims/pmusim-claims.h"
#include "runtime/machine.h"
#include "runtime/tap.h"
#include "runtime/trap.h"
#include "runtime/x86/x86.h"

#include <stddef.h>

#define SEPARATE static __attribute__((noinline, disable_tail_calls))

enum { ROUNDS = 5, STACK_WORDS = 512, MAX_DEPTH = 32 };

struct context {
    uintptr_t pc, esp, ebp, ebx, esi, edi;
};

typedef void switcher(struct context *from, const struct context *to);

__attribute__((returns_twice)) int32_t set_jump(struct context *context);
_Noreturn void long_jump(const struct context *context);
switcher switch_by_jump, switch_by_return;
void call_oddly(void (*function)(void));
void take_known_branches(void);
extern struct pmusim_branch_record known_branches[4];

static volatile uint32_t claims[2]; /* one for each task that can be preempted */
static volatile uint32_t current_task;

struct frame {
    const struct frame *next;
    uintptr_t return_pc;
};

/* Claims the chain, and that the same without its first caller is wrong. */
SEPARATE void claim_callers(void)
{
    uintptr_t frames[MAX_DEPTH];
    uint32_t depth = 0;
    for (const struct frame *frame = __builtin_frame_address(0); frame != NULL && depth < MAX_DEPTH;
         frame = frame->next) {
        frames[depth++] = frame->return_pc;
    }
    pmusim_claim_callers(frames, depth, MAX_DEPTH, PMUSIM_EXPECT_RIGHT);
    pmusim_claim_callers(frames + 1, depth - 1, MAX_DEPTH, PMUSIM_EXPECT_WRONG);
    claims[current_task]++;
}

/* NOLINTNEXTLINE(misc-no-recursion): frames to unwind */
SEPARATE void descend(uint32_t depth, void (*bottom)(void))
{
    if (depth == 0) {
        bottom();
    } else {
        descend(depth - 1, bottom);
    }
    claim_callers();
}

/* longjmp, from a function and from a handler. */

static struct context escape;

SEPARATE void jump_out(void)
{
    long_jump(&escape);
}

SEPARATE void jump_out_of_handler(struct trap *trap)
{
    (void)trap;
    jump_out();
}

SEPARATE void call_the_system(void)
{
    system_call(0);
}

SEPARATE void test_long_jump(void)
{
    trap_set_handler(TRAP_SYSTEM_CALL, jump_out_of_handler);
    if (set_jump(&escape) == 0) {
        jump_out();
    }
    descend(2, claim_callers);
    if (set_jump(&escape) == 0) {
        descend(10, jump_out);
    }
    descend(2, claim_callers);
    if (set_jump(&escape) == 0) {
        descend(3, call_the_system);
    }
    claim_callers();
}

/* Cooperative tasks, on stacks that lie side by side. */

static uintptr_t stacks[3][STACK_WORDS];
static struct context contexts[1 + LENGTH(stacks)];
static uint32_t running;
static switcher *switch_tasks;

SEPARATE void yield(void)
{
    uint32_t from = running;
    running = (running + 1) % LENGTH(contexts);
    switch_tasks(&contexts[from], &contexts[running]);
    claim_callers();
}

SEPARATE void cooperative_task(void)
{
    for (;;) {
        descend(running, yield);
    }
}

SEPARATE void test_cooperative_tasks(switcher *method)
{
    switch_tasks = method;
    for (size_t i = 0; i < LENGTH(stacks); i++) {
        contexts[i + 1] = (struct context){.pc = (uintptr_t)cooperative_task,
                                           .esp = (uintptr_t)&stacks[i][STACK_WORDS - 1]};
    }
    for (uint32_t i = 0; i < ROUNDS; i++) {
        yield();
    }
}

/* Two user tasks, between which a timer's handler switches by swapping the saved registers. */

static struct machine_frame other_task;
static volatile bool finishing;
static volatile bool other_has_finished;

SEPARATE void preempt(struct trap *trap)
{
    if (!trap->user) {
        return;
    }
    struct machine_frame frame = *trap->frame;
    *trap->frame = other_task;
    trap->pc = other_task.ip;
    trap->value = other_task.ax;
    other_task = frame;
    current_task ^= 1;
}

SEPARATE void second_user_task(void)
{
    while (!finishing) {
        descend(4, claim_callers);
    }
    for (;;) {
        other_has_finished = true;
    }
}

SEPARATE uintptr_t first_user_task(uintptr_t unused)
{
    for (uint32_t i = 0; i < 10 * ROUNDS; i++) {
        descend(2, claim_callers);
    }
    while (!other_has_finished) {
        finishing = true;
    }
    return unused;
}

SEPARATE void test_preemption(void)
{
    other_task = (struct machine_frame){
        .ip = (uintptr_t)second_user_task,
        .cs = USER_CS,
        .flags = EFLAGS_FIXED | EFLAGS_IF,
        .sp = (uintptr_t)&stacks[0][STACK_WORDS - 1],
        .ss = USER_DS,
    };
    trap_set_handler(TRAP_TIMER, preempt);
    timer_start(1009);
    run_in_user_mode(first_user_task, 0);
    timer_stop();
    claim_callers();
}

/* A system call in a system call. */

SEPARATE void serve_nested(struct trap *trap)
{
    if (trap->value != 0) {
        system_call(trap->value - 1);
    }
    claim_callers();
}

SEPARATE void test_nested_handlers(void)
{
    trap_set_handler(TRAP_SYSTEM_CALL, serve_nested);
    system_call(3);
    claim_callers();
}

static void test_branch_records(void)
{
    pmusim_mark(0);
    take_known_branches();
    pmusim_claim_branches(0, PMUSIM_IN_KERNEL, known_branches, 4, PMUSIM_EXPECT_RIGHT);
    known_branches[1] = known_branches[2];
    pmusim_claim_branches(0, PMUSIM_IN_KERNEL, known_branches, 2, PMUSIM_EXPECT_WRONG);
}

int main(void)
{
    call_oddly(claim_callers);
    test_long_jump();
    test_nested_handlers();
    test_cooperative_tasks(switch_by_return);
    test_cooperative_tasks(switch_by_jump);
    test_preemption();
    test_branch_records();
    printf("claims=%u\n", claims[0] + claims[1]);
    return 0;
}
