/* Errors and warnings. The library never prints or exits. */
#ifndef PMUSIM_ERROR_H
#define PMUSIM_ERROR_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMUSIM_PRINTF(format_index) \
    __attribute__((format(printf, (format_index), (format_index) + 1)))

/* One line that names the thing, the cause and the way out. */
struct pmusim_error {
    char message[1024];
};

/* Sets the message and returns false, so that a caller can write `return pmusim_fail(...)`. */
bool pmusim_fail(struct pmusim_error *error, const char *format, ...) PMUSIM_PRINTF(2);

enum pmusim_warning {
    PMUSIM_WARNING_GUEST,      /* the guest did something that the hardware does not support */
    PMUSIM_WARNING_UNMODELLED, /* the guest used something that the simulator lacks */
};

/* Where a model sends its warnings. The machine passes on each distinct text once. */
struct pmusim_log {
    void *context;
    void (*warn)(void *context, enum pmusim_warning kind, const char *text);
};

void pmusim_warn(const struct pmusim_log *log, enum pmusim_warning kind, const char *format, ...)
    PMUSIM_PRINTF(3);

#ifdef __cplusplus
}
#endif

#endif
