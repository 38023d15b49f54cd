/* Starting a guest on the RISC-V virt board. As on QEMU, every hart starts in M mode, with its
 * number in a0 and a device tree in a1. Firmware starts first, and a2 tells it where to go on. */
#include "sim/machines/platform_riscv.h"

#include "loader/boot/firmware.h"
#include "loader/boot/linux_image.h"
#include "loader/formats/file.h"
#include "pmu/riscv/events.h"
#include "sim/boards/riscv_virt.h"
#include "sim/machines/platform.h"

#include <string.h>

enum { CLOCK_HZ = 1000000000 };

static const struct riscv_io_range io_ranges[] = {
    {RISCV_VIRT_UART, RISCV_VIRT_UART_SIZE},
    {RISCV_VIRT_CLINT, CLINT_SIZE},
    {RISCV_VIRT_PLIC, PLIC_SIZE},
    {RISCV_VIRT_FINISHER, RISCV_VIRT_FINISHER_SIZE},
    {PMUSIM_LINK_ADDRESS, 0x1000},
    {0, 0},
};

const struct riscv_model rv32_hart = {.is_64_bit = false, .io_ranges = io_ranges};
const struct riscv_model rv64_hart = {.is_64_bit = true, .io_ranges = io_ranges};

/* The device tree. */

#define EXTENSIONS(between)                                                                   \
    "zicntr" between "zicsr" between "zifencei" between "zihintpause" between "zihpm" between \
    "zba" between "zbb" between "zbs" between "smcntrpmf" between "sscofpmf" between "sstc"

static void describe_hart(struct device_tree *tree, uint32_t hart, bool is_64_bit)
{
    tree_begin_node(tree, "cpu@%x", hart);
    tree_string(tree, "device_type", "cpu");
    tree_string(tree, "compatible", "riscv");
    tree_string(tree, "status", "okay");
    TREE_CELLS(tree, "reg", hart);
    tree_string(tree, "mmu-type", is_64_bit ? "riscv,sv48" : "riscv,sv32");
    tree_string(tree, "riscv,isa-base", is_64_bit ? "rv64i" : "rv32i");
    if (is_64_bit) {
        tree_string(tree, "riscv,isa", "rv64imafdc_" EXTENSIONS("_"));
        TREE_STRINGS(tree, "riscv,isa-extensions", "i\0m\0a\0f\0d\0c\0" EXTENSIONS("\0"));
    } else {
        tree_string(tree, "riscv,isa", "rv32imafc_" EXTENSIONS("_"));
        TREE_STRINGS(tree, "riscv,isa-extensions", "i\0m\0a\0f\0c\0" EXTENSIONS("\0"));
    }
    tree_begin_node(tree, "interrupt-controller");
    tree_string(tree, "compatible", "riscv,cpu-intc");
    TREE_CELLS(tree, "phandle", RISCV_VIRT_FIRST_HART + hart);
    TREE_CELLS(tree, "#interrupt-cells", 1);
    tree_flag(tree, "interrupt-controller");
    tree_end_node(tree);
    tree_end_node(tree);
}

/* Firmware offers what this lists: the SBI's own events by their numbers, and every event as a raw
 * one. So perf says that any other is not supported. */
static void describe_pmu(struct device_tree *tree)
{
    enum { MOST_EVENTS = 128, FIRST_RAW = 0x100, FIRST_CACHE_EVENT = 0x10000 };
    const uint32_t programmable = ~UINT32_C(7);
    uint32_t named[MOST_EVENTS][3];
    uint32_t raw[MOST_EVENTS][5];
    size_t named_count = 0;
    size_t count = 0;
    for (; count < riscv_events.event_count && count < MOST_EVENTS; count++) {
        uint32_t code = riscv_events.events[count].code;
        uint32_t fixed = code == RISCV_EVENT_CYCLES ? 1 : code == RISCV_EVENT_INSTRUCTIONS ? 4 : 0;
        memcpy(raw[count], (uint32_t[]){0, code, UINT32_MAX, UINT32_MAX, programmable},
               sizeof *raw);
        if (code < FIRST_RAW || code >= FIRST_CACHE_EVENT) {
            memcpy(named[named_count++], (uint32_t[]){code, code, programmable | fixed},
                   sizeof *named);
        }
    }
    tree_begin_node(tree, "pmu");
    tree_string(tree, "compatible", "riscv,pmu");
    tree_cells(tree, "riscv,event-to-mhpmcounters", (const uint32_t *)named, 3 * named_count);
    tree_cells(tree, "riscv,raw-event-to-mhpmcounters", (const uint32_t *)raw, 5 * count);
    tree_end_node(tree);
}

