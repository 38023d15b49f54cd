/* The x86 unwinder.
 *
 * EBP heads a chain of frames, but the interrupted function may not be on it: not yet in its
 * prologue, no longer in its epilogue, and never on a path that needs no frame. The code ahead
 * tells which. So the unwinder follows it, tracking the stack pointer, to the first of:
 *
 *   a return                  the return address is on top of the stack by then;
 *   mov %esp, %ebp            so is the new frame, here or in the target of a tail call;
 *   a call, or a move of ESP  only a function that has its frame does either.
 *   that cannot be tracked
 *
 * Any path gives the same answer, so branches need not be decided. If none gives one, as in an
 * endless loop, the function is taken to have its frame. */
#include "profilers/backtrace.h"

#include "profilers/x86/decode.h"
#include "runtime/x86/x86.h"

enum {
    MAX_INSTRUCTIONS = 2048, /* on all paths together */
    WORD = sizeof(uintptr_t),
    MAX_TARGETS = 64,
    MAX_WAITING_PATHS = 16,
};

struct value {
    uintptr_t bits;
    bool known;
};

struct path {
    uintptr_t pc;
    uintptr_t registers[NO_REGISTER];
    uint32_t known;     /* a bit for each register */
    uintptr_t ebp_slot; /* where this path pushed EBP, or 0 */
    uintptr_t pushed_ebp;
    bool popped_ebp;
    bool stored;  /* so memory may no longer be as it is now */
    bool guessed; /* it has passed a conditional branch */
};

struct caller {
    struct value pc;
    struct value ebp;
};

struct scan {
    const struct backtrace_bounds *bounds;
    uintptr_t stack_start;
    struct path waiting[MAX_WAITING_PATHS];
    uint32_t waiting_count;
    uintptr_t targets[MAX_TARGETS];
    uint32_t target_count;
    struct caller caller;
};

enum outcome { GO_ON, DEAD_END, FINISHED };

static const struct value unknown = {0, false};

static const void *at_address(uintptr_t address)
{
    return (const void *)address; /* NOLINT(performance-no-int-to-ptr): registers hold addresses */
}

static struct value read_word(uintptr_t address, uintptr_t start, uintptr_t end)
{
    if (address < start || address >= end || end - address < WORD || address % WORD != 0) {
        return unknown;
    }
    return (struct value){*(const uintptr_t *)at_address(address), true};
}

static bool is_code(const struct backtrace_bounds *bounds, uintptr_t address)
{
    return bounds->code_start <= address && address < bounds->code_end;
}

static struct value get(const struct path *path, uint32_t name)
{
    if (name == NO_REGISTER) {
        return (struct value){0, true};
    }
    return (struct value){path->registers[name], (path->known & REGISTER_BIT(name)) != 0};
}

static void set(struct path *path, uint32_t name, struct value value)
{
    path->registers[name] = value.bits;
    path->known = (path->known & ~REGISTER_BIT(name)) | (value.known ? REGISTER_BIT(name) : 0);
}

static struct value read_stack(const struct scan *scan, const struct path *path, uintptr_t address)
{
    if (path->ebp_slot != 0 && address == path->ebp_slot) {
        return (struct value){path->pushed_ebp, true};
    }
    return read_word(address, scan->stack_start, scan->bounds->stack_end);
}

static struct value pop(const struct scan *scan, struct path *path)
{
    path->registers[ESP] += WORD;
    return read_stack(scan, path, path->registers[ESP] - WORD);
}

static struct value address_of(const struct path *path, const struct instruction *instruction)
{
    struct value base = get(path, instruction->base);
    struct value index = get(path, instruction->index);
    return (struct value){
        base.bits + (index.bits << instruction->scale) + instruction->displacement,
        base.known && index.known,
    };
}

static struct value operand_of(const struct scan *scan, const struct path *path,
                               const struct instruction *instruction)
{
    if (!instruction->in_memory) {
        return get(path, instruction->base);
    }
    /* The branch that was guessed may be the check that keeps an index inside its table. */
    struct value address = address_of(path, instruction);
    if (!address.known || path->stored || (path->guessed && instruction->index != NO_REGISTER)) {
        return unknown;
    }
    struct value value = read_stack(scan, path, address.bits);
    return value.known ? value
                       : read_word(address.bits, scan->bounds->data_start, scan->bounds->data_end);
}

/* The three ways to finish. */

static enum outcome caller_from_frame(struct scan *scan, const struct path *path,
                                      struct value frame)
{
    if (frame.known) {
        scan->caller.ebp = read_stack(scan, path, frame.bits);
        scan->caller.pc = read_stack(scan, path, frame.bits + WORD);
    }
    return FINISHED;
}

static enum outcome caller_from_ebp(struct scan *scan, const struct path *path)
{
    return caller_from_frame(scan, path, get(path, EBP));
}

static enum outcome caller_from_return(struct scan *scan, struct path *path)
{
    scan->caller = (struct caller){pop(scan, path), get(path, EBP)};
    return FINISHED;
}

