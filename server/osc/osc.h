/* This module reads and writes OSC packets. liblo handles the messages. Bundles are walked here, because liblo would
 * delay them by their time tags, on a clock that the sender may not share. */
#pragma once

#include "server/engine/value.h"
#include "shared/buffer.h"
#include "shared/error.h"

enum { SC_MAX_OSC_BYTES = 65507, SC_MAX_OSC_ARGUMENTS = 1024, SC_MAX_OSC_DEPTH = 16 };

/* A message is borrowed for one visit. Arguments of every numeric type become numbers, and strings, symbols, characters
 * and blobs become strings. */
typedef struct {
    const char *address;
    const sc_value *arguments;
    size_t count;
} sc_osc_message;

/* Visits each message in order, through nested bundles, and stops at the first fault. With no `visit` it only checks,
 * so that a caller can take a packet whole or not at all. */
bool sc_osc_read(sc_bytes packet, void (*visit)(void *context, const sc_osc_message *message), void *context,
                 sc_error *err);
bool sc_osc_is_bundle(sc_bytes packet);
/* Returns the start of the first message's address without checking the packet, so that a flood is cheap to drop. */
sc_bytes sc_osc_first_address(sc_bytes packet);

typedef struct {
    sc_value value;  /* The value is nil, a boolean, a number or a string. */
    bool is_integer; /* If this is true, `integer` is sent in place of `value`. */
    int64_t integer;
} sc_osc_argument;

/* Encodes one message. Returns NULL if the address is invalid or the message would not fit in a datagram. */
sc_buffer *sc_osc_write(const char *address, const sc_osc_argument *arguments, size_t count, sc_error *err);
