/* Process 1 for the benchmark's boots. Its last argument is "system_calls" or "script", or else
 * it only switches off. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { ROUNDS = 30000, ROUNDS_PER_FORK = 50, PAGE = 4096 };

/* A file, a mapping of it and a pipe, and now and then a process. */
static bool make_calls(uint32_t round, const int ends[2])
{
    char bytes[256] = {(char)round};
    struct stat status;
    int file = open("/file", O_RDWR | O_CREAT | O_TRUNC, 0600);
    bool is_done = write(file, bytes, sizeof bytes) == sizeof bytes && fstat(file, &status) == 0;
    char *page = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, file, 0);
    is_done = is_done && page != MAP_FAILED && write(ends[1], page, 1) == 1 &&
              read(ends[0], &bytes[1], 1) == 1 && bytes[0] == bytes[1] && munmap(page, PAGE) == 0 &&
              close(file) == 0;
    if (round % ROUNDS_PER_FORK == 0 && fork() == 0) {
        _exit(0);
    }
    return is_done && (round % ROUNDS_PER_FORK != 0 || wait(NULL) > 0);
}

static int open_counter(uint64_t event)
{
    return (int)syscall(
        SYS_perf_event_open,
        &(struct perf_event_attr){.size = sizeof(struct perf_event_attr), .config = event}, 0, -1,
        -1, 0);
}

static void run_system_calls(void)
{
    int counters[2] = {open_counter(PERF_COUNT_HW_INSTRUCTIONS),
                       open_counter(PERF_COUNT_HW_BRANCH_INSTRUCTIONS)};
    int ends[2];
    bool is_done = pipe(ends) == 0;
    for (uint32_t round = 0; is_done && round < ROUNDS; round++) {
        is_done = make_calls(round, ends);
    }
    uint64_t counts[2] = {0};
    bool is_counted = read(counters[0], &counts[0], sizeof counts[0]) > 0 &&
                      read(counters[1], &counts[1], sizeof counts[1]) > 0 &&
                      counts[0] > counts[1] && counts[1] > ROUNDS;
    printf("%s%s\n", is_done ? "calls made" : "a call failed", is_counted ? ", counted" : "");
    fflush(stdout);
    tcdrain(STDOUT_FILENO);
}

/* Runs /work/run, as `pmusim exec` would. */
static void run_script(void)
{
    char path[] = "PATH=/usr/bin:/bin";
    char home[] = "HOME=/run";
    mount("proc", "/proc", "proc", 0, NULL);
    mount("devtmpfs", "/dev", "devtmpfs", 0, NULL);
    if (chdir("/work") == 0 && fork() == 0) {
        execle("./run", "./run", NULL, (char *[]){path, home, NULL});
        perror("/work/run");
        _exit(1);
    }
    wait(NULL);
    tcdrain(STDOUT_FILENO);
}

int main(int argc, char **argv)
{
    if (getpid() != 1) {
        return 1;
    }
    if (strcmp(argv[argc - 1], "system_calls") == 0) {
        run_system_calls();
    } else if (strcmp(argv[argc - 1], "script") == 0) {
        run_script();
    }
    return reboot(RB_POWER_OFF);
}
