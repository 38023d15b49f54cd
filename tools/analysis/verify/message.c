#include "tools/analysis/verify/message.h"

#include <assert.h>

static_assert(sizeof(struct pmusim_message) == 64, "the size is also the alignment");

/* A virtual address and its physical one agree in at least these bits, on every machine. */
enum { SMALLEST_PAGE = 1024 };

uint64_t guest_number(const struct pmusim *machine, const void *word, uint32_t size)
{
    const uint8_t *bytes = word;
    bool big_endian = pmusim_is_big_endian(machine);
    uint64_t value = 0;
    for (uint32_t i = 0; i < size; i++) {
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    }
    return value;
}

static uint32_t decode_field(const struct pmusim *machine, const uint32_t *field)
{
    return (uint32_t)guest_number(machine, field, sizeof *field);
}

bool message_read(struct pmusim *machine, uint64_t address, struct message *message)
{
    struct pmusim_message raw;
    if (address % sizeof raw != 0 || !pmusim_read_physical(machine, address, &raw, sizeof raw) ||
        decode_field(machine, &raw.key) != PMUSIM_KEY ||
        (~decode_field(machine, &raw.address) ^ address) % SMALLEST_PAGE != 0) {
        return false;
    }
    message->type = decode_field(machine, &raw.type);
    message->expect = decode_field(machine, &raw.expect);
    message->pointer_size = decode_field(machine, &raw.pointer_size);
    for (uint32_t i = 0; i < PMUSIM_MESSAGE_ARGUMENTS; i++) {
        message->arguments[i] = decode_field(machine, &raw.arguments[i][0]) |
                                (uint64_t)decode_field(machine, &raw.arguments[i][1]) << 32;
    }
    return true;
}

static bool read_word(const struct guest_words *words, uint32_t index, uint64_t *raw)
{
    return pmusim_read_virtual(words->machine, words->address + (uint64_t)index * words->word_size,
                               raw, words->word_size);
}

bool guest_words_are_readable(const struct guest_words *words)
{
    uint64_t raw = 0;
    for (uint32_t i = 0; i < words->count; i++) {
        if (!read_word(words, i, &raw)) {
            return false;
        }
    }
    return true;
}

uint64_t guest_word(const struct guest_words *words, uint32_t index)
{
    uint64_t raw = 0;
    read_word(words, index, &raw);
    return pmusim_code_address(words->machine,
                               guest_number(words->machine, &raw, words->word_size));
}
