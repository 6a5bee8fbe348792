package ir

// Op is an operation on 64-bit values. [Apply] defines the result of those that need only their arguments.
type Op uint8

// Float operations are IEEE 754's, rounding to even. Int operations wrap.
const (
	Const Op = iota
	Param

	FAdd
	FSub
	FMul
	FDiv
	FMA // a*b + c, rounded once
	FSqrt
	FNeg
	FAbs
	FFloor
	FCeil
	FTrunc
	FRound // halves go to even
	FMin   // a if a < b, else b
	FMax   // a if a > b, else b
	FLess
	FLessEq
	FEq

	Add
	Sub
	Mul
	Mul32    // the product of the low halves, unsigned
	FloorDiv // Python's //, but 0 for a divisor of 0
	FloorMod // Python's %, but 0 for a divisor of 0
	AddOverflows
	SubOverflows
	MulOverflows
	Shl // counts outside 0 to 63 shift everything out
	Shr // fills with zeros
	Sar // fills with the sign
	Less
	Eq // of Ints or Bools

	And // And, Or, Xor and Not take Ints or Bools
	Or
	Xor
	Not
	Select // b if a, else c

	IntToFloat
	FloatToInt // truncates; the least Int for NaN and for what does not fit
	FloatBits  // a Float's bits as an Int
	FromBits   // an Int's bits as a Float
	BoolBits   // a Bool's bits as an Int: -1 or 0
	// Within is a, with the promise that wherever it matters it lies between the constants b and
	// c, and so is not NaN.
	Within

	Lookup // Table.Words[a&Table.Mask + Bits]
	Patch  // Routine.Call(c, d) if a, else b

	// Each sample has a memory of words, with addresses from 0. These three stay in their block and
	// their order. Outside what is reserved they reach some word of the same memory.
	Load    // the word at a
	Store   // b at a
	Reserve // a words at least, keeping the contents

	// The draws take the draw's number.
	DrawBits
	DrawUniform
	DrawNormal
	DrawExponential
	// BlockWord is word Bits of the generator's block b of sample a. Engines expand draws to it.
	BlockWord

	opCount
)

// likeLast marks an operation whose result has the type of its last argument.
const likeLast = Float + 1

var ops = [opCount]struct {
	name     string
	result   Type
	commutes bool
}{
	Const: {name: "const"}, Param: {name: "param"},

	FAdd: {"fadd", Float, true}, FSub: {"fsub", Float, false},
	FMul: {"fmul", Float, true}, FDiv: {"fdiv", Float, false},
	FMA: {"fma", Float, true}, FSqrt: {"fsqrt", Float, false},
	FNeg: {"fneg", Float, false}, FAbs: {"fabs", Float, false},
	FFloor: {"ffloor", Float, false}, FCeil: {"fceil", Float, false},
	FTrunc: {"ftrunc", Float, false}, FRound: {"fround", Float, false},
	FMin: {"fmin", Float, false}, FMax: {"fmax", Float, false},
	FLess: {"fless", Bool, false}, FLessEq: {"flesseq", Bool, false}, FEq: {"feq", Bool, true},

	Add: {"add", Int, true}, Sub: {"sub", Int, false},
	Mul: {"mul", Int, true}, Mul32: {"mul32", Int, true},
	FloorDiv: {"floordiv", Int, false}, FloorMod: {"floormod", Int, false},
	AddOverflows: {"addoverflows", Bool, true}, SubOverflows: {"suboverflows", Bool, false},
	MulOverflows: {"muloverflows", Bool, true},
	Shl:          {"shl", Int, false}, Shr: {"shr", Int, false}, Sar: {"sar", Int, false},
	Less: {"less", Bool, false}, Eq: {"eq", Bool, true},

	And: {"and", likeLast, true}, Or: {"or", likeLast, true}, Xor: {"xor", likeLast, true},
	Not: {"not", likeLast, false}, Select: {"select", likeLast, false},

	IntToFloat: {"inttofloat", Float, false}, FloatToInt: {"floattoint", Int, false},
	FloatBits: {"floatbits", Int, false}, FromBits: {"frombits", Float, false},
	BoolBits: {"boolbits", Int, false}, Within: {"within", likeLast, false},

	Lookup: {name: "lookup"}, Patch: {name: "patch"},
	Load: {name: "load"}, Store: {name: "store"}, Reserve: {name: "reserve"},

	DrawBits: {"bits", Int, false}, DrawUniform: {"uniform", Float, false},
	DrawNormal: {"normal", Float, false}, DrawExponential: {"exponential", Float, false},
	BlockWord: {"blockword", Int, false},
}

func (op Op) String() string { return ops[op].name }

// Type returns the type of the result of a plain operation whose last argument has the type last.
func (op Op) Type(last Type) Type {
	if ops[op].result == likeLast {
		return last
	}
	return ops[op].result
}

// IsPlain reports whether [Apply] computes op.
func (op Op) IsPlain() bool { return FAdd <= op && op <= Within }

// IsDraw reports whether op is one of the draws.
func (op Op) IsDraw() bool { return DrawBits <= op && op <= DrawExponential }

// IsAccess reports whether op touches the sample's memory.
func (op Op) IsAccess() bool { return Load <= op && op <= Reserve }

// IsAlias reports whether op's result has the bits of its first argument.
func (op Op) IsAlias() bool { return FloatBits <= op && op <= Within }

// Signature returns types of arguments that the plain operation op takes, Within aside.
func Signature(op Op) []Type {
	switch {
	case op == FMA:
		return []Type{Float, Float, Float}
	case op == Select:
		return []Type{Bool, Float, Float}
	case op == BoolBits:
		return []Type{Bool}
	case FSqrt <= op && op <= FRound, op == FloatToInt, op == FloatBits:
		return []Type{Float}
	case op <= FEq:
		return []Type{Float, Float}
	case op >= Not:
		return []Type{Int}
	default:
		return []Type{Int, Int}
	}
}
