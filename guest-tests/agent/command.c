/* Runs the command, and feeds its input.
 *
 * Its output and its errors are files of the host's tree, since `perf record` would take a pipe for
 * the place of its data. The host sees for itself whether anything waits for input, so the agent
 * only has to ask often enough: after each read of the pipe, and then at longer and longer gaps. */
#include "agent/agent.h"

enum { INPUT, OUTPUT, ERRORS, STREAM_COUNT };
enum { SIGNALS, TERMINAL, WAIT_COUNT };
enum { READ_END, WRITE_END, SIGNAL_STATUS = 128 };
enum { LEAST_GAP = 1000000, MOST_GAP = 64000000, MOST_TERMINAL_GAP = 8000000 }; /* nanoseconds */

struct command {
    uint32_t flags;
    intptr_t process;
    int32_t streams[STREAM_COUNT];
    struct pollfd waits[WAIT_COUNT];

    int32_t feed; /* to which its input is written; or -1 */
    int32_t gap;
    struct agent_time until_asking;

    bool has_ended;
    uint32_t status;
};

static int32_t open_stream(const char *path, int32_t flags)
{
    return (int32_t)checked(CALL(openat, AT_FDCWD, path, flags | O_LARGEFILE | O_CLOEXEC), "open",
                            path);
}

static void open_pipe(struct command *command)
{
    int32_t ends[2] = {0};
    checked(CALL(pipe2, ends, O_CLOEXEC), "make", "a pipe");
    CALL(fcntl, ends[WRITE_END], F_SETOWN, 1);
    CALL(fcntl, ends[WRITE_END], F_SETFL, O_ASYNC | O_NONBLOCK);
    command->streams[INPUT] = ends[READ_END];
    command->feed = ends[WRITE_END];

    struct pollfd wait = {ends[READ_END], POLLIN, 0};
    struct agent_time moment = {0, LEAST_GAP};
    ask(AGENT_INPUT_PIPE, 0, 0);
    CALL(ppoll, &wait, 1, &moment);
}

