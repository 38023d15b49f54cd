/* A Linux program for any architecture, which calls `spin` from each kind of chain. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SEPARATE __attribute__((noinline)) static

static jmp_buf escape;
static volatile int32_t turns = 1000000;

/* For long enough to be preempted. */
SEPARATE void spin(void)
{
    for (int32_t i = 0; i < turns; i++) {
    }
}

SEPARATE void *in_thread(void *argument)
{
    spin();
    return argument;
}

SEPARATE void jump_out(void)
{
    longjmp(escape, 1);
}

SEPARATE void jumper(void)
{
    if (setjmp(escape) == 0) {
        jump_out();
    }
    spin();
}

SEPARATE void forks(void)
{
    if (fork() == 0) {
        spin();
        _exit(0);
    }
    wait(NULL);
}

SEPARATE void on_signal(int number)
{
    (void)number;
    spin();
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    jumper();
    pthread_join(thread, NULL);
    forks();
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
    spin();
    return 0;
}
