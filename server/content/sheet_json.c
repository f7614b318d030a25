/* TexturePacker's JSON, as a hash or an array. Aseprite writes the same two. */
#include <jansson.h>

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

static bool read_frame(sc_sheet *sheet, const char *name, const json_t *json, sc_error *err) {
    sc_sheet_frame frame = {0};
    bool trimmed;
    if (!read_pair(json, "frame", "x", &frame.x, "y", &frame.y, err) ||
        !read_pair(json, "frame", "w", &frame.width, "h", &frame.height, err) ||
        !read_flag(json, "rotated", &frame.rotated, err) || !read_flag(json, "trimmed", &trimmed, err))
        return false;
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

static bool read_root(sc_sheet *sheet, json_t *root, sc_error *err) {
    json_t *frames = json_object_get(root, "frames"), *meta = json_object_get(root, "meta");
    if (!frames && json_object_get(root, "textures"))
        return sc_fail(err, "it is a Phaser multi-atlas; export it as JSON (Hash) or JSON (Array)");
    if (!json_is_object(frames) && !json_is_array(frames)) return sc_fail(err, "it has no \"frames\" object or array");
    sheet->image = sc_copy_text(json_string_value(json_object_get(meta, "image")));
    sheet->image_width = json_number_value(json_object_get(json_object_get(meta, "size"), "w"));
    sheet->image_height = json_number_value(json_object_get(json_object_get(meta, "size"), "h"));
    return read_frames(sheet, frames, err);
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
