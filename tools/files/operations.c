#include "tools/files/operations.h"

#include "guest-tests/agent/protocol.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { PROTOCOL_MINOR = 31, BLOCK_BYTES = 4096, SECTOR_BYTES = 512, DISK_BLOCKS = 1 << 28 };
enum {
    VALID_SECONDS = 1
}; /* for so long, the guest keeps an answer and misses the host's changes */
enum { FIRST_LISTED = 2 }; /* . and .. come before */

#define UNKNOWN_INODE UINT64_C(0xffffffff)

/* A request, as far as its operation has a fixed part. */
struct call {
    struct operation *operation;
    struct tree *tree;
    struct node *node;
    union {
        struct fuse_init_in init;
        struct fuse_setattr_in setattr;
        struct fuse_mknod_in mknod;
        struct fuse_mkdir_in mkdir;
        struct fuse_rename2_in rename; /* which begins as fuse_rename_in does */
        struct fuse_link_in link;
        struct fuse_open_in open;
        struct fuse_create_in create;
        struct fuse_read_in read;
        struct fuse_write_in write;
        struct fuse_release_in release;
        struct fuse_access_in access;
        struct fuse_fallocate_in fallocate;
    } in;
    const char *rest;
    size_t rest_size;
};

static int reply(const struct call *call, const void *bytes, size_t size)
{
    memcpy(call->operation->reply + call->operation->reply_size, bytes, size);
    call->operation->reply_size += size;
    return 0;
}

#define REPLY(call, type, ...) reply(call, &(struct type){__VA_ARGS__}, sizeof(struct type))

static const char *take_text(struct call *call)
{
    const char *text = call->rest;
    size_t size = strnlen(text, call->rest_size) + 1;
    if (size > call->rest_size) {
        return "";
    }
    call->rest += size;
    call->rest_size -= size;
    return text;
}

static int take_entry(struct call *call, struct node *directory, struct dentry **entry)
{
    return directory != NULL ? tree_look_up(call->tree, directory, take_text(call), entry) : ESTALE;
}

static bool is_output(const struct node *node)
{
    return node->number == AGENT_STREAM_NODE + STDOUT_FILENO ||
           node->number == AGENT_STREAM_NODE + STDERR_FILENO;
}

/* Attributes. Whatever differs between two copies of the same files is left out, but for the time
 * of the last change, which caches and make depend on. The user appears as root. */

static struct fuse_attr attributes_of(struct tree *tree, struct node *node)
{
    const struct stat *status = &node->status;
    bool is_directory = S_ISDIR(status->st_mode);
    uint64_t size = is_directory ? BLOCK_BYTES : (uint64_t)status->st_size;
    struct timespec time = node->has_guest_time ? node->guest_time : status->st_mtim;
    return (struct fuse_attr){
        .ino = tree_show(tree, node),
        .size = size,
        .blocks = (size + BLOCK_BYTES - 1) / BLOCK_BYTES * (BLOCK_BYTES / SECTOR_BYTES),
        .atime = (uint64_t)time.tv_sec,
        .mtime = (uint64_t)time.tv_sec,
        .ctime = (uint64_t)time.tv_sec,
        .atimensec = (uint32_t)time.tv_nsec,
        .mtimensec = (uint32_t)time.tv_nsec,
        .ctimensec = (uint32_t)time.tv_nsec,
        .mode = is_hosts_fifo(node) ? S_IFREG | (status->st_mode & ALLPERMS) : status->st_mode,
        .nlink = is_directory ? status->st_nlink != 0 : (uint32_t)status->st_nlink,
        .uid = status->st_uid == geteuid() ? 0 : status->st_uid,
        .gid = status->st_gid == getegid() ? 0 : status->st_gid,
        .blksize = BLOCK_BYTES,
    };
}

static int reply_entry(const struct call *call, struct node *node)
{
    struct fuse_entry_out out = {.entry_valid = VALID_SECONDS, .attr_valid = VALID_SECONDS};
    if (node != NULL) {
        out.attr = attributes_of(call->tree, node);
        out.nodeid = node->number;
    }
    return reply(call, &out, sizeof out);
}

