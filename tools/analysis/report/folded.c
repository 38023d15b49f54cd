/* Folded stacks: a line for each chain of calls, with its count of the first event. */
#include "tools/analysis/report/writers.h"

#include <inttypes.h>
#include <string.h>

static void write_name(const char *name, FILE *out)
{
    for (const char *mark = NULL; (mark = strchr(name, ';')) != NULL; name = mark + 1) {
        fwrite_unlocked(name, 1, (size_t)(mark - name), out);
        fputs_unlocked("\\x3b", out);
    }
    fputs_unlocked(name, out);
}

void write_folded(const struct profile *profile, FILE *out)
{
    const char *names[MAX_PATH_DEPTH + 1];
    for (size_t i = 0; i < profile->path_count; i++) {
        const struct path *path = profile->paths[i];
        names[path->depth] = path->function->name;
        for (uint32_t depth = 1; path->self[0] != 0 && depth <= path->depth; depth++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): callers come first */
            write_name(names[depth], out);
            fputc_unlocked(depth < path->depth ? ';' : ' ', out);
        }
        if (path->self[0] != 0) {
            fprintf(out, "%" PRIu64 "\n", path->self[0]);
        }
    }
}
