package arm64

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/jit"
)

// By the assembly text that each stands for, with registers 1, 2 and 3.
var (
	binaryOps = map[string]Op{
		"add x": ADD, "adds x": ADDS, "sub x": SUB, "subs x": SUBS, "and x": AND, "orr x": ORR, "orn x": ORN, "eor x": EOR,
		"mul x": MUL, "smulh x": SMULH, "sdiv x": SDIV, "lsl x": LSL, "lsr x": LSR, "asr x": ASR,
		"fadd d": FADD, "fsub d": FSUB, "fmul d": FMUL, "fdiv d": FDIV,
		"fadd v.2d": VFADD, "fsub v.2d": VFSUB, "fmul v.2d": VFMUL, "fdiv v.2d": VFDIV, "fmla v.2d": VFMLA, "fmls v.2d": VFMLS,
		"fcmeq v.2d": VFCMEQ, "fcmge v.2d": VFCMGE, "fcmgt v.2d": VFCMGT, "add v.2d": VADD, "sub v.2d": VSUB,
		"cmeq v.2d": VCMEQ, "cmgt v.2d": VCMGT, "cmhi v.2d": VCMHI, "ushl v.2d": VUSHL, "zip1 v.2d": VZIP1, "zip2 v.2d": VZIP2,
		"and v.16b": VAND, "bic v.16b": VBIC, "orr v.16b": VORR, "eor v.16b": VEOR,
		"bsl v.16b": VBSL, "bit v.16b": VBIT, "bif v.16b": VBIF, "uzp1 v.4s": VUZP14S, "uzp1 v.8h": VUZP18H,
	}
	unaryOps = map[string]Op{
		"fsqrt d": FSQRT, "fneg d": FNEG, "fabs d": FABS, "frintn d": FRINTN, "frintp d": FRINTP, "frintm d": FRINTM, "frintz d": FRINTZ,
		"fsqrt v.2d": VFSQRT, "fneg v.2d": VFNEG, "fabs v.2d": VFABS, "neg v.2d": VNEG,
		"frintn v.2d": VFRINTN, "frintp v.2d": VFRINTP, "frintm v.2d": VFRINTM, "frintz v.2d": VFRINTZ,
		"not v.16b": VNOT, "aese v.16b": AESE, "aesmc v.16b": AESMC,
	}
	otherBinaryOps = map[string]Op{
		"umull x1, w2, w3": UMULL, "msub x1, x2, x3, x4": MSUB.With(4), "fmadd d1, d2, d3, d4": FMADD.With(4),
		"csel x1, x2, x3, hi": CSEL.If(jit.Above), "csel x1, x2, x3, lo": CSEL.If(jit.Below),
		"csinv x1, x2, x3, vs": CSINV.If(jit.Overflow), "fcsel d1, d2, d3, le": FCSEL.If(jit.Greater.Not()),
		"umull v1.2d, v2.2s, v3.2s": VUMULL, "ldr q1, [x2, x3]": LDRQ,
	}
	otherUnaryOps = map[string]Op{
		"scvtf d1, x2": SCVTF, "fcvtzs x1, d2": FCVTZS, "fmov x1, d2": FMOVToInt, "fmov d1, x2": FMOVFromInt,
		"xtn v1.2s, v2.2d": VXTN, "addv h1, v2.8h": VADDV8H, "ld1 {v1.d}[1], [x2]": LD1High, "st1 {v1.d}[1], [x2]": ST1High,
		"shl v1.2d, v2.2d, 63": VSHL(63), "ushr v1.2d, v2.2d, 12": VUSHR(12), "ubfiz x1, x2, 3, 10": UBFIZ(3, 10),
		"lsl x1, x2, 0": LSL.By(0), "lsl x1, x2, 5": LSL.By(5), "lsr x1, x2, 63": LSR.By(63), "asr x1, x2, 7": ASR.By(7),
	}
	sequences = map[string]func(a *Assembler){
		"fcmp d2, d3; ret":                      func(a *Assembler) { a.Emit(FCMP, 0, 2, 3); a.Return() },
		"mov x1, x2":                            func(a *Assembler) { a.Move(jit.Int, jit.R(1), jit.R(2)) },
		"mov v1.16b, v2.16b":                    func(a *Assembler) { a.Move(jit.Float, jit.R(1), jit.R(2)) },
		"ldr q1, [x2, 65520]":                   func(a *Assembler) { a.Move(jit.Vector, jit.R(1), jit.Mem(2, 65520)) },
		"add x16, x2, 65536; str q1, [x16, 0]":  func(a *Assembler) { a.Move(jit.Vector, jit.Mem(2, 65536), jit.R(1)) },
		"add x16, x2, 8; ldr q1, [x16]":         func(a *Assembler) { a.Move(jit.Vector, jit.R(1), jit.Mem(2, 8)) },
		"ldr d1, [x2, x3, lsl 3]":               func(a *Assembler) { a.Move(jit.Float, jit.R(1), jit.Word(2, 3, 0)) },
		"add x16, x2, x3, lsl 3; ldr q1, [x16]": func(a *Assembler) { a.Move(jit.Vector, jit.R(1), jit.Word(2, 3, 0)) },
		"mov x1, -3":                            func(a *Assembler) { a.Set(1, 1<<64-3) },
		"str b1, [x2, 4095]":                    func(a *Assembler) { a.StoreByte(jit.Mem(2, 4095), 1) },
		"movz x16, 0; movk x16, 512, lsl 16; add x16, x2, x16; ldr x1, [x16, 24]": func(a *Assembler) {
			a.Move(jit.Int, jit.R(1), jit.Mem(2, 1<<25+24))
		},
		"ldr x17, [x1, 8]; add x16, x2, x3, lsl 3; str x17, [x16, 16]": func(a *Assembler) {
			a.Move(jit.Float, jit.Word(2, 3, 16), jit.Mem(1, 8))
		},
		"movz x1, 5; movk x1, 0x8000, lsl 48":  func(a *Assembler) { a.Set(1, 1<<63+5) },
		"sub x1, x2, 1; add x1, x2, x3, lsl 3": func(a *Assembler) { a.AddConstant(1, 2, -1); a.AddWords(1, 2, 3) },
		"cmn x1, 7; movz x16, 4097; subs x1, x1, x16": func(a *Assembler) {
			a.CompareConstant(jit.R(1), -7)
			a.CountDown(1, 4097)
		},
		"ldr x1, [x2]; ldr x17, [x3]; and x1, x1, x17": func(a *Assembler) { a.And(1, jit.Mem(2, 0), jit.Mem(3, 0)) },
		"b.ge .-4096; b .+0x4000000": func(a *Assembler) {
			a.Aim(a.Jump(jit.GreaterEqual), a.Here()-4-4096)
			a.Aim(a.Jump(jit.Always), a.Here()-4+1<<26)
		},
		"b.ne .+8; b .-0x200000": func(a *Assembler) {
			a.LongJumps = true
			a.Aim(a.Jump(jit.Equal), a.Here()-4-1<<21)
		},
	}
)

