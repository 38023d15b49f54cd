/* The system control coprocessor. The counters' registers, in c9, are the PMU's. */
#include "cpu/isa/arm/cpu.h"

#include <inttypes.h>

/* An address has a hexadecimal digit each for CRn, opc1, CRm and opc2. */
enum {
    ADDRESS_LAST_ID = 0x0077,
    ADDRESS_CCSIDR = 0x0100,
    ADDRESS_PMUSERENR = 0x90e0,
    CRN_CACHES = 7,
    CRN_TLBS = 8,
    CRN_COUNTERS = 9,
    CRM_TRANSLATE = 8,
};

/* Linux reads it regardless. Version 4 says that CP14 has no breakpoint registers. */
enum { DEBUG_COPROCESSOR = 14, DBGDIDR = 0x35141000 };

/* REMAPS is for what a walk depends on, and the address space does not include. */
enum { USER_READS = 1 << 0, USER_WRITES = 1 << 1, REMAPS = 1 << 2 };

static const struct {
    uint16_t address;
    uint8_t rules;
    uint32_t writable;
    uint32_t reset;
} layout[CP15_REGISTER_COUNT] = {
    [CP15_CSSELR] = {0x0200, 0, 0xf, 0},
    [CP15_SCTLR] = {0x1000, REMAPS, 0x72007c07, 0x00c50078},
    [CP15_ACTLR] = {0x1001, 0, 0x3cf, 0},
    [CP15_CPACR] = {0x1002, 0, 0xc0f00000, 0},
    [CP15_NSACR] = {0x1012, 0, 0x0007cc00, 0},
    [CP15_TTBR0] = {0x2000, 0, UINT32_MAX, 0},
    [CP15_TTBR1] = {0x2001, REMAPS, UINT32_MAX, 0},
    [CP15_TTBCR] = {0x2002, REMAPS, 0x37, 0},
    [CP15_DACR] = {0x3000, 0, UINT32_MAX, 0},
    [CP15_DFSR] = {0x5000, 0, 0x1cff, 0},
    [CP15_IFSR] = {0x5001, 0, 0x140f, 0},
    [CP15_DFAR] = {0x6000, 0, UINT32_MAX, 0},
    [CP15_IFAR] = {0x6002, 0, UINT32_MAX, 0},
    [CP15_PAR] = {0x7040, 0, UINT32_MAX, 0},
    [CP15_PRRR] = {0xa020, 0, UINT32_MAX, 0x00098aa4},
    [CP15_NMRR] = {0xa021, 0, UINT32_MAX, 0x44e048e0},
    [CP15_VBAR] = {0xc000, 0, 0xffffffe0, 0},
    [CP15_CONTEXTIDR] = {0xd001, 0, UINT32_MAX, 0},
    [CP15_TPIDRURW] = {0xd002, USER_READS | USER_WRITES, UINT32_MAX, 0},
    [CP15_TPIDRURO] = {0xd003, USER_READS, UINT32_MAX, 0},
    [CP15_TPIDRPRW] = {0xd004, 0, UINT32_MAX, 0},
    [CP15_POWER] = {0xf000, 0, 0x701, 0},
    [CP15_DIAGNOSTIC] = {0xf001, 0, UINT32_MAX, 0},
};

static const struct {
    uint16_t address;
    uint32_t value;
} constants[] = {
    {0x0000, 0x414fc091},                       /* MIDR: r4p1 */
    {0x0001, 0x83338003},                       /* CTR */
    {0x0005, 0x80000000},                       /* MPIDR */
    {0x0010, 0x00000031},                       /* ID_PFR0 */
    {0x0011, 0x00000001}, {0x0014, 0x00100103}, /* ID_MMFR0 */
    {0x0015, 0x20000000}, {0x0016, 0x01230000}, {0x0017, 0x00102111},
    {0x0020, 0x00101111}, /* ID_ISAR0 */
    {0x0021, 0x13112111}, {0x0022, 0x21232041}, {0x0023, 0x11112131},
    {0x0024, 0x00011142}, {0x0101, 0x09200003}, /* CLIDR */
    {0x0107, 0},                                /* AIDR */
    {0xd000, 0},                                /* FCSEIDR */
    {0xf400, 0x1e000000},                       /* CBAR */
};

void arm_reset_cp15(struct arm_cpu *cpu)
{
    for (size_t i = 0; i < CP15_REGISTER_COUNT; i++) {
        cpu->state.cp15[i] = layout[i].reset;
    }
}

static uint32_t address_in(uint32_t word)
{
    return bits(word, 19, 16) << 12 | bits(word, 23, 21) << 8 | bits(word, 3, 0) << 4 |
           bits(word, 7, 5);
}

static enum cp15_register find_register(uint32_t address)
{
    enum cp15_register number = 0;
    while (number < CP15_REGISTER_COUNT && layout[number].address != address) {
        number++;
    }
    return number;
}

static bool user_may(const struct arm_cpu *cpu, uint32_t address, bool reads)
{
    enum cp15_register number = find_register(address);
    if (number < CP15_REGISTER_COUNT) {
        return (layout[number].rules & (reads ? USER_READS : USER_WRITES)) != 0;
    }
    if (address >> 12 == CRN_COUNTERS) {
        return address == ADDRESS_PMUSERENR
                   ? reads
                   : cpu->state.user_may_count && address < ADDRESS_PMUSERENR;
    }
    return address == 0x7054 || address == 0x70a4 || address == 0x70a5; /* the barriers */
}

