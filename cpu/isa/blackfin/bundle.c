/* Bundles: a 32-bit instruction and two 16-bit ones, which all see the registers as they were.
 *
 * The 16-bit slots run first, since only they can fault. Their results wait in spare registers
 * until the 32-bit instruction has run, unless nothing could tell the difference. */
#include "cpu/isa/blackfin/cpu.h"
#include "cpu/isa/blackfin/instructions/transfers.h"

enum { SLOTS = 2 };

/* What a slot writes. SPARE_UNUSED stands for nothing. */
struct slot {
    struct op op;
    bool is_empty;
    bool stores;
    uint8_t data;
    uint8_t pointer;
    uint32_t data_mask;
};

static void merge(uint32_t *word, uint32_t value, uint32_t mask)
{
    *word ^= (*word ^ value) & mask;
}

static uint64_t commit(struct interpreter *interpreter, const struct op *op)
{
    uint32_t *file = file_of(interpreter);
    merge(&file[op->a], file[SPARE_DATA], op->immediate);
    merge(&file[op->b], file[SPARE_DATA + 1], op->extra);
    file[op->c] = file[SPARE_POINTER];
    file[op->d] = file[SPARE_POINTER + 1];
    return op_next(interpreter, op);
}

static struct slot decode_slot(struct decoding *lead, uint16_t word, uint32_t index, uint32_t flags)
{
    struct slot slot = {.is_empty = word == 0, .data = SPARE_UNUSED, .pointer = SPARE_UNUSED};
    if (slot.is_empty) {
        return slot;
    }
    const struct form *form = blackfin_find_form(word);
    if (form == NULL || (form->traits & (uint32_t)IN_SLOT_1 << index) == 0) {
        lead->fault = EXCEPTION_COMBINATION;
        return slot;
    }
    struct decoding decoding = {.cpu = lead->cpu, .instruction = lead->instruction, .word = word};
    blackfin_take_operands(&decoding, form, 0);
    if (form->transfer == 0) {
        form->refine(&decoding);
        slot.pointer = decoding.op.d;
    } else {
        blackfin_prepare_transfer(&decoding, form->transfer | flags);
        slot.stores = transfer_stores(form->transfer);
        slot.data = slot.stores ? SPARE_UNUSED : decoding.op.a;
        slot.data_mask = slot.stores ? 0 : transfer_mask(form->transfer);
        slot.pointer = decoding.op.d;
    }
    lead->fault |= decoding.fault;
    slot.op = decoding.op;
    return slot;
}

/* Whether the 32-bit instruction might use a register that the slot writes. A multiplier may write
 * the register after the one that it names. */
static bool might_clash(const struct form *form, uint32_t word, const struct slot *slot)
{
    uint32_t named = 1U << bits(word, 0, 3) | 1U << bits(word, 3, 3) | 3U << bits(word, 6, 3) |
                     1U << bits(word, 9, 3) | 1U << BLACKFIN_P0;
    return (form->traits & ALIGNS_LOADS) != 0 || slot->pointer == BLACKFIN_P0 ||
           (slot->data < BLACKFIN_I0 && bit(named, slot->data));
}

void blackfin_emit_bundle(struct decoding *lead, const struct form *form, const uint16_t words[2],
                          struct interpreter_decoded *decoded)
{
    uint32_t flags = (form->traits & ALIGNS_LOADS) != 0 ? TRANSFER_ALIGNS : 0;
    struct slot slots[SLOTS] = {decode_slot(lead, words[0], 0, flags),
                                decode_slot(lead, words[1], 1, flags | TRANSFER_DAG_1)};
    if (slots[0].stores && slots[1].stores) {
        lead->fault = EXCEPTION_COMBINATION;
    }
    if (lead->fault != 0) {
        return;
    }
    bool waits = (!slots[0].is_empty && !slots[1].is_empty) ||
                 might_clash(form, lead->word, &slots[slots[0].is_empty]);
    for (uint32_t i = 0; i < SLOTS; i++) {
        struct op op = slots[i].op;
        if (waits) {
            op.a = slots[i].data == SPARE_UNUSED ? op.a : (uint8_t)(SPARE_DATA + i);
            op.d = (uint8_t)(SPARE_POINTER + i);
        }
        if (!slots[i].is_empty) {
            interpreter_emit(decoded, op);
        }
    }
    interpreter_emit(decoded, lead->op);
    if (waits) {
        interpreter_emit(decoded, (struct op){.run = commit,
                                              .immediate = slots[0].data_mask,
                                              .extra = slots[1].data_mask,
                                              .a = slots[0].data,
                                              .b = slots[1].data,
                                              .c = slots[0].pointer,
                                              .d = slots[1].pointer});
    }
}
