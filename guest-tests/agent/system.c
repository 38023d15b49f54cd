/* Sets Linux up for measuring. A kernel that lacks one of these things can still run most commands.
 */
#include "agent/agent.h"

enum { SETTLED_SECONDS = 16 };

void set(const char *path, const char *value)
{
    intptr_t file = CALL(openat, AT_FDCWD, path, O_WRONLY);
    CALL(write, file, value, strlen(value));
    CALL(close, file);
}

void wait_for_round_time(int64_t seconds)
{
    struct agent_time now = {0};
    CALL(clock_gettime, CLOCK_MONOTONIC, &now);
    const struct agent_time then = {(now.seconds | (seconds - 1)) + 1, 0};
    CALL(clock_nanosleep, CLOCK_MONOTONIC, TIMER_ABSTIME, &then);
}

void block_signals(uint64_t set)
{
    CALL(rt_sigprocmask, SIG_SETMASK, &set, 0, sizeof set);
}

void take_priority(int32_t priority)
{
    CALL(sched_setscheduler, 0, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority);
}

static void mount(const char *type, const char *path)
{
    CALL(mkdirat, AT_FDCWD, path, 0755);
    CALL(mount, type, path, type);
}

static void mount_kernel_files(void)
{
    mount("proc", "/proc");
    mount("sysfs", "/sys");
    mount("tracefs", "/sys/kernel/tracing");
    mount("devtmpfs", "/dev");
    mount("devpts", "/dev/pts");
    mount("tmpfs", "/dev/shm");
    CALL(symlinkat, "/proc/self/fd", AT_FDCWD, "/dev/fd");
    CALL(symlinkat, "fd/0", AT_FDCWD, "/dev/stdin");
    CALL(symlinkat, "fd/1", AT_FDCWD, "/dev/stdout");
    CALL(symlinkat, "fd/2", AT_FDCWD, "/dev/stderr");
}

static void start_loopback(void)
{
    static const struct ifreq request = {.name = "lo", .flags = IFF_UP};
    intptr_t socket = CALL(socket, AF_INET, SOCK_DGRAM);
    CALL(ioctl, socket, SIOCSIFFLAGS, &request);
    CALL(close, socket);
}

static void send_symbols(void)
{
    intptr_t file = checked(CALL(openat, AT_FDCWD, "/proc/kallsyms", O_RDONLY), "read",
                            "/proc/kallsyms, for which its kernel needs CONFIG_KALLSYMS");
    for (intptr_t size = 0; (size = CALL(read, file, message->bytes, AGENT_MAX_BYTES)) > 0;) {
        ask(AGENT_SYMBOLS, 0, (size_t)size);
    }
    CALL(close, file);
}

/* The command's processes then have the same numbers, however many threads the kernel has made. */
static void use_up_process_numbers(void)
{
    _Static_assert(AGENT_LEAST_THREAD == 1000, "the next line spells it");
    set("/proc/sys/kernel/ns_last_pid", "998");
    for (intptr_t process = 1; process > 0 && process < AGENT_LEAST_THREAD - 1;) {
        process = CALL(clone, SIGCHLD);
        if (process == 0) {
            CALL(exit, 0);
        }
        CALL(wait4, process);
    }
}

void prepare_system(void)
{
    CALL(umask, 0);
    CALL(prctl, PR_SET_NAME, AGENT_NAME);
    mount_kernel_files();
    set("/proc/sys/kernel/hostname", "localhost"); /* which has an address without any server */
    set("/proc/sys/kernel/kptr_restrict", "0");
    set("/proc/sys/kernel/perf_event_paranoid", "-1");
    set("/proc/sys/kernel/perf_cpu_time_max_percent", "0");
    set("/proc/sys/kernel/modprobe", "\n");
    set("/proc/sys/vm/compact_unevictable_allowed", "0"); /* the link's pages have to stay */
    link_open();
    start_loopback();
    prepare_files();
    send_symbols();
    wait_for_round_time(SETTLED_SECONDS); /* the kernel finishes what it has put off */
    use_up_process_numbers();
    take_priority(1);
}
