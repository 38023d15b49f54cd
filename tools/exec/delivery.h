/* Hands the agent a command, one message at a time. */
#ifndef TOOLS_EXEC_DELIVERY_H
#define TOOLS_EXEC_DELIVERY_H

#include "tools/exec/messages.h"
#include "tools/exec/needs.h"

/* The last two start as 0. */
struct delivery {
    struct luggage *luggage;
    const struct strings *command;
    const struct needs *needs;
    size_t next; /* through the items, the arguments and the variables */
    FILE *file;  /* of the item before, until its END */
};

/* Answers AGENT_NEXT. */
bool delivery_answer(struct delivery *delivery, struct pmusim_exchange *exchange,
                     struct pmusim_error *error);
void delivery_close(struct delivery *delivery);

/* The same for the same data, if it is cut into messages that are full. */
uint64_t hash_of_data(uint64_t hash_so_far, const void *bytes, size_t size);

#endif
