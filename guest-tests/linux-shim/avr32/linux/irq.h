#ifndef LINUX_SHIM_LINUX_IRQ_H
#define LINUX_SHIM_LINUX_IRQ_H

#include <linux/interrupt.h>

#endif
