/* The save area is read anew for each record, since a driver may change it at any time. Every
 * address in it goes through the guest's page tables, so none can reach outside the guest's RAM.
 *
 * Chosen: a record that cannot be written is dropped, where a real chip's behaviour is undefined.
 */
#include "pmu/x86/debug_store.h"

#include "common/x86_registers.h"

#include <string.h>

/* A buffer's four fields in the save area. The counter's reset value follows the second buffer's.
 */
enum {
    BASE = PMUSIM_TRACE_BASE,
    INDEX = PMUSIM_TRACE_INDEX,
    MAXIMUM = PMUSIM_TRACE_MAXIMUM,
    THRESHOLD = PMUSIM_TRACE_THRESHOLD,
    DESCRIPTION_FIELDS,
};

enum { BRANCH_FIELDS = 3, BRANCH_PREDICTED = 1 << 4, SAMPLE_FIELDS = 18, ALIGNMENT = 4 };

/* The fields of a sample. The narrow layout ends with SP. */
static const uint8_t sampled_registers[SAMPLE_FIELDS] = {X86_REGISTER_FLAGS,
                                                         X86_REGISTER_IP,
                                                         RAX,
                                                         RBX,
                                                         RCX,
                                                         RDX,
                                                         RSI,
                                                         RDI,
                                                         RBP,
                                                         RSP,
                                                         R8,
                                                         R9,
                                                         R10,
                                                         R11,
                                                         R12,
                                                         R13,
                                                         R14,
                                                         R15};
enum { NARROW_SAMPLE_FIELDS = 10 };

enum fault {
    FAULT_NONE,
    FAULT_NO_AREA,
    FAULT_AREA_UNMAPPED,
    FAULT_BUFFER_UNMAPPED,
    FAULT_AREA_MISALIGNED,
    FAULT_BASE_MISALIGNED,
    FAULT_NO_ROOM,
    FAULT_INDEX_OUTSIDE,
    FAULT_INDEX_BETWEEN,
    FAULT_EARLY_THRESHOLD,
};

static const struct {
    bool drops_records;
    const char *cause;
    const char *remedy;
} faults[] = {
    [FAULT_NO_AREA] = {true, "it has no save area, since DS_AREA is 0",
                       "write the save area's linear address to MSR 0x600 first"},
    [FAULT_AREA_UNMAPPED] = {true, "its save area is not mapped to writable RAM",
                             "DS_AREA takes a linear address, which every address space must map"},
    [FAULT_BUFFER_UNMAPPED] = {true, "its buffer is not mapped to writable RAM",
                               "the save area holds linear addresses, which every address space "
                               "must map"},
    [FAULT_AREA_MISALIGNED] = {false, "its save area is misaligned", "align it to 4 bytes"},
    [FAULT_BASE_MISALIGNED] = {false, "its buffer's base is misaligned", "align it to 4 bytes"},
    [FAULT_NO_ROOM] =
        {true, "its absolute maximum leaves no room for a record after the base",
         "set it to the buffer's end; fields have 8 bytes since Core 2, even in 32-bit "
         "mode, and 4 on earlier chips"},
    [FAULT_INDEX_OUTSIDE] = {false, "its index is outside the buffer",
                             "the index is an address, and starts equal to the base"},
    [FAULT_INDEX_BETWEEN] = {false, "its index is not a whole number of records from the base",
                             "a branch record has 3 fields, and a sample 18 on Core 2 or 10 on "
                             "NetBurst"},
    [FAULT_EARLY_THRESHOLD] = {false, "its interrupt threshold is below the base",
                               "the threshold is an address; for no interrupt, set it above the "
                               "absolute maximum"},
};

static const char *const buffer_names[] = {[STORE_BTS] = "BTS", [STORE_PEBS] = "PEBS"};

/* One record on its way into a buffer. */
struct entry {
    enum store_buffer buffer;
    uint32_t field_size;
    uint32_t field_count;
    const uint64_t *fields;
    const struct store_sample *sample; /* or NULL */
};

/* The functions that every branch goes through are inlined once for each size of field. */
#define SPECIALISED static inline __attribute__((always_inline))

/* Guest memory that is about to be used. */
struct span {
    uint64_t address;
    uint8_t *bytes; /* NULL unless it is plain RAM */
};

