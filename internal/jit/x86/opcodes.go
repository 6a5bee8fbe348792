package x86

import "github.com/montemesh/montemesh/internal/jit"

// A VEX is the opcode of a vector instruction. Above its low byte are the opcode's space, and then
// the bits that it sets in the prefix's last byte.
type VEX uint32

const (
	space0F, space0F38, space0F3A, spaceMask VEX = 1 << 8, 2 << 8, 3 << 8, 3 << 8
	prefix66, prefixF2, wide                 VEX = 1 << 16, 3 << 16, 0x80 << 16
)

// Vector instructions, named as in the manuals.
const (
	VMOVUPD        = prefix66 | space0F | 0x10
	VMOVUPDStore   = prefix66 | space0F | 0x11
	VMOVMSKPD      = prefix66 | space0F | 0x50
	VSQRTPD        = prefix66 | space0F | 0x51
	VADDPD         = prefix66 | space0F | 0x58
	VMULPD         = prefix66 | space0F | 0x59
	VSUBPD         = prefix66 | space0F | 0x5C
	VMINPD         = prefix66 | space0F | 0x5D
	VDIVPD         = prefix66 | space0F | 0x5E
	VMAXPD         = prefix66 | space0F | 0x5F
	VPUNPCKLQDQ    = prefix66 | space0F | 0x6C
	VPUNPCKHQDQ    = prefix66 | space0F | 0x6D
	VPSHIFTQ       = prefix66 | space0F | 0x73 // by a constant; reg is VectorRight or VectorLeft
	VCMPPD         = prefix66 | space0F | 0xC2
	VPADDQ         = prefix66 | space0F | 0xD4
	VPAND          = prefix66 | space0F | 0xDB
	VPANDN         = prefix66 | space0F | 0xDF
	VPOR           = prefix66 | space0F | 0xEB
	VPXOR          = prefix66 | space0F | 0xEF
	VPMULUDQ       = prefix66 | space0F | 0xF4
	VPSUBQ         = prefix66 | space0F | 0xFB
	VPCMPEQQ       = prefix66 | space0F38 | 0x29
	VPCMPGTQ       = prefix66 | space0F38 | 0x37
	VAESENC        = prefix66 | space0F38 | 0xDC
	VAESENCLAST    = prefix66 | space0F38 | 0xDD
	VBROADCASTSD   = prefix66 | space0F38 | 0x19
	VBROADCASTF128 = prefix66 | space0F38 | 0x1A
	VPBLENDD       = prefix66 | space0F3A | 0x02
	VROUNDPD       = prefix66 | space0F3A | 0x09
	VINSERTF128    = prefix66 | space0F3A | 0x18
	VEXTRACTF128   = prefix66 | space0F3A | 0x19
	VBLENDVPD      = prefix66 | space0F3A | 0x4B
	VPSRLVQ        = prefix66 | space0F38 | 0x45 | wide
	VPSLLVQ        = prefix66 | space0F38 | 0x47 | wide
)

// Instructions on the lowest lane, and between vector and general registers.
const (
	VMOVSD      = prefixF2 | space0F | 0x10 // from memory
	VMOVSDStore = prefixF2 | space0F | 0x11
	VCVTSI2SD   = prefixF2 | space0F | 0x2A | wide
	VCVTTSD2SI  = prefixF2 | space0F | 0x2C | wide
	VUCOMISD    = prefix66 | space0F | 0x2E
	VMOVQ       = prefix66 | space0F | 0x6E | wide // into the vector register
	VMOVQStore  = prefix66 | space0F | 0x7E | wide
	VROUNDSD    = prefix66 | space0F3A | 0x0B
)

// Scalar returns the form of a packed arithmetic instruction that works on the lowest lane.
func (op VEX) Scalar() VEX {
	if op&spaceMask == space0F {
		return op | prefixF2
	}
	return op + 1
}

// The directions of VPSHIFTQ.
const (
	VectorRight jit.Reg = 2
	VectorLeft  jit.Reg = 6
)

// The immediates of VCMPPD and VROUNDPD.
const (
	CompareEqual, CompareLess, CompareLessEqual    = 0x00, 0x11, 0x12
	RoundEven, RoundDown, RoundUp, RoundTowardZero = 8, 9, 10, 11
)

// FMAOrder says which operands of a fused multiply-add are the factors.
type FMAOrder byte

// With operands numbered from 1, the result replaces the first.
const (
	FMA132 FMAOrder = 0x98 // 1*3 + 2
	FMA213 FMAOrder = 0xA8 // 2*1 + 3
	FMA231 FMAOrder = 0xB8 // 2*3 + 1
)

// Signs of a fused multiply-add, to be or-ed together.
const (
	NegateAddend  = 2
	NegateProduct = 4
)

// VFMADDPD returns the fused multiply-add with that order and those signs.
func VFMADDPD(order FMAOrder, signs byte) VEX {
	return prefix66 | space0F38 | VEX(byte(order)|signs) | wide
}

// General instructions. The register is the destination, except for STORE.
const (
	ADD   Opcode = 0x03
	OR    Opcode = 0x0B
	AND   Opcode = 0x23
	SUB   Opcode = 0x2B
	XOR   Opcode = 0x33
	CMP   Opcode = 0x3B
	STORE Opcode = 0x89
	MOV   Opcode = 0x8B
	LEA   Opcode = 0x8D
	TEST  Opcode = 0x85
	IMUL  Opcode = 0x0FAF
)

// ShiftKind is the direction of a general shift.
type ShiftKind byte

// The shifts.
const (
	SHL ShiftKind = 4
	SHR ShiftKind = 5
	SAR ShiftKind = 7
)

var conditionCodes = [...]byte{
	jit.Overflow: 0x0, jit.NoOverflow: 0x1, jit.Below: 0x2, jit.AboveEqual: 0x3, jit.Equal: 0x4, jit.NotEqual: 0x5,
	jit.BelowEqual: 0x6, jit.Above: 0x7, jit.Less: 0xC, jit.GreaterEqual: 0xD, jit.LessEqual: 0xE, jit.Greater: 0xF,
}

// CMOV returns the instruction that moves on the condition.
func CMOV(when jit.Condition) Opcode { return 0x0F40 | Opcode(conditionCodes[when]) }
