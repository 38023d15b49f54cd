/* JSON inside a web page's <script> element. */
#ifndef TOOLS_SUPPORT_SCRIPT_JSON_H
#define TOOLS_SUPPORT_SCRIPT_JSON_H

#include <jansson.h>
#include <stdio.h>
#include <string.h>

/* With no '<' in it, no name can end the element. */
static inline int script_json_write_part(const char *text, size_t size, void *out)
{
    for (const char *mark = NULL; (mark = memchr(text, '<', size)) != NULL; text = mark + 1) {
        fwrite(text, 1, (size_t)(mark - text), out);
        fputs("\\u003c", out);
        size -= (size_t)(mark + 1 - text);
    }
    fwrite_unlocked(text, 1, size, out);
    return 0;
}

static inline void script_json_write(const json_t *json, size_t flags, FILE *out)
{
    json_dump_callback(json, script_json_write_part, out, flags);
}

#endif
