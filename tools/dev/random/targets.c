#include "tools/dev/random/backends.h"

#include <stdio.h>
#include <string.h>

static const struct machine {
    const char *name;
    const char *guests; /* with a blank before and after each */
    const char *driver;
} machines[] = {
#define MACHINE(name, guests, driver, ...) {name, " " guests " ", driver},
#include "sim/machines/machines.def"
#undef MACHINE
};

/* A machine has a target for each of these that it runs. x86's back end makes 64-bit guests too. */
static const struct {
    const char *guests;
    const struct backend *backend;
    const char *suffix; /* of the target's name */
} backends[] = {
    {" x86 ", &x86_backend, ""},           {" bfin ", &blackfin_backend, ""},
    {" avr32 ", &avr32_backend, ""},       {" mips ", &mips_backend, ""},
    {" mipsel ", &mipsel_backend, "-el"},  {" arm ", &arm_backend, ""},
    {" thumb ", &thumb_backend, "-thumb"}, {" aarch64 ", &aarch64_backend, ""},
    {" riscv64 ", &riscv64_backend, ""},   {" riscv32 ", &riscv32_backend, ""},
};

/* An x86 PMU that is not known is programmed as a P6. Its registers may then fault, and the engines
 * have to agree on that too. */
static const struct x86_target *x86_chip_for(const char *driver)
{
    return strcmp(driver, "core2") == 0       ? &x86_core_2_target
           : strcmp(driver, "icelake") == 0   ? &x86_ice_lake_target
           : strcmp(driver, "zen4") == 0      ? &x86_zen_4_target
           : strcmp(driver, "netburst") == 0  ? &x86_netburst_target
           : strcmp(driver, "pentium-m") == 0 ? &x86_pentium_m_target
                                              : &x86_p6_target;
}

static struct target targets[LENGTH(machines) * LENGTH(backends)];
static size_t target_count;

__attribute__((constructor)) static void make_targets(void)
{
    for (const struct machine *machine = machines; machine < machines + LENGTH(machines);
         machine++) {
        for (size_t i = 0; i < LENGTH(backends); i++) {
            if (strstr(machine->guests, backends[i].guests) == NULL) {
                continue;
            }
            struct target *target = &targets[target_count++];
            *target = (struct target){
                .machine = machine->name,
                .backend = backends[i].backend,
                .chip = backends[i].backend == &x86_backend ? x86_chip_for(machine->driver) : NULL,
                .has_driver = machine->driver[0] != '\0'};
            snprintf(target->name, sizeof target->name, "%s%s", machine->name, backends[i].suffix);
        }
    }
}

const struct target *target_at(size_t index)
{
    return index < target_count ? &targets[index] : NULL;
}

const struct target *target_with_driver_at(size_t index)
{
    for (size_t i = 0; i < target_count; i++) {
        if (targets[i].has_driver && index-- == 0) {
            return &targets[i];
        }
    }
    return NULL;
}

const struct target *target_named(const char *machine, struct pmusim_error *error)
{
    for (size_t i = 0; i < target_count; i++) {
        if (strcmp(targets[i].name, machine) == 0) {
            return &targets[i];
        }
    }
    size_t index = 0;
    if (pmusim_find_machine(machine, &index, error)) {
        pmusim_fail(error, "there is no generator of guests for machine %s", machine);
    }
    return NULL;
}
