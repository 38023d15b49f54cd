/* The BF537's registers, for C and for assembly. */
#ifndef RUNTIME_BFIN_REGISTERS_H
#define RUNTIME_BFIN_REGISTERS_H

#define STACK_SIZE 0x10000

#define SCRATCHPAD 0xFFB00000
#define SIC_IMASK 0xFFC0010C
#define UART0_DATA 0xFFC00400
#define UART0_IER 0xFFC00404
#define UART0_LCR 0xFFC0040C
#define UART0_LSR 0xFFC00414
#define UART0_GCTL 0xFFC00424
#define PORTF_FER 0xFFC03200

#define DMEM_CONTROL 0xFFE00004
#define DCPLB_ADDR0 0xFFE00100
#define IMEM_CONTROL 0xFFE01004
#define ICPLB_ADDR0 0xFFE01100
#define CPLB_DATA_OFFSET 0x100
#define EVT(level) (0xFFE02000 + 4 * (level))
#define IMASK 0xFFE02104
#define IPEND 0xFFE02108
#define ILAT 0xFFE0210C
#define TCNTL 0xFFE03000
#define TPERIOD 0xFFE03004
#define TSCALE 0xFFE03008
#define TBUFCTL 0xFFE06000
#define TBUFSTAT 0xFFE06004
#define TBUF 0xFFE06100
#define PFCTL 0xFFE08000
#define PFCNTR0 0xFFE08100
#define PFCNTR1 0xFFE08104

#define LEVEL_EXCEPTION 3
#define LEVEL_HOLD 4 /* the bit of IPEND that holds interrupts off */
#define LEVEL_HARDWARE_ERROR 5
#define LEVEL_TIMER 6
#define LEVEL_KERNEL 15 /* where main runs, so that everything else can interrupt it */

/* Exception causes. Those below 16 are the operands of EXCPT. */
#define CAUSE_SYSTEM_CALL 0
#define CAUSE_LEAVE_USER_MODE 1
#define CAUSE_UNDEFINED 0x21
#define CAUSE_ILLEGAL_BUNDLE 0x22
#define CAUSE_DATA_PROTECTION 0x23
#define CAUSE_MISALIGNED_DATA 0x24
#define CAUSE_SUPERVISOR_ONLY 0x2E

#define HARDWARE_ERROR_OVERFLOW 0x12

#endif
