#include "textflag.h"

// LOAD_KEYS puts the round keys at AX in X1 to X8.
#define LOAD_KEYS \
	MOVOU 0(AX), X1;  \
	MOVOU 16(AX), X2; \
	MOVOU 32(AX), X3; \
	MOVOU 48(AX), X4; \
	MOVOU 64(AX), X5; \
	MOVOU 80(AX), X6; \
	MOVOU 96(AX), X7; \
	MOVOU 112(AX), X8

// ENCIPHER turns the counter in X0 into its block.
#define ENCIPHER \
	PXOR       X1, X0; \
	AESENC     X2, X0; \
	AESENC     X3, X0; \
	AESENC     X4, X0; \
	AESENC     X5, X0; \
	AESENC     X6, X0; \
	AESENC     X7, X0; \
	AESENCLAST X8, X0

// func blockAES(key *Key, low, high uint64) (outLow, outHigh uint64)
TEXT ·blockAES(SB), NOSPLIT, $0-40
	MOVQ   key+0(FP), AX
	LOAD_KEYS
	MOVQ   low+8(FP), X0
	MOVHPS high+16(FP), X0
	ENCIPHER
	MOVQ   X0, outLow+24(FP)
	MOVHPS X0, outHigh+32(FP)
	RET

// func blocksAES(key *Key, dst []uint64, low, high uint64)
TEXT ·blocksAES(SB), NOSPLIT, $0-48
	MOVQ   key+0(FP), AX
	MOVQ   dst_base+8(FP), DI
	MOVQ   dst_len+16(FP), CX
	LOAD_KEYS
	MOVQ   low+32(FP), X9
	MOVHPS high+40(FP), X9
	MOVQ   $1, AX
	MOVQ   AX, X10
	PSLLO  $8, X10           // adds one to the high word
	SHRQ   $1, CX
	JZ     done

next:
	MOVO  X9, X0
	PADDQ X10, X9
	ENCIPHER
	MOVOU X0, (DI)
	ADDQ  $16, DI
	DECQ  CX
	JNZ   next

done:
	RET
