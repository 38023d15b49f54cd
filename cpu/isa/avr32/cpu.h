/* The state of an AVR32 core, and what its parts ask of each other. */
#ifndef CPU_ISA_AVR32_CPU_H
#define CPU_ISA_AVR32_CPU_H

#include "cpu/interpreter/interpreter.h"
#include "cpu/isa/avr32/avr32.h"
#include "cpu/isa/avr32/encoding/isa.h"

/* Places in the register file that are the simulator's own. AVR32_PC holds the PC only for an
 * instruction that names it. */
enum { ZERO = 16, SINK, FILE_SIZE };

enum { R12 = 12 };

/* The condition that is always true. */
enum { ALWAYS = 15 };

enum mode { MODE_APPLICATION, MODE_SUPERVISOR, MODE_INT0, MODE_INT3 = 5, MODE_EXCEPTION };

enum {
    SR_C = 1 << 0,
    SR_Z = 1 << 1,
    SR_N = 1 << 2,
    SR_V = 1 << 3,
    SR_Q = 1 << 4,
    SR_L = 1 << 5,
    SR_R = 1 << 15,
    SR_GM = 1 << 16,
    SR_I0M = 1 << 17,
    SR_EM = 1 << 21,
    SR_MODE_SHIFT = 22,
    SR_J = 1 << 28,
};

/* By their offsets in words. RSR and RAR are followed by one for each privileged mode. */
enum system_register {
    SR,
    EVBA,
    ACBA,
    CPUCR,
    ECR,
    RSR = ECR,
    RAR = 0x30 / 4,
    LAST_JAVA_REGISTER = 0x80 / 4,
    CONFIG0 = 0x100 / 4,
    CONFIG1,
    COUNT,
    COMPARE,
    TLBEHI,
    TLBELO,
    PTBR,
    TLBEAR,
    MMUCR,
    TLBARLO,
    TLBARHI,
    PCCNT,
    PCCR = PCCNT + 3,
    BEAR,
    SYSTEM_REGISTER_COUNT,
};

/* By their handlers' offsets from EVBA. */
enum event {
    EVENT_UNRECOVERABLE = 0x00,
    EVENT_MULTIPLE_HIT = 0x04,
    EVENT_FETCH_ADDRESS = 0x14,
    EVENT_FETCH_PROTECTION = 0x18,
    EVENT_ILLEGAL_OPCODE = 0x20,
    EVENT_UNIMPLEMENTED = 0x24,
    EVENT_PRIVILEGE = 0x28,
    EVENT_NO_COPROCESSOR = 0x30,
    EVENT_READ_ADDRESS = 0x34,
    EVENT_WRITE_ADDRESS = 0x38,
    EVENT_READ_PROTECTION = 0x3c,
    EVENT_WRITE_PROTECTION = 0x40,
    EVENT_CLEAN_PAGE = 0x44,
    EVENT_FETCH_MISS = 0x50,
    EVENT_READ_MISS = 0x60,
    EVENT_WRITE_MISS = 0x70,
    EVENT_SCALL = 0x100,
};

enum { TLB_ENTRIES = 32, BANKED_FIRST = 8, BANKED_COUNT = 7 };

struct avr32_state {
    uint32_t file[FILE_SIZE];

    /* Four of SR's flags, kept so that instructions set them with plain stores. */
    int64_t result; /* Z if the low word is zero, N if it is negative */
    bool carry;
    bool overflow;

    bool is_asleep;
    uint32_t other_sp; /* that of application mode or of the rest, whichever is not in use */
    uint32_t bank[BANKED_COUNT]; /* r8 to lr, of INT3 or of the rest; sp's place is unused */
    uint32_t system[SYSTEM_REGISTER_COUNT];
    struct tlb_entry {
        uint32_t high, low;
    } tlb[TLB_ENTRIES];
};

enum { RECENT_WORDS = 1024 };

struct avr32 {
    struct interpreter interpreter;
    struct avr32_state state;

    /* Why the current instruction was given up. */
    enum event fault;
    uint32_t fault_address;

    /* Matching a word against the table is slow, and the step engine decodes all the time. */
    struct recent_word {
        uint32_t word;
        struct avr32_instruction instruction;
    } recent[RECENT_WORDS];
};

static inline struct avr32 *avr32_of(struct interpreter *interpreter)
{
    return (struct avr32 *)interpreter;
}

static inline struct avr32_state *state_of(struct interpreter *interpreter)
{
    return &avr32_of(interpreter)->state;
}

static inline enum mode mode_of(const struct avr32_state *state)
{
    return (enum mode)(state->system[SR] >> SR_MODE_SHIFT & 7);
}

static inline bool is_zero(const struct avr32_state *state)
{
    return (uint32_t)state->result == 0;
}

static inline void set_zn(struct avr32_state *state, bool zero, bool negative)
{
    state->result = (int64_t)((uint64_t)negative << 63 | !zero);
}

/* Each sets the flags in its name from a result, and returns that. */

static inline uint32_t flag_nz(struct avr32_state *state, uint32_t result)
{
    state->result = (int32_t)result;
    return result;
}

static inline uint32_t flag_z(struct avr32_state *state, uint32_t result)
{
    set_zn(state, result == 0, state->result < 0);
    return result;
}

