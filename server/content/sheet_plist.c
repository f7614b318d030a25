/* cocos2d's property lists, formats 0 to 3. A frame's keys tell its format, so `format` need not be there. */
#include <math.h>
#include <string.h>

#include "server/content/plist.h"
#include "server/content/sheet.h"

enum { LAST_FORMAT = 3 };

static bool read_number(plist_t dict, const char *key, bool needed, double *out, sc_error *err) {
    plist_t node = sc_plist_item(dict, key);
    return (!node && !needed) || sc_plist_number(node, out) || sc_fail(err, "it needs a number '%s'", key);
}

static bool read_numbers(plist_t dict, const char *key, bool needed, double *out, size_t count, sc_error *err) {
    plist_t node = sc_plist_item(dict, key);
    return (!node && !needed) || sc_plist_parse_numbers(sc_plist_string(node), out, count) ||
           sc_fail(err, "it needs a string '%s' like %s", key, count == 4 ? "{{0,0},{32,32}}" : "{32,32}");
}

static bool read_flag(plist_t dict, const char *key, bool *out, sc_error *err) {
    plist_t node = sc_plist_item(dict, key);
    *out = sc_plist_is(node, PLIST_BOOLEAN) && plist_bool_val_is_true(node);
    return !node || sc_plist_is(node, PLIST_BOOLEAN) || sc_fail(err, "'%s' must be <true/> or <false/>", key);
}

typedef struct {
    double rect[4];
    double offset[2]; /* The offset runs from the middle of the whole frame to that of the trimmed one, y up. */
    double whole[2];  /* The untrimmed size is 0 if it is not stated. Old packers wrote some as negative. */
    bool rotated;
} packing;

static bool read_format_0(plist_t dict, packing *p, sc_error *err) {
    return read_number(dict, "x", true, &p->rect[0], err) && read_number(dict, "y", true, &p->rect[1], err) &&
           read_number(dict, "width", true, &p->rect[2], err) && read_number(dict, "height", true, &p->rect[3], err) &&
           read_number(dict, "offsetX", false, &p->offset[0], err) &&
           read_number(dict, "offsetY", false, &p->offset[1], err) &&
           read_number(dict, "originalWidth", false, &p->whole[0], err) &&
           read_number(dict, "originalHeight", false, &p->whole[1], err);
}

static bool read_format_1_or_2(plist_t dict, packing *p, sc_error *err) {
    return read_numbers(dict, "frame", true, p->rect, 4, err) &&
           read_numbers(dict, "offset", false, p->offset, 2, err) &&
           read_numbers(dict, "sourceSize", false, p->whole, 2, err) && read_flag(dict, "rotated", &p->rotated, err);
}

/* spriteSize overrides the size in textureRect, which some packers swap for a rotated frame. */
static bool read_format_3(plist_t dict, packing *p, sc_error *err) {
    return read_numbers(dict, "textureRect", true, p->rect, 4, err) &&
           read_numbers(dict, "spriteSize", false, p->rect + 2, 2, err) &&
           read_numbers(dict, "spriteOffset", false, p->offset, 2, err) &&
           read_numbers(dict, "spriteSourceSize", false, p->whole, 2, err) &&
           read_flag(dict, "textureRotated", &p->rotated, err);
}

static bool read_packing(plist_t dict, packing *p, sc_error *err) {
    if (sc_plist_item(dict, "textureRect")) return read_format_3(dict, p, err);
    if (sc_plist_item(dict, "frame")) return read_format_1_or_2(dict, p, err);
    if (sc_plist_item(dict, "x") || sc_plist_item(dict, "width")) return read_format_0(dict, p, err);
    return sc_fail(err, "it has no 'textureRect', 'frame' or 'x' to say where it is");
}

static void read_aliases(sc_sheet *sheet, plist_t aliases) {
    for (uint32_t i = 0; sc_plist_is(aliases, PLIST_ARRAY) && i < plist_array_get_size(aliases); i++) {
        const char *alias = sc_plist_string(plist_array_get_item(aliases, i));
        if (alias) sc_sheet_add_alias(sheet, alias);
    }
}

static bool read_frame(sc_sheet *sheet, const char *name, plist_t dict, sc_error *err) {
    packing p = {0};
    if (!read_packing(dict, &p, err)) return false;
    sc_packed_frame frame = {.x = p.rect[0], .y = p.rect[1], .width = p.rect[2], .height = p.rect[3]};
    frame.rotated = p.rotated;
    frame.whole_width = p.whole[0] == 0 ? frame.width : fabs(p.whole[0]);
    frame.whole_height = p.whole[1] == 0 ? frame.height : fabs(p.whole[1]);
    frame.left = (frame.whole_width - frame.width) / 2 + p.offset[0];
    frame.top = (frame.whole_height - frame.height) / 2 - p.offset[1];
    double anchor[2]; /* A plist's anchor has y up. */
    bool has_anchor = sc_plist_parse_numbers(sc_plist_string(sc_plist_item(dict, "anchor")), anchor, 2);
    frame.pivot_x = has_anchor ? anchor[0] : 0.5;
    frame.pivot_y = has_anchor ? 1 - anchor[1] : 0.5;
    if (!sc_sheet_add(sheet, name, &frame, err)) return false;
    sheet->has_polygons |= sc_plist_item(dict, "triangles") != NULL;
    read_aliases(sheet, sc_plist_item(dict, "aliases"));
    return true;
}

static bool read_frames(sc_sheet *sheet, plist_t frames, sc_error *err) {
    plist_dict_iter iterator = NULL;
    plist_dict_new_iter(frames, &iterator);
    bool ok = true;
    for (plist_t frame = frames; ok && frame;) {
        char *name = NULL;
        plist_dict_next_item(frames, iterator, &name, &frame);
        if (frame && name) ok = read_frame(sheet, name, frame, err) || sc_fail_within(err, "frame '%.200s'", name);
        free(name);
    }
    free(iterator);
    return ok;
}

static bool read_root(sc_sheet *sheet, plist_t root, sc_error *err) {
    plist_t frames = sc_plist_item(root, "frames"), metadata = sc_plist_item(root, "metadata");
    double format = 0, size[2];
    if (!sc_plist_is(frames, PLIST_DICT)) return sc_fail(err, "it has no 'frames' dictionary");
    if (sc_plist_number(sc_plist_item(metadata, "format"), &format) && format > LAST_FORMAT)
        return sc_fail(err, "it is of format %g; only 0 to %d are known", format, LAST_FORMAT);
    /* The size in a sheet of format 0 is not to be relied on, so it is not compared with the image. */
    bool has_size = format > 0 && sc_plist_parse_numbers(sc_plist_string(sc_plist_item(metadata, "size")), size, 2);
    return sc_sheet_add_page(sheet, sc_plist_string(sc_plist_item(metadata, "textureFileName")), has_size ? size[0] : 0,
                             has_size ? size[1] : 0, 1, err) &&
           read_frames(sheet, frames, err);
}

bool sc_sheet_read_plist(sc_sheet *sheet, sc_bytes text, sc_error *err) {
    plist_t root = sc_plist_parse(text, err);
    if (!root) return false;
    bool ok = read_root(sheet, root, err);
    plist_free(root);
    return ok;
}
