#include "server/content/typesetter.h"

#include <math.h>

#include "server/content/fonts.h"
#include "server/content/glyphs.h"

/* A label's side is limited, in its own units, so that the positions of its glyphs fit 32 bits. */
enum { MAX_LABEL_SIDE = 10000000 };
/* A word of more characters than this is broken anywhere, because Pango rescans a word for each line that it cuts. */
enum { MAX_WORD = 500 };
/* A letter keeps this many marks, as in Unicode's stream-safe text, because placing them takes quadratic time. */
enum { MAX_MARKS = 30 };

struct sc_typesetter {
    sc_fonts *fonts;
    sc_glyphs glyphs;
    PangoLayout *layout;
};

sc_typesetter *sc_typesetter_create(const sc_content_desc *folder, sc_error *err) {
    sc_fonts *fonts = sc_fonts_create(folder, err);
    if (!fonts) return NULL;
    sc_typesetter *typesetter = SC_NEW(sc_typesetter);
    typesetter->fonts = fonts;
    typesetter->layout = pango_layout_new(sc_fonts_context(fonts));
    sc_glyphs_init(&typesetter->glyphs);
    return typesetter;
}

void sc_typesetter_destroy(sc_typesetter *typesetter) {
    if (!typesetter) return;
    g_object_unref(typesetter->layout);
    sc_glyphs_finish(&typesetter->glyphs);
    sc_fonts_destroy(typesetter->fonts);
    free(typesetter);
}

static bool has_endless_word(const char *text, PangoLanguage *language) {
    if (strlen(text) <= MAX_WORD) return false;
    int count = (int)g_utf8_strlen(text, -1) + 1, word = 0;
    PangoLogAttr *places = sc_alloc(count, sizeof *places);
    pango_get_log_attrs(text, (int)strlen(text), -1, language, places, count);
    for (int i = 0; i < count && word <= MAX_WORD; i++) word = places[i].is_line_break ? 0 : word + 1;
    free(places);
    return word > MAX_WORD;
}

/* Sets the layout's text, without what would let a stranger's name delay the tick. A tab becomes a space, because a
 * label has no tab stops and Pango's own take quadratic time. */
static void set_text(PangoLayout *layout, const char *text) {
    GString *plain = g_string_sized_new(strlen(text));
    for (int marks = 0; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (g_unichar_ismark(character))
            marks++;
        else if (g_unichar_type(character) != G_UNICODE_FORMAT) /* A joiner does not end the letter. */
            marks = 0;
        if (marks <= MAX_MARKS) g_string_append_unichar(plain, character == '\t' ? ' ' : character);
    }
    pango_layout_set_text(layout, plain->str, (int)plain->len);
    g_string_free(plain, TRUE);
}

/* Pango widens an ellipsis to fill its line, which parts it from right-to-left text. */
static void tighten_ellipses(const GSList *lines) {
    for (; lines; lines = lines->next) {
        for (const GSList *item = ((const PangoLayoutLine *)lines->data)->runs; item; item = item->next) {
            const PangoLayoutRun *run = item->data;
            const PangoAnalysis *analysis = &run->item->analysis;
            if (!(analysis->flags & PANGO_ANALYSIS_FLAG_IS_ELLIPSIS) || !analysis->font) continue;
            for (int i = 0; i < run->glyphs->num_glyphs; i++) {
                PangoGlyphInfo *dots = &run->glyphs->glyphs[i];
                dots->geometry.width = hb_font_get_glyph_h_advance(pango_font_get_hb_font(analysis->font), dots->glyph);
            }
        }
    }
}

static const GSList *break_lines(PangoLayout *layout, const sc_label_settings *label, PangoLanguage *language) {
    pango_layout_set_auto_dir(layout, label->direction == SC_DIRECTION_AUTO);
    /* The half unit lets a label fit a max_width that is its own width, whatever the rounding. */
    double width = label->max_width * SC_LAYOUT_EM / label->font_size + 0.5;
    bool bounded = label->max_width > 0 && label->overflow != SC_OVERFLOW_SHRINK && width < G_MAXINT / 2.0;
    pango_layout_set_width(layout, bounded ? (int)width : -1);
    pango_layout_set_ellipsize(layout,
                               label->overflow == SC_OVERFLOW_ELLIPSIS ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE);
    bool anywhere = bounded && has_endless_word(label->text, language);
    pango_layout_set_wrap(layout, anywhere ? PANGO_WRAP_CHAR : PANGO_WRAP_WORD_CHAR);
    set_text(layout, label->text);
    const GSList *lines = pango_layout_get_lines(layout);
    if (label->overflow == SC_OVERFLOW_ELLIPSIS) tighten_ellipses(lines);
    return lines;
}

/* Returns the line's width in Pango's units. */
static double line_width(const PangoLayoutLine *line, size_t *glyph_count) {
    double width = 0;
    for (const GSList *item = line->runs; item; item = item->next) {
        const PangoGlyphString *string = ((const PangoLayoutRun *)item->data)->glyphs;
        for (int i = 0; i < string->num_glyphs; i++) width += string->glyphs[i].geometry.width;
        if (glyph_count) *glyph_count += string->num_glyphs;
    }
    return width;
}

/* Returns the share of a line's spare width that goes on its left. */
static double share_on_left(sc_align align, const PangoLayoutLine *line) {
    bool right_to_left = line->resolved_dir == PANGO_DIRECTION_RTL;
    switch (align) {
    case SC_ALIGN_START: return right_to_left;
    case SC_ALIGN_END: return !right_to_left;
    case SC_ALIGN_CENTER: return 0.5;
    default: return align == SC_ALIGN_RIGHT;
    }
}

