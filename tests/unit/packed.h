/* These functions build MessagePack from JSON, so that a test can spell out a message or a frame. */
#pragma once

#include "shared/buffer.h"

/* Single quotes stand for double ones, and the text '#0aff' for a bin. Aborts if it is not JSON. */
sc_buffer *packed(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Builds bytes from pairs of hex digits, with any spaces between them, and from 'text' for its own bytes. */
sc_buffer *from_hex(const char *hex);
