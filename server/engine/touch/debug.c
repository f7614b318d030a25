/* stage.debug draws hit boxes and touch points with ordinary nodes, so that every viewer shows them. */
#include <math.h>

#include "server/engine/touch/parts.h"

#define OVER_EVERYTHING 1e30
#define STROKE_PART 0.003 /* These two are fractions of the stage's shorter side. */
#define DOT_PART 0.05

static const double box_color[3] = {0, 255, 128}, dot_color[3] = {255, 64, 128};

static sc_node *add_internal(sc_engine *engine, sc_node_id parent, sc_kind kind) {
    return sc_engine_node(engine, sc_node_create_internal(engine, parent, kind));
}

bool sc_stage_debug(const sc_stage *stage) { return stage->dispatcher && stage->dispatcher->debug_layer.index; }

void sc_stage_set_debug(sc_engine *engine, sc_stage *stage, bool on) {
    if (on == sc_stage_debug(stage)) return;
    sc_dispatcher *dispatcher = sc_dispatcher_of(stage);
    sc_node_remove(engine, dispatcher->debug_layer);
    dispatcher->debug_layer = SC_NO_NODE;
    const sc_node *layer = on ? add_internal(engine, stage->root, SC_KIND_NODE) : NULL;
    if (!layer) return;
    sc_node_table_set_z(&stage->table, layer->slot, OVER_EVERYTHING);
    dispatcher->debug_layer = sc_engine_id_at(engine, stage, layer->slot);
    SC_PUSH(engine->touches->debugged, dispatcher->debug_layer);
}

/* Marks are reused in order from tick to tick, so a still stage stays still. */
typedef struct {
    sc_engine *engine;
    sc_stage *stage;
    sc_node_id layer;
    uint32_t next; /* This is the slot of the first mark that is not used yet. */
    double side;
} pen;

static void erase_unused(pen *p) {
    while (p->next) {
        sc_node_id unused = sc_engine_id_at(p->engine, p->stage, p->next);
        p->next = p->stage->table.slots[p->next].next;
        sc_node_remove(p->engine, unused);
    }
}

/* Outlines the unit square as `t` shows it. The size goes into the box, so that the stroke keeps its width. */
static void outline(pen *p, sc_kind kind, sc_affine t, const double color[3]) {
    double width = hypot(t.a, t.b), area = t.a * t.d - t.b * t.c;
    if (!isnormal(area) || !isfinite(t.tx + t.ty)) return;
    if (p->next && p->stage->table.slots[p->next].kind != kind) erase_unused(p);
    const sc_node *mark = p->next ? sc_engine_node(p->engine, sc_engine_id_at(p->engine, p->stage, p->next))
                                  : add_internal(p->engine, p->layer, kind);
    if (!mark) return;
    p->next = p->stage->table.slots[mark->slot].next;
    const struct {
        sc_channel channel;
        double value;
    } values[] = {
        {SC_X, t.tx},
        {SC_Y, t.ty},
        {SC_ANCHOR_X, 0},
        {SC_ANCHOR_Y, 0},
        {SC_WIDTH, width},
        {SC_HEIGHT, fabs(area) / width},
        {SC_SCALE_Y, copysign(1, area)},
        {SC_ROTATION, atan2(-t.b, t.a) / SC_RADIANS_PER_DEGREE},
        {SC_SKEW_X, atan2(t.a * t.c + t.b * t.d, fabs(area)) / SC_RADIANS_PER_DEGREE},
        {SC_STROKE, p->side * STROKE_PART},
        {SC_STROKE_RED, color[0]},
        {SC_STROKE_GREEN, color[1]},
        {SC_STROKE_BLUE, color[2]},
    };
    for (size_t i = 0; i < SC_COUNT(values); i++) sc_node_set(mark, values[i].channel, values[i].value);
    sc_node_table_set_flag(&p->stage->table, mark->slot, SC_FILLED, false);
}

static void draw_target(pen *p, uint32_t slot) {
    const sc_node_table *table = &p->stage->table;
    sc_kind kind = table->slots[slot].kind == SC_KIND_CIRCLE ? SC_KIND_CIRCLE : SC_KIND_RECT;
    sc_affine t = {sc_node_table_get(table, slot, SC_WIDTH), 0, 0, sc_node_table_get(table, slot, SC_HEIGHT), 0, 0};
    for (; slot != SC_ROOT; slot = table->slots[slot].parent) {
        if (!sc_node_table_flag(table, slot, SC_VISIBLE)) return;
        t = sc_affine_multiply(sc_node_table_local(table, slot), t);
    }
    outline(p, kind, t, box_color);
}

static void draw_touch(pen *p, const sc_touch *touch) {
    for (int layer = 0; layer < SC_TOUCH_LAYER_COUNT; layer++) {
        sc_point at;
        double size = p->side * DOT_PART;
        if (!touch->over && sc_node_id_equal(touch->layers[layer], p->stage->root) &&
            sc_affine_unapply(sc_node_table_local(&p->stage->table, SC_ROOT), touch->trails[layer].at, &at))
            outline(p, SC_KIND_CIRCLE, (sc_affine){size, 0, 0, size, at.x - size / 2, at.y - size / 2}, dot_color);
    }
}

void sc_debug_draw(sc_touches *touches) {
    size_t kept = 0;
    for (size_t i = 0; i < touches->debugged.count; i++) {
        sc_node_id id = touches->debugged.items[i];
        const sc_node *layer = sc_engine_node(touches->engine, id);
        if (!layer) continue;
        touches->debugged.items[kept++] = id;
        sc_node_table *table = sc_node_table_of(layer);
        pen p = {touches->engine, layer->stage, id, sc_node_table_first_child(table, layer->slot),
                 fmin(sc_node_table_get(table, SC_ROOT, SC_WIDTH), sc_node_table_get(table, SC_ROOT, SC_HEIGHT))};
        for (size_t at = 0; at < touches->watched.count; at++) {
            const sc_watched *watched = touches->watched.items[at];
            if (watched->dispatcher == p.stage->dispatcher && watched->handlers.count) draw_target(&p, watched->slot);
        }
        for (const sc_touch_source *source = touches->sources; source; source = source->hh.next)
            for (size_t at = 0; at < source->touches.count; at++) draw_touch(&p, source->touches.items[at]);
        erase_unused(&p);
    }
    touches->debugged.count = kept;
}
