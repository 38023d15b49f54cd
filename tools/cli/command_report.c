/* pmusim report */
#include "tools/analysis/report/avm.h"
#include "tools/analysis/report/writers.h"
#include "tools/cli/commands.h"
#include "tools/support/message.h"
#include "tools/support/status.h"

#include <errno.h>
#include <string.h>

struct report_options {
    const char *path;
    struct strings outputs;
};

static bool take_csv(void *settings, const char *value, struct pmusim_error *error)
{
    struct report_options *options = settings;
    if (options->path != NULL) {
        return pmusim_fail(
            error, "report takes one CSV file, not both '%s' and '%s'; name an output with -o",
            options->path, value);
    }
    options->path = value;
    return true;
}

static bool take_output(void *settings, const char *value, struct pmusim_error *error)
{
    strings_add_copy(&((struct report_options *)settings)->outputs, value);
    return writer_for(value, error) != NULL;
}

static bool write_output(const struct profile *profile, const char *path, const char *input,
                         struct pmusim_error *error)
{
    struct output_file file = {.stream = -1};
    bool is_written =
        is_same_path(path, input)
            ? pmusim_fail(error, "%s: is the input; give -o another file", path)
            : output_file_open(&file, path, error) && profile_write(profile, &file, error);
    output_file_close(&file);
    return is_written;
}

static int report(const struct report_options *options)
{
    struct pmusim_error error;
    bool is_stdin = strcmp(options->path, "-") == 0;
    FILE *file = is_stdin ? stdin : fopen(options->path, "re");
    if (file == NULL) {
        say("%s: cannot open: %s", options->path, strerror(errno));
        return STATUS_BAD_INPUT;
    }
    struct profile profile = {0};
    bool is_done = avm_read(file, is_stdin ? "standard input" : options->path, &profile, &error);
    fclose(file);
    for (size_t i = 0; is_done && i < options->outputs.count; i++) {
        is_done = write_output(&profile, options->outputs.items[i], options->path, &error);
    }
    profile_free(&profile);
    return is_done ? 0 : refuse(&error);
}

static int report_main(int argc, char **argv)
{
    struct report_options options = {0};
    int status = 0;
    if (command_parse(&report_command, argc, argv, &options, &status)) {
        if (options.outputs.count == 0) {
            strings_add_copy(&options.outputs, "-");
        }
        status = report(&options);
    }
    strings_free(&options.outputs);
    return status;
}

static const struct command_option report_option_table[] = {
    {"profile", "FILE", "write it in the format of its extension; may be repeated", take_output,
     'o'},
    {0},
};

const struct command report_command = {
    .name = "report",
    .synopsis = "[OPTIONS] FILE.csv",
    .summary = "Make a profile of the CSV of AVM's trace profiler",
    .details = "Without -o, it prints the top functions. The extensions are .html, .txt, .folded,\n"
               ".callgrind, .pprof and .json, which is a timeline for Perfetto. Lines that are no\n"
               "rows are passed over, so a log of the console will do. - is standard input.\n",
    .options = {report_option_table},
    .required_operand = "file",
    .take_operand = take_csv,
    .main = report_main,
};
