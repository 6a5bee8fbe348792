#include "textflag.h"

// func call(code uintptr, di, si, dx unsafe.Pointer, cx int) uint64
TEXT ·call(SB), NOSPLIT, $8-48
	MOVQ code+0(FP), AX
	MOVQ di+8(FP), DI
	MOVQ si+16(FP), SI
	MOVQ dx+24(FP), DX
	MOVQ cx+32(FP), CX
	CALL AX
	MOVQ AX, ret+40(FP)
	RET
