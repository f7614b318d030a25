/* The actions that move a node. They stack: each adds its own curve to wherever the others have put the node. */
#include "server/engine/actions/builder.h"
#include "server/engine/actions/plan.h"

enum { BY, TO };                     /* A part's option is one of these. */
enum { BY_STATE = 2, TO_STATE = 4 }; /* These count the words of an sc_motion_state. */
#define ROUNDING_ERROR 1e-9

static sc_pair position(const sc_play *play) { return (sc_pair){sc_play_get(play, SC_X), sc_play_get(play, SC_Y)}; }

static void start(sc_play *play, const sc_part *part) {
    sc_motion_state *motion = sc_play_state(play, part);
    motion->shown = (sc_pair){0, 0};
    if (part->option == TO) motion->start = position(play);
}

/* Returns the point that the part's points are measured from. */
static sc_pair origin(const sc_play *play, const sc_part *part) {
    return part->option == TO ? ((const sc_motion_state *)sc_play_state(play, part))->start : (sc_pair){0, 0};
}

static void show(const sc_play *play, const sc_part *part, sc_pair offset, double progress, const sc_word *target) {
    sc_pair to =
        sc_motion_move(sc_play_state(play, part), position(play), progress == 1 ? offset : sc_motion_round(offset));
    for (int axis = 0; axis < 2; axis++) {
        /* start + (target - start) is not always the target. */
        bool arrived = part->option == TO && progress == 1 && fabs(to[axis] - target[axis].number) < ROUNDING_ERROR;
        sc_play_set(play, SC_X + axis, arrived ? target[axis].number : to[axis]);
    }
}

static void seek_move(sc_play *play, const sc_part *part, double time) {
    const sc_word *words = sc_play_words(play, part);
    double p = sc_play_progress(play, part, time);
    show(play, part, sc_curve_line(words, origin(play, part), p), p, words);
}

static void seek_jump(sc_play *play, const sc_part *part, double time) {
    const sc_word *words = sc_play_words(play, part);
    double p = sc_play_progress(play, part, time);
    show(play, part, sc_curve_jump(words, origin(play, part), p), p, words);
}

static void seek_bezier(sc_play *play, const sc_part *part, double time) {
    const sc_word *words = sc_play_words(play, part);
    double p = sc_play_progress(play, part, time);
    show(play, part, sc_curve_bezier(words, origin(play, part), p), p, words + 4);
}

#define PLAN(name, CURVE)                                                                                              \
    static bool name(sc_plan *plan, const sc_part *part) {                                                             \
        return sc_plan_curve(plan, part, CURVE, part->option == TO);                                                   \
    }
PLAN(plan_move, SC_CURVE_LINE)
PLAN(plan_jump, SC_CURVE_JUMP)
PLAN(plan_bezier, SC_CURVE_BEZIER)
PLAN(plan_spline, SC_CURVE_SPLINE)

static bool reverse_jump(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err) {
    (void)source, (void)part, (void)err;
    sc_builder_words(builder)[0].number *= -1;
    sc_builder_words(builder)[1].number *= -1;
    return true;
}

static bool reverse_bezier(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err) {
    (void)err;
    const sc_word *old = source->words + part->words;
    sc_word *words = sc_builder_words(builder);
    for (size_t axis = 0; axis < 2; axis++) {
        double end = old[4 + axis].number;
        words[axis].number = old[2 + axis].number - end;
        words[2 + axis].number = old[axis].number - end;
        words[4 + axis].number = -end;
    }
    return true;
}

/* ---- Splines: the words are the points, then the tension if the kind has one. */

static bool read_points(sc_builder *builder, const sc_value *value, sc_error *err) {
    if (value->type != SC_VALUE_LIST)
        return sc_fail(err, "expected a list of points {x, y}, got %s", sc_value_describe(value));
    if (value->count < 2 || value->count > SC_MAX_ACTION_NUMBERS / 2)
        return sc_fail(err, "expected from 2 to %d points, got %zu", SC_MAX_ACTION_NUMBERS / 2, value->count);
    for (size_t i = 0; i < value->count; i++) {
        const sc_value *pair = &value->items[i];
        if (pair->type != SC_VALUE_LIST || pair->count != 2)
            return sc_fail(err, "point %zu: expected a list of two numbers, such as {100, 50}", i + 1);
        if (!sc_read_number(builder, &pair->items[0], err) || !sc_read_number(builder, &pair->items[1], err))
            return sc_fail_within(err, "point %zu", i + 1);
    }
    return true;
}

static void seek_spline(sc_play *play, const sc_part *part, double time) {
    const sc_word *words = sc_play_words(play, part), *last_point = words + (size_t)(part->word_count / 2 - 1) * 2;
    double p = sc_clamp(sc_play_progress(play, part, time), 0, 1);
    show(play, part, sc_curve_spline(words, part->word_count, origin(play, part), p), p, last_point);
}

static bool reverse_spline(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err) {
    (void)err;
    const sc_word *old = source->words + part->words;
    sc_word *words = sc_builder_words(builder);
    size_t last = part->word_count / 2 - 1;
    for (size_t axis = 0; axis < 2; axis++) {
        double less = part->option == BY ? old[2 * last + axis].number + old[axis].number : 0;
        for (size_t i = 0; i <= last; i++) words[2 * i + axis].number = old[2 * (last - i) + axis].number - less;
    }
    return true;
}

#define MOTION(NAME, HOW, CURVE, REVERSE, ...)                                                                         \
    {                                                                                                                  \
        .name = (NAME), .parameters = {SC_DURATION, __VA_ARGS__}, .snaps = true, .option = (HOW),                      \
        .state_size = HOW##_STATE, .start = start, .seek = seek_##CURVE, .reverse = (REVERSE), .plan = plan_##CURVE    \
    }
#define PLACE SC_NUMBER(x), SC_NUMBER(y)
#define HOPS                                                                                                           \
    SC_NUMBER(height), { "jumps", sc_read_count }
#define CONTROLS SC_NUMBER(c1x), SC_NUMBER(c1y), SC_NUMBER(c2x), SC_NUMBER(c2y)

const sc_action_kind sc_motion_kinds[] = {
    MOTION("move_to", TO, move, NULL, PLACE),
    MOTION("move_by", BY, move, sc_reverse_negated, PLACE),
    MOTION("jump_to", TO, jump, NULL, PLACE, HOPS),
    MOTION("jump_by", BY, jump, reverse_jump, PLACE, HOPS),
    MOTION("bezier_to", TO, bezier, NULL, CONTROLS, PLACE),
    MOTION("bezier_by", BY, bezier, reverse_bezier, CONTROLS, PLACE),
    MOTION("cardinal_to", TO, spline, reverse_spline, {"points", read_points}, SC_NUMBER(tension)),
    MOTION("cardinal_by", BY, spline, reverse_spline, {"points", read_points}, SC_NUMBER(tension)),
    MOTION("catmull_rom_to", TO, spline, reverse_spline, {"points", read_points}),
    MOTION("catmull_rom_by", BY, spline, reverse_spline, {"points", read_points}),
    {0},
};
