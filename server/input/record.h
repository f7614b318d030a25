/* A record is one variant of a tagged union, written as a MessagePack array: its type, and then its fields. A table
 * lists each variant's fields, so one piece of code writes and reads them all. Inputs are records, and so is everything
 * that travels through the broker. */
#pragma once

#include "protocol/wire.h"

typedef enum {
    SC_RECORD_END,
    SC_RECORD_FLAG,
    SC_RECORD_UINT32,
    SC_RECORD_UINT64, /* The two 64-bit types hold at most 2^53. */
    SC_RECORD_INT64,
    SC_RECORD_TEXT, /* Text need not be UTF-8, and may be NULL. */
    SC_RECORD_BYTES,
    SC_RECORD_CLIENT_MESSAGE, /* A record has at most one of these. */
} sc_record_field_type;

typedef struct {
    sc_record_field_type type;
    size_t offset;
} sc_record_field;

/* A layout lists a variant's fields in their order on the wire, and ends with a zeroed one. */
enum { SC_MAX_RECORD_FIELDS = 8 };
typedef sc_record_field sc_record_layout[SC_MAX_RECORD_FIELDS + 1];

/* The member's C type chooses how it is written, so a layout cannot disagree with its struct. */
/* clang-format off */
#define SC_RECORD_FIELD(type, member)                                                                                  \
    {_Generic(((type *)0)->member, bool: SC_RECORD_FLAG, uint32_t: SC_RECORD_UINT32, uint64_t: SC_RECORD_UINT64,       \
              int64_t: SC_RECORD_INT64, const char *: SC_RECORD_TEXT, sc_bytes: SC_RECORD_BYTES,                       \
              sc_message: SC_RECORD_CLIENT_MESSAGE),                                                                   \
     offsetof(type, member)}
/* clang-format on */

void sc_record_write(sc_buffer *out, const sc_record_layout *layouts, unsigned type, const void *record);
/* Takes the first record off `rest`, and returns its type, or 0 if it is malformed or its type has no layout. The
 * record points into those bytes, and into the reader if it has a message. Further fields are skipped. */
unsigned sc_record_read(sc_reader *reader, sc_bytes *rest, const sc_record_layout *layouts, unsigned layout_count,
                        void *record);
