/* What a guest can ask of the simulator, by the GNU simulator's conventions: its debug
 * instructions, and the calls of libgloss. No call reaches a host file. */
#include "cpu/isa/blackfin/cpu.h"

#include <inttypes.h>

enum { EXIT_ABORTED = 1, EXIT_ASSERTION_FAILED = 2 };

static void ask_host(struct interpreter *interpreter, uint32_t request, uint32_t value)
{
    const struct pmusim_bus *bus = interpreter->wiring.bus;
    bus->write(bus->context, PMUSIM_SPACE_HOST, request, sizeof value, value);
    interpreter->needs_core = true;
}

static void print(struct interpreter *interpreter, const char *text)
{
    for (; *text != '\0'; text++) {
        ask_host(interpreter, PMUSIM_HOST_OUTPUT, (uint8_t)*text);
    }
}

SIMPLE_HANDLER(halt, ask_host(interpreter, PMUSIM_HOST_EXIT, 0))
SIMPLE_HANDLER(abort_guest, ask_host(interpreter, PMUSIM_HOST_EXIT, EXIT_ABORTED))
SIMPLE_HANDLER(put_register, ask_host(interpreter, PMUSIM_HOST_OUTPUT, file[op->a]))
SIMPLE_HANDLER(put_constant, ask_host(interpreter, PMUSIM_HOST_OUTPUT, op->immediate))

static uint64_t show_register(struct interpreter *interpreter, const struct op *op)
{
    char text[64];
    snprintf(text, sizeof text, "DBG : %s = 0x%08" PRIx32 "\n", blackfin_register_name(op->a),
             blackfin_read(cpu_of(interpreter), op->a));
    print(interpreter, text);
    return op_next(interpreter, op);
}

static uint64_t show_accumulator(struct interpreter *interpreter, const struct op *op)
{
    char text[64];
    snprintf(text, sizeof text, "DBG : A%" PRIu32 " = %#" PRIx64 "\n", op->immediate,
             unsigned_accumulator(registers_of(interpreter), op->immediate));
    print(interpreter, text);
    return op_next(interpreter, op);
}

static uint64_t assert_half(struct interpreter *interpreter, const struct op *op, bool high)
{
    uint32_t actual = (uint16_t)half_of(blackfin_read(cpu_of(interpreter), op->a), high);
    if (actual != op->immediate) {
        if (!interpreter->is_exact) {
            return op_abandon(op);
        }
        char text[96];
        snprintf(text, sizeof text,
                 "FAIL at %#" PRIx32 ": DBGA (%s.%c, 0x%04" PRIx32 "); actual value %#" PRIx32 "\n",
                 op->pc, blackfin_register_name(op->a), high ? 'H' : 'L', op->immediate, actual);
        print(interpreter, text);
        ask_host(interpreter, PMUSIM_HOST_EXIT, EXIT_ASSERTION_FAILED);
    }
    return op_next(interpreter, op);
}

static uint64_t assert_low(struct interpreter *interpreter, const struct op *op)
{
    return assert_half(interpreter, op, false);
}

static uint64_t assert_high(struct interpreter *interpreter, const struct op *op)
{
    return assert_half(interpreter, op, true);
}

static bool names_register(uint32_t word)
{
    return blackfin_register_name(bits(word, word > UINT16_MAX ? 16 : 0, 6)) != NULL;
}

const struct form blackfin_host_forms[] = {
    {0xffc0, 0xf800, "DBG {A0:6}", show_register, .is_valid = names_register, .traits = IS_SYSTEM},
    {0xfff8, 0xf880, "OUTC {R0}", put_register, .traits = IS_SYSTEM},
    {0xffc6, 0xf8c0, "DBG A{u0}", show_accumulator, .traits = IS_SYSTEM},
    {0xffc7, 0xf8c3, "ABORT", abort_guest, .traits = IS_SYSTEM},
    {0xffc7, 0xf8c4, "HLT", halt, .traits = IS_SYSTEM},
    {0xff00, 0xf900, "OUTC {u0:8}", put_constant, .traits = IS_SYSTEM},
    {0xffc00000, 0xf0000000, "DBGA ({A16:6}.L, {u0:16})", assert_low, .is_valid = names_register},
    {0xffc00000, 0xf0400000, "DBGA ({A16:6}.H, {u0:16})", assert_high, .is_valid = names_register},
    {0xffc00000, 0xf0800000, "DBGAL ({A16:6}, {u0:16})", assert_low, .is_valid = names_register},
    {0xffc00000, 0xf0c00000, "DBGAH ({A16:6}, {u0:16})", assert_high, .is_valid = names_register},
    {0},
};

enum { SYS_EXIT = 1, SYS_CLOSE = 3, SYS_WRITE = 5, SYS_GETPID = 8, SYS_ARGC = 22 };

/* Newlib's numbers. */
enum { GUEST_EBADF = 9, GUEST_EFAULT = 14, GUEST_ENOSYS = 88 };

/* These return the result, or an error negated. */

static int64_t write_file(struct interpreter *interpreter, uint32_t file, uint32_t address,
                          uint32_t size)
{
    const uint8_t *bytes = pmusim_ram_at(&interpreter->wiring.bus->ram, address, size);
    if (file != 1 && file != 2) {
        return -GUEST_EBADF;
    }
    if (bytes == NULL) {
        return -GUEST_EFAULT;
    }
    for (uint32_t i = 0; i < size; i++) {
        ask_host(interpreter, PMUSIM_HOST_OUTPUT, bytes[i]);
    }
    return size;
}

static int64_t serve(struct interpreter *interpreter, uint32_t call, uint32_t block)
{
    uint32_t arguments[3] = {0};
    size_t count = call == SYS_WRITE ? 3 : call == SYS_EXIT || call == SYS_CLOSE;
    if (!interpreter_read_virtual(&interpreter->core, block, arguments,
                                  count * sizeof *arguments)) {
        return -GUEST_EFAULT;
    }
    switch (call) {
    case SYS_EXIT:
        ask_host(interpreter, PMUSIM_HOST_EXIT, arguments[0]);
        return 0;
    case SYS_CLOSE:
        return arguments[0] <= 2 ? 0 : -GUEST_EBADF;
    case SYS_WRITE:
        return write_file(interpreter, arguments[0], arguments[1], arguments[2]);
    case SYS_GETPID:
        return 1;
    case SYS_ARGC:
        return 0;
    default:
        pmusim_warn(interpreter->wiring.log, PMUSIM_WARNING_UNMODELLED,
                    "libgloss call %" PRIu32 " is not provided, and fails with ENOSYS", call);
        return -GUEST_ENOSYS;
    }
}

/* P0 is the call, and R0 points to its arguments. R0 gets the result, and R2 the error. */
void blackfin_call_libgloss(struct blackfin *cpu)
{
    uint32_t *file = cpu->state.registers.file;
    int64_t result = serve(&cpu->interpreter, file[BLACKFIN_P0], file[BLACKFIN_R0]);
    file[BLACKFIN_R0] = result < 0 ? UINT32_MAX : (uint32_t)result;
    file[BLACKFIN_R0 + 1] = 0;
    file[BLACKFIN_R0 + 2] = result < 0 ? (uint32_t)-result : 0;
}
