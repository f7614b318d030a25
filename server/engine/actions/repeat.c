/* repeat_n and forever play their child in laps. */
#include "server/engine/actions/builder.h"
#include "server/engine/actions/play.h"
#include "shared/log.h"

enum { FREE_LAPS = 4 };

/* Returns whether this tick has time for one more lap. Without a bound, tiny laps or a huge speed would hang the
 * server. */
static bool budget_allows_lap(sc_play *play, const sc_part *lap, int64_t *budget) {
    if (play->laps < FREE_LAPS) {
        play->laps++;
        return true;
    }
    if (*budget > 0 && play->budget->counted > 0) {
        *budget -= lap->size;
        return true;
    }
    if (!play->budget->reported)
        sc_log_warning("actions repeat too often for one tick, so laps are being skipped; make the laps longer, or "
                       "lower the speed or sc.time_scale");
    play->budget->reported = true;
    return false;
}

/* ---- repeat_n. If it can be rewound, the laps' states lie one after another. */

typedef struct {
    double lap;
    double started; /* This is the furthest lap that has started. */
} counter;

/* Points the play at the current lap's state, and returns the old state for the caller to restore. */
static sc_word *enter_lap(sc_play *play, const sc_part *part, const counter *at) {
    sc_word *state = play->state;
    if (part->flags & SC_PART_REWOUND) play->state += (size_t)at->lap * part[1].state_size;
    return state;
}

static void start_lap(sc_play *play, const sc_part *part, counter *at) {
    sc_word *state = enter_lap(play, part, at);
    at->started = at->lap;
    sc_part_start(play, part + 1);
    play->state = state;
}

/* Seeks the current lap. Returns false if that stopped the run. */
static bool seek_lap(sc_play *play, const sc_part *part, const counter *at, double time) {
    sc_word *state = enter_lap(play, part, at);
    sc_part_seek(play, part + 1, time);
    play->state = state;
    play->just_removed = false;
    return !sc_play_stopped(play);
}

static void finish_repeat(sc_play *play, const sc_part *part) {
    if (sc_play_words(play, part)->number == 0) return;
    sc_word *state = enter_lap(play, part, sc_play_state(play, part));
    sc_part_finish(play, part + 1);
    play->state = state;
}

static void start_repeat(sc_play *play, const sc_part *part) {
    counter *at = sc_play_state(play, part);
    at->lap = 0;
    if (sc_play_words(play, part)->number > 0) start_lap(play, part, at);
}

static void seek_repeat(sc_play *play, const sc_part *part, double time) {
    double last = sc_play_words(play, part)->number - 1, length = sc_play_duration(play, part + 1);
    if (last < 0) return;
    counter *at = sc_play_state(play, part);
    bool rewound = part->flags & SC_PART_REWOUND, ended = sc_reached(fmax(time, 0), sc_play_duration(play, part));
    time = fmax(time, 0);
    double wanted = ended ? last : fmin(floor((time + sc_slack(time)) / length), last);
    if (!rewound) wanted = fmax(wanted, at->lap);
    while (at->lap != wanted) {
        bool forward = wanted > at->lap;
        /* Laps that can be rewound into are never skipped. The action would have been refused if they were many. */
        if (rewound) play->budget->counted -= part[1].size;
        bool played = rewound || budget_allows_lap(play, part + 1, &play->budget->counted);
        if (played && !seek_lap(play, part, at, forward ? length : 0)) return;
        finish_repeat(play, part);
        at->lap = !played ? wanted : forward ? at->lap + 1 : at->lap - 1;
        if (at->lap > at->started) start_lap(play, part, at);
    }
    seek_lap(play, part, at, ended ? length : sc_clamp(sc_settle(time, wanted * length, length), 0, length));
}

static const sc_part *current_of_repeat(const sc_play *play, const sc_part *part, double *origin) {
    if (sc_play_words(play, part)->number == 0) return NULL;
    *origin += ((const counter *)sc_play_state(play, part))->lap * sc_play_duration(play, part + 1);
    return part + 1;
}

static bool close_repeat(sc_builder *builder, sc_error *err) {
    sc_close_like_child(builder, err);
    builder->durations.items[builder->open] *= sc_builder_words(builder)->number;
    return true;
}

/* ---- forever. It is outermost, so it can take whole laps off the run's time, which then never grows coarse. */

static bool close_forever(sc_builder *builder, sc_error *err) {
    double length = builder->durations.items[builder->open + 1];
    return length >= SC_MIN_LAP_SECONDS ||
           sc_fail(err, "a lap of zero length would never end: its duration must be at least %g seconds, not %g",
                   SC_MIN_LAP_SECONDS, length);
}

/* Takes whole laps off the run's time, and returns how many. A lap that ends on a tick also clears the accumulated
 * rounding error. */
static double wrap(sc_run *run, double length) {
    double rest = run->time < 2 * length ? run->time - length : fmod(run->time, length);
    double slack = sc_slack(run->time), laps = floor((run->time - rest) / length + 0.5);
    if (rest >= length - slack) laps++;
    bool on_boundary = rest <= slack || rest >= length - slack;
    run->time = on_boundary ? 0 : rest;
    if (on_boundary) run->excess = 0;
    return laps;
}

static void seek_forever(sc_play *play, const sc_part *part, double time) {
    const sc_part *lap = part + 1;
    double length = sc_play_duration(play, lap);
    for (int64_t laps = sc_reached(time, length) ? (int64_t)wrap(play->run, length) : 0; laps > 0; laps--) {
        if (!budget_allows_lap(play, lap, &play->budget->endless)) break;
        sc_part_seek(play, lap, length);
        if (sc_play_stopped(play)) return;
        sc_part_finish(play, lap);
        sc_part_start(play, lap);
    }
    sc_part_seek(play, lap, play->run->time);
}

static const sc_part *current_of_forever(const sc_play *play, const sc_part *part, double *origin) {
    (void)play, (void)origin;
    return part + 1;
}

const sc_action_kind sc_repeat_kinds[] = {
    {.name = "repeat_n",
     .parameters = {SC_CHILD, {"times", sc_read_count}},
     .repeats = true,
     .state_size = sizeof(counter) / sizeof(sc_word),
     .close = close_repeat,
     .reverse = sc_reverse_child,
     .start = start_repeat,
     .seek = seek_repeat,
     .finish = finish_repeat,
     .current = current_of_repeat},
    {.name = "forever",
     .parameters = {SC_CHILD},
     .endless = true,
     .close = close_forever,
     .reverse = sc_reverse_child,
     .start = sc_start_child,
     .seek = seek_forever,
     .finish = sc_finish_child,
     .current = current_of_forever},
    {0},
};
