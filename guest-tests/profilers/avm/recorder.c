#include "profilers/avm/recorder.h"

#include "kernel/heap.h"
#include "kernel/kernel.h"
#include "kernel/port.h"
#include "profilers/avm/perform.h"
#include "profilers/avm/sampler.h"
#include "profilers/backtrace.h"
#include "runtime/string.h"

enum { UART_FRAME_START = 0x7e };

const char *const trace_short_names[] = {
    "CODE", "SKBT", "BIRQ", "EIRQ", "BSWI", "ESWI", "BTIM", "ETIM", "BLET", "ELET",
    "BLHT", "ELHT", "BWRK", "EWRK", "BFUN", "EFUN", "BTLT", "ETLT", "BUST", "EUST",
    "BCOD", "ECOD", "SLCK", "CDTR", "BEXC", "EEXC", "SCHD", "IRQD", "IRQE", "ERROR",
};

struct page {
    struct trace_record records[RECORDS_PER_PAGE];
};

static struct {
    struct page *pages; /* allocated on first use */
    uint32_t page_count;
    uint32_t position; /* of the latest record. It moves first, so slot 0 is empty for one lap. */
    bool has_wrapped;
    enum recorder_mode mode;
    uint32_t mask;
    uint32_t started_at;
    uint32_t stopped_at;
    const struct recorder_observer *observer;
} recorder = {.page_count = RECORDER_DEFAULT_PAGES};

static uint32_t capacity(void)
{
    return recorder.page_count * RECORDS_PER_PAGE;
}

static struct trace_record *slot(uint32_t position)
{
    return &recorder.pages[position / RECORDS_PER_PAGE].records[position % RECORDS_PER_PAGE];
}

/* Bit 0 only marks Thumb code. */
static uint32_t code_address(uintptr_t address)
{
    return address & ~1U;
}

/* Begins a record, or returns NULL if the run has ended. Everything must be masked. */
__attribute__((noinline)) static struct trace_record *stamp(enum trace_type type, uintptr_t sp)
{
    if (recorder.mode == RECORDER_UNTIL_FULL && recorder.position + 1 == capacity()) {
        recorder_stop();
    }
    if (recorder.mode == RECORDER_OFF) {
        return NULL;
    }
    recorder.position = recorder.position + 1 < capacity() ? recorder.position + 1 : 0;
    recorder.has_wrapped |= recorder.position == 0;

    struct trace_record *record = slot(recorder.position);
    uintptr_t offset = sp - (uintptr_t)current_task->stack;
    *record = (struct trace_record){
        .type = (uint8_t)type,
        .id = current_task->pid,
        .stack_pos = offset < TASK_STACK_BYTES ? offset : TASK_STACK_BYTES,
    };
    memcpy(record->comm, current_task->name, sizeof record->comm);
    if (recorder.observer != NULL) {
        recorder.observer->before_stamp();
    }
    record->time = clock_read();
    record->total_access = perform_reading(0);
    record->total_activate = perform_reading(1);
    return record;
}

static void record_event(enum trace_type type, uintptr_t address, uint32_t id,
                         const uint32_t *details)
{
    struct sampler_hold hold = sampler_hold();
    struct trace_record *record = stamp(type, (uintptr_t)__builtin_frame_address(0));
    if (record != NULL) {
        record->id = (uint16_t)id;
        record->addr = code_address(address);
        record->lr = code_address((uintptr_t)__builtin_return_address(0));
        if (details != NULL) {
            record->total_access = details[0];
            record->total_activate = details[1];
        }
        if (recorder.observer != NULL) {
            recorder.observer->recorded(record);
        }
    }
    sampler_release(hold);
}

static void add_callers(struct trace_record *record, const struct trap *trap)
{
    struct backtrace_bounds bounds = {
        .code_start = (uintptr_t)text_start,
        .code_end = (uintptr_t)text_end,
        .data_start = (uintptr_t)text_start,
        .data_end = (uintptr_t)image_end,
        .stack_end = trap->user ? machine_stack_end(true)
                                : (uintptr_t)current_task->stack + TASK_STACK_BYTES,
    };
    uintptr_t frames[BACKTRACE_FRAMES] = {0};
    backtrace(trap, &bounds, frames, BACKTRACE_FRAMES);
    for (uint32_t i = 1; i < BACKTRACE_FRAMES; i++) {
        frames[i] = frames[i - 1] == 0 || port_is_trap_entry(frames[i - 1]) ? 0 : frames[i];
    }
    record->lr = frames[1];
    record->total_access = frames[2];
    record->total_activate = frames[3];
}

