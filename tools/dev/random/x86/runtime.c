/* An x86 guest's start-up code, handlers and exit. */
#include "tools/dev/random/x86/internal.h"

enum {
    EXIT_PORT = 0xf4,
    EXIT_LOST = 1,
    SAVED_SLOTS = 2, /* that a handler pushes */
    FLAG_TF = 0x100,
    FLAG_RF = 0x10000,
};

#define MSR_SYSENTER_CS 0x174U
#define MSR_SYSENTER_ESP 0x175U
#define MSR_SYSENTER_EIP 0x176U
#define MSR_EFER 0xc0000080U
#define MSR_STAR 0xc0000081U
#define MSR_LSTAR 0xc0000082U

static void exit_with(struct generator *generator, uint32_t code)
{
    x86_emit_set(generator, EAX, code);
    BYTES(generator, 0xe6, EXIT_PORT);
}

static void return_from_trap(struct generator *generator)
{
    x86_emit_wide(generator);
    BYTES(generator, 0xcf);
}

static int32_t slot(const struct generator *generator, uint32_t index)
{
    return (int32_t)(index * x86_guest(generator)->word);
}

/* Folds a register into the hash, so that it is compared even if the guest then overwrites it. */
static void hash(struct generator *generator, uint32_t reg)
{
    x86_emit_on_address(generator, 0x01, reg, HASH);
}

static void emit_write_list(struct generator *generator)
{
    uint32_t top = generator->here;
    x86_guest(generator)->write_list = top;
    x86_emit_on_offset(generator, 0x8b, ECX, ESI, 0);
    x86_emit_on_offset(generator, 0x8b, EAX, ESI, 4);
    x86_emit_on_offset(generator, 0x8b, EDX, ESI, 8);
    BYTES(generator, 0x83, 0xc6, 12); /* add esi, 12 */
    x86_emit_on_register(generator, 0x81, 7, ECX);
    emit(generator, 4, APIC);
    uint32_t to_device = x86_emit_branch_forward(generator, 0x0f83);
    BYTES(generator, 0xe3, 7, 0x0f, 0x30); /* jecxz to the ret; wrmsr */
    x86_emit_branch(generator, 0xe9, top);
    BYTES(generator, 0xc3);
    x86_aim(generator, to_device);
    x86_emit_on_offset(generator, 0x89, EAX, ECX, 0);
    x86_emit_branch(generator, 0xe9, top);
}

static void emit_fault_handlers(struct generator *generator)
{
    const uint32_t with_error_code = 0x27d00;
    const uint32_t traps = 0x18;

    /* A page fault is tried again if it can have been for the page that comes and goes. */
    x86_put_gate(generator, VECTOR_PAGE_FAULT, generator->here);
    BYTES(generator, 0x50, 0x0f, 0x20, 0xd0); /* push eax; mov eax, cr2 */
    hash(generator, EAX);
    BYTES(generator, 0x58);
    x86_emit_on_address(generator, 0x0fba, 5, x86_page_entry(generator, DEMAND_PAGE)); /* bts */
    emit(generator, 1, 0);
    uint32_t to_skip = x86_emit_branch_forward(generator, 0x0f82);
    x86_emit_drop(generator, 1);
    uint32_t trap_handler = generator->here;
    return_from_trap(generator);

    for (uint32_t vector = 0; vector < VECTOR_COUNT; vector++) {
        bool is_trap = vector >= VECTOR_SERVICE || (traps >> vector & 1) != 0;
        if (vector != VECTOR_PAGE_FAULT) {
            x86_put_gate(generator, vector,
                         is_trap ? trap_handler
                                 : generator->here + 2 * (with_error_code >> vector & 1));
        }
    }
    BYTES(generator, 0x6a, 0); /* in place of an error code */
    x86_aim(generator, to_skip);
    BYTES(generator, 0x50, 0x51);
    x86_emit_on_offset(generator, 0x03, EAX, ESP, slot(generator, SAVED_SLOTS));
    x86_emit_on_offset(generator, 0x33, EAX, ESP, slot(generator, SAVED_SLOTS + 3));
    hash(generator, EAX);
    x86_emit_on_offset(generator, 0x8b, EAX, ESP, slot(generator, SAVED_SLOTS + 1));
    x86_emit_on_offset(generator, 0x0fb6, ECX, EAX, SKIP_TABLE - CODE);
    x86_emit_on_offset(generator, 0x01, ECX, ESP, slot(generator, SAVED_SLOTS + 1));
    BYTES(generator, 0x85, 0xc9, 0x59, 0x58); /* test ecx, ecx; pop ecx; pop eax */
    uint32_t to_lost = x86_emit_branch_forward(generator, 0x0f84);
    x86_emit_drop(generator, 1);
    return_from_trap(generator);
    x86_aim(generator, to_lost);
    exit_with(generator, EXIT_LOST);
}

