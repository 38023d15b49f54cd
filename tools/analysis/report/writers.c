#include "tools/analysis/report/writers.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *pattern;
    profile_writer *write;
} formats[] = {
    {"-", write_table},
    {"*.txt", write_table},
    {"*.html", write_html},
    {"*.htm", write_html},
    {"*.folded", write_folded},
    {"*.collapsed", write_folded},
    {"*.callgrind", write_callgrind},
    {"callgrind.out*", write_callgrind},
    {"*.pprof", write_pprof},
    {"*.pb.gz", write_pprof},
    {"*.json", write_perfetto},
    {"*.perfetto", write_perfetto},
};

profile_writer *writer_for(const char *path, struct pmusim_error *error)
{
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++) {
        if (fnmatch(formats[i].pattern, basename(path), FNM_CASEFOLD) == 0) {
            return formats[i].write;
        }
    }
    pmusim_fail(error,
                "'%s' names no format; end it in .html, .txt, .folded, .callgrind, .pprof or .json "
                "(for Perfetto), or give - for a table",
                path);
    return NULL;
}

bool profile_write(const struct profile *profile, const struct output_file *file,
                   struct pmusim_error *error)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&bytes, &size));
    writer_for(file->path, error)(profile, out);
    bool is_written = fclose(out) == 0 ? output_file_write(file, bytes, size, error)
                                       : pmusim_fail(error, "%s: out of memory", file->path);
    free(bytes);
    return is_written;
}
