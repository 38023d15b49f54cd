/* The PC's real-time clock, an MC146818, which starts at the beginning of 2024.
 *
 * It can only be read: the time cannot be set, and it has no alarm and no interrupt. An update is
 * never in progress. The other bytes are plain memory. */
#ifndef SIM_DEVICES_RTC_H
#define SIM_DEVICES_RTC_H

#include <stdint.h>

enum rtc_register { RTC_INDEX, RTC_DATA };

struct rtc {
    uint8_t index;
    uint8_t memory[128];
};

uint8_t rtc_read(const struct rtc *rtc, uint64_t seconds, enum rtc_register reg);
void rtc_write(struct rtc *rtc, enum rtc_register reg, uint8_t value);

#endif
