#include "tools/analysis/report/code.h"

#include "pmusim/debug.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { SITE_PAGE_BYTES = 64, MOST_FRAMES = 32, LONGEST_TEXT = 160 };

#define LARGEST_OBJECT (UINT64_C(1) << 31)

/* Instructions are looked up in runs, so those that lie together share a key. */
struct site_page {
    const struct code *code;
    uint64_t number;
    uint32_t sites[SITE_PAGE_BYTES]; /* their numbers, or 0 */
};

struct code *codes_add(struct codes *codes, const char *path, struct pmusim_object *elf)
{
    struct code *code = must(calloc(1, sizeof *code));
    codes->all = grown(codes->all, codes->profile->object_count, sizeof(struct code *));
    code->elf = elf;
    code->object = profile_add_object(codes->profile, path,
                                      elf != NULL ? pmusim_object_info(elf).build_id : "");
    return codes->all[code->object->index] = code;
}

void codes_free(struct codes *codes)
{
    for (size_t i = 0; i < codes->profile->object_count; i++) {
        if (codes->all[i]->elf != pmusim_guest_object(codes->machine)) {
            pmusim_object_close(codes->all[i]->elf);
        }
        symbol_list_free(&codes->all[i]->symbols);
        free(codes->all[i]);
    }
    free(codes->all);
    map_free(&codes->pages);
}

/* Sites. */

static uint32_t *number_of(struct codes *codes, const struct code *code, uint64_t address)
{
    struct site_page *page = codes->latest_page;
    uint64_t number = address / SITE_PAGE_BYTES;
    if (page == NULL || page->number != number || page->code != code) {
        void **place = must(map_place(&codes->pages, number, (uintptr_t)code));
        if (*place == NULL) {
            page = *place = arena_allocate(&codes->profile->arena, sizeof *page);
            page->code = code;
            page->number = number;
        }
        page = codes->latest_page = *place;
    }
    return &page->sites[address % SITE_PAGE_BYTES];
}

/* The target of a branch becomes an address in the object, like that of the instruction. */
static const char *disassemble(struct codes *codes, uint64_t pc, uint64_t bias)
{
    char text[LONGEST_TEXT];
    if (pmusim_disassemble(codes->machine, pc, text, sizeof text) == 0) {
        return NULL;
    }
    char *operand = strrchr(text, ' ');
    operand = operand != NULL && bias != 0 ? strstr(operand, "0x") : NULL;
    char *end = NULL;
    uint64_t target = operand != NULL ? strtoull(operand, &end, 16) - bias : LARGEST_OBJECT;
    if (target < LARGEST_OBJECT && *end == '\0') {
        snprintf(operand, (size_t)(end + 1 - operand), "0x%" PRIx64, target);
    }
    return profile_keep_text(codes->profile, text);
}

struct site *codes_find_site(struct codes *codes, struct place place, uint64_t pc)
{
    uint32_t number = *number_of(codes, place.code, pc - place.bias);
    return number != 0 ? codes->profile->sites[number - 1] : NULL;
}

struct site *codes_site(struct codes *codes, struct place place, uint64_t pc)
{
    uint32_t *number = number_of(codes, place.code, pc - place.bias);
    if (*number == 0) {
        *number = profile_add_site(codes->profile, place.code->object, pc - place.bias)->number;
    }
    struct site *site = codes->profile->sites[*number - 1];
    if (codes->disassembles && site->text == NULL) {
        site->text = disassemble(codes, pc, place.bias);
    }
    return site;
}

/* Functions. */

static struct function *unnamed_function(struct codes *codes, const struct code *code,
                                         uint64_t address)
{
    char name[NAME_MAX + 32];
    bool is_guest = code->elf == pmusim_guest_object(codes->machine);
    snprintf(name, sizeof name, "%s%s0x%" PRIx64, is_guest ? "" : code->object->name,
             is_guest ? "" : "+", address);
    return profile_function(codes->profile, code->object, name, address);
}

void codes_find_function(struct codes *codes, struct site *site, uint64_t entry,
                         const struct site *before)
{
    if (site->function != NULL) {
        return;
    }
    const struct code *code = codes->all[site->object->index];
    struct pmusim_symbol symbol;
    if (code->is_generated) {
        site->function = before != NULL
                             ? before->function
                             : profile_function(codes->profile, code->object, "", site->pc);
    } else if (!symbol_list_at(&code->symbols, site->pc, &symbol) &&
               (code->elf == NULL || !pmusim_object_symbol_at(code->elf, site->pc, &symbol))) {
        bool is_near = code->elf == pmusim_guest_object(codes->machine) ||
                       entry - site->pc + LARGEST_OBJECT / 2 < LARGEST_OBJECT;
        site->function = unnamed_function(codes, code, is_near ? entry : site->pc);
    } else if (before != NULL && before->function->address == symbol.address) {
        site->function = before->function;
    } else {
        site->function = symbol.name[0] != '\0' ? profile_function(codes->profile, code->object,
                                                                   symbol.name, symbol.address)
                                                : unnamed_function(codes, code, symbol.address);
    }
}

void codes_name_generated(struct codes *codes)
{
    struct profile *profile = codes->profile;
    for (size_t i = 0, count = profile->function_count; i < count; i++) {
        struct function *block = profile->functions[i];
        const struct code *code = block->object != NULL ? codes->all[block->object->index] : NULL;
        if (code != NULL && code->is_generated) {
            struct pmusim_symbol symbol = {.name = "[generated code]"};
            symbol_list_at(&code->symbols, block->address, &symbol);
            block->alias = profile_function(profile, code->object, symbol.name, symbol.address);
            block->name = block->alias->name;
        }
    }
}

/* Lines. */

static size_t frames_at(const struct codes *codes, const struct object *object, uint64_t address,
                        struct pmusim_source_frame frames[MOST_FRAMES])
{
    struct pmusim_object *elf = codes->all[object->index]->elf;
    return elf != NULL ? pmusim_object_frames_at(elf, address, frames, MOST_FRAMES) : 0;
}

void codes_find_lines(struct codes *codes)
{
    struct profile *profile = codes->profile;
    struct pmusim_source_frame frames[MOST_FRAMES];
    for (size_t i = 0; i < profile->function_count; i++) {
        struct function *function = profile->functions[i];
        size_t count = function->site_count != 0
                           ? frames_at(codes, function->object, function->address, frames)
                           : 0;
        if (count != 0) {
            function->file = profile_keep_text(profile, frames[count - 1].path);
            function->line = frames[count - 1].line;
        }
        for (size_t j = 0; j < function->site_count; j++) {
            struct site *site = function->sites[j];
            count = frames_at(codes, site->object, site->pc, frames);
            for (size_t k = count; k-- > 1;) {
                site->inlined = profile_inlined_call(profile, frames[k - 1].inlined, frames[k].path,
                                                     frames[k].line, site->inlined);
            }
            if (count != 0) {
                site->file = profile_keep_text(profile, frames->path);
                site->line = frames->line;
            }
        }
    }
}