SPECIALISED struct span span_at(const struct pmu_host *host, uint64_t address, size_t size)
{
    uint8_t *bytes = pmusim_known_at(host->known, address, size);
    return (struct span){address,
                         bytes != NULL ? bytes : host->map_virtual(host->context, address, size)};
}

/* Unicorn's hosts and the guest are both little-endian. */
SPECIALISED bool read_fields(const struct pmu_host *host, struct span span, size_t field_size,
                             uint64_t *fields, size_t count)
{
    uint8_t copy[DESCRIPTION_FIELDS * sizeof(uint64_t)];
    const uint8_t *bytes = span.bytes != NULL ? span.bytes : copy;
    if (span.bytes == NULL &&
        !host->read_virtual(host->context, span.address, copy, count * field_size)) {
        return false;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint64_t field = 0;
        memcpy(&field, bytes + i * field_size, field_size);
        __asm__("" : "+r"(field)); /* a wider load would stall on the index just stored */
        fields[i] = field;
    }
    return true;
}

SPECIALISED bool write_fields(const struct pmu_host *host, struct span span, size_t field_size,
                              const uint64_t *fields, size_t count)
{
    uint8_t copy[STORE_MAX_FIELDS * sizeof(uint64_t)];
    uint8_t *bytes = span.bytes != NULL ? span.bytes : copy;
#pragma GCC unroll 3
    for (size_t i = 0; i < count; i++) {
        memcpy(bytes + i * field_size, &fields[i], field_size);
    }
    return span.bytes != NULL ||
           host->write_virtual(host->context, span.address, copy, count * field_size);
}

/* A fault that lasts is reported once. */
static void note_fault(struct store_status *status, enum fault fault, uint64_t address)
{
    if (fault != status->last_fault && status->fault == FAULT_NONE) {
        status->fault = status->last_fault = (uint8_t)fault;
        status->fault_address = address;
    }
}

/* This accepts a maximum at the buffer's end as well as one byte past it. */
static bool fits(uint64_t address, uint64_t size, uint64_t maximum)
{
    return address <= maximum && maximum - address >= size;
}

static void check_description(struct store_status *status, uint64_t area,
                              const uint64_t *description, uint64_t record_size, bool varies)
{
    uint64_t base = description[BASE];
    uint64_t index = description[INDEX];
    status->checked = true;
    if (area % ALIGNMENT != 0) {
        note_fault(status, FAULT_AREA_MISALIGNED, area);
    } else if (!fits(base, record_size, description[MAXIMUM])) {
        note_fault(status, FAULT_NO_ROOM, description[MAXIMUM]);
    } else if (base % ALIGNMENT != 0) {
        note_fault(status, FAULT_BASE_MISALIGNED, base);
    } else if (index < base || index > description[MAXIMUM]) {
        note_fault(status, FAULT_INDEX_OUTSIDE, index);
    } else if (!varies && (index - base) % record_size != 0) {
        note_fault(status, FAULT_INDEX_BETWEEN, index);
    } else if (description[THRESHOLD] < base) {
        note_fault(status, FAULT_EARLY_THRESHOLD, description[THRESHOLD]);
    }
}

static bool check_threshold(struct store_status *status, uint64_t index, uint64_t end,
                            uint64_t threshold)
{
    bool was_signalled = status->signalled && index >= threshold;
    status->signalled = end >= threshold;
    if (end >= threshold && !was_signalled) {
        status->interrupt_due = true;
    }
    return status->interrupt_due;
}

