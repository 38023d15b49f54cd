/* The kernel's common facilities, for one processor. */
#ifndef LINUX_SHIM_BFIN_LINUX_KERNEL_H
#define LINUX_SHIM_BFIN_LINUX_KERNEL_H

#include "runtime/string.h"

#include <stdbool.h>
#include <stdint.h>

typedef uint32_t u32;
typedef uint64_t u64;
typedef int64_t s64;

enum { EPERM = 1, EAGAIN = 11, EINVAL = 22, EOPNOTSUPP = 95 };

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* Counts the warning in `kernel_warnings` if `condition` holds, and returns that. */
bool kernel_warn_on(bool condition, const char *text);
extern uint32_t kernel_warnings;

#define WARN_ON_ONCE(condition) kernel_warn_on((condition), #condition)

enum { BITS_PER_LONG = 32 };

#define BITS_TO_LONGS(bits) (((bits) + BITS_PER_LONG - 1) / BITS_PER_LONG)

/* Sets or clears a bit, and returns what it was. */
bool exchange_bit(uint32_t bit, unsigned long *words, bool value);
uint32_t find_first_zero_bit(const unsigned long *words, uint32_t size);

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define __test_and_set_bit(bit, words) exchange_bit(bit, words, true)
#define __set_bit(bit, words) exchange_bit(bit, words, true)
#define __clear_bit(bit, words) exchange_bit(bit, words, false)
#define __get_cpu_var(name) (name)
/* NOLINTEND(bugprone-reserved-identifier) */

#define DEFINE_PER_CPU(type, name) type name
#define per_cpu(name, cpu) (name)

struct notifier_block;

enum { NOTIFY_OK = 1, CPU_UP_PREPARE = 3, CPU_TASKS_FROZEN = 0x10 };

/* The perf core is entered with interrupts masked, so these need not be atomic. */
typedef struct {
    s64 value;
} local64_t;

#define local64_read(local) ((local)->value)
#define local64_add(amount, local) ((local)->value += (amount))

static inline s64 local64_cmpxchg(local64_t *local, s64 expected, s64 value)
{
    s64 found = local->value;
    if (found == expected) {
        local->value = value;
    }
    return found;
}

#endif
