/* Turns SDL's mouse and finger events into raw touches: small finger numbers, and fractions of the upright picture. */
#pragma once

#include <SDL.h>

#include "protocol/messages.h"
#include "shared/limits.h"

typedef struct {
    bool down, moved; /* `moved` since it was last sent */
    SDL_TouchID device;
    SDL_FingerID id;
    sc_point at;
} sc_pointer;

/* Set the first five and zero the rest. */
typedef struct {
    void (*send)(void *context, sc_touch_phase phase, const sc_finger *fingers, size_t count);
    void *context;
    int width, height; /* of the window, in the units of its mouse events */
    int rotate;
    sc_pointer fingers[SC_MAX_FINGERS]; /* by the numbers that the server hears; further ones are ignored */
} sc_pointers;

/* Begins and ends are sent at once. Moves wait for the next of those, or for a flush. */
void sc_pointers_take(sc_pointers *pointers, const SDL_Event *event);
void sc_pointers_flush(sc_pointers *pointers);
void sc_pointers_cancel(sc_pointers *pointers);
