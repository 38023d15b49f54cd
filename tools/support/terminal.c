#include "tools/support/terminal.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <termios.h>
#include <unistd.h>

static const int leaving_signals[] = {SIGTSTP, SIGQUIT, SIGABRT, SIGSEGV, SIGBUS, SIGILL,
                                      SIGFPE,  SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};

enum { SIGNAL_COUNT = sizeof leaving_signals / sizeof leaving_signals[0] };

static volatile sig_atomic_t is_taken;
static struct termios saved_mode;
static struct sigaction saved_actions[SIGNAL_COUNT];

static void on_leaving(int number)
{
    int saved_errno = errno;
    terminal_release();
    raise(number); /* it is blocked until this returns, and then has its former action */
    errno = saved_errno;
}

static sigset_t block_signals(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

static bool take(bool is_raw)
{
    if (is_taken) {
        return true;
    }
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    if (foreground > 0 && foreground != getpgrp()) {
        return false;
    }
    if (tcgetattr(STDIN_FILENO, &saved_mode) != 0) {
        return true; /* it has hung up, as the read will show */
    }

    struct termios mode = saved_mode;
    mode.c_lflag &= ~(tcflag_t)(ECHO | ICANON);
    if (is_raw) {
        cfmakeraw(&mode);
    }
    mode.c_cc[VMIN] = 1;
    mode.c_cc[VTIME] = 0;

    sigset_t mask = block_signals();
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(leaving_signals[i], &(struct sigaction){.sa_handler = on_leaving},
                  &saved_actions[i]);
    }
    tcsetattr(STDIN_FILENO, TCSANOW, &mode);
    is_taken = true;
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return true;
}

bool terminal_take(void)
{
    return take(false);
}

bool terminal_take_raw(void)
{
    return take(true);
}

void terminal_release(void)
{
    sigset_t mask = block_signals();
    if (is_taken) {
        tcsetattr(STDIN_FILENO, TCSANOW, &saved_mode);
        for (size_t i = 0; i < SIGNAL_COUNT; i++) {
            sigaction(leaving_signals[i], &saved_actions[i], NULL);
        }
        is_taken = false;
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
}
