#include "go_asm.h"
#include "textflag.h"

// grid.go explains the method, and kernels.go what each function must do.
// In the folds, DI is the grid, SI the next value, DX the end of the chunk and R8 the end of all.

#define NOT_EQUAL $4
#define LESS $1
#define GREATER $14

DATA ones<>+0(SB)/8, $1.0
DATA ones<>+8(SB)/8, $1.0
DATA ones<>+16(SB)/8, $1.0
DATA ones<>+24(SB)/8, $1.0
GLOBL ones<>(SB), RODATA|NOPTR, $32

// START sets a term's sum to its offset.
#define START(term, sum) VBROADCASTSD (grid_offsets+8*term)(DI), sum

// COMMIT adds a term's sum to its total, using Y15.
#define COMMIT(term, sum) \
	START(term, Y15);                           \
	VPSUBQ  Y15, sum, sum;                      \
	VPADDQ  (grid_totals+32*term)(DI), sum, sum; \
	VMOVDQU sum, (grid_totals+32*term)(DI)

// ROUND adds x to a sum, and sets piece to x rounded to the sum's unit.
#define ROUND(x, sum, piece) \
	VMOVAPD sum, piece;  \
	VADDPD  x, sum, sum; \
	VSUBPD  piece, sum, piece

// AMD's cores multiply on other pipes than they add and compare on. These two do a subtraction as a
// multiplication by one, to keep both kinds busy.
#define SUB_BY_FMA(x, from) VFNMADD231PD ones<>(SB), x, from

#define ROUND_BY_FMA(x, sum, piece) \
	VMOVAPD      sum, piece;  \
	VADDPD       x, sum, sum; \
	VFNMADD132PD ones<>(SB), sum, piece

// REDUCE combines the lanes of a register, named as y and x, into its first, using X15.
#define REDUCE(op, y, x) \
	VEXTRACTF128 $1, y, X15; \
	op           X15, x, x;  \
	VPERMILPD    $1, x, X15; \
	op           X15, x, x

#define BEGIN_FOLD \
	MOVQ into+0(FP), DI;        \
	MOVQ values_base+8(FP), SI; \
	MOVQ values_len+16(FP), R8; \
	LEAQ (SI)(R8*8), R8

#define BEGIN_CHUNK \
	LEAQ    (8*const_chunkSize)(SI), DX; \
	CMPQ    DX, R8;                      \
	CMOVQHI R8, DX

// A shortcut keeps the least value in Y0, the greatest in Y1 and the union of all that the pieces
// left over in Y2. R9 is the end of what it has committed.
#define BEGIN_SHORTCUT \
	BEGIN_FOLD;       \
	MOVQ    SI, R9;   \
	VMOVUPD (SI), Y0; \
	VMOVUPD (SI), Y1; \
	VXORPD  Y2, Y2, Y2

// CHECK_CHUNK clears the zero flag if anything was left over or beyond the limit. It uses Y14 and Y15.
#define CHECK_CHUNK \
	VXORPD       Y14, Y14, Y14;          \
	VCMPPD       NOT_EQUAL, Y14, Y2, Y2; \
	VSUBPD       Y0, Y14, Y14;           \
	VMAXPD       Y1, Y14, Y14;           \
	VBROADCASTSD grid_limit(DI), Y15;    \
	VCMPPD       GREATER, Y15, Y14, Y14; \
	VORPD        Y2, Y14, Y14;           \
	VTESTPD      Y14, Y14

#define END_SHORTCUT \
	SUBQ   values_base+8(FP), R9; \
	SHRQ   $3, R9;                \
	REDUCE(VMINPD, Y0, X0);       \
	REDUCE(VMAXPD, Y1, X1);       \
	VZEROUPPER

#define ONE_PIECE(offset, sum, square) \
	VMOVUPD     offset(SI), Y14;  \
	ROUND_BY_FMA(Y14, sum, Y15);  \
	VMINPD      Y14, Y0, Y0;      \
	VMAXPD      Y14, Y1, Y1;      \
	VFMADD231PD Y14, Y14, square; \
	SUB_BY_FMA(Y14, Y15);         \
	VORPD       Y15, Y2, Y2

// func fold1AVX2(into *grid, values []float64) (done int, low, high float64)
TEXT ·fold1AVX2(SB), NOSPLIT, $0-56
	BEGIN_SHORTCUT

chunk:
	// Two sets of sums, so that one need not wait for the other.
	BEGIN_CHUNK
	START(const_sumA, Y3)
	START(const_sumA, Y4)
	START(const_prodAA, Y5)
	START(const_prodAA, Y6)
	PCALIGN $32