static void stream_word(uint32_t word)
{
    for (uint32_t shift = 32; shift != 0; shift -= 8) {
        console_put((char)(word >> (shift - 8)));
    }
}

void recorder_sample(const struct trap *trap, uint32_t tc)
{
    enum trace_type type = trace_wants(TRACE_BACKTRACE) && tc == 0 ? TRACE_BACKTRACE : TRACE_CODE;
    struct trace_record *record = trace_wants(type) ? stamp(type, trap->sp) : NULL;
    if (record == NULL) {
        return;
    }
    if (tc != 0) {
        record->tc_id = tc & 7;
        record->cpu_id = 1;
        record->id = 0;
        memcpy(record->comm, "firmware", sizeof record->comm);
    }
    record->addr = trap->pc;
    record->lr = code_address(port_link_register(trap));
    if (type == TRACE_BACKTRACE) {
        add_callers(record, trap);
    }
    if (recorder.mode == RECORDER_UART) {
        console_put(UART_FRAME_START);
        console_put((char)(record->cpu_id << 4 | record->tc_id));
        stream_word(record->addr);
        stream_word(record->lr);
    }
    if (recorder.observer != NULL) {
        recorder.observer->recorded(record);
    }
}

bool recorder_resize(uint32_t pages)
{
    bool is_sane = pages != 0 && pages <= SIZE_MAX / sizeof(struct page);
    struct page *memory = is_sane ? heap_allocate(pages * sizeof *memory) : NULL;
    if (memory == NULL) {
        printf("profiler: cannot make a buffer of %u pages; it stays at %u\n", pages,
               recorder.page_count);
        return false;
    }
    recorder_stop();
    heap_free(recorder.pages);
    recorder.pages = memory;
    recorder.page_count = pages;
    recorder.position = 0;
    recorder.has_wrapped = false;
    return true;
}

void recorder_start(enum recorder_mode mode, uint32_t mask)
{
    recorder_stop();
    if (mode == RECORDER_OFF || (recorder.pages == NULL && !recorder_resize(recorder.page_count))) {
        return;
    }
    struct sampler_hold hold = sampler_hold();
    recorder.position = 0;
    recorder.has_wrapped = false;
    recorder.mode = mode;
    recorder.mask = mask;
    recorder.started_at = kernel_ticks;
    trace_hook = record_event;
    trace_mask = mask;
    perform_follow_recorder(true);
    sampler_update();
    sampler_release(hold);
}

void recorder_stop(void)
{
    struct sampler_hold hold = sampler_hold();
    if (recorder.mode != RECORDER_OFF) {
        recorder.mode = RECORDER_OFF;
        recorder.stopped_at = kernel_ticks;
        trace_mask = 0;
        perform_follow_recorder(false);
        sampler_update();
    }
    sampler_release(hold);
}

uint32_t recorder_pages(void)
{
    return recorder.page_count;
}

enum recorder_mode recorder_mode(void)
{
    return recorder.mode;
}

uint32_t recorder_mask(void)
{
    return recorder.mask;
}

uint32_t recorder_milliseconds(void)
{
    return (recorder.mode != RECORDER_OFF ? kernel_ticks : recorder.stopped_at) -
           recorder.started_at;
}

uint32_t recorder_count(void)
{
    return recorder.has_wrapped ? capacity() : recorder.position;
}

const struct trace_record *recorder_at(uint32_t index)
{
    uint32_t oldest = recorder.has_wrapped ? recorder.position + 1 : 1;
    return index < recorder_count() ? slot((oldest + index) % capacity()) : NULL;
}

void recorder_set_observer(const struct recorder_observer *observer)
{
    recorder.observer = observer;
}
