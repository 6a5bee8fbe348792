#include "go_asm.h"
#include "textflag.h"

#define SPLAT(bits, x, y) MOVQ $bits, AX; VMOVQ AX, x; VPBROADCASTQ x, y

// Each half of a word becomes the fraction of a float, and only the last sum rounds.
#define CONVERT(offset) \
	VMOVDQU  offset(SI)(AX*8), Y0; \
	VPSRLQ   $32, Y0, Y1;          \
	VPBLENDD $0xAA, Y3, Y0, Y0;    \
	VPOR     Y2, Y1, Y1;           \
	VSUBPD   Y4, Y1, Y1;           \
	VADDPD   Y1, Y0, Y0;           \
	VMOVUPD  Y0, offset(DI)(AX*8)

// func fractionsAVX2(to *[batchSize]float64, words *batch)
TEXT ·fractionsAVX2(SB), NOSPLIT, $0-16
	MOVQ   to+0(FP), DI
	MOVQ   words+8(FP), SI
	SPLAT(0x4130000000000000, X2, Y2) // 2^20
	SPLAT(0x3F30000000000000, X3, Y3) // 2^-12
	VADDPD Y2, Y3, Y4
	XORL   AX, AX

loop:
	CONVERT(0)
	CONVERT(32)
	ADDQ $8, AX
	CMPQ AX, $const_batchSize
	JLT  loop
	VZEROUPPER
	RET

// FOUR_STEPS can be taken at once, since no lag is below five.
#define FOUR_STEPS(offset, y) \
	VMOVDQU offset(BX)(AX*2), y;    \
	VPADDD  offset(CX)(AX*2), y, y; \
	VMOVDQU y, offset(SI)(AX*2)

// func addLaggedAVX2(draws *batch, next, far, near *steps)
TEXT ·addLaggedAVX2(SB), NOSPLIT, $0-32
	MOVQ draws+0(FP), DI
	MOVQ next+8(FP), SI
	MOVQ far+16(FP), BX
	MOVQ near+24(FP), CX
	SPLAT(0x0000000100000001, X4, Y4)
	XORL AX, AX

loop:
	FOUR_STEPS(0, Y0)
	FOUR_STEPS(32, Y1)
	VSHUFPS $0x22, Y1, Y0, Y2 // the x of each draw's second step, and of its first
	VSHUFPS $0x77, Y1, Y0, Y3 // the y
	VPSRLD  $1, Y2, Y2
	VPANDN  Y3, Y4, Y3
	VPXOR   Y3, Y2, Y2
	VPERMQ  $0xD8, Y2, Y2
	VMOVDQU Y2, (DI)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, $(8*const_batchSize)
	JLT     loop
	VZEROUPPER
	RET