loop:
	ONE_PIECE(0, Y3, Y5)
	ONE_PIECE(32, Y4, Y6)
	ADDQ $64, SI
	CMPQ SI, DX
	JCS  loop

	CHECK_CHUNK
	JNE  end
	COMMIT(const_sumA, Y3)
	COMMIT(const_sumA, Y4)
	COMMIT(const_prodAA, Y5)
	COMMIT(const_prodAA, Y6)
	MOVQ SI, R9
	CMPQ SI, R8
	JCS  chunk

end:
	END_SHORTCUT
	MOVQ  R9, done+32(FP)
	MOVSD X0, low+40(FP)
	MOVSD X1, high+48(FP)
	RET

// Y14 holds x and then c, Y12 a, Y13 a + b and then b, and Y11 the offset of a. Of many orders
// that were timed on Zen 3, this was the quickest.
#define THREE_PIECES(offset) \
	VMOVUPD     offset(SI), Y14; \
	ROUND(Y14, Y3, Y13);         \
	VMINPD      Y14, Y0, Y0;     \
	VADDPD      Y11, Y14, Y12;   \
	VMAXPD      Y14, Y1, Y1;     \
	VSUBPD      Y13, Y14, Y14;   \
	ROUND_BY_FMA(Y14, Y4, Y15);  \
	VSUBPD      Y11, Y12, Y12;   \
	SUB_BY_FMA(Y12, Y13);        \
	VFMADD231PD Y12, Y12, Y5;    \
	VFMADD231PD Y13, Y14, Y9;    \
	VFMADD231PD Y13, Y13, Y8;    \
	VFMADD231PD Y12, Y14, Y7;    \
	VFMADD231PD Y14, Y14, Y10;   \
	SUB_BY_FMA(Y14, Y15);        \
	VFMADD231PD Y12, Y13, Y6;    \
	VORPD       Y15, Y2, Y2

// func fold3AVX2(into *grid, values []float64) (done int, low, high float64)
TEXT ·fold3AVX2(SB), NOSPLIT, $0-56
	BEGIN_SHORTCUT
	START(const_sumA, Y11)

chunk:
	BEGIN_CHUNK
	START(const_sumAB, Y3)
	START(const_sumC, Y4)
	START(const_prodAA, Y5)
	START(const_prodAB, Y6)
	START(const_prodAC, Y7)
	START(const_prodBB, Y8)
	START(const_prodBC, Y9)
	START(const_prodCC, Y10)
	PCALIGN $32

loop:
	THREE_PIECES(0)
	THREE_PIECES(32)
	ADDQ $64, SI
	CMPQ SI, DX
	JCS  loop

	CHECK_CHUNK
	JNE  end
	COMMIT(const_sumAB, Y3)
	COMMIT(const_sumC, Y4)
	COMMIT(const_prodAA, Y5)
	COMMIT(const_prodAB, Y6)
	COMMIT(const_prodAC, Y7)
	COMMIT(const_prodBB, Y8)
	COMMIT(const_prodBC, Y9)
	COMMIT(const_prodCC, Y10)
	MOVQ SI, R9
	CMPQ SI, R8
	JCS  chunk

end:
	END_SHORTCUT
	MOVQ  R9, done+32(FP)
	MOVSD X0, low+40(FP)
	MOVSD X1, high+48(FP)
	RET

// func fold4AVX2(into *grid, values []float64)
//
// The registers are one short, so piece a and its offset live on the stack, at (AX) and 32(AX).
TEXT ·fold4AVX2(SB), NOSPLIT, $96-32
	BEGIN_FOLD
	LEAQ    31(SP), AX
	ANDQ    $-32, AX
	START(const_sumA, Y15)
	VMOVAPD Y15, 32(AX)

chunk:
	BEGIN_CHUNK
	START(const_sumAB, Y0)
	START(const_sumC, Y1)
	START(const_sumD, Y2)
	START(const_prodAA, Y3)
	START(const_prodAB, Y4)
	START(const_prodAC, Y5)
	START(const_prodAD, Y6)
	START(const_prodBB, Y7)
	START(const_prodBC, Y8)
	START(const_prodBD, Y9)
	START(const_prodCC, Y10)
	START(const_prodCD, Y11)
	START(const_prodDD, Y12)
	PCALIGN $32

