/* The history records where watched nodes have been in the last half second. A pose is written only when it changes. */
#include <math.h>

#include "server/engine/touch/parts.h"
#include "server/engine/touch/shape.h"
#include "shared/limits.h"

#define BIT SC_CHANNEL_BIT
static const sc_channel_set pose_channels = BIT(SC_X) | BIT(SC_Y) | BIT(SC_ROTATION) | BIT(SC_SCALE_X) |
                                            BIT(SC_SCALE_Y) | BIT(SC_SKEW_X) | BIT(SC_SKEW_Y) | BIT(SC_ANCHOR_X) |
                                            BIT(SC_ANCHOR_Y) | BIT(SC_WIDTH) | BIT(SC_HEIGHT) | BIT(SC_STROKE);

static uint64_t rewind_ticks(const sc_engine *engine) { return ((uint64_t)engine->hz * SC_MAX_REWIND_MS + 999) / 1000; }

uint64_t sc_history_start(const sc_engine *engine) { return engine->tick - SC_MIN(engine->tick, rewind_ticks(engine)); }

static sc_hit_pose *pose_at(const sc_watched *watched, uint32_t age) {
    return &watched->poses[(watched->newest - age) & (watched->pose_capacity - 1)];
}

const sc_hit_pose *sc_history_pose(const sc_watched *watched, uint64_t tick) {
    if (tick < watched->staged_at || !watched->pose_count) return NULL;
    uint32_t age = 0;
    while (age + 1 < watched->pose_count && pose_at(watched, age)->tick > tick) age++;
    return pose_at(watched, age);
}

static sc_box join(sc_box a, sc_box b) {
    return (sc_box){SC_MIN(a.left, b.left), SC_MIN(a.bottom, b.bottom), SC_MAX(a.right, b.right), SC_MAX(a.top, b.top)};
}

static bool covers(sc_box a, sc_box b) {
    return a.left <= b.left && a.bottom <= b.bottom && a.right >= b.right && a.top >= b.top;
}

/* Returns a box around the node in that pose and its watched descendants, in its parent's space. */
static sc_box box_of(const sc_watched *watched, const sc_hit_pose *pose) {
    sc_box own = pose->width > 0 && pose->height > 0 ? (sc_box){0, 0, pose->width, pose->height} : SC_EMPTY_BOX;
    own = join(watched->is_path ? watched->outline : own, watched->inner);
    if (own.left > own.right) return own;
    sc_rect r = sc_affine_bounds(sc_pose_affine(pose), (sc_rect){own.left, own.bottom, (double)own.right - own.left,
                                                                 (double)own.top - own.bottom});
    /* The margin covers rounding and the edge tolerance. */
    double margin = (fabs(r.x) + fabs(r.y) + r.width + r.height) * 1e-3;
    return (sc_box){sc_narrow(r.x - margin), sc_narrow(r.y - margin), sc_narrow(r.x + r.width + margin),
                    sc_narrow(r.y + r.height + margin)};
}

/* Returns the entry for this tick's pose. The ring keeps one pose from before the start of history, since that pose
 * held until the next one. */
static sc_hit_pose *next_pose(const sc_engine *engine, sc_watched *watched) {
    if (watched->pose_count && pose_at(watched, 0)->tick == engine->tick) return pose_at(watched, 0);
    while (watched->pose_count > 1 && pose_at(watched, watched->pose_count - 2)->tick <= sc_history_start(engine))
        watched->pose_count--;
    if (watched->pose_count == watched->pose_capacity) {
        uint32_t capacity = SC_MAX(2 * watched->pose_capacity, 1);
        sc_hit_pose *poses = sc_alloc(capacity, sizeof *poses);
        for (uint32_t age = 0; age < watched->pose_count; age++)
            poses[watched->pose_count - 1 - age] = *pose_at(watched, age);
        free(watched->poses);
        watched->poses = poses;
        watched->pose_capacity = capacity;
        watched->newest = watched->pose_count - 1;
    }
    watched->newest++;
    watched->pose_count++;
    return pose_at(watched, 0);
}

/* Gives the node's box to its parent, and widens its ancestors' boxes as far as they must grow. */
static void pass_up(sc_watched *watched) {
    for (sc_watched *parent; (parent = watched->parent); watched = parent) {
        sc_box box = parent->children.items[watched->branch].box = join(watched->older, watched->newer);
        if (covers(parent->inner, box)) return;
        parent->inner = join(parent->inner, box);
        if (!parent->pose_count) return; /* The parent is stale, so it will be recorded anyway. */
        parent->newer = join(parent->newer, box_of(parent, pose_at(parent, 0)));
    }
}

static void note(const sc_engine *engine, sc_watched *watched, const sc_node_table *table) {
    uint32_t slot = watched->slot;
    sc_affine t = sc_node_table_local(table, slot);
    sc_hit_pose pose = {engine->tick,
                        sc_narrow(t.a),
                        sc_narrow(t.b),
                        sc_narrow(t.c),
                        sc_narrow(t.d),
                        sc_narrow(t.tx),
                        sc_narrow(t.ty),
                        sc_narrow(sc_node_table_get(table, slot, SC_WIDTH)),
                        sc_narrow(sc_node_table_get(table, slot, SC_HEIGHT)),
                        table->slots[slot].flags};
    watched->is_path = table->slots[slot].kind == SC_KIND_PATH;
    if (watched->is_path) {
        sc_rect r = sc_path_hit_bounds(table, slot);
        watched->outline =
            (sc_box){sc_narrow(r.x), sc_narrow(r.y), sc_narrow(r.x + r.width), sc_narrow(r.y + r.height)};
    }
    sc_box box = box_of(watched, &pose);
    /* Two boxes alternate, so that together they always reach back far enough without a pass over the ring. */
    if (!watched->pose_count) {
        watched->older = watched->newer = box;
        watched->boxed_at = engine->tick;
    } else if (engine->tick - watched->boxed_at > rewind_ticks(engine)) {
        watched->older = watched->newer;
        watched->newer = box_of(watched, pose_at(watched, 0));
        watched->boxed_at = engine->tick;
    }
    watched->newer = join(watched->newer, box);
    *next_pose(engine, watched) = pose;
    pass_up(watched);
}

void sc_history_note(sc_touches *touches, sc_dispatcher *dispatcher) {
    const sc_engine *engine = touches->engine;
    const sc_node_table *table = &dispatcher->stage->table;
    if (!dispatcher->has_stale && dispatcher->noted_tick == engine->tick && dispatcher->noted_notes == table->notes)
        return;
    dispatcher->has_stale = false;
    dispatcher->noted_tick = engine->tick;
    dispatcher->noted_notes = table->notes;
    const uint32_t pose_changes = 1u << SC_CHANGE_FLAGS | 1u << SC_CHANGE_CONTENT | 1u << SC_CHANGE_APPENDED;
    for (size_t word = 0; word < SC_MIN(dispatcher->words, sc_bits_words(table->end)); word++) {
        if (!dispatcher->watched[word]) continue;
        uint64_t due = dispatcher->stale[word];
        dispatcher->stale[word] = 0;
        SC_EACH_IN_WORD(change, 0, table->change_kinds & pose_changes) due |= table->changes[change][word];
        SC_EACH_CHANNEL(channel, table->changed_channels & pose_channels) due |= table->channel_changes[channel][word];
        for (due &= dispatcher->watched[word]; due; due &= due - 1) {
            const sc_slot *slot = &table->slots[word * 64 + (size_t)__builtin_ctzll(due)];
            note(engine, sc_watched_of(touches, &engine->nodes.items[slot->owner]), table);
        }
    }
}
