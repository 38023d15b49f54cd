/* The shadow stack, as claims of backtraces see it. */
#include "tools/analysis/verify/shadow_stack.h"
#include "tools/analysis/verify/tests/stream.h"

enum { F = 0x2000, G = 0x3000, H = 0x4000, SWITCH = 0x5000, SETJMP = 0x6000, LONGJMP = 0x7000 };
enum { OTHER_STACK = STACK - 0x1000, USER_STACK = 0x400000, ROOM = 100 };

static void claim_backtrace(struct pmusim *m, const uint64_t *frames, uint32_t depth)
{
    put_array(m, frames, depth);
    SEND(m, BACKTRACE, RIGHT, ARRAY, depth, ROOM);
}

/* Fails unless the running function has these callers and no more. */
static void assert_callers(struct pmusim *m, const uint64_t *frames, uint32_t depth)
{
    uint64_t checked = results(m)->tallies[VERIFY_BACKTRACES].right;
    put_array(m, frames, depth);
    SEND(m, CALLERS, RIGHT, ARRAY, depth, ROOM);
    assert_string_equal(results(m)->failure.what, "");
    assert_int_equal(results(m)->tallies[VERIFY_BACKTRACES].right, checked + 1);
}

/* Calls a function that takes 32 bytes of stack. */
static uint64_t enter(struct pmusim *m, uint64_t function)
{
    uint64_t return_pc = call(m, function);
    run(m, 1);
    m->sp -= 32;
    return return_pc;
}

static void leave(struct pmusim *m, uint64_t return_pc)
{
    m->sp += 32;
    return_to(m, return_pc);
}

/* Main calls F, which calls G, which is interrupted at G + 4 before instruction 5. */
static void interrupt_two_deep(struct pmusim *m)
{
    enter(m, F);
    enter(m, G);
    interrupt(m, TIMER_VECTOR);
}

static void a_wrong_frame_is_named(void **state)
{
    struct pmusim *m = *state;
    interrupt_two_deep(m);
    claim_backtrace(m, WORDS(G + 4, F + 8, ENTRY + 4));
    claim_backtrace(m, WORDS(G + 4, ENTRY + 4));
    assert_fails(m, "frame 1 of a backtrace is wrong", 5, "0x2008", "0x1004");
}

static void a_backtrace_begins_with_the_interrupted_pc(void **state)
{
    struct pmusim *m = *state;
    interrupt_two_deep(m);
    claim_backtrace(m, WORDS(F + 8, ENTRY + 4));
    assert_fails(m, "frame 0 of a backtrace is wrong", 5, "0x3004", "0x2008");
}

static void only_a_full_backtrace_may_end_early(void **state)
{
    struct pmusim *m = *state;
    interrupt_two_deep(m);
    put_array(m, WORDS(G + 4, F + 8));
    SEND(m, BACKTRACE, RIGHT, ARRAY, 2, 2);
    assert_false(m->stop_requested);
    SEND(m, BACKTRACE, RIGHT, ARRAY, 2, 3);
    assert_fails(m, "frame 2 of a backtrace is missing", 5, "0x1004", "the end of the backtrace");
}

static void nothing_lies_beyond_the_first_call(void **state)
{
    struct pmusim *m = *state;
    interrupt_two_deep(m);
    claim_backtrace(m, WORDS(G + 4, F + 8, ENTRY + 4, 0x666));
    assert_fails(m, "a backtrace goes on past the outermost call", 5, "no frame 3", "0x666");
}

static void a_backtrace_may_stop_at_a_handler_or_go_through_it(void **state)
{
    struct pmusim *m = *state;
    interrupt_two_deep(m);
    enter(m, H);
    interrupt(m, TIMER_VECTOR + 1);
    claim_backtrace(m, WORDS(H + 4, HANDLER + 4));
    claim_backtrace(m, WORDS(H + 4, HANDLER + 4, G + 4, F + 8, ENTRY + 4));
    claim_backtrace(m, WORDS(H + 4, HANDLER + 4, F + 8, ENTRY + 4));
    assert_passes(m, VERIFY_BACKTRACES, TALLY(.right = 3));
}

static void a_handler_may_skip_an_instruction(void **state)
{
    struct pmusim *m = *state;
    uint64_t to_main = enter(m, F);
    struct context context = fault(m);
    context.pc += 4;
    resume(m, context);
    assert_callers(m, WORDS(to_main));
}

static void a_tail_call_leaves_no_frame(void **state)
{
    struct pmusim *m = *state;
    uint64_t to_main = enter(m, F);
    m->sp += 32;
    jump(m, G);
    assert_callers(m, WORDS(to_main));
    return_to(m, to_main);
    uint64_t again = enter(m, H);
    assert_callers(m, WORDS(again));
}

