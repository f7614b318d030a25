/* Sealing turns a builder's parts into an action. It decides where each part keeps its state in a run, and which words
 * hold its times. */
#include <string.h>

#include "server/engine/actions/builder.h"
#include "server/engine/actions/play.h"

static void seek_and_snap(sc_play *play, const sc_part *part, double time) {
    part->kind->seek(play, part, time);
    sc_node_table_note(play->table, play->slot, SC_CHANGE_SNAPPED);
}

/* These sizes are doubles, because nested repeats multiply them. */
typedef struct {
    double state_size;
    double steps; /* One instant can take this many seeks. */
    unsigned depth;
} part_extent;

/* Gives the part and those under it their places in a run's state, from `state` on. */
static part_extent lay_out(const sc_builder *builder, sc_part *part, double state, bool rewound) {
    const sc_action_kind *kind = part->kind;
    double own = part->state_size;
    bool shared = kind->sequential && !rewound;
    part_extent under = {0};
    if (rewound) part->flags |= SC_PART_REWOUND;
    if (kind->restores) part->flags |= SC_PART_RESTORES;
    if (kind->snaps && *sc_builder_duration(builder, part) == 0) part->seek = seek_and_snap;
    uint32_t previous = 0;
    for (sc_part *child = part + 1; child < part + part->size; child += child->size) {
        part_extent one = lay_out(builder, child, state + own + (shared ? 0 : under.state_size),
                                  rewound || (part->flags & SC_PART_REWINDS));
        under.state_size = shared ? fmax(under.state_size, one.state_size) : under.state_size + one.state_size;
        under.steps += one.steps;
        under.depth = SC_MAX(under.depth, one.depth);
        part->flags |= child->flags & SC_PART_RESTORES;
        child->previous = previous;
        previous = child->size;
    }
    if (kind->repeats) {
        double laps = fmax(builder->words.items[part->words].number, 1);
        if (rewound) under.state_size *= laps;
        if (rewound || *sc_builder_duration(builder, part + 1) < SC_MIN_LAP_SECONDS) under.steps *= laps;
    }
    part->state = (uint32_t)fmin(state, UINT32_MAX);
    part->state_size = (uint32_t)fmin(own + under.state_size, UINT32_MAX);
    return (part_extent){own + under.state_size, under.steps + 1, under.depth + 1};
}

/* The times of neighbours are mostly the same, and then share a word. */
static uint32_t pool_time(sc_builder *builder, size_t first_time, double time) {
    for (size_t back = 1; back <= 2 && builder->words.count >= first_time + back; back++)
        if (builder->words.items[builder->words.count - back].number == time)
            return (uint32_t)(builder->words.count - back);
    SC_PUSH(builder->words, (sc_word){.number = time});
    return (uint32_t)builder->words.count - 1;
}

static void pool_times(sc_builder *builder, sc_part *part, size_t first_time) {
    if (!part->kind->endless) part->duration = pool_time(builder, first_time, *sc_builder_duration(builder, part));
    double begins = 0;
    for (sc_part *child = part + 1; child < part + part->size; child += child->size) {
        if (part->kind->sequential && child->previous) child->begins = pool_time(builder, first_time, begins);
        pool_times(builder, child, first_time);
        begins += *sc_builder_duration(builder, child);
    }
}

static bool check_extent(part_extent whole, sc_error *err) {
    if (whole.steps <= SC_MAX_INSTANT_STEPS && whole.state_size <= SC_MAX_ACTION_NUMBERS) return true;
    return sc_fail(err,
                   "too many laps: every lap counts if it has zero length (under %g seconds) or can be rewound, by "
                   "reverse_time or an ease that turns back. They may add up to %d parts and %d remembered numbers",
                   SC_MIN_LAP_SECONDS, SC_MAX_INSTANT_STEPS, SC_MAX_ACTION_NUMBERS);
}

sc_action *sc_builder_seal(sc_builder *builder, sc_error *err) {
    part_extent whole = lay_out(builder, builder->parts.items, 0, false);
    sc_action *action = NULL;
    if (check_extent(whole, err)) {
        pool_times(builder, builder->parts.items, builder->words.count);
        size_t part_bytes = builder->parts.count * sizeof(sc_part), word_bytes = builder->words.count * sizeof(sc_word);
        action = sc_resize(NULL, 1, sizeof *action + part_bytes + word_bytes);
        *action = (sc_action){.references = 1,
                              .word_count = (uint32_t)builder->words.count,
                              .depth = (uint16_t)whole.depth,
                              .words = (sc_word *)(action->parts + builder->parts.count)};
        memcpy(action->parts, builder->parts.items, part_bytes);
        memcpy(action->words, builder->words.items, word_bytes);
        for (size_t i = 0; i < builder->parts.count; i++) {
            action->calls |= builder->parts.items[i].kind->calls;
            action->needs_fit_check |= builder->parts.items[i].kind->fits != NULL;
        }
        builder->parts.count = 0; /* The action owns the callbacks now. */
    }
    sc_builder_discard(builder);
    return action;
}
