/* Accesses to anything but RAM: the core's memory-mapped registers, and the way to the board's. */
#include "cpu/isa/blackfin/cpu.h"

/* Offsets from CORE_MMRS. The code side's registers are SIDE_DISTANCE above the data side's. */
enum {
    SRAM_BASE_ADDRESS = 0x0000,
    MEM_CONTROL = 0x0004,
    CPLB_STATUS = 0x0008,
    CPLB_FAULT_ADDR = 0x000c,
    CPLB_ADDR0 = 0x0100,
    CPLB_DATA0 = 0x0200,
    TEST_COMMAND = 0x0300,
    TEST_DATA0 = 0x0400,
    SIDE_DISTANCE = 0x1000,
    EVT0 = 0x2000,
    EVT_OVERRIDE = 0x2100,
    IMASK = 0x2104,
    IPEND = 0x2108,
    ILAT = 0x210c,
    IPRIO = 0x2110,
    TIMER = 0x3000,
    DSPID = 0x5000,
    DBGSTAT = 0x5008,
    TBUFCTL = 0x6000,
    TBUFSTAT = 0x6004,
    TBUF = 0x6100,
    WPIACTL = 0x7000,
    PFCTL = 0x8000,
};

#define BF537_DSPID 0xe5040000U

/* One 32-bit access to a core MMR. Each function below returns whether the register exists. */
struct mmr_access {
    uint32_t offset;
    uint32_t value;
    bool writes;
};

static bool use_bits(struct mmr_access *access, uint32_t *word, uint32_t writable)
{
    if (access->writes) {
        *word = (*word & ~writable) | (access->value & writable);
    } else {
        access->value = *word;
    }
    return true;
}

static bool use_constant(struct mmr_access *access, uint32_t value)
{
    return use_bits(access, &value, 0);
}

static bool use_array(struct mmr_access *access, uint32_t base, uint32_t *words, uint32_t count)
{
    uint32_t index = (access->offset - base) / 4;
    return index < count && use_bits(access, &words[index], UINT32_MAX);
}

/* DTEST_COMMAND moves eight bytes of L1 memory, and is the only way to write its code. */
static void run_test_command(struct blackfin *cpu, enum side side)
{
    enum { TEST_WRITE = 1, TEST_DATA_ARRAY = 2 };
    struct protection *registers = &cpu->state.protection[side];
    struct core *core = &cpu->interpreter.core;
    uint32_t command = registers->test_command;
    uint32_t address = L1_DATA | bits(command, 24, 1) << 21 | bits(command, 16, 2) << 12 |
                       bits(command, 26, 1) << 11 | (command & 0x47f8);
    address |= bits(command, 23, 1) << (bit(command, 24) ? 15 : 20);
    if (side == SIDE_CODE || !bit(command, TEST_DATA_ARRAY)) {
        pmusim_warn(cpu->interpreter.wiring.log, PMUSIM_WARNING_UNMODELLED,
                    "ITEST_COMMAND and the caches' tag arrays are not modelled");
    } else if (bit(command, TEST_WRITE)) {
        interpreter_write_virtual(core, address, registers->test_data, sizeof registers->test_data);
    } else {
        interpreter_read_virtual(core, address, registers->test_data, sizeof registers->test_data);
    }
}

static bool use_protection(struct blackfin *cpu, struct mmr_access *access)
{
    enum side side = (enum side)(access->offset / SIDE_DISTANCE);
    struct protection *registers = &cpu->state.protection[side];
    access->offset %= SIDE_DISTANCE;
    if (access->writes && access->offset < TEST_COMMAND) {
        interpreter_forget_mappings(&cpu->interpreter);
    }
    switch (access->offset) {
    case SRAM_BASE_ADDRESS:
        return use_constant(access, side == SIDE_DATA ? L1_DATA : 0);
    case MEM_CONTROL:
        if (access->writes && bits(registers->control ^ access->value, 2, 2 - side) != 0) {
            timing_empty_caches(&cpu->interpreter.timing,
                                side == SIDE_DATA ? TIMING_DATA_CACHE : TIMING_INSTRUCTION_CACHE);
        }
        return use_bits(access, &registers->control, UINT32_MAX);
    case CPLB_STATUS:
        return use_constant(access, registers->fault_status);
    case CPLB_FAULT_ADDR:
        return use_constant(access, registers->fault_address);
    case TEST_COMMAND:
        use_bits(access, &registers->test_command, UINT32_MAX);
        if (access->writes && access->value != 0) {
            run_test_command(cpu, side);
        }
        return true;
    default:
        return use_array(access, CPLB_ADDR0, registers->addresses, CPLB_COUNT) ||
               use_array(access, CPLB_DATA0, registers->data, CPLB_COUNT) ||
               use_array(access, TEST_DATA0, registers->test_data, 2);
    }
}

