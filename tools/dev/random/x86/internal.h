/* How an x86 guest is laid out.
 *
 * The same encodings serve in 32-bit and in 64-bit code. EBP always points into the data and ESP
 * into a stack; the other registers hold anything. A fault skips the rest of its snippet. */
#ifndef TOOLS_DEV_RANDOM_X86_INTERNAL_H
#define TOOLS_DEV_RANDOM_X86_INTERNAL_H

#include "tools/dev/random/x86/x86.h"

enum { PAGE = 0x1000 };

enum {
    IMAGE = 0x10000,
    GDT = IMAGE,
    TSS = IMAGE + 0x80,
    TSS_KERNEL_STACK = TSS + 4,
    GDT_POINTER = IMAGE + 0x100,
    IDT_POINTER = IMAGE + 0x110,
    HASH = IMAGE + 0x120,           /* of the registers and the frame at each trap */
    STEPS_TO_TRACE = IMAGE + 0x124, /* before the debug handler clears TF */
    FLOAT_STATE = IMAGE + 0x200,    /* at the exit */
    IDT = IMAGE + 0x400,            /* 64 gates */
    DEBUG_STORE = IMAGE + 0x800,    /* the save area */
    LISTS = IMAGE + 0x880,          /* of register writes */
    LISTS_END = IMAGE + PAGE,

    PAGE_TABLE = IMAGE + 1 * PAGE,
    DIRECTORY = IMAGE + 2 * PAGE,
    POINTER_TABLE = IMAGE + 3 * PAGE,
    PML4 = IMAGE + 4 * PAGE,
    STACKS = IMAGE + 5 * PAGE,
    USER_STACK = STACKS + 0x500,
    SYSENTER_STACK = STACKS + 0x900,
    KERNEL_STACK = STACKS + PAGE,

    CODE = IMAGE + 6 * PAGE,
    CODE_SIZE = 2 * PAGE,
    SKIP_TABLE = CODE + CODE_SIZE, /* for each byte of a snippet, how far its end is */

    /* With paging, the second page of data comes and goes, and the third has random rights. */
    DATA = SKIP_TABLE + CODE_SIZE,
    DEMAND_PAGE = DATA + PAGE,
    GUARDED_PAGE = DATA + 2 * PAGE,
    IMAGE_END = DATA + 3 * PAGE,
    DATA_REACH = 0x100, /* operands stay this close to the edge of a page */
    DATA_POINTER = DATA + DATA_REACH / 2,
    TRACE_BUFFER = DATA + 0x200,
    SAMPLE_BUFFER = DATA + 0x400,
    ROUTINE_OFFSET = 0xa00, /* of a small function in each page of data */

    /* Only with paging. */
    OTHER_TABLES = IMAGE_END + PAGE, /* a second address space, which runs the copy of the code */
    CODE_COPY = OTHER_TABLES + 4 * PAGE,
    FILE_END = CODE_COPY + CODE_SIZE,
    CODE_ALIAS = 0x30000,
    WINDOW = 0x34000, /* onto one page of data or another */
    UNMAPPED = 0x38000,
};

#define APIC 0xfee00000U
#define APIC_END_OF_INTERRUPT (APIC + 0xb0)
#define APIC_SPURIOUS (APIC + 0xf0)
#define APIC_COMMAND (APIC + 0x300)
#define APIC_LVT_TIMER (APIC + 0x320)
#define APIC_LVT_COUNTERS (APIC + 0x340)
#define APIC_TIMER_INITIAL (APIC + 0x380)
#define APIC_TIMER_CURRENT (APIC + 0x390)
#define APIC_TIMER_DIVIDE (APIC + 0x3e0)

enum { EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI };

/* In the order that sysexit and sysret need. */
enum {
    KERNEL_CODE = 0x08,
    KERNEL_DATA = 0x10,
    USER_CODE = 0x1b,
    USER_DATA = 0x23,
    USER_CODE_64 = 0x2b,
    TSS_SELECTOR = 0x38,
    SHORT_DATA = 0x4b, /* it ends where the demand page begins */
    GDT_SIZE = 0x50,
};

enum {
    VECTOR_DEBUG = 1,
    VECTOR_NMI = 2,
    VECTOR_PAGE_FAULT = 14,
    VECTOR_SERVICE = 0x20, /* returns at once */
    VECTOR_LEAVE = 0x21,   /* returns in ring 0 */
    VECTOR_TIMER = 0x30,
    VECTOR_COUNTERS = 0x31,
    VECTOR_COUNT = 0x40,
};

enum { PTE_PRESENT = 1, PTE_WRITABLE = 2, PTE_USER = 4, PTE_USED = 0x60, PTE_LARGE = 0x80 };