static void a_call_that_fetches_the_pc_leaves_no_frame(void **state)
{
    struct pmusim *m = *state;
    uint64_t to_main = enter(m, F);
    call(m, m->pc + 4);
    m->sp += 4;
    call(m, m->pc + 64); /* over some data, whose address it pops */
    m->sp += 4;
    uint64_t to_f = enter(m, G);
    assert_callers(m, WORDS(to_f, to_main));
}

static void returns_may_pop_arguments_or_serve_as_jumps(void **state)
{
    struct pmusim *m = *state;
    uint64_t to_main = enter(m, F);
    m->sp -= 200;
    uint64_t to_f = call(m, G);
    m->sp += 200;
    return_to(m, to_f);
    m->sp -= 4;
    return_to(m, F + 0x100);
    resume(m, (struct context){F + 0x200, m->sp, m->level});
    assert_callers(m, WORDS(to_main));
}

static void longjmp_drops_the_frames_that_it_leaves(void **state)
{
    struct pmusim *m = *state;
    for (uint32_t way = 0; way < 4; way++) {
        reset(m);
        m->link_register = way % 2 != 0;
        uint64_t to_main = enter(m, F);
        uint64_t landing = call(m, SETJMP);
        uint64_t saved_sp = m->sp;
        return_to(m, landing);
        run(m, 5);
        enter(m, G);
        enter(m, H);
        enter(m, LONGJMP);
        if (way < 2) {
            m->sp = saved_sp + (m->link_register ? 0 : 4);
            jump(m, landing);
        } else {
            m->sp = saved_sp;
            return_to(m, landing);
        }
        m->sp -= 16; /* arguments, which reach below the dead frame of G */
        uint64_t to_f = enter(m, H);
        assert_callers(m, WORDS(to_f, to_main));
    }
}

static void a_jump_out_of_a_handler_leaves_it(void **state)
{
    struct pmusim *m = *state;
    uint64_t to_main = enter(m, F);
    uint64_t saved_sp = m->sp;
    enter(m, G);
    fault(m);
    enter(m, H);
    m->sp = saved_sp;
    jump(m, F + 0x100);
    uint64_t to_f = enter(m, G);
    assert_callers(m, WORDS(to_f, to_main));
}

/* A task that is switched away from inside SWITCH. */
struct task {
    uint64_t pc;
    uint64_t sp;
};

static void switch_tasks(struct pmusim *m, struct task *from, struct task to, bool by_jump)
{
    from->pc = call(m, SWITCH);
    from->sp = m->sp;
    m->sp = to.sp;
    if (by_jump) {
        m->sp += m->link_register ? 0 : 4;
        jump(m, to.pc);
    } else {
        return_to(m, to.pc);
    }
}

static void tasks_that_switch_at_one_address_keep_their_own_callers(void **state)
{
    struct pmusim *m = *state;
    for (uint32_t way = 0; way < 8; way++) {
        reset(m);
        m->link_register = (way & 1) != 0;
        bool by_jump = (way & 2) != 0;
        struct task first;
        struct task second = {G, (way & 4) != 0 ? STACK + 0x1000 : OTHER_STACK};
        uint64_t to_main = enter(m, F);
        switch_tasks(m, &first, second, by_jump);
        uint64_t to_g = enter(m, F);
        for (uint32_t round = 0; round < 3; round++) {
            m->pc = F + 4;
            switch_tasks(m, &second, first, by_jump);
            m->sp -= 16;
            uint64_t to_f = enter(m, H);
            assert_callers(m, WORDS(to_f, to_main));
            leave(m, to_f);
            m->sp += 16;

            m->pc = F + 4;
            switch_tasks(m, &first, second, by_jump);
            to_f = enter(m, H);
            assert_callers(m, WORDS(to_f, to_g));
            leave(m, to_f);
        }
    }
}

static void a_handler_may_return_into_another_task(void **state)
{
    struct pmusim *m = *state;
    uint64_t to_main = enter(m, F);
    struct context first = interrupt(m, TIMER_VECTOR);
    resume(m, (struct context){G, USER_STACK, PMUSIM_USER});
    uint64_t to_g = enter(m, F);
    for (uint32_t round = 0; round < 3; round++) {
        struct context second = interrupt(m, TIMER_VECTOR);
        leave(m, enter(m, H));
        resume(m, first);
        assert_callers(m, WORDS(to_main));
        first = interrupt(m, TIMER_VECTOR);
        resume(m, second);
        assert_callers(m, WORDS(to_g));
    }
}

