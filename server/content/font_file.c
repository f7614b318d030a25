#include "server/content/font_file.h"

#include <errno.h>
#include <ft2build.h>
#include <hb-ot.h>
#include <pango/pangofc-fontmap.h>
#include <sys/mman.h>
#include FT_TRUETYPE_TABLES_H

#include "protocol/asset.h"
#include "server/content/color_glyph.h"
#include "shared/limits.h"
#include "shared/memory.h"

#define CUT_SHORT "it ends too early; is it still being copied?"

bool sc_font_file_has_ending(const char *path) {
    return sc_path_has_ending(path, (const char *const[]){"ttf", "otf", "ttc", "otc", "woff", "woff2", NULL});
}

size_t sc_font_file_path_size(const char *font) {
    g_autofree char *path = g_strdup(font);
    for (char *space; !sc_font_file_has_ending(path); *space = '\0')
        if (!(space = strrchr(path, ' '))) return strpbrk(font, "/\\") ? strlen(font) : 0;
    return strlen(path);
}

/* ---- Reading */

static hb_face_t *open_face(sc_bytes font) {
    hb_blob_t *blob = hb_blob_create((const char *)font.data, (unsigned)font.size, HB_MEMORY_MODE_READONLY, NULL, NULL);
    hb_face_t *face = hb_face_create(blob, 0);
    hb_blob_destroy(blob);
    return face;
}

/* FreeType 2.12 unpacks a WOFF2 file with the last glyph ending past its table. HarfBuzz then gives it no width. */
static void mend_last_glyph(sc_buffer *font) {
    hb_face_t *face = open_face(sc_buffer_bytes(font));
    hb_blob_t *outlines = hb_face_reference_table(face, HB_TAG('g', 'l', 'y', 'f'));
    hb_blob_t *offsets = hb_face_reference_table(face, HB_TAG('l', 'o', 'c', 'a'));
    unsigned size, count = hb_face_get_glyph_count(face) + 1;
    uint8_t *table = (uint8_t *)hb_blob_get_data(offsets, &size);
    if (size == 2 * count || size == 4 * count) {
        unsigned bytes = size / count, end = hb_blob_get_length(outlines) / (bytes == 2 ? 2 : 1);
        end = SC_MIN(end, sc_read_big_endian(table + size - bytes, bytes));
        for (unsigned i = 0; i < bytes; i++) table[size - 1 - i] = (uint8_t)(end >> 8 * i);
    }
    hb_blob_destroy(offsets);
    hb_blob_destroy(outlines);
    hb_face_destroy(face);
}

/* HarfBuzz cannot read WOFF or WOFF2, so FreeType unpacks them to the plain font inside. */
static sc_buffer *unpack_web_font(sc_bytes file, sc_error *err) {
    enum { LENGTH_AT = 8, UNPACKED_AT = 16, HEADER_BYTES = 44 };
    if (file.size < HEADER_BYTES || sc_read_big_endian(file.data + LENGTH_AT, 4) > file.size) {
        sc_error_set(err, CUT_SHORT);
        return NULL;
    }
    if (sc_read_big_endian(file.data + UNPACKED_AT, 4) > SC_MAX_ASSET_BYTES) {
        sc_error_set(err, "once unpacked it is larger than the limit of %d MiB", SC_MAX_ASSET_BYTES >> 20);
        return NULL;
    }
    FT_Library freetype = NULL;
    FT_Face face;
    FT_ULong size = 0;
    sc_buffer *font = NULL;
    if (!FT_Init_FreeType(&freetype) && !FT_New_Memory_Face(freetype, file.data, (FT_Long)file.size, 0, &face) &&
        !FT_Load_Sfnt_Table(face, 0, 0, NULL, &size)) {
        font = sc_buffer_create(size);
        font->size = FT_Load_Sfnt_Table(face, 0, 0, font->data, &size) ? 0 : size;
        mend_last_glyph(font);
    }
    FT_Done_FreeType(freetype);
    if (!font) sc_error_set(err, "it is a damaged web font");
    return font;
}

/* FreeType opens a half-copied font without complaint, and then draws nothing for some letters. */
static bool check_whole(sc_bytes font, sc_error *err) {
    enum { HEADER_BYTES = 12, TABLE_BYTES = 16 };
    if (font.size < HEADER_BYTES + TABLE_BYTES) return sc_fail(err, CUT_SHORT);
    uint64_t start = memcmp(font.data, "ttcf", 4) ? 0 : sc_read_big_endian(font.data + HEADER_BYTES, 4);
    const uint8_t *face = start <= font.size - HEADER_BYTES ? font.data + start : font.data;
    if (memcmp(face, "\0\1\0\0", 4) != 0 && memcmp(face, "OTTO", 4) != 0 && memcmp(face, "true", 4) != 0)
        return sc_fail(err, "it is not a TrueType or OpenType font");
    uint64_t end = start + HEADER_BYTES + (uint64_t)sc_read_big_endian(face + 4, 2) * TABLE_BYTES, needed = end;
    for (uint64_t at = start + HEADER_BYTES; at < end && needed <= font.size; at += TABLE_BYTES)
        needed = SC_MAX(needed, (uint64_t)sc_read_big_endian(font.data + at + 8, 4) +
                                    sc_read_big_endian(font.data + at + 12, 4));
    return needed <= font.size || sc_fail(err, CUT_SHORT);
}

