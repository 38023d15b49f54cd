/* pmusim diff */
#include "tools/analysis/diff/writers.h"
#include "tools/cli/commands.h"
#include "tools/support/message.h"
#include "tools/support/output.h"
#include "tools/support/values.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

struct diff_options {
    struct comparison comparison;
    const char *paths[SIDES];
    struct strings outputs;
};

static comparison_writer *writer_for(const char *path)
{
    static const struct {
        const char *pattern;
        comparison_writer *write;
    } formats[] = {
        {"-", write_diff_text},      {"*.txt", write_diff_text},  {"*.md", write_diff_markdown},
        {"*.json", write_diff_json}, {"*.html", write_diff_page}, {"*.htm", write_diff_page},
    };
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++) {
        if (fnmatch(formats[i].pattern, basename(path), FNM_CASEFOLD) == 0) {
            return formats[i].write;
        }
    }
    return NULL;
}

static bool take_path(void *settings, const char *value, struct pmusim_error *error)
{
    const char **paths = ((struct diff_options *)settings)->paths;
    if (paths[NEW] != NULL) {
        return pmusim_fail(
            error, "diff takes two files, and '%s' is a third; name an output with -o", value);
    }
    paths[paths[OLD] != NULL] = value;
    return true;
}

static bool take_output(void *settings, const char *value, struct pmusim_error *error)
{
    struct diff_options *options = settings;
    strings_add_copy(&options->outputs, value);
    options->comparison.keeps_chains |= writer_for(value) == write_diff_page;
    return writer_for(value) != NULL ||
           pmusim_fail(
               error,
               "'%s' names no format; end it in .txt, .md, .json or .html, or give - for text",
               value);
}

static bool take_event(void *settings, const char *value, struct pmusim_error *error)
{
    (void)error;
    ((struct diff_options *)settings)->comparison.event = value;
    return true;
}

static bool take_level(void *settings, const char *value, struct pmusim_error *error)
{
    size_t index = 0;
    bool is_valid =
        parse_choice(value, (const char *[]){"all", "user", "kernel", NULL}, &index, error);
    ((struct diff_options *)settings)->comparison.levels = (enum levels)index;
    return is_valid;
}

static bool take_limit(void *settings, const char *value, struct pmusim_error *error)
{
    struct comparison *comparison = &((struct diff_options *)settings)->comparison;
    char *end = NULL;
    comparison->has_limit = true;
    comparison->limit = strtold(value, &end);
    comparison->is_percentage = *end == '%';
    size_t digits = strspn(value, comparison->is_percentage ? "0123456789." : "0123456789");
    return (end != value && end == value + digits && end[comparison->is_percentage] == '\0') ||
           pmusim_fail(error, "'%s' is neither a percentage, such as 0.5%%, nor a count", value);
}

static void write_comparison(const void *comparison, const char *path, FILE *out)
{
    writer_for(path)(comparison, out);
}

static bool compare(struct diff_options *options, struct pmusim_error *error)
{
    const char **paths = options->paths;
    if (paths[NEW] == NULL) {
        return pmusim_fail(error, "diff needs two files, the old one and the new one");
    }
    for (size_t i = 0; i < options->outputs.count; i++) {
        const char *output = options->outputs.items[i];
        if (is_same_path(output, paths[OLD]) || is_same_path(output, paths[NEW])) {
            return pmusim_fail(error, "%s: is an input; give -o another file", output);
        }
    }
    bool is_done = comparison_read(&options->comparison, OLD, paths[OLD], error) &&
                   comparison_read(&options->comparison, NEW, paths[NEW], error);
    comparison_finish(&options->comparison);
    for (size_t i = 0; is_done && i < options->outputs.count; i++) {
        struct output_file file = {.stream = -1};
        is_done = output_file_open(&file, options->outputs.items[i], error) &&
                  output_file_print(&file, write_comparison, &options->comparison, error);
        output_file_close(&file);
    }
    return is_done;
}

static int diff_main(int argc, char **argv)
{
    struct diff_options options = {0};
    int status = 0;
    if (command_parse(&diff_command, argc, argv, &options, &status)) {
        struct pmusim_error error;
        if (options.outputs.count == 0) {
            strings_add_copy(&options.outputs, "-");
        }
        status = compare(&options, &error) ? comparison_fails(&options.comparison) : refuse(&error);
    }
    comparison_free(&options.comparison);
    strings_free(&options.outputs);
    return status;
}

static const struct command_option diff_option_table[] = {
    {"output", "FILE", "write .txt, .md, .json or .html, or - for text; may be repeated",
     take_output, 'o'},
    {"event", "NAME", "the event to compare (default: instructions, or the file's first)",
     take_event, 0},
    {"level", "all|user|kernel", "the privilege level to compare (default: all)", take_level, 0},
    {"fail-above", "N%|N", "exit with 1 if the total has grown by more", take_limit, 0},
    {0},
};

const struct command diff_command = {
    .name = "diff",
    .synopsis = "[OPTIONS] OLD NEW",
    .summary = "Show what grew between two runs, by function and line",
    .details =
        "OLD and NEW are two files from --stats, or two callgrind or pprof profiles. They may\n"
        "come from different builds of the program.\n"
        "\n"
        "  pmusim diff --level user --fail-above 1% main.callgrind branch.callgrind\n",
    .options = {diff_option_table},
    .required_operand = "files",
    .take_operand = take_path,
    .main = diff_main,
};
