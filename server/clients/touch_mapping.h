/* Where a client's touches land: from fractions of its picture to points on its overlay and its stage. */
#pragma once

#include "server/clients/connection.h"

/* Dispatches a touch at what its client says that it was showing, as far as that can be believed. It runs the scene's
 * callbacks, so the connection may be gone afterwards. */
void sc_touch_mapping_dispatch(sc_clients *clients, const sc_client_connection *connection, sc_msg_touch touch);
/* Dispatches a turn of the wheel in the same way. */
void sc_touch_mapping_dispatch_wheel(sc_clients *clients, const sc_client_connection *connection,
                                     const sc_msg_wheel *turn);
/* Dispatches a local client's touch at what the client watches now. */
void sc_touch_mapping_dispatch_local(sc_clients *clients, const sc_client *client, const sc_msg_touch *touch);
/* Call this before the connection's rectangle changes, because touches aimed at the old one may be on their way. */
void sc_touch_mapping_remember_rect(const sc_clients *clients, sc_client_connection *connection);
