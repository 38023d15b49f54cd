/* All that GCC's execute tests need around main: a start, exit and abort. */
	.global	__start, _exit, _abort
__start:
	SP += -32; /* the GNU simulator reads six arguments */
	R0 = 0;
	R1 = 0;
	CALL	_main;
_exit:
	[--SP] = R0;
	R0 = SP;
	P0 = 1;
	EXCPT	0;
_abort:
	ABORT;
