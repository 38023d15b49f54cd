/* Translation tables: the first stage of EL1 and of EL2, and the second stage under EL1.
 *
 * Chosen: the hardware sets no access flag and no dirty bit, and memory types make no difference.
 */
#include "cpu/isa/aarch64/cpu.h"

#define ADDRESS_BITS UINT64_C(0x0000fffffffffffe) /* of a TTBR or a descriptor */

enum { VALID = 1, TABLE = 2, USER_ACCESS = 1 << 6, READ_ONLY = 1 << 7, ACCESS_FLAG = 1 << 10 };
enum { SECOND_READS = 1 << 6, SECOND_WRITES = 1 << 7, SHAREABILITY = 3 << 8 };
enum { PXN = 53, XN = 54, TABLE_PXN = 59, TABLE_XN, TABLE_NO_USER, TABLE_READ_ONLY };
enum { LAST_LEVEL = 3, WHOLE_SPACE = 63 };

/* One set of tables. */
struct tables {
    uint64_t base;
    uint32_t input_bits;
    uint32_t output_bits;
    uint32_t page_bits;
    uint32_t first_level;
    bool is_disabled;
    bool has_limits; /* a table's descriptor restricts all that lies below it */
    bool is_second_stage;
};

struct walk {
    struct aarch64_cpu *cpu;
    struct mapping *mapping;
    uint32_t level; /* the exception level whose access it is */
    enum access_type type;
    bool is_checked; /* false for an observer */
    bool minds_pan;
    bool has_second_stage;
};

/* What a walk finds. */
struct leaf {
    uint64_t physical;
    uint64_t descriptor; /* with the limits of the tables above it in their own bits */
    uint32_t level;
};

static bool has(uint64_t value, uint32_t number)
{
    return (value >> number & 1) != 0;
}

static uint32_t field(uint64_t value, uint32_t start, uint32_t length)
{
    return (uint32_t)(value >> start) & ((1U << length) - 1);
}

/* `control` has TCR's 16 bits for one half of the address space, and `sizes` its IPS or PS. */
static struct tables describe(const struct aarch64_cpu *cpu, uint64_t base, uint32_t control,
                              bool is_upper, uint32_t sizes)
{
    static const uint8_t page_bits[2][4] = {{12, 16, 14, 12}, {12, 14, 12, 16}};
    static const uint8_t output_bits[] = {32, 36, 40, 42, 44, 48};
    uint32_t unused = field(control, 0, 6);
    uint32_t most = field(cpu->chip->mmfr0, 0, 4);
    struct tables tables = {
        .base = base & ADDRESS_BITS,
        .input_bits = 64 - (unused < 16   ? 16
                            : unused > 39 ? 39
                                          : unused),
        .output_bits = output_bits[sizes < most ? sizes : most],
        .page_bits = page_bits[is_upper][field(control, 14, 2)],
    };
    tables.first_level =
        LAST_LEVEL - (tables.input_bits - tables.page_bits - 1) / (tables.page_bits - 3);
    return tables;
}

static struct tables first_stage_tables(const struct walk *walk, bool is_upper)
{
    const uint64_t *words = walk->cpu->words;
    bool may_ignore_limits = field(walk->cpu->chip->mmfr1, 12, 4) != 0;
    if (walk->level == 2) {
        uint64_t tcr = words[TCR_EL2];
        struct tables tables =
            describe(walk->cpu, words[TTBR0_EL2], (uint32_t)tcr, false, field(tcr, 16, 3));
        tables.has_limits = !(may_ignore_limits && has(tcr, 24));
        return tables;
    }
    uint64_t tcr = words[TCR_EL1];
    uint32_t control = field(tcr, is_upper ? 16 : 0, 16);
    struct tables tables = describe(walk->cpu, words[is_upper ? TTBR1_EL1 : TTBR0_EL1], control,
                                    is_upper, field(tcr, 32, 3));
    tables.is_disabled = has(control, 7);
    tables.has_limits = !(may_ignore_limits && has(tcr, 41U + is_upper));
    return tables;
}

