/* `follow` moves a node like a camera. Its words are the subject and, optionally, the bounds. */
#include "server/engine/actions/builder.h"
#include "server/engine/actions/play.h"

enum { SUBJECT, X, Y, WIDTH, HEIGHT, ALL_WORDS };

static bool read_bound(sc_builder *builder, const sc_value *value, sc_error *err) {
    return value->type == SC_VALUE_NIL || sc_read_number(builder, value, err);
}

static bool close_follow(sc_builder *builder, sc_error *err) {
    uint32_t count = sc_builder_part(builder)->word_count;
    if (count == 1) return true;
    if (count != ALL_WORDS) return sc_fail(err, "bounds need all of x, y, width and height");
    const sc_word *words = sc_builder_words(builder);
    return (words[WIDTH].number >= 0 && words[HEIGHT].number >= 0) ||
           sc_fail(err, "the width and height of the bounds cannot be negative");
}

static double confine(double value, double window, double from, double size) {
    double low = window - from - size, high = -from;
    return low > high ? (low + high) / 2 : sc_clamp(value, low, high);
}

static void seek_follow(sc_play *play, const sc_part *part, double time) {
    (void)time;
    const sc_word *words = sc_play_words(play, part);
    const sc_node *subject = sc_engine_node(play->engine, words[SUBJECT].node);
    play->ended = !subject;
    if (!subject) return;
    double width = sc_node_table_get(play->table, SC_ROOT, SC_WIDTH),
           height = sc_node_table_get(play->table, SC_ROOT, SC_HEIGHT);
    sc_point to = {width / 2 - sc_node_get(subject, SC_X), height / 2 - sc_node_get(subject, SC_Y)};
    sc_rect bounds = {0};
    if (part->word_count > 1)
        bounds = (sc_rect){words[X].number, words[Y].number, words[WIDTH].number, words[HEIGHT].number};
    if (bounds.x != 0 || bounds.y != 0 || bounds.width != 0 || bounds.height != 0) {
        if (bounds.width <= width && bounds.height <= height) return;
        to = (sc_point){confine(to.x, width, bounds.x, bounds.width), confine(to.y, height, bounds.y, bounds.height)};
    }
    sc_play_set(play, SC_X, to.x);
    sc_play_set(play, SC_Y, to.y);
}

const sc_action_kind sc_follow_kinds[] = {
    {.name = "follow",
     .parameters =
         {{"node", sc_read_node}, {"x", read_bound}, {"y", read_bound}, {"width", read_bound}, {"height", read_bound}},
     .endless = true,
     .close = close_follow,
     .seek = seek_follow},
    {0},
};
