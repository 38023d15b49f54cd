#include "sim/boards/psci.h"

#include "cpu/core/core.h"

#include <inttypes.h>

#define FIRST_FUNCTION UINT32_C(0x84000000)
enum { HAS_64_BIT_ARGUMENTS = 1 << 30 };
enum function {
    VERSION,
    CPU_SUSPEND,
    CPU_OFF,
    CPU_ON,
    AFFINITY_INFO,
    MIGRATE_INFO_TYPE = 6,
    SYSTEM_OFF = 8,
    SYSTEM_RESET,
    FEATURES,
    SYSTEM_RESET2 = 0x12,
};
enum { SUCCESS = 0, NOT_SUPPORTED = -1, INVALID_PARAMETERS = -2, ALREADY_ON = -4 };
enum { VERSION_1_1 = 0x10001, NO_TRUSTED_OS = 2, WARM_RESET = 0 };

static uint32_t function_of(uint64_t word)
{
    return ((uint32_t)word & ~(uint32_t)HAS_64_BIT_ARGUMENTS) - FIRST_FUNCTION;
}

/* The count of CPUs, if none has this affinity. */
static uint32_t find_cpu(const struct board_host *host, uint64_t affinity)
{
    uint32_t cpu = 0;
    while (cpu < host->cpu_count && AFFINITY_OF(cpu) != affinity) {
        cpu++;
    }
    return cpu;
}

static int64_t turn_on(const struct board_host *host, const uint64_t *words, uint64_t width)
{
    uint32_t cpu = find_cpu(host, words[1] & width);
    if (cpu == host->cpu_count) {
        return INVALID_PARAMETERS;
    }
    if (host->is_cpu_on(host->context, cpu)) {
        return ALREADY_ON;
    }
    host->start_cpu(host->context, cpu,
                    &(struct core_start){.entry = words[2] & width,
                                         .arguments = {words[3] & width},
                                         .exception_level = (uint32_t)words[FIRMWARE_LEVEL],
                                         .is_secondary = true});
    return SUCCESS;
}

static bool is_supported(uint32_t function)
{
    return function <= AFFINITY_INFO || function == MIGRATE_INFO_TYPE ||
           (function >= SYSTEM_OFF && function <= FEATURES) || function == SYSTEM_RESET2;
}

int64_t psci_call(const struct board_host *host, const uint64_t words[FIRMWARE_WORDS])
{
    uint64_t width = (words[0] & HAS_64_BIT_ARGUMENTS) != 0 ? UINT64_MAX : UINT32_MAX;
    uint32_t named = find_cpu(host, words[1] & width);
    switch (function_of(words[0])) {
    case VERSION:
        return VERSION_1_1;
    case CPU_SUSPEND:
        return SUCCESS;
    case CPU_OFF:
        host->stop_cpu(host->context, host->cpu);
        return SUCCESS;
    case CPU_ON:
        return turn_on(host, words, width);
    case AFFINITY_INFO: /* 0 is on, and 1 off */
        return named == host->cpu_count || (uint32_t)words[2] != 0
                   ? INVALID_PARAMETERS
                   : !host->is_cpu_on(host->context, named);
    case MIGRATE_INFO_TYPE:
        return NO_TRUSTED_OS;
    case SYSTEM_OFF:
        host->exit(host->context, 0);
        return SUCCESS;
    case SYSTEM_RESET:
        host->reset(host->context);
        return SUCCESS;
    case FEATURES:
        return is_supported(function_of(words[1])) ? SUCCESS : NOT_SUPPORTED;
    case SYSTEM_RESET2:
        if ((uint32_t)words[1] == WARM_RESET) {
            host->warm_reset(host->context);
        }
        return INVALID_PARAMETERS;
    default:
        return NOT_SUPPORTED;
    }
}

void psci_describe(struct device_tree *tree, uint32_t cpu_count, bool has_el2)
{
    tree_begin_node(tree, "psci");
    TREE_STRINGS(tree, "compatible", "arm,psci-1.0\0arm,psci-0.2");
    tree_string(tree, "method", has_el2 ? "smc" : "hvc");
    tree_end_node(tree);

    tree_begin_node(tree, "cpus");
    TREE_CELLS(tree, "#address-cells", 1);
    TREE_CELLS(tree, "#size-cells", 0);
    for (uint32_t cpu = 0; cpu < cpu_count; cpu++) {
        tree_begin_node(tree, "cpu@%" PRIx32, AFFINITY_OF(cpu));
        tree_string(tree, "device_type", "cpu");
        tree_string(tree, "compatible", "arm,armv8");
        TREE_CELLS(tree, "reg", AFFINITY_OF(cpu));
        tree_string(tree, "enable-method", "psci");
        tree_end_node(tree);
    }
    tree_end_node(tree);
}
