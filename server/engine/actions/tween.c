/* The two actions from which users make their own: tween and custom. */
#include "server/engine/actions/builder.h"
#include "server/engine/actions/play.h"
#include "server/engine/field.h"

/* A tween's words hold one goal for each number that it moves, and its state holds where each number began. */
typedef struct {
    uint32_t field, component; /* These are an index into sc_fields and, for a colour, which component. */
    double to;
} goal;

enum { GOAL_WORDS = sizeof(goal) / sizeof(sc_word) };

static void push_goal(sc_builder *builder, const sc_field *field, uint32_t component, double to) {
    union {
        goal goal;
        sc_word words[GOAL_WORDS];
    } both = {{(uint32_t)(field - sc_fields), component, to}};
    for (size_t i = 0; i < GOAL_WORDS; i++) sc_builder_push(builder, both.words[i]);
}

static bool read_goal(sc_builder *builder, const sc_field *field, const sc_value *value, sc_error *err) {
    if (sc_field_part_count(field)) {
        double parts[SC_MAX_FIELD_PARTS];
        if (!sc_field_parse_parts(field, value, parts, err)) return false;
        for (uint32_t i = 0; i < sc_field_part_count(field); i++) push_goal(builder, field, i, parts[i]);
        return true;
    }
    if (!field->numeric)
        return sc_fail(err, "only numbers and colours can be tweened; set it from custom(duration, function)");
    bool is_size = sc_field_is_length(field) || field->type == SC_FIELD_FRAME ||
                   (field->type == SC_FIELD_CONTENT && field->key != SC_CONTENT_LETTER_SPACING);
    if (!sc_check_range(value, is_size ? 0 : -SC_MAX_AMOUNT, SC_MAX_AMOUNT, err)) return false;
    push_goal(builder, field, 0, value->number);
    return true;
}

/* Reads the goals in the order of the table of fields, as node:set does, so that `scale_x` wins over `scale`. */
static bool read_goals(sc_builder *builder, const sc_value *value, sc_error *err) {
    if (value->type != SC_VALUE_MAP || !value->count)
        return sc_fail(err, "expected one or more properties by name, such as {width = 300}, got %s",
                       sc_value_describe(value));
    const sc_value *values[SC_MAX_FIELDS] = {0};
    for (size_t i = 0; i + 1 < value->count; i += 2) {
        const sc_field *field = sc_field_find(SC_KIND_COUNT, value->items[i].text, err);
        if (!field) return false;
        values[field - sc_fields] = &value->items[i + 1];
    }
    for (size_t i = 0; i < sc_field_count; i++)
        if (values[i] && !read_goal(builder, &sc_fields[i], values[i], err))
            return sc_fail_within(err, "%s", sc_fields[i].name);
    return true;
}

static bool close_tween(sc_builder *builder, sc_error *err) {
    (void)err;
    sc_builder_part(builder)->state_size = sc_builder_part(builder)->word_count / GOAL_WORDS;
    return true;
}

static bool tween_fits(const sc_action *action, const sc_part *part, const sc_engine *engine, sc_kind kind,
                       sc_error *err) {
    (void)engine;
    const goal *goals = (const goal *)(action->words + part->words);
    for (uint32_t i = 0; i < part->state_size; i++) {
        const char *name = sc_fields[goals[i].field].name;
        const sc_field *field = sc_field_of_kind(&sc_fields[goals[i].field], kind);
        if (!field) return sc_fail(err, "tween: a %s has no property '%s'", sc_kind_names[kind], name);
        /* The range of a custom field, such as `rate`, depends on the kind of node, which is known only now. */
        sc_value end = sc_value_number(goals[i].to);
        if (field->type == SC_FIELD_CUSTOM && !field->ops->check(field, kind, &end, err))
            return sc_fail_within(err, "tween: %s", name);
    }
    return true;
}

static const sc_field *field_of(const goal *target, const sc_node *node) {
    return sc_field_of_kind(&sc_fields[target->field], sc_node_kind(node));
}

static void start_tween(sc_play *play, const sc_part *part) {
    const sc_node *node = sc_engine_node(play->engine, play->node);
    const goal *goals = (const goal *)sc_play_words(play, part);
    double *from = sc_play_state(play, part);
    for (uint32_t i = 0; node && i < part->state_size; i++) {
        const sc_field *field = field_of(&goals[i], node);
        sc_value parts[SC_MAX_FIELD_PARTS], value = sc_field_get(play->engine, node, field, parts);
        if (sc_field_part_count(field)) value = parts[goals[i].component];
        from[i] = value.type == SC_VALUE_NUMBER ? value.number : goals[i].to;
    }
}

static void seek_tween(sc_play *play, const sc_part *part, double time) {
    sc_node *node = sc_engine_node(play->engine, play->node);
    const goal *goals = (const goal *)sc_play_words(play, part);
    const double *from = sc_play_state(play, part);
    double p = sc_play_progress(play, part, time);
    for (uint32_t i = 0; node && i < part->state_size; i++) {
        const sc_field *field = field_of(&goals[i], node);
        double value = sc_bounded(sc_between(from[i], goals[i].to, p));
        if (sc_field_part_count(field))
            sc_field_set_part(node, field, goals[i].component, value);
        else
            sc_field_set_number(play->engine, node, field, value);
    }
}

static void seek_custom(sc_play *play, const sc_part *part, double time) {
    if (!sc_engine_node(play->engine, play->node)) return;
    double p = sc_play_progress(play, part, time);
    bool reversed = part->option;
    sc_play_call(play, part, true, reversed ? 1 - p : p);
}

const sc_action_kind sc_tween_kinds[] = {
    {.name = "tween",
     .parameters = {SC_DURATION, {"properties", read_goals}},
     .snaps = true,
     .close = close_tween,
     .fits = tween_fits,
     .start = start_tween,
     .seek = seek_tween},
    {.name = "custom",
     .parameters = {SC_DURATION, {"function", sc_read_callback}},
     .calls = true,
     .snaps = true,
     .reverse = sc_reverse_option,
     .seek = seek_custom},
    {0},
};
