/* The callbacks through which a CPU's core, its PMU and the board reach each other. */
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
                    machine->type->name, machine->type->architecture->register_name, address);
    }
}

static void tell_fault(struct cpu *cpu, enum pmusim_pmu_action action, uint64_t address,
                       uint64_t value, const char *cause)
{
    const struct pmusim *machine = cpu->machine;
    const char *name = pmu_register_name(cpu->pmu, address);
    if (name == NULL) {
        name = board_register_name(machine->board, machine->board_state, &cpu->board_host,
                                   PMUSIM_SPACE_REGISTER, address);
    }
    machine_tell_pmu(
        cpu,
        &(struct pmusim_pmu_record){
            .action = action, .address = address, .value = value, .name = name, .cause = cause});
}

static void bus_refuse(void *context, uint64_t address, uint64_t value, const char *cause)
{
    tell_fault(context, PMUSIM_PMU_WRITE_FAULT, address, value, cause);
}

static const char no_register[] = "this machine has no such register";

static enum pmusim_access bus_read(void *context, enum pmusim_space space, uint64_t address,
                                   uint32_t size, uint64_t *value)
{
    struct cpu *cpu = context;
    struct pmusim *machine = cpu->machine;
    enum pmusim_access access = pmu_read(cpu->pmu, space, address, value);
    if (access == PMUSIM_ACCESS_ABSENT && space != PMUSIM_SPACE_COUNTER) {
        access = board_read(machine->board, machine->board_state, cpu_board_host(cpu), space,
                            address, size, value);
    }
    bool is_register = space == PMUSIM_SPACE_REGISTER;
    if (access == PMUSIM_ACCESS_ABSENT) {
        warn_of_absence(machine, space, address);
        *value = is_register ? 0 : UINT64_MAX >> (64 - 8 * size);
        access = is_register && machine->ignore_msrs ? PMUSIM_ACCESS_OK : PMUSIM_ACCESS_ABSENT;
    }
    if (is_register && access != PMUSIM_ACCESS_OK) {
        tell_fault(cpu, PMUSIM_PMU_READ_FAULT, address, 0,
                   access == PMUSIM_ACCESS_ABSENT ? no_register : "it cannot be read");
    }
    return access;
}

static enum pmusim_access bus_probe(void *context, uint64_t address, uint64_t value)
{
    struct cpu *cpu = context;
    struct pmusim *machine = cpu->machine;
    enum pmusim_access access = pmu_probe(cpu->pmu, address, value);
    if (access == PMUSIM_ACCESS_ABSENT) {
        access =
            board_probe(machine->board, machine->board_state, cpu_board_host(cpu), address, value);
    }
    if (access == PMUSIM_ACCESS_OK || (access == PMUSIM_ACCESS_ABSENT && machine->ignore_msrs)) {
        return PMUSIM_ACCESS_OK;
    }
    bus_refuse(cpu, address, value,
               access == PMUSIM_ACCESS_ABSENT ? no_register
                                              : "it is read-only, or refuses that value");
    return access;
}

static void take_exit(void *context, uint32_t code)
{
    struct pmusim *machine = ((struct cpu *)context)->machine;
    if (!machine->state.has_exited) {
        machine->state.has_exited = true;
        machine->state.exit_code = code;
    }
}

static void take_warm_reset(void *context)
{
    struct cpu *cpu = context;
    cpu->machine->state.has_crashed = true;
    pmusim_fail(&cpu->core->crash, image_is_linux(cpu->machine->image)
                                       ? "the kernel has panicked"
                                       : "the guest has reset the machine");
}

static void take_reset(void *context)
{
    const struct pmusim *machine = ((struct cpu *)context)->machine;
    if (image_is_linux(machine->image) && !linux_has_panicked(machine->image, &machine->ram)) {
        take_exit(context, 0);
    } else {
        take_warm_reset(context);
    }
}

static void serve_host_request(struct cpu *cpu, uint64_t request, uint64_t value)
{
    const struct pmusim_console *console = &cpu->board_host.console;
    if (request == PMUSIM_HOST_OUTPUT) {
        console->write(console->context, (uint8_t)value);
    } else {
        take_exit(cpu, (uint32_t)value);
    }
}

