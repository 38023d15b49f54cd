/* The system operations: dc, ic, at and tlbi. The guest's caches and TLBs are never stale, so most
 * only act on the timing models. */
#include "cpu/isa/aarch64/cpu.h"

static void translate_for_guest(struct aarch64_cpu *cpu, uint32_t word)
{
    bool is_hypervisors = bits(word, 18, 16) == 4;
    bool has_both_stages = bit(word, 7);
    uint32_t level = is_hypervisors && !has_both_stages ? 2 : !bit(word, 6);
    cpu->words[PAR_EL1] =
        aarch64_probe(cpu, aarch64_operand(cpu, word), level, bit(word, 5), has_both_stages);
}

void aarch64_do_system_operation(struct aarch64_cpu *cpu, uint32_t word)
{
    const struct system_operation *operation = system_operation_at(system_address(word));
    uint64_t needed = operation->kind == OPERATION_ZERO ? SCTLR_DZE : SCTLR_UCI;
    if (aarch64_level(cpu) < least_level(operation->address)) {
        aarch64_raise_undefined(cpu);
    } else if (aarch64_level(cpu) == 0 && !(cpu->words[SCTLR_EL1] & needed)) {
        aarch64_trap_system(cpu, word, 1);
    } else if (aarch64_hcr(cpu) & operation->trap) {
        aarch64_trap_system(cpu, word, 2);
    } else {
        if (operation->kind == OPERATION_TRANSLATE) {
            translate_for_guest(cpu, word);
        }
        aarch64_retire(cpu);
    }
}

void aarch64_maintain(struct engine *engine, uint64_t pc)
{
    struct place place;
    uint32_t word = 0;
    risc_read_virtual(&engine->core, pc, &word, sizeof word);
    const struct system_operation *operation = system_operation_at(system_address(word));
    if (operation->kind == OPERATION_WHOLE_CACHE) {
        timing_empty_caches(&engine->timing, operation->caches);
    } else if (access_translate(engine, aarch64_operand(aarch64_of(engine), word), ACCESS_READ,
                                AS_OBSERVER, &place)) {
        timing_drop_line(&engine->timing, operation->caches, place.physical);
    }
}
