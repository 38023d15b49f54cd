/* avr32cc: C and assembly to an AVR32 ELF file. docs/reference/avr32cc.md is its manual. */
#include "tools/avr32cc/assembler/assembler.h"
#include "tools/avr32cc/clang.h"
#include "tools/avr32cc/compiler/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <libelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "usage: avr32cc [OPTION...] FILE...\n"
    "\n"
    "Compiles C (.c) and assembly (.s, .S), and links them with its own objects (.o) and\n"
    "archives of those (.a) into an ELF file for the AVR32.\n"
    "\n"
    "  -o FILE           the output; a.out unless it is named\n"
    "  -c, -S            only compile one file, to an object or to assembly\n"
    "  -E                only preprocess one file\n"
    "  -T SCRIPT         lay the program out by a linker script\n"
    "  -s, --strip-all   leave out symbols and source lines\n"
    "\n"
    "Other options, such as -O2, -I, -D, -W, -pg and -MD, go to clang.\n";

struct options {
    char stage; /* 'E', 'S', 'c', or 0 to link */
    const char *output, *script;
    bool strip;
    struct list inputs, for_clang;
};

static struct options parse_options(int count, char **words)
{
    static const char *const with_value[] = {"-o",  "-T",       "-I",      "-D",
                                             "-U",  "-include", "-iquote", "-isystem",
                                             "-MF", "-MT",      "-MQ",     "-imacros"};
    struct options options = {0};
    for (int i = 1; i < count; i++) {
        char *word = words[i];
        bool has_value = is_one_of(word, with_value, LENGTH(with_value));
        if (has_value && i + 1 == count) {
            fatal("%s needs a value", word);
        }
        if (word[0] != '-') {
            list_add(&options.inputs, word);
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            finish(fputs(usage, stdout) < 0);
        } else if (word[1] == 'o' || word[1] == 'T') {
            *(word[1] == 'o' ? &options.output : &options.script) =
                has_value ? words[++i] : word + 2;
        } else if (strlen(word) == 2 && strchr("ESc", word[1]) != NULL) {
            options.stage = word[1];
        } else if (strcmp(word, "-s") == 0 || strcmp(word, "--strip-all") == 0) {
            options.strip = true;
        } else if (word[1] == 'l' || word[1] == 'L' || starts_with(word, "-Wl,") ||
                   starts_with(word, "-Wa,") || strcmp(word, "-shared") == 0) {
            fatal("%s is not supported; name archives by their paths, and use -T for layout", word);
        } else {
            list_add(&options.for_clang, word);
            if (has_value) {
                list_add(&options.for_clang, words[++i]);
            }
        }
    }
    if (options.inputs.count == 0) {
        fatal("no input files; --help has the usage");
    }
    if (options.stage != 0 && options.inputs.count > 1) {
        fatal("-%c takes one file at a time", options.stage);
    }
    return options;
}

static const char *extension_of(const char *path)
{
    const char *dot = strrchr(basename(path), '.');
    return dot != NULL ? dot : path + strlen(path);
}

static char *with_extension(const char *path, const char *extension)
{
    return format_text("%.*s%s", (int)(extension_of(path) - path), path, extension);
}

static bool has_option(const struct options *options, const char *prefix)
{
    for (size_t i = 0; i < options->for_clang.count; i++) {
        if (starts_with(options->for_clang.items[i], prefix)) {
            return true;
        }
    }
    return false;
}

static void check_not_output(const struct options *options, const char *input)
{
    struct stat in;
    struct stat out;
    if (input != NULL && stat(input, &in) == 0 && stat(options->output, &out) == 0 &&
        in.st_dev == out.st_dev && in.st_ino == out.st_ino) {
        fatal("the output would overwrite the input %s", input);
    }
}

