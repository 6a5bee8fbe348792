#include "go_asm.h"
#include "textflag.h"

// grid.go explains the method, and kernels.go what each function must do.
// In the folds, R0 is the grid, R1 the next value, R2 the end of the chunk and R3 the end of all.

// Go's assembler lacks most vector arithmetic on floats. These take registers by number, and set d to n op m.
#define VECTOR(op, m, n, d) WORD $(op | (m)<<16 | (n)<<5 | (d))
#define PLUS(m, n, d) VECTOR(0x4E60D400, m, n, d)
#define MINUS(m, n, d) VECTOR(0x4EE0D400, m, n, d)
#define LEAST(m, n, d) VECTOR(0x4EE0F400, m, n, d)
#define GREATEST(m, n, d) VECTOR(0x4E60F400, m, n, d)
#define UNION(m, n, d) VECTOR(0x4EA01C00, m, n, d)
#define INT_MINUS(m, n, d) VECTOR(0x6EE08400, m, n, d)
#define ADD_PRODUCT(m, n, d) VECTOR(0x4E60CC00, m, n, d)
#define COPY(n, d) UNION(n, n, d)

// Each term's sum is in the register of the term's number. V30 and V31 are temporaries.
#define X 16
#define PIECE_A 17
#define PIECE_B 18
#define PIECE_C 19
#define OFFSET_A 20
#define LOW 21
#define HIGH 22
#define LEFT 23 // the union of all that a shortcut's pieces left over

#define LOAD_X VLD1.P 16(R1), [V16.D2]

#define LOAD_OFFSET(term) \
	ADD   $(grid_offsets+8*term), R0, R5; \
	VLD1R (R5), [V31.D2]

#define START_IN(term, sum) LOAD_OFFSET(term); COPY(31, sum)
#define START(term) START_IN(term, term)

// COMMIT_FROM adds a sum to the term's total.
#define COMMIT_FROM(term, sum) \
	LOAD_OFFSET(term);                    \
	INT_MINUS(31, sum, 31);               \
	FMOVQ (grid_totals+32*term)(R0), F30; \
	VADD  V31.D2, V30.D2, V30.D2;         \
	FMOVQ F30, (grid_totals+32*term)(R0)

#define COMMIT(term) COMMIT_FROM(term, term)

// ROUND adds X to a sum, and sets piece to X rounded to the sum's unit.
#define ROUND(sum, piece) \
	COPY(sum, piece);  \
	PLUS(X, sum, sum); \
	MINUS(piece, sum, piece)

// CUT takes the pieces PIECE_A and PIECE_B off X.
#define CUT \
	ROUND(const_sumAB, PIECE_B); \
	PLUS(OFFSET_A, X, PIECE_A);  \
	MINUS(OFFSET_A, PIECE_A, PIECE_A); \
	MINUS(PIECE_B, X, X);        \
	MINUS(PIECE_A, PIECE_B, PIECE_B)

#define WIDEN \
	LEAST(X, LOW, LOW); \
	GREATEST(X, HIGH, HIGH)

// REDUCE combines a register's two lanes into its first. It is named both ways.
#define REDUCE(op, name, number) \
	VDUP name.D[1], V31.D2; \
	op(31, number, number)

#define BEGIN_FOLD \
	MOVD into+0(FP), R0;        \
	MOVD values_base+8(FP), R1; \
	MOVD values_len+16(FP), R3; \
	ADD  R3<<3, R1, R3;         \
	START_IN(const_sumA, OFFSET_A)

// BEGIN_CHUNK takes as many values as so many lanes can sum.
#define BEGIN_CHUNK(width) \
	ADD  $(8*const_chunkSize/const_lanes*width), R1, R2; \
	CMP  R3, R2;                                         \
	CSEL HI, R3, R2, R2

// In a shortcut, R4 is the end of what it has committed.
#define BEGIN_SHORTCUT \
	BEGIN_FOLD;            \
	MOVD  R1, R4;          \
	FMOVQ (R1), F21;       \
	COPY(LOW, HIGH);       \
	VEOR  V23.B16, V23.B16, V23.B16

// CHECK_CHUNK goes to the end if anything was left over or beyond the limit.
#define CHECK_CHUNK \
	REDUCE(LEAST, V21, LOW);     \
	REDUCE(GREATEST, V22, HIGH); \
	REDUCE(UNION, V23, LEFT);    \
	FCMPD $(0.0), F23;           \
	BNE   end;                   \
	FNEGD F21, F30;              \
	FMAXD F22, F30;              \
	FMOVD grid_limit(R0), F31;   \
	FCMPD F31, F30;              \
	BGT   end

#define END_SHORTCUT \
	MOVD values_base+8(FP), R1; \
	SUB  R1, R4;                \
	LSR  $3, R4

#define ONE_PIECE(sum, square) \
	LOAD_X;                    \
	WIDEN;                     \
	ROUND(sum, PIECE_A);             \
	ADD_PRODUCT(X, X, square); \
	MINUS(PIECE_A, X, X);            \
	UNION(X, LEFT, LEFT)

