#include "tools/analysis/report/writers.h"

#include <fnmatch.h>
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

static void write_profile(const void *profile, const char *path, FILE *out)
{
    writer_for(path, &(struct pmusim_error){0})(profile, out);
}

bool profile_write(const struct profile *profile, const struct output_file *file,
                   struct pmusim_error *error)
{
    return output_file_print(file, write_profile, profile, error);
}
