/* Two CPUs sell the last ticket. Each looks before it takes one, without a lock, so under some
 * interleavings they both sell it. */
#include "runtime/cpus.h"

#include <stdbool.h>

static volatile int32_t tickets = 1;
static volatile bool has_sold[MOST_CPUS];

static void sell(uint32_t cpu)
{
    if (tickets > 0) {
        has_sold[cpu] = true;
        tickets = 0;
    }
}

int main(void)
{
    cpus_run(sell);
    return has_sold[0] && has_sold[1];
}