static enum pmusim_access write_board(struct cpu *cpu, enum pmusim_space space, uint64_t address,
                                      uint32_t size, uint64_t value)
{
    struct pmusim *machine = cpu->machine;
    const struct board_host *host = cpu_board_host(cpu);
    const char *name =
        machine->observer_count != 0
            ? board_register_name(machine->board, machine->board_state, host, space, address)
            : NULL;
    if (name != NULL) {
        machine_tell_pmu(cpu, &(struct pmusim_pmu_record){.action = PMUSIM_PMU_CONTROLLER_WRITE,
                                                          .address = address,
                                                          .value = value,
                                                          .name = name});
    }
    return board_write(machine->board, machine->board_state, host, space, address, size, value);
}

static void bus_write(void *context, enum pmusim_space space, uint64_t address, uint32_t size,
                      uint64_t value)
{
    struct cpu *cpu = context;
    struct pmusim *machine = cpu->machine;
    if (space == PMUSIM_SPACE_HOST) {
        serve_host_request(cpu, address, value);
    } else if (machine->link.exchange != NULL &&
               ((space == PMUSIM_SPACE_PORT && address == PMUSIM_LINK_PORT) ||
                (space == PMUSIM_SPACE_MEMORY && address == PMUSIM_LINK_ADDRESS))) {
        machine_serve_link(machine, (uint32_t)value);
    } else if (machine->link.exchange != NULL && space == PMUSIM_SPACE_MEMORY &&
               address == PMUSIM_LINK_EXIT_ADDRESS) {
        take_exit(cpu, (uint32_t)value);
    } else if (pmu_write(cpu->pmu, space, address, value) == PMUSIM_ACCESS_ABSENT &&
               write_board(cpu, space, address, size, value) == PMUSIM_ACCESS_ABSENT) {
        warn_of_absence(machine, space, address);
    }
}

static struct pmusim_interrupt bus_acknowledge(void *context, uint32_t line)
{
    struct cpu *cpu = context;
    struct pmusim *machine = cpu->machine;
    struct pmusim_interrupt interrupt =
        board_acknowledge(machine->board, machine->board_state, cpu_board_host(cpu), line);
    cpu->state.pmu_interrupts += interrupt.from_pmu;
    return interrupt;
}

static bool bus_branch(void *context, const struct pmusim_branch *branch)
{
    const struct cpu *cpu = context;
    return pmu_branch(cpu->pmu, branch);
}

static void bus_debug_trap(void *context)
{
    const struct cpu *cpu = context;
    pmu_debug_trap(cpu->pmu);
}

static void bus_switch_thread(void *context, struct pmusim_thread thread)
{
    const struct cpu *cpu = context;
    pmu_switch_thread(cpu->pmu, thread);
    machine_tell_thread(cpu->machine, thread.number);
}

static uint64_t bus_now(void *context)
{
    return cpu_now(context);
}

static void raise_pmu_line(struct cpu *cpu, bool is_extended)
{
    const struct pmusim *machine = cpu->machine;
    cpu->board_host.is_extended_pmu = is_extended;
    struct board_delivery delivery =
        board_set_pmu_line(machine->board, machine->board_state, cpu_board_host(cpu), true);
    struct pmusim_pmu_record record = {.action = delivery.action,
                                       .value = pmu_holds_line(cpu->pmu)};
    if (delivery.action == PMUSIM_PMU_INTERRUPT_DROPPED) {
        struct pmusim_chain chain = {0};
        cpu_add_interrupt_links(cpu, &chain);
        const struct pmusim_chain_link *link =
            pmusim_chain_broken(&chain, PMUSIM_STAGE_ACCEPT, PMUSIM_STAGE_ACCEPT);
        record.cause =
            link != NULL && link->cause != NULL ? link->cause : "the controller masks it";
        record.remedy = link != NULL ? link->remedy : NULL;
    }
    machine_tell_pmu(cpu, &record);
}

void cpu_end_skids(struct cpu *cpu, uint64_t retired)
{
    for (bool is_extended = false; skid_take(&cpu->state.skid, retired, &is_extended);) {
        raise_pmu_line(cpu, is_extended);
    }
}

