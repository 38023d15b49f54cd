/* Any PMU's registers, between events, branches, writes to its memory and inspection. */
#include "pmusim/chip.h"
#include "tools/dev/fuzz/fuzz.h"

#include <string.h>

struct action {
    uint8_t kind;
    uint8_t choice;
    uint16_t number;
    uint32_t halves[2];
};

static void count_subevent(struct pmusim_chip *chip, uint32_t number, enum pmusim_level level,
                           uint64_t times)
{
    struct pmusim_subevents subevents = {{0}};
    number %= PMUSIM_EVENT_END - PMUSIM_FIRST_SUBEVENT;
    pmusim_subevents_add(&subevents, (enum pmusim_event)(PMUSIM_FIRST_SUBEVENT + number));
    pmusim_chip_count_subevents(chip, 0, &subevents, level, times);
}

static void act(struct pmusim_chip *chip, struct action action)
{
    uint64_t value = (uint64_t)action.halves[1] << 32 | action.halves[0];
    struct pmusim_pmu_register found = {.address = action.number};
    pmusim_chip_register(chip, action.choice, &found);
    enum pmusim_level level = (enum pmusim_level)(action.choice % PMUSIM_LEVEL_COUNT);
    switch (action.kind % 12) {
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
    case 4:
        count_subevent(chip, action.halves[0], level, action.number % 1024);
        break;
    case 5:
        pmusim_chip_counter(chip, action.choice, &(struct pmusim_counter){0});
        pmusim_chip_chain(chip, action.choice, &(struct pmusim_chain){0});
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
