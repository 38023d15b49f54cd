#include "tools/dev/random/chain.h"

#include "tools/dev/random/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_STEPS_FOR_AN_ITEM = 10000 };

static bool write_chain(const struct chain *chain, int file, struct pmusim_error *error)
{
    const struct backend *first = chain->target->backend;
    struct backend backend = *first;
    struct target target = *chain->target;
    target.backend = &backend;
    struct guest whole = {.target = &target, .image = calloc(chain->count, first->size)};
    bool is_made = whole.image != NULL || pmusim_fail(error, "out of memory");
    for (uint32_t i = 0; is_made && i < chain->count; i++) {
        struct generator generator = {.target = &target,
                                      .image = whole.image + (size_t)i * first->size,
                                      .is_chained = true,
                                      .ends_chain = i + 1 == chain->count};
        uint32_t offset = first->chains_by_copying ? 0 : i * first->size;
        backend.address = first->address + offset;
        backend.code_limit = first->code_limit + offset;
        is_made = guest_emit(&generator, chain->seed + i, chain->length, error);
    }
    backend.address = first->address;
    backend.size = chain->count * first->size;
    is_made = is_made && guest_write(&whole, file, error);
    guest_free(&whole);
    return is_made;
}

static void keep_byte(void *stream, uint8_t byte)
{
    fputc(byte, stream);
}

static bool run_here(const struct chain *chain, const char *path, FILE *out,
                     struct pmusim_error *error)
{
    struct pmusim *machine = pmusim_create(
        &(struct pmusim_options){
            .guest = path, .machine = chain->target->machine, .console = {out, keep_byte, NULL}},
        error);
    if (machine != NULL) {
        pmusim_run(machine, (uint64_t)MOST_STEPS_FOR_AN_ITEM * chain->count * (chain->length + 1));
        pmusim_destroy(machine);
    }
    return machine != NULL;
}

/* A guest that does not finish ends the chain, so the comparison ends there too. */
static void compare_lines(const struct chain *chain, FILE *ours, FILE *theirs, uint64_t *failures)
{
    bool goes_on = true;
    for (uint32_t i = 0; goes_on && i < chain->count; i++) {
        char lines[2][64] = {"nothing\n", "nothing\n"};
        goes_on = fgets(lines[0], sizeof lines[0], ours) != NULL;
        goes_on &= fgets(lines[1], sizeof lines[1], theirs) != NULL;
        if (!goes_on || strcmp(lines[0], lines[1]) != 0) {
            printf("%s, seed %" PRIu64 ", number %" PRIu32
                   " of its chain:\n  pmusim printed %s  QEMU printed   %s",
                   chain->target->name, chain->seed + i, i, lines[0], lines[1]);
            ++*failures;
        }
    }
}

static bool run_both(const struct chain *chain, const char *path, uint64_t *failures,
                     struct pmusim_error *error)
{
    char command[512];
    snprintf(command, sizeof command, "machine=%s; exec timeout 120 %s %s </dev/null",
             chain->target->machine, chain->target->backend->qemu, path);
    FILE *theirs = popen(command, "r"); /* NOLINT(cert-env33-c): the command is our own text */
    FILE *ours = tmpfile();
    bool has_run = theirs != NULL && ours != NULL
                       ? run_here(chain, path, ours, error)
                       : pmusim_fail(error, "cannot start QEMU: %s", strerror(errno));
    if (has_run) {
        rewind(ours);
        compare_lines(chain, ours, theirs, failures);
    }
    if (ours != NULL) {
        fclose(ours);
    }
    if (theirs != NULL && pclose(theirs) != 0 && has_run) {
        return pmusim_fail(error, "this failed: %s", command);
    }
    return has_run;
}

bool chain_compare(const struct chain *chain, uint64_t *failures, struct pmusim_error *error)
{
    int file = chain->path != NULL ? open(chain->path, O_RDWR | O_CREAT | O_TRUNC, 0666)
                                   : memfd_create("chain", 0);
    if (file < 0) {
        return pmusim_fail(error, "cannot make a file for the guests: %s", strerror(errno));
    }
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    bool is_compared = write_chain(chain, file, error) && run_both(chain, path, failures, error);
    close(file);
    return is_compared;
}
