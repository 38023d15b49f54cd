/* The guest's true call stack, kept from the observer's stream by return address and stack pointer.
 *
 * It follows traps, tail calls, longjmp, calls that only fetch the PC, and task switches made with
 * a return, a trap return or a jump. It knows no instruction set, and reads no symbols and no guest
 * memory; it assumes that stacks grow downward. Its memory is bounded: it forgets the outer half of
 * a stack that gets too deep, and the task that has been parked longest. */
#ifndef TOOLS_ANALYSIS_VERIFY_SHADOW_STACK_H
#define TOOLS_ANALYSIS_VERIFY_SHADOW_STACK_H

#include "pmusim/observer.h"

enum {
    SHADOW_MAX_DEPTH = 16384,
    SHADOW_MAX_PARKED = 256, /* tasks that are not running */
    SHADOW_JUMPS = 8,
    SHADOW_RETURN_SITES = 4096,

    /* Stack pointers further apart than this may lie in different stacks. */
    SHADOW_REACH = 512,
};

enum shadow_kind { SHADOW_CALL, SHADOW_EXCEPTION, SHADOW_INTERRUPT };

struct shadow_frame {
    uint64_t return_pc; /* of a trap: the interrupted PC */
    uint64_t entry;     /* the call's target, or the handler; a tail call leaves it as it is */
    uint64_t outer_sp;  /* after the call, or of the interrupted code */
    uint64_t inner_sp;  /* after the call, or at the handler's entry */
    uint64_t retired;   /* instructions, on entry */
    uint64_t note;      /* for the owner's use; starts as 0 */
    uint32_t vector;
    enum shadow_kind kind;
    bool from_pmu;
    bool detached; /* over SHADOW_REACH from the frame before: a large frame, or another stack */
    struct pmusim_origin origin; /* of a trap: that of the interrupted code */
};

/* What lies beyond a task's outermost frame. */
enum shadow_base {
    SHADOW_BASE_NOTHING, /* it has run since reset */
    SHADOW_BASE_PLANTED, /* it was switched to, so its creator may have planted a return address */
    SHADOW_BASE_UNKNOWN, /* frames that were copied, forgotten or never seen */
};

struct shadow_task {
    struct shadow_frame *frames; /* outermost first */
    uint32_t depth;
    uint32_t capacity;
    enum shadow_base base;
};

/* What a CPU keeps of the stack while another has the turn. Parked tasks belong to no CPU. */
struct shadow_cpu {
    struct shadow_task current;
    uint32_t jump_count;
    uint64_t jumps[SHADOW_JUMPS];
};

/* An owner reads `current` and may write the notes of its frames. The rest is private. */
struct shadow_stack {
    struct shadow_task current;

    /* The targets of the first jumps since the stack pointer was last seen. */
    uint32_t jump_count;
    uint64_t jumps[SHADOW_JUMPS];

    void (*handler_left)(void *context, const struct shadow_frame *frame);
    void *context;

    uint32_t parked_count;
    struct shadow_task parked[SHADOW_MAX_PARKED]; /* the latest last */

    /* A hash table of the addresses that recent returns went to. A longjmp goes to the address that
     * its setjmp returned to, so this tells the depth of the stack after it. */
    struct shadow_return_site {
        uint64_t pc;
        uint64_t retired; /* that of the frame it returned into */
        uint32_t depth;
    } return_sites[SHADOW_RETURN_SITES];
};

/* `handler_left`, unless NULL, is given each trap's frame as it is returned from or jumped out of.
 * `fresh` says that the machine has not run yet. */
void shadow_stack_init(struct shadow_stack *stack, bool fresh,
                       void (*handler_left)(void *context, const struct shadow_frame *frame),
                       void *context);
void shadow_stack_free(struct shadow_stack *stack);

/* Moves the running task to `from`, and takes the one in `to`, whose owner frees its frames. */
void shadow_stack_switch(struct shadow_stack *stack, struct shadow_cpu *from,
                         struct shadow_cpu *to);

/* One function for each flow. `retired` includes a call, and is the count before a trap. The two
 * that enter a frame return it; it lasts until the next of these calls, and is NULL for a call to
 * the next instruction or when out of memory. */
struct shadow_frame *shadow_stack_call(struct shadow_stack *stack,
                                       const struct pmusim_instruction *call, uint64_t retired);
struct shadow_frame *shadow_stack_trap(struct shadow_stack *stack, const struct pmusim_trap *trap,
                                       uint64_t retired);
void shadow_stack_return(struct shadow_stack *stack, uint64_t pc, uint64_t stack_pointer);
void shadow_stack_trap_return(struct shadow_stack *stack, uint64_t pc, uint64_t stack_pointer);

static inline void shadow_stack_jump(struct shadow_stack *stack, uint64_t target)
{
    if (stack->jump_count < SHADOW_JUMPS) {
        stack->jumps[stack->jump_count++] = target;
    }
}

/* For an owner that knows the stack pointer after every jump, and deals with ordinary calls and
 * returns by itself. It pushes the frames that it holds before it uses any of the others. */
struct shadow_frame *shadow_stack_push(struct shadow_stack *stack, struct shadow_frame frame);

/* In place of shadow_stack_jump and shadow_stack_return. `calls_push` says that a call moves the
 * stack pointer. */
void shadow_stack_arrive(struct shadow_stack *stack, enum pmusim_flow flow, uint64_t pc,
                         uint64_t stack_pointer, bool calls_push);

/* The innermost interrupt's frame or, with none, the innermost exception's; else NULL. */
struct shadow_frame *shadow_stack_interruption(const struct shadow_stack *stack);

/* If one of the current task's traps came in the middle of a task switch, with the stack pointer
 * already in a parked task and control not yet, that task; else NULL. */
const struct shadow_task *shadow_stack_next_task(const struct shadow_stack *stack,
                                                 const struct shadow_frame *trap);

#endif
