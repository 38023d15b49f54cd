/* Only starts and exits, so that the benchmark can measure what that costs. */
#include "runtime/machine.h"
#include "runtime/print.h"

int main(void)
{
    printf("Hello from the guest.\n");
    return 0;
}
