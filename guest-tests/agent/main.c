#include "agent/agent.h"

enum { TEXT_BYTES = 2 << 20, MAX_WORDS = 1 << 16 };

struct words {
    size_t count;
    char *items[MAX_WORDS + 1];
};

static void set(const char *path, const char *value)
{
    int64_t file = CALL(openat, AT_FDCWD, path, O_WRONLY | O_CREAT, 0644);
    CALL(write, file, value, strlen(value));
    CALL(close, file);
}

static void mount(const char *type, const char *path)
{
    CALL(mkdir, path, 0755);
    CALL(mount, type, path, type);
}

/* A kernel that lacks one of these can still run most commands. */
static void prepare_system(void)
{
    CALL(umask, 0);
    CALL(unlink, "/init");
    CALL(mount, "", "/", 0, MS_REMOUNT, "size=90%");
    CALL(mkdir, "/tmp", 01777);
    mount("proc", "/proc");
    mount("sysfs", "/sys");
    mount("tracefs", "/sys/kernel/tracing");
    mount("devtmpfs", "/dev");
    mount("tmpfs", "/dev/shm");
    mount("tmpfs", "/run");
    CALL(symlink, "/proc/self/fd", "/dev/fd");
    CALL(symlink, "fd/0", "/dev/stdin");
    CALL(symlink, "fd/1", "/dev/stdout");
    CALL(symlink, "fd/2", "/dev/stderr");
    CALL(mkdir, "/etc", 0755);
    set("/etc/passwd", "root:x:0:0:root:/run:/bin/sh\n");
    set("/etc/group", "root:x:0:\n");
    set("/proc/sys/kernel/hostname", "pmusim");
    set("/proc/sys/kernel/kptr_restrict", "0");
    set("/proc/sys/kernel/perf_event_paranoid", "-1");
    set("/proc/sys/kernel/perf_cpu_time_max_percent", "0");

    /* The agent then takes each write at once, so the two output streams keep their order. */
    CALL(sched_setscheduler, 0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(int32_t){1});
}

static char *keep(size_t size)
{
    static char texts[TEXT_BYTES];
    static size_t used;
    checked(size <= sizeof texts - used ? 0 : -E2BIG, "run", "the command");
    used += size;
    return memcpy(texts + used - size, message->bytes, size);
}

static void add_word(struct words *words, size_t size)
{
    checked(words->count < MAX_WORDS ? 0 : -E2BIG, "run", "the command");
    words->items[words->count++] = keep(size);
}

/* The timer's ticks then fall on the command in the same way, however long its files took. */
static void wait_for_whole_second(void)
{
    struct timespec now = {0};
    CALL(clock_gettime, CLOCK_MONOTONIC, &now);
    const struct timespec then = {now.seconds + 1, 0};
    CALL(clock_nanosleep, CLOCK_MONOTONIC, TIMER_ABSTIME, &then);
}

void agent_main(void)
{
    static struct words arguments;
    static struct words variables;
    prepare_system();
    link_open();
    ask(AGENT_READY, 0, 0);

    size_t size = 0;
    while (size = ask(AGENT_NEXT, 0, 0), message->kind != AGENT_RUN) {
        if (message->kind == AGENT_ARGUMENT || message->kind == AGENT_VARIABLE) {
            add_word(message->kind == AGENT_ARGUMENT ? &arguments : &variables, size);
        } else {
            receive_entry();
        }
    }
    const char *directory = keep(size);
    checked(CALL(chdir, directory), "enter", directory);
    CALL(umask, 022);
    wait_for_whole_second();
    uint32_t status =
        run_command(directory + strlen(directory) + 1, arguments.items, variables.items);
    send_directory(directory);
    end_run(status);
}