static void emit_debug_handler(struct generator *generator)
{
    x86_put_gate(generator, VECTOR_DEBUG, generator->here);
    BYTES(generator, 0x50, 0x0f, 0x21, 0xf0); /* push eax; mov eax, dr6 */
    hash(generator, EAX);
    BYTES(generator, 0x58);
    x86_emit_on_offset(generator, 0x81, 1, ESP, slot(generator, 2));
    emit(generator, 4, FLAG_RF);
    x86_emit_on_address(generator, 0xff, 1, STEPS_TO_TRACE);
    uint32_t to_return = x86_emit_branch_forward(generator, 0x0f8f);
    x86_emit_on_offset(generator, 0x81, 4, ESP, slot(generator, 2));
    emit(generator, 4, ~(uint32_t)FLAG_TF);
    x86_aim(generator, to_return);
    return_from_trap(generator);
}

static void emit_interrupt_handlers(struct generator *generator)
{
    uint32_t list = x86_begin_list(generator);
    x86_list_counter_rearming(generator);
    x86_end_list(generator);

    x86_put_gate(generator, VECTOR_NMI, generator->here);
    x86_put_gate(generator, VECTOR_COUNTERS, generator->here);
    BYTES(generator, 0x50, 0x51, 0x52, 0x56);
    x86_emit_on_offset(generator, 0x33, EAX, ESP, slot(generator, 4 + 2));
    hash(generator, EAX);
    x86_write_list(generator, list);
    BYTES(generator, 0x5e, 0x5a, 0x59, 0x58);
    x86_put_gate(generator, VECTOR_TIMER, generator->here);
    x86_emit_store(generator, APIC_END_OF_INTERRUPT, 0);
    return_from_trap(generator);
}

/* Each way into the kernel goes on at the address in EDX. Returns the fast ones' entry. */
static uint32_t emit_kernel_entry(struct generator *generator)
{
    uint32_t fast_entry = generator->here;
    BYTES(generator, 0xfb); /* sti */
    x86_put_gate(generator, VECTOR_LEAVE, generator->here);
    x86_emit_on_address(generator, 0x8b, ESP, TSS_KERNEL_STACK);
    x86_emit_on_register(generator, 0xff, 4, EDX);
    return fast_entry;
}

static void write_control_register(struct generator *generator, uint32_t number, uint32_t value)
{
    x86_emit_set(generator, EAX, value);
    x86_emit_on_register(generator, 0x0f22, number, EAX);
}

/* This is 32-bit code in every guest, and ends with a far jump that has yet to be aimed. */
static uint32_t emit_mode_switch(struct generator *generator)
{
    enum {
        PE_MP_ET_NE_AM = 0x40033,
        WP = 1 << 16,
        PSE = 0x10,
        PAE = 0x20,
        PCE = 0x100,
        OSFXSR = 0x200,
        OSXMMEXCPT_OSXSAVE = 0x40400
    };
    enum { SCE_LME_NXE = 0x901 };
    enum paging paging = x86_guest(generator)->paging;
    uint32_t cr0 = PE_MP_ET_NE_AM;
    x86_emit_on_address(generator, 0x0f01, 2, GDT_POINTER);
    x86_emit_on_address(generator, 0x0f01, 3, IDT_POINTER);
    write_control_register(generator, 4,
                           PSE | OSFXSR | (paging >= PAGING_PAE ? PAE : 0) |
                               (one_in(generator, 4) ? 0 : PCE) |
                               (x86_has_avx(generator) ? OSXMMEXCPT_OSXSAVE : 0));
    if (x86_has_avx(generator)) {
        x86_emit_set(generator, ECX, 0);
        x86_emit_set(generator, EAX, 7);
        x86_emit_set(generator, EDX, 0);
        BYTES(generator, 0x0f, 0x01, 0xd1); /* xsetbv */
    }
    if (paging == PAGING_LONG) {
        x86_emit_set(generator, ECX, MSR_EFER);
        x86_emit_set(generator, EAX, SCE_LME_NXE);
        BYTES(generator, 0x0f, 0x30);
    }
    if (paging != PAGING_OFF) {
        x86_put_page_tables(generator);
        write_control_register(generator, 3, x86_cr3(generator, false));
        cr0 |= 1U << 31 | (one_in(generator, 4) ? 0 : WP);
    }
    write_control_register(generator, 0, cr0);
    emit(generator, 1, 0xea);
    emit(generator, 6, (uint64_t)KERNEL_CODE << 32);
    return generator->here - 6;
}

