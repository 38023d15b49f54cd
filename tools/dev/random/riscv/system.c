/* The handlers, the start-up code, and the snippets that need M mode. A guest's "user mode" is
 * either U or S mode, with or without paging. */
#include "tools/dev/random/backends.h"
#include "tools/dev/random/riscv/riscv.h"

#include <elf.h>

#define BASE 0x80000000U

enum { MACHINE_HANDLER = 0x10, SUPERVISOR_HANDLER = 0x200, START = 0x300, OPERANDS = 0xe00 };
enum { S_TEMPORARY = 26, M_TEMPORARY = 30 };
enum { LEAVE = 0x5ca }; /* in SCRATCH, it asks for M mode */

enum {
    XORI = 0x4013,
    ANDI = 0x7013,
    SRLI = 0x5013,
    XOR = 0x4033,
    OR = 0x6033,
    MUL = 0x02000033,
    BLT = 0x4063,
    FLW = 0x2007,
    FSW = 0x2027,
    MRET = 0x30200073,
    SRET = 0x10200073,
    WFI = 0x10500073,
    SFENCE = 0x12000073,
};

enum {
    FCSR = 0x003,
    SSTATUS = 0x100,
    STVEC = 0x105,
    SCOUNTEREN,
    SSCRATCH = 0x140,
    SEPC,
    SCAUSE,
    STVAL,
    SIP,
    STIMECMP = 0x14d,
    SATP = 0x180,
    MSTATUS = 0x300,
    MEDELEG = 0x302,
    MIDELEG,
    MIE,
    MTVEC,
    MCOUNTEREN,
    MENVCFG = 0x30a,
    MCOUNTINHIBIT = 0x320,
    MHPMEVENT = 0x320,
    MEPC = 0x341,
    MIP = 0x344,
    PMPCFG = 0x3a0,
    PMPADDR = 0x3b0,
    MCOUNTER = 0xb00,
    COUNTER = 0xc00,
    TIME,
    TO_MACHINE = 0x200,
};

enum {
    STATUS_MIE = 8,
    STATUS_MPP = 0x1800,
    STATUS_FS = 0x6000,
    STATUS_MPRV = 1 << 17,
    STATUS_SUM_MXR = 3 << 18
};
enum { PAGE_USER = 0x10, PAGE_OPEN = 0xcf, PMP_OPEN = 0x1f };
enum { MSIP = 0x2000000, MTIMECMP = 0x2004000, UART = 0x10000000, FINISHER = 0x100000 };
enum { FIRST_COUNTER = 3, COUNTERS = 3 };

struct state {
    uint32_t jump; /* where the one to the program goes */
    bool uses_supervisor;
};

static const struct state *state_of(const struct generator *generator)
{
    return generator->state;
}

static void read_csr(struct generator *generator, uint32_t rd, uint32_t csr)
{
    riscv_emit(generator, CSRRS, rd, ZERO, csr);
}

static void change_csr(struct generator *generator, uint32_t how, uint32_t csr, uint32_t temporary,
                       uint32_t value)
{
    riscv_load_value(generator, temporary, value);
    riscv_emit(generator, how, ZERO, temporary, csr);
}

static void write_csr(struct generator *generator, uint32_t csr, uint32_t value)
{
    change_csr(generator, CSRRW, csr, SCRATCH, value);
}

static void point_csr(struct generator *generator, uint32_t csr, uint32_t address)
{
    riscv_load_address(generator, SCRATCH, address);
    riscv_emit(generator, CSRRW, ZERO, SCRATCH, csr);
}

/* On RV32, the high half is in `csr` plus `to_high`. */
static void write_wide_csr(struct generator *generator, uint32_t csr, uint32_t to_high,
                           uint32_t high, uint32_t low)
{
    if (!is_64_bit(generator)) {
        write_csr(generator, csr + to_high, high);
        write_csr(generator, csr, low);
        return;
    }
    riscv_load_value(generator, SPARE, high);
    riscv_emit(generator, SLLI, SPARE, SPARE, 32);
    riscv_load_value(generator, SCRATCH, low);
    riscv_emit(generator, OR, SCRATCH, SCRATCH, SPARE);
    riscv_emit(generator, CSRRW, ZERO, SCRATCH, csr);
}

