#include "tools/trace/corrections.h"

#include <inttypes.h>
#include <string.h>

/* What a run must have done for a correction to change it. */
enum scope { ANY_RUN, USED_PMU, FAULTED, PAUSED_REP };

struct correction {
    uint32_t revision;
    enum scope scope;
    const char *machines; /* each name stands between spaces */
    const char *text;
};

#define X86 " p6 pentium-m netburst core2 penryn "

static const struct correction corrections[] = {
    {2, ANY_RUN, X86, "the PIT reads back a count that has just been written"},
    {2, ANY_RUN, X86, "fprem and fprem1 are exact"},
    {2, FAULTED, X86, "an illegal lock prefix and an idiv that overflows raise their exceptions"},
    {2, ANY_RUN, X86 "mips34k cortex-a9 ", "a guest always sees its current page tables and code"},
    {2, USED_PMU, " cortex-a9 ", "an overflow at a trap has the PC of the trap"},
    {2, FAULTED, " cortex-a9 ", "ldrd keeps its base register when its second word faults"},

    {3, ANY_RUN, X86,
     "the x87 sets its flags and tags, raises #MF, and has exact transcendental functions"},
    {3, ANY_RUN, X86, "MMX and SSE give the chip's NaNs, obey MXCSR, and set its flags"},
    {3, ANY_RUN, X86,
     "cmpxchg, lock neg, shld, shrd, ret, lahf, sahf and smsw give the chip's results"},
    {3, ANY_RUN, " core2 penryn ",
     "64-bit code ignores four segment prefixes; iret keeps the FS and GS bases"},
    {3, ANY_RUN, X86 "mips34k cortex-a9 ", "a stack access that straddles two pages reaches both"},
    {3, FAULTED, X86, "an instruction that the chip lacks, or a misaligned vector, faults"},
    {3, FAULTED, X86, "a fault's saved flags have RF set, and hardware breakpoints fire"},
    {3, FAULTED, X86,
     "segment limits, alignment, canonical addresses and reserved bits are checked"},
    {3, PAUSED_REP, X86, "a long rep takes time, and interrupts land inside it"},
    {3, FAULTED, X86, "a read-modify-write faults as a write"},
    {3, ANY_RUN, X86, "CPUID and CR8 follow the APIC's base register, and there is an I/O APIC"},
    {3, ANY_RUN, " p6 pentium-m ", "the low four bits of the APIC's spurious vector read as ones"},
    {3, USED_PMU, " p6 pentium-m core2 penryn ",
     "the events for kinds of branch, floating-point arithmetic, MUL, DIV and prefetches count"},
    {3, USED_PMU, " pentium-m ", "event 0xd8 counts only single-precision instructions"},
    {3, USED_PMU, " core2 penryn ",
     "INST_RETIRED and MEM_LOAD_RETIRED count instructions, not accesses"},
    {3, USED_PMU, " netburst ",
     "retired_branch_type and the floating-point events follow their masks"},
    {3, ANY_RUN, " cortex-a9 ", "MIDR says r4p1, the PL011 loops back, and the GIC keeps ICDICFR1"},
    {3, ANY_RUN, " mips34k ", "the core has the MT extension"},
    {3, USED_PMU, " mips34k ",
     "event 14 leaves out FPU loads and stores, and 17 counts each write to $0"},
};

static bool is_named(const char *machine, const char *names)
{
    size_t length = strlen(machine);
    for (const char *at = strstr(names, machine); at != NULL; at = strstr(at + 1, machine)) {
        if (at[-1] == ' ' && at[length] == ' ') {
            return true;
        }
    }
    return false;
}

static bool is_in_scope(enum scope scope, const struct trace *trace, const struct pmusim *replayed)
{
    if (scope == ANY_RUN || scope == USED_PMU) {
        return scope == ANY_RUN || trace->counts[TRACE_WRITE] != 0;
    }
    struct pmusim_stats stats;
    pmusim_stats(replayed, &stats);
    enum pmusim_event event = scope == FAULTED ? PMUSIM_EXCEPTIONS : PMUSIM_REP_PAUSES;
    return pmusim_total(&stats.totals, PMUSIM_EVENT_BIT(event), PMUSIM_ALL_LEVELS) != 0;
}

void print_corrections(const struct trace *trace, const struct pmusim *replayed, FILE *out)
{
    const char *heading = "        the likely cause is one of these corrections to the model:\n";
    for (size_t i = 0; i < sizeof corrections / sizeof corrections[0]; i++) {
        const struct correction *correction = &corrections[i];
        if (correction->revision > trace->revision &&
            is_named(trace->options.machine, correction->machines) &&
            is_in_scope(correction->scope, trace, replayed)) {
            fprintf(out, "%s          revision %" PRIu32 ": %s\n", heading, correction->revision,
                    correction->text);
            heading = "";
        }
    }
}
