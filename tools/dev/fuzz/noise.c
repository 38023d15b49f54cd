/* Usage: pmusim-noise MACHINE SEED
 *
 * Writes a guest whose code is random bytes to standard output. */
#include "tools/dev/fuzz/fuzz.h"

#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        return 1;
    }
    uint8_t bytes[4096];
    srand48(strtol(argv[2], NULL, 10));
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)(lrand48() >> 16);
    }
    int guest = guest_of(argv[1], bytes, sizeof bytes / 2);
    ssize_t size = pread(guest, bytes, sizeof bytes, 0);
    return size <= 0 || write(STDOUT_FILENO, bytes, (size_t)size) != size;
}
