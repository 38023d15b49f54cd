/* A program that takes the same path on any x86-64 processor, since it has no C library to choose
 * code by CPUID. It takes page faults, repeats string instructions, and reads its own file. */
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

enum { BYTES = 1 << 16, PAGE_BYTES = 4096 };

_Noreturn void start(void);

static int64_t call(int64_t number, uintptr_t a, uintptr_t b, uintptr_t c)
{
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
    return number;
}

__attribute__((force_align_arg_pointer)) void start(void)
{
    static uint8_t bytes[BYTES];
    static uint8_t copy[BYTES];
    int64_t file = call(SYS_open, (uintptr_t) "/proc/self/exe", 0, 0);
    int64_t size = call(SYS_read, (uintptr_t)file, (uintptr_t)bytes, PAGE_BYTES);
    uint8_t *to = copy;
    const uint8_t *from = bytes;
    size_t count = sizeof bytes;
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
    uint64_t steps = 0;
    for (int64_t i = 0; i < size; i++) {
        for (uint64_t n = copy[i] + 1U; n != 1; steps++) {
            n = n % 2 == 0 ? n / 2 : 3 * n + 1;
        }
    }
    for (;;) {
        call(SYS_exit, steps == 0, 0, 0);
    }
}
