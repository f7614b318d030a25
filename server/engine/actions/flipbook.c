/* blink and animate go in discrete steps, and restore the value that they found. */
#include "server/engine/actions/builder.h"
#include "server/engine/actions/play.h"
#include "shared/limits.h"

typedef struct {
    uint32_t before;
    uint32_t showing; /* The part has not been finished since it was last started or sought. */
} saved_value;

/* Returns how many periods have passed, and stores in *rest how much of the next has. */
static double periods(double time, double period, double *rest) {
    double count = floor((time + sc_slack(time)) / period);
    *rest = time - count * period;
    return count;
}

static void start_blink(sc_play *play, const sc_part *part) {
    *(saved_value *)sc_play_state(play, part) =
        (saved_value){sc_node_table_flag(play->table, play->slot, SC_VISIBLE), true};
}

static void seek_blink(sc_play *play, const sc_part *part, double time) {
    double duration = sc_play_duration(play, part), times = sc_play_words(play, part)->number;
    bool visible = false;
    if (time > 0 && time < duration && times > 0) {
        double period = duration / times, rest;
        periods(time, period, &rest);
        visible = rest > period / 2 + sc_slack(time);
    }
    ((saved_value *)sc_play_state(play, part))->showing = true;
    sc_node_table_set_flag(play->table, play->slot, SC_VISIBLE, visible);
}

static void finish_blink(sc_play *play, const sc_part *part) {
    saved_value *state = sc_play_state(play, part);
    if (state->showing) sc_node_table_set_flag(play->table, play->slot, SC_VISIBLE, state->before);
    state->showing = false;
}

/* ---- animate. Its option says that it plays backwards. */

enum { FRAMES, DELAY, LOOPS, RESTORE };

static bool read_frames(sc_builder *builder, const sc_value *value, sc_error *err) {
    return sc_check_whole(value, 1, SC_MAX_FRAMES, err) && sc_builder_push_number(builder, value->number);
}

static bool read_delay(sc_builder *builder, const sc_value *value, sc_error *err) {
    return sc_check_range(value, 0, SC_MAX_SECONDS, err) && sc_builder_push_number(builder, value->number);
}

static bool read_loops(sc_builder *builder, const sc_value *value, sc_error *err) {
    return value->type == SC_VALUE_NIL ? sc_builder_push_number(builder, 1) : sc_read_count(builder, value, err);
}

static bool read_restore(sc_builder *builder, const sc_value *value, sc_error *err) {
    if (value->type == SC_VALUE_NIL) return sc_builder_push_number(builder, false);
    return sc_check_bool(value, err) && sc_builder_push_number(builder, value->boolean);
}

static bool close_animate(sc_builder *builder, sc_error *err) {
    (void)err;
    const sc_word *words = sc_builder_words(builder);
    builder->durations.items[builder->open] = words[FRAMES].number * words[DELAY].number * words[LOOPS].number;
    return true;
}

static void set_frame(const sc_play *play, uint16_t frame) {
    const sc_node *node = sc_engine_node(play->engine, play->node);
    if (node && play->table->slots[play->slot].frame != frame) sc_node_set_frame(node, frame);
}

static void start_animate(sc_play *play, const sc_part *part) {
    *(saved_value *)sc_play_state(play, part) = (saved_value){play->table->slots[play->slot].frame, true};
}

static void seek_animate(sc_play *play, const sc_part *part, double time) {
    const sc_word *words = sc_play_words(play, part);
    double last = words[FRAMES].number - 1, frame = last, rest;
    time = fmax(time, 0);
    if (!sc_reached(time, sc_play_duration(play, part)))
        frame = fmod(periods(time, words[DELAY].number, &rest), words[FRAMES].number);
    ((saved_value *)sc_play_state(play, part))->showing = true;
    set_frame(play, (uint16_t)(part->option ? last - frame : frame));
}

static void finish_animate(sc_play *play, const sc_part *part) {
    saved_value *state = sc_play_state(play, part);
    if (state->showing && sc_play_words(play, part)[RESTORE].number != 0) set_frame(play, (uint16_t)state->before);
    state->showing = false;
}

const sc_action_kind sc_flipbook_kinds[] = {
    {.name = "blink",
     .parameters = {SC_DURATION, {"times", sc_read_count}},
     .restores = true,
     .state_size = 1,
     .reverse = sc_reverse_unchanged,
     .start = start_blink,
     .seek = seek_blink,
     .finish = finish_blink},
    {.name = "animate",
     .parameters = {{"frames", read_frames}, {"delay", read_delay}, {"loops", read_loops}, {"restore", read_restore}},
     .restores = true,
     .state_size = 1,
     .close = close_animate,
     .reverse = sc_reverse_option,
     .start = start_animate,
     .seek = seek_animate,
     .finish = finish_animate},
    {0},
};
