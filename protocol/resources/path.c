#include "protocol/resources/class.h"

#include <math.h>

#include "protocol/frame.h"
#include "shared/json.h"

enum { CLOSED = 1, SMOOTH = 2 };
/* A step whose two zigzag parts are both below this is packed into one integer, which takes at most five bytes. */
enum { PACKED_RANGE = 1 << 16 };

typedef struct {
    int64_t x, y;
} wire_point;

void sc_path_push(sc_path *path, sc_point point) {
    size_t capacity = path->capacity;
    if (path->count == capacity) path->points = sc_grow(path->points, &capacity, capacity + 1, sizeof point);
    path->capacity = (uint32_t)capacity;
    path->points[path->count++] = point;
}

/* ---- Geometry. */

struct sc_path_curve_cache {
    sc_curve curve;
    uint32_t count; /* The curve was built from this many points. */
};

static void follow_verbs(sc_curve *curve, const sc_path *path) {
    const sc_point *point = path->points;
    for (uint32_t i = 0; i < path->verb_count; point += sc_verb_points(path->verbs[i++])) {
        switch (path->verbs[i]) {
        case SC_PATH_MOVE: sc_curve_move_to(curve, *point); break;
        case SC_PATH_LINE: sc_curve_line_to(curve, *point); break;
        case SC_PATH_CUBIC: sc_curve_cubic_to(curve, point[0], point[1], point[2]); break;
        default: sc_curve_close(curve, false);
        }
    }
}

static void follow_points(sc_curve *curve, const sc_path *path, uint32_t from) {
    for (uint32_t i = from; i < path->count; i++)
        (!i ? sc_curve_move_to : path->smooth ? sc_curve_smooth_to : sc_curve_line_to)(curve, path->points[i]);
    if (path->closed) sc_curve_close(curve, path->smooth);
}

const sc_curve *sc_path_curve(sc_path *path) {
    if (!path->cache) path->cache = SC_NEW(struct sc_path_curve_cache);
    struct sc_path_curve_cache *cache = path->cache;
    if (cache->count == path->count) return &cache->curve;
    if (path->closed) {
        sc_curve_finish(&cache->curve);
        *cache = (struct sc_path_curve_cache){0};
    }
    if (path->verb_count)
        follow_verbs(&cache->curve, path);
    else
        follow_points(&cache->curve, path, cache->count);
    cache->count = path->count;
    return &cache->curve;
}

/* ---- The wire. */

/* Returns the point before `index` in wire units. The first point is measured from the origin. */
static wire_point point_before(const sc_path *path, uint32_t index) {
    if (!index) return (wire_point){0, 0};
    sc_point point = path->points[index - 1];
    return (wire_point){llround(ldexp(point.x, path->shift)), llround(ldexp(point.y, path->shift))};
}

static bool fits_packed(int64_t step) { return step >= -PACKED_RANGE / 2 && step < PACKED_RANGE / 2; }

size_t sc_path_write_points(const sc_path *path, uint32_t from, sc_buffer *out) {
    wire_point before = point_before(path, from);
    for (uint32_t i = from; i < path->count; i++) {
        wire_point point = point_before(path, i + 1), step = {point.x - before.x, point.y - before.y};
        if (fits_packed(step.x) && fits_packed(step.y)) {
            sc_put_integer(out, sc_zigzag((uint32_t)step.x) * PACKED_RANGE + sc_zigzag((uint32_t)step.y));
        } else {
            sc_put_array(out, 2);
            sc_put_integer(out, step.x);
            sc_put_integer(out, step.y);
        }
        before = point;
    }
    return path->count - from;
}

static wire_point read_step(sc_list *list) {
    if (!sc_wire_at_array(list->cursor)) {
        uint32_t packed = (uint32_t)sc_list_between(list, 0, UINT32_MAX);
        return (wire_point){(int32_t)sc_unzigzag(packed / PACKED_RANGE), (int32_t)sc_unzigzag(packed % PACKED_RANGE)};
    }
    sc_list pair = sc_list_inner(list);
    wire_point step;
    step.x = sc_list_integer(&pair);
    step.y = sc_list_integer(&pair);
    sc_list_finish(&pair);
    return step;
}

