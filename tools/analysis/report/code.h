/* The code that a guest runs: its objects, and their instructions, functions and source lines. */
#ifndef TOOLS_ANALYSIS_REPORT_CODE_H
#define TOOLS_ANALYSIS_REPORT_CODE_H

#include "pmusim/object.h"
#include "tools/analysis/report/profile.h"
#include "tools/analysis/report/symbol_list.h"

/* An object of the profile, and where its symbols come from. */
struct code {
    struct object *object;
    struct pmusim_object *elf;  /* or NULL */
    struct symbol_list symbols; /* come before those of `elf` */

    /* The guest has written it, and its symbols are known only at the end. Until then, each block
     * is a function. */
    bool is_generated;

    /* For comparing the host's file with the guest's memory. */
    uint32_t checks_left;
    uint64_t header; /* the address of the start of the file */
};

/* Code as a process has it: an address in the guest is `bias` above that in the object. */
struct place {
    struct code *code;
    uint64_t bias;
};

struct codes {
    struct pmusim *machine;
    struct profile *profile;
    bool disassembles;
    struct code **all; /* by the index of the object */
    struct map pages;  /* of sites */
    struct site_page *latest_page;
};

/* It takes `elf` over, unless that is the guest's own. */
struct code *codes_add(struct codes *codes, const char *path, struct pmusim_object *elf);
void codes_free(struct codes *codes); /* before its profile */

/* The first makes the site if it is new, so the instruction should be readable. */
struct site *codes_site(struct codes *codes, struct place place, uint64_t pc);
struct site *codes_find_site(struct codes *codes, struct place place, uint64_t pc);

/* Gives a site its function when it first runs. Code without a symbol is named after `entry`, the
 * target of the latest call. `before` is the instruction before it in its block, or NULL. */
void codes_find_function(struct codes *codes, struct site *site, uint64_t entry,
                         const struct site *before);

/* Once generated code has its symbols: sets the `alias` of each of its functions. */
void codes_name_generated(struct codes *codes);

/* After profile_finish. */
void codes_find_lines(struct codes *codes);

#endif
