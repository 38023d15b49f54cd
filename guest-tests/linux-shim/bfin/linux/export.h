/* There are no modules. */
#ifndef LINUX_SHIM_BFIN_LINUX_EXPORT_H
#define LINUX_SHIM_BFIN_LINUX_EXPORT_H

#define EXPORT_SYMBOL(name) extern __typeof__(name)(name)

#endif