/* Counters. */

static void arm_counter(struct generator *generator, uint32_t temporary, uint32_t counter,
                        uint32_t least)
{
    change_csr(generator, CSRRW, MCOUNTER + counter, temporary,
               -(least + random_period(generator)));
    if (!is_64_bit(generator)) {
        change_csr(generator, CSRRW, MCOUNTER + 0x80 + counter, temporary, UINT32_MAX);
    }
}

static void program_counter(struct generator *generator, uint32_t counter)
{
    uint32_t event =
        one_in(generator, 2) ? random_between(generator, 1, 2) : random_event(generator);
    uint32_t filters = random_bits(generator) & 0xf0000000;
    write_wide_csr(generator, MHPMEVENT + counter, 0x400, filters & random_bits(generator), event);
    arm_counter(generator, SCRATCH, counter, 0);
}

/* Handlers. */

/* Sums up the cause, the place and any address, and skips the instruction. Returns where the branch
 * for an interrupt is to go. */
static uint32_t begin_handler(struct generator *generator, uint32_t temporary, uint32_t csrs)
{
    read_csr(generator, temporary, csrs + SCAUSE);
    uint32_t branch = generator->here;
    generator->here += 4;
    if (generator->is_chained) {
        emit(generator, 4, SFENCE); /* U mode's own has trapped, and QEMU has a TLB */
    }
    riscv_emit(generator, XOR, SUM, SUM, temporary);
    riscv_emit(generator, ANDI, temporary, temporary, 4); /* the causes that have an address */
    read_csr(generator, temporary + 1, csrs + STVAL);
    riscv_emit(generator, MUL, temporary, temporary, temporary + 1);
    riscv_emit(generator, ADD, SUM, SUM, temporary);
    read_csr(generator, temporary, csrs + SEPC);
    riscv_emit(generator, ADD, SUM, SUM, temporary);
    riscv_emit(generator, ADDI, temporary, temporary, 4);
    riscv_emit(generator, CSRRW, ZERO, temporary, csrs + SEPC);
    return branch;
}

static void begin_interrupts(struct generator *generator, uint32_t temporary, uint32_t branch)
{
    uint32_t here = generator->here;
    generator->here = branch;
    riscv_branch(generator, BLT, temporary, ZERO, here);
    generator->here = here;
    change_csr(generator, CSRRW, STIMECMP, temporary, UINT32_MAX);
}

static void emit_handlers(struct generator *generator)
{
    generator->here = address_of(generator, MACHINE_HANDLER);
    uint32_t branch = begin_handler(generator, M_TEMPORARY, TO_MACHINE);
    riscv_emit(generator, XORI, M_TEMPORARY, SCRATCH, LEAVE);
    riscv_branch(generator, BNE, M_TEMPORARY, ZERO, generator->here + 20);
    riscv_emit(generator, ADDI, SCRATCH, ZERO, 0);
    change_csr(generator, CSRRS, MSTATUS, M_TEMPORARY, STATUS_MPP);
    emit(generator, 4, MRET);
    begin_interrupts(generator, M_TEMPORARY, branch);
    riscv_load_value(generator, M_TEMPORARY + 1, MTIMECMP);
    riscv_store(generator, SW, M_TEMPORARY, M_TEMPORARY + 1, 4);
    riscv_load_value(generator, M_TEMPORARY + 1, MSIP);
    riscv_store(generator, SW, ZERO, M_TEMPORARY + 1, 0);
    riscv_emit(generator, CSRRW, ZERO, ZERO, MIP);
    for (uint32_t counter = FIRST_COUNTER; counter < FIRST_COUNTER + COUNTERS; counter++) {
        arm_counter(generator, M_TEMPORARY, counter, 60);
        riscv_emit(generator, ADDI, M_TEMPORARY, ZERO, 1);
        riscv_emit(generator, SLLI, M_TEMPORARY, M_TEMPORARY, is_64_bit(generator) ? 63 : 31);
        riscv_emit(generator, CSRRC, ZERO, M_TEMPORARY,
                   MHPMEVENT + counter + (is_64_bit(generator) ? 0 : 0x400));
    }
    emit(generator, 4, MRET);

    generator->here = address_of(generator, SUPERVISOR_HANDLER);
    branch = begin_handler(generator, S_TEMPORARY, 0);
    emit(generator, 4, SRET);
    begin_interrupts(generator, S_TEMPORARY, branch);
    riscv_emit(generator, CSRRW, ZERO, ZERO, SIP);
    emit(generator, 4, SRET);
}

