/* TexturePacker's JSON, as a hash, an array or Phaser's list of textures. Aseprite writes the first two. */
#include <glib.h>
#include <jansson.h>
#include <math.h>

#include "server/content/sheet.h"

static bool read_number(const json_t *frame, const char *part, const char *key, double *out, sc_error *err) {
    const json_t *number = json_object_get(json_object_get(frame, part), key);
    *out = json_number_value(number);
    return json_is_number(number) ||
           sc_fail(err, "\"%s\" needs a number \"%s\"%s", part, key, json_is_string(number) ? ", without quotes" : "");
}

static bool read_pair(const json_t *frame, const char *part, const char *first_key, double *first,
                      const char *second_key, double *second, sc_error *err) {
    return read_number(frame, part, first_key, first, err) && read_number(frame, part, second_key, second, err);
}

static bool read_flag(const json_t *frame, const char *key, bool *out, sc_error *err) {
    const json_t *flag = json_object_get(frame, key);
    *out = json_is_true(flag);
    return !flag || json_is_boolean(flag) || sc_fail(err, "\"%s\" must be true or false", key);
}

static double member(const json_t *object, const char *part, const char *key, double fallback) {
    const json_t *number = json_object_get(json_object_get(object, part), key);
    return json_is_number(number) ? json_number_value(number) : fallback;
}

/* Aseprite counts its inner padding as part of the frame, and not as part of spriteSourceSize. */
static void remove_padding(const json_t *json, sc_packed_frame *frame) {
    double padding = (frame->width - member(json, "spriteSourceSize", "w", frame->width)) / 2;
    if (padding < 1 || padding != floor(padding) ||
        frame->height - member(json, "spriteSourceSize", "h", frame->height) != 2 * padding)
        return;
    frame->x += padding;
    frame->y += padding;
    frame->width -= 2 * padding;
    frame->height -= 2 * padding;
}

static bool read_frame(sc_sheet *sheet, const char *name, const json_t *json, sc_error *err) {
    sc_packed_frame frame = {0};
    bool trimmed;
    if (!read_pair(json, "frame", "x", &frame.x, "y", &frame.y, err) ||
        !read_pair(json, "frame", "w", &frame.width, "h", &frame.height, err) ||
        !read_flag(json, "rotated", &frame.rotated, err) || !read_flag(json, "trimmed", &trimmed, err))
        return false;
    remove_padding(json, &frame);
    frame.pivot_x = member(json, "anchor", "x", member(json, "pivot", "x", 0.5));
    frame.pivot_y = member(json, "anchor", "y", member(json, "pivot", "y", 0.5));
    frame.duration_s = json_number_value(json_object_get(json, "duration")) / 1000;
    frame.whole_width = frame.width;
    frame.whole_height = frame.height;
    if ((trimmed || json_object_get(json, "spriteSourceSize")) &&
        !read_pair(json, "spriteSourceSize", "x", &frame.left, "y", &frame.top, err))
        return false;
    if ((trimmed || json_object_get(json, "sourceSize")) &&
        !read_pair(json, "sourceSize", "w", &frame.whole_width, "h", &frame.whole_height, err))
        return false;
    sheet->has_polygons |= json_object_get(json, "triangles") != NULL;
    return sc_sheet_add(sheet, name, &frame, err);
}

static bool read_frames(sc_sheet *sheet, json_t *frames, sc_error *err) {
    const char *name;
    size_t index;
    json_t *frame;
    json_object_foreach(frames, name, frame) {
        if (!read_frame(sheet, name, frame, err)) return sc_fail_within(err, "frame '%.200s'", name);
    }
    json_array_foreach(frames, index, frame) {
        name = json_string_value(json_object_get(frame, "filename"));
        if (!name) return sc_fail(err, "frame number %zu: it needs a string \"filename\"", index + 1);
        if (!read_frame(sheet, name, frame, err)) return sc_fail_within(err, "frame '%.200s'", name);
    }
    return true;
}

/* `about` is the file's `meta`, or one of Phaser's textures. TexturePacker writes the scale as a string. */
static bool read_page(sc_sheet *sheet, const json_t *about, json_t *frames, sc_error *err) {
    if (!json_is_object(frames) && !json_is_array(frames)) return sc_fail(err, "it has no \"frames\" object or array");
    const json_t *scale = json_object_get(about, "scale");
    return sc_sheet_add_page(sheet, json_string_value(json_object_get(about, "image")), member(about, "size", "w", 0),
                             member(about, "size", "h", 0),
                             json_is_string(scale) ? g_ascii_strtod(json_string_value(scale), NULL)
                                                   : json_number_value(scale),
                             err) &&
           read_frames(sheet, frames, err);
}

