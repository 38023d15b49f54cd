#include "runtime/x86/paging.h"

#include "runtime/machine.h"
#include "runtime/print.h"
#include "runtime/string.h"

enum { PAGE_SHIFT = 12, POOL_TABLES = 128 };

static const struct layout {
    uint32_t levels;
    uint32_t index_bits;
    uintptr_t cr4;
} layouts[] = {
    [PAGING_32] = {2, 10, 0},
    [PAGING_PSE] = {2, 10, CR4_PSE},
    [PAGING_PAE] = {3, 9, CR4_PAE},
    [PAGING_LONG] = {4, 9, CR4_PAE},
};

static void *new_table(void)
{
    static _Alignas(PAGE_SIZE) uint8_t pool[POOL_TABLES][PAGE_SIZE];
    static uint32_t used;
    if (used == POOL_TABLES) {
        panic("all %u page tables are in use", POOL_TABLES);
    }
    return pool[used++];
}

static uint64_t load(const struct layout *layout, const volatile void *entry)
{
    return layout->index_bits == 10 ? *(const volatile uint32_t *)entry
                                    : *(const volatile uint64_t *)entry;
}

static void store(const struct layout *layout, volatile void *entry, uint64_t value)
{
    if (layout->index_bits == 10) {
        *(volatile uint32_t *)entry = (uint32_t)value;
    } else {
        *(volatile uint64_t *)entry = value;
    }
}

static void *find_entry(struct address_space space, uintptr_t address, uint32_t wanted)
{
    const struct layout *layout = &layouts[space.format];
    uint8_t *table = space.root;
    for (uint32_t level = layout->levels - 1;; level--) {
        uintptr_t index = address >> (PAGE_SHIFT + level * layout->index_bits);
        void *entry = table + (index << (PAGE_SHIFT - layout->index_bits)) % PAGE_SIZE;
        if (level == wanted) {
            return entry;
        }
        if (load(layout, entry) == 0) {
            /* PAE's top entries have no permissions. */
            bool bare = space.format == PAGING_PAE && level == 2;
            store(layout, entry, (uintptr_t)new_table() | (bare ? PAGE_PRESENT : PAGE_OPEN));
        }
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): tables are mapped to themselves */
        table = (uint8_t *)(uintptr_t)((uint32_t)load(layout, entry) & ~(PAGE_SIZE - 1U));
    }
}

static void map_to_itself(struct address_space space, uintptr_t start, uintptr_t end)
{
    for (uintptr_t page = start - start % PAGE_SIZE; page < end; page += PAGE_SIZE) {
        store(&layouts[space.format], find_entry(space, page, LEVEL_PAGE), page | PAGE_OPEN);
    }
}

struct address_space space_create(enum paging_format format)
{
    struct address_space space = {format, new_table()};
    /* The processor reads PAE's top entries when CR3 is written, so they must all exist by then. */
    for (uint32_t top = 0; format == PAGING_PAE && top < 4; top++) {
        find_entry(space, top << 30, LEVEL_DIRECTORY);
    }
    const char *command_line = machine_command_line();
    map_to_itself(space, 0, (uintptr_t)image_end);
    map_to_itself(space, (uintptr_t)command_line,
                  (uintptr_t)command_line + strlen(command_line) + 1);
    map_to_itself(space, APIC_BASE, APIC_BASE + PAGE_SIZE);
    return space;
}

uint64_t space_entry(struct address_space space, uintptr_t address, uint32_t level)
{
    return load(&layouts[space.format], find_entry(space, address, level));
}

void space_set_entry(struct address_space space, uintptr_t address, uint32_t level, uint64_t entry)
{
    store(&layouts[space.format], find_entry(space, address, level), entry);
    __asm__ volatile("invlpg (%0)" : : "r"(address) : "memory");
}

void space_map(struct address_space space, uintptr_t address, const void *page, uint64_t flags)
{
    space_set_entry(space, address, LEVEL_PAGE, (uintptr_t)page | flags);
}

void space_enter(struct address_space space)
{
    static const struct layout *current = X86_IS_64_BIT ? &layouts[PAGING_LONG] : NULL;
    const struct layout *layout = &layouts[space.format];
    if (layout != current) {
        change_cr0(CR0_PG, false);
        change_cr4(CR4_PSE | CR4_PAE, false);
        change_cr4(layout->cr4, true);
        current = layout;
    }
    __asm__ volatile("mov %0, %%cr3" : : "r"(space.root) : "memory");
    change_cr0(CR0_PG | CR0_WP, true);
}
