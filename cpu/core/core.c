#include "cpu/core/core.h"

#include <inttypes.h>

enum { INSTRUCTIONS_SHOWN = 4 };

void core_print_registers(struct core *core, FILE *out)
{
    uint32_t shown = 0;
    uint8_t size = core->ops->registers->size;
    uint32_t per_line = size == 4 ? 4 : 3;
    for (const struct core_register *row = core->ops->registers; row->name != NULL; row++) {
        for (uint32_t i = 0; row->size <= size && row->size >= 4 && (i == 0 || i < row->count);
             i++) {
            char name[16];
            snprintf(name, sizeof name, row->count != 0 ? "%s%u" : "%s", row->name, row->first + i);
            fprintf(out, "  %-8s %0*" PRIx64 "%s", name, 2 * size,
                    core->ops->read_register(core, row->number + i),
                    ++shown % per_line == 0 ? "\n" : "");
        }
    }
    fputs(shown % per_line != 0 ? "\n" : "", out);
}

void core_print_code(struct core *core, FILE *out)
{
    uint64_t pc = core->ops->pc(core);
    for (uint32_t i = 0; i < INSTRUCTIONS_SHOWN; i++) {
        char text[200];
        uint32_t size = core->ops->disassemble(core, pc, text, sizeof text);
        if (size == 0) {
            return;
        }
        fprintf(out, "  %s %08" PRIx64 "  %s\n", i == 0 ? "=>" : "  ", pc, text);
        pc += size;
    }
}

void core_dump(struct core *core, FILE *out)
{
    core_print_registers(core, out);
    core_print_code(core, out);
}
