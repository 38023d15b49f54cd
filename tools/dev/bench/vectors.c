/* Usage: vectors vector-matrix|vector-bodies|vector-bytes
 *
 * Linux programs that spend their time in AVX2 and FMA. Each prints a sum of its results. They
 * are short, since Cachegrind and QEMU compute a fused multiply-add in software. */
#include <immintrin.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define V3 __attribute__((target("avx2,fma")))

enum { LANES = 8, SIDE = 256, BODIES = 512, TEXT_BYTES = 1 << 16 };

static uint32_t next_number(void)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return state >> 16;
}

static void fill(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)(next_number() % 2000) / 1000 - 1;
    }
}

static double sum_of(const float *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
    }
    return sum;
}

/* Adds a matrix's square to another again and again, 32 columns at a time. */
V3 static double multiply_matrices(void)
{
    static float matrix[SIDE * SIDE];
    static float total[SIDE * SIDE];
    fill(matrix, SIDE * SIDE);
    for (uint32_t round = 0; round < 12; round++) {
        for (uint32_t place = 0; place < SIDE * SIDE; place += 4 * LANES) {
            __m256 sums[4] = {{0}};
            for (uint32_t k = 0; k < SIDE; k++) {
                __m256 factor = _mm256_set1_ps(matrix[place / SIDE * SIDE + k]);
                const float *row = &matrix[k * SIDE + place % SIDE];
#pragma GCC unroll 4
                for (uint32_t i = 0; i < 4; i++) {
                    sums[i] = _mm256_fmadd_ps(factor, _mm256_loadu_ps(row + i * LANES), sums[i]);
                }
            }
#pragma GCC unroll 4
            for (uint32_t i = 0; i < 4; i++) {
                float *to = &total[place + i * LANES];
                _mm256_storeu_ps(to, _mm256_add_ps(sums[i], _mm256_loadu_ps(to)));
            }
        }
    }
    return sum_of(total, SIDE * SIDE);
}

/* Bodies in a plane, each drawn to all the others. */
V3 static double move_bodies(void)
{
    static float x[BODIES];
    static float y[BODIES];
    const __m256 softening = _mm256_set1_ps(0.01F);
    const __m256 mass = _mm256_set1_ps(1e-7F);
    fill(x, BODIES);
    fill(y, BODIES);
    for (uint32_t i = 0; i < 200 * BODIES; i += LANES) {
        __m256 own_x = _mm256_loadu_ps(&x[i % BODIES]);
        __m256 own_y = _mm256_loadu_ps(&y[i % BODIES]);
        __m256 next_x = own_x;
        __m256 next_y = own_y;
        for (uint32_t other = 0; other < BODIES; other++) {
            __m256 dx = _mm256_sub_ps(_mm256_set1_ps(x[other]), own_x);
            __m256 dy = _mm256_sub_ps(_mm256_set1_ps(y[other]), own_y);
            __m256 square = _mm256_fmadd_ps(dx, dx, _mm256_fmadd_ps(dy, dy, softening));
            __m256 pull = _mm256_div_ps(mass, _mm256_mul_ps(square, _mm256_sqrt_ps(square)));
            next_x = _mm256_fmadd_ps(dx, pull, next_x);
            next_y = _mm256_fmadd_ps(dy, pull, next_y);
        }
        _mm256_storeu_ps(&x[i % BODIES], next_x);
        _mm256_storeu_ps(&y[i % BODIES], next_y);
    }
    return sum_of(x, BODIES) + sum_of(y, BODIES);
}

/* Counts the bits of a text by a table of nibbles, and the bytes that equal a given one. */
V3 static uint64_t scan_bytes(void)
{
    static uint8_t text[TEXT_BYTES];
    const __m256i low = _mm256_set1_epi8(15);
    const __m256i table =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    __m256i bits = _mm256_setzero_si256();
    uint64_t found = 0;
    for (uint32_t i = 0; i < TEXT_BYTES; i++) {
        text[i] = (uint8_t)next_number();
    }
    for (uint32_t round = 0; round < 20000; round++) {
        __m256i wanted = _mm256_set1_epi8((char)round);
        for (uint32_t i = 0; i < TEXT_BYTES; i += sizeof(__m256i)) {
            __m256i bytes = _mm256_loadu_si256((const void *)&text[i]);
            __m256i counts = _mm256_add_epi8(
                _mm256_shuffle_epi8(table, _mm256_and_si256(bytes, low)),
                _mm256_shuffle_epi8(table, _mm256_and_si256(_mm256_srli_epi16(bytes, 4), low)));
            bits = _mm256_add_epi64(bits, _mm256_sad_epu8(counts, _mm256_setzero_si256()));
            found += (uint32_t)__builtin_popcount(
                (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, wanted)));
        }
    }
    return found + (uint64_t)(bits[0] + bits[1] + bits[2] + bits[3]);
}

int main(int argc, char **argv)
{
    const char *name = argc == 2 ? argv[1] : "";
    if (strcmp(name, "vector-matrix") == 0) {
        printf("%a\n", multiply_matrices());
    } else if (strcmp(name, "vector-bodies") == 0) {
        printf("%a\n", move_bodies());
    } else if (strcmp(name, "vector-bytes") == 0) {
        printf("%" PRIu64 "\n", scan_bytes());
    } else {
        fputs("usage: vectors vector-matrix|vector-bodies|vector-bytes\n", stderr);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