loop:
	VMOVUPD     (SI), Y14
	ROUND(Y14, Y0, Y13)          // a + b
	VADDPD      32(AX), Y14, Y15
	VSUBPD      32(AX), Y15, Y15 // a
	VSUBPD      Y13, Y14, Y14    // c + d
	VSUBPD      Y15, Y13, Y13    // b
	VMOVAPD     Y15, (AX)
	VFMADD231PD Y15, Y15, Y3
	VFMADD231PD Y15, Y13, Y4
	VFMADD231PD Y13, Y13, Y7
	ROUND(Y14, Y1, Y15)          // c
	VSUBPD      Y15, Y14, Y14    // d
	VFMADD231PD (AX), Y15, Y5
	VFMADD231PD Y13, Y15, Y8
	VFMADD231PD Y15, Y15, Y10
	VADDPD      Y14, Y2, Y2
	VFMADD231PD (AX), Y14, Y6
	VFMADD231PD Y13, Y14, Y9
	VFMADD231PD Y15, Y14, Y11
	VFMADD231PD Y14, Y14, Y12
	ADDQ        $32, SI
	CMPQ        SI, DX
	JCS         loop

	COMMIT(const_sumAB, Y0)
	COMMIT(const_sumC, Y1)
	COMMIT(const_sumD, Y2)
	COMMIT(const_prodAA, Y3)
	COMMIT(const_prodAB, Y4)
	COMMIT(const_prodAC, Y5)
	COMMIT(const_prodAD, Y6)
	COMMIT(const_prodBB, Y7)
	COMMIT(const_prodBC, Y8)
	COMMIT(const_prodBD, Y9)
	COMMIT(const_prodCC, Y10)
	COMMIT(const_prodCD, Y11)
	COMMIT(const_prodDD, Y12)
	CMPQ SI, R8
	JCS  chunk
	VZEROUPPER
	RET

// AVX2 has no minimum of 64-bit integers, but the exponent is all in the upper 32 bits.
#define SURVEY(offset) \
	VMOVUPD offset(SI), Y6; \
	VMINPD  Y6, Y0, Y0;     \
	VMAXPD  Y6, Y1, Y1;     \
	VPOR    Y6, Y3, Y3;     \
	VPAND   Y5, Y6, Y6;     \
	VPADDQ  Y4, Y6, Y6;     \
	VPMINUD Y6, Y2, Y2

// func surveyAVX2(values []float64) (e extent)
TEXT ·surveyAVX2(SB), NOSPLIT, $0-56
	MOVQ     values_base+0(FP), SI
	MOVQ     values_len+8(FP), CX
	VPCMPEQQ Y4, Y4, Y4            // −1
	VPSRLQ   $1, Y4, Y5            // all but the sign
	VMOVUPD  (SI), Y0
	VMOVUPD  (SI), Y1
	VMOVDQA  Y4, Y2
	VPXOR    Y3, Y3, Y3
	PCALIGN  $32

loop:
	SURVEY(0)
	SURVEY(32)
	ADDQ $64, SI
	SUBQ $8, CX
	JGT  loop

	REDUCE(VMINPD, Y0, X0)
	REDUCE(VMAXPD, Y1, X1)
	REDUCE(VPMINUD, Y2, X2)
	REDUCE(VPOR, Y3, X3)
	VMOVQ X0, e_low+24(FP)
	VMOVQ X1, e_high+32(FP)
	VMOVQ X2, e_smallest+40(FP)
	VMOVQ X3, e_union+48(FP)
	VZEROUPPER
	RET

// func siftAVX2(values []float64, low, high float64, picked, rest *[blockSize]float64) int
TEXT ·siftAVX2(SB), NOSPLIT, $0-64
	MOVQ         values_base+0(FP), SI
	MOVQ         values_len+8(FP), CX
	VBROADCASTSD low+24(FP), Y2
	VBROADCASTSD high+32(FP), Y0
	MOVQ         picked+40(FP), DX
	MOVQ         rest+48(FP), DI
	LEAQ         ·packing(SB), R8
	VPCMPEQQ     Y1, Y1, Y1
	VPSRLQ       $1, Y1, Y1            // all but the sign
	XORL         AX, AX                // values read
	XORL         BX, BX                // values picked

loop:
	VMOVUPD   (SI)(AX*8), Y3
	VANDPD    Y1, Y3, Y4
	VCMPPD    LESS, Y2, Y4, Y5
	VCMPPD    LESS, Y0, Y4, Y4
	VANDNPD   Y4, Y5, Y4
	VANDNPD   Y3, Y4, Y5
	VMOVUPD   Y5, (DI)(AX*8)
	VMOVMSKPD Y4, R9
	VPMOVZXBD (R8)(R9*8), Y5
	VPERMD    Y3, Y5, Y5
	VMOVUPD   Y5, (DX)(BX*8)
	POPCNTL   R9, R9
	ADDQ      R9, BX
	ADDQ      $4, AX
	CMPQ      AX, CX
	JLT       loop

	MOVQ BX, ret+56(FP)
	VZEROUPPER
	RET
