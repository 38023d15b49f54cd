/* Several CPUs, on the machines that can have them. main runs on CPU 0. */
#ifndef RUNTIME_CPUS_H
#define RUNTIME_CPUS_H

#include <stdint.h>

enum { MOST_CPUS = 64 };

uint32_t cpu_count(void);
uint32_t cpu_number(void);

/* For each pass of a loop that waits for another CPU. */
void cpu_relax(void);

/* Calls `function` on every CPU at once, and returns when they have all returned. The other CPUs
 * run it in kernel mode, with interrupts masked and without paging. They can count and poll their
 * own counters, but the handlers of traps and overflows are shared, and user mode is CPU 0's. */
typedef void cpu_function(uint32_t cpu);
void cpus_run(cpu_function *function);

/* For back ends, which supply the first three functions too. Has a CPU call `entry` on a stack. */
void machine_start_cpu(uint32_t cpu, void (*entry)(void), void *stack_end);

#endif
