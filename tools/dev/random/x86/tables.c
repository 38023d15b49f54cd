/* The tables in an x86 guest's image: descriptors, gates, page tables and register writes. */
#include "tools/dev/random/x86/internal.h"

enum { LIST_ENTRY_BYTES = 12 };

void x86_put_descriptors(struct generator *generator)
{
    const uint64_t flat = 0x008f00000000ffff;
    const uint64_t code = 0x9bULL << 40;
    const uint64_t data = 0x93ULL << 40;
    const uint64_t user = 3ULL << 45;
    const uint64_t is_64_bit = 1ULL << 53;
    const uint64_t is_32_bit = 1ULL << 54;
    const uint64_t descriptors[] = {
        0,
        flat | code | (x86_is_long(generator) ? is_64_bit : is_32_bit),
        flat | data | is_32_bit,
        flat | code | user | is_32_bit,
        flat | data | user | is_32_bit,
        flat | code | user | is_64_bit,
        flat | data | user | is_32_bit,
        0x89ULL << 40 | (uint64_t)TSS << 16 | 0x67,
        0,
        data | user | (DEMAND_PAGE - 1ULL) >> 16 << 48 | ((DEMAND_PAGE - 1) & 0xffff),
    };
    for (uint32_t i = 0; i < LENGTH(descriptors); i++) {
        put(generator, GDT + 8 * i, 8, descriptors[i]);
    }
    put(generator, GDT_POINTER, 8, (uint64_t)GDT << 16 | (GDT_SIZE - 1));
    put(generator, IDT_POINTER, 8,
        (uint64_t)IDT << 16 | (VECTOR_COUNT * 2 * x86_guest(generator)->word - 1));
    put(generator, TSS + 8, 4, x86_is_long(generator) ? 0 : KERNEL_DATA);
    put(generator, TSS + 0x66, 2, 0x68); /* no port is open to ring 3 */
}

void x86_put_gate(struct generator *generator, uint32_t vector, uint32_t handler)
{
    bool is_open = vector == 3 || vector == 4 || vector == VECTOR_SERVICE || vector == VECTOR_LEAVE;
    bool keeps_interrupts = vector == VECTOR_LEAVE || (is_open && one_in(generator, 2));
    uint64_t type = (is_open ? 0xee : 0x8e) | keeps_interrupts;
    put(generator, IDT + vector * 2 * x86_guest(generator)->word, 8,
        (uint64_t)(handler >> 16) << 48 | type << 40 | KERNEL_CODE << 16 | (handler & 0xffff));
}

static uint32_t entry_size(const struct generator *generator)
{
    return x86_guest(generator)->paging == PAGING_32_BIT ? 4 : 8;
}

uint32_t x86_page_entry(const struct generator *generator, uint32_t address)
{
    return PAGE_TABLE + address / PAGE * entry_size(generator);
}

static void map(struct generator *generator, uint32_t address, uint64_t entry)
{
    put(generator, x86_page_entry(generator, address), entry_size(generator), entry);
}

enum { PTE_OPEN = PTE_PRESENT | PTE_WRITABLE | PTE_USER, TO_OTHER = OTHER_TABLES - PAGE_TABLE };

/* One directory serves for the first gigabyte and for the APIC's. */
static void put_upper_tables(struct generator *generator, uint32_t offset)
{
    uint32_t size = entry_size(generator);
    uint32_t large_page = PAGE / size * PAGE;
    uint32_t directory = DIRECTORY + offset;
    put(generator, directory, size, (PAGE_TABLE + offset) | PTE_OPEN);
    put(generator, directory + APIC / large_page % (PAGE / size) * size, size,
        (APIC & -large_page) | PTE_LARGE | PTE_OPEN);
    uint32_t rights = x86_is_long(generator) ? PTE_OPEN : PTE_PRESENT;
    put(generator, POINTER_TABLE + offset, 8, directory | rights);
    put(generator, POINTER_TABLE + offset + 3 * 8, 8, directory | rights);
    put(generator, PML4 + offset, 8, (POINTER_TABLE + offset) | PTE_OPEN);
}

static void map_in_other(struct generator *generator, uint32_t address, uint32_t frame)
{
    put(generator, x86_page_entry(generator, address) + TO_OTHER, entry_size(generator),
        frame | PTE_OPEN);
}

void x86_put_page_tables(struct generator *generator)
{
    uint64_t no_execute = x86_is_long(generator) && one_in(generator, 2) ? 1ULL << 63 : 0;
    for (uint32_t address = IMAGE; address < IMAGE_END; address += PAGE) {
        map(generator, address, address | PTE_OPEN);
    }
    map(generator, GUARDED_PAGE, GUARDED_PAGE | no_execute | random_below(generator, PTE_OPEN + 1));
    map(generator, CODE_ALIAS, CODE | no_execute | PTE_OPEN);
    map(generator, CODE_ALIAS + PAGE, (CODE + PAGE) | no_execute | PTE_OPEN);
    map(generator, WINDOW, DATA | PTE_OPEN);
    put_upper_tables(generator, 0);

    put_copy(generator, OTHER_TABLES, PAGE_TABLE, PAGE);
    map_in_other(generator, CODE + PAGE, CODE_COPY + PAGE);
    map_in_other(generator, WINDOW, DEMAND_PAGE);
    put_upper_tables(generator, TO_OTHER);
}

uint32_t x86_cr3(const struct generator *generator, bool is_other_space)
{
    static const uint32_t roots[] = {
        [PAGING_32_BIT] = DIRECTORY, [PAGING_PAE] = POINTER_TABLE, [PAGING_LONG] = PML4};
    return roots[x86_guest(generator)->paging] + (is_other_space ? TO_OTHER : 0);
}

uint32_t x86_begin_list(struct generator *generator)
{
    return x86_guest(generator)->list_end;
}

static bool has_list_room(const struct x86_guest *guest)
{
    return guest->list_end + 2 * LIST_ENTRY_BYTES <= LISTS_END;
}

void x86_list(struct generator *generator, uint32_t target, uint64_t value)
{
    struct x86_guest *guest = x86_guest(generator);
    if (has_list_room(guest)) {
        put(generator, guest->list_end, 4, target);
        put(generator, guest->list_end + 4, 8, value);
        guest->list_end += LIST_ENTRY_BYTES;
    }
}

void x86_end_list(struct generator *generator)
{
    x86_list(generator, 0, 0);
}

void x86_write_list(struct generator *generator, uint32_t list)
{
    x86_emit_set(generator, ESI, list);
    x86_emit_branch(generator, 0xe8, x86_guest(generator)->write_list);
}