static bool lack(const struct arm_cpu *cpu, uint32_t address, const char *verb)
{
    pmusim_warn(cpu->risc.engine.wiring.log, PMUSIM_WARNING_UNMODELLED,
                "CP15's %" PRIu32 ", c%" PRIu32 ", c%" PRIu32 ", %" PRIu32
                " cannot be %s here, so the instruction is undefined",
                bits(address, 11, 8), address >> 12, bits(address, 7, 4), bits(address, 3, 0),
                verb);
    return false;
}

static bool read_register(struct arm_cpu *cpu, uint32_t address, uint64_t *value)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    enum cp15_register number = find_register(address);
    if (address >> 12 == CRN_COUNTERS) {
        return bus->read(bus->context, PMUSIM_SPACE_REGISTER, address, sizeof address, value) ==
               PMUSIM_ACCESS_OK;
    }
    if (number < CP15_REGISTER_COUNT) {
        *value = cpu->state.cp15[number];
        return true;
    }
    if (address == ADDRESS_CCSIDR) { /* 32 KiB in 4 ways, for code and for data */
        *value = bit(cpu->state.cp15[CP15_CSSELR], 0) ? 0x201fe019 : 0x701fe019;
        return true;
    }
    for (size_t i = 0; i < sizeof constants / sizeof constants[0]; i++) {
        if (constants[i].address == address) {
            *value = constants[i].value;
            return true;
        }
    }
    return address <= ADDRESS_LAST_ID;
}

static void translate_for_guest(struct arm_cpu *cpu, uint32_t operation, uint32_t address)
{
    struct place place = {0};
    bool succeeds =
        access_translate(&cpu->risc.engine, address, bit(operation, 0) ? ACCESS_WRITE : ACCESS_READ,
                         bit(operation, 1) ? AS_USER : AS_SUPERVISOR, &place);
    cpu->state.cp15[CP15_PAR] = succeeds ? (uint32_t)place.physical & -(uint32_t)PAGE_BYTES
                                         : bits(cpu->fault.status, 3, 0) << 1 | 1;
}

static void write_register(struct arm_cpu *cpu, enum cp15_register number, uint32_t value)
{
    uint32_t changed = (cpu->state.cp15[number] ^ value) & layout[number].writable;
    cpu->state.cp15[number] ^= changed;
    if (changed != 0 && (layout[number].rules & REMAPS)) {
        memory_unmap(&cpu->risc.engine.memory, 0, UINT64_MAX);
    } else if (number == CP15_CPACR) {
        arm_configure(cpu);
    }
}

static bool move_to(struct arm_cpu *cpu, uint32_t address, uint32_t value)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    enum cp15_register number = find_register(address);
    uint32_t group = address >> 12;
    if (group == CRN_COUNTERS
            ? bus->probe(bus->context, address, value) != PMUSIM_ACCESS_OK
            : number == CP15_REGISTER_COUNT && group != CRN_CACHES && group != CRN_TLBS) {
        return false;
    }
    arm_retire(cpu);
    if (group == CRN_COUNTERS) {
        cpu->state.user_may_count =
            address == ADDRESS_PMUSERENR ? bit(value, 0) : cpu->state.user_may_count;
        bus->write(bus->context, PMUSIM_SPACE_REGISTER, address, sizeof value, value);
    } else if (number < CP15_REGISTER_COUNT) {
        write_register(cpu, number, value);
    } else if (group == CRN_CACHES && bits(address, 7, 4) == CRM_TRANSLATE) {
        translate_for_guest(cpu, address, value);
    }
    return true;
}

bool arm_execute_cp15(struct arm_cpu *cpu, uint32_t word)
{
    uint32_t address = address_in(word);
    uint32_t number = bits(word, 15, 12);
    uint32_t *general = cpu->general;
    uint64_t value = 0;
    if (bits(word, 11, 8) == DEBUG_COPROCESSOR) { /* only this read is decoded */
        general[number] = DBGDIDR;
        arm_retire(cpu);
        return true;
    }
    if (!arm_is_privileged(cpu) && !user_may(cpu, address, bit(word, 20))) {
        return false;
    }
    if (!bit(word, 20)) {
        return move_to(cpu, address, general[number]) || lack(cpu, address, "written");
    }
    if (!read_register(cpu, address, &value)) {
        return lack(cpu, address, "read");
    }
    if (number == ARM_PC) { /* which stands for the flags */
        arm_set_cpsr(cpu, bits(arm_cpsr(cpu), 27, 0) | (uint32_t)value >> 28 << 28);
    } else {
        general[number] = (uint32_t)value;
    }
    arm_retire(cpu);
    return true;
}

/* An operation by set and way empties the whole cache, as the loop around it would. */
void arm_maintain(struct engine *engine, uint64_t pc)
{
    enum { ALL, BY_ADDRESS, BY_SET_AND_WAY };
    struct arm_cpu *cpu = arm_of(engine);
    struct place place;
    uint32_t word = 0;
    arm_fetch(cpu, (uint32_t)pc, &word);
    uint32_t target = bits(word, 3, 0);
    uint32_t caches = target == 1 || target == 5    ? TIMING_INSTRUCTION_CACHE
                      : target == 6 || target == 14 ? TIMING_DATA_CACHE
                                                    : 0;
    uint32_t scope = bits(word, 7, 5);
    if (caches != 0 && (scope == ALL || scope == BY_SET_AND_WAY)) {
        timing_empty_caches(&engine->timing, caches);
    } else if (caches != 0 && scope == BY_ADDRESS &&
               access_translate(engine, cpu->general[bits(word, 15, 12)], ACCESS_READ,
                                AS_SUPERVISOR, &place)) {
        timing_drop_line(&engine->timing, caches, place.physical);
    }
}
