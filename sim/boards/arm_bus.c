#include "sim/boards/arm_bus.h"

void arm_bus_reset(const struct board *board, uint32_t gic_version, uint32_t console_interrupt,
                   uint32_t pmu_interrupt)
{
    struct arm_bus *bus = board->state;
    gic_reset(&bus->gic, gic_version, board->host->cpu_count);
    pl011_reset(&bus->console);
    bus->console_interrupt = console_interrupt;
    bus->pmu_interrupt = pmu_interrupt;
}

uint32_t arm_bus_lines(const struct board *board)
{
    struct arm_bus *bus = board->state;
    uint32_t cpu = board->host->cpu;
    gic_set_input(&bus->gic, cpu, bus->console_interrupt, pl011_irq(&bus->console));
    return gic_line_of(&bus->gic, cpu, gic_signalled(&bus->gic, cpu));
}

struct pmusim_interrupt arm_bus_acknowledge(const struct board *board, uint32_t line)
{
    (void)line;
    const struct arm_bus *bus = board->state;
    board_catch_up(board);
    uint32_t interrupt = gic_signalled(&bus->gic, board->host->cpu);
    return (struct pmusim_interrupt){interrupt, interrupt == bus->pmu_interrupt};
}

/* A level is never lost: it waits at the GIC until the guest lets it through. */
struct board_delivery arm_bus_set_pmu_line(const struct board *board, bool raised)
{
    struct arm_bus *bus = board->state;
    board_catch_up(board);
    return board_deliver(gic_set_input(&bus->gic, board->host->cpu, bus->pmu_interrupt, raised));
}

/* The console. */

void arm_bus_receive(void *state, uint8_t byte)
{
    struct arm_bus *bus = state;
    pl011_receive(&bus->console, byte);
}

static uint32_t console_cpu(const struct arm_bus *bus)
{
    uint64_t targets = bus->gic.targets[bus->console_interrupt - GIC_FIRST_SPI];
    return targets != 0 ? (uint32_t)__builtin_ctzll(targets) : 0;
}

bool arm_bus_is_listening(const void *state)
{
    const struct arm_bus *bus = state;
    return pl011_awaits_interrupt(&bus->console) &&
           gic_is_open(&bus->gic, console_cpu(bus), bus->console_interrupt);
}

uint32_t arm_bus_line_for_input(const void *state)
{
    const struct arm_bus *bus = state;
    return pl011_awaits_interrupt(&bus->console) && !pl011_irq(&bus->console)
               ? gic_would_raise(&bus->gic, console_cpu(bus), bus->console_interrupt)
               : 0;
}

/* Accesses. */

void arm_bus_use_console(const struct board *board, struct board_access *access)
{
    struct arm_bus *bus = board->state;
    if (access->is_write || access->offset == PL011_DR) {
        board_use_console(board);
    } else if (pl011_read_is_poll(&bus->console, access->offset)) {
        board_poll_console(board);
    }
    if (access->is_write) {
        pl011_write(&bus->console, access->offset, (uint32_t)access->value, &board->host->console);
    } else {
        access->value = pl011_read(&bus->console, access->offset);
    }
}

void arm_bus_use_distributor(const struct board *board, struct board_access *access)
{
    struct arm_bus *bus = board->state;
    if (access->is_write) {
        gic_write_distributor(&bus->gic, board->host->cpu, access->offset, (uint32_t)access->value,
                              access->lanes);
    } else {
        access->value = gic_read_distributor(&bus->gic, board->host->cpu, access->offset);
    }
}

void arm_bus_use_interface(const struct board *board, struct board_access *access)
{
    struct arm_bus *bus = board->state;
    if (access->is_write) {
        gic_write_cpu(&bus->gic, board->host->cpu, access->offset, (uint32_t)access->value);
    } else {
        access->value = gic_read_cpu(&bus->gic, board->host->cpu, access->offset);
    }
}

/* A narrower access takes some lanes of a word, and a wider one takes two words. */
void arm_bus_transfer(const struct board *board, struct board_access *access)
{
    if (access->space != PMUSIM_SPACE_MEMORY) {
        board_dispatch(board, access);
        return;
    }
    uint32_t shift = (uint32_t)(access->address % 4 * 8);
    struct board_access low = *access;
    low.address -= access->address % 4;
    low.lanes = (access->size < 4 ? (UINT32_C(1) << 8 * access->size) - 1 : UINT32_MAX) << shift;
    struct board_access high = low;
    high.address += 4;
    high.value >>= 32;
    low.value = low.value << shift & low.lanes;

    board_dispatch(board, &low);
    if (access->size > 4 && low.result == PMUSIM_ACCESS_OK) {
        board_dispatch(board, &high);
    }
    access->value = (low.value & low.lanes) >> shift | high.value << 32;
    access->result = low.result;
}
