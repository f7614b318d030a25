/* MessagePack values, read and written in place. Frames use these, because they are mostly one-byte integers and
 * msgpack-c would make a 24-byte object of each. The other messages go through msgpack-c, once sc_wire_skip has shown
 * that they hold what they claim. */
#pragma once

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

/* Passes over one value without allocating, in time that follows its bytes and not its claims. */
sc_refusal sc_wire_skip(sc_cursor *cursor);
bool sc_wire_at_array(const sc_cursor *cursor);
bool sc_wire_at_number(const sc_cursor *cursor);

/* The elements of an array that are yet to be read. Reading past the last one is a fault. */
typedef struct {
    sc_cursor *cursor;
    uint32_t left;
} sc_list;

void sc_list_fail(sc_list *list);
int64_t sc_list_wide_integer(sc_list *list);

/* Any whole number, even one sent as a float. */
static inline int64_t sc_list_integer(sc_list *list) {
    sc_cursor *cursor = list->cursor;
    if (!list->left || cursor->at == cursor->end || (int8_t)*cursor->at < -32) return sc_list_wide_integer(list);
    list->left--;
    return (int8_t)*cursor->at++;
}

/* Gives `low` after a fault. */
static inline int64_t sc_list_between(sc_list *list, int64_t low, int64_t high) {
    int64_t value = sc_list_integer(list);
    if (value < low || value > high) sc_list_fail(list);
    return list->cursor->failed ? low : value;
}

static inline bool sc_list_more(const sc_list *list) { return list->left && !list->cursor->failed; }

/* The array at the cursor. It is never longer than the bytes that are left. */
sc_list sc_list_open(sc_cursor *cursor);
/* The next element, which must be an array. Finish it before going on with `list`. */
sc_list sc_list_inner(sc_list *list);
double sc_list_number(sc_list *list);
/* UTF-8 with no NUL. */
sc_bytes sc_list_text(sc_list *list, size_t max_size);
sc_bytes sc_list_bin(sc_list *list);
void sc_list_skip(sc_list *list);
/* Skips what is left. False if there has been a fault. */
bool sc_list_finish(sc_list *list);

/* ---- Writing, always in the shortest form. */

enum { SC_WIRE_NUMBER_BYTES = 9 };

static inline uint8_t *sc_wire_tagged(uint8_t *at, uint8_t tag, uint64_t value, int bytes) {
    *at++ = tag;
#pragma GCC unroll 8
    for (int i = bytes - 1; i >= 0; i--) *at++ = (uint8_t)(value >> 8 * i);
    return at;
}

/* For loops that have reserved their room. Returns the end. */
static inline uint8_t *sc_wire_integer(uint8_t *at, int64_t value) {
    if (value >= -32 && value < 128) return sc_wire_tagged(at, (uint8_t)value, 0, 0);
    if (value > 0) {
        if (value <= UINT8_MAX) return sc_wire_tagged(at, 0xcc, value, 1);
        if (value <= UINT16_MAX) return sc_wire_tagged(at, 0xcd, value, 2);
        return value <= UINT32_MAX ? sc_wire_tagged(at, 0xce, value, 4) : sc_wire_tagged(at, 0xcf, value, 8);
    }
    if (value >= INT8_MIN) return sc_wire_tagged(at, 0xd0, value, 1);
    if (value >= INT16_MIN) return sc_wire_tagged(at, 0xd1, value, 2);
    return value >= INT32_MIN ? sc_wire_tagged(at, 0xd2, value, 4) : sc_wire_tagged(at, 0xd3, value, 8);
}

static inline void sc_put_integer(sc_buffer *out, int64_t value) {
    if (out->capacity - out->size < SC_WIRE_NUMBER_BYTES) sc_buffer_reserve(out, SC_WIRE_NUMBER_BYTES);
    out->size = (size_t)(sc_wire_integer(out->data + out->size, value) - out->data);
}

/* msgpack-c's packer, appending to a buffer. */
int sc_wire_append(void *buffer, const char *bytes, size_t size);

/* An integer if it is whole, else a float32 if that is exact. */
void sc_put_number(sc_buffer *out, double value);
void sc_put_text(sc_buffer *out, const char *text);
void sc_put_bin(sc_buffer *out, const void *bytes, size_t size);
void sc_put_array(sc_buffer *out, size_t count);
/* For an array or map whose length is known only at its end: keep what `open` returns for `close`. */
size_t sc_put_open(sc_buffer *out);
void sc_put_close_array(sc_buffer *out, size_t opened, size_t count);
void sc_put_close_map(sc_buffer *out, size_t opened, size_t count);

/* A frame's section, being written. One that gets no entries leaves no trace. */
typedef struct {
    sc_buffer *out;
    size_t opened, count; /* `count` is of the elements after the code */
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

/* How many sections that made: 1 or 0. */
static inline size_t sc_section_close(const sc_section_writer *section) {
    if (section->count)
        sc_put_close_array(section->out, section->opened, 1 + section->count);
    else
        section->out->size = section->opened;
    return section->count != 0;
}
