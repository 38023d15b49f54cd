/* A chip's caches, TLBs and branch predictor, as its machine's row describes them. A part that is
 * left zero does not exist. Line sizes and the numbers of sets are powers of two. */
#ifndef CPU_TIMING_CONFIG_H
#define CPU_TIMING_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

struct cache_config {
    uint32_t bytes; /* of each bank */
    uint32_t ways;
    uint32_t line_bytes;

    /* The address bits that choose the set, in one or two runs. By default, those above the line.
     */
    uint32_t set_bits;
    bool has_two_banks; /* the core says which one an access goes to */
};

/* Pages are 4 KiB. */
struct tlb_config {
    uint32_t entries;
    uint32_t ways;
};

struct predictor_config {
    uint32_t entries;        /* a power of two; with none, prediction is static */
    uint32_t history_bits;   /* at most 5 */
    uint32_t return_entries; /* a power of two */
    bool counts_hits; /* PMUSIM_TARGET_BUFFER_HITS, which costs time and which few chips have */
};

enum { TIMING_MAX_STREAMS = 16, TIMING_MAX_RETURNS = 32 };

struct timing_config {
    uint32_t fetch_bytes; /* a power of two, and no more than a line */
    struct cache_config instruction_cache;
    struct cache_config data_cache;
    struct cache_config second_level;
    struct cache_config third_level;
    uint32_t prefetch_streams; /* into the second level; a power of two */
    struct tlb_config instruction_tlb;
    struct tlb_config data_tlb;
    struct tlb_config second_level_tlb; /* behind both of those */
    struct predictor_config predictor;

    /* What each costs, beyond its instruction's one cycle. */
    struct {
        uint32_t second_level; /* a first-level miss, if there is a second level */
        uint32_t third_level;  /* a second-level miss, if there is a third level */
        uint32_t memory;       /* a miss in the last level, or an uncached access */
        uint32_t tlb_miss;
        uint32_t walk; /* a miss in the second-level TLB */
        uint32_t mispredict;
        uint32_t taken_branch; /* that is not mispredicted */
    } cycles;
};

#endif
