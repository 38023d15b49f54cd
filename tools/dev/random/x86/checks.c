/* Snippets for what the engine checks outside its blocks: breakpoints, limits and alignment. */
#include "tools/dev/random/x86/internal.h"

/* On data, or on an instruction that is soon to come. */
void x86_set_breakpoint(struct generator *generator)
{
    enum { ON_STORE = 1, ON_ACCESS = 3 };
    uint32_t number = random_below(generator, 4);
    bool is_on_code = one_in(generator, 3);
    uint32_t fields =
        random_below(generator, 4) << 2 | (one_in(generator, 2) ? ON_STORE : ON_ACCESS);
    x86_emit_set(generator, EAX,
                 is_on_code ? generator->here + random_between(generator, 16, 24)
                            : x86_data_address(generator));
    x86_emit_on_register(generator, 0x0f23, number, EAX);
    x86_emit_set(generator, EAX, 2U << 2 * number | (is_on_code ? 0 : fields) << (16 + 4 * number));
    x86_emit_on_register(generator, 0x0f23, 7, EAX);
}

static void use_short_segment(struct generator *generator)
{
    x86_emit_set(generator, EAX, SHORT_DATA);
    x86_emit_on_register(generator, 0x8e, one_in(generator, 4) ? 0 : 4, EAX); /* to ES or FS */
    BYTES(generator, 0x64);
    x86_instruction_on(generator, x86_data_address(generator));
}

static void branch_astray(struct generator *generator)
{
    static const uint32_t opcodes[] = {0xffe0, 0xffd0}; /* jmp and call, to RAX */
    x86_emit_set(generator, EAX, CODE);
    BYTES(generator, 0x48, 0x0f, 0xba, 0xe8, (uint8_t)random_between(generator, 47, 63)); /* bts */
    x86_emit_opcode(generator, RANDOM_ELEMENT(generator, opcodes));
}

/* With paging, its stores fault at once. */
static void repeat_past_a_pause(struct generator *generator)
{
    static const uint8_t opcodes[] = {0xa4, 0xaa, 0xac};
    x86_emit_set(generator, ESI, DATA);
    x86_emit_set(generator, EDI, UNMAPPED);
    x86_emit_set(generator, ECX, PAGE + random_below(generator, 8));
    BYTES(generator, 0xfc, 0xf3, RANDOM_ELEMENT(generator, opcodes));
}

void x86_provoke_check(struct generator *generator)
{
    if (one_in(generator, 12)) {
        repeat_past_a_pause(generator);
    } else if (one_in(generator, 2)) {
        BYTES(generator, 0x9c, 0x80, 0x74, 0x24, 2, 4, 0x9d); /* pushf; flip AC in it; popf */
    } else if (x86_is_long(generator)) {
        branch_astray(generator);
    } else {
        use_short_segment(generator);
    }
}
