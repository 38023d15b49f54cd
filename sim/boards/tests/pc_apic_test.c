#include "sim/boards/tests/rig.h"

#include <string.h>

static struct board_delivery overflow(struct rig *rig)
{
    return board_set_pmu_line(&pc_board, rig->board, &rig->host, true);
}

static void assert_dropped(struct rig *rig, const char *cause)
{
    struct board_delivery delivery = overflow(rig);
    assert_int_equal(delivery.action, PMUSIM_PMU_INTERRUPT_DROPPED);
    struct pmusim_chain chain = {0};
    board_links(&pc_board, rig->board, &rig->host, &chain);
    const struct pmusim_chain_link *link =
        pmusim_chain_broken(&chain, PMUSIM_STAGE_ACCEPT, PMUSIM_STAGE_ACCEPT);
    assert_non_null(link);
    assert_non_null(strstr(link->cause, cause));
    assert_non_null(link->remedy);
}

static void write_base(struct rig *rig, uint64_t value)
{
    assert_int_equal(board_probe(&pc_board, rig->board, &rig->host, 0x1b, value), PMUSIM_ACCESS_OK);
    board_write(&pc_board, rig->board, &rig->host, PMUSIM_SPACE_REGISTER, 0x1b, 8, value);
}

static uint32_t read_errors(struct rig *rig)
{
    apic_out(rig, ESR, 0);
    return apic_in(rig, ESR);
}

static void reset_leaves_a_virtual_wire(void **state)
{
    struct rig *rig = *state;
    uint64_t base = 0;
    board_read(&pc_board, rig->board, &rig->host, PMUSIM_SPACE_REGISTER, 0x1b, 8, &base);
    assert_int_equal(base, 0xfee00900);
    assert_int_equal(apic_in(rig, 0x030), 0x40011);
    assert_int_equal(apic_in(rig, SVR), 0x1ff);
    assert_int_equal(apic_in(rig, LINT0), 0x700);
    assert_int_equal(apic_in(rig, 0x360), NMI_MODE);
    assert_int_equal(apic_in(rig, LVTPC), MASKED);
    assert_int_equal(run_until(rig, 0), BOARD_NEVER);
}

static void vector_waits_until_its_class_exceeds_ppr(void **state)
{
    struct rig *rig = *state;
    apic_out(rig, TPR, 0x45);
    apic_out(rig, ICR, TO_SELF | 0x4f);
    assert_int_equal(lines(rig), 0);
    assert_int_equal(apic_in(rig, 0x220), 1 << 15);
    apic_out(rig, ICR, TO_SELF | 0x61);
    assert_int_equal(take(rig, PMUSIM_LINE_IRQ).vector, 0x61);
    assert_int_equal(apic_in(rig, 0x130), 1 << 1);
    assert_int_equal(apic_in(rig, PPR), 0x60);
    apic_out(rig, TPR, 0);
    assert_int_equal(lines(rig), 0);
    apic_out(rig, EOI, 0);
    assert_int_equal(take(rig, PMUSIM_LINE_IRQ).vector, 0x4f);
}

static void ipi_arrives_only_if_it_names_this_processor(void **state)
{
    struct rig *rig = *state;
    static const struct {
        uint32_t dfr, destination, command, lines;
    } cases[] = {
        {~0U, 0x00, 0x00400, PMUSIM_LINE_NMI},
        {~0U, 0xff, 0x00400, PMUSIM_LINE_NMI},
        {~0U, 0x01, 0x80400, PMUSIM_LINE_NMI},
        {~0U, 0x20, 0x00c00, PMUSIM_LINE_NMI},
        {0, 0x23, 0x00c00, PMUSIM_LINE_NMI},
        {~0U, 0x01, 0x00400, 0},
        {~0U, 0x12, 0x00c00, 0},
        {0, 0x11, 0x00c00, 0},
        {~0U, 0x00, 0xc4500, 0}, /* INIT to the others */
        {~0U, 0x00, 0xc0600, 0}, /* start-up */
        {~0U, 0x00, 0x88500, 0}, /* INIT de-assert */
    };
    apic_out(rig, 0x0d0, 0x21000000);
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        apic_out(rig, 0x0e0, cases[i].dfr);
        apic_out(rig, 0x310, cases[i].destination << 24);
        apic_out(rig, ICR, cases[i].command);
        assert_int_equal(lines(rig), cases[i].lines);
        if (cases[i].lines) {
            assert_false(take(rig, PMUSIM_LINE_NMI).from_pmu);
        }
    }
    assert_int_equal(rig->warnings, 0);
}

