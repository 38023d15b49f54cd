#include "sim/devices/rtc.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define DAY UINT64_C(86400)

/* In hexadecimal: year, month, day, weekday (Sunday is 1), hour, minute and second. */
static uint64_t date_after(uint64_t seconds)
{
    static const uint8_t fields[] = {9, 8, 7, 6, 4, 2, 0};
    struct rtc rtc = {0};
    uint64_t date = 0;
    for (size_t i = 0; i < sizeof fields; i++) {
        rtc_write(&rtc, RTC_INDEX, fields[i]);
        date = date << 8 | rtc_read(&rtc, seconds, RTC_DATA);
    }
    return date;
}

static void the_calendar_starts_in_2024_and_has_leap_days(void **state)
{
    (void)state;
    assert_int_equal(date_after(0), 0x24010102000000);
    assert_int_equal(date_after(60 * DAY - 1), 0x24022905235959);
    assert_int_equal(date_after(366 * DAY), 0x25010104000000);
    assert_int_equal(date_after((366 + 59) * DAY), 0x25030107000000);
}

static void the_other_bytes_are_memory(void **state)
{
    (void)state;
    struct rtc rtc = {0};
    rtc_write(&rtc, RTC_INDEX, 0xc0); /* bit 7 masks NMI */
    rtc_write(&rtc, RTC_DATA, 42);
    rtc_write(&rtc, RTC_INDEX, 0x40);
    assert_int_equal(rtc_read(&rtc, 0, RTC_DATA), 42);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_calendar_starts_in_2024_and_has_leap_days),
        cmocka_unit_test(the_other_bytes_are_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
