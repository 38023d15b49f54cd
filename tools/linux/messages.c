#include "tools/linux/messages.h"

#include "tools/support/text.h"

#include <errno.h>

static const char *advice_on(const char *action, const char *object, uint32_t cause)
{
    if (strstr(object, "fuse") != NULL && strcmp(action, "run") != 0) {
        return "; the kernel needs CONFIG_FUSE_FS, and if that is a module, its own --modules";
    }
    if (cause == ENOMEM) {
        return "; raise --memory";
    }
    if (cause == ENOEXEC) {
        return "; it has to be a Linux program for this machine, or a script that starts with #!";
    }
    return cause == ENOENT && strcmp(action, "run") == 0
               ? "; its interpreter is missing, or it is a script with CRLF line ends"
               : "";
}

char *describe_failure(struct request request)
{
    const char *action = request_take_text(&request);
    const char *object = request_take_text(&request);
    return text_format("the guest cannot %s %s: %s%s", action, object,
                       strerror((int)request.number), advice_on(action, object, request.number));
}
