#ifndef TOOLS_SUPPORT_DIRECTORIES_H
#define TOOLS_SUPPORT_DIRECTORIES_H

#include <stdbool.h>

/* Makes a directory and those on the way to it. Sets errno if it fails. */
bool make_directories(const char *path);

/* For reading; or -1. It ignores `context`, and has it so as to serve as a callback. */
int open_regular_file(void *context, const char *path);

#endif
