#include "protocol/encoder/fixes.h"

#include "protocol/encoder/passes.h"

/* Lists a word's members eight at a time without testing for the end, since the processor cannot predict how many
 * there are. What is written past the last member is not counted. */
SC_IN_PASS uint32_t list_word(uint64_t word, uint32_t first, uint32_t *entries) {
    enum { AT_ONCE = 8 };
    uint32_t count = (uint32_t)__builtin_popcountll(word);
    for (; word; entries += AT_ONCE) {
#pragma GCC unroll 8
        for (size_t i = 0; i < AT_ONCE; i++, word &= word - 1)
            entries[i] = first + (uint32_t)__builtin_ctzll(word | UINT64_C(1) << 63);
    }
    return count;
}

SC_IN_PASS void gather(sc_fixes *fixes, const sc_predictors *predictors) {
    const uint32_t *truths = predictors->columns[SC_COLUMN_TRUTH], *ps = predictors->columns[SC_COLUMN_P];
    const uint32_t *tolerances = predictors->columns[SC_COLUMN_TOLERANCE],
                   *timings = predictors->columns[SC_COLUMN_TIMING];
    memset(fixes->entries + fixes->count, 0, SC_PASS_LANES * sizeof *fixes->entries);
    for (size_t i = 0, count = sc_pass_padded(fixes->count); i < count; i++) {
        uint32_t entry = fixes->entries[i];
        fixes->errors[i] = truths[entry] - ps[entry];
        fixes->tolerances[i] = tolerances[entry];
        fixes->timings[i] = timings[entry];
    }
}

/* This must do just what sc_predictor_fix does. It starts from the error and not from `u`, and narrows straight to 32
 * bits (no weight is above 1), because many vector units can neither shift each lane by its own count nor convert to 64
 * bits. An entry that gets no fix goes through as one of size 0, whatever its n. */
SC_IN_PASS void compute_fixes(sc_fixes *fixes, uint32_t ticks_to_stop) {
    for (size_t i = 0, count = sc_pass_padded(fixes->count); i < count; i++) {
        uint32_t sign = -(fixes->errors[i] >> 31), distance = (fixes->errors[i] ^ sign) - sign;
        uint32_t tolerance = fixes->tolerances[i], step = tolerance / 2, timing = fixes->timings[i];
        uint32_t wanted = -(uint32_t)((timing >> SC_TIMING_SAME < ticks_to_stop) & (distance > tolerance) &
                                      (distance < SC_LARGEST_FIX));
        uint32_t size = (distance + step / 2) & -step & wanted, e = (size ^ sign) - sign;
        int32_t n = (int32_t)(timing & 63), m = (int32_t)(timing >> SC_TIMING_M & 63);
        int32_t smooth = -((size < 4 * step) | (n <= 2)) & (int32_t)wanted, curved = smooth & -(m != 0);
        double error = (int32_t)e, divisor = (1 + ((n - 1) & smooth)) * (1 + ((n + m - 1) & curved));
        fixes->sizes[i] = size;
        fixes->ps[i] = e;
        fixes->vs[i] = (uint32_t)(int32_t)(error * (1 + ((2 * n + m - 2) & curved)) / divisor);
        fixes->as[i] = (uint32_t)(int32_t)(error * (2 & curved) / divisor);
        fixes->timings[i] =
            (timing & ~((1u << SC_TIMING_SHIFT) - 1)) | (uint32_t)(n & smooth) << SC_TIMING_M | SC_TIMING_MOVING;
    }
}

SC_PASS size_t plan_fixes(sc_fixes *restrict fixes, const sc_predictors *predictors, uint32_t ticks_to_stop,
                          size_t word) {
    uint32_t count = 0;
    for (size_t words = sc_bits_words(predictors->count); word < words && count < SC_FIX_BATCH; word++)
        count += list_word(predictors->attention[word], (uint32_t)word * 64, fixes->entries + count);
    fixes->count = count;
    gather(fixes, predictors);
    compute_fixes(fixes, ticks_to_stop);
    return word;
}

size_t sc_fixes_plan(sc_fixes *fixes, const sc_predictors *predictors, sc_channel channel, size_t word) {
    return plan_fixes(fixes, predictors, sc_ticks_to_stop(channel), word);
}
