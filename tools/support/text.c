#include "tools/support/text.h"

#include "tools/support/message.h"
#include "tools/support/status.h"

#include <ctype.h>
#include <locale.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

void *must(void *allocation)
{
    if (allocation == NULL) {
        say("out of memory");
        exit(STATUS_BAD_INPUT);
    }
    return allocation;
}

void *grown(void *array, size_t count, size_t item_size)
{
    bool is_full = (count & (count - 1)) == 0; /* the room is a power of two */
    return is_full ? must(reallocarray(array, count == 0 ? 1 : 2 * count, item_size)) : array;
}

char *text_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must(length >= 0 ? text : NULL);
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

/* The length of the character at `bytes`, or 0 if it may not be shown. Unlike iswprint, this does
 * not depend on the C library's version of Unicode, so baselines hold on every host. */
static size_t printable_length(const char *bytes, size_t size)
{
    wchar_t code = 0;
    size_t length = mbrtowc(&code, bytes, size, &(mbstate_t){0});
    bool is_control = (code < ' ' && code != '\t' && code != '\n') || (code >= 0x7f && code < 0xa0);
    bool is_character = code != 0xfffe && code != 0xffff && code <= 0x10ffff;
    return length <= size && !is_control && is_character ? length : 0;
}

static bool spells_escape(const char *bytes, size_t size)
{
    return size >= 4 && bytes[0] == '\\' && bytes[1] == 'x' && isxdigit((uint8_t)bytes[2]) &&
           isxdigit((uint8_t)bytes[3]);
}

static char *escape(const char *bytes, size_t size, bool escapes_too)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    char *text = NULL;
    size_t text_size = 0;
    FILE *out = must(open_memstream(&text, &text_size));
    for (size_t i = 0; i < size;) {
        i += bytes[i] == '\r' && i + 1 < size && bytes[i + 1] == '\n';
        size_t length = printable_length(bytes + i, size - i);
        if (length == 0 || (escapes_too && spells_escape(bytes + i, size - i))) {
            fprintf(out, "\\x%02x", (uint8_t)bytes[i++]);
        } else {
            fwrite(bytes + i, 1, length, out);
            i += length;
        }
    }
    fclose(out);
    uselocale(before);
    if (utf8 != (locale_t)0) {
        freelocale(utf8);
    }
    return must(text);
}

char *text_printable(const char *bytes, size_t size)
{
    return escape(bytes, size, false);
}

char *text_printable_line(const char *bytes, size_t size)
{
    char *text = text_printable(bytes, size);
    for (char *blank = text; (blank = strpbrk(blank, "\t\n")) != NULL;) {
        *blank = ' ';
    }
    return text;
}

char *text_of_output(const char *bytes, size_t size)
{
    return escape(bytes, size, true);
}

void strings_add(struct strings *strings, char *item)
{
    strings->items = grown(strings->items, strings->count, sizeof strings->items[0]);
    strings->items[strings->count++] = item;
}

void strings_add_copy(struct strings *strings, const char *item)
{
    strings_add(strings, must(strdup(item)));
}

bool strings_add_lines(struct strings *strings, const char *text)
{
    while (*text != '\0') {
        const char *end = strchrnul(text, '\n');
        strings_add(strings, must(strndup(text, (size_t)(end - text))));
        if (*end == '\0') {
            return false;
        }
        text = end + 1;
    }
    return true;
}

void strings_free(struct strings *strings)
{
    for (size_t i = 0; i < strings->count; i++) {
        free(strings->items[i]);
    }
    free(strings->items);
    *strings = (struct strings){0};
}

bool strings_contain(const struct strings *strings, const char *item)
{
    for (size_t i = 0; i < strings->count; i++) {
        if (strcmp(strings->items[i], item) == 0) {
            return true;
        }
    }
    return false;
}

char *strings_join(const struct strings *strings, const char *separator)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&text, &size));
    for (size_t i = 0; i < strings->count; i++) {
        fprintf(out, "%s%s", i != 0 ? separator : "", strings->items[i]);
    }
    fclose(out);
    return must(text);
}

char *text_as_shell_word(const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    if (*text != '\0' && text[strspn(text, plain)] == '\0') {
        return must(strdup(text));
    }
    char *word = must(malloc(4 * strlen(text) + sizeof "''"));
    char *end = stpcpy(word, "'");
    for (; *text != '\0'; text++) {
        end = stpcpy(end, *text == '\'' ? "'\\''" : (char[]){*text, '\0'});
    }
    stpcpy(end, "'");
    return word;
}
