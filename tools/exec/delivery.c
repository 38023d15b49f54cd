#include "tools/exec/delivery.h"

#include <errno.h>
#include <xxhash.h>

uint64_t hash_of_data(uint64_t hash_so_far, const void *bytes, size_t size)
{
    return XXH3_64bits_withSeed(bytes, size, hash_so_far);
}

static bool answer_with_texts(struct pmusim_exchange *exchange, enum agent_kind kind,
                              uint32_t number, const char *first, const char *second,
                              struct pmusim_error *error)
{
    int length =
        snprintf((char *)answer_bytes(exchange), AGENT_MAX_BYTES, "%s%c%s", first, '\0', second);
    if (length >= AGENT_MAX_BYTES) {
        return pmusim_fail(error, "'%.40s...' is too long for an argument", first);
    }
    answer_with(exchange, kind, number, (size_t)length + 1);
    return true;
}

static bool answer_with_data(struct delivery *delivery, struct pmusim_exchange *exchange,
                             struct pmusim_error *error)
{
    struct item *item = delivery->luggage->items[delivery->next - 1];
    size_t size = fread(answer_bytes(exchange), 1, AGENT_MAX_BYTES, delivery->file);
    if (ferror(delivery->file)) {
        return pmusim_fail(error, "%s: cannot read: %s", item->source, strerror(errno));
    }
    answer_with(exchange, size != 0 ? AGENT_DATA : AGENT_END, 0, size);
    if (size != 0) {
        item->hash = hash_of_data(item->hash, answer_bytes(exchange), size);
    } else {
        delivery_close(delivery);
    }
    return true;
}

bool delivery_answer(struct delivery *delivery, struct pmusim_exchange *exchange,
                     struct pmusim_error *error)
{
    if (delivery->file != NULL) {
        return answer_with_data(delivery, exchange, error);
    }
    size_t index = delivery->next++;
    if (index < delivery->luggage->count) {
        const struct item *item = delivery->luggage->items[index];
        if (item->kind == AGENT_FILE && (delivery->file = fopen(item->source, "re")) == NULL) {
            return pmusim_fail(error, "%s: cannot open: %s", item->source, strerror(errno));
        }
        return answer_with_texts(exchange, item->kind, item->permissions, item->path,
                                 item->kind == AGENT_LINK ? item->source : "", error);
    }
    index -= delivery->luggage->count;
    if (index < delivery->command->count) {
        return answer_with_texts(exchange, AGENT_ARGUMENT, 0, delivery->command->items[index], "",
                                 error);
    }
    index -= delivery->command->count;
    if (index < delivery->needs->variables.count) {
        return answer_with_texts(exchange, AGENT_VARIABLE, 0,
                                 delivery->needs->variables.items[index], "", error);
    }
    return answer_with_texts(exchange, AGENT_RUN, 0, delivery->luggage->guest_directory,
                             delivery->needs->program, error);
}

void delivery_close(struct delivery *delivery)
{
    if (delivery->file != NULL) {
        fclose(delivery->file);
        delivery->file = NULL;
    }
}
