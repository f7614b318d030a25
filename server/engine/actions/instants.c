/* The actions that take no time. Each acts once for each start, however often it is sought. */
#include "server/engine/actions/builder.h"
#include "server/engine/actions/play.h"

void sc_start_instant(sc_play *play, const sc_part *part) { ((sc_word *)sc_play_state(play, part))->integer = false; }

bool sc_instant_is_due(const sc_play *play, const sc_part *part) {
    sc_word *acted = sc_play_state(play, part);
    if (acted->integer) return false;
    acted->integer = true;
    return true;
}

/* The option of show, hide and the flips is the value that they set. */
static bool read_option(sc_builder *builder, const sc_value *value, sc_error *err) {
    if (!sc_check_bool(value, err)) return false;
    sc_builder_part(builder)->option = value->boolean;
    return true;
}

static void set_flag(const sc_play *play, const sc_part *part, sc_flag flag, bool on) {
    if (sc_instant_is_due(play, part)) sc_node_table_set_flag(play->table, play->slot, flag, on);
}

static void seek_visible(sc_play *play, const sc_part *part, double time) {
    (void)time;
    set_flag(play, part, SC_VISIBLE, part->option);
}

static void seek_toggle(sc_play *play, const sc_part *part, double time) {
    (void)time;
    set_flag(play, part, SC_VISIBLE, !sc_node_table_flag(play->table, play->slot, SC_VISIBLE));
}

static void seek_flip_x(sc_play *play, const sc_part *part, double time) {
    (void)time;
    set_flag(play, part, SC_FLIP_X, part->option);
}

static void seek_flip_y(sc_play *play, const sc_part *part, double time) {
    (void)time;
    set_flag(play, part, SC_FLIP_Y, part->option);
}

static void seek_place(sc_play *play, const sc_part *part, double time) {
    (void)time;
    if (!sc_instant_is_due(play, part)) return;
    sc_play_set(play, SC_X, sc_play_words(play, part)[0].number);
    sc_play_set(play, SC_Y, sc_play_words(play, part)[1].number);
    sc_node_table_note(play->table, play->slot, SC_CHANGE_SNAPPED);
}

static bool removal_fits(const sc_action *action, const sc_part *part, const sc_engine *engine, sc_kind kind,
                         sc_error *err) {
    (void)action, (void)part, (void)engine;
    return kind != SC_KIND_STAGE || sc_fail(err, "remove_self cannot remove a stage");
}

static sc_run_listener *listener_of(const sc_play *play) {
    return play->run->extra ? play->run->extra->listener : NULL;
}

static void seek_remove(sc_play *play, const sc_part *part, double time) {
    (void)time;
    if (!sc_instant_is_due(play, part)) return;
    sc_run_listener *listener = listener_of(play);
    if (listener && listener->removing) listener->removing(listener, play->node);
    sc_node_remove(play->engine, play->node);
    sc_play_set_target(play, play->node);
    play->just_removed = sc_play_stopped(play);
}

void sc_play_call(sc_play *play, const sc_part *part, bool timed, double progress) {
    sc_callback *callback = sc_play_words(play, part)->callback;
    callback->call(callback, &(sc_call){play->node, timed, progress, listener_of(play)});
    sc_play_set_target(play, play->node);
}

static void seek_call(sc_play *play, const sc_part *part, double time) {
    (void)time;
    if (sc_instant_is_due(play, part)) sc_play_call(play, part, false, 1);
}

bool sc_part_is_call(const sc_part *part) { return part->seek == seek_call; }

#define INSTANT(NAME, SEEK, REVERSE)                                                                                   \
    .name = (NAME), .state_size = 1, .start = sc_start_instant, .seek = (SEEK), .reverse = (REVERSE)

const sc_action_kind sc_instant_kinds[] = {
    {INSTANT("show", seek_visible, sc_reverse_option), .option = true},
    {INSTANT("hide", seek_visible, sc_reverse_option), .option = false},
    {INSTANT("toggle_visibility", seek_toggle, sc_reverse_unchanged)},
    {INSTANT("place", seek_place, sc_reverse_unchanged), .parameters = {SC_NUMBER(x), SC_NUMBER(y)}},
    {INSTANT("flip_x", seek_flip_x, sc_reverse_option), .parameters = {{"flipped", read_option}}},
    {INSTANT("flip_y", seek_flip_y, sc_reverse_option), .parameters = {{"flipped", read_option}}},
    {INSTANT("remove_self", seek_remove, sc_reverse_unchanged), .fits = removal_fits},
    {INSTANT("call", seek_call, sc_reverse_unchanged), .parameters = {{"function", sc_read_callback}}, .calls = true},
    {0},
};
