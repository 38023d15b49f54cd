#include "tools/analysis/report/html_code.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_LINE = 400, LARGEST_SOURCE_MIB = 64 };

struct source_file {
    const char *path;
    const struct object *object; /* that was built from it */
    uint32_t number;
    uint32_t *lines; /* that have code, with repeats */
    size_t line_count;
};

static void note_line(struct source_files *files, const struct object *object, const char *path,
                      uint32_t line)
{
    if (path == NULL) {
        return;
    }
    void **place = must(map_place(&files->by_path, (uintptr_t)path, 0));
    if (*place == NULL) {
        files->all = grown(files->all, files->count, sizeof(struct source_file *));
        *place = files->all[files->count++] = must(malloc(sizeof(struct source_file)));
        *files->all[files->count - 1] =
            (struct source_file){.path = path, .object = object, .number = (uint32_t)files->count};
    }
    struct source_file *file = *place;
    if (file->line_count == 0 || file->lines[file->line_count - 1] != line) {
        file->lines = grown(file->lines, file->line_count, sizeof line);
        file->lines[file->line_count++] = line;
    }
}

void source_files_gather(struct source_files *files, const struct profile *profile,
                         struct parts *parts)
{
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct function *function = profile->functions[i];
        note_line(files, function->object, function->file, function->line);
        for (size_t j = 0; j < function->site_count; j++) {
            const struct site *site = function->sites[j];
            note_line(files, site->object, site->file, site->line);
            for (const struct inlined_call *call = site->inlined; call != NULL;
                 call = call->outer) {
                note_line(files, site->object, call->file, call->line);
            }
        }
    }
    for (size_t i = 0; i < files->count; i++) {
        parts_add_line(parts, files->all[i]->path);
    }
    parts_write_lines(parts, "files");
}

void source_files_free(struct source_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->all[i]->lines);
    }
    free(files->all);
    map_free_with_values(&files->by_path);
}

uint32_t source_file_number(const struct source_files *files, const char *path)
{
    const struct source_file *file = map_get(&files->by_path, (uintptr_t)path, 0);
    return file != NULL ? file->number : 0;
}

/* Source. */

static int compare_lines(const void *one, const void *other)
{
    return (*(const uint32_t *)one > *(const uint32_t *)other) -
           (*(const uint32_t *)one < *(const uint32_t *)other);
}

static void add_source_line(struct parts *parts, char *line, size_t size)
{
    size_t mark = strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; /* of byte order */
    while (size > mark && (line[size - 1] == '\n' || line[size - 1] == '\r')) {
        size--;
    }
    size -= mark;
    char *printable = text_printable(line + mark, size < LONGEST_LINE ? size : LONGEST_LINE);
    parts_add_line(parts, printable);
    free(printable);
}

/* Only the lines near code go into the page, and the others are left empty. */
static void add_source(struct parts *parts, const struct source_file *file, FILE *in)
{
    char *line = NULL;
    size_t room = 0;
    qsort(file->lines, file->line_count, sizeof file->lines[0], compare_lines);
    const uint32_t *next = file->lines;
    ssize_t size = 0;
    for (uint64_t number = 1; (size = getline(&line, &room, in)) >= 0; number++) {
        while (next < file->lines + file->line_count && (uint64_t)*next + CONTEXT_LINES < number) {
            next++;
        }
        if (next == file->lines + file->line_count) {
            break;
        }
        add_source_line(parts, line, number + CONTEXT_LINES >= *next ? (size_t)size : 0);
    }
    free(line);
}