// withRegisters turns "add v.2d" into "add v1.2d, v2.2d" and so on.
func withRegisters(pattern, numbers string) string {
	name, register, _ := strings.Cut(pattern, " ")
	var operands []string
	for _, number := range numbers {
		operands = append(operands, register[:1]+string(number)+register[1:])
	}
	return name + " " + strings.Join(operands, ", ")
}

func TestEncodingsAreThoseOfTheGNUAssembler(t *testing.T) {
	if _, err := exec.LookPath("aarch64-linux-gnu-as"); err != nil {
		t.Skip("needs binutils-aarch64-linux-gnu")
	}
	var lines []string
	var codes [][]byte
	add := func(text string, emit func(*Assembler)) {
		var a Assembler
		emit(&a)
		lines, codes = append(lines, text), append(codes, a.Code)
	}
	for text, op := range binaryOps {
		add(withRegisters(text, "123"), func(a *Assembler) { a.Emit(op, 1, 2, 3) })
	}
	for text, op := range unaryOps {
		add(withRegisters(text, "12"), func(a *Assembler) { a.Emit(op, 1, 2, 0) })
	}
	for text, op := range otherBinaryOps {
		add(text, func(a *Assembler) { a.Emit(op, 1, 2, 3) })
	}
	for text, op := range otherUnaryOps {
		add(text, func(a *Assembler) { a.Emit(op, 1, 2, 0) })
	}
	for text, emit := range sequences {
		add(text, emit)
	}

	want := assemble(t, strings.Join(lines, "\n")+"\n")
	for i, code := range codes {
		size := min(4*(1+strings.Count(lines[i], ";")), len(want))
		if !bytes.Equal(code, want[:size]) {
			t.Errorf("%s: got %x, want %x", lines[i], code, want[:size])
		}
		want = want[size:]
	}
}

func assemble(t *testing.T, source string) []byte {
	t.Helper()
	object := filepath.Join(t.TempDir(), "code")
	as := exec.CommandContext(t.Context(), "aarch64-linux-gnu-as", "-march=armv8-a+aes", "-o", object)
	as.Stdin = strings.NewReader(source)
	for _, command := range []*exec.Cmd{as, exec.CommandContext(t.Context(), "aarch64-linux-gnu-objcopy", "-O", "binary", object)} {
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	code, err := os.ReadFile(object)
	if err != nil {
		t.Fatal(err)
	}
	return code
}
