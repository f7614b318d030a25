#include "server/streams/preloads.h"

#include "server/content/content.h"

static sc_message list_of(const sc_preloads *preloads) {
    sc_message message = {.type = SC_MSG_PRELOAD};
    if (!preloads->content) return message;
    message.preload.assets = sc_content_preloads(preloads->content, &message.preload.count);
    message.preload.media = sc_content_media_preloads(preloads->content, &message.preload.media_count);
    return message;
}

void sc_preloads_set_content(sc_preloads *preloads, struct sc_content *content) {
    preloads->content = content;
    if (preloads->shared_version)
        preloads->shared_version = UINT64_MAX; /* The new list differs, whatever its version. */
}

static uint64_t version_of(const sc_preloads *preloads) {
    return preloads->content ? sc_content_preload_version(preloads->content) : 0;
}

bool sc_preloads_changed(const sc_preloads *preloads) { return version_of(preloads) != preloads->shared_version; }

void sc_preloads_share(sc_preloads *preloads, const sc_router *router, uint64_t tick) {
    if (!sc_preloads_changed(preloads)) return;
    sc_message message = list_of(preloads);
    preloads->shared_version = version_of(preloads);
    preloads->shared_count = message.preload.count + message.preload.media_count;
    preloads->shared_tick = tick;
    sc_router_share(router, &message, preloads->shared_count > 0);
}
