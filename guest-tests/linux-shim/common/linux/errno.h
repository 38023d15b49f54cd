/* The error numbers that the drivers return. */
#ifndef LINUX_SHIM_LINUX_ERRNO_H
#define LINUX_SHIM_LINUX_ERRNO_H

#define ENOENT 2
#define ENXIO 6
#define EAGAIN 11
#define ENOMEM 12
#define EBUSY 16
#define ENODEV 19
#define EINVAL 22
#define EOPNOTSUPP 95

#endif
