/* Exceptions and interrupts: what is delivered when one fault meets another, and how it counts. */
#include "cpu/isa/x86/cpu.h"

#include <inttypes.h>
#include <string.h>

/* An event, a contributory fault, a page fault, the double fault and the fault after it. */
enum { MAX_CHAIN = 5 };

static bool has_error_code(uint8_t vector)
{
    return vector == VECTOR_DF || (vector >= VECTOR_TS && vector <= VECTOR_PF) ||
           vector == VECTOR_AC;
}

static bool is_contributory(uint8_t vector)
{
    return vector == VECTOR_DE || (vector >= VECTOR_TS && vector <= VECTOR_GP);
}

static bool doubles(const struct x86_event *first, uint8_t second)
{
    return first->source == SOURCE_EXCEPTION &&
           (first->vector == VECTOR_PF || (is_contributory(first->vector) && second != VECTOR_PF));
}

static struct x86_event event_of(struct x86_cpu *cpu, struct x86_fault fault)
{
    if (fault.vector == VECTOR_PF) {
        cpu->regs->cr[2] = fault.address;
    }
    if (fault.vector != VECTOR_DB) { /* the instruction is to be tried again */
        x86_set_resume_flag(cpu, true);
        cpu->state.debug_traps = 0;
    }
    return (struct x86_event){SOURCE_EXCEPTION, fault.vector, has_error_code(fault.vector),
                              fault.error_code, cpu->regs->ip};
}

static void name_event(const struct x86_event *event, char *text, size_t size)
{
    static const char *const names[] = {"DE", "DB", "NMI", "BP", "OF", "BR", "UD",
                                        "NM", "DF", "MF",  "TS", "NP", "SS", "GP",
                                        "PF", "",   "MF",  "AC", "MC", "XM"};
    if (event->source == SOURCE_EXTERNAL && event->vector == VECTOR_NMI) {
        snprintf(text, size, "NMI");
    } else if (event->source != SOURCE_EXCEPTION ||
               event->vector >= sizeof names / sizeof names[0]) {
        snprintf(text, size, "interrupt 0x%02x", event->vector);
    } else if (event->has_error_code) {
        snprintf(text, size, "#%s(0x%" PRIx32 ")", names[event->vector], event->error_code);
    } else {
        snprintf(text, size, "#%s", names[event->vector]);
    }
}

static void triple_fault(struct x86_cpu *cpu, const struct x86_event *chain, uint32_t length)
{
    char text[256] = "";
    for (uint32_t i = 0; i < length; i++) {
        size_t used = strlen(text);
        used += (size_t)snprintf(text + used, sizeof text - used, "%s", i == 0 ? "" : ", then ");
        name_event(&chain[i], text + used, sizeof text - used);
    }
    const char *hint = cpu->regs->idt.limit == 0 ? "; the guest has no IDT" : "";
    pmusim_fail(&cpu->engine.core.crash, "triple fault: %s%s", text, hint);
    cpu->engine.has_crashed = true;
}

struct pmusim_trap x86_begin_trap(struct x86_cpu *cpu, enum pmusim_trap_kind kind, uint32_t vector,
                                  uint64_t return_ip)
{
    return (struct pmusim_trap){
        .kind = kind,
        .vector = vector,
        .level = x86_level(cpu),
        .pc = cpu->regs->segments[CS].base + return_ip,
        .stack_pointer = x86_stack_pointer(cpu),
        .origin = core_origin(&cpu->engine.core),
    };
}

void x86_end_trap(const struct x86_cpu *cpu, struct pmusim_trap *trap)
{
    trap->handler_pc = x86_pc(cpu);
    trap->handler_stack_pointer = x86_stack_pointer(cpu);
}

/* However many faults it meets on the way, a delivery counts once, as what began it. */
static void deliver(struct x86_cpu *cpu, struct x86_event event, struct pmusim_trap *trap)
{
    struct x86_event chain[MAX_CHAIN + 1] = {event};
    uint32_t length = 1;
    cpu->state.halted = false;
    while (!x86_pass_gate(cpu, &event)) {
        bool was_double = event.source == SOURCE_EXCEPTION && event.vector == VECTOR_DF;
        bool is_double = doubles(&event, cpu->fault.vector);
        event = chain[length++] = event_of(cpu, cpu->fault);
        if (was_double) {
            triple_fault(cpu, chain, length);
            return;
        }
        if (is_double) {
            event = chain[length++] = event_of(cpu, (struct x86_fault){.vector = VECTOR_DF});
        }
    }
    trap->vector = event.vector;
    x86_end_trap(cpu, trap);
    engine_count_trap(&cpu->engine, trap);
    follow_trap(&cpu->engine, trap);
}

void x86_raise(struct x86_cpu *cpu, struct x86_fault fault)
{
    cpu->state.pending = PENDING_EXCEPTION;
    cpu->state.exception = fault;
}

void x86_take_pending(struct x86_cpu *cpu)
{
    enum x86_pending pending = cpu->state.pending;
    cpu->state.pending = PENDING_NOTHING;
    if (pending == PENDING_ENTRY) {
        engine_count_trap(&cpu->engine, &cpu->state.entry);
        if (cpu->state.into_pc != 0) {
            cpu->state.entry.pc = cpu->state.into_pc;
            follow_trap(&cpu->engine, &cpu->state.entry);
        }
        return;
    }
    struct x86_event event = event_of(cpu, cpu->state.exception);
    if (event.vector == VECTOR_DB) {
        const struct pmusim_bus *bus = cpu->engine.wiring.bus;
        bus->debug_trap(bus->context);
        x86_enter_debug_handler(cpu);
    }
    struct pmusim_trap trap = x86_begin_trap(cpu, PMUSIM_TRAP_FAULT, event.vector, event.return_ip);
    deliver(cpu, event, &trap);
}

void x86_take_interrupt(struct x86_cpu *cpu, uint32_t line)
{
    const struct pmusim_bus *bus = cpu->engine.wiring.bus;
    struct pmusim_interrupt interrupt = bus->acknowledge(bus->context, line);
    if (line == PMUSIM_LINE_NMI) {
        interrupt.vector = VECTOR_NMI;
        cpu->regs->extra |= EXTRA_NMI_BLOCKED; /* until Unicorn runs an iret */
    }
    struct x86_event event = {SOURCE_EXTERNAL, (uint8_t)interrupt.vector,
                              .return_ip = cpu->regs->ip};
    struct pmusim_trap trap =
        x86_begin_trap(cpu, PMUSIM_TRAP_INTERRUPT, event.vector, event.return_ip);
    trap.from_pmu = interrupt.from_pmu;
    deliver(cpu, event, &trap);
}
