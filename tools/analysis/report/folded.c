/* Folded stacks: a line for each chain of calls, with its count of the first event. */
#include "tools/analysis/report/writers.h"

#include <inttypes.h>

void write_folded(const struct profile *profile, FILE *out)
{
    const char *names[MAX_PATH_DEPTH + 1];
    for (size_t i = 0; i < profile->path_count; i++) {
        const struct path *path = profile->paths[i];
        names[path->depth] = path->function->name;
        for (uint32_t depth = 1; path->self[0] != 0 && depth <= path->depth; depth++) {
            for (const char *letter = names[depth]; *letter != '\0';
                 letter++) { /* NOLINT(clang-analyzer-core.uninitialized.Assign): callers come first
                              */
                fputs_unlocked(*letter == ';' ? "\\x3b" : (char[]){*letter, '\0'}, out);
            }
            fputc(depth < path->depth ? ';' : ' ', out);
        }
        if (path->self[0] != 0) {
            fprintf(out, "%" PRIu64 "\n", path->self[0]);
        }
    }
}
