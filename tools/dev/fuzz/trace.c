/* A trace: the input as it is, and as the records of a chunk whose checks are right. */
#include "tools/dev/fuzz/fuzz.h"
#include "tools/trace/print.h"
#include "tools/trace/replay.h"

#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

static void read_trace(int descriptor)
{
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    struct pmusim_error error;
    struct trace *trace = trace_open(path, &error);
    if (trace != NULL) {
        FILE *nowhere = fopen("/dev/null", "w");
        struct strings lines = describe_setup(trace);
        struct trace_reader reader = trace_history(trace);
        while (reader_next(&reader) != NULL) {
            print_record(&reader.record, NULL, nowhere);
            print_record_as_json(&reader.record, NULL, nowhere);
        }
        struct replay replay;
        replay_create(&replay, trace, &(struct pmusim_options){0}, true, &error);
        replay_destroy(&replay);
        reader_close(&reader);
        strings_free(&lines);
        fclose(nowhere);
    }
    trace_close(trace);
    close(descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct wrapped {
        struct trace_header header;
        struct chunk_header chunk;
        uint8_t packed[];
    } *file = must(malloc(sizeof *file + ZSTD_compressBound(size)));
    file->header = (struct trace_header){TRACE_MAGIC, TRACE_FORMAT};
    file->chunk = (struct chunk_header){
        (uint32_t)ZSTD_compress(file->packed, ZSTD_compressBound(size), bytes, size, 1),
        (uint32_t)size, 0};
    file->chunk.check = chunk_check(&file->chunk);
    read_trace(file_of(file, sizeof *file + file->chunk.packed_size));
    read_trace(file_of(bytes, size));
    free(file);
    return 0;
}
