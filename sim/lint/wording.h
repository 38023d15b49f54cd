/* How lint words a link, an event and a write. */
#ifndef SIM_LINT_WORDING_H
#define SIM_LINT_WORDING_H

#include "sim/lint/history.h"

struct wording {
    char text[192];
};

/* "PMCR.E is clear (bit 0)". */
struct wording phrase_of_state(const struct pmusim_chain_link *link);

/* Why a link is broken, in its own words if it has any. */
struct wording phrase_of_cause(const struct pmusim_chain_link *link);
const char *remedy_of(const struct pmusim_chain_link *link);

/* "bit 0 of PMOVSR is set", by the register that shows the flag. */
struct wording phrase_of_flag(const struct pmusim_chain_link *link);

/* "event 0xC0 (INST_RETIRED)"; the name may be NULL. */
struct wording phrase_of_event(uint32_t code, const char *name);

/* "user and kernel mode". */
struct wording phrase_of_levels(pmusim_level_set levels);

/* "main+0x1c (work.c:31), instruction 2,417", with the CPU if there are several. */
void describe_place(const struct lint_view *view, const struct lint_place *place, char *text,
                    size_t size);

/* "PMCR was last written with 0x6 at ...", or that it never was. Empty if lint cannot know. */
void describe_write(const struct lint_view *view, const struct lint_blame *blame, char *text,
                    size_t size);

#endif
