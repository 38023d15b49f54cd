#include "tools/trace/print.h"

#include "common/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

struct field_text {
    char text[24];
};

static struct field_text text_of(const struct trace_field *field, uint64_t value)
{
    struct field_text result;
    for (uint64_t i = 0; field->style == STYLE_WORD && field->words[i] != NULL; i++) {
        if (i == value) {
            snprintf(result.text, sizeof result.text, "%s", field->words[i]);
            return result;
        }
    }
    if (field->style == STYLE_BYTE && value < INPUT_ENDED && isprint((int)value)) {
        snprintf(result.text, sizeof result.text, "'%c'", (char)value);
    } else if (field->style == STYLE_BYTE && value == INPUT_ENDED) {
        snprintf(result.text, sizeof result.text, "end");
    } else if (field->style == STYLE_NUMBER) {
        snprintf(result.text, sizeof result.text, "%" PRIu64, value);
    } else if (field->style == STYLE_HASH) {
        snprintf(result.text, sizeof result.text, "%016" PRIx64, value);
    } else {
        snprintf(result.text, sizeof result.text, "0x%" PRIx64, value);
    }
    return result;
}

static bool is_shown(const struct trace_field *field, uint64_t value)
{
    return field->name != NULL && (field->style != STYLE_HASH || value != 0);
}

/* The caller frees it. */
static char *place_of(struct pmusim *machine, uint64_t pc)
{
    char place[512];
    pmusim_describe_site(machine, pc, place, sizeof place);
    return text_printable(place, strlen(place));
}

static void end_line(struct pmusim *machine, uint64_t pc, FILE *out)
{
    char *place = machine != NULL ? place_of(machine, pc) : NULL;
    fprintf(out, "%s%s\n", place != NULL ? "  at " : "", place != NULL ? place : "");
    free(place);
}

static void begin_line(uint64_t steps, uint64_t time, const char *kind, uint32_t cpu, FILE *out)
{
    fprintf(out, "%12" PRIu64 " %12" PRIu64 "  %-11s", steps, time, kind);
    if (cpu != 0) {
        fprintf(out, " cpu=%" PRIu32, cpu);
    }
}

void print_record(const struct trace_record *record, struct pmusim *machine, FILE *out)
{
    const struct trace_layout *layout = &trace_layouts[record->kind];
    begin_line(record->steps, record->time, layout->name, record->origin.cpu, out);
    if (layout->text != NULL && record->size != 0) {
        char *text = text_printable(record->data, record->size);
        fprintf(out, " %s", text);
        free(text);
    }
    for (size_t i = 0; i < TRACE_MAX_VALUES; i++) {
        if (is_shown(&layout->fields[i], record->values[i])) {
            fprintf(out, " %s=%s", layout->fields[i].name,
                    text_of(&layout->fields[i], record->values[i]).text);
        }
    }
    end_line(layout->fields[0].style == STYLE_CODE ? machine : NULL, record->values[0], out);
}

void print_step(const struct step *step, struct pmusim *machine, FILE *out)
{
    begin_line(step->steps, step->time, step->text != NULL ? "instruction" : "trap",
               step->origin.cpu, out);
    fprintf(out, " pc=0x%" PRIx64 "  %-32s", step->pc, step->text != NULL ? step->text : "");
    end_line(machine, step->pc, out);
}

static void set_text(json_t *object, const char *key, char *text)
{
    json_object_set_new(object, key, json_string(text));
    free(text);
}

static json_t *begin_object(uint64_t steps, uint64_t time, const char *kind,
                            struct pmusim_origin origin)
{
    json_t *object = must(json_pack("{s:I, s:I, s:s, s:I}", "step", (json_int_t)steps, "time",
                                    (json_int_t)time, "kind", kind, "cpu", (json_int_t)origin.cpu));
    if (origin.address_space != TRACE_NO_ADDRESS_SPACE) {
        set_text(object, "address_space", text_format("0x%" PRIx64, origin.address_space));
    }
    return object;
}

static void end_object(json_t *object, struct pmusim *machine, uint64_t pc, FILE *out)
{
    if (machine != NULL) {
        set_text(object, "place", place_of(machine, pc));
    }
    json_dumpf(object, out, JSON_COMPACT);
    fputc('\n', out);
    json_decref(object);
}

