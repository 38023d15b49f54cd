#include "tools/exec/upload.h"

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

static bool answer_with_data(struct upload *upload, struct pmusim_exchange *exchange,
                             struct pmusim_error *error)
{
    struct file_entry *entry = upload->files->entries[upload->next - 1];
    size_t size = fread(answer_bytes(exchange), 1, AGENT_MAX_BYTES, upload->file);
    if (ferror(upload->file)) {
        return pmusim_fail(error, "%s: cannot read: %s", entry->source, strerror(errno));
    }
    answer_with(exchange, size != 0 ? AGENT_DATA : AGENT_END, 0, size);
    if (size != 0) {
        entry->hash = hash_of_data(entry->hash, answer_bytes(exchange), size);
    } else {
        upload_close(upload);
    }
    return true;
}

bool upload_answer(struct upload *upload, struct pmusim_exchange *exchange,
                   struct pmusim_error *error)
{
    if (upload->file != NULL) {
        return answer_with_data(upload, exchange, error);
    }
    size_t index = upload->next++;
    if (index < upload->files->count) {
        const struct file_entry *entry = upload->files->entries[index];
        if (entry->kind == AGENT_FILE && (upload->file = fopen(entry->source, "re")) == NULL) {
            return pmusim_fail(error, "%s: cannot open: %s", entry->source, strerror(errno));
        }
        return answer_with_texts(exchange, entry->kind, entry->permissions, entry->path,
                                 entry->kind == AGENT_LINK ? entry->source : "", error);
    }
    index -= upload->files->count;
    if (index < upload->command->count) {
        return answer_with_texts(exchange, AGENT_ARGUMENT, 0, upload->command->items[index], "",
                                 error);
    }
    index -= upload->command->count;
    if (index < upload->dependencies->variables.count) {
        return answer_with_texts(exchange, AGENT_VARIABLE, 0,
                                 upload->dependencies->variables.items[index], "", error);
    }
    return answer_with_texts(exchange, AGENT_RUN, 0, upload->files->guest_directory,
                             upload->dependencies->program, error);
}

void upload_close(struct upload *upload)
{
    if (upload->file != NULL) {
        fclose(upload->file);
        upload->file = NULL;
    }
}