/* Every glyph of these fonts would be blank. */
static bool check_drawable(sc_bytes font, sc_error *err) {
    hb_face_t *face = open_face(font);
    bool has_pictures = hb_ot_color_has_png(face) || hb_ot_color_has_layers(face);
    bool has_outlines = sc_face_has_outlines(face), has_gradients = !has_pictures && sc_face_has_table(face, "COLR");
    hb_face_destroy(face);
    if (has_gradients)
        return sc_fail(err, "it is a colour font of the COLRv1 kind; use its CBDT, sbix or COLRv0 edition");
    return has_outlines || has_pictures || sc_fail(err, "it has only bitmaps in one colour, which cannot be scaled");
}

/* Returns the TrueType or OpenType font in a file. */
static sc_buffer *read_font(const sc_folder *folder, const char *path, sc_error *err) {
    sc_buffer *font = sc_folder_read(folder, path, SC_MAX_ASSET_BYTES, err);
    if (!font) return NULL;
    if (sc_bytes_have(sc_buffer_bytes(font), 0, "wOF")) {
        sc_buffer *packed = font;
        font = unpack_web_font(sc_buffer_bytes(packed), err);
        sc_buffer_release(packed);
    }
    if (font && check_whole(sc_buffer_bytes(font), err) && check_drawable(sc_buffer_bytes(font), err)) return font;
    sc_error_prefix(err, "cannot use the font '%s'", path);
    sc_buffer_release(font);
    return NULL;
}

bool sc_font_file_check(const sc_folder *folder, const char *path, sc_error *err) {
    sc_buffer *font = read_font(folder, path, err);
    bool usable = font;
    sc_buffer_release(font);
    return usable;
}

/* ---- Opening */

static bool make_copy(sc_font_file *file, sc_bytes font, sc_error *err) {
#ifdef MFD_CLOEXEC
    file->copy = fdopen(memfd_create("font", MFD_CLOEXEC), "w");
#else
    file->copy = tmpfile();
#endif
    return (file->copy && fwrite(font.data, font.size, 1, file->copy) == 1 && fflush(file->copy) == 0) ||
           sc_fail(err, "%s", strerror(errno));
}

/* Cairo caches fonts by path for the whole process, and a later show may get the same descriptor for another font. The
 * path therefore encodes 64 bits of the font's hash, as "./" and "/" components that do not change its meaning. */
static char *path_of(const sc_font_file *file, sc_asset_id hash) {
    GString *path = g_string_new("/dev/fd/");
    for (int bit = 0; bit < 64; bit++) g_string_append(path, hash.bytes[bit / 8] >> bit % 8 & 1 ? "./" : "/");
    g_string_append_printf(path, "%d", fileno(file->copy));
    return g_string_free(path, FALSE);
}

/* The file's faces get a unique family name, so that an installed font of the same name cannot take their place. */
static PangoFontDescription *add_faces(const sc_font_file *file, FcConfig *config, sc_asset_id hash, sc_error *err) {
    const FcFontSet *faces = FcConfigGetFonts(config, FcSetApplication);
    int first = faces ? faces->nfont : 0;
    char *path = path_of(file, hash), family[SC_ASSET_HEX_SIZE];
    FcConfigAppFontAddFile(config, (const FcChar8 *)path);
    g_free(path);
    faces = FcConfigGetFonts(config, FcSetApplication);
    if (!faces || faces->nfont == first) {
        sc_error_set(err, "it is damaged");
        return NULL;
    }
    sc_asset_id_to_hex(hash, family);
    FcBool variable = FcFalse;
    for (int i = first; i < faces->nfont; i++) {
        FcPatternDel(faces->fonts[i], FC_FAMILY);
        FcPatternAddString(faces->fonts[i], FC_FAMILY, (const FcChar8 *)family);
        if (!variable) FcPatternGetBool(faces->fonts[i], FC_VARIABLE, 0, &variable);
    }
    PangoFontDescription *description = pango_fc_font_description_from_pattern(faces->fonts[first], FALSE);
    /* A variable font's first face is whichever its maker started from, which is often the thinnest. */
    if (variable) pango_font_description_set_weight(description, PANGO_WEIGHT_NORMAL);
    if (variable) pango_font_description_set_stretch(description, PANGO_STRETCH_NORMAL);
    return description;
}

bool sc_font_file_open(sc_font_file *file, FcConfig *config, const sc_folder *folder, const char *path, sc_error *err) {
    sc_buffer *font = read_font(folder, path, err);
    if (!font) return false;
    *file = (sc_font_file){.path = sc_copy_text(path)};
    if (make_copy(file, sc_buffer_bytes(font), err))
        file->description = add_faces(file, config, sc_asset_id_of(font->data, font->size), err);
    sc_buffer_release(font);
    if (file->description) return true;
    sc_font_file_close(file);
    return sc_fail_within(err, "cannot use the font '%s'", path);
}

void sc_font_file_close(sc_font_file *file) {
    if (file->copy) fclose(file->copy);
    if (file->description) pango_font_description_free(file->description);
    free(file->path);
}
