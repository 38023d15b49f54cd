#include "tools/linux/guest.h"

#include <stdlib.h>

bool linux_guest_boot(struct linux_guest *guest, struct pmusim *machine, struct kernel_log *log,
                      struct pmusim_error *error)
{
    guest->kallsyms = boot_to_agent(machine, log, error);
    if (guest->kallsyms == NULL || *guest->kallsyms == '\0') {
        return guest->kallsyms != NULL;
    }
    guest->tasks = tasks_attach(machine, guest->kallsyms, error);
    guest->randomness = guest->tasks != NULL ? randomness_attach(machine, guest->tasks) : NULL;
    return guest->tasks != NULL;
}

void linux_guest_free(struct linux_guest *guest)
{
    randomness_destroy(guest->randomness);
    tasks_destroy(guest->tasks);
    free(guest->kallsyms);
}
