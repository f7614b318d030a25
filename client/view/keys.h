/* This module turns SDL's keyboard events into messages, with the names that a browser gives the same keys. */
#pragma once

#include <SDL.h>

#include "protocol/messages.h"

typedef struct {
    char name[SC_MAX_KEY_NAME_BYTES + 1], code[SC_MAX_KEY_NAME_BYTES + 1];
} sc_key_names;

/* The message borrows its text from `names`. `typed` is the text that the key has produced, or NULL: only that shows
 * what Shift and the keyboard's layout make of a key. */
sc_msg_keyboard sc_key_describe(const SDL_KeyboardEvent *event, const char *typed, sc_key_names *names);
