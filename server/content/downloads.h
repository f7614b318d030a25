/* Answers requests for assets. A rendition is made on its first request, and a file that is kept on disk is read back,
 * both on a worker while the request waits. Only the tick's thread may call these functions. */
#pragma once

#include "server/content/clip_store.h"
#include "server/net/request.h"

typedef struct sc_downloads sc_downloads;

sc_downloads *sc_downloads_create(sc_image_store *store, sc_clip_store *clips);
/* Refuses the requests that still wait. Accepts NULL. */
void sc_downloads_destroy(sc_downloads *downloads);

/* Takes over the request, and responds at once or in a later poll. */
void sc_downloads_serve(sc_downloads *downloads, sc_request *request, sc_asset_id id, int level);
/* Call this on every tick. */
void sc_downloads_poll(sc_downloads *downloads);
