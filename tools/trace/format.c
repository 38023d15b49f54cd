#include "tools/trace/format.h"

#include <string.h>
#include <xxhash.h>

static const char *const outcomes[] = {"raised", "merged", "dropped", NULL};
static const char *const endings[] = {"guest", "limit", "interrupted", "crash", "deadlock", NULL};

/* clang-format off */
#define NUMBER(name) {name, STYLE_NUMBER, NULL}
#define HEX(name) {name, STYLE_HEX, NULL}
#define HASH(name) {name, STYLE_HASH, NULL}
#define BYTE {"byte", STYLE_BYTE, NULL}
#define PC {"pc", STYLE_CODE, NULL}
#define STATE PC, HASH("registers"), HASH("totals"), HASH("pmu"), HASH("memory")

const struct trace_layout trace_layouts[TRACE_KIND_COUNT] = {
    [TRACE_MACHINE] = {"machine", "name", {NUMBER("revision"), NUMBER("memory"), HEX("flags"),
                                           NUMBER("skid_min"), NUMBER("skid_max"), NUMBER("seed"),
                                           NUMBER("cpus"), NUMBER("quantum"), HEX("kinds"),
                                           NUMBER("registers")}},
    [TRACE_APPEND] = {"append", "text", {{0}}},
    [TRACE_MODULE] = {"module", "text", {{0}}},
    [TRACE_FILE] = {"file", "name", {NUMBER("size")}},
    [TRACE_FILE_DATA] = {"file-data", NULL, {{0}}},
    [TRACE_START] = {"start", NULL, {{0}}},
    [TRACE_INPUT] = {"input", NULL, {BYTE, NUMBER("refusals")}},
    [TRACE_OUTPUT] = {"output", NULL, {BYTE}},
    [TRACE_READ] = {"read", "name", {PC, HEX("register"), HEX("value")}},
    [TRACE_WRITE] = {"write", "name", {PC, HEX("register"), HEX("value")}},
    [TRACE_COUNTER] = {"counter", NULL, {PC, NUMBER("counter"), HEX("value")}},
    [TRACE_OVERFLOW] = {"overflow", NULL, {PC, NUMBER("counter")}},
    [TRACE_REQUEST] = {"request", NULL, {{"outcome", STYLE_WORD, outcomes}}},
    [TRACE_INTERRUPT] = {"interrupt", NULL, {PC, NUMBER("vector")}},
    [TRACE_CHECKPOINT] = {"checkpoint", NULL, {STATE}},
    [TRACE_END] = {"end", NULL, {STATE, {"reason", STYLE_WORD, endings}, NUMBER("code")}},
    [TRACE_EXCHANGE] = {"exchange", NULL, {NUMBER("request_size"), HASH("request"), NUMBER("answer_size")}},
    [TRACE_CONTROLLER] = {"controller", "name", {PC, HEX("register"), HEX("value")}},
};
/* clang-format on */

uint32_t chunk_check(const struct chunk_header *header)
{
    return XXH32(header, offsetof(struct chunk_header, check), 0);
}

bool trace_address_spaces_agree(const struct trace_record *one, const struct trace_record *other)
{
    return one->origin.address_space == other->origin.address_space ||
           one->origin.address_space == TRACE_NO_ADDRESS_SPACE ||
           other->origin.address_space == TRACE_NO_ADDRESS_SPACE;
}

bool trace_records_agree(const struct trace_record *one, const struct trace_record *other)
{
    bool data_is_comment = trace_is_access(one->kind);
    return one->kind == other->kind && one->steps == other->steps && one->time == other->time &&
           one->origin.cpu == other->origin.cpu && trace_address_spaces_agree(one, other) &&
           memcmp(one->values, other->values, sizeof one->values) == 0 &&
           (data_is_comment ||
            (one->size == other->size &&
             (one->size == 0 || memcmp(one->data, other->data, one->size) == 0)));
}
