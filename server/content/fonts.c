#include "server/content/fonts.h"

#include <pango/pangocairo.h>
#include <pango/pangofc-fontmap.h>

#include "server/content/font_file.h"
#include "shared/log.h"
#include "shared/memory.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/lsan_interface.h>
/* Cairo 1.16 leaks a copy of a variable font's settings, a few bytes for each font that it scales. The library has no
 * symbols by which to name that one place. The viewer, which does not link this file, is still checked in full. */
const char *__lsan_default_suppressions(void) { return "leak:libcairo.so"; }
const char *__lsan_default_options(void) { return "print_suppressions=0"; }
#else
#define __lsan_disable()
#define __lsan_enable()
#endif

/* Pango never forgets a language, and keeps much for each font. */
enum { MAX_FONTS = 1024, MAX_FONT_FILES = 64, MAX_LANGUAGES = 1024 };
enum { MAX_LOOKUP_WAIT_MS = 5000 };

struct sc_fonts {
    const sc_folder *folder;
    FcConfig *config; /* Each show has its own configuration, so that its font files do not outlive it. */
    PangoFontMap *map;
    PangoContext *context;
    GHashTable *by_name;   /* This maps a label's `font` to its sc_font. */
    GHashTable *languages; /* This is the set of language tags used so far. */
    SC_ARRAY(sc_font_file) files;
};

/* A font of bitmaps in one colour cannot be scaled, so it is left out, and fallback finds another. */
static const char scalable_only[] = "<fontconfig><selectfont><rejectfont><pattern>"
                                    "<patelt name='color'><bool>false</bool></patelt>"
                                    "<patelt name='outline'><bool>false</bool></patelt>"
                                    "</pattern></rejectfont></selectfont></fontconfig>";

/* Fontconfig's <patelt> elements look leaked to LeakSanitizer. FcInit is here because Pango would otherwise call it,
 * on a thread where that cannot be excused. */
static FcConfig *load_config(void) {
    __lsan_disable();
    FcConfig *config = FcInit() ? FcInitLoadConfig() : NULL;
    if (config) FcConfigParseAndLoadFromMemory(config, (const FcChar8 *)scalable_only, FcTrue);
    __lsan_enable();
    return config;
}

static void free_font(void *pointer) {
    sc_font *font = pointer;
    pango_font_description_free(font->description);
    free(font);
}

static PangoContext *create_context(PangoFontMap *map) {
    PangoContext *context = pango_font_map_create_context(map);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(context, FALSE);
    return context;
}

sc_fonts *sc_fonts_create(const sc_folder *folder, sc_error *err) {
    sc_fonts *fonts = SC_NEW(sc_fonts);
    fonts->folder = folder;
    fonts->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, free, free_font);
    fonts->languages = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    fonts->config = load_config();
    fonts->map = pango_cairo_font_map_new_for_font_type(CAIRO_FONT_TYPE_FT);
    if (!fonts->config || !fonts->map || !FcConfigBuildFonts(fonts->config)) {
        sc_error_set(err, "cannot list this machine's fonts; is fontconfig installed?");
        sc_fonts_destroy(fonts);
        return NULL;
    }
    pango_fc_font_map_set_config(PANGO_FC_FONT_MAP(fonts->map), fonts->config);
    fonts->context = create_context(fonts->map);
    return fonts;
}

/* Each lookup holds a reference to the map from before its thread starts until it has freed its results. The only
 * other references are this file's own and its context's. */
static bool has_lookups(const sc_fonts *fonts) {
    enum { OWN_REFERENCES = 2 };
    return g_atomic_int_get(&G_OBJECT(fonts->map)->ref_count) > OWN_REFERENCES;
}

/* Pango looks fonts up on threads that it never joins. They use the map's caches without a lock, so the caches must not
 * be cleared while a lookup runs. */
static void await_lookups(const sc_fonts *fonts) {
    for (int waited_ms = 0; has_lookups(fonts); waited_ms++) {
        if (waited_ms == MAX_LOOKUP_WAIT_MS) {
            sc_log_warning("a font lookup has not ended after %d seconds", MAX_LOOKUP_WAIT_MS / 1000);
            return;
        }
        g_usleep(1000);
    }
}

