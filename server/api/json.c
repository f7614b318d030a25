#include "server/api/json.h"

#include <ctype.h>
#include <string.h>

#include "shared/text.h"

static bool is_space(uint8_t byte) { return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'; }

sc_buffer *sc_json_tidy(sc_bytes bytes) {
    sc_buffer *text = sc_text_from_utf16(bytes);
    if (!text) text = sc_buffer_from(bytes.data, bytes.size);
    size_t start = sc_text_bom_size((const char *)text->data, text->size);
    while (text->size > start && is_space(text->data[text->size - 1])) text->size--;
    text->size -= start;
    memmove(text->data, text->data + start, text->size);
    return text;
}

static const char *advice(const json_error_t *error, sc_bytes text) {
    size_t at = error->position > 0 ? (size_t)error->position - 1 : 0, before = at;
    if (json_error_code(error) == json_error_invalid_utf8) return "; the text must be UTF-8";
    if (text.data[0] == '<') return "; this looks like a web page or XML";
    if (text.data[0] == '`') return "; remove the Markdown fence round it";
    if (strstr(error->text, "'NaN'") || strstr(error->text, "'Infinity'")) return "; JSON has no NaN or Infinity";
    if (isalpha(text.data[0]) && error->line == 1) return "; a text needs double quotes round it";
    if (at >= text.size) return "";
    if (text.data[at] == '\'') return "; JSON takes double quotes, and Windows' cmd does not remove single ones";
    if (text.data[at] == '/' || text.data[at] == '#') return "; JSON has no comments";
    if (text.data[0] == '@') return "; to send a file, use curl --data-binary @FILE";
    while (before > 0 && is_space(text.data[--before])) continue;
    bool closes = text.data[at] == ']' || text.data[at] == '}';
    return closes && text.data[before] == ',' ? "; JSON allows no comma after the last item" : "";
}

json_t *sc_json_parse(sc_bytes text, sc_error *err) {
    if (!text.size) {
        sc_error_set(err, "the body is empty; it must be JSON");
        return NULL;
    }
    json_error_t error;
    json_t *value = json_loadb((const char *)text.data, text.size, JSON_DECODE_ANY, &error);
    if (!value && json_error_code(&error) == json_error_numeric_overflow)
        value = json_loadb((const char *)text.data, text.size, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &error);
    if (value) return value;
    bool nul = json_error_code(&error) == json_error_null_character;
    sc_error_set(err, "not valid JSON at line %d, column %d: %s%s", error.line, error.column,
                 nul ? "a string cannot hold \\u0000" : error.text, advice(&error, text));
    return NULL;
}

size_t sc_json_parsed_size(sc_bytes text) {
    /* These are jansson's allocations on a 64-bit system, with malloc's overhead. A comma stands for a number. */
    static const uint8_t bytes_for[256] = {['{'] = 192, ['['] = 128, [','] = 48, [':'] = 48, ['"'] = 48};
    size_t size = text.size;
    for (size_t at = 0; at < text.size; at++) {
        size += bytes_for[text.data[at]];
        if (text.data[at] != '"') continue;
        while (++at < text.size && text.data[at] != '"') at += text.data[at] == '\\';
    }
    return size;
}

static int append(const char *bytes, size_t size, void *buffer) {
    sc_buffer_append(buffer, bytes, size);
    return 0;
}

sc_buffer *sc_json_print(const json_t *value) {
    const size_t flags = JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS;
    sc_buffer *text = sc_buffer_create(64);
    json_dump_callback(value, append, text, flags | JSON_REAL_PRECISION(15));
    if (!memchr(text->data, '.', text->size)) return text;
    /* Fifteen digits print 0.1 as it was typed, but some numbers need all seventeen. */
    json_t *again = sc_json_parse(sc_buffer_bytes(text), NULL);
    if (!json_equal(value, again)) {
        text->size = 0;
        json_dump_callback(value, append, text, flags);
    }
    json_decref(again);
    return text;
}

const char *sc_json_describe(const json_t *value) {
    if (!value) return "nothing";
    switch (json_typeof(value)) {
    case JSON_OBJECT: return "an object";
    case JSON_ARRAY: return "a list";
    case JSON_STRING: return "a string";
    case JSON_INTEGER:
    case JSON_REAL: return "a number";
    case JSON_NULL: return "null";
    default: return "a boolean";
    }
}
