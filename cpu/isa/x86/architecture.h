/* Names from the IA-32 and Intel 64 manuals. */
#ifndef CPU_ISA_X86_ARCHITECTURE_H
#define CPU_ISA_X86_ARCHITECTURE_H

#include "common/x86_registers.h"

enum x86_segment_register { ES, CS, SS, DS, FS, GS, X86_SEGMENT_COUNT };

enum { X86_MAX_INSTRUCTION_BYTES = 15 };

enum x86_vector {
    VECTOR_DE = 0,
    VECTOR_DB = 1,
    VECTOR_NMI = 2,
    VECTOR_BP = 3,
    VECTOR_OF = 4,
    VECTOR_UD = 6,
    VECTOR_NM = 7,
    VECTOR_DF = 8,
    VECTOR_TS = 10,
    VECTOR_NP = 11,
    VECTOR_SS = 12,
    VECTOR_GP = 13,
    VECTOR_PF = 14,
    VECTOR_MF = 16,
    VECTOR_AC = 17,
    VECTOR_XM = 19,
};

#define FLAG_CF (1ULL << 0)
#define FLAG_ALWAYS (1ULL << 1)
#define FLAG_PF (1ULL << 2)
#define FLAG_AF (1ULL << 4)
#define FLAG_ZF (1ULL << 6)
#define FLAG_SF (1ULL << 7)
#define FLAG_TF (1ULL << 8)
#define FLAG_IF (1ULL << 9)
#define FLAG_DF (1ULL << 10)
#define FLAG_OF (1ULL << 11)
#define FLAG_IOPL_SHIFT 12
#define FLAG_NT (1ULL << 14)
#define FLAG_RF (1ULL << 16)
#define FLAG_VM (1ULL << 17)
#define FLAG_AC (1ULL << 18)

#define CR0_PE (1ULL << 0)
#define CR0_EM (1ULL << 2)
#define CR0_TS (1ULL << 3)
#define CR0_ET (1ULL << 4)
#define CR0_WP (1ULL << 16)
#define CR0_AM (1ULL << 18)
#define CR0_NW (1ULL << 29)
#define CR0_CD (1ULL << 30)
#define CR0_PG (1ULL << 31)
#define CR0_DEFINED 0xe005003fULL

#define CR3_PCID 0xfffULL
#define CR3_PAE_TABLE 0xffffffe0ULL
#define CR3_NO_FLUSH (1ULL << 63)
#define X86_PHYSICAL_MASK 0xfffffffffULL /* every chip here has 36 address bits */

#define CR4_TSD (1ULL << 2)
#define CR4_DE (1ULL << 3)
#define CR4_PSE (1ULL << 4)
#define CR4_PAE (1ULL << 5)
#define CR4_PGE (1ULL << 7)
#define CR4_PCE (1ULL << 8)
#define CR4_OSFXSR (1ULL << 9)
#define CR4_OSXMMEXCPT (1ULL << 10)
#define CR4_UMIP (1ULL << 11)
#define CR4_PCIDE (1ULL << 17)
#define CR4_OSXSAVE (1ULL << 18)
#define CR4_SMEP (1ULL << 20)
#define CR4_SMAP (1ULL << 21)

/* The components of the state that XSAVE manages, and the area that it takes. */
enum { XCR0_X87 = 1, XCR0_SSE = 2, XCR0_AVX = 4, XCR0_ALL = 7 };
enum { XSAVE_AVX_OFFSET = 576, XSAVE_BYTES = 832 };

#define EFER_SCE (1ULL << 0)
#define EFER_LME (1ULL << 8)
#define EFER_LMA (1ULL << 10)
#define EFER_NXE (1ULL << 11)

#define DR6_RESET 0xffff0ff0ULL
#define DR6_DEFINED 0xe00fULL
#define DR6_BREAKPOINTS 0xfULL
#define DR6_BD (1U << 13)
#define DR6_BS (1U << 14)
#define DR6_BT (1U << 15)
#define DR7_RESET 0x400ULL
#define DR7_DEFINED 0xffff23ffULL
#define DR7_ENABLES 0xffULL
#define DR7_LOCAL 0x155ULL
#define DR7_GD (1ULL << 13)

#define MSR_SYSENTER_CS 0x174U
#define MSR_SYSENTER_ESP 0x175U
#define MSR_SYSENTER_EIP 0x176U
#define MSR_STAR 0xc0000081U
#define MSR_LSTAR 0xc0000082U
#define MSR_FMASK 0xc0000084U

/* The upper half of a segment descriptor or gate. */
#define DESCRIPTOR_TYPE_SHIFT 8
#define DESCRIPTOR_ACCESSED (1U << 8)
#define DESCRIPTOR_WRITABLE (1U << 9) /* for code, readable */
#define DESCRIPTOR_BUSY (1U << 9)     /* for a TSS */
#define DESCRIPTOR_CONFORMING (1U << 10)
#define DESCRIPTOR_EXPANDS_DOWN (1U << 10) /* for data */
#define DESCRIPTOR_CODE (1U << 11)
#define DESCRIPTOR_SEGMENT (1U << 12)
#define DESCRIPTOR_DPL_SHIFT 13
#define DESCRIPTOR_PRESENT (1U << 15)
#define DESCRIPTOR_LONG (1U << 21)
#define DESCRIPTOR_BIG (1U << 22)
#define DESCRIPTOR_GRANULAR (1U << 23)

enum x86_system_type {
    TYPE_TSS_16 = 1,
    TYPE_LDT = 2,
    TYPE_TASK_GATE = 5,
    TYPE_INTERRUPT_GATE_16 = 6,
    TYPE_TRAP_GATE_16 = 7,
    TYPE_TSS = 9,
    TYPE_BUSY_TSS = 11,
    TYPE_INTERRUPT_GATE = 14,
    TYPE_TRAP_GATE = 15,
};

#define SELECTOR_RPL 3U
#define SELECTOR_LDT 4U
#define SELECTOR_ERROR_BITS 0xfffcU

#endif
