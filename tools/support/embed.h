/* EMBED(name, path) puts a file into the program, from name_start up to name_end. */
#ifndef TOOLS_SUPPORT_EMBED_H
#define TOOLS_SUPPORT_EMBED_H

#include <stdint.h>

#define EMBED(name, path)                                                         \
    __asm__(".pushsection .rodata\n" #name "_start: .incbin \"" path "\"\n" #name \
            "_end:\n.popsection");                                                \
    extern const char name##_start[] __attribute__((visibility("hidden")));       \
    extern const char name##_end[] __attribute__((visibility("hidden")))

#define EMBEDDED_SIZE(name) ((uintptr_t)name##_end - (uintptr_t)name##_start)

#endif
