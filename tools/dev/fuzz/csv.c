/* AVM's CSV, and every format that it can be written in. */
#include "tools/analysis/report/avm.h"
#include "tools/analysis/report/writers.h"
#include "tools/dev/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static profile_writer *const writers[] = {write_table, write_folded,   write_callgrind,
                                              write_pprof, write_perfetto, write_html};
    FILE *file = must(fdopen(file_of(bytes, size), "r"));
    FILE *nowhere = must(fopen("/dev/null", "w"));
    struct profile profile = {0};
    if (fseek(file, 0, SEEK_SET) == 0 &&
        avm_read(file, "input", &profile, &(struct pmusim_error){0})) {
        writers[size % (sizeof writers / sizeof writers[0])](&profile, nowhere);
    }
    profile_free(&profile);
    fclose(nowhere);
    fclose(file);
    return 0;
}
