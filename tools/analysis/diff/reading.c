#include "tools/analysis/diff/reading.h"

#include "tools/support/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define LARGEST_FILE (UINT64_C(2) << 30)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { FIRST_ROOM = 1 << 16 };

/* zlib passes a file that is not packed through as it is. */
static bool load(struct input *input)
{
    gzFile file = gzopen(input->path, "rbe");
    if (file == NULL) {
        pmusim_fail(input->error, "%s: cannot open: %s", input->path, strerror(errno));
        return false;
    }
    size_t room = 0;
    while (input->size == room && room < LARGEST_FILE) {
        room = room != 0 ? 2 * room : FIRST_ROOM;
        input->bytes = must(realloc(input->bytes, room + 1));
        input->size += gzfread(input->bytes + input->size, 1, room - input->size, file);
    }
    input->bytes[input->size] = '\0';
    int cause = errno;
    int status = Z_OK;
    gzerror(file, &status);
    gzclose(file);
    if (status != Z_OK) {
        return pmusim_fail(input->error, "%s: cannot read: %s", input->path,
                           status == Z_ERRNO ? strerror(cause) : "it is damaged or cut short");
    }
    return input->size < room ||
           pmusim_fail(input->error, "%s: is too large; the limit is 2 GiB, unpacked", input->path);
}

static bool read_any(struct input *input)
{
    if (strncmp(input->bytes, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        memset(input->bytes, '\n', strlen(BYTE_ORDER_MARK));
    }
    bool is_text = strlen(input->bytes) == input->size;
    if (is_text && input->bytes[strspn(input->bytes, " \t\r\n")] == '{') {
        input->comparison->is_stats[input->side] = true;
        return read_stats(input);
    }
    if (is_text && (strncmp(input->bytes, "events:", strlen("events:")) == 0 ||
                    strstr(input->bytes, "\nevents:") != NULL)) {
        return read_callgrind(input);
    }
    return !is_text ? read_pprof(input)
                    : pmusim_fail(input->error,
                                  "%s: is %s; give a file from --stats, or a .callgrind or .pprof "
                                  "file from --profile",
                                  input->path, input->size == 0 ? "empty" : "of an unknown format");
}

bool comparison_read(struct comparison *comparison, enum side side, const char *path,
                     struct pmusim_error *error)
{
    struct input input = {.comparison = comparison, .side = side, .path = path, .error = error};
    comparison->paths[side] = comparison_text(comparison, path, strlen(path));
    bool is_read = load(&input) && read_any(&input);
    free(input.bytes);
    if (is_read && side == NEW && comparison->is_stats[OLD] != comparison->is_stats[NEW]) {
        bool is_new = comparison->is_stats[NEW];
        return pmusim_fail(error, "%s is a stats file and %s is a profile; give two of one kind",
                           comparison->paths[is_new], comparison->paths[!is_new]);
    }
    return is_read;
}

bool input_choose_event(struct input *input, const char *const *events, size_t count, size_t usual,
                        size_t *index)
{
    struct comparison *comparison = input->comparison;
    struct word_list names = {0};
    if (count == 0) {
        return pmusim_fail(input->error, "%s: has no events", input->path);
    }
    comparison->event = comparison->event != NULL ? comparison->event : events[usual];
    for (*index = 0; *index < count; ++*index) {
        if (strcmp(events[*index], comparison->event) == 0) {
            return true;
        }
        word_list_add(&names, "", events[*index]);
    }
    return pmusim_fail(input->error, "%s: has no event '%s'; choose one with --event from: %s",
                       input->path, comparison->event, names.text);
}

bool input_wants(const struct input *input, bool is_kernel)
{
    return input->comparison->levels != (is_kernel ? USER_LEVEL : KERNEL_LEVEL);
}

bool input_lacks_levels(const struct input *input)
{
    return input->comparison->levels == BOTH_LEVELS ||
           pmusim_fail(input->error,
                       "%s: does not tell user mode from the kernel; leave out --level, or use a "
                       ".pprof profile of pmusim's",
                       input->path);
}

bool input_add(const struct input *input, int64_t *sum, int64_t count)
{
    return (count >= 0 && !__builtin_add_overflow(*sum, count, sum)) ||
           pmusim_fail(input->error, "%s: has a count that is negative or too large", input->path);
}

void input_set(const struct input *input, enum item_kind kind, const char *name, int64_t count)
{
    name = comparison_text(input->comparison, name, strlen(name));
    comparison_item(input->comparison, input->side, kind, name, NULL)->counts[input->side] = count;
}

void input_set_levels(const struct input *input, int64_t user, int64_t kernel)
{
    if (input->comparison->levels == BOTH_LEVELS) {
        input_set(input, LEVEL_ITEM, "user", user);
        input_set(input, LEVEL_ITEM, "kernel", kernel);
    }
}
