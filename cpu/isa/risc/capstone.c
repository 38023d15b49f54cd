#include "cpu/isa/risc/capstone.h"

#include <stdio.h>

static void forget_last(struct capstone *capstone)
{
    if (capstone->last != NULL) {
        cs_free(capstone->last, 1);
        capstone->last = NULL;
    }
}

const cs_insn *capstone_read(struct capstone *capstone, const uint8_t *bytes, size_t size,
                             uint64_t pc)
{
    if (capstone->handle == 0) {
        if (cs_open(capstone->arch, capstone->mode, &capstone->handle) != CS_ERR_OK) {
            return NULL;
        }
        cs_option(capstone->handle, CS_OPT_DETAIL, CS_OPT_ON);
    }
    forget_last(capstone);
    /* cs_disasm_iter would carry an IT block over from one call to the next. */
    cs_disasm(capstone->handle, bytes, size, pc, 1, &capstone->last);
    return capstone->last;
}

uint32_t capstone_print(const cs_insn *instruction, char *text, size_t size)
{
    if (instruction == NULL) {
        return 0;
    }
    snprintf(text, size, "%s%s%s", instruction->mnemonic, instruction->op_str[0] ? " " : "",
             instruction->op_str);
    return instruction->size;
}

void capstone_close(struct capstone *capstone)
{
    forget_last(capstone);
    if (capstone->handle != 0) {
        cs_close(&capstone->handle);
    }
}
