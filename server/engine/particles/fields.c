/* This file has the fields of a particles node. A change applies to the particles that are born after it. */
#include "server/engine/particles/emitter.h"

#include "server/engine/color.h"
#include "server/engine/style.h"
#include "shared/text.h"

#define RANGE_INFO(ID, name, initial, least, most) {initial, least, most},
static const struct { double initial, least, most; } range_fields[] = {SC_EMITTER_FIELDS(RANGE_INFO)};

/* ---- The file and the picture. */

/* A particle's picture is built as a sprite's is. A particle file is also an image, which is the picture in it. */
bool sc_emitter_check_patch(sc_patch *patch, const sc_resource *old, const sc_value *const given[SC_CONTENT_KEY_COUNT],
                            sc_error *err) {
    const sc_content_source *source = patch->engine->content;
    const sc_value *file = given[SC_CONTENT_FILE], *picture[SC_CONTENT_KEY_COUNT];
    memcpy(picture, given, sizeof picture);
    sc_emitter_settings settings = sc_emitter_defaults();
    if (file && !sc_value_is_off(file)) {
        if (file->type != SC_VALUE_STRING || !sc_text_valid(file->text, file->size))
            return sc_fail(err, "file: expected the path of a plist, got %s", sc_value_describe(file));
        const sc_emitter_settings *read = source->read_particles(source->context, file->text, err);
        if (!read) return false;
        settings = *read;
        if (!given[SC_CONTENT_IMAGE] && !given[SC_CONTENT_SHEET] && !given[SC_CONTENT_FRAMES])
            picture[SC_CONTENT_IMAGE] = file;
    }
    patch->has_content =
        source->build(source->context, SC_KIND_SPRITE, file ? NULL : old, picture, &patch->content, err);
    if (patch->has_content && file) patch->emitter = sc_copy(&settings, sizeof settings);
    return patch->has_content;
}

void sc_emitter_apply_patch(const sc_patch *patch, const sc_node *node) {
    sc_emitter *emitter = sc_emitter_of(patch->engine, node);
    sc_node_table_set_content(sc_node_table_of(node), node->slot, patch->content);
    if (!patch->emitter) return;
    const sc_value *file = sc_patch_value(patch, SC_FIELD_CONTENT, SC_CONTENT_FILE);
    emitter->settings = *patch->emitter;
    emitter->elapsed = 0;
    free(emitter->file);
    emitter->file = sc_value_is_off(file) ? NULL : sc_copy_text(file->text);
    sc_node_set_choice(patch->engine, node, SC_CHOICE_BLEND, emitter->settings.blend);
}

sc_value sc_emitter_get_content(const sc_engine *engine, const sc_node *node, sc_content_key key) {
    if (key == SC_CONTENT_FILE) return sc_value_string(sc_emitter_of(engine, node)->file);
    const sc_resource *content = sc_node_table_content(sc_node_table_of(node), node->slot);
    return engine->content->get(engine->content->context, SC_KIND_SPRITE, content, key);
}

bool sc_emitter_check_burst(const sc_value *count, sc_error *err) {
    return sc_check_whole(count, 0, SC_MAX_PARTICLES, err);
}

static sc_emitter_settings *settings_of(const sc_engine *engine, const sc_node *node) {
    return &sc_emitter_of(engine, node)->settings;
}

/* ---- Ranges. */

static bool check_range(const sc_field *field, sc_kind kind, const sc_value *value, sc_error *err) {
    (void)kind;
    double least = range_fields[field->key].least, most = range_fields[field->key].most;
    if (value->type == SC_VALUE_NIL) return true;
    if (value->type == SC_VALUE_NUMBER) return sc_check_range(value, least, most, err);
    if (value->type != SC_VALUE_LIST || value->count != 2)
        return sc_fail(err, "expected a number, or a range such as {1, 2}, got %s", sc_value_describe(value));
    return sc_check_range(&value->items[0], least, most, err) && sc_check_range(&value->items[1], least, most, err);
}

static void apply_range(sc_engine *engine, sc_node *node, const sc_field *field, const sc_value *value) {
    double low = range_fields[field->key].initial, high = low;
    if (value->type == SC_VALUE_NUMBER)
        low = high = sc_clamp(value->number, range_fields[field->key].least, range_fields[field->key].most);
    if (value->type == SC_VALUE_LIST) {
        low = fmin(value->items[0].number, value->items[1].number);
        high = fmax(value->items[0].number, value->items[1].number);
    }
    sc_emitter_settings *settings = settings_of(engine, node);
    settings->ranges[field->key] = (sc_range){low, high};
    if (field->key == SC_EMIT_RATE || field->key == SC_EMIT_LIFE)
        settings->max_count = SC_MAX_PARTICLES; /* A file's no longer fits. */
}

static sc_value get_range(const sc_engine *engine, const sc_node *node, const sc_field *field) {
    sc_range range = settings_of(engine, node)->ranges[field->key];
    if (!(range.low < range.high)) return isnan(range.low) ? SC_NIL : sc_value_number(range.low);
    sc_value *ends = sc_engine_scratch(engine, 2);
    ends[0] = sc_value_number(range.low);
    ends[1] = sc_value_number(range.high);
    return sc_value_list(ends, 2);
}

