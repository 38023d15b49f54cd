#include "tools/test/find.h"

#include "common/map.h"
#include "tools/trace/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Object files, libraries and the host's dynamic programs lie beside guests in a build tree. */
static bool is_static_executable(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    GElf_Ehdr header;
    bool is_static = gelf_getehdr(elf, &header) != NULL && header.e_type == ET_EXEC;
    GElf_Phdr segment;
    for (int i = 0; is_static && gelf_getphdr(elf, i, &segment) != NULL; i++) {
        is_static = segment.p_type != PT_INTERP;
    }
    elf_end(elf);
    close(descriptor);
    return is_static;
}

static bool is_test(const FTSENT *entry)
{
    bool is_named = test_has_suffix(entry->fts_name, TEST_FILE_SUFFIX) ||
                    test_has_suffix(entry->fts_name, GUEST_SUFFIX);
    if (entry->fts_info == FTS_SLNONE) {
        return is_named; /* it then fails as a test, rather than vanish unnoticed */
    }
    return entry->fts_info == FTS_F &&
           (is_named || entry->fts_level == FTS_ROOTLEVEL ||
            is_static_executable(entry->fts_path) || is_trace_file(entry->fts_path));
}

/* In a directory, the walk itself comes to a guest's test files. */
static void add_file(struct strings *files, const FTSENT *entry)
{
    strings_add_copy(files, entry->fts_path);
    if (entry->fts_level == FTS_ROOTLEVEL && !test_has_suffix(entry->fts_path, TEST_FILE_SUFFIX)) {
        test_add_files_beside(entry->fts_path, files);
    }
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool walk(char *path, struct strings *files, struct pmusim_error *error)
{
    if (access(path, F_OK) != 0) {
        return pmusim_fail(error, "%s: %s", path, strerror(errno));
    }
    FTS *tree = must(fts_open((char *[]){path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_entries));
    bool is_read = true;
    for (FTSENT *entry = NULL; is_read && (entry = fts_read(tree)) != NULL;) {
        if (entry->fts_level != FTS_ROOTLEVEL && entry->fts_name[0] == '.') {
            fts_set(tree, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ||
                   entry->fts_info == FTS_NS) {
            is_read = pmusim_fail(error, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
        } else if (is_test(entry)) {
            add_file(files, entry);
        }
    }
    fts_close(tree);
    return is_read;
}

/* Adds a file to the set of real paths. Returns false if it was there already. */
static bool note_file(struct map *seen, const char *path)
{
    char *real = realpath(path, NULL);
    real = real != NULL ? real : must(strdup(path));
    void **place = must(map_place_named(seen, real));
    bool is_new = *place == NULL;
    if (is_new) {
        *place = real;
    } else {
        free(real);
    }
    return is_new;
}

/* A program that a test runs under Linux is no guest, even if it is static. */
static void note_command(struct map *seen, const struct test *test)
{
    struct strings words = {0};
    test_add_strings(test_get(test, "exec"), &words);
    for (size_t i = 0; i < words.count; i++) {
        char *path =
            text_format("%s%s", *words.items[i] == '/' ? "" : test->directory, words.items[i]);
        if (!test_has_suffix(path, TEST_FILE_SUFFIX)) {
            note_file(seen, path);
        }
        free(path);
    }
    strings_free(&words);
}

static void add_tests(struct suite *suite, const struct strings *files, bool test_files,
                      struct map *seen)
{
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->items[i];
        if (test_has_suffix(path, TEST_FILE_SUFFIX) != test_files || !note_file(seen, path)) {
            continue;
        }
        suite->tests = grown(suite->tests, suite->count, sizeof suite->tests[0]);
        struct test *test = &suite->tests[suite->count++];
        test_load(test, path);
        char *guest = test_guest_path(test);
        if (!test_has_suffix(guest, TEST_FILE_SUFFIX)) {
            note_file(seen, guest);
        }
        free(guest);
        if (test->error == NULL) {
            note_command(seen, test);
        }
    }
}

static int compare_tests(const void *a, const void *b)
{
    return strcmp(((const struct test *)a)->name, ((const struct test *)b)->name);
}

bool suite_find(struct suite *suite, const struct strings *paths, struct pmusim_error *error)
{
    struct strings files = {0};
    bool is_read = true;
    for (size_t i = 0; is_read && i < paths->count; i++) {
        is_read = walk(paths->items[i], &files, error);
    }

    /* Test files first: a guest that one of them runs is not a test of its own. */
    struct map seen = {0};
    add_tests(suite, &files, true, &seen);
    add_tests(suite, &files, false, &seen);
    map_free_with_values(&seen);
    strings_free(&files);
    if (suite->count != 0) {
        qsort(suite->tests, suite->count, sizeof suite->tests[0], compare_tests);
    }
    return is_read;
}

void suite_keep_shard(struct suite *suite, size_t index, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < suite->count; i++) {
        if (i % count == index - 1) {
            suite->tests[kept++] = suite->tests[i];
        } else {
            test_free(&suite->tests[i]);
        }
    }
    suite->count = kept;
}

void suite_free(struct suite *suite)
{
    for (size_t i = 0; i < suite->count; i++) {
        test_free(&suite->tests[i]);
    }
    free(suite->tests);
}
