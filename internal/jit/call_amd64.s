#include "textflag.h"

// func call(code uintptr, first, second unsafe.Pointer, count int) uint64
//
// Having a frame makes Go save and restore BP.
TEXT ·call(SB), NOSPLIT, $8-40
	MOVQ code+0(FP), AX
	MOVQ first+8(FP), DI
	MOVQ second+16(FP), SI
	MOVQ count+24(FP), CX
	CALL AX
	MOVQ AX, ret+32(FP)
	RET
