/* The console's commands. */
#include "kernel/files.h"
#include "kernel/kernel.h"
#include "runtime/string.h"

enum { LINE_BYTES = 256, POLL_MILLISECONDS = 10, END_OF_TRANSMISSION = 4, DELETE = 0x7f };

/* A single look at the UART's status could be a printer's, and brings no input. */
enum { POLLS_IN_A_ROW = 8 };

static const struct kernel_file *find(const char *text, struct writer *out)
{
    struct word path = word_next(&text);
    const struct kernel_file *file = file_find(path);
    if (file == NULL) {
        writer_printf(out, "there is no file '%.*s'; ls lists them\n", WORD_ARGUMENTS(path));
    }
    return file;
}

static void run_cat(const char *rest, struct writer *out)
{
    const struct kernel_file *file = find(rest, out);
    if (file != NULL && file->read != NULL) {
        file->read(file, out);
    } else if (file != NULL) {
        writer_printf(out, "%s cannot be read\n", file->path);
    }
}

static void run_echo(const char *rest, struct writer *out)
{
    char text[LINE_BYTES];
    struct text_writer words = text_writer(text, sizeof text);
    for (rest += *rest == ' '; *rest != '\0' && *rest != '>'; rest++) {
        if (*rest != '"' && *rest != '\'') {
            words.writer.put(&words.writer, *rest);
        }
    }
    if (*rest == '\0') {
        writer_printf(out, "%s\n", text);
        return;
    }
    const struct kernel_file *file = find(rest + 1, out);
    if (file != NULL && file->write != NULL) {
        file->write(file, text);
    } else if (file != NULL) {
        writer_printf(out, "%s cannot be written\n", file->path);
    }
}

static void run_ls(const char *rest, struct writer *out)
{
    (void)rest;
    files_list(out);
}

static void run_ps(const char *rest, struct writer *out)
{
    (void)rest;
    for (const struct task *task = task_after(NULL); task != NULL; task = task_after(task)) {
        writer_printf(out, "%3u %-7s %s\n", task->pid, task->is_waiting ? "waiting" : "ready",
                      task->name);
    }
}

static void run_msleep(const char *rest, struct writer *out)
{
    uint32_t milliseconds = 0;
    if (word_number(word_next(&rest), &milliseconds) && milliseconds <= INT32_MAX) {
        task_sleep(milliseconds);
    } else {
        writer_printf(out, "msleep takes a number of milliseconds\n");
    }
}

static void run_exit(const char *rest, struct writer *out)
{
    (void)rest, (void)out;
    machine_exit(0);
}

static const struct {
    const char *name;
    const char *usage;
    void (*run)(const char *rest, struct writer *out);
} commands[] = {
    {"cat", " FILE", run_cat}, {"echo", " WORDS > FILE", run_echo},
    {"ls", "", run_ls},        {"msleep", " MILLISECONDS", run_msleep},
    {"ps", "", run_ps},        {"exit", "", run_exit},
};

void shell_execute(const char *line, struct writer *out)
{
    const size_t count = sizeof commands / sizeof commands[0];
    struct word name = word_next(&line);
    if (name.length == 0 || name.text[0] == '#') {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (word_is(name, commands[i].name)) {
            commands[i].run(line, out);
            return;
        }
    }
    if (!word_is(name, "help")) {
        writer_printf(out, "there is no command '%.*s'\n", WORD_ARGUMENTS(name));
    }
    for (size_t i = 0; i < count; i++) {
        writer_printf(out, "  %s%s\n", commands[i].name, commands[i].usage);
    }
}

static int32_t next_byte(void)
{
    for (uint32_t polls = 1;; polls++) {
        int32_t byte = console_poll();
        if (byte >= 0) {
            return byte;
        }
        if (polls % POLLS_IN_A_ROW == 0) {
            task_sleep(POLL_MILLISECONDS);
        }
    }
}

/* CRLF is one key. */
static int32_t next_key(void)
{
    static int32_t key;
    bool follows_return = key == '\r';
    key = next_byte();
    if (follows_return && key == '\n') {
        key = next_byte();
    }
    return key;
}

/* Returns false if the line is too long. */
static bool read_line(char *line)
{
    size_t length = 0;
    for (int32_t key = next_key(); key != '\r' && key != '\n'; key = next_key()) {
        if (key == END_OF_TRANSMISSION && length == 0) {
            machine_exit(0);
        } else if (key == '\b' || key == DELETE) {
            printf("%s", length != 0 ? "\b \b" : "");
            length -= length != 0;
        } else {
            console_put((char)key);
            line[length < LINE_BYTES ? length : LINE_BYTES - 1] = (char)key;
            length++;
        }
    }
    console_put('\n');
    line[length < LINE_BYTES ? length : 0] = '\0';
    return length < LINE_BYTES;
}

void shell_main(void)
{
    while (current_task != NULL) {
        char line[LINE_BYTES];
        printf("$ ");
        if (read_line(line)) {
            shell_execute(line, &console_writer);
        } else {
            printf("a line may have at most %u characters\n", LINE_BYTES - 1);
        }
    }
}
