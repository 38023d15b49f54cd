#include "runtime/print.h"

#include "runtime/machine.h"
#include "runtime/string.h"

#define DECIMAL "0123456789"

struct output {
    struct writer *writer;
    size_t length;
};

struct field {
    bool left;
    bool zeros;
    size_t width;
    size_t precision;
    uint32_t longs; /* how many times `l` was given */
};

static void put(struct output *output, char character)
{
    output->writer->put(output->writer, character);
    output->length++;
}

static void repeat(struct output *output, char character, size_t count)
{
    while (count-- > 0) {
        put(output, character);
    }
}

static void put_field(struct output *output, const struct field *field, const char *prefix,
                      const char *text, size_t length)
{
    size_t used = strlen(prefix) + length;
    size_t padding = field->width > used ? field->width - used : 0;

    repeat(output, ' ', field->left || field->zeros ? 0 : padding);
    while (*prefix != '\0') {
        put(output, *prefix++);
    }
    repeat(output, '0', field->zeros && !field->left ? padding : 0);
    while (length-- > 0) {
        put(output, *text++);
    }
    repeat(output, ' ', field->left ? padding : 0);
}

static void put_number(struct output *output, const struct field *field, const char *prefix,
                       uint64_t value, const char *numerals)
{
    size_t base = strlen(numerals);
    char digits[32];
    size_t first = sizeof digits;
    do {
        digits[--first] = numerals[value % base];
        value /= base;
    } while (value != 0);
    while (field->precision != SIZE_MAX && sizeof digits - first < field->precision && first != 0) {
        digits[--first] = '0';
    }
    put_field(output, field, prefix, &digits[first], sizeof digits - first);
}

static const char *parse_field(const char *format, va_list *arguments, struct field *field)
{
    for (; *format == '-' || *format == '0'; format++) {
        *(*format == '-' ? &field->left : &field->zeros) = true;
    }
    if (*format == '*') {
        int width = va_arg(*arguments, int);
        field->left |= width < 0;
        field->width = width < 0 ? 0U - (unsigned)width : (unsigned)width;
        format++;
    }
    for (; *format >= '0' && *format <= '9'; format++) {
        field->width = field->width * 10 + (size_t)(*format - '0');
    }
    field->precision = *format == '.' ? 0 : SIZE_MAX;
    format += *format == '.';
    if (*format == '*') {
        field->precision = (size_t)va_arg(*arguments, int);
        format++;
    }
    for (; *format >= '0' && *format <= '9'; format++) {
        field->precision = field->precision * 10 + (size_t)(*format - '0');
    }
    for (; *format == 'l' || *format == 'z'; format++) {
        field->longs++;
    }
    return format;
}

static int64_t next_signed(va_list *arguments, const struct field *field)
{
    if (field->longs == 0) {
        return va_arg(*arguments, int);
    }
    return field->longs == 1 ? va_arg(*arguments, long) : va_arg(*arguments, long long);
}

static uint64_t next_unsigned(va_list *arguments, const struct field *field)
{
    if (field->longs == 0) {
        return va_arg(*arguments, unsigned);
    }
    return field->longs == 1 ? va_arg(*arguments, unsigned long)
                             : va_arg(*arguments, unsigned long long);
}

static void convert(struct output *output, const struct field *field, char conversion,
                    va_list *arguments)
{
    switch (conversion) {
    case 'c': {
        char character = (char)va_arg(*arguments, int);
        put_field(output, field, "", &character, 1);
        break;
    }
    case 's': {
        const char *text = va_arg(*arguments, const char *);
        size_t length = 0;
        while (length < field->precision && text[length] != '\0') {
            length++;
        }
        put_field(output, field, "", text, length);
        break;
    }
    case 'd':
    case 'i': {
        int64_t value = next_signed(arguments, field);
        uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
        put_number(output, field, value < 0 ? "-" : "", magnitude, DECIMAL);
        break;
    }
    case 'u':
        put_number(output, field, "", next_unsigned(arguments, field), DECIMAL);
        break;
    case 'x':
        put_number(output, field, "", next_unsigned(arguments, field), DECIMAL "abcdef");
        break;
    case 'X':
        put_number(output, field, "", next_unsigned(arguments, field), DECIMAL "ABCDEF");
        break;
    case 'p':
        put_number(output, field, "0x", (uintptr_t)va_arg(*arguments, void *), DECIMAL "abcdef");
        break;
    case '%':
        put(output, '%');
        break;
    default:
        /* Going on would misread every later argument. */
        for (const char *text = "\nBail out! printf has no %"; *text != '\0'; text++) {
            console_put(*text);
        }
        console_put(conversion);
        console_put('\n');
        machine_exit(PANIC_STATUS);
    }
}

int writer_vprintf(struct writer *writer, const char *format, va_list list)
{
    struct output *output = &(struct output){.writer = writer};
    va_list arguments;
    va_copy(arguments, list);
    for (; *format != '\0'; format++) {
        if (*format == '%') {
            struct field field = {0};
            format = parse_field(format + 1, &arguments, &field);
            convert(output, &field, *format, &arguments);
        } else {
            put(output, *format);
        }
    }
    va_end(arguments);
    return (int)output->length;
}

int writer_printf(struct writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = writer_vprintf(writer, format, arguments);
    va_end(arguments);
    return length;
}

static void put_on_console(struct writer *writer, char character)
{
    (void)writer;
    console_put(character);
}

struct writer console_writer = {put_on_console};

static void put_in_text(struct writer *writer, char character)
{
    struct text_writer *buffer = (struct text_writer *)writer;
    if (++buffer->length < buffer->size) {
        buffer->text[buffer->length - 1] = character;
        buffer->text[buffer->length] = '\0';
    }
}

struct text_writer text_writer(char *text, size_t size)
{
    if (size > 0) {
        text[0] = '\0';
    }
    return (struct text_writer){{put_in_text}, text, size, 0};
}

int vprintf(const char *format, va_list arguments)
{
    return writer_vprintf(&console_writer, format, arguments);
}

int printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vprintf(format, arguments);
    va_end(arguments);
    return length;
}

int snprintf(char *text, size_t size, const char *format, ...)
{
    struct text_writer buffer = text_writer(text, size);
    va_list arguments;
    va_start(arguments, format);
    int length = writer_vprintf(&buffer.writer, format, arguments);
    va_end(arguments);
    return length;
}

void panic(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("Bail out! ");
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
    machine_exit(PANIC_STATUS);
}
