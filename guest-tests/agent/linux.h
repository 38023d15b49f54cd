/* As much of Linux's x86-64 interface as the agent uses. A call returns minus errno on failure. */
#ifndef AGENT_LINUX_H
#define AGENT_LINUX_H

#include <stdint.h>

enum {
    SYS_read = 0,
    SYS_write = 1,
    SYS_close = 3,
    SYS_fstat = 5,
    SYS_poll = 7,
    SYS_mmap = 9,
    SYS_rt_sigprocmask = 14,
    SYS_ioctl = 16,
    SYS_pread64 = 17,
    SYS_dup2 = 33,
    SYS_getpid = 39,
    SYS_fork = 57,
    SYS_execve = 59,
    SYS_exit = 60,
    SYS_wait4 = 61,
    SYS_kill = 62,
    SYS_fcntl = 72,
    SYS_chdir = 80,
    SYS_mkdir = 83,
    SYS_unlink = 87,
    SYS_symlink = 88,
    SYS_chmod = 90,
    SYS_umask = 95,
    SYS_setsid = 112,
    SYS_sched_setscheduler = 144,
    SYS_mount = 165,
    SYS_ioperm = 173,
    SYS_getdents64 = 217,
    SYS_clock_gettime = 228,
    SYS_clock_nanosleep = 230,
    SYS_inotify_add_watch = 254,
    SYS_openat = 257,
    SYS_newfstatat = 262,
    SYS_readlinkat = 267,
    SYS_utimensat = 280,
    SYS_fallocate = 285,
    SYS_signalfd4 = 289,
    SYS_pipe2 = 293,
    SYS_inotify_init1 = 294,
    SYS_pidfd_open = 434,
    SYS_pidfd_getfd = 438,
};

enum {
    O_RDONLY = 0,
    O_WRONLY = 1,
    O_RDWR = 2,
    O_CREAT = 0x40,
    O_TRUNC = 0x200,
    O_APPEND = 0x400,
    O_NONBLOCK = 0x800,
    O_ASYNC = 0x2000,
    O_CLOEXEC = 0x80000,
};
enum { AT_FDCWD = -100, AT_SYMLINK_NOFOLLOW = 0x100, PATH_MAX = 4096 };
enum { S_IFMT = 0170000, S_IFDIR = 0040000, S_IFREG = 0100000, S_IFLNK = 0120000 };
enum { F_SETFL = 4, F_SETOWN = 8, FIONREAD = 0x541b, POLLIN = 1, MS_REMOUNT = 0x20 };
enum {
    PROT_READ_WRITE = 3,
    MAP_SHARED = 1,
    MAP_ANONYMOUS = 0x20,
    MAP_32BIT = 0x40,
    MAP_LOCKED = 0x2000
};
enum { IN_MODIFY = 2, IN_OPEN = 0x20, FALLOC_FL_KEEP_SIZE = 1, FALLOC_FL_PUNCH_HOLE = 2 };
enum { SIGKILL = 9, SIGCHLD = 17, SIGIO = 29, SIG_SETMASK = 2, WNOHANG = 1 };
enum { SCHED_FIFO = 1, SCHED_RESET_ON_FORK = 0x40000000, CLOCK_MONOTONIC = 1, TIMER_ABSTIME = 1 };
enum { E2BIG = 7, EEXIST = 17, ENOSPC = 28, ENAMETOOLONG = 36 };

struct timespec {
    int64_t seconds;
    int64_t nanoseconds;
};

struct stat {
    uint64_t device;
    uint64_t inode;
    uint64_t links;
    uint32_t mode;
    uint32_t owners[5];
    int64_t size;
    uint64_t rest[11];
};

struct directory_entry {
    uint64_t inode;
    int64_t offset;
    uint16_t size;
    uint8_t type;
    char name[];
};

struct pollfd {
    int32_t descriptor;
    int16_t events;
    int16_t found;
};

struct inotify_event {
    int32_t watch;
    uint32_t mask;
    uint32_t cookie;
    uint32_t name_size;
};

struct signalfd_siginfo {
    uint32_t number;
    uint32_t rest[31];
};

int64_t linux_call(int64_t number, int64_t a, int64_t b, int64_t c, int64_t d, int64_t e);

/* CALL(write, 1, text, size). Arguments that are left out are 0, and so is the sixth. */
#define CALL(name, ...) CALL_WITH_FIVE(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0)
#define CALL_WITH_FIVE(number, a, b, c, d, e, ...) \
    linux_call(number, (int64_t)(a), (int64_t)(b), (int64_t)(c), (int64_t)(d), (int64_t)(e))

#endif
