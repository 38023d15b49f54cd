/* Shorthand for the x86 chips' tables of events and registers. */
#ifndef PMU_X86_TABLES_H
#define PMU_X86_TABLES_H

#include "pmu/core/event_table.h"

#define DATA_MISSES (OF(LOAD_MISSES) | OF(STORE_MISSES))
#define DTLB_MISSES (OF(DTLB_LOAD_MISSES) | OF(DTLB_STORE_MISSES))
#define L2_REQUESTS (OF(FETCH_MISSES) | DATA_MISSES)
#define L2_MISSES (OF(L2_FETCH_MISSES) | OF(L2_LOAD_MISSES) | OF(L2_STORE_MISSES))
#define L2_DATA_MISSES (OF(L2_LOAD_MISSES) | OF(L2_STORE_MISSES))
#define STALLS (OF(BRANCH_STALLS) | OF(FETCH_STALLS) | OF(LOAD_STALLS) | OF(STORE_STALLS))
#define L2_FILLS (L2_MISSES | OF(L2_PREFETCHES))
#define CONDITIONAL_MISPREDICTS                                          \
    MODELLED_WITH(OF(MISPREDICTS), PMU_MINUS, PMUSIM_RETURN_MISPREDICTS, \
                  PMUSIM_INDIRECT_MISPREDICTS)

#define MSR PMUSIM_SPACE_REGISTER
#define RDPMC PMUSIM_SPACE_COUNTER

/* The Pentium M has these, and Core 2 keeps them. */
/* clang-format off */
#define BRANCH_EXECUTION_EVENTS                                                                    \
    {0x88, "BR_INST_EXEC", EXACT(OF(BRANCHES)), ANY, "Branches; none is executed in vain"},        \
    {0x89, "BR_MISSP_EXEC", MODELLED(OF(MISPREDICTS)), ANY, "Mispredicted branches"},              \
    {0x8A, "BR_BAC_MISSP_EXEC", NOT_MODELLED, ANY, "Branches mispredicted by the decoder"},        \
    {0x8B, "BR_CND_EXEC", EXACT_WITH(0, PMUSIM_CONDITIONAL_BRANCHES), ANY,                         \
     "Conditional branches"},                                                                      \
    {0x8C, "BR_CND_MISSP_EXEC", CONDITIONAL_MISPREDICTS, ANY,                                      \
     "Mispredicted conditional branches"},                                                         \
    {0x8D, "BR_IND_EXEC", EXACT_WITH(0, PMUSIM_INDIRECT_BRANCHES), ANY,                            \
     "Indirect jumps and calls"},                                                                  \
    {0x8E, "BR_IND_MISSP_EXEC", MODELLED_WITH(0, PMUSIM_INDIRECT_MISPREDICTS), ANY,                \
     "Mispredicted indirect jumps and calls"},                                                     \
    {0x8F, "BR_RET_EXEC", EXACT(OF(RETURNS)), ANY, "Returns"},                                     \
    {0x90, "BR_RET_MISSP_EXEC", MODELLED(OF(RETURN_MISPREDICTS)), ANY,                             \
     "Mispredicted returns"},                                                                      \
    {0x91, "BR_RET_BAC_MISSP_EXEC", NOT_MODELLED, ANY, "Returns mispredicted by the decoder"},     \
    {0x92, "BR_CALL_EXEC", EXACT(OF(CALLS)), ANY, "Calls"},                                        \
    {0x93, "BR_CALL_MISSP_EXEC", MODELLED_WITH(0, PMUSIM_INDIRECT_CALL_MISPREDICTS), ANY,          \
     "Mispredicted calls"},                                                                        \
    {0x94, "BR_IND_CALL_EXEC", EXACT_WITH(0, PMUSIM_INDIRECT_CALLS), ANY, "Indirect calls"}

/* Core 2 and NetBurst sort branches by the same four mask bits. CODE turns those into a code. */
#define BRANCH_OUTCOME_EVENTS(CODE, name)                                                          \
    {CODE(0x1), name ".PRED_NOT_TAKEN", MODELLED_WITH(OF(BRANCHES) | OF(TAKEN_MISPREDICTS),        \
     PMU_MINUS, PMUSIM_TAKEN_BRANCHES, PMUSIM_MISPREDICTS), ANY,                                   \
     "Branches not taken, as predicted"},                                                          \
    {CODE(0x2), name ".MISPRED_NOT_TAKEN", MODELLED_WITH(OF(MISPREDICTS), PMU_MINUS,               \
     PMUSIM_TAKEN_MISPREDICTS), ANY, "Mispredicted branches not taken"},                           \
    {CODE(0x3), name ".NOT_TAKEN", EXACT_WITH(OF(BRANCHES), PMU_MINUS, PMUSIM_TAKEN_BRANCHES),     \
     ANY, "Branches not taken"},                                                                   \
    {CODE(0x4), name ".PRED_TAKEN", MODELLED_WITH(OF(TAKEN_BRANCHES), PMU_MINUS,                   \
     PMUSIM_TAKEN_MISPREDICTS), ANY, "Branches taken, as predicted"},                              \
    {CODE(0x5), name ".PRED", MODELLED_WITH(OF(BRANCHES), PMU_MINUS, PMUSIM_MISPREDICTS), ANY,     \
     "Branches that went as predicted"},                                                           \
    {CODE(0x8), name ".MISPRED_TAKEN", MODELLED(OF(TAKEN_MISPREDICTS)), ANY,                       \
     "Mispredicted taken branches"},                                                               \
    {CODE(0xA), name ".MISPRED", MODELLED(OF(MISPREDICTS)), ANY, "Mispredicted branches"},         \
    {CODE(0xC), name ".TAKEN", EXACT(OF(TAKEN_BRANCHES)), ANY, "Taken branches"},                  \
    {CODE(0xF), name ".ALL", EXACT(OF(BRANCHES)), ANY, "Branches"}
/* clang-format on */

#endif
