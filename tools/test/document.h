/* A JSON file that a person edits. Jansson parses it but keeps no positions, so this finds the line
 * of a key, and changes one value while every other byte stays as it was. */
#ifndef TOOLS_TEST_DOCUMENT_H
#define TOOLS_TEST_DOCUMENT_H

#include "pmusim/error.h"

#include <jansson.h>

/* The path to a value: a key of the root, a key of that member, and so on. */
#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct document {
    char *path;
    char *original; /* the text as it was read; NULL for a file that does not exist yet */
    json_t *root;   /* an object, parsed from the original */
    char *text;     /* with the changes */
};

/* The document has to be freed even after an error. */
bool document_read(struct document *document, const char *path, struct pmusim_error *error);

/* An empty object, to be saved at `path`. */
void document_create(struct document *document, const char *path);

/* As pmusim_fail, after "PATH:LINE: ". */
bool document_fail(const struct document *document, const char *const *keys,
                   struct pmusim_error *error, const char *format, ...) PMUSIM_PRINTF(4);

/* Replaces a value in the text, or adds it to its object, which must exist. Takes `value` over. */
void document_set(struct document *document, const char *const *keys, json_t *value);

/* Replaces the file in one step, unless something else has changed or made it meanwhile. */
bool document_save(const struct document *document, struct pmusim_error *error);

void document_free(struct document *document);

#endif
