/* Runs a subject in ring 3 of a bare core, until an exception is about to be delivered. */
#include "cpu/isa/x86/cpu.h"
#include "cpu/isa/x86/x86.h"
#include "tools/dev/differential/differential.h"

#include <stdlib.h>

/* A guest starts with large pages. The arena ends one, and GUARD begins the next. */
enum { DIRECTORY = 3 * PAGE_BYTES, FREE_PAGE = 7 * PAGE_BYTES, LARGE_PAGE_BYTES = 1 << 21 };

struct simulator {
    _Alignas(PAGE_BYTES) uint8_t arena[GUARD - ARENA];
    uint8_t boot[X86_BOOT_BANK_SIZE];
    struct pmusim_bus bus;
    atomic_bool stop_requested;
    struct core *core;
};

static uint64_t now(void *context)
{
    (void)context;
    return 0;
}

static void map_arena_alone(uint8_t *boot)
{
    const uint64_t open_to_all = 7;
    const uint64_t entries[] = {X86_BOOT_BANK | FREE_PAGE | open_to_all, 0};
    memcpy(&boot[DIRECTORY + 8 * (ARENA / LARGE_PAGE_BYTES)], entries, sizeof entries);
    for (uint64_t page = ARENA; page < GUARD; page += PAGE_BYTES) {
        memcpy(&boot[FREE_PAGE + 8 * (page % LARGE_PAGE_BYTES / PAGE_BYTES)],
               &(uint64_t){page | open_to_all}, 8);
    }
}

struct simulator *simulator_open(bool step_engine, struct pmusim_error *error)
{
    static const struct timing_config timing = {.fetch_bytes = 16};
    struct simulator *self = aligned_alloc(PAGE_BYTES, sizeof *self);
    if (self == NULL) {
        pmusim_fail(error, "out of memory");
        return NULL;
    }
    memset(self, 0, sizeof *self);
    self->bus = (struct pmusim_bus){.ram = {2,
                                            {{ARENA, sizeof self->arena, self->arena},
                                             {X86_BOOT_BANK, sizeof self->boot, self->boot}}},
                                    .now = now};
    const struct core_wiring wiring = {.bus = &self->bus,
                                       .stop_requested = &self->stop_requested,
                                       .timing = &timing,
                                       .step_engine = step_engine};
    self->core = x86_create(&x86_ice_lake, &wiring, error);
    if (self->core == NULL) {
        free(self);
        return NULL;
    }
    self->core->ops->start(self->core, &(struct core_start){.is_64_bit = true});
    map_arena_alone(self->boot);
    return self;
}

void simulator_close(struct simulator *simulator)
{
    if (simulator != NULL) {
        simulator->core->ops->destroy(simulator->core);
    }
    free(simulator);
}

/* In place of the jump at its end there is a hlt, which faults in ring 3. */
void simulator_load(struct simulator *simulator, const struct subject *subject)
{
    struct x86_cpu *cpu = (struct x86_cpu *)simulator->core;
    uint8_t bytes[MOST_CODE_BYTES];
    uint32_t size = subject->size + MARKING_BYTES;
    memcpy(bytes, subject->bytes, size);
    bytes[size] = 0xf4; /* hlt */
    cpu->regs->cr[4] |= CR4_OSXMMEXCPT;
    cpu->regs->segments[CS] = x86_flat_segment(
        3, DESCRIPTOR_CODE | (subject->code_size == 8 ? DESCRIPTOR_LONG : DESCRIPTOR_BIG));
    x86_enter_ring(cpu, 3);
    simulator->core->ops->write_virtual(simulator->core, CODE, bytes, size + 1);
}

static void set_state(struct x86_cpu *cpu, const struct state *state)
{
    memcpy(cpu->regs->general, state->general, sizeof state->general);
    cpu->regs->flags = state->flags;
    cpu->regs->ip = CODE;
    cpu->state.pending = PENDING_NOTHING;
    *cpu->mxcsr = state->vectors.mxcsr;
    x87_load_extended(cpu->x87, (const uint8_t *)&state->vectors, true);
    for (uint32_t i = 0; i < VECTOR_REGISTERS; i++) {
        memcpy(cpu->ymm[i].u8, state->vectors.xmm[i], XMM_BYTES);
        memcpy(&cpu->ymm[i].u8[XMM_BYTES], state->vectors.upper[i], XMM_BYTES);
    }
}

static void get_state(const struct x86_cpu *cpu, struct state *state)
{
    memcpy(state->general, cpu->regs->general, sizeof state->general);
    state->flags = cpu->regs->flags;
    state->vectors.mxcsr = *cpu->mxcsr;
    x87_save_extended(cpu->x87, (uint8_t *)&state->vectors, true);
    for (uint32_t i = 0; i < VECTOR_REGISTERS; i++) {
        memcpy(state->vectors.xmm[i], cpu->ymm[i].u8, XMM_BYTES);
        memcpy(state->vectors.upper[i], &cpu->ymm[i].u8[XMM_BYTES], XMM_BYTES);
    }
}

void simulator_run(struct simulator *simulator, const struct subject *subject, struct state *state)
{
    static const struct pmusim_budget budget = {0};
    struct x86_cpu *cpu = (struct x86_cpu *)simulator->core;
    uint8_t *window = &simulator->arena[subject->window - ARENA];
    set_state(cpu, state);
    memcpy(window, state->memory, WINDOW_BYTES);
    simulator->arena[MARKER - ARENA] = 0;
    while (cpu->state.pending == PENDING_NOTHING &&
           simulator->core->ops->run(simulator->core, &budget, 0) == CORE_RUNNING) {
    }
    get_state(cpu, state);
    memcpy(state->memory, window, WINDOW_BYTES);
    state->marker = simulator->arena[MARKER - ARENA];
    state->fault = cpu->regs->ip == CODE + subject->size + MARKING_BYTES
                       ? NO_FAULT
                       : cpu->state.exception.vector;
}

void simulator_print_code(struct simulator *simulator, const struct subject *subject, FILE *out)
{
    for (uint32_t offset = 0, size = 1; offset < subject->size && size != 0; offset += size) {
        char text[200] = "?";
        size = simulator->core->ops->disassemble(simulator->core, CODE + offset, text, sizeof text);
        fprintf(out, "  %-50s", text);
        for (uint32_t i = offset; i < (size != 0 ? offset + size : subject->size); i++) {
            fprintf(out, " %02x", subject->bytes[i]);
        }
        fputc('\n', out);
    }
}
