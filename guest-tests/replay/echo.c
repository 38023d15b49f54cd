/* Copies its input up to a tilde, and then tells how often it had to ask for it. */
#include "runtime/machine.h"
#include "runtime/print.h"

enum { STATUS = 7 };

int main(void)
{
    uint32_t polls = 0;
    printf("ready\n");
    for (int32_t byte = -1; byte != '~'; polls++) {
        byte = console_poll();
        if (byte >= 0) {
            console_put((char)byte);
        }
    }
    printf("\npolls=%u\n", polls);
    return STATUS;
}
