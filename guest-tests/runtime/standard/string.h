/* For a file that was written for a C library. */
#include "runtime/string.h"
