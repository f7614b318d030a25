/* The actions that overwrite a property: rotation, scale, skew, opacity and colour. */
#include "server/engine/actions/builder.h"
#include "server/engine/actions/plan.h"
#include "server/engine/color.h"

/* A part's option is the first of the neighbouring channels that it moves, one for each of its words. Its state is
 * their values at the start. */
static void start(sc_play *play, const sc_part *part) {
    double *from = sc_play_state(play, part);
    for (uint32_t i = 0; i < part->kind->state_size; i++) from[i] = sc_play_get(play, part->option + i);
}

static void seek_rotate_by(sc_play *play, const sc_part *part, double time) {
    const double *from = sc_play_state(play, part);
    sc_play_set(play, SC_ROTATION, *from + sc_play_words(play, part)->number * sc_play_progress(play, part, time));
}

static void start_rotate_to(sc_play *play, const sc_part *part) {
    double *ends = sc_play_state(play, part);
    double from = fmod(sc_play_get(play, SC_ROTATION), 360), target = sc_play_words(play, part)->number;
    double turn = target - from, whole_turns = fabs(turn) > 180 ? copysign(ceil((fabs(turn) - 180) / 360), turn) : 0;
    ends[0] = from;
    ends[1] = target - 360 * whole_turns;
}

static void seek_rotate_to(sc_play *play, const sc_part *part, double time) {
    const double *ends = sc_play_state(play, part);
    sc_play_set(play, SC_ROTATION, sc_between(ends[0], ends[1], sc_play_progress(play, part, time)));
}

/* ---- Scale: one factor serves both axes. */

static bool read_second_factor(sc_builder *builder, const sc_value *value, sc_error *err) {
    return value->type == SC_VALUE_NIL || sc_read_number(builder, value, err);
}

static void seek_pair_to(sc_play *play, const sc_part *part, double time) {
    const double *from = sc_play_state(play, part);
    const sc_word *to = sc_play_words(play, part);
    double p = sc_play_progress(play, part, time);
    sc_play_set(play, part->option, sc_between(from[0], to[0].number, p));
    sc_play_set(play, part->option + 1, sc_between(from[1], to[part->word_count - 1].number, p));
}

static void seek_scale_by(sc_play *play, const sc_part *part, double time) {
    const double *from = sc_play_state(play, part);
    const sc_word *by = sc_play_words(play, part);
    double p = sc_play_progress(play, part, time);
    sc_play_set(play, SC_SCALE_X, sc_between(from[0], from[0] * by[0].number, p));
    sc_play_set(play, SC_SCALE_Y, sc_between(from[1], from[1] * by[part->word_count - 1].number, p));
}

static bool reverse_scale(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err) {
    (void)source;
    for (sc_word *by = sc_builder_words(builder), *end = by + part->word_count; by < end; by++) {
        if (fabs(by->number) < 1 / SC_MAX_AMOUNT) return sc_fail(err, "scale_by %g has no reverse", by->number);
        by->number = 1 / by->number;
    }
    return true;
}

static void seek_skew_by(sc_play *play, const sc_part *part, double time) {
    const double *from = sc_play_state(play, part);
    const sc_word *by = sc_play_words(play, part);
    double p = sc_play_progress(play, part, time);
    sc_play_set(play, SC_SKEW_X, from[0] + by[0].number * p);
    sc_play_set(play, SC_SKEW_Y, from[1] + by[1].number * p);
}

/* ---- Opacity and colour, which are whole levels from 0 to 255. */

enum { FADES_OUT, FADES_IN }; /* These are the options of fade_out and fade_in. */

static void start_fade(sc_play *play, const sc_part *part) {
    double *ends = sc_play_state(play, part);
    ends[0] = part->option == FADES_IN ? 0 : 255;
    ends[1] = 255 - ends[0];
}

static void seek_fade(sc_play *play, const sc_part *part, double time) {
    const double *ends = sc_play_state(play, part);
    sc_play_set_level(play, SC_OPACITY, sc_between(ends[0], ends[1], sc_play_progress(play, part, time)));
}

static void seek_fade_to(sc_play *play, const sc_part *part, double time) {
    const double *from = sc_play_state(play, part);
    double p = sc_play_progress(play, part, time);
    sc_play_set_level(play, SC_OPACITY, sc_between(*from, sc_play_words(play, part)->number, p));
}

/* tint_to takes three numbers, or one colour. A colour adds a fourth word, and so moves the alpha too. */
enum { TINT_ALPHA = 3 };

static bool read_red_or_color(sc_builder *builder, const sc_value *value, sc_error *err) {
    double rgba[4];
    if (value->type != SC_VALUE_STRING && value->type != SC_VALUE_LIST) return sc_read_number(builder, value, err);
    if (!sc_color_parse(value, rgba, err)) return false;
    for (size_t i = 0; i < 4; i++) sc_builder_push_number(builder, rgba[i]);
    return true;
}

static bool read_level_unless_color(sc_builder *builder, const sc_value *value, sc_error *err) {
    if (sc_builder_part(builder)->word_count <= TINT_ALPHA) return sc_read_number(builder, value, err);
    return value->type == SC_VALUE_NIL || sc_fail(err, "nothing follows a whole colour");
}

static bool close_tint_to(sc_builder *builder, sc_error *err) {
    (void)err;
    sc_builder_part(builder)->state_size = sc_builder_part(builder)->word_count;
    return true;
}

