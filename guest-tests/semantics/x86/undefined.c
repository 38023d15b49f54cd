/* Code that no compiler makes: it faults as on the chip, or else runs. */
#include "semantics/x86/probe.h"

/* Each is called with the address of two words in EAX. */
#define AT_AX BY_WORD_SIZE("(%eax)", "(%rax)")
#define LOCKED(name, code) ASSEMBLE(name, ".byte 0xf0; " code)

LOCKED(bt_on_register, "bt %eax, %eax");
LOCKED(bts_on_register, "bts $1, %eax");
LOCKED(xadd_on_register, "xadd %eax, %eax");
LOCKED(cmpxchg_on_register, "cmpxchg %eax, %eax");
LOCKED(inc_on_register, "inc %al");
LOCKED(add_from_memory, "add " AT_AX ", %eax");
LOCKED(bt_on_memory, "btl $1, " AT_AX);
LOCKED(cmp_on_memory, "cmpl $1, " AT_AX);
LOCKED(mov_to_memory, "movl $1, " AT_AX);
LOCKED(shl_on_memory, "shll " AT_AX);
LOCKED(locked_nop, "nop");
ASSEMBLE(locked_string, "nop; .byte 0xf0; rep movsb");

LOCKED(add_on_memory, "addl $1, " AT_AX);
LOCKED(neg_on_memory, "negl " AT_AX);
LOCKED(dec_on_memory, "decl " AT_AX);
LOCKED(bts_on_memory, "btsl $0, " AT_AX);
LOCKED(xadd_on_memory, "xadd %ecx, " AT_AX);
LOCKED(xchg_on_memory, "xchg %ecx, " AT_AX);

ASSEMBLE(just_ltr, "ltr %ax");
ASSEMBLE(least_dword_by_minus_1, "mov $0x8000, %edx; xor %eax, %eax; mov $-1, %ecx; idiv %cx");
ASSEMBLE(least_qword_by_minus_1, "mov $0x80000000, %edx; xor %eax, %eax; mov $-1, %ecx; idiv %ecx");
ASSEMBLE(many_stores, "fninit; fld1; .rept 256; fsts " AT_AX "; .endr; fninit");

static volatile uint32_t word;

static struct outcome attempt_on_word(guest_function *code)
{
    word = 6;
    return attempt(COUNT_KERNEL, code, 0, (uintptr_t)&word);
}

#define ROW(code, ...)           \
    {                            \
#code, code, __VA_ARGS__ \
    }

static void test_lock(void)
{
    static const struct {
        const char *name;
        guest_function *code;
        bool is_undefined;
        uint32_t result;
    } rows[] = {
        ROW(bt_on_register, true, 6),   ROW(bts_on_register, true, 6),
        ROW(xadd_on_register, true, 6), ROW(cmpxchg_on_register, true, 6),
        ROW(inc_on_register, true, 6),  ROW(add_from_memory, true, 6),
        ROW(bt_on_memory, true, 6),     ROW(cmp_on_memory, true, 6),
        ROW(mov_to_memory, true, 6),    ROW(shl_on_memory, true, 6),
        ROW(locked_nop, true, 6),       ROW(locked_string, true, 6),
        ROW(add_on_memory, false, 7),   ROW(neg_on_memory, false, -6U),
        ROW(dec_on_memory, false, 5),   ROW(bts_on_memory, false, 7),
        ROW(xadd_on_memory, false, 6),  ROW(xchg_on_memory, false, 0),
    };
    for (size_t i = 0; i < LENGTH(rows); i++) {
        struct outcome outcome = attempt_on_word(rows[i].code);
        tap_check(outcome.faulted == rows[i].is_undefined && !outcome.protection &&
                      word == rows[i].result,
                  "with lock, %s %s", rows[i].name, rows[i].is_undefined ? "gives #UD" : "runs");
    }
}

static void skip_to_return(struct machine_frame *frame)
{
    caught_count++;
    frame->ip +=
        *(const uint8_t *)frame->ip == 0x66 ? 3 : 2; /* NOLINT(performance-no-int-to-ptr) */
}

static void test_division(void)
{
    x86_set_handler(VECTOR_DIVIDE, skip_to_return);
    least_dword_by_minus_1(0);
    least_qword_by_minus_1(0);
    tap_equal(caught_count, 2, "idiv of the least number by -1 gives #DE");
}

int main(void)
{
    test_lock();
    test_division();
    tap_check(attempt(COUNT_KERNEL, just_ltr, 0, 0).protection, "ltr of no selector gives #GP(0)");
    attempt_on_word(many_stores);
    tap_equal(word, 0x3f800000, "a long run of x87 stores runs");
    return tap_finish();
}
