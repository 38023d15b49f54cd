/* Names for files and architectures, for messages. Private to the loader. */
#ifndef LOADER_FORMATS_IDENTIFY_H
#define LOADER_FORMATS_IDENTIFY_H

#include <stddef.h>
#include <stdint.h>

struct file_kind {
    const char *name; /* with its article */
    const char *remedy;
};

/* Guesses from its first bytes what a file that is not ELF is. */
struct file_kind identify_file(const uint8_t *head, size_t size);

/* NULL if the number is not a known one. */
const char *identify_architecture(uint16_t elf_machine);

#endif
