#include "go_asm.h"
#include "textflag.h"

// A register holds one word of four blocks. The batch's first blocks are in Y0 to Y3, and the others
// in Y4 to Y7, so that one half's products need not wait for the other's. SI is the stream.

DATA offsets<>+0(SB)/8, $1
DATA offsets<>+8(SB)/8, $2
DATA offsets<>+16(SB)/8, $3
DATA offsets<>+24(SB)/8, $4
GLOBL offsets<>(SB), RODATA|NOPTR, $32

DATA constants<>+0(SB)/8, $0xD2E7470EE14C6C93
DATA constants<>+8(SB)/8, $0xCA5A826395121157
DATA constants<>+16(SB)/8, $0x3FF0000000000000 // 1.0
DATA constants<>+24(SB)/8, $0x3CA0000000000000 // 2^-53
DATA constants<>+32(SB)/8, $4
GLOBL constants<>(SB), RODATA|NOPTR, $40

// MULTIPLY leaves the low half of x times a multiplier in x, and mixes the high half and the key
// into y. The multiplier's halves are in Y14 and Y13, the key in Y12, and zeros in Y15.
#define MULTIPLY(x, y) \
	VPSHUFD  $0xF5, x, Y8;       \
	VPMULUDQ Y13, x, Y9;         \
	VPMULUDQ Y14, x, x;          \
	VPMULUDQ Y14, Y8, Y10;       \
	VPMULUDQ Y13, Y8, Y8;        \
	VPXOR    Y12, y, y;          \
	VPSRLQ   $32, x, Y11;        \
	VPADDQ   Y11, Y9, Y9;        \
	VPBLENDD $0xAA, Y15, Y9, Y11; \
	VPADDQ   Y11, Y10, Y10;      \
	VPSRLQ   $32, Y9, Y9;        \
	VPADDQ   Y9, Y8, Y8;         \
	VPSRLQ   $32, Y10, Y9;       \
	VPADDQ   Y9, Y8, Y8;         \
	VPXOR    Y8, y, y;           \
	VPSLLQ   $32, Y10, Y10;      \
	VPBLENDD $0xAA, Y10, x, x

#define HALF_ROUND(multiplier, key, x, y, otherX, otherY) \
	VPBROADCASTD constants<>+(8*multiplier)(SB), Y14;   \
	VPBROADCASTD constants<>+(8*multiplier+4)(SB), Y13; \
	VPBROADCASTQ (8*key)(AX), Y12;                      \
	MULTIPLY(x, y);                                     \
	MULTIPLY(otherX, otherY)

// ROUND leaves each block's words in the order b, c, d, a.
#define ROUND(a, b, c, d, e, f, g, h) \
	HALF_ROUND(0, 1, a, d, e, h); \
	HALF_ROUND(1, 0, c, b, g, f); \
	ADDQ $16, AX

// STORE puts a block in the batch. A float is the top 52 bits as the fraction of 1.0, less 1.0, plus the next bit.
#define STORE(place, block) \
	VMOVDQU   block, (Stream_batch+32*(place))(SI); \
	VPSLLQ    $52, block, Y12;                      \
	VBLENDVPD Y12, Y13, Y15, Y12;                   \
	VPSRLQ    $12, block, block;                    \
	VPOR      Y14, block, block;                    \
	VSUBPD    Y14, block, block;                    \
	VADDPD    Y12, block, block;                    \
	VMOVUPD   block, (Stream_floats+32*(place))(SI)

#define STORE_FOUR(place, a, b, c, d) \
	VPUNPCKLQDQ b, a, Y8;           \
	VPUNPCKHQDQ b, a, Y9;           \
	VPUNPCKLQDQ d, c, Y10;          \
	VPUNPCKHQDQ d, c, Y11;          \
	VPERM2I128  $0x20, Y10, Y8, a;  \
	VPERM2I128  $0x20, Y11, Y9, b;  \
	VPERM2I128  $0x31, Y10, Y8, c;  \
	VPERM2I128  $0x31, Y11, Y9, d;  \
	STORE(place, a);                \
	STORE(place+1, b);              \
	STORE(place+2, c);              \
	STORE(place+3, d)

// func encipherAVX2(s *Stream)
TEXT ·encipherAVX2(SB), NOSPLIT, $0-8
	MOVQ         s+0(FP), SI
	VPBROADCASTQ (Stream_counter+0)(SI), Y0
	VPBROADCASTQ (Stream_counter+8)(SI), Y1
	VPBROADCASTQ (Stream_counter+16)(SI), Y2
	VPBROADCASTQ (Stream_counter+24)(SI), Y3
	VPBROADCASTQ constants<>+32(SB), Y4
	VPADDQ       offsets<>(SB), Y0, Y0
	VPADDQ       Y0, Y4, Y4
	VMOVDQA      Y1, Y5
	VMOVDQA      Y2, Y6
	VMOVDQA      Y3, Y7
	VPXOR        Y15, Y15, Y15
	LEAQ         Stream_keys(SI), AX
	LEAQ         (16*const_rounds)(AX), BX

loop:
	ROUND(Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7)
	ROUND(Y1, Y2, Y3, Y0, Y5, Y6, Y7, Y4)
	CMPQ AX, BX
	JEQ  done
	ROUND(Y2, Y3, Y0, Y1, Y6, Y7, Y4, Y5)
	ROUND(Y3, Y0, Y1, Y2, Y7, Y4, Y5, Y6)
	JMP  loop

done:
	VPBROADCASTQ constants<>+16(SB), Y14
	VPBROADCASTQ constants<>+24(SB), Y13
	STORE_FOUR(0, Y2, Y3, Y0, Y1)
	STORE_FOUR(4, Y6, Y7, Y4, Y5)
	VZEROUPPER
	RET
