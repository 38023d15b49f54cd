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

static struct path *new_path(const struct profile *profile)
{
    struct path *path = must(calloc(1, sizeof *path + 2 * counts_size(profile)));
    path->total = path->self + profile->column_count;
    return path;
}

void profile_open(struct profile *profile, const char *title)
{
    profile->title = profile_keep_text(profile, title);
    profile->root = new_path(profile);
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
    char *demangled = symbol[0] == '_' ? cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS) : NULL;
    const char *name = profile_keep_text(profile, demangled != NULL ? demangled : symbol);
    free(demangled);
    return name;
}

struct object *profile_add_object(struct profile *profile, const char *path, const char *build_id)
{
    struct object *object = must(calloc(1, sizeof *object));
    *object = (struct object){
        profile_keep_text(profile, path), profile_keep_text(profile, basename(path)),
        profile_keep_text(profile, build_id), (uint32_t)profile->object_count};
    return APPEND(profile->objects, profile->object_count, object);
}

struct context *profile_add_context(struct profile *profile, uint32_t cpu)
{
    struct context *context = must(calloc(1, sizeof *context));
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
            must(calloc(1, sizeof *function + 2 * counts_size(profile)));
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
        struct inlined_call *call = *place = must(malloc(sizeof *call));
        *call =
            (struct inlined_call){keep_demangled(profile, symbol), profile_keep_text(profile, file),
                                  line, (uint32_t)profile->inlined_call_count, outer};
        APPEND(profile->inlined_calls, profile->inlined_call_count, call);
    }
    return *place;
}

struct path *profile_find_callee(struct profile *profile, struct path *caller,
                                 struct function *function)
{
    caller = caller->depth < MAX_PATH_DEPTH ? caller : caller->parent;
    struct map *paths = &profile->paths_by_parent;
    struct path *path = map_get(paths, (uintptr_t)caller, (uintptr_t)function);
    if (path == NULL && profile->path_count >= MAX_PATHS) {
        while (caller->depth > 1) {
            caller = caller->parent;
        }
        path = map_get(paths, (uintptr_t)caller, (uintptr_t)function);
    }
    if (path == NULL) {
        path = new_path(profile);
        path->parent = caller;
        path->function = function;
        path->depth = caller->depth + 1;
        path->is_in_handler = caller->is_in_handler;
        APPEND(profile->paths, profile->path_count, path);
        void **place = must(map_place(paths, (uintptr_t)caller, (uintptr_t)function));
        *place = path;
    }
    return profile->recent_paths[recent_index(caller, function)] = path;
}

struct site *profile_add_site(struct profile *profile, const struct object *object, uint64_t pc)
{
    struct site *site = must(calloc(1, sizeof *site + counts_size(profile)));
    site->pc = pc;
    site->object = object;
    site->number = (uint32_t)profile->site_count + 1;
    return APPEND(profile->sites, profile->site_count, site);
}

struct leaf *profile_leaf(struct profile *profile, struct path *path, const struct context *context,
                          enum pmusim_level level, const struct site *site)
{
    uint64_t key = (uint64_t)context->index << 32 | (site != NULL ? site->number : 0);
    void **place = must(map_place(&profile->leaves_by_path, (uintptr_t)path + level, key));
    if (*place == NULL) {
        struct leaf *leaf = *place = must(calloc(1, sizeof *leaf + counts_size(profile)));
        leaf->path = path;
        leaf->context = context;
        leaf->level = level;
        leaf->site = site;
        APPEND(profile->leaves, profile->leaf_count, leaf);
    }
    return *place;
}

/* Finishing. */

static void add_counts(const struct profile *profile, uint64_t *sums, const uint64_t *counts)
{
    for (uint32_t i = 0; i < profile->column_count; i++) {
        sums[i] += counts[i];
    }
}

static int compare(uint64_t one, uint64_t other)
{
    return one < other ? -1 : one > other;
}

static int compare_names(const struct function *a, const struct function *b)
{
    int order = strcmp(a->name, b->name);
    if (order == 0 && a->object != NULL && b->object != NULL) {
        order = strcmp(a->object->path, b->object->path);
    }
    return order != 0 ? order : compare(a->address, b->address);
}

static int compare_functions(const void *left, const void *right)
{
    const struct function *a = *(struct function *const *)left;
    const struct function *b = *(struct function *const *)right;
    return a->self[0] != b->self[0] ? compare(b->self[0], a->self[0]) : compare_names(a, b);
}

static int compare_paths_backwards(const void *left, const void *right)
{
    const struct function *a = (*(struct path *const *)left)->function;
    const struct function *b = (*(struct path *const *)right)->function;
    return compare_names(b, a);
}

static int compare_sites(const void *left, const void *right)
{
    const struct site *a = *(struct site *const *)left;
    const struct site *b = *(struct site *const *)right;
    uint64_t first = a->function != NULL ? a->function->index : UINT64_MAX;
    uint64_t second = b->function != NULL ? b->function->index : UINT64_MAX;
    return first != second ? compare(first, second) : compare(a->pc, b->pc);
}

static int compare_leaves(const void *left, const void *right)
{
    const struct leaf *a = *(struct leaf *const *)left;
    const struct leaf *b = *(struct leaf *const *)right;
    return a->path != b->path                        ? compare(a->path->index, b->path->index)
           : a->context != b->context                ? compare(a->context->index, b->context->index)
           : a->level != b->level || a->site == NULL ? compare(a->level, b->level)
                                                     : compare(a->site->pc, b->site->pc);
}

