#include "textflag.h"

// func call(code uintptr, first, second unsafe.Pointer, count int) uint64
TEXT ·call(SB), NOSPLIT, $8-40
	MOVD code+0(FP), R0
	MOVD first+8(FP), R7
	MOVD second+16(FP), R6
	MOVD count+24(FP), R1
	CALL (R0)
	MOVD R0, ret+32(FP)
	RET