static int get_attributes(struct call *call)
{
    int cause = node_refresh(call->node);
    return cause != 0 ? cause
                      : REPLY(call, fuse_attr_out, .attr_valid = VALID_SECONDS,
                              .attr = attributes_of(call->tree, call->node));
}

static struct timespec time_to_set(uint32_t valid, uint32_t given, uint32_t now, uint64_t seconds,
                                   uint32_t nanoseconds)
{
    return (struct timespec){(time_t)seconds, valid & now     ? UTIME_NOW
                                              : valid & given ? nanoseconds
                                                              : UTIME_OMIT};
}

static int set_attributes(struct call *call)
{
    const struct fuse_setattr_in *in = &call->in.setattr;
    struct node *node = call->node;
    uint32_t valid = is_output(node) ? 0 : in->valid;
    int cause = 0;
    if (valid & FATTR_SIZE) {
        cause =
            S_ISREG(node->status.st_mode) ? contents_resize(call->tree, node, in->size) : EINVAL;
    }
    if (cause == 0 && valid & (FATTR_UID | FATTR_GID)) {
        cause = node_set_owner(node,
                               !(valid & FATTR_UID) ? (uid_t)-1
                               : in->uid == 0       ? geteuid()
                                                    : in->uid,
                               !(valid & FATTR_GID) ? (gid_t)-1
                               : in->gid == 0       ? getegid()
                                                    : in->gid);
    }
    if (cause == 0 && valid & FATTR_MODE) {
        cause = node_set_mode(node, in->mode);
    }
    if (cause == 0 && valid & (FATTR_ATIME | FATTR_MTIME) && !(valid & FATTR_SIZE)) {
        const struct timespec times[2] = {
            time_to_set(valid, FATTR_ATIME, FATTR_ATIME_NOW, in->atime, in->atimensec),
            time_to_set(valid, FATTR_MTIME, FATTR_MTIME_NOW, in->mtime, in->mtimensec)};
        cause = node_set_times(call->tree, node, times);
    }
    return cause != 0 ? cause : get_attributes(call);
}

static int check_access(struct call *call)
{
    struct node *node = call->node;
    int mask = (int)call->in.access.mask & (R_OK | X_OK | (node->is_writable ? W_OK : 0));
    if (node->has_own_status || mask == 0) {
        return (mask & X_OK) && S_ISREG(node->status.st_mode) && !(node->status.st_mode & 0111)
                   ? EACCES
                   : 0;
    }
    const char *name = NULL;
    int directory = node_locate(node, &name);
    if (directory < 0) {
        return -directory;
    }
    int cause = faccessat(directory, name, mask, 0) == 0 ? 0 : errno;
    close(directory);
    return cause;
}

/* Names. */

static int look_up(struct call *call)
{
    struct dentry *entry = NULL;
    int cause = take_entry(call, call->node, &entry);
    return cause != 0 ? cause : reply_entry(call, entry->node);
}

static int read_link(struct call *call)
{
    char target[PATH_MAX];
    int cause = node_read_link(call->node, target);
    return cause != 0 ? cause : reply(call, target, strlen(target));
}

static int make(struct call *call, mode_t mode)
{
    struct dentry *entry = NULL;
    int cause = take_entry(call, call->node, &entry);
    cause = cause != 0 ? cause
                       : tree_create(call->tree, call->node, entry, mode, take_text(call), false);
    return cause != 0 ? cause : reply_entry(call, entry->node);
}

static int make_node(struct call *call)
{
    return make(call, call->in.mknod.mode);
}

static int make_directory(struct call *call)
{
    return make(call, S_IFDIR | (call->in.mkdir.mode & ALLPERMS));
}

static int make_symbolic_link(struct call *call)
{
    return make(call, S_IFLNK | ACCESSPERMS);
}

