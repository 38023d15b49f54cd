#include "tools/analysis/report/arena.h"

#include "tools/support/text.h"

#include <sys/mman.h>

enum { CHUNK_BYTES = 16 << 20, ALIGNMENT = 8 };

struct arena_chunk {
    struct arena_chunk *older;
    size_t size;
};

static void add_chunk(struct arena *arena, size_t least)
{
    size_t size = least + sizeof(struct arena_chunk);
    size = size > CHUNK_BYTES ? size : CHUNK_BYTES;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct arena_chunk *chunk = must(memory != MAP_FAILED ? memory : NULL);
    if (arena->is_large) {
        madvise(memory, size, MADV_HUGEPAGE);
    }
    *chunk = (struct arena_chunk){arena->latest, size};
    *arena = (struct arena){chunk, (char *)(chunk + 1), size - sizeof *chunk, true};
}

void *arena_allocate(struct arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > arena->room) {
        add_chunk(arena, size);
    }
    arena->room -= size;
    arena->next += size;
    return arena->next - size;
}

void arena_free(struct arena *arena)
{
    for (struct arena_chunk *chunk = NULL; (chunk = arena->latest) != NULL;) {
        arena->latest = chunk->older;
        munmap(chunk, chunk->size);
    }
}