/* An Aseprite tag is a range of the file's frames, which start at `first` in the sheet. A tag that reaches past them,
 * as it does when only some frames were exported, is left out. A ping-pong stops short of its first frame, so that it
 * repeats evenly. */
static bool read_aseprite_tag(sc_sheet *sheet, size_t first, const json_t *tag, sc_error *err) {
    const char *name = json_string_value(json_object_get(tag, "name"));
    const char *direction = json_string_value(json_object_get(tag, "direction"));
    json_int_t from = json_integer_value(json_object_get(tag, "from"));
    json_int_t to = json_integer_value(json_object_get(tag, "to"));
    if (!name || from < 0 || to < from || (size_t)to >= sheet->names.count - first) return true;
    bool reverses = direction && strstr(direction, "reverse"), returns = direction && strstr(direction, "pingpong");
    sc_sheet_add_tag(sheet, name);
    json_int_t span = to - from, steps = returns && span ? 2 * span : span + 1;
    for (json_int_t step = 0; step < steps; step++) {
        json_int_t along = step <= span ? step : 2 * span - step;
        if (!sc_sheet_add_to_tag(sheet, sheet->names.items[first + (size_t)(reverses ? to - along : from + along)],
                                 err))
            return false;
    }
    return true;
}

static bool read_tags(sc_sheet *sheet, size_t first, json_t *root, sc_error *err) {
    const char *name;
    size_t index;
    json_t *tag, *frame;
    json_array_foreach(json_object_get(json_object_get(root, "meta"), "frameTags"), index, tag) {
        if (!read_aseprite_tag(sheet, first, tag, err)) return false;
    }
    json_object_foreach(json_object_get(root, "animations"), name, tag) {
        if (!json_array_size(tag) || (first && sc_sheet_find_tag(sheet, name, NULL))) continue;
        sc_sheet_add_tag(sheet, name);
        json_array_foreach(tag, index, frame) {
            if (!sc_sheet_add_to_tag(sheet, json_is_string(frame) ? json_string_value(frame) : "", err)) return false;
        }
    }
    return true;
}

/* Aseprite keeps a pivot in a slice. Each of the slice's keys holds from its frame until the next key. */
static void read_slice_pivots(sc_sheet *sheet, size_t first, const json_t *slices) {
    size_t index;
    const json_t *slice, *keys = NULL;
    json_array_foreach(slices, index, slice) {
        if (!keys && json_object_get(json_array_get(json_object_get(slice, "keys"), 0), "pivot"))
            keys = json_object_get(slice, "keys");
    }
    const json_t *key = NULL;
    for (size_t i = first, next = 0; keys && i < sheet->frames.count; i++) {
        while (next < json_array_size(keys) &&
               json_integer_value(json_object_get(json_array_get(keys, next), "frame")) <= (json_int_t)(i - first))
            key = json_array_get(keys, next++);
        if (!json_object_get(key, "pivot")) continue;
        sc_sheet_frame *frame = &sheet->frames.items[i];
        frame->pivot_x = (member(key, "bounds", "x", 0) + member(key, "pivot", "x", 0)) / frame->picture.whole_width;
        frame->pivot_y = (member(key, "bounds", "y", 0) + member(key, "pivot", "y", 0)) / frame->picture.whole_height;
        sheet->has_pivots = true;
    }
}

static bool read_root(sc_sheet *sheet, json_t *root, sc_error *err) {
    json_t *frames = json_object_get(root, "frames"), *meta = json_object_get(root, "meta"), *item;
    const json_t *textures = frames ? NULL : json_object_get(root, "textures");
    size_t first = sheet->frames.count, index;
    if (!json_is_array(textures) && !read_page(sheet, meta, frames, err)) return false;
    json_array_foreach(textures, index, item) {
        if (!read_page(sheet, item, json_object_get(item, "frames"), err))
            return sc_fail_within(err, "texture number %zu", index + 1);
    }
    json_array_foreach(json_object_get(meta, "related_multi_packs"), index, item) {
        if (json_is_string(item) && sheet->related.count < SC_MAX_SHEET_PAGES)
            SC_PUSH(sheet->related, sc_copy_text(json_string_value(item)));
    }
    read_slice_pivots(sheet, first, json_object_get(meta, "slices"));
    return read_tags(sheet, first, root, err);
}

bool sc_sheet_read_json(sc_sheet *sheet, sc_bytes text, sc_error *err) {
    json_error_t problem;
    json_t *root = json_loadb((const char *)text.data, text.size, JSON_REJECT_DUPLICATES, &problem);
    if (!root && json_error_code(&problem) == json_error_invalid_utf8)
        return sc_fail(err, "line %d: it is not UTF-8; save it as UTF-8", problem.line);
    if (!root) return sc_fail(err, "line %d: it is not valid JSON: %s", problem.line, problem.text);
    bool ok = read_root(sheet, root, err);
    json_decref(root);
    return ok;
}
