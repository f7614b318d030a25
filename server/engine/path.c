#include "server/engine/path.h"

#include <assert.h>
#include <string.h>

#include "server/engine/intern.h"
#include "server/engine/path_data.h"

/* Coordinates travel in 1/64 of a unit, or more finely if the whole path is small, since it is then likely to be scaled
 * up. Path data gets more bits than a list of points, whose appended steps should stay short. */
enum { COARSEST_SHIFT = 6, POINT_BITS = 14, DATA_BITS = 18 };

/* A path's `width` and `height` are how far its points reach from its origin, for the encoder's precision. */
static void include_point(sc_resource *resource, sc_point point) {
    resource->width = fmax(resource->width, fabs(point.x));
    resource->height = fmax(resource->height, fabs(point.y));
}

static void measure(sc_resource *resource) {
    sc_path *path = &resource->path;
    for (uint32_t i = 0; i < path->count; i++) include_point(resource, path->points[i]);
    double reach = path->count < 2 ? SC_MAX_PATH_COORDINATE : fmax(fmax(resource->width, resource->height), 1e-3);
    double shift = (path->verb_count ? DATA_BITS : POINT_BITS) - ceil(log2(reach));
    path->shift = (uint8_t)sc_clamp(shift, COARSEST_SHIFT, SC_MAX_PATH_SHIFT);
}

static bool read_point(const sc_value *value, sc_point *point, sc_error *err) {
    static const char *const names[] = {"x", "y"};
    const sc_value *members[2];
    if (!sc_value_members(value, names, 2, members, err)) return false;
    if (!members[0] || !members[1]) return sc_fail(err, "expected {x, y}");
    for (size_t i = 0; i < 2; i++)
        if (!sc_check_range(members[i], -SC_MAX_PATH_COORDINATE, SC_MAX_PATH_COORDINATE, err)) return false;
    *point = (sc_point){members[0]->number, members[1]->number};
    return true;
}

static bool read_points(sc_path *path, const sc_value *list, sc_error *err) {
    if (list->type != SC_VALUE_LIST)
        return sc_fail(err, "expected a list such as {{0, 0}, {100, 50}}, got %s", sc_value_describe(list));
    if (list->count > SC_MAX_PATH_POINTS)
        return sc_fail(err, "a path has at most %d points, not %zu", SC_MAX_PATH_POINTS, list->count);
    for (size_t i = 0; i < list->count; i++) {
        sc_point point;
        if (!read_point(&list->items[i], &point, err)) return sc_fail_within(err, "point %zu", i + 1);
        sc_path_push(path, point);
    }
    return true;
}

static void free_data_text(sc_resource *resource) { free(resource->attachment); }

/* The text is kept as the attachment, which is NULL for a list of points. */
static bool read_data(sc_resource *resource, const sc_value *data, sc_error *err) {
    if (data->type != SC_VALUE_STRING) return sc_fail(err, "expected SVG path data, got %s", sc_value_describe(data));
    if (!sc_path_parse(&resource->path, data->text, data->size, err)) return false;
    resource->attachment = sc_copy(data->text, data->size);
    resource->release_attachment = free_data_text;
    return true;
}

static bool is_given(const sc_value *value) { return value && value->type != SC_VALUE_NIL; }

static bool read_switch(const sc_value *value, const char *name, bool *on, sc_error *err) {
    if (is_given(value) && !sc_check_bool(value, err)) return sc_fail_within(err, "%s", name);
    if (value) *on = is_given(value) && value->boolean;
    return true;
}

