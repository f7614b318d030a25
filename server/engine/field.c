#include "server/engine/field.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "server/engine/color.h"
#include "server/engine/particles.h"
#include "server/engine/path.h"
#include "server/engine/playback.h"
#include "server/engine/style.h"
#include "shared/limits.h"
#include "shared/log.h"
#include "shared/text.h"

#define ALL (~0u)
#define NOT_STAGE (~SC_HAS(STAGE))
#define SHAPES (SC_HAS(RECT) | SC_HAS(CIRCLE))
#define FIGURES (SHAPES | SC_HAS(PATH))
#define LINES (SC_HAS(PATH) | SC_HAS(CIRCLE))
#define FIELD(NAME, TYPE, KEY, KINDS, ...)                                                                             \
    { .name = #NAME, .type = SC_FIELD_##TYPE, .key = (KEY), .kinds = (KINDS), __VA_ARGS__ }
#define CHANNEL(ID, name, kinds) FIELD(name, CHANNEL, SC_##ID, kinds, .numeric = true)
#define CHOICE(ID, name, kinds) FIELD(name, CUSTOM, SC_CHOICE_##ID, kinds, .ops = &sc_choice_ops)
#define PLAYBACK(KEY, name, NUMERIC)                                                                                   \
    FIELD(name, CUSTOM, SC_PLAYBACK_##KEY, SC_MEDIA_KINDS, .numeric = (NUMERIC), .ops = &sc_playback_ops)
#define EMITTER(name, KEY, OPS) FIELD(name, CUSTOM, KEY, SC_HAS(PARTICLES), .ops = &sc_emitter_##OPS##_ops)
#define EMITTER_RANGE(ID, name, ...)                                                                                   \
    FIELD(name, CUSTOM, SC_EMIT_##ID, SC_HAS(PARTICLES), .numeric = true, .ops = &sc_emitter_range_ops),
#define CONTENT(KEY, name, kinds, NUMERIC) FIELD(name, CONTENT, SC_CONTENT_##KEY, kinds, .numeric = (NUMERIC)),

/* Settings are applied in this order, whatever order they came in: `scale_x` wins over `scale`. Custom fields are
 * applied after the others. */
// clang-format off
const sc_field sc_fields[] = {
    FIELD(name, NAME, 0, ALL),
    CHANNEL(X, x, ALL),
    CHANNEL(Y, y, ALL),
    FIELD(z, Z, 0, NOT_STAGE, .numeric = true),
    CHANNEL(ROTATION, rotation, ALL),
    FIELD(scale, SCALE, SC_SCALE_X, ALL, .numeric = true),
    CHANNEL(SCALE_X, scale_x, ALL),
    CHANNEL(SCALE_Y, scale_y, ALL),
    CHANNEL(SKEW_X, skew_x, ALL),
    CHANNEL(SKEW_Y, skew_y, ALL),
    CHANNEL(ANCHOR_X, anchor_x, ALL),
    CHANNEL(ANCHOR_Y, anchor_y, ALL),
    FIELD(radius, RADIUS, SC_WIDTH, SC_HAS(CIRCLE), .numeric = true),
    CHANNEL(WIDTH, width, ALL),
    CHANNEL(HEIGHT, height, ALL),
    CHANNEL(OPACITY, opacity, ALL),
    FIELD(color, COLOR, SC_RED, ALL),
    FIELD(background, BACKGROUND, SC_RED, SC_HAS(STAGE)),
    FIELD(frame, FRAME, 0, ALL, .numeric = true),
    CHANNEL(CORNER_RADIUS, corner_radius, SC_HAS(RECT) | SC_HAS(SPRITE) | SC_HAS(VIDEO)),
    CHANNEL(STROKE, stroke, FIGURES | SC_HAS(LABEL)),
    FIELD(stroke_color, COLOR, SC_STROKE_RED, FIGURES | SC_HAS(LABEL)),
    FIELD(visible, FLAG, SC_VISIBLE, ALL),
    FIELD(flip_x, FLAG, SC_FLIP_X, ALL),
    FIELD(flip_y, FLAG, SC_FLIP_Y, ALL),
    FIELD(clip, FLAG, SC_CLIP, ALL),
    FIELD(filled, FLAG, SC_FILLED, FIGURES | SC_HAS(STAGE)),
    FIELD(flatten, FLAG, SC_FLATTEN, ALL),
    FIELD(mask, MASK, 0, ALL),
    CHANNEL(TRIM_START, trim_start, SC_HAS(PATH)),
    CHANNEL(TRIM_END, trim_end, SC_HAS(PATH)),
    CHANNEL(START_ANGLE, start_angle, SC_HAS(CIRCLE)),
    CHANNEL(SWEEP, sweep, SC_HAS(CIRCLE)),
    FIELD(slices, QUAD, SC_SLICE_LEFT, SC_HAS(SPRITE)),
    CHOICE(BLEND, blend, ALL),
    CHOICE(FILTER, filter, SC_HAS(SPRITE)),
    CHOICE(CAP, cap, LINES),
    CHOICE(JOIN, join, SC_HAS(PATH)),
    CHOICE(FILL_RULE, fill_rule, SC_HAS(PATH)),
    FIELD(dash, CUSTOM, 0, SC_HAS(PATH), .ops = &sc_dash_ops),
    FIELD(length, CUSTOM, 0, SC_HAS(PATH), .ops = &sc_path_length_ops),
    FIELD(gradient, CUSTOM, 0, FIGURES | SC_HAS(LABEL), .ops = &sc_gradient_ops),
    FIELD(shadow, CUSTOM, 0, SHAPES | SC_HAS(LABEL), .ops = &sc_shadow_ops),
    FIELD(alt, CUSTOM, 0, ALL, .ops = &sc_alt_ops),
    PLAYBACK(LOOP, loop, false),
    PLAYBACK(RATE, rate, true),
    PLAYBACK(POSITION, position, true),
    PLAYBACK(DURATION, duration, false),
    PLAYBACK(VOLUME, volume, true),
    SC_EMITTER_FIELDS(EMITTER_RANGE)
    EMITTER(emitting, SC_EMIT_EMITTING, switch),
    EMITTER(fade, SC_EMIT_FADE, switch),
    EMITTER(attached, SC_EMIT_ATTACHED, switch),
    EMITTER(colors, 0, colors),
    EMITTER(end_color, 0, end_color),
    EMITTER(shape, 0, shape),
    EMITTER(count, 0, count),
    SC_CONTENT_FIELDS(CONTENT)
};
// clang-format on
const size_t sc_field_count = SC_COUNT(sc_fields);
_Static_assert(SC_COUNT(sc_fields) <= SC_MAX_FIELDS, "arrays with an item for each field have this size");

const sc_field *sc_field_find(sc_kind kind, const char *name, sc_error *err) {
    const char *names[SC_MAX_FIELDS];
    size_t count = 0;
    for (const sc_field *field = sc_fields; field < sc_fields + sc_field_count; field++) {
        if (kind != SC_KIND_COUNT && !(field->kinds >> kind & 1)) continue;
        if (field->name[0] == name[0] && !strcmp(field->name, name)) return field;
        names[count++] = field->name;
    }
    sc_error_unknown(err, "property", name, names, count);
    if (kind != SC_KIND_COUNT) sc_error_prefix(err, "%s", sc_kind_names[kind]);
    return NULL;
}

const sc_field *sc_field_of_kind(const sc_field *field, sc_kind kind) {
    return field->kinds >> kind & 1 ? field : sc_field_find(kind, field->name, NULL);
}

bool sc_field_refuse_writing(const sc_field *field, sc_kind kind, const sc_value *value, sc_error *err) {
    (void)field, (void)kind, (void)value;
    return sc_fail(err, "it can be read, but not written");
}

/* ---- Checking. */

unsigned sc_field_part_count(const sc_field *field) {
    return field->type == SC_FIELD_QUAD || field->type == SC_FIELD_COLOR || field->type == SC_FIELD_BACKGROUND ? 4 : 0;
}

static sc_channel part_channel(const sc_field *field, unsigned part) {
    if (field->type == SC_FIELD_QUAD || part < 3) return field->key + part;
    return field->key == SC_RED ? SC_ALPHA : SC_STROKE_ALPHA;
}

/* One number stands for all four sides, and a side that is not named is 0. */
static bool parse_sides(const sc_value *value, double parts[4], sc_error *err) {
    static const char *const names[] = {"left", "top", "right", "bottom"};
    const sc_value *sides[4] = {0};
    for (size_t i = 0; i < 4 && value->type == SC_VALUE_NUMBER; i++) sides[i] = value;
    if (value->type == SC_VALUE_LIST && value->count != 4)
        return sc_fail(err, "expected {left, top, right, bottom}, got a list of %zu", value->count);
    if (!sides[0] && !sc_value_is_off(value) && !sc_value_members(value, names, 4, sides, err)) return false;
    for (size_t i = 0; i < 4; i++) {
        if (sides[i] && !sc_check_range(sides[i], 0, SC_MAX_STYLE_LENGTH, err))
            return sc_fail_within(err, "%s", names[i]);
        parts[i] = sides[i] ? sides[i]->number : 0;
    }
    return true;
}

bool sc_field_parse_parts(const sc_field *field, const sc_value *value, double parts[SC_MAX_FIELD_PARTS],
                          sc_error *err) {
    return field->type == SC_FIELD_QUAD ? parse_sides(value, parts, err) : sc_color_parse(value, parts, err);
}

static bool check_name(const sc_value *value, sc_error *err) {
    if (value->type == SC_VALUE_NIL) return true;
    if (value->type != SC_VALUE_STRING) return sc_fail(err, "expected a string, got %s", sc_value_describe(value));
    if (value->size > SC_MAX_NAME_BYTES) return sc_fail(err, "a name has at most %d bytes", SC_MAX_NAME_BYTES);
    if (!sc_text_valid(value->text, value->size)) return sc_fail(err, "a name must be UTF-8 text");
    return !strpbrk(value->text, "/:") || sc_fail(err, "a name holds no '/' or ':', but '%s' does", value->text);
}

bool sc_field_is_length(const sc_field *field) {
    return (field->type == SC_FIELD_CHANNEL || field->type == SC_FIELD_RADIUS) &&
           sc_channels[field->key].measure == SC_MEASURE_LENGTH;
}

static bool check_number(const sc_field *field, const sc_value *value, sc_error *err) {
    if (!sc_check_finite(value, err)) return false;
    double number = value->number;
    if (sc_field_is_length(field) && number < 0) return sc_fail(err, "expected 0 or more, got %g", number);
    if (field->type == SC_FIELD_FRAME && (number < 0 || number >= SC_MAX_FRAMES || number != trunc(number)))
        return sc_fail(err, "expected a whole number from 0 to %d, got %g", SC_MAX_FRAMES - 1, number);
    return true;
}

static bool check(const sc_field *field, sc_kind kind, const sc_value *value, sc_error *err) {
    double parts[SC_MAX_FIELD_PARTS];
    if (sc_field_part_count(field)) return sc_field_parse_parts(field, value, parts, err);
    switch (field->type) {
    case SC_FIELD_FLAG: return sc_check_bool(value, err);
    case SC_FIELD_MASK:
        return value->type == SC_VALUE_NODE || sc_value_is_off(value) ||
               sc_fail(err, "expected a node, got %s", sc_value_describe(value));
    case SC_FIELD_NAME: return check_name(value, err);
    case SC_FIELD_CONTENT: return true;
    case SC_FIELD_CUSTOM: return field->ops->check(field, kind, value, err);
    default: return check_number(field, value, err);
    }
}

bool sc_patch_check(sc_engine *engine, sc_patch *patch, sc_kind kind, const sc_resource *old_content, bool fresh,
                    sc_error *err) {
    const sc_value *given[SC_CONTENT_KEY_COUNT] = {0};
    bool builds = fresh && (sc_kinds[kind].content != SC_RESOURCE_NONE || kind == SC_KIND_PARTICLES);
    patch->engine = engine;
    patch->has_content = false;
    patch->content = NULL;
    patch->emitter = NULL;
    for (const sc_setting *setting = patch->settings; setting && setting < patch->settings + patch->count; setting++) {
        const sc_field *field = setting->field;
        if (!(field->kinds >> kind & 1)) return sc_field_find(kind, field->name, err) != NULL;
        if (!check(field, kind, &setting->value, err)) return sc_fail_within(err, "%s", field->name);
        if (field->type != SC_FIELD_CONTENT) continue;
        given[field->key] = &setting->value;
        builds = true;
    }
    if (!builds) return true;
    if (kind == SC_KIND_PATH)
        return patch->has_content = sc_path_build(engine, old_content, given, &patch->content, err);
    if (!engine->content) return sc_fail(err, "this engine has no content source");
    if (kind == SC_KIND_PARTICLES) return sc_emitter_check_patch(patch, old_content, given, err);
    patch->has_content =
        engine->content->build(engine->content->context, kind, old_content, given, &patch->content, err);
    return patch->has_content;
}

const sc_value *sc_patch_value(const sc_patch *patch, sc_field_type type, unsigned key) {
    for (size_t i = 0; i < patch->count; i++)
        if (patch->settings[i].field->type == type && patch->settings[i].field->key == key)
            return &patch->settings[i].value;
    return NULL;
}

bool sc_patch_makes_layer(const sc_patch *patch) {
    const sc_value *mask = sc_patch_value(patch, SC_FIELD_MASK, 0),
                   *flatten = sc_patch_value(patch, SC_FIELD_FLAG, SC_FLATTEN);
    return (mask && !sc_value_is_off(mask)) || (flatten && !sc_value_is_off(flatten));
}

/* ---- Writing and reading. */

static void set_channel(sc_node *node, sc_channel channel, double value) {
    if (channel == SC_WIDTH) node->flags |= SC_NODE_OWN_WIDTH;
    if (channel == SC_HEIGHT) node->flags |= SC_NODE_OWN_HEIGHT;
    if (channel == SC_ANCHOR_X || channel == SC_ANCHOR_Y) node->flags |= SC_NODE_OWN_ANCHOR;
    if (sc_channels[channel].measure == SC_MEASURE_LEVEL) value = trunc(sc_clamp(value, 0, 255));
    if (channel == SC_TRIM_START || channel == SC_TRIM_END) value = sc_clamp(value, 0, 1);
    if (channel == SC_SWEEP) value = sc_clamp(value, -360, 360);
    if (sc_channels[channel].measure == SC_MEASURE_LENGTH) value = fmax(value, 0);
    sc_node_set(node, channel, value);
}

void sc_field_set_part(sc_node *node, const sc_field *field, unsigned part, double value) {
    set_channel(node, part_channel(field, part), value);
}

static void set_plain_number(sc_node *node, const sc_field *field, double value) {
    switch (field->type) {
    case SC_FIELD_SCALE:
        sc_node_set(node, SC_SCALE_X, value);
        sc_node_set(node, SC_SCALE_Y, value);
        break;
    case SC_FIELD_RADIUS:
        set_channel(node, SC_WIDTH, fmin(2 * value, DBL_MAX));
        set_channel(node, SC_HEIGHT, fmin(2 * value, DBL_MAX));
        break;
    case SC_FIELD_Z: sc_node_table_set_z(sc_node_table_of(node), node->slot, value); break;
    case SC_FIELD_FRAME: sc_node_set_frame(node, (uint16_t)sc_clamp(value, 0, SC_MAX_FRAMES - 1)); break;
    default: set_channel(node, field->key, value);
    }
}

static void apply(sc_engine *engine, sc_node *node, const sc_field *field, const sc_value *value) {
    sc_node_table *table = sc_node_table_of(node);
    double parts[SC_MAX_FIELD_PARTS] = {0};
    switch (field->type) {
    case SC_FIELD_BACKGROUND:
    case SC_FIELD_COLOR:
    case SC_FIELD_QUAD:
        if (field->type == SC_FIELD_BACKGROUND) sc_node_table_set_flag(table, node->slot, SC_FILLED, true);
        sc_field_parse_parts(field, value, parts, NULL);
        for (unsigned i = 0; i < sc_field_part_count(field); i++) sc_field_set_part(node, field, i, parts[i]);
        break;
    case SC_FIELD_FLAG:
        if (field->key == SC_FILLED) node->flags |= SC_NODE_OWN_FILL;
        if (field->key == SC_FLATTEN) engine->has_layers = true;
        sc_node_table_set_flag(table, node->slot, field->key, value->boolean);
        break;
    case SC_FIELD_NAME: sc_node_table_set_name(table, node->slot, value->text, value->type ? value->size : 0); break;
    case SC_FIELD_MASK:
    case SC_FIELD_CONTENT:
    case SC_FIELD_CUSTOM: break;
    default: set_plain_number(node, field, value->number);
    }
}

/* A label's `width` is easily taken for its `max_width`, but is valid too, so the mistake is only pointed out. */
static void hint_at_max_width(const sc_patch *patch, const sc_node *label) {
    sc_engine *engine = patch->engine;
    if (engine->hinted_max_width || !sc_patch_value(patch, SC_FIELD_CHANNEL, SC_WIDTH)) return;
    const sc_resource *text = sc_node_table_content(sc_node_table_of(label), label->slot);
    if (engine->content->get(engine->content->context, SC_KIND_LABEL, text, SC_CONTENT_MAX_WIDTH).number > 0) return;
    engine->hinted_max_width = true;
    sc_log_warning("a label was given a width, which sets only its box; to wrap or shrink its text, set max_width");
}

void sc_patch_apply(sc_patch *patch, sc_node *node) {
    const sc_value *values[SC_MAX_FIELDS];
    uint64_t given[SC_MAX_FIELDS / 64] = {0};
    for (size_t i = 0; i < patch->count; i++) {
        uint32_t index = (uint32_t)(patch->settings[i].field - sc_fields);
        values[index] = &patch->settings[i].value;
        sc_bits_add(given, index);
    }
    SC_EACH_BIT(index, given, SC_MAX_FIELDS) apply(patch->engine, node, &sc_fields[index], values[index]);
    if (patch->has_content && sc_kind_plays_media(sc_node_kind(node))) {
        sc_playback_apply_content(patch, node);
    } else if (patch->has_content && sc_node_kind(node) == SC_KIND_PARTICLES) {
        sc_emitter_apply_patch(patch, node);
    } else if (patch->has_content) {
        const sc_content_source *source = patch->engine->content;
        sc_node_set_content(node, patch->content);
        if (source && source->applied)
            source->applied(source->context, sc_engine_id_at(patch->engine, node->stage, node->slot), node);
    }
    SC_EACH_BIT(index, given, SC_MAX_FIELDS) {
        const sc_field *field = &sc_fields[index];
        if (field->type == SC_FIELD_CUSTOM) field->ops->apply(patch->engine, node, field, values[index]);
    }
    if (sc_node_kind(node) == SC_KIND_LABEL) hint_at_max_width(patch, node);
    sc_patch_discard(patch);
}

void sc_patch_discard(sc_patch *patch) {
    sc_resource_release(patch->content);
    free(patch->emitter);
    patch->emitter = NULL;
    patch->content = NULL;
    patch->has_content = false;
}

bool sc_node_configure(sc_engine *engine, sc_node *node, const sc_setting *settings, size_t count, sc_error *err) {
    sc_patch patch = {.settings = settings, .count = count};
    const sc_resource *content = sc_node_table_content(sc_node_table_of(node), node->slot);
    if (!sc_patch_check(engine, &patch, sc_node_kind(node), content, false, err)) return false;
    sc_node_id id = sc_engine_id_at(engine, node->stage, node->slot);
    const sc_value *mask = sc_patch_value(&patch, SC_FIELD_MASK, 0);
    if ((sc_patch_makes_layer(&patch) && !sc_node_check_layer(engine, id, err)) ||
        (mask && !sc_node_set_mask(engine, id, sc_value_is_off(mask) ? SC_NO_NODE : mask->node, err))) {
        sc_patch_discard(&patch);
        return false;
    }
    sc_patch_apply(&patch, node);
    return true;
}

void sc_field_set_number(sc_engine *engine, sc_node *node, const sc_field *field, double value) {
    if (!isfinite(value)) return;
    if (field->type == SC_FIELD_CUSTOM) {
        field->ops->apply(engine, node, field, &(sc_value){SC_VALUE_NUMBER, .number = value});
        return;
    }
    if (field->type != SC_FIELD_CONTENT) {
        set_plain_number(node, field, value);
        return;
    }
    /* A size that the content source refuses leaves the last good one. */
    sc_node_configure(engine, node, &(sc_setting){field, sc_value_number(value)}, 1, NULL);
}

sc_value sc_field_get(const sc_engine *engine, const sc_node *node, const sc_field *field,
                      sc_value parts[SC_MAX_FIELD_PARTS]) {
    const sc_node_table *table = sc_node_table_of(node);
    if (field->ops && field->ops->get) return field->ops->get(engine, node, field);
    switch (field->type) {
    case SC_FIELD_COLOR:
    case SC_FIELD_BACKGROUND:
    case SC_FIELD_QUAD:
        for (unsigned i = 0; i < 4; i++) parts[i] = sc_value_number(sc_node_get(node, part_channel(field, i)));
        return sc_value_list(parts, field->type != SC_FIELD_QUAD && parts[3].number == 255 ? 3 : 4);
    case SC_FIELD_MASK: {
        uint32_t mask = sc_node_table_mask(table, node->slot);
        return mask == SC_NO_SLOT ? SC_NIL
                                  : (sc_value){SC_VALUE_NODE, .node = sc_engine_id_at(engine, node->stage, mask)};
    }
    case SC_FIELD_FLAG: return sc_value_bool(sc_node_table_flag(table, node->slot, field->key));
    case SC_FIELD_RADIUS: return sc_value_number(sc_node_get(node, SC_WIDTH) / 2);
    case SC_FIELD_Z: return sc_value_number(sc_node_table_z(table, node->slot));
    case SC_FIELD_FRAME: return sc_value_number(table->slots[node->slot].frame);
    case SC_FIELD_NAME: return sc_value_string(sc_node_table_name(table, node->slot));
    case SC_FIELD_CONTENT:
        if (sc_node_kind(node) == SC_KIND_PARTICLES) return sc_emitter_get_content(engine, node, field->key);
        if (sc_kind_plays_media(sc_node_kind(node))) return sc_playback_get_content(engine, node, field->key);
        if (sc_node_kind(node) == SC_KIND_PATH)
            return sc_path_get(engine, sc_node_table_content(table, node->slot), field->key);
        return engine->content->get(engine->content->context, sc_node_kind(node),
                                    sc_node_table_content(table, node->slot), field->key);
    default: return sc_value_number(sc_node_get(node, field->key));
    }
}
