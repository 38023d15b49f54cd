#include "agent/agent.h"

enum { EXIT_PORT = 0xf4, FAILURE = 125 };

struct agent_message *message;

static uint32_t *window; /* the message's size, and then the message */

static void write_port(uint16_t port, uint32_t value)
{
    __asm__ volatile("outl %0, %1" : : "a"(value), "d"(port) : "memory");
}

/* The host cannot take a page fault. A shared mapping stays writable across a fork. */
void link_open(void)
{
    size_t size = sizeof *window + sizeof *message + AGENT_MAX_BYTES;
    int64_t address = CALL(mmap, 0, size, PROT_READ_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS | MAP_32BIT | MAP_LOCKED, -1);
    if (address < 0 || CALL(ioperm, AGENT_PORT, 4, true) != 0 ||
        CALL(ioperm, EXIT_PORT, 4, true) != 0) {
        static const char complaint[] = "this kernel lacks shared memory or ioperm\n";
        CALL(write, 2, complaint, sizeof complaint - 1);
        CALL(exit, FAILURE);
    }
    window = memset((void *)address, 0, size); /* NOLINT(performance-no-int-to-ptr) */
    message = (struct agent_message *)(window + 1);
}

size_t ask(enum agent_kind kind, uint32_t number, size_t size)
{
    *window = (uint32_t)(sizeof *message + size);
    message->kind = kind;
    message->number = number;
    write_port(AGENT_PORT, (uint32_t)(uintptr_t)window);
    return *window - sizeof *message;
}

int64_t checked(int64_t result, const char *action, const char *object)
{
    if (result < 0) {
        size_t action_size = strlen(action) + 1;
        size_t object_size = strlen(object) + 1;
        memmove(message->bytes + action_size, object, object_size);
        memcpy(message->bytes, action, action_size);
        ask(AGENT_FAILED, (uint32_t)-result, action_size + object_size);
        end_run(FAILURE);
    }
    return result;
}

void end_run(uint32_t status)
{
    for (;;) {
        write_port(EXIT_PORT, status);
    }
}