static int make_hard_link(struct call *call)
{
    struct node *node = tree_shown(call->tree, call->in.link.oldnodeid);
    struct dentry *entry = NULL;
    int cause = node != NULL ? take_entry(call, call->node, &entry) : ESTALE;
    cause = cause != 0 ? cause : tree_link(call->tree, call->node, entry, node);
    return cause != 0 ? cause : reply_entry(call, node);
}

static int remove_name(struct call *call)
{
    struct dentry *entry = NULL;
    int cause = take_entry(call, call->node, &entry);
    return cause != 0 ? cause : tree_remove(call->tree, call->node, entry);
}

static int rename_name(struct call *call)
{
    struct node *directory = tree_shown(call->tree, call->in.rename.newdir);
    struct dentry *from = NULL;
    struct dentry *to = NULL;
    int cause = call->in.rename.flags & ~(uint32_t)RENAME_NOREPLACE
                    ? EINVAL
                    : take_entry(call, call->node, &from);
    cause = cause != 0 ? cause : take_entry(call, directory, &to);
    if (cause != 0 || (call->in.rename.flags != 0 && to->node != NULL)) {
        return cause != 0 ? cause : EEXIST;
    }
    return tree_rename(call->tree, call->node, from, directory, to);
}

/* Directories. */

static int open_directory(struct call *call)
{
    call->in.access.mask = R_OK;
    int cause = check_access(call);
    return cause != 0 ? cause : REPLY(call, fuse_open_out, 0);
}

static int read_directory(struct call *call)
{
    const struct node *directory = call->node;
    const struct fuse_read_in *in = &call->in.read;
    int cause = in->offset == 0 ? tree_list(call->tree, call->node) : 0;
    for (uint64_t i = in->offset; cause == 0 && i < FIRST_LISTED + directory->listed_count; i++) {
        const struct dentry *entry = i >= FIRST_LISTED ? directory->listed[i - FIRST_LISTED] : NULL;
        const char *name = entry != NULL ? entry->name : i == 0 ? "." : "..";
        const struct fuse_dirent row = {UNKNOWN_INODE, i + 1, (uint32_t)strlen(name),
                                        entry != NULL ? entry->listed_type : DT_DIR};
        size_t size = FUSE_DIRENT_SIZE(&row);
        if (call->operation->reply_size + size > in->size ||
            call->operation->reply_size + size > AGENT_TRANSFER_BYTES) {
            break;
        }
        if (row.type != DT_UNKNOWN) {
            reply(call, &row, FUSE_NAME_OFFSET);
            reply(call, name, row.namelen);
            reply(call, &(uint64_t){0}, size - FUSE_NAME_OFFSET - row.namelen);
        }
    }
    return cause;
}

/* Contents. */

/* Turns a count or minus an errno into the operation's result. */
static int result_of(ssize_t count, uint32_t flags)
{
    return count >= 0                                  ? 0
           : count == -EAGAIN && !(flags & O_NONBLOCK) ? OPERATION_WAITS
                                                       : (int)-count;
}

/* What is appended may not land where the guest thinks, so it is kept out of the guest's cache. */
static uint32_t caching_for(uint32_t flags, bool keeps_cache)
{
    return (flags & (O_ACCMODE | O_APPEND)) == (O_WRONLY | O_APPEND) ? FOPEN_DIRECT_IO
           : keeps_cache                                             ? FOPEN_KEEP_CACHE
                                                                     : 0;
}

static int open_node(struct call *call, struct node *node, uint32_t flags)
{
    if (is_output(node)) {
        return REPLY(call, fuse_open_out, .open_flags = FOPEN_DIRECT_IO);
    }
    if (is_hosts_fifo(node)) {
        ssize_t handle = fifos_open(call->operation->fifos, node, (int)flags);
        return handle < 0 ? result_of(handle, flags)
                          : REPLY(call, fuse_open_out, .fh = (uint64_t)handle,
                                  .open_flags = FOPEN_DIRECT_IO | FOPEN_NONSEEKABLE | FOPEN_STREAM);
    }
    bool keeps_cache = false;
    int cause = S_ISREG(node->status.st_mode)
                    ? contents_open(call->tree, node, (int)flags, &keeps_cache)
                    : EINVAL;
    return cause != 0 ? cause
                      : REPLY(call, fuse_open_out, .open_flags = caching_for(flags, keeps_cache));
}

