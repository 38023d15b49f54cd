/* Connects the x87 to the core. Generated code loads an instruction's operand into a buffer, calls
 * `execute`, and for an instruction that stores then empties the buffer and calls `finish`. */
#include "cpu/isa/x86/cpu.h"
#include "cpu/isa/x86/x87/shortcuts.h"

static enum x86_segment_register segment_of(uint64_t instruction)
{
    return (enum x86_segment_register)(instruction >> UC_X87_SEGMENT_SHIFT);
}

X87_INLINE void note_pointers(const struct x86_cpu *cpu, const struct x87_form *form,
                              uint64_t instruction, uint64_t ip, uint64_t offset)
{
    struct x87_registers *registers = cpu->x87;
    const struct x86_segment *segments = cpu->regs->segments;
    registers->opcode = instruction & UC_X87_OPCODE;
    registers->ip = ip;
    registers->code_selector = (uint16_t)segments[CS].selector;
    if (form->operand != X87_NO_MEMORY) {
        registers->data_pointer = offset;
        registers->data_selector = (uint16_t)segments[segment_of(instruction)].selector;
    }
}

static uint64_t finish(struct uc_x86_runtime *runtime, uint64_t instruction, uint64_t ip,
                       uint64_t offset, const void *detail)
{
    const struct x86_cpu *cpu = runtime->context;
    const struct x87_form *form = detail;
    if ((form->traits & X87_CONTROLS) == 0) {
        note_pointers(cpu, form, instruction, ip, offset);
    }
    x87_finish(&cpu->x87_run);
    return cpu->x87_run.value;
}

/* Generated code stores a long operand in pieces, so its pages are tried before the first. */
static void prepare_store(struct x86_cpu *cpu, uint64_t linear)
{
    const struct x87_run *run = &cpu->x87_run;
    uint32_t size = x87_operand_size(run->form, run->is_16_bit);
    if (size > sizeof(uint64_t) && size_in_page(linear, size) != size) {
        access_probe_store(&cpu->engine, &(struct access){linear, size, .alignment = 1,
                                                          .is_user = x86_cpl(cpu) == 3});
    }
    if (run->is_cancelled) { /* the store is made all the same, of what is there */
        access_read_ram(&cpu->engine, linear, ACCESS_READ, AS_OBSERVER, run->operand, size);
    }
}

__attribute__((noinline)) static uint64_t execute(struct uc_x86_runtime *runtime,
                                                  uint64_t instruction, uint64_t ip,
                                                  uint64_t offset, const void *detail)
{
    struct x86_cpu *cpu = runtime->context;
    struct x87_run *run = &cpu->x87_run;
    run->form = detail;
    if ((cpu->x87->status & X87_PENDING) && !(run->form->traits & X87_NO_WAIT)) {
        x86_fault(cpu, VECTOR_MF, 0);
        access_unwind(&cpu->engine, 0);
        access_give_up(&cpu->engine, STOP_FAULT);
    }
    run->index = instruction % 8;
    run->value = offset;
    if (run->form->operand >= X87_ENVIRONMENT) {
        run->is_16_bit = (instruction & UC_X87_16_BIT) != 0;
        run->is_real_mode = x86_has_real_addresses(cpu);
    }
    x87_execute(run);
    if ((run->form->traits & X87_STORES) == 0) {
        return finish(runtime, instruction, ip, offset, detail);
    }
    prepare_store(cpu, x86_linear(cpu, segment_of(instruction), offset));
    return 0;
}

/* Defines a function in place of `execute`, which tries a shortcut first. Only a store needs its
 * run to outlast the call. */
#define DEFINE(kind, shortcut)                                                           \
    static uint64_t try_##shortcut(struct uc_x86_runtime *runtime, uint64_t instruction, \
                                   uint64_t ip, uint64_t offset, const void *detail)     \
    {                                                                                    \
        struct x86_cpu *cpu = runtime->context;                                          \
        struct x87_run own = {cpu->x87, runtime->operand, .index = instruction % 8};     \
        struct x87_run *run = (kind) == X87_QUICK_STORE ? &cpu->x87_run : &own;          \
        run->form = detail;                                                              \
        if ((cpu->x87->status & X87_PENDING) || !shortcut(run)) {                        \
            return execute(runtime, instruction, ip, offset, detail);                    \
        }                                                                                \
        if (run == &own) {                                                               \
            note_pointers(cpu, detail, instruction, ip, offset);                         \
        }                                                                                \
        return own.value;                                                                \
    }

X87_SHORTCUTS(DEFINE)

#define ROW(kind, shortcut) [kind] = try_##shortcut,

static struct uc_x87_form describe(uint32_t instruction)
{
    static uc_x87_func *const functions[] = {[X87_NO_SHORTCUT] = execute, X87_SHORTCUTS(ROW)};
    const struct x87_form *form =
        (instruction & UC_X87_WAIT) ? &x87_wait : x87_form_of(instruction & UC_X87_OPCODE);
    return (struct uc_x87_form){
        .execute = form->execute != NULL ? functions[x87_shortcut_of(form)] : NULL,
        .finish = (form->traits & X87_STORES) ? finish : NULL,
        .detail = form,
        .size = (uint8_t)x87_operand_size(form, (instruction & UC_X87_16_BIT) != 0),
        .is_conditional = (form->traits & X87_CONDITIONAL) != 0,
        .sets_flags = (form->traits & X87_SETS_FLAGS) != 0,
        .sets_ax = (form->traits & X87_SETS_AX) != 0,
    };
}

void x86_connect_x87(struct x86_cpu *cpu, const struct x86_view *view)
{
    *view->runtime = (struct uc_x86_runtime){describe, .context = cpu,
                                             .has_only_wide_branches = !cpu->chip->is_amd};
    cpu->x87 = view->x87;
    cpu->x87_run = (struct x87_run){.registers = view->x87, .operand = view->runtime->operand};
}