/* OpenSBI's struct fw_dynamic_info goes at the end of the tree's room. */
enum { HANDOVER_OFFSET = LINUX_TREE_ROOM - 64 };

static bool write_tree(const struct pmusim_ram *ram, const struct linux_layout *layout,
                       uint32_t hart_count, bool is_64_bit, struct pmusim_error *error)
{
    struct device_tree tree;
    tree_begin(&tree, pmusim_ram_at(ram, layout->tree, HANDOVER_OFFSET), HANDOVER_OFFSET,
               "riscv-virtio");
    tree_add_chosen(&tree, &(struct tree_chosen){layout->command_line, RISCV_VIRT_CONSOLE,
                                                 layout->initrd_start, layout->initrd_end});
    tree_add_memory(&tree, ram->banks[0].base, ram->banks[0].size);
    tree_begin_node(&tree, "cpus");
    TREE_CELLS(&tree, "#address-cells", 1);
    TREE_CELLS(&tree, "#size-cells", 0);
    TREE_CELLS(&tree, "timebase-frequency", CLOCK_HZ / CLINT_CYCLES_PER_TICK);
    for (uint32_t hart = 0; hart < hart_count; hart++) {
        describe_hart(&tree, hart, is_64_bit);
    }
    tree_end_node(&tree);
    describe_pmu(&tree);
    riscv_virt_describe(&tree, hart_count);
    return tree_end(&tree, error);
}

/* Starting. */

static void write_handover(uint8_t *bytes, uint64_t entry, bool is_64_bit)
{
    enum { MAGIC = 0x4942534f, VERSION = 2, SUPERVISOR_MODE = 1, NO_OPTIONS = 0, BOOT_HART = 0 };
    const uint64_t words[] = {MAGIC, VERSION, entry, SUPERVISOR_MODE, NO_OPTIONS, BOOT_HART};
    size_t size = is_64_bit ? sizeof(uint64_t) : sizeof(uint32_t);
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++) {
        memcpy(bytes + i * size, &words[i], size);
    }
}

static bool boot_riscv(const struct image *image, const struct pmusim_options *options,
                       const struct pmusim_log *log, const struct pmusim_ram *ram,
                       struct core_start *start, struct pmusim_error *error)
{
    (void)log;
    const struct image_target target = image_target(image);
    if (target.is_big_endian) {
        return pmusim_fail(error, "%s: is big-endian, and this board runs little-endian guests",
                           image_path(image));
    }
    struct linux_layout layout;
    if (!linux_image_load(image, options, "console=ttyS0 " LINUX_PANIC_ARGUMENTS, ram, &layout,
                          error) ||
        !write_tree(ram, &layout, options->cpus, target.is_64_bit, error)) {
        return false;
    }
    *start = (struct core_start){.entry = layout.entry, .arguments[1] = layout.tree};
    if (options->firmware == NULL) { /* OpenSBI would take semihosting for its console */
        snprintf(start->command_line, sizeof start->command_line, "%s%s%s",
                 file_base_name(image_path(image)), options->append != NULL ? " " : "",
                 options->append != NULL ? options->append : "");
        return true;
    }
    start->arguments[2] = layout.tree + HANDOVER_OFFSET;
    write_handover(pmusim_ram_at(ram, start->arguments[2], 1), layout.entry, target.is_64_bit);
    return firmware_load(image, options->firmware, &ram->banks[0], &start->entry, error);
}

const struct platform riscv_platform = {
    .board = &riscv_virt_board,
    .boot = boot_riscv,
    .clock_hz = CLOCK_HZ,
    .ram = {1, {{.base = 0x80000000, .size = 128 * MIB}}},
    .least_memory = 1 * MIB,
    .most_memory = 16384 * MIB,
    .most_cpus = CLINT_MOST_HARTS,
    .starts_all_cpus = true,
    .takes_firmware = true,
    .has_tohost = true,
};