static int open_file(struct call *call)
{
    return open_node(call, call->node, call->in.open.flags);
}

/* If the host has made the file since the guest looked, ESTALE has the guest look again. */
static int create_file(struct call *call)
{
    const struct fuse_create_in *in = &call->in.create;
    struct dentry *entry = NULL;
    int cause = take_entry(call, call->node, &entry);
    cause = cause != 0 ? cause
                       : tree_create(call->tree, call->node, entry, S_IFREG | (in->mode & ALLPERMS),
                                     NULL, true);
    if (cause != 0) {
        return cause == EEXIST && !(in->flags & O_EXCL) ? ESTALE : cause;
    }
    reply_entry(call, entry->node);
    return REPLY(call, fuse_open_out, .open_flags = caching_for(in->flags, true));
}

static int read_file(struct call *call)
{
    const struct fuse_read_in *in = &call->in.read;
    struct operation *operation = call->operation;
    size_t size = in->size < AGENT_TRANSFER_BYTES ? in->size : AGENT_TRANSFER_BYTES;
    ssize_t count = is_hosts_fifo(call->node)
                        ? fifos_read(operation->fifos, in->fh, operation->reply, size)
                        : contents_read(call->node, operation->reply, size, in->offset);
    operation->reply_size = count > 0 ? (size_t)count : 0;
    return result_of(count, in->flags);
}

static ssize_t write_fifo(const struct call *call)
{
    struct operation *operation = call->operation;
    ssize_t count =
        fifos_write(operation->fifos, call->in.write.fh, call->rest + operation->written,
                    call->rest_size - operation->written);
    operation->written += count > 0 ? (size_t)count : 0;
    return count < 0 ? count
           : operation->written == call->rest_size || call->in.write.flags & O_NONBLOCK
               ? (ssize_t)operation->written
               : -EAGAIN;
}

/* The output streams are shown by an observer, which a replay has too. */
static int write_file(struct call *call)
{
    const struct fuse_write_in *in = &call->in.write;
    struct node *node = call->node;
    bool appends = (in->flags & O_APPEND) && !(in->write_flags & FUSE_WRITE_CACHE);
    ssize_t count =
        is_output(node)       ? (ssize_t)call->rest_size
        : is_hosts_fifo(node) ? write_fifo(call)
        : S_ISREG(node->status.st_mode)
            ? contents_write(call->tree, node, call->rest, call->rest_size, in->offset, appends)
            : -EINVAL;
    node->status.st_size += is_output(node) ? count : 0;
    return count < 0 ? result_of(count, in->flags)
                     : REPLY(call, fuse_write_out, .size = (uint32_t)count);
}

static int release_file(struct call *call)
{
    if (is_hosts_fifo(call->node)) {
        fifos_close(call->operation->fifos, call->in.release.fh);
    } else if (S_ISREG(call->node->status.st_mode)) {
        contents_release(call->node);
    }
    return 0;
}

static int synchronize(struct call *call)
{
    const struct node *node = call->node;
    return node->is_writable && node->writer >= 0 && fsync(node->writer) != 0 ? errno : 0;
}

static int allocate(struct call *call)
{
    const struct fuse_fallocate_in *in = &call->in.fallocate;
    return S_ISREG(call->node->status.st_mode) && !is_output(call->node)
               ? contents_allocate(call->tree, call->node, (int)in->mode, in->offset, in->length)
               : ESPIPE;
}

/* The file system itself. */

