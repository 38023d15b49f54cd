/* Generated code on an x86-64 host does an x86 guest's floating point with the guest's MXCSR in the
 * host's own, so rounding, flushing and flags cost nothing. The first such instruction borrows the
 * register, and it stays borrowed from block to block. C code that may use floating point, such as
 * an observer, has to be preceded by host_float_return. */
#ifndef CPU_UNICORN_HOST_FLOAT_H
#define CPU_UNICORN_HOST_FLOAT_H

#include "cpu/unicorn/target.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

/* Brings the guest's copy up to date, and gives the host its own back. */
static inline void host_float_return(const struct target *target)
{
#ifdef __x86_64__
    struct float_loan *loan = &target->tables->float_loan;
    if (loan->guests != NULL) {
        *loan->guests = _mm_getcsr();
        _mm_setcsr(loan->hosts);
        loan->guests = NULL;
    }
#else
    (void)target;
#endif
}

static inline uint32_t host_float_read(const struct target *target, const uint32_t *guests)
{
#ifdef __x86_64__
    return target->tables->float_loan.guests != NULL ? _mm_getcsr() : *guests;
#else
    (void)target;
    return *guests;
#endif
}

/* Sets bits of the guest's MXCSR, wherever it is. */
static inline void host_float_add_flags(const struct target *target, uint32_t *guests,
                                        uint32_t flags)
{
    *guests |= flags;
#ifdef __x86_64__
    if (target->tables->float_loan.guests != NULL) {
        _mm_setcsr(_mm_getcsr() | flags);
    }
#else
    (void)target;
#endif
}

#endif
