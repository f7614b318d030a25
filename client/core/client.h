/* sc_net_client is the network side of a viewer. One thread keeps its session connected and another loads its assets,
 * so that name lookups, downloads and decoding never delay drawing. Call every function here from the thread that
 * draws. Times are from sc_clock_monotonic_us. */
#pragma once

#include "client/core/session.h"

typedef struct sc_net_client sc_net_client;

typedef struct {
    void *context;
    /* `wake` is called from any thread when sc_net_client_advance or sc_net_client_about has something new to show. It
     * is called at most once between two advances. */
    void (*wake)(void *context);
    /* These two run on the asset thread. `measure` reads an image's size from its header. `decode` turns the file into
     * what the viewer draws from, halved that many times, and returns NULL on failure. */
    bool (*measure)(sc_bytes file, uint32_t *width, uint32_t *height, sc_error *err);
    void *(*decode)(sc_bytes file, int halvings, sc_error *err);
    /* `release` is called inside sc_net_client_advance or sc_net_client_destroy. */
    void (*release)(void *decoded);
    sc_media_status_hook *media; /* This is the session's hook of that name. */
} sc_net_client_hooks;

typedef struct {
    const sc_url *url;        /* The URL must outlive the client. */
    const char *screen, *key; /* If these are NULL, the URL's query supplies them. */
    const char *device, *secret, *lang;
    uint32_t width, height;   /* This is the picture's size in pixels, or 0 if there is no picture. */
    const char *cache_folder; /* NULL means scenecast under the XDG cache folder, and "" means no disk cache. */
    sc_feature_set lacking;   /* The viewer has every feature but these. */
    sc_net_client_hooks hooks;
} sc_net_client_desc;

/* Creates a client, which connects and reconnects for as long as it lives, and logs each change of the connection's
 * state. */
sc_net_client *sc_net_client_create(const sc_net_client_desc *desc, sc_error *err);
void sc_net_client_destroy(sc_net_client *client);

/* Works as sc_session_advance does. Call it after `wake` and at `next_change_us`, even while the window is hidden. */
const sc_showing *sc_net_client_advance(sc_net_client *client, int64_t now_us);
sc_session_info sc_net_client_about(sc_net_client *client);
/* Limits the memory of the decoded images. */
void sc_net_client_set_image_budget(sc_net_client *client, uint64_t bytes);
/* Returns what `decode` made of the asset, which for one with renditions may be of any level. Returns NULL while it is
 * loading or has failed. This takes no lock. */
void *sc_net_client_asset(const sc_net_client *client, sc_asset_id id);

/* These work as sc_session_touch, sc_session_send_input and sc_session_set_display do. */
void sc_net_client_touch(sc_net_client *client, sc_touch_phase phase, const sc_finger *fingers, size_t count);
void sc_net_client_send_input(sc_net_client *client, const sc_message *message);
void sc_net_client_set_display(sc_net_client *client, sc_display_status display);
/* Works as sc_session_send does. */
bool sc_net_client_send(sc_net_client *client, const sc_message *message);
/* Returns a copy of what sc_session_offline_list does. */
sc_buffer *sc_net_client_offline_list(sc_net_client *client);
