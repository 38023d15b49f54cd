/* Prints how many instructions a program executes on the host, by stepping it. The rounds of a
 * repeated string instruction count as one. Usage: stepper PROGRAM */
#include <inttypes.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    pid_t child = argc > 1 ? fork() : -1;
    if (child == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        execv(argv[1], argv + 1);
        return 1;
    }
    uint64_t count = 0;
    uint64_t previous = 0;
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
        struct user_regs_struct registers = {0};
        ptrace(PTRACE_GETREGS, child, NULL, &registers);
        count += registers.rip != previous;
        previous = registers.rip;
        ptrace(PTRACE_SINGLESTEP, child, NULL, NULL);
    }
    printf("%" PRIu64 "\n", count);
    return count == 0;
}
