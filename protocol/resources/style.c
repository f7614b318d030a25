#include "protocol/resources/class.h"

#include "shared/json.h"

const sc_style_choice_info sc_style_choices[SC_CHOICE_COUNT] = {
    [SC_CHOICE_BLEND] = {"blend", 4, {"normal", "add", "multiply", "screen"}},
    [SC_CHOICE_FILTER] = {"filter", 2, {"smooth", "nearest"}},
    [SC_CHOICE_CAP] = {"cap", 3, {"butt", "round", "square"}},
    [SC_CHOICE_JOIN] = {"join", 3, {"miter", "round", "bevel"}},
    [SC_CHOICE_FILL_RULE] = {"fill_rule", 2, {"nonzero", "evenodd"}},
};

static size_t write_style(const sc_resource *resource, const sc_resource_writer *writer) {
    const sc_style *style = &resource->style;
    sc_buffer *out = writer->out;
    for (size_t i = 0; i < SC_CHOICE_COUNT; i++) sc_put_integer(out, style->choices[i]);
    sc_put_number(out, style->shadow.blur);
    sc_put_number(out, style->shadow.x);
    sc_put_number(out, style->shadow.y);
    sc_put_integer(out, style->shadow.color);
    sc_put_array(out, style->dash_count);
    for (size_t i = 0; i < style->dash_count; i++) sc_put_number(out, style->dash[i]);
    return SC_CHOICE_COUNT + 5;
}

static void read_style(sc_resource *resource, sc_resource_reader *reader) {
    sc_style *style = &resource->style;
    sc_list *fields = reader->fields;
    for (size_t i = 0; i < SC_CHOICE_COUNT; i++) {
        uint8_t choice = (uint8_t)sc_list_between(fields, 0, UINT8_MAX);
        style->choices[i] = choice < sc_style_choices[i].count ? choice : 0; /* A later version may have more. */
    }
    style->shadow.blur = (float)sc_list_number_between(fields, 0, SC_MAX_SHADOW_BLUR);
    style->shadow.x = (float)sc_list_number_between(fields, -SC_MAX_STYLE_LENGTH, SC_MAX_STYLE_LENGTH);
    style->shadow.y = (float)sc_list_number_between(fields, -SC_MAX_STYLE_LENGTH, SC_MAX_STYLE_LENGTH);
    style->shadow.color = (uint32_t)sc_list_between(fields, 0, UINT32_MAX);
    sc_list dash = sc_list_inner(fields);
    if (dash.left > SC_MAX_DASHES) sc_list_fail(&dash);
    style->dash = sc_resource_reader_alloc(reader, dash.left, sizeof *style->dash);
    float sum = 0;
    while (sc_list_more(&dash))
        sum += style->dash[style->dash_count++] = (float)sc_list_number_between(&dash, 0, SC_MAX_STYLE_LENGTH);
    if (sum == 0) style->dash_count = 0;
}

static void write_style_json(const sc_resource *resource, sc_buffer *out) {
    const sc_style *style = &resource->style;
    sc_json_put(out, "{");
    for (size_t i = 0; i < SC_CHOICE_COUNT; i++)
        sc_json_text(out, sc_style_choices[i].name, sc_style_choices[i].values[style->choices[i]]);
    sc_json_open(out, "dash", '[');
    for (size_t i = 0; i < style->dash_count; i++) sc_json_number(out, NULL, style->dash[i]);
    sc_json_close(out, ']');
    if (style->shadow.color) {
        sc_json_open(out, "shadow", '{');
        sc_json_number(out, "blur", style->shadow.blur);
        sc_json_number(out, "x", style->shadow.x);
        sc_json_number(out, "y", style->shadow.y);
        sc_json_put(out, ",\"color\":");
        sc_json_put_rgba(out, style->shadow.color);
        sc_json_close(out, '}');
    }
    sc_json_put(out, "}");
}

static void free_style(sc_resource *resource) { free(resource->style.dash); }

static sc_feature_set style_features(const sc_resource *resource) {
    const sc_style *style = &resource->style;
    return (style->blend ? SC_FEATURE_BLEND : 0) | (style->filter ? SC_FEATURE_FILTER : 0) |
           (style->shadow.color ? SC_FEATURE_SHADOWS : 0);
}

const sc_resource_class sc_style_class = {
    .write = write_style,
    .read = read_style,
    .write_json = write_style_json,
    .free = free_style,
    .features = style_features,
};
