/* The performance monitor's fields, by the names that Linux gives them. */
#ifndef LINUX_SHIM_BFIN_ASM_BFIN_PFMON_H
#define LINUX_SHIM_BFIN_ASM_BFIN_PFMON_H

#include "runtime/bfin/bfin.h"

#define PFPWR 1U
#define PFMON_MASK 0xFFU
#define PFCEN_ENABLE_USER 1U
#define PFCEN_ENABLE_SUPV 2U
#define PFCEN_MASK 3U

#define PFMON0_P 5
#define PFMON1_P 16
#define PFCNT0_P 24
#define PFCNT1_P 25

#define PEMUSW(counter, value) ((uint32_t)(value) << ((counter) != 0 ? 13 : 2))
#define PFCEN(counter, value) ((uint32_t)(value) << ((counter) != 0 ? 14 : 3))
#define PFMON(counter, value) ((uint32_t)(value) << ((counter) != 0 ? PFMON1_P : PFMON0_P))
#define PFCNT(counter, value) ((uint32_t)(value) << ((counter) != 0 ? PFCNT1_P : PFCNT0_P))

#define PEMUSW0 PEMUSW(0, 1)
#define PEMUSW1 PEMUSW(1, 1)
#define PFCEN0 PFCEN(0, PFCEN_MASK)
#define PFCEN1 PFCEN(1, PFCEN_MASK)
#define PFMON0 PFMON(0, PFMON_MASK)
#define PFMON1 PFMON(1, PFMON_MASK)
#define PFCNT0 PFCNT(0, 1)
#define PFCNT1 PFCNT(1, 1)

#define bfin_read32(address) mmr_read(address)
#define bfin_read_PFCTL() mmr_read(PFCTL)
#define bfin_write_PFCTL(value) mmr_write(PFCTL, value)
#define bfin_write_PFCNTR0(value) mmr_write(PFCNTR0, value)
#define bfin_write_PFCNTR1(value) mmr_write(PFCNTR1, value)

#endif
