/* Guest memory as Unicorn sees it: a virtual TLB that is filled from the core's own page walk.
 *
 * A store is 30 to 50 times slower through a TLB entry that also allows execution, and only through
 * such an entry does Unicorn notice that code is being overwritten. So a page becomes code when it
 * is first fetched from, a code page is writable only through an executable entry, and no other
 * page gets one. */
#ifndef CPU_UNICORN_MEMORY_H
#define CPU_UNICORN_MEMORY_H

#include "cpu/unicorn/isa.h"
#include "pmusim/bus.h"
#include "pmusim/error.h"

enum { LEAD_IN_BYTES = 8 };

struct memory {
    uint8_t *page_states[PMUSIM_MAX_BANKS];
    uint8_t *halt_page;
    bool shows_halts; /* the TLB may hold that page */
    bool probing;     /* at start-up */
    bool dropping;    /* inside uc_ctl_remove_cache */

    /* Unicorn's physical addresses above the guest's RAM. */
    uint64_t device_window;
    uint64_t halt_address;

    /* With narrow addresses there is no room for a window onto everything. */
    uint64_t device_pages[2]; /* what the device window shows, by the parity of the virtual page */
    uint64_t spare_page;      /* a virtual page that Unicorn's TLB does not hold */
    uint64_t dropped_page;    /* what that maps to while `dropping` */
    bool escaping;

    /* After STOP_REFUSED. */
    const uint64_t *refused_address;
    enum access_type refused_type;

    bool admitting;

    uint8_t *lead_in; /* the RAM just before the guarded block that is being stepped */
    uint8_t saved_lead_in[LEAD_IN_BYTES];
    uint32_t guarded_count;
};

bool memory_open(struct engine *engine, struct pmusim_error *error);
void memory_close(struct memory *memory);

/* Runs the refused instruction again, and lets its accesses through to devices and to its own
 * code. That takes a TLB flush, so a core does better to execute simple cases itself. */
void memory_admit(struct engine *engine);
void memory_end_admission(struct engine *engine);

/* Unicorn makes an unaligned store byte by byte, and starts the instruction again at the first byte
 * that falls in the running block. One that reads what it writes would then read its own first
 * bytes. So in a page that is being stored into, a block with such an instruction is guarded: it is
 * stepped, and the bytes before it are put back for a restart. The semantics suite's "unaligned"
 * sequences show this. */
void memory_guard_block(struct engine *engine, struct block *block);
void memory_save_lead_in(struct engine *engine, const struct block *block);
void memory_restore_lead_in(struct engine *engine);

/* Drops the translations that hold the instruction at `pc`. False if that is not in RAM. */
bool memory_drop_code_at(struct engine *engine, uint64_t pc);

/* Leaves Unicorn from a code hook, by having a fetch refused. In a delay slot, in an IT block and
 * at times after one, translated code does not look whether it has been asked to stop. */
void memory_escape(struct engine *engine);

void memory_flush_tlb(struct engine *engine);

/* All translations have been dropped. */
void memory_forget_code(struct engine *engine);

/* The core's own physical accesses, within one page. Unicorn is told of any code overwritten. */
uint64_t memory_load(struct engine *engine, uint64_t physical, uint32_t size);
void memory_store(struct engine *engine, uint64_t physical, uint32_t size, uint64_t value);
void memory_note_write(struct engine *engine, uint64_t physical, uint64_t size);

/* A page of RAM that may be written directly while the epoch of `known` lasts, or NULL. */
uint8_t *memory_data_page(struct engine *engine, uint64_t physical);

#endif