// func fold1NEON(into *grid, values []float64) (done int, low, high float64)
TEXT ·fold1NEON(SB), NOSPLIT, $0-56
	BEGIN_SHORTCUT

chunk:
	// Two sets of sums, so that one need not wait for the other.
	BEGIN_CHUNK(4)
	START(const_sumA)
	START(const_prodAA)
	START_IN(const_sumA, 14)
	START_IN(const_prodAA, 15)

loop:
	ONE_PIECE(const_sumA, const_prodAA)
	ONE_PIECE(14, 15)
	CMP R2, R1
	BLO loop

	CHECK_CHUNK
	COMMIT(const_sumA)
	COMMIT(const_prodAA)
	COMMIT_FROM(const_sumA, 14)
	COMMIT_FROM(const_prodAA, 15)
	MOVD R1, R4
	CMP  R3, R1
	BLO  chunk

end:
	END_SHORTCUT
	MOVD  R4, done+32(FP)
	FMOVD F21, low+40(FP)
	FMOVD F22, high+48(FP)
	RET

#define EACH_OF_THREE(do) \
	do(const_sumAB); do(const_sumC); \
	do(const_prodAA); do(const_prodAB); do(const_prodAC); do(const_prodBB); do(const_prodBC); do(const_prodCC)

#define EACH_WITH_D(do) do(const_sumD); do(const_prodAD); do(const_prodBD); do(const_prodCD); do(const_prodDD)

// THREE_PIECES leaves the rest in X.
#define THREE_PIECES \
	CUT;                             \
	ROUND(const_sumC, PIECE_C);            \
	MINUS(PIECE_C, X, X);                  \
	ADD_PRODUCT(PIECE_A, PIECE_A, const_prodAA); \
	ADD_PRODUCT(PIECE_A, PIECE_B, const_prodAB); \
	ADD_PRODUCT(PIECE_B, PIECE_B, const_prodBB); \
	ADD_PRODUCT(PIECE_A, PIECE_C, const_prodAC); \
	ADD_PRODUCT(PIECE_B, PIECE_C, const_prodBC); \
	ADD_PRODUCT(PIECE_C, PIECE_C, const_prodCC)

// func fold3NEON(into *grid, values []float64) (done int, low, high float64)
TEXT ·fold3NEON(SB), NOSPLIT, $0-56
	BEGIN_SHORTCUT

chunk:
	BEGIN_CHUNK(2)
	EACH_OF_THREE(START)

loop:
	LOAD_X
	WIDEN
	THREE_PIECES
	UNION(X, LEFT, LEFT)
	CMP R2, R1
	BLO loop

	CHECK_CHUNK
	EACH_OF_THREE(COMMIT)
	MOVD R1, R4
	CMP  R3, R1
	BLO  chunk

end:
	END_SHORTCUT
	MOVD  R4, done+32(FP)
	FMOVD F21, low+40(FP)
	FMOVD F22, high+48(FP)
	RET

// func fold4NEON(into *grid, values []float64)
TEXT ·fold4NEON(SB), NOSPLIT, $0-32
	BEGIN_FOLD

chunk:
	BEGIN_CHUNK(2)
	EACH_OF_THREE(START)
	EACH_WITH_D(START)

loop:
	LOAD_X
	THREE_PIECES
	PLUS(X, const_sumD, const_sumD)
	ADD_PRODUCT(PIECE_A, X, const_prodAD)
	ADD_PRODUCT(PIECE_B, X, const_prodBD)
	ADD_PRODUCT(PIECE_C, X, const_prodCD)
	ADD_PRODUCT(X, X, const_prodDD)
	CMP R2, R1
	BLO loop

	EACH_OF_THREE(COMMIT)
	EACH_WITH_D(COMMIT)
	CMP R3, R1
	BLO chunk
	RET

// NEON has no minimum of 64-bit integers, but the exponent is all in the upper 32 bits.
#define LEAST_HALVES(m, n, d) VECTOR(0x6EA06C00, m, n, d)

// func surveyNEON(values []float64) (e extent)
TEXT ·surveyNEON(SB), NOSPLIT, $0-56
	MOVD  values_base+0(FP), R1
	MOVD  values_len+8(FP), R3
	VMOVI $0xFF, V0.B16          // −1
	VUSHR $1, V0.D2, V1.D2       // all but the sign
	COPY(0, 2)                   // the smallest
	FMOVQ (R1), F21
	COPY(LOW, HIGH)
	COPY(LOW, 3)                 // the union

loop:
	LOAD_X
	WIDEN
	UNION(X, 3, 3)
	VAND V1.B16, V16.B16, V16.B16
	VADD V0.D2, V16.D2, V16.D2
	LEAST_HALVES(X, 2, 2)
	SUBS $2, R3
	BGT  loop

	REDUCE(LEAST, V21, LOW)
	REDUCE(GREATEST, V22, HIGH)
	REDUCE(LEAST_HALVES, V2, 2)
	REDUCE(UNION, V3, 3)
	FMOVD F21, e_low+24(FP)
	FMOVD F22, e_high+32(FP)
	FMOVD F2, e_smallest+40(FP)
	FMOVD F3, e_union+48(FP)
	RET
