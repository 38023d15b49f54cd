/* Interrupts between the PC's CPUs, the I/O APIC, and x2APIC mode. */
#include "sim/boards/tests/rig.h"

#define IOAPIC UINT64_C(0xfec00000)

enum { LDR = 0x0d0, ICR_HIGH = 0x310, LOGICAL = 0x800, LEVEL = 0x8000, DEADLINE_MODE = 0x40000 };
enum { BASE_MSR = 0x1b, DEADLINE_MSR = 0x6e0, ENABLED = 0x800, X2APIC = 0x400, TEST_IRQS = 0x2000 };

#define MSR(offset) (0x800 + (offset) / 16)

static int set_up(void **state)
{
    struct rig *rig = *state =
        rig_create(&pc_board, &(struct pc_config){.xapic = true, .x2apic = true});
    rig->host.cpu = 1;
    apic_out(rig, SVR, 0x1ff);
    rig->host.cpu = 0;
    return 0;
}

/* Acts as this CPU from now on, and returns its lines. */
static uint32_t lines_of(struct rig *rig, uint32_t cpu)
{
    rig->host.cpu = cpu;
    run_until(rig, rig->host.now);
    return lines(rig);
}

static void send(struct rig *rig, uint32_t destination, uint32_t command)
{
    apic_out(rig, ICR_HIGH, destination << 24);
    apic_out(rig, ICR, command);
}

static void route(struct rig *rig, uint32_t pin, uint32_t destination, uint32_t entry)
{
    rig_store(rig, PMUSIM_SPACE_MEMORY, IOAPIC, 4, 0x11 + 2 * pin);
    rig_store(rig, PMUSIM_SPACE_MEMORY, IOAPIC + 0x10, 4, destination << 24);
    rig_store(rig, PMUSIM_SPACE_MEMORY, IOAPIC, 4, 0x10 + 2 * pin);
    rig_store(rig, PMUSIM_SPACE_MEMORY, IOAPIC + 0x10, 4, entry);
}

static bool takes(struct rig *rig, uint64_t number, uint64_t value)
{
    bool is_taken =
        board_probe(rig->model, rig->board, &rig->host, number, value) == PMUSIM_ACCESS_OK;
    if (is_taken) {
        rig_store(rig, PMUSIM_SPACE_REGISTER, number, 8, value);
    }
    return is_taken;
}

static void only_a_cpu_that_is_waiting_heeds_a_start_up(void **state)
{
    struct rig *rig = *state;
    send(rig, 1, 0x608);
    send(rig, 1, 0x609);
    assert_int_equal(rig->entries[1], 0x8000);
    send(rig, 1, 0x4500);
    assert_int_equal(rig->entries[1], CPU_IS_OFF);
    send(rig, 0, 0xc0609);
    assert_int_equal(rig->entries[1], 0x9000);
    rig->host.cpu = 1;
    assert_int_equal(apic_in(rig, SVR), 0xff);
    assert_int_equal(apic_in(rig, 0x020), 1 << 24);
}

static void an_ipi_reaches_only_its_destination(void **state)
{
    struct rig *rig = *state;
    send(rig, 1, 0x41);
    assert_int_equal(lines_of(rig, 0), 0);
    assert_int_equal(lines_of(rig, 1), PMUSIM_LINE_IRQ);
    assert_int_equal(take(rig, PMUSIM_LINE_IRQ).vector, 0x41);
}

static void lowest_priority_goes_to_one_cpu(void **state)
{
    struct rig *rig = *state;
    apic_out(rig, TPR, 0x20);
    send(rig, 0xff, 0x141);
    assert_int_equal(lines_of(rig, 0), 0);
    assert_int_equal(lines_of(rig, 1), PMUSIM_LINE_IRQ);
}