/* Its first table may be up to 16 tables side by side. */
static struct tables second_stage_tables(const struct aarch64_cpu *cpu)
{
    uint64_t vtcr = cpu->words[VTCR_EL2];
    struct tables tables =
        describe(cpu, cpu->words[VTTBR_EL2], (uint32_t)vtcr, false, field(vtcr, 16, 3));
    uint32_t start = field(vtcr, 6, 2);
    uint32_t below = start + (tables.page_bits == 12);
    uint32_t index_bits = tables.input_bits - tables.page_bits - below * (tables.page_bits - 3);
    tables.is_disabled = start == 3 || index_bits == 0 || index_bits > tables.page_bits + 1;
    tables.first_level = LAST_LEVEL - below;
    tables.is_second_stage = true;
    return tables;
}

static bool fail(const struct walk *walk, uint32_t status)
{
    walk->cpu->fault = (struct exception){.details = status};
    return false;
}

static bool second_stage(const struct walk *walk, enum access_type type, uint64_t *address,
                         uint64_t *descriptor);

/* NOLINTBEGIN(misc-no-recursion): a walk of the first stage goes through the second. */

static bool read_descriptor(const struct walk *walk, const struct tables *tables, uint64_t place,
                            uint32_t shift, struct leaf *leaf)
{
    uint64_t unused = 0;
    if (walk->has_second_stage && !tables->is_second_stage &&
        !second_stage(walk, ACCESS_READ, &place, &unused)) {
        walk->cpu->fault.details |= FAULT_IN_FIRST_WALK;
        return false;
    }
    struct mapping *mapping = walk->mapping;
    uint8_t *bytes = pmusim_ram_at(&walk->cpu->risc.engine.wiring.bus->ram, place, 8);
    if (bytes == NULL) {
        return fail(walk, FAULT_EXTERNAL_WALK + leaf->level);
    }
    mapping->descriptors[mapping->descriptor_count++] =
        (struct descriptor){bytes, 8, (uint8_t)(tables->is_second_stage ? WHOLE_SPACE : shift)};
    memcpy(&leaf->descriptor, bytes, 8);
    return true;
}

/* `address` has only the tables' input bits. */
static bool find_leaf(const struct walk *walk, const struct tables *tables, uint64_t address,
                      struct leaf *leaf)
{
    if (tables->is_disabled || address >> tables->input_bits != 0) {
        return fail(walk, FAULT_TRANSLATION);
    }
    if (tables->base >> tables->output_bits != 0) {
        return fail(walk, FAULT_ADDRESS_SIZE);
    }
    uint64_t table = tables->base & ~UINT64_C(7);
    uint64_t limits = 0;
    for (leaf->level = tables->first_level;; leaf->level++) {
        uint32_t shift = tables->page_bits + (LAST_LEVEL - leaf->level) * (tables->page_bits - 3);
        if (!read_descriptor(walk, tables, table + 8 * (address >> shift), shift, leaf)) {
            return false;
        }
        bool is_block = !(leaf->descriptor & TABLE);
        if (!(leaf->descriptor & VALID) ||
            (is_block && (leaf->level == LAST_LEVEL || shift > 30))) {
            return fail(walk, FAULT_TRANSLATION + leaf->level);
        }
        uint32_t low_bits = is_block ? shift : tables->page_bits;
        table = (leaf->descriptor & ADDRESS_BITS) >> low_bits << low_bits;
        address &= (UINT64_C(1) << shift) - 1;
        if (table >> tables->output_bits != 0) {
            return fail(walk, FAULT_ADDRESS_SIZE + leaf->level);
        }
        if (is_block || leaf->level == LAST_LEVEL) {
            leaf->physical = table + address;
            leaf->descriptor = (leaf->descriptor << 5 >> 5) | limits >> TABLE_PXN << TABLE_PXN;
            return !walk->is_checked || (leaf->descriptor & ACCESS_FLAG) ||
                   fail(walk, FAULT_ACCESS_FLAG + leaf->level);
        }
        limits |= tables->has_limits ? leaf->descriptor : 0;
    }
}

static bool second_stage(const struct walk *walk, enum access_type type, uint64_t *address,
                         uint64_t *descriptor)
{
    const struct tables tables = second_stage_tables(walk->cpu);
    struct leaf leaf;
    bool is_allowed = find_leaf(walk, &tables, *address, &leaf);
    if (is_allowed && walk->is_checked &&
        (type == ACCESS_FETCH
             ? has(leaf.descriptor, XN)
             : !(leaf.descriptor & (type == ACCESS_READ ? SECOND_READS : SECOND_WRITES)))) {
        is_allowed = fail(walk, FAULT_PERMISSION + leaf.level);
    }
    if (!is_allowed) {
        walk->cpu->fault.least_level = 2;
        walk->cpu->fault.intermediate = *address;
        return false;
    }
    *address = leaf.physical;
    *descriptor = leaf.descriptor;
    return true;
}