/* Paging. */

static uint32_t entry_size(const struct generator *generator)
{
    return is_64_bit(generator) ? 8 : 4;
}

/* The entry for an offset in the image, in the table that is `level` above the leaves. */
static uint32_t entry_for(const struct generator *generator, uint32_t offset, uint32_t level)
{
    uint32_t bits = is_64_bit(generator) ? 9 : 10;
    uint64_t index =
        ((uint64_t)address_of(generator, offset) >> (12 + level * bits)) % (1U << bits);
    return address_of(generator, LEAVES - level * PAGE) + (uint32_t)index * entry_size(generator);
}

static uint32_t open_page(const struct generator *generator, uint32_t offset)
{
    return address_of(generator, offset) >> 2 | PAGE_OPEN |
           (state_of(generator)->uses_supervisor ? 0 : PAGE_USER);
}

static uint32_t window_page(struct generator *generator)
{
    uint32_t entry = open_page(generator, DATA + PAGE * random_below(generator, 2));
    uint32_t flips = random_bits(generator);
    return entry ^ (flips & random_bits(generator) & 0xdf);
}

static void set_up_paging(struct generator *generator)
{
    for (uint32_t offset = 0; offset < IMAGE_SIZE; offset += PAGE) {
        uint32_t entry = offset >= WINDOW ? window_page(generator) : open_page(generator, offset);
        entry &= one_in(generator, 2) ? UINT32_MAX : ~0xc0U; /* neither accessed nor dirty */
        put(generator, entry_for(generator, offset, 0), 4,
            offset == 0 ? entry & ~(uint32_t)PAGE_USER : entry);
    }
    uint32_t levels = is_64_bit(generator) ? random_between(generator, 3, 4) : 2;
    for (uint32_t level = 1; level < levels; level++) {
        put(generator, entry_for(generator, 0, level), 4,
            address_of(generator, LEAVES - (level - 1) * PAGE) >> 2 | 1);
    }
    uint32_t root = address_of(generator, LEAVES - (levels - 1) * PAGE) / PAGE;
    if (one_in(generator, 4)) {
        write_csr(generator, SATP, 0);
    } else if (is_64_bit(generator)) {
        write_wide_csr(generator, SATP, 0, (levels + 5) << 28, root);
    } else {
        write_csr(generator, SATP, 1U << 31 | root);
    }
    emit(generator, 4, SFENCE);
}

/* The window, or the page that is running. */
static void remap(struct generator *generator)
{
    uint32_t page = (generator->here - address_of(generator, 0)) & ~(PAGE - 1U);
    bool is_code = generator->remaps_freely && one_in(generator, 2);
    uint32_t offset = is_code ? page : WINDOW + PAGE * random_below(generator, 2);
    riscv_load_address(generator, SPARE, entry_for(generator, offset, 0));
    riscv_load_value(
        generator, SCRATCH,
        is_code ? open_page(generator, page + (one_in(generator, 2) ? CODE_COPY - PAGE : 0))
                : window_page(generator));
    riscv_store(generator, SW, SCRATCH, SPARE, 0);
    if (!generator->remaps_freely) {
        emit(generator, 4, SFENCE);
    }
    if (is_code) { /* the copy has another immediate */
        put(generator, generator->here + CODE_COPY - PAGE + 3, 1, 0xff);
        riscv_emit(generator, ADDI, RESULT, RESULT, 0);
    }
}

/* The start and the end. */

