#include "agent/agent.h"

enum { TEXT_BYTES = 2 << 20, MAX_WORDS = 1 << 18 };

struct words {
    size_t count;
    char *items[MAX_WORDS + 1];
};

static char *keep(size_t size)
{
    static char texts[TEXT_BYTES];
    static size_t used;
    checked(size <= sizeof texts - used ? 0 : -E2BIG, "run", "the command");
    used += size;
    return memcpy(texts + used - size, message->bytes, size);
}

static void add_word(struct words *words, size_t size)
{
    checked(words->count < MAX_WORDS ? 0 : -E2BIG, "run", "the command");
    words->items[words->count++] = keep(size);
}

void agent_main(void)
{
    static struct words arguments;
    static struct words variables;
    prepare_system();
    ask(AGENT_READY, 0, 0);

    size_t size = 0;
    while (size = ask(AGENT_NEXT, 0, 0), message->kind != AGENT_RUN) {
        add_word(message->kind == AGENT_ARGUMENT ? &arguments : &variables, size);
    }
    uint32_t flags = message->number;
    char *directory = keep(size);
    enter_files(directory);
    if (flags & RUN_MODULES) {
        set("/proc/sys/kernel/modprobe", "/sbin/modprobe");
    }
    CALL(umask, flags & RUN_UMASK);
    end_run(
        run_command(directory + strlen(directory) + 1, arguments.items, variables.items, flags));
}
