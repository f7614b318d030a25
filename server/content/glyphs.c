#include "server/content/glyphs.h"

#include <hb-ot.h>
#include <math.h>
#include <pango/pangocairo.h>

#include "server/content/color_glyph.h"
#include "server/content/fonts.h"
#include "shared/geometry.h"
#include "shared/log.h"

enum { SPARE_BYTES = 4 * 1024 * 1024 };
/* A number of an outline takes at most three bytes on the wire. A dense Chinese character has about 1,000. */
enum { MAX_OUTLINE_NUMBERS = 16384 };

typedef SC_ARRAY(int16_t) glyph_outline;

void sc_glyphs_init(sc_glyphs *glyphs, sc_image_store *images) {
    *glyphs = (sc_glyphs){.cache.spare_bytes = SPARE_BYTES, .images = images};
}

void sc_glyphs_finish(sc_glyphs *glyphs) { sc_cache_finish(&glyphs->cache); }

/* A font's address cannot identify it, because Pango may free the font and reuse the address. */
uint32_t sc_glyphs_font_number(sc_glyphs *glyphs, PangoFont *font) {
    static const char key[] = "scenecast-number";
    if (!font) return 0;
    uint32_t number = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(font), key));
    if (number) return number;
    g_object_set_data(G_OBJECT(font), key, GUINT_TO_POINTER(++glyphs->last_font_number));
    return glyphs->last_font_number;
}

static void add_step(glyph_outline *path, sc_path_verb verb, const sc_point *points, size_t count) {
    SC_PUSH(*path, (int16_t)verb);
    for (size_t i = 0; i < count; i++) {
        SC_PUSH(*path, (int16_t)lround(sc_clamp(points[i].x, INT16_MIN, INT16_MAX)));
        SC_PUSH(*path, (int16_t)lround(sc_clamp(points[i].y, INT16_MIN, INT16_MAX)));
    }
}

/* Cairo turns TrueType's quadratic curves into cubics. They are turned back, because a quadratic is shorter to send. */
static void add_curve(glyph_outline *path, sc_point from, const sc_point p[3]) {
    sc_point first = {(3 * p[0].x - from.x) / 2, (3 * p[0].y - from.y) / 2};
    sc_point second = {(3 * p[1].x - p[2].x) / 2, (3 * p[1].y - p[2].y) / 2};
    if (hypot(first.x - second.x, first.y - second.y) < 0.25)
        add_step(path, SC_PATH_QUAD, (sc_point[]){first, p[2]}, 2);
    else
        add_step(path, SC_PATH_CUBIC, p, 3);
}

static void add_path(glyph_outline *path, const cairo_path_t *source) {
    sc_point at = {0, 0};
    bool moved = false; /* A move is held back until something is drawn from it. */
    for (int i = 0; i < source->num_data; i += source->data[i].header.length) {
        const cairo_path_data_t *step = &source->data[i];
        sc_point points[3] = {{0}};
        int count = step->header.length - 1;
        for (int k = 0; k < count; k++) points[k] = (sc_point){step[k + 1].point.x, -step[k + 1].point.y};
        if (moved && step->header.type != CAIRO_PATH_MOVE_TO) add_step(path, SC_PATH_MOVE, &at, 1);
        moved = step->header.type == CAIRO_PATH_MOVE_TO;
        if (step->header.type == CAIRO_PATH_LINE_TO) add_step(path, SC_PATH_LINE, points, 1);
        if (step->header.type == CAIRO_PATH_CURVE_TO) add_curve(path, at, points);
        if (step->header.type == CAIRO_PATH_CLOSE_PATH) add_step(path, SC_PATH_CLOSE, NULL, 0);
        if (count) at = points[count - 1];
    }
}

/* Outlines come from Cairo and not HarfBuzz, because only Cairo thickens and slants a family with no bold or italic. */
static void trace(glyph_outline *path, PangoFont *font, PangoGlyph glyph) {
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, 1, 1);
    cairo_t *cairo = sc_font_open_cairo(font, surface, SC_GLYPH_EM);
    cairo_glyph_path(cairo, &(cairo_glyph_t){.index = glyph}, 1);
    cairo_path_t *source = cairo_copy_path(cairo);
    add_path(path, source);
    cairo_path_destroy(source);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
}

static void trace_box(glyph_outline *path) {
    static const sc_point corners[2][4] = {{{160, 0}, {160, 1450}, {1100, 1450}, {1100, 0}},
                                           {{290, 130}, {970, 130}, {970, 1320}, {290, 1320}}};
    for (size_t ring = 0; ring < 2; ring++) {
        for (size_t i = 0; i < 4; i++) add_step(path, i ? SC_PATH_LINE : SC_PATH_MOVE, &corners[ring][i], 1);
        add_step(path, SC_PATH_CLOSE, NULL, 0);
    }
}