/* `address` is NULL for a record that is dropped. */
static void record_capture(struct pmu *pmu, struct entry entry, const uint64_t *address)
{
    const struct store_sample *sample = entry.sample;
    struct pmusim_capture capture = {.recorder = PMUSIM_RECORDER_MEMORY, .lost = address == NULL};
    struct pmusim_pmu_record record = {.action = PMUSIM_PMU_BRANCH_CAPTURED, .capture = &capture};
    if (address != NULL && sample == NULL) {
        capture.field_size = entry.field_size;
        capture.from = entry.fields[0];
        capture.from_address = *address;
        capture.to = entry.fields[1];
        capture.to_address = *address + entry.field_size;
    } else if (address != NULL) {
        uint64_t size = capture.field_size = entry.field_size;
        capture.from = sample->origin_field != 0 ? entry.fields[sample->origin_field] : 0;
        capture.from_address =
            sample->origin_field != 0 ? *address + size * sample->origin_field : 0;
        capture.to = pmu_host(pmu)->pc(pmu_host(pmu)->context);
        capture.to_address = sample->next_field != 0 ? *address + size * sample->next_field : 0;
    }
    if (sample == NULL) {
        pmu_record(pmu, &record);
        return;
    }
    record.action = PMUSIM_PMU_SAMPLE_CAPTURED;
    for (uint32_t rest = sample->counters; rest != 0; rest &= rest - 1) {
        record.counter = (uint32_t)__builtin_ctz(rest);
        pmu_record(pmu, &record);
    }
}

/* Reads the buffer's description, and leaves its index at the place for the record, if any. */
SPECIALISED bool find_room(const struct pmu_host *host, struct debug_store *store,
                           struct entry entry, struct span span, uint64_t *description)
{
    struct store_status *status = &store->buffers[entry.buffer];
    uint64_t size = (uint64_t)entry.field_size * entry.field_count;
    if (store->area == 0 ||
        !read_fields(host, span, entry.field_size, description, DESCRIPTION_FIELDS)) {
        note_fault(status, store->area == 0 ? FAULT_NO_AREA : FAULT_AREA_UNMAPPED, store->area);
        return false;
    }
    uint64_t maximum = description[MAXIMUM];
    if (!status->checked || description[INDEX] < description[BASE] ||
        description[INDEX] > maximum) {
        check_description(status, store->area, description, size,
                          entry.sample != NULL && entry.sample->is_adaptive);
    }
    if (status->is_ring && !fits(description[INDEX], size, maximum)) {
        description[INDEX] = description[BASE];
    }
    return fits(description[INDEX], size, maximum);
}

/* Returns true if the threshold has been reached. */
SPECIALISED bool append(struct pmu *pmu, struct debug_store *store, struct entry entry)
{
    const struct pmu_host *host = pmu_host(pmu);
    struct store_status *status = &store->buffers[entry.buffer];
    uint64_t description[DESCRIPTION_FIELDS] = {0};
    uint64_t description_size = (uint64_t)entry.field_size * DESCRIPTION_FIELDS;
    struct span span =
        span_at(host, store->area + description_size * entry.buffer, description_size);
    bool kept = find_room(host, store, entry, span, description);
    uint64_t index = description[INDEX];
    uint64_t size = (uint64_t)entry.field_size * entry.field_count;
    if (kept && !write_fields(host, span_at(host, index, size), entry.field_size, entry.fields,
                              entry.field_count)) {
        note_fault(status, FAULT_BUFFER_UNMAPPED, index);
        kept = false;
    }
    if (host->follows_branches || entry.buffer == STORE_PEBS) {
        record_capture(pmu, entry, kept ? &index : NULL);
    }
    if (!kept) {
        return false;
    }

    uint64_t end = index + size;
    bool wraps = status->is_ring && !fits(end, size, description[MAXIMUM]);
    uint64_t next = wraps ? description[BASE] : end;
    span.address += (uint64_t)entry.field_size * INDEX;
    span.bytes = span.bytes != NULL ? span.bytes + (size_t)entry.field_size * INDEX : NULL;
    if (!write_fields(host, span, entry.field_size, &next, 1)) {
        note_fault(status, FAULT_AREA_UNMAPPED, store->area);
    }
    return check_threshold(status, index, end, description[THRESHOLD]);
}

void store_begin(struct debug_store *store, enum store_buffer buffer)
{
    struct store_status *status = &store->buffers[buffer];
    status->checked = false;
    status->signalled = false;
    status->last_fault = FAULT_NONE;
}

bool store_branch(struct pmu *pmu, struct debug_store *store, const struct pmusim_branch *branch)
{
    bool predicted = store->marks_predicted && !branch->mispredicted && !branch->is_trap;
    const uint64_t fields[] = {branch->from, branch->to, predicted ? BRANCH_PREDICTED : 0};
    bool is_due =
        store->field_size == 8
            ? append(pmu, store, (struct entry){STORE_BTS, 8, BRANCH_FIELDS, fields, NULL})
            : append(pmu, store, (struct entry){STORE_BTS, 4, BRANCH_FIELDS, fields, NULL});
    return is_due || store->buffers[STORE_BTS].fault != FAULT_NONE;
}

