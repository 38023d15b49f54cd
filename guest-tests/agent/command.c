/* Runs the command. Its output is a file that the agent follows, since `perf record` would take a
 * pipe for the place of its data. Its input and its errors are pipes.
 *
 * Input is fetched only when a process has read its pipe empty, which Linux signals to the writer.
 * One that polls gives no such sign, so the host is also asked whenever all has been quiet. */
#include "agent/agent.h"

#define OUTPUT_PATH "/run/stdout"

enum { INPUT, OUTPUT, ERRORS, STREAM_COUNT, SIGNALS = INPUT };
enum {
    READ_END,
    WRITE_END,
    QUIET_MS = 1000,
    EAGER_MS = 20,
    SIGNAL_STATUS = 128,
    KEPT_OUTPUT = 1 << 20,
    SEARCHED_DESCRIPTORS = 64
};

struct command {
    int64_t process;
    int32_t pipes[STREAM_COUNT][2]; /* for the output, two descriptors of the file */
    int64_t output_passed;
    bool wants_input;
    bool has_input; /* it has not ended */
    bool has_ended;
    uint32_t status;
};

static void block_signals(uint64_t set)
{
    CALL(rt_sigprocmask, SIG_SETMASK, &set, 0, sizeof set);
}

static void start(struct command *command, const char *program, char *const *arguments,
                  char *const *variables)
{
    int32_t failures[2] = {0};
    int64_t failure = 0;
    checked(CALL(pipe2, failures, O_CLOEXEC), "run", program);
    command->process = checked(CALL(fork, 0), "run", program);
    if (command->process == 0) {
        for (int32_t stream = INPUT; stream < STREAM_COUNT; stream++) {
            CALL(dup2, command->pipes[stream][stream == INPUT ? READ_END : WRITE_END], stream);
        }
        CALL(ioperm, 0, AGENT_PORT + 4, false);
        CALL(setsid, 0);
        block_signals(0);
        failure = CALL(execve, program, arguments, variables);
        CALL(write, failures[WRITE_END], &failure, sizeof failure);
        CALL(exit, 1);
    }
    CALL(close, failures[WRITE_END]);
    CALL(read, failures[READ_END], &failure, sizeof failure);
    checked(failure, "run", program);
}

static void pass_errors(const struct command *command)
{
    for (int64_t size = 0; (size = CALL(read, command->pipes[ERRORS][READ_END], message->bytes,
                                        AGENT_MAX_BYTES)) > 0;) {
        ask(AGENT_OUTPUT, ERRORS, (size_t)size);
    }
}

static void pass_output(struct command *command)
{
    int32_t file = command->pipes[OUTPUT][READ_END];
    struct stat status = {0};
    CALL(fstat, file, &status);
    if (status.size < command->output_passed) { /* a process has opened /dev/stdout anew */
        command->output_passed = 0;
    }
    int64_t before = command->output_passed;
    for (int64_t size = 0; (size = CALL(pread64, file, message->bytes, AGENT_MAX_BYTES,
                                        command->output_passed)) > 0;) {
        ask(AGENT_OUTPUT, OUTPUT, (size_t)size);
        command->output_passed += size;
    }
    if (command->output_passed / KEPT_OUTPUT != before / KEPT_OUTPUT) {
        CALL(fallocate, file, FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE, 0,
             command->output_passed);
    }
}

static int64_t latest_process(void)
{
    char text[64] = "";
    int64_t file = CALL(openat, AT_FDCWD, "/proc/loadavg", O_RDONLY);
    CALL(read, file, text, sizeof text - 1);
    CALL(close, file);
    int64_t last_number = 0;
    for (const char *digit = text; *digit > '\n'; digit++) {
        last_number = *digit == ' ' ? 0 : last_number * 10 + *digit - '0';
    }
    return last_number;
}

/* A process that has opened /dev/stdout would write from an offset of its own, over the others. */
static void make_all_append(const struct command *command)
{
    struct stat output = {0};
    CALL(fstat, command->pipes[OUTPUT][READ_END], &output);
    for (int64_t number = latest_process(); number >= command->process; number--) {
        int64_t process = CALL(pidfd_open, number);
        for (int32_t descriptor = 0; process >= 0 && descriptor < SEARCHED_DESCRIPTORS;
             descriptor++) {
            int64_t file = CALL(pidfd_getfd, process, descriptor);
            struct stat status = {0};
            if (file >= 0 && CALL(fstat, file, &status) == 0 && status.device == output.device &&
                status.inode == output.inode) {
                CALL(fcntl, file, F_SETFL, O_APPEND);
            }
            CALL(close, file);
        }
        CALL(close, process);
    }
}

/* Linux 6.12 tells of an open before the new descriptor exists. So look for it again after each
 * change, up to the first write: until then, its offset is the end of the file that it emptied.
 * It is kept out of the main loop, whose instructions are in every command's counts. */
