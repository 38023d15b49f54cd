/* Indirect jumps: a bytecode interpreter counts Collatz steps, checked by plain C. */
#include "workloads/workload.h"

enum { STARTS = 100 };

enum operation { PUSH, LOAD, STORE, ADD, MULTIPLY, AND, SHIFT_RIGHT, JUMP, JUMP_IF_ZERO, RETURN };
enum variable { NUMBER, STEPS, VARIABLE_COUNT };
enum label { TOP = 0, EVEN = 19, DONE = 24 };

struct instruction {
    enum operation operation;
    uint32_t operand;
};

/* clang-format off */
static const struct instruction collatz[] = {
    [TOP] =  {LOAD, NUMBER}, {PUSH, 1}, {SHIFT_RIGHT, 0}, {JUMP_IF_ZERO, DONE},
             {LOAD, STEPS}, {PUSH, 1}, {ADD, 0}, {STORE, STEPS},
             {LOAD, NUMBER}, {PUSH, 1}, {AND, 0}, {JUMP_IF_ZERO, EVEN},
             {LOAD, NUMBER}, {PUSH, 3}, {MULTIPLY, 0}, {PUSH, 1}, {ADD, 0}, {STORE, NUMBER},
             {JUMP, TOP},
    [EVEN] = {LOAD, NUMBER}, {PUSH, 1}, {SHIFT_RIGHT, 0}, {STORE, NUMBER}, {JUMP, TOP},
    [DONE] = {RETURN, STEPS},
};
/* clang-format on */

static uint32_t interpret(const struct instruction *program, uint32_t number)
{
    uint32_t variables[VARIABLE_COUNT] = {[NUMBER] = number};
    uint32_t stack[4] = {0};
    uint32_t *top = stack;
    for (const struct instruction *next = program;;) {
        uint32_t operand = next->operand;
        switch (next++->operation) {
        case PUSH:
            *++top = operand;
            break;
        case LOAD:
            *++top = variables[operand];
            break;
        case STORE:
            variables[operand] = *top--;
            break;
        case ADD:
            top--;
            top[0] += top[1];
            break;
        case MULTIPLY:
            top--;
            top[0] *= top[1];
            break;
        case AND:
            top--;
            top[0] &= top[1];
            break;
        case SHIFT_RIGHT:
            top--;
            top[0] >>= top[1];
            break;
        case JUMP:
            next = program + operand;
            break;
        case JUMP_IF_ZERO:
            next = *top-- == 0 ? program + operand : next;
            break;
        case RETURN:
            return variables[operand];
        }
    }
}

static uint32_t count_steps(uint32_t number)
{
    uint32_t steps = 0;
    for (; number > 1; steps++) {
        number = number % 2 == 0 ? number / 2 : 3 * number + 1;
    }
    return steps;
}

static bool run(uint32_t round)
{
    /* No sequence that starts below 100,000 outgrows 32 bits. */
    uint32_t first = 10000 + round * STARTS % 80000;
    bool right = true;
    for (uint32_t number = first; number < first + STARTS; number++) {
        right &= interpret(collatz, number) == count_steps(number);
    }
    return right;
}

const struct workload workload = {"indirect", 1000, run};
