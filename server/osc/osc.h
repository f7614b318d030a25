/* This module reads and writes OSC packets. liblo writes them. They are read here, because liblo refuses colours and
 * arrays, and would delay bundles by their time tags. */
#pragma once

#include "server/engine/value.h"
#include "shared/buffer.h"
#include "shared/error.h"

enum { SC_MAX_OSC_BYTES = 65507, SC_MAX_OSC_ARGUMENTS = 1024, SC_MAX_OSC_DEPTH = 16 };
enum { SC_OSC_IMMEDIATELY = 1 }; /* This time tag means at once. */

/* A message is borrowed for one visit. Arguments of every numeric type become numbers; strings, symbols, characters and
 * blobs become strings; and arrays and colours become lists. */
typedef struct {
    const char *address;
    const sc_value *arguments;
    size_t count;
    uint64_t time_tag; /* This is the time of its bundle, as in NTP. */
    sc_bytes bytes;    /* This is the message as it was sent. */
    bool is_pattern;   /* The wildcards in the address are to be matched. */
} sc_osc_message;

/* Visits each message in order, through nested bundles, and stops at the first fault. With no `visit` it only checks,
 * so that a caller can take a packet whole or not at all. */
bool sc_osc_read(sc_bytes packet, void (*visit)(void *context, const sc_osc_message *message), void *context,
                 sc_error *err);
/* Reads as sc_osc_read does, except that infinities and NaN are no fault. */
bool sc_osc_read_any_numbers(sc_bytes packet, void (*visit)(void *context, const sc_osc_message *message),
                             void *context, sc_error *err);
bool sc_osc_is_bundle(sc_bytes packet);
/* Returns the start of the first message's address without checking the packet, so that a flood is cheap to drop. */
sc_bytes sc_osc_first_address(sc_bytes packet);

typedef struct {
    char type;       /* This is one of the OSC type tags "ihfdsScmrbTFNI". */
    sc_value value;  /* This is a number or a string that fits the type. */
    int64_t integer; /* The types 'i' and 'h' use this instead, and so does 'r', as 0xRRGGBBAA. */
} sc_osc_argument;

/* Encodes one message. Returns NULL if the address is invalid or the message would not fit in a datagram. */
sc_buffer *sc_osc_write(const char *address, const sc_osc_argument *arguments, size_t count, sc_error *err);
