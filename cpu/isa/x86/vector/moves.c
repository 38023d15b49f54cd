/* The instructions that move, choose and rearrange elements without changing them. */
#include "cpu/isa/x86/vector/work.h"

/* Element `i` of the result, for the instructions that fill all of it. */
static uint64_t pick(const struct work *work, uint32_t i, uint32_t size)
{
    const union vector *a = &work->a;
    const union vector *b = &work->b;
    uint32_t immediate = work->instruction->immediate;
    uint32_t count = lane_size(work) >> __builtin_ctz(size); /* of a lane's elements */
    uint32_t place = i & (count - 1);                        /* in its lane */
    uint32_t lane = i - place;                               /* the first of those */
    uint32_t two_bits = immediate >> 2 * (i % 4) & 3;
    uint32_t one_bit = immediate >> i % 8 & 1;
    switch (work->instruction->operation) {
    case DUPLICATE_EVEN:
        return element(b, i & ~1U, size);
    case DUPLICATE_ODD:
        return element(b, i | 1, size);
    case UNPACK_LOW:
        return element(i % 2 ? b : a, lane + place / 2, size);
    case UNPACK_HIGH:
        return element(i % 2 ? b : a, lane + (count + place) / 2, size);
    case BLEND:
        return element(one_bit ? b : a, i, size);
    case BLEND_BY_MASK:
        return element(has_sign(&work->c, i, size) ? b : a, i, size);
    case ALIGN:
        place += immediate;
        return place < count       ? b->u8[lane + place]
               : place < 2 * count ? a->u8[lane + place - count]
                                   : 0;
    case BYTES_LEFT:
        return place >= immediate ? b->u8[i - immediate] : 0;
    case BYTES_RIGHT:
        return place + immediate < count ? b->u8[i + immediate] : 0;
    case SHUFFLE:
        return element(place < count / 2 ? a : b, lane + (size == 4 ? two_bits : one_bit), size);
    case SHUFFLE_BYTES:
        return b->i8[i] < 0 ? 0 : a->u8[lane + (b->u8[i] & (count - 1))];
    case PERMUTE_LOW:
        return element(b, place < 4 ? lane + two_bits : i, size);
    case PERMUTE_HIGH:
        return element(b, place < 4 ? i : lane + 4 + two_bits, size);
    case PERMUTE_PAIRS:
        return b->u64[lane + one_bit];
    case PERMUTE_BY_INDEX:
        return size == 4 ? a->u32[lane + b->u32[i] % 4] : a->u64[lane + b->u64[i] / 2 % 2];
    case PERMUTE_ACROSS:
        return b->u64[two_bits];
    case PERMUTE_ACROSS_BY_INDEX:
        return b->u32[a->u32[i] % 8];
    default: /* PERMUTE_LANES */
        immediate >>= 2 * lane;
        return (immediate & 8) ? 0 : ((immediate & 2) ? b : a)->u64[2 * (immediate & 1) + place];
    }
}

static void insert_single(struct work *work)
{
    uint32_t immediate = work->instruction->immediate;
    work->result.u32[immediate >> 4 & 3] =
        work->b.u32[work->instruction->loads ? 0 : immediate >> 6];
    for (uint32_t i = 0; i < 4; i++) {
        work->result.u32[i] = (immediate >> i & 1) ? 0 : work->result.u32[i];
    }
}

static void zero_registers(const struct work *work, uint32_t first_byte)
{
    for (uint32_t i = 0; i < work->instruction->registers; i++) {
        memset(&work->cpu->ymm[i].u8[first_byte], 0, YMM_BYTES - first_byte);
    }
}

void vector_move(struct work *work)
{
    const struct vector_instruction *instruction = work->instruction;
    uint8_t *result = work->result.u8;

    /* The operand in the r/m field says how much is moved, and the immediate where. */
    uint32_t size =
        instruction->result.field == FIELD_RM ? instruction->result.size : instruction->b.size;
    uint32_t offset = instruction->immediate * size & (instruction->width - 1U);
    switch (instruction->operation) {
    case MOVE:
        memcpy(result, work->b.u8, size);
        break;
    case MOVE_HIGH_TO_LOW:
        work->result.u64[0] = work->b.u64[1];
        break;
    case MOVE_LOW_TO_HIGH:
        work->result.u64[1] = work->b.u64[0];
        break;
    case BROADCAST:
        for (uint32_t i = 0; i < instruction->width; i++) {
            result[i] = work->b.u8[i & (size - 1)];
        }
        break;
    case INSERT:
        memcpy(result + offset, work->b.u8, size);
        break;
    case INSERT_SINGLE:
        insert_single(work);
        break;
    case EXTRACT:
        memcpy(result, work->b.u8 + offset, size);
        break;
    case ZERO_UPPER:
        zero_registers(work, XMM_BYTES);
        break;
    case ZERO_ALL:
        zero_registers(work, 0);
        break;
    case END_MMX:
        break;
    default:
        size = element_size(work);
        for (uint32_t i = 0; i * size < instruction->width; i++) {
            set_element(&work->result, i, size, pick(work, i, size));
        }
        break;
    }
}
