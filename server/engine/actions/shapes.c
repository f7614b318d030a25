#include "server/engine/actions/shapes.h"

#include <string.h>

#include "server/engine/actions/plan.h"

enum { MAX_PARTS = 48, MAX_WORDS = 48 };

static bool is_small(const sc_action *action) {
    return action->parts->size <= MAX_PARTS && action->word_count <= MAX_WORDS;
}

bool sc_action_is_plain(const sc_action *action) { return is_small(action) && !action->calls; }

sc_action *sc_action_embed(void *memory, const sc_action *action) {
    sc_action *copy = memcpy(memory, action, sc_action_bytes(action));
    copy->words = (sc_word *)(copy->parts + copy->parts->size);
    return copy;
}

static size_t set_of(const sc_action *action) {
    uint64_t hash = 0;
    for (const sc_part *part = action->parts; part < action->parts + action->parts->size; part++)
        hash = (hash + (uintptr_t)part->kind + ((uint64_t)part->option << 40) + ((uint64_t)part->duration << 20)) *
               UINT64_C(0x9e3779b97f4a7c15);
    return (hash >> 40) % SC_SHAPE_SETS;
}

static bool has_shape(const sc_action *action, const sc_action *shape) {
    return shape && shape->parts->size == action->parts->size && shape->word_count == action->word_count &&
           !memcmp(shape->parts, action->parts, action->parts->size * sizeof(sc_part));
}

static sc_action *shape_of(const sc_action *action) {
    sc_action *shape = sc_copy(action, sizeof *action + action->parts->size * sizeof(sc_part));
    shape->references = 1;
    shape->runs = 0;
    shape->words = NULL;
    shape->plans = sc_plans_create(shape);
    return shape;
}

sc_action *sc_shapes_get(sc_shapes *shapes, const sc_action *action) {
    if (!is_small(action)) return NULL;
    sc_action **set = shapes->sets[set_of(action)];
    size_t way = 0;
    while (way < SC_SHAPE_WAYS - 1 && !has_shape(action, set[way])) way++;
    sc_action *shape = set[way];
    if (!has_shape(action, shape)) {
        sc_action_release(shape);
        shape = shape_of(action);
    }
    memmove(set + 1, set, way * sizeof *set);
    set[0] = shape;
    return sc_action_retain(shape);
}

void sc_shapes_finish(sc_shapes *shapes) {
    for (size_t set = 0; set < SC_SHAPE_SETS; set++)
        for (size_t way = 0; way < SC_SHAPE_WAYS; way++) sc_action_release(shapes->sets[set][way]);
}
