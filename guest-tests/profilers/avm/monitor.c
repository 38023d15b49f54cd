/* Samples the way that AVM does on a MIPS MT core: a spare thread wakes from a yield, halts each of
 * the others in turn, and reads its registers. It sees code that runs with interrupts masked. */
#include "profilers/avm/perform.h"
#include "profilers/avm/recorder.h"
#include "profilers/avm/sampler.h"
#include "runtime/mips/threads.h"

static _Alignas(8) uint8_t stacks[2][4096];

/* The monitor's signal is the timer of its own VPE. */
static void wake_after(uint32_t clocks)
{
    thread_target(MONITOR_TC);
    write_target_cp0(CP0_COMPARE, clock_read() + clocks);
}

static void sample(uint32_t tc)
{
    thread_target(tc);
    write_target_cp0(CP0_TCHALT, 1);
    uint32_t status = read_target_cp0(CP0_TCSTATUS);
    if ((status & TCSTATUS_BLOCKED) == 0) {
        struct machine_frame frame = {.epc = read_target_cp0(CP0_TCRESTART),
                                      .status = read_target_cp0(CP0_STATUS)};
        frame.registers[REGISTER_SP] = read_target_register($sp);
        frame.registers[REGISTER_FP] = read_target_register($fp);
        frame.registers[REGISTER_RA] = read_target_register($ra);
        recorder_sample(
            &(struct trap){.kind = TRAP_TIMER,
                           .user = (frame.status & (STATUS_USER | STATUS_EXL)) == STATUS_USER,
                           .pc = frame.epc,
                           .sp = frame.registers[REGISTER_SP],
                           .frame = &frame},
            tc);
    }
    write_target_cp0(CP0_TCHALT, 0);
}

static void monitor_main(void)
{
    write_cp0(CP0_YQMASK, QUALIFIER_TIMER);
    for (;;) {
        thread_yield(QUALIFIER_TIMER);
        threads_stop();
        sample(0);
        sample(FIRMWARE_TC);
        perform_tick();
        sampler_update();
        threads_allow();
    }
}

void monitor_start(void (*firmware)(void))
{
    static const struct monitor monitor = {wake_after, threads_stop, threads_allow};
    uint32_t masks = port_mask_all();
    thread_start(FIRMWARE_TC, 1, firmware, stacks[0] + sizeof stacks[0]);
    thread_start(MONITOR_TC, 1, monitor_main, stacks[1] + sizeof stacks[1]);
    sampler_monitor = &monitor;
    port_restore_all(masks);
}