/* Returns its descriptor, or -1. */
static int open_with_status(const struct profile *profile, const char *path, struct stat *status)
{
    int descriptor = profile->open_source(profile->source_context, path);
    if (descriptor >= 0 && fstat(descriptor, status) != 0) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

static bool is_newer_than_object(const struct profile *profile, const struct source_file *file,
                                 const struct stat *source)
{
    struct stat object;
    int descriptor = open_with_status(profile, file->object->path, &object);
    return descriptor >= 0 && close(descriptor) == 0 && source->st_mtime > object.st_mtime;
}

/* Debug information can name any file, and whoever made the guest may get to see the page. So only
 * what is named like source is read, and C++'s own headers, which have no suffix. */
static bool is_named_as_source(const char *path)
{
    static const char suffixes[] =
        ".c.h.i.s.S.sx.asm.inc.def.cc.cp.cpp.cxx.c++.C.hh.hpp.hxx.H.ipp.tcc."
        "inl.cppm.m.mm.cu.rs.go.zig.d.f.for.f90.F.F90.adb.ads.swift.ml.nim.pas.y.l.pyx.";
    char *resolved = realpath(path, NULL);
    const char *name = resolved != NULL ? resolved : path;
    const char *dot = strrchr(basename(name), '.');
    char *suffix = text_format("%s.", dot != NULL ? dot : "");
    bool is_source = dot != NULL
                         ? dot != basename(name) && strstr(suffixes, suffix) != NULL
                         : strstr(name, "/include/c++/") != NULL && strstr(name, "/../") == NULL;
    free(suffix);
    free(resolved);
    return is_source;
}

/* The first line is a note, or empty. */
static void write_source(const struct profile *profile, const struct source_file *file,
                         struct parts *parts)
{
    struct stat status;
    bool is_source = is_named_as_source(file->path);
    int descriptor = is_source ? open_with_status(profile, file->path, &status) : -1;
    bool is_read = descriptor >= 0 && status.st_size <= (off_t)LARGEST_SOURCE_MIB << 20;
    const char *note = !is_source       ? " is not named like a source file, so it was not read."
                       : descriptor < 0 ? " could not be opened."
                       : !is_read       ? " is too large to show."
                       : is_newer_than_object(profile, file, &status)
                           ? " is newer than its program, so its lines may have moved."
                           : "";
    parts_add_text(parts, file->path, *note != '\0' ? strlen(file->path) : 0);
    parts_add_line(parts, note);
    if (descriptor >= 0) {
        FILE *in = must(fdopen(descriptor, "r"));
        if (is_read) {
            add_source(parts, file, in);
        }
        fclose(in);
    }
    parts_write_lines(parts, "source-%" PRIu32, file->number);
}

/* Instructions. */

/* The numbers are in columns: the file, the line, the inlined call, the counts and the samples. A
 * compiler gives no line to code that it has merged or made up. As in a debugger, such code belongs
 * to the line before it, which is that of `*placed`. */
static void write_sites(const struct profile *profile, const struct source_files *files,
                        struct parts *parts, size_t first, size_t count, const struct site **placed)
{
    double *numbers =
        parts_add_numbers(parts, count * (3 + profile->column_count + profile->sampling_count));
    for (size_t i = 0; i < count; i++) {
        const struct site *site = profile->sites[first + i];
        char address[24];
        parts_add_text(parts, address,
                       (size_t)snprintf(address, sizeof address, "%" PRIx64 " ", site->pc));
        parts_add_line(parts, site->text != NULL ? site->text : "");

        if (*placed == NULL || site->file != NULL || site->function != (*placed)->function) {
            *placed = site;
        }
        double *number = &numbers[i];
        *number = source_file_number(files, (*placed)->file);
        *(number += count) = (*placed)->line;
        *(number += count) = (*placed)->inlined != NULL ? (*placed)->inlined->index + 1 : 0;
        for (uint32_t j = 0; j < profile->column_count; j++) {
            *(number += count) = (double)site->self[j];
        }
        for (uint32_t j = 0; j < profile->sampling_count; j++) {
            if (sampling_has_begun(&profile->samplings[j])) {
                *(number += count) = site->samples[j];
            }
        }
    }
    parts_write_lines(parts, "instructions-%zu", first / SITES_PER_PART);
    parts_write_numbers(parts, "sites-%zu", first / SITES_PER_PART);
}

static void write_inlined_calls(const struct profile *profile, const struct source_files *files,
                                struct parts *parts)
{
    for (size_t i = 0; i < profile->inlined_call_count; i++) {
        const struct inlined_call *call = profile->inlined_calls[i];
        double *numbers = parts_add_numbers(parts, 3);
        numbers[0] = call->outer != NULL ? call->outer->index + 1 : 0;
        numbers[1] = source_file_number(files, call->file);
        numbers[2] = call->line;
        parts_add_line(parts, call->name);
    }
    parts_write_lines(parts, "inlinedNames");
    parts_write_numbers(parts, "inlinedCalls");
}

void write_code_parts(const struct profile *profile, const struct source_files *files,
                      struct parts *parts)
{
    write_inlined_calls(profile, files, parts);
    for (size_t i = 0; i < files->count && profile->open_source != NULL; i++) {
        write_source(profile, files->all[i], parts);
    }
    const struct site *placed = NULL;
    for (size_t first = 0; first < profile->site_count; first += SITES_PER_PART) {
        size_t rest = profile->site_count - first;
        write_sites(profile, files, parts, first, rest < SITES_PER_PART ? rest : SITES_PER_PART,
                    &placed);
    }
}
