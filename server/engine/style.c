#include "server/engine/style.h"

#include <string.h>

#include "server/engine/color.h"
#include "server/engine/intern.h"
#include "shared/limits.h"
#include "shared/text.h"

#define DEFAULT_SHADOW_COLOR 0x00000080u

void sc_node_give_resource(sc_engine *engine, const sc_node *node, sc_role role, sc_resource *resource) {
    if (resource) resource = sc_intern(engine->interned, resource, NULL);
    sc_node_table_set_resource(sc_node_table_of(node), node->slot, role, resource);
    sc_resource_release(resource);
}

static const sc_style *style_of(const sc_node *node) { return sc_node_table_style(sc_node_table_of(node), node->slot); }

static void set_style(sc_engine *engine, const sc_node *node, sc_style style) {
    static const uint8_t defaults[SC_CHOICE_COUNT];
    sc_resource *resource = NULL;
    if (style.dash_count || style.shadow.color || memcmp(style.choices, defaults, sizeof defaults) != 0) {
        resource = sc_resource_create(SC_RESOURCE_STYLE);
        resource->style = style;
        resource->style.dash = style.dash_count ? sc_copy(style.dash, style.dash_count * sizeof *style.dash) : NULL;
    }
    sc_node_give_resource(engine, node, SC_ROLE_STYLE, resource);
}

/* ---- blend, filter, cap, join and fill_rule. */

void sc_node_set_choice(sc_engine *engine, const sc_node *node, sc_style_choice choice, unsigned value) {
    sc_style style = *style_of(node);
    style.choices[choice] = (uint8_t)value;
    set_style(engine, node, style);
}

static bool check_choice(const sc_field *field, sc_kind kind, const sc_value *value, sc_error *err) {
    (void)kind;
    const sc_style_choice_info *info = &sc_style_choices[field->key];
    return sc_value_choice(value, "value", info->values, info->count, err) >= 0;
}

static void apply_choice(sc_engine *engine, sc_node *node, const sc_field *field, const sc_value *value) {
    const sc_style_choice_info *info = &sc_style_choices[field->key];
    sc_node_set_choice(engine, node, field->key, (unsigned)sc_value_choice(value, "", info->values, info->count, NULL));
}

static sc_value get_choice(const sc_engine *engine, const sc_node *node, const sc_field *field) {
    (void)engine;
    return sc_value_string(sc_style_choices[field->key].values[style_of(node)->choices[field->key]]);
}

const sc_field_ops sc_choice_ops = {check_choice, apply_choice, get_choice};

/* ---- dash. */

/* `style->dash` has room for SC_MAX_DASHES. One number stands for a list of it. */
static bool parse_dash(const sc_value *value, sc_style *style, sc_error *err) {
    style->dash_count = 0;
    if (sc_value_is_off(value)) return true;
    sc_value list = value->type == SC_VALUE_LIST ? *value : sc_value_list(value, 1);
    if (list.count > SC_MAX_DASHES)
        return sc_fail(err, "expected at most %d lengths, got %zu", SC_MAX_DASHES, list.count);
    float sum = 0;
    for (size_t i = 0; i < list.count; i++) {
        if (!sc_check_range(&list.items[i], 0, SC_MAX_STYLE_LENGTH, err)) return false;
        sum += style->dash[i] = (float)list.items[i].number;
    }
    style->dash_count = sum > 0 ? (uint8_t)list.count : 0;
    return true;
}

static bool check_dash(const sc_field *field, sc_kind kind, const sc_value *value, sc_error *err) {
    (void)field, (void)kind;
    return parse_dash(value, &(sc_style){.dash = (float[SC_MAX_DASHES]){0}}, err);
}

static void apply_dash(sc_engine *engine, sc_node *node, const sc_field *field, const sc_value *value) {
    (void)field;
    float lengths[SC_MAX_DASHES];
    sc_style style = *style_of(node);
    style.dash = lengths;
    parse_dash(value, &style, NULL);
    set_style(engine, node, style);
}

static sc_value get_dash(const sc_engine *engine, const sc_node *node, const sc_field *field) {
    (void)field;
    const sc_style *style = style_of(node);
    sc_value *items = sc_engine_scratch(engine, style->dash_count);
    for (size_t i = 0; i < style->dash_count; i++) items[i] = sc_value_number(style->dash[i]);
    return style->dash_count ? sc_value_list(items, style->dash_count) : SC_NIL;
}

