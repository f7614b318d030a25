#include "server/content/markup.h"

#include <math.h>
#include <string.h>

#include "server/content/color_glyph.h"
#include "server/content/font_file.h"
#include "shared/memory.h"

/* ---- Errors. */

#define WRAPPER "<markup>" /* Pango parses this before the text, so it counts in the first line's positions. */

/* GLib's own positions count the wrapper and count bytes, so they are cut out of its message. */
static void describe(const GError *error, sc_error *err) {
    GRegex *position = g_regex_new("^Error on line \\d+( char \\d+)?: | on line \\d+( char \\d+)?", 0, 0, NULL);
    char *message = g_regex_replace_literal(position, error->message, -1, 0, "", 0, NULL);
    sc_error_set(err, "%.300s", message);
    g_free(message);
    g_regex_unref(position);
}

static void locate(GMarkupParseContext *context, const char *markup, sc_error *err) {
    int line, byte;
    g_markup_parse_context_get_position(context, &line, &byte);
    const char *start = markup;
    for (int i = 1; i < line && strchr(start, '\n'); i++) start = strchr(start, '\n') + 1;
    size_t before = (size_t)SC_MAX(byte - (line == 1 ? (int)strlen(WRAPPER) : 1) - 1, 0);
    long character = g_utf8_strlen(start, (gssize)SC_MIN(before, strlen(start)));
    if (line > 1)
        sc_error_prefix(err, "near line %d, character %ld", line, SC_MAX(character, 1));
    else
        sc_error_prefix(err, "near character %ld", SC_MAX(character, 1));
}

static bool check_tag_count(const char *markup, sc_error *err) {
    size_t tags = 0;
    for (const char *at = markup; (at = strchr(at, '<')); at++) tags += at[1] != '/';
    return tags <= SC_MAX_MARKUP_TAGS || sc_fail(err, "it has %zu tags; the limit is %d", tags, SC_MAX_MARKUP_TAGS);
}

/* GLib would report a bare ampersand only at the next semicolon, or at the end. */
static bool check_ampersands(const char *markup, sc_error *err) {
    for (const char *at = markup; (at = strchr(at, '&')); at++) {
        size_t name = strspn(at + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "#");
        if (name && at[1 + name] == ';') continue;
        return sc_fail(err, "at character %ld: write a plain & as &amp;, or use sc.escape",
                       g_utf8_strlen(markup, at - markup) + 1);
    }
    return true;
}

/* Checks that the wrapper is the only element that is open at the end of the markup. */
static bool check_closed(GMarkupParseContext *context, sc_error *err) {
    const GSList *open = g_markup_parse_context_get_element_stack(context);
    if (open && !open->next && !strcmp(open->data, "markup")) return true;
    if (open && open->next) return sc_fail(err, "<%.40s> is never closed", (const char *)open->data);
    return sc_fail(err, "</markup> was never opened");
}

/* GLib reads the text after the last tag only now, so a fault in that text is found here. */
static bool finish(GMarkupParseContext *context, const char *markup, char **text, PangoAttrList **attributes,
                   sc_error *err) {
    g_autoptr(GError) error = NULL;
    if (pango_markup_parser_finish(context, attributes, text, NULL, &error)) return true;
    const char *last_tag = strrchr(markup, '<');
    if (last_tag && !strchr(last_tag, '>')) return sc_fail(err, "a tag is cut short; write a plain < as &lt;");
    describe(error, err);
    return false;
}

static bool parse(const char *markup, char **text, PangoAttrList **attributes, sc_error *err) {
    if (!check_tag_count(markup, err) || !check_ampersands(markup, err)) return false;
    g_autoptr(GError) error = NULL;
    g_autoptr(GMarkupParseContext) context = pango_markup_parser_new(0);
    if (!g_markup_parse_context_parse(context, markup, -1, &error)) {
        describe(error, err);
        locate(context, markup, err);
        return false;
    }
    return (check_closed(context, err) && finish(context, markup, text, attributes, err)) ||
           sc_fail_within(err, "at its end, character %ld", g_utf8_strlen(markup, -1));
}

/* ---- Attributes. */

typedef struct {
    sc_fonts *fonts;
    double to_layout; /* This turns Pango's units of the label's space into those of the layout. */
    PangoAttrList *out;
    sc_error *err;
} attribute_converter;

