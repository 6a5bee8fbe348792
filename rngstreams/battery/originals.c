/* Times the generators' originals, one call for each float, as BenchmarkGenerator times ours.
 *
 *     cc -O2 originals.c rlecuyer.so -lsprng -lgmp -lR
 *
 * Debian has libsprng2-dev and librandom123-dev. The R package rlecuyer wraps RngStreams. */
#include <Random123/philox.h>
#include <sprng/interface.h>
#include <stdio.h>
#include <time.h>

void *RngStream_CreateStream(const char *name);
double RngStream_RandU01(void *stream);

struct philox {
    uint64_t counter;
    philox4x64_ctr_t block;
    philox4x64_key_t key;
    int used;
};

/* Random123 has only blocks. This makes NumPy's stream of them. */
static double philox_float(void *stream) {
    struct philox *s = stream;
    if (s->used == 4) {
        s->block = philox4x64((philox4x64_ctr_t){{++s->counter}}, s->key);
        s->used = 0;
    }
    return (s->block.v[s->used++] >> 11) * 0x1p-53;
}

static void measure(const char *name, double (*volatile draw)(void *), void *stream) {
    const long draws = 20000000;
    clock_t start = clock();
    for (long i = 0; i < draws; i++) draw(stream);
    printf("%-12s %.2f ns\n", name, 1e9 * (clock() - start) / CLOCKS_PER_SEC / draws);
}

/* Random123 is meant to be inlined, so this is the fair match for FillFloat64. */
static void measure_philox_loop(struct philox *volatile s) {
    static volatile double floats[1024];
    const uint64_t blocks = 5000000;
    const philox4x64_key_t key = s->key;
    philox4x64_ctr_t counter = s->block;
    clock_t start = clock();
    for (counter.v[0] = 0; counter.v[0] < blocks; counter.v[0]++) {
        philox4x64_ctr_t block = philox4x64(counter, key);
        for (int i = 0; i < 4; i++) floats[counter.v[0] % 256 * 4 + i] = (int64_t)(block.v[i] >> 11) * 0x1p-53;
    }
    printf("philox, loop %.2f ns\n", 1e9 * (clock() - start) / CLOCKS_PER_SEC / blocks / 4);
}

int main(void) {
    const char *families[] = {"sprng-lfg", "sprng-lcg", "sprng-lcg64", "sprng-cmrg", "sprng-mlfg", "sprng-pmlcg"};
    struct philox philox = {.key = {{7}}, .used = 4};
    measure("philox", philox_float, &philox);
    measure_philox_loop(&philox);
    measure("mrg32k3a", RngStream_RandU01, RngStream_CreateStream(""));
    for (int family = 0; family < 6; family++)
        measure(families[family], (double (*)(void *))get_rn_dbl, init_rng(family, 0, 1, 7, 0));
}