enum paging { PAGING_OFF, PAGING_32_BIT, PAGING_PAE, PAGING_LONG };

struct x86_guest {
    enum paging paging;
    uint32_t word; /* bytes in a stack slot */
    bool has_timer;
    uint32_t write_list;      /* a function, given a list in ESI */
    uint32_t list_end;        /* where the next entry goes */
    uint32_t start_jump;      /* from the start-up code to the program */
    uint32_t operand_address; /* where the last absolute operand was emitted */
};

static inline struct x86_guest *x86_guest(const struct generator *generator)
{
    return generator->state;
}

static inline const struct x86_target *x86_target(const struct generator *generator)
{
    return generator->target->chip;
}

static inline bool x86_is_long(const struct generator *generator)
{
    return x86_guest(generator)->paging == PAGING_LONG;
}

static inline bool x86_has_avx(const struct generator *generator)
{
    return x86_target(generator)->pmu == X86_PMU_ICE_LAKE ||
           x86_target(generator)->pmu == X86_PMU_ZEN;
}

/* encode.c. An opcode of several bytes is written as one number, such as 0x0fb6. */

#define BYTES(generator, ...)                                 \
    x86_emit_bytes(generator, (const uint8_t[]){__VA_ARGS__}, \
                   sizeof((const uint8_t[]){__VA_ARGS__}))

void x86_emit_bytes(struct generator *generator, const uint8_t *bytes, size_t count);
void x86_emit_opcode(struct generator *generator, uint32_t opcode);
void x86_emit_wide(struct generator *generator); /* REX.W, in 64-bit code */

/* An opcode and its ModRM operand. `reg` is a register or the opcode's extension. */
void x86_emit_on_register(struct generator *generator, uint32_t opcode, uint32_t reg, uint32_t rm);
void x86_emit_on_address(struct generator *generator, uint32_t opcode, uint32_t reg,
                         uint32_t address);
void x86_emit_on_offset(struct generator *generator, uint32_t opcode, uint32_t reg, uint32_t base,
                        int32_t offset);

void x86_emit_set(struct generator *generator, uint32_t reg, uint32_t value);
void x86_emit_store(struct generator *generator, uint32_t address, uint32_t value);
void x86_emit_push(struct generator *generator, uint32_t value);
void x86_emit_drop(struct generator *generator, uint32_t slots); /* keeps the flags */

/* A jump or call with a 32-bit displacement. One that goes forward is aimed at `here` later. */
void x86_emit_branch(struct generator *generator, uint32_t opcode, uint32_t target);
uint32_t x86_emit_branch_forward(struct generator *generator, uint32_t opcode);
void x86_aim(struct generator *generator, uint32_t mark);

uint32_t x86_free_register(struct generator *generator);

/* tables.c */

void x86_put_descriptors(struct generator *generator);
void x86_put_gate(struct generator *generator, uint32_t vector, uint32_t handler);
void x86_put_page_tables(struct generator *generator);
uint32_t x86_cr3(const struct generator *generator, bool is_other_space);
uint32_t x86_page_entry(const struct generator *generator, uint32_t address);

/* A list's entries are an MSR or an APIC register, and a value. A full list drops entries. */
uint32_t x86_begin_list(struct generator *generator);
void x86_list(struct generator *generator, uint32_t target, uint64_t value);
void x86_end_list(struct generator *generator);
void x86_write_list(struct generator *generator, uint32_t list); /* emits the call */

/* runtime.c */

void x86_set_up(struct generator *generator);
void x86_begin_program(struct generator *generator);
void x86_end_program(struct generator *generator);

/* counters.c */

void x86_list_counter_set_up(struct generator *generator);
void x86_list_counter_rearming(struct generator *generator);
void x86_reprogram_counters(struct generator *generator);
void x86_read_counter(struct generator *generator);

/* instructions.c */

uint32_t x86_data_address(struct generator *generator);
void x86_integer_instruction(struct generator *generator);
void x86_float_instruction(struct generator *generator);

/* An integer instruction on at most 4 bytes at `address`. Sets `operand_address`. */
void x86_instruction_on(struct generator *generator, uint32_t address);

/* mappings.c */

void x86_change_mapping(struct generator *generator);
void x86_use_page_tables(struct generator *generator); /* in any ring, with no flush */

/* checks.c */

void x86_set_breakpoint(struct generator *generator);
void x86_provoke_check(struct generator *generator);

/* snippets.c */

enum { X86_SNIPPET_COUNT = 23 };
extern const struct snippet x86_snippets[X86_SNIPPET_COUNT];

#endif
