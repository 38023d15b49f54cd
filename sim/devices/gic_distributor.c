/* The registers of the GIC's distributor and redistributors. */
#include "sim/devices/gic_registers.h"

enum { BITMAP_SIZE = 0x80, SGI_BITS = (1 << GIC_SGIS) - 1, IDENTITY_WORDS = 12 };
enum { CTLR_AFFINITY_ROUTING = 1 << 4, CTLR_ONE_SECURITY_STATE = 1 << 6 };
enum { TYPER_CPUS_SHIFT = 5, TYPER_SECURITY = 1 << 10, TYPER_10_BIT_IDS = 9 << 19 };
enum { WAKER_SLEEP = 1 << 1, WAKER_ASLEEP = 1 << 2, REDISTRIBUTOR_IS_LAST = 1 << 4 };
#define ROUTE_TO_ANY (UINT64_C(1) << 31)
#define ROUTE_BITS UINT64_C(0xff80ffffff)

/* The registers that give each interrupt some bits. One view of them reaches the interrupts from
 * `first` up to `end`, and the rest read as 0. */
struct view {
    uint32_t cpu;
    uint32_t first;
    uint32_t end;
};

static bool is_in(const struct view *view, uint32_t interrupt)
{
    return interrupt >= view->first && interrupt < view->end;
}

static bool is_bitmap(uint32_t offset)
{
    return offset >= GICD_IGROUPR && offset < GICD_IPRIORITYR;
}

static uint32_t read_bitmap(const struct gic *gic, const struct gic_bank *bank, uint32_t bitmap)
{
    switch (bitmap) {
    case GICD_IGROUPR:
        return bank->group_1;
    case GICD_ISENABLER:
    case GICD_ICENABLER:
        return bank->enabled;
    case GICD_ISPENDR:
    case GICD_ICPENDR:
        return bank->latched | (bank->inputs & ~bank->edge);
    default:
        return bitmap == GICD_ISACTIVER || gic->version > 1 ? bank->active : 0;
    }
}

static void write_bitmap(struct gic *gic, uint32_t cpu, uint32_t offset, uint32_t value,
                         uint32_t lanes)
{
    uint32_t first = offset % BITMAP_SIZE * 8;
    uint32_t bitmap = offset - offset % BITMAP_SIZE;
    struct gic_bank *bank = GIC_BANK(gic, cpu, first);
    if (bitmap == GICD_IGROUPR) {
        bank->group_1 = (bank->group_1 & ~lanes) | value;
        return;
    }
    uint32_t *bits = bitmap < GICD_ISPENDR     ? &bank->enabled
                     : bitmap < GICD_ISACTIVER ? &bank->latched
                                               : &bank->active;
    uint32_t fixed = bits == &bank->active            ? (gic->version == 1 ? UINT32_MAX : 0)
                     : first == 0 && gic->version < 3 ? SGI_BITS
                                                      : 0;
    *bits = (bitmap & BITMAP_SIZE) == 0 ? *bits | (value & ~fixed) : *bits & ~(value & ~fixed);
}

static bool has_targets(const struct gic *gic, uint32_t offset)
{
    return offset - GICD_ITARGETSR < GIC_INTERRUPTS && gic->version == 2;
}

static bool has_sgi_sources(const struct gic *gic, uint32_t offset)
{
    return offset - GICD_CPENDSGIR < 2 * GIC_SGIS && gic->version == 2;
}

static uint32_t all_cpus(const struct gic *gic)
{
    return (1U << gic->cpu_count) - 1;
}

static uint8_t read_byte(const struct gic *gic, const struct view *view, uint32_t offset)
{
    uint32_t interrupt = offset % (GICD_ITARGETSR - GICD_IPRIORITYR);
    if (is_in(view, offset - GICD_IPRIORITYR)) {
        return GIC_BANK(gic, view->cpu, interrupt)->priorities[interrupt % 32];
    }
    if (has_targets(gic, offset)) {
        return (uint8_t)(interrupt < GIC_FIRST_SPI ? 1U << view->cpu
                                                   : gic->targets[interrupt - GIC_FIRST_SPI]);
    }
    if (has_sgi_sources(gic, offset)) {
        return gic->cpus[view->cpu].sgi_sources[offset % GIC_SGIS];
    }
    uint32_t triggers = 0;
    interrupt = 4 * (offset - GICD_ICFGR);
    for (uint32_t i = 0; is_in(view, interrupt) && i < 4; i++) {
        bool is_edge = (GIC_BANK(gic, view->cpu, interrupt)->edge & gic_bit(interrupt + i)) != 0;
        triggers |= (uint32_t)is_edge << (2 * i + 1);
    }
    return (uint8_t)triggers;
}

