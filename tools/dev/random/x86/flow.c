/* Loops, conditions, calls and changes of ring in an x86 guest. */
#include "tools/dev/random/x86/internal.h"

#include <elf.h>

const struct x86_target x86_p6_target = {X86_PMU_P6, false, false};
const struct x86_target x86_pentium_m_target = {X86_PMU_P6, true, false};
const struct x86_target x86_netburst_target = {X86_PMU_NETBURST, true, false};
const struct x86_target x86_core_2_target = {X86_PMU_CORE, true, true};
const struct x86_target x86_ice_lake_target = {X86_PMU_ICE_LAKE, true, true};
const struct x86_target x86_zen_4_target = {X86_PMU_ZEN, false, true};

enum function_kind { FUNCTION_BARE, FUNCTION_SAVES, FUNCTION_ENTERS, FUNCTION_KINDS };

static void fill_skip_table(struct generator *generator, uint32_t start)
{
    for (uint32_t address = start; address < generator->here; address++) {
        put(generator, SKIP_TABLE + address - CODE, 1, generator->here - address);
    }
}

static uint32_t begin_loop(struct generator *generator, uint32_t turns)
{
    x86_emit_push(generator, turns);
    return generator->here;
}

static void end_loop(struct generator *generator, uint32_t top)
{
    x86_emit_on_offset(generator, 0xff, 1, ESP, 0); /* dec */
    x86_emit_branch(generator, 0x0f8f, top);
    x86_emit_drop(generator, 1);
}

static uint32_t begin_if(struct generator *generator)
{
    return x86_emit_branch_forward(generator, 0x0f80 + random_below(generator, 16));
}

static uint32_t begin_function(struct generator *generator)
{
    uint32_t kind = random_below(generator, FUNCTION_KINDS);
    if (kind == FUNCTION_SAVES) {
        BYTES(generator, 0x53); /* push ebx */
    } else if (kind == FUNCTION_ENTERS) {
        /* The body still needs EBP for its data. */
        BYTES(generator, 0xc8, 0, 0, 0);
        x86_emit_set(generator, EBP, DATA_POINTER);
    }
    return kind;
}

static void end_function(struct generator *generator, uint32_t kind)
{
    if (kind == FUNCTION_SAVES) {
        BYTES(generator, 0x5b);
    } else if (kind == FUNCTION_ENTERS) {
        BYTES(generator, 0x89, 0xe5, 0xc9); /* mov ebp, esp; leave */
    }
    BYTES(generator, 0xc3);
}

static void call(struct generator *generator, uint32_t address)
{
    if (one_in(generator, 3)) {
        uint32_t reg = x86_free_register(generator);
        x86_emit_set(generator, reg, address);
        x86_emit_on_register(generator, 0xff, 2, reg);
    } else {
        x86_emit_branch(generator, 0xe8, address);
    }
}

/* Emits `mov reg, address`, and returns the place of the address. */
static uint32_t set_later(struct generator *generator, uint32_t reg)
{
    x86_emit_set(generator, reg, 0);
    return generator->here - 4;
}

static void enter_user_mode(struct generator *generator)
{
    x86_emit_on_address(generator, 0x89, ESP, TSS_KERNEL_STACK);
    uint32_t target = 0;
    if (one_in(generator, 2)) {
        x86_emit_push(generator, USER_DATA);
        x86_emit_push(generator, USER_STACK);
        BYTES(generator, 0x9c); /* pushf */
        x86_emit_push(generator, x86_is_long(generator) ? USER_CODE_64 : USER_CODE);
        x86_emit_push(generator, 0);
        target = generator->here - 4;
        x86_emit_wide(generator);
        BYTES(generator, 0xcf);
    } else if (x86_is_long(generator) && one_in(generator, 2)) {
        target = set_later(generator, ECX);
        BYTES(generator, 0x9c, 0x41, 0x5b); /* pushf; pop r11 */
        x86_emit_set(generator, ESP, USER_STACK);
        BYTES(generator, 0x48, 0x0f, 0x07); /* sysret */
    } else {
        target = set_later(generator, EDX);
        x86_emit_set(generator, ECX, USER_STACK);
        x86_emit_wide(generator);
        BYTES(generator, 0x0f, 0x35); /* sysexit */
    }
    put(generator, target, 4, generator->here);
}

static void leave_user_mode(struct generator *generator)
{
    uint32_t target = set_later(generator, EDX);
    if (one_in(generator, 2)) {
        BYTES(generator, 0xcd, VECTOR_LEAVE);
    } else {
        bool is_syscall = x86_is_long(generator) && one_in(generator, 2);
        x86_emit_opcode(generator, is_syscall ? 0x0f05 : 0x0f34);
    }
    put(generator, target, 4, generator->here);
}

const struct backend x86_backend = {
    .elf_machine = EM_386,
    .address = IMAGE,
    .physical = IMAGE,
    .size = FILE_END - IMAGE,
    .entry = CODE,
    .code_limit = CODE + CODE_SIZE - 0x200,
    .memory = 1 << 20,
    .state_size = sizeof(struct x86_guest),
    .set_up = x86_set_up,
    .begin_program = x86_begin_program,
    .end_program = x86_end_program,
    .snippets = x86_snippets,
    .snippet_count = X86_SNIPPET_COUNT,
    .after_snippet = fill_skip_table,
    .begin_loop = begin_loop,
    .end_loop = end_loop,
    .begin_if = begin_if,
    .end_if = x86_aim,
    .begin_function = begin_function,
    .end_function = end_function,
    .call = call,
    .enter_user_mode = enter_user_mode,
    .leave_user_mode = leave_user_mode,
};
