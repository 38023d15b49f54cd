/* What an x86 guest does with its page tables. */
#include "tools/dev/random/x86/internal.h"

enum { AND = 4, XOR = 6 };

static void change_entry(struct generator *generator, uint32_t operation, uint32_t entry,
                         uint32_t bits)
{
    x86_emit_on_address(generator, 0x81, operation, entry);
    emit(generator, 4, bits);
}

/* Returns the page that it has changed. */
static uint32_t remap_data(struct generator *generator)
{
    if (one_in(generator, 2)) {
        change_entry(generator, XOR, x86_page_entry(generator, WINDOW), DATA ^ DEMAND_PAGE);
        return WINDOW;
    }
    change_entry(generator, AND, x86_page_entry(generator, DEMAND_PAGE),
                 ~(uint32_t)(PTE_PRESENT | PTE_USED));
    return DEMAND_PAGE;
}

/* The immediate is another in the copy of the code. */
static void hash_which_copy(struct generator *generator)
{
    x86_emit_on_address(generator, 0x81, 0, HASH);
    put(generator, generator->here - CODE + CODE_COPY, 1, 0xff);
    emit(generator, 4, random_bits(generator));
}

static void remap_code(struct generator *generator)
{
    uint32_t page = one_in(generator, 4) ? CODE : generator->here - generator->here % PAGE;
    change_entry(generator, XOR, x86_page_entry(generator, page), page ^ (page - CODE + CODE_COPY));
    hash_which_copy(generator);
}

static uint32_t any_entry(struct generator *generator)
{
    static const uint32_t pages[] = {
        PAGE_TABLE, STACKS,      CODE,         CODE + PAGE, CODE + PAGE,
        DATA,       DEMAND_PAGE, GUARDED_PAGE, WINDOW,      CODE_ALIAS + PAGE};
    static const uint32_t tables[] = {DIRECTORY, POINTER_TABLE, PML4};
    return one_in(generator, 4) ? RANDOM_ELEMENT(generator, tables)
                                : x86_page_entry(generator, RANDOM_ELEMENT(generator, pages));
}

static void use_accessed_bits(struct generator *generator)
{
    uint32_t entry = any_entry(generator);
    if (one_in(generator, 2)) {
        change_entry(generator, AND, entry, ~(random_bits(generator) & PTE_USED));
        x86_integer_instruction(generator);
    }
    x86_emit_on_address(generator, 0x8b, EAX, entry);
    x86_emit_on_address(generator, 0x01, EAX, HASH);
}

void x86_use_page_tables(struct generator *generator)
{
    if (!generator->remaps_freely || x86_guest(generator)->paging == PAGING_OFF) {
        return;
    }
    switch (random_below(generator, 4)) {
    case 0:
        remap_data(generator);
        break;
    case 1:
        remap_code(generator);
        break;
    default:
        use_accessed_bits(generator);
        break;
    }
}

/* Reading CR0 keeps user mode from getting further. */
void x86_change_mapping(struct generator *generator)
{
    x86_emit_on_register(generator, 0x0f20, 0, EAX);
    if (x86_guest(generator)->paging == PAGING_OFF) {
        return;
    }
    if (generator->remaps_freely) {
        x86_emit_set(generator, EAX, x86_cr3(generator, one_in(generator, 3)));
        x86_emit_on_register(generator, 0x0f22, 3, EAX);
        hash_which_copy(generator);
        x86_use_page_tables(generator);
        return;
    }
    uint32_t page = remap_data(generator);
    if (one_in(generator, 2)) {
        x86_emit_on_address(generator, 0x0f01, 7, page); /* invlpg */
    } else {
        x86_emit_on_register(generator, 0x0f20, 3, EAX);
        x86_emit_on_register(generator, 0x0f22, 3, EAX);
    }
}
