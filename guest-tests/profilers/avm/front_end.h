/* The profiler's files. */
#ifndef PROFILERS_AVM_FRONT_END_H
#define PROFILERS_AVM_FRONT_END_H

#define PROFILE_DIRECTORY "/proc/avm/profile"

/* Makes the files, and starts a run if the command line has boot_profiling[=MBYTES]. */
void front_end_start(const char *directory);

#endif
