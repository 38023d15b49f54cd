#include "tools/analysis/report/profile.h"

#include <libiberty/demangle.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define APPEND(array, count, item) \
    ((array) = grown(array, count, sizeof(void *)), (array)[(count)++] = (item))

static size_t counts_size(const struct profile *profile)
{
    return profile->column_count * sizeof(uint64_t);
}

static struct path *new_path(struct profile *profile)
{
    return arena_allocate(&profile->arena, sizeof(struct path));
}

uint64_t *profile_path_counts(struct profile *profile, struct path *path)
{
    return path->self != NULL
               ? path->self
               : (path->self = arena_allocate(&profile->arena, counts_size(profile)));
}

void profile_open(struct profile *profile, const char *title)
{
    profile->title = profile_keep_text(profile, title);
    profile->root = new_path(profile);
    profile->most_depth = MAX_PATH_DEPTH;
}

const char *profile_keep_text(struct profile *profile, const char *text)
{
    const char *known = map_get_named(&profile->texts, text);
    if (known != NULL) {
        return known;
    }
    char *printable = text_printable_line(text, strlen(text));
    void **place = must(map_place_named(&profile->texts, printable));
    if (*place != NULL) {
        free(printable);
        return *place;
    }
    return *place = printable;
}

static const char *keep_demangled(struct profile *profile, const char *symbol)
{
    const char *version = strstr(symbol, "@@");
    char *plain = must(strndup(symbol, version != NULL ? (size_t)(version - symbol) : SIZE_MAX));
    char *demangled = plain[0] == '_' ? cplus_demangle(plain, DMGL_AUTO | DMGL_PARAMS) : NULL;
    const char *name = profile_keep_text(profile, demangled != NULL ? demangled : plain);
    free(plain);
    free(demangled);
    return name;
}

struct object *profile_add_object(struct profile *profile, const char *path, const char *build_id)
{
    struct object *object = arena_allocate(&profile->arena, sizeof *object);
    *object = (struct object){
        profile_keep_text(profile, path), profile_keep_text(profile, basename(path)),
        profile_keep_text(profile, build_id), (uint32_t)profile->object_count};
    return APPEND(profile->objects, profile->object_count, object);
}

struct context *profile_add_context(struct profile *profile, uint32_t cpu)
{
    struct context *context = arena_allocate(&profile->arena, sizeof *context);
    *context = (struct context){.cpu = cpu, .index = (uint32_t)profile->context_count};
    return APPEND(profile->contexts, profile->context_count, context);
}

struct function *profile_function(struct profile *profile, const struct object *object,
                                  const char *symbol, uint64_t address)
{
    uint64_t hash = XXH3_64bits_withSeed(symbol, strlen(symbol), (uintptr_t)object);
    void **place = must(map_place(&profile->functions_by_key, hash, address));
    if (*place == NULL) {
        struct function *function = *place =
            arena_allocate(&profile->arena, sizeof *function + 2 * counts_size(profile));
        function->name = keep_demangled(profile, symbol);
        function->symbol = profile_keep_text(profile, symbol);
        function->object = object;
        function->address = address;
        function->total = function->self + profile->column_count;
        APPEND(profile->functions, profile->function_count, function);
    }
    return *place;
}

const struct inlined_call *profile_inlined_call(struct profile *profile, const char *symbol,
                                                const char *file, uint32_t line,
                                                const struct inlined_call *outer)
{
    uint64_t hash = XXH3_64bits_withSeed(file, strlen(file), line);
    void **place = must(map_place(&profile->inlined_calls_by_key, (uintptr_t)outer,
                                  XXH3_64bits_withSeed(symbol, strlen(symbol), hash)));
    if (*place == NULL) {
        struct inlined_call *call = *place = arena_allocate(&profile->arena, sizeof *call);
        *call =
            (struct inlined_call){keep_demangled(profile, symbol), profile_keep_text(profile, file),
                                  line, (uint32_t)profile->inlined_call_count, outer};
        APPEND(profile->inlined_calls, profile->inlined_call_count, call);
    }
    return *place;
}

