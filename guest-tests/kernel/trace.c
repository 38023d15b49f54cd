#include "kernel/trace.h"

volatile uint32_t trace_mask;
tracer *trace_hook;
