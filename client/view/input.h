/* This module sends the window's keys, typed text, wheel and gamepads to the scene. Touches are in pointers.h. */
#pragma once

#include "client/core/client.h"
#include "client/view/gamepads.h"
#include "client/view/pointers.h"

/* The caller sets the first two fields, and zeroes the rest. */
typedef struct {
    sc_net_client *client;
    const sc_pointers *pointers; /* These know the window's size and how the picture is turned. */
    sc_gamepads gamepads;
    sc_point mouse; /* This is where the mouse last was, in the units of the window's events. */
    bool hidden;
} sc_view_input;

void sc_view_input_finish(sc_view_input *input);
/* Starts and stops text input and gamepads as the scene's listening changes, and sends where the sticks are. */
void sc_view_input_follow(sc_view_input *input, const sc_session_info *session, bool hidden);
/* Takes any event, and ignores those that are not its own. */
void sc_view_input_take(sc_view_input *input, const SDL_Event *event);