static bool check_scale(double scale, sc_error *err) {
    return (scale >= 1.0 / (2 * SC_MAX_RUN_SCALE) && scale <= SC_MAX_RUN_SCALE) ||
           sc_fail(err, "a size must be from 1/%d to %d times font_size; write one as '24pt' or '150%%'",
                   2 * SC_MAX_RUN_SCALE, SC_MAX_RUN_SCALE);
}

static void emit(const attribute_converter *converter, const PangoAttribute *original, PangoAttribute *attribute) {
    attribute->start_index = original->start_index;
    attribute->end_index = original->end_index;
    pango_attr_list_insert(converter->out, attribute);
}

static bool convert_size(const attribute_converter *converter, const PangoAttribute *original, int size) {
    if (!check_scale(size * converter->to_layout / SC_LAYOUT_EM, converter->err)) return false;
    emit(converter, original, pango_attr_size_new_absolute((int)lround(size * converter->to_layout)));
    return true;
}

static bool convert_description(const attribute_converter *converter, const PangoAttribute *original) {
    PangoAttribute *copy = pango_attribute_copy(original);
    PangoFontDescription *description = ((PangoAttrFontDesc *)copy)->desc;
    int size = pango_font_description_get_size(description);
    pango_font_description_unset_fields(description, PANGO_FONT_MASK_SIZE);
    emit(converter, original, copy);
    return !size || convert_size(converter, original, size);
}

/* A family may be a font file of the scene, as `font` may. */
static bool convert_family(const attribute_converter *converter, const PangoAttribute *original) {
    const char *name = ((const PangoAttrString *)original)->value;
    if (sc_font_file_path_size(name)) {
        const sc_font *font = sc_fonts_find(converter->fonts, name, converter->err);
        if (!font) return false;
        name = pango_font_description_get_family(font->description);
    }
    emit(converter, original, pango_attr_family_new(name));
    return true;
}

static bool convert_length(const attribute_converter *converter, const PangoAttribute *original) {
    double length = ((const PangoAttrInt *)original)->value * converter->to_layout;
    if (!(fabs(length) <= SC_MAX_RUN_SCALE * SC_LAYOUT_EM / 2.0))
        return sc_fail(converter->err, "a rise or letter_spacing may be at most %d times font_size",
                       SC_MAX_RUN_SCALE / 2);
    PangoAttribute *copy = pango_attribute_copy(original);
    ((PangoAttrInt *)copy)->value = (int)lround(length);
    emit(converter, original, copy);
    return true;
}

static bool convert(const attribute_converter *converter, const PangoAttribute *attribute) {
    switch (attribute->klass->type) {
    case PANGO_ATTR_SIZE:
    case PANGO_ATTR_ABSOLUTE_SIZE: return convert_size(converter, attribute, ((const PangoAttrSize *)attribute)->size);
    case PANGO_ATTR_FONT_DESC: return convert_description(converter, attribute);
    case PANGO_ATTR_FAMILY: return convert_family(converter, attribute);
    case PANGO_ATTR_RISE:
    case PANGO_ATTR_LETTER_SPACING: return convert_length(converter, attribute);
    case PANGO_ATTR_LINE_HEIGHT:
    case PANGO_ATTR_ABSOLUTE_LINE_HEIGHT: return sc_fail(converter->err, "a span has no line_height; set the label's");
    case PANGO_ATTR_GRAVITY: return sc_fail(converter->err, "a span's gravity is not supported; rotate the label");
    case PANGO_ATTR_SCALE:
        if (!check_scale(((const PangoAttrFloat *)attribute)->value, converter->err)) return false;
        break;
    default: break;
    }
    emit(converter, attribute, pango_attribute_copy(attribute));
    return true;
}

bool sc_markup_parse(sc_fonts *fonts, const char *markup, double font_size, char **text, PangoAttrList **attributes,
                     sc_error *err) {
    PangoAttrList *given = NULL;
    if (!parse(markup, text, &given, err)) return sc_fail_within(err, "markup");
    attribute_converter converter = {fonts, SC_LAYOUT_EM / (font_size * PANGO_SCALE), pango_attr_list_new(), err};
    GSList *list = pango_attr_list_get_attributes(given);
    const GSList *item = list;
    /* A label of size 0 shows nothing, and its sizes cannot be scaled. */
    while (item && (font_size == 0 || convert(&converter, item->data))) item = item->next;
    if (item) {
        const char *at = *text + SC_MIN(((const PangoAttribute *)item->data)->start_index, strlen(*text));
        char *excerpt = g_utf8_substring(at, 0, SC_MIN(g_utf8_strlen(at, -1), 20));
        sc_error_prefix(err, "markup: at \"%s\"", excerpt);
        g_free(excerpt);
        g_free(*text);
        pango_attr_list_unref(converter.out);
    }
    *attributes = item ? NULL : converter.out;
    g_slist_free_full(list, (GDestroyNotify)pango_attribute_destroy);
    pango_attr_list_unref(given);
    return *attributes != NULL;
}

