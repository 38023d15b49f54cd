/* As much of Linux's interface as the agent uses. A call returns minus errno on failure. */
#ifndef AGENT_LINUX_H
#define AGENT_LINUX_H

#include <stddef.h>
#include <stdint.h>

/* Newer architectures share one table of calls. Arm's are those that take 64-bit times. */
#if defined(__x86_64__)
#define NUMBER(x86_64, arm, generic) (x86_64)
#elif defined(__arm__)
#define NUMBER(x86_64, arm, generic) (arm)
#else
#define NUMBER(x86_64, arm, generic) (generic)
#endif

#define ON_ARM(value) NUMBER(0, value, 0)

enum {
    SYS_read = NUMBER(0, 3, 63),
    SYS_write = NUMBER(1, 4, 64),
    SYS_close = NUMBER(3, 6, 57),
    SYS_lseek = NUMBER(8, 19, 62),
    SYS_mmap = NUMBER(9, 192, 222),
    SYS_rt_sigprocmask = NUMBER(14, 175, 135),
    SYS_ioctl = NUMBER(16, 54, 29),
    SYS_socket = NUMBER(41, 281, 198),
    SYS_clone = NUMBER(56, 120, 220),
    SYS_execve = NUMBER(59, 11, 221),
    SYS_exit = NUMBER(60, 1, 93),
    SYS_wait4 = NUMBER(61, 114, 260),
    SYS_kill = NUMBER(62, 37, 129),
    SYS_fcntl = NUMBER(72, 55, 25),
    SYS_chdir = NUMBER(80, 12, 49),
    SYS_umask = NUMBER(95, 60, 166),
    SYS_setsid = NUMBER(112, 66, 157),
    SYS_sched_setscheduler = NUMBER(144, 156, 119),
    SYS_prctl = NUMBER(157, 172, 167),
    SYS_chroot = NUMBER(161, 61, 51),
    SYS_mount = NUMBER(165, 21, 40),
    SYS_ioperm = NUMBER(173, -1, -1),
    SYS_clock_settime = NUMBER(227, 404, 112),
    SYS_clock_gettime = NUMBER(228, 403, 113),
    SYS_clock_nanosleep = NUMBER(230, 407, 115),
    SYS_openat = NUMBER(257, 322, 56),
    SYS_mkdirat = NUMBER(258, 323, 34),
    SYS_unlinkat = NUMBER(263, 328, 35),
    SYS_symlinkat = NUMBER(266, 331, 36),
    SYS_ppoll = NUMBER(271, 414, 73),
    SYS_signalfd4 = NUMBER(289, 355, 74),
    SYS_dup3 = NUMBER(292, 358, 24),
    SYS_pipe2 = NUMBER(293, 359, 59),
    SYS_finit_module = NUMBER(313, 379, 273),
};

enum {
    O_RDONLY = 0,
    O_WRONLY = 1,
    O_RDWR = 2,
    O_NOCTTY = 0x100,
    O_APPEND = 0x400,
    O_NONBLOCK = 0x800,
    O_ASYNC = 0x2000,
    O_CLOEXEC = 0x80000,
    O_SYNC = 0x101000,
    O_LARGEFILE = ON_ARM(0x20000),
};
enum { AT_FDCWD = -100, SEEK_CUR = 1, F_SETFL = 4, F_SETOWN = 8, POLLIN = 1 };
enum { MS_NODEV = 4, MS_NOATIME = 0x400, MS_BIND = 0x1000, MS_MOVE = 0x2000 };
enum { PROT_READ_WRITE = 3, MAP_SHARED = 1, MAP_FIXED = 0x10 };
enum { MAP_ANONYMOUS = 0x20, MAP_LOCKED = 0x2000 };
enum { MMAP_OFFSET_SHIFT = ON_ARM(12), PAGE_BYTES = 4096 };
enum { SIGKILL = 9, SIGCHLD = 17, SIGIO = 29, SIG_SETMASK = 2, WNOHANG = 1 };
enum { CLONE_AS_THREAD = 0x10f00 }; /* VM, FS, FILES, SIGHAND and THREAD */
enum { SCHED_FIFO = 1, SCHED_RESET_ON_FORK = 0x40000000, PR_SET_NAME = 15 };
enum { CLOCK_REALTIME = 0, CLOCK_MONOTONIC = 1, TIMER_ABSTIME = 1 };
enum { TIOCSCTTY = 0x540e, TIOCSWINSZ = 0x5414, FIONREAD = 0x541b, TIOCGPTPEER = 0x5441 };
enum { TIOCSPTLCK = 0x40045431 };
enum { AF_INET = 2, SOCK_DGRAM = 2, SIOCSIFFLAGS = 0x8914, IFF_UP = 1 };
enum { E2BIG = 7 };

struct pollfd {
    int32_t descriptor;
    int16_t events;
    int16_t found;
};

struct signalfd_siginfo {
    uint32_t number;
    uint32_t rest[31];
};

struct ifreq {
    char name[16];
    int16_t flags;
    char rest[22];
};

/* entry.S */
intptr_t linux_call(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f,
                    intptr_t number);

/* As clone(flags, stack), after which the new thread calls `function`. */
intptr_t linux_clone(intptr_t flags, void *stack, void (*function)(void), intptr_t number);

/* CALL(write, 1, text, size). Arguments that are left out are 0. */
#define CALL(name, ...) CALL_WITH_SIX(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define CALL_WITH_SIX(number, a, b, c, d, e, f, ...)                                      \
    linux_call((intptr_t)(a), (intptr_t)(b), (intptr_t)(c), (intptr_t)(d), (intptr_t)(e), \
               (intptr_t)(f), number)

#endif
