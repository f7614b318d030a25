/* Actions one after another and side by side: sequence, spawn, and the delay that spaces them. */
#include "server/engine/actions/builder.h"
#include "server/engine/actions/plan.h"

enum { SEQUENCE, SPAWN, DELAY }; /* These index sc_composite_kinds. */

/* ---- sequence */

typedef struct {
    uint32_t child;   /* This is the current child, counted in parts from the sequence. */
    uint32_t started; /* This is the furthest child that has started. The first seek starts the first. */
} cursor;

static double beginning(const sc_play *play, const sc_part *child) {
    return child->previous ? play->words[child->begins].number : 0;
}

static bool close_sequence(sc_builder *builder, sc_error *err) {
    (void)err;
    double sum = 0;
    SC_EACH_PART(child, sc_builder_part(builder)) sum += *sc_builder_duration(builder, child);
    builder->durations.items[builder->open] = sum;
    return true;
}

static bool reverse_sequence(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err) {
    const sc_part *last = part + 1;
    SC_EACH_PART(child, part) last = child;
    for (const sc_part *child = last;; child -= child->previous) {
        if (!sc_builder_reverse(builder, source, child, err)) return false;
        if (!child->previous) return true;
    }
}

static void start_sequence(sc_play *play, const sc_part *part) {
    *(cursor *)sc_play_state(play, part) = (cursor){.child = 1};
}

/* The calls that directly follow remove_self still fire. How sequences are nested makes no difference to that. */
static void fire_trailing_calls(sc_play *play, const sc_part *next, const sc_part *end) {
    for (; play->just_removed && next < end; next++) {
        if (sc_part_is_call(next))
            sc_play_call(play, next, false, 1);
        else if (next->kind != &sc_composite_kinds[SEQUENCE])
            play->just_removed = false;
    }
}

/* Seeks one child. Returns false if that stopped the run. */
static bool seek_in_sequence(sc_play *play, const sc_part *part, const sc_part *child, double time) {
    sc_part_seek(play, child, time);
    if (!sc_play_stopped(play)) return true;
    fire_trailing_calls(play, child + child->size, part + part->size);
    return false;
}

static bool rewind_sequence(sc_play *play, const sc_part *part, double time) {
    cursor *at = sc_play_state(play, part);
    while (at->child > 1 && !sc_reached(time, beginning(play, part + at->child))) {
        const sc_part *child = part + at->child;
        if (!seek_in_sequence(play, part, child, 0)) return false;
        sc_part_finish(play, child);
        at->child -= child->previous;
    }
    return true;
}

static void seek_sequence(sc_play *play, const sc_part *part, double time) {
    cursor *at = sc_play_state(play, part);
    double whole = sc_play_duration(play, part), forward = time > 0 ? time : 0;
    if ((part->flags & SC_PART_REWOUND) && !rewind_sequence(play, part, forward)) return;
    for (;;) {
        const sc_part *child = part + at->child;
        double origin = beginning(play, child), duration = sc_play_duration(play, child);
        if (at->child > at->started) {
            at->started = at->child;
            sc_part_start(play, child);
        }
        bool last = at->child + child->size == part->size;
        if (last || (time < whole && !sc_reached(forward, origin + duration))) {
            double local = time >= whole ? duration + (time - whole) : sc_settle(time, origin, duration);
            seek_in_sequence(play, part, child, local < 0 && at->child > 1 ? 0 : local);
            return;
        }
        if (!seek_in_sequence(play, part, child, duration)) return;
        sc_part_finish(play, child);
        at->child += child->size;
    }
}

static void finish_sequence(sc_play *play, const sc_part *part) {
    const cursor *at = sc_play_state(play, part);
    if (at->child <= at->started) sc_part_finish(play, part + at->child);
}

static const sc_part *current_of_sequence(const sc_play *play, const sc_part *part, double *origin) {
    const cursor *at = sc_play_state(play, part);
    *origin += beginning(play, part + at->child);
    return part + at->child;
}

/* ---- spawn. Its option is set if its children differ in length, and its state is then the time of the last seek. */

static void seek_even_spawn(sc_play *play, const sc_part *part, double time) {
    SC_EACH_PART(child, part) {
        sc_part_seek(play, child, time);
        if (sc_play_stopped(play)) break;
    }
    play->just_removed = false;
}

