/* The interrupt controller as observers and debuggers see it: its links and its registers. */
#include "sim/boards/skeleton.h"

uint32_t board_links(const struct board_model *model, void *state, const struct board_host *host,
                     struct pmusim_chain *chain)
{
    return model->links != NULL ? model->links(&(struct board){model, state, host}, chain) : 0;
}

static uint64_t base_of(const struct board *board, const struct board_region *region)
{
    return region->locate != NULL ? region->locate(board) : region->base;
}

static uint32_t count_of(const struct controller_register *row)
{
    return row->count != 0 ? row->count : 1;
}

static uint64_t stride_of(const struct board_region *region, const struct controller_register *row)
{
    return row->stride != 0 ? row->stride : region->space == PMUSIM_SPACE_MEMORY ? 4 : 1;
}

const char *board_register_name(const struct board_model *model, void *state,
                                const struct board_host *host, enum pmusim_space space,
                                uint64_t address)
{
    for (const struct board_region *region = model->map; region->use != NULL; region++) {
        if (region->registers == NULL || region->space != space) {
            continue;
        }
        uint64_t offset = address - base_of(&(struct board){model, state, host}, region);
        for (const struct controller_register *row = region->registers;
             offset < region->size && row->name != NULL; row++) {
            if (offset - row->offset < count_of(row) * stride_of(region, row)) {
                return row->name;
            }
        }
    }
    return NULL;
}

bool board_register_at(const struct board_model *model, void *state, const struct board_host *host,
                       size_t index, struct board_register *found)
{
    for (const struct board_region *region = model->map; region->use != NULL; region++) {
        for (const struct controller_register *row = region->registers;
             row != NULL && row->name != NULL; row++) {
            if (index < count_of(row)) {
                uint64_t base = base_of(&(struct board){model, state, host}, region);
                *found = (struct board_register){
                    row->name, region->space, base + row->offset + index * stride_of(region, row)};
                return true;
            }
            index -= count_of(row);
        }
    }
    return false;
}
