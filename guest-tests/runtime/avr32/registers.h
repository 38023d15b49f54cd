/* The AP7000's registers, for C and for assembly. */
#ifndef RUNTIME_AVR32_REGISTERS_H
#define RUNTIME_AVR32_REGISTERS_H

/* System registers, by their offsets. */
#define SYSREG_SR 0x000
#define SYSREG_EVBA 0x004
#define SYSREG_ACBA 0x008
#define SYSREG_ECR 0x010
#define SYSREG_RSR(mode) (0x010 + 4 * (mode))
#define SYSREG_RAR(mode) (0x030 + 4 * (mode))
#define SYSREG_CONFIG0 0x100
#define SYSREG_CONFIG1 0x104
#define SYSREG_COUNT 0x108
#define SYSREG_COMPARE 0x10c
#define SYSREG_TLBEHI 0x110
#define SYSREG_TLBELO 0x114
#define SYSREG_TLBEAR 0x11c
#define SYSREG_MMUCR 0x120
#define SYSREG_TLBARLO 0x124
#define SYSREG_PCCNT 0x12c
#define SYSREG_PCNT0 0x130
#define SYSREG_PCNT1 0x134
#define SYSREG_PCCR 0x138

/* Bits of SR, by their numbers. */
#define SR_L 5
#define SR_GM 16
#define SR_I0M 17
#define SR_EM 21
#define SR_MODE 22

#define MODE_APPLICATION 0
#define MODE_SUPERVISOR 1
#define MODE_INT0 2
#define MODE_INT3 5
#define MODE_EXCEPTION 6

/* Events, by their handlers' offsets from EVBA. */
#define EVENT_UNRECOVERABLE 0x00
#define EVENT_TLB_MULTIPLE_HIT 0x04
#define EVENT_FETCH_ADDRESS 0x14
#define EVENT_FETCH_PROTECTION 0x18
#define EVENT_ILLEGAL_OPCODE 0x20
#define EVENT_UNIMPLEMENTED 0x24
#define EVENT_PRIVILEGE 0x28
#define EVENT_NO_COPROCESSOR 0x30
#define EVENT_READ_ADDRESS 0x34
#define EVENT_WRITE_ADDRESS 0x38
#define EVENT_READ_PROTECTION 0x3c
#define EVENT_WRITE_PROTECTION 0x40
#define EVENT_CLEAN_PAGE 0x44
#define EVENT_FETCH_MISS 0x50
#define EVENT_READ_MISS 0x60
#define EVENT_WRITE_MISS 0x70
#define EVENT_SCALL 0x100

/* PCCR. Counter 0 is PCCNT, and counters 1 and 2 are PCNT0 and PCNT1. */
#define PCCR_ENABLE 0x1
#define PCCR_RESET_EVENTS 0x2
#define PCCR_RESET_CYCLES 0x4
#define PCCR_DIVIDE 0x8
#define PCCR_INTERRUPT(counter) (0x10U << (counter))
#define PCCR_FLAG(counter) (0x100U << (counter))
#define PCCR_EVENT(counter, event) ((uint32_t)(event) << (6 + 6 * (counter)))

#define AP7_IFETCH_MISS 0x00
#define AP7_ITLB_MISS 0x03
#define AP7_DTLB_MISS 0x04
#define AP7_BRANCHES 0x05
#define AP7_MISPREDICTS 0x06
#define AP7_INSTRUCTIONS 0x07
#define AP7_READ_MISS 0x0a
#define AP7_WRITES 0x0c
#define AP7_READS 0x0e
#define AP7_ACCESSES 0x12

/* Devices. */
#define INTC_PRIORITY(group) (0xfff00400U + 4 * (group))
#define INTC_REQUESTS(group) (0xfff00500U + 4 * (group))
#define INTC_CAUSE(level) (0xfff0060cU - 4 * (level))
#define INTC_LEVEL_SHIFT 30
#define GROUP_CORE 0
#define GROUP_USART_0 6
#define LINE_COMPARE 0x1U
#define LINE_COUNTERS 0x2U

#define USART_0 0xffe00c00U
#define USART_IER 0x08
#define USART_IDR 0x0c
#define USART_CSR 0x14
#define USART_RHR 0x18
#define USART_THR 0x1c
#define USART_RXRDY 0x1U
#define USART_TXRDY 0x2U

#endif
