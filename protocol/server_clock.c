#include "protocol/server_clock.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "shared/memory.h"

#define MAX_DRIFT (SC_CLOCK_MAX_DRIFT_PPM * 1e-6)

typedef struct {
    double low, high; /* The offset, less the last estimate, lies between these. */
    double slope;     /* This is how high - low changes with the drift. */
} offset_range;

static offset_range range_at(const sc_server_clock *clock, double drift, int64_t now_us) {
    offset_range c = {-INFINITY, INFINITY, 0};
    double low_age = 0, high_age = 0;
    for (uint32_t i = 0; i < clock->span_count; i++) {
        sc_clock_bound low = clock->spans[i].low, high = clock->spans[i].high;
        double age = (double)(now_us - low.at_us);
        double value = (double)(low.offset_us - clock->estimate.offset_us) + drift * age;
        if (value > c.low) c.low = value, low_age = age;
        age = (double)(now_us - high.at_us);
        value = (double)(high.offset_us - clock->estimate.offset_us) + drift * age;
        if (value < c.high) c.high = value, high_age = age;
    }
    c.slope = high_age - low_age;
    return c;
}

/* The range's width is concave in the drift, so bisecting on its slope finds the widest. */
static void fit(sc_server_clock *clock, int64_t now_us) {
    assert(clock->span_count > 0 && clock->span_count <= SC_CLOCK_SPANS);
    double least = -MAX_DRIFT, most = MAX_DRIFT;
    for (int step = 0; step < SC_CLOCK_SEARCH_STEPS; step++) {
        double drift = (least + most) / 2;
        bool rising = range_at(clock, drift, now_us).slope > SC_CLOCK_DRIFT_DOUBT_US * drift / 100e-6;
        *(rising ? &least : &most) = drift;
    }
    clock->drift = (least + most) / 2;
    offset_range c = range_at(clock, clock->drift, now_us);
    clock->estimate = (sc_clock_bound){now_us, clock->estimate.offset_us + llround((c.low + c.high) / 2)};
}

static int64_t above_estimate(const sc_server_clock *clock, sc_clock_bound bound) {
    return bound.offset_us - sc_server_clock_offset(clock, bound.at_us);
}

/* Spans start short, while pings come fast, and grow until together they cover minutes. */
static void open_span(sc_server_clock *clock, sc_clock_bound low, sc_clock_bound high) {
    if (clock->span_count == SC_CLOCK_SPANS)
        memmove(clock->spans, clock->spans + 1, --clock->span_count * sizeof clock->spans[0]);
    clock->spans[clock->span_count].low = low;
    clock->spans[clock->span_count++].high = high;
    int64_t quarter_us = (low.at_us - clock->spans[0].low.at_us) / 4;
    clock->span_end_us = low.at_us + SC_MAX(SC_CLOCK_SHORTEST_SPAN_US, SC_MIN(quarter_us, SC_CLOCK_LONGEST_SPAN_US));
}

/* Returns whether a sample contradicts the whole history, which happens when one of the machines has slept. */
static bool jumped(const sc_server_clock *clock, sc_clock_bound low, sc_clock_bound high) {
    if (above_estimate(clock, low) <= SC_CLOCK_JUMP_US && above_estimate(clock, high) >= -SC_CLOCK_JUMP_US)
        return false;
    offset_range c = range_at(clock, clock->drift, low.at_us);
    return (double)(low.offset_us - clock->estimate.offset_us) > c.high + SC_CLOCK_JUMP_US ||
           (double)(high.offset_us - clock->estimate.offset_us) < c.low - SC_CLOCK_JUMP_US;
}

void sc_server_clock_sample(sc_server_clock *clock, int64_t sent_us, int64_t server_us, int64_t received_us) {
    assert(sent_us <= received_us);
    sc_clock_bound low = {received_us, server_us - received_us}, high = {sent_us, server_us - sent_us};
    if (!clock->samples || jumped(clock, low, high)) *clock = (sc_server_clock){.estimate = low};
    clock->samples += clock->samples < UINT32_MAX;
    if (!clock->span_count || received_us >= clock->span_end_us) {
        open_span(clock, low, high);
    } else {
        sc_clock_bound *best_low = &clock->spans[clock->span_count - 1].low;
        sc_clock_bound *best_high = &clock->spans[clock->span_count - 1].high;
        bool tighter_low = above_estimate(clock, low) > above_estimate(clock, *best_low);
        bool tighter_high = above_estimate(clock, high) < above_estimate(clock, *best_high);
        if (!tighter_low && !tighter_high) return;
        if (tighter_low) *best_low = low;
        if (tighter_high) *best_high = high;
    }
    fit(clock, received_us);
}
