/* Files on their way in and out. */
#include "agent/agent.h"

enum { PERMISSIONS = 0777, FILE_TIME = 1704067200 /* when the machine's clock starts */ };

static char path[PATH_MAX];

static void receive_file(uint32_t permissions)
{
    int64_t file = checked(CALL(openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, permissions),
                           "create", path);
    for (size_t size = ask(AGENT_NEXT, 0, 0); message->kind == AGENT_DATA;
         size = ask(AGENT_NEXT, 0, 0)) {
        bool is_whole =
            checked(CALL(write, file, message->bytes, size), "write", path) == (int64_t)size;
        checked(is_whole ? 0 : -ENOSPC, "write", path);
    }
    const struct timespec times[2] = {{FILE_TIME, 0}, {FILE_TIME, 0}};
    CALL(utimensat, file, 0, times);
    CALL(close, file);
}

void receive_entry(void)
{
    size_t size = strlen(message->bytes) + 1;
    checked(size <= sizeof path ? 0 : -ENAMETOOLONG, "create", "a file");
    memcpy(path, message->bytes, size);
    if (message->kind == AGENT_FILE) {
        receive_file(message->number);
        return;
    }
    int64_t result = message->kind == AGENT_LINK ? CALL(symlink, message->bytes + size, path)
                                                 : CALL(mkdir, path, message->number);
    checked(result == -EEXIST ? 0 : result, "create", path);
}

static void send_entries(int64_t directory, uint64_t device, size_t length);

/* `path` names the entry, and has `length` characters. Other file systems stay behind. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void send_entry(int64_t directory, const char *name, uint64_t device, size_t length)
{
    struct stat status = {0};
    checked(CALL(newfstatat, directory, name, &status, AT_SYMLINK_NOFOLLOW), "read", path);
    uint32_t type = status.device == device ? status.mode & S_IFMT : 0;
    memcpy(message->bytes, path, length + 1);
    if (type == S_IFLNK) {
        char *target = message->bytes + length + 1;
        size_t size =
            (size_t)checked(CALL(readlinkat, directory, name, target, PATH_MAX), "read", path);
        target[size] = '\0';
        ask(AGENT_LINK, 0, length + size + 2);
    } else if (type == S_IFDIR || type == S_IFREG) {
        int64_t file = checked(CALL(openat, directory, name, O_RDONLY), "read", path);
        ask(type == S_IFDIR ? AGENT_DIRECTORY : AGENT_FILE, status.mode & PERMISSIONS, length + 1);
        if (type == S_IFDIR) {
            path[length] = '/';
            send_entries(file, device, length + 1);
        } else {
            for (int64_t size = 0;
                 (size = checked(CALL(read, file, message->bytes, AGENT_MAX_BYTES), "read",
                                 path)) != 0;) {
                ask(AGENT_DATA, 0, (size_t)size);
            }
            ask(AGENT_END, 0, 0);
        }
        CALL(close, file);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void send_entries(int64_t directory, uint64_t device, size_t length)
{
    _Alignas(8) char entries[512] = "";
    for (int64_t size = 0; (size = CALL(getdents64, directory, entries, sizeof entries)) > 0;) {
        const struct directory_entry *entry = NULL;
        for (int64_t offset = 0; offset < size; offset += entry->size) {
            entry = (const struct directory_entry *)(entries + offset);
            size_t name_length = strlen(entry->name);
            checked(length + name_length + 1 < sizeof path ? 0 : -ENAMETOOLONG, "read",
                    entry->name);
            memcpy(path + length, entry->name, name_length + 1);
            if (strcmp(entry->name, ".") != 0 && strcmp(entry->name, "..") != 0) {
                send_entry(directory, entry->name, device, length + name_length);
            }
        }
    }
}

void send_directory(const char *name)
{
    struct stat status = {0};
    int64_t directory = CALL(openat, AT_FDCWD, name, O_RDONLY);
    if (directory >= 0 && CALL(newfstatat, directory, ".", &status) == 0) {
        send_entries(directory, status.device, 0);
    }
}
