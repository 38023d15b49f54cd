/* Puts Unicorn's buffer of translated code within 2 GiB of the program. Every block then calls its
 * hook directly, and not through a pointer. The linker's --wrap sends a static Unicorn here. */
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/types.h>

#define DISTANCE ((uintptr_t)1 << 30)
#define HUGE_PAGE_BYTES ((uintptr_t)2 << 20)

/* NOLINTBEGIN(bugprone-reserved-identifier, performance-no-int-to-ptr): the names are the linker's
 */
void *__real_mmap64(void *address, size_t size, int protection, int flags, int descriptor,
                    off64_t offset);
void *__wrap_mmap64(void *address, size_t size, int protection, int flags, int descriptor,
                    off64_t offset);

/* It is only a hint: where the place is taken, the kernel picks another. */
void *__wrap_mmap64(void *address, size_t size, int protection, int flags, int descriptor,
                    off64_t offset)
{
    uintptr_t here = (uintptr_t)__wrap_mmap64;
    if (address == NULL && (protection & PROT_EXEC) && here > DISTANCE) {
        address = (void *)((here - DISTANCE) & -HUGE_PAGE_BYTES);
    }
    return __real_mmap64(address, size, protection, flags, descriptor, offset);
}
/* NOLINTEND(bugprone-reserved-identifier, performance-no-int-to-ptr) */
