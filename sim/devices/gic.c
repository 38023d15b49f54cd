#include "sim/devices/gic.h"

#include "pmusim/bus.h"

enum {
    ICDDCR = 0x000,
    ICDICTR = 0x004,
    ICDIIDR = 0x008,
    ICDISR = 0x080,
    ICDISER = 0x100,
    ICDICER = 0x180,
    ICDISPR = 0x200,
    ICDICPR = 0x280,
    ICDABR = 0x300,
    ICDIPR = 0x400,
    ICDICFR = 0xC00,
    ICDSGIR = 0xF00,
    ICDIDR = 0xFD0,
    BITMAP_SIZE = 0x80,

    ICCICR = 0x00,
    ICCPMR = 0x04,
    ICCBPR = 0x08,
    ICCIAR = 0x0C,
    ICCEOIR = 0x10,
    ICCRPR = 0x14,
    ICCHPIR = 0x18,
    ICCABPR = 0x1C,
    ICCIIDR = 0xFC,
};

enum {
    ENABLE_GROUPS = 0x3,
    ICCICR_ACK_CTL = 1 << 2,
    ICCICR_FIQ_EN = 1 << 3,
    ICCICR_SBPR = 1 << 4,
    ICCICR_BITS = 0x1F,
    ICDICTR_SECURITY = 1 << 10,
    IMPLEMENTER_ARM = 0x43B,
    ARCHITECTURE_1 = 1 << 16,

    SGIR_ID = 0xF,
    SGIR_THIS_CPU = 1 << 16,
    SGIR_FILTER = 3 << 24,
    SGIR_TO_LIST = 0,
    SGIR_TO_SELF = 2 << 24,
};

enum { SGIS = 0xFFFF, FIRST_SPI = 32, ID_BITS = 0x3FF, OTHER_GROUP = 1022 };
enum { PRIORITY_SHIFT = 3, PRIORITY_BITS = 0xF8, IDLE_PRIORITY = 0xFF, BINARY_POINT_BITS = 7 };

static const uint8_t identity[] = {0x04, 0, 0, 0, 0x90, 0xB3, 0x1B, 0, 0x0D, 0xF0, 0x05, 0xB1};

static bool has(const uint32_t *bits, uint32_t interrupt)
{
    return (bits[interrupt / 32] >> interrupt % 32 & 1) != 0;
}

static void assign(uint32_t *bits, uint32_t interrupt, bool member)
{
    uint32_t bit = UINT32_C(1) << interrupt % 32;
    bits[interrupt / 32] = member ? bits[interrupt / 32] | bit : bits[interrupt / 32] & ~bit;
}

void gic_reset(struct gic *gic)
{
    *gic = (struct gic){.enabled = {SGIS}, .edge = {SGIS}, .binary_points = {0, 1}};
}

void gic_set_input(struct gic *gic, uint32_t interrupt, bool level)
{
    if (level && !has(gic->inputs, interrupt) && has(gic->edge, interrupt)) {
        assign(gic->latched, interrupt, true);
    }
    assign(gic->inputs, interrupt, level);
}

/* Choosing an interrupt. */

static uint32_t pending(const struct gic *gic, uint32_t word)
{
    return gic->latched[word] | (gic->inputs[word] & ~gic->edge[word]);
}

static uint32_t group_enable(const struct gic *gic, uint32_t interrupt)
{
    return 1U << has(gic->group_1, interrupt);
}

static bool is_forwarded(const struct gic *gic, uint32_t interrupt)
{
    return has(gic->enabled, interrupt) &&
           (gic->distributor_control & group_enable(gic, interrupt)) != 0;
}

bool gic_is_open(const struct gic *gic, uint32_t interrupt)
{
    return is_forwarded(gic, interrupt) && (gic->cpu_control & group_enable(gic, interrupt)) != 0;
}

/* A lower number wins among equal priorities. */
static bool outranks(const struct gic *gic, uint32_t interrupt, uint32_t other)
{
    return other == GIC_SPURIOUS || gic->priorities[interrupt] < gic->priorities[other] ||
           (gic->priorities[interrupt] == gic->priorities[other] && interrupt < other);
}

static uint32_t most_urgent(const struct gic *gic)
{
    uint32_t best = GIC_SPURIOUS;
    for (uint32_t word = 0; word < GIC_WORDS; word++) {
        uint32_t rest = pending(gic, word) & gic->enabled[word] & ~gic->active[word];
        for (; rest != 0; rest &= rest - 1) {
            uint32_t interrupt = 32 * word + (uint32_t)__builtin_ctz(rest);
            if (is_forwarded(gic, interrupt) && outranks(gic, interrupt, best)) {
                best = interrupt;
            }
        }
    }
    return best;
}

