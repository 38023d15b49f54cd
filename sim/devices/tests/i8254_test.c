#include "sim/devices/i8254.h"

#include "sim/devices/cycles.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* With the core at the PIT's own rate, a time is a number of pulses. */
static struct pit make_pit(void)
{
    struct pit pit;
    pit_reset(&pit, PIT_HZ);
    return pit;
}

static void write_count(struct pit *pit, uint64_t now, uint32_t counter, uint16_t count)
{
    pit_write(pit, now, counter, (uint8_t)count);
    pit_write(pit, now, counter, (uint8_t)(count >> 8));
}

static void program(struct pit *pit, uint64_t now, uint32_t counter, uint32_t mode, uint16_t count)
{
    pit_write(pit, now, PIT_CONTROL, (uint8_t)(counter << 6 | 0x30 | mode << 1));
    write_count(pit, now, counter, count);
}

static uint32_t read_count(struct pit *pit, uint64_t now, uint32_t counter)
{
    uint32_t low = pit_read(pit, now, counter);
    return low | (uint32_t)pit_read(pit, now, counter) << 8;
}

/* Starts counter 2 and raises its gate at time 0, then checks OUT after each pulse. */
static void check_waveform(uint32_t mode, uint16_t count, const char *levels)
{
    struct pit pit = make_pit();
    program(&pit, 0, 2, mode, count);
    pit_write(&pit, 0, PIT_PORT_B, 1);
    for (uint64_t now = 0; levels[now]; now++) {
        assert_int_equal(pit_read(&pit, now, PIT_PORT_B) & 0x20 ? '-' : '_', levels[now]);
    }
}

static void each_mode_has_its_waveform(void **state)
{
    (void)state;
    check_waveform(0, 4, "_____-------");
    check_waveform(1, 3, "-___--------");
    check_waveform(2, 3, "---_--_--_--");
    check_waveform(6, 3, "---_--_--_--");
    check_waveform(3, 4, "---__--__--_");
    check_waveform(3, 5, "----__---__-");
    check_waveform(4, 3, "----_-------");
    check_waveform(5, 3, "----_-------");
}

static void square_wave_counts_in_twos(void **state)
{
    (void)state;
    static const uint32_t counts[] = {4, 2, 0, 4, 2, 4, 2, 0};
    struct pit pit = make_pit();
    program(&pit, 0, 0, 3, 5);
    for (uint32_t i = 0; i < 8; i++) {
        assert_int_equal(read_count(&pit, i + 1, 0), counts[i]);
    }
}

static void low_gate_pauses_mode_0_and_a_rising_one_restarts_mode_2(void **state)
{
    (void)state;
    for (uint32_t mode = 0; mode <= 2; mode += 2) {
        struct pit pit = make_pit();
        pit_write(&pit, 0, PIT_PORT_B, 1);
        program(&pit, 0, 2, mode, 100);
        pit_write(&pit, 11, PIT_PORT_B, 0);
        assert_int_equal(read_count(&pit, 50, 2), 90);
        pit_write(&pit, 50, PIT_PORT_B, 1);
        assert_int_equal(read_count(&pit, 55, 2), mode == 0 ? 85 : 96);
    }
}

static void new_count_waits_for_the_period_to_end(void **state)
{
    (void)state;
    struct pit pit = make_pit();
    program(&pit, 0, 0, 2, 100);
    write_count(&pit, 10, 0, 30);
    assert_int_equal(pit.next_irq, 101);
    assert_true(pit_catch_up(&pit, 101));
    assert_int_equal(pit.next_irq, 131);

    program(&pit, 110, 0, 3, 100);
    write_count(&pit, 120, 0, 30);
    assert_int_equal(pit.next_irq, 111 + 50 + 15);
}

static void one_shot_interrupts_once_and_wraps(void **state)
{
    (void)state;
    struct pit pit = make_pit();
    program(&pit, 0, 0, 0, 10);
    assert_false(pit_catch_up(&pit, 10));
    assert_true(pit_catch_up(&pit, 11));
    assert_int_equal(pit.next_irq, CYCLES_NEVER);
    assert_int_equal(read_count(&pit, 13, 0), 0xfffe);
}

