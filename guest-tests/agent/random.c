/* Answers getrandom for the kernel, whose own numbers change with the timing of all that has gone
 * before. A hash table's seed, and so its cost, then depends only on which thread asks, and on how
 * often it has asked. */
#include "agent/agent.h"

enum { SET_MODE_FILTER = 1, FLAG_NEW_LISTENER = 8, RETURN_ALLOW = 0x7fff0000 };
enum { RETURN_NOTIFY = 0x7fc00000, LOAD = 0x20, JUMP_IF_EQUAL = 0x15, RETURN = 6 };
enum { KNOWN_FLAGS = 7, COUNTED_THREADS = 4096, CHUNK_WORDS = 512 };

#define RECEIVE_CALL 0xc0502100U
#define SEND_RESULT 0xc0182101U

struct sock_filter {
    uint16_t code;
    uint8_t if_true, if_false;
    uint32_t value;
};

struct sock_fprog {
    uint16_t length;
    const struct sock_filter *filter;
};

struct seccomp_notif {
    uint64_t id;
    uint32_t thread;
    uint32_t flags;
    uint32_t number;
    uint32_t architecture;
    uint64_t pc;
    uint64_t arguments[6];
};

struct seccomp_notif_resp {
    uint64_t id;
    int64_t value;
    int32_t error;
    uint32_t flags;
};

int32_t random_open(void)
{
    static const struct sock_filter filter[] = {
        {LOAD, 0, 0, 0},
        {JUMP_IF_EQUAL, 0, 3, SYS_getrandom},
        {LOAD, 0, 0, 4},
        {JUMP_IF_EQUAL, 0, 1, AUDIT_ARCH},
        {RETURN, 0, 0, RETURN_NOTIFY},
        {RETURN, 0, 0, RETURN_ALLOW},
    };
    static const struct sock_fprog program = {sizeof filter / sizeof filter[0], filter};
    return (int32_t)CALL(seccomp, SET_MODE_FILTER, FLAG_NEW_LISTENER, &program);
}

/* SplitMix64 */
static uint64_t next_word(uint64_t *state)
{
    uint64_t word = *state += UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

/* Returns how much of the thread's memory could be written. */
static size_t fill(uint32_t thread, struct iovec target)
{
    static uint32_t call_counts[COUNTED_THREADS];
    static uint64_t words[CHUNK_WORDS];
    uint64_t state = (uint64_t)thread << 32 | call_counts[thread % COUNTED_THREADS]++;
    size_t done = 0;
    for (intptr_t size = 1; done < target.size && size > 0; done += size > 0 ? (size_t)size : 0) {
        struct iovec from = {(uintptr_t)words, target.size - done};
        from.size = from.size < sizeof words ? from.size : sizeof words;
        for (size_t i = 0; i * sizeof words[0] < from.size; i++) {
            words[i] = next_word(&state);
        }
        const struct iovec to = {target.base + done, from.size};
        size = CALL(process_vm_writev, thread, &from, 1, &to, 1);
    }
    return done;
}

void random_serve(int32_t calls)
{
    struct seccomp_notif call = {0};
    if (CALL(ioctl, calls, RECEIVE_CALL, &call) != 0) {
        return;
    }
    struct seccomp_notif_resp result = {.id = call.id, .error = -EINVAL};
    const struct iovec target = {(uintptr_t)call.arguments[0], (size_t)call.arguments[1]};
    if ((uint32_t)call.arguments[2] <= KNOWN_FLAGS) {
        result.value = (int64_t)fill(call.thread, target);
        result.error = result.value == 0 && target.size != 0 ? -EFAULT : 0;
    }
    CALL(ioctl, calls, SEND_RESULT, &result);
}
