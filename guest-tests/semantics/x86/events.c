/* The other exact events of the chips that have event selects, and their counter mask. */
#include "semantics/x86/probe.h"

enum {
    SEGMENT_REG_LOADS = 0x06,
    MUL = 0x12,
    DIV = 0x13,
    FLOPS = 0xC1,
    CYCLES_INT_MASKED = 0xC6,
    CYCLES_INT_PENDING_AND_MASKED = 0xC7,
    MMX_INSTR_RET = 0xCE,
    INST_DECODED = 0xD0,
    KNI_INST_RETIRED = 0xD8,
    KNI_INST_RETIRED_SCALAR = 0x1D8,
    BR_INST_DECODED = 0xE0,
};

/* 4 integer and 2 x87 multiplies, 2 and 1 divides, and 6 x87 arithmetic instructions. */
ASSEMBLE(arithmetic, "mov $7, %ecx; mov %ecx, %eax\n"
                     "mul %ecx; imul %ecx; imul %ecx, %eax; imul $3, %eax, %eax\n"
                     "div %ecx; cltd; idiv %ecx; lea (%eax, %eax, 2), %eax; shl $2, %eax\n"
                     "fld1; fld1; fmul %st(1), %st; fdiv %st(1), %st; fadd %st(1), %st\n"
                     "fsub %st(1), %st; fsqrt; fxch; fmulp; fstp %st(0)");

ASSEMBLE(dividing, "mov $7, %ecx; xor %edx, %edx; div %ecx; cltd; idiv %ecx\n"
                   "fld1; fdiv %st(0), %st; fstp %st(0)");

/* 5 MMX instructions; 3 packed and 2 scalar ones of SSE. */
ASSEMBLE(vectors, "movd %eax, %mm0; movq %mm0, %mm1; paddw %mm0, %mm1; psllq $3, %mm1; emms\n"
                  "xorps %xmm0, %xmm0; movaps %xmm0, %xmm1; addps %xmm0, %xmm1\n"
                  "addss %xmm0, %xmm1; mulss %xmm0, %xmm1");

/* 3 loads, among reads of segment registers. */
ASSEMBLE(segments, "mov %ds, %eax; mov %eax, %fs; push %gs; pop %gs\n"
                   "push %es; push $0; les (%esp), %eax; add $8, %esp");

/* 10 turns, with a multiply in each. */
ASSEMBLE(multiplying_loop, "mov $10, %ecx; 1: imul %eax, %eax; dec %ecx; jnz 1b");

/* 3 instructions with two or more references, two of them neighbours. */
ASSEMBLE(references, "push %eax; incl (%esp); pop %eax; pusha; popa");

/* An instruction is masked if IF was clear when it started: 3 and then 1. */
ASSEMBLE(masking, "cli; nop; nop; sti; nop; cli; sti; nop");

/* The interrupt waits through 4 nops and the sti. Its handler is just an iret. */
#define SELF_INTERRUPT "movl $0x44000 + " TEXT(VECTOR_TIMER) ", " TEXT(APIC_BASE + APIC_ICR) "\n"
ASSEMBLE(waiting, "cli; nop\n" SELF_INTERRUPT "nop; nop; nop; nop; sti; nop\n"
                  "movl $0, " TEXT(APIC_BASE + APIC_EOI));

/* Two trap entries. */
ASSEMBLE(trapping, "int $" TEXT(VECTOR_TIMER) "; nop; int $" TEXT(VECTOR_TIMER));

struct row {
    const char *name;
    uint32_t counter;
    uint32_t select;
    guest_function *code;
    uint32_t count;
};

/* Nothing around the code has any of these events. */
static const struct row unprivileged[] = {
    {"MUL", 1, MUL, arithmetic, 6},
    {"MUL in a loop", 1, MUL, multiplying_loop, 10},
    {"DIV", 1, DIV, dividing, 3},
    {"FLOPS", 0, FLOPS, arithmetic, 6},
    {"FLOPS leaves out MMX and SSE", 0, FLOPS, vectors, 0},
    {"MMX_INSTR_RET", 0, MMX_INSTR_RET, vectors, 5},
    {"EMON_KNI_INST_RETIRED", 1, KNI_INST_RETIRED, vectors, 5},
    {"EMON_KNI_INST_RETIRED.SCALAR", 0, KNI_INST_RETIRED_SCALAR, vectors, 2},
    {"SEGMENT_REG_LOADS", 0, SEGMENT_REG_LOADS, segments, 3},
    {"DATA_MEM_REFS with a mask of 2", 0, P6_DATA_MEM_REFS | EVNTSEL_CMASK(2), references, 3},
    {"the same with edge detection", 1, P6_DATA_MEM_REFS | EVNTSEL_CMASK(2) | EVNTSEL_EDGE,
     references, 2},
    {"INST_RETIRED with a mask of 2", 0, P6_INST_RETIRED | EVNTSEL_CMASK(2), references, 0},
};

/* With the ret, run_counting adds 7 instructions, 2 of them branches. */
static const struct row privileged[] = {
    {"INST_DECODED", 0, INST_DECODED, multiplying_loop, 31 + 7},
    {"BR_INST_DECODED", 1, BR_INST_DECODED, multiplying_loop, 10 + 2},
    {"CYCLES_INT_MASKED", 0, CYCLES_INT_MASKED, masking, 3 + 1},
    {"CYCLES_INT_MASKED with edge detection", 0, CYCLES_INT_MASKED | EVNTSEL_EDGE, masking, 2},
    {"CYCLES_INT_PENDING_AND_MASKED", 1, CYCLES_INT_PENDING_AND_MASKED, waiting, 5},
    {"the same with nothing pending", 1, CYCLES_INT_PENDING_AND_MASKED, masking, 0},
    {"HW_INT_RX", 0, P6_HW_INT_RX, waiting, 1},
    {"HW_INT_RX leaves out int", 0, P6_HW_INT_RX, trapping, 0},
    {"INST_RETIRED, inverted with a mask of 16, is cycles", 0,
     P6_INST_RETIRED | EVNTSEL_INV | EVNTSEL_CMASK(16), trapping, 3 + 2 + 2 + 7},
    {"and with a mask of 1 is trap entries", 0, P6_INST_RETIRED | EVNTSEL_INV | EVNTSEL_CMASK(1),
     trapping, 2},
};

