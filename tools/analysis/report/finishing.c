/* profile_finish */
#include "tools/analysis/report/profile.h"
#include "tools/analysis/report/sorting.h"

#include <stdlib.h>
#include <string.h>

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

static int compare_names_backwards(const void *left, const void *right)
{
    return compare_names(*(struct function *const *)right, *(struct function *const *)left);
}

static void sort_functions(struct profile *profile, int (*order)(const void *, const void *))
{
    if (profile->function_count != 0) {
        qsort(profile->functions, profile->function_count, sizeof(struct function *), order);
    }
    for (size_t i = 0; i < profile->function_count; i++) {
        profile->functions[i]->index = (uint32_t)i;
    }
}

static uint64_t function_of_path(const void *path)
{
    return ((const struct path *)path)->function->index;
}

static uint64_t pc_of_site(const void *site)
{
    return ((const struct site *)site)->pc;
}

static uint64_t function_of_site(const void *site)
{
    const struct function *function = ((const struct site *)site)->function;
    return function != NULL ? function->index : UINT32_MAX;
}

static uint64_t pc_of_leaf(const void *leaf)
{
    const struct site *site = ((const struct leaf *)leaf)->site;
    return site != NULL ? site->pc : 0;
}

static uint64_t place_of_leaf(const void *pointer)
{
    const struct leaf *leaf = pointer;
    return (uint64_t)leaf->path->index << 32 |
           (leaf->context->index * PMUSIM_LEVEL_COUNT + leaf->level);
}

static void merge_path(struct profile *profile, struct map *merged, struct path *path)
{
    const struct function *part = path->function;
    path->function = part->alias != NULL ? part->alias : path->function;
    path->parent = path->parent->alias;
    void **place = must(map_place(merged, (uintptr_t)path->parent, (uintptr_t)path->function));
    path->alias = *place = *place != NULL ? *place : path;
    if (path->alias == path) {
        profile->paths[profile->path_count++] = path;
    }
}

static void merge_paths(struct profile *profile)
{
    size_t count = profile->path_count;
    struct map merged = {0};
    for (size_t i = 0; i < profile->leaf_count; i++) {
        const struct function *part = profile->leaves[i]->path->function;
        if (part->alias != NULL && part->alias->address != part->address) {
            profile->leaves[i]->calls = 0; /* it lies inside its function */
        }
    }
    profile->root->alias = profile->root;
    profile->path_count = 0;
    for (size_t i = 0; i < count; i++) {
        merge_path(profile, &merged, profile->paths[i]);
    }
    for (size_t i = 0; i < profile->leaf_count; i++) {
        profile->leaves[i]->path = profile->leaves[i]->path->alias;
    }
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
    }
}

/* Most sums have one term, and are that term itself until a second comes. */
static void add_term(struct profile *profile, uint64_t **sum, bool *is_own, uint64_t *term)
{
    if (*sum == NULL) {
        *sum = term;
        return;
    }
    if (!*is_own) {
        size_t size = profile->column_count * sizeof(uint64_t);
        *sum = memcpy(arena_allocate(&profile->arena, size), *sum, size);
        *is_own = true;
    }
    add_counts(profile, *sum, term);
}

/* A path is younger than its caller. */
static void add_up_paths(struct profile *profile)
{
    for (size_t i = 0; i < profile->leaf_count; i++) {
        struct leaf *leaf = profile->leaves[i];
        add_term(profile, &leaf->path->self, &leaf->path->owns_self, leaf->self);
        leaf->path->calls += leaf->calls;
    }
    for (size_t i = profile->path_count; i-- > 0;) {
        struct path *path = profile->paths[i];
        add_term(profile, &path->total, &path->owns_total, profile_path_counts(profile, path));
        add_term(profile, &path->parent->total, &path->parent->owns_total, path->total);
        add_counts(profile, path->function->self, path->self);
        profile->handler_count += path->is_in_handler ? path->self[0] : 0;
    }
    struct path *root = profile->root;
    add_term(profile, &root->total, &root->owns_total, profile_path_counts(profile, root));
}

/* A function that calls itself gets each count once. */
static void walk_paths(struct profile *profile)
{
    sort_functions(profile, compare_names_backwards);
    sort_by_key(profile->paths, profile->path_count, function_of_path);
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
    map_free(&profile->paths_by_parent);
    map_free(&profile->leaves_by_path);
    profile->paths_by_parent = profile->leaves_by_path = (struct map){0};
    merge_aliases(profile);
    add_up_paths(profile);
    walk_paths(profile);
    sort_by_key(profile->leaves, profile->leaf_count, pc_of_leaf);
    sort_by_key(profile->leaves, profile->leaf_count, place_of_leaf);
    sort_functions(profile, compare_functions);
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct function *function = profile->functions[i];
        for (uint32_t j = 0; j < profile->sampling_count; j++) {
            profile->samplings[j].samples += function->samples[j];
            profile->samplings[j].truth += function->truth[j];
        }
    }
    sort_by_key(profile->sites, profile->site_count, pc_of_site);
    sort_by_key(profile->sites, profile->site_count, function_of_site);
    for (size_t i = 0; i < profile->site_count && profile->sites[i]->function != NULL; i++) {
        struct function *function = profile->sites[i]->function;
        function->sites = function->site_count++ == 0 ? &profile->sites[i] : function->sites;
    }
}
