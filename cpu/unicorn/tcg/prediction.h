/* Emits what predictor_is_wrong does for a block's branch. It has no branch that depends on the
 * outcome, since the host would mispredict that as often as the guest's. */
#ifndef CPU_UNICORN_TCG_PREDICTION_H
#define CPU_UNICORN_TCG_PREDICTION_H

#include "cpu/unicorn/tcg/edge.h"

#define prediction_is_inline PER_TARGET(prediction_is_inline)
#define prediction_emit PER_TARGET(prediction_emit)
#define prediction_expect_steady PER_TARGET(prediction_expect_steady)

/* Whether the two functions below can serve this branch on this chip. */
bool prediction_is_inline(const struct observation *self);

/* Emits the training, and returns a temp that is 1 for a mistake and otherwise 0; or NULL if the
 * branch cannot be mispredicted. If another branch has taken its entry, the code goes to `lost`. If
 * `lost` is NULL, that is known to have happened. */
TCGv_i64 prediction_emit(const struct observation *self, struct edge *edge, struct detour *lost);

/* A branch that has long gone the same way changes nothing in its entry when it does so again. */
void prediction_expect_steady(const struct observation *self, struct edge *edge);

#endif
