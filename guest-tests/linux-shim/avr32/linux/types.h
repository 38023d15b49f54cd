/* The small things that every kernel file takes for granted. */
#ifndef LINUX_SHIM_LINUX_TYPES_H
#define LINUX_SHIM_LINUX_TYPES_H

#include "runtime/print.h"
#include "runtime/string.h"

#include <stdint.h>

typedef uint32_t u32;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the kernel's names */
#define __init
#define __initdata
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#define likely(condition) (condition)
#define KERN_ERR "# "
#define KERN_INFO "# "
#define printk printf
#define pr_debug(...) ((void)0)

#endif
