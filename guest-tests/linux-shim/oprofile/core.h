/* As much of oprofile's core as drives one driver: its files, and a buffer of samples. Every sample
 * and backtrace is also claimed, for --verify. */
#ifndef LINUX_SHIM_OPROFILE_CORE_H
#define LINUX_SHIM_OPROFILE_CORE_H

#include <linux/oprofile.h>

enum { OPROFILE_MAX_DEPTH = 8, OPROFILE_MAX_SAMPLES = 2048 };

struct oprofile_sample {
    uint32_t counter;
    bool is_kernel;
    uint32_t depth;
    uintptr_t frames[OPROFILE_MAX_DEPTH]; /* the PC, then its callers */
};

struct oprofile {
    struct oprofile_operations driver;
    uint32_t sample_count;
    struct oprofile_sample samples[OPROFILE_MAX_SAMPLES];
};

extern struct oprofile oprofile;

/* Loads the driver, and has it make its files. Returns 0 or a negative error. */
int oprofile_init(void);

/* Writes to a file such as "1/event", or to "backtrace_depth". Ends the guest if there is none. */
void oprofilefs_write(const char *path, unsigned long value);

#endif