void print_record_as_json(const struct trace_record *record, struct pmusim *machine, FILE *out)
{
    const struct trace_layout *layout = &trace_layouts[record->kind];
    json_t *object = begin_object(record->steps, record->time, layout->name, record->origin);
    if (layout->text != NULL) {
        set_text(object, layout->text, text_printable(record->data, record->size));
    }
    for (size_t i = 0; i < TRACE_MAX_VALUES; i++) {
        const struct trace_field *field = &layout->fields[i];
        bool is_number = field->style == STYLE_NUMBER || field->style == STYLE_BYTE;
        if (is_shown(field, record->values[i])) {
            json_object_set_new(object, field->name,
                                is_number ? json_integer((json_int_t)record->values[i])
                                          : json_string(text_of(field, record->values[i]).text));
        }
    }
    end_object(object, layout->fields[0].style == STYLE_CODE ? machine : NULL, record->values[0],
               out);
}

void print_step_as_json(const struct step *step, struct pmusim *machine, FILE *out)
{
    json_t *object = begin_object(step->steps, step->time,
                                  step->text != NULL ? "instruction" : "trap", step->origin);
    set_text(object, "pc", text_format("0x%" PRIx64, step->pc));
    if (step->text != NULL) {
        json_object_set_new(object, "text", json_string(step->text));
    }
    end_object(object, machine, step->pc, out);
}

void print_differing_fields(const struct trace_record *one, const struct trace_record *other,
                            FILE *out)
{
    const char *separator = "";
    if (one->steps != other->steps || one->time != other->time) {
        fputs(one->steps != other->steps ? "step" : "time", out);
        separator = ", ";
    }
    if (one->origin.cpu != other->origin.cpu || !trace_address_spaces_agree(one, other)) {
        fprintf(out, "%s%s", separator,
                one->origin.cpu != other->origin.cpu ? "CPU" : "address space");
        separator = ", ";
    }
    for (size_t i = 0; i < TRACE_MAX_VALUES; i++) {
        const char *name = trace_layouts[one->kind].fields[i].name;
        if (name != NULL && one->values[i] != other->values[i]) {
            fprintf(out, "%s%s", separator, name);
            separator = ", ";
        }
    }
    fputs(*separator == '\0' ? "data" : "", out);
}

struct strings describe_setup(const struct trace *trace)
{
    const struct pmusim_options *options = &trace->options;
    struct strings lines = {0};
    strings_add(&lines, text_format("model revision %" PRIu64, trace->revision));
    strings_add(&lines, text_format("--machine %s", options->machine));
    strings_add(&lines, text_format("--memory %" PRIu64, options->memory));
    strings_add(&lines,
                text_format("--timing %s", options->detailed_timing ? "detailed" : "simple"));
    strings_add(&lines,
                text_format("--skid %" PRIu32 "..%" PRIu32, options->skid_min, options->skid_max));
    strings_add(&lines, text_format("--seed %" PRIu64, options->seed));
    if (options->cpus != 1) {
        strings_add(&lines, text_format("--cpus %" PRIu32, options->cpus));
    }
    if (options->quantum != 0) {
        strings_add(&lines, text_format("--quantum %" PRIu32, options->quantum));
    }
    if (options->exception_level == 2) {
        strings_add_copy(&lines, "--el 2");
    }
    if (options->ignore_msrs) {
        strings_add_copy(&lines, "--ignore-msrs");
    }
    if (options->no_wrap_interrupt) {
        strings_add_copy(&lines, "--no-wrap-interrupt");
    }
    if (options->firmware != NULL) {
        strings_add(&lines, text_format("--firmware '%s'", options->firmware));
    }
    if (options->append != NULL) {
        strings_add(&lines, text_format("--append '%s'", options->append));
    }
    for (size_t i = 0; i < options->module_count; i++) {
        strings_add(&lines, text_format("--initrd '%s'", options->modules[i]));
    }
    for (size_t i = 0; i < options->file_count; i++) {
        strings_add(&lines,
                    text_format("file %s, %s bytes, hash %016" PRIx64, options->files[i].name,
                                grouped(trace->file_sizes[i]).text, trace->file_hashes[i]));
    }
    for (size_t i = 0; i < lines.count; i++) {
        char *line = lines.items[i];
        lines.items[i] = text_printable(line, strlen(line));
        free(line);
    }
    return lines;
}
