/* Memory protection: the CPLBs, and the rules of the memory map that hold without them. */
#ifndef CPU_ISA_BLACKFIN_PROTECTION_H
#define CPU_ISA_BLACKFIN_PROTECTION_H

#include "cpu/interpreter/pages.h"

#define L1_DATA 0xff800000U
#define SYSTEM_MMRS 0xffc00000U
#define CORE_MMRS 0xffe00000U

/* Where loads and stores of L1 code memory are sent. Nothing is there. */
#define NOT_FOR_DATA 0xffbff000U

enum side { SIDE_DATA, SIDE_CODE };

enum { CPLB_COUNT = 16 };

/* The registers of one side. */
struct protection {
    uint32_t control;
    uint32_t fault_status;
    uint32_t fault_address;
    uint32_t addresses[CPLB_COUNT];
    uint32_t data[CPLB_COUNT];
    uint32_t test_command;
    uint32_t test_data[2];
};

/* Bits of a fault's status that no register shows. */
enum { FAULT_IS_ACCESS = 1U << 30, FAULT_IS_FETCH = 1U << 29 };

struct blackfin;
struct interpreter;

bool blackfin_translate(struct interpreter *interpreter, uint32_t address,
                        enum interpreter_access access, struct interpreter_mapping *mapping);

/* Notes that the access has raised an exception, and returns false. */
bool blackfin_refuse(struct blackfin *cpu, uint32_t cause, uint32_t address,
                     enum interpreter_access access);

/* Shows the fault that is being taken in the status registers. */
void blackfin_log_fault(struct blackfin *cpu);

#endif