/* The part of a priority that counts for preemption. */
static uint32_t group_priority(const struct gic *gic, uint32_t interrupt)
{
    bool has_own_point = has(gic->group_1, interrupt) && (gic->cpu_control & ICCICR_SBPR) == 0;
    uint32_t shift = has_own_point ? gic->binary_points[1] : gic->binary_points[0] + 1;
    return (uint32_t)gic->priorities[interrupt] >> shift << shift;
}

static uint32_t running_priority(const struct gic *gic)
{
    uint32_t active = gic->active_priorities;
    return active != 0 ? (uint32_t)__builtin_ctz(active) << PRIORITY_SHIFT : IDLE_PRIORITY;
}

static bool gets_through(const struct gic *gic, uint32_t interrupt)
{
    return gic_is_open(gic, interrupt) && gic->priorities[interrupt] < gic->priority_mask &&
           group_priority(gic, interrupt) < running_priority(gic);
}

uint32_t gic_signalled(const struct gic *gic)
{
    uint32_t best = most_urgent(gic);
    return best != GIC_SPURIOUS && gets_through(gic, best) ? best : GIC_SPURIOUS;
}

bool gic_would_signal(const struct gic *gic, uint32_t interrupt)
{
    return gets_through(gic, interrupt) && !has(gic->active, interrupt) &&
           outranks(gic, interrupt, most_urgent(gic));
}

uint32_t gic_line_of(const struct gic *gic, uint32_t interrupt)
{
    if (interrupt == GIC_SPURIOUS) {
        return 0;
    }
    bool is_fast = !has(gic->group_1, interrupt) && (gic->cpu_control & ICCICR_FIQ_EN) != 0;
    return is_fast ? PMUSIM_LINE_NMI : PMUSIM_LINE_IRQ;
}

/* The CPU interface. */

static uint32_t id_for_secure_read(const struct gic *gic, uint32_t interrupt)
{
    bool is_hidden = interrupt != GIC_SPURIOUS && has(gic->group_1, interrupt) &&
                     (gic->cpu_control & ICCICR_ACK_CTL) == 0;
    return is_hidden ? OTHER_GROUP : interrupt;
}

static uint32_t acknowledge(struct gic *gic)
{
    uint32_t interrupt = id_for_secure_read(gic, gic_signalled(gic));
    if (interrupt < GIC_INTERRUPTS) {
        assign(gic->latched, interrupt, false);
        assign(gic->active, interrupt, true);
        gic->active_priorities |= 1U << (group_priority(gic, interrupt) >> PRIORITY_SHIFT);
    }
    return interrupt;
}

static void complete(struct gic *gic, uint32_t interrupt)
{
    if (interrupt < GIC_INTERRUPTS) {
        assign(gic->active, interrupt, false);
        gic->active_priorities &= gic->active_priorities - 1;
    }
}

uint32_t gic_read_cpu(struct gic *gic, uint32_t offset)
{
    switch (offset) {
    case ICCICR:
        return gic->cpu_control;
    case ICCPMR:
        return gic->priority_mask;
    case ICCBPR:
        return gic->binary_points[0];
    case ICCIAR:
        return acknowledge(gic);
    case ICCRPR:
        return running_priority(gic);
    case ICCHPIR:
        return id_for_secure_read(gic, most_urgent(gic));
    case ICCABPR:
        return gic->binary_points[1];
    case ICCIIDR:
        return ARCHITECTURE_1 | IMPLEMENTER_ARM;
    default:
        return 0;
    }
}

void gic_write_cpu(struct gic *gic, uint32_t offset, uint32_t value)
{
    if (offset == ICCICR) {
        gic->cpu_control = value & ICCICR_BITS;
    } else if (offset == ICCPMR) {
        gic->priority_mask = value & PRIORITY_BITS;
    } else if (offset == ICCBPR) {
        gic->binary_points[0] = value & BINARY_POINT_BITS;
    } else if (offset == ICCEOIR) {
        complete(gic, value & ID_BITS);
    } else if (offset == ICCABPR) {
        gic->binary_points[1] = (value & BINARY_POINT_BITS) != 0 ? value & BINARY_POINT_BITS : 1;
    }
}

