/* Each IRQ goes both to the I/O APIC and to the 8259s, whose output is LINT0 of the first CPU's
 * local APIC. Those inputs see edges, so each change is passed on at once. */
#include "sim/boards/pc_wiring.h"

#include "cpu/core/core.h"
#include "sim/devices/apic_bus.h"
#include "sim/devices/cycles.h"

enum { ISA_IRQS = 16 };

static uint32_t pin_of(uint32_t irq)
{
    return irq == IRQ_PIT ? ACPI_PIT_PIN : irq;
}

static void send(const struct board *board, const struct lapic *sender, struct apic_message message)
{
    struct pc *pc = board->state;
    const struct board_host *host = board->host;
    struct apic_orders orders =
        apic_bus_send(pc->apics, pc->cpu_count, sender, message, &host->log);
    for (uint64_t rest = orders.init | orders.start_up; rest != 0; rest &= rest - 1) {
        uint32_t cpu = (uint32_t)__builtin_ctzll(rest);
        if (orders.init != 0) {
            host->stop_cpu(host->context, cpu);
        } else if (!host->is_cpu_on(host->context, cpu)) {
            host->start_cpu(host->context, cpu,
                            &(struct core_start){.entry = orders.entry, .is_secondary = true});
        }
    }
}

void pc_forward_ioapic(const struct board *board)
{
    struct pc *pc = board->state;
    for (uint32_t *pins = &pc->ioapic.requests; *pins != 0; *pins &= *pins - 1) {
        send(board, NULL, ioapic_message(&pc->ioapic, (uint32_t)__builtin_ctz(*pins)));
    }
}

void pc_forward_apic(const struct board *board)
{
    struct pc *pc = board->state;
    struct lapic *apic = local_apic(board);
    if (apic->has_sent) {
        apic->has_sent = false;
        send(board, apic, apic->sent);
    }
    if (apic->ended_vector != 0) {
        ioapic_end_interrupt(&pc->ioapic, apic->ended_vector);
        apic->ended_vector = 0;
        pc_forward_ioapic(board);
    }
}

void pc_forward_pic(struct pc *pc)
{
    lapic_set_lint0(&pc->apics[0], pc->pic.output);
}

void pc_set_irq(const struct board *board, uint32_t irq, bool level)
{
    struct pc *pc = board->state;
    if (irq < ISA_IRQS) {
        pic_set_irq(&pc->pic, irq, level);
        pc_forward_pic(pc);
    }
    ioapic_set_pin(&pc->ioapic, pin_of(irq), level);
    pc_forward_ioapic(board);
}

void pc_forward_pit(const struct board *board)
{
    struct pc *pc = board->state;
    pc->pit_time = board->host->now > pc->pit_time ? board->host->now : pc->pit_time;
    if (pit_catch_up(&pc->pit, pc->pit_time)) {
        pc_set_irq(board, IRQ_PIT, true);
        pc_set_irq(board, IRQ_PIT, false);
    }
}

static void forward_uart(const struct board *board)
{
    struct pc *pc = board->state;
    if (pc->uart.irq_rose) {
        pc->uart.irq_rose = false;
        pc_set_irq(board, IRQ_UART, false);
    }
    if (pc->uart.irq != ((pc->ioapic.levels >> IRQ_UART & 1) != 0)) {
        pc_set_irq(board, IRQ_UART, pc->uart.irq);
    }
}

uint32_t pc_update_lines(const struct board *board)
{
    forward_uart(board);
    return lapic_lines(local_apic(board));
}

/* The CPU's lines that an edge on this IRQ would raise. */
static uint32_t lines_for_irq(const struct pc *pc, uint32_t cpu, uint32_t irq)
{
    uint32_t lines = 0;
    if (cpu == 0 && pic_would_raise_output(&pc->pic, irq)) {
        lines = lapic_line_for(&pc->apics[0], LVT_LINT0);
    }
    if (ioapic_would_send(&pc->ioapic, pin_of(irq))) {
        lines |= apic_bus_line_for(pc->apics, pc->cpu_count, cpu,
                                   ioapic_message(&pc->ioapic, pin_of(irq)));
    }
    return lines;
}

void pc_catch_up(const struct board *board)
{
    lapic_catch_up(local_apic(board), board->host->now);
    pc_forward_pit(board);
}

uint64_t pc_timer_deadline(const struct board *board, uint32_t wanted)
{
    const struct pc *pc = board->state;
    uint64_t deadline = BOARD_NEVER;
    if (pc->pit.next_irq != CYCLES_NEVER &&
        (lines_for_irq(pc, board->host->cpu, IRQ_PIT) & wanted)) {
        deadline = pc->pit.next_irq;
    }
    if (local_apic(board)->timer_expiry < deadline &&
        (lapic_line_for(local_apic(board), LVT_TIMER) & wanted)) {
        deadline = local_apic(board)->timer_expiry;
    }
    return deadline;
}

void pc_receive(void *state, uint8_t byte)
{
    struct pc *pc = state;
    uart_receive(&pc->uart, byte);
}

/* Priorities play no part here: a fast timer's handler must not keep restarting the wait. */
bool pc_is_listening(const void *state)
{
    const struct pc *pc = state;
    return uart_awaits_interrupt(&pc->uart) &&
           (!ioapic_is_masked(&pc->ioapic, IRQ_UART) ||
            (!pic_is_masked(&pc->pic, IRQ_UART) && !lapic_lint0_is_masked(&pc->apics[0])));
}

uint32_t pc_line_for_input(const void *state)
{
    const struct pc *pc = state;
    bool would_rise = uart_awaits_interrupt(&pc->uart) && !pc->uart.irq;
    uint32_t lines = 0;
    for (uint32_t cpu = 0; would_rise && cpu < pc->cpu_count && lines == 0; cpu++) {
        lines = lines_for_irq(pc, cpu, IRQ_UART);
    }
    return lines;
}

struct pmusim_interrupt pc_acknowledge(const struct board *board, uint32_t line)
{
    struct pc *pc = board->state;
    board_catch_up(board);
    if (line != PMUSIM_LINE_IRQ || !lapic_passes_extint(local_apic(board))) {
        return lapic_acknowledge(local_apic(board), line);
    }
    struct pmusim_interrupt interrupt = {.vector = pic_acknowledge(&pc->pic)};
    pc_forward_pic(pc);
    return interrupt;
}

struct board_delivery pc_set_pmu_line(const struct board *board, bool raised)
{
    if (!raised) {
        return board_deliver(false);
    }
    board_catch_up(board);
    enum lapic_outcome outcome =
        lapic_signal(local_apic(board), board->host->is_extended_pmu ? LVT_EXTENDED : LVT_PC);
    return outcome > LAPIC_MERGED ? (struct board_delivery){PMUSIM_PMU_INTERRUPT_DROPPED}
                                  : board_deliver(outcome == LAPIC_MERGED);
}
