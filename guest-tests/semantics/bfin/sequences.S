/* Sequences: the name, then instructions, branches, taken branches and data references. */
#include "semantics/bfin/macros.inc"

        .bss
        .balign 0x400
data:   .space 0x800

        .text
sequence "nothing", 0
done

sequence "short and long forms", 5
        R0 = 1;
        R1.H = 0x1234;
        R2 = R0 + R1;
        R3 = R0 +|- R1;
        NOP;
done

sequence "a loop of 10 turns", 1+3*10, 10, 9
        R0 = 10;
1:      R0 += -1;
        CC = R0 == 0;
        IF !CC JUMP 1b (bp);
done

sequence "a branch to the next instruction goes by its condition", 4, 3, 2
        CC = R0 == R0;
        IF CC JUMP 1f;
1:      IF !CC JUMP 2f;
2:      JUMP 3f;
3:
done

sequence "a conditional move counts whether or not it moves", 3
        CC = R0 == R0;
        IF CC R1 = R0;
        IF !CC R1 = R0;
done

sequence "every kind of call and jump", 1+2+4+3+2+1, 2+2+1+1, 2+2+1+1, 2
        [--SP] = RETS;
        CALL leaf;
        LOAD_ADDRESS(P0, leaf);
        CALL (P0);
        LOAD_ADDRESS(P0, 1f);
        JUMP (P0);
1:      P0 = 2;
        JUMP (PC + P0);
        RETS = [SP++];
done
leaf:   RTS;

sequence "the back edge of a hardware loop is no instruction", 2+2*20
        P0 = 20;
        LSETUP (1f, 2f) LC0 = P0;
1:      R0 += 1;
2:      R1 += 1;
done

sequence "nested hardware loops with one bottom", 3+3*(1+4)
        P0 = 3;
        P1 = 4;
        LSETUP (1f, 2f) LC0 = P0;
1:      LSETUP (2f, 2f) LC1 = P1;
2:      R0 += 1;
done

sequence "a bundle is one instruction", 2+2+2, 0, 0, 3
        LOAD_ADDRESS(P0, data);
        I0 = P0;
        L0 = 0;
        A0 += R0.L * R1.L || R2 = [P0++] || R3 = [I0++];
        MNOP || [P0] = R2 || NOP;
done

sequence "an access counts once, whatever its width", 2+6, 0, 0, 7
        LOAD_ADDRESS(P0, data);
        R0 = B[P0 + 1] (Z);
        R0 = W[P0 + 2] (X);
        R0 = [P0++];
        B[P0] = R0;
        [P0 + 0x400] = R0;
        TESTSET (P0);
done

sequence "a multiple push counts each register", 4, 0, 0, 7+7+2+2
        [--SP] = (R7:4, P5:3);
        (R7:4, P5:3) = [SP++];
        LINK 8;
        UNLINK;
done

sequence "hints are no accesses", 2+5
        LOAD_ADDRESS(P0, data);
        PREFETCH [P0];
        FLUSH [P0];
        FLUSHINV [P0];
        CSYNC;
        SSYNC;
done

sequence "code that rewrites the instruction ahead of it", 2+2+1+2+2, 1, 0, 2
        LOAD_ADDRESS(P0, 1f);
        R1 = 0x600a (Z); /* R2 = 1 */
        W[P0] = R1;
1:      R2 = 0;
        CC = R2 == 1;
        IF !CC JUMP 2f;
        R1 = 0x6002 (Z);
        W[P0] = R1;
2:
done

sequence "an unknown opcode does not retire", 3
        EXPECT_TRAP;
        .short 0x0001
9:
done_after 1, SKIP

sequence "nor does a misaligned access in the middle of a block", 2+3+2, 0, 0, 2
        LOAD_ADDRESS(P0, data + 2);
        EXPECT_TRAP;
        R0 = W[P0] (Z);
        R0 = [P0];
9:      W[P0] = R0;
done_after 1, SKIP

sequence "nor the use of a supervisor's register", 3, 0, 0, 0, USER
        EXPECT_TRAP;
        R0 = SEQSTAT;
9:
done_after 1, SKIP

sequence "nor of an MMR", 2+3, 0, 0, 0, USER
        LOAD_NUMBER(P0, PFCNTR0);
        EXPECT_TRAP;
        R0 = [P0];
9:
done_after 1, SKIP

sequence "EXCPT retires, as a branch", 3+1, 1, 1
        EXPECT_TRAP;
        EXCPT 5;
9:
done_after 1, SKIP

sequence "system registers", 2+4, 0, 0, 1, KERNEL
        LOAD_NUMBER(P0, PFCNTR0);
        R0 = [P0];
        R0 = CYCLES;
        CLI R0;
        STI R0;
done
