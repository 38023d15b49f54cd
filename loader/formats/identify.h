/* Names for files and architectures, for messages. Private to the loader. */
#ifndef LOADER_FORMATS_IDENTIFY_H
#define LOADER_FORMATS_IDENTIFY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct file_kind {
    const char *name; /* with its article */
    const char *remedy;
};

/* Guesses from its first bytes what a file that is not ELF is. */
struct file_kind identify_file(const uint8_t *head, size_t size);

/* Whether it has no known form, and so may be bare code. */
bool identify_is_raw(struct file_kind kind);

/* The conventions of the ELF files for an architecture, whether pmusim runs it or not. */
struct elf_abi {
    uint16_t elf_machine;
    bool prefixes_underscore;    /* its compiler puts one before every name */
    const char *name;            /* for messages; NULL if the number is not known */
    uint64_t function_mode_bits; /* of a function's symbol: those that mark a mode, such as Thumb */
};

struct elf_abi identify_abi(uint16_t elf_machine);

#endif