static void seek_uneven_spawn(sc_play *play, const sc_part *part, double time) {
    double *last_time = sc_play_state(play, part);
    double whole = sc_play_duration(play, part), forward = time > 0 ? time : 0, before = *last_time;
    *last_time = forward;
    SC_EACH_PART(child, part) {
        double duration = sc_play_duration(play, child);
        if (sc_reached(duration, whole)) {
            sc_part_seek(play, child, time >= whole ? duration + (time - whole) : SC_MIN(time, duration));
        } else if (!sc_reached(forward, duration)) {
            sc_part_seek(play, child, time);
        } else if (!sc_reached(before, duration)) {
            sc_part_seek(play, child, duration);
            if (!sc_play_stopped(play)) sc_part_finish(play, child);
            sc_play_forget_current(play); /* The last child that is still going can then be stepped by itself. */
        }
        if (sc_play_stopped(play)) break;
    }
    play->just_removed = false;
}

static bool close_spawn(sc_builder *builder, sc_error *err) {
    (void)err;
    sc_part *part = sc_builder_part(builder);
    double shortest = INFINITY, longest = 0;
    SC_EACH_PART(child, part) {
        shortest = fmin(shortest, *sc_builder_duration(builder, child));
        longest = fmax(longest, *sc_builder_duration(builder, child));
    }
    *sc_builder_duration(builder, part) = longest;
    part->option = shortest != longest;
    part->state_size = part->option;
    part->seek = part->option ? seek_uneven_spawn : seek_even_spawn;
    return true;
}

static bool add_delayed_reverse(sc_builder *builder, const sc_action *source, const sc_part *child, double delay,
                                sc_error *err) {
    uint32_t outside_sequence, outside_delay;
    if (!sc_builder_open(builder, &sc_composite_kinds[SEQUENCE], &outside_sequence, err) ||
        !sc_builder_open(builder, &sc_composite_kinds[DELAY], &outside_delay, err))
        return false;
    builder->durations.items[builder->open] = delay;
    return sc_builder_close(builder, outside_delay, err) && sc_builder_reverse(builder, source, child, err) &&
           sc_builder_close(builder, outside_sequence, err);
}

static bool reverse_spawn(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err) {
    double whole = source->words[part->duration].number;
    SC_EACH_PART(child, part) {
        double duration = source->words[child->duration].number;
        bool added = sc_reached(duration, whole) ? sc_builder_reverse(builder, source, child, err)
                                                 : add_delayed_reverse(builder, source, child, whole - duration, err);
        if (!added) return false;
    }
    return true;
}

static void start_spawn(sc_play *play, const sc_part *part) {
    if (part->option) *(double *)sc_play_state(play, part) = -1;
    SC_EACH_PART(child, part) sc_part_start(play, child);
}

static void finish_spawn(sc_play *play, const sc_part *part) {
    SC_EACH_PART(child, part) sc_part_finish(play, child);
}

static const sc_part *current_of_spawn(const sc_play *play, const sc_part *part, double *origin) {
    (void)origin;
    if (!part->option) return part;
    double time = *(const double *)sc_play_state(play, part);
    const sc_part *going = NULL;
    SC_EACH_PART(child, part) {
        if (sc_reached(time, sc_play_duration(play, child))) continue;
        if (going) return part;
        going = child;
    }
    return going;
}

static bool plan_spawn(sc_plan *plan, const sc_part *part) {
    if (part->option) return false;
    SC_EACH_PART(child, part) {
        if (!sc_plan_part(plan, child)) return false;
    }
    return true;
}

/* ---- delay */

static bool plan_delay(sc_plan *plan, const sc_part *part) {
    (void)plan, (void)part;
    return true;
}

static void seek_delay(sc_play *play, const sc_part *part, double time) { (void)play, (void)part, (void)time; }

const sc_action_kind sc_composite_kinds[] = {
    [SEQUENCE] = {.name = "sequence",
                  .parameters = {SC_CHILD},
                  .variadic = true,
                  .sequential = true,
                  .state_size = sizeof(cursor) / sizeof(sc_word),
                  .close = close_sequence,
                  .reverse = reverse_sequence,
                  .start = start_sequence,
                  .seek = seek_sequence,
                  .finish = finish_sequence,
                  .current = current_of_sequence},
    [SPAWN] = {.name = "spawn",
               .parameters = {SC_CHILD},
               .variadic = true,
               .close = close_spawn,
               .reverse = reverse_spawn,
               .start = start_spawn,
               .finish = finish_spawn,
               .current = current_of_spawn,
               .plan = plan_spawn},
    [DELAY] = {.name = "delay",
               .parameters = {SC_DURATION},
               .reverse = sc_reverse_unchanged,
               .seek = seek_delay,
               .plan = plan_delay},
    {0},
};
