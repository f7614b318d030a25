/* The `gradient` field is a list of stops, alone or in a table with `angle` or `radial`. */
#include "server/engine/style.h"

#include "server/engine/color.h"

enum { MAX_GIVEN_STOPS = SC_MAX_GRADIENT_STOPS / 2, DOWNWARDS = 180 };
enum { STOPS, ANGLE, RADIAL, GRADIENT_MEMBERS };

/* A stop is a colour, or an offset and a colour. An offset that was not given is NaN. */
static bool parse_stop(const sc_value *value, double least_offset, sc_gradient_stop *stop, sc_error *err) {
    stop->offset = NAN;
    if (value->type != SC_VALUE_LIST || value->count != 2) return sc_color_parse_packed(value, &stop->color, err);
    if (!sc_check_range(&value->items[0], 0, 1, err)) return sc_fail_within(err, "its offset");
    stop->offset = value->items[0].number;
    if (stop->offset < least_offset)
        return sc_fail(err, "its offset %g is below the one before it, %g", stop->offset, least_offset);
    return sc_color_parse_packed(&value->items[1], &stop->color, err);
}

/* As in CSS, stops without an offset are spread evenly between those that have one. */
static void spread_offsets(sc_gradient_stop *stops, size_t count) {
    if (isnan(stops[0].offset)) stops[0].offset = 0;
    if (isnan(stops[count - 1].offset)) stops[count - 1].offset = 1;
    for (size_t i = 1, next = 0; i < count; i++) {
        while (next < i || isnan(stops[next].offset)) next++;
        double before = stops[i - 1].offset;
        if (next > i) stops[i].offset = before + (stops[next].offset - before) / (double)(next - i + 1);
    }
}

/* `gradient->stops` has room for MAX_GIVEN_STOPS. */
static bool parse_gradient(const sc_value *value, sc_gradient *gradient, sc_error *err) {
    static const char *const names[GRADIENT_MEMBERS] = {"stops", "angle", "radial"};
    const sc_value *members[GRADIENT_MEMBERS] = {value};
    if (value->type == SC_VALUE_MAP && !sc_value_members(value, names, GRADIENT_MEMBERS, members, err)) return false;
    const sc_value *stops = members[STOPS];
    if (!stops || stops->type != SC_VALUE_LIST || stops->count < 2)
        return sc_fail(err, "expected a list of two or more colours, such as {\"red\", \"blue\"}");
    if (stops->count > MAX_GIVEN_STOPS)
        return sc_fail(err, "expected at most %d stops, got %zu", MAX_GIVEN_STOPS, stops->count);
    if (members[ANGLE] && !sc_check_finite(members[ANGLE], err)) return sc_fail_within(err, "angle");
    if (members[RADIAL] && !sc_check_bool(members[RADIAL], err)) return sc_fail_within(err, "radial");
    gradient->angle = members[ANGLE] ? fmod(members[ANGLE]->number, 360) : DOWNWARDS;
    gradient->radial = members[RADIAL] && members[RADIAL]->boolean;
    gradient->count = (uint32_t)stops->count;
    double least_offset = 0;
    for (size_t i = 0; i < stops->count; i++) {
        if (!parse_stop(&stops->items[i], least_offset, &gradient->stops[i], err))
            return sc_fail_within(err, "stop %zu", i + 1);
        least_offset = fmax(least_offset, gradient->stops[i].offset);
    }
    spread_offsets(gradient->stops, gradient->count);
    return true;
}

static bool is_transparent(sc_gradient_stop stop) { return !(stop.color & 255); }

/* Viewers interpolate straight colours, so a fade to transparent black would pass through grey. A transparent stop
 * therefore becomes one for each of its neighbours, with that neighbour's colour. */
static sc_gradient split_transparent_stops(sc_gradient given) {
    sc_gradient split = given;
    split.stops = sc_alloc(2 * (size_t)given.count, sizeof *split.stops);
    split.count = 0;
    for (const sc_gradient_stop *stop = given.stops, *last = stop + given.count - 1; stop <= last; stop++) {
        if (!is_transparent(*stop)) {
            split.stops[split.count++] = *stop;
            continue;
        }
        if (stop > given.stops) split.stops[split.count++] = (sc_gradient_stop){stop->offset, stop[-1].color & ~255u};
        if (stop < last) split.stops[split.count++] = (sc_gradient_stop){stop->offset, stop[1].color & ~255u};
    }
    return split;
}

static bool check_gradient(const sc_field *field, sc_kind kind, const sc_value *value, sc_error *err) {
    (void)field, (void)kind;
    sc_gradient_stop stops[MAX_GIVEN_STOPS];
    return sc_value_is_off(value) || parse_gradient(value, &(sc_gradient){.stops = stops}, err);
}

static void apply_gradient(sc_engine *engine, sc_node *node, const sc_field *field, const sc_value *value) {
    (void)field;
    sc_gradient_stop stops[MAX_GIVEN_STOPS];
    sc_gradient given = {.stops = stops};
    sc_resource *resource = NULL;
    if (parse_gradient(value, &given, NULL)) {
        resource = sc_resource_create(SC_RESOURCE_GRADIENT);
        resource->gradient = split_transparent_stops(given);
    }
    sc_node_give_resource(engine, node, SC_ROLE_GRADIENT, resource);
}

static sc_value get_gradient(const sc_engine *engine, const sc_node *node, const sc_field *field) {
    (void)field;
    enum { MAP_ITEMS = 4, ITEMS_PER_STOP = 6 }; /* A stop is a pair, whose colour has up to four items. */
    const sc_resource *resource = sc_node_table_resource(sc_node_table_of(node), node->slot, SC_ROLE_GRADIENT);
    if (!resource) return SC_NIL;
    const sc_gradient *gradient = &resource->gradient;
    sc_value *map = sc_engine_scratch(engine, MAP_ITEMS + (size_t)gradient->count * (1 + ITEMS_PER_STOP));
    sc_value *list = map + MAP_ITEMS, *pair = list + gradient->count;
    size_t count = 0;
    for (const sc_gradient_stop *stop = gradient->stops; stop < gradient->stops + gradient->count; stop++) {
        if (count && is_transparent(*stop) && is_transparent(stop[-1]) && stop[-1].offset == stop->offset) continue;
        pair[0] = sc_value_number(stop->offset);
        pair[1] = sc_color_value(is_transparent(*stop) ? 0 : stop->color, pair + 2);
        list[count++] = sc_value_list(pair, 2);
        pair += ITEMS_PER_STOP;
    }
    map[0] = sc_value_string(SC_LIST_PART);
    map[1] = sc_value_list(list, count);
    map[2] = sc_value_string(gradient->radial ? "radial" : "angle");
    map[3] = gradient->radial ? sc_value_bool(true) : sc_value_number(gradient->angle);
    return (sc_value){SC_VALUE_MAP, .items = map, .count = MAP_ITEMS};
}

const sc_field_ops sc_gradient_ops = {check_gradient, apply_gradient, get_gradient};
