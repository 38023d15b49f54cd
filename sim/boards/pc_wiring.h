/* The PC's devices, and how their interrupts reach the CPUs. */
#ifndef SIM_BOARDS_PC_WIRING_H
#define SIM_BOARDS_PC_WIRING_H

#include "sim/boards/legacy.h"
#include "sim/devices/acpi.h"
#include "sim/devices/fw_cfg.h"
#include "sim/devices/ioapic.h"
#include "sim/devices/rtc.h"

struct pc {
    struct board_common common;
    uint32_t cpu_count;
    uint64_t pit_time; /* the latest time of any CPU that the PIT has seen */
    struct pic pic;
    struct ioapic ioapic;
    struct pit pit;
    struct uart16550 uart;
    struct fw_cfg fw_cfg;
    struct rtc rtc;
    struct acpi acpi;
    uint8_t test_bytes[4];
    struct lapic apics[]; /* one for each CPU */
};

/* The local APIC of the CPU that is calling. */
static inline struct lapic *local_apic(const struct board *board)
{
    struct pc *pc = board->state;
    return &pc->apics[board->host->cpu];
}

/* An ISA IRQ, or from 16 on an input that only the I/O APIC has. */
void pc_set_irq(const struct board *board, uint32_t irq, bool level);

/* Each passes on what has changed in one device. */
void pc_forward_pic(struct pc *pc);
void pc_forward_pit(const struct board *board);
void pc_forward_ioapic(const struct board *board);
void pc_forward_apic(const struct board *board);

/* Members of struct board_model. */
uint32_t pc_update_lines(const struct board *board);
struct pmusim_interrupt pc_acknowledge(const struct board *board, uint32_t line);
struct board_delivery pc_set_pmu_line(const struct board *board, bool raised);
void pc_catch_up(const struct board *board);
uint64_t pc_timer_deadline(const struct board *board, uint32_t wanted);
void pc_receive(void *state, uint8_t byte);
bool pc_is_listening(const void *state);
uint32_t pc_line_for_input(const void *state);

#endif