static void load_operands(struct generator *generator)
{
    for (uint32_t offset = 0; offset < AIMED_BYTES; offset += 8) {
        put(generator, address_of(generator, DATA + PAGE - AIMED_BYTES / 2 + offset), 8,
            riscv_random_operand(generator));
    }
    riscv_load_address(generator, SCRATCH, address_of(generator, OPERANDS));
    for (uint32_t number = RESULT; number < 22; number++) {
        put(generator, address_of(generator, OPERANDS + 16 * number), 8,
            riscv_random_operand(generator));
        put(generator, address_of(generator, OPERANDS + 16 * number + 8), 8,
            riscv_random_operand(generator));
        riscv_emit(generator, widest(generator, LW), number, SCRATCH, 16 * number);
        riscv_emit(generator, widest(generator, FLW), number, SCRATCH, 16 * number + 8);
    }
    riscv_emit(generator, widest(generator, FLW), 0, SCRATCH, 0);
}

static void set_up_interrupts(struct generator *generator)
{
    write_wide_csr(generator, MENVCFG, 0x10, 1U << 31, 0);
    write_csr(generator, MCOUNTEREN, random_bits(generator) | 2);
    write_csr(generator, SCOUNTEREN, random_bits(generator));
    write_csr(generator, MIDELEG, one_in(generator, 4) ? random_bits(generator) : 0);
    write_csr(generator, MIE, UINT32_MAX);
    for (uint32_t counter = FIRST_COUNTER; counter < FIRST_COUNTER + COUNTERS; counter++) {
        program_counter(generator, counter);
    }
    change_csr(generator, CSRRS, MSTATUS, SCRATCH, STATUS_MIE | (random_bits(generator) & 2));
}

static void set_up(struct generator *generator)
{
    enum { DELEGABLE = 0xb0fc }; /* neither ecall, nor a fetch's access fault */
    struct state *state = generator->state;
    state->uses_supervisor = one_in(generator, 3);
    put(generator, address_of(generator, 0), 4, JAL | riscv_jump_offset(START));
    emit_handlers(generator);
    generator->here = address_of(generator, START);
    write_csr(generator, MSTATUS, STATUS_FS | (random_bits(generator) & STATUS_SUM_MXR));
    point_csr(generator, MTVEC, address_of(generator, MACHINE_HANDLER));
    point_csr(generator, STVEC, address_of(generator, SUPERVISOR_HANDLER));
    write_csr(generator, MEDELEG, random_bits(generator) & DELEGABLE);
    write_csr(generator, PMPADDR + 1, UINT32_MAX);
    write_csr(generator, PMPCFG, PMP_OPEN << 8);
    riscv_emit(generator, CSRRW, ZERO, ZERO, FCSR);
    riscv_emit(generator, CSRRW, ZERO, ZERO, SSCRATCH);
    set_up_paging(generator);
    load_operands(generator);
    riscv_load_address(generator, SP, address_of(generator, STACK));
    riscv_emit(generator, ADDI, SUM, ZERO, 0);
    if (!generator->is_chained) {
        set_up_interrupts(generator);
    }
    state->jump = generator->here;
    generator->here = address_of(generator, FUNCTIONS);
}

static void begin_program(struct generator *generator)
{
    uint32_t jump = state_of(generator)->jump;
    put(generator, jump, 4, JAL | riscv_jump_offset(generator->here - jump));
    for (uint32_t number = RA; generator->is_chained && number < RESULT;
         number += number == RA ? 4 : 1) {
        riscv_emit(generator, ADDI, number, ZERO, 0);
    }
}

static void add_to_sum(struct generator *generator, uint32_t offset, uint32_t size)
{
    riscv_load_address(generator, POINTER, address_of(generator, offset));
    riscv_emit(generator, ADDI, SPARE, POINTER, size);
    uint32_t top = generator->here;
    riscv_emit(generator, LW, SCRATCH, POINTER, 0);
    riscv_emit(generator, ADD, SUM, SUM, SCRATCH);
    riscv_emit(generator, MUL, SUM, SUM, T0);
    riscv_emit(generator, ADDI, POINTER, POINTER, 4);
    riscv_branch(generator, BNE, POINTER, SPARE, top);
}

