/* A montemesh model as a WebAssembly module, in C or C++. docs/wasm.md has the details.
 *
 *   montemesh bindings mm
 *   clang --target=wasm32-wasi -mexec-model=reactor -O2 -Imm model.c -o model.wasm
 *   montemesh run model.wasm
 *
 * Define mm_setup and mm_sample. Any number of files may include this one. */
#ifndef MONTEMESH_WASM_H
#define MONTEMESH_WASM_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Runs once for each parameter point: it reads parameters and declares outputs. */
void mm_setup(void);
/* Computes one sample. It starts from the memory that mm_setup left, with every output at 0. */
void mm_sample(uint64_t sample);

#define MM_IMPORT(name) __attribute__((import_module("montemesh_v1"), import_name(#name)))
MM_IMPORT(output) void mm_host_output(const char *, size_t, double *, size_t);
MM_IMPORT(number) double mm_host_number(const char *, size_t, double);
MM_IMPORT(integer) int64_t mm_host_integer(const char *, size_t, int64_t);
MM_IMPORT(text) int32_t mm_host_text(const char *, size_t, char *, size_t);
MM_IMPORT(array) int32_t mm_host_array(const char *, size_t, double *, size_t);
MM_IMPORT(fail) __attribute__((noreturn)) void mm_host_fail(const char *, size_t);

/* ---- For mm_setup ---- */

/* Declares that each sample leaves count numbers at values, which must outlive mm_setup. */
static inline void mm_output(const char *name, double *values, size_t count) {
    mm_host_output(name, strlen(name), values, count);
}

static inline double mm_number(const char *name, double preset) { return mm_host_number(name, strlen(name), preset); }

static inline int64_t mm_integer(const char *name, int64_t preset) { return mm_host_integer(name, strlen(name), preset); }

/* Puts memory back only before every so many samples, which makes short samples faster. */
MM_IMPORT(share) void mm_share(uint32_t samples);

/* Fails the setup or the sample. */
static inline __attribute__((noreturn)) void mm_fail(const char *why) { mm_host_fail(why, strlen(why)); }

static inline void *mm_zeroed(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) mm_fail("out of memory");
    return memory;
}

static inline const char *mm_text(const char *name, const char *preset) {
    int32_t length = mm_host_text(name, strlen(name), NULL, 0);
    if (length < 0) return preset;
    char *text = (char *)mm_zeroed(length, 1);
    mm_host_text(name, strlen(name), text, length);
    return text;
}

/* Returns an array from --set or --data, or the column that "table.column" names. It is NULL if the job has none. */
static inline double *mm_array(const char *name, size_t *count) {
    int32_t length = mm_host_array(name, strlen(name), NULL, 0);
    *count = length < 0 ? 0 : length;
    if (length < 0) return NULL;
    double *values = (double *)mm_zeroed(length, sizeof(double));
    mm_host_array(name, strlen(name), values, length);
    return values;
}

/* ---- For mm_sample ---- */

/* Stored in an output, this skips it. Any other NaN fails the sample. */
#define MM_SKIP __builtin_nan("0x736b6970")

/* These take the next draws of the sample's stream. Uniforms lie in [0, 1). */
MM_IMPORT(uniforms) void mm_uniforms(double *values, size_t count);
MM_IMPORT(normals) void mm_normals(double *values, size_t count);
MM_IMPORT(exponentials) void mm_exponentials(double *values, size_t count);
MM_IMPORT(bits) void mm_bits(uint64_t *values, size_t count);

/* Single draws come from a reserve of each kind, which is filled in larger and larger batches. */
enum { MM_FIRST_BATCH = 16, MM_LAST_BATCH = 256 };
struct mm_reserve {
    uint32_t next, filled;
    double values[MM_LAST_BATCH];
};
__attribute__((weak)) struct mm_reserve mm_reserves[3];

static inline double mm_draw(struct mm_reserve *r, void (*fill)(double *, size_t)) {
    if (__builtin_expect(r->next == r->filled, 0)) {
        r->filled = r->filled ? r->filled << (r->filled < MM_LAST_BATCH) : (uint32_t)MM_FIRST_BATCH;
        r->next = 0;
        fill(r->values, r->filled);
    }
    return r->values[r->next++];
}

static inline double mm_uniform(void) { return mm_draw(&mm_reserves[0], mm_uniforms); }
static inline double mm_normal(void) { return mm_draw(&mm_reserves[1], mm_normals); }
static inline double mm_exponential(void) { return mm_draw(&mm_reserves[2], mm_exponentials); }

/* The C library's generators would give every sample the same numbers, so these take their place. */
__attribute__((weak)) int rand(void) { return (int)(mm_uniform() * 0x1p31); }
__attribute__((weak)) long random(void) { return rand(); }
__attribute__((weak)) long lrand48(void) { return rand(); }
__attribute__((weak)) double drand48(void) { return mm_uniform(); }
__attribute__((weak)) void srand(unsigned seed) { (void)seed; }
__attribute__((weak)) void srandom(unsigned seed) { (void)seed; }
__attribute__((weak)) void srand48(long seed) { (void)seed; }

__attribute__((weak, export_name("montemesh_setup"))) void mm_enter_setup(void) { mm_setup(); }

__attribute__((weak, export_name("montemesh_sample"))) void mm_enter_sample(uint64_t sample) {
    for (int i = 0; i < 3; i++) mm_reserves[i].next = mm_reserves[i].filled = 0;
    mm_sample(sample);
}

#ifdef __cplusplus
}
#endif
#endif