static void sort(void *pointers, size_t count, int (*order)(const void *, const void *))
{
    if (count != 0) {
        qsort(pointers, count, sizeof(void *), order);
    }
}

/* Only the calls of a function's first instruction stay calls of it. */
static void merge_path(struct profile *profile, struct map *merged, struct path *path)
{
    const struct function *part = path->function;
    if (part->alias != NULL) {
        path->function = part->alias;
        path->calls = part->address == part->alias->address ? path->calls : 0;
    }
    path->parent = path->parent->alias;
    void **place = must(map_place(merged, (uintptr_t)path->parent, (uintptr_t)path->function));
    path->alias = *place = *place != NULL ? *place : path;
    if (path->alias != path) {
        path->alias->calls += path->calls;
    } else {
        profile->paths[profile->path_count++] = path;
    }
}

static void merge_paths(struct profile *profile)
{
    size_t count = profile->path_count;
    struct path **all = must(calloc(count + 1, sizeof(struct path *)));
    struct map merged = {0};
    profile->root->alias = profile->root;
    profile->path_count = 0;
    for (size_t i = 0; i < count; i++) {
        merge_path(profile, &merged, all[i] = profile->paths[i]);
    }
    for (size_t i = 0; i < profile->leaf_count; i++) {
        profile->leaves[i]->path = profile->leaves[i]->path->alias;
    }
    for (size_t i = 0; i < count; i++) {
        if (all[i]->alias != all[i]) {
            free(all[i]);
        }
    }
    free(all);
    map_free(&merged);
}

static void merge_aliases(struct profile *profile)
{
    size_t first = 0;
    while (first < profile->function_count && profile->functions[first]->alias == NULL) {
        first++;
    }
    if (first == profile->function_count) {
        return;
    }
    merge_paths(profile);
    for (size_t i = 0; i < profile->site_count; i++) {
        struct site *site = profile->sites[i];
        if (site->function != NULL && site->function->alias != NULL) {
            site->function = site->function->alias;
        }
    }
    size_t count = profile->function_count;
    profile->function_count = first;
    for (size_t i = first; i < count; i++) {
        struct function *function = profile->functions[i];
        if (function->alias == NULL) {
            profile->functions[profile->function_count++] = function;
            continue;
        }
        for (uint32_t j = 0; j < profile->sampling_count; j++) {
            function->alias->samples[j] += function->samples[j];
            function->alias->truth[j] += function->truth[j];
        }
        free(function);
    }
}

/* A path is younger than its caller. */
static void add_up_paths(struct profile *profile)
{
    for (size_t i = 0; i < profile->leaf_count; i++) {
        add_counts(profile, profile->leaves[i]->path->self, profile->leaves[i]->self);
    }
    for (size_t i = profile->path_count; i-- > 0;) {
        struct path *path = profile->paths[i];
        add_counts(profile, path->total, path->self);
        add_counts(profile, path->parent->total, path->total);
        add_counts(profile, path->function->self, path->self);
        profile->handler_count += path->is_in_handler ? path->self[0] : 0;
    }
}

/* A function that calls itself gets each count once. */
static void walk_paths(struct profile *profile)
{
    sort(profile->paths, profile->path_count, compare_paths_backwards);
    for (size_t i = 0; i < profile->path_count; i++) {
        struct path *path = profile->paths[i];
        path->next_sibling = path->parent->first_child;
        path->parent->first_child = path;
    }
    size_t count = 0;
    for (struct path *path = profile->root->first_child; path != NULL;) {
        path->index = (uint32_t)count;
        profile->paths[count++] = path;
        path->is_recursive = path->function->open_count++ != 0;
        if (!path->is_recursive) {
            add_counts(profile, path->function->total, path->total);
        }
        struct path *next = path->first_child;
        for (; next == NULL && path != profile->root; path = path->parent) {
            path->function->open_count--;
            next = path->next_sibling;
        }
        path = next;
    }
}

void profile_finish(struct profile *profile)
{
    merge_aliases(profile);
    add_up_paths(profile);
    walk_paths(profile);
    sort(profile->leaves, profile->leaf_count, compare_leaves);
    sort(profile->functions, profile->function_count, compare_functions);
    for (size_t i = 0; i < profile->function_count; i++) {
        struct function *function = profile->functions[i];
        function->index = (uint32_t)i;
        for (uint32_t j = 0; j < profile->sampling_count; j++) {
            profile->samplings[j].samples += function->samples[j];
            profile->samplings[j].truth += function->truth[j];
        }
    }
    sort(profile->sites, profile->site_count, compare_sites);
    for (size_t i = 0; i < profile->site_count && profile->sites[i]->function != NULL; i++) {
        struct function *function = profile->sites[i]->function;
        function->sites = function->site_count++ == 0 ? &profile->sites[i] : function->sites;
    }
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

static void free_all(void *array, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(((void **)array)[i]);
    }
    free(array);
}

void profile_free(struct profile *profile)
{
    free_all(profile->objects, profile->object_count);
    free_all(profile->contexts, profile->context_count);
    free_all(profile->inlined_calls, profile->inlined_call_count);
    free_all(profile->functions, profile->function_count);
    free_all(profile->paths, profile->path_count);
    free_all(profile->sites, profile->site_count);
    free_all(profile->leaves, profile->leaf_count);
    map_free(&profile->leaves_by_path);
    free(profile->root);
    chart_free(&profile->chart);
    map_free(&profile->functions_by_key);
    map_free(&profile->paths_by_parent);
    map_free(&profile->inlined_calls_by_key);
    map_free_with_values(&profile->texts);
}
