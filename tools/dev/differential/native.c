/* Runs a subject on the host, in this process. */
#include "tools/dev/differential/differential.h"

#include <cpuid.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

/* Linux's selectors. */
enum { CODE_32 = 0x23, CODE_64 = 0x33 };

/* What the code below works on, at fixed addresses. */
struct frame {
    struct state state;
    uint64_t host_stack;
    uint32_t entry;
    uint16_t selector;
};

#define FRAME (ARENA + 0x2000U)
#define PROLOGUE (EPILOGUE + 0x800U)

static void *at(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

#define EACH_REGISTER "rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15"

extern const uint8_t native_glue[], native_glue_end[];

/* This only lends its operands to the assembly, which is copied to EPILOGUE. */
__attribute__((used)) static void define_glue(void)
{
    __asm__(
        ".pushsection .rodata\n"
        "native_glue:\n"
        "    .set place, %c[general]\n"
        "    .irp name, " EACH_REGISTER "\n"
        "    mov %%\\name, place\n"
        "    .set place, place + 8\n"
        "    .endr\n"
        "    mov %c[stack], %%rsp\n"
        "    pushf; pop %c[flags]; cld\n"
        "    mov $7, %%eax; xor %%edx, %%edx; xsave64 %c[vectors]\n"
        "    fninit; push $0x1f80; ldmxcsr (%%rsp); pop %%rax\n"
        "    pop %%r15; pop %%r14; pop %%r13; pop %%r12; pop %%rbp; pop %%rbx\n"
        "    ret\n"
        ".org native_glue + %c[prologue]\n"
        "    push %%rbx; push %%rbp; push %%r12; push %%r13; push %%r14; push %%r15\n"
        "    mov %%rsp, %c[stack]\n"
        "    mov %%ss, %%eax; mov %%eax, %%ds; mov %%eax, %%es\n"
        "    mov $7, %%eax; xor %%edx, %%edx; xrstor64 %c[vectors]\n"
        "    push %c[flags]; popf\n"
        "    .set place, %c[general]\n"
        "    .irp name, " EACH_REGISTER "\n"
        "    mov place, %%\\name\n"
        "    .set place, place + 8\n"
        "    .endr\n"
        "    ljmpl *%c[entry]\n"
        "native_glue_end:\n"
        ".popsection"
        :
        : [vectors] "i"(FRAME), [general] "i"(FRAME + offsetof(struct state, general)),
          [flags] "i"(FRAME + offsetof(struct state, flags)),
          [stack] "i"(FRAME + offsetof(struct frame, host_stack)),
          [entry] "i"(FRAME + offsetof(struct frame, entry)), [prologue] "i"(PROLOGUE - EPILOGUE));
}

/* The kernel gives back all the registers as the fault left them. */
static void on_fault(int number, siginfo_t *information, void *context)
{
    (void)information;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if ((uint64_t)registers[REG_RIP] - CODE >= MOST_CODE_BYTES) {
        signal(number, SIG_DFL);
        return;
    }
    ((struct frame *)at(FRAME))->state.fault = (uint8_t)registers[REG_TRAPNO];
    registers[REG_RIP] = EPILOGUE;
    registers[REG_CSGSFS] = (registers[REG_CSGSFS] & ~(greg_t)UINT16_MAX) | CODE_64;
}

static const struct x86_chip *describe_host(void)
{
    static struct cpuid_leaf leaves[] = {
        {.leaf = 1}, {.leaf = 7}, {.leaf = 0xd, .subleaf = 1}, {.leaf = 0x80000001}};
    static const struct x86_chip host = {
        .has_long_mode = true, .leaves = leaves, .leaf_count = sizeof leaves / sizeof *leaves};
    for (struct cpuid_leaf *row = leaves; row < leaves + host.leaf_count; row++) {
        __get_cpuid_count(row->leaf, row->subleaf, &row->eax, &row->ebx, &row->ecx, &row->edx);
    }
    return &host;
}

const struct x86_chip *native_open(struct pmusim_error *error)
{
    static uint8_t stack[1 << 17];
    const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    if (!__builtin_cpu_supports("avx2")) {
        pmusim_fail(error, "this host lacks AVX2, so it cannot say what is right");
        return NULL;
    }
    if (mmap(at(ARENA), GUARD + 0x1000 - ARENA, PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != at(ARENA) ||
        mprotect(at(ARENA), FRAME - ARENA, PROT_READ | PROT_WRITE | PROT_EXEC) != 0 ||
        mprotect(at(FRAME), GUARD - FRAME, PROT_READ | PROT_WRITE) != 0) {
        pmusim_fail(error, "cannot map memory at 0x%x: %s", ARENA, strerror(errno));
        return NULL;
    }
    memcpy(at(EPILOGUE), native_glue, (uintptr_t)native_glue_end - (uintptr_t)native_glue);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGILL, &action, NULL);
    sigaction(SIGFPE, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
    return describe_host();
}

void native_load(const struct subject *subject)
{
    struct frame *frame = at(FRAME);
    memcpy(at(CODE), subject->bytes, subject->all_size);
    frame->entry = CODE;
    frame->selector = subject->code_size == 8 ? CODE_64 : CODE_32;
}

void native_run(const struct subject *subject, struct state *state)
{
    struct frame *frame = at(FRAME);
    memcpy(&frame->state, state, offsetof(struct state, memory));
    memcpy(at(subject->window), state->memory, WINDOW_BYTES);
    *(uint8_t *)at(MARKER) = 0;
    __asm__ volatile("sub $128, %%rsp; call *%q0; add $128, %%rsp; vzeroupper"
                     :
                     : "b"((uint64_t)PROLOGUE)
                     : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm0", "xmm1",
                       "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",
                       "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory");
    memcpy(state, &frame->state, offsetof(struct state, memory));
    memcpy(state->memory, at(subject->window), WINDOW_BYTES);
    state->marker = *(uint8_t *)at(MARKER);
}
