/* What all boards share: the console, sleep, timer deadlines and the look-up in the address map.
 * A board supplies its map and its wiring as a struct board_model.
 *
 * Devices are lazy: none of them runs as time passes. Before an access the skeleton lets them catch
 * up, and after it the skeleton works out the core's lines and the next deadline, so that asking
 * for those two costs nothing. */
#ifndef SIM_BOARDS_SKELETON_H
#define SIM_BOARDS_SKELETON_H

#include "sim/boards/board.h"
#include "sim/devices/controller.h"

/* The first member of every board's state. Only the skeleton uses it. */
struct board_common {
    uint32_t cpu; /* the one that `lines` and `deadline` are for */
    uint32_t lines;
    uint64_t deadline;  /* for a core that is running */
    uint64_t input_due; /* when a listening guest is next given a byte, or BOARD_NEVER */
    uint64_t changes;
    uint32_t polls; /* of the console, since the guest last did anything else with it */
    bool input_has_ended;
    bool terminal_was_empty; /* when it was last asked */
};

struct board {
    const struct board_model *model;
    void *state;
    const struct board_host *host;
};

/* A read or a write on the bus. */
struct board_access {
    enum pmusim_space space;
    uint64_t address;
    uint32_t size;
    bool is_write;
    uint64_t value; /* a read starts with 0 */
    uint32_t lanes; /* on a bus of 32-bit words: the bits of the word that are accessed */

    /* board_dispatch sets these. A device changes the result only if it does not answer. */
    const struct board_region *region;
    uint32_t offset; /* in the region */
    enum pmusim_access result;
};

/* A row of an address map. The first row that holds the address wins. */
struct board_region {
    enum pmusim_space space;
    uint64_t base;
    uint64_t size;
    void (*use)(const struct board *board, struct board_access *access); /* NULL ends the map */
    size_t unit;      /* tells `use` which of several like devices this is */
    const char *name; /* for board_use_unmodelled */

    /* Only for an interrupt controller. Their offsets count from `base`, or from what `locate`
     * returns if the guest can move them or each CPU has them at an address of its own. */
    const struct controller_register *registers;
    uint64_t (*locate)(const struct board *board);
};

struct board_model {
    size_t state_size;

    /* What a CPU has for itself, such as a local APIC. The state ends in an array of these. */
    size_t cpu_state_size;

    /* The state has been zeroed before this is called. */
    void (*reset)(const struct board *board, const void *config);

    const struct board_region *map;

    /* Fits an access to the width of the devices, and passes the pieces to board_dispatch. NULL if
     * every access goes there as it is. */
    void (*transfer)(const struct board *board, struct board_access *access);

    /* Whether a system register in the map takes a value. NULL if they all take any. */
    enum pmusim_access (*probe)(const struct board *board, uint64_t address, uint64_t value);

    /* Passes the devices' outputs on to the interrupt controller, and returns the core's lines. */
    uint32_t (*update_lines)(const struct board *board);

    /* These two call board_catch_up first, if their answer depends on a timer. */
    struct pmusim_interrupt (*acknowledge)(const struct board *board, uint32_t line);
    struct board_delivery (*set_pmu_line)(const struct board *board, bool raised);

    /* As board_links. NULL if no register of the board stands between the PMU and the core. */
    uint32_t (*links)(const struct board *board, struct pmusim_chain *chain);

    /* Both are NULL on a board without timers. */
    struct {
        void (*catch_up)(const struct board *board);

        /* When a timer next raises one of the `wanted` lines, or BOARD_NEVER. */
        uint64_t (*deadline)(const struct board *board, uint32_t wanted);
    } timers;

    /* None of the board's clocks runs while the core sleeps, so the board can wake the core only
     * with console input. */
    bool sleep_stops_clocks;

    struct {
        void (*receive)(void *state, uint8_t byte);

        /* Whether a byte would send the guest an unmasked interrupt. */
        bool (*is_listening)(const void *state);

        /* The core's line, if any, that a byte would raise now. */
        uint32_t (*line)(const void *state);
    } console;
};

/* Brings the timers up to the host's time, and fetches console input if it is due. */
void board_catch_up(const struct board *board);

/* Gives an access to the region that holds its address. The result is ABSENT if there is none. */
void board_dispatch(const struct board *board, struct board_access *access);

/* The `use` of a device that the chip has and pmusim does not. */
void board_use_unmodelled(const struct board *board, struct board_access *access);

/* A board calls the first when the guest looks at the console's empty receiver, and the second when
 * it reads the data register or writes any register. Several polls in a row fetch a byte. */
void board_poll_console(const struct board *board);
void board_use_console(const struct board *board);

/* Whether the next board_poll_console will fetch a byte. */
bool board_poll_will_fetch(const struct board *board);

/* For a PMU request that cannot be lost: it merges with one that is pending. */
static inline struct board_delivery board_deliver(bool was_pending)
{
    return (struct board_delivery){.action = was_pending ? PMUSIM_PMU_INTERRUPT_MERGED
                                                         : PMUSIM_PMU_INTERRUPT_RAISED};
}

#endif
