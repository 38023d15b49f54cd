/* Linux's procfs and seq_file, on the kernel's files. */
#ifndef LINUX_SHIM_AVM_PROCFS_H
#define LINUX_SHIM_AVM_PROCFS_H

#include "runtime/print.h"

#include <stdbool.h>
#include <stdint.h>

typedef int64_t loff_t;

struct inode;
struct proc_dir_entry;

struct dentry {
    struct {
        const char *name;
    } d_name;
};

struct file {
    struct {
        struct dentry *dentry;
    } f_path;
    void *private_data;
};

struct file_operations {
    int (*open)(struct inode *inode, struct file *file);
    int32_t (*read)(struct file *file, char *buffer, size_t size);
    const void *llseek;
    int (*release)(struct inode *inode, struct file *file);
};

struct seq_file;

struct seq_operations {
    void *(*start)(struct seq_file *seq, loff_t *position);
    void *(*next)(struct seq_file *seq, void *item, loff_t *position);
    void (*stop)(struct seq_file *seq, void *item);
    int (*show)(struct seq_file *seq, void *item);
};

struct seq_file {
    struct text_writer page;
    size_t taken; /* of the page, by the reader */
    loff_t position;
    struct seq_operations operations;
    void *private;
};

#define seq_printf(seq, ...) writer_printf(&(seq)->page.writer, __VA_ARGS__)
#define seq_puts(seq, text) seq_printf(seq, "%s", text)
#define seq_lseek NULL
#define single_release seq_release

int seq_open(struct file *file, const struct seq_operations *operations);
int single_open(struct file *file, int (*show)(struct seq_file *seq, void *item), void *private);
int32_t seq_read(struct file *file, char *buffer, size_t size);
int seq_release(struct inode *inode, struct file *file);
int seq_release_private(struct inode *inode, struct file *file);

/* Every file goes into this directory, whatever its parent or path. */
extern const char *proc_directory;

struct proc_dir_entry *proc_mkdir(const char *name, struct proc_dir_entry *parent);
void proc_create(const char *name, uint32_t mode, struct proc_dir_entry *parent,
                 const struct file_operations *operations);

/* AVM's addition. */
void add_simple_proc_file(const char *path, int (*write)(char *text, void *context),
                          void (*read)(struct seq_file *seq, void *context), void *context);

#endif
