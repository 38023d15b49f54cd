/* Blackfin's part of sequences.h. */
#include "semantics/bfin/macros.inc"

        .text
FUNCTION(_spin)
        R0 += -1;
        CC = R0 == 0;
        IF !CC JUMP _spin (bp);
        RTS;
END(_spin)

FUNCTION(_undefined)
LABEL(_undefined_pc)
        .short 0x0001
LABEL(_undefined_resume)
        RTS;
END(_undefined)

FUNCTION(_run_counting)
        [--SP] = (R7:4, P5:3);
        LINK 12;
        P5 = R0;
        R7 = R1;
        CALL _bfin_start_value;
        LOAD_NUMBER(P1, PFCTL);
        R1 = R0;
        BITCLR(R1, 0);
        [--SP] = R1;
        [--SP] = P1;
        R1 = R0;
        R0 = R7;
        [P1] = R1;
        CALL (P5);
        P1 = [SP++];
        R1 = [SP++];
        [P1] = R1;
        SP += 12;
        FP = [SP++];
        RETS = [SP++];
        (R7:4, P5:3) = [SP++];
        RTS;
END(_run_counting)

FUNCTION(_prepare_sequences)
        LOAD_NUMBER(P0, EVT(LEVEL_EXCEPTION));
        LOAD_ADDRESS(R0, skip);
        [P0] = R0;
        RTS;
END(_prepare_sequences)

/* The other way out of it counts in the round trip to user mode. */
FUNCTION(skip)
        [--SP] = ASTAT;
        [--SP] = P3;
        P3 = OWN_TRAP (Z);
        CC = P4 == P3;
        IF !CC JUMP 1f;
        RETX = P5;
        P4 = 0;
        P3 = [SP++];
        ASTAT = [SP++];
        RTX;
1:      P3 = [SP++];
        ASTAT = [SP++];
        JUMP.L _bfin_exception_entry;
END(skip)

        .section .rodata
        .balign 4
LABEL(_spin_instructions)
        .long 3
LABEL(_kernel_overhead)
        .long 4, 1, 1, 3, 0
LABEL(_user_overhead)
        .long 2, 2, 2, 0, 1
LABEL(_call_cost)
        .long 1, 1, 1, 0, 0
