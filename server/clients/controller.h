/* A client as a controller: its keys, typed text and gamepads. The server remembers what is held, so that the scene
 * sees every key come up and every gamepad come to rest, whatever becomes of the client. Each function runs the scene's
 * callbacks. */
#pragma once

#include "server/clients/client.h"

/* Applies a keyboard, text or gamepad message. */
void sc_controller_apply(sc_clients *clients, sc_client *client, const sc_message *message);
/* Cancels the client's touches, releases its keys and disconnects its gamepads. */
void sc_controller_release(sc_clients *clients, sc_client *client);
/* Tells the viewers which inputs the scene listens for, if that has changed. */
void sc_controller_share_listening(sc_clients *clients);
