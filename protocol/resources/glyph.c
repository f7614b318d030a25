#include "protocol/resources/class.h"

static size_t write_glyph(const sc_resource *resource, const sc_resource_writer *writer) {
    const sc_glyph *glyph = &resource->glyph;
    sc_put_array(writer->out, glyph->length);
    for (uint32_t i = 0; i < glyph->length; i++) sc_put_integer(writer->out, glyph->path[i]);
    return 1;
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
}

static void free_glyph(sc_resource *resource) { free(resource->glyph.path); }

const sc_resource_class sc_glyph_class = {
    .write = write_glyph,
    .read = read_glyph,
    .free = free_glyph,
    .kept_when_idle = true,
};