static void start_tint_to(sc_play *play, const sc_part *part) {
    double *from = sc_play_state(play, part);
    start(play, part);
    if (part->word_count > TINT_ALPHA) from[TINT_ALPHA] = sc_play_get(play, SC_ALPHA);
}

static void seek_tint_to(sc_play *play, const sc_part *part, double time) {
    const double *from = sc_play_state(play, part);
    const sc_word *to = sc_play_words(play, part);
    double p = sc_play_progress(play, part, time);
    for (unsigned i = 0; i < 3; i++) sc_play_set_level(play, SC_RED + i, sc_between(from[i], to[i].number, p));
    if (part->word_count > TINT_ALPHA)
        sc_play_set_level(play, SC_ALPHA, sc_between(from[TINT_ALPHA], to[TINT_ALPHA].number, p));
}

static void seek_tint_by(sc_play *play, const sc_part *part, double time) {
    const double *from = sc_play_state(play, part);
    const sc_word *by = sc_play_words(play, part);
    double p = sc_play_progress(play, part, time);
    for (unsigned i = 0; i < 3; i++) sc_play_set_level(play, SC_RED + i, from[i] + by[i].number * p);
}

/* ---- Plans. */

static bool plan_ramps(sc_plan *plan, const sc_part *part, unsigned how) {
    for (uint32_t i = 0; i < part->state_size; i++) {
        uint32_t amount = plan->words + part->words + SC_MIN(i, part->word_count - 1);
        if (!sc_plan_ramp(plan, part->option + i, how, part->state + i, amount)) return false;
    }
    return true;
}

static bool plan_to(sc_plan *plan, const sc_part *part) { return plan_ramps(plan, part, SC_RAMP_TO); }
static bool plan_by(sc_plan *plan, const sc_part *part) { return plan_ramps(plan, part, SC_RAMP_BY); }
static bool plan_times(sc_plan *plan, const sc_part *part) { return plan_ramps(plan, part, SC_RAMP_TIMES); }

static bool plan_tint_to(sc_plan *plan, const sc_part *part) {
    return part->word_count <= TINT_ALPHA && plan_to(plan, part);
}

static bool plan_rotate_to(sc_plan *plan, const sc_part *part) {
    return sc_plan_ramp(plan, SC_ROTATION, SC_RAMP_TO, part->state, part->state + 1);
}

static bool plan_fade(sc_plan *plan, const sc_part *part) {
    return sc_plan_ramp(plan, SC_OPACITY, SC_RAMP_TO, part->state, part->state + 1);
}

#define PROPERTY(NAME, CHANNEL, COUNT, SEEK, PLAN, REVERSE, ...)                                                       \
    {                                                                                                                  \
        .name = (NAME), .parameters = {SC_DURATION, __VA_ARGS__}, .snaps = true, .option = (CHANNEL),                  \
        .state_size = (COUNT), .start = start, .seek = (SEEK), .plan = (PLAN), .reverse = (REVERSE)                    \
    }
#define FADE(NAME, WAY)                                                                                                \
    {                                                                                                                  \
        .name = (NAME), .parameters = {SC_DURATION}, .snaps = true, .option = (WAY), .state_size = 2,                  \
        .start = start_fade, .seek = seek_fade, .plan = plan_fade, .reverse = sc_reverse_option                        \
    }
#define FACTORS                                                                                                        \
    SC_NUMBER(scale), { "scale_y", read_second_factor }
#define COLOR SC_NUMBER(red), SC_NUMBER(green), SC_NUMBER(blue)

const sc_action_kind sc_property_kinds[] = {
    {.name = "rotate_to",
     .parameters = {SC_DURATION, SC_NUMBER(degrees)},
     .snaps = true,
     .state_size = 2,
     .start = start_rotate_to,
     .seek = seek_rotate_to,
     .plan = plan_rotate_to},
    PROPERTY("rotate_by", SC_ROTATION, 1, seek_rotate_by, plan_by, sc_reverse_negated, SC_NUMBER(degrees)),
    PROPERTY("scale_to", SC_SCALE_X, 2, seek_pair_to, plan_to, NULL, FACTORS),
    PROPERTY("scale_by", SC_SCALE_X, 2, seek_scale_by, plan_times, reverse_scale, FACTORS),
    PROPERTY("skew_to", SC_SKEW_X, 2, seek_pair_to, plan_to, NULL, SC_NUMBER(x), SC_NUMBER(y)),
    PROPERTY("skew_by", SC_SKEW_X, 2, seek_skew_by, plan_by, sc_reverse_negated, SC_NUMBER(x), SC_NUMBER(y)),
    FADE("fade_in", FADES_IN),
    FADE("fade_out", FADES_OUT),
    PROPERTY("fade_to", SC_OPACITY, 1, seek_fade_to, plan_to, NULL, SC_NUMBER(opacity)),
    {.name = "tint_to",
     .parameters = {SC_DURATION,
                    {"red", read_red_or_color},
                    {"green", read_level_unless_color},
                    {"blue", read_level_unless_color}},
     .snaps = true,
     .option = SC_RED,
     .state_size = 3,
     .close = close_tint_to,
     .start = start_tint_to,
     .seek = seek_tint_to,
     .plan = plan_tint_to},
    PROPERTY("tint_by", SC_RED, 3, seek_tint_by, plan_by, sc_reverse_negated, COLOR),
    {0},
};
