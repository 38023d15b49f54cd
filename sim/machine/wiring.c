/* The callbacks through which the core, the PMU and the board reach each other. */
#include "loader/boot/linux.h"
#include "sim/machine/machine.h"

#include <inttypes.h>

static void warn_of_absence(struct pmusim *machine, enum pmusim_space space, uint64_t address)
{
    const struct pmusim_log log = {&machine->absences, warnings_add};
    if (space == PMUSIM_SPACE_MEMORY) {
        pmusim_warn(&log, PMUSIM_WARNING_GUEST,
                    "the guest used the physical page 0x%" PRIx64 ", which has no RAM or device",
                    address & ~(uint64_t)0xfff);
    } else if (space == PMUSIM_SPACE_REGISTER && machine->ignore_msrs) {
        pmusim_warn(&log, PMUSIM_WARNING_GUEST, "machine %s has no %s 0x%" PRIx64 "; ignored",
                    machine->type->name, machine->type->platform->register_name, address);
    }
}

static enum pmusim_access bus_read(void *context, enum pmusim_space space, uint64_t address,
                                   uint32_t size, uint64_t *value)
{
    struct pmusim *machine = context;
    enum pmusim_access access = pmu_read(machine->pmu, space, address, value);
    if (access == PMUSIM_ACCESS_ABSENT && space != PMUSIM_SPACE_COUNTER) {
        access = machine->board->read(machine->board_state, machine_board_host(machine), space,
                                      address, size, value);
    }
    if (access != PMUSIM_ACCESS_ABSENT) {
        return access;
    }
    warn_of_absence(machine, space, address);
    bool is_register = space == PMUSIM_SPACE_REGISTER;
    *value = is_register ? 0 : UINT64_MAX >> (64 - 8 * size);
    return is_register && machine->ignore_msrs ? PMUSIM_ACCESS_OK : PMUSIM_ACCESS_ABSENT;
}

static enum pmusim_access bus_probe(void *context, uint64_t address, uint64_t value)
{
    struct pmusim *machine = context;
    enum pmusim_access access = pmu_probe(machine->pmu, address, value);
    if (access == PMUSIM_ACCESS_ABSENT) {
        access = machine->board->probe(machine->board_state, address, value);
    }
    return access == PMUSIM_ACCESS_ABSENT && machine->ignore_msrs ? PMUSIM_ACCESS_OK : access;
}

static void take_exit(void *context, uint32_t code)
{
    struct pmusim *machine = context;
    if (!machine->state.has_exited) {
        machine->state.has_exited = true;
        machine->state.exit_code = code;
    }
}

static void take_reset(void *context)
{
    struct pmusim *machine = context;
    bool is_linux = image_is_linux(machine->image);
    if (is_linux && !linux_has_panicked(machine->image, &machine->bus.ram)) {
        take_exit(machine, 0);
        return;
    }
    machine->state.has_crashed = true;
    pmusim_fail(&machine->core->crash,
                is_linux ? "the kernel has panicked" : "the guest has reset the machine");
}

static void serve_host_request(struct pmusim *machine, uint64_t request, uint64_t value)
{
    const struct pmusim_console *console = &machine->board_host.console;
    if (request == PMUSIM_HOST_OUTPUT) {
        console->write(console->context, (uint8_t)value);
    } else {
        take_exit(machine, (uint32_t)value);
    }
}

static void bus_write(void *context, enum pmusim_space space, uint64_t address, uint32_t size,
                      uint64_t value)
{
    struct pmusim *machine = context;
    if (space == PMUSIM_SPACE_HOST) {
        serve_host_request(machine, address, value);
    } else if (space == PMUSIM_SPACE_PORT && address == PMUSIM_LINK_PORT &&
               machine->link.exchange != NULL) {
        machine_serve_link(machine, (uint32_t)value);
    } else if (pmu_write(machine->pmu, space, address, value) == PMUSIM_ACCESS_ABSENT &&
               machine->board->write(machine->board_state, machine_board_host(machine), space,
                                     address, size, value) == PMUSIM_ACCESS_ABSENT) {
        warn_of_absence(machine, space, address);
    }
}

static struct pmusim_interrupt bus_acknowledge(void *context, uint32_t line)
{
    struct pmusim *machine = context;
    struct pmusim_interrupt interrupt =
        machine->board->acknowledge(machine->board_state, machine_board_host(machine), line);
    machine->state.pmu_interrupts += interrupt.from_pmu;
    return interrupt;
}

static bool bus_branch(void *context, const struct pmusim_branch *branch)
{
    const struct pmusim *machine = context;
    return pmu_branch(machine->pmu, branch);
}

