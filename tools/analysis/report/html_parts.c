#include "tools/analysis/report/html_parts.h"

#include <resolv.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static void *with_room(void *array, size_t *room, size_t count, size_t item_size)
{
    if (count < *room) {
        return array;
    }
    *room = 2 * count + 1;
    return must(reallocarray(array, *room, item_size));
}

void parts_add_text(struct parts *parts, const char *text, size_t size)
{
    parts->text = with_room(parts->text, &parts->text_room, parts->text_size + size, 1);
    memcpy(parts->text + parts->text_size, text, size);
    parts->text_size += size;
}

void parts_add_line(struct parts *parts, const char *line)
{
    parts_add_text(parts, line, strlen(line));
    parts_add_text(parts, "\n", 1);
}

double *parts_add_numbers(struct parts *parts, size_t count)
{
    parts->number_count += count;
    parts->numbers =
        with_room(parts->numbers, &parts->number_room, parts->number_count, sizeof(double));
    return memset(&parts->numbers[parts->number_count - count], 0, count * sizeof(double));
}

__attribute__((format(printf, 5, 0))) static void write_part(FILE *out, const void *bytes,
                                                             size_t size, size_t width,
                                                             const char *name, va_list arguments)
{
    uLongf packed_size = compressBound(size);
    size_t room = packed_size / 3 * 4 + 8;
    uint8_t *packed = must(malloc(packed_size));
    char *text = must(malloc(room));
    must(compress2(packed, &packed_size, bytes, size, Z_BEST_SPEED) == Z_OK ? packed : NULL);
    b64_ntop(packed, packed_size, text, room);
    fputs("<script id=\"part-", out);
    vfprintf(out, name, arguments);
    fprintf(out, "\" type=\"text/plain\" data-width=\"%zu\">%s</script>\n", width, text);
    free(packed);
    free(text);
}

void parts_write_lines(struct parts *parts, const char *name, ...)
{
    va_list arguments;
    va_start(arguments, name);
    write_part(parts->out, parts->text, parts->text_size, 1, name, arguments);
    va_end(arguments);
    parts->text_size = 0;
}

/* The size of the narrowest type that holds them all: an unsigned integer, or else a double. */
static size_t width_of(const double *numbers, size_t count)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(numbers[i] >= 0 && numbers[i] <= UINT32_MAX) || (uint32_t)numbers[i] < numbers[i]) {
            return sizeof(double);
        }
        bits |= (uint32_t)numbers[i];
    }
    return bits <= UINT8_MAX ? 1 : bits <= UINT16_MAX ? 2 : 4;
}

void parts_write_numbers(struct parts *parts, const char *name, ...)
{
    size_t width = width_of(parts->numbers, parts->number_count);
    for (size_t i = 0; i < parts->number_count && width != sizeof(double); i++) {
        uint32_t little_endian = (uint32_t)parts->numbers[i];
        memcpy((uint8_t *)parts->numbers + i * width, &little_endian, sizeof little_endian);
    }
    va_list arguments;
    va_start(arguments, name);
    write_part(parts->out, parts->numbers, parts->number_count * width, width, name, arguments);
    va_end(arguments);
    parts->number_count = 0;
}

void parts_free(struct parts *parts)
{
    free(parts->text);
    free(parts->numbers);
}