static void place_line(sc_glyphs *glyphs, sc_text *text, const PangoLayoutLine *line, sc_point pen) {
    double scale = text->size * SC_TEXT_UNITS / SC_LAYOUT_EM;
    for (const GSList *item = line->runs; item; item = item->next) {
        const PangoLayoutRun *run = item->data;
        PangoFont *font = run->item->analysis.font;
        uint32_t font_number = sc_glyphs_font_number(glyphs, font);
        for (int i = 0; i < run->glyphs->num_glyphs; i++) {
            const PangoGlyphInfo *info = &run->glyphs->glyphs[i];
            sc_resource *glyph = sc_glyphs_get(glyphs, font, font_number, info->glyph);
            if (glyph)
                text->glyphs[text->count++] =
                    (sc_placed_glyph){glyph, (int32_t)lround((pen.x + info->geometry.x_offset) * scale),
                                      (int32_t)lround((pen.y - info->geometry.y_offset) * scale)};
            pen.x += info->geometry.width;
        }
    }
}

static sc_resource *place_lines(sc_glyphs *glyphs, const GSList *lines, const sc_label_settings *label,
                                const sc_font *font, sc_error *err) {
    double width = 0, height = 0, size = label->font_size;
    size_t glyph_count = 0;
    for (const GSList *item = lines; item; item = item->next) {
        width = fmax(width, line_width(item->data, &glyph_count));
        height += font->line_height;
    }
    double box_width = width * size / SC_LAYOUT_EM;
    if (label->max_width > 0 && box_width > label->max_width) {
        if (label->overflow == SC_OVERFLOW_SHRINK) size *= label->max_width / box_width;
        box_width = label->max_width;
    }
    double box_height = height * size / SC_LAYOUT_EM;
    if (fmax(box_width, box_height) > MAX_LABEL_SIDE) {
        sc_error_set(err, "the label would be %.0f x %.0f units; the limit is %d on a side", box_width, box_height,
                     MAX_LABEL_SIDE);
        return NULL;
    }
    sc_resource *resource = sc_resource_create(SC_RESOURCE_TEXT);
    resource->width = box_width;
    resource->height = box_height;
    resource->text =
        (sc_text){sc_copy_text(label->text), size, sc_resize(NULL, glyph_count + 1, sizeof(sc_placed_glyph)), 0, NULL};
    double baseline = height - font->ascent;
    for (const GSList *item = lines; item; item = item->next) {
        double left = (width - line_width(item->data, NULL)) * share_on_left(label->align, item->data);
        place_line(glyphs, &resource->text, item->data, (sc_point){left, baseline});
        baseline -= font->line_height;
    }
    return resource;
}

static bool is_plain_line(const sc_label_settings *label) {
    if (label->direction == SC_DIRECTION_RTL || (label->max_width > 0 && label->overflow != SC_OVERFLOW_SHRINK))
        return false;
    const char *at = label->text;
    while (g_ascii_isprint(*at)) at++;
    return !*at;
}

static void free_run(void *pointer) {
    PangoGlyphItem *run = pointer;
    pango_item_free(run->item);
    pango_glyph_string_free(run->glyphs);
    free(run);
}

/* One line of ASCII has nothing to break or reorder, so it is only shaped. This speeds up scores and clocks. */
static sc_resource *set_plain_line(sc_typesetter *typesetter, const sc_label_settings *label, const sc_font *font,
                                   sc_error *err) {
    int size = (int)strlen(label->text);
    GList *items = pango_itemize(sc_fonts_context(typesetter->fonts), label->text, 0, size, NULL, NULL);
    PangoLayoutLine line = {.resolved_dir = PANGO_DIRECTION_LTR};
    for (const GList *link = g_list_last(items); link; link = link->prev) {
        PangoItem *item = link->data;
        PangoGlyphItem *run = SC_NEW(PangoGlyphItem);
        *run = (PangoGlyphItem){.item = item, .glyphs = pango_glyph_string_new()};
        pango_shape_full(label->text + item->offset, item->length, label->text, size, &item->analysis, run->glyphs);
        line.runs = g_slist_prepend(line.runs, run);
    }
    g_list_free(items);
    sc_resource *text = place_lines(&typesetter->glyphs, &(GSList){.data = &line}, label, font, err);
    g_slist_free_full(line.runs, free_run);
    return text;
}

sc_resource *sc_typesetter_set(sc_typesetter *typesetter, const sc_label_settings *label, sc_error *err) {
    const sc_font *font = sc_fonts_find(typesetter->fonts, *label->font ? label->font : SC_DEFAULT_FONT, err);
    PangoLanguage *language = font ? sc_fonts_language(typesetter->fonts, label->lang, err) : NULL;
    if (!language) return NULL;
    PangoContext *context = sc_fonts_context(typesetter->fonts);
    pango_context_set_font_description(context, font->description);
    pango_context_set_language(context, language);
    pango_context_set_base_dir(context,
                               label->direction == SC_DIRECTION_RTL ? PANGO_DIRECTION_RTL : PANGO_DIRECTION_LTR);
    if (is_plain_line(label)) return set_plain_line(typesetter, label, font, err);
    return place_lines(&typesetter->glyphs, break_lines(typesetter->layout, label, language), label, font, err);
}