/* NOLINTEND(misc-no-recursion) */

static void note_exposed(struct aarch64_cpu *cpu, uint64_t address)
{
    uint64_t page = address - address % PAGE_BYTES;
    bool is_first = cpu->exposed_end == 0;
    cpu->exposed_start = is_first || page < cpu->exposed_start ? page : cpu->exposed_start;
    cpu->exposed_end = page + 1 > cpu->exposed_end ? page + 1 : cpu->exposed_end;
}

void aarch64_hide_user_pages(struct aarch64_cpu *cpu)
{
    if (cpu->exposed_end != 0) {
        memory_unmap(&cpu->risc.engine.memory, cpu->exposed_start,
                     cpu->exposed_end - cpu->exposed_start);
        cpu->exposed_end = 0;
    }
}

static bool check_first_stage(const struct walk *walk, uint64_t address, const struct leaf *leaf)
{
    struct aarch64_cpu *cpu = walk->cpu;
    struct mapping *mapping = walk->mapping;
    uint64_t rights = leaf->descriptor;
    bool is_users = walk->level < 2 && (rights & USER_ACCESS) && !has(rights, TABLE_NO_USER);
    bool is_writable = !(rights & READ_ONLY) && !has(rights, TABLE_READ_ONLY);
    bool never_executes =
        walk->level == 1 ? has(rights, PXN) || has(rights, TABLE_PXN) || (is_users && is_writable)
                         : has(rights, XN) || has(rights, TABLE_XN);
    bool may_access = walk->level == 0 ? is_users : !(is_users && walk->minds_pan);
    uint64_t sctlr = cpu->words[walk->level == 2 ? SCTLR_EL2 : SCTLR_EL1];

    mapping->is_execute_only = !may_access;
    mapping->writable = may_access && is_writable;
    mapping->executable = !never_executes && !((sctlr & SCTLR_WXN) && mapping->writable);
    if (walk->level == 1 && is_users && may_access) {
        note_exposed(cpu, address);
    }
    bool is_allowed = walk->type == ACCESS_READ    ? may_access
                      : walk->type == ACCESS_WRITE ? mapping->writable
                                                   : mapping->executable;
    return is_allowed || fail(walk, FAULT_PERMISSION + leaf->level);
}

static uint64_t untag(const struct aarch64_cpu *cpu, uint32_t level, uint64_t address)
{
    if (level == 2) {
        return has(cpu->words[TCR_EL2], 20) ? address << 8 >> 8 : address;
    }
    return has(cpu->words[TCR_EL1], 37U + has(address, 55))
               ? (uint64_t)((int64_t)(address << 8) >> 8)
               : address;
}

uint64_t aarch64_untag(const struct aarch64_cpu *cpu, uint64_t address)
{
    return untag(cpu, aarch64_level(cpu), address);
}

static bool is_translated(const struct aarch64_cpu *cpu, uint32_t level)
{
    return level == 2
               ? (cpu->words[SCTLR_EL2] & SCTLR_M) != 0
               : (cpu->words[SCTLR_EL1] & SCTLR_M) && !(cpu->words[HCR_EL2] & (HCR_DC | HCR_TGE));
}

static bool first_stage(const struct walk *walk, uint64_t tagged, struct leaf *leaf)
{
    uint64_t address = untag(walk->cpu, walk->level, tagged);
    walk->mapping->writable = walk->mapping->executable = true;
    if (!is_translated(walk->cpu, walk->level)) {
        *leaf = (struct leaf){.physical = address};
        return address >> describe(walk->cpu, 0, 0, false, UINT32_MAX).output_bits == 0 ||
               fail(walk, FAULT_ADDRESS_SIZE);
    }
    bool is_upper = walk->level < 2 && has(address, 55);
    const struct tables tables = first_stage_tables(walk, is_upper);
    address ^= is_upper ? UINT64_MAX << tables.input_bits : 0;
    return find_leaf(walk, &tables, address, leaf) &&
           (!walk->is_checked || check_first_stage(walk, tagged, leaf));
}