static void open_terminal(struct command *command)
{
    command->feed = open_stream("/dev/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK);
    command->waits[TERMINAL].descriptor = command->feed;
    CALL(ioctl, command->feed, TIOCSPTLCK, &(int32_t){0});
    intptr_t terminal = CALL(ioctl, command->feed, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
    command->streams[INPUT] = (int32_t)checked(terminal, "open", "a terminal");
    command->streams[OUTPUT] = command->streams[INPUT];
    if (command->flags & RUN_TERMINAL_ERRORS) {
        command->streams[ERRORS] = command->streams[INPUT];
    }
}

static void open_streams(struct command *command)
{
    command->streams[OUTPUT] = open_stream("/" AGENT_STREAM_PREFIX "1", O_WRONLY | O_APPEND);
    command->streams[ERRORS] = open_stream("/" AGENT_STREAM_PREFIX "2", O_WRONLY | O_APPEND);
    if (command->flags & RUN_INPUT_FILE) {
        command->streams[INPUT] = open_stream("/" AGENT_STREAM_PREFIX "0", O_RDONLY);
    } else if (command->flags & RUN_TERMINAL) {
        open_terminal(command);
    } else {
        open_pipe(command);
    }
}

static void start(struct command *command, const char *program, char *const *arguments,
                  char *const *variables)
{
    int32_t failures[2] = {0};
    intptr_t failure = 0;
    checked(CALL(pipe2, failures, O_CLOEXEC), "run", program);
    command->process = checked(CALL(clone, SIGCHLD), "run", program);
    if (command->process == 0) {
        for (int32_t stream = INPUT; stream < STREAM_COUNT; stream++) {
            CALL(dup3, command->streams[stream], stream);
        }
        link_close();
        CALL(setsid, 0);
        CALL(ioctl, INPUT, TIOCSCTTY);
        block_signals(0);
        failure = CALL(execve, program, arguments, variables);
        CALL(write, failures[WRITE_END], &failure, sizeof failure);
        CALL(exit, 1);
    }
    CALL(close, failures[WRITE_END]);
    CALL(read, failures[READ_END], &failure, sizeof failure);
    checked(failure, "run", program);
}

static void pass_terminal_output(const struct command *command)
{
    for (intptr_t size = 0; (size = CALL(read, command->waits[TERMINAL].descriptor, message->bytes,
                                         AGENT_MAX_BYTES)) > 0;) {
        ask(AGENT_OUTPUT, OUTPUT, (size_t)size);
    }
}

static void pass_input(struct command *command)
{
    bool is_terminal = (command->flags & RUN_TERMINAL) != 0;
    int32_t unread = 0;
    if (command->feed < 0) {
        return;
    }
    if (is_terminal || (CALL(ioctl, command->feed, FIONREAD, &unread) == 0 && unread == 0)) {
        size_t size = ask(AGENT_INPUT, 0, 0);
        if (message->kind == AGENT_DATA) {
            CALL(write, command->feed, message->bytes, size);
            command->gap = LEAST_GAP;
        } else if (message->kind == AGENT_WINDOW) {
            const uint32_t window[2] = {message->number, 0};
            CALL(ioctl, command->feed, TIOCSWINSZ, window);
        } else if (message->kind == AGENT_END) {
            CALL(close, command->feed);
            command->feed = command->waits[TERMINAL].descriptor = -1;
        }
    }
    command->until_asking = (struct agent_time){0, command->gap};
    command->gap *= command->gap < (is_terminal ? MOST_TERMINAL_GAP : MOST_GAP) ? 2 : 1;
}

static void take_signal(struct command *command)
{
    struct signalfd_siginfo signal = {0};
    CALL(read, command->waits[SIGNALS].descriptor, &signal, sizeof signal);
    if (signal.number == SIGIO) {
        pass_input(command);
        return;
    }
    uint32_t status = 0;
    for (intptr_t process = 0; (process = CALL(wait4, -1, &status, WNOHANG)) > 0;) {
        if (process == command->process) {
            command->has_ended = true;
            command->status = (status & 0x7f) != 0 ? SIGNAL_STATUS + (status & 0x7f) : status >> 8;
        }
    }
}

static void serve(struct command *command)
{
    /* The kernel leaves in the timeout what remains of it. */
    if (CALL(ppoll, command->waits, WAIT_COUNT,
             command->feed >= 0 ? &command->until_asking : NULL) == 0 ||
        command->waits[TERMINAL].found != 0) {
        pass_terminal_output(command);
        pass_input(command);
    }
    if (command->waits[SIGNALS].found != 0) {
        take_signal(command);
    }
}

static void finish(const struct command *command)
{
    CALL(kill, -1, SIGKILL);
    while (CALL(wait4, -1) > 0) {
    }
    pass_terminal_output(command);
    if (command->flags & RUN_INPUT_FILE) {
        *(int64_t *)message->bytes = CALL(lseek, command->streams[INPUT], 0, SEEK_CUR);
        ask(AGENT_INPUT_OFFSET, 0, sizeof(int64_t));
    }
}

uint32_t run_command(const char *program, char *const *arguments, char *const *variables,
                     uint32_t flags)
{
    const uint64_t set = 1U << (SIGCHLD - 1) | 1U << (SIGIO - 1);
    intptr_t signals = checked(CALL(signalfd4, -1, &set, sizeof set, O_CLOEXEC), "use", "signalfd");
    struct command command = {
        .flags = flags,
        .waits = {{(int32_t)signals, POLLIN, 0}, {-1, POLLIN, 0}},
        .feed = -1,
        .gap = MOST_TERMINAL_GAP,
    };
    open_streams(&command);
    pass_input(&command);

    /* The timer's ticks then fall on the command in the same way, whatever has come before. */
    wait_for_round_time(1);
    CALL(clock_settime, CLOCK_REALTIME, (&(struct agent_time){AGENT_EPOCH, 0}));
    start(&command, program, arguments, variables);
    while (!command.has_ended) {
        serve(&command);
    }
    finish(&command);
    return command.status;
}
