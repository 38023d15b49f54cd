/* The decoder against Capstone, on every opcode with random prefixes and operands. */
#include "cpu/isa/x86/summary.h"

#include <capstone/capstone.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { TRIES = 48, MAX_BYTES = 15 };

struct subject {
    csh handle;
    cs_insn *theirs;
    uint8_t code_size;
    uint64_t seed;
    uint8_t bytes[MAX_BYTES];
};

static uint8_t random_byte(struct subject *subject)
{
    subject->seed = subject->seed * 6364136223846793005U + 1442695040888963407U;
    return (uint8_t)(subject->seed >> 56);
}

static bool is_prefix(const struct subject *subject, uint32_t opcode)
{
    static const uint8_t legacy[] = {0x0f, 0x26, 0x2e, 0x36, 0x3e, 0x64,
                                     0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3};
    return opcode < MAP_0F && ((subject->code_size == 8 && opcode >> 4 == 4) ||
                               memchr(legacy, (int)opcode, sizeof legacy) != NULL);
}

static void make_instruction(struct subject *subject, uint32_t opcode)
{
    static const uint8_t prefixes[] = {0x2e, 0x64, 0x66, 0x67, 0xf2, 0xf3};
    for (size_t i = 0; i < MAX_BYTES; i++) {
        subject->bytes[i] = random_byte(subject);
    }
    uint8_t *next = subject->bytes;
    if (random_byte(subject) % 2 == 0) {
        *next++ = prefixes[random_byte(subject) % sizeof prefixes];
    }
    if (subject->code_size == 8 && random_byte(subject) % 2 == 0) {
        *next++ = 0x40 | (random_byte(subject) & 15);
    }
    if (opcode >= MAP_0F) {
        *next++ = 0x0f;
    }
    if (opcode >= MAP_0F38) {
        *next++ = opcode >= MAP_0F3A ? 0x3a : 0x38;
    }
    *next = (uint8_t)opcode;
}

static void expect(const struct subject *subject, const char *what, int64_t ours, int64_t theirs)
{
    if (ours != theirs) {
        const uint8_t *bytes = subject->bytes;
        fail_msg("%d-bit %02x %02x %02x %02x %02x (%s %s): %s is %ld, and Capstone says %ld",
                 8 * subject->code_size, bytes[0], bytes[1], bytes[2], bytes[3], bytes[4],
                 subject->theirs->mnemonic, subject->theirs->op_str, what, (long)ours,
                 (long)theirs);
    }
}

static const x86_op_mem *memory_operand(const cs_insn *instruction)
{
    const cs_x86 *detail = &instruction->detail->x86;
    for (uint8_t i = 0; i < detail->op_count; i++) {
        if (detail->operands[i].type == X86_OP_MEM) {
            return &detail->operands[i].mem;
        }
    }
    return NULL;
}

/* Returns false if either of the two has no such instruction. */
static bool compare(struct subject *subject)
{
    const uint8_t *code = subject->bytes;
    size_t size = MAX_BYTES;
    uint64_t address = 0;
    struct x86_decoded ours;
    assert_true(x86_decode(code, size, subject->code_size, &ours));
    struct instruction summary = x86_summarize(&x86_ice_lake, &ours, subject->code_size == 8);
    const cs_insn *theirs = subject->theirs;
    if (summary.operation == OPERATION_UNDEFINED ||
        !cs_disasm_iter(subject->handle, &code, &size, &address, subject->theirs)) {
        return false;
    }

    /* Here Unicorn, and so the decoder, obeys the prefix as AMD's chips do. Capstone does not. */
    if (subject->code_size == 8 && ours.has_size_prefix &&
        (summary.events & PMUSIM_EVENT_BIT(PMUSIM_BRANCHES)) != 0) {
        return false;
    }

    /* Capstone 4 gives ret an immediate of four bytes after the prefixes 67 and REX.W. */
    if (subject->code_size == 8 && ours.address_size == 4 && ours.opcode == 0xc2) {
        return false;
    }

    expect(subject, "the size", ours.size, theirs->size);
    expect(subject, "being a call", (summary.events & PMUSIM_EVENT_BIT(PMUSIM_CALLS)) != 0,
           cs_insn_group(subject->handle, theirs, CS_GRP_CALL));
    expect(subject, "being a return", (summary.events & PMUSIM_EVENT_BIT(PMUSIM_RETURNS)) != 0,
           cs_insn_group(subject->handle, theirs, CS_GRP_RET));
    summary.attributes &= PMUSIM_IS_CONDITIONAL | PMUSIM_IS_DIRECT | PMUSIM_IS_INDIRECT;
    if (summary.attributes != 0 || cs_insn_group(subject->handle, theirs, CS_GRP_JUMP) ||
        cs_insn_group(subject->handle, theirs, CS_GRP_CALL)) {
        bool names_target = theirs->detail->x86.operands[0].type == X86_OP_IMM;
        bool is_conditional =
            strstr(theirs->mnemonic, "jmp") == NULL && strstr(theirs->mnemonic, "call") == NULL;
        expect(subject, "the attributes", summary.attributes,
               (names_target ? PMUSIM_IS_DIRECT : PMUSIM_IS_INDIRECT) |
                   (is_conditional ? PMUSIM_IS_CONDITIONAL : 0));
    }
    const x86_op_mem *memory = memory_operand(theirs);
    if (ours.use != USE_NO_MODRM) {
        expect(subject, "being in memory", ours.in_memory, memory != NULL);
    }
    if (ours.in_memory && memory != NULL) {
        expect(subject, "the displacement", ours.displacement,
               ours.address_size == 2 ? (int16_t)memory->disp : (int32_t)memory->disp);
        expect(subject, "having a base", ours.base != X86_NO_REGISTER, memory->base != 0);
    }
    assert_false(x86_decode(subject->bytes, ours.size - 1U, subject->code_size, &ours));
    return true;
}

static void compare_every_opcode(cs_mode mode, uint8_t code_size)
{
    struct subject subject = {.code_size = code_size, .seed = code_size};
    assert_int_equal(cs_open(CS_ARCH_X86, mode, &subject.handle), CS_ERR_OK);
    cs_option(subject.handle, CS_OPT_DETAIL, CS_OPT_ON);
    subject.theirs = cs_malloc(subject.handle);

    uint32_t opcodes = 0;
    for (uint32_t opcode = 0; opcode < MAP_0F3A + 0x100; opcode++) {
        bool was_compared = false;
        for (uint32_t i = 0; i < TRIES && !is_prefix(&subject, opcode); i++) {
            make_instruction(&subject, opcode);
            was_compared |= compare(&subject);
        }
        opcodes += was_compared;
    }
    assert_true(opcodes > 450);
    cs_free(subject.theirs, 1);
    cs_close(&subject.handle);
}

static void code_of_16_bits_decodes_as_in_capstone(void **state)
{
    (void)state;
    compare_every_opcode(CS_MODE_16, 2);
}

static void code_of_32_bits_decodes_as_in_capstone(void **state)
{
    (void)state;
    compare_every_opcode(CS_MODE_32, 4);
}

static void code_of_64_bits_decodes_as_in_capstone(void **state)
{
    (void)state;
    compare_every_opcode(CS_MODE_64, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_of_16_bits_decodes_as_in_capstone),
        cmocka_unit_test(code_of_32_bits_decodes_as_in_capstone),
        cmocka_unit_test(code_of_64_bits_decodes_as_in_capstone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