static void warn_missing(sc_glyphs *glyphs, gunichar character) {
    if (glyphs->missing_count == SC_MAX_MISSING_WARNINGS) return;
    for (size_t i = 0; i < glyphs->missing_count; i++)
        if (glyphs->missing[i] == character) return;
    glyphs->missing[glyphs->missing_count++] = character;
    GUnicodeType type = g_unichar_type(character);
    const char *advice =
        type == G_UNICODE_PRIVATE_USE                 ? "it is private to some font, so give that font's file as `font`"
        : type == G_UNICODE_CONTROL                   ? "it is a control character, so take it out of the text"
        : character >= 0x1f000 && character < 0x1fb00 ? "install fonts-noto-color-emoji, or a newer release of it"
                                                      : "install one that has it";
    sc_log_warning("no font has the character U+%04X, so it shows as a box; %s%s", character, advice,
                   glyphs->missing_count == SC_MAX_MISSING_WARNINGS ? " (no more of these are reported)" : "");
}

/* Viewers of release 1.0 draw a colour glyph's outline. That is the default font's glyph for the same character, as it
 * was in that release, or else a box. */
static void trace_stand_in(glyph_outline *path, PangoFont *font, PangoGlyph glyph) {
    PangoContext *context = pango_font_map_create_context(pango_font_get_font_map(font));
    PangoFontDescription *description = pango_font_description_from_string(SC_DEFAULT_FONT);
    pango_font_description_set_absolute_size(description, SC_LAYOUT_EM);
    PangoFont *plain = pango_context_load_font(context, description);
    hb_set_t *characters = hb_set_create();
    hb_face_collect_unicodes(hb_font_get_face(pango_font_get_hb_font(font)), characters);
    hb_codepoint_t character = HB_SET_VALUE_INVALID, found;
    while (plain && !sc_font_is_bitmaps(plain) && !path->count && hb_set_next(characters, &character))
        if (hb_font_get_nominal_glyph(pango_font_get_hb_font(font), character, &found) && found == glyph &&
            hb_font_get_nominal_glyph(pango_font_get_hb_font(plain), character, &found))
            trace(path, plain, found);
    if (!path->count) trace_box(path);
    hb_set_destroy(characters);
    g_clear_object(&plain);
    pango_font_description_free(description);
    g_object_unref(context);
}

static void release_picture(sc_resource *resource) { sc_image_release(resource->attachment); }

/* Returns the size of the glyph's picture, or 0 if it has none. */
static size_t add_picture(sc_glyphs *glyphs, sc_resource *resource, PangoFont *font, PangoGlyph glyph) {
    sc_color_glyph color;
    sc_buffer *png = sc_color_glyph_render(font, glyph, &color);
    if (!png) return 0;
    size_t size = png->size;
    sc_image *image = resource->attachment = sc_image_store_add_png(glyphs->images, sc_buffer_bytes(png));
    sc_buffer_release(png);
    color.picture = sc_image_picture(image->frames);
    resource->glyph.color = sc_copy(&color, sizeof color);
    resource->release_attachment = release_picture;
    return size;
}

/* Without a font, the glyph is a box. */
static sc_resource *create_glyph(sc_glyphs *glyphs, PangoFont *font, PangoGlyph glyph, size_t *bytes) {
    sc_resource *resource = sc_resource_create(SC_RESOURCE_GLYPH);
    glyph_outline path = {0};
    *bytes = font ? add_picture(glyphs, resource, font, glyph) : 0;
    if (!font)
        trace_box(&path);
    else if (!sc_font_is_bitmaps(font)) /* Cairo would trace every pixel of a bitmap. */
        trace(&path, font, glyph);
    if (*bytes && !path.count) trace_stand_in(&path, font, glyph);
    if (path.count > MAX_OUTLINE_NUMBERS) {
        if (!glyphs->warned_of_size)
            sc_log_warning("a glyph's outline has %zu numbers, so it shows as a box; the limit is %d, so use a plainer "
                           "font, or a picture of the text",
                           path.count, MAX_OUTLINE_NUMBERS);
        glyphs->warned_of_size = true;
        free(path.items);
        path = (glyph_outline){0};
        trace_box(&path);
    }
    resource->glyph.path = path.items;
    resource->glyph.length = (uint32_t)path.count;
    *bytes += path.capacity * sizeof *path.items;
    return resource;
}

sc_resource *sc_glyphs_get(sc_glyphs *glyphs, PangoFont *font, uint32_t font_number, PangoGlyph glyph) {
    if (glyph == PANGO_GLYPH_EMPTY) return NULL;
    bool missing = !font || (glyph & PANGO_GLYPH_UNKNOWN_FLAG);
    if (missing) warn_missing(glyphs, glyph & ~PANGO_GLYPH_UNKNOWN_FLAG);
    uint32_t numbers[2] = {missing ? 0 : font_number, missing ? 0 : glyph};
    sc_bytes key = {(const uint8_t *)numbers, sizeof numbers};
    sc_resource *resource = sc_cache_find(&glyphs->cache, key);
    if (!resource) {
        size_t bytes;
        resource = create_glyph(glyphs, missing ? NULL : font, glyph, &bytes);
        sc_cache_add(&glyphs->cache, key, resource, bytes);
    }
    return resource->glyph.length ? sc_resource_retain(resource) : NULL;
}
