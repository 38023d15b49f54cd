/* The project's recorder, under the names that AVM's front end calls it by. */
#ifndef LINUX_SHIM_AVM_AVM_PROFILE_H
#define LINUX_SHIM_AVM_AVM_PROFILE_H

#include "linux-shim/avm/library.h"
#include "linux-shim/avm/procfs.h"
#include "profilers/avm/recorder.h"

#define CONFIG_PROC_FS
#define CONFIG_KALLSYMS
#define AVM_PROFILE_CURRENT_COMM_INCLUDED
#define AVM_PROFILING_VERSION 3
#define AVM_PROFILE_IDLE_ID IDLE_PID

/* NOLINTBEGIN(bugprone-reserved-identifier): the front end fixes these names */
#define __init
#define _avm_profile_data trace_record

enum _simple_profile_enable_mode {
    sp_enable_off,
    sp_enable_on,
    sp_enable_wrap,
    sp_enable_perform,
    sp_enable_uart,
    sp_enable_max,
};
/* NOLINTEND(bugprone-reserved-identifier) */

enum {
    avm_profile_data_type_code_address_info = TRACE_CODE,
    avm_profile_data_type_trace_skb = TRACE_PACKET,
    avm_profile_data_type_hw_irq_begin = TRACE_HARD_IRQ_BEGIN,
    avm_profile_data_type_hw_irq_end,
    avm_profile_data_type_sw_irq_begin = TRACE_SOFT_IRQ_BEGIN,
    avm_profile_data_type_sw_irq_end,
    avm_profile_data_type_timer_begin = TRACE_TIMER_BEGIN,
    avm_profile_data_type_timer_end,
    avm_profile_data_type_tasklet_begin = TRACE_TASKLET_BEGIN,
    avm_profile_data_type_tasklet_end,
    avm_profile_data_type_hi_tasklet_begin = TRACE_HIGH_TASKLET_BEGIN,
    avm_profile_data_type_hi_tasklet_end,
    avm_profile_data_type_workitem_begin = TRACE_WORK_BEGIN,
    avm_profile_data_type_workitem_end,
    avm_profile_data_type_func_begin = TRACE_FUNCTION_BEGIN,
    avm_profile_data_type_func_end,
    avm_profile_data_type_trigger_tasklet_begin = TRACE_TASKLET_TRIGGER_BEGIN,
    avm_profile_data_type_trigger_tasklet_end,
    avm_profile_data_type_trigger_user_begin = TRACE_USER_TRIGGER_BEGIN,
    avm_profile_data_type_trigger_user_end,
    avm_profile_data_type_code_begin = TRACE_TASK_BEGIN,
    avm_profile_data_type_code_end,
    avm_profile_data_type_trace_spinlock = TRACE_SPINLOCK,
    avm_profile_data_type_backtrace = TRACE_BACKTRACE,
    avm_profile_data_type_exception_begin = TRACE_EXCEPTION_BEGIN,
    avm_profile_data_type_exception_end,
    avm_profile_data_type_sched = TRACE_SCHEDULE,
    avm_profile_data_type_irq_disable_begin = TRACE_IRQS_OFF_BEGIN,
    avm_profile_data_type_irq_disable_end,
    avm_profile_data_type_unknown = TRACE_TYPE_COUNT,
};

#define avm_profile_data_short_names trace_short_names
#define avm_simple_profiling_by_idx recorder_at
#define avm_simple_profiling_memresize recorder_resize
#define profile_BlockNeeded recorder_pages()

/* One task reads the files, so nothing looks at this. */
extern struct simple_profiling {
    int32_t busy;
} simple_profiling;

void avm_simple_profiling_enable(enum _simple_profile_enable_mode mode, uint32_t counts,
                                 uint32_t mask, uint32_t *entries, unsigned long *milliseconds,
                                 uint32_t is_busy);

uint32_t profilestat_category(char *text, uint32_t size, uint32_t core, uint32_t first_cpu,
                              uint32_t cpus, uint32_t is_full);
void profilestat_totalcall(char *text, uint32_t size, int32_t core, uint32_t first_cpu,
                           uint32_t cpus, uint32_t is_weighted);

#define comm_short_cpy(to, size, from, length, pid) snprintf(to, size, "%.*s", (int)(length), from)

#define device_initcall(function) int (*const original_device_initcall)(void) = function
#define late_initcall(function) int (*const original_late_initcall)(void) = function

/* Like front_end_start, for AVM's. */
void original_start(const char *directory);

#endif
