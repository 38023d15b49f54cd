#include "tools/run/console.h"

#include "tools/support/message.h"
#include "tools/support/output.h"
#include "tools/support/signals.h"
#include "tools/support/terminal.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { BACKGROUND_WAIT_MS = 100 };

static void flush(struct console *console)
{
    if (!console->output_failed &&
        !write_all(STDOUT_FILENO, console->output, console->output_size)) {
        say("cannot write the guest's output: %s", strerror(errno));
        console->output_failed = true;
        pmusim_request_stop(console->machine);
    }
    console->output_size = 0;
}

static void write_byte(void *context, uint8_t byte)
{
    struct console *console = context;
    console->output[console->output_size++] = byte;
    console->is_mid_line = byte != '\n';
    if (byte == '\n' || console->output_is_terminal ||
        console->output_size == sizeof console->output) {
        flush(console);
    }
}

static bool terminal_has_input(bool idle)
{
    if (!terminal_take()) {
        signals_poll(-1, 0, idle ? BACKGROUND_WAIT_MS : 0);
        return false;
    }
    return signals_poll(STDIN_FILENO, POLLIN, idle ? -1 : 0);
}

/* Returns the first byte of a fresh buffer, or why there is none. */
static int32_t refill(struct console *console, bool idle)
{
    flush(console);
    while (signals_caught() == 0 && !console->output_failed) {
        if (console->input_is_terminal && !terminal_has_input(idle)) {
            break;
        }
        if (!console->input_is_terminal && !signals_poll(STDIN_FILENO, POLLIN, -1)) {
            continue;
        }
        ssize_t count = read(STDIN_FILENO, console->input, sizeof console->input);
        if (count > 0) {
            console->input_size = (size_t)count;
            console->input_next = 1;
            return console->input[0];
        }
        if (count == 0) {
            return PMUSIM_INPUT_END;
        }
        if (errno != EINTR && errno != EAGAIN) {
            const char *cause = strerror(errno);
            console_flush_before(console, STDERR_FILENO);
            say("cannot read the guest's input, so it ends here: %s", cause);
            return PMUSIM_INPUT_END;
        }
    }
    return PMUSIM_INPUT_NOT_YET;
}

static int32_t read_byte(void *context, bool idle)
{
    struct console *console = context;
    if (console->input_next < console->input_size) {
        return console->input[console->input_next++];
    }
    return refill(console, idle);
}

struct pmusim_console console_open(struct console *console)
{
    *console = (struct console){
        .output_is_terminal = isatty(STDOUT_FILENO),
        .input_is_terminal = isatty(STDIN_FILENO),
    };
    return (struct pmusim_console){console, write_byte, read_byte};
}

void console_flush_before(struct console *console, int descriptor)
{
    if (console->is_mid_line && is_same_file(STDOUT_FILENO, descriptor)) {
        write_byte(console, '\n');
    }
    flush(console);
}

void console_close(struct console *console)
{
    flush(console);
    terminal_release();
}
