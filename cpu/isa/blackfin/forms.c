#include "cpu/isa/blackfin/cpu.h"
#include "cpu/isa/blackfin/syntax.h"

#include <string.h>

/* The bounds only shorten the search. */
static const struct family {
    const struct form *forms;
    uint32_t lowest;
    uint32_t highest;
} families[] = {
    {blackfin_arithmetic_forms, 0x4000, 0x6fff},
    {blackfin_transfer_forms, 0x8000, 0xbfff},
    {blackfin_transfer_forms, 0xe4000000, 0xe7ffffff},
    {blackfin_multiply_forms, 0xc0000000, 0xcbffffff},
    {blackfin_shift_forms, 0xc6000000, 0xceffffff},
    {blackfin_field_forms, 0xc6000000, 0xceffffff},
    {blackfin_alu_forms, 0xc4000000, 0xccffffff},
    {blackfin_accumulator_forms, 0xc4000000, 0xccffffff},
    {blackfin_video_forms, 0xc0000000, 0xccffffff},
    {blackfin_move_forms, 0, 0xe1ffffff},
    {blackfin_condition_forms, 0x0200, 0x4fff},
    {blackfin_flow_forms, 0, 0xe3ffffff},
    {blackfin_stack_forms, 0, 0xe801ffff},
    {blackfin_loop_forms, 0xe0800000, 0xe0ffffff},
    {blackfin_system_forms, 0, 0x02ff},
    {blackfin_host_forms, 0xf800, UINT32_MAX},
};

const struct form *blackfin_find_form(uint32_t word)
{
    uint32_t implied = word <= UINT16_MAX ? 0 : 0xc0000000; /* no 16-bit row has these */
    for (size_t i = 0; i < sizeof families / sizeof families[0]; i++) {
        if (word < families[i].lowest || word > families[i].highest) {
            continue;
        }
        for (const struct form *form = families[i].forms; form->syntax != NULL; form++) {
            if (((word & form->mask) | implied) == form->match &&
                (form->is_valid == NULL || form->is_valid(word))) {
                return form;
            }
        }
    }
    return NULL;
}

typedef void computation(struct registers *registers, uint32_t word);

/* The function takes the place of the operands from `extra` on. */
static uint64_t compute(struct interpreter *interpreter, const struct op *op)
{
    computation *function = NULL;
    memcpy(&function, (const char *)op + offsetof(struct op, extra), sizeof function);
    function(registers_of(interpreter), op->immediate);
    return op_next(interpreter, op);
}

void blackfin_take_operands(struct decoding *decoding, const struct form *form, uint32_t pc)
{
    struct op *op = &decoding->op;
    if (form->compute != NULL) {
        *op = (struct op){.run = compute, .immediate = decoding->word};
        memcpy((char *)op + offsetof(struct op, extra), &form->compute, sizeof form->compute);
        return;
    }
    uint8_t registers[4] = {0};
    uint32_t constants[2] = {0};
    uint32_t constant_count = 0;
    for (const char *text = strchr(form->syntax, '{'); text != NULL; text = strchr(text, '{')) {
        struct placeholder placeholder = blackfin_placeholder(text, decoding->word, pc);
        if (placeholder.type == PLACEHOLDER_REGISTER) {
            registers[decoding->register_count++] = (uint8_t)placeholder.value;
        } else if (placeholder.type != PLACEHOLDER_TEXT) {
            constants[constant_count++] = placeholder.value;
        }
        text = placeholder.end;
    }
    *op = (struct op){.run = form->run,
                      .pc = pc,
                      .immediate = constants[0],
                      .extra = constants[1],
                      .a = registers[0],
                      .b = registers[1],
                      .c = registers[2]};
}
