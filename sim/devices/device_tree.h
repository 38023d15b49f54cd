/* Writes the flattened device tree that tells a guest what its board has. A board begins the tree,
 * each device adds its own node, and the board ends it:
 *
 *     tree_begin_device(tree, "serial", 0x9000000, 0x1000);
 *     TREE_STRINGS(tree, "compatible", "arm,pl011\0arm,primecell");
 *     TREE_CELLS(tree, "interrupts", 0, 1, 4);
 *     tree_end_node(tree);
 *
 * A node's properties come before its children. Only tree_end reports an error. */
#ifndef SIM_DEVICES_DEVICE_TREE_H
#define SIM_DEVICES_DEVICE_TREE_H

#include "pmusim/error.h"

#include <stddef.h>
#include <stdint.h>

struct device_tree {
    void *bytes;
    int status; /* libfdt's first error, or 0 */
};

/* What a boot loader tells a kernel. */
struct tree_chosen {
    const char *command_line;
    const char *console; /* the path of its node */
    uint64_t initrd_start;
    uint64_t initrd_end; /* 0 for none */
};

/* Begins the root node, in which addresses and sizes have two cells. `bytes` is 8-byte aligned. */
void tree_begin(struct device_tree *tree, void *bytes, size_t room, const char *compatible);
bool tree_end(struct device_tree *tree, struct pmusim_error *error);

void tree_begin_node(struct device_tree *tree, const char *format, ...) PMUSIM_PRINTF(2);
/* Begins the node NAME@BASE, and gives it a `reg` of one range. */
void tree_begin_device(struct device_tree *tree, const char *name, uint64_t base, uint64_t size);
void tree_end_node(struct device_tree *tree);

void tree_property(struct device_tree *tree, const char *name, const void *bytes, size_t size);
void tree_flag(struct device_tree *tree, const char *name);
void tree_string(struct device_tree *tree, const char *name, const char *text);
void tree_cells(struct device_tree *tree, const char *name, const uint32_t *cells, size_t count);

/* `literal` has a \0 between its strings. */
#define TREE_STRINGS(tree, name, literal) tree_property(tree, name, literal, sizeof(literal))
#define TREE_CELLS(tree, name, ...)                         \
    tree_cells(tree, name, (const uint32_t[]){__VA_ARGS__}, \
               sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
/* The two cells of an address or a size. */
#define TREE_WIDE(value) (uint32_t)((uint64_t)(value) >> 32), (uint32_t)(value)

/* These add whole nodes to the root. */
void tree_add_memory(struct device_tree *tree, uint64_t base, uint64_t size);
void tree_add_clock(struct device_tree *tree, const char *name, uint32_t phandle, uint32_t hz);
void tree_add_chosen(struct device_tree *tree, const struct tree_chosen *chosen);

#endif