static void assign(uint32_t *bits, uint32_t interrupt, bool is_set)
{
    *bits = is_set ? *bits | gic_bit(interrupt) : *bits & ~gic_bit(interrupt);
}

static void set_sgi_sources(struct gic_cpu *cpu, uint32_t sgi, uint32_t sources)
{
    cpu->sgi_sources[sgi] = (uint8_t)sources;
    assign(&cpu->own.latched, sgi, sources != 0);
}

static void write_byte(struct gic *gic, const struct view *view, uint32_t offset, uint32_t value)
{
    uint32_t interrupt = offset % (GICD_ITARGETSR - GICD_IPRIORITYR);
    uint32_t triggered = 4 * (offset - GICD_ICFGR);
    if (is_in(view, offset - GICD_IPRIORITYR)) {
        GIC_BANK(gic, view->cpu, interrupt)->priorities[interrupt % 32] = value & GIC_PRIORITY_BITS;
    } else if (has_targets(gic, offset) && interrupt >= GIC_FIRST_SPI) {
        gic->targets[interrupt - GIC_FIRST_SPI] = value & all_cpus(gic);
    } else if (has_sgi_sources(gic, offset)) {
        uint32_t sources = read_byte(gic, view, offset);
        set_sgi_sources(&gic->cpus[view->cpu], offset % GIC_SGIS,
                        offset < GICD_SPENDSGIR ? sources & ~value
                                                : sources | (value & all_cpus(gic)));
    } else if (is_in(view, triggered) && triggered >= GIC_SGIS) {
        for (uint32_t i = 0; i < 4; i++) {
            assign(&GIC_BANK(gic, view->cpu, triggered)->edge, triggered + i,
                   (value >> (2 * i + 1) & 1) != 0);
        }
    }
}

static uint32_t read_view(const struct gic *gic, const struct view *view, uint32_t offset)
{
    uint32_t first = offset % BITMAP_SIZE * 8;
    if (is_bitmap(offset)) {
        return is_in(view, first) ? read_bitmap(gic, GIC_BANK(gic, view->cpu, first),
                                                offset - offset % BITMAP_SIZE)
                                  : 0;
    }
    uint32_t value = 0;
    for (uint32_t i = 0; i < 4; i++) {
        value |= (uint32_t)read_byte(gic, view, offset + i) << 8 * i;
    }
    return value;
}

static void write_view(struct gic *gic, const struct view *view, uint32_t offset, uint32_t value,
                       uint32_t lanes)
{
    if (is_bitmap(offset) && is_in(view, offset % BITMAP_SIZE * 8)) {
        write_bitmap(gic, view->cpu, offset, value, lanes);
    }
    for (uint32_t i = 0; !is_bitmap(offset) && i < 4; i++) {
        if ((lanes >> 8 * i & 1) != 0) {
            write_byte(gic, view, offset + i, value >> 8 * i & 0xff);
        }
    }
}

/* The distributor. */

static struct view distributor_view(const struct gic *gic, uint32_t cpu)
{
    return (struct view){cpu, gic->version == 3 ? GIC_FIRST_SPI : 0, GIC_INTERRUPTS};
}

/* The last words of a frame, which is larger in version 3. */
static uint32_t read_identity(const struct gic *gic, uint32_t offset)
{
    const uint32_t words[IDENTITY_WORDS] = {
        0x04, 0,    0,    0,    0x90, gic->version == 1 ? 0xB3 : 0xB4, gic->version << 4 | 0xB,
        0,    0x0D, 0xF0, 0x05, 0xB1};
    uint32_t index = (offset - (gic->version == 3 ? 0xFFD0 : 0xFD0)) / 4;
    return index < IDENTITY_WORDS ? words[index] : 0;
}

/* GIC_SPIS or more if the offset is not that of a route. */
static uint32_t route_at(const struct gic *gic, uint32_t offset)
{
    return gic->version == 3 ? (offset - GICD_IROUTER) / 8 - GIC_FIRST_SPI : GIC_SPIS;
}

