#include "protocol/resources/class.h"

#include "shared/limits.h"

static size_t write_glyph(const sc_resource *resource, const sc_resource_writer *writer) {
    const sc_glyph *glyph = &resource->glyph;
    sc_put_array(writer->out, glyph->length);
    for (uint32_t i = 0; i < glyph->length; i++) sc_put_integer(writer->out, glyph->path[i]);
    const sc_color_glyph *color = glyph->color;
    if (!color) return 1;
    const int64_t fields[] = {color->picture.width, color->picture.height, color->left,
                              color->bottom,        color->right,          color->top};
    sc_put_array(writer->out, 1 + SC_COUNT(fields));
    sc_put_bin(writer->out, color->picture.asset.bytes, SC_ASSET_ID_BYTES);
    for (size_t i = 0; i < SC_COUNT(fields); i++) sc_put_integer(writer->out, fields[i]);
    return 2;
}

static void read_color(sc_list list, sc_color_glyph *color) {
    sc_picture *picture = &color->picture;
    sc_list_asset(&list, &picture->asset);
    picture->whole_width = picture->width = (uint32_t)sc_list_between(&list, 1, SC_MAX_IMAGE_SIDE);
    picture->whole_height = picture->height = (uint32_t)sc_list_between(&list, 1, SC_MAX_IMAGE_SIDE);
    color->left = (int16_t)sc_list_between(&list, INT16_MIN, INT16_MAX);
    color->bottom = (int16_t)sc_list_between(&list, INT16_MIN, INT16_MAX);
    color->right = (int16_t)sc_list_between(&list, color->left, INT16_MAX);
    color->top = (int16_t)sc_list_between(&list, color->bottom, INT16_MAX);
    sc_list_finish(&list);
}

static void read_glyph(sc_resource *resource, sc_resource_reader *reader) {
    sc_glyph *glyph = &resource->glyph;
    sc_list path = sc_list_inner(reader->fields);
    glyph->path = sc_resource_reader_alloc(reader, path.left, sizeof *glyph->path);
    while (sc_list_more(&path)) {
        sc_path_verb verb = (sc_path_verb)sc_list_between(&path, SC_PATH_MOVE, SC_PATH_CLOSE);
        unsigned coordinates = 2 * sc_verb_points(verb);
        glyph->path[glyph->length++] = (int16_t)verb;
        if (path.left < coordinates) sc_list_fail(&path);
        for (unsigned i = 0; i < coordinates && path.left; i++)
            glyph->path[glyph->length++] = (int16_t)sc_list_between(&path, INT16_MIN, INT16_MAX);
    }
    if (!sc_list_more(reader->fields) || !sc_wire_at_array(path.cursor)) return;
    glyph->color = SC_NEW(sc_color_glyph);
    glyph->length = 0;
    read_color(sc_list_inner(reader->fields), glyph->color);
}

static void free_glyph(sc_resource *resource) {
    free(resource->glyph.path);
    free(resource->glyph.color);
}

static const sc_asset_id *image_of(const sc_resource *resource, uint32_t index) {
    return resource->glyph.color && !index ? &resource->glyph.color->picture.asset : NULL;
}

static sc_feature_set features_of(const sc_resource *resource) { return resource->glyph.color ? SC_FEATURE_EMOJI : 0; }

const sc_resource_class sc_glyph_class = {
    .write = write_glyph,
    .read = read_glyph,
    .free = free_glyph,
    .image = image_of,
    .features = features_of,
    .kept_when_idle = true,
};
