/* Moves of constants and between registers, and the registers whose use has effects. */
#include "cpu/isa/blackfin/cpu.h"
#include "cpu/isa/blackfin/instructions/loops.h"

static uint64_t counted_cycles(const struct blackfin *cpu)
{
    const struct pmusim_bus *bus = cpu->interpreter.wiring.bus;
    return (cpu->state.registers.file[BLACKFIN_SYSCFG] & SYSCFG_CCEN) != 0 ? bus->now(bus->context)
                                                                           : 0;
}

uint64_t blackfin_cycles(const struct blackfin *cpu)
{
    return cpu->state.cycles_offset + counted_cycles(cpu);
}

uint32_t blackfin_read(struct blackfin *cpu, uint32_t number)
{
    if (number != BLACKFIN_CYCLES) {
        return blackfin_get(&cpu->state.registers, number);
    }
    uint64_t cycles = blackfin_cycles(cpu);
    cpu->state.registers.file[BLACKFIN_CYCLES2] = (uint32_t)(cycles >> 32);
    return (uint32_t)cycles;
}

/* As for any counter, the writing instruction counts under the old settings, and before the write.
 */
static void write_cycle_counter(struct blackfin *cpu, uint32_t number, uint32_t value)
{
    uint32_t *syscfg = &cpu->state.registers.file[BLACKFIN_SYSCFG];
    uint64_t cycles = blackfin_cycles(cpu) + ((*syscfg & SYSCFG_CCEN) != 0);
    if (number == BLACKFIN_SYSCFG) {
        *syscfg = value;
    } else if (number == BLACKFIN_CYCLES) {
        cycles = cycles >> 32 << 32 | value;
    } else {
        cycles = (uint64_t)value << 32 | (uint32_t)cycles;
    }
    cpu->state.cycles_offset = cycles - counted_cycles(cpu) - ((*syscfg & SYSCFG_CCEN) != 0);
}

bool blackfin_write(struct blackfin *cpu, uint32_t number, uint32_t value)
{
    if (is_loop_bottom(number) && !blackfin_expect_loop_end(cpu, value)) {
        return false;
    }
    if (number == BLACKFIN_CYCLES || number == BLACKFIN_CYCLES2 || number == BLACKFIN_SYSCFG) {
        write_cycle_counter(cpu, number, value);
    } else {
        blackfin_set(&cpu->state.registers, number, value);
    }
    return true;
}

static uint64_t move_any(struct interpreter *interpreter, const struct op *op)
{
    struct blackfin *cpu = cpu_of(interpreter);
    return blackfin_write(cpu, op->a, blackfin_read(cpu, op->b)) ? op_next(interpreter, op)
                                                                 : op_abandon(op);
}

/* Written without a branch, which the host could not predict. */
static inline uint32_t choose(bool condition, uint32_t if_set, uint32_t if_clear)
{
    return if_clear ^ ((if_set ^ if_clear) & -(uint32_t)condition);
}

SIMPLE_HANDLER(move, file[op->a] = file[op->b])
SIMPLE_HANDLER(move_if_set, file[op->a] = choose(registers->cc, file[op->b], file[op->a]))
SIMPLE_HANDLER(move_if_clear, file[op->a] = choose(registers->cc, file[op->a], file[op->b]))
SIMPLE_HANDLER(load_constant, file[op->a] = op->immediate)
SIMPLE_HANDLER(load_low, set_half(&file[op->a], false, op->immediate))
SIMPLE_HANDLER(load_high, set_half(&file[op->a], true, op->immediate))

static bool is_accumulator(uint32_t number)
{
    return number >= BLACKFIN_A0X && number <= BLACKFIN_A1W;
}

/* Not every pair of registers has a path between them. */
static bool can_move(uint32_t word)
{
    uint32_t to = bits(word, 9, 3) * 8 + bits(word, 3, 3);
    uint32_t from = bits(word, 6, 3) * 8 + bits(word, 0, 3);
    if (blackfin_register_name(to) == NULL || blackfin_register_name(from) == NULL) {
        return false;
    }
    return to < BLACKFIN_I0 || from < BLACKFIN_I0 || to == BLACKFIN_EMUDAT ||
           is_accumulator(from) || (from < BLACKFIN_A0X && to <= BLACKFIN_A1W) ||
           (from == BLACKFIN_EMUDAT && !is_accumulator(to)) ||
           (from == BLACKFIN_USP && to >= BLACKFIN_A0X);
}

static void choose_move(struct decoding *decoding)
{
    struct op *op = &decoding->op;
    op->run = is_plain_register(op->a) && is_plain_register(op->b) ? move : move_any;
    decoding->may_end_loop = is_loop_bottom(op->a);
}

const struct form blackfin_move_forms[] = {
    {0xf000, 0x3000, "{G3:3*9} = {G0:3*6}", .is_valid = can_move, .refine = choose_move},
    {0xfc00, 0x6000, "{R0} = {s3:7} (X)", .run = load_constant},
    {0xfc00, 0x6800, "{P0} = {s3:7} (X)", .run = load_constant},
    {0xff00, 0x0600, "IF !CC {G3:1*7} = {G0:1*6}", .run = move_if_clear},
    {0xff00, 0x0700, "IF CC {G3:1*7} = {G0:1*6}", .run = move_if_set},
    {0xffe00000, 0xe1000000, "{A16:5}.L = {u0:16}", .run = load_low},
    {0xffe00000, 0xe1400000, "{A16:5}.H = {u0:16}", .run = load_high},
    {0xffe00000, 0xe1200000, "{A16:5} = {s0:16} (X)", .run = load_constant},
    {0xffe00000, 0xe1800000, "{A16:5} = {u0:16} (Z)", .run = load_constant},
    {0},
};
