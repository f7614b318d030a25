/* OSC packets, read and written. liblo does the messages; bundles are walked here, because liblo would hold them back
 * by their time tags, on a clock that the sender may not share. */
#pragma once

#include "server/engine/value.h"
#include "shared/buffer.h"
#include "shared/error.h"

enum { SC_MAX_OSC_BYTES = 65507, SC_MAX_OSC_ARGUMENTS = 1024, SC_MAX_OSC_DEPTH = 16 };

/* Numbers of every type are numbers; strings, symbols, characters and blobs are strings. Borrowed for one visit. */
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
/* The start of what stands where the first message's address would. It checks nothing, and takes next to no time. */
sc_bytes sc_osc_first_address(sc_bytes packet);

typedef struct {
    sc_value value;  /* nil, a boolean, a number or a string */
    bool is_integer; /* then it is `integer`, and not a float */
    int64_t integer;
} sc_osc_argument;

/* NULL if the address is none, or the message would not fit in a datagram. */
sc_buffer *sc_osc_write(const char *address, const sc_osc_argument *arguments, size_t count, sc_error *err);
