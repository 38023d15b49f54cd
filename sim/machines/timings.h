/* The caches, TLBs and predictor of each chip. docs/reference/timing.md has the models. */
#ifndef SIM_MACHINES_TIMINGS_H
#define SIM_MACHINES_TIMINGS_H

#include "cpu/timing/config.h"

extern const struct timing_config mips_34k_timing;
extern const struct timing_config cortex_a9_timing;
extern const struct timing_config cortex_a53_timing;
extern const struct timing_config neoverse_n1_timing;
extern const struct timing_config pentium_3_timing;
extern const struct timing_config pentium_m_timing;
extern const struct timing_config pentium_4_timing;
extern const struct timing_config core_2_timing;
extern const struct timing_config penryn_timing;
extern const struct timing_config ice_lake_timing;
extern const struct timing_config zen_4_timing;
extern const struct timing_config ap7000_timing;
extern const struct timing_config bf537_timing;
extern const struct timing_config rv64_timing;
extern const struct timing_config rv32_timing;

#endif
