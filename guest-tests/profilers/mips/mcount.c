/* Clang calls this like any function, once its caller has saved RA. GCC's _mcount is another
 * matter. */
#include "profilers/arcs.h"
#include "runtime/mips/mips.h"

enum { SAVE_RA = 0xafbf };

void mips_record_arc(uintptr_t to, uintptr_t sp);

__asm__(".pushsection .text; .set push; .set noreorder\n"
        ".globl mcount; .type mcount, @function; mcount:\n"
        "move $a0, $ra; j mips_record_arc; move $a1, $sp\n"
        ".size mcount, . - mcount; .set pop; .popsection");

void mips_record_arc(uintptr_t to, uintptr_t sp)
{
    uintptr_t pc = to - 4;
    while (*word_at(pc) >> 16 != SAVE_RA) {
        pc -= 4;
    }
    arcs_record(*word_at(sp + (uint16_t)*word_at(pc)), to);
}
