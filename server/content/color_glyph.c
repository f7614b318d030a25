#include "server/content/color_glyph.h"

#include <hb-ot.h>
#include <math.h>

#include "server/content/fonts.h"
#include "shared/geometry.h"
#include "shared/memory.h"

/* Layers are drawn at this many pixels to the em, which is twice the size of Noto's bitmaps. */
enum { LAYER_EM = 224, MAX_LAYERS = 1024, MAX_AXES = 64 };

static hb_face_t *face_of(PangoFont *font) { return hb_font_get_face(pango_font_get_hb_font(font)); }

/* Cairo 1.16 loses the named instance of a variable font, so it is told the coordinates that the text was shaped at. */
static void set_variations(cairo_t *cairo, PangoFont *font) {
    hb_ot_var_axis_info_t axes[MAX_AXES];
    unsigned count = MAX_AXES, coordinate_count;
    hb_ot_var_get_axis_infos(face_of(font), 0, &count, axes);
    const float *coordinates = hb_font_get_var_coords_design(pango_font_get_hb_font(font), &coordinate_count);
    if (!count || coordinate_count < count) return;
    GString *variations = g_string_new("");
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(variations, "%s%c%c%c%c=%g", i ? "," : "", HB_UNTAG(axes[i].tag), coordinates[i]);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_get_font_options(cairo, options);
    cairo_font_options_set_variations(options, variations->str);
    cairo_set_font_options(cairo, options);
    cairo_font_options_destroy(options);
    g_string_free(variations, TRUE);
}

cairo_t *sc_font_open_cairo(PangoFont *font, cairo_surface_t *surface, double em) {
    cairo_t *cairo = cairo_create(surface);
    cairo_scaled_font_t *small = pango_cairo_font_get_scaled_font(PANGO_CAIRO_FONT(font));
    if (!small) return cairo;
    cairo_matrix_t matrix;
    cairo_scaled_font_get_font_matrix(small, &matrix);
    double zoom = em * PANGO_SCALE / SC_LAYOUT_EM;
    cairo_matrix_scale(&matrix, zoom, zoom);
    cairo_set_scaled_font(cairo, small);
    cairo_set_font_matrix(cairo, &matrix);
    set_variations(cairo, font);
    return cairo;
}

/* A font of bitmaps describes itself at the size of its bitmaps, so the size is taken from HarfBuzz. */
double sc_font_scale(PangoFont *font) {
    int scale;
    hb_font_get_scale(pango_font_get_hb_font(font), NULL, &scale);
    return (double)scale / SC_LAYOUT_EM;
}

bool sc_face_has_table(hb_face_t *face, const char *name) {
    hb_blob_t *table = hb_face_reference_table(face, hb_tag_from_string(name, -1));
    bool present = hb_blob_get_length(table);
    hb_blob_destroy(table);
    return present;
}

bool sc_face_has_outlines(hb_face_t *face) {
    return sc_face_has_table(face, "glyf") || sc_face_has_table(face, "CFF ") || sc_face_has_table(face, "CFF2");
}

bool sc_font_is_bitmaps(PangoFont *font) {
    return hb_ot_color_has_png(face_of(font)) || !sc_face_has_outlines(face_of(font));
}

static int16_t to_glyph_units(double value) { return (int16_t)lround(sc_clamp(value, INT16_MIN, INT16_MAX)); }

static void set_box(sc_color_glyph *color, double left, double top, double width, double height) {
    *color = (sc_color_glyph){.left = to_glyph_units(left),
                              .bottom = to_glyph_units(top - fabs(height)),
                              .right = to_glyph_units(left + fabs(width)),
                              .top = to_glyph_units(top)};
}

static bool is_small_png(sc_bytes file) {
    if (file.size < 24 || file.size > SC_MAX_GLYPH_PICTURE_BYTES || !sc_bytes_have(file, 0, "\x89PNG")) return false;
    uint32_t width = sc_read_big_endian(file.data + 16, 4), height = sc_read_big_endian(file.data + 20, 4);
    return width && height && SC_MAX(width, height) <= SC_MAX_GLYPH_PICTURE_SIDE;
}

