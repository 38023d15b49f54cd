// A Linux program that runs code in each kind of place. Its first argument says which.
#include "library.h"

#include <csignal>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SEPARATE __attribute__((noinline))

static volatile uint32_t words[4000];

namespace work
{
// 2 * count + 1 instructions.
__attribute__((naked, noinline)) void spin(uint64_t /* count */)
{
    __asm__("1: dec %rdi; jnz 1b; ret");
}
} // namespace work

extern "C" {

SEPARATE static void *in_thread(void *name)
{
    pthread_setname_np(pthread_self(), static_cast<const char *>(name));
    work::spin(strlen(static_cast<const char *>(name)) * 1000000);
    return nullptr;
}

SEPARATE static void threads()
{
    char names[2][8] = {"one", "other"};
    pthread_t both[2];
    for (int i = 0; i < 2; i++) {
        pthread_create(&both[i], nullptr, in_thread, names[i]);
    }
    for (pthread_t thread : both) {
        pthread_join(thread, nullptr);
    }
}

SEPARATE static void forks()
{
    if (fork() == 0) {
        work::spin(100);
        _exit(0);
    }
    wait(nullptr);
}

SEPARATE static void thrower()
{
    throw 1;
}

SEPARATE static void catcher()
{
    try {
        thrower();
    } catch (int) {
        work::spin(200);
    }
}

SEPARATE static void on_signal(int /* number */)
{
    work::spin(300);
}

SEPARATE static void signaller()
{
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    work::spin(400);
}

// `first` runs on into `second`, which has a loop and then calls its argument.
SEPARATE static void generator()
{
    static const uint8_t code[] = {0x50, 0x90, 0xeb, 0x00,  // push; nop; jmp second
                                   0xb1, 0x05,              // mov $5, %cl
                                   0xfe, 0xc9, 0x75, 0xfc,  // dec %cl; jnz
                                   0xff, 0xd6, 0x58, 0xc3}; // call *%rsi; pop; ret
    auto *page = static_cast<uint8_t *>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
                                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    memcpy(page, code, sizeof code);
    reinterpret_cast<void (*)(uint64_t, void (*)(uint64_t))>(page)(500, work::spin);
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, "%p 4 JS:first\n%p a JS:second script.js:1\n", static_cast<void *>(page),
            static_cast<void *>(page + 4));
    fclose(map);
}

// Each of these takes the address of the one before.
SEPARATE static void loader(char **paths)
{
    for (; *paths != nullptr; paths++) {
        void *library = dlopen(*paths, RTLD_NOW);
        reinterpret_cast<decltype(&checksum)>(dlsym(library, "checksum"))(words, 1000);
        dlclose(library);
    }
}

} // extern "C"

int main(int /* count */, char **arguments)
{
    if (strcmp(arguments[1], "sum") == 0) {
        for (int i = 0; i < 4000; i++) {
            checksum(words, 4000);
        }
        return 0;
    }
    threads();
    forks();
    catcher();
    signaller();
    generator();
    loader(arguments + 2);
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return checksum(words, 4000) != 0;
}