static __attribute__((noinline)) void follow_open(struct command *command,
                                                  struct pollfd waits[STREAM_COUNT])
{
    make_all_append(command);
    pass_output(command);
    for (bool is_opening = true; is_opening;) {
        int64_t before = command->output_passed;
        struct inotify_event change = {0};
        is_opening = CALL(poll, waits, STREAM_COUNT, EAGER_MS) > 0 && waits[OUTPUT].found != 0 &&
                     CALL(read, waits[OUTPUT].descriptor, &change, sizeof change) > 0;
        make_all_append(command);
        pass_output(command);
        is_opening &= command->output_passed <= before;
    }
}

static void take_change(struct command *command, struct pollfd waits[STREAM_COUNT])
{
    struct inotify_event change = {0};
    CALL(read, waits[OUTPUT].descriptor, &change, sizeof change);
    if (change.mask & IN_OPEN) {
        follow_open(command, waits);
    }
    pass_output(command);
}

static void pass_input(struct command *command)
{
    int32_t pipe = command->pipes[INPUT][WRITE_END];
    int32_t unread = 0;
    if (!command->has_input || CALL(ioctl, pipe, FIONREAD, &unread) != 0 || unread != 0) {
        command->wants_input = false;
        return;
    }
    size_t size = ask(AGENT_INPUT, command->wants_input, 0);
    command->wants_input &= message->kind == AGENT_NOTHING;
    if (message->kind == AGENT_DATA) {
        CALL(write, pipe, message->bytes, size);
    } else if (message->kind == AGENT_END) {
        CALL(close, pipe);
        command->has_input = false;
    }
}

static void take_signal(struct command *command, int32_t signals)
{
    struct signalfd_siginfo signal = {0};
    CALL(read, signals, &signal, sizeof signal);
    if (signal.number == SIGIO) {
        command->wants_input = true;
        pass_input(command);
        return;
    }
    uint32_t status = 0;
    for (int64_t process = 0; (process = CALL(wait4, -1, &status, WNOHANG)) > 0;) {
        if (process == command->process) {
            command->has_ended = true;
            command->status = (status & 0x7f) != 0 ? SIGNAL_STATUS + (status & 0x7f) : status >> 8;
        }
    }
}

/* Sets what to wait for: signals, changes of the output, and errors. */
static void open_streams(struct command *command, struct pollfd waits[STREAM_COUNT])
{
    checked(CALL(pipe2, command->pipes[INPUT], O_CLOEXEC), "make", "a pipe");
    CALL(fcntl, command->pipes[INPUT][WRITE_END], F_SETOWN, CALL(getpid, 0));
    CALL(fcntl, command->pipes[INPUT][WRITE_END], F_SETFL, O_ASYNC | O_NONBLOCK);
    uint64_t set = 1U << (SIGCHLD - 1) | 1U << (SIGIO - 1);
    block_signals(set);
    int64_t signals = checked(CALL(signalfd4, -1, &set, sizeof set, O_CLOEXEC), "use", "signalfd");
    waits[SIGNALS] = (struct pollfd){(int32_t)signals, POLLIN, 0};

    int64_t output =
        CALL(openat, AT_FDCWD, OUTPUT_PATH, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    command->pipes[OUTPUT][WRITE_END] = (int32_t)checked(output, "create", OUTPUT_PATH);
    command->pipes[OUTPUT][READ_END] =
        (int32_t)CALL(openat, AT_FDCWD, OUTPUT_PATH, O_RDWR | O_CLOEXEC);
    int64_t changes = checked(CALL(inotify_init1, O_CLOEXEC), "use", "inotify");
    CALL(inotify_add_watch, changes, OUTPUT_PATH, IN_MODIFY | IN_OPEN);
    waits[OUTPUT] = (struct pollfd){(int32_t)changes, POLLIN, 0};

    checked(CALL(pipe2, command->pipes[ERRORS], O_CLOEXEC), "make", "a pipe");
    CALL(fcntl, command->pipes[ERRORS][READ_END], F_SETFL, O_NONBLOCK);
    waits[ERRORS] = (struct pollfd){command->pipes[ERRORS][READ_END], POLLIN, 0};
}

uint32_t run_command(const char *program, char *const *arguments, char *const *variables)
{
    struct command command = {.has_input = true};
    struct pollfd waits[STREAM_COUNT];
    open_streams(&command, waits);
    start(&command, program, arguments, variables);
    while (!command.has_ended) {
        if (CALL(poll, waits, STREAM_COUNT,
                 !command.has_input    ? -1
                 : command.wants_input ? EAGER_MS
                                       : QUIET_MS) == 0) {
            pass_input(&command);
        }
        if (waits[OUTPUT].found != 0) {
            take_change(&command, waits);
        }
        if (waits[ERRORS].found != 0) {
            pass_errors(&command);
        }
        if (waits[SIGNALS].found != 0) {
            take_signal(&command, waits[SIGNALS].descriptor);
        }
    }
    CALL(kill, -1, SIGKILL);
    while (CALL(wait4, -1) > 0) {
    }
    pass_output(&command);
    pass_errors(&command);
    return command.status;
}