static struct path *ancestor_at(struct path *path, uint32_t depth)
{
    while (path->depth > depth) {
        path = path->parent;
    }
    return path;
}

struct path *profile_find_callee(struct profile *profile, struct path *caller,
                                 struct function *function)
{
    struct map *paths = &profile->paths_by_parent;
    size_t recent = recent_index(caller, function);
    caller = ancestor_at(caller, profile->most_depth - 1);
    const uint32_t kept_depths[] = {CUT_PATH_DEPTH, 1};
    for (size_t i = 0; i < 2 && profile->path_count >= MAX_PATHS + i * MAX_PATHS / 4 &&
                       map_get(paths, (uintptr_t)caller, (uintptr_t)function) == NULL;
         i++) {
        caller = ancestor_at(caller, kept_depths[i]);
    }
    void **place = must(map_place(paths, (uintptr_t)caller, (uintptr_t)function));
    if (*place == NULL) {
        struct path *path = *place = new_path(profile);
        path->parent = caller;
        path->function = function;
        path->depth = caller->depth + 1;
        path->is_in_handler = caller->is_in_handler;
        APPEND(profile->paths, profile->path_count, path);
    }
    return profile->recent_paths[recent] = *place;
}

struct site *profile_add_site(struct profile *profile, const struct object *object, uint64_t pc)
{
    struct site *site = arena_allocate(&profile->arena, sizeof *site + counts_size(profile));
    site->pc = pc;
    site->object = object;
    site->number = (uint32_t)profile->site_count + 1;
    return APPEND(profile->sites, profile->site_count, site);
}

/* Most paths have one leaf, which is not in the map. */
struct leaf *profile_leaf(struct profile *profile, struct path *path, const struct context *context,
                          enum pmusim_level level, const struct site *site)
{
    struct leaf *leaf = path->first_leaf;
    void **place = NULL;
    if (leaf != NULL && (leaf->context != context || leaf->level != level || leaf->site != site)) {
        uint64_t key = (uint64_t)context->index << 32 | (site != NULL ? site->number : 0);
        place = must(map_place(&profile->leaves_by_path, (uintptr_t)path + level, key));
        leaf = *place;
    }
    if (leaf != NULL) {
        return leaf;
    }
    leaf = arena_allocate(&profile->arena, sizeof *leaf + counts_size(profile));
    *leaf = (struct leaf){.path = path, .context = context, .level = level, .site = site};
    if (place != NULL) {
        *place = leaf;
    } else {
        path->first_leaf = leaf;
    }
    return APPEND(profile->leaves, profile->leaf_count, leaf);
}

const struct site *function_site_before(const struct function *function, uint64_t pc)
{
    size_t low = 0;
    for (size_t high = function->site_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (function->sites[middle]->pc < pc) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low != 0 ? function->sites[low - 1] : NULL;
}

double sampling_error_of(const struct profile *profile, uint32_t sampling,
                         const struct function *function)
{
    const struct sampling *whole = &profile->samplings[sampling];
    return share_of(function->samples[sampling], whole->samples) -
           share_of(function->truth[sampling], whole->truth);
}

double sampling_error(const struct profile *profile, uint32_t sampling)
{
    double sum = 0;
    for (size_t i = 0; i < profile->function_count; i++) {
        sum += fabs(sampling_error_of(profile, sampling, profile->functions[i]));
    }
    return profile->samplings[sampling].samples != 0 ? sum / 2 : 1;
}

void profile_free(struct profile *profile)
{
    free(profile->objects);
    free(profile->contexts);
    free(profile->inlined_calls);
    free(profile->functions);
    free(profile->paths);
    free(profile->sites);
    free(profile->leaves);
    arena_free(&profile->arena);
    map_free(&profile->leaves_by_path);
    chart_free(&profile->chart);
    map_free(&profile->functions_by_key);
    map_free(&profile->paths_by_parent);
    map_free(&profile->inlined_calls_by_key);
    map_free_with_values(&profile->texts);
}