void sc_fonts_destroy(sc_fonts *fonts) {
    if (!fonts) return;
    if (fonts->context) await_lookups(fonts);
    g_hash_table_unref(fonts->by_name);
    g_hash_table_unref(fonts->languages);
    g_clear_object(&fonts->context);
    if (fonts->map) {
        /* Pango 1.50 does not release a map's configuration with the map. */
        pango_fc_font_map_set_config(PANGO_FC_FONT_MAP(fonts->map), NULL);
        pango_fc_font_map_shutdown(PANGO_FC_FONT_MAP(fonts->map));
    }
    g_clear_object(&fonts->map);
    if (fonts->config) FcConfigDestroy(fonts->config);
    for (size_t i = 0; i < fonts->files.count; i++) sc_font_file_close(&fonts->files.items[i]);
    free(fonts->files.items);
    free(fonts);
}

PangoContext *sc_fonts_context(const sc_fonts *fonts) { return fonts->context; }

/* A file is opened once, however many of its styles are used. */
static const sc_font_file *open_file(sc_fonts *fonts, const char *path, sc_error *err) {
    for (size_t i = 0; i < fonts->files.count; i++)
        if (!strcmp(fonts->files.items[i].path, path)) return &fonts->files.items[i];
    if (fonts->files.count == MAX_FONT_FILES) {
        sc_error_set(err, "cannot load '%s': a scene may use at most %d font files", path, MAX_FONT_FILES);
        return NULL;
    }
    await_lookups(fonts);
    sc_font_file file;
    if (!sc_font_file_open(&file, fonts->config, fonts->folder, path, err)) return NULL;
    SC_PUSH(fonts->files, file);
    pango_fc_font_map_config_changed(PANGO_FC_FONT_MAP(fonts->map));
    return &fonts->files.items[fonts->files.count - 1];
}

/* The style is what Pango takes after a family: "Bold Italic", "Condensed" or "@wght=650". */
static bool apply_style(PangoFontDescription *description, const char *style, sc_error *err) {
    char *text = sc_format("file %s", style);
    PangoFontDescription *given = pango_font_description_from_string(text);
    free(text);
    bool known = !g_strcmp0(pango_font_description_get_family(given), "file") &&
                 !(pango_font_description_get_set_fields(given) & PANGO_FONT_MASK_SIZE);
    /* Pango marks every aspect as set, so what the style leaves at its default must not replace the file's own. */
    if (pango_font_description_get_style(given) == PANGO_STYLE_NORMAL)
        pango_font_description_unset_fields(given, PANGO_FONT_MASK_STYLE);
    if (pango_font_description_get_weight(given) == PANGO_WEIGHT_NORMAL && !strcasestr(style, "regular"))
        pango_font_description_unset_fields(given, PANGO_FONT_MASK_WEIGHT);
    pango_font_description_unset_fields(given, PANGO_FONT_MASK_FAMILY);
    pango_font_description_merge(description, given, TRUE);
    pango_font_description_free(given);
    return known || sc_fail(err, "font: '%s' is not a style such as 'Bold Italic'; a size goes in font_size", style);
}

static PangoFontDescription *describe_file(sc_fonts *fonts, const char *name, size_t path_size, sc_error *err) {
    char *path = sc_copy(name, path_size);
    const sc_font_file *file = open_file(fonts, path, err);
    free(path);
    PangoFontDescription *description = file ? pango_font_description_copy(file->description) : NULL;
    if (description && name[path_size] && !apply_style(description, name + path_size + 1, err))
        g_clear_pointer(&description, pango_font_description_free);
    return description;
}

static bool has_family(const sc_fonts *fonts, const char *family) {
    static const char *const generic[] = {"sans", "sans-serif", "serif", "monospace", "mono", "system-ui"};
    for (size_t i = 0; i < SC_COUNT(generic); i++)
        if (!g_ascii_strcasecmp(family, generic[i])) return true;
    FcPattern *pattern = FcPatternBuild(NULL, FC_FAMILY, FcTypeString, family, (char *)NULL);
    FcFontSet *found = FcFontList(fonts->config, pattern, NULL);
    bool any = found && found->nfont;
    if (found) FcFontSetDestroy(found);
    FcPatternDestroy(pattern);
    return any;
}

