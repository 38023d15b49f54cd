/* Called like any function, just after its caller has set up its frame. */
#include "profilers/arcs.h"

void mcount(void)
{
    const uintptr_t *const *frame = __builtin_frame_address(0);
    arcs_record(frame[1][0], (uintptr_t)__builtin_return_address(0));
}
