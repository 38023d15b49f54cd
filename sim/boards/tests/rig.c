#include "sim/boards/tests/rig.h"

#include "cpu/core/core.h"

#include <string.h>

static int32_t read_console(void *context, bool idle)
{
    struct rig *rig = context;
    rig->fetches++;
    rig->idle_fetches += idle;
    return *rig->input ? (uint8_t)*rig->input++ : rig->after_input;
}

static void write_console(void *context, uint8_t byte)
{
    struct rig *rig = context;
    size_t length = strlen(rig->output);
    if (length + 1 < sizeof rig->output) {
        rig->output[length] = (char)byte;
    }
}

static void count_warning(void *context, enum pmusim_warning kind, const char *text)
{
    (void)kind;
    (void)text;
    ((struct rig *)context)->warnings++;
}

static void note_exit(void *context, uint32_t code)
{
    ((struct rig *)context)->exit_code = code;
}

static bool is_cpu_on(void *context, uint32_t cpu)
{
    return ((struct rig *)context)->entries[cpu] != CPU_IS_OFF;
}

static void start_cpu(void *context, uint32_t cpu, const struct core_start *start)
{
    ((struct rig *)context)->entries[cpu] = start->entry;
}

static void stop_cpu(void *context, uint32_t cpu)
{
    ((struct rig *)context)->entries[cpu] = CPU_IS_OFF;
}

struct rig *rig_create(const struct board_model *model, const void *config)
{
    struct rig *rig = test_malloc(sizeof *rig);
    *rig = (struct rig){
        .host = {.context = rig,
                 .cpu_count = RIG_CPUS,
                 .clock_hz = 1000000000,
                 .ram_size = 1 << 20,
                 .console = {rig, write_console, read_console},
                 .log = {rig, count_warning},
                 .exit = note_exit,
                 .is_cpu_on = is_cpu_on,
                 .start_cpu = start_cpu,
                 .stop_cpu = stop_cpu},
        .entries = {0, CPU_IS_OFF},
        .input = "",
        .after_input = PMUSIM_INPUT_END,
        .model = model,
        .board = test_malloc(board_state_size(model, RIG_CPUS)),
    };
    board_reset(model, rig->board, &rig->host, config);
    return rig;
}

int rig_set_up(void **state)
{
    *state = rig_create(&pc_board, &(struct pc_config){0});
    return 0;
}

int rig_tear_down(void **state)
{
    struct rig *rig = *state;
    test_free(rig->board);
    test_free(rig);
    return 0;
}

uint64_t rig_load(struct rig *rig, enum pmusim_space space, uint64_t address, uint32_t size)
{
    uint64_t value = 0;
    assert_int_equal(board_read(rig->model, rig->board, &rig->host, space, address, size, &value),
                     PMUSIM_ACCESS_OK);
    return value;
}

void rig_store(struct rig *rig, enum pmusim_space space, uint64_t address, uint32_t size,
               uint64_t value)
{
    assert_int_equal(board_write(rig->model, rig->board, &rig->host, space, address, size, value),
                     PMUSIM_ACCESS_OK);
}

uint8_t port_in(struct rig *rig, uint16_t port)
{
    return (uint8_t)rig_load(rig, PMUSIM_SPACE_PORT, port, 1);
}

void port_out(struct rig *rig, uint16_t port, uint8_t value)
{
    rig_store(rig, PMUSIM_SPACE_PORT, port, 1, value);
}

uint32_t apic_in(struct rig *rig, uint32_t offset)
{
    return (uint32_t)rig_load(rig, PMUSIM_SPACE_MEMORY, APIC_PAGE + offset, 4);
}

void apic_out(struct rig *rig, uint32_t offset, uint32_t value)
{
    rig_store(rig, PMUSIM_SPACE_MEMORY, APIC_PAGE + offset, 4, value);
}

void start_pit(struct rig *rig, uint16_t count)
{
    port_out(rig, 0x43, 0x34);
    port_out(rig, 0x40, (uint8_t)count);
    port_out(rig, 0x40, (uint8_t)(count >> 8));
}

uint64_t run_until(struct rig *rig, uint64_t now)
{
    rig->host.now = now;
    return board_advance(rig->model, rig->board, &rig->host);
}

uint64_t halt(struct rig *rig, uint32_t open_lines)
{
    rig->host.halted = true;
    rig->host.open_lines = open_lines;
    return run_until(rig, rig->host.now);
}

uint32_t lines(const struct rig *rig)
{
    return board_lines(rig->board);
}

struct pmusim_interrupt take(struct rig *rig, uint32_t line)
{
    assert_true(lines(rig) & line);
    rig->host.halted = false;
    return board_acknowledge(rig->model, rig->board, &rig->host, line);
}
