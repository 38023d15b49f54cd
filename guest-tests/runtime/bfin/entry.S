/* The ways into and out of C: boot, traps, user mode, and the instructions that C cannot write. */
#include "runtime/bfin/asm.h"

#define SYSCFG_CCEN 1   /* the bit's number */
#define LIBGLOSS_EXIT 1

/* A call through a null pointer ends here, and on the GNU simulator so does bfin_exit. */
        .section .address_zero, "ax"
        ABORT;

/* Reset is level 1, which nothing can interrupt. The only way down is through user mode. */
        .text
FUNCTION(_start)
        LOAD_ADDRESS(SP, _bfin_kernel_stack + STACK_SIZE);
        R0 = SYSCFG;
        BITSET(R0, SYSCFG_CCEN);
        SYSCFG = R0;
        LOAD_NUMBER(P0, EVT(LEVEL_KERNEL));
        LOAD_ADDRESS(R0, .Lat_kernel_level);
        [P0] = R0;
        R0 = 1 << LEVEL_KERNEL (Z);
        STI R0;
        RAISE LEVEL_KERNEL;
        LOAD_ADDRESS(R0, .Lwait);
        RETI = R0;
        RTI;
.Lwait: JUMP .Lwait;
.Lat_kernel_level:
        [--SP] = RETI;                  /* lets interrupts in */
        SP += -12;
        FP = 0;                         /* ends every backtrace */
        CALL _bfin_start;
        ABORT;
END(_start)

/* Fills in struct machine_frame. RETI is never pushed, so no interrupt can nest. */
.macro handler function, return_register, return_instruction
        [--SP] = (R7:0, P5:0);
        R0 = \return_register;
        [--SP] = R0;
        .irp reg, FP, RETS, ASTAT, I0, I1, I2, I3, M0, M1, M2, M3, B0, B1, B2, B3, L0, L1, L2, L3
        [--SP] = \reg;
        .endr
        .irp reg, A0.X, A0.W, A1.X, A1.W, LC0, LT0, LB0, LC1, LT1, LB1
        [--SP] = \reg;
        .endr
        R0 = 0;
        .irp reg, FP, L0, L1, L2, L3, LC0, LC1
        \reg = R0;
        .endr
        R0 = SP;
        R1 = SEQSTAT;
        R2 = USP;
        SP += -12;
        CALL \function;
        SP += 12;
        .irp reg, LB1, LT1, LC1, LB0, LT0, LC0, A1.W, A1.X, A0.W, A0.X
        \reg = [SP++];
        .endr
        .irp reg, L3, L2, L1, L0, B3, B2, B1, B0, M3, M2, M1, M0, I3, I2, I1, I0, ASTAT, RETS, FP
        \reg = [SP++];
        .endr
        R0 = [SP++];
        \return_register = R0;
        (R7:0, P5:0) = [SP++];
        \return_instruction;
.endm

FUNCTION(_bfin_exception_entry)
        handler _bfin_exception, RETX, RTX
END(_bfin_exception_entry)

FUNCTION(_bfin_interrupt_entry)
        handler _bfin_interrupt, RETI, RTI
END(_bfin_interrupt_entry)

/* Traps from user mode use the kernel stack below the registers saved here. */
FUNCTION(_bfin_enter_user_mode)
        [--SP] = (R7:4, P5:3);
        LINK 0;
        [--SP] = FP;
        LOAD_ADDRESS(R3, _bfin_user_entry);
        [--SP] = R3;
        RETI = [SP++];                  /* holds interrupts off until RTI */
        LOAD_ADDRESS(P0, _bfin_user_stack + STACK_SIZE - 12);
        USP = P0;
        P0 = R0;
        R0 = R1;
        FP = 0;
        STI R2;
        RTI;

/* The handler of the kernel's level. Every other level is masked. */
LABEL(_bfin_leave_user_mode)
        [--SP] = RETI;
        FP = [SP + 4];
        UNLINK;
        (R7:4, P5:3) = [SP++];
        RTS;
END(_bfin_enter_user_mode)

/* The semantics suite counts on these two being all that user mode runs besides the function. */
FUNCTION(_bfin_user_entry)
        CALL (P0);
        EXCPT CAUSE_LEAVE_USER_MODE;
        ABORT;
END(_bfin_user_entry)

FUNCTION(_system_call)
        EXCPT CAUSE_SYSTEM_CALL;
        RTS;
END(_system_call)

FUNCTION(_bfin_write_imask)
        STI R0;
        RTS;
END(_bfin_write_imask)

/* An interrupt that comes between these two makes bfin_interrupt skip the second. */
FUNCTION(_bfin_idle)
        STI R0;
LABEL(_bfin_idle_instruction)
        IDLE;
        RTS;
END(_bfin_idle)

/* Reading CYCLES fixes what CYCLES2 gives, but a handler may read it again in between. */
FUNCTION(_machine_time)
        R0 = CYCLES;
        R1 = CYCLES2;
        R2 = CYCLES;
        CC = R2 < R0 (IU);
        IF CC JUMP _machine_time;
        RTS;
END(_machine_time)

/* Only libgloss can give a status above 1, and it is there only while no handler is. */
FUNCTION(_bfin_exit)
        CC = R0 == 0;
        IF !CC JUMP 1f;
        HLT;
1:      [--SP] = R0;
        LOAD_NUMBER(P0, EVT(LEVEL_EXCEPTION));
        R0 = 0;
        [P0] = R0;
        R0 = SP;
        P0 = LIBGLOSS_EXIT;
        EXCPT 0;
        ABORT;
END(_bfin_exit)

        .bss
        .balign 16
LABEL(_bfin_kernel_stack)
        .skip STACK_SIZE
LABEL(_bfin_user_stack)
        .skip STACK_SIZE
