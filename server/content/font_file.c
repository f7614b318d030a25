#include "server/content/font_file.h"

#include <errno.h>
#include <pango/pangofc-fontmap.h>
#include <sys/mman.h>

#include "server/content/folder.h"
#include "shared/limits.h"

bool sc_font_file_has_ending(const char *name) {
    static const char *const endings[] = {".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2"};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < SC_COUNT(endings); i++)
        if (!g_ascii_strcasecmp(dot, endings[i])) return true;
    return false;
}

bool sc_font_file_named(const char *name) { return sc_font_file_has_ending(name) || strpbrk(name, "/\\"); }

/* FreeType opens a half-copied font without complaint, and then draws nothing for some letters. */
static bool check_whole(sc_bytes font, sc_error *err) {
    enum { HEADER_BYTES = 12, TABLE_BYTES = 16 };
    if (font.size < HEADER_BYTES + TABLE_BYTES) return sc_fail(err, "it ends too early; is it still being copied?");
    if (!memcmp(font.data, "wOF", 3)) return sc_fail(err, "it is a web font (WOFF); use the TTF or OTF file");
    uint64_t start = memcmp(font.data, "ttcf", 4) ? 0 : sc_read_big_endian(font.data + HEADER_BYTES, 4);
    const uint8_t *face = start <= font.size - HEADER_BYTES ? font.data + start : font.data;
    if (memcmp(face, "\0\1\0\0", 4) != 0 && memcmp(face, "OTTO", 4) != 0 && memcmp(face, "true", 4) != 0)
        return sc_fail(err, "it is not a TrueType or OpenType font");
    uint64_t end = start + HEADER_BYTES + (uint64_t)sc_read_big_endian(face + 4, 2) * TABLE_BYTES, needed = end;
    for (uint64_t at = start + HEADER_BYTES; at < end && needed <= font.size; at += TABLE_BYTES)
        needed = SC_MAX(needed, (uint64_t)sc_read_big_endian(font.data + at + 8, 4) +
                                    sc_read_big_endian(font.data + at + 12, 4));
    return needed <= font.size || sc_fail(err, "it ends too early; is it still being copied?");
}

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
    for (int i = first; i < faces->nfont; i++) {
        FcPatternDel(faces->fonts[i], FC_FAMILY);
        FcPatternAddString(faces->fonts[i], FC_FAMILY, (const FcChar8 *)family);
    }
    return pango_fc_font_description_from_pattern(faces->fonts[first], FALSE);
}

PangoFontDescription *sc_font_file_open(sc_font_file *file, FcConfig *config, const sc_content_desc *folder,
                                        const char *path, sc_error *err) {
    *file = (sc_font_file){0};
    sc_buffer *font = sc_folder_read(&folder->folder, path, SC_MAX_ASSET_BYTES, err);
    if (!font) return NULL;
    PangoFontDescription *description = NULL;
    if (check_whole(sc_buffer_bytes(font), err) && make_copy(file, sc_buffer_bytes(font), err))
        description = add_faces(file, config, sc_asset_id_of(font->data, font->size), err);
    sc_buffer_release(font);
    if (description) return description;
    sc_error_prefix(err, "cannot use the font '%s'", path);
    sc_font_file_close(file);
    return NULL;
}

bool sc_font_file_check(const sc_folder *folder, const char *path, sc_error *err) {
    sc_buffer *font = sc_folder_read(folder, path, SC_MAX_ASSET_BYTES, err);
    bool ok =
        font && (check_whole(sc_buffer_bytes(font), err) || sc_fail_within(err, "cannot use the font '%s'", path));
    sc_buffer_release(font);
    return ok;
}

void sc_font_file_close(sc_font_file *file) {
    if (file->copy) fclose(file->copy);
    file->copy = NULL;
}