/* Prints 32 bits of a hash, as six characters. */
static void print_result(struct generator *generator)
{
    riscv_load_address(generator, SCRATCH, address_of(generator, OPERANDS));
    for (uint32_t number = RESULT; number < 22; number++) {
        riscv_store(generator, widest(generator, SW), number, SCRATCH, 16 * number);
        riscv_store(generator, widest(generator, FSW), number, SCRATCH, 16 * number + 8);
    }
    read_csr(generator, SPARE, FCSR);
    riscv_store(generator, SW, SPARE, SCRATCH, 0);
    riscv_load_value(generator, T0, 0x9e3779b1);
    add_to_sum(generator, OPERANDS, 16 * 22);
    add_to_sum(generator, DATA + PAGE - AIMED_BYTES / 2, AIMED_BYTES);
    add_to_sum(generator, WINDOW + PAGE - AIMED_BYTES / 2, AIMED_BYTES);
    riscv_load_value(generator, POINTER, UART);
    for (uint32_t shift = 0; shift < 36; shift += 6) {
        riscv_emit(generator, SRLI, SCRATCH, SUM, shift < 30 ? shift : 26);
        riscv_emit(generator, ANDI, SCRATCH, SCRATCH, 63);
        riscv_emit(generator, ADDI, SCRATCH, SCRATCH, '0');
        riscv_store(generator, SB, SCRATCH, POINTER, 0);
    }
    riscv_emit(generator, ADDI, SCRATCH, ZERO, '\n');
    riscv_store(generator, SB, SCRATCH, POINTER, 0);
}

static void end_program(struct generator *generator)
{
    if (generator->is_chained) {
        print_result(generator);
    }
    if (generator->is_chained && !generator->ends_chain) {
        emit(generator, 4,
             JAL | riscv_jump_offset(address_of(generator, IMAGE_SIZE) - generator->here));
        return;
    }
    riscv_load_value(generator, SPARE, FINISHER);
    riscv_load_value(generator, SCRATCH, 0x5555);
    riscv_store(generator, SW, SCRATCH, SPARE, 0);
    emit(generator, 4, JAL);
    put_copy(generator, address_of(generator, CODE_COPY), address_of(generator, PAGE), 3 * PAGE);
}

static uint32_t lower_mode(const struct generator *generator)
{
    return state_of(generator)->uses_supervisor ? STATUS_MPP / 3 : 0;
}

/* An interrupt would change mepc and mstatus.MPP. */
static void enter_user_mode(struct generator *generator)
{
    enum { STATUS_MPIE = 0x80 };
    change_csr(generator, CSRRC, MSTATUS, SCRATCH, STATUS_MIE | STATUS_MPP);
    change_csr(generator, CSRRS, MSTATUS, SCRATCH, lower_mode(generator) | STATUS_MPIE);
    point_csr(generator, MEPC, generator->here + 16);
    emit(generator, 4, MRET);
}

static void leave_user_mode(struct generator *generator)
{
    riscv_emit(generator, ADDI, SCRATCH, ZERO, LEAVE);
    emit(generator, 4, ECALL);
}

/* Snippets for M mode. In a lower one, they raise exceptions or act on its own registers. */

static void transfer_as_lower_mode(struct generator *generator)
{
    change_csr(generator, CSRRC, MSTATUS, SCRATCH, STATUS_MPP);
    change_csr(generator, CSRRS, MSTATUS, SCRATCH, lower_mode(generator) | STATUS_MPRV);
    riscv_transfer(generator);
    change_csr(generator, CSRRC, MSTATUS, SCRATCH, STATUS_MPRV);
}

static void use_system(struct generator *generator)
{
    uint32_t how = CSRRW + 0x1000 * random_below(generator, 3);
    switch (random_below(generator, 4)) {
    case 0:
        remap(generator);
        break;
    case 1:
        transfer_as_lower_mode(generator);
        break;
    case 2:
        riscv_emit(generator, how, RESULT + 2, RESULT + random_below(generator, 2), SSCRATCH);
        break;
    default:
        change_csr(generator, how == CSRRW ? CSRRS : how, SSTATUS, SCRATCH,
                   random_bits(generator) & STATUS_SUM_MXR);
    }
}