static uint32_t list_set_up(struct generator *generator, uint32_t fast_entry)
{
    enum { APIC_ENABLED = 0x1ff, PERIODIC = 1 << 17, DIVIDE_BY_1 = 0xb };
    uint32_t list = x86_begin_list(generator);
    x86_list(generator, MSR_SYSENTER_CS, KERNEL_CODE);
    x86_list(generator, MSR_SYSENTER_ESP, SYSENTER_STACK);
    x86_list(generator, MSR_SYSENTER_EIP, fast_entry);
    if (x86_is_long(generator)) {
        x86_list(generator, MSR_STAR, (uint64_t)(USER_CODE << 16 | KERNEL_CODE) << 32);
        x86_list(generator, MSR_LSTAR, fast_entry);
    }
    x86_list(generator, APIC_SPURIOUS, APIC_ENABLED);
    if (x86_guest(generator)->has_timer) {
        x86_list(generator, APIC_LVT_TIMER, VECTOR_TIMER | PERIODIC);
        x86_list(generator, APIC_TIMER_DIVIDE, DIVIDE_BY_1);
        x86_list(generator, APIC_TIMER_INITIAL, 20 + 2 * random_period(generator));
    }
    x86_list_counter_set_up(generator);
    x86_end_list(generator);
    return list;
}

static void put_data(struct generator *generator)
{
    for (uint32_t page = DATA; page < IMAGE_END; page += PAGE) {
        put_random(generator, page, DATA_REACH);
        put_random(generator, page + PAGE - DATA_REACH, DATA_REACH);
        generator->here = page + ROUTINE_OFFSET;
        for (uint32_t left = random_below(generator, 3); left != 0; left--) {
            uint32_t opcode = one_in(generator, 2) ? 0x01 : 0x03; /* add, either way */
            x86_emit_on_offset(generator, opcode, x86_free_register(generator), EBP, 0);
        }
        BYTES(generator, 0xc3);
    }
}

void x86_set_up(struct generator *generator)
{
    static const enum paging modes[] = {PAGING_OFF, PAGING_32_BIT, PAGING_PAE};
    struct x86_guest *guest = x86_guest(generator);
    bool is_long = x86_target(generator)->has_long_mode && one_in(generator, 2);
    guest->paging = is_long ? PAGING_LONG : RANDOM_ELEMENT(generator, modes);
    guest->word = is_long ? 8 : 4;
    guest->has_timer = one_in(generator, 2);
    guest->list_end = LISTS;
    x86_put_descriptors(generator);
    put_data(generator);

    generator->here = CODE;
    uint32_t far_target = emit_mode_switch(generator);
    emit_write_list(generator);
    emit_fault_handlers(generator);
    emit_debug_handler(generator);
    emit_interrupt_handlers(generator);
    uint32_t fast_entry = emit_kernel_entry(generator);

    put(generator, far_target, 4, generator->here);
    x86_emit_set(generator, ESP, KERNEL_STACK);
    x86_emit_set(generator, EBP, DATA_POINTER);
    x86_emit_set(generator, EAX, TSS_SELECTOR);
    x86_emit_on_register(generator, 0x0f00, 3, EAX); /* ltr */
    x86_emit_set(generator, EAX, USER_DATA);
    BYTES(generator, 0x8e, 0xd8, 0x8e, 0xc0); /* mov ds, eax; mov es, eax */
    x86_write_list(generator, list_set_up(generator, fast_entry));
    x86_emit_set(generator, EBX, random_value(generator));
    x86_emit_set(generator, EDI, random_value(generator));
    BYTES(generator, 0xfb);
    guest->start_jump = x86_emit_branch_forward(generator, 0xe9);

    /* The program often runs from one page into the next. */
    generator->here = CODE + PAGE - random_below(generator, 400);
}

void x86_begin_program(struct generator *generator)
{
    x86_aim(generator, x86_guest(generator)->start_jump);
}

void x86_end_program(struct generator *generator)
{
    hash(generator, EAX);
    x86_emit_on_address(generator, 0x0fae, 0, FLOAT_STATE); /* fxsave */
    exit_with(generator, 0);
    put_copy(generator, CODE_COPY, CODE, CODE_SIZE);
}
