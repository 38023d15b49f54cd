#include "sim/lint/wording.h"

#include "common/number.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

PMUSIM_PRINTF(1) static struct wording phrase(const char *format, ...)
{
    struct wording result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static bool is_one_bit(uint64_t mask)
{
    return mask != 0 && (mask & (mask - 1)) == 0;
}

static struct wording bits_of(uint64_t mask)
{
    int low = __builtin_ctzll(mask);
    if (is_one_bit(mask)) {
        return phrase("bit %d", low);
    }
    return ((mask >> low) & ((mask >> low) + 1)) == 0
               ? phrase("bits %d:%d", 63 - __builtin_clzll(mask), low)
               : phrase("bits 0x%" PRIX64, mask);
}

/* A controller has rows of registers with one name, which only their addresses tell apart. */
static bool needs_address(const struct pmusim_chain_link *link)
{
    return link->address != 0 && link->stage > PMUSIM_STAGE_INTERRUPT &&
           link->stage != PMUSIM_STAGE_FLAG;
}

static struct wording register_of(const struct pmusim_chain_link *link)
{
    return needs_address(link) ? phrase("%s at 0x%" PRIX64, link->name, link->address)
                               : phrase("%s", link->name);
}

struct wording phrase_of_state(const struct pmusim_chain_link *link)
{
    if (link->mask == 0) {
        return phrase("%s is 0x%" PRIX64, register_of(link).text, link->value);
    }
    uint64_t field = (link->value & link->mask) >> __builtin_ctzll(link->mask);
    struct wording state = is_one_bit(link->mask) ? phrase("is %s", field != 0 ? "set" : "clear")
                           : link->field != NULL  ? phrase("is 0x%" PRIX64, field)
                                                  : phrase("are 0x%" PRIX64, field);
    return link->field != NULL ? phrase("%s.%s %s (%s)", link->name, link->field, state.text,
                                        bits_of(link->mask).text)
                               : phrase("%s of %s %s", bits_of(link->mask).text,
                                        register_of(link).text, state.text);
}

struct wording phrase_of_cause(const struct pmusim_chain_link *link)
{
    if (link->name == NULL) {
        return phrase("the cause is not known");
    }
    if (link->cause != NULL && (link->mask == 0 || strstr(link->cause, link->name) != NULL)) {
        return phrase("%s", link->cause);
    }
    if (link->cause != NULL) {
        return phrase("%s (%s of %s)", link->cause, bits_of(link->mask).text, link->name);
    }
    if (link->stage == PMUSIM_STAGE_LEVEL && link->mask != 0) {
        return phrase("%s has no privilege level (%s)", link->name, bits_of(link->mask).text);
    }
    return phrase_of_state(link);
}

struct wording phrase_of_flag(const struct pmusim_chain_link *link)
{
    struct pmusim_chain_link shown = *link;
    shown.name = link->alias != NULL ? link->alias : link->name;
    return phrase_of_cause(&shown);
}

const char *remedy_of(const struct pmusim_chain_link *link)
{
    if (link->remedy != NULL || link->name == NULL) {
        return link->remedy;
    }
    return (link->value & link->mask) == 0 ? "set that bit" : "clear that bit";
}

struct wording phrase_of_event(uint32_t code, const char *name)
{
    return name != NULL ? phrase("event 0x%02" PRIX32 " (%s)", code, name)
                        : phrase("event 0x%02" PRIX32, code);
}

struct wording phrase_of_levels(pmusim_level_set levels)
{
    struct wording list = {""};
    for (uint32_t level = 0; level < PMUSIM_LEVEL_COUNT; level++) {
        if ((levels & PMUSIM_LEVEL_BIT(level)) != 0) {
            list = phrase("%s%s%s", list.text, *list.text != '\0' ? " and " : "",
                          pmusim_level_name(level));
        }
    }
    return phrase("%s mode", *list.text != '\0' ? list.text : "no");
}

void describe_place(const struct lint_view *view, const struct lint_place *place, char *text,
                    size_t size)
{
    char where[256];
    view->describe(view->context, place->pc, where, sizeof where);
    snprintf(text, size, "%s, %s %s%s", where, view->has_core ? "instruction" : "cycle",
             grouped(place->instruction).text,
             view->cpu_count > 1 ? phrase(" of CPU %" PRIu32, place->origin.cpu).text : "");
}

void describe_write(const struct lint_view *view, const struct lint_blame *blame, char *text,
                    size_t size)
{
    const struct pmusim_chain_link *link = &blame->link;
    const struct lint_write *write = &blame->write;
    *text = '\0';
    if (link->name == NULL || link->is_in_core) {
        return;
    }
    struct wording chosen =
        link->selector != NULL ? phrase(", which %s chooses,", link->selector) : phrase("%s", "");
    if (write->name != NULL) {
        char place[320];
        describe_place(view, &write->place, place, sizeof place);
        snprintf(text, size, "%s%s%s was last written with 0x%" PRIX64 " at %s", write->name,
                 needs_address(link) ? phrase(" at 0x%" PRIX64, write->address).text : "",
                 strcmp(write->name, link->name) == 0 ? chosen.text : "", write->value, place);
    } else if (view->starts_at_reset && link->mirror != NULL) {
        snprintf(text, size, "neither %s nor %s has been written", link->name, link->mirror);
    } else if (view->starts_at_reset) {
        snprintf(text, size, "%s%s has never been written%s", link->name, chosen.text,
                 link->selector != NULL ? " for this counter" : "");
    }
}
