#ifndef LINUX_SHIM_LINUX_STRING_H
#define LINUX_SHIM_LINUX_STRING_H

#include "runtime/string.h"

#endif
