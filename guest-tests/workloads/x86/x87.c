/* Floating point on the x87: solves a system of linear equations, and checks the solution. */
#include "workloads/workload.h"

enum { ORDER = 48 };

static double rows[ORDER][ORDER + 1];

/* The diagonal outweighs the rest, so no pivoting is needed. Unknown i is i + `round`. */
static void pose(uint32_t round)
{
    for (int32_t i = 0; i < ORDER; i++) {
        rows[i][ORDER] = 0;
        for (int32_t j = 0; j < ORDER; j++) {
            rows[i][j] = i == j ? ORDER : 1.0 / (i + j + 1);
            rows[i][ORDER] += rows[i][j] * (j + (int32_t)round);
        }
    }
}

static void eliminate(uint32_t pivot)
{
    for (uint32_t i = 0; i < ORDER; i++) {
        double factor = rows[i][pivot] / rows[pivot][pivot];
        for (uint32_t j = pivot; j <= ORDER && i != pivot; j++) {
            rows[i][j] -= factor * rows[pivot][j];
        }
    }
}

static bool run(uint32_t round)
{
    bool is_right = true;
    pose(round);
    for (uint32_t pivot = 0; pivot < ORDER; pivot++) {
        eliminate(pivot);
    }
    for (int32_t i = 0; i < ORDER; i++) {
        double error = rows[i][ORDER] / rows[i][i] - (i + (int32_t)round);
        is_right &= error < 1e-9 && error > -1e-9;
    }
    return is_right;
}

const struct workload workload = {"equations", 600, run};