static inline uint32_t flag_sum(struct avr32_state *state, uint32_t x, uint32_t y)
{
    int32_t result = 0;
    state->overflow = __builtin_add_overflow((int32_t)x, (int32_t)y, &result);
    state->carry = (uint32_t)result < x;
    return flag_nz(state, (uint32_t)result);
}

static inline uint32_t flag_difference(struct avr32_state *state, uint32_t x, uint32_t y)
{
    int32_t result = 0;
    state->overflow = __builtin_sub_overflow((int32_t)x, (int32_t)y, &result);
    state->carry = x < y;
    return flag_nz(state, (uint32_t)result);
}

/* What a return does. */
static inline void test_r12(struct avr32_state *state)
{
    flag_nz(state, state->file[R12]);
    state->carry = state->overflow = false;
}

/* The outcomes of a condition, with a bit for each value of SR's low five bits. */
uint32_t avr32_outcomes(uint32_t condition);

static inline bool condition_holds(const struct avr32_state *state, uint32_t outcomes)
{
    uint32_t flags = (uint32_t)state->carry | (uint32_t)is_zero(state) << 1 |
                     (uint32_t)(state->result < 0) << 2 | (uint32_t)state->overflow << 3;
    return outcomes >> (flags | (state->system[SR] & SR_Q)) & 1;
}

static inline uint64_t raise_event(struct interpreter *interpreter, const struct op *op,
                                   enum event event)
{
    avr32_of(interpreter)->fault = event;
    return op_abandon(op);
}

/* An instruction on its way to becoming ops.
 *
 * In `op`, a is the destination or the register that is stored, b the first source or the pointer,
 * and the second source or the offset is (c << d) + immediate, where c may be ZERO. */
struct decoding {
    const struct avr32_instruction *instruction;
    enum avr32_operation operation;
    struct interpreter_instruction *summary;
    struct op op;
    uint32_t pc;
    uint32_t written; /* a bit for each register that the op may write */
    bool is_privileged;
};

static inline uint32_t operand(const struct decoding *decoding, char letter)
{
    return (uint32_t)avr32_get(decoding->instruction, letter);
}

static inline uint32_t second_source(const struct avr32_state *state, const struct op *op)
{
    return (state->file[op->c] << op->d) + op->immediate;
}

/* A conditional jump to `immediate`, by the outcomes in `extra`. Its size is in a. */
__attribute__((visibility("hidden"))) op_handler avr32_branch;

static inline uint64_t take_branch(struct interpreter *interpreter, const struct op *op)
{
    if (condition_holds(state_of(interpreter), op->extra)) {
        return op->immediate;
    }
    interpreter_note_untaken(interpreter);
    return op->pc + op->a;
}

/* Copies c, or loads `immediate`. */
__attribute__((visibility("hidden"))) op_handler avr32_move;

/* As op_next. An indirect call costs the host more than a move or a branch, so those are done here.
 */
static inline uint64_t go_on(struct interpreter *interpreter, const struct op *op)
{
    uint32_t *file = state_of(interpreter)->file;
    for (op++; op->run == avr32_move; op++) {
        file[op->a] = file[op->c] + op->immediate;
    }
    return op->run == avr32_branch ? take_branch(interpreter, op) : op->run(interpreter, op);
}

/* Defines a handler that computes `expression` of x and y, with `state` at hand. */
#define COMPUTE(name, expression)                                              \
    static uint64_t name(struct interpreter *interpreter, const struct op *op) \
    {                                                                          \
        struct avr32_state *state = state_of(interpreter);                     \
        uint32_t x = state->file[op->b];                                       \
        uint32_t y = second_source(state, op);                                 \
        (void)x, (void)y;                                                      \
        state->file[op->a] = (uint32_t)(expression);                           \
        return go_on(interpreter, op);                                         \
    }

/* Each family completes `decoding` for the operations that are its own, by setting `op.run`. */
void avr32_decode_arithmetic(struct decoding *decoding);
void avr32_decode_bits(struct decoding *decoding);
void avr32_decode_dsp(struct decoding *decoding);
void avr32_decode_transfer(struct decoding *decoding);
void avr32_decode_flow(struct decoding *decoding);
void avr32_decode_system(struct decoding *decoding);

/* decode.c */
void avr32_make_ops(struct interpreter *interpreter, uint32_t pc, const uint8_t *bytes,
                    struct interpreter_decoded *decoded);
void avr32_decode_fault(struct decoding *decoding, enum event event);

/* events.c */
uint32_t avr32_status(const struct avr32_state *state);
void avr32_set_status(struct avr32 *cpu, uint32_t status);
uint32_t *avr32_application_register(struct avr32_state *state, uint32_t number);
uint32_t avr32_enter_scall(struct avr32 *cpu, uint32_t return_pc);
void avr32_take_interrupt(struct avr32 *cpu, uint32_t level);
bool avr32_take_exception(struct avr32 *cpu); /* false if the guest has crashed */

/* mmu.c */
bool avr32_translate(struct interpreter *interpreter, uint32_t address,
                     enum interpreter_access access, struct interpreter_mapping *mapping);
bool avr32_allows_misaligned(struct interpreter *interpreter, uint32_t address, uint32_t size,
                             enum interpreter_access access);
void avr32_write_mmucr(struct avr32 *cpu, uint32_t value);
void avr32_use_tlb(struct avr32 *cpu, enum avr32_operation operation);

#endif
