/* Asking the host's own programs. */
#ifndef TOOLS_SUPPORT_PROGRAMS_H
#define TOOLS_SUPPORT_PROGRAMS_H

/* Runs a shell script with no input, and with `arguments`, which NULL ends, as $1 and so on.
 * Returns the first line that it prints, or NULL if that is empty. Free it. */
char *script_first_line(const char *script, const char *const *arguments);

#endif
