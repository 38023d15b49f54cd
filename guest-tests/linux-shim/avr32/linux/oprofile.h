/* What oprofile's core and a processor's driver offer each other. */
#ifndef LINUX_SHIM_LINUX_OPROFILE_H
#define LINUX_SHIM_LINUX_OPROFILE_H

#include <linux/interrupt.h>

struct super_block;
struct dentry;

struct oprofile_operations {
    int (*create_files)(struct super_block *super, struct dentry *root);
    int (*setup)(void);
    void (*shutdown)(void);
    int (*start)(void);
    void (*stop)(void);
    void (*backtrace)(struct pt_regs *regs, unsigned int depth);
    const char *cpu_type;
};

int oprofile_arch_init(struct oprofile_operations *operations);
void avr32_backtrace(struct pt_regs *regs, unsigned int depth);

void oprofile_add_sample(struct pt_regs *regs, unsigned long counter);

struct dentry *oprofilefs_mkdir(struct super_block *super, struct dentry *root, const char *name);
int oprofilefs_create_ulong(struct super_block *super, struct dentry *directory, const char *name,
                            unsigned long *value);

#endif