const sc_field_ops sc_emitter_range_ops = {check_range, apply_range, get_range};

/* ---- Switches. */

static bool check_switch(const sc_field *field, sc_kind kind, const sc_value *value, sc_error *err) {
    (void)field, (void)kind;
    return sc_check_bool(value, err);
}

static void apply_switch(sc_engine *engine, sc_node *node, const sc_field *field, const sc_value *value) {
    sc_emitter *emitter = sc_emitter_of(engine, node);
    if (field->key == SC_EMIT_EMITTING && !emitter->settings.switches[SC_EMIT_EMITTING]) emitter->elapsed = 0;
    emitter->settings.switches[field->key] = value->boolean;
}

static sc_value get_switch(const sc_engine *engine, const sc_node *node, const sc_field *field) {
    return sc_value_bool(settings_of(engine, node)->switches[field->key]);
}

const sc_field_ops sc_emitter_switch_ops = {check_switch, apply_switch, get_switch};

/* ---- Colours. */

static bool parse_colors(const sc_value *value, sc_emitter_settings *settings, sc_error *err) {
    settings->color_count = 0;
    if (sc_value_is_off(value)) return true;
    bool is_list = value->type == SC_VALUE_LIST && (!value->count || value->items[0].type != SC_VALUE_NUMBER);
    sc_value list = is_list ? *value : sc_value_list(value, 1);
    if (list.count > SC_MAX_PARTICLE_COLORS)
        return sc_fail(err, "expected at most %d colours, got %zu", SC_MAX_PARTICLE_COLORS, list.count);
    for (size_t i = 0; i < list.count; i++)
        if (!sc_color_parse_packed(&list.items[i], &settings->colors[i], err))
            return sc_fail_within(err, "colour %zu", i + 1);
    settings->color_count = (uint32_t)list.count;
    return true;
}

static bool check_colors(const sc_field *field, sc_kind kind, const sc_value *value, sc_error *err) {
    (void)field, (void)kind;
    return parse_colors(value, &(sc_emitter_settings){0}, err);
}

static void apply_colors(sc_engine *engine, sc_node *node, const sc_field *field, const sc_value *value) {
    (void)field;
    parse_colors(value, settings_of(engine, node), NULL);
}

static sc_value get_colors(const sc_engine *engine, const sc_node *node, const sc_field *field) {
    (void)field;
    const sc_emitter_settings *settings = settings_of(engine, node);
    size_t count = settings->color_count;
    sc_value *list = sc_engine_scratch(engine, 5 * count);
    for (size_t i = 0; i < count; i++) list[i] = sc_color_value(settings->colors[i], list + count + 4 * i);
    return count ? sc_value_list(list, count) : SC_NIL;
}

const sc_field_ops sc_emitter_colors_ops = {check_colors, apply_colors, get_colors};

static bool check_end_color(const sc_field *field, sc_kind kind, const sc_value *value, sc_error *err) {
    (void)field, (void)kind;
    return sc_value_is_off(value) || sc_color_parse_packed(value, &(uint32_t){0}, err);
}

static void apply_end_color(sc_engine *engine, sc_node *node, const sc_field *field, const sc_value *value) {
    (void)field;
    sc_emitter_settings *settings = settings_of(engine, node);
    settings->has_end_color = sc_color_parse_packed(value, &settings->end_color, NULL);
}

static sc_value get_end_color(const sc_engine *engine, const sc_node *node, const sc_field *field) {
    (void)field;
    const sc_emitter_settings *settings = settings_of(engine, node);
    return settings->has_end_color ? sc_color_value(settings->end_color, sc_engine_scratch(engine, 4)) : SC_NIL;
}

const sc_field_ops sc_emitter_end_color_ops = {check_end_color, apply_end_color, get_end_color};

/* ---- shape and count. */

static const char *const shapes[] = {"circle", "rect"};

static bool check_shape(const sc_field *field, sc_kind kind, const sc_value *value, sc_error *err) {
    (void)field, (void)kind;
    return sc_value_choice(value, "shape", shapes, SC_COUNT(shapes), err) >= 0;
}

static void apply_shape(sc_engine *engine, sc_node *node, const sc_field *field, const sc_value *value) {
    (void)field;
    settings_of(engine, node)->rectangles = sc_value_choice(value, "shape", shapes, SC_COUNT(shapes), NULL);
}

static sc_value get_shape(const sc_engine *engine, const sc_node *node, const sc_field *field) {
    (void)field;
    return sc_value_string(shapes[settings_of(engine, node)->rectangles]);
}

const sc_field_ops sc_emitter_shape_ops = {check_shape, apply_shape, get_shape};

static sc_value get_count(const sc_engine *engine, const sc_node *node, const sc_field *field) {
    (void)field;
    return sc_value_number((double)sc_emitter_of(engine, node)->alive.count);
}

const sc_field_ops sc_emitter_count_ops = {.check = sc_field_refuse_writing, .get = get_count};
