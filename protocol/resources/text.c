#include "protocol/resources/class.h"

#include "protocol/frame.h"
#include "shared/json.h"
#include "shared/limits.h"

#define MAX_TEXT_SIZE 1e9

/* Colours travel as runs, each a count of glyphs and their colour. */
static void write_colors(const sc_text *text, sc_buffer *out) {
    size_t opened = sc_put_open(out), fields = 0;
    for (uint32_t start = 0, end = 0; start < text->count; start = end, fields += 2) {
        while (end < text->count && text->colors[end] == text->colors[start]) end++;
        sc_put_integer(out, end - start);
        sc_put_integer(out, text->colors[start]);
    }
    sc_put_close_array(out, opened, fields);
}

static void read_colors(sc_text *text, sc_resource_reader *reader) {
    sc_list runs = sc_list_inner(reader->fields);
    text->colors = sc_resource_reader_alloc(reader, text->count, sizeof *text->colors);
    for (uint32_t done = 0; sc_list_more(&runs);) {
        int64_t count = sc_list_between(&runs, 0, UINT32_MAX), color = sc_list_between(&runs, 0, UINT32_MAX);
        for (; count && done < text->count; count--) text->colors[done++] = (uint32_t)color;
    }
}

static size_t write_text(const sc_resource *resource, const sc_resource_writer *writer) {
    const sc_text *text = &resource->text;
    sc_buffer *out = writer->out;
    sc_placed_glyph before = {0};
    sc_put_text(out, text->text ? text->text : "");
    sc_put_number(out, text->size);
    sc_put_array(out, 3 * (size_t)text->count);
    for (uint32_t i = 0; i < text->count; before = text->glyphs[i++]) {
        /* A viewer that knows no colours would hide the text under its background, so it gets an id that it skips. */
        uint32_t offset = i < text->background_count ? SC_MAX_RESOURCES : 0;
        sc_put_integer(out, offset + writer->id_of(writer->context, text->glyphs[i].glyph));
        sc_put_integer(out, (int64_t)text->glyphs[i].x - before.x);
        sc_put_integer(out, (int64_t)text->glyphs[i].y - before.y);
    }
    if (text->colors) write_colors(text, out);
    return text->colors ? 4 : 3;
}

static void read_text(sc_resource *resource, sc_resource_reader *reader) {
    sc_text *text = &resource->text;
    sc_bytes words = sc_list_text(reader->fields, SC_MAX_TEXT_BYTES);
    text->text = sc_resource_reader_copy(reader, words);
    text->size = sc_list_number(reader->fields);
    sc_list glyphs = sc_list_inner(reader->fields);
    if (text->size < 0 || text->size > MAX_TEXT_SIZE || glyphs.left % 3) sc_list_fail(&glyphs);
    text->glyphs = sc_resource_reader_alloc(reader, glyphs.left / 3, sizeof *text->glyphs);
    for (uint32_t x = 0, y = 0; sc_list_more(&glyphs);) {
        uint64_t id = (uint64_t)sc_list_integer(&glyphs) % SC_MAX_RESOURCES;
        x += (uint32_t)sc_list_integer(&glyphs);
        y += (uint32_t)sc_list_integer(&glyphs);
        sc_resource *glyph = reader->retain_part(reader->context, id, SC_RESOURCE_GLYPH);
        if (glyph) text->glyphs[text->count++] = (sc_placed_glyph){glyph, (int32_t)x, (int32_t)y};
    }
    if (sc_list_more(reader->fields) && sc_wire_at_array(reader->fields->cursor)) read_colors(text, reader);
}

static void write_text_json(const sc_resource *resource, sc_buffer *out) {
    const char *words = resource->text.text ? resource->text.text : "";
    sc_json_put(out, "{\"text\":");
    sc_json_put_text(out, words, strlen(words));
    sc_json_put(out, ",\"size\":");
    sc_json_put_number(out, resource->text.size);
    sc_json_put(out, "}");
}

static void free_text(sc_resource *resource) {
    free(resource->text.glyphs);
    free(resource->text.text);
    free(resource->text.colors);
}

static sc_feature_set text_features(const sc_resource *resource) {
    return resource->text.colors ? SC_FEATURE_TEXT_COLORS : 0;
}

static sc_resource *glyph_of(const sc_resource *resource, uint32_t index) {
    return index < resource->text.count ? resource->text.glyphs[index].glyph : NULL;
}

const sc_resource_class sc_text_class = {
    .write = write_text,
    .read = read_text,
    .write_json = write_text_json,
    .free = free_text,
    .part = glyph_of,
    .features = text_features,
};