static void errors_interrupt_and_show_after_a_write_to_esr(void **state)
{
    struct rig *rig = *state;
    apic_out(rig, 0x370, 0xfe);
    apic_out(rig, ICR, TO_SELF | 5);
    assert_int_equal(take(rig, PMUSIM_LINE_IRQ).vector, 0xfe);
    assert_int_equal(apic_in(rig, ESR), 0);
    assert_int_equal(read_errors(rig), 0x60);
    apic_in(rig, 0x330); /* a P6 has no thermal entry */
    assert_int_equal(read_errors(rig), 0x80);
    assert_int_equal(read_errors(rig), 0);
    assert_int_equal(rig->warnings, 1);
}

static void one_shot_timer_expires_after_count_times_divisor(void **state)
{
    struct rig *rig = *state;
    static const uint32_t settings[] = {0xb, 0x0, 0x1, 0x2, 0x3, 0x8, 0x9, 0xa};
    apic_out(rig, TIMER, 0x40);
    for (uint32_t shift = 0; shift < 8; shift++) {
        uint64_t end = rig->host.now + (1000U << shift);
        apic_out(rig, DIVIDE, settings[shift]);
        apic_out(rig, INITIAL_COUNT, 1000);
        assert_int_equal(apic_in(rig, CURRENT_COUNT), 1000);
        assert_int_equal(run_until(rig, end - 1), end);
        assert_int_equal(apic_in(rig, CURRENT_COUNT), 1);
        assert_int_equal(lines(rig), 0);
        run_until(rig, end);
        assert_int_equal(take(rig, PMUSIM_LINE_IRQ).vector, 0x40);
        apic_out(rig, EOI, 0);
        assert_int_equal(apic_in(rig, CURRENT_COUNT), 0);
        assert_int_equal(run_until(rig, end), BOARD_NEVER);
    }
}

static void periodic_timer_keeps_its_phase_while_it_is_no_deadline(void **state)
{
    struct rig *rig = *state;
    const uint64_t late = UINT64_C(10000000000000000000);
    apic_out(rig, DIVIDE, DIVIDE_BY_1);
    apic_out(rig, TIMER, MASKED | PERIODIC | 0x40);
    apic_out(rig, INITIAL_COUNT, 1000);
    assert_int_equal(run_until(rig, 2300), BOARD_NEVER);
    apic_out(rig, TIMER, PERIODIC | 0x40);
    assert_int_equal(lines(rig), 0);
    assert_int_equal(run_until(rig, 2300), 3000);
    assert_int_equal(run_until(rig, 3000), BOARD_NEVER);
    run_until(rig, late + 250);
    take(rig, PMUSIM_LINE_IRQ);
    assert_int_equal(run_until(rig, late + 250), BOARD_NEVER);
    apic_out(rig, EOI, 0);
    assert_int_equal(run_until(rig, late + 250), late + 1000);
    apic_out(rig, DIVIDE, 0);
    assert_int_equal(run_until(rig, late + 250), late + 250 + 750 * 2);
}

static void overflows_merge_until_the_core_takes_one(void **state)
{
    struct rig *rig = *state;
    for (uint32_t line = PMUSIM_LINE_IRQ; line <= PMUSIM_LINE_NMI; line++) {
        apic_out(rig, LVTPC, line == PMUSIM_LINE_NMI ? NMI_MODE : 0x50);
        assert_int_equal(overflow(rig).action, PMUSIM_PMU_INTERRUPT_RAISED);
        assert_int_equal(overflow(rig).action, PMUSIM_PMU_INTERRUPT_MERGED);
        struct pmusim_interrupt interrupt = take(rig, line);
        assert_int_equal(interrupt.vector, line == PMUSIM_LINE_NMI ? 2 : 0x50);
        assert_true(interrupt.from_pmu);
        apic_out(rig, EOI, 0);
        assert_int_equal(lines(rig), 0);
    }
    apic_out(rig, ICR, TO_SELF | 0x50);
    assert_false(take(rig, PMUSIM_LINE_IRQ).from_pmu);
}

static void delivery_masks_lvtpc_on_later_chips(void **state)
{
    struct rig *rig = *state;
    board_reset(&pc_board, rig->board, &rig->host,
                &(struct pc_config){.pmi_masks_lvtpc = true, .xapic = true});
    assert_int_equal(apic_in(rig, 0x030), 0x50014);
    apic_out(rig, LVTPC, NMI_MODE);
    overflow(rig);
    take(rig, PMUSIM_LINE_NMI);
    assert_int_equal(apic_in(rig, LVTPC), MASKED | NMI_MODE);
    assert_dropped(rig, "previous interrupt");
    apic_out(rig, LVTPC, NMI_MODE);
    assert_int_equal(lines(rig), 0);
}

