#include "linux-shim/oprofile/core.h"

#include "claims/pmusim-claims.h"
#include "profilers/backtrace.h"
#include "runtime/machine.h"

#include <linux/types.h>

enum { MAX_ENTRIES = 32 };

struct dentry {
    char path[24];
    unsigned long *value; /* NULL for a directory */
};

struct oprofile oprofile;

static struct dentry entries[MAX_ENTRIES];
static uint32_t entry_count;
static unsigned long backtrace_depth;

static struct dentry *add_entry(const struct dentry *parent, const char *name, const char *ending)
{
    if (entry_count == MAX_ENTRIES) {
        panic("oprofilefs is full");
    }
    struct dentry *entry = &entries[entry_count++];
    snprintf(entry->path, sizeof entry->path, "%s%s%s", parent->path, name, ending);
    return entry;
}

struct dentry *oprofilefs_mkdir(struct super_block *super, struct dentry *root, const char *name)
{
    (void)super;
    return add_entry(root, name, "/");
}

int oprofilefs_create_ulong(struct super_block *super, struct dentry *directory, const char *name,
                            unsigned long *value)
{
    (void)super;
    add_entry(directory, name, "")->value = value;
    return 0;
}

void oprofilefs_write(const char *path, unsigned long value)
{
    for (uint32_t i = 0; i < entry_count; i++) {
        if (entries[i].value != NULL && strcmp(entries[i].path, path) == 0) {
            *entries[i].value = value;
            return;
        }
    }
    panic("oprofilefs has no file %s", path);
}

int oprofile_init(void)
{
    static struct dentry root;
    int status = oprofile_arch_init(&oprofile.driver);
    oprofilefs_create_ulong(NULL, &root, "backtrace_depth", &backtrace_depth);
    return status != 0 ? status : oprofile.driver.create_files(NULL, &root);
}

void avr32_backtrace(struct pt_regs *regs, unsigned int depth)
{
    struct oprofile_sample *sample = &oprofile.samples[oprofile.sample_count - 1];
    struct trap trap = {.user = !sample->is_kernel, .pc = regs->pc, .frame = regs};
    trap.sp = trap.user ? regs->sp : (uintptr_t)(regs + 1);
    struct backtrace_bounds bounds = {
        .code_start = (uintptr_t)text_start,
        .code_end = (uintptr_t)text_end,
        .data_start = (uintptr_t)text_start,
        .data_end = (uintptr_t)image_end,
        .stack_end = machine_stack_end(trap.user),
    };
    uint32_t capacity = depth < OPROFILE_MAX_DEPTH ? depth + 1 : OPROFILE_MAX_DEPTH;
    sample->depth = backtrace(&trap, &bounds, sample->frames, capacity);
    pmusim_claim_backtrace(sample->frames, sample->depth, capacity, PMUSIM_EXPECT_RIGHT);
}

void oprofile_add_sample(struct pt_regs *regs, unsigned long counter)
{
    if (oprofile.sample_count == OPROFILE_MAX_SAMPLES) {
        panic("the sample buffer is full");
    }
    struct oprofile_sample *sample = &oprofile.samples[oprofile.sample_count++];
    sample->counter = counter;
    sample->is_kernel = mode_in(regs->sr) != MODE_APPLICATION;
    sample->depth = 1;
    sample->frames[0] = regs->pc;
    pmusim_claim_sample(counter, regs->pc, PMUSIM_EXPECT_RIGHT);
    if (backtrace_depth != 0) {
        oprofile.driver.backtrace(regs, backtrace_depth);
    }
}
