#include "client/view/draw/blur.h"

#include <assert.h>
#include <math.h>

#include "shared/memory.h"

enum { TAPS = 2 * SC_BLUR_MARGIN + 1 };

static void weigh(double sigma, float weights[TAPS]) {
    double sum = 0;
    for (int i = 0; i < TAPS; i++) sum += weights[i] = (float)exp(-0.5 * pow((i - SC_BLUR_MARGIN) / sigma, 2));
    for (int i = 0; i < TAPS; i++) weights[i] /= (float)sum;
}

void sc_blur_alpha(sc_bitmap from, double sigma, sc_bitmap into) {
    assert(sigma > 0 && from.width == into.width + TAPS - 1 && from.height == into.height + TAPS - 1);
    float weights[TAPS];
    weigh(sigma, weights);
    /* Each row of the result is first blurred downwards, into `column_sums`, and then across. */
    float *column_sums = sc_alloc(from.width, sizeof(float));
    for (int y = 0; y < into.height; y++) {
        const uint32_t *top = from.pixels + (size_t)y * from.width;
        for (int x = 0; x < from.width; x++) column_sums[x] = 0;
        for (int i = 0; i < TAPS; i++, top += from.width)
            for (int x = 0; x < from.width; x++) column_sums[x] += weights[i] * (float)(int)(top[x] >> 24);
        for (int x = 0; x < into.width; x++) {
            float sum = 0.5f;
            for (int i = 0; i < TAPS; i++) sum += weights[i] * column_sums[x + i];
            into.pixels[(size_t)y * into.width + x] = 0x01010101 * (uint32_t)sum;
        }
    }
    free(column_sums);
}
