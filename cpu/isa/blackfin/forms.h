/* The instruction set, as tables that the decoder and the disassembler share. Each family has its
 * rows in the file that executes them. */
#ifndef CPU_ISA_BLACKFIN_FORMS_H
#define CPU_ISA_BLACKFIN_FORMS_H

#include "cpu/interpreter/op.h"
#include "cpu/isa/blackfin/registers.h"

enum form_trait {
    IS_SYSTEM = 1U << 0, /* see INTERPRETER_SYSTEM */
    IS_PRIVILEGED = 1U << 1,
    IN_SLOT_1 = 1U << 2, /* it may be the first 16-bit instruction of a bundle */
    IN_SLOT_2 = 1U << 3,
    TWO_RESULTS = 1U << 4,    /* which must go to different registers */
    WRITES_SOURCES = 1U << 5, /* the same */
    ALIGNS_LOADS = 1U << 6,   /* a word that its bundle loads through an I register */
};

struct blackfin;

/* An instruction on its way to becoming ops. */
struct decoding {
    struct blackfin *cpu;
    struct interpreter_instruction *instruction;
    uint32_t word;
    uint32_t fault; /* the exception that it raises in place of running, or 0 */

    /* The registers of its syntax are in a, b and c, in order. Its first constant or address is in
     * `immediate`, and a second in `extra`. With `compute`, `immediate` is the word. */
    struct op op;
    uint8_t register_count;
    bool may_end_loop; /* even if no loop is known to end there */
};

/* A word is a 16-bit instruction, or a 32-bit one with its first half on top. */
struct form {
    uint32_t mask;
    uint32_t match;
    const char *syntax; /* see syntax.h */
    op_handler *run;
    void (*compute)(struct registers *registers, uint32_t word); /* in place of `run` */
    bool (*is_valid)(uint32_t word);                             /* NULL if all that match are */
    void (*refine)(struct decoding *decoding); /* what depends on the operands; may be NULL */
    pmusim_event_set events;
    uint16_t transfer; /* see instructions/transfers.h */
    uint8_t traits;
    uint8_t flow;
    uint8_t latency;
};

/* Each ends with a row of zeros. */
extern const struct form blackfin_arithmetic_forms[];
extern const struct form blackfin_condition_forms[];
extern const struct form blackfin_flow_forms[];
extern const struct form blackfin_host_forms[];
extern const struct form blackfin_loop_forms[];
extern const struct form blackfin_move_forms[];
extern const struct form blackfin_stack_forms[];
extern const struct form blackfin_system_forms[];
extern const struct form blackfin_transfer_forms[];

extern const struct form blackfin_accumulator_forms[];
extern const struct form blackfin_alu_forms[];
extern const struct form blackfin_field_forms[];
extern const struct form blackfin_multiply_forms[];
extern const struct form blackfin_shift_forms[];
extern const struct form blackfin_video_forms[];

/* In bytes, from an instruction's first half. A bundle has 8. */
static inline uint32_t blackfin_length(uint16_t first)
{
    if (first < 0xc000 || (first & 0xfe00) == 0xf800) {
        return 2;
    }
    return (first & 0xe800) == 0xc800 ? 8 : 4;
}

static inline uint32_t blackfin_first_word(const uint16_t *halves)
{
    return blackfin_length(halves[0]) == 2 ? halves[0] : join_halves(halves[0], halves[1]);
}

/* NULL if the word is no instruction. */
const struct form *blackfin_find_form(uint32_t word);

/* Sets the handler and the operands of `decoding->op`. */
void blackfin_take_operands(struct decoding *decoding, const struct form *form, uint32_t pc);

#endif
