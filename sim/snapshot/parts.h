/* All of a machine's state but its RAM, as plain bytes. */
#ifndef SIM_SNAPSHOT_PARTS_H
#define SIM_SNAPSHOT_PARTS_H

#include "sim/machine/machine.h"

size_t parts_size(struct pmusim *machine);
void parts_save(struct pmusim *machine, void *bytes);

/* Replace RAM first, since this also forgets what was derived from it. */
void parts_restore(struct pmusim *machine, const void *bytes);

void parts_zero_ram(struct pmusim *machine);

#endif
