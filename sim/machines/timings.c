/* Cache and TLB sizes are the chips' own. Latencies and predictors are round figures. */
#include "sim/machines/timings.h"

#define KIB 1024U

/* The TLBs of these two are the micro-TLBs. Each has the second level that its boards usually add.
 */
const struct timing_config mips_34k_timing = {
    .fetch_bytes = 8,
    .instruction_cache = {.bytes = 32 * KIB, .ways = 4, .line_bytes = 32},
    .data_cache = {.bytes = 32 * KIB, .ways = 4, .line_bytes = 32},
    .second_level = {.bytes = 256 * KIB, .ways = 8, .line_bytes = 32},
    .instruction_tlb = {.entries = 4, .ways = 4},
    .data_tlb = {.entries = 8, .ways = 8},
    .predictor = {.entries = 512, .return_entries = 4},
    .cycles = {.second_level = 10, .memory = 50, .tlb_miss = 2, .mispredict = 5},
};

const struct timing_config cortex_a9_timing = {
    .fetch_bytes = 8,
    .instruction_cache = {.bytes = 32 * KIB, .ways = 4, .line_bytes = 32},
    .data_cache = {.bytes = 32 * KIB, .ways = 4, .line_bytes = 32},
    .second_level = {.bytes = 512 * KIB, .ways = 8, .line_bytes = 32},
    .instruction_tlb = {.entries = 32, .ways = 32},
    .data_tlb = {.entries = 32, .ways = 32},
    .predictor = {.entries = 512, .history_bits = 4, .return_entries = 8},
    .cycles = {.second_level = 20, .memory = 100, .tlb_miss = 7, .mispredict = 10},
};

const struct timing_config cortex_a53_timing = {
    .fetch_bytes = 16,
    .instruction_cache = {.bytes = 32 * KIB, .ways = 2, .line_bytes = 64},
    .data_cache = {.bytes = 32 * KIB, .ways = 4, .line_bytes = 64},
    .second_level = {.bytes = 1024 * KIB, .ways = 16, .line_bytes = 64},
    .prefetch_streams = 4,
    .instruction_tlb = {.entries = 10, .ways = 10},
    .data_tlb = {.entries = 10, .ways = 10},
    .second_level_tlb = {.entries = 512, .ways = 4},
    .predictor = {.entries = 2048, .history_bits = 4, .return_entries = 8},
    .cycles = {.second_level = 15, .memory = 130, .tlb_miss = 2, .walk = 20, .mispredict = 8},
};

const struct timing_config neoverse_n1_timing = {
    .fetch_bytes = 16,
    .instruction_cache = {.bytes = 64 * KIB, .ways = 4, .line_bytes = 64},
    .data_cache = {.bytes = 64 * KIB, .ways = 4, .line_bytes = 64},
    .second_level = {.bytes = 1024 * KIB, .ways = 8, .line_bytes = 64},
    .third_level = {.bytes = 4096 * KIB, .ways = 16, .line_bytes = 64},
    .prefetch_streams = 16,
    .instruction_tlb = {.entries = 48, .ways = 48},
    .data_tlb = {.entries = 48, .ways = 48},
    .second_level_tlb = {.entries = 1280, .ways = 5},
    .predictor = {.entries = 4096, .history_bits = 5, .return_entries = 16},
    .cycles = {.second_level = 7,
               .third_level = 25,
               .memory = 200,
               .tlb_miss = 5,
               .walk = 25,
               .mispredict = 11},
};

const struct timing_config pentium_3_timing = {
    .fetch_bytes = 16,
    .instruction_cache = {.bytes = 16 * KIB, .ways = 4, .line_bytes = 32},
    .data_cache = {.bytes = 16 * KIB, .ways = 4, .line_bytes = 32},
    .second_level = {.bytes = 256 * KIB, .ways = 8, .line_bytes = 32},
    .instruction_tlb = {.entries = 32, .ways = 4},
    .data_tlb = {.entries = 64, .ways = 4},
    .predictor = {.entries = 512, .history_bits = 4, .return_entries = 16},
    .cycles = {.second_level = 4, .memory = 100, .tlb_miss = 10, .mispredict = 10},
};

