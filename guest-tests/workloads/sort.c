/* Branches that depend on data: quicksort of random numbers. */
#include "runtime/random.h"
#include "workloads/workload.h"

enum { COUNT = 10000 };

static uint32_t numbers[COUNT];

static void quicksort(int32_t first, int32_t last) /* NOLINT(misc-no-recursion) */
{
    while (first < last) {
        uint32_t pivot = numbers[first + (last - first) / 2];
        int32_t low = first;
        int32_t high = last;
        while (low <= high) {
            while (numbers[low] < pivot) {
                low++;
            }
            while (numbers[high] > pivot) {
                high--;
            }
            if (low <= high) {
                uint32_t held = numbers[low];
                numbers[low++] = numbers[high];
                numbers[high--] = held;
            }
        }
        quicksort(first, high);
        first = low;
    }
}

static bool run(uint32_t round)
{
    uint32_t state = 2 * round + 1;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        numbers[i] = random_next(&state);
        sum += numbers[i];
    }
    quicksort(0, COUNT - 1);

    bool sorted = true;
    for (uint32_t i = 0; i < COUNT; i++) {
        sorted &= i == 0 || numbers[i - 1] <= numbers[i];
        sum -= numbers[i];
    }
    return sorted && sum == 0;
}

const struct workload workload = {"sort", 1000, run};