void store_offer_window(struct pmu *pmu, const struct debug_store *store, bool may_open)
{
    const struct pmu_host *host = pmu_host(pmu);
    struct pmusim_trace_window *window = &host->known->trace;
    *window =
        (struct pmusim_trace_window){.field_size = store->field_size,
                                     .predicted = store->marks_predicted ? BRANCH_PREDICTED : 0};
    uint8_t *description =
        pmusim_known_at(host->known, store->area, (uint64_t)store->field_size * DESCRIPTION_FIELDS);
    if (may_open && description != NULL && !host->follows_branches &&
        !store->buffers[STORE_BTS].signalled) {
        memcpy(&window->page, description + (size_t)store->field_size * INDEX, store->field_size);
        window->page -= window->page % PMUSIM_PAGE_BYTES;
        window->bytes = pmusim_known_at(host->known, window->page, PMUSIM_PAGE_BYTES);
        window->description = window->bytes != NULL ? description : NULL;
    }
}

void store_write_sample(struct pmu *pmu, struct debug_store *store,
                        const struct store_sample *sample)
{
    append(
        pmu, store,
        (struct entry){STORE_PEBS, store->field_size, sample->field_count, sample->fields, sample});
}

void store_reload(struct pmu *pmu, const struct debug_store *store, uint32_t counter, uint32_t slot)
{
    uint64_t reset = 0;
    uint64_t address = store->area +
                       (uint64_t)store->field_size * DESCRIPTION_FIELDS * STORE_BUFFER_COUNT +
                       slot * sizeof reset;
    if (store->area != 0 &&
        read_fields(pmu_host(pmu), (struct span){address, NULL}, sizeof reset, &reset, 1)) {
        pmu_write_counter(pmu, counter, reset);
    }
}

void store_sample_registers(struct pmu *pmu, struct debug_store *store, uint32_t counter)
{
    const struct pmu_host *host = pmu_host(pmu);
    uint64_t fields[SAMPLE_FIELDS];
    const struct store_sample sample = {
        .counters = 1U << counter,
        .fields = fields,
        .field_count = store->field_size == 8 ? SAMPLE_FIELDS : NARROW_SAMPLE_FIELDS,
        .next_field = 1,
    };
    for (uint32_t i = 0; i < sample.field_count; i++) {
        fields[i] = i == sample.next_field
                        ? host->pc(host->context)
                        : host->read_register(host->context, sampled_registers[i]);
    }
    store_write_sample(pmu, store, &sample);
    store_reload(pmu, store, counter, 0);
}

static void report_fault(struct pmu *pmu, const struct store_status *status, const char *name)
{
    pmu_record(pmu, &(struct pmusim_pmu_record){
                        .action = PMUSIM_PMU_BUFFER_FAULT,
                        .address = status->fault_address,
                        .name = name,
                        .cause = faults[status->fault].cause,
                        .remedy = faults[status->fault].remedy,
                    });
    if (faults[status->fault].drops_records) {
        pmusim_warn(pmu_log(pmu), PMUSIM_WARNING_GUEST, "%s drops records: %s", name,
                    faults[status->fault].cause);
    }
}

bool store_settle(struct pmu *pmu, struct debug_store *store)
{
    const struct pmu_host *host = pmu_host(pmu);
    bool interrupted = false;
    for (uint32_t buffer = 0; buffer < STORE_BUFFER_COUNT; buffer++) {
        struct store_status *status = &store->buffers[buffer];
        if (status->fault != FAULT_NONE) {
            report_fault(pmu, status, buffer_names[buffer]);
            status->fault = FAULT_NONE;
        }
        if (status->interrupt_due) {
            status->interrupt_due = false;
            interrupted = true;
            pmu_record(pmu, &(struct pmusim_pmu_record){.action = PMUSIM_PMU_BUFFER_INTERRUPT,
                                                        .name = buffer_names[buffer]});
            host->set_line(host->context, true);
        }
    }
    return interrupted;
}