/* Control flow. */

static bool is_new_target(struct scan *scan, uintptr_t target)
{
    for (uint32_t i = 0; i < scan->target_count; i++) {
        if (scan->targets[i] == target) {
            return false;
        }
    }
    if (scan->target_count == MAX_TARGETS) {
        return false;
    }
    scan->targets[scan->target_count++] = target;
    return true;
}

static enum outcome jump(struct scan *scan, struct path *path, uintptr_t target)
{
    path->pc = target;
    return is_new_target(scan, target) ? GO_ON : DEAD_END;
}

static enum outcome branch(struct scan *scan, struct path *path, uintptr_t target)
{
    path->guessed = true;
    if (scan->waiting_count < MAX_WAITING_PATHS && is_new_target(scan, target)) {
        scan->waiting[scan->waiting_count] = *path;
        scan->waiting[scan->waiting_count++].pc = target;
    }
    return GO_ON;
}

static enum outcome jump_indirectly(struct scan *scan, struct path *path, struct value target)
{
    if (path->popped_ebp) {
        return caller_from_return(scan, path); /* a tail call, wherever it goes */
    }
    return target.known ? jump(scan, path, target.bits) : DEAD_END;
}

static bool is_conditional_branch(uint32_t opcode)
{
    return opcode >> 4 == 0x7 || opcode >> 4 == 0x0F8 || (opcode >= 0xE0 && opcode <= 0xE3);
}

/* Data flow. */

/* The slots that an instruction pushes, or if negative, pops. */
static int32_t slots_pushed(const struct instruction *instruction)
{
    if (instruction->opcode >> 4 == 0x5) {
        return instruction->opcode < 0x58 ? 1 : -1;
    }
    switch (instruction->opcode) {
    case 0x06: /* segment registers */
    case 0x0E:
    case 0x16:
    case 0x1E:
    case 0x0FA0:
    case 0x0FA8:
    case 0x68: /* immediates */
    case 0x6A:
    case 0x9C: /* flags */
        return 1;
    case 0x07: /* segment registers */
    case 0x17:
    case 0x1F:
    case 0x0FA1:
    case 0x0FA9:
    case 0x8F: /* memory */
    case 0x9D: /* flags */
        return -1;
    case 0x60:
        return 8;
    case 0x61:
        return -8;
    case 0xFF:
        return instruction->reg == 6;
    default:
        return 0;
    }
}

static void pop_ebp(const struct scan *scan, struct path *path)
{
    set(path, EBP, pop(scan, path));
    path->popped_ebp = true;
}

static bool track_frame_pointer(const struct scan *scan, struct path *path,
                                const struct instruction *instruction)
{
    bool names_ebp = instruction->opcode_register == EBP;
    switch (instruction->opcode) {
    case 0x55: /* push %ebp */
        if (names_ebp) {
            path->registers[ESP] -= WORD;
            if (path->ebp_slot == 0 && get(path, EBP).known) {
                path->ebp_slot = path->registers[ESP];
                path->pushed_ebp = path->registers[EBP];
            }
        }
        return names_ebp;
    case 0x5D:
        if (names_ebp) {
            pop_ebp(scan, path);
        }
        return names_ebp;
    case 0xC9: /* leave */
        set(path, ESP, get(path, EBP));
        pop_ebp(scan, path);
        return true;
    default:
        return false;
    }
}

/* Follows the instructions that compilers use on frames and on the targets of jumps. */
static bool track_exactly(const struct scan *scan, struct path *path,
                          const struct instruction *instruction)
{
    enum { GROUP_ADD = 0, GROUP_SUB = 5 };
    if (instruction->operand_size != WORD) {
        /* Only lea and a copy between registers are followed, as they may index a jump table. */
        bool is_lea = instruction->opcode == 0x8D;
        if (!is_lea && (instruction->opcode != 0x89 || instruction->in_memory)) {
            return false;
        }
        struct value value = is_lea ? address_of(path, instruction) : get(path, instruction->reg);
        set(path, is_lea ? instruction->reg : instruction->base,
            (struct value){(uint32_t)value.bits, value.known});
        return true;
    }
    switch (instruction->opcode) {
    case 0x8B: /* mov */
        set(path, instruction->reg, operand_of(scan, path, instruction));
        return true;
    case 0x89: /* mov */
        if (!instruction->in_memory) {
            set(path, instruction->base, get(path, instruction->reg));
        }
        return !instruction->in_memory;
    case 0x8D: /* lea */
        set(path, instruction->reg, address_of(path, instruction));
        return true;
    case 0x81:
    case 0x83:
        if (instruction->in_memory ||
            (instruction->reg != GROUP_ADD && instruction->reg != GROUP_SUB)) {
            return false;
        }
        path->registers[instruction->base] +=
            instruction->reg == GROUP_ADD ? instruction->immediate : 0 - instruction->immediate;
        return true;
    default:
        return false;
    }
}

