/* Any PMU's registers, between events, branches and writes to its memory. */
#include "pmusim/chip.h"
#include "tools/dev/fuzz/fuzz.h"

#include <string.h>

struct action {
    uint8_t kind;
    uint8_t choice;
    uint16_t number;
    uint32_t halves[2];
};

static void act(struct pmusim_chip *chip, struct action action)
{
    uint64_t value = (uint64_t)action.halves[1] << 32 | action.halves[0];
    struct pmusim_pmu_register found = {.address = action.number};
    pmusim_chip_register(chip, action.choice, &found);
    enum pmusim_level level = (enum pmusim_level)(action.choice % PMUSIM_LEVEL_COUNT);
    switch (action.kind % 8) {
    case 0:
        pmusim_chip_read(chip, found.address, &value);
        break;
    case 1:
        pmusim_chip_count(chip, value, level, action.number % 1024);
        break;
    case 2:
        pmusim_chip_branch(chip, &(struct pmusim_branch){value, ~value, level, level,
                                                         action.number & 1, action.number & 2,
                                                         action.number >> 2 & 7, value});
        break;
    case 3:
        memcpy(pmusim_chip_memory(chip) + 4 * action.choice, &value, sizeof value);
        break;
    default:
        pmusim_chip_write(chip, found.address, value);
        break;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size == 0) {
        return 0;
    }
    struct pmusim_chip *chip = pmusim_chip_create(machine_for(bytes[0]), (struct pmusim_log){0},
                                                  &(struct pmusim_error){0});
    struct action action;
    for (size_t used = 1; used + sizeof action <= size; used += sizeof action) {
        memcpy(&action, bytes + used, sizeof action);
        act(chip, action);
    }
    pmusim_chip_destroy(chip);
    return 0;
}
