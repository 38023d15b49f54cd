/* Unicorn's own headers, and what differs between its targets. Each one's header has:
 *
 *   FRONTEND_GLOBALS          the member of TCGContext that has the general registers
 *   FRONTEND_PIN              the offset of one in env
 *   FRONTEND_SP, FRONTEND_FP  the numbers of the stack pointer, and of any frame pointer
 *   FRONTEND_PINS             the general registers to keep in host registers, the busiest first
 *   FRONTEND_JUMP_FLAGS       the flags of a block's key that an indirect jump may change
 *   FRONTEND_TRANSLATE        if defined, a function that may translate an instruction itself
 *   FRONTEND_ADDRESS_BITS     if defined, the width of a canonical address in a block that
 *                             frontend_has_wide_addresses
 *   FRONTEND_IS_OURS          if defined, it replaces Unicorn's translator: see below
 *   FRONTEND_FINISH           if defined, a function that may change the ops of a whole block
 *   frontend_open             adjusts the CPU to the chip, and gives the core's view of it
 *   frontend_gen_*_ip         emit a write and a read of the PC, less the segment's base
 *   frontend_selector         a number whose low bits choose a block's slot in a jump table
 *   frontend_gen_selector     emits the same for the block at the PC
 *
 * The others serve the members of struct target_ops that have their names. */
#ifndef CPU_UNICORN_TCG_FRONTEND_H
#define CPU_UNICORN_TCG_FRONTEND_H

/* clang-format off */
#include <qemu/osdep.h>
#include <cpu.h>
#include <exec/exec-all.h>
#include <tcg/tcg-op.h>
#include <uc_priv.h>
/* clang-format on */

#include "cpu/unicorn/target.h"

enum translation {
    LEFT_TO_UNICORN,
    TRANSLATED,
    TRANSLATED_AND_LEFT, /* the ways out of the block have been emitted too */
};

#if defined(TARGET_I386)
#include "cpu/unicorn/tcg/x86.h"
#elif defined(TARGET_AARCH64)
#include "cpu/unicorn/tcg/aarch64.h"
#elif defined(TARGET_ARM)
#include "cpu/unicorn/tcg/arm.h"
#elif defined(TARGET_RISCV)
#include "cpu/unicorn/tcg/riscv.h"
#else
#include "cpu/unicorn/tcg/mips.h"
#endif

#ifndef FRONTEND_IS_OURS
#define frontend_emit_block gen_intermediate_code
#define frontend_read_state cpu_get_tb_cpu_state
#define frontend_fetch_index(env) ((uint32_t)cpu_mmu_index(env, true))
#endif

/* The name that a function has in this target's copy of the code. */
#define PER_TARGET(name) glue(name, UNICORN_ARCH_POSTFIX)

#endif
