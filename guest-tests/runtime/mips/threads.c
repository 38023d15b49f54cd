#include "runtime/mips/threads.h"

enum { VPECONF0_ACTIVE_MASTER = 3, VPECONF0_XTC_SHIFT = 21, ARGUMENT_BYTES = 16 };

static void run_thread(void (*function)(void))
{
    function();
    write_cp0(CP0_TCHALT, 1);
}

/* In entry.S. It makes the mapping, and goes on to the function in t9. */
void mips_map_and_call(void);

void thread_start(uint32_t tc, uint32_t vpe, void (*function)(void), void *stack_end)
{
    threads_stop();
    write_cp0(CP0_MVPCONTROL, MVPCONTROL_VPC);
    thread_target(tc);
    write_target_cp0(CP0_TCBIND, vpe);
    bool is_first = (read_target_cp0(CP0_VPECONF0) & VPECONF0_ACTIVE_MASTER) == 0;
    if (is_first) {
        write_target_cp0(CP0_VPECONF0, tc << VPECONF0_XTC_SHIFT | VPECONF0_ACTIVE_MASTER);
        write_target_cp0(CP0_STATUS, 0);
        write_target_cp0(CP0_EBASE, read_cp0(CP0_EBASE));
    }
    write_target_cp0(CP0_VPECONTROL, read_target_cp0(CP0_VPECONTROL) | VPECONTROL_TE);
    write_target_cp0(CP0_TCSTATUS, TCSTATUS_A | TCSTATUS_IXMT);
    write_target_cp0(CP0_TCRESTART, KSEG0 + (uintptr_t)mips_map_and_call);
    write_target_register($t9, run_thread);
    write_target_register($a0, function);
    write_target_register($sp, (uintptr_t)stack_end - ARGUMENT_BYTES);
    write_target_cp0(CP0_TCHALT, 0);
    write_cp0(CP0_MVPCONTROL, MVPCONTROL_EVP);
}
