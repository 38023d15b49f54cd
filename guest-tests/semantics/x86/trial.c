#include "semantics/x86/trial.h"

#include "runtime/string.h"

enum { FIRST_SPARE = 12, SPARE_COUNT = 4 };

uint32_t trial_site, trial_end;
struct machine_frame trial_frame;
uintptr_t trial_result;
static uint32_t found;

/* It leaves a 32-bit code segment of the trial's own, if there is one. */
static void end_trial(struct machine_frame *frame)
{
    found = frame->ip == trial_site ? (uint32_t)frame->vector : ELSEWHERE;
    for (size_t i = 0; i < offsetof(struct machine_frame, ss) / sizeof(uintptr_t); i++) {
        ((volatile uintptr_t *)&trial_frame)[i] = ((uintptr_t *)frame)[i]; /* ES may be unusable */
    }
    frame->ip = trial_end;
    frame->cs = x86_from_user(frame) ? USER_CS : KERNEL_CS;
}

static void catch_faults(x86_handler *handler)
{
    for (uint32_t vector = VECTOR_UNDEFINED; vector <= VECTOR_ALIGNMENT; vector++) {
        x86_set_handler(vector, handler);
    }
}

uint32_t fault_of(enum counter_levels level, guest_function *code, uintptr_t argument)
{
    found = NO_FAULT;
    catch_faults(end_trial);
    trial_result = level == COUNT_USER ? run_in_user_mode(code, argument) : code(argument);
    catch_faults(NULL);
    return found;
}

uint16_t define_segment(uint32_t index, const volatile void *base, uint32_t limit, uint8_t type,
                        uint8_t flags)
{
    static uint64_t table[FIRST_SPARE + SPARE_COUNT];
    struct __attribute__((packed)) {
        uint16_t limit;
        void *base;
    } gdt;
    __asm__ volatile("sgdt %0" : "=m"(gdt));
    memmove(table, gdt.base, gdt.limit + 1U);
    uint64_t address = (uintptr_t)base;
    table[FIRST_SPARE + index] = (limit & 0xffff) | (address & 0xffffff) << 16 |
                                 (uint64_t)type << 40 | (uint64_t)(limit >> 16) << 48 |
                                 (uint64_t)flags << 52 | address >> 24 << 56;
    gdt.limit = sizeof table - 1;
    gdt.base = table;
    __asm__ volatile("lgdt %0" : : "m"(gdt) : "memory");
    return (uint16_t)(8 * (FIRST_SPARE + index) + ((type >> 5) & 3));
}
