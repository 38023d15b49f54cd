#include "sim/devices/rtc.h"

enum {
    SECONDS = 0,
    MINUTES = 2,
    HOURS = 4,
    WEEKDAY = 6,
    DAY,
    MONTH,
    YEAR,
    STATUS_A,
    STATUS_B,
    STATUS_C,
    STATUS_D
};
enum { RUNS_AT_32_KHZ = 0x26, BCD_24_HOURS = 0x02, BATTERY_IS_GOOD = 0x80 };
enum { FIRST_YEAR = 24, FIRST_WEEKDAY = 2 /* Monday */, DAY_SECONDS = 24 * 60 * 60 };

static uint8_t bcd(uint64_t value)
{
    return (uint8_t)(value / 10 % 10 << 4 | value % 10);
}

/* The chip takes every fourth year for a leap year. */
static uint64_t days_in(uint64_t month)
{
    static const uint8_t days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month % 12] + (month % 48 == 1 ? 1U : 0U);
}

/* The C library's calendar would bring in the leap seconds of the host's time zone. */
uint8_t rtc_read(const struct rtc *rtc, uint64_t seconds, enum rtc_register reg)
{
    uint64_t day = seconds / DAY_SECONDS;
    uint64_t weekday = (day + FIRST_WEEKDAY - 1) % 7 + 1;
    uint64_t month = 0;
    for (; day >= days_in(month); month++) {
        day -= days_in(month);
    }
    const uint8_t clock[] = {
        [SECONDS] = bcd(seconds % 60),
        [MINUTES] = bcd(seconds / 60 % 60),
        [HOURS] = bcd(seconds % DAY_SECONDS / 3600),
        [WEEKDAY] = bcd(weekday),
        [DAY] = bcd(day + 1),
        [MONTH] = bcd(month % 12 + 1),
        [YEAR] = bcd(FIRST_YEAR + month / 12),
        [STATUS_A] = RUNS_AT_32_KHZ,
        [STATUS_B] = BCD_24_HOURS,
        [STATUS_D] = BATTERY_IS_GOOD,
    };
    return reg == RTC_INDEX            ? UINT8_MAX
           : rtc->index < sizeof clock ? clock[rtc->index]
                                       : rtc->memory[rtc->index];
}

void rtc_write(struct rtc *rtc, enum rtc_register reg, uint8_t value)
{
    if (reg == RTC_INDEX) {
        rtc->index = value % sizeof rtc->memory;
    } else {
        rtc->memory[rtc->index] = value;
    }
}