static int start(struct call *call)
{
    return REPLY(call, fuse_init_out, .major = FUSE_KERNEL_VERSION, .minor = PROTOCOL_MINOR,
                 .max_readahead = AGENT_TRANSFER_BYTES,
                 .flags = call->in.init.flags &
                          (FUSE_ASYNC_READ | FUSE_ATOMIC_O_TRUNC | FUSE_BIG_WRITES |
                           FUSE_PARALLEL_DIROPS | FUSE_MAX_PAGES | FUSE_CACHE_SYMLINKS),
                 .max_write = AGENT_TRANSFER_BYTES, .time_gran = 1,
                 .max_pages = AGENT_TRANSFER_BYTES / BLOCK_BYTES);
}

static int describe_disk(struct call *call)
{
    return REPLY(call, fuse_statfs_out,
                 .st = {.blocks = DISK_BLOCKS,
                        .bfree = DISK_BLOCKS / 2,
                        .bavail = DISK_BLOCKS / 2,
                        .files = DISK_BLOCKS,
                        .ffree = DISK_BLOCKS / 2,
                        .bsize = BLOCK_BYTES,
                        .namelen = NAME_MAX,
                        .frsize = BLOCK_BYTES});
}

static int do_nothing(struct call *call)
{
    (void)call;
    return 0;
}

/* After ENOSYS, Linux does without an operation: locks stay inside the guest, and files have no
 * extended attributes. */
static const struct {
    int (*function)(struct call *call);
    size_t fixed_size;
} operations[] = {
    [FUSE_INIT] = {start, offsetof(struct fuse_init_in, flags) + sizeof(uint32_t)},
    [FUSE_STATFS] = {describe_disk, 0},
    [FUSE_LOOKUP] = {look_up, 0},
    [FUSE_GETATTR] = {get_attributes, 0},
    [FUSE_SETATTR] = {set_attributes, sizeof(struct fuse_setattr_in)},
    [FUSE_ACCESS] = {check_access, sizeof(struct fuse_access_in)},
    [FUSE_READLINK] = {read_link, 0},
    [FUSE_SYMLINK] = {make_symbolic_link, 0},
    [FUSE_MKNOD] = {make_node, sizeof(struct fuse_mknod_in)},
    [FUSE_MKDIR] = {make_directory, sizeof(struct fuse_mkdir_in)},
    [FUSE_LINK] = {make_hard_link, sizeof(struct fuse_link_in)},
    [FUSE_UNLINK] = {remove_name, 0},
    [FUSE_RMDIR] = {remove_name, 0},
    [FUSE_RENAME] = {rename_name, sizeof(struct fuse_rename_in)},
    [FUSE_RENAME2] = {rename_name, sizeof(struct fuse_rename2_in)},
    [FUSE_OPENDIR] = {open_directory, 0},
    [FUSE_READDIR] = {read_directory, sizeof(struct fuse_read_in)},
    [FUSE_RELEASEDIR] = {do_nothing, 0},
    [FUSE_OPEN] = {open_file, sizeof(struct fuse_open_in)},
    [FUSE_CREATE] = {create_file, sizeof(struct fuse_create_in)},
    [FUSE_READ] = {read_file, sizeof(struct fuse_read_in)},
    [FUSE_WRITE] = {write_file, sizeof(struct fuse_write_in)},
    [FUSE_RELEASE] = {release_file, sizeof(struct fuse_release_in)},
    [FUSE_FSYNC] = {synchronize, 0},
    [FUSE_FALLOCATE] = {allocate, sizeof(struct fuse_fallocate_in)},
};

int operation_do(struct operation *operation)
{
    uint32_t code = operation->header.opcode;
    if (code >= sizeof operations / sizeof operations[0] || operations[code].function == NULL) {
        return ENOSYS;
    }
    size_t size = operations[code].fixed_size;
    struct call call = {.operation = operation,
                        .tree = operation->tree,
                        .node = tree_shown(operation->tree, operation->header.nodeid)};
    if (operation->size < size || (call.node == NULL && code != FUSE_INIT)) {
        return EINVAL;
    }
    memset(&call.in, 0, sizeof call.in);
    memcpy(&call.in, operation->bytes, size);
    call.rest = operation->bytes + size;
    call.rest_size = operation->size - size;
    operation->reply_size = 0;
    return operations[code].function(&call);
}
