/* The randomised timer that takes samples and rotates the counters' events. */
#ifndef PROFILERS_AVM_SAMPLER_H
#define PROFILERS_AVM_SAMPLER_H

#include "kernel/port.h"

/* A gap is the least one, plus a random number of steps that has this many bits. */
#ifdef __mips__
enum { GAP_LEAST_MICROSECONDS = 100, GAP_RANDOM_BITS = 17, GAP_STEP_CLOCKS = 1 };
#else
enum { GAP_LEAST_MICROSECONDS = 500, GAP_RANDOM_BITS = 10, GAP_STEP_CLOCKS = CLOCK_MEGAHERTZ };
#endif

enum { GAP_WITHOUT_SAMPLES_MICROSECONDS = 100000 };

/* Starts or stops it, as the recorder and the counters need. Everything must be masked. */
void sampler_update(void);

#endif
