/* The chain from an event to the next sample. Each link is a field of a register, in the PMU, the
 * interrupt controller or the core, that has to be right for a sample to arrive. */
#ifndef PMUSIM_CHAIN_H
#define PMUSIM_CHAIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In the order in which an event passes them. A chip may have any number of links at a stage. */
enum pmusim_stage {
    PMUSIM_STAGE_EVENT,       /* the event is selected */
    PMUSIM_STAGE_LEVEL,       /* some privilege level is */
    PMUSIM_STAGE_ENABLE,      /* the counter and the unit are enabled */
    PMUSIM_STAGE_COUNT,       /* the register that is preloaded, overflows and is reloaded */
    PMUSIM_STAGE_INTERRUPT,   /* an overflow makes a request */
    PMUSIM_STAGE_ACCEPT,      /* the controller accepts the request, which is otherwise lost */
    PMUSIM_STAGE_DELIVER,     /* the controller passes it to the core; otherwise it waits */
    PMUSIM_STAGE_CPU,         /* the core takes it; otherwise it waits */
    PMUSIM_STAGE_VECTOR,      /* what chooses the handler */
    PMUSIM_STAGE_FLAG,        /* the handler has cleared the overflow flag */
    PMUSIM_STAGE_ACKNOWLEDGE, /* it has ended the interrupt; otherwise the next one waits */
    PMUSIM_STAGE_END,
};

/* All texts are static, and all but `name` may be NULL. */
struct pmusim_chain_link {
    enum pmusim_stage stage;
    bool holds;
    uint64_t value; /* of the whole register */
    uint64_t mask;  /* the field's bits in it; 0 if the link is the whole register */

    const char *name;     /* of the register that the guest writes to mend it */
    uint64_t address;     /* of that register, or 0 if its name is enough */
    const char *field;    /* the data sheet's name for the bits */
    const char *alias;    /* another register that reads or writes the same bits */
    const char *selector; /* a register that chooses which counter `name` reaches */
    const char *upper;    /* for a count that takes two registers: the one with its upper half */

    /* The machine fills these two in. */
    const char *mirror; /* the same register at another address */
    bool is_in_core;    /* no observer hears of a write to it */

    /* For a link that does not hold. Without them, lint says that the bits are clear and have to be
     * set, or the reverse. A cause names the register. */
    const char *cause;
    const char *remedy;
};

enum { PMUSIM_MAX_CHAIN_LINKS = 32 };

struct pmusim_chain {
    size_t count;
    struct pmusim_chain_link links[PMUSIM_MAX_CHAIN_LINKS];
};

/* The first link of a stage, or NULL. */
static inline const struct pmusim_chain_link *pmusim_chain_find(const struct pmusim_chain *chain,
                                                                enum pmusim_stage stage)
{
    for (size_t i = 0; i < chain->count; i++) {
        if (chain->links[i].stage == stage) {
            return &chain->links[i];
        }
    }
    return NULL;
}

/* The earliest link from stage `first` to stage `last` that does not hold, or NULL. */
static inline const struct pmusim_chain_link *pmusim_chain_broken(const struct pmusim_chain *chain,
                                                                  enum pmusim_stage first,
                                                                  enum pmusim_stage last)
{
    const struct pmusim_chain_link *found = NULL;
    for (size_t i = 0; i < chain->count; i++) {
        const struct pmusim_chain_link *link = &chain->links[i];
        if (!link->holds && link->stage >= first && link->stage <= last &&
            (found == NULL || link->stage < found->stage)) {
            found = link;
        }
    }
    return found;
}

#ifdef __cplusplus
}
#endif

#endif
