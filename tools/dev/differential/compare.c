/* Compares two states, and shows how they differ. */
#include "tools/dev/differential/differential.h"

#include <string.h>

#define PART(name, member, count, size)                   \
    {                                                     \
        name, offsetof(struct state, member), count, size \
    }

static const struct part {
    const char *name;
    uint32_t offset, count, size;
} parts[] = {
    PART("fault", fault, 1, 1),
    PART("not branched", marker, 1, 1),
    PART("flags", flags, 1, 4),
    PART("general", general, 16, 8),
    PART("mxcsr", vectors.mxcsr, 1, 4),
    PART("xmm", vectors.xmm, VECTOR_REGISTERS, XMM_BYTES),
    PART("upper", vectors.upper, VECTOR_REGISTERS, XMM_BYTES),
    PART("x87 control", vectors.x87_control, 1, 2),
    PART("x87 status", vectors.x87_status, 1, 2),
    PART("x87 tags", vectors.x87_tags, 1, 1),
    PART("st", vectors.x87, 8, 16),
    PART("memory", memory, WINDOW_BYTES / 16, 16),
};

enum { PART_COUNT = sizeof parts / sizeof *parts };

static bool differ(const struct state *first, const struct state *second, uint32_t offset,
                   uint32_t size)
{
    return memcmp((const uint8_t *)first + offset, (const uint8_t *)second + offset, size) != 0;
}

bool states_agree(const struct state *expected, const struct state *found)
{
    for (const struct part *part = parts; part < parts + PART_COUNT; part++) {
        if (differ(expected, found, part->offset, part->count * part->size)) {
            return false;
        }
    }
    return true;
}

/* As one number, with its last byte first. */
static void print_value(const char *label, const struct state *state, size_t offset, uint32_t size,
                        FILE *out)
{
    fprintf(out, " %s ", label);
    while (size-- > 0) {
        fprintf(out, "%02x%s", ((const uint8_t *)state)[offset + size],
                size % 8 == 0 && size != 0 ? "_" : "");
    }
}

static void print_source(const struct subject *subject, const struct vector_operand *source,
                         const struct state *before, FILE *out)
{
    if (source->place == PLACE_XMM) {
        print_value("ymm", before,
                    offsetof(struct state, vectors.upper) + XMM_BYTES * source->number,
                    source->size > XMM_BYTES ? XMM_BYTES : 0, out);
        print_value("", before, offsetof(struct state, vectors.xmm) + XMM_BYTES * source->number,
                    XMM_BYTES, out);
    } else if (source->place == PLACE_MEMORY &&
               subject->target + source->size <= subject->window + WINDOW_BYTES) {
        print_value("memory", before,
                    offsetof(struct state, memory) + subject->target - subject->window,
                    source->size, out);
    } else if (source->place == PLACE_GENERAL) {
        print_value("general", before, offsetof(struct state, general) + 8 * (source->number % 16),
                    8, out);
    }
}

void states_print(const struct subject *subject, const struct state *before,
                  const struct state *expected, const struct state *found, FILE *out)
{
    fputs("  from", out);
    print_value("mxcsr", before, offsetof(struct state, vectors.mxcsr), 4, out);
    print_source(subject, &subject->vector.a, before, out);
    print_source(subject, &subject->vector.b, before, out);
    print_source(subject, &subject->vector.c, before, out);
    fputc('\n', out);
    for (const struct part *part = parts; part < parts + PART_COUNT; part++) {
        for (uint32_t i = 0, offset = part->offset; i < part->count; i++, offset += part->size) {
            if (differ(expected, found, offset, part->size)) {
                fprintf(out, part->count > 1 ? "  %s %u:" : "  %s:", part->name, i);
                print_value("was", before, offset, part->size, out);
                print_value("host", expected, offset, part->size, out);
                print_value("pmusim", found, offset, part->size, out);
                fputc('\n', out);
            }
        }
    }
}
