/* Exit statuses other than the guest's own. */
#ifndef TOOLS_CLI_STATUS_H
#define TOOLS_CLI_STATUS_H

enum {
    STATUS_CHECK_FAILED = 123,
    STATUS_LIMIT = 124,
    STATUS_BAD_INPUT = 125, /* bad usage, or a file that cannot be read or written */
    STATUS_CRASH = 126,
    STATUS_SIGNAL = 128, /* plus the signal's number */
};

#endif
