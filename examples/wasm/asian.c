/* An Asian call, as in ../asian.py.
 *
 *   montemesh bindings mm
 *   clang --target=wasm32-wasi -mexec-model=reactor -O2 -Imm examples/wasm/asian.c -o asian.wasm
 *   montemesh run asian.wasm --set strike=90,100 */
#include <math.h>

#include "montemesh_wasm.h"

static double strike, vol, value, *shocks;
static int steps;

void mm_setup(void) {
    strike = mm_number("strike", 100);
    vol = mm_number("vol", 0.2);
    steps = mm_integer("steps", 64);
    if (steps < 1) mm_fail("steps must be at least 1");
    shocks = mm_zeroed(steps, sizeof *shocks);
    mm_output("value", &value, 1);
    mm_share(256);
}

void mm_sample(uint64_t sample) {
    double dt = 1.0 / steps, drift = (0.05 - vol * vol / 2) * dt, spread = vol * sqrt(dt);
    double spot = 100, total = 0;
    mm_normals(shocks, steps);
    for (int i = 0; i < steps; i++) {
        spot *= exp(drift + spread * shocks[i]);
        total += spot;
    }
    value = exp(-0.05) * fmax(total / steps - strike, 0);
}
