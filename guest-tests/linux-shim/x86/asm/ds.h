/* The interface that ds.c implements. Its functions return a size or 0, or a negative error. */
#ifndef LINUX_SHIM_ASM_DS_H
#define LINUX_SHIM_ASM_DS_H

#include "linux-shim/x86/asm/processor.h"

#include <stddef.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the kernel's name */
#define __cpuinit

enum { BTS_INVALID, BTS_BRANCH, BTS_TASK_ARRIVES, BTS_TASK_DEPARTS };
enum { DS_O_SIGNAL = 1, DS_O_WRAP };

struct bts_struct {
    uint64_t qualifier;
    union {
        struct {
            uint64_t from_ip, to_ip;
        } lbr;
        uint64_t jiffies;
    } variant;
};

void ds_init_intel(struct cpuinfo_x86 *cpu);
unsigned long ds_debugctl_mask(void);

int ds_allocate(void **area, size_t bytes);
int ds_free(void **area);
int ds_clear(void *area);
int ds_set_overflow(void *area, int method);
int ds_get_overflow(void *area);

int ds_get_bts_size(void *area);  /* in bytes */
int ds_get_bts_end(void *area);   /* in records */
int ds_get_bts_index(void *area); /* of the next record */
int ds_read_bts(void *area, int index, struct bts_struct *record);
int ds_write_bts(void *area, const struct bts_struct *record);

#endif
