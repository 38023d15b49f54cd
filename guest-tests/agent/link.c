#include "agent/agent.h"

enum { FAILURE = 125 };
enum { WINDOWS = 0x20000000, WINDOW_BYTES = (1 << 17) + PAGE_BYTES };

struct agent_message *message;
struct agent_message *relay_message;

#ifdef __x86_64__

#define NEEDED "CONFIG_X86_IOPL_IOPERM"

enum { LINK = AGENT_PORT, EXIT = 0xf4 };

static bool open_registers(void)
{
    return CALL(ioperm, LINK, 4, true) == 0 && CALL(ioperm, EXIT, 4, true) == 0;
}

void link_close(void)
{
    CALL(ioperm, 0, LINK + 4, false);
}

static void write_register(uint16_t port, uint32_t value)
{
    __asm__ volatile("outl %0, %1" : : "a"(value), "d"(port) : "memory");
}

#else

#define NEEDED "CONFIG_DEVMEM"

enum { LINK, EXIT, REGISTERS = WINDOWS - PAGE_BYTES };

static bool open_registers(void)
{
    intptr_t memory = CALL(openat, AT_FDCWD, "/dev/mem", O_RDWR | O_SYNC | O_CLOEXEC);
    return CALL(mmap, REGISTERS, PAGE_BYTES, PROT_READ_WRITE, MAP_SHARED | MAP_FIXED, memory,
                AGENT_LINK_ADDRESS >> MMAP_OFFSET_SHIFT) == REGISTERS;
}

/* The mapping ends with the call of execve. */
void link_close(void)
{
}

static void write_register(uint16_t index, uint32_t value)
{
    __asm__ volatile("" : : : "memory");
    ((volatile uint32_t *)REGISTERS)[index] = value; /* NOLINT(performance-no-int-to-ptr) */
    __asm__ volatile("" : : : "memory");
}

#endif

/* The host takes 32-bit addresses, and cannot take a page fault. A shared mapping stays writable
 * across a fork. */
void link_open(void)
{
    if (CALL(mmap, WINDOWS, 2 * WINDOW_BYTES, PROT_READ_WRITE,
             MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED | MAP_LOCKED, -1) != WINDOWS ||
        !open_registers()) {
        static const char complaint[] = "pmusim needs a kernel with CONFIG_SHMEM and " NEEDED "\n";
        CALL(write, 2, complaint, sizeof complaint - 1);
        CALL(exit, FAILURE);
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    char *windows = memset((void *)WINDOWS, 0, 2 * WINDOW_BYTES);
    message = (struct agent_message *)(windows + sizeof(uint64_t));
    relay_message = (struct agent_message *)(windows + WINDOW_BYTES + sizeof(uint64_t));
}

size_t exchange(struct agent_message *buffer, enum agent_kind kind, uint32_t number, size_t size)
{
    uint32_t *whole_size = (uint32_t *)buffer - 1;
    *whole_size = (uint32_t)(sizeof *buffer + size);
    buffer->kind = kind;
    buffer->number = number;
    write_register(LINK, (uint32_t)(uintptr_t)whole_size);
    return *whole_size - sizeof *buffer;
}

intptr_t checked(intptr_t result, const char *action, const char *object)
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
        write_register(EXIT, status);
    }
}
