/* For a file that was written for a C library. This has printf and its like, and no files. */
#include "runtime/print.h"