static void name_outputs(struct options *options)
{
    if (options->output == NULL) {
        const char *first = basename(options->inputs.items[0]);
        options->output = options->stage == 0 ? "a.out"
                          : options->stage == 'E'
                              ? "-"
                              : with_extension(first, options->stage == 'S' ? ".s" : ".o");
    }
    check_not_output(options, options->script);
    for (size_t i = 0; i < options->inputs.count; i++) {
        check_not_output(options, options->inputs.items[i]);
    }

    /* clang writes to a pipe, so it cannot work these out. */
    if (has_option(options, "-MD") || has_option(options, "-MMD")) {
        if (!has_option(options, "-MF")) {
            list_add(&options->for_clang,
                     format_text("-MF%s", with_extension(options->output, ".d")));
        }
        if (!has_option(options, "-MT") && !has_option(options, "-MQ")) {
            list_add(&options->for_clang, format_text("-MQ%s", options->output));
        }
    }
}

static struct text read_file(const char *path)
{
    return read_all(open(path, O_RDONLY | O_CLOEXEC), path);
}

static void write_text(const char *path, struct text text)
{
    FILE *file = strcmp(path, "-") == 0 ? stdout : fopen(path, "w");
    if (file == NULL) {
        fatal("cannot write %s: %s", path, strerror(errno));
    }
    if (fwrite(text.data, 1, text.size, file) != text.size || fflush(file) != 0) {
        const char *cause = strerror(errno);
        remove_output(file != stdout ? path : "");
        fatal("cannot write %s: %s", path, cause);
    }
}

static struct text assembly_of(const struct options *options, const char *path)
{
    const char *extension = extension_of(path);
    if (strcmp(extension, ".c") == 0) {
        return compile(path, run_clang(CLANG_COMPILE, &options->for_clang, path));
    }
    if (strcmp(extension, ".S") == 0) {
        return run_clang(CLANG_PREPROCESS, &options->for_clang, path);
    }
    if (strcmp(extension, ".s") != 0 && strcmp(extension, ".o") != 0) {
        fatal("%s: the name of an input ends in .c, .S, .s or .o, or for linking in .a", path);
    }
    return read_file(path);
}

static void read_archive(struct program *program, const char *path)
{
    struct text bytes = read_file(path);
    Elf *archive = elf_memory(copy_text(bytes.data, bytes.size), bytes.size);
    if (elf_kind(archive) != ELF_K_AR) {
        fatal("%s is not an archive", path);
    }
    Elf_Cmd command = ELF_C_READ_MMAP;
    for (Elf *member; (member = elf_begin(-1, command, archive)); command = elf_next(member)) {
        const Elf_Arhdr *header = elf_getarhdr(member);
        size_t size = 0;
        const char *data = elf_rawfile(member, &size);
        if (header == NULL || data == NULL) {
            fatal("%s is damaged: %s", path, elf_errmsg(-1));
        }
        if (header->ar_name[0] != '/') { /* the index and the table of long names */
            program_read(program, format_text("%s(%s)", path, header->ar_name),
                         (struct text){copy_text(data, size), size}, true);
        }
    }
}

static void link_program(const struct options *options)
{
    struct program *program = program_create();
    for (size_t i = 0; i < options->inputs.count; i++) {
        const char *path = options->inputs.items[i];
        if (strcmp(extension_of(path), ".a") == 0) {
            read_archive(program, path);
        } else {
            program_read(program, path, assembly_of(options, path), false);
        }
    }
    program_link(program, options->script,
                 options->script != NULL ? read_file(options->script) : (struct text){0});
    program_write(program, options->output, options->strip);
}

int main(int count, char **words)
{
    struct options options = parse_options(count, words);
    name_outputs(&options);
    elf_version(EV_CURRENT);
    const char *first = options.inputs.items[0];
    if (options.stage == 0) {
        link_program(&options);
    } else if (options.stage == 'E') {
        write_text(options.output, run_clang(CLANG_PREPROCESS, &options.for_clang, first));
    } else {
        struct text assembly = assembly_of(&options, first);
        if (options.stage == 'c') {
            program_read(program_create(), first, assembly, false); /* for its errors */
        }
        write_text(options.output, assembly);
    }
    finish(EXIT_SUCCESS);
}
