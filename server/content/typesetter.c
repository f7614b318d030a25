#include "server/content/typesetter.h"

#include <math.h>

#include "server/content/fonts.h"
#include "server/content/glyphs.h"
#include "server/content/markup.h"
#include "server/content/service.h"
#include "shared/geometry.h"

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

sc_typesetter *sc_typesetter_create(const sc_content_desc *desc, sc_error *err) {
    sc_fonts *fonts = sc_fonts_create(&desc->folder, err);
    if (!fonts) return NULL;
    sc_typesetter *typesetter = SC_NEW(sc_typesetter);
    typesetter->fonts = fonts;
    typesetter->layout = pango_layout_new(sc_fonts_context(fonts));
    sc_glyphs_init(&typesetter->glyphs, desc->service->images);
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
static void set_text(PangoLayout *layout, const char *text, PangoAttrList *attributes) {
    int dropped = 0; /* This many bytes have just been left out, and the attributes must move back by as much. */
    GString *plain = g_string_sized_new(strlen(text));
    for (int marks = 0; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (g_unichar_ismark(character))
            marks++;
        else if (g_unichar_type(character) != G_UNICODE_FORMAT) /* A joiner does not end the letter. */
            marks = 0;
        if (marks > MAX_MARKS) {
            dropped += (int)(g_utf8_next_char(text) - text);
            continue;
        }
        if (dropped && attributes) pango_attr_list_update(attributes, (int)plain->len, dropped, 0);
        dropped = 0;
        g_string_append_unichar(plain, character == '\t' ? ' ' : character);
    }
    pango_layout_set_attributes(layout, attributes);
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

static const GSList *break_lines(PangoLayout *layout, const sc_label_settings *label, PangoLanguage *language,
                                 PangoAttrList *attributes) {
    pango_layout_set_auto_dir(layout, label->direction == SC_DIRECTION_AUTO);
    /* The half unit lets a label fit a max_width that is its own width, whatever the rounding. */
    double width = label->max_width * SC_LAYOUT_EM / label->font_size + 0.5;
    bool bounded = label->max_width > 0 && label->overflow != SC_OVERFLOW_SHRINK && width < G_MAXINT / 2.0;
    pango_layout_set_width(layout, bounded ? (int)width : -1);
    pango_layout_set_ellipsize(layout,
                               label->overflow == SC_OVERFLOW_ELLIPSIS ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE);
    bool anywhere = bounded && has_endless_word(label->text, language);
    pango_layout_set_wrap(layout, anywhere ? PANGO_WRAP_CHAR : PANGO_WRAP_WORD_CHAR);
    set_text(layout, label->text, attributes);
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

/* ---- Placing glyphs. Lengths are in Pango's units of the layout, unless they are said to be in the label's. */

typedef struct {
    sc_glyphs *glyphs;
    const sc_label_settings *label;
    const sc_font *font;
    double scale; /* This turns the layout's units into SC_TEXT_UNITS. */
    SC_ARRAY(sc_placed_glyph) placed;
    SC_ARRAY(uint32_t) colors; /* This is filled only for markup. */
    bool any_color;
    bool backgrounds; /* This pass places only backgrounds, which go under everything else. */
} glyph_placer;

static bool look_of(const glyph_placer *placer, const PangoLayoutRun *run, sc_run_look *look, sc_error *err) {
    *look = (sc_run_look){.scale = 1};
    return !placer->label->is_markup || sc_markup_run_look(run, placer->font, look, err);
}

/* Takes over the reference to the glyph. */
static void place(glyph_placer *placer, sc_resource *glyph, double x, double y, uint32_t color) {
    SC_PUSH(placer->placed,
            (sc_placed_glyph){glyph, (int32_t)lround(x * placer->scale), (int32_t)lround(y * placer->scale)});
    if (placer->label->is_markup) SC_PUSH(placer->colors, color);
    placer->any_color |= color != 0;
}

/* A glyph's coordinates reach 16 ems, so a longer bar is made of several. */
static void place_bar(glyph_placer *placer, sc_decoration bar, double scale, sc_point pen, double length) {
    const double to_glyph = (double)SC_GLYPH_EM / SC_LAYOUT_EM;
    int pieces = (int)ceil(length * to_glyph / (INT16_MAX - 1));
    if (pieces <= 0) return;
    double height = sc_clamp((bar.top - bar.bottom) * scale * SC_GLYPH_EM, 1, INT16_MAX);
    sc_resource *piece = sc_markup_bar_glyph((int16_t)ceil(length * to_glyph / pieces), (int16_t)height);
    for (int i = 0; i < pieces; i++)
        place(placer, sc_resource_retain(piece), pen.x + i * length / pieces, pen.y + bar.bottom * scale * SC_LAYOUT_EM,
              bar.color);
    sc_resource_release(piece);
}

static void place_run(glyph_placer *placer, const PangoLayoutRun *run, sc_point pen) {
    PangoFont *font = run->item->analysis.font;
    uint32_t font_number = sc_glyphs_font_number(placer->glyphs, font);
    sc_run_look look;
    look_of(placer, run, &look, NULL);
    if (placer->backgrounds) {
        if (look.background.color)
            place_bar(placer, look.background, look.scale, pen, pango_glyph_string_get_width(run->glyphs));
        return;
    }
    for (size_t i = 0; i < look.decoration_count; i++)
        place_bar(placer, look.decorations[i], look.scale, pen, pango_glyph_string_get_width(run->glyphs));
    for (int i = 0; i < run->glyphs->num_glyphs; i++) {
        const PangoGlyphInfo *info = &run->glyphs->glyphs[i];
        sc_resource *glyph = sc_glyphs_get(placer->glyphs, font, font_number, info->glyph);
        if (glyph) place(placer, glyph, pen.x + info->geometry.x_offset, pen.y - info->geometry.y_offset, look.color);
        pen.x += info->geometry.width;
    }
}

static void place_line(glyph_placer *placer, const PangoLayoutLine *line, sc_point pen) {
    for (const GSList *item = line->runs; item; item = item->next) {
        const PangoLayoutRun *run = item->data;
        place_run(placer, run, (sc_point){pen.x, pen.y + run->y_offset});
        pen.x += pango_glyph_string_get_width(run->glyphs);
    }
}

/* Gives a line's height and the distance from its top to its baseline. A line is as high as its largest run asks. As in
 * CSS, what line_height adds or takes away is shared equally between the top and the bottom. */
static bool measure_line(const glyph_placer *placer, const PangoLayoutLine *line, double *ascent, double *height,
                         sc_error *err) {
    double scale = line->runs ? 0 : 1, natural = placer->font->line_height;
    for (const GSList *item = line->runs; item; item = item->next) {
        sc_run_look look;
        if (!look_of(placer, item->data, &look, err)) return false;
        scale = fmax(scale, look.scale);
    }
    double wanted = placer->label->line_height > 0 ? placer->label->line_height * SC_LAYOUT_EM : natural;
    *height = wanted * scale;
    *ascent = (placer->font->ascent + (wanted - natural) / 2) * scale;
    return true;
}

static void place_block(glyph_placer *placer, const GSList *lines, double width, double top) {
    for (double ascent = 0, height = 0; lines; lines = lines->next, top -= height) {
        double left = (width - line_width(lines->data, NULL)) * share_on_left(placer->label->align, lines->data);
        measure_line(placer, lines->data, &ascent, &height, NULL);
        place_line(placer, lines->data, (sc_point){left, top - ascent});
    }
}

static sc_resource *place_lines(sc_glyphs *glyphs, const GSList *lines, const sc_label_settings *label,
                                const sc_font *font, sc_error *err) {
    glyph_placer placer = {.glyphs = glyphs, .label = label, .font = font};
    double width = 0, height = 0, size = label->font_size, ascent, line_height;
    size_t glyph_count = 0;
    for (const GSList *item = lines; item; item = item->next) {
        if (!measure_line(&placer, item->data, &ascent, &line_height, err)) return NULL;
        width = fmax(width, line_width(item->data, &glyph_count));
        height += line_height;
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
    placer.scale = size * SC_TEXT_UNITS / SC_LAYOUT_EM;
    placer.placed.items = sc_resize(NULL, placer.placed.capacity = glyph_count + 1, sizeof(sc_placed_glyph));
    placer.backgrounds = true;
    if (label->is_markup) place_block(&placer, lines, width, height);
    uint32_t background_count = (uint32_t)placer.placed.count;
    placer.backgrounds = false;
    place_block(&placer, lines, width, height);
    sc_resource *resource = sc_resource_create(SC_RESOURCE_TEXT);
    resource->width = box_width;
    resource->height = box_height;
    resource->text = (sc_text){sc_copy_text(label->text),
                               size,
                               placer.placed.items,
                               (uint32_t)placer.placed.count,
                               placer.any_color ? placer.colors.items : NULL,
                               background_count};
    if (!placer.any_color) free(placer.colors.items);
    return resource;
}

/* ---- Laying out. */

static bool is_plain_line(const sc_label_settings *label) {
    if (label->is_markup || label->letter_spacing != 0) return false;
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

/* Spacing goes first in the list, so that a span's own spacing overrides it. */
static PangoAttrList *add_letter_spacing(PangoAttrList *attributes, const sc_label_settings *label) {
    if (label->letter_spacing == 0 || label->font_size == 0) return attributes;
    if (!attributes) attributes = pango_attr_list_new();
    double ems = sc_clamp(label->letter_spacing / label->font_size, -1, SC_MAX_RUN_SCALE / 2.0);
    pango_attr_list_insert_before(attributes, pango_attr_letter_spacing_new((int)lround(ems * SC_LAYOUT_EM)));
    return attributes;
}

sc_resource *sc_typesetter_set(sc_typesetter *typesetter, const sc_label_settings *label, sc_error *err) {
    const sc_font *font = sc_fonts_find(typesetter->fonts, *label->font ? label->font : SC_DEFAULT_FONT, err);
    PangoLanguage *language = font ? sc_fonts_language(typesetter->fonts, label->lang, err) : NULL;
    if (!language) return NULL;
    /* Markup is parsed first, because it may load fonts, and that changes the context. */
    sc_label_settings plain = *label;
    char *words = NULL;
    PangoAttrList *attributes = NULL;
    if (label->is_markup &&
        !sc_markup_parse(typesetter->fonts, label->text, label->font_size, &words, &attributes, err))
        return NULL;
    if (words) plain.text = words;
    PangoContext *context = sc_fonts_context(typesetter->fonts);
    pango_context_set_font_description(context, font->description);
    pango_context_set_language(context, language);
    pango_context_set_base_dir(context,
                               label->direction == SC_DIRECTION_RTL ? PANGO_DIRECTION_RTL : PANGO_DIRECTION_LTR);
    if (is_plain_line(label)) return set_plain_line(typesetter, label, font, err);
    attributes = add_letter_spacing(attributes, label);
    const GSList *lines = break_lines(typesetter->layout, &plain, language, attributes);
    sc_resource *text = place_lines(&typesetter->glyphs, lines, &plain, font, err);
    pango_attr_list_unref(attributes);
    g_free(words);
    return text;
}
