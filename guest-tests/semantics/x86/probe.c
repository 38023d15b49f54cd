#include "semantics/x86/probe.h"

struct machine_frame caught[16];
volatile uint32_t caught_count;

ASSEMBLE(just_rdpmc, "rdpmc");
ASSEMBLE(just_rdmsr, "rdmsr");
ASSEMBLE(just_wrmsr, "wrmsr");
ASSEMBLE(just_return, "");
ASSEMBLE(six_jumps, "wrmsr; xor %eax, %eax; .rept 6; jmp 1f; ud2; 1:\n.endr; wrmsr");

static struct {
    guest_function *code;
    uint32_t ecx;
    struct outcome outcome;
} trial;

static void abandon_trial(struct machine_frame *frame)
{
    trial.outcome.faulted = true;
    trial.outcome.protection = frame->vector == VECTOR_PROTECTION && frame->error_code == 0 &&
                               frame->ip == (uintptr_t)trial.code;
    frame->ip = (uintptr_t)just_return;
}

static uintptr_t run_trial(uintptr_t unused)
{
    uint32_t low = (uint32_t)trial.outcome.value;
    uint32_t high = (uint32_t)(trial.outcome.value >> 32);
    __asm__ volatile("call *%3"
                     : "+a"(low), "+d"(high), "+c"(trial.ecx)
                     : "S"(trial.code)
                     : "memory");
    trial.outcome.value = (uint64_t)high << 32 | low;
    return unused;
}

struct outcome attempt(enum counter_levels level, guest_function *code, uint32_t ecx,
                       uint64_t value)
{
    trial.code = code;
    trial.ecx = ecx;
    trial.outcome = (struct outcome){.value = value};
    x86_set_handler(VECTOR_UNDEFINED, abandon_trial);
    x86_set_handler(VECTOR_PROTECTION, abandon_trial);
    if (level == COUNT_USER) {
        run_in_user_mode(run_trial, 0);
    } else {
        run_trial(0);
    }
    x86_set_handler(VECTOR_UNDEFINED, NULL);
    x86_set_handler(VECTOR_PROTECTION, NULL);
    return trial.outcome;
}

void catch_trap(struct machine_frame *frame)
{
    if (caught_count < LENGTH(caught)) {
        caught[caught_count] = *frame;
    }
    caught_count++;
    if (frame->vector >= VECTOR_TIMER) {
        apic_write(APIC_EOI, 0);
    }
}

void watch(uint32_t vector)
{
    caught_count = 0;
    x86_set_handler(vector, catch_trap);
}

void check_caught_at(uint32_t eax, const char *name)
{
    if (!tap_check(caught_count == 1 && caught[0].ax == eax, "%s", name)) {
        tap_note("expected one trap, at %u; found %u, the first at %u", eax, caught_count,
                 (uint32_t)caught[0].ax);
    }
}
