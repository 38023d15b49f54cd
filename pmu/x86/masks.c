#include "pmu/x86/masks.h"

#include <string.h>

void sum_start(struct event_sum *sum, const struct pmu_event *like)
{
    sum->row = *like;
    sum->row.events = 0;
    sum->row.subevents = sum->terms;
    memset(sum->weights, 0, sizeof sum->weights);
}

void sum_add(struct event_sum *sum, const struct pmu_event *row)
{
    int8_t sign = 1;
    for (pmusim_event_set rest = row->events; rest != 0; rest &= rest - 1) {
        sum->weights[__builtin_ctzll(rest)]++;
    }
    for (const enum pmusim_event *term = row->subevents; term != NULL && *term != PMUSIM_EVENT_END;
         term++) {
        if (*term == PMU_MINUS) {
            sign = -1;
        } else {
            sum->weights[*term] = (int8_t)(sum->weights[*term] + sign);
        }
    }
    sum->row.fidelity = row->fidelity > sum->row.fidelity ? row->fidelity : sum->row.fidelity;
}

const struct pmu_event *sum_finish(struct event_sum *sum)
{
    enum pmusim_event *next = sum->terms;
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (enum pmusim_event event = 0; event < PMUSIM_EVENT_END; event++) {
            if (sum->weights[event] * sign > 1) {
                return &pmu_unmodelled_mask;
            }
            if (sum->weights[event] == sign) {
                *next++ = event;
            }
        }
        *next++ = sign == 1 ? PMU_MINUS : PMUSIM_EVENT_END;
    }
    return sum->row.fidelity != PMUSIM_NOT_MODELLED ? &sum->row : &pmu_unmodelled_mask;
}

static const struct pmu_event *add_bits(const struct pmu_model *table, uint32_t code,
                                        struct event_sum *sum)
{
    uint32_t number = event_number(code);
    bool is_empty = true;
    for (const struct pmu_event *row = table->events; row < table->events + table->event_count;
         row++) {
        uint32_t mask = row->code - number;
        if (event_number(row->code) != number || (code & mask) == 0 || (mask & (mask - 1)) != 0) {
            continue;
        }
        if (is_empty) {
            sum_start(sum, row);
            sum->row.code = code;
            sum->row.name = "with several masks";
            is_empty = false;
        }
        sum_add(sum, row);
    }
    return is_empty ? &pmu_unmodelled_mask : sum_finish(sum);
}

const struct pmu_event *masks_find(const struct pmu_model *table, uint32_t code,
                                   const uint32_t *additive, struct event_sum *sum)
{
    uint32_t number = event_number(code);
    const struct pmu_event *found = &pmu_unknown_event;
    for (const struct pmu_event *row = table->events; row < table->events + table->event_count;
         row++) {
        if (row->code == code) {
            return row;
        }
        if (event_number(row->code) == number && number != 0) {
            found = row->code == number && found == &pmu_unknown_event ? row : &pmu_unmodelled_mask;
        }
    }
    while (*additive != 0 && *additive != number) {
        additive++;
    }
    return *additive != 0 ? add_bits(table, code, sum) : found;
}
