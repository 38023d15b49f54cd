/* Translates a block: Unicorn emits the ops of its instructions, and this file those around them.
 */
#ifndef CPU_UNICORN_TCG_EMIT_H
#define CPU_UNICORN_TCG_EMIT_H

#include "cpu/unicorn/tcg/buffer.h"
#include "cpu/unicorn/tcg/observe.h"

enum { MAX_EDGES = 4 };

struct emitter {
    struct uc_runtime runtime; /* first, since Unicorn hands it to every callback */
    struct buffer buffer;
    struct observation observation;
#ifdef FRONTEND_EMITTER_STATE
    FRONTEND_EMITTER_STATE frontend; /* which frontend_open_emitter sets up */
#endif

    /* Of the block being translated. */
    const uint8_t *bytes;
    uint32_t count;    /* of the instructions begun */
    bool disagrees;    /* one of them is not where the decoder has it */
    bool notes_itself; /* `last_block` has been set */
    TCGLabel *step;    /* or NULL */
    TCGLabel *stray;   /* or NULL; for a branch to an address that is not canonical */
    struct edge edges[MAX_EDGES];
    uint32_t edge_count;
    struct {
        TCGLabel *label;
        uint64_t pc;
    } stubs[2]; /* of its links */
    uint32_t link_count;
};

#define emit_open PER_TARGET(emit_open)
#define emit_step_label PER_TARGET(emit_step_label)
#define emit_access PER_TARGET(emit_access)
#define emit_block PER_TARGET(emit_block)

/* Sets the callbacks with which Unicorn translates. */
void emit_open(struct emitter *self);

/* The current instruction makes an access that is no op of TCG's. Returns true if the address is
 * likely to be on the stack. */
bool emit_access(struct emitter *self, TCGv address, uint32_t size, bool is_store);

/* As `translate` in struct target_ops. */
uint32_t emit_block(struct emitter *self, struct block *block, const uint8_t *bytes, bool is_far);

/* Where to branch in order to have the current instruction stepped, before it has done anything. */
TCGLabel *emit_step_label(struct emitter *self);

#endif
