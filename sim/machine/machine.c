/* Making a machine and taking it apart. */
#include "sim/machine/machine.h"

#include "loader/symbols/symbols.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MEMORY_GRANULE = 4096, LINUX_MEMORY = 512 << 20 };

static bool allocate_ram(struct pmusim *machine, uint64_t memory, struct pmusim_error *error)
{
    const struct platform *platform = machine->type->platform;
    struct pmusim_ram *ram = &machine->ram;
    *ram = platform->ram;
    if (memory != 0) {
        if (memory < platform->least_memory || memory > platform->most_memory ||
            memory % MEMORY_GRANULE != 0) {
            return pmusim_fail(error,
                               "machine %s cannot have %" PRIu64 " bytes of memory; it takes a "
                               "multiple of 4K from %" PRIu64 "M to %" PRIu64 "M",
                               machine->type->name, memory, platform->least_memory >> 20,
                               platform->most_memory >> 20);
        }
        ram->banks[0].size = memory;
    }
    for (uint32_t i = 0; i < ram->bank_count; i++) {
        /* The host supplies a zeroed page when the guest first touches it. */
        void *bytes = mmap(NULL, ram->banks[i].size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (bytes == MAP_FAILED) {
            return pmusim_fail(error, "the host cannot give the guest %" PRIu64 "M of memory",
                               ram->banks[i].size >> 20);
        }
        madvise(bytes, ram->banks[i].size, MADV_HUGEPAGE);
        ram->banks[i].bytes = bytes;
    }
    return true;
}

static bool choose_firmware(const struct pmusim *machine, struct pmusim_options *options,
                            struct pmusim_error *error)
{
    const struct machine_type *type = machine->type;
    if (options->firmware != NULL) {
        return type->platform->takes_firmware ||
               pmusim_fail(error, "--firmware is only for RISC-V; %s starts the guest itself",
                           type->name);
    }
    if (!type->platform->takes_firmware || !image_is_linux(machine->image)) {
        return true;
    }
    if (options->find_firmware != NULL) {
        options->firmware = options->find_firmware(error);
        return options->firmware != NULL;
    }
    return pmusim_fail(
        error, "%s: this kernel needs SBI firmware; name OpenSBI's fw_dynamic.bin with --firmware",
        image_path(machine->image));
}

static bool check_cpus(const struct machine_type *type, uint32_t count, struct pmusim_error *error)
{
    uint32_t most = type->platform->most_cpus;
    if (count > 1 && most <= 1) {
        return pmusim_fail(error, "machine %s has one CPU, and cannot have %" PRIu32, type->name,
                           count);
    }
    return count == 1 || count <= most ||
           pmusim_fail(error, "machine %s takes 1 to %" PRIu32 " CPUs, not %" PRIu32, type->name,
                       most, count);
}

static bool make_cpus(struct pmusim *machine, uint32_t count, const struct pmusim_options *options,
                      struct pmusim_error *error)
{
    machine->current = machine->cpus = calloc(count, sizeof machine->cpus[0]);
    if (machine->cpus == NULL) {
        return pmusim_fail(error, "out of memory");
    }
    machine->cpu_count = count;
    for (uint32_t i = 0; i < count; i++) {
        machine->cpus[i] = (struct cpu){.machine = machine, .number = i};
        if (!cpu_open(&machine->cpus[i], options, error)) {
            return false;
        }
    }
    return true;
}

static bool make_parts(struct pmusim *machine, const struct pmusim_options *options,
                       struct pmusim_error *error)
{
    const struct machine_type *type = machine->type;
    if (options->no_wrap_interrupt && type->silent_pmu == NULL) {
        return pmusim_fail(error, "--no-wrap-interrupt is only for bf537; on %s, the guest decides",
                           type->name);
    }
    if (options->exception_level > type->platform->most_exception_level) {
        return pmusim_fail(error,
                           "machine %s cannot start a guest at EL%" PRIu32
                           "; --el takes 1 or 2, on an AArch64 machine",
                           type->name, options->exception_level);
    }
    machine->board = type->platform->board;
    if (!make_cpus(machine, options->cpus, options, error)) {
        return false;
    }
    machine->board_state = calloc(1, board_state_size(machine->board, machine->cpu_count));
    if (machine->board_state == NULL) {
        return pmusim_fail(error, "out of memory");
    }
    board_reset(machine->board, machine->board_state, cpu_board_host(machine->current),
                type->board_config);
    return true;
}

static uint64_t address_of(struct image *image, const char *name)
{
    struct pmusim_symbol symbol;
    return symbols_named(image, name, &symbol) ? symbol.address : 0;
}

static bool build(struct pmusim *machine, struct pmusim_options *options,
                  struct pmusim_error *error)
{
    if (options->skid_min > options->skid_max) {
        return pmusim_fail(error, "the skid range %" PRIu32 "..%" PRIu32 " is backwards",
                           options->skid_min, options->skid_max);
    }
    machine->console = options->console;
    machine->ignore_msrs = options->ignore_msrs;
    machine->link = options->link;
    machine->warnings.destination = machine->absences.destination = options->log;
    machine->log = (struct pmusim_log){&machine->warnings, warnings_add};

    machine->image = image_open(options->files, options->file_count, options->guest, error);
    if (machine->image == NULL) {
        return false;
    }
    machine->type = machine_type_for(machine->image, options->machine, error);
    struct core_start start = {0};
    uint64_t memory =
        options->memory == 0 && image_is_linux(machine->image) ? LINUX_MEMORY : options->memory;
    if (machine->type == NULL || !check_cpus(machine->type, options->cpus, error) ||
        !choose_firmware(machine, options, error) || !allocate_ram(machine, memory, error) ||
        !machine->type->platform->boot(machine->image, options, &machine->log, &machine->ram,
                                       &start, error) ||
        !make_parts(machine, options, error)) {
        return false;
    }
    if (machine->type->platform->has_tohost) {
        start.tohost = address_of(machine->image, "tohost");
        start.fromhost = address_of(machine->image, "fromhost");
    }
    schedule_start(machine, &start);
    if (!setup_keep(&machine->setup, options, machine->image)) {
        return pmusim_fail(error, "out of memory");
    }
    machine->setup.options.machine = machine->type->name;
    machine->setup.options.memory = machine->ram.banks[0].size;
    return true;
}

const struct pmusim_options *pmusim_setup(const struct pmusim *machine)
{
    return &machine->setup.options;
}

struct pmusim *pmusim_create(const struct pmusim_options *options, struct pmusim_error *error)
{
    struct pmusim_options filled = *options;
    filled.cpus = options->cpus != 0 ? options->cpus : 1;
    filled.quantum = options->quantum != 0 ? options->quantum : PMUSIM_DEFAULT_QUANTUM;
    struct pmusim *machine = calloc(1, sizeof *machine);
    if (machine == NULL) {
        pmusim_fail(error, "out of memory");
    } else if (!build(machine, &filled, error)) {
        pmusim_destroy(machine);
        machine = NULL;
    }
    return machine;
}

void pmusim_destroy(struct pmusim *machine)
{
    if (machine == NULL) {
        return;
    }
    for (uint32_t i = machine->cpu_count; i-- > 0;) {
        cpu_close(&machine->cpus[i]);
    }
    free(machine->cpus);
    free(machine->board_state);
    for (uint32_t i = 0; i < machine->ram.bank_count; i++) {
        const struct pmusim_bank *bank = &machine->ram.banks[i];
        if (bank->bytes != NULL) {
            munmap(bank->bytes, bank->size);
        }
    }
    setup_free(&machine->setup);
    image_close(machine->image);
    warnings_clear(&machine->warnings);
    warnings_clear(&machine->absences);
    free(machine->link_buffer);
    free(machine->report);
    free(machine);
}
