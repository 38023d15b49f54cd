/* A selector is the SBI's number for the event, as on QEMU. Those from 0x100 to 0xffff, for which
 * the SBI has no events, are our own. */
#include "pmu/riscv/events.h"

#include "pmu/core/event_table.h"

#define FIRST_LEVEL_MISSES (OF(FETCH_MISSES) | OF(LOAD_MISSES) | OF(STORE_MISSES))
#define SECOND_LEVEL_MISSES (OF(L2_FETCH_MISSES) | OF(L2_LOAD_MISSES) | OF(L2_STORE_MISSES))
#define PART(subevent) EXACT_WITH(0, PMUSIM_##subevent)

static const struct pmu_event events[] = {
    {0x01, "CPU_CYCLES", EXACT(OF(CYCLES)), ANY, "Cycles, except in wfi"},
    {0x02, "INSTRUCTIONS", EXACT(OF(INSTRUCTIONS)), ANY, "Instructions"},
    {0x03, "CACHE_REFERENCES", MODELLED(FIRST_LEVEL_MISSES), ANY, "Requests that reach L2"},
    {0x04, "CACHE_MISSES", MODELLED(SECOND_LEVEL_MISSES), ANY, "Requests that miss L2"},
    {0x05, "BRANCH_INSTRUCTIONS", EXACT(OF(BRANCHES)), ANY, "Branches and jumps, taken or not"},
    {0x06, "BRANCH_MISSES", MODELLED(OF(MISPREDICTS)), ANY, "Mispredicted branches and jumps"},
    {0x08, "STALLED_CYCLES_FRONTEND", MODELLED(OF(FETCH_STALLS) | OF(BRANCH_STALLS)), ANY,
     "Cycles lost to fetches and mispredicts"},
    {0x09, "STALLED_CYCLES_BACKEND", MODELLED(OF(LOAD_STALLS) | OF(STORE_STALLS)), ANY,
     "Cycles lost to loads and stores"},
    {0x0a, "REF_CPU_CYCLES", EXACT(OF(CYCLES)), ANY, "Cycles, since the clock never changes"},

    {0x101, "TAKEN_BRANCHES", EXACT(OF(TAKEN_BRANCHES)), ANY, "Taken branches, and jumps"},
    {0x102, "CALLS", EXACT(OF(CALLS)), ANY, "Jumps that link ra or t0"},
    {0x103, "RETURNS", EXACT(OF(RETURNS)), ANY, "Jumps to ra or t0 that do not link"},
    {0x104, "CONDITIONAL_BRANCHES", PART(CONDITIONAL_BRANCHES), ANY, "Branches, without jumps"},
    {0x105, "DIRECT_BRANCHES", PART(ALL_DIRECT_BRANCHES), ANY, "Branches, and jal"},
    {0x106, "INDIRECT_BRANCHES", PART(INDIRECT_BRANCHES), ANY, "jalr, other than returns"},
    {0x107, "INDIRECT_CALLS", PART(INDIRECT_CALLS), ANY, "Calls by jalr"},
    {0x108, "MULTIPLIES", EXACT(OF(MULTIPLIES)), ANY, "Integer multiplies"},
    {0x109, "DIVIDES", EXACT(OF(DIVIDES)), ANY, "Integer divides and remainders"},
    {0x10a, "FLOAT_INSTRUCTIONS", EXACT(OF(FLOAT_OPERATIONS)), ANY,
     "Instructions of F and D, their loads and stores included"},
    {0x10b, "STORE_CONDITIONALS", EXACT(OF(STORE_CONDITIONALS)), ANY, "sc, even if it fails"},
    {0x10c, "NO_OPERATIONS", EXACT(OF(NO_OPERATIONS)), ANY, "nop, compressed or not"},
    {0x10d, "DATA_REFERENCES", EXACT(OF(LOADS) | OF(STORES)), ANY, "Loads and stores"},
    {0x110, "EXCEPTIONS", EXACT(OF(EXCEPTIONS)), ANY, "Exceptions, ecall included"},
    {0x111, "INTERRUPTS", EXACT(OF(INTERRUPTS)), ANY, "Interrupts"},
    {0x112, "ECALLS", EXACT(OF(SYSTEM_CALLS)), ANY, "Exceptions that ecall raises"},
    {0x113, "MISALIGNED_ATOMICS", EXACT(OF(ALIGNMENT_FAULTS)), ANY,
     "Exceptions for a misaligned address"},
    {0x114, "TRAP_RETURNS", EXACT(OF(EXCEPTION_RETURNS)), ANY, "mret and sret"},
    {0x120, "TAKEN_MISPREDICTS", MODELLED(OF(TAKEN_MISPREDICTS)), ANY,
     "Mispredicted branches that were taken"},
    {0x121, "RETURN_MISPREDICTS", MODELLED(OF(RETURN_MISPREDICTS)), ANY, "Mispredicted returns"},
    {0x122, "INDIRECT_MISPREDICTS", MODELLED_WITH(0, PMUSIM_INDIRECT_MISPREDICTS), ANY,
     "Mispredicted jalr, other than returns"},
    {0x123, "MISPREDICT_STALLS", MODELLED(OF(BRANCH_STALLS)), ANY, "Cycles lost to mispredicts"},
    {0x130, "L1D_WRITEBACKS", MODELLED(OF(WRITEBACKS)), ANY, "Lines written back to L2"},
    {0x131, "LL_WRITEBACKS", MODELLED(OF(L2_WRITEBACKS)), ANY, "Lines written back from L2"},
    {0x132, "LL_FETCH_MISS", MODELLED(OF(L2_FETCH_MISSES)), ANY, "Fetches that miss L2"},
    {0x133, "LINE_TRANSFERS", MODELLED(OF(LINE_TRANSFERS)), ANY,
     "Misses on a line that another hart has written"},
    {0x134, "FETCH_STALLS", MODELLED(OF(FETCH_STALLS)), ANY, "Cycles lost to fetches"},
    {0x135, "LOAD_STALLS", MODELLED(OF(LOAD_STALLS)), ANY, "Cycles lost to loads"},
    {0x136, "STORE_STALLS", MODELLED(OF(STORE_STALLS)), ANY, "Cycles lost to stores"},

    {0x10000, "L1D_READ_ACCESS", EXACT(OF(LOADS)), ANY, "Loads"},
    {0x10001, "L1D_READ_MISS", MODELLED(OF(LOAD_MISSES)), ANY, "Loads that miss the data cache"},
    {0x10002, "L1D_WRITE_ACCESS", EXACT(OF(STORES)), ANY, "Stores"},
    {0x10003, "L1D_WRITE_MISS", MODELLED(OF(STORE_MISSES)), ANY, "Stores that miss the data cache"},
    {0x10008, "L1I_READ_ACCESS", MODELLED(OF(FETCHES)), ANY, "Instruction fetches"},
    {0x10009, "L1I_READ_MISS", MODELLED(OF(FETCH_MISSES)), ANY, "Instruction cache misses"},
    {0x10010, "LL_READ_ACCESS", MODELLED(OF(LOAD_MISSES)), ANY, "Loads that reach L2"},
    {0x10011, "LL_READ_MISS", MODELLED(OF(L2_LOAD_MISSES)), ANY, "Loads that miss L2"},
    {0x10012, "LL_WRITE_ACCESS", MODELLED(OF(STORE_MISSES)), ANY, "Stores that reach L2"},
    {0x10013, "LL_WRITE_MISS", MODELLED(OF(L2_STORE_MISSES)), ANY, "Stores that miss L2"},
    {0x10014, "LL_PREFETCH_ACCESS", MODELLED(OF(L2_PREFETCHES)), ANY, "Lines prefetched into L2"},
    {0x10018, "DTLB_READ_ACCESS", EXACT(OF(LOADS)), ANY, "Loads"},
    {0x10019, "DTLB_READ_MISS", MODELLED(OF(DTLB_LOAD_MISSES)), ANY, "Loads that miss the TLB"},
    {0x1001a, "DTLB_WRITE_ACCESS", EXACT(OF(STORES)), ANY, "Stores"},
    {0x1001b, "DTLB_WRITE_MISS", MODELLED(OF(DTLB_STORE_MISSES)), ANY, "Stores that miss the TLB"},
    {0x10020, "ITLB_READ_ACCESS", MODELLED(OF(FETCHES)), ANY, "Instruction fetches"},
    {0x10021, "ITLB_READ_MISS", MODELLED(OF(ITLB_MISSES)), ANY, "Fetches that miss the TLB"},
    {0x10028, "BPU_READ_ACCESS", EXACT(OF(BRANCHES)), ANY, "Branches and jumps, taken or not"},
    {0x10029, "BPU_READ_MISS", MODELLED(OF(MISPREDICTS)), ANY, "Mispredicted branches and jumps"},
};

const struct pmu_model riscv_events = {.events = events, .event_count = PMU_LENGTH(events)};
