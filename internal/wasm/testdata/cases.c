/* One module for many tests: the parameter "case" chooses what a sample does. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <wasm_simd128.h>

#include "montemesh_wasm.h"

static const char *which;
static double out[3], zero, *table;
static size_t rows;
static int calls;
static volatile int sink;

static int is(const char *name) { return !strcmp(which, name); }

static double high_word(double x) {
    uint64_t bits;
    memcpy(&bits, &x, 8);
    return bits >> 32;
}

__attribute__((noinline)) static int deep(int n) { return n ? (sink = deep(n - 1)) + 1 : 0; }

__attribute__((noinline)) static int wide(int n) { return n ? wide(n - 1) * wide(n - 1) : sink; }

void mm_setup(void) {
    which = mm_text("case", "");
    zero = mm_number("zero", 0);
    table = mm_array("table.x", &rows);
    mm_share(mm_integer("share", 1));
    mm_output("out", out, 3);
    while (is("setup loops")) sink++;
}

void mm_sample(uint64_t sample) {
    if (is("draws")) {
        mm_uniforms(out, 1);
        mm_normals(out + 1, 1);
        mm_exponentials(out + 2, 1);
    } else if (is("state")) {
        out[0] = ++calls;
        out[1] = clock_gettime(CLOCK_REALTIME, &(struct timespec){0}) + time(NULL) + (uintptr_t)calloc(sample % 3, 1 << 20);
        out[2] = rand();
        if (sample == 13) mm_fail("unlucky");
    } else if (is("nan")) {
        volatile float narrow = (float)zero / (float)zero;
        volatile v128_t pair = wasm_f64x2_sqrt(wasm_f64x2_splat(zero - 1));
        out[0] = high_word(zero / zero);
        out[1] = signbit(narrow) != 0;
        out[2] = (uint32_t)wasm_i32x4_extract_lane(pair, 3);
    } else if (is("payload")) {
        volatile union { int64_t i; double d; } from = {.i = -5}, to;
        to.d = from.d;
        out[0] = to.i;
        out[1] = MM_SKIP;
    } else if (is("outside")) {
        out[0] = fopen("/etc/passwd", "r") || getenv("PATH");
        out[1] = printf("hello\n");
        uint16_t noise;
        out[2] = getentropy(&noise, 2) + noise;
    } else if (is("table")) {
        out[0] = rows, out[1] = table[rows - 1];
    } else if (is("returns nan")) {
        out[2] = zero / zero;
    } else if (is("asserts")) {
        assert(sample < 2);
    } else if (is("strays")) {
        sink = *(volatile int *)0xfffffff0;
    } else if (is("recurses")) {
        out[0] = deep(sample ? -1 : 10000);
    } else if (is("branches")) {
        out[0] = wide(100);
    } else if (is("grows")) {
        for (;;) __builtin_wasm_memory_grow(0, 9000);
    }
    while (is("loops") && sample == 2) sink++;
}
