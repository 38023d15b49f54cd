/* Marks for a program that runs under `pmusim exec`, whose stats then count each region by itself.
 *
 *     pmusim_region_begin("parse");
 *     parse(text);
 *     pmusim_region_end();
 *
 * This header stands alone: copy it into your project, and link nothing. A mark is a call of prctl
 * with an option that Linux does not have, so anywhere else it fails and does no harm. */
#ifndef PMUSIM_REGIONS_H
#define PMUSIM_REGIONS_H

#ifdef __linux__
#include <errno.h>
#include <sys/prctl.h>
#endif

enum {
    PMUSIM_REGION_MARK = 0x504d5552, /* prctl's option. Its argument is a name, or 0 for the end. */
    PMUSIM_REGION_NAME_BYTES = 255   /* a longer name is cut */
};

static inline void pmusim_region_mark(const char *name)
{
#ifdef __linux__
    int saved = errno;
    prctl(PMUSIM_REGION_MARK, name, 0UL, 0UL, 0UL);
    errno = saved;
#else
    (void)name;
#endif
}

static inline void pmusim_region_begin(const char *name)
{
    /* pmusim can read the name only if its pages are in memory. */
    const volatile char *next = name;
    while (*next != '\0') {
        next++;
    }
    pmusim_region_mark(name);
}

/* Ends the region that this thread has begun last. */
static inline void pmusim_region_end(void)
{
    pmusim_region_mark(0);
}

#endif
