/* Answers the relays' requests for assets. Each becomes a local HTTP request, so a relay gets whatever a viewer would:
 * pictures, their renditions and media. */
#pragma once

#include "server/broker/hub.h"
#include "server/web/web.h"

/* Takes the fetches that wait. Destroy whatever may still hold one of their requests before the hub. */
void sc_relay_fetches_serve(sc_hub *hub, sc_web *web);
