#include "sim/boards/skeleton.h"

#include "sim/devices/cycles.h"

#include <string.h>

/* The console.
 *
 * Reading a pipe blocks, which makes runs repeat. So a board asks the host for a byte only at
 * points that the guest fixes, and only when the guest has shown that it wants one: it polls, or it
 * has been ready for a receive interrupt for a while, or it halts to wait for one. */

enum {
    /* A guest that only prints also reads the status, once or twice for each byte. */
    POLLS_PER_FETCH = 4,
    FETCHES_PER_SECOND = 1000,
};

/* `idle` says that nothing but input can wake the guest, so even a terminal may block. */
static void fetch_input(const struct board *board, bool idle)
{
    struct board_common *common = board->state;
    if (common->input_has_ended) {
        return;
    }
    int32_t answer = board->host->console.read(board->host->console.context, idle);
    common->input_has_ended = answer == PMUSIM_INPUT_END;
    common->terminal_was_empty = answer == PMUSIM_INPUT_NOT_YET;
    if (answer >= 0) {
        common->changes++;
        board->model->console.receive(board->state, (uint8_t)answer);
        board->model->update_lines(board);
    }
}

bool board_poll_will_fetch(const struct board *board)
{
    const struct board_common *common = board->state;
    return common->polls == POLLS_PER_FETCH - 1;
}

void board_poll_console(const struct board *board)
{
    struct board_common *common = board->state;
    common->polls = (common->polls + 1) % POLLS_PER_FETCH;
    if (common->polls == 0) {
        fetch_input(board, false);
    }
}

void board_use_console(const struct board *board)
{
    struct board_common *common = board->state;
    common->polls = 0;
}

static void schedule_input(const struct board *board)
{
    struct board_common *common = board->state;
    if (common->input_has_ended || !board->model->console.is_listening(board->state)) {
        common->input_due = BOARD_NEVER;
    } else if (common->input_due == BOARD_NEVER) {
        common->input_due =
            cycles_after(board->host->now, board->host->clock_hz / FETCHES_PER_SECOND);
    }
}

/* Time and sleep. */

static bool is_asleep(const struct board *board)
{
    return board->host->halted &&
           (board->model->update_lines(board) & board->host->open_lines) == 0;
}

static bool input_would_wake(const struct board *board)
{
    return (board->model->console.line(board->state) & board->host->open_lines) != 0;
}

static uint64_t timer_deadline(const struct board *board, uint32_t wanted)
{
    return board->model->timers.deadline != NULL ? board->model->timers.deadline(board, wanted)
                                                 : BOARD_NEVER;
}

void board_catch_up(const struct board *board)
{
    struct board_common *common = board->state;
    if (board->model->timers.catch_up != NULL) {
        board->model->timers.catch_up(board);
    }
    if (board->host->now >= common->input_due) {
        /* A core that sleeps on while time passes is not given bytes that it would ignore. */
        common->input_due = BOARD_NEVER;
        if (board->model->sleep_stops_clocks || !is_asleep(board) || input_would_wake(board)) {
            fetch_input(board, false);
        }
    }
}

static void update_outputs(const struct board *board)
{
    struct board_common *common = board->state;
    common->cpu = board->host->cpu;
    common->lines = board->model->update_lines(board);
    schedule_input(board);
    common->deadline = cycles_earlier(timer_deadline(board, ~common->lines), common->input_due);
}

/* The core has halted, and this board's clocks stop with it. A timer that expired before the halt
 * must still raise its interrupt. */
static void stop_clocks(const struct board *board)
{
    if (board->model->timers.catch_up != NULL) {
        board_catch_up(board);
    }
    if (is_asleep(board) && input_would_wake(board)) {
        fetch_input(board, false);
    }
    update_outputs(board);
}

uint64_t board_advance(const struct board_model *model, void *state, const struct board_host *host)
{
    const struct board_common *common = state;
    if (host->now < common->deadline && !host->halted && host->cpu == common->cpu) {
        return common->deadline;
    }
    const struct board board = {model, state, host};
    if (host->halted && model->sleep_stops_clocks) {
        stop_clocks(&board);
        return BOARD_NEVER;
    }
    board_catch_up(&board);
    if (is_asleep(&board) && input_would_wake(&board) && !common->terminal_was_empty) {
        fetch_input(&board, false);
    }
    update_outputs(&board);

    /* While the core sleeps, input is polled only if a board timer will wake the core later.
     * Otherwise there is no deadline, and input is left to board_wait_for_input. */
    if (is_asleep(&board) && timer_deadline(&board, host->open_lines) == BOARD_NEVER) {
        return BOARD_NEVER;
    }
    return common->deadline;
}

