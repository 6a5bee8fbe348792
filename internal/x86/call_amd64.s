#include "textflag.h"

// func call(code uintptr, di, si unsafe.Pointer, cx int) uint64
TEXT ·call(SB), NOSPLIT, $8-40
	MOVQ code+0(FP), AX
	MOVQ di+8(FP), DI
	MOVQ si+16(FP), SI
	MOVQ cx+24(FP), CX
	CALL AX
	MOVQ AX, ret+32(FP)
	RET