static void start_timer(struct generator *generator)
{
    read_csr(generator, SCRATCH, TIME);
    riscv_emit(generator, ADDI, SCRATCH, SCRATCH, random_below(generator, 4));
    if (generator->in_user_mode || one_in(generator, 2)) {
        riscv_emit(generator, CSRRW, ZERO, SCRATCH, STIMECMP);
        if (!is_64_bit(generator)) {
            riscv_emit(generator, CSRRW, ZERO, ZERO, STIMECMP + 0x10);
        }
        return;
    }
    bool waits = one_in(generator, 2);
    change_csr(generator, CSRRC, MSTATUS, SPARE, waits ? STATUS_MIE : 0);
    riscv_load_value(generator, SPARE, MTIMECMP);
    riscv_store(generator, SW, SCRATCH, SPARE, 0);
    riscv_store(generator, SW, ZERO, SPARE, 4);
    emit(generator, 4, waits ? WFI : ADDI);
    change_csr(generator, CSRRS, MSTATUS, SPARE, STATUS_MIE);
}

/* Entry 0 covers a few bytes of the data or of the code ahead, in which it allows execution. */
static void protect(struct generator *generator)
{
    bool is_code = one_in(generator, 4);
    uint32_t address =
        is_code ? generator->here : address_of(generator, DATA + PAGE - AIMED_BYTES / 2);
    write_csr(generator, PMPADDR, address / 4 + random_below(generator, AIMED_BYTES / 4));
    write_csr(generator, PMPCFG,
              PMP_OPEN << 8 | 0x10 | (random_bits(generator) & 0xf) | (is_code ? 4 : 0));
}

/* What a chain leaves out. */
static void use_counters_and_interrupts(struct generator *generator)
{
    uint32_t how = one_in(generator, 2) ? CSRRS : CSRRC;
    switch (generator->is_chained ? 0 : random_below(generator, 10)) {
    case 0:
        use_system(generator);
        break;
    case 1:
        start_timer(generator);
        break;
    case 2:
        read_csr(generator, RESULT, COUNTER + random_below(generator, FIRST_COUNTER + COUNTERS));
        break;
    case 3:
        change_csr(generator, how, MCOUNTINHIBIT, SCRATCH, random_bits(generator));
        break;
    case 4: /* the masks, and FS */
        riscv_load_value(generator, SCRATCH,
                         random_bits(generator) & (one_in(generator, 4) ? STATUS_FS : 0xa));
        riscv_emit(generator, how, RESULT, SCRATCH, one_in(generator, 2) ? MSTATUS : SSTATUS);
        break;
    case 5:
        change_csr(generator, how, MIP, SCRATCH, random_bits(generator) & 0x2002);
        break;
    case 6:
        protect(generator);
        break;
    default:
        program_counter(generator, FIRST_COUNTER + random_below(generator, COUNTERS));
    }
}

static const struct snippet snippets[] = {
    {12, false, riscv_compute},
    {4, false, riscv_compute_compressed},
    {8, false, riscv_compute_float},
    {7, false, riscv_transfer},
    {3, false, riscv_transfer_atomically},
    {4, false, riscv_hop},
    {1, false, riscv_rewrite},
    {2, false, riscv_trap},
    {2, false, use_system},
    {5, true, use_counters_and_interrupts},
};

#define QEMU_OPTIONS " -M virt -bios none -nic none -nodefaults -display none -serial stdio -kernel"
#define BACKEND(wide, command)                                                                  \
    {                                                                                           \
        .elf_machine = EM_RISCV, .is_64_bit = (wide), .address = BASE, .physical = BASE,        \
        .size = IMAGE_SIZE, .entry = BASE, .code_limit = BASE + CODE_LIMIT, .memory = 1 << 20,  \
        .state_size = sizeof(struct state), .set_up = set_up, .begin_program = begin_program,   \
        .end_program = end_program, .snippets = snippets, .snippet_count = LENGTH(snippets),    \
        .begin_loop = riscv_begin_loop, .end_loop = riscv_end_loop, .begin_if = riscv_begin_if, \
        .end_if = riscv_end_if, .begin_function = riscv_begin_function,                         \
        .end_function = riscv_end_function, .call = riscv_call,                                 \
        .enter_user_mode = enter_user_mode, .leave_user_mode = leave_user_mode,                 \
        .qemu = command QEMU_OPTIONS,                                                           \
    }

const struct backend riscv64_backend = BACKEND(true, "qemu-system-riscv64");
const struct backend riscv32_backend = BACKEND(false, "qemu-system-riscv32 -cpu rv32,d=false");