static void track(const struct scan *scan, struct path *path, const struct instruction *instruction)
{
    bool narrow = instruction->operand_size == 2;
    if (narrow ||
        !(track_frame_pointer(scan, path, instruction) || track_exactly(scan, path, instruction))) {
        path->registers[ESP] -= (uintptr_t)slots_pushed(instruction) * (narrow ? 2 : WORD);
        path->known &= ~instruction->written;
        path->stored |= instruction->stores;
    }
}

static bool sets_up_frame(const struct instruction *instruction)
{
    bool to_reg = instruction->opcode == 0x8B;
    return (to_reg || instruction->opcode == 0x89) && !instruction->in_memory &&
           instruction->operand_size == WORD && instruction->reg == (to_reg ? EBP : ESP) &&
           instruction->base == (to_reg ? ESP : EBP);
}

static enum outcome follow(struct scan *scan, struct path *path)
{
    enum { GROUP_CALL = 2, GROUP_JUMP = 4, GROUP_FAR_JUMP = 5 };
    struct instruction instruction;
    if (!is_code(scan->bounds, path->pc) ||
        !x86_decode(at_address(path->pc), (uint32_t)(scan->bounds->code_end - path->pc),
                    &instruction)) {
        return DEAD_END;
    }
    path->pc += instruction.length;

    switch (instruction.opcode) {
    case 0xC2: /* ret */
    case 0xC3:
    case 0xC8: /* enter, which finds the stack as a return does */
        return caller_from_return(scan, path);
    case 0xCF: /* iret: this code has no caller */
        return FINISHED;
    case 0xCC: /* int3, which pads the space between functions */
        return DEAD_END;
    case 0xE8:
        return caller_from_ebp(scan, path);
    case 0xE9:
    case 0xEB:
        return jump(scan, path, path->pc + instruction.immediate);
    case 0xFF:
        if (instruction.reg == GROUP_JUMP) {
            return jump_indirectly(scan, path, operand_of(scan, path, &instruction));
        }
        if (instruction.reg >= GROUP_CALL && instruction.reg <= GROUP_FAR_JUMP) {
            return instruction.reg == GROUP_FAR_JUMP ? DEAD_END : caller_from_ebp(scan, path);
        }
        break;
    default:
        break;
    }
    if (sets_up_frame(&instruction)) {
        return caller_from_frame(scan, path, get(path, ESP));
    }
    track(scan, path, &instruction);
    if (is_conditional_branch(instruction.opcode)) {
        return branch(scan, path, path->pc + instruction.immediate);
    }
    return get(path, ESP).known ? GO_ON : caller_from_ebp(scan, path);
}

static struct caller find_caller(const struct trap *trap, const struct backtrace_bounds *bounds)
{
    const struct machine_frame *frame = trap->frame;
    const struct path first = {
        .pc = trap->pc,
        .registers = {frame->ax, frame->cx, frame->dx, frame->bx, trap->sp, frame->bp, frame->si,
                      frame->di,
#ifdef __x86_64__
                      frame->r8, frame->r9, frame->r10, frame->r11, frame->r12, frame->r13,
                      frame->r14, frame->r15
#endif
        },
        .known = REGISTER_BIT(NO_REGISTER) - 1,
    };
    /* Field by field, since clearing the arrays would cost more than most scans do. */
    struct scan scan;
    scan.bounds = bounds;
    scan.stack_start = trap->sp;
    scan.waiting_count = 0;
    scan.target_count = 0;
    scan.caller = (struct caller){unknown, unknown};

    struct path path = first;
    for (uint32_t count = 0; count < MAX_INSTRUCTIONS; count++) {
        enum outcome outcome = follow(&scan, &path);
        if (outcome == FINISHED) {
            return scan.caller;
        }
        if (outcome == DEAD_END) {
            if (scan.waiting_count == 0) {
                break;
            }
            path = scan.waiting[--scan.waiting_count];
        }
    }
    /* Code that computes with EBP does not keep a frame in it. */
    if (get(&path, EBP).known) {
        caller_from_ebp(&scan, &first);
    }
    return scan.caller;
}

uint32_t backtrace(const struct trap *trap, const struct backtrace_bounds *bounds,
                   uintptr_t *frames, uint32_t capacity)
{
    uint32_t depth = 0;
    if (capacity > 0) {
        frames[depth++] = trap->pc;
    }
    if (depth == capacity) {
        return depth;
    }
    struct caller caller = find_caller(trap, bounds);
    uintptr_t lowest = trap->sp; /* frames must ascend, so a chain that loops ends */
    while (depth < capacity && caller.pc.known && is_code(bounds, caller.pc.bits - 1)) {
        frames[depth++] = caller.pc.bits;
        uintptr_t frame = caller.ebp.bits;
        caller.ebp = caller.ebp.known ? read_word(frame, lowest, bounds->stack_end) : unknown;
        caller.pc = caller.ebp.known ? read_word(frame + WORD, lowest, bounds->stack_end) : unknown;
        lowest = frame + 2 * WORD;
    }
    return depth;
}
