/* Statements, names, operands and strings. */
#include "tools/avr32cc/assembler/program.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *skip_blanks(const char *text)
{
    while (isspace((unsigned char)*text)) {
        text++;
    }
    return text;
}

char *trimmed(const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start)) {
        start++;
    }
    while (end > start && isspace((unsigned char)end[-1])) {
        end--;
    }
    return copy_text(start, (size_t)(end - start));
}

/* The length of the string or character constant that starts here, or else 1. */
static size_t token_length(const char *text)
{
    size_t length = 1;
    if (*text == '"' || *text == '\'') {
        while (text[length] != *text && text[length] != '\0' && text[length] != '\n') {
            length += text[length] == '\\' && text[length + 1] != '\0' ? 2 : 1;
        }
        length = text[length] == *text ? length + 1 : 1;
    }
    return length;
}

/* Follows the preprocessor's `# 12 "file"`. */
static void read_line_marker(const char *text, struct position *position)
{
    char *end = NULL;
    unsigned long line = text[1] == ' ' ? strtoul(text + 1, &end, 10) : 0;
    if (line > 0 && starts_with(end, " \"") && token_length(end + 1) > 1) {
        position->file = string_value(copy_text(end + 1, token_length(end + 1)), *position).data;
        position->line = (uint32_t)line - 1;
    }
}

static const char *skip_comment(const char *text, struct position *position)
{
    const char *end = strstr(text + 2, "*/");
    if (end == NULL) {
        fail_at(*position, "this comment never ends");
    }
    for (; text < end; text++) {
        position->line += *text == '\n';
    }
    return end + 2;
}

/* Without `at_line_ends`, the text is a linker script, and braces end statements too. */
struct list split_statements(const char *name, struct text text, bool at_line_ends)
{
    if (strlen(text.data) != text.size) {
        fatal("%s is not text; avr32cc links only its own objects, which hold assembly", name);
    }
    struct list statements = {0};
    struct position position = {name, 1};
    struct position start = position;
    char *buffer = allocate(text.size + 1, 1);
    char *end = buffer;
    for (const char *at = text.data + (starts_with(text.data, "\xEF\xBB\xBF") ? 3 : 0);;) {
        start = end == buffer ? position : start;
        if (at[0] == '/' && at[1] == '*') {
            at = skip_comment(at, &position);
            *end = ' ';
            end += end != buffer;
        } else if (*at == '#' || (at[0] == '/' && at[1] == '/')) {
            read_line_marker(at, &position);
            at += strcspn(at, "\n");
        } else if (strchr(at_line_ends ? ";\n" : ";{})", *at) == NULL) {
            size_t length = token_length(at);
            position.line += *at == '\n';
            end = end == buffer && isspace((unsigned char)*at) ? end : mempcpy(end, at, length);
            at += length;
        } else {
            *end = *at;
            end += *at != '\0' && !at_line_ends;
            if (end != buffer) {
                struct statement *statement = NEW(struct statement);
                *statement = (struct statement){trimmed(buffer, end), start};
                list_add(&statements, statement);
            }
            end = buffer;
            position.line += *at == '\n';
            if (*at++ == '\0') {
                free(buffer);
                return statements;
            }
        }
    }
}

char *take_name(const char **at)
{
    const char *start = *at;
    const char *end = start;
    bool quoted = *start == '"' && token_length(start) > 2;
    if (quoted) {
        end += token_length(start);
    }
    while (!quoted && (isalnum((unsigned char)*end) || (*end != '\0' && strchr("_.$", *end)))) {
        end++;
    }
    *at = skip_blanks(end);
    return end == start ? NULL : copy_text(start + quoted, (size_t)(end - start) - 2U * quoted);
}

struct list split_operands(const char *text)
{
    struct list operands = {0};
    int32_t depth = 0;
    for (const char *at = text; *text != '\0' || operands.count > 0; at += token_length(at)) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (*at == '\0' || (*at == ',' && depth == 0)) {
            list_add(&operands, trimmed(text, at));
            text = at + 1;
        }
        if (*at == '\0') {
            break;
        }
    }
    return operands;
}

uint8_t take_character(const char **at)
{
    static const char letters[] = "abfnrtv";
    static const char codes[] = "\a\b\f\n\r\t\v";
    const char *text = (*at)++;
    if (text[0] != '\\' || text[1] == '\0') {
        return (uint8_t)text[0];
    }
    bool hexadecimal = text[1] == 'x';
    const char *digits = text + 1 + hexadecimal;
    size_t count = strspn(digits, hexadecimal ? "0123456789abcdefABCDEF" : "01234567");
    if (count > 0) {
        count = !hexadecimal && count > 3 ? 3 : count;
        *at = digits + count;
        return (uint8_t)strtoul(copy_text(digits, count), NULL, hexadecimal ? 16 : 8);
    }
    const char *letter = strchr(letters, *(*at)++);
    return (uint8_t)(letter != NULL ? codes[letter - letters] : text[1]);
}

struct text string_value(const char *operand, struct position position)
{
    size_t length = strlen(operand);
    if (operand[0] != '"' || length < 2 || token_length(operand) != length) {
        fail_at(position, "`%s` is not a string in quotes", operand);
    }
    uint8_t *bytes = allocate(length, 1);
    size_t size = 0;
    for (const char *at = operand + 1; at < operand + length - 1;) {
        bytes[size++] = take_character(&at);
    }
    return (struct text){(const char *)bytes, size};
}
