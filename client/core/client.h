/* A whole client for a viewer: a session, kept connected by one thread and supplied with assets by another, so that
 * neither name lookups, downloads nor decoding hold up drawing. Call everything here from one thread, the one that
 * draws. Times are from sc_clock_monotonic_us. */
#pragma once

#include "client/core/session.h"

typedef struct sc_net_client sc_net_client;

typedef struct {
    void *context;
    /* From any thread: something arrived that sc_net_client_advance or sc_net_client_about would show. It is called
     * once, and then not again before the next advance. */
    void (*wake)(void *context);
    /* On the asset thread: turns a verified file into whatever the viewer draws from. NULL if it cannot. */
    void *(*decode)(void *context, sc_bytes file, sc_error *err);
    /* Inside sc_net_client_advance or sc_net_client_destroy: nothing shows or preloads it any more. */
    void (*release)(void *context, void *decoded);
} sc_net_client_hooks;

typedef struct {
    const sc_url *url;        /* must outlive the client */
    const char *screen, *key; /* NULL: those of the URL's query, if it has them */
    const char *device;
    uint32_t width, height;   /* of the picture; 0: none */
    const char *cache_folder; /* NULL: scenecast under the XDG cache folder; "": no cache on disk */
    sc_net_client_hooks hooks;
} sc_net_client_desc;

/* Starts connecting, and keeps at it for ever. It logs each change of the connection's state. */
sc_net_client *sc_net_client_create(const sc_net_client_desc *desc, sc_error *err);
void sc_net_client_destroy(sc_net_client *client);

/* As sc_session_advance. Call it when woken and at `next_change_us`, while hidden too. */
const sc_showing *sc_net_client_advance(sc_net_client *client, int64_t now_us);
sc_session_info sc_net_client_about(sc_net_client *client);
/* What `decode` made of it, or NULL while it is on its way or has failed. Takes no lock. */
void *sc_net_client_asset(const sc_net_client *client, sc_asset_id id);

/* As sc_session_touch and sc_session_set_display. */
void sc_net_client_touch(sc_net_client *client, sc_touch_phase phase, const sc_finger *fingers, size_t count);
void sc_net_client_set_display(sc_net_client *client, sc_display_status display);
