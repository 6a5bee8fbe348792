package x86

const (
	prefix66, prefixF2            = 1, 3
	space0F, space0F38, space0F3A = 1, 2, 3
)

func packed(space, opcode byte) VEX { return VEX{prefix66, space, opcode, 0} }

// Vector instructions, named as in the manuals.
var (
	VMOVUPD      = packed(space0F, 0x10)
	VMOVUPDStore = packed(space0F, 0x11)
	VUNPCKLPD    = packed(space0F, 0x14)
	VUNPCKHPD    = packed(space0F, 0x15)
	VMOVMSKPD    = packed(space0F, 0x50)
	VSQRTPD      = packed(space0F, 0x51)
	VADDPD       = packed(space0F, 0x58)
	VMULPD       = packed(space0F, 0x59)
	VSUBPD       = packed(space0F, 0x5C)
	VMINPD       = packed(space0F, 0x5D)
	VDIVPD       = packed(space0F, 0x5E)
	VMAXPD       = packed(space0F, 0x5F)
	VPUNPCKLQDQ  = packed(space0F, 0x6C)
	VPUNPCKHQDQ  = packed(space0F, 0x6D)
	VPSHIFTQ     = packed(space0F, 0x73) // by a constant; reg is VectorRight or VectorLeft
	VCMPPD       = packed(space0F, 0xC2)
	VPADDQ       = packed(space0F, 0xD4)
	VPAND        = packed(space0F, 0xDB)
	VPANDN       = packed(space0F, 0xDF)
	VPOR         = packed(space0F, 0xEB)
	VPXOR        = packed(space0F, 0xEF)
	VPMULUDQ     = packed(space0F, 0xF4)
	VPSUBQ       = packed(space0F, 0xFB)
	VPCMPEQQ     = packed(space0F38, 0x29)
	VPCMPGTQ     = packed(space0F38, 0x37)
	VAESENC      = packed(space0F38, 0xDC)
	VAESENCLAST  = packed(space0F38, 0xDD)
	VBROADCASTSD = packed(space0F38, 0x19)
	VPBLENDD     = packed(space0F3A, 0x02)
	VROUNDPD     = packed(space0F3A, 0x09)
	VINSERTF128  = packed(space0F3A, 0x18)
	VEXTRACTF128 = packed(space0F3A, 0x19)
	VBLENDVPD    = packed(space0F3A, 0x4B)
	VPSRLVQ      = VEX{prefix66, space0F38, 0x45, 1}
	VPSLLVQ      = VEX{prefix66, space0F38, 0x47, 1}
)

// Instructions on the lowest lane, and between vector and general registers.
var (
	VMOVSD      = VEX{prefixF2, space0F, 0x10, 0} // from memory
	VMOVSDStore = VEX{prefixF2, space0F, 0x11, 0}
	VCVTSI2SD   = VEX{prefixF2, space0F, 0x2A, 1}
	VCVTTSD2SI  = VEX{prefixF2, space0F, 0x2C, 1}
	VUCOMISD    = packed(space0F, 0x2E)
	VMOVQ       = VEX{prefix66, space0F, 0x6E, 1} // into the vector register
	VMOVQStore  = VEX{prefix66, space0F, 0x7E, 1}
	VROUNDSD    = packed(space0F3A, 0x0B)
)

// Scalar returns the form of a packed arithmetic instruction that works on the lowest lane.
func (op VEX) Scalar() VEX {
	if op.space == space0F {
		op.prefix = prefixF2
	} else {
		op.opcode++
	}
	return op
}

// The directions of VPSHIFTQ.
const (
	VectorRight Reg = 2
	VectorLeft  Reg = 6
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
	return VEX{prefix66, space0F38, byte(order) | signs, 1}
}

// General instructions. The register is the destination, except for STORE.
const (
	ADD   Opcode = 0x03
	OR    Opcode = 0x0B
	AND   Opcode = 0x23
	SUB   Opcode = 0x2B
	XOR   Opcode = 0x33
	CMP   Opcode = 0x3B
	XCHG  Opcode = 0x87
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

// A Condition is a test of the flags.
type Condition byte

// The conditions.
const (
	Overflow   Condition = 0x0
	AboveEqual Condition = 0x3
	Equal      Condition = 0x4
	NotEqual   Condition = 0x5
	Above      Condition = 0x7
	Less       Condition = 0xC
	Greater    Condition = 0xF
	Always     Condition = 0x10
)

// Not returns the opposite condition.
func (c Condition) Not() Condition { return c ^ 1 }

// CMOV returns the instruction that moves on the condition.
func CMOV(when Condition) Opcode { return 0x0F40 | Opcode(when) }
