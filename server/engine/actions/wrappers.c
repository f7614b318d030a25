/* Actions around one other: speed, reverse, reverse_time and targeted. */
#include "server/engine/actions/builder.h"
#include "server/engine/actions/play.h"

enum { SPEED }; /* This indexes sc_wrapper_kinds. */

void sc_start_child(sc_play *play, const sc_part *part) { sc_part_start(play, part + 1); }
void sc_finish_child(sc_play *play, const sc_part *part) { sc_part_finish(play, part + 1); }

/* ---- speed is never played: a run takes its rate, and plays its child. */

const sc_word *sc_part_rate(const sc_part *part, const sc_word *words) {
    return part->kind == &sc_wrapper_kinds[SPEED] ? words + part->words : NULL;
}

static bool read_rate(sc_builder *builder, const sc_value *value, sc_error *err) {
    return sc_check_range(value, 0, SC_MAX_RATE, err) && sc_builder_push_number(builder, value->number);
}

static bool close_speed(sc_builder *builder, sc_error *err) {
    const sc_action_kind *child = sc_builder_part(builder)[1].kind;
    bool has_laps = child->current != NULL;
    return !child->endless || has_laps ||
           sc_fail(err, "%s has no duration, so it must be the outermost action", child->name);
}

/* ---- reverse_time */

static bool close_reverse_time(sc_builder *builder, sc_error *err) {
    sc_builder_part(builder)->flags |= SC_PART_REWINDS;
    return sc_close_like_child(builder, err);
}

static void seek_reverse_time(sc_play *play, const sc_part *part, double time) {
    sc_part_seek(play, part + 1, sc_play_duration(play, part) - time);
}

/* ---- targeted. Once the target has been removed the time still passes, and calls still fire. */

static bool target_fits(const sc_action *action, const sc_part *part, const sc_engine *engine, sc_kind kind,
                        sc_error *err) {
    (void)kind;
    const sc_node *target = sc_engine_node(engine, action->words[part->words].node);
    return !target || sc_part_fits(action, part + 1, engine, sc_node_kind(target), err);
}

/* Makes the play act on the part's target, and returns the node that it acted on before. */
static sc_node_id switch_to_target(sc_play *play, const sc_part *part) {
    sc_node_id before = play->node;
    sc_play_set_target(play, sc_play_words(play, part)->node);
    return before;
}

static void start_targeted(sc_play *play, const sc_part *part) {
    sc_node_id before = switch_to_target(play, part);
    sc_part_start(play, part + 1);
    sc_play_set_target(play, before);
}

static void seek_targeted(sc_play *play, const sc_part *part, double time) {
    sc_node_id before = switch_to_target(play, part);
    sc_part_seek(play, part + 1, time);
    sc_play_set_target(play, before);
}

static void finish_targeted(sc_play *play, const sc_part *part) {
    sc_node_id before = switch_to_target(play, part);
    sc_part_finish(play, part + 1);
    sc_play_set_target(play, before);
}

const sc_action_kind sc_wrapper_kinds[] = {
    [SPEED] = {.name = "speed",
               .parameters = {{"action", sc_read_any_action}, {"rate", read_rate}},
               .endless = true,
               .close = close_speed,
               .reverse = sc_reverse_child},
    {.name = "reverse", .parameters = {{"action", sc_read_reversed}}, .builds = true},
    {.name = "reverse_time",
     .parameters = {SC_CHILD},
     .reverses_to_child = true,
     .close = close_reverse_time,
     .start = sc_start_child,
     .seek = seek_reverse_time,
     .finish = sc_finish_child},
    {.name = "targeted",
     .parameters = {{"node", sc_read_node}, SC_CHILD},
     .close = sc_close_like_child,
     .reverse = sc_reverse_child,
     .fits = target_fits,
     .start = start_targeted,
     .seek = seek_targeted,
     .finish = finish_targeted},
    {0},
};
