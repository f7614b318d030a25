#include "server/content/label.h"

#include <string.h>

#include "server/content/folder.h"
#include "shared/limits.h"

enum { DEFAULT_FONT_SIZE = 32, MAX_FONT_SIZE = 100000, MAX_WIDTH = 1000000000, MAX_LANG_BYTES = 64 };
enum { MAX_LINE_HEIGHT = 20, MAX_LETTER_SPACING_EMS = 4 };
enum { SPARE_BYTES = 128 * 1024 };

static const char *const aligns[] = {"start", "end", "left", "center", "right"};
static const char *const overflows[] = {"wrap", "ellipsis", "shrink"};
static const char *const directions[] = {"auto", "ltr", "rtl"};

typedef struct {
    sc_label_settings settings; /* Plain text points into the resource. */
    char names[];               /* The font's name, the language tag and any markup are stored here. */
} label_attachment;

void sc_labels_init(sc_labels *labels, const sc_content_desc *desc) {
    *labels = (sc_labels){.desc = desc, .texts.spare_bytes = SPARE_BYTES};
}

void sc_labels_finish(sc_labels *labels) {
    sc_cache_finish(&labels->texts);
    sc_typesetter_destroy(labels->typesetter);
}

static sc_label_settings settings_of(const sc_resource *text) {
    if (text) return ((const label_attachment *)text->attachment)->settings;
    return (sc_label_settings){.text = "", .font = "", .lang = "", .font_size = DEFAULT_FONT_SIZE};
}

/* A label has either text or markup, so setting one takes the other away. */
static bool read_words(sc_label_settings *s, sc_given given, sc_error *err) {
    const sc_value *text = given[SC_CONTENT_TEXT], *markup = given[SC_CONTENT_MARKUP];
    bool has_markup = markup && markup->type != SC_VALUE_NIL;
    if (has_markup && text && text->type != SC_VALUE_NIL)
        return sc_fail(err, "give a label either text or markup, not both");
    bool sets_markup = has_markup || (markup && !text && s->is_markup);
    if (text || markup) s->is_markup = has_markup;
    return sc_setting_text(given, sets_markup ? SC_CONTENT_MARKUP : SC_CONTENT_TEXT, SC_MAX_TEXT_BYTES, "", &s->text,
                           err);
}

static bool read_spacing(sc_label_settings *s, sc_given given, sc_error *err) {
    const sc_value *spacing = given[SC_CONTENT_LETTER_SPACING];
    bool has_spacing = spacing && spacing->type != SC_VALUE_NIL;
    if (has_spacing && !sc_check_range(spacing, -s->font_size, MAX_LETTER_SPACING_EMS * s->font_size, err))
        return sc_fail_within(err, "letter_spacing");
    if (spacing) s->letter_spacing = has_spacing ? spacing->number : 0;
    return sc_setting_number(given, SC_CONTENT_LINE_HEIGHT, MAX_LINE_HEIGHT, 0, &s->line_height, err);
}

static bool read_settings(sc_label_settings *s, sc_given given, sc_error *err) {
    return read_words(s, given, err) && sc_setting_text(given, SC_CONTENT_FONT, SC_MAX_PATH_BYTES, "", &s->font, err) &&
           sc_setting_text(given, SC_CONTENT_LANG, MAX_LANG_BYTES, "", &s->lang, err) &&
           sc_setting_number(given, SC_CONTENT_FONT_SIZE, MAX_FONT_SIZE, DEFAULT_FONT_SIZE, &s->font_size, err) &&
           sc_setting_number(given, SC_CONTENT_MAX_WIDTH, MAX_WIDTH, 0, &s->max_width, err) &&
           sc_setting_choice(given, SC_CONTENT_ALIGN, aligns, SC_COUNT(aligns), &s->align, err) &&
           sc_setting_choice(given, SC_CONTENT_OVERFLOW, overflows, SC_COUNT(overflows), &s->overflow, err) &&
           sc_setting_choice(given, SC_CONTENT_DIRECTION, directions, SC_COUNT(directions), &s->direction, err) &&
           read_spacing(s, given, err);
}

static sc_bytes write_key(sc_buffer *key, const sc_label_settings *s) {
    const double numbers[] = {s->font_size, s->max_width, s->line_height, s->letter_spacing};
    const uint8_t choices[] = {s->align, s->overflow, s->direction, s->is_markup};
    const char *const texts[] = {s->font, s->lang, s->text};
    key->size = 0;
    sc_buffer_append(key, numbers, sizeof numbers);
    sc_buffer_append(key, choices, sizeof choices);
    for (size_t i = 0; i < SC_COUNT(texts); i++) sc_buffer_append(key, texts[i], strlen(texts[i]) + 1);
    return sc_buffer_bytes(key);
}

static void attach(sc_resource *text, const sc_label_settings *s) {
    size_t font_size = strlen(s->font) + 1, lang_size = strlen(s->lang) + 1;
    size_t markup_size = s->is_markup ? strlen(s->text) + 1 : 0;
    label_attachment *kept = sc_resize(NULL, 1, sizeof *kept + font_size + lang_size + markup_size);
    kept->settings = *s;
    kept->settings.text =
        s->is_markup ? memcpy(kept->names + font_size + lang_size, s->text, markup_size) : text->text.text;
    kept->settings.font = memcpy(kept->names, s->font, font_size);
    kept->settings.lang = memcpy(kept->names + font_size, s->lang, lang_size);
    text->attachment = kept;
    text->release_attachment = sc_setting_free_attachment;
}

bool sc_label_build(sc_labels *labels, sc_buffer *key, const sc_resource *old, sc_given given, sc_resource **content,
                    sc_error *err) {
    sc_label_settings s = settings_of(old);
    if (!read_settings(&s, given, err)) return false;
    sc_bytes bytes = write_key(key, &s);
    sc_resource *text = sc_cache_find(&labels->texts, bytes);
    if (!text) {
        if (!labels->typesetter) labels->typesetter = sc_typesetter_create(labels->desc, err);
        text = labels->typesetter ? sc_typesetter_set(labels->typesetter, &s, err) : NULL;
        if (!text) return false;
        attach(text, &s);
        sc_cache_add(&labels->texts, bytes, text,
                     sizeof(label_attachment) + bytes.size + text->text.count * sizeof(sc_placed_glyph));
    }
    *content = sc_resource_retain(text);
    return true;
}

sc_value sc_label_get(const sc_resource *content, sc_content_key key) {
    sc_label_settings s = settings_of(content);
    switch (key) {
    case SC_CONTENT_TEXT: return sc_value_string(content ? content->text.text : "");
    case SC_CONTENT_MARKUP: return sc_value_string(s.is_markup ? s.text : NULL);
    case SC_CONTENT_LINE_HEIGHT: return s.line_height > 0 ? sc_value_number(s.line_height) : SC_NIL;
    case SC_CONTENT_LETTER_SPACING: return sc_value_number(s.letter_spacing);
    case SC_CONTENT_FONT: return sc_value_string(*s.font ? s.font : NULL);
    case SC_CONTENT_LANG: return sc_value_string(*s.lang ? s.lang : NULL);
    case SC_CONTENT_FONT_SIZE: return sc_value_number(s.font_size);
    case SC_CONTENT_MAX_WIDTH: return sc_value_number(s.max_width);
    case SC_CONTENT_ALIGN: return sc_value_string(aligns[s.align]);
    case SC_CONTENT_OVERFLOW: return sc_value_string(overflows[s.overflow]);
    case SC_CONTENT_DIRECTION: return sc_value_string(directions[s.direction]);
    default: return sc_value_string(NULL);
    }
}