static bool translate(const struct walk *walk, uint64_t address, bool stops_early,
                      struct leaf *leaf)
{
    struct mapping *mapping = walk->mapping;
    uint64_t rights = SECOND_READS | SECOND_WRITES;
    if (!first_stage(walk, address, leaf) ||
        (walk->has_second_stage && !stops_early &&
         !second_stage(walk, walk->type, &leaf->physical, &rights))) {
        struct exception *fault = &walk->cpu->fault;
        fault->kind = walk->type == ACCESS_FETCH ? CLASS_FETCH_ABORT : CLASS_DATA_ABORT;
        fault->details |= walk->type == ACCESS_WRITE ? FAULT_WRITE : 0;
        fault->address = address;
        return false;
    }
    mapping->physical = leaf->physical;
    mapping->is_execute_only |= !(rights & SECOND_READS);
    mapping->writable &= (rights & SECOND_WRITES) != 0;
    mapping->executable &= !has(rights, XN);
    return true;
}

static bool has_second_stage(const struct aarch64_cpu *cpu, uint32_t level)
{
    return level < 2 && (cpu->words[HCR_EL2] & (HCR_VM | HCR_DC));
}

bool aarch64_walk(struct engine *engine, uint64_t address, enum access_type type,
                  enum accessor accessor, struct mapping *mapping)
{
    struct aarch64_cpu *cpu = aarch64_of(engine);
    uint32_t level = aarch64_level(cpu) == 2 ? 2 : accessor != AS_USER;
    struct walk walk = {
        .cpu = cpu,
        .mapping = mapping,
        .level = level,
        .type = type,
        .is_checked = accessor != AS_OBSERVER,
        .minds_pan = (cpu->state.control & PSTATE_PAN) != 0,
        .has_second_stage = has_second_stage(cpu, level),
    };
    struct leaf leaf;
    const struct exception undelivered = cpu->fault;
    if (!translate(&walk, address, false, &leaf)) {
        if (accessor == AS_OBSERVER) {
            cpu->fault = undelivered;
        } else if (type == ACCESS_WRITE && (engine->access_traits & TRAIT_MODIFIES)) {
            /* An atomic access faults as a read if a read would; a success leaves the fault. */
            walk.type = ACCESS_READ;
            translate(&walk, address, false, &leaf);
        }
        return false;
    }
    /* A jump to a tagged address then comes to the core, which takes the tag off the PC. */
    mapping->executable &= address == untag(cpu, level, address);
    return type != ACCESS_FETCH || mapping->executable;
}

uint64_t aarch64_address_space(struct engine *engine)
{
    const struct aarch64_cpu *cpu = aarch64_of(engine);
    return aarch64_level(cpu) == 2 ? cpu->words[TTBR0_EL2] | 1
                                   : cpu->words[TTBR0_EL1] & ADDRESS_BITS;
}

uint64_t aarch64_probe(struct aarch64_cpu *cpu, uint64_t address, uint32_t level, bool is_write,
                       bool wants_second_stage)
{
    enum { PAR_FAILED = 1, PAR_SECOND_STAGE = 1 << 9, PAR_ALWAYS = 1 << 11, PAR_NS = 1 << 9 };
    struct mapping mapping = {0};
    const struct walk walk = {
        .cpu = cpu,
        .mapping = &mapping,
        .level = level,
        .type = is_write ? ACCESS_WRITE : ACCESS_READ,
        .is_checked = true,
        .has_second_stage = has_second_stage(cpu, level),
    };
    struct leaf leaf;
    if (!translate(&walk, address, !wants_second_stage, &leaf)) {
        return PAR_ALWAYS | PAR_FAILED | (cpu->fault.details & (0x3f | FAULT_IN_FIRST_WALK)) << 1 |
               (cpu->fault.least_level == 2 ? PAR_SECOND_STAGE : 0);
    }
    uint64_t types = is_translated(cpu, level) ? cpu->words[level == 2 ? MAIR_EL2 : MAIR_EL1] : 0;
    return types >> 8 * field(leaf.descriptor, 2, 3) << 56 |
           leaf.physical / PAGE_BYTES * PAGE_BYTES | PAR_ALWAYS | PAR_NS |
           (leaf.descriptor & SHAREABILITY) >> 1;
}