const sc_field_ops sc_dash_ops = {check_dash, apply_dash, get_dash};

/* ---- shadow. */

enum { BLUR, OFFSET_X, OFFSET_Y, COLOR, SHADOW_MEMBERS };
static const char *const shadow_members[SHADOW_MEMBERS] = {"blur", "x", "y", "color"};

static bool parse_shadow(const sc_value *value, sc_shadow *shadow, sc_error *err) {
    const sc_value *members[SHADOW_MEMBERS];
    float numbers[COLOR] = {0};
    *shadow = (sc_shadow){0};
    if (sc_value_is_off(value)) return true;
    if (!sc_value_members(value, shadow_members, SHADOW_MEMBERS, members, err)) return false;
    for (size_t i = 0; i < COLOR; i++) {
        double limit = i == BLUR ? SC_MAX_SHADOW_BLUR : SC_MAX_STYLE_LENGTH;
        if (!members[i]) continue;
        if (!sc_check_range(members[i], i == BLUR ? 0 : -limit, limit, err))
            return sc_fail_within(err, "%s", shadow_members[i]);
        numbers[i] = (float)members[i]->number;
    }
    *shadow = (sc_shadow){numbers[BLUR], numbers[OFFSET_X], numbers[OFFSET_Y], DEFAULT_SHADOW_COLOR};
    return !members[COLOR] || sc_color_parse_packed(members[COLOR], &shadow->color, err) ||
           sc_fail_within(err, "color");
}

static bool check_shadow(const sc_field *field, sc_kind kind, const sc_value *value, sc_error *err) {
    (void)field, (void)kind;
    return parse_shadow(value, &(sc_shadow){0}, err);
}

static void apply_shadow(sc_engine *engine, sc_node *node, const sc_field *field, const sc_value *value) {
    (void)field;
    sc_style style = *style_of(node);
    parse_shadow(value, &style.shadow, NULL);
    set_style(engine, node, style);
}

static sc_value get_shadow(const sc_engine *engine, const sc_node *node, const sc_field *field) {
    (void)field;
    sc_shadow shadow = style_of(node)->shadow;
    if (!shadow.color) return SC_NIL;
    const size_t count = 2 * (size_t)SHADOW_MEMBERS;
    sc_value *items = sc_engine_scratch(engine, count + 4);
    const sc_value values[] = {sc_value_number(shadow.blur), sc_value_number(shadow.x), sc_value_number(shadow.y),
                               sc_color_value(shadow.color, items + count)};
    for (size_t i = 0; i < SHADOW_MEMBERS; i++) {
        items[2 * i] = sc_value_string(shadow_members[i]);
        items[2 * i + 1] = values[i];
    }
    return (sc_value){SC_VALUE_MAP, .items = items, .count = count};
}

const sc_field_ops sc_shadow_ops = {check_shadow, apply_shadow, get_shadow};

/* ---- alt. */

static bool check_alt(const sc_field *field, sc_kind kind, const sc_value *value, sc_error *err) {
    (void)field, (void)kind;
    if (value->type == SC_VALUE_NIL) return true;
    if (value->type != SC_VALUE_STRING) return sc_fail(err, "expected a string, got %s", sc_value_describe(value));
    if (value->size > SC_MAX_TEXT_BYTES) return sc_fail(err, "expected at most %d bytes", SC_MAX_TEXT_BYTES);
    return sc_text_valid(value->text, value->size) || sc_fail(err, "expected UTF-8 text without NUL");
}

static void apply_alt(sc_engine *engine, sc_node *node, const sc_field *field, const sc_value *value) {
    (void)field;
    sc_resource *resource = value->type == SC_VALUE_NIL ? NULL : sc_resource_create(SC_RESOURCE_STRING);
    if (resource) resource->string.text = sc_copy(value->text, value->size);
    sc_node_give_resource(engine, node, SC_ROLE_ALT, resource);
}

static sc_value get_alt(const sc_engine *engine, const sc_node *node, const sc_field *field) {
    (void)engine, (void)field;
    const sc_resource *resource = sc_node_table_resource(sc_node_table_of(node), node->slot, SC_ROLE_ALT);
    return sc_value_string(resource ? resource->string.text : NULL);
}

const sc_field_ops sc_alt_ops = {check_alt, apply_alt, get_alt};
