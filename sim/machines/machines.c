#include "sim/machines/machines.h"

#include "cpu/isa/aarch64/aarch64.h"
#include "cpu/isa/avr32/avr32.h"
#include "cpu/isa/x86/x86.h"
#include "sim/boards/pc.h"
#include "sim/machines/platform_riscv.h"
#include "sim/machines/timings.h"

#include <elf.h>
#include <string.h>

/* NOLINTBEGIN(readability-redundant-declaration, bugprone-macro-parentheses): rows share parts. */
#define MACHINE(name, guests, driver, isa, board, model, ...) \
    extern const struct architecture isa;                     \
    extern const struct platform board;                       \
    extern const struct pmu_model model;
#include "sim/machines/machines.def"
#undef MACHINE
/* NOLINTEND(readability-redundant-declaration, bugprone-macro-parentheses) */

extern const struct pmu_model blackfin_silent_pmu;

static const struct pc_config pc_with_xapic = {.pmi_masks_lvtpc = true, .xapic = true};

static const struct machine_type types[] = {
#define MACHINE(text, guests, driver, isa, board, model, ...) \
    {.name = (text), .architecture = &(isa), .platform = &(board), .pmu = &(model), __VA_ARGS__},
#include "sim/machines/machines.def"
#undef MACHINE
};

enum { TYPE_COUNT = sizeof types / sizeof types[0] };

const struct machine_type *machine_type_at(size_t index)
{
    return &types[index];
}

bool pmusim_machine_info(size_t index, struct pmusim_machine_info *info)
{
    if (index >= TYPE_COUNT) {
        return false;
    }
    *info = (struct pmusim_machine_info){types[index].name, types[index].description};
    return true;
}

bool pmusim_event_info(size_t machine, size_t index, struct pmusim_event_info *info)
{
    const struct pmu_event *event =
        machine < TYPE_COUNT ? pmu_event_at(types[machine].pmu, index) : NULL;
    if (event == NULL) {
        return false;
    }
    *info =
        (struct pmusim_event_info){event->code, event->name, event->description, event->fidelity};
    return true;
}

static bool can_run(const struct machine_type *type, const struct image_target *target)
{
    return (type->word_bits == 0 || (type->word_bits == 64) == target->is_64_bit) &&
           target->elf_machine != EM_NONE &&
           (type->elf_machines[0] == target->elf_machine ||
            type->elf_machines[1] == target->elf_machine);
}

/* Lists the machines that can run `target`, or all of them. */
static void list_names(const struct image_target *target, char *text, size_t size)
{
    text[0] = '\0';
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        if (target == NULL || can_run(&types[i], target)) {
            size_t used = strlen(text);
            snprintf(text + used, size - used, "%s%s", used == 0 ? "" : ", ", types[i].name);
        }
    }
}

bool pmusim_find_machine(const char *name, size_t *index, struct pmusim_error *error)
{
    for (*index = 0; *index < TYPE_COUNT; ++*index) {
        if (strcmp(types[*index].name, name) == 0) {
            return true;
        }
    }
    char names[256];
    list_names(NULL, names, sizeof names);
    return pmusim_fail(error, "unknown machine '%s'; the machines are: %s", name, names);
}

const struct machine_type *machine_type_for(const struct image *image, const char *name,
                                            struct pmusim_error *error)
{
    struct image_target target = image_target(image);
    size_t named = 0;
    if (name != NULL && !pmusim_find_machine(name, &named, error)) {
        return NULL;
    }
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        if ((name != NULL ? i == named : types[i].is_default) && can_run(&types[i], &target)) {
            return &types[i];
        }
    }

    char names[256];
    list_names(&target, names, sizeof names);
    if (names[0] != '\0') {
        pmusim_fail(error, "%s: machine %s cannot run a file built for %s; try one of: %s",
                    image_path(image), name, target.architecture, names);
    } else {
        list_names(NULL, names, sizeof names);
        pmusim_fail(error, "%s: built for %s, which no machine runs; the machines are: %s",
                    image_path(image), target.architecture, names);
    }
    return NULL;
}