static void request_interrupt(struct cpu *cpu, bool is_extended)
{
    struct skid *skid = &cpu->state.skid;
    if (skid->most == 0) {
        raise_pmu_line(cpu, is_extended);
    } else if (!skid_add(skid, cpu_total(cpu, PMUSIM_INSTRUCTIONS), is_extended)) {
        machine_tell_pmu(cpu, &(struct pmusim_pmu_record){.action = PMUSIM_PMU_INTERRUPT_MERGED});
    }
}

static void set_pmu_line(void *context, bool raised)
{
    struct cpu *cpu = context;
    struct pmusim *machine = cpu->machine;
    if (raised) {
        request_interrupt(cpu, false);
    } else {
        cpu->state.skid.count = 0;
        board_set_pmu_line(machine->board, machine->board_state, cpu_board_host(cpu), false);
    }
}

static void raise_extended(void *context)
{
    request_interrupt(context, true);
}

static void take_pmu_record(void *context, const struct pmusim_pmu_record *record)
{
    struct cpu *cpu = context;
    cpu->state.overflows += record->action == PMUSIM_PMU_OVERFLOW;
    machine_tell_pmu(cpu, record);
}

static bool read_for_pmu(void *context, uint64_t address, void *bytes, size_t size)
{
    const struct cpu *cpu = context;
    return cpu->core->ops->read_virtual(cpu->core, address, bytes, size);
}

static bool write_for_pmu(void *context, uint64_t address, const void *bytes, size_t size)
{
    const struct cpu *cpu = context;
    return cpu->core->ops->write_virtual(cpu->core, address, bytes, size);
}

static uint8_t *map_for_pmu(void *context, uint64_t address, size_t size)
{
    const struct cpu *cpu = context;
    return cpu->core->ops->map_virtual(cpu->core, address, size);
}

static uint64_t pc_for_pmu(void *context)
{
    const struct cpu *cpu = context;
    return cpu->core->ops->pc(cpu->core);
}

static uint64_t read_register_for_pmu(void *context, uint32_t number)
{
    const struct cpu *cpu = context;
    return cpu->core->ops->read_register(cpu->core, number);
}

static void write_console(void *context, uint8_t byte)
{
    struct pmusim *machine = context;
    if (machine->console.write != NULL) {
        machine->console.write(machine->console.context, byte);
    }
    machine_tell_output(machine, byte);
}

static int32_t read_console(void *context, bool idle)
{
    struct pmusim *machine = context;
    int32_t answer = machine->console.read != NULL
                         ? machine->console.read(machine->console.context, idle)
                         : PMUSIM_INPUT_END;
    machine_tell_input(machine, idle, answer);
    return answer;
}

void cpu_wire(struct cpu *cpu)
{
    struct pmusim *machine = cpu->machine;
    cpu->bus = (struct pmusim_bus){
        .context = cpu,
        .ram = machine->ram,
        .read = bus_read,
        .probe = bus_probe,
        .write = bus_write,
        .acknowledge = bus_acknowledge,
        .branch = bus_branch,
        .debug_trap = bus_debug_trap,
        .now = bus_now,
        .switch_thread = bus_switch_thread,
        .refuse = bus_refuse,
        .yield = schedule_yield,
    };
    cpu->pmu_host = (struct pmu_host){
        .context = cpu,
        .log = machine->log,
        .set_line = set_pmu_line,
        .raise_extended = raise_extended,
        .record = take_pmu_record,
        .read_virtual = read_for_pmu,
        .write_virtual = write_for_pmu,
        .map_virtual = map_for_pmu,
        .pc = pc_for_pmu,
        .read_register = read_register_for_pmu,
    };
    cpu->board_host = (struct board_host){
        .context = cpu,
        .cpu = cpu->number,
        .cpu_count = machine->cpu_count,
        .clock_hz = machine->type->platform->clock_hz,
        .ram_size = machine->ram.banks[0].size,
        .console = {machine, write_console, read_console},
        .log = machine->log,
        .exit = take_exit,
        .reset = take_reset,
        .warm_reset = take_warm_reset,
        .is_cpu_on = schedule_is_cpu_on,
        .start_cpu = schedule_start_cpu,
        .stop_cpu = schedule_stop_cpu,
    };
}