static sc_buffer *take_bitmap(PangoFont *font, PangoGlyph glyph, sc_color_glyph *color) {
    hb_font_t *largest = hb_font_create(face_of(font)); /* A font with no size in pixels gives its largest bitmaps. */
    double zoom = sc_font_scale(font) * SC_GLYPH_EM / hb_face_get_upem(face_of(font));
    hb_blob_t *blob = hb_ot_color_glyph_reference_png(largest, glyph);
    unsigned size;
    const char *data = hb_blob_get_data(blob, &size);
    hb_glyph_extents_t box;
    sc_buffer *png = NULL;
    if (is_small_png((sc_bytes){(const uint8_t *)data, size}) && hb_font_get_glyph_extents(largest, glyph, &box)) {
        png = sc_buffer_from(data, size);
        set_box(color, box.x_bearing * zoom, box.y_bearing * zoom, box.width * zoom, box.height * zoom);
    }
    hb_blob_destroy(blob);
    hb_font_destroy(largest);
    return png;
}

/* A layer that asks for the colour of the text is white, since one picture serves every label. */
static void fill_layers(cairo_t *cairo, hb_face_t *face, const hb_ot_color_layer_t *layers, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        hb_color_t fill = HB_COLOR(255, 255, 255, 255);
        hb_ot_color_palette_get_colors(face, 0, layers[i].color_index, &(unsigned){1}, &fill);
        cairo_set_source_rgba(cairo, hb_color_get_red(fill) / 255.0, hb_color_get_green(fill) / 255.0,
                              hb_color_get_blue(fill) / 255.0, hb_color_get_alpha(fill) / 255.0);
        cairo_glyph_path(cairo, &(cairo_glyph_t){.index = layers[i].glyph}, 1);
        cairo_fill(cairo);
    }
}

static cairo_status_t append_to_buffer(void *buffer, const unsigned char *bytes, unsigned size) {
    sc_buffer_append(buffer, bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

static sc_buffer *draw_layers(PangoFont *font, PangoGlyph glyph, sc_color_glyph *color) {
    hb_ot_color_layer_t layers[MAX_LAYERS];
    unsigned count = MAX_LAYERS;
    if (!hb_ot_color_glyph_get_layers(face_of(font), glyph, 0, &count, layers)) return NULL;
    cairo_surface_t *recording = cairo_recording_surface_create(CAIRO_CONTENT_COLOR_ALPHA, NULL);
    cairo_t *cairo = sc_font_open_cairo(font, recording, LAYER_EM);
    fill_layers(cairo, face_of(font), layers, count);
    cairo_destroy(cairo);
    double x, y, width, height;
    cairo_recording_surface_ink_extents(recording, &x, &y, &width, &height);
    double units = (double)SC_GLYPH_EM / LAYER_EM, shrink = fmin(SC_MAX_GLYPH_PICTURE_SIDE / fmax(width, height), 1);
    set_box(color, x * units, -y * units, width * units, height * units);
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)(width * shrink), (int)(height * shrink));
    cairo = cairo_create(image);
    cairo_scale(cairo, shrink, shrink);
    cairo_set_source_surface(cairo, recording, -x, -y);
    cairo_paint(cairo);
    sc_buffer *png = sc_buffer_create(0);
    cairo_surface_write_to_png_stream(image, append_to_buffer, png);
    cairo_destroy(cairo);
    cairo_surface_destroy(image);
    cairo_surface_destroy(recording);
    if (is_small_png(sc_buffer_bytes(png))) return png;
    sc_buffer_release(png);
    return NULL;
}

sc_buffer *sc_color_glyph_render(PangoFont *font, PangoGlyph glyph, sc_color_glyph *color) {
    if (hb_ot_color_has_png(face_of(font))) return take_bitmap(font, glyph, color);
    return hb_ot_color_has_layers(face_of(font)) ? draw_layers(font, glyph, color) : NULL;
}