static void a_level_asks_again_after_each_eoi_until_it_falls(void **state)
{
    struct rig *rig = *state;
    route(rig, 20, 1, LEVEL | 0x51);
    port_out(rig, TEST_IRQS + 20, 1);
    rig->host.cpu = 1;
    for (uint32_t i = 0; i < 2; i++) {
        assert_int_equal(lines_of(rig, 1), PMUSIM_LINE_IRQ);
        assert_int_equal(take(rig, PMUSIM_LINE_IRQ).vector, 0x51);
        port_out(rig, TEST_IRQS + 20, i == 0);
        apic_out(rig, EOI, 0);
    }
    assert_int_equal(lines(rig), 0);
}

static void the_pit_is_a_deadline_of_the_cpu_that_it_is_routed_to(void **state)
{
    struct rig *rig = *state;
    route(rig, 2, 1, 0x30);
    start_pit(rig, 100);
    assert_int_equal(run_until(rig, 0), BOARD_NEVER);
    rig->host.cpu = 1;
    run_until(rig, run_until(rig, 0));
    assert_int_equal(take(rig, PMUSIM_LINE_IRQ).vector, 0x30);
}

static void x2apic_mode_is_left_only_by_disabling(void **state)
{
    struct rig *rig = *state;
    assert_false(takes(rig, MSR(TPR), 0));
    assert_false(takes(rig, BASE_MSR, APIC_PAGE | X2APIC));
    assert_true(takes(rig, BASE_MSR, APIC_PAGE | ENABLED | X2APIC));
    assert_false(takes(rig, BASE_MSR, APIC_PAGE | ENABLED));
    assert_true(takes(rig, BASE_MSR, APIC_PAGE));
    assert_false(takes(rig, BASE_MSR, APIC_PAGE | ENABLED | X2APIC));
}

static void x2apic_registers_refuse_reserved_bits_and_derive_the_logical_id(void **state)
{
    struct rig *rig = *state;
    rig->host.cpu = 1;
    assert_true(takes(rig, BASE_MSR, APIC_PAGE | ENABLED | X2APIC));
    assert_int_equal(rig_load(rig, PMUSIM_SPACE_REGISTER, MSR(LDR), 8), 2);
    assert_false(takes(rig, MSR(LDR), 2));
    assert_false(takes(rig, MSR(EOI), 1));
    assert_false(takes(rig, MSR(TPR), 0x100));
    assert_false(takes(rig, MSR(ICR_HIGH), 0));
    assert_true(takes(rig, MSR(ICR), UINT64_C(2) << 32 | LOGICAL | 0x61));
    assert_int_equal(take(rig, PMUSIM_LINE_IRQ).vector, 0x61);
}

static void a_deadline_fires_once_and_only_in_its_mode(void **state)
{
    struct rig *rig = *state;
    assert_true(takes(rig, DEADLINE_MSR, 500));
    assert_int_equal(rig_load(rig, PMUSIM_SPACE_REGISTER, DEADLINE_MSR, 8), 0);
    apic_out(rig, TIMER, DEADLINE_MODE | 0x70);
    assert_true(takes(rig, DEADLINE_MSR, 500));
    assert_int_equal(run_until(rig, 499), 500);
    assert_int_equal(run_until(rig, 500), BOARD_NEVER);
    assert_int_equal(take(rig, PMUSIM_LINE_IRQ).vector, 0x70);
    assert_int_equal(rig_load(rig, PMUSIM_SPACE_REGISTER, DEADLINE_MSR, 8), 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, rig_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(only_a_cpu_that_is_waiting_heeds_a_start_up),
        TEST(an_ipi_reaches_only_its_destination),
        TEST(lowest_priority_goes_to_one_cpu),
        TEST(a_level_asks_again_after_each_eoi_until_it_falls),
        TEST(the_pit_is_a_deadline_of_the_cpu_that_it_is_routed_to),
        TEST(x2apic_mode_is_left_only_by_disabling),
        TEST(x2apic_registers_refuse_reserved_bits_and_derive_the_logical_id),
        TEST(a_deadline_fires_once_and_only_in_its_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
