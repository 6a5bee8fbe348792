/* Makes a C function a montemesh worker. Compile montemesh.c with your program:
 *
 *     static void sample(mm_sample *s, double *out) { out[0] = mm_param(s, "sigma") * mm_normal(s); }
 *     int main(void) { return mm_serve("x", "sigma=1", sample); }
 *
 * The draws are those that a compiled Python model gets, on every CPU. */
#ifndef MONTEMESH_H
#define MONTEMESH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mm_sample mm_sample;

/* Calls sample for each sample that the node asks for, and returns main's status. Outputs has the names
 * of what it must store in out, like "price,delta". Params has defaults, like "strike=100 vol=0.2". */
int mm_serve(const char *outputs, const char *params, void (*sample)(mm_sample *s, double *out));

uint64_t mm_index(const mm_sample *s); /* the sample's number */
double mm_param(const mm_sample *s, const char *name);

uint64_t mm_bits(mm_sample *s);
double mm_uniform(mm_sample *s); /* from 0 up to 1 */
double mm_normal(mm_sample *s);
double mm_exponential(mm_sample *s);

/* Once sample returns, these count it as skipped, or fail the job. */
void mm_skip(mm_sample *s);
void mm_fail(mm_sample *s, const char *message);

/* A long sample can move to another machine. Keep all that it needs, with no pointers, in one block
 * of memory. Call mm_unpack once that is set up: it returns 1 if it has put an earlier state there.
 * Call mm_pack wherever the state is whole: it is cheap unless the node has asked for a copy. */
int mm_unpack(mm_sample *s, void *state, size_t size);
void mm_pack(mm_sample *s, const void *state, size_t size);

#ifdef __cplusplus
}
#endif

#endif
