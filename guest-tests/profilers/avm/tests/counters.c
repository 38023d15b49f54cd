/* The file `perform`. */
#include "kernel/kernel.h"
#include "kernel/port.h"
#include "profilers/avm/front_end.h"
#include "profilers/avm/perform.h"
#include "profilers/avm/tests/session.h"
#include "runtime/tap.h"

static void spin(uint32_t milliseconds)
{
    for (uint32_t start = kernel_ticks; kernel_ticks - start < milliseconds;) {
    }
}

static void check_choosing(void)
{
    const struct chip_event *instructions = &chip.events[1];
    type("echo cpu 0 set 1 %u > perform", instructions->code);
    tap_check(perform_fixed_event(1) == instructions, "set chooses an event");
    type("echo set 1 255 > perform");
    type("echo set 1 %u core 1 > perform", chip.events[0].code);
    type("echo reset 1 %u > perform", chip.events[0].code);
    tap_check(perform_fixed_event(1) == instructions, "a command that is refused changes nothing");

    type("echo start simple > perform");
    spin(2);
    type("echo stop > perform");
    struct perform_total total = perform_total(instructions);
    tap_between(total.count, total.clocks * CYCLES_PER_CLOCK - 1000,
                total.clocks * CYCLES_PER_CLOCK + 1000,
                "a busy core retires an instruction in each cycle");
    tap_equal(perform_total(&chip.events[2]).clocks, 0, "simple counts only the chosen events");
    if (chip.has_levels) {
        type("echo mode 1 start simple > perform");
        spin(4);
        type("echo stop > perform");
        total = perform_total(instructions);
        tap_between(total.count, 1, total.clocks * CYCLES_PER_CLOCK / 2,
                    "mode 1 counts user mode alone");
        type("echo mode 0 > perform");
    }
}

static void check_rotation(void)
{
    type("echo code > action");
    type("echo start > perform");
    spin(10);
    recorder_stop();
    type("echo stop > perform");
    bool all_had_turns = true;
    for (const struct chip_event *event = chip.events; event->name != NULL; event++) {
        all_had_turns &= perform_total(event).clocks != 0;
    }
    tap_check(all_had_turns, "start gives every event a turn");
    const struct trace_record *last = recorder_at(recorder_count() - 1);
    tap_check(last->total_access == 0 && last->total_activate == 0, "samples then hold no counts");

    struct perform_total total = perform_total(&chip.events[0]);
    tap_between(total.clocks, 1, 5000 * CLOCK_MEGAHERTZ,
                "cycles were counted for part of the time");
    uint32_t megahertz = 0;
    const char *rate = after(type("cat performlist"), "\ncycles ");
    for (; *rate != '.'; rate++) {
        megahertz = *rate != ' ' ? megahertz * 10 + (uint32_t)(*rate - '0') : 0;
    }
    tap_between(megahertz, CLOCK_MEGAHERTZ * CYCLES_PER_CLOCK * 99 / 100,
                CLOCK_MEGAHERTZ * CYCLES_PER_CLOCK * 101 / 100,
                "and their rate is scaled up to the core's clock");
    const char *ratios = type("cat perform");
    tap_check(after(ratios, "instructions per cycle    1.00") != NULL ||
                  after(ratios, "instructions per cycle    0.99") != NULL,
              "perform gives ratios");

    type("echo start > perform");
    task_sleep(101);
    tap_between(perform_total(&chip.events[0]).clocks, 100000 * CLOCK_MEGAHERTZ,
                100100 * CLOCK_MEGAHERTZ, "without samples, a turn takes 100 ms");
}

void run_checks(void)
{
    front_end_start(PROFILE_DIRECTORY);
    check_choosing();
    check_rotation();
}
