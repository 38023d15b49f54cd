/* The core as the machine sees it: its life, and what happens between instructions. */
#include "cpu/isa/avr32/cpu.h"

#include <stdlib.h>

enum { LEVELS = 4, MMUCR_AT_RESET = 0x10 };

static struct avr32 *from_core(struct core *core)
{
    return (struct avr32 *)core;
}

static void destroy(struct core *core)
{
    interpreter_close(&from_core(core)->interpreter);
    free(core);
}

static void start(struct core *core, const struct core_start *start)
{
    struct avr32 *cpu = from_core(core);
    struct avr32_state *state = &cpu->state;
    const struct pmusim_bank *sdram = &cpu->interpreter.wiring.bus->ram.banks[0];
    cpu->interpreter.state.pc = (uint32_t)start->entry;
    state->file[R12] = (uint32_t)start->arguments[0];
    state->file[AVR32_SP] = state->other_sp = (uint32_t)(sdram->base + sdram->size);
    state->system[CONFIG0] = 0x0100253e;
    state->system[CONFIG1] = (TLB_ENTRIES - 1) << 20 | 0x789e2;
    state->system[MMUCR] = MMUCR_AT_RESET;
    avr32_set_status(cpu, SR_GM | SR_EM | MODE_SUPERVISOR << SR_MODE_SHIFT);
}

static uint32_t open_lines(struct core *core)
{
    const struct avr32 *cpu = from_core(core);
    uint32_t status = cpu->state.system[SR];
    uint32_t levels = ~status / SR_I0M % (1U << LEVELS);
    if (cpu->interpreter.state.has_entry || (status & SR_GM) != 0 || levels == 0) {
        return 0;
    }
    return levels * PMUSIM_LINE_LEVEL(0) | PMUSIM_LINE_IRQ;
}

static enum core_status run(struct core *core, const struct pmusim_budget *budget, uint32_t lines)
{
    struct avr32 *cpu = from_core(core);
    if (interpreter_begin(&cpu->interpreter, budget)) {
        return CORE_RUNNING;
    }
    uint32_t due = (lines & open_lines(core)) / PMUSIM_LINE_LEVEL(0);
    if (due != 0) {
        avr32_take_interrupt(cpu, 31 - (uint32_t)__builtin_clz(due));
        return CORE_RUNNING;
    }
    if (cpu->state.is_asleep) {
        return CORE_HALTED;
    }
    enum interpreter_stop stop = interpreter_run(&cpu->interpreter);
    bool survives =
        stop == INTERPRETER_FAULT ? avr32_take_exception(cpu) : stop != INTERPRETER_CRASHED;
    return survives ? CORE_RUNNING : CORE_CRASHED;
}

static uint64_t address_space(struct core *core)
{
    return (uint8_t)from_core(core)->state.system[TLBEHI]; /* the ASID */
}

#define SYSTEM(name, number)                                  \
    {                                                         \
        name, AVR32_FIRST_SYSTEM_REGISTER + (number), 4, 0, 0 \
    }

/* clang-format off */
static const struct core_register register_table[] = {
    {"r", 0, 4, 13, 0}, {"sp", AVR32_SP, 4, 0, 0}, {"lr", AVR32_LR, 4, 0, 0}, {"pc", AVR32_PC, 4, 0, 0},
    SYSTEM("sr", SR), SYSTEM("evba", EVBA), SYSTEM("ecr", ECR), SYSTEM("tlbear", TLBEAR),
    SYSTEM("rsr_sup", RSR + MODE_SUPERVISOR), SYSTEM("rar_sup", RAR + MODE_SUPERVISOR),
    SYSTEM("rsr_ex", RSR + MODE_EXCEPTION), SYSTEM("rar_ex", RAR + MODE_EXCEPTION),
    {0},
};
/* clang-format on */

static uint64_t read_register(struct core *core, uint32_t number)
{
    const struct avr32_state *state = &from_core(core)->state;
    if (number < AVR32_FIRST_SYSTEM_REGISTER) {
        return number == AVR32_PC ? interpreter_pc(core) : state->file[number];
    }
    number -= AVR32_FIRST_SYSTEM_REGISTER;
    return number == SR ? avr32_status(state) : state->system[number];
}

static bool write_register(struct core *core, uint32_t number, uint64_t value)
{
    struct avr32 *cpu = from_core(core);
    if (number == AVR32_PC) {
        cpu->interpreter.state.pc = (uint32_t)value;
    } else if (number < AVR32_PC) {
        cpu->state.file[number] = (uint32_t)value;
    } else if (number == AVR32_FIRST_SYSTEM_REGISTER + SR) {
        avr32_set_status(cpu, (uint32_t)value);
    } else {
        cpu->state.system[number - AVR32_FIRST_SYSTEM_REGISTER] = (uint32_t)value;
    }
    return true;
}

static uint32_t disassemble(struct core *core, uint64_t pc, char *text, size_t size)
{
    uint8_t bytes[4] = {0};
    if (!interpreter_read_virtual(core, pc, bytes, 2)) {
        return 0;
    }
    uint32_t length = avr32_size((uint32_t)bytes[0] << 24);
    if (!interpreter_read_virtual(core, pc, bytes, length)) {
        return 0;
    }
    char whole[AVR32_TEXT_SIZE];
    avr32_disassemble((uint32_t)bytes_to_value(bytes, 4, true), &(uint32_t){(uint32_t)pc}, whole);
    snprintf(text, size, "%s", whole);
    return length;
}

static uint32_t stack_pointer(struct interpreter *interpreter)
{
    return state_of(interpreter)->file[AVR32_SP];
}

static const struct interpreter_isa isa = {
    .big_endian = true,
    .decode = avr32_make_ops,
    .translate = avr32_translate,
    .allows_misaligned = avr32_allows_misaligned,
    .stack_pointer = stack_pointer,
};

static const struct core_ops ops = {
    .destroy = destroy,
    .start = start,
    .run = run,
    .open_lines = open_lines,
    .observe = interpreter_observe,
    .pc = interpreter_pc,
    .address_space = address_space,
    .read_virtual = interpreter_read_virtual,
    .write_virtual = interpreter_write_virtual,
    .read_register = read_register,
    .write_register = write_register,
    .registers = register_table,
    .disassemble = disassemble,
    .dump = core_dump,
    .save = interpreter_save,
    .restore = interpreter_restore,
};

struct core *avr32_create(const void *model, const struct core_wiring *wiring,
                          struct pmusim_error *error)
{
    (void)model;
    struct avr32 *cpu = calloc(1, sizeof *cpu);
    if (cpu == NULL) {
        pmusim_fail(error, "out of memory");
        return NULL;
    }
    cpu->interpreter.core.ops = &ops;
    if (!interpreter_open(&cpu->interpreter, &isa, wiring, &cpu->state, sizeof cpu->state, error)) {
        destroy(&cpu->interpreter.core);
        return NULL;
    }
    return &cpu->interpreter.core;
}