static void dropped_overflow_names_its_cause(void **state)
{
    struct rig *rig = *state;
    assert_dropped(rig, "since the APIC was reset");
    apic_out(rig, LVTPC, MASKED | 0x50);
    assert_dropped(rig, "guest has masked");
    apic_out(rig, LVTPC, 0x0f);
    assert_dropped(rig, "illegal vector");
    apic_out(rig, LVTPC, 0x750);
    assert_dropped(rig, "delivery mode");
    apic_out(rig, SVR, 0xff);
    apic_out(rig, LVTPC, 0x50);
    assert_dropped(rig, "is software-disabled");
    apic_out(rig, SVR, 0x1ff);
    assert_dropped(rig, "was software-disabled");
    write_base(rig, 0xfee00100);
    assert_dropped(rig, "is disabled");
}

static void global_disable_resets_the_apic_and_bypasses_it(void **state)
{
    struct rig *rig = *state;
    uint64_t value = 0;
    apic_out(rig, LINT0, MASKED);
    port_out(rig, 0x21, 0xfe);
    start_pit(rig, 100);
    assert_int_equal(run_until(rig, 1000000), BOARD_NEVER);
    write_base(rig, 0xfee00100);
    assert_int_equal(take(rig, PMUSIM_LINE_IRQ).vector, 0x08);
    assert_int_equal(board_read(&pc_board, rig->board, &rig->host, PMUSIM_SPACE_MEMORY,
                                APIC_PAGE + SVR, 4, &value),
                     PMUSIM_ACCESS_ABSENT);
    write_base(rig, 0xfee00900);
    assert_int_equal(apic_in(rig, SVR), 0xff);
    assert_int_equal(board_probe(&pc_board, rig->board, &rig->host, 0x1b, 0xfee00d00),
                     PMUSIM_ACCESS_REFUSED);
    assert_int_equal(board_probe(&pc_board, rig->board, &rig->host, 0x1c, 0), PMUSIM_ACCESS_ABSENT);
}

static void level_triggered_lint0_asks_again_after_eoi(void **state)
{
    struct rig *rig = *state;
    apic_out(rig, LINT0, 0x8040);
    port_out(rig, 0x21, 0xfe);
    start_pit(rig, 100);
    run_until(rig, run_until(rig, 0));
    assert_int_equal(take(rig, PMUSIM_LINE_IRQ).vector, 0x40);
    assert_int_equal(apic_in(rig, LINT0), 0xc040);
    assert_int_equal(apic_in(rig, 0x1a0), 1);
    apic_out(rig, EOI, 0);
    assert_int_equal(take(rig, PMUSIM_LINE_IRQ).vector, 0x40);
}

static void a_p6_has_ones_in_the_low_bits_of_the_spurious_vector(void **state)
{
    apic_out(*state, SVR, 0x1f0);
    assert_int_equal(apic_in(*state, SVR), 0x1ff);
}

static void each_cpu_has_its_own_apic(void **state)
{
    struct rig *rig = *state;
    apic_out(rig, TPR, 0xf0);
    rig->host.cpu = 1;
    assert_int_equal(apic_in(rig, TPR), 0);
    apic_out(rig, SVR, 0x1ff);
    apic_out(rig, DIVIDE, DIVIDE_BY_1);
    apic_out(rig, TIMER, 0x40);
    apic_out(rig, INITIAL_COUNT, 100);
    uint64_t expiry = run_until(rig, 0);
    assert_int_not_equal(expiry, BOARD_NEVER);

    rig->host.cpu = 0;
    assert_int_equal(run_until(rig, expiry), BOARD_NEVER);
    assert_int_equal(lines(rig), 0);
    rig->host.cpu = 1;
    run_until(rig, expiry);
    assert_int_equal(take(rig, PMUSIM_LINE_IRQ).vector, 0x40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_p6_has_ones_in_the_low_bits_of_the_spurious_vector),
        RIG_TEST(each_cpu_has_its_own_apic),
        RIG_TEST(reset_leaves_a_virtual_wire),
        RIG_TEST(vector_waits_until_its_class_exceeds_ppr),
        RIG_TEST(ipi_arrives_only_if_it_names_this_processor),
        RIG_TEST(errors_interrupt_and_show_after_a_write_to_esr),
        RIG_TEST(one_shot_timer_expires_after_count_times_divisor),
        RIG_TEST(periodic_timer_keeps_its_phase_while_it_is_no_deadline),
        RIG_TEST(overflows_merge_until_the_core_takes_one),
        RIG_TEST(delivery_masks_lvtpc_on_later_chips),
        RIG_TEST(dropped_overflow_names_its_cause),
        RIG_TEST(global_disable_resets_the_apic_and_bypasses_it),
        RIG_TEST(level_triggered_lint0_asks_again_after_eoi),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