uint32_t gic_read_distributor(const struct gic *gic, uint32_t cpu, uint32_t offset)
{
    const struct view view = distributor_view(gic, cpu);
    switch (offset) {
    case GICD_CTLR:
        return gic->control |
               (gic->version == 3 ? CTLR_AFFINITY_ROUTING | CTLR_ONE_SECURITY_STATE : 0);
    case GICD_TYPER:
        return (GIC_WORDS - 1) | (gic->version == 1 ? TYPER_SECURITY : 0) |
               (gic->version == 3 ? TYPER_10_BIT_IDS : (gic->cpu_count - 1) << TYPER_CPUS_SHIFT);
    case GICD_IIDR:
        return GIC_IMPLEMENTER_ARM;
    default:
        return route_at(gic, offset) < GIC_SPIS
                   ? (uint32_t)(gic->routes[route_at(gic, offset)] >> offset % 8 * 8)
                   : read_identity(gic, offset) | read_view(gic, &view, offset);
    }
}

static void write_route(struct gic *gic, uint32_t offset, uint32_t value, uint32_t lanes)
{
    uint32_t spi = route_at(gic, offset);
    uint32_t shift = offset % 8 * 8;
    uint64_t route = gic->routes[spi] =
        ((gic->routes[spi] & ~((uint64_t)lanes << shift)) | (uint64_t)value << shift) & ROUTE_BITS;
    gic->targets[spi] = (route & ROUTE_TO_ANY) != 0;
    for (uint32_t cpu = 0; cpu < gic->cpu_count; cpu++) {
        gic->targets[spi] |= (uint64_t)(route == AFFINITY_OF(cpu)) << cpu;
    }
}

static void send_sgi(struct gic *gic, uint32_t sender, uint32_t value)
{
    const uint32_t targets[] = {value >> 16, ~(1U << sender), 1U << sender, 0};
    uint32_t sgi = value % GIC_SGIS;
    for (uint32_t cpu = 0; cpu < gic->cpu_count; cpu++) {
        if ((targets[value >> 24 & 3] >> cpu & 1) != 0) {
            set_sgi_sources(&gic->cpus[cpu], sgi, gic->cpus[cpu].sgi_sources[sgi] | 1U << sender);
        }
    }
}

void gic_write_distributor(struct gic *gic, uint32_t cpu, uint32_t offset, uint32_t value,
                           uint32_t lanes)
{
    const struct view view = distributor_view(gic, cpu);
    if (offset == GICD_CTLR) {
        gic->control = (gic->control & ~lanes) | (value & GIC_ENABLE_GROUPS);
    } else if (offset == GICD_SGIR && gic->version < 3) {
        send_sgi(gic, cpu, value);
    } else if (route_at(gic, offset) < GIC_SPIS) {
        write_route(gic, offset, value, lanes);
    } else {
        write_view(gic, &view, offset, value, lanes);
    }
}

/* The redistributors. */

uint32_t gic_read_redistributors(const struct gic *gic, uint32_t offset)
{
    const struct view view = {offset / GICR_SIZE, 0, GIC_FIRST_SPI};
    if (view.cpu >= gic->cpu_count) {
        return 0;
    }
    switch (offset %= GICR_SIZE) {
    case GICR_IIDR:
        return GIC_IMPLEMENTER_ARM;
    case GICR_TYPER:
        return view.cpu << 8 | (view.cpu == gic->cpu_count - 1 ? REDISTRIBUTOR_IS_LAST : 0);
    case GICR_TYPER + 4:
        return AFFINITY_OF(view.cpu);
    case GICR_WAKER:
        return gic->cpus[view.cpu].is_asleep ? WAKER_SLEEP | WAKER_ASLEEP : 0;
    default:
        return offset < GICR_SECOND_FRAME ? read_identity(gic, offset)
                                          : read_view(gic, &view, offset - GICR_SECOND_FRAME);
    }
}

void gic_write_redistributors(struct gic *gic, uint32_t offset, uint32_t value, uint32_t lanes)
{
    const struct view view = {offset / GICR_SIZE, 0, GIC_FIRST_SPI};
    offset %= GICR_SIZE;
    if (view.cpu < gic->cpu_count && offset == GICR_WAKER) {
        gic->cpus[view.cpu].is_asleep = (value & WAKER_SLEEP) != 0;
    } else if (view.cpu < gic->cpu_count && offset >= GICR_SECOND_FRAME) {
        write_view(gic, &view, offset - GICR_SECOND_FRAME, value, lanes);
    }
}