/* The distributor. */

static bool is_bitmap(uint32_t offset)
{
    return offset >= ICDISR && offset < ICDIPR && offset % BITMAP_SIZE / 4 < GIC_WORDS;
}

static uint32_t read_bitmap(const struct gic *gic, uint32_t bitmap, uint32_t word)
{
    switch (bitmap) {
    case ICDISR:
        return gic->group_1[word];
    case ICDISER:
    case ICDICER:
        return gic->enabled[word];
    case ICDISPR:
    case ICDICPR:
        return pending(gic, word);
    case ICDABR:
        return gic->active[word];
    default:
        return 0;
    }
}

static void write_bitmap(struct gic *gic, uint32_t bitmap, uint32_t word, uint32_t value,
                         uint32_t lanes)
{
    uint32_t bits = word == 0 ? value & ~(uint32_t)SGIS : value;
    if (bitmap == ICDISR) {
        gic->group_1[word] = (gic->group_1[word] & ~lanes) | value;
    } else if (bitmap == ICDISER) {
        gic->enabled[word] |= bits;
    } else if (bitmap == ICDICER) {
        gic->enabled[word] &= ~bits;
    } else if (bitmap == ICDISPR) {
        gic->latched[word] |= bits;
    } else if (bitmap == ICDICPR) {
        gic->latched[word] &= ~bits;
    }
}

/* The registers that have a byte for each interrupt, or for each four. */
static uint8_t read_byte(const struct gic *gic, uint32_t offset)
{
    if (offset - ICDIPR < GIC_INTERRUPTS) {
        return gic->priorities[offset - ICDIPR];
    }
    uint32_t triggers = 0;
    for (uint32_t i = 0; offset - ICDICFR < GIC_INTERRUPTS / 4 && i < 4; i++) {
        triggers |= (uint32_t)has(gic->edge, 4 * (offset - ICDICFR) + i) << (2 * i + 1);
    }
    return (uint8_t)triggers;
}

static void write_byte(struct gic *gic, uint32_t offset, uint8_t value)
{
    if (offset - ICDIPR < GIC_INTERRUPTS) {
        gic->priorities[offset - ICDIPR] = value & PRIORITY_BITS;
    } else if (offset >= ICDICFR + FIRST_SPI / 4 && offset < ICDICFR + GIC_INTERRUPTS / 4) {
        for (uint32_t i = 0; i < 4; i++) {
            assign(gic->edge, 4 * (offset - ICDICFR) + i, (value >> (2 * i + 1) & 1) != 0);
        }
    }
}

uint32_t gic_read_distributor(const struct gic *gic, uint32_t offset)
{
    if (offset == ICDDCR) {
        return gic->distributor_control;
    }
    if (offset == ICDICTR) {
        return ICDICTR_SECURITY | (GIC_WORDS - 1);
    }
    if (offset == ICDIIDR) {
        return IMPLEMENTER_ARM;
    }
    if (offset >= ICDIDR) {
        return identity[(offset - ICDIDR) / 4];
    }
    if (is_bitmap(offset)) {
        return read_bitmap(gic, offset - offset % BITMAP_SIZE, offset % BITMAP_SIZE / 4);
    }
    uint32_t value = 0;
    for (uint32_t i = 0; i < 4; i++) {
        value |= (uint32_t)read_byte(gic, offset + i) << 8 * i;
    }
    return value;
}

static void send_sgi(struct gic *gic, uint32_t value)
{
    uint32_t filter = value & SGIR_FILTER;
    if (filter == SGIR_TO_SELF || (filter == SGIR_TO_LIST && (value & SGIR_THIS_CPU) != 0)) {
        assign(gic->latched, value & SGIR_ID, true);
    }
}

void gic_write_distributor(struct gic *gic, uint32_t offset, uint32_t value, uint32_t lanes)
{
    if (offset == ICDDCR) {
        gic->distributor_control = (gic->distributor_control & ~lanes) | (value & ENABLE_GROUPS);
    } else if (offset == ICDSGIR) {
        send_sgi(gic, value);
    } else if (is_bitmap(offset)) {
        write_bitmap(gic, offset - offset % BITMAP_SIZE, offset % BITMAP_SIZE / 4, value, lanes);
    } else {
        for (uint32_t i = 0; i < 4; i++) {
            if ((lanes >> 8 * i & 1) != 0) {
                write_byte(gic, offset + i, (uint8_t)(value >> 8 * i));
            }
        }
    }
}
