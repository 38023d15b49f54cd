#include "linux-shim/avm/procfs.h"

#include "kernel/files.h"
#include "linux-shim/avm/library.h"

enum { MAX_ENTRIES = 8, CHUNK_BYTES = 512 };

struct proc_dir_entry {
    struct kernel_file file;
    struct dentry dentry;
    const struct file_operations *operations; /* or NULL, for a simple file */
    int (*write)(char *text, void *context);
    void (*read)(struct seq_file *seq, void *context);
    void *context;
};

const char *proc_directory;

static int show_simple(struct seq_file *seq, void *item)
{
    (void)item;
    const struct proc_dir_entry *entry = seq->private;
    entry->read(seq, entry->context);
    return 0;
}

static void read_entry(const struct kernel_file *kernel_file, struct writer *out)
{
    static const struct file_operations simple = {.read = seq_read, .release = seq_release};
    struct proc_dir_entry entry = *(const struct proc_dir_entry *)kernel_file;
    const struct file_operations *operations =
        entry.operations != NULL ? entry.operations : &simple;
    struct file file = {.f_path.dentry = &entry.dentry};
    int32_t result = operations->open != NULL ? operations->open(NULL, &file)
                                              : single_open(&file, show_simple, &entry);
    if (result == 0) {
        char chunk[CHUNK_BYTES];
        while ((result = operations->read(&file, chunk, sizeof chunk)) > 0) {
            writer_printf(out, "%.*s", result, chunk);
        }
        operations->release(NULL, &file);
    }
    if (result != 0) {
        writer_printf(out, "%s: error %d\n", kernel_file->path, -result);
    }
}

static void write_entry(const struct kernel_file *kernel_file, const char *text)
{
    const struct proc_dir_entry *entry = (const struct proc_dir_entry *)kernel_file;
    char copy[CHUNK_BYTES];
    strlcpy(copy, text, sizeof copy);
    entry->write(copy, entry->context);
}

static void add_entry(const char *path, struct proc_dir_entry entry)
{
    static struct proc_dir_entry entries[MAX_ENTRIES];
    static uint32_t count;
    if (count == MAX_ENTRIES) {
        panic("procfs has no room for %s", path);
    }
    while (strstr(path, "/") != NULL) {
        path++;
    }
    entry.dentry.d_name.name = path;
    entry.file.read = entry.operations != NULL || entry.read != NULL ? read_entry : NULL;
    entry.file.write = entry.write != NULL ? write_entry : NULL;
    entries[count] = entry;
    file_add(&entries[count++].file, proc_directory, path);
}

struct proc_dir_entry *proc_mkdir(const char *name, struct proc_dir_entry *parent)
{
    (void)name, (void)parent;
    static struct proc_dir_entry directory;
    return &directory;
}

void proc_create(const char *name, uint32_t mode, struct proc_dir_entry *parent,
                 const struct file_operations *operations)
{
    (void)mode, (void)parent;
    add_entry(name, (struct proc_dir_entry){.operations = operations});
}

void add_simple_proc_file(const char *path, int (*write)(char *text, void *context),
                          void (*read)(struct seq_file *seq, void *context), void *context)
{
    add_entry(path, (struct proc_dir_entry){.write = write, .read = read, .context = context});
}
