#ifndef LINUX_SHIM_LINUX_SCHED_H
#define LINUX_SHIM_LINUX_SCHED_H

#include <linux/types.h>

#endif