static bool fill(sc_resource *resource, const sc_resource *old, const sc_value *const given[], sc_error *err) {
    sc_path *path = &resource->path;
    const sc_value *points = given[SC_CONTENT_POINTS], *data = given[SC_CONTENT_D];
    sc_value old_data = sc_value_string(old ? old->attachment : NULL);
    if (is_given(points) && is_given(data)) return sc_fail(err, "a path has either points or d, not both");
    if (!data && !is_given(points)) data = &old_data;
    if (old && !is_given(data)) *path = (sc_path){.closed = old->path.closed, .smooth = old->path.smooth};
    if (!read_switch(given[SC_CONTENT_CLOSED], "closed", &path->closed, err) ||
        !read_switch(given[SC_CONTENT_SMOOTH], "smooth", &path->smooth, err))
        return false;
    if (is_given(data)) {
        if (path->closed || path->smooth)
            return sc_fail(err, "closed and smooth apply to points; in d, use Z and curves");
        return read_data(resource, data, err) || sc_fail_within(err, "d");
    }
    if (is_given(points)) return read_points(path, points, err) || sc_fail_within(err, "points");
    for (uint32_t i = 0; !points && old && !old->attachment && i < old->path.count; i++)
        sc_path_push(path, old->path.points[i]);
    return true;
}

bool sc_path_build(sc_engine *engine, const sc_resource *old, const sc_value *const given[SC_CONTENT_KEY_COUNT],
                   sc_resource **content, sc_error *err) {
    sc_resource *resource = sc_resource_create(SC_RESOURCE_PATH);
    if (!fill(resource, old, given, err)) {
        sc_resource_release(resource);
        return false;
    }
    measure(resource);
    /* A list of points can grow, so it is never shared with another node. */
    *content = resource->attachment ? sc_intern(engine->interned, resource, resource->attachment) : resource;
    return true;
}

sc_value sc_path_get(const sc_engine *engine, const sc_resource *content, sc_content_key key) {
    const sc_path *path = &content->path;
    if (key == SC_CONTENT_CLOSED || key == SC_CONTENT_SMOOTH)
        return sc_value_bool(key == SC_CONTENT_CLOSED ? path->closed : path->smooth);
    if (key == SC_CONTENT_D) return sc_value_string(content->attachment);
    if (content->attachment) return SC_NIL;
    sc_value *list = sc_engine_scratch(engine, 3 * (size_t)path->count), *pair = list + path->count;
    for (uint32_t i = 0; i < path->count; i++, pair += 2) {
        pair[0] = sc_value_number(path->points[i].x);
        pair[1] = sc_value_number(path->points[i].y);
        list[i] = sc_value_list(pair, 2);
    }
    return sc_value_list(list, path->count);
}

static sc_resource *content_of(const sc_node *node) {
    sc_resource *content = sc_node_table_content(sc_node_table_of(node), node->slot);
    assert(content && content->type == SC_RESOURCE_PATH);
    return content;
}

const sc_curve *sc_node_curve(const sc_node *node) { return sc_path_curve(&content_of(node)->path); }

static sc_value get_length(const sc_engine *engine, const sc_node *node, const sc_field *field) {
    (void)engine, (void)field;
    return sc_value_number(sc_curve_length(sc_node_curve(node)));
}

const sc_field_ops sc_path_length_ops = {.check = sc_field_refuse_writing, .get = get_length};

bool sc_path_check_append(const sc_resource *content, size_t pending, sc_point point, sc_error *err) {
    if (content->attachment)
        return sc_fail(err, "points can be appended to a path made of points, but not to one made of d");
    if (content->path.count + pending >= SC_MAX_PATH_POINTS)
        return sc_fail(err, "a path has at most %d points", SC_MAX_PATH_POINTS);
    return fmax(fabs(point.x), fabs(point.y)) <= SC_MAX_PATH_COORDINATE ||
           sc_fail(err, "a point may be at most %d from the path's origin", SC_MAX_PATH_COORDINATE);
}

void sc_path_append(const sc_node *node, sc_point point) {
    sc_resource *content = content_of(node);
    sc_path_push(&content->path, point);
    include_point(content, point);
    sc_node_table_note(sc_node_table_of(node), node->slot, SC_CHANGE_APPENDED);
}
