#include "protocol/wire.h"

#include <float.h>
#include <math.h>
#include <msgpack.h>
#include <string.h>

#include "shared/text.h"

typedef enum { INVALID, OTHER, UNSIGNED, SIGNED, FLOAT, TEXT, BIN, EXTENSION, ARRAY, MAP } family;

/* A head is a value's first bytes. `value` is a number's bits, a container's count, or the size of a payload. */
typedef struct {
    family family;
    uint64_t value;
    unsigned width; /* `value` was read from this many bytes. */
} head;

/* Each tag from 0xc0 to 0xdf has a family, the width of `value`, and an amount to add to `value`. */
static const struct {
    uint8_t family, width, extra;
} tags[32] = {
    {OTHER, 0, 0},      {INVALID, 0, 0},   {OTHER, 0, 0},     {OTHER, 0, 0},     {BIN, 1, 0},       {BIN, 2, 0},
    {BIN, 4, 0},        {EXTENSION, 1, 1}, {EXTENSION, 2, 1}, {EXTENSION, 4, 1}, {FLOAT, 4, 0},     {FLOAT, 8, 0},
    {UNSIGNED, 1, 0},   {UNSIGNED, 2, 0},  {UNSIGNED, 4, 0},  {UNSIGNED, 8, 0},  {SIGNED, 1, 0},    {SIGNED, 2, 0},
    {SIGNED, 4, 0},     {SIGNED, 8, 0},    {EXTENSION, 0, 2}, {EXTENSION, 0, 3}, {EXTENSION, 0, 5}, {EXTENSION, 0, 9},
    {EXTENSION, 0, 17}, {TEXT, 1, 0},      {TEXT, 2, 0},      {TEXT, 4, 0},      {ARRAY, 2, 0},     {ARRAY, 4, 0},
    {MAP, 2, 0},        {MAP, 4, 0},
};

static size_t bytes_left(const sc_cursor *cursor) { return (size_t)(cursor->end - cursor->at); }

static inline head take_head(sc_cursor *cursor) {
    if (cursor->at == cursor->end) return (head){INVALID, 0, 0};
    uint8_t tag = *cursor->at++;
    if ((int8_t)tag >= -32) return (head){SIGNED, tag, 1};
    if (tag < 0xa0) return (head){tag < 0x90 ? MAP : ARRAY, tag & 15, 0};
    if (tag < 0xc0) return (head){TEXT, tag & 31, 0};
    head result = {tags[tag & 31].family, 0, tags[tag & 31].width};
    if (bytes_left(cursor) < result.width) return (head){INVALID, 0, 0};
    for (unsigned i = 0; i < result.width; i++) result.value = result.value << 8 | *cursor->at++;
    result.value += tags[tag & 31].extra;
    return result;
}

static sc_refusal refuse(sc_cursor *cursor, sc_refusal refusal) {
    cursor->at = cursor->end;
    cursor->failed = true;
    return refusal;
}

sc_refusal sc_wire_skip(sc_cursor *cursor) {
    uint64_t ends[SC_MAX_NESTING]; /* An open container ends when `pending` falls to its entry. */
    uint64_t pending = 1;
    unsigned depth = 0;
    sc_cursor in = *cursor;
    for (; pending; pending--) {
        head next = take_head(&in);
        if (next.family == INVALID) return refuse(cursor, SC_REFUSED_SYNTAX);
        if (next.family < TEXT) continue;
        if (next.family < ARRAY) {
            if (next.value > bytes_left(&in)) return refuse(cursor, SC_REFUSED_SYNTAX);
            in.at += next.value;
            continue;
        }
        while (depth && ends[depth - 1] >= pending) depth--;
        if (depth == SC_MAX_NESTING) return refuse(cursor, SC_REFUSED_DEPTH);
        ends[depth++] = pending - 1;
        pending += next.family == MAP ? 2 * next.value : next.value;
        if (pending - 1 > bytes_left(&in)) return refuse(cursor, SC_REFUSED_SYNTAX);
    }
    *cursor = in;
    return SC_ACCEPTED;
}

static family peek(sc_cursor cursor) { return take_head(&cursor).family; }
bool sc_wire_at_array(const sc_cursor *cursor) { return peek(*cursor) == ARRAY; }
bool sc_wire_at_number(const sc_cursor *cursor) { return peek(*cursor) >= UNSIGNED && peek(*cursor) <= FLOAT; }

void sc_list_fail(sc_list *list) {
    refuse(list->cursor, SC_REFUSED_SHAPE);
    list->left = 0;
}

static bool claim_element(sc_list *list) {
    if (list->left) return list->left--;
    sc_list_fail(list);
    return false;
}

static inline head take_element(sc_list *list) {
    return claim_element(list) ? take_head(list->cursor) : (head){INVALID, 0, 0};
}

static int64_t sign_extended(head number) {
    unsigned unused = 64 - 8 * number.width;
    return (int64_t)(number.value << unused) >> unused;
}

