/* How far a random walk gets. A sample can move to another machine in mid-walk.
 *
 *     montemesh run walk.c --samples 1e5 --set steps=100,400
 */
#include <math.h>

#include "montemesh.h"

static void sample(mm_sample *s, double *out) {
    struct { double step, at, farthest; } walk = {0, 0, 0};
    double steps = mm_param(s, "steps");
    mm_unpack(s, &walk, sizeof walk);
    while (walk.step < steps) {
        walk.at += mm_normal(s);
        if (fabs(walk.at) > walk.farthest) walk.farthest = fabs(walk.at);
        if ((long)++walk.step % 65536 == 0) mm_pack(s, &walk, sizeof walk);
    }
    out[0] = walk.at * walk.at;
    out[1] = walk.farthest;
}

int main(void) { return mm_serve("squared,farthest", "steps=100", sample); }
