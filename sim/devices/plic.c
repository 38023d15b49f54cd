#include "sim/devices/plic.h"

enum {
    PENDING = 0x1000,
    ENABLES = 0x2000,
    ENABLE_STRIDE = 0x80,
    CONTEXTS = 0x200000,
    CONTEXT_STRIDE = 0x1000,
    THRESHOLD = 0,
    CLAIM = 4,
    HIGHEST_PRIORITY = 7,
};

static bool has(const uint32_t *set, uint32_t source)
{
    return (set[source / 32] >> source % 32 & 1) != 0;
}

static void assign(uint32_t *set, uint32_t source, bool is_member)
{
    set[source / 32] = (set[source / 32] & ~(1U << source % 32)) | (uint32_t)is_member
                                                                       << source % 32;
}

void plic_reset(struct plic *plic, uint32_t hart_count)
{
    *plic = (struct plic){.context_count = 2 * hart_count};
}

void plic_request(struct plic *plic, uint32_t source)
{
    if (!has(plic->claimed, source)) {
        assign(plic->pending, source, true);
    }
}

bool plic_is_claimed(const struct plic *plic, uint32_t source)
{
    return has(plic->claimed, source);
}

/* The pending source that the context enables, of the highest priority above `floor`; or 0. */
static uint32_t choose(const struct plic *plic, const struct plic_context *context, uint32_t floor)
{
    uint32_t chosen = 0;
    for (uint32_t word = 0; word < PLIC_WORDS; word++) {
        for (uint32_t rest = plic->pending[word] & context->enabled[word]; rest != 0;
             rest &= rest - 1) {
            uint32_t source = 32 * word + (uint32_t)__builtin_ctz(rest);
            if (plic->priorities[source] > floor) {
                floor = plic->priorities[source];
                chosen = source;
            }
        }
    }
    return chosen;
}

static const uint32_t outputs[] = {1U << MIP_MEI, 1U << MIP_SEI};

uint32_t plic_pending(const struct plic *plic, uint32_t hart)
{
    uint32_t pending = 0;
    for (uint32_t mode = 0; mode < 2; mode++) {
        const struct plic_context *context = &plic->contexts[2 * hart + mode];
        pending |= choose(plic, context, context->threshold) != 0 ? outputs[mode] : 0;
    }
    return pending;
}

uint32_t plic_targets(const struct plic *plic, uint32_t hart, uint32_t source)
{
    uint32_t targets = 0;
    for (uint32_t mode = 0; mode < 2; mode++) {
        const struct plic_context *context = &plic->contexts[2 * hart + mode];
        bool accepts =
            has(context->enabled, source) && plic->priorities[source] > context->threshold;
        targets |= accepts ? outputs[mode] : 0;
    }
    return targets;
}

/* The context that has registers at the offset, in the block that begins at `start`; or NULL. */
static struct plic_context *context_at(struct plic *plic, uint32_t offset, uint32_t start,
                                       uint32_t stride)
{
    uint32_t number = (offset - start) / stride;
    return number < plic->context_count ? &plic->contexts[number] : NULL;
}

/* A claim takes no account of the threshold. */
static uint32_t claim(struct plic *plic, const struct plic_context *context)
{
    uint32_t source = choose(plic, context, 0);
    assign(plic->pending, source, false);
    assign(plic->claimed, source, source != 0);
    return source;
}

uint32_t plic_read(struct plic *plic, uint32_t offset)
{
    const struct plic_context *enabler = context_at(plic, offset, ENABLES, ENABLE_STRIDE);
    const struct plic_context *context = context_at(plic, offset, CONTEXTS, CONTEXT_STRIDE);
    if (offset / 4 < PLIC_SOURCES) {
        return plic->priorities[offset / 4];
    }
    if ((offset - PENDING) / 4 < PLIC_WORDS) {
        return plic->pending[(offset - PENDING) / 4];
    }
    if (enabler != NULL && offset % ENABLE_STRIDE / 4 < PLIC_WORDS) {
        return enabler->enabled[offset % ENABLE_STRIDE / 4];
    }
    if (context != NULL && offset % CONTEXT_STRIDE == CLAIM) {
        return claim(plic, context);
    }
    return context != NULL && offset % CONTEXT_STRIDE == THRESHOLD ? context->threshold : 0;
}

/* Source 0 does not exist. A completion counts only from a context that enables the source. */
void plic_write(struct plic *plic, uint32_t offset, uint32_t value)
{
    struct plic_context *enabler = context_at(plic, offset, ENABLES, ENABLE_STRIDE);
    struct plic_context *context = context_at(plic, offset, CONTEXTS, CONTEXT_STRIDE);
    if (offset != 0 && offset / 4 < PLIC_SOURCES) {
        plic->priorities[offset / 4] = value & HIGHEST_PRIORITY;
    } else if (enabler != NULL && offset % ENABLE_STRIDE / 4 < PLIC_WORDS) {
        enabler->enabled[offset % ENABLE_STRIDE / 4] = value;
        assign(enabler->enabled, 0, false);
    } else if (context != NULL && offset % CONTEXT_STRIDE == THRESHOLD) {
        context->threshold = value & HIGHEST_PRIORITY;
    } else if (context != NULL && offset % CONTEXT_STRIDE == CLAIM && value < PLIC_SOURCES &&
               has(context->enabled, value)) {
        assign(plic->claimed, value, false);
    }
}

void plic_describe(struct device_tree *tree, uint64_t base, uint32_t hart_count,
                   uint32_t first_hart, uint32_t phandle)
{
    tree_begin_device(tree, "plic", base, PLIC_SIZE);
    TREE_STRINGS(tree, "compatible", "sifive,plic-1.0.0\0riscv,plic0");
    TREE_CELLS(tree, "phandle", phandle);
    TREE_CELLS(tree, "riscv,ndev", PLIC_SOURCES - 1);
    TREE_CELLS(tree, "#address-cells", 0);
    TREE_CELLS(tree, "#interrupt-cells", 1);
    tree_flag(tree, "interrupt-controller");
    clint_describe_outputs(tree, hart_count, first_hart, MIP_MEI, MIP_SEI);
    tree_end_node(tree);
}
