/* Answers the relays' requests for assets. Each becomes a local HTTP request, so a relay gets whatever a viewer would:
 * pictures, their renditions and media. */
#pragma once

#include "server/broker/hub.h"
#include "server/web/web.h"

typedef struct sc_relay_fetches sc_relay_fetches;

sc_relay_fetches *sc_relay_fetches_create(sc_hub *hub);
/* Destroy whatever may still hold one of the requests first, and the hub afterwards. Accepts NULL. */
void sc_relay_fetches_destroy(sc_relay_fetches *fetches);
/* Takes the fetches that the hub has received. */
void sc_relay_fetches_serve(sc_relay_fetches *fetches, sc_web *web, int64_t now_us);
/* Tries again the fetches that wait for the disk, and frees the responses that relays have stopped asking for. */
void sc_relay_fetches_tick(sc_relay_fetches *fetches, sc_web *web, int64_t now_us);
