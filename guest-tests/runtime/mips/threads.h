/* The MT extension: thread contexts (TCs), and the two virtual processors (VPEs) that run them. */
#ifndef RUNTIME_MIPS_THREADS_H
#define RUNTIME_MIPS_THREADS_H

#include "runtime/mips/mips.h"

/* clang-format off */
#define CP0_MVPCONTROL $0, 1
#define CP0_MVPCONF0 $0, 2
#define CP0_VPECONTROL $1, 1
#define CP0_VPECONF0 $1, 2
#define CP0_YQMASK $1, 4
#define CP0_TCSTATUS $2, 1
#define CP0_TCBIND $2, 2
#define CP0_TCRESTART $2, 3
#define CP0_TCHALT $2, 4
#define CP0_TCSCHEFBACK $2, 7
/* clang-format on */

enum { MVPCONTROL_EVP = 1, MVPCONTROL_VPC = 2, VPECONTROL_TARGET = 0xff, VPECONTROL_TE = 1 << 15 };
enum { TCSTATUS_IXMT = 1 << 10, TCSTATUS_A = 1 << 13, TCSTATUS_DA = 1 << 15 };
enum { TCSTATUS_BLOCKED = 3 << 23 };
enum { QUALIFIER_TIMER = 1 << 5, YIELD_TO_OTHERS = -1 };

#define MT(instruction) ".set push; .set mt; " instruction "; ehb; .set pop"

/* These reach the TC that thread_target has named. */
#define read_target(instruction, ...)                              \
    __extension__({                                                \
        uint32_t target_value;                                     \
        __asm__ volatile(MT(instruction " %0, " TEXT(__VA_ARGS__)) \
                         : "=r"(target_value)                      \
                         :                                         \
                         : "memory");                              \
        target_value;                                              \
    })
#define read_target_cp0(...) read_target("mftc0", __VA_ARGS__)
#define read_target_register(name) read_target("mftgpr", name)
#define write_target_cp0(name, value) \
    __asm__ volatile(MT("mttc0 %0, " TEXT(name)) : : "r"((uint32_t)(value)) : "memory")
#define write_target_register(name, value) \
    __asm__ volatile(MT("mttgpr %0, " TEXT(name)) : : "r"((uint32_t)(value)) : "memory")

static inline void thread_target(uint32_t tc)
{
    write_cp0(CP0_VPECONTROL, (read_cp0(CP0_VPECONTROL) & ~(uint32_t)VPECONTROL_TARGET) | tc);
}

/* Stops all other TCs, and returns whether they were allowed to run. */
static inline bool threads_stop(void)
{
    uint32_t control = 0;
    __asm__ volatile(MT("dvpe %0") : "=r"(control) : : "memory");
    return (control & MVPCONTROL_EVP) != 0;
}

static inline void threads_allow(void)
{
    __asm__ volatile(MT("evpe") : : : "memory");
}

static inline uint32_t thread_yield(int32_t request)
{
    uint32_t qualifiers = 0;
    __asm__ volatile(MT("yield %0, %1") : "=r"(qualifiers) : "r"(request) : "memory");
    return qualifiers;
}

/* From TC 0: has another TC call a function in kernel mode, and halt if that returns. The TC takes
 * no interrupts. VPE 1 is given the mapping and the handlers of VPE 0. */
void thread_start(uint32_t tc, uint32_t vpe, void (*function)(void), void *stack_end);

#endif
