#include "profilers/x86/debug_store.h"

enum field { BASE, INDEX, MAXIMUM, THRESHOLD };
#define FIELDS_PER_BUFFER 4

enum { CPUID_DEBUG_STORE = 1 << 21, COUNTER_RESET = DS_BUFFER_COUNT * FIELDS_PER_BUFFER };

static _Alignas(128) volatile union {
    uint32_t narrow[COUNTER_RESET + 2];
    uint64_t wide[COUNTER_RESET + 1];
} area;

static bool wide;

static struct {
    size_t record_size;
    void (*drain)(void);
} buffers[DS_BUFFER_COUNT];

bool ds_is_present(enum ds_buffer buffer)
{
    uint32_t absent = buffer == DS_BTS ? MISC_ENABLE_NO_BTS : MISC_ENABLE_NO_PEBS;
    return (read_cpuid(1).edx & CPUID_DEBUG_STORE) != 0 &&
           (read_msr(MSR_MISC_ENABLE) & absent) == 0;
}

size_t ds_field_size(void)
{
    return x86_is_architectural() ? 8 : 4;
}

static uintptr_t get(enum ds_buffer buffer, enum field field)
{
    uint32_t slot = buffer * FIELDS_PER_BUFFER + field;
    return wide ? (uintptr_t)area.wide[slot] : area.narrow[slot];
}

static void set(enum ds_buffer buffer, enum field field, uintptr_t value)
{
    uint32_t slot = buffer * FIELDS_PER_BUFFER + field;
    if (wide) {
        area.wide[slot] = value;
    } else {
        area.narrow[slot] = (uint32_t)value;
    }
}

/* Only the architectural PMU has a flag for this interrupt, so the indexes tell whether it is
 * meant. */
static void drain_full_buffers(struct trap *trap)
{
    (void)trap;
    if (wide) {
        write_msr(MSR_GLOBAL_OVF_CTRL, GLOBAL_STATUS_BUFFER);
    }
    for (enum ds_buffer buffer = 0; buffer < DS_BUFFER_COUNT; buffer++) {
        if (buffers[buffer].drain != NULL && get(buffer, INDEX) >= get(buffer, THRESHOLD)) {
            buffers[buffer].drain();
        }
    }
}

void ds_attach(enum ds_buffer buffer, void *records, size_t size, uint32_t capacity,
               uint32_t threshold, void (*drain)(void))
{
    wide = ds_field_size() == 8;
    buffers[buffer].record_size = size;
    buffers[buffer].drain = drain;
    uintptr_t base = (uintptr_t)records;
    set(buffer, BASE, base);
    set(buffer, INDEX, base);
    set(buffer, MAXIMUM, base + capacity * size);
    set(buffer, THRESHOLD, base + (drain != NULL ? threshold : capacity + 1) * size);
    write_msr(MSR_DS_AREA, (uintptr_t)&area);
    if (drain != NULL) {
        x86_on_buffer_interrupt(drain_full_buffers);
        apic_write(APIC_LVTPC, LVT_NMI);
    }
}

void ds_detach(enum ds_buffer buffer)
{
    buffers[buffer].drain = NULL;
}

uint32_t ds_next_record(enum ds_buffer buffer)
{
    return (uint32_t)((get(buffer, INDEX) - get(buffer, BASE)) / buffers[buffer].record_size);
}

void ds_rewind(enum ds_buffer buffer)
{
    set(buffer, INDEX, get(buffer, BASE));
}

void ds_set_counter_reset(int32_t value)
{
    area.wide[COUNTER_RESET] = (uint64_t)(int64_t)value & x86_counter_mask();
}