static double number_of(head number) {
    if (number.family == UNSIGNED) return (double)number.value;
    if (number.family == SIGNED) return (double)sign_extended(number);
    if (number.family != FLOAT) return NAN;
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)number.value};
    union {
        uint64_t bits;
        double value;
    } wide = {number.value};
    return number.width == 4 ? narrow.value : wide.value;
}

static bool is_whole(double value) { return fabs(value) <= SC_MAX_WIRE_INTEGER && value == (double)(int64_t)value; }

int64_t sc_list_wide_integer(sc_list *list) {
    head number = take_element(list);
    if (number.family == UNSIGNED && number.value <= SC_MAX_WIRE_INTEGER) return (int64_t)number.value;
    double value = number_of(number);
    if (is_whole(value)) return (int64_t)value;
    sc_list_fail(list);
    return 0;
}

double sc_list_number(sc_list *list) {
    double value = number_of(take_element(list));
    if (isfinite(value)) return value;
    sc_list_fail(list);
    return 0;
}

sc_list sc_list_open(sc_cursor *cursor) {
    head array = take_head(cursor);
    sc_list list = {cursor, (uint32_t)array.value};
    if (array.family != ARRAY || array.value > bytes_left(cursor)) sc_list_fail(&list);
    return list;
}

sc_list sc_list_inner(sc_list *list) {
    claim_element(list);
    return sc_list_open(list->cursor);
}

static sc_bytes take_bytes(sc_list *list, family wanted, size_t max_size) {
    head next = take_element(list);
    if (next.family != wanted || next.value > bytes_left(list->cursor) || next.value > max_size) {
        sc_list_fail(list);
        return (sc_bytes){(const uint8_t *)"", 0};
    }
    list->cursor->at += next.value;
    return (sc_bytes){list->cursor->at - next.value, next.value};
}

sc_bytes sc_list_text(sc_list *list, size_t max_size) {
    sc_bytes text = take_bytes(list, TEXT, max_size);
    if (!sc_text_valid((const char *)text.data, text.size)) sc_list_fail(list);
    return text;
}

sc_bytes sc_list_bin(sc_list *list) { return take_bytes(list, BIN, SIZE_MAX); }

void sc_list_skip(sc_list *list) {
    if (claim_element(list)) sc_wire_skip(list->cursor);
}

bool sc_list_finish(sc_list *list) {
    while (sc_list_more(list)) sc_list_skip(list);
    return !list->cursor->failed;
}

int sc_wire_append(void *buffer, const char *bytes, size_t size) {
    sc_buffer_append(buffer, bytes, size);
    return 0;
}

#define PACKER(out) (&(msgpack_packer){(out), sc_wire_append})

void sc_put_number(sc_buffer *out, double value) {
    if (is_whole(value))
        sc_put_integer(out, (int64_t)value);
    else if (fabs(value) <= FLT_MAX && (float)value == value)
        msgpack_pack_float(PACKER(out), (float)value);
    else
        msgpack_pack_double(PACKER(out), value);
}

/* A reader refuses text that is not UTF-8, and one bad byte in a kick's reason must not cost the message. */
void sc_put_text(sc_buffer *out, const char *text) {
    size_t size = strlen(text);
    msgpack_pack_str(PACKER(out), size);
    sc_buffer_append(out, text, size);
    char *copy = (char *)out->data + out->size - size;
    for (size_t at = 0; at < size;) {
        size_t length = sc_text_character_size(copy + at, size - at);
        if (!length) copy[at++] = '?';
        at += length;
    }
}

void sc_put_bin(sc_buffer *out, const void *bytes, size_t size) {
    msgpack_pack_bin(PACKER(out), size);
    sc_buffer_append(out, bytes, size);
}

void sc_put_array(sc_buffer *out, size_t count) { msgpack_pack_array(PACKER(out), count); }

size_t sc_put_open(sc_buffer *out) {
    sc_buffer_reserve(out, 1);
    return out->size++;
}

static void close_container(sc_buffer *out, size_t opened, size_t count, uint8_t short_tag, uint8_t long_tag) {
    if (count < 16) {
        out->data[opened] = (uint8_t)(short_tag | count);
        return;
    }
    int width = count <= UINT16_MAX ? 2 : 4;
    sc_buffer_reserve(out, width);
    uint8_t *start = out->data + opened;
    memmove(start + 1 + width, start + 1, out->size - opened - 1);
    start[0] = long_tag + (width == 4);
    for (int i = 0; i < width; i++) start[width - i] = (uint8_t)(count >> 8 * i);
    out->size += width;
}

void sc_put_close_array(sc_buffer *out, size_t opened, size_t count) {
    close_container(out, opened, count, 0x90, 0xdc);
}
void sc_put_close_map(sc_buffer *out, size_t opened, size_t count) { close_container(out, opened, count, 0x80, 0xde); }
