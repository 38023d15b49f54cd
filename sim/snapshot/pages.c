/* The pages of RAM that hold anything. */
#include "sim/machine/machine.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { BATCH_PAGES = 2048 };

/* The bits of an entry in /proc/self/pagemap. mincore(2) would not do, since it reports a page that
 * is in swap just as one that was never touched. */
#define PRESENT_OR_SWAPPED (UINT64_C(3) << 62)

struct host_pages {
    int descriptor;
    uintptr_t page_size;
    uintptr_t first; /* the number of the page that `entries` begins with */
    uintptr_t count;
    uint64_t entries[BATCH_PAGES];
};

/* Reading a page that was never touched would make the host map it, which costs far more than
 * asking. If the host does not answer, every page is read. */
static bool may_hold_data(struct host_pages *host, const uint8_t *bytes)
{
    uintptr_t page = (uintptr_t)bytes / host->page_size;
    if (page - host->first >= host->count) {
        memset(host->entries, 0xff, sizeof host->entries);
        ssize_t size = pread(host->descriptor, host->entries, sizeof host->entries,
                             (off_t)(page * sizeof host->entries[0]));
        (void)size;
        host->first = page;
        host->count = BATCH_PAGES;
    }
    return (host->entries[page - host->first] & PRESENT_OR_SWAPPED) != 0;
}

bool pmusim_visit_pages(const struct pmusim *machine, pmusim_page_visitor *visit, void *context)
{
    const struct pmusim_ram *ram = &machine->ram;
    static const uint8_t zeros[PMUSIM_PAGE_BYTES];
    struct host_pages host = {
        .descriptor = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC),
        .page_size = (uintptr_t)sysconf(_SC_PAGESIZE),
    };
    bool goes_on = true;
    for (uint32_t i = 0; i < ram->bank_count; i++) {
        const struct pmusim_bank *bank = &ram->banks[i];
        for (uint64_t offset = 0; goes_on && offset < bank->size; offset += PMUSIM_PAGE_BYTES) {
            const uint8_t *bytes = bank->bytes + offset;
            if (may_hold_data(&host, bytes) && memcmp(bytes, zeros, sizeof zeros) != 0) {
                goes_on = visit(context, bank->base + offset, bytes);
            }
        }
    }
    if (host.descriptor >= 0) {
        close(host.descriptor);
    }
    return goes_on;
}
