#include "sim/devices/rtc.h"

#include <time.h>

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
enum { START_OF_2024 = 1704067200 };

static uint8_t bcd(int value)
{
    return (uint8_t)(value / 10 % 10 << 4 | value % 10);
}

uint8_t rtc_read(const struct rtc *rtc, uint64_t seconds, enum rtc_register reg)
{
    struct tm now;
    gmtime_r(&(time_t){START_OF_2024 + (time_t)seconds}, &now);
    const uint8_t clock[] = {
        [SECONDS] = bcd(now.tm_sec), [MINUTES] = bcd(now.tm_min),
        [HOURS] = bcd(now.tm_hour),  [WEEKDAY] = bcd(now.tm_wday + 1),
        [DAY] = bcd(now.tm_mday),    [MONTH] = bcd(now.tm_mon + 1),
        [YEAR] = bcd(now.tm_year),   [STATUS_A] = RUNS_AT_32_KHZ,
        [STATUS_B] = BCD_24_HOURS,   [STATUS_D] = BATTERY_IS_GOOD,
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
