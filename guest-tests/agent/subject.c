/* A Linux program for the tests of another architecture than the host's. It has two loops of two
 * instructions, which take 3 * TURNS and TURNS turns. As process 1, it only switches off. */
#include "agent/linux.h"

#ifdef __arm__
enum { SYS_reboot = 88, SYS_getpid = 20 };
#else
enum { SYS_reboot = 142, SYS_getpid = 172 };
#endif

void agent_main(void);

static inline __attribute__((always_inline)) void spin(uintptr_t turns)
{
    do {
        __asm__ volatile("" : "+r"(turns));
    } while (--turns != 0);
}

static __attribute__((noinline)) void three_parts(uintptr_t turns)
{
    spin(3 * turns);
}

static __attribute__((noinline)) void one_part(uintptr_t turns)
{
    spin(turns);
}

void agent_main(void)
{
    static const volatile uintptr_t turns = TURNS;
    if (CALL(getpid, 0) == 1) {
        CALL(reboot, 0xfee1dead, 0x28121969, 0x4321fedc);
    }
    three_parts(turns);
    one_part(turns);
    CALL(exit, 0);
}
