/* A guest links one driver, and perf_init calls its initcall. */
#ifndef LINUX_SHIM_BFIN_LINUX_INIT_H
#define LINUX_SHIM_BFIN_LINUX_INIT_H

extern int (*const driver_initcall)(void);

#define __init /* NOLINT(bugprone-reserved-identifier) */
#define early_initcall(function) int (*const driver_initcall)(void) = (function)

#endif
