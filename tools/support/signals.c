#include "tools/support/signals.h"

#include "tools/support/status.h"
#include "tools/support/terminal.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

static volatile sig_atomic_t caught;
static struct pmusim *_Atomic running;

/* This becomes readable at the first signal, so a signal just before a wait still ends the wait. */
static int wake_up = -1;

static void stop_if_caught(void)
{
    struct pmusim *machine = running;
    if (caught != 0 && machine != NULL) {
        pmusim_request_stop(machine);
    }
}

/* A second signal does no more than the first, since timeout(1) sends each one twice. */
static void on_signal(int number)
{
    int saved_errno = errno;
    caught = number;
    stop_if_caught();
    eventfd_write(wake_up, 1);
    errno = saved_errno;
}

/* No guest should be able to cause this. Nothing can be saved after it. */
static void on_failure(int number)
{
    const char *text = number == SIGABRT
                           ? "pmusim: the emulator failed on this guest (abort), "
                             "which is a bug in pmusim or Unicorn\n"
                           : "pmusim: the emulator failed on this guest (host fault), "
                             "which is a bug in pmusim or Unicorn\n";
    terminal_release();
    (void)!write(STDERR_FILENO, text, strlen(text));
    _exit(STATUS_CRASH);
}

void signals_guard(bool is_running)
{
    static const int failures[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    static struct sigaction earlier[sizeof failures / sizeof failures[0]];
    static char stack[1 << 16];
    const struct sigaction action = {.sa_handler = on_failure, .sa_flags = SA_ONSTACK};
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < sizeof failures / sizeof failures[0]; i++) {
        sigaction(failures[i], is_running ? &action : &earlier[i], is_running ? &earlier[i] : NULL);
    }
}

void signals_catch(void)
{
    if (wake_up < 0) {
        wake_up = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    const struct sigaction action = {.sa_handler = on_signal};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    struct sigaction hang_up;
    sigaction(SIGHUP, NULL, &hang_up);
    if (hang_up.sa_handler != SIG_IGN) { /* as it is under nohup(1) */
        sigaction(SIGHUP, &action, NULL);
    }
}

void signals_stop(struct pmusim *machine)
{
    running = machine;
    stop_if_caught();
}

int signals_caught(void)
{
    return caught;
}

bool signals_poll(int descriptor, short events, int timeout_ms)
{
    struct pollfd waits[] = {{descriptor, events, 0}, {wake_up, POLLIN, 0}};
    return poll(waits, 2, timeout_ms) > 0 && waits[0].revents != 0;
}