bool board_wait_for_input(const struct board_model *model, void *state,
                          const struct board_host *host)
{
    const struct board board = {model, state, host};
    const struct board_common *common = state;
    if (!input_would_wake(&board)) {
        return false;
    }
    fetch_input(&board, true);
    update_outputs(&board);
    return !common->input_has_ended;
}

/* State and interrupts. */

size_t board_state_size(const struct board_model *model, uint32_t cpu_count)
{
    return model->state_size + cpu_count * model->cpu_state_size;
}

void board_reset(const struct board_model *model, void *state, const struct board_host *host,
                 const void *config)
{
    const struct board board = {model, state, host};
    struct board_common *common = memset(state, 0, board_state_size(model, host->cpu_count));
    common->input_due = BOARD_NEVER;
    model->reset(&board, config);
    update_outputs(&board);
}

uint64_t board_changes(const void *state)
{
    const struct board_common *common = state;
    return common->changes;
}

uint32_t board_lines(const void *state)
{
    const struct board_common *common = state;
    return common->lines;
}

struct pmusim_interrupt board_acknowledge(const struct board_model *model, void *state,
                                          const struct board_host *host, uint32_t line)
{
    const struct board board = {model, state, host};
    struct pmusim_interrupt interrupt = model->acknowledge(&board, line);
    update_outputs(&board);
    return interrupt;
}

struct board_delivery board_set_pmu_line(const struct board_model *model, void *state,
                                         const struct board_host *host, bool raised)
{
    const struct board board = {model, state, host};
    ((struct board_common *)state)->changes++;
    struct board_delivery delivery = model->set_pmu_line(&board, raised);
    update_outputs(&board);
    return delivery;
}

/* The address map. */

static const struct board_region *find_region(const struct board_model *model,
                                              enum pmusim_space space, uint64_t address)
{
    for (const struct board_region *region = model->map; region->use != NULL; region++) {
        if (region->space == space && address - region->base < region->size) {
            return region;
        }
    }
    return NULL;
}

void board_dispatch(const struct board *board, struct board_access *access)
{
    access->region = find_region(board->model, access->space, access->address);
    access->result = access->region != NULL ? PMUSIM_ACCESS_OK : PMUSIM_ACCESS_ABSENT;
    if (access->region != NULL) {
        access->offset = (uint32_t)(access->address - access->region->base);
        access->region->use(board, access);
    }
}

void board_use_unmodelled(const struct board *board, struct board_access *access)
{
    pmusim_warn(&board->host->log, PMUSIM_WARNING_UNMODELLED,
                "%s is not modelled; it reads as 0 and ignores writes", access->region->name);
}

static void transfer(const struct board *board, struct board_access *access)
{
    board_catch_up(board);
    (board->model->transfer != NULL ? board->model->transfer : board_dispatch)(board, access);
    update_outputs(board);
}

enum pmusim_access board_read(const struct board_model *model, void *state,
                              const struct board_host *host, enum pmusim_space space,
                              uint64_t address, uint32_t size, uint64_t *value)
{
    struct board_access access = {.space = space, .address = address, .size = size};
    transfer(&(struct board){model, state, host}, &access);
    *value = access.value;
    return access.result;
}

enum pmusim_access board_write(const struct board_model *model, void *state,
                               const struct board_host *host, enum pmusim_space space,
                               uint64_t address, uint32_t size, uint64_t value)
{
    struct board_access access = {
        .space = space, .address = address, .size = size, .is_write = true, .value = value};
    ((struct board_common *)state)->changes++;
    transfer(&(struct board){model, state, host}, &access);
    return access.result;
}

enum pmusim_access board_probe(const struct board_model *model, void *state,
                               const struct board_host *host, uint64_t address, uint64_t value)
{
    if (find_region(model, PMUSIM_SPACE_REGISTER, address) == NULL) {
        return PMUSIM_ACCESS_ABSENT;
    }
    return model->probe != NULL ? model->probe(&(struct board){model, state, host}, address, value)
                                : PMUSIM_ACCESS_OK;
}
