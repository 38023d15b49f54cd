/* The host's files, which are a FUSE file system whose server is the host. */
#include "agent/agent.h"

#define ROOT "/host"

enum { DEVICE = 9, STACK_BYTES = 1 << 14, NANOSECONDS_PER_MS = 1000000 };

_Static_assert(DEVICE == 9 && AGENT_TRANSFER_BYTES == 122880, "the options spell them");
#define OPTIONS "fd=9,rootmode=40000,user_id=0,group_id=0,allow_other,max_read=122880"

static bool request_comes_within(uint32_t milliseconds)
{
    struct pollfd wait = {DEVICE, POLLIN, 0};
    struct agent_time timeout = {0, (int64_t)milliseconds * NANOSECONDS_PER_MS};
    return CALL(ppoll, &wait, 1, &timeout) != 0;
}

static _Noreturn void relay(void)
{
    struct agent_time *now = (struct agent_time *)relay_message->bytes;
    take_priority(2);
    for (uint32_t delay = 0;; delay = relay_message->number) {
        intptr_t size = delay == 0 || request_comes_within(delay)
                            ? CALL(read, DEVICE, now + 1, AGENT_MAX_BYTES - sizeof *now)
                            : 0;
        CALL(clock_gettime, CLOCK_REALTIME, now);
        size_t reply_size =
            exchange(relay_message, AGENT_FILES, 0, sizeof *now + (size > 0 ? (size_t)size : 0));
        if (reply_size != 0) {
            CALL(write, DEVICE, relay_message->bytes, reply_size);
        }
    }
}

void prepare_files(void)
{
    intptr_t module = CALL(openat, AT_FDCWD, "/fuse.ko", O_RDONLY);
    if (module >= 0) {
        checked(CALL(finit_module, module, ""), "load", "the module fuse.ko");
        CALL(close, module);
        CALL(unlinkat, AT_FDCWD, "/fuse.ko");
    }
    intptr_t device = checked(CALL(openat, AT_FDCWD, "/dev/fuse", O_RDWR), "open", "/dev/fuse");
    CALL(dup3, device, DEVICE, O_CLOEXEC);
    CALL(close, device);
    CALL(mkdirat, AT_FDCWD, ROOT, 0755);
    checked(CALL(mount, "host", ROOT, "fuse", MS_NODEV | MS_NOATIME, OPTIONS), "mount",
            "the host's files");
}

/* The kernel's /dev is about to hide a working directory such as /dev/shm/work. `directory` is a
 * path from /, and the current directory is the new root. */
static void keep_in_view(char *directory)
{
    for (char *end = directory + 1; *end != '\0'; end++) {
        if (*end == '/') {
            *end = '\0';
            CALL(mkdirat, AT_FDCWD, directory, 0755);
            *end = '/';
        }
    }
    CALL(mkdirat, AT_FDCWD, directory, 0755);
    CALL(mount, directory + 1, directory, 0, MS_BIND);
}

void enter_files(char *directory)
{
    static _Alignas(16) char stack[STACK_BYTES];
    static const char *const kernel_directories[] = {"/dev", "/proc", "/sys"};
    block_signals(UINT64_MAX); /* the thread would otherwise take those of the command's end */
    checked(linux_clone(CLONE_AS_THREAD, stack + sizeof stack, relay, SYS_clone), "start",
            "a thread");
    checked(CALL(chdir, ROOT), "enter", "/");
    if (strncmp(directory, "/dev/", strlen("/dev/")) == 0) {
        keep_in_view(directory);
    }
    for (size_t i = 0; i < sizeof kernel_directories / sizeof kernel_directories[0]; i++) {
        CALL(mount, kernel_directories[i], kernel_directories[i] + 1, 0, MS_MOVE);
    }
    CALL(mount, ".", "/", 0, MS_MOVE);
    CALL(chroot, ".");
    checked(CALL(chdir, directory), "enter", directory);
}
