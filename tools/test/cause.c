#include "tools/test/cause.h"

#include "tools/support/text.h"

#include <stdint.h>
#include <string.h>

static bool begins(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The lower, the more it says. */
static uint32_t rank_of(const char *line, bool is_own_status)
{
    static const char *const findings[] = {"verify: FAILED", "pmusim: fault: ", "lint: "};
    enum { COUNT = sizeof findings / sizeof findings[0] };
    for (uint32_t i = 0; i < COUNT; i++) {
        if (begins(line, findings[i])) {
            return i;
        }
    }
    if (!is_own_status || !begins(line, "pmusim: ") || begins(line, "pmusim: --strict")) {
        return UINT32_MAX;
    }
    return begins(line, "pmusim: warning: ") ? COUNT + 1 : COUNT;
}

char *find_cause(const char *messages, bool is_own_status)
{
    struct strings lines = {0};
    strings_add_lines(&lines, messages);
    size_t best = 0;
    uint32_t best_rank = UINT32_MAX;
    for (size_t i = 0; i < lines.count; i++) {
        uint32_t rank = rank_of(lines.items[i], is_own_status);
        best = rank < best_rank ? i : best;
        best_rank = rank < best_rank ? rank : best_rank;
    }
    char *cause = NULL;
    if (best_rank != UINT32_MAX) {
        const char *next = best + 1 < lines.count ? lines.items[best + 1] : "";
        next += strspn(next, " ");
        bool has_site = begins(next, "at ");
        cause =
            text_format("%s%s%s", lines.items[best], has_site ? ", " : "", has_site ? next : "");
    }
    strings_free(&lines);
    return cause;
}