const struct timing_config pentium_m_timing = {
    .fetch_bytes = 16,
    .instruction_cache = {.bytes = 32 * KIB, .ways = 8, .line_bytes = 64},
    .data_cache = {.bytes = 32 * KIB, .ways = 8, .line_bytes = 64},
    .second_level = {.bytes = 2048 * KIB, .ways = 8, .line_bytes = 64},
    .prefetch_streams = 16,
    .instruction_tlb = {.entries = 128, .ways = 4},
    .data_tlb = {.entries = 128, .ways = 4},
    .predictor = {.entries = 2048, .history_bits = 4, .return_entries = 16},
    .cycles = {.second_level = 7, .memory = 150, .tlb_miss = 10, .mispredict = 12},
};

/* An instruction cache stands in for the trace cache. */
const struct timing_config pentium_4_timing = {
    .fetch_bytes = 16,
    .instruction_cache = {.bytes = 16 * KIB, .ways = 8, .line_bytes = 64},
    .data_cache = {.bytes = 8 * KIB, .ways = 4, .line_bytes = 64},
    .second_level = {.bytes = 512 * KIB, .ways = 8, .line_bytes = 64},
    .prefetch_streams = 8,
    .instruction_tlb = {.entries = 128, .ways = 4},
    .data_tlb = {.entries = 64, .ways = 64},
    .predictor = {.entries = 4096, .history_bits = 4, .return_entries = 16},
    .cycles = {.second_level = 16, .memory = 250, .tlb_miss = 40, .mispredict = 20},
};

const struct timing_config core_2_timing = {
    .fetch_bytes = 16,
    .instruction_cache = {.bytes = 32 * KIB, .ways = 8, .line_bytes = 64},
    .data_cache = {.bytes = 32 * KIB, .ways = 8, .line_bytes = 64},
    .second_level = {.bytes = 4096 * KIB, .ways = 16, .line_bytes = 64},
    .prefetch_streams = 16,
    .instruction_tlb = {.entries = 128, .ways = 4},
    .data_tlb = {.entries = 256, .ways = 4},
    .predictor = {.entries = 2048, .history_bits = 5, .return_entries = 16},
    .cycles = {.second_level = 11, .memory = 165, .tlb_miss = 10, .mispredict = 15},
};

const struct timing_config penryn_timing = {
    .fetch_bytes = 16,
    .instruction_cache = {.bytes = 32 * KIB, .ways = 8, .line_bytes = 64},
    .data_cache = {.bytes = 32 * KIB, .ways = 8, .line_bytes = 64},
    .second_level = {.bytes = 6144 * KIB, .ways = 24, .line_bytes = 64},
    .prefetch_streams = 16,
    .instruction_tlb = {.entries = 128, .ways = 4},
    .data_tlb = {.entries = 256, .ways = 4},
    .predictor = {.entries = 2048, .history_bits = 5, .return_entries = 16},
    .cycles = {.second_level = 12, .memory = 165, .tlb_miss = 10, .mispredict = 15},
};

/* The thresholds of its load latency event, in pmu/x86/icelake_events.c, follow from `cycles`. */
const struct timing_config ice_lake_timing = {
    .fetch_bytes = 16,
    .instruction_cache = {.bytes = 32 * KIB, .ways = 8, .line_bytes = 64},
    .data_cache = {.bytes = 48 * KIB, .ways = 12, .line_bytes = 64},
    .second_level = {.bytes = 1280 * KIB, .ways = 20, .line_bytes = 64},
    .third_level = {.bytes = 12288 * KIB, .ways = 12, .line_bytes = 64},
    .prefetch_streams = 16,
    .instruction_tlb = {.entries = 128, .ways = 8},
    .data_tlb = {.entries = 64, .ways = 4},
    .second_level_tlb = {.entries = 2048, .ways = 16},
    .predictor = {.entries = 4096, .history_bits = 5, .return_entries = 32},
    .cycles = {.second_level = 9,
               .third_level = 56,
               .memory = 180,
               .tlb_miss = 7,
               .walk = 25,
               .mispredict = 17},
};