static void a_new_task_may_have_one_planted_caller(void **state)
{
    struct pmusim *m = *state;
    enter(m, F);
    resume(m, (struct context){G, USER_STACK, PMUSIM_USER});
    uint64_t to_g = enter(m, H);
    interrupt(m, TIMER_VECTOR);
    claim_backtrace(m, WORDS(H + 4, to_g, 0x111));
    claim_backtrace(m, WORDS(H + 4, to_g, 0x111, 0x222));
    assert_fails(m, "a backtrace goes on past the outermost call", 6, "no frame 3", "0x222");
}

static void in_the_middle_of_a_switch_either_task_is_right(void **state)
{
    struct pmusim *m = *state;
    struct task first;
    enter(m, F);
    switch_tasks(m, &first, (struct task){G, OTHER_STACK}, false);
    uint64_t to_g = call(m, SWITCH);
    m->sp = first.sp;
    interrupt(m, TIMER_VECTOR);
    claim_backtrace(m, WORDS(SWITCH, to_g));
    claim_backtrace(m, WORDS(SWITCH, first.pc, ENTRY + 4));
    put_array(m, WORDS(SWITCH, first.pc, to_g));
    SEND(m, BACKTRACE, WRONG, ARRAY, 3, ROOM);
    assert_passes(m, VERIFY_BACKTRACES, TALLY(.right = 2, .wrong = 1));
}

static void a_handler_may_move_to_a_stack_of_its_own(void **state)
{
    struct pmusim *m = *state;
    uint64_t to_main = enter(m, F);
    struct context context = interrupt(m, TIMER_VECTOR);
    m->sp = STACK + 0x4000;
    uint64_t to_handler = enter(m, H);
    claim_backtrace(m, WORDS(context.pc, to_main));
    leave(m, to_handler);
    resume(m, context);
    assert_callers(m, WORDS(to_main));
}

static void the_inner_frames_of_endless_recursion_stay_right(void **state)
{
    struct pmusim *m = *state;
    enter(m, F);
    for (uint32_t i = 0; i < 5 * SHADOW_MAX_DEPTH; i++) {
        enter(m, F);
    }
    enter(m, G);
    put_array(m, WORDS(F + 8, F + 8, F + 8));
    SEND(m, CALLERS, RIGHT, ARRAY, 3, 3);
    for (uint32_t i = 0; i <= 5 * SHADOW_MAX_DEPTH; i++) {
        leave(m, F + 8);
    }
    uint64_t to_f = enter(m, G);
    assert_callers(m, WORDS(to_f, ENTRY + 4));
    assert_passes(m, VERIFY_BACKTRACES, TALLY(.right = 2));
}

static void the_latest_of_endless_tasks_are_remembered(void **state)
{
    struct pmusim *m = *state;
    struct task tasks[3 * SHADOW_MAX_PARKED];
    uint64_t callers[3 * SHADOW_MAX_PARKED];
    for (uint64_t i = 0; i < 3 * SHADOW_MAX_PARKED; i++) {
        callers[i] = enter(m, F);
        switch_tasks(m, &tasks[i], (struct task){0x10000 + 16 * i, OTHER_STACK - 0x1000 * i},
                     false);
    }
    const uint32_t remembered = 2 * SHADOW_MAX_PARKED + 1;
    switch_tasks(m, &tasks[0], tasks[remembered], false);
    assert_callers(m, WORDS(callers[remembered]));
    put_array(m, WORDS(callers[remembered - 1]));
    SEND(m, CALLERS, WRONG, ARRAY, 1, ROOM);
    assert_passes(m, VERIFY_BACKTRACES, TALLY(.right = 1, .wrong = 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STREAM_TEST(a_wrong_frame_is_named),
        STREAM_TEST(a_backtrace_begins_with_the_interrupted_pc),
        STREAM_TEST(only_a_full_backtrace_may_end_early),
        STREAM_TEST(nothing_lies_beyond_the_first_call),
        STREAM_TEST(a_backtrace_may_stop_at_a_handler_or_go_through_it),
        STREAM_TEST(a_handler_may_skip_an_instruction),
        STREAM_TEST(a_tail_call_leaves_no_frame),
        STREAM_TEST(a_call_that_fetches_the_pc_leaves_no_frame),
        STREAM_TEST(returns_may_pop_arguments_or_serve_as_jumps),
        STREAM_TEST(longjmp_drops_the_frames_that_it_leaves),
        STREAM_TEST(a_jump_out_of_a_handler_leaves_it),
        STREAM_TEST(tasks_that_switch_at_one_address_keep_their_own_callers),
        STREAM_TEST(a_handler_may_return_into_another_task),
        STREAM_TEST(a_new_task_may_have_one_planted_caller),
        STREAM_TEST(in_the_middle_of_a_switch_either_task_is_right),
        STREAM_TEST(a_handler_may_move_to_a_stack_of_its_own),
        STREAM_TEST(the_inner_frames_of_endless_recursion_stay_right),
        STREAM_TEST(the_latest_of_endless_tasks_are_remembered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
