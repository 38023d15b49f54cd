/* Spike's host interface: the guest stores a request in the 64-bit word `tohost` of its RAM.
 *
 * It has the exit, console output, and the system calls write and exit. A request is served once
 * both halves have been written. Some guests write only the lower, so that is served by itself a
 * little later, as Spike's polling would. */
#include "cpu/isa/riscv/cpu.h"

#include <inttypes.h>

enum { BOTH_HALVES = 3, HALF_REQUEST_CYCLES = 100 };
enum { COMMAND_SHIFT = 48, COMMAND_SYSTEM = 0, COMMAND_OUTPUT = 0x0101 };
enum { SYSTEM_WRITE = 64, SYSTEM_EXIT = 93, NO_SUCH_CALL = -38 };

bool riscv_note_tohost(struct riscv_cpu *cpu, uint64_t physical, uint32_t size)
{
    struct engine *engine = &cpu->risc.engine;
    struct riscv_state *state = &cpu->state;
    if (physical >= state->tohost + sizeof(uint64_t) || physical + size <= state->tohost) {
        return true;
    }
    if (engine->marking == MARKING_BARRED) {
        engine->marking = MARKING_NEEDED;
        return false;
    }
    if (state->tohost_halves == 0) {
        state->tohost_due =
            engine->wiring.bus->now(engine->wiring.bus->context) + HALF_REQUEST_CYCLES;
    }
    state->tohost_halves |=
        (physical < state->tohost + 4 ? 1U : 0) | (physical + size > state->tohost + 4 ? 2U : 0);
    engine->has_used_bus = true;
    return true;
}

/* What is not in RAM reads as 0, and ignores writes. */
static uint64_t read_ram(const struct riscv_cpu *cpu, uint64_t address, uint32_t size)
{
    const uint8_t *bytes = pmusim_ram_at(cpu->risc.engine.memory.ram, address, size);
    uint64_t value = 0;
    if (bytes != NULL) {
        memcpy(&value, bytes, size);
    }
    return value;
}

static void write_ram(struct riscv_cpu *cpu, uint64_t address, uint64_t value)
{
    struct place place = access_place(&cpu->risc.engine, address);
    if (place.bytes != NULL && address % sizeof value == 0) {
        access_store(&cpu->risc.engine, place, sizeof value, value);
    }
}

static void print(const struct riscv_cpu *cpu, uint64_t byte)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    bus->write(bus->context, PMUSIM_SPACE_HOST, PMUSIM_HOST_OUTPUT, 1, (uint8_t)byte);
}

/* `block` has the call's number and then its arguments. The result replaces the number. */
static void call_system(struct riscv_cpu *cpu, uint64_t block)
{
    uint64_t words[4];
    for (size_t i = 0; i < 4; i++) {
        words[i] = read_ram(cpu, block + 8 * i, 8);
    }
    uint64_t result = (uint64_t)NO_SUCH_CALL;
    if (words[0] == SYSTEM_EXIT) {
        risc_exit(&cpu->risc, (uint32_t)words[1]);
    } else if (words[0] == SYSTEM_WRITE && (words[1] == 1 || words[1] == 2) &&
               pmusim_ram_at(cpu->risc.engine.memory.ram, words[2], words[3]) != NULL) {
        for (result = 0; result < words[3]; result++) {
            print(cpu, read_ram(cpu, words[2] + result, 1));
        }
    } else {
        pmusim_warn(cpu->risc.engine.wiring.log, PMUSIM_WARNING_UNMODELLED,
                    "system call %" PRIu64 " through tohost fails: there is only exit, and write "
                    "to the console",
                    words[0]);
    }
    write_ram(cpu, block, result);
    write_ram(cpu, cpu->state.fromhost, 1);
}

void riscv_serve_tohost(struct riscv_cpu *cpu)
{
    const struct pmusim_bus *bus = cpu->risc.engine.wiring.bus;
    struct riscv_state *state = &cpu->state;
    if (state->tohost_halves != BOTH_HALVES && !state->halted && !cpu->risc.engine.has_crashed &&
        bus->now(bus->context) < state->tohost_due) {
        return;
    }
    uint64_t request = read_ram(cpu, state->tohost, sizeof request);
    state->tohost_halves = 0;
    write_ram(cpu, state->tohost, 0);
    if (request >> COMMAND_SHIFT == COMMAND_OUTPUT) {
        print(cpu, request);
    } else if (request >> COMMAND_SHIFT != COMMAND_SYSTEM) {
        pmusim_warn(cpu->risc.engine.wiring.log, PMUSIM_WARNING_UNMODELLED,
                    "the tohost command 0x%04" PRIx64 " is not modelled", request >> COMMAND_SHIFT);
    } else if (request % 2 != 0) {
        risc_exit(&cpu->risc, (uint32_t)(request / 2));
    } else if (request != 0) {
        call_system(cpu, request);
    }
}