/* One instruction that loads 100 times, and one that stores 8 times. */
ASSEMBLE(copying, "xchg %esi, %eax; xchg %edi, %edx; mov %esp, %esi; mov %esp, %edi\n"
                  "mov $100, %ecx; rep movsb; xchg %esi, %eax; xchg %edi, %edx");
ASSEMBLE(saving, "pusha; add $32, %esp");
ASSEMBLE(nothing, "");

/* 5 SSE instructions on singles, of which 2 are scalar, and 3 on doubles, of which 1 is. */
ASSEMBLE(types, "xorps %xmm0, %xmm0; addps %xmm0, %xmm0; cvtdq2ps %xmm0, %xmm0\n"
                "mulss %xmm0, %xmm0; cvtss2sd %xmm0, %xmm0; pxor %xmm0, %xmm0\n"
                "addpd %xmm0, %xmm0; cvtpd2dq %xmm0, %xmm0; movsd %xmm0, %xmm1");

/* These counts are beyond those of an empty function. */
static const struct row core_2[] = {
    {"INST_RETIRED.LOADS", 0, 0x01C0, copying, 1},
    {"INST_RETIRED.STORES", 0, 0x02C0, saving, 1},
    {"DIV, with a square root", 1, DIV, arithmetic, 4},
    {"BR_CND_EXEC", 0, 0x008B, multiplying_loop, 10},
    {"FP_COMP_OPS_EXE", 0, 0x0010, types, 3},
    {"SIMD_INST_RETIRED.PACKED_SINGLE", 0, 0x01C7, types, 3},
    {"SIMD_INST_RETIRED.SCALAR_SINGLE", 0, 0x02C7, types, 2},
    {"SIMD_INST_RETIRED.PACKED_DOUBLE", 0, 0x04C7, types, 2},
    {"SIMD_INST_RETIRED.SCALAR_DOUBLE", 0, 0x08C7, types, 1},
    {"SIMD_INST_RETIRED.VECTOR", 0, 0x10C7, types, 1},
    {"SIMD_COMP_INST_RETIRED.PACKED_DOUBLE", 0, 0x04CA, types, 1},
};

static uint32_t for_this_chip(uint32_t select)
{
    static const uint16_t core_2_codes[][2] = {
        {FLOPS, 0xFEC1},       {CYCLES_INT_MASKED, 0x1C6}, {CYCLES_INT_PENDING_AND_MASKED, 0x2C6},
        {INST_DECODED, 0x1AA}, {KNI_INST_RETIRED, 0x1FC7}, {KNI_INST_RETIRED_SCALAR, 0xAC7},
    };
    for (size_t i = 0; x86_chip() == CHIP_CORE_2 && i < LENGTH(core_2_codes); i++) {
        if ((uint16_t)select == core_2_codes[i][0]) {
            return select - core_2_codes[i][0] + core_2_codes[i][1];
        }
    }
    return select;
}

static int64_t count_of(const struct row *row, guest_function *code, enum counter_levels level)
{
    x86_counter_select(row->counter, for_this_chip(row->select) |
                                         (level == COUNT_USER ? EVNTSEL_USR : EVNTSEL_OS));
    run_sequence(level, code, 0);
    int64_t count = counter_read(row->counter);
    counter_release(row->counter);
    return count;
}

static void test_row(const struct row *row, enum counter_levels level)
{
    tap_equal(count_of(row, row->code, level), row->count, "%s mode: %s", level_name(level),
              row->name);
}

static void test_overflow_on_a_rare_event(void)
{
    x86_counter_select(1, MUL | EVNTSEL_USR | EVNTSEL_INT);
    bool right = true;
    for (int32_t period = 1; period <= 10; period++) {
        apic_write(APIC_LVTPC, VECTOR_OVERFLOW);
        counter_write(1, -period);
        watch(VECTOR_OVERFLOW);
        run_sequence(COUNT_USER, multiplying_loop, 0);
        right &= caught_count == 1 && caught[0].cx == (uint32_t)(11 - period) &&
                 caught[0].ip == (uint32_t)multiplying_loop + 5 + 3; /* past mov and imul */
    }
    tap_check(right, "an overflow of MUL comes right after the multiply");
}

int main(void)
{
    x86_set_gate(VECTOR_TIMER, return_at_once, 0);
    interrupts_enable();
    for (size_t i = 0; i < LENGTH(unprivileged); i++) {
        test_row(&unprivileged[i], COUNT_USER);
        test_row(&unprivileged[i], COUNT_KERNEL);
    }
    for (size_t i = 0; i < LENGTH(privileged); i++) {
        test_row(&privileged[i], COUNT_KERNEL);
    }
    for (size_t i = 0; x86_chip() == CHIP_CORE_2 && i < LENGTH(core_2); i++) {
        const struct row *row = &core_2[i];
        tap_equal(count_of(row, row->code, COUNT_USER) - count_of(row, nothing, COUNT_USER),
                  row->count, "%s", row->name);
    }
    test_overflow_on_a_rare_event();
    return tap_finish();
}
