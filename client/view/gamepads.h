/* The viewer's gamepads are open only while the scene listens for them, because SDL polls while any is open. */
#pragma once

#include <SDL.h>

#include "protocol/messages.h"

/* Zeroed gamepads are ready for use. */
typedef struct {
    bool started, failed;
    SDL_GameController *open[SC_MAX_GAMEPADS]; /* A gamepad keeps its index for as long as it is plugged in. */
} sc_gamepads;

/* Starts or stops SDL's support for gamepads. */
void sc_gamepads_enable(sc_gamepads *gamepads, bool enabled);
/* Follows the plugging and unplugging of gamepads. Other events are ignored. */
void sc_gamepads_take(sc_gamepads *gamepads, const SDL_Event *event);
sc_msg_gamepad sc_gamepads_read(const sc_gamepads *gamepads, uint32_t index);
