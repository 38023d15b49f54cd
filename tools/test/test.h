/* One test: a test file, or a guest that has none. docs/guide/testing.md gives the format. */
#ifndef TOOLS_TEST_TEST_H
#define TOOLS_TEST_TEST_H

#include "tools/support/text.h"
#include "tools/test/document.h"
#include "tools/test/tolerance.h"

#define TEST_FILE_SUFFIX ".test.json"
#define GUEST_SUFFIX ".elf"

enum { TEST_FORMAT = 1, LONGEST_TIMEOUT = 1000000 };

struct test {
    char *name;      /* the path by which it was found */
    char *error;     /* why it cannot run; or NULL */
    char *directory; /* in which it runs */
    char *guest;     /* from that directory */
    bool replays;    /* the guest is a trace */

    /* Unless there is an error, every key is known and has a value of the right type. A guest that
     * has no test file has an empty document. */
    struct document document;
};

/* An expected count or output. */
struct baseline {
    const json_t *value; /* JSON's null until --update has filled it in */
    struct tolerance tolerance;
    bool is_wrapped; /* as {"value": ..., "tolerance": ...} */
};

/* The suffix of `path` tells whether it is a test file or a guest. */
void test_load(struct test *test, const char *path);
void test_free(struct test *test);

/* Whether a path ends with one of the suffixes above, in any case. */
bool test_has_suffix(const char *path, const char *suffix);

/* Adds the test files that are named after a guest. */
void test_add_files_beside(const char *guest, struct strings *files);

/* The guest's path from the working directory. */
char *test_guest_path(const struct test *test);

/* The value of a key, or NULL. */
json_t *test_get(const struct test *test, const char *key);

struct baseline test_baseline(const json_t *json);

/* The machine of a command's test that has baselines and names no machine; otherwise NULL. */
const char *test_implied_machine(const struct test *test);

/* A string as it is, or an array of strings with a newline after each. */
char *test_text(const json_t *json);

/* Adds a string, or each of an array of them. Accepts NULL. */
void test_add_strings(const json_t *json, struct strings *strings);

#endif