static bool use_events(struct blackfin *cpu, struct mmr_access *access)
{
    struct event_controller *events = &cpu->state.events;
    switch (access->offset) {
    case EVT_OVERRIDE:
        return use_bits(access, &events->override, UINT32_MAX);
    case IMASK:
        return use_bits(access, &events->imask, MASKABLE_LEVELS);
    case IPEND:
        return use_constant(access, events->ipend);
    case ILAT:
        blackfin_clear_latches(cpu, access->writes ? access->value : 0);
        return use_constant(access, events->ilat);
    case IPRIO:
        return use_bits(access, &events->iprio, UNMASKABLE_LEVELS);
    default: {
        bool exists = use_array(access, EVT0, events->vectors, LEVEL_USER);
        blackfin_update_mode(cpu);
        return exists;
    }
    }
}

static bool use_timer(struct blackfin *cpu, struct mmr_access *access)
{
    const struct pmusim_bus *bus = cpu->interpreter.wiring.bus;
    uint32_t number = (access->offset - TIMER) / 4;
    if (number >= CORE_TIMER_REGISTERS) {
        return false;
    }
    blackfin_advance_timer(cpu);
    if (access->writes) {
        core_timer_write(&cpu->state.timer, (enum core_timer_register)number, access->value,
                         bus->now(bus->context));
    }
    return use_constant(access, cpu->state.timer.registers[number]);
}

static bool use_debug_unit(struct blackfin *cpu, struct mmr_access *access)
{
    struct trace_buffer *trace = &cpu->state.trace;
    switch (access->offset) {
    case DSPID:
        return use_constant(access, BF537_DSPID);
    case DBGSTAT:
        return use_constant(access, 0);
    case TBUFCTL:
        use_bits(access, &trace->control, UINT32_MAX);
        cpu->interpreter.state.core_follows_branches = trace_buffer_is_on(trace);
        return true;
    case TBUFSTAT:
        return use_constant(access, trace->count);
    case TBUF:
        return access->writes || use_constant(access, trace_buffer_take(trace));
    default:
        if (access->offset == WPIACTL && access->writes && bit(access->value, 0)) {
            pmusim_warn(cpu->interpreter.wiring.log, PMUSIM_WARNING_UNMODELLED,
                        "the watchpoint unit is not modelled; it never matches");
        }
        return use_array(access, WPIACTL, cpu->state.watchpoints, WATCHPOINT_WORDS);
    }
}

static bool use_pmu(struct blackfin *cpu, struct mmr_access *access)
{
    const struct pmusim_bus *bus = cpu->interpreter.wiring.bus;
    uint64_t address = CORE_MMRS + access->offset;
    if (access->writes) {
        return interpreter_write_register(&cpu->interpreter, address, access->value) ==
               PMUSIM_ACCESS_OK;
    }
    uint64_t value = 0;
    bool exists =
        bus->read(bus->context, PMUSIM_SPACE_REGISTER, address, 4, &value) == PMUSIM_ACCESS_OK;
    access->value = (uint32_t)value;
    return exists;
}

static bool use_core_mmr(struct blackfin *cpu, struct mmr_access *access)
{
    return access->offset < EVT0    ? use_protection(cpu, access)
           : access->offset < TIMER ? use_events(cpu, access)
           : access->offset < DSPID ? use_timer(cpu, access)
           : access->offset < PFCTL ? use_debug_unit(cpu, access)
                                    : use_pmu(cpu, access);
}

static void use_board(struct blackfin *cpu, uint32_t address, uint32_t size, bool writes,
                      uint64_t *value)
{
    const struct pmusim_bus *bus = cpu->interpreter.wiring.bus;
    bool is_mmr = address >= SYSTEM_MMRS;
    bool succeeds = is_mmr;
    if (address - NOT_FOR_DATA < INTERPRETER_PAGE_BYTES) {
        pmusim_warn(cpu->interpreter.wiring.log, PMUSIM_WARNING_GUEST,
                    "L1 code memory takes no loads or stores; use DTEST_COMMAND");
    } else if (writes) {
        bus->write(bus->context, PMUSIM_SPACE_MEMORY, address, size, *value);
    } else {
        succeeds =
            bus->read(bus->context, PMUSIM_SPACE_MEMORY, address, size, value) == PMUSIM_ACCESS_OK;
    }
    if (!succeeds) {
        blackfin_hardware_error(cpu, is_mmr ? ERROR_SYSTEM_MMR : ERROR_EXTERNAL_ADDRESS);
    }
}

bool blackfin_use_device(struct interpreter *interpreter, uint32_t address, uint32_t size,
                         enum interpreter_access access, uint64_t *value)
{
    struct blackfin *cpu = cpu_of(interpreter);
    if (address >= SYSTEM_MMRS && cpu->uses_dag_1) {
        return blackfin_refuse(cpu, EXCEPTION_DATA_PROTECTION, address, access);
    }
    if (address < CORE_MMRS) {
        use_board(cpu, address, size, access == INTERPRETER_WRITE, value);
        return true;
    }
    struct mmr_access mmr = {address - CORE_MMRS, (uint32_t)*value, access == INTERPRETER_WRITE};
    if (size != sizeof(uint32_t) || !use_core_mmr(cpu, &mmr)) {
        return blackfin_refuse(cpu, EXCEPTION_SUPERVISOR_ONLY, address, access);
    }
    *value = mmr.value;
    return true;
}
