/* How a PMU model, an interrupt controller or a core states its links:
 *
 *     LINK(chain, ENABLE, NEEDS_SET(chip->control, PMCR_E), .name = "PMCR", .field = "E");
 *
 * After the stage comes one of the four conditions below, and then members of struct
 * pmusim_chain_link. Of two broken links at one stage, lint names the one that was stated first. */
#ifndef COMMON_LINKS_H
#define COMMON_LINKS_H

#include "pmusim/chain.h"

#include <assert.h>

static inline struct pmusim_chain_link *chain_append(struct pmusim_chain *chain)
{
    assert(chain->count < PMUSIM_MAX_CHAIN_LINKS);
    return &chain->links[chain->count++];
}

#define LINK(chain, at, ...) \
    (*chain_append(chain) = (struct pmusim_chain_link){.stage = PMUSIM_STAGE_##at, __VA_ARGS__})

/* Each takes the register's present value and the mask of the field. */
#define NEEDS(condition, contents, bits) .holds = (condition), .value = (contents), .mask = (bits)
#define NEEDS_SET(contents, bits) NEEDS(((contents) & (bits)) != 0, contents, bits) /* any one */
#define NEEDS_CLEAR(contents, bits) NEEDS(((contents) & (bits)) == 0, contents, bits)
#define HOLDS(contents, bits) NEEDS(true, contents, bits) /* any value will do */

#endif
