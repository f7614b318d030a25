/* This module turns SDL's mouse and finger events into raw touches: small finger numbers, and fractions of the upright
 * picture. */
#pragma once

#include <SDL.h>

#include "protocol/messages.h"
#include "shared/limits.h"

typedef struct {
    bool down, moved; /* `moved` is set if the pointer has moved since it was last sent. */
    SDL_TouchID device;
    SDL_FingerID id;
    sc_point at;
} sc_pointer;

/* The caller sets every field but `fingers`, which starts zeroed. */
typedef struct {
    void (*send)(void *context, sc_touch_phase phase, const sc_finger *fingers, size_t count);
    void *context;
    int width, height; /* This is the window's size, in the units of its mouse events. */
    int rotate;
    sc_pointer fingers[SC_MAX_FINGERS]; /* The index is the finger's number on the wire. Further fingers are ignored. */
} sc_pointers;

/* A press or release is sent at once. Moves are sent with the next press or release, or by a flush. */
void sc_pointers_take(sc_pointers *pointers, const SDL_Event *event);
void sc_pointers_flush(sc_pointers *pointers);
void sc_pointers_cancel(sc_pointers *pointers);
