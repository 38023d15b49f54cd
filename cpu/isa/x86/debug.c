/* The debug registers, DR0 to DR7, and the resume flag.
 *
 * The engine steps an instruction that has a breakpoint, and keeps a page that has a watchpoint out
 * of its TLBs. So other code, and accesses to other pages, run as fast as ever. */
#include "cpu/isa/x86/cpu.h"
#include "cpu/unicorn/translate.h"

enum { BREAKPOINT_COUNT = 4 };

/* The values of a breakpoint's R/W field, each as a member of a set. */
enum { ON_FETCH = 1 << 0, ON_STORE = 1 << 1, ON_PORT = 1 << 2, ON_ACCESS = 1 << 3 };

struct breakpoint {
    uint64_t address;
    uint32_t size;
    uint32_t kind; /* 0 if it is disabled */
};

static struct breakpoint breakpoint_of(const struct x86_cpu *cpu, uint32_t index)
{
    static const uint8_t sizes[4] = {1, 2, 8, 4};
    uint64_t control = cpu->state.debug[7];
    uint32_t fields = (control >> (16 + 4 * index)) & 15;
    uint32_t size = fields % 4 == 0 ? 1 : sizes[fields / 4];
    return (struct breakpoint){cpu->state.debug[index] / size * size, size,
                               ((control >> 2 * index) & 3) != 0 ? 1U << fields % 4 : 0};
}

/* The bits of DR6 for the breakpoints of these kinds that overlap a range. */
static uint32_t find(const struct x86_cpu *cpu, uint32_t kinds, uint64_t address, uint32_t size)
{
    uint32_t found = 0;
    for (uint32_t i = 0; x86_has_breakpoints(cpu) && i < BREAKPOINT_COUNT; i++) {
        struct breakpoint breakpoint = breakpoint_of(cpu, i);
        if ((breakpoint.kind & kinds) != 0 && (address - breakpoint.address < breakpoint.size ||
                                               breakpoint.address - address < size)) {
            found |= 1U << i;
        }
    }
    return found;
}

uint32_t x86_find_watchpoints(const struct x86_cpu *cpu, uint64_t linear, uint32_t size,
                              bool is_store)
{
    return find(cpu, ON_ACCESS | (is_store ? ON_STORE : 0), linear, size);
}

void x86_note_port(struct x86_cpu *cpu, uint32_t port, uint32_t size)
{
    cpu->state.debug_traps |= (cpu->regs->cr[4] & CR4_DE) ? find(cpu, ON_PORT, port, size) : 0;
}

void x86_stop_at_breakpoints(struct x86_cpu *cpu)
{
    for (uint32_t i = 0; i < BREAKPOINT_COUNT;) { /* a new one may have displaced an earlier one */
        bool is_new = breakpoint_of(cpu, i).kind == ON_FETCH &&
                      translate_check_at(&cpu->engine, cpu->state.debug[i]);
        i = is_new ? 0 : i + 1;
    }
}

static bool debug_fault(struct x86_cpu *cpu, uint32_t causes)
{
    cpu->state.debug_traps |= causes;
    return x86_fault(cpu, VECTOR_DB, 0);
}

/* On Intel's chips a load of SS holds a breakpoint off, as it does an interrupt. sti does not. */
bool x86_check_breakpoints(struct x86_cpu *cpu)
{
    uint32_t found = find(cpu, ON_FETCH, x86_pc(cpu), 1);
    bool is_held_off = (cpu->regs->mode & MODE_SHADOW) != 0 && !cpu->chip->is_amd &&
                       cpu->state.stack_loaded_at == x86_retired(cpu);
    return found == 0 || (x86_flags(cpu) & FLAG_RF) != 0 || is_held_off || debug_fault(cpu, found);
}

bool x86_execute_move_debug(struct x86_cpu *cpu, const struct x86_decoded *decoded)
{
    uint64_t *debug = cpu->state.debug;
    uint32_t number = decoded->reg;
    bool is_alias = number == 4 || number == 5;
    if (number > 7 || (is_alias && (cpu->regs->cr[4] & CR4_DE) != 0)) {
        return x86_fault(cpu, VECTOR_UD, 0);
    }
    if (x86_cpl(cpu) != 0) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    if (debug[7] & DR7_GD) {
        return debug_fault(cpu, DR6_BD);
    }
    number += is_alias ? 2 : 0;
    uint32_t size = x86_code_size(cpu) == 8 ? 8 : 4;
    uint64_t value = cpu->regs->general[decoded->rm] & x86_size_mask(size);
    if (decoded->opcode == (MAP_0F | 0x21)) {
        x86_set_register(cpu, decoded->rm, size, debug[number]);
        x86_retire(cpu, decoded);
        return true;
    }
    if (number >= 6 && value > UINT32_MAX) {
        return x86_fault(cpu, VECTOR_GP, 0);
    }
    debug[number] = number == 6   ? (value & DR6_DEFINED) | DR6_RESET
                    : number == 7 ? (value & DR7_DEFINED) | DR7_RESET
                                  : value;
    for (uint32_t i = 0; i < BREAKPOINT_COUNT; i++) {
        if (breakpoint_of(cpu, i).kind & (ON_STORE | ON_ACCESS)) {
            memory_unmap(&cpu->engine.memory, debug[i] - debug[i] % PAGE_BYTES, PAGE_BYTES);
        }
    }
    x86_retire(cpu, decoded);
    return true;
}

void x86_end_single_step(struct x86_cpu *cpu, bool took_branch)
{
    if (took_branch || !cpu->engine.counting.budget.steps_by_branches) {
        cpu->state.debug_traps |= DR6_BS;
    }
}

void x86_end_task_switch(struct x86_cpu *cpu)
{
    enum { TSS_DEBUG_TRAP = 0x64 };
    uint8_t bits = 0;
    if (x86_system_type(cpu->regs->task.flags) >= TYPE_TSS) {
        access_read_ram(&cpu->engine, cpu->regs->task.base + TSS_DEBUG_TRAP, ACCESS_READ,
                        AS_OBSERVER, &bits, 1);
    }
    cpu->state.debug[7] &= ~DR7_LOCAL;
    cpu->state.debug_traps |= (bits & 1) ? DR6_BT : 0;
    cpu->engine.pause_after_one = true;
}

void x86_enter_debug_handler(struct x86_cpu *cpu)
{
    struct x86_state *state = &cpu->state;
    state->debug[6] = (state->debug[6] & ~DR6_BREAKPOINTS) | state->debug_traps;
    state->debug[7] &= ~DR7_GD;
    state->debug_traps = 0;
}
