#ifndef TOOLS_SUPPORT_DIRECTORIES_H
#define TOOLS_SUPPORT_DIRECTORIES_H

#include <stdbool.h>

/* Makes a directory and those on the way to it. Sets errno if it fails. */
bool make_directories(const char *path);

#endif
