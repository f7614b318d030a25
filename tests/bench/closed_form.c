#include <math.h>

#include "tests/bench/bench.h"

static double draw(uint64_t *state) {
    *state = *state * 48271 % 2147483647;
    return (double)*state / 2147483647;
}

bench_swarm bench_swarm_create(size_t count) {
    bench_swarm swarm = {count, sc_alloc(count, sizeof *swarm.in), sc_alloc(count, sizeof *swarm.out)};
    uint64_t state = 1;
    for (size_t i = 0; i < count; i++) {
        bench_swarm_input *in = &swarm.in[i];
        in->x0 = 1920 * draw(&state);
        in->y0 = 1080 * draw(&state);
        in->d = 1 + 3 * draw(&state);
        double *offsets[] = {&in->dx, &in->dy, &in->ax, &in->ay, &in->bx, &in->by};
        for (size_t k = 0; k < SC_COUNT(offsets); k++) *offsets[k] = 600 * draw(&state) - 300;
        swarm.out[i] = (bench_swarm_pose){in->x0, in->y0, 0, 1, 255};
    }
    return swarm;
}

void bench_swarm_finish(bench_swarm *swarm) {
    free(swarm->in);
    free(swarm->out);
}

void bench_swarm_step(bench_swarm *swarm, int tick) {
    const bench_swarm_input *restrict in = swarm->in;
    bench_swarm_pose *restrict out = swarm->out;
    for (size_t i = 0, count = swarm->count; i < count; i++) {
        double s = tick / 60.0 / in[i].d, lap = floor(s), p = (long)lap % 2 ? 1 - (s - lap) : s - lap;
        if (i % 4 == 1) p = 0.5 - 0.5 * cos(M_PI * p);
        double x = in[i].dx * p, y = in[i].dy * p, q = 1 - p, f = 2 * p - floor(2 * p);
        if (i % 4 == 2) {
            x = 3 * q * q * p * in[i].ax + 3 * q * p * p * in[i].bx + p * p * x;
            y = 3 * q * q * p * in[i].ay + 3 * q * p * p * in[i].by + p * p * y;
            out[i].rotation = 360 * s;
        } else if (i % 4 == 3) {
            y += 320 * f * (1 - f);
            out[i].scale = 1 + 0.5 * p;
            out[i].opacity = 255 - 191 * p;
        }
        out[i].x = in[i].x0 + x;
        out[i].y = in[i].y0 + y;
    }
}
