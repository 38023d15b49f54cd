#include "sim/machines/machines.h"

#include "cpu/isa/arm/arm.h"
#include "cpu/isa/avr32/avr32.h"
#include "cpu/isa/blackfin/blackfin.h"
#include "cpu/isa/mips/mips.h"
#include "cpu/isa/x86/x86.h"
#include "sim/boards/ap7000.h"
#include "sim/boards/bf537.h"
#include "sim/boards/malta.h"
#include "sim/boards/pc.h"
#include "sim/boards/vexpress.h"
#include "sim/machines/timings.h"

#include <elf.h>
#include <string.h>

/* Each is defined by a file of pmu/. */
extern const struct pmu_model p6_pmu;
extern const struct pmu_model pentium_m_pmu;
extern const struct pmu_model netburst_pmu;
extern const struct pmu_model core2_pmu;
extern const struct pmu_model blackfin_pmu;
extern const struct pmu_model blackfin_silent_pmu;
extern const struct pmu_model avr32_pmu;
extern const struct pmu_model mips34k_pmu;
extern const struct pmu_model cortex_a9_pmu;

#define MIB ((uint64_t)1 << 20)

static const struct platform pc = {
    .create_core = x86_create,
    .board = &pc_board,
    .boot = boot_pc,
    .register_name = "MSR",
    .clock_hz = 1000000000,
    .ram = {2,
            {{.base = 0, .size = 128 * MIB}, {.base = X86_BOOT_BANK, .size = X86_BOOT_BANK_SIZE}}},
    .least_memory = 1 * MIB,
    .most_memory = 3584 * MIB,
};

static const struct platform bf537 = {
    .create_core = blackfin_create,
    .board = &bf537_board,
    .boot = boot_bf537,
    .register_name = "MMR",
    .clock_hz = 1000000000,
    .ram = {7,
            {{.base = 0, .size = 128 * MIB},         /* SDRAM */
             {.base = 0x20000000, .size = 4 * MIB},  /* asynchronous banks */
             {.base = 0xff800000, .size = 0x8000},   /* L1 data A */
             {.base = 0xff900000, .size = 0x8000},   /* L1 data B */
             {.base = 0xffa00000, .size = 0xc000},   /* L1 code */
             {.base = 0xffa10000, .size = 0x4000},   /* L1 code or cache */
             {.base = 0xffb00000, .size = 0x1000}}}, /* scratchpad */
    .least_memory = 1 * MIB,
    .most_memory = 512 * MIB,
};

static const struct platform ap7000 = {
    .create_core = avr32_create,
    .board = &ap7000_board,
    .boot = boot_ap7000,
    .register_name = "system register",
    .clock_hz = 150000000,
    .ram = {3,
            {{.base = 0x10000000, .size = 128 * MIB}, /* SDRAM */
             {.base = 0, .size = 64 * MIB},           /* chip select 0 */
             {.base = 0x24000000, .size = 0x8000}}},  /* SRAM */
    .least_memory = 1 * MIB,
    .most_memory = 256 * MIB,
};

static const struct platform malta = {
    .create_core = mips_create,
    .board = &malta_board,
    .boot = boot_malta,
    .register_name = "CP0 register",
    .clock_hz = 320000000,
    .ram = {1, {{.base = 0, .size = 128 * MIB}}},
    .least_memory = 1 * MIB,
    .most_memory = 256 * MIB,
};

static const struct platform vexpress = {
    .create_core = arm_create,
    .board = &vexpress_board,
    .boot = boot_vexpress,
    .register_name = "CP15 register",
    .clock_hz = 1000000000,
    .ram = {2,
            {{.base = 0x60000000, .size = 128 * MIB},  /* DDR2 */
             {.base = 0x48000000, .size = 32 * MIB}}}, /* SRAM */
    .least_memory = 1 * MIB,
    .most_memory = 1024 * MIB,
};

static const struct pc_config pc_with_xapic = {.pmi_masks_lvtpc = true, .xapic = true};

static const struct machine_type types[] = {
    {
        .name = "p6",
        .description = "Pentium III: 2 counters, local APIC",
        .platform = &pc,
        .core_model = &x86_pentium_3,
        .pmu = &p6_pmu,
        .timing = &pentium_3_timing,
        .board_config = &(const struct pc_config){.pmi_masks_lvtpc = false},
        .elf_machines = {EM_386},
    },
    {
        .name = "pentium-m",
        .description = "Pentium M: 2 counters, LBR, BTS",
        .platform = &pc,
        .core_model = &x86_pentium_m,
        .timing = &pentium_m_timing,
        .pmu = &pentium_m_pmu,
        .board_config = &(const struct pc_config){.pmi_masks_lvtpc = true},
        .elf_machines = {EM_386},
    },
    {
        .name = "netburst",
        .description = "Pentium 4: 18 counters with ESCRs and CCCRs, LBR, BTS, PEBS",
        .platform = &pc,
        .core_model = &x86_pentium_4,
        .timing = &pentium_4_timing,
        .pmu = &netburst_pmu,
        .board_config = &pc_with_xapic,
        .elf_machines = {EM_386},
    },
    {
        .name = "core2",
        .description = "Core 2 (Merom): 2 general and 3 fixed counters, LBR, BTS, PEBS; 64-bit",
        .platform = &pc,
        .core_model = &x86_core_2,
        .timing = &core_2_timing,
        .pmu = &core2_pmu,
        .board_config = &pc_with_xapic,
        .elf_machines = {EM_386, EM_X86_64},
    },
    {
        .name = "penryn",
        .description = "Core 2 (Penryn): as core2, with SSE4.1; the default for x86",
        .platform = &pc,
        .core_model = &x86_penryn,
        .timing = &penryn_timing,
        .pmu = &core2_pmu,
        .board_config = &pc_with_xapic,
        .elf_machines = {EM_386, EM_X86_64},
        .is_default = true,
    },
    {
        .name = "bf537",
        .description = "Blackfin ADSP-BF537: 2 counters, CYCLES, trace buffer",
        .platform = &bf537,
        .timing = &bf537_timing,
        .pmu = &blackfin_pmu,
        .silent_pmu = &blackfin_silent_pmu,
        .elf_machines = {EM_BLACKFIN},
        .is_default = true,
    },
    {
        .name = "ap7000",
        .description = "AVR32 AP7000: 2 counters and a cycle counter",
        .platform = &ap7000,
        .timing = &ap7000_timing,
        .pmu = &avr32_pmu,
        .elf_machines = {EM_AVR32, AVR32_LINUX_ELF_MACHINE},
        .is_default = true,
    },
    {
        .name = "mips34k",
        .description = "MIPS 34Kf, in either byte order: 4 counters",
        .platform = &malta,
        .timing = &mips_34k_timing,
        .pmu = &mips34k_pmu,
        .elf_machines = {EM_MIPS},
        .is_default = true,
    },
    {
        .name = "cortex-a9",
        .description = "ARM Cortex-A9: 6 counters and a cycle counter",
        .platform = &vexpress,
        .timing = &cortex_a9_timing,
        .pmu = &cortex_a9_pmu,
        .elf_machines = {EM_ARM},
        .is_default = true,
    },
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
    return target->elf_machine != EM_NONE && (type->elf_machines[0] == target->elf_machine ||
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
