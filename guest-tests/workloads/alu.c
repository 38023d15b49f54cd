/* Arithmetic in registers: enciphers a block with XTEA again and again, then deciphers it. */
#include "workloads/workload.h"

enum { CYCLES = 32, REPEATS = 1000 };

#define DELTA 0x9E3779B9U

struct block {
    uint32_t left, right;
};

static uint32_t mix(uint32_t half, uint32_t sum, uint32_t key)
{
    return (((half << 4) ^ (half >> 5)) + half) ^ (sum + key);
}

static struct block encipher(struct block block, const uint32_t key[4])
{
    for (uint32_t sum = 0; sum != DELTA * CYCLES;) {
        block.left += mix(block.right, sum, key[sum & 3]);
        sum += DELTA;
        block.right += mix(block.left, sum, key[sum >> 11 & 3]);
    }
    return block;
}

static struct block decipher(struct block block, const uint32_t key[4])
{
    for (uint32_t sum = DELTA * CYCLES; sum != 0;) {
        block.right -= mix(block.left, sum, key[sum >> 11 & 3]);
        sum -= DELTA;
        block.left -= mix(block.right, sum, key[sum & 3]);
    }
    return block;
}

static bool run(uint32_t round)
{
    const uint32_t key[4] = {round, round * 3, round * 5, ~round};
    const struct block plain = {round, round + 1};
    struct block block = plain;
    for (uint32_t i = 0; i < REPEATS; i++) {
        block = encipher(block, key);
    }
    bool changed = block.left != plain.left || block.right != plain.right;
    for (uint32_t i = 0; i < REPEATS; i++) {
        block = decipher(block, key);
    }
    return changed && block.left == plain.left && block.right == plain.right;
}

const struct workload workload = {"alu", 2000, run};