static bool has_any_family(const sc_fonts *fonts, const char *list) {
    char **families = g_strsplit(list, ",", -1);
    bool any = false;
    for (char **family = families; *family && !any; family++) any = has_family(fonts, g_strstrip(*family));
    g_strfreev(families);
    return any;
}

static PangoFontDescription *describe_family(const sc_fonts *fonts, const char *name, sc_error *err) {
    /* Pango would take the last word of "Source Sans 3" for a size, and of "Archivo Black" for a weight. */
    char *text = sc_format(has_family(fonts, name) ? "%s," : "%s", name);
    PangoFontDescription *description = pango_font_description_from_string(text);
    free(text);
    if (pango_font_description_get_set_fields(description) & PANGO_FONT_MASK_SIZE) {
        pango_font_description_free(description);
        sc_error_set(err, "font: no family '%s' is installed; if the number is a size, give it as font_size", name);
        return NULL;
    }
    const char *family = pango_font_description_get_family(description);
    if (!family)
        pango_font_description_set_family(description, SC_DEFAULT_FONT);
    else if (strcmp(family, SC_DEFAULT_FONT) != 0 && !has_any_family(fonts, family))
        sc_log_warning(
            "the font '%s' is not installed, so another stands in; to be sure of a font, put its file in the "
            "scene's folder and give that as `font`",
            family);
    return description;
}

/* Lines are spaced by the font that was asked for, not by any fallback, so labels in all scripts share a baseline. */
static bool measure(const sc_fonts *fonts, sc_font *font, sc_error *err) {
    pango_context_set_language(fonts->context, pango_language_from_string("en"));
    PangoFont *loaded = pango_context_load_font(fonts->context, font->description);
    if (!loaded)
        return sc_fail(err, "this machine has no fonts; install fonts-dejavu-core, or give a font file as `font`");
    hb_font_extents_t extents;
    hb_font_get_extents_for_direction(pango_font_get_hb_font(loaded), HB_DIRECTION_LTR, &extents);
    g_object_unref(loaded);
    font->ascent = extents.ascender + extents.line_gap / 2;
    font->line_height = SC_MAX(extents.ascender - extents.descender + extents.line_gap, SC_LAYOUT_EM / 2);
    return true;
}

const sc_font *sc_fonts_find(sc_fonts *fonts, const char *name, sc_error *err) {
    sc_font *font = g_hash_table_lookup(fonts->by_name, name);
    if (font) return font;
    if (g_hash_table_size(fonts->by_name) == MAX_FONTS) {
        sc_error_set(err, "font: a scene may use at most %d different ones", MAX_FONTS);
        return NULL;
    }
    size_t path_size = sc_font_file_path_size(name);
    PangoFontDescription *description =
        path_size ? describe_file(fonts, name, path_size, err) : describe_family(fonts, name, err);
    if (!description) return NULL;
    pango_font_description_set_absolute_size(description, SC_LAYOUT_EM);
    font = SC_NEW(sc_font);
    font->description = description;
    if (!measure(fonts, font, err)) {
        free_font(font);
        return NULL;
    }
    g_hash_table_insert(fonts->by_name, sc_copy_text(name), font);
    return font;
}

static bool add_language(sc_fonts *fonts, const char *tag, sc_error *err) {
    if (tag[strspn(tag, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")])
        return sc_fail(err, "lang: expected a language tag such as 'ja' or 'zh-TW', got '%s'", tag);
    if (g_hash_table_size(fonts->languages) == MAX_LANGUAGES)
        return sc_fail(err, "lang: a scene may use at most %d different ones", MAX_LANGUAGES);
    g_hash_table_add(fonts->languages, sc_copy_text(tag));
    return true;
}

PangoLanguage *sc_fonts_language(sc_fonts *fonts, const char *tag, sc_error *err) {
    if (!*tag) tag = "en"; /* The locale is ignored, so that a scene looks the same on every server. */
    if (!g_hash_table_contains(fonts->languages, tag) && !add_language(fonts, tag, err)) return NULL;
    return pango_language_from_string(tag);
}
