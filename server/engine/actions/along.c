/* `along` moves a node along a path node at an even speed. Its words are the path and whether the node turns. */
#include "server/engine/actions/builder.h"
#include "server/engine/actions/play.h"
#include "server/engine/path.h"

enum { PATH, TURNS };

static bool read_turn(sc_builder *builder, const sc_value *value, sc_error *err) {
    if (value->type != SC_VALUE_NIL && !sc_check_bool(value, err)) return false;
    return sc_builder_push_number(builder, value->type == SC_VALUE_BOOL && value->boolean);
}

static bool along_fits(const sc_action *action, const sc_part *part, const sc_engine *engine, sc_kind kind,
                       sc_error *err) {
    (void)kind;
    const sc_node *path = sc_engine_node(engine, action->words[part->words + PATH].node);
    return !path || sc_node_kind(path) == SC_KIND_PATH ||
           sc_fail(err, "along: expected a path to follow, got a %s", sc_kind_names[sc_node_kind(path)]);
}

/* Takes two points from the path's space to that of the target's parent. A path that is not on the target's stage is
 * followed as if it were the target's sibling. It returns false if the parent is scaled to nothing. */
static bool to_parent_space(const sc_play *play, const sc_node *path, sc_point points[2]) {
    const sc_node_table *table = sc_node_table_of(path);
    uint32_t parent = play->table->slots[play->slot].parent;
    bool beside = table != play->table || parent == SC_NO_SLOT || table->slots[path->slot].parent == parent;
    sc_affine from_path = beside ? sc_node_table_local(table, path->slot) : sc_node_table_world(table, path->slot);
    sc_affine from_parent = beside ? SC_IDENTITY : sc_node_table_world(table, parent);
    return sc_affine_unapply(from_parent, sc_affine_apply(from_path, points[0]), &points[0]) &&
           sc_affine_unapply(from_parent, sc_affine_apply(from_path, points[1]), &points[1]);
}

static void seek_along(sc_play *play, const sc_part *part, double time) {
    const sc_word *words = sc_play_words(play, part);
    const sc_node *path = sc_engine_node(play->engine, words[PATH].node);
    if (!path || sc_node_kind(path) != SC_KIND_PATH) return;
    const sc_curve *curve = sc_node_curve(path);
    bool reversed = part->option;
    double progress = sc_play_progress(play, part, time), sign = reversed ? -1 : 1;
    sc_point direction,
        at = sc_curve_point_at(curve, (reversed ? 1 - progress : progress) * sc_curve_length(curve), &direction);
    sc_point points[2] = {at, {at.x + sign * direction.x, at.y + sign * direction.y}};
    if (!to_parent_space(play, path, points)) return;
    sc_play_set(play, SC_X, points[0].x);
    sc_play_set(play, SC_Y, points[0].y);
    if (words[TURNS].number == 0) return;
    /* The nearest equal angle is taken, so that viewers do not spin the node when the heading passes 180 degrees. */
    double heading = -atan2(points[1].y - points[0].y, points[1].x - points[0].x) / SC_RADIANS_PER_DEGREE;
    double rotation = sc_play_get(play, SC_ROTATION);
    sc_play_set(play, SC_ROTATION, heading + 360 * round((rotation - heading) / 360));
}

const sc_action_kind sc_along_kinds[] = {
    {.name = "along",
     .parameters = {SC_DURATION, {"path", sc_read_node}, {"turn", read_turn}},
     .snaps = true,
     .reverse = sc_reverse_option,
     .fits = along_fits,
     .seek = seek_along},
    {0},
};