/* One second-level TLB stands in for the two that the chip has. */
const struct timing_config zen_4_timing = {
    .fetch_bytes = 32,
    .instruction_cache = {.bytes = 32 * KIB, .ways = 8, .line_bytes = 64},
    .data_cache = {.bytes = 32 * KIB, .ways = 8, .line_bytes = 64},
    .second_level = {.bytes = 1024 * KIB, .ways = 8, .line_bytes = 64},
    .third_level = {.bytes = 32768 * KIB, .ways = 16, .line_bytes = 64},
    .prefetch_streams = 16,
    .instruction_tlb = {.entries = 64, .ways = 64},
    .data_tlb = {.entries = 72, .ways = 72},
    .second_level_tlb = {.entries = 3072, .ways = 24},
    .predictor = {.entries = 8192, .history_bits = 5, .return_entries = 32},
    .cycles = {.second_level = 10,
               .third_level = 36,
               .memory = 200,
               .tlb_miss = 7,
               .walk = 25,
               .mispredict = 13},
};

/* Address bits 13:12 choose a sub-bank, and the bits above the line a set within it. */
const struct timing_config bf537_timing = {
    .fetch_bytes = 8,
    .instruction_cache = {.bytes = 16 * KIB, .ways = 4, .line_bytes = 32, .set_bits = 0x33e0},
    .data_cache =
        {.bytes = 16 * KIB, .ways = 2, .line_bytes = 32, .set_bits = 0x37e0, .has_two_banks = true},
    .cycles = {.memory = 40, .mispredict = 8, .taken_branch = 4},
};

const struct timing_config ap7000_timing = {
    .fetch_bytes = 4,
    .instruction_cache = {.bytes = 16 * KIB, .ways = 4, .line_bytes = 32},
    .data_cache = {.bytes = 16 * KIB, .ways = 4, .line_bytes = 32},
    .instruction_tlb = {.entries = 4, .ways = 4},
    .data_tlb = {.entries = 8, .ways = 8},
    .predictor = {.entries = 128, .return_entries = 4, .counts_hits = true},
    .cycles = {.memory = 20, .tlb_miss = 3, .mispredict = 4},
};

/* These two are no particular chips: a small application core, and a large microcontroller. */
const struct timing_config rv64_timing = {
    .fetch_bytes = 8,
    .instruction_cache = {.bytes = 32 * KIB, .ways = 4, .line_bytes = 64},
    .data_cache = {.bytes = 32 * KIB, .ways = 8, .line_bytes = 64},
    .second_level = {.bytes = 2048 * KIB, .ways = 16, .line_bytes = 64},
    .prefetch_streams = 8,
    .instruction_tlb = {.entries = 32, .ways = 32},
    .data_tlb = {.entries = 64, .ways = 4},
    .predictor = {.entries = 2048, .history_bits = 5, .return_entries = 16},
    .cycles = {.second_level = 20, .memory = 150, .tlb_miss = 15, .mispredict = 6},
};

const struct timing_config rv32_timing = {
    .fetch_bytes = 4,
    .instruction_cache = {.bytes = 16 * KIB, .ways = 2, .line_bytes = 32},
    .data_cache = {.bytes = 16 * KIB, .ways = 4, .line_bytes = 32},
    .second_level = {.bytes = 128 * KIB, .ways = 8, .line_bytes = 32},
    .instruction_tlb = {.entries = 16, .ways = 16},
    .data_tlb = {.entries = 16, .ways = 16},
    .predictor = {.entries = 256, .history_bits = 2, .return_entries = 4},
    .cycles = {.second_level = 8, .memory = 30, .tlb_miss = 6, .mispredict = 3},
};
