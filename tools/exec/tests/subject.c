/* A Linux program for perf to look at. Usage: subject
 * FUNCTION|split|self|thread|regions|random|loopback|off [ROUNDS] */
#include "pmusim/regions.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/reboot.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <x86intrin.h>

void three_parts(uint64_t rounds);
void one_part(uint64_t rounds);

/* Prints what a loop adds to its own counter by rdpmc, and then by read. */
static int count_self(uint64_t rounds)
{
    struct perf_event_attr event = {
        .size = sizeof event, .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS, .exclude_kernel = 1};
    int counter = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    const struct perf_event_mmap_page *page = mmap(NULL, 4096, PROT_READ, MAP_SHARED, counter, 0);
    if (page == MAP_FAILED || !page->cap_user_rdpmc) {
        return 1;
    }
    uint64_t counts[2] = {0};
    uint64_t before = __rdpmc((int)page->index - 1);
    one_part(rounds);
    uint64_t after = __rdpmc((int)page->index - 1);
    ssize_t size = read(counter, &counts[0], sizeof counts[0]);
    one_part(rounds);
    size += read(counter, &counts[1], sizeof counts[1]);
    printf("%" PRIu64 " %" PRIu64 "\n", after - before, counts[1] - counts[0]);
    return size != sizeof counts;
}

static void *leave(void *result)
{
    pthread_exit(result);
}

static int mark_regions(uint64_t rounds)
{
    one_part(1000000);
    for (int i = 0; i < 2; i++) {
        pmusim_region_begin("outer");
        three_parts(3 * rounds);
        pmusim_region_begin("inner \"part\"");
        one_part(rounds);
        pmusim_region_end();
        pmusim_region_end();
    }
    pmusim_region_end();
    pmusim_region_begin("open");
    one_part(rounds);
    return 0;
}

static int print_random(uint64_t rounds)
{
    uint64_t numbers[2] = {0};
    one_part(rounds);
    return getrandom(&numbers[0], sizeof numbers[0], 0) < 0 ||
           getrandom(&numbers[1], sizeof numbers[1], 0) < 0 ||
           printf("%" PRIx64 "\n%" PRIx64 "\n", numbers[0], numbers[1]) < 0;
}

static int connect_to_self(void)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM, 0);
    int client = socket(AF_INET, SOCK_STREAM, 0);
    char byte = 0;
    return bind(server, (struct sockaddr *)&address, size) != 0 || listen(server, 1) != 0 ||
           getsockname(server, (struct sockaddr *)&address, &size) != 0 ||
           connect(client, (struct sockaddr *)&address, size) != 0 || write(client, "x", 1) != 1 ||
           read(accept(server, NULL, NULL), &byte, 1) != 1 || byte != 'x';
}

int main(int argc, char **argv)
{
    uint64_t rounds = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
    if (strcmp(argv[1], "self") == 0) {
        return count_self(rounds);
    }
    if (strcmp(argv[1], "regions") == 0) {
        return mark_regions(rounds);
    }
    if (strcmp(argv[1], "random") == 0) {
        return print_random(rounds);
    }
    if (strcmp(argv[1], "loopback") == 0) {
        return connect_to_self();
    }
    if (strcmp(argv[1], "thread") == 0) {
        pthread_t thread;
        return pthread_create(&thread, NULL, leave, NULL) != 0 || pthread_join(thread, NULL) != 0;
    }
    if (strcmp(argv[1], "off") == 0) {
        return getpid() == 1 ? reboot(RB_POWER_OFF) : 1;
    }
    if (strcmp(argv[1], "split") == 0) {
        three_parts(3 * rounds);
        one_part(rounds);
        return 0;
    }
    void (*function)(uint64_t rounds) = NULL;
    *(void **)&function = dlsym(RTLD_DEFAULT, argv[1]);
    function(rounds);
    return 0;
}
