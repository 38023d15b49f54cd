/* As in Linux, the iteration is started and stopped for each page. */
#include "linux-shim/avm/library.h"
#include "linux-shim/avm/procfs.h"

static bool make_page(struct seq_file *seq, size_t size)
{
    heap_free(seq->page.text);
    char *text = heap_allocate(size);
    seq->page = text_writer(text, text != NULL ? size : 0);
    return text != NULL;
}

int seq_open(struct file *file, const struct seq_operations *operations)
{
    struct seq_file *seq = heap_allocate(sizeof *seq);
    if (seq == NULL) {
        return -ENOMEM;
    }
    *seq = (struct seq_file){.operations = *operations};
    file->private_data = seq;
    return 0;
}

static void *single_start(struct seq_file *seq, loff_t *position)
{
    return *position == 0 ? seq : NULL;
}

static void *single_next(struct seq_file *seq, void *item, loff_t *position)
{
    (void)seq, (void)item;
    ++*position;
    return NULL;
}

static void single_stop(struct seq_file *seq, void *item)
{
    (void)seq, (void)item;
}

int single_open(struct file *file, int (*show)(struct seq_file *seq, void *item), void *private)
{
    int status =
        seq_open(file, &(struct seq_operations){single_start, single_next, single_stop, show});
    if (status == 0) {
        ((struct seq_file *)file->private_data)->private = private;
    }
    return status;
}

/* Shows items until the page is half full. One that does not fit is shown again, on a larger page.
 */
static bool fill_page(struct seq_file *seq)
{
    const struct seq_operations *operations = &seq->operations;
    bool has_page = make_page(seq, 1 << PAGE_SHIFT);
    seq->taken = 0;
    void *item = operations->start(seq, &seq->position);
    while (has_page && item != NULL && seq->page.length < seq->page.size / 2) {
        size_t length = seq->page.length;
        operations->show(seq, item);
        if (seq->page.length < seq->page.size) {
            item = operations->next(seq, item, &seq->position);
        } else if (length == 0) {
            has_page = make_page(seq, seq->page.length + 1);
        } else {
            seq->page.length = length;
            break;
        }
    }
    operations->stop(seq, item);
    return has_page;
}

int32_t seq_read(struct file *file, char *buffer, size_t size)
{
    struct seq_file *seq = file->private_data;
    if (seq->taken == seq->page.length && !fill_page(seq)) {
        return -ENOMEM;
    }
    size_t count = min(size, seq->page.length - seq->taken);
    memcpy(buffer, seq->page.text + seq->taken, count);
    seq->taken += count;
    return (int32_t)count;
}

int seq_release(struct inode *inode, struct file *file)
{
    (void)inode;
    heap_free(((struct seq_file *)file->private_data)->page.text);
    heap_free(file->private_data);
    return 0;
}

int seq_release_private(struct inode *inode, struct file *file)
{
    heap_free(((struct seq_file *)file->private_data)->private);
    return seq_release(inode, file);
}