void sc_path_read_points(sc_path *path, sc_list *list) {
    const int64_t limit = (int64_t)SC_MAX_PATH_COORDINATE << path->shift;
    if (list->left > SC_MAX_PATH_POINTS - path->count) sc_list_fail(list);
    for (wire_point point = point_before(path, path->count); sc_list_more(list);) {
        wire_point step = read_step(list);
        point = (wire_point){point.x + step.x, point.y + step.y};
        if (llabs(point.x) > limit || llabs(point.y) > limit) sc_list_fail(list);
        sc_path_push(path, (sc_point){ldexp((double)point.x, -path->shift), ldexp((double)point.y, -path->shift)});
    }
}

uint32_t sc_path_checksum(const sc_path *path) {
    wire_point last = point_before(path, path->count);
    return path->count + 257 * (uint32_t)last.x + 65537 * (uint32_t)last.y;
}

static size_t write_path(const sc_resource *resource, const sc_resource_writer *writer) {
    const sc_path *path = &resource->path;
    sc_put_integer(writer->out, (path->closed ? CLOSED : 0) | (path->smooth ? SMOOTH : 0));
    sc_put_integer(writer->out, path->shift);
    sc_put_array(writer->out, path->verb_count);
    for (uint32_t i = 0; i < path->verb_count; i++) sc_put_integer(writer->out, path->verbs[i]);
    sc_put_array(writer->out, path->count);
    sc_path_write_points(path, 0, writer->out);
    return 4;
}

static void read_path(sc_resource *resource, sc_resource_reader *reader) {
    sc_path *path = &resource->path;
    int64_t flags = sc_list_between(reader->fields, 0, UINT32_MAX);
    path->closed = flags & CLOSED;
    path->smooth = flags & SMOOTH;
    path->shift = (uint8_t)sc_list_between(reader->fields, 0, SC_MAX_PATH_SHIFT);

    sc_list verbs = sc_list_inner(reader->fields);
    if (verbs.left > SC_MAX_PATH_POINTS) sc_list_fail(&verbs);
    path->verbs = sc_resource_reader_alloc(reader, verbs.left, 1);
    uint32_t needed = 0;
    while (sc_list_more(&verbs)) {
        sc_path_verb verb = (sc_path_verb)sc_list_between(&verbs, SC_PATH_MOVE, SC_PATH_CLOSE);
        if (verb == SC_PATH_QUAD || (!path->verb_count && verb != SC_PATH_MOVE)) sc_list_fail(&verbs);
        path->verbs[path->verb_count++] = (uint8_t)verb;
        needed += sc_verb_points(verb);
    }

    sc_list points = sc_list_inner(reader->fields);
    if (points.left > SC_MAX_PATH_POINTS || (path->verb_count && points.left != needed)) sc_list_fail(&points);
    path->points = sc_resource_reader_alloc(reader, points.left, sizeof *path->points);
    path->capacity = points.cursor->failed ? 0 : points.left;
    sc_path_read_points(path, &points);
}

void sc_path_write_json_points(const sc_path *path, uint32_t from, sc_buffer *out) {
    sc_json_put(out, "[");
    for (uint32_t i = from; i < path->count; i++) {
        sc_json_put(out, i > from ? ",[" : "[");
        sc_json_put_rounded(out, path->points[i].x);
        sc_json_put(out, ",");
        sc_json_put_rounded(out, path->points[i].y);
        sc_json_put(out, "]");
    }
    sc_json_put(out, "]");
}

static void write_path_json(const sc_resource *resource, sc_buffer *out) {
    const sc_path *path = &resource->path;
    sc_json_put(out, "{\"verbs\":\"");
    for (uint32_t i = 0; i < path->verb_count; i++) sc_buffer_append(out, &"MLQCZ"[path->verbs[i]], 1);
    sc_json_put(out, "\",\"points\":");
    sc_path_write_json_points(path, 0, out);
    sc_json_bool(out, "closed", path->closed);
    sc_json_bool(out, "smooth", path->smooth);
    sc_json_put(out, "}");
}

static void free_path(sc_resource *resource) {
    if (resource->path.cache) sc_curve_finish(&resource->path.cache->curve);
    free(resource->path.cache);
    free(resource->path.verbs);
    free(resource->path.points);
}

const sc_resource_class sc_path_class = {
    .write = write_path,
    .read = read_path,
    .write_json = write_path_json,
    .free = free_path,
};
