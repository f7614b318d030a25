/* These functions read and write MessagePack values in place. Frames use them, because frames are mostly one-byte
 * integers, and msgpack-c would make a 24-byte object of each. Other messages go through msgpack-c, once
 * sc_wire_skip has shown that they are as long as their headers say. */
#pragma once

#include <string.h>

#include "protocol/messages.h"

#define SC_MAX_WIRE_INTEGER (INT64_C(1) << 53)

/* ---- Reading. A fault is sticky: it empties the cursor, and every later read gives a harmless value. */

typedef struct {
    const uint8_t *at, *end;
    bool failed;
} sc_cursor;

static inline sc_cursor sc_cursor_over(sc_bytes bytes) {
    return (sc_cursor){bytes.data, bytes.size ? bytes.data + bytes.size : bytes.data, false};
}

/* Skips one value without allocating. The time taken depends on its bytes, not on the lengths that it declares. */
sc_refusal sc_wire_skip(sc_cursor *cursor);
bool sc_wire_at_array(const sc_cursor *cursor);
bool sc_wire_at_number(const sc_cursor *cursor);

/* A list is the unread elements of an array. Reading past the last one is a fault. */
typedef struct {
    sc_cursor *cursor;
    uint32_t left;
} sc_list;

void sc_list_fail(sc_list *list);
int64_t sc_list_wide_integer(sc_list *list);

/* Reads any whole number, even one that was sent as a float. */
static inline int64_t sc_list_integer(sc_list *list) {
    sc_cursor *cursor = list->cursor;
    if (!list->left || cursor->at == cursor->end || (int8_t)*cursor->at < -32) return sc_list_wide_integer(list);
    list->left--;
    return (int8_t)*cursor->at++;
}

/* Reads an integer within a range. It returns `low` after a fault. */
static inline int64_t sc_list_between(sc_list *list, int64_t low, int64_t high) {
    int64_t value = sc_list_integer(list);
    if (value < low || value > high) sc_list_fail(list);
    return list->cursor->failed ? low : value;
}

static inline bool sc_list_more(const sc_list *list) { return list->left && !list->cursor->failed; }

/* Opens the array at the cursor. A list is never longer than the bytes that remain. */
sc_list sc_list_open(sc_cursor *cursor);
/* Opens the next element, which must be an array. Finish it before continuing with `list`. */
sc_list sc_list_inner(sc_list *list);
double sc_list_number(sc_list *list);
/* Reads text, which must be UTF-8 with no NUL. */
sc_bytes sc_list_text(sc_list *list, size_t max_size);
sc_bytes sc_list_bin(sc_list *list);
void sc_list_skip(sc_list *list);
/* Skips the remaining elements. It returns false if there has been a fault. */
bool sc_list_finish(sc_list *list);

/* ---- Writing, always in the shortest form. */

enum { SC_WIRE_NUMBER_BYTES = 9 };

/* The next three functions are for loops that have reserved their room. Each may overwrite SC_WIRE_NUMBER_BYTES, and
 * returns the end of the value. */

static inline uint8_t *sc_wire_big_endian(uint8_t *at, uint64_t top_bytes, unsigned count) {
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) top_bytes = __builtin_bswap64(top_bytes);
    memcpy(at, &top_bytes, sizeof top_bytes);
    return at + count;
}

/* Writes an integer from -2^31 to 2^32 - 1. It has no branch, so it suits values of unpredictable size. */
static inline uint8_t *sc_wire_word(uint8_t *at, int64_t value) {
    /* The index is the highest bit that differs from the sign. The second half is for negative values. */
    static const struct {
        uint8_t tag, size, shift, mask; /* The mask lets a small value be its own tag. */
    } forms[64] = {
        [0 ... 6] = {0, 1, 56, 0xff},   [7] = {0xcc, 2, 48, 0},         [8 ... 15] = {0xcd, 3, 40, 0},
        [16 ... 31] = {0xce, 5, 24, 0}, [32 ... 36] = {0, 1, 56, 0xff}, [37 ... 38] = {0xd0, 2, 48, 0},
        [39 ... 46] = {0xd1, 3, 40, 0}, [47 ... 63] = {0xd2, 5, 24, 0},
    };
    uint32_t sign = (uint32_t)(value >> 63), form = (31 ^ __builtin_clz(((uint32_t)value ^ sign) | 1)) + (sign & 32);
    uint8_t *end = sc_wire_big_endian(at, (uint64_t)value << forms[form].shift, forms[form].size);
    *at = forms[form].tag | ((uint8_t)value & forms[form].mask);
    return end;
}

/* Writes an integer, and is quickest for those that take one byte. */
static inline uint8_t *sc_wire_integer(uint8_t *at, int64_t value) {
    *at = (uint8_t)value;
    if (__builtin_expect(value >= -32 && value < 128, 1)) return at + 1;
    if (value >= INT32_MIN && value <= UINT32_MAX) return sc_wire_word(at, value);
    *at = value < 0 ? 0xd3 : 0xcf;
    return sc_wire_big_endian(at + 1, (uint64_t)value, 8);
}

static inline void sc_put_integer(sc_buffer *out, int64_t value) {
    if (out->capacity - out->size < SC_WIRE_NUMBER_BYTES) sc_buffer_reserve(out, SC_WIRE_NUMBER_BYTES);
    out->size = (size_t)(sc_wire_integer(out->data + out->size, value) - out->data);
}

/* This is a write callback for msgpack-c's packer, which appends to an sc_buffer. */
int sc_wire_append(void *buffer, const char *bytes, size_t size);

/* Writes an integer if the value is whole, a float32 if that is exact, and otherwise a float64. */
void sc_put_number(sc_buffer *out, double value);
void sc_put_text(sc_buffer *out, const char *text);
void sc_put_bin(sc_buffer *out, const void *bytes, size_t size);
void sc_put_array(sc_buffer *out, size_t count);
/* Starts an array or map whose length is not yet known. Pass the result to one of the `close` functions. */
size_t sc_put_open(sc_buffer *out);
void sc_put_close_array(sc_buffer *out, size_t opened, size_t count);
void sc_put_close_map(sc_buffer *out, size_t opened, size_t count);

/* This writes one section of a frame. A section that gets no entries is left out. */
typedef struct {
    sc_buffer *out;
    size_t opened, count; /* `count` is the number of elements after the code. */
    uint32_t next_slot;
} sc_section_writer;

static inline sc_section_writer sc_section_open(sc_buffer *out, unsigned code) {
    sc_section_writer section = {out, sc_put_open(out), 0, 0};
    sc_put_integer(out, code);
    return section;
}

/* Starts an entry with its gap. The caller writes the `fields` that follow. */
static inline void sc_section_entry(sc_section_writer *section, uint32_t slot, unsigned fields) {
    sc_put_integer(section->out, slot - section->next_slot);
    section->next_slot = slot + 1;
    section->count += 1 + fields;
}

/* Ends the section, and returns how many sections were written: 1 or 0. */
static inline size_t sc_section_close(const sc_section_writer *section) {
    if (section->count)
        sc_put_close_array(section->out, section->opened, 1 + section->count);
    else
        section->out->size = section->opened;
    return section->count != 0;
}
