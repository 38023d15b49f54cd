#include "sim/devices/device_tree.h"

#include <inttypes.h>
#include <libfdt.h>
#include <stdarg.h>
#include <stdio.h>

static void note(struct device_tree *tree, int status)
{
    tree->status = tree->status != 0 ? tree->status : status;
}

void tree_begin(struct device_tree *tree, void *bytes, size_t room, const char *compatible)
{
    *tree = (struct device_tree){bytes, fdt_create(bytes, (int)room)};
    note(tree, fdt_finish_reservemap(bytes));
    note(tree, fdt_begin_node(bytes, ""));
    tree_string(tree, "compatible", compatible);
    tree_string(tree, "model", compatible);
    TREE_CELLS(tree, "#address-cells", 2);
    TREE_CELLS(tree, "#size-cells", 2);
}

bool tree_end(struct device_tree *tree, struct pmusim_error *error)
{
    tree_end_node(tree);
    note(tree, fdt_finish(tree->bytes));
    return tree->status == 0 ||
           pmusim_fail(error, "cannot write the device tree: %s", fdt_strerror(tree->status));
}

void tree_begin_node(struct device_tree *tree, const char *format, ...)
{
    char name[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    note(tree, fdt_begin_node(tree->bytes, name));
}

void tree_begin_device(struct device_tree *tree, const char *name, uint64_t base, uint64_t size)
{
    tree_begin_node(tree, "%s@%" PRIx64, name, base);
    TREE_CELLS(tree, "reg", TREE_WIDE(base), TREE_WIDE(size));
}

void tree_end_node(struct device_tree *tree)
{
    note(tree, fdt_end_node(tree->bytes));
}

void tree_property(struct device_tree *tree, const char *name, const void *bytes, size_t size)
{
    note(tree, fdt_property(tree->bytes, name, bytes, (int)size));
}

void tree_flag(struct device_tree *tree, const char *name)
{
    tree_property(tree, name, "", 0);
}

void tree_string(struct device_tree *tree, const char *name, const char *text)
{
    tree_property(tree, name, text, strlen(text) + 1);
}

void tree_cells(struct device_tree *tree, const char *name, const uint32_t *cells, size_t count)
{
    void *room = NULL;
    note(tree, fdt_property_placeholder(tree->bytes, name, (int)(count * sizeof *cells), &room));
    for (size_t i = 0; room != NULL && i < count; i++) {
        fdt32_st((fdt32_t *)room + i, cells[i]);
    }
}

void tree_add_memory(struct device_tree *tree, uint64_t base, uint64_t size)
{
    tree_begin_device(tree, "memory", base, size);
    tree_string(tree, "device_type", "memory");
    tree_end_node(tree);
}

void tree_add_clock(struct device_tree *tree, const char *name, uint32_t phandle, uint32_t hz)
{
    tree_begin_node(tree, "%s", name);
    tree_string(tree, "compatible", "fixed-clock");
    TREE_CELLS(tree, "#clock-cells", 0);
    TREE_CELLS(tree, "clock-frequency", hz);
    TREE_CELLS(tree, "phandle", phandle);
    tree_end_node(tree);
}

void tree_add_chosen(struct device_tree *tree, const struct tree_chosen *chosen)
{
    /* The same on every boot. Without a seed, the first program to want randomness waits for it. */
    static const uint8_t seed[32] = {0};
    tree_begin_node(tree, "chosen");
    tree_string(tree, "bootargs", chosen->command_line);
    tree_string(tree, "stdout-path", chosen->console);
    tree_property(tree, "rng-seed", seed, sizeof seed);
    if (chosen->initrd_end != 0) {
        TREE_CELLS(tree, "linux,initrd-start", TREE_WIDE(chosen->initrd_start));
        TREE_CELLS(tree, "linux,initrd-end", TREE_WIDE(chosen->initrd_end));
    }
    tree_end_node(tree);
}
