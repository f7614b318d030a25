#include "client/view/builtin_font.h"

#include <assert.h>
#include <ft2build.h>
#include <math.h>
#include <string.h>
#include FT_ADVANCES_H
#include FT_OUTLINE_H

#include "shared/memory.h"
#include "shared/text.h"

/* mk/font.mk makes these from the font's file. */
extern const unsigned char sc_builtin_font_file[];
extern const size_t sc_builtin_font_file_size;

/* Both are in ems. */
#define LINE_SPACING 1.35
#define DESCENT 0.35

static void open_font(sc_builtin_font *font) {
    if (font->face) return;
    if (FT_Init_FreeType(&font->freetype) ||
        FT_New_Memory_Face(font->freetype, sc_builtin_font_file, (FT_Long)sc_builtin_font_file_size, 0, &font->face))
        abort(); /* The font is part of the program, so only a lack of memory can cause this. */
    assert(font->face->units_per_EM == SC_GLYPH_EM);
    font->glyphs = sc_alloc((size_t)font->face->num_glyphs, sizeof(sc_resource *));
}

void sc_builtin_font_finish(sc_builtin_font *font) {
    if (!font->face) return;
    for (FT_Long i = 0; i < font->face->num_glyphs; i++) sc_resource_release(font->glyphs[i]);
    free(font->glyphs);
    FT_Done_FreeType(font->freetype);
}

/* ---- Outlines */

typedef SC_ARRAY(int16_t) traced_outline;

static int add_verb(traced_outline *path, sc_path_verb verb, const FT_Vector *points, size_t count) {
    SC_PUSH(*path, (int16_t)verb);
    for (size_t i = 0; i < count; i++) {
        SC_PUSH(*path, (int16_t)points[i].x);
        SC_PUSH(*path, (int16_t)points[i].y);
    }
    return 0;
}

static int move_to(const FT_Vector *to, void *path) { return add_verb(path, SC_PATH_MOVE, to, 1); }
static int line_to(const FT_Vector *to, void *path) { return add_verb(path, SC_PATH_LINE, to, 1); }

static int quad_to(const FT_Vector *control, const FT_Vector *to, void *path) {
    return add_verb(path, SC_PATH_QUAD, (FT_Vector[]){*control, *to}, 2);
}

static int cubic_to(const FT_Vector *first, const FT_Vector *second, const FT_Vector *to, void *path) {
    return add_verb(path, SC_PATH_CUBIC, (FT_Vector[]){*first, *second, *to}, 3);
}

static sc_resource *outline_of(sc_builtin_font *font, FT_UInt index) {
    static const FT_Outline_Funcs tracer = {move_to, line_to, quad_to, cubic_to, 0, 0};
    if (font->glyphs[index]) return font->glyphs[index];
    traced_outline path = {0};
    if (!FT_Load_Glyph(font->face, index, FT_LOAD_NO_SCALE))
        FT_Outline_Decompose(&font->face->glyph->outline, &tracer, &path);
    font->glyphs[index] = sc_resource_create(SC_RESOURCE_GLYPH);
    font->glyphs[index]->glyph = (sc_glyph){path.items, (uint32_t)path.count, NULL};
    return font->glyphs[index];
}

/* ---- Layout */

typedef struct {
    FT_UInt index;
    double advance_ems;
    const char *next;
} font_character;

/* A byte that is not UTF-8 counts as one character, which the font lacks. */
static font_character read_character(const sc_builtin_font *font, const char *text) {
    size_t size = sc_text_character_size(text, strnlen(text, 4));
    FT_ULong code = (unsigned char)text[0] & (size > 1 ? 0x7fu >> size : 0x7fu);
    for (size_t i = 1; i < size; i++) code = code << 6 | (text[i] & 0x3f);
    FT_UInt index = size ? FT_Get_Char_Index(font->face, code) : 0;
    FT_Fixed advance = 0;
    FT_Get_Advance(font->face, index, FT_LOAD_NO_SCALE, &advance);
    return (font_character){index, (double)advance / SC_GLYPH_EM, text + SC_MAX(size, 1)};
}

typedef struct {
    const char *end;
    double width_ems;
} text_line;

/* A line breaks at the last space that fits, or inside a word that is too long for any line. */
static text_line measure_line(const sc_builtin_font *font, const char *start, double max_ems) {
    text_line line = {start, 0}, words = {NULL, 0};
    while (*line.end && *line.end != '\n') {
        font_character character = read_character(font, line.end);
        if (*line.end == ' ' && line.end > start) words = line;
        if (line.width_ems + character.advance_ems > max_ems && line.end > start) return words.end ? words : line;
        line = (text_line){character.next, line.width_ems + character.advance_ems};
    }
    return line;
}

static const char *after_line(text_line line) { return line.end + (*line.end == ' ' || *line.end == '\n'); }

static void place_line(sc_builtin_font *font, sc_text *text, const char *start, const char *end, double x_ems,
                       double y_ems) {
    double units = text->size * SC_TEXT_UNITS;
    while (start < end) {
        font_character character = read_character(font, start);
        sc_resource *glyph = outline_of(font, character.index);
        if (glyph->glyph.length)
            text->glyphs[text->count++] =
                (sc_placed_glyph){sc_resource_retain(glyph), (int32_t)(x_ems * units), (int32_t)(y_ems * units)};
        x_ems += character.advance_ems;
        start = character.next;
    }
}

sc_resource *sc_builtin_font_layout(sc_builtin_font *font, const char *text, double size, double max_width,
                                    bool centred) {
    open_font(font);
    double max_ems = max_width / size, widest = 0, height = 0;
    for (const char *at = text; *at; height += LINE_SPACING) {
        text_line line = measure_line(font, at, max_ems);
        widest = fmax(widest, line.width_ems);
        at = after_line(line);
    }
    sc_resource *label = sc_resource_create(SC_RESOURCE_TEXT);
    label->text = (sc_text){sc_copy_text(text), size, sc_alloc(strlen(text) + 1, sizeof(sc_placed_glyph)), .count = 0};
    label->width = widest * size;
    label->height = height * size;
    for (const char *at = text; *at;) {
        text_line line = measure_line(font, at, max_ems);
        height -= LINE_SPACING;
        place_line(font, &label->text, at, line.end, centred ? (widest - line.width_ems) / 2 : 0, height + DESCENT);
        at = after_line(line);
    }
    return label;
}
