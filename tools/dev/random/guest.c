/* The shape of a program, which is the same for every instruction set. */
#include "tools/dev/random/guest.h"

#include <stdlib.h>

enum { MAX_NESTING = 6, BASE_LIMIT = 2000, LIMIT_PER_ITEM = 100 };

enum construct { LOOP, IF, USER_MODE };

struct shape {
    struct generator generator;
    const struct backend *backend;
    uint32_t function_count;
    uint32_t functions[MAX_FUNCTIONS];
    uint32_t depth;
    struct open_construct {
        enum construct kind;
        uint32_t mark;
    } open[MAX_NESTING];
};

static void emit_snippet(struct shape *shape)
{
    struct generator *generator = &shape->generator;
    const struct backend *backend = shape->backend;
    bool may_be_privileged = !generator->in_user_mode || one_in(generator, 8);
    const struct snippet *chosen = backend->snippets;
    uint32_t total = 0;
    for (size_t i = 0; i < backend->snippet_count; i++) {
        const struct snippet *snippet = &backend->snippets[i];
        uint32_t weight = may_be_privileged || !snippet->privileged ? snippet->weight : 0;
        total += weight;
        chosen = random_below(generator, total) < weight ? snippet : chosen;
    }
    uint32_t start = generator->here;
    chosen->emit(generator);
    if (backend->after_snippet != NULL) {
        backend->after_snippet(generator, start);
    }
}

static bool can_open(const struct shape *shape, enum construct kind)
{
    const struct generator *generator = &shape->generator;
    if (shape->depth == MAX_NESTING || (kind != IF && generator->in_function)) {
        return false;
    }
    return kind == IF ||
           (kind == LOOP ? generator->loop_depth < MAX_LOOP_DEPTH : !generator->in_user_mode);
}

static void open_construct(struct shape *shape, enum construct kind)
{
    struct generator *generator = &shape->generator;
    uint32_t mark = 0;
    if (kind == LOOP) {
        uint32_t turns = random_between(generator, 1, generator->loop_depth == 0 ? 12 : 4);
        mark = shape->backend->begin_loop(generator, turns);
        generator->loop_depth++;
    } else if (kind == IF) {
        mark = shape->backend->begin_if(generator);
    } else {
        shape->backend->enter_user_mode(generator);
        generator->in_user_mode = true;
    }
    shape->open[shape->depth++] = (struct open_construct){kind, mark};
}

static void close_construct(struct shape *shape)
{
    struct generator *generator = &shape->generator;
    const struct open_construct *open = &shape->open[--shape->depth];
    if (open->kind == LOOP) {
        generator->loop_depth--;
        shape->backend->end_loop(generator, open->mark);
    } else if (open->kind == IF) {
        shape->backend->end_if(generator, open->mark);
    } else {
        shape->backend->leave_user_mode(generator);
        generator->in_user_mode = false;
    }
}

static void emit_items(struct shape *shape, uint32_t count)
{
    static const enum construct constructs[] = {LOOP, LOOP, IF, IF, USER_MODE, USER_MODE};
    struct generator *generator = &shape->generator;
    for (uint32_t i = 0; i < count && generator->here < shape->backend->code_limit; i++) {
        /* A program starts with a loop, since running code costs less than translating it. */
        enum construct kind = i == 0 ? LOOP : RANDOM_ELEMENT(generator, constructs);
        if ((i == 0 || one_in(generator, 4)) && can_open(shape, kind)) {
            open_construct(shape, kind);
            continue;
        }
        if (shape->function_count != 0 && one_in(generator, 6)) {
            uint32_t index = random_below(generator, shape->function_count);
            shape->backend->call(generator, shape->functions[index]);
        } else {
            emit_snippet(shape);
        }
        if (shape->depth != 0) {
            bool is_if = shape->open[shape->depth - 1].kind == IF;
            if (one_in(generator, is_if ? 2 : 6)) {
                close_construct(shape);
            }
        }
    }
    while (shape->depth != 0) {
        close_construct(shape);
    }
}

static void emit_program(struct shape *shape, uint32_t length)
{
    struct generator *generator = &shape->generator;
    const struct backend *backend = shape->backend;
    backend->set_up(generator);

    generator->in_function = true;
    for (uint32_t left = random_below(generator, MAX_FUNCTIONS + 1); left != 0; left--) {
        uint32_t address = generator->here;
        uint32_t count = random_below(generator, length / 8 + 1);
        uint32_t mark = backend->begin_function(generator);
        emit_items(shape, count);
        backend->end_function(generator, mark);
        shape->functions[shape->function_count++] = address;
        length -= count;
    }
    generator->in_function = false;

    backend->begin_program(generator);
    emit_items(shape, length);
    backend->end_program(generator);
}

static struct setting choose_setting(uint64_t seed)
{
    struct setting setting = {.seed = seed / SEEDS_PER_SETTING};
    struct prng prng = prng_from(~setting.seed);
    setting.detailed_timing = setting.seed % 3 == 1;
    if (setting.seed % 2 == 1) {
        setting.skid_min = prng_below(&prng, 12);
        setting.skid_max = setting.skid_min + (setting.seed % 4 == 1 ? prng_below(&prng, 40) : 0);
    }
    return setting;
}

bool guest_emit(struct generator *generator, uint64_t seed, uint32_t length,
                struct pmusim_error *error)
{
    struct shape shape = {.generator = *generator, .backend = generator->target->backend};
    shape.generator.prng = prng_from(seed);
    shape.generator.state = calloc(1, shape.backend->state_size + 1);
    if (generator->image == NULL || shape.generator.state == NULL) {
        free(shape.generator.state);
        return pmusim_fail(error, "out of memory");
    }
    emit_program(&shape, length);
    free(shape.generator.state);
    generator->prng = shape.generator.prng;
    return true;
}

bool guest_generate(struct guest *guest, const struct target *target, uint64_t seed,
                    uint32_t length, struct pmusim_error *error)
{
    uint8_t *image = calloc(1, target->backend->size);
    struct generator generator = {.target = target, .image = image, .remaps_freely = seed % 8 >= 4};
    if (!guest_emit(&generator, seed, length, error)) {
        free(image);
        return false;
    }
    *guest = (struct guest){
        .target = target,
        .setting = choose_setting(seed),
        .limit = BASE_LIMIT + (uint64_t)LIMIT_PER_ITEM * length,
        .pause = random_below(&generator, BASE_LIMIT / 2),
        .has_third_run = seed % 4 == 0,
        .image = image,
    };
    return true;
}

void guest_free(struct guest *guest)
{
    free(guest->image);
    guest->image = NULL;
}
