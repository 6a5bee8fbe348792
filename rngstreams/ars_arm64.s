#include "textflag.h"

// LOAD_KEYS puts the round keys at R0 in V1 to V8.
#define LOAD_KEYS \
	VLD1.P 64(R0), [V1.B16, V2.B16, V3.B16, V4.B16]; \
	VLD1   (R0), [V5.B16, V6.B16, V7.B16, V8.B16]

// AESE adds its key before the round, where x86 adds it after.
#define ROUND(key) \
	AESE  key, V0.B16; \
	AESMC V0.B16, V0.B16

// ENCIPHER puts the block of the counter (R1, R2) in V0.
#define ENCIPHER \
	FMOVD R1, F0;         \
	VMOV  R2, V0.D[1];    \
	ROUND(V1.B16);        \
	ROUND(V2.B16);        \
	ROUND(V3.B16);        \
	ROUND(V4.B16);        \
	ROUND(V5.B16);        \
	ROUND(V6.B16);        \
	AESE  V7.B16, V0.B16; \
	VEOR  V8.B16, V0.B16, V0.B16

// func blockAES(key *Key, low, high uint64) (outLow, outHigh uint64)
TEXT ·blockAES(SB), NOSPLIT, $0-40
	MOVD key+0(FP), R0
	MOVD low+8(FP), R1
	MOVD high+16(FP), R2
	LOAD_KEYS
	ENCIPHER
	VMOV V0.D[0], R1
	VMOV V0.D[1], R2
	MOVD R1, outLow+24(FP)
	MOVD R2, outHigh+32(FP)
	RET

// func blocksAES(key *Key, dst []uint64, low, high uint64)
TEXT ·blocksAES(SB), NOSPLIT, $0-48
	MOVD key+0(FP), R0
	MOVD dst_base+8(FP), R3
	MOVD dst_len+16(FP), R4
	MOVD low+32(FP), R1
	MOVD high+40(FP), R2
	LOAD_KEYS
	LSR  $1, R4
	CBZ  R4, done

next:
	ENCIPHER
	VST1.P [V0.B16], 16(R3)
	ADD    $1, R2
	SUB    $1, R4
	CBNZ   R4, next

done:
	RET
