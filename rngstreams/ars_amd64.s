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

// func blocksAESNI(key *Key, dst []uint64, low, high uint64)
TEXT ·blocksAESNI(SB), NOSPLIT, $0-48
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

next:
	MOVO  X9, X0
	PADDQ X10, X9
	ENCIPHER
	MOVOU X0, (DI)
	ADDQ  $16, DI
	DECQ  CX
	JNZ   next
	RET

#define WIDE_ROUND(op, key) op key, Y11, Y11; op key, Y12, Y12; op key, Y13, Y13; op key, Y14, Y14

#define NEXT_PAIR(to) VPXOR Y1, Y9, to; VPADDQ Y10, Y9, Y9

// func blocksVAES(key *Key, dst []uint64, low, high uint64)
TEXT ·blocksVAES(SB), NOSPLIT, $0-48
	MOVQ           key+0(FP), AX
	MOVQ           dst_base+8(FP), DI
	MOVQ           dst_len+16(FP), CX
	VBROADCASTI128 0(AX), Y1
	VBROADCASTI128 16(AX), Y2
	VBROADCASTI128 32(AX), Y3
	VBROADCASTI128 48(AX), Y4
	VBROADCASTI128 64(AX), Y5
	VBROADCASTI128 80(AX), Y6
	VBROADCASTI128 96(AX), Y7
	VBROADCASTI128 112(AX), Y8
	VMOVQ          low+32(FP), X9
	VPINSRQ        $1, high+40(FP), X9, X9
	MOVQ           $1, AX
	VMOVQ          AX, X10
	VPSLLDQ        $8, X10, X10
	VPADDQ         X10, X9, X0
	VINSERTI128    $1, X0, Y9, Y9          // two successive counters
	VPADDQ         X10, X10, X10
	VINSERTI128    $1, X10, Y10, Y10       // adds two to each high word

next:
	NEXT_PAIR(Y11)
	NEXT_PAIR(Y12)
	NEXT_PAIR(Y13)
	NEXT_PAIR(Y14)
	WIDE_ROUND(VAESENC, Y2)
	WIDE_ROUND(VAESENC, Y3)
	WIDE_ROUND(VAESENC, Y4)
	WIDE_ROUND(VAESENC, Y5)
	WIDE_ROUND(VAESENC, Y6)
	WIDE_ROUND(VAESENC, Y7)
	WIDE_ROUND(VAESENCLAST, Y8)
	VMOVDQU Y11, 0(DI)
	VMOVDQU Y12, 32(DI)
	VMOVDQU Y13, 64(DI)
	VMOVDQU Y14, 96(DI)
	ADDQ    $128, DI
	SUBQ    $16, CX
	JGT     next
	VZEROUPPER
	RET
