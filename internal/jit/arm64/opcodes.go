package arm64

import "github.com/montemesh/montemesh/internal/jit"

// An Op is an instruction whose three register fields are still zero.
type Op uint32

// Instructions on general registers, named as in the manuals.
const (
	ADD   Op = 0x8B000000
	ADDS  Op = 0xAB000000
	SUB   Op = 0xCB000000
	SUBS  Op = 0xEB000000
	AND   Op = 0x8A000000
	ORR   Op = 0xAA000000
	ORN   Op = 0xAA200000
	EOR   Op = 0xCA000000
	MUL   Op = 0x9B007C00
	MSUB  Op = 0x9B008000 // needs [Op.With]
	SMULH Op = 0x9B407C00
	UMULL Op = 0x9BA07C00
	SDIV  Op = 0x9AC00C00
	LSL   Op = 0x9AC02000
	LSR   Op = 0x9AC02400
	ASR   Op = 0x9AC02800
	CSEL  Op = 0x9A800000 // needs [Op.If], as CSINV and FCSEL do
	CSINV Op = 0xDA800000
)

// Instructions on one double.
const (
	FADD        Op = 0x1E602800
	FSUB        Op = 0x1E603800
	FMUL        Op = 0x1E600800
	FDIV        Op = 0x1E601800
	FMADD       Op = 0x1F400000 // needs [Op.With]
	FSQRT       Op = 0x1E61C000
	FNEG        Op = 0x1E614000
	FABS        Op = 0x1E60C000
	FRINTN      Op = 0x1E644000
	FRINTP      Op = 0x1E64C000
	FRINTM      Op = 0x1E654000
	FRINTZ      Op = 0x1E65C000
	FCMP        Op = 0x1E602000 // takes 0 as its destination
	FCSEL       Op = 0x1E600C00
	SCVTF       Op = 0x9E620000
	FCVTZS      Op = 0x9E780000
	FMOVToInt   Op = 0x9E660000
	FMOVFromInt Op = 0x9E670000
)

// Instructions on vectors of two words, unless the name gives another shape.
const (
	VFADD   Op = 0x4E60D400
	VFSUB   Op = 0x4EE0D400
	VFMUL   Op = 0x6E60DC00
	VFDIV   Op = 0x6E60FC00
	VFMLA   Op = 0x4E60CC00
	VFMLS   Op = 0x4EE0CC00
	VFCMEQ  Op = 0x4E60E400
	VFCMGE  Op = 0x6E60E400
	VFCMGT  Op = 0x6EE0E400
	VFSQRT  Op = 0x6EE1F800
	VFNEG   Op = 0x6EE0F800
	VFABS   Op = 0x4EE0F800
	VFRINTN Op = 0x4E618800
	VFRINTP Op = 0x4EE18800
	VFRINTM Op = 0x4E619800
	VFRINTZ Op = 0x4EE19800
	VADD    Op = 0x4EE08400
	VSUB    Op = 0x6EE08400
	VNEG    Op = 0x6EE0B800
	VCMEQ   Op = 0x6EE08C00
	VCMGT   Op = 0x4EE03400
	VCMHI   Op = 0x6EE03400
	VUSHL   Op = 0x6EE04400
	VXTN    Op = 0x0EA12800
	VUMULL  Op = 0x2EA0C000
	VAND    Op = 0x4E201C00
	VBIC    Op = 0x4E601C00
	VORR    Op = 0x4EA01C00
	VEOR    Op = 0x6E201C00
	VNOT    Op = 0x6E205800
	VBSL    Op = 0x6E601C00
	VBIT    Op = 0x6EA01C00
	VBIF    Op = 0x6EE01C00
	VZIP1   Op = 0x4EC03800
	VZIP2   Op = 0x4EC07800
	VUZP14S Op = 0x4E801800
	VUZP18H Op = 0x4E401800
	VADDV8H Op = 0x4E71B800
	AESE    Op = 0x4E284800
	AESMC   Op = 0x4E286800

	LDRQ    Op = 0x3CE06800 // from the sum of two general registers
	LD1High Op = 0x4D408400 // the upper word, from the address in a general register
	ST1High Op = 0x4D008400
)

// VSHL returns the vector shift to the left by 0 to 63 bits.
func VSHL(count int) Op { return 0x4F405400 | Op(count)<<16 }

// VUSHR returns the unsigned vector shift to the right by 1 to 64 bits.
func VUSHR(count int) Op { return 0x6F400400 | Op(64-count)<<16 }

const ubfm, sbfm Op = 0xD3400000, 0x93400000

// UBFIZ returns the instruction that takes the lowest width bits, at least one, and shifts them left.
func UBFIZ(shift, width int) Op { return ubfm | Op(-shift&63)<<16 | Op(width-1)<<10 }

// By returns the form of LSL, LSR or ASR that shifts by a constant from 0 to 63.
func (op Op) By(count int) Op {
	switch op {
	case LSL:
		return UBFIZ(count, 64-count)
	case LSR:
		return ubfm | Op(count)<<16 | 63<<10
	default:
		return sbfm | Op(count)<<16 | 63<<10
	}
}

// With gives a multiply-add its addend.
func (op Op) With(addend jit.Reg) Op { return op | Op(addend)<<10 }

// If gives a conditional select its condition.
func (op Op) If(when jit.Condition) Op { return op | conditionCodes[when]<<12 }

var conditionCodes = [...]Op{
	jit.Equal: 0x0, jit.NotEqual: 0x1, jit.AboveEqual: 0x2, jit.Below: 0x3, jit.Overflow: 0x6, jit.NoOverflow: 0x7,
	jit.Above: 0x8, jit.BelowEqual: 0x9, jit.GreaterEqual: 0xA, jit.Less: 0xB, jit.Greater: 0xC, jit.LessEqual: 0xD,
}
