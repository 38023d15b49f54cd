#include "tools/analysis/report/avm_row.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    CPU,
    CORE,
    THREAD,
    STACK,
    TIME,
    COUNTER_0,
    COUNTER_1,
    TYPE,
    ADDRESS,
    SYMBOL,
    LR,
    LR_SYMBOL,
    TASK,
    ID,
    MORE_FRAMES,
    FIELD_COUNT = MORE_FRAMES + 4
};

/* clang-format off */
#define PAIR(begin, end, activity) {begin, activity, ROLE_BEGIN, true}, {end, activity, ROLE_END, true}

static const struct row_type types[] = {
    {"CODE", "sample", ROLE_SAMPLE, true},
    {"CDTR", "sample", ROLE_SAMPLE, false},
    {"SCHD", "switch", ROLE_SWITCH, true},
    {"BCOD", "switch", ROLE_SWITCH, true},
    PAIR("BIRQ", "EIRQ", "[interrupt]"),
    PAIR("BSWI", "ESWI", "[softirq]"),
    PAIR("BTIM", "ETIM", "[timer]"),
    PAIR("BLET", "ELET", "[tasklet]"),
    PAIR("BLHT", "ELHT", "[high tasklet]"),
    PAIR("BWRK", "EWRK", "[work item]"),
    PAIR("BFUN", "EFUN", "[function]"),
    PAIR("BEXC", "EEXC", "[exception]"),
    {"ECOD", NULL, ROLE_MARK, true},
    {"BTLT", "tasklet triggered", ROLE_MARK, true},
    {"ETLT", "tasklet reached", ROLE_MARK, true},
    {"BUST", "triggered", ROLE_MARK, true},
    {"EUST", "reached", ROLE_MARK, true},
    {"IRQD", "interrupts masked", ROLE_MARK, true},
    {"IRQE", "interrupts unmasked", ROLE_MARK, true},
    {"SKBT", "packet", ROLE_MARK, false},
    {"SLCK", "lock released", ROLE_MARK, false},
    {"ERROR", "unknown record", ROLE_MARK, false},
};
/* clang-format on */

static bool is_hex(const char *text, size_t most_digits)
{
    size_t length = strspn(text, "0123456789abcdefABCDEF");
    return length != 0 && length <= most_digits && text[length] == '\0';
}

/* Where a line has "N;CN;T", or NULL. */
static char *find_row(char *line)
{
    for (char *mark = line; (mark = strstr(mark, ";C")) != NULL; mark++) {
        char *start = mark;
        while (start > line && isxdigit((uint8_t)start[-1])) {
            start--;
        }
        if (start != mark &&
            strncmp(mark + 2 + strspn(mark + 2, "0123456789abcdef"), ";T", 2) == 0) {
            return start;
        }
    }
    return NULL;
}

/* Of "name+0x14/0x28 [module]". Without a symbol, the address serves. */
static const char *function_in(char *symbol, const char *address)
{
    char *offset = strstr(symbol, "+0x");
    if (offset != NULL) {
        const char *rest = offset + strcspn(offset, " ");
        memmove(offset, rest, strlen(rest) + 1);
    }
    return *symbol != '\0' ? symbol : address;
}

static bool take_number(char *const *fields, uint32_t index, const char *noun, uint32_t *number,
                        struct pmusim_error *error)
{
    const char *text = fields[index];
    if (strncmp(text, "0x", 2) != 0 || !is_hex(text + 2, number != NULL ? 8 : 16)) {
        return pmusim_fail(error, "its %s is '%.40s', and not a number such as 0x0001f2a0", noun,
                           text);
    }
    if (number != NULL) {
        *number = (uint32_t)strtoul(text, NULL, 16);
    }
    return true;
}

static bool take_type(const char *name, struct row *row, struct pmusim_error *error)
{
    for (size_t i = 0; i < sizeof types / sizeof types[0]; i++) {
        if (strcmp(name, types[i].name) == 0) {
            row->type = &types[i];
            return true;
        }
    }
    return pmusim_fail(error, "its type '%.40s' is none of AVM's, such as CODE or BIRQ", name);
}

/* A task may have a semicolon in its name. What follows it is then counted from the end. */
static void join_task_name(char *row)
{
    char *task = row;
    for (uint32_t i = 0; task != NULL && i < TASK; i++) {
        task = strchr(task, ';');
        task = task != NULL ? task + 1 : NULL;
    }
    for (char *mark = task; mark != NULL && (mark = strchr(mark, ';')) != NULL; mark++) {
        size_t digits = strspn(mark + 1, "0123456789");
        if (digits != 0 && (mark[1 + digits] == ';' || mark[1 + digits] == '\0')) {
            return;
        }
        *mark = ',';
    }
}

bool row_parse(char *line, struct row *row, struct pmusim_error *error)
{
    *row = (struct row){0};
    char *rest = find_row(line);
    if (rest == NULL) {
        return true;
    }
    for (char *end = strchr(rest, '\0'); isspace((uint8_t)end[-1]);) {
        *--end = '\0';
    }
    join_task_name(rest);
    char *fields[FIELD_COUNT] = {0};
    uint32_t count = 0;
    while (rest != NULL && count < FIELD_COUNT) {
        fields[count++] = strsep(&rest, ";");
    }
    uint32_t wanted = count > TYPE && strcmp(fields[TYPE], "CDTR") == 0 ? FIELD_COUNT : ID + 1;
    if (count < wanted) {
        return pmusim_fail(error, "it has %u fields, and a row has %u", count, wanted);
    }
    row->cpu = is_hex(fields[CPU], 2) ? (uint32_t)strtoul(fields[CPU], NULL, 16) : ROW_MAX_CPUS;
    if (row->cpu == ROW_MAX_CPUS) {
        return pmusim_fail(error, "its CPU is '%.40s', and not a number up to ff", fields[CPU]);
    }
    row->task = fields[TASK];
    row->frames[row->frame_count++] = function_in(fields[SYMBOL], fields[ADDRESS]);
    for (uint32_t field = LR; wanted == FIELD_COUNT && field < FIELD_COUNT;
         field = field == LR ? MORE_FRAMES : field + 2) {
        if (strtoull(fields[field], NULL, 16) != 0) {
            row->frames[row->frame_count++] = function_in(fields[field + 1], fields[field]);
        }
    }
    return take_number(fields, TIME, "time", &row->time, error) &&
           take_number(fields, COUNTER_0, "first counter", &row->counters[0], error) &&
           take_number(fields, COUNTER_1, "second counter", &row->counters[1], error) &&
           take_number(fields, ADDRESS, "address", NULL, error) &&
           take_number(fields, LR, "return address", NULL, error) &&
           take_type(fields[TYPE], row, error);
}
