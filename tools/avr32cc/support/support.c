#include "tools/avr32cc/support/support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* This skips the exit handlers. LLVM's only take time, and a leak checker would report the memory
 * that avr32cc keeps until it ends. */
void finish(int status)
{
    (void)fflush(NULL);
    _Exit(status);
}

void fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("avr32cc: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    finish(EXIT_FAILURE);
}

static void *checked(void *memory)
{
    if (memory == NULL) {
        fatal("out of memory");
    }
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(count > 0 ? count : 1, size));
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

char *copy_text(const char *start, size_t size)
{
    return memcpy(allocate(size + 1, 1), start, size);
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool is_one_of(const char *word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(word, words[i]) == 0) {
            return true;
        }
    }
    return false;
}

void buffer_open(struct buffer *buffer)
{
    buffer->file = checked(open_memstream(&buffer->data, &buffer->size));
}

struct text buffer_close(struct buffer *buffer)
{
    bool failed = ferror(buffer->file) != 0;
    failed |= fclose(buffer->file) != 0;
    return (struct text){checked(failed ? NULL : buffer->data), buffer->size};
}

struct text read_all(int file, const char *name)
{
    struct buffer buffer;
    buffer_open(&buffer);
    char block[1 << 16];
    ssize_t size = -1;
    while (file >= 0 && (size = read(file, block, sizeof block)) > 0) {
        (void)fwrite(block, 1, (size_t)size, buffer.file);
    }
    if (size < 0) {
        fatal("cannot read %s: %s", name, strerror(errno));
    }
    close(file);
    return buffer_close(&buffer);
}

void remove_output(const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        (void)remove(path);
    }
}

void list_add(struct list *list, void *item)
{
    bool power_of_two = (list->count & (list->count - 1)) == 0;
    if (power_of_two) {
        list->items = checked(reallocarray(list->items, 2 * list->count + 1, sizeof(void *)));
    }
    list->items[list->count++] = item;
}

void **map_by_name(struct map *map, const char *name)
{
    return checked(map_place_named(map, name));
}

void **map_by_address(struct map *map, const void *address)
{
    return checked(map_place(map, (uintptr_t)address, 0));
}
