#include "linux-shim/avm/library.h"

#include "kernel/symbols.h"

void pr_info(const char *format, ...)
{
    if (format[strlen(format) - 1] == '\n') {
        va_list arguments;
        va_start(arguments, format);
        vprintf(format, arguments);
        va_end(arguments);
    }
}

const char *strstr(const char *text, const char *part)
{
    for (; strncmp(text, part, strlen(part)) != 0; text++) {
        if (*text == '\0') {
            return NULL;
        }
    }
    return text;
}

size_t strlcpy(char *to, const char *from, size_t size)
{
    return (size_t)snprintf(to, size, "%s", from);
}

int sscanf(const char *text, const char *format, uint32_t *number)
{
    text += strstr(format, "%u") - format;
    if (*text < '0' || *text > '9') {
        return 0;
    }
    for (*number = 0; *text >= '0' && *text <= '9'; text++) {
        *number = *number * 10 + (uint32_t)(*text - '0');
    }
    return 1;
}

void sprint_symbol(char *text, uintptr_t address)
{
    struct text_writer buffer = text_writer(text, KSYM_NAME_LEN);
    symbol_print(&buffer.writer, address);
}

struct pid *find_get_pid(pid_t number)
{
    const struct task *task = task_after(NULL);
    while (task != NULL && task->pid != number) {
        task = task_after(task);
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return task != NULL ? (struct pid *)(uintptr_t)task->name : NULL;
}
