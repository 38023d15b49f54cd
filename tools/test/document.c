#include "tools/test/document.h"

#include "tools/support/output.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Where a member of an object lies in the text. */
struct member {
    const char *key; /* NULL if the object is empty */
    const char *value;
    const char *end;
    bool found; /* if not, this is the last member, or the object itself if it has none */
};

static const char *skip_mark(const char *text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t length = strlen(byte_order_mark);
    return strncmp(text, byte_order_mark, length) == 0 ? text + length : text;
}

/* Skips white space, and the comma or colon that may be in it. */
static const char *skip_separators(const char *text)
{
    return text + strspn(text, " \t\r\n,:");
}

/* Returns the end of the value at `text`, and whether it is the string `wanted`. */
static const char *skip_value(const char *text, const char *wanted, bool *is_wanted)
{
    json_error_t status;
    json_t *value = must(json_loads(text, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &status));
    if (wanted != NULL) {
        *is_wanted = strcmp(json_string_value(value), wanted) == 0;
    }
    json_decref(value);
    return text + status.position;
}

static struct member find_in_object(const char *object, const char *key)
{
    const char *next = skip_separators(object + 1);
    struct member member = {.value = object, .end = next + 1};
    while (*next != '}' && !member.found) {
        member.key = next;
        member.value = skip_separators(skip_value(next, key, &member.found));
        member.end = skip_value(member.value, NULL, NULL);
        next = skip_separators(member.end);
    }
    return member;
}

/* Leaves `*keys` at the last key that it looked for. */
static struct member find_member(const char *text, const char *const **keys)
{
    struct member member = find_in_object(skip_separators(skip_mark(text)), **keys);
    while (member.found && (*keys)[1] != NULL) {
        member = find_in_object(member.value, *++*keys);
    }
    return member;
}

/* Returns the file's text, up to and with any NUL byte; or NULL, with errno. */
static char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return NULL;
    }
    char *text = NULL;
    ssize_t count = getdelim(&text, &(size_t){0}, '\0', file);
    int cause = errno;
    if (count < 0) {
        free(text);
        text = feof(file) ? must(strdup("")) : NULL;
    }
    *size = count < 0 ? 0 : (size_t)count;
    fclose(file);
    errno = cause;
    return text;
}

bool document_read(struct document *document, const char *path, struct pmusim_error *error)
{
    size_t size = 0;
    *document = (struct document){.path = must(strdup(path))};
    document->original = read_file(path, &size);
    if (document->original == NULL) {
        return pmusim_fail(error, "%s: cannot read: %s", path, strerror(errno));
    }
    if (strlen(document->original) != size) {
        return pmusim_fail(error, "%s: holds NUL bytes; save it as UTF-8", path);
    }
    document->text = must(strdup(document->original));
    json_error_t status;
    document->root = json_loads(skip_mark(document->text), JSON_REJECT_DUPLICATES, &status);
    if (document->root == NULL) {
        return pmusim_fail(error, "%s:%d: not valid JSON: %s", path, status.line, status.text);
    }
    return json_is_object(document->root) ||
           pmusim_fail(error, "%s:1: a test file is one JSON object, not an array", path);
}

void document_create(struct document *document, const char *path)
{
    *document = (struct document){
        .path = must(strdup(path)), .root = must(json_object()), .text = must(strdup("{}\n"))};
}

bool document_fail(const struct document *document, const char *const *keys,
                   struct pmusim_error *error, const char *format, ...)
{
    struct member member = find_member(document->original, &keys);
    const char *place = member.key != NULL ? member.key : member.value;
    size_t line = 1;
    for (const char *character = document->original; character < place; character++) {
        line += *character == '\n';
    }
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return pmusim_fail(error, "%s:%zu: %s", document->path, line, cause);
}

/* Ends a line as the file does, and indents the next like the line that holds `place`. */
static void print_line_break(const char *text, const char *place, FILE *out)
{
    while (place > text && place[-1] != '\n') {
        place--;
    }
    fprintf(out, "%s%.*s", strstr(text, "\r\n") != NULL ? "\r\n" : "\n", (int)strspn(place, " \t"),
            place);
}

static void print_value(const char *text, const char *place, const json_t *value, FILE *out)
{
    char *dump = must(json_dumps(value, JSON_ENCODE_ANY | JSON_INDENT(2)));
    for (const char *character = dump; *character != '\0'; character++) {
        if (*character == '\n') {
            print_line_break(text, place, out);
        } else {
            fputc(*character, out);
        }
    }
    free(dump);
}

void document_set(struct document *document, const char *const *keys, json_t *value)
{
    char *old = document->text;
    struct member member = find_member(old, &keys);
    bool appends = !member.found && member.key != NULL;
    if (!member.found && !appends) {
        value = must(json_pack("{s:o}", *keys, value));
    }

    size_t size = 0;
    FILE *out = must(open_memstream(&document->text, &size));
    fwrite(old, 1, (size_t)((appends ? member.end : member.value) - old), out);
    if (appends) {
        fputc(',', out);
        print_line_break(old, member.key, out);
        fprintf(out, "\"%s\": ", *keys);
    }
    print_value(old, appends ? member.key : member.value, value, out);
    fputs(member.end, out);
    fclose(out);
    json_decref(value);
    free(old);
}

static bool is_as_it_was(const struct document *document)
{
    if (document->original == NULL) {
        return lstat(document->path, &(struct stat){0}) != 0;
    }
    size_t size = 0;
    char *text = read_file(document->path, &size);
    bool is_same = text != NULL && strcmp(text, document->original) == 0;
    free(text);
    return is_same;
}

bool document_save(const struct document *document, struct pmusim_error *error)
{
    if (!is_as_it_was(document)) {
        return pmusim_fail(error, "%s: %s, so it is left as it is", document->path,
                           document->original != NULL ? "changed while its test ran"
                                                      : "exists and is not this guest's test");
    }
    struct output_file file;
    if (!output_file_open(&file, document->path, error)) {
        return false;
    }
    bool written = output_file_write(&file, document->text, strlen(document->text), error);
    output_file_close(&file);
    return written;
}

void document_free(struct document *document)
{
    free(document->path);
    free(document->original);
    json_decref(document->root);
    free(document->text);
}
