/* The host's end of the channel that pmusim-claims.h describes. */
#ifndef TOOLS_ANALYSIS_VERIFY_MESSAGE_H
#define TOOLS_ANALYSIS_VERIFY_MESSAGE_H

#include "tools/analysis/verify/findings.h"

struct message {
    uint32_t type;
    uint32_t expect;
    uint32_t pointer_size;
    uint64_t arguments[PMUSIM_MESSAGE_ARGUMENTS];
};

/* An array of the guest's pointer-sized words. */
struct guest_words {
    struct pmusim *machine;
    uint64_t address;
    uint32_t word_size;
    uint32_t count;
};

/* Reads a number of `size` bytes, in the guest's byte order. */
uint64_t guest_number(const struct pmusim *machine, const void *word, uint32_t size);

/* Reads the message at the physical address where PMUSIM_BELL was stored. False if there is none.
 */
bool message_read(struct pmusim *machine, uint64_t address, struct message *message);

/* Whether all of the words are in RAM that the guest has mapped. */
bool guest_words_are_readable(const struct guest_words *words);

/* Reads one of the words as an address of code; see pmusim_code_address. */
uint64_t guest_word(const struct guest_words *words, uint32_t index);

#endif