/* ---- Runs. */

static const PangoAttribute *find(const PangoLayoutRun *run, PangoAttrType type) {
    const PangoAttribute *found = NULL;
    for (const GSList *item = run->item->analysis.extra_attrs; item; item = item->next)
        if (((const PangoAttribute *)item->data)->klass->type == type) found = item->data;
    return found;
}

static int number_of(const PangoLayoutRun *run, PangoAttrType type, int fallback) {
    const PangoAttribute *attribute = find(run, type);
    return attribute ? ((const PangoAttrInt *)attribute)->value : fallback;
}

static uint32_t color_of(const PangoLayoutRun *run, PangoAttrType type, PangoAttrType alpha_type, uint32_t fallback) {
    const PangoAttrColor *attribute = (const PangoAttrColor *)find(run, type);
    if (!attribute) return fallback;
    PangoColor rgb = attribute->color;
    uint32_t color = (uint32_t)(rgb.red >> 8) << 24 | (uint32_t)(rgb.green >> 8) << 16 |
                     (uint32_t)(rgb.blue >> 8) << 8 | (uint32_t)number_of(run, alpha_type, UINT16_MAX) >> 8;
    return color ? color : 0x100; /* Transparent black must not be taken for the label's own colour. */
}

static void add_line(sc_run_look *look, const PangoLayoutRun *run, double top, PangoAttrType color_type) {
    static const double thickness = 0.06;
    look->decorations[look->decoration_count++] =
        (sc_decoration){top - thickness, top, color_of(run, color_type, PANGO_ATTR_FOREGROUND_ALPHA, look->color)};
}

bool sc_markup_run_look(const PangoLayoutRun *run, const sc_font *font, sc_run_look *look, sc_error *err) {
    *look = (sc_run_look){.scale = 1, .color = color_of(run, PANGO_ATTR_FOREGROUND, PANGO_ATTR_FOREGROUND_ALPHA, 0)};
    if (!look->color && find(run, PANGO_ATTR_FOREGROUND_ALPHA))
        return sc_fail(err, "markup: a span with alpha needs a color too");
    if (run->item->analysis.font) look->scale = sc_font_scale(run->item->analysis.font);
    if (look->scale > SC_MAX_RUN_SCALE && !check_scale(look->scale, err)) return sc_fail_within(err, "markup");
    double ascent = (double)font->ascent / SC_LAYOUT_EM, descent = (double)font->line_height / SC_LAYOUT_EM - ascent;
    look->background =
        (sc_decoration){-descent, ascent, color_of(run, PANGO_ATTR_BACKGROUND, PANGO_ATTR_BACKGROUND_ALPHA, 0)};
    int underline = number_of(run, PANGO_ATTR_UNDERLINE, PANGO_UNDERLINE_NONE);
    if (underline) add_line(look, run, underline == PANGO_UNDERLINE_LOW ? -0.24 : -0.08, PANGO_ATTR_UNDERLINE_COLOR);
    if (underline == PANGO_UNDERLINE_DOUBLE || underline == PANGO_UNDERLINE_DOUBLE_LINE)
        add_line(look, run, -0.2, PANGO_ATTR_UNDERLINE_COLOR);
    if (number_of(run, PANGO_ATTR_STRIKETHROUGH, false)) add_line(look, run, 0.31, PANGO_ATTR_STRIKETHROUGH_COLOR);
    if (number_of(run, PANGO_ATTR_OVERLINE, false)) add_line(look, run, ascent, PANGO_ATTR_OVERLINE_COLOR);
    return true;
}

sc_resource *sc_markup_bar_glyph(int16_t width, int16_t height) {
    const int16_t path[] = {SC_PATH_MOVE, 0,     0, SC_PATH_LINE, 0, height, SC_PATH_LINE, width, height,
                            SC_PATH_LINE, width, 0, SC_PATH_CLOSE};
    sc_resource *resource = sc_resource_create(SC_RESOURCE_GLYPH);
    resource->glyph = (sc_glyph){.path = sc_copy(path, sizeof path), .length = SC_COUNT(path)};
    return resource;
}