static void bus_debug_trap(void *context)
{
    const struct pmusim *machine = context;
    pmu_debug_trap(machine->pmu);
}

static uint64_t bus_now(void *context)
{
    return machine_now(context);
}

static void raise_pmu_line(struct pmusim *machine)
{
    struct board_delivery delivery =
        machine->board->set_pmu_line(machine->board_state, machine_board_host(machine), true);
    machine_tell_pmu(machine, &(struct pmusim_pmu_record){.action = delivery.action,
                                                          .value = pmu_holds_line(machine->pmu),
                                                          .cause = delivery.cause,
                                                          .remedy = delivery.remedy});
}

void machine_end_skids(struct pmusim *machine, uint64_t retired)
{
    while (skid_take(&machine->state.skid, retired)) {
        raise_pmu_line(machine);
    }
}

static void set_pmu_line(void *context, bool raised)
{
    struct pmusim *machine = context;
    struct skid *skid = &machine->state.skid;
    if (!raised) {
        skid->count = 0;
        machine->board->set_pmu_line(machine->board_state, machine_board_host(machine), false);
    } else if (skid->most == 0) {
        raise_pmu_line(machine);
    } else if (!skid_add(skid, machine_total(machine, PMUSIM_INSTRUCTIONS))) {
        machine_tell_pmu(machine,
                         &(struct pmusim_pmu_record){.action = PMUSIM_PMU_INTERRUPT_MERGED});
    }
}

static void take_pmu_record(void *context, const struct pmusim_pmu_record *record)
{
    struct pmusim *machine = context;
    machine->state.overflows += record->action == PMUSIM_PMU_OVERFLOW;
    machine_tell_pmu(machine, record);
}

static bool read_for_pmu(void *context, uint64_t address, void *bytes, size_t size)
{
    return pmusim_read_virtual(context, address, bytes, size);
}

static bool write_for_pmu(void *context, uint64_t address, const void *bytes, size_t size)
{
    const struct pmusim *machine = context;
    return machine->core->ops->write_virtual(machine->core, address, bytes, size);
}

static uint8_t *map_for_pmu(void *context, uint64_t address, size_t size)
{
    const struct pmusim *machine = context;
    return machine->core->ops->map_virtual(machine->core, address, size);
}

static uint64_t pc_for_pmu(void *context)
{
    return pmusim_pc(context);
}

static uint64_t read_register_for_pmu(void *context, uint32_t number)
{
    const struct pmusim *machine = context;
    return machine->core->ops->read_register(machine->core, number);
}

static void discard_output(void *context, uint8_t byte)
{
    (void)context;
    (void)byte;
}

static int32_t have_no_input(void *context, bool idle)
{
    (void)context;
    (void)idle;
    return PMUSIM_INPUT_END;
}

static void write_console(void *context, uint8_t byte)
{
    struct pmusim *machine = context;
    machine->console.write(machine->console.context, byte);
    machine_tell_output(machine, byte);
}

static int32_t read_console(void *context, bool idle)
{
    struct pmusim *machine = context;
    int32_t answer = machine->console.read(machine->console.context, idle);
    machine_tell_input(machine, idle, answer);
    return answer;
}

void machine_wire(struct pmusim *machine, const struct pmusim_console *console)
{
    machine->console = (struct pmusim_console){
        .context = console->context,
        .write = console->write != NULL ? console->write : discard_output,
        .read = console->read != NULL ? console->read : have_no_input,
    };
    machine->bus = (struct pmusim_bus){
        .context = machine,
        .ram = machine->bus.ram,
        .read = bus_read,
        .probe = bus_probe,
        .write = bus_write,
        .acknowledge = bus_acknowledge,
        .branch = bus_branch,
        .debug_trap = bus_debug_trap,
        .now = bus_now,
    };
    machine->pmu_host = (struct pmu_host){
        .context = machine,
        .log = machine->log,
        .set_line = set_pmu_line,
        .record = take_pmu_record,
        .read_virtual = read_for_pmu,
        .write_virtual = write_for_pmu,
        .map_virtual = map_for_pmu,
        .pc = pc_for_pmu,
        .read_register = read_register_for_pmu,
    };
    machine->board_host = (struct board_host){
        .context = machine,
        .clock_hz = machine->type->platform->clock_hz,
        .ram_size = machine->bus.ram.banks[0].size,
        .console = {machine, write_console, read_console},
        .log = machine->log,
        .exit = take_exit,
        .reset = take_reset,
    };
}