static void latch_holds_until_it_is_read(void **state)
{
    (void)state;
    struct pit pit = make_pit();
    program(&pit, 0, 0, 2, 0);
    pit_write(&pit, 2, PIT_CONTROL, 0x00);
    pit_write(&pit, 500, PIT_CONTROL, 0x00);
    assert_int_equal(read_count(&pit, 1001, 0), 65535);
    assert_int_equal(read_count(&pit, 1001, 0), 65536 - 1000);
}

static void read_back_gives_status_then_count(void **state)
{
    (void)state;
    struct pit pit = make_pit();
    program(&pit, 0, 1, 0, 100);
    pit_write(&pit, 0, PIT_CONTROL, 0xe4);
    assert_int_equal(pit_read(&pit, 5, 1), 0x70);
    pit_write(&pit, 101, PIT_CONTROL, 0xc4);
    assert_int_equal(pit_read(&pit, 200, 1), 0xb0);
    assert_int_equal(read_count(&pit, 200, 1), 0);
}

static void bcd_counts_in_decimal_and_one_byte_can_be_the_count(void **state)
{
    (void)state;
    struct pit pit = make_pit();
    pit_write(&pit, 0, PIT_CONTROL, 0x21);
    pit_write(&pit, 0, 0, 0x10);
    assert_int_equal(pit.next_irq, 1001);
    assert_int_equal(pit_read(&pit, 2, 0), 0x09);
    assert_true(pit_catch_up(&pit, 1002));
    assert_int_equal(pit_read(&pit, 1002, 0), 0x99);
}

static void timing_does_not_drift_in_five_hundred_years(void **state)
{
    (void)state;
    const uint64_t start = UINT64_C(1000000000) * 3600 * 24 * 365 * 500;
    struct pit pit;
    pit_reset(&pit, 1000000000);
    program(&pit, 0, 0, 2, 41);            /* a divisor of 1,193,182, so each second starts alike */
    assert_int_equal(pit.next_irq, 35200); /* 42 pulses are 35,199.995 ns */
    assert_true(pit_catch_up(&pit, start + 839));
    assert_int_equal(pit.next_irq, start + 35200);
    assert_true(pit_catch_up(&pit, UINT64_MAX - 1));
    assert_int_equal(pit.next_irq, CYCLES_NEVER);
}

static uint32_t next_random(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 16;
}

/* Looks at a copy, through the status byte. */
static bool out_0(struct pit pit, uint64_t now)
{
    pit_write(&pit, now, PIT_CONTROL, 0xe2);
    return pit_read(&pit, now, 0) & 0x80;
}

static void interrupt_comes_exactly_when_out_rises(void **state)
{
    (void)state;
    struct pit pit = make_pit();
    uint32_t seed = 1;
    uint32_t rises = 0;
    bool was_high = true;
    for (uint64_t step = 0; step < 200000; step++) {
        uint64_t now = step / 2;
        uint32_t choice = step % 2 ? next_random(&seed) % 32 : UINT32_MAX;
        if (choice == 0) {
            pit_write(&pit, now, PIT_CONTROL, (uint8_t)(0x10 | next_random(&seed) % 8 << 1));
        } else if (choice < 4) {
            pit_write(&pit, now, 0, (uint8_t)(1 + next_random(&seed) % 9));
        }
        bool interrupted = pit_catch_up(&pit, now);
        bool high = out_0(pit, now);
        assert_int_equal(interrupted, high && !was_high);
        was_high = high;
        rises += interrupted;
    }
    assert_true(rises > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mode_has_its_waveform),
        cmocka_unit_test(square_wave_counts_in_twos),
        cmocka_unit_test(low_gate_pauses_mode_0_and_a_rising_one_restarts_mode_2),
        cmocka_unit_test(new_count_waits_for_the_period_to_end),
        cmocka_unit_test(one_shot_interrupts_once_and_wraps),
        cmocka_unit_test(latch_holds_until_it_is_read),
        cmocka_unit_test(read_back_gives_status_then_count),
        cmocka_unit_test(bcd_counts_in_decimal_and_one_byte_can_be_the_count),
        cmocka_unit_test(timing_does_not_drift_in_five_hundred_years),
        cmocka_unit_test(interrupt_comes_exactly_when_out_rises),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
