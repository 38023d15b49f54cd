/* Tests a tiny P6 driver on the host, against libpmusim's model of the chip. */
#include <pmusim/chip.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { PERFCTR0 = 0xc1, PERFEVTSEL0 = 0x186 };
enum { INST_RETIRED = 0xc0, USR = 1 << 16, INT = 1 << 20, EN = 1 << 22 };

/* The driver. In a kernel, it would use wrmsr. */
static void start_sampling(struct pmusim_chip *chip, uint32_t period)
{
    pmusim_chip_write(chip, PERFCTR0, -(uint64_t)period);
    pmusim_chip_write(chip, PERFEVTSEL0, INST_RETIRED | USR | INT | EN);
}

static void retire(struct pmusim_chip *chip, enum pmusim_level level, uint64_t count)
{
    pmusim_chip_count(chip, PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS), level, count);
}

static void the_interrupt_comes_at_the_end_of_the_period(void **state)
{
    start_sampling(*state, 1000);
    retire(*state, PMUSIM_USER, 999);
    assert_int_equal(pmusim_chip_requests(*state), 0);
    retire(*state, PMUSIM_USER, 6);
    assert_int_equal(pmusim_chip_requests(*state), 1);

    uint64_t count = 0;
    assert_true(pmusim_chip_read(*state, PERFCTR0, &count));
    assert_int_equal(count, 5);
}

static void the_kernel_is_not_sampled(void **state)
{
    start_sampling(*state, 1000);
    retire(*state, PMUSIM_KERNEL, 5000);
    assert_int_equal(pmusim_chip_requests(*state), 0);
}

static int set_up(void **state)
{
    struct pmusim_error error;
    *state = pmusim_chip_create("p6", (struct pmusim_log){0}, &error);
    return *state == NULL;
}

static int tear_down(void **state)
{
    pmusim_chip_destroy(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_interrupt_comes_at_the_end_of_the_period, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(the_kernel_is_not_sampled, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
