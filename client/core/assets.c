#include "client/core/assets.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <uthash.h>
#include <utlist.h>

#include "client/core/asset_cache.h"
#include "client/core/network.h"
#include "shared/clock.h"
#include "shared/limits.h"
#include "shared/log.h"

enum { STALL_SECONDS = 15 };

/* The caller's thread owns an asset. The worker borrows it until the worker sets `returned`. */
typedef struct asset {
    sc_asset_id id;
    UT_hash_handle hh;
    struct asset *next_dropped;
    _Atomic sc_asset_state state;
    atomic_bool dropped, returned;
    void *decoded; /* The worker sets this before the state becomes SC_ASSET_HELD. */

    struct asset *prev, *next; /* These link the asset in `requests`, and later in `jobs`. */
    enum { FRESH, WAITING, DOWNLOADING, DOWNLOADED } step;
    unsigned tries;
    int64_t retry_us;
    sc_buffer *body;
    char *fault; /* This says why the latest download failed. */
} asset;

struct sc_assets {
    asset *table, *dropped;
    sc_net_client_hooks hooks;
    const sc_url *url;
    pthread_t thread;
    atomic_bool stopping;
    pthread_mutex_t lock; /* The lock guards `requests`. */
    asset *requests;

    struct lws_context *network;
    sc_alarm alarm;
    sc_asset_cache cache;
    asset *jobs;
    unsigned downloads;
};

/* ---- The worker. */

static void end_download(struct lws *wsi, asset *job, const char *fault) {
    if (wsi) lws_set_opaque_user_data(wsi, NULL);
    job->fault = sc_copy_text(fault);
    job->step = DOWNLOADED;
    if (wsi) lws_cancel_service(lws_get_context(wsi));
}

static int on_http(struct lws *wsi, enum lws_callback_reasons event, void *user, void *in, size_t size) {
    (void)user;
    asset *job = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!job) return event == LWS_CALLBACK_RECEIVE_CLIENT_HTTP ? -1 : 0;
    sc_error why;
    switch (event) {
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, STALL_SECONDS);
        if (lws_http_client_http_response(wsi) == HTTP_STATUS_OK) return 0;
        /* fall through */
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        sc_network_explain(wsi, in, &why);
        end_download(wsi, job, why.message);
        return -1;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP: {
        char chunk[LWS_PRE + 32768], *start = chunk + LWS_PRE;
        int length = sizeof chunk - LWS_PRE;
        lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, STALL_SECONDS);
        return job->dropped || lws_http_client_read(wsi, &start, &length) < 0 ? -1 : 0;
    }
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
        if (job->body->size + size <= SC_MAX_ASSET_BYTES) {
            sc_buffer_append(job->body, in, size);
            return 0;
        }
        end_download(wsi, job, "it is past the size limit");
        return -1;
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
    case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
    /* The hash shows later whether the body is whole. */
    case LWS_CALLBACK_WSI_DESTROY: end_download(wsi, job, NULL); return 0;
    default: return 0;
    }
}

static void start_download(sc_assets *assets, asset *job) {
    char hex[SC_ASSET_HEX_SIZE];
    sc_asset_id_to_hex(job->id, hex);
    char *path = sc_format("%sassets/%s", assets->url->base, hex);
    struct lws_client_connect_info target = sc_network_target(assets->network, assets->url, path);
    target.method = "GET";
    target.local_protocol_name = "assets"; /* libwebsockets delivers no body to a connection without a protocol. */
    target.ssl_connection |= LCCSCF_HTTP_NO_FOLLOW_REDIRECT;
    target.opaque_user_data = job;
    assert(job->step == WAITING && assets->downloads < SC_ASSET_DOWNLOADS);
    job->step = DOWNLOADING;
    job->body = sc_buffer_create(0);
    assets->downloads++;
    if (!lws_client_connect_via_info(&target) && job->step == DOWNLOADING) {
        end_download(NULL, job, "the connection could not be started");
        lws_cancel_service(assets->network);
    }
    free(path);
}

static void announce(sc_assets *assets, asset *job, sc_asset_state state, const char *fault) {
    if (fault) {
        char hex[SC_ASSET_HEX_SIZE];
        sc_asset_id_to_hex(job->id, hex);
        sc_log_warning("cannot show the image %s: %s", hex, fault);
    }
    job->state = state;
    if (assets->hooks.wake) assets->hooks.wake(assets->hooks.context);
}

/* Decoding ends the job even if it fails, because the same bytes would fail again. */
static void decode(sc_assets *assets, asset *job, const sc_buffer *file) {
    sc_error err = {"it cannot be decoded"};
    if (assets->hooks.decode) job->decoded = assets->hooks.decode(assets->hooks.context, sc_buffer_bytes(file), &err);
    bool held = job->decoded || !assets->hooks.decode;
    announce(assets, job, held ? SC_ASSET_HELD : SC_ASSET_FAILED, held ? NULL : err.message);
}

static bool take_from_cache(sc_assets *assets, asset *job) {
    sc_buffer *file = sc_asset_cache_read(&assets->cache, job->id);
    job->step = WAITING;
    if (!file) return false;
    decode(assets, job, file);
    sc_buffer_release(file);
    return true;
}

static bool take_download(sc_assets *assets, asset *job) {
    assert(job->step == DOWNLOADED && assets->downloads > 0);
    bool whole = !job->fault && sc_asset_matches(job->id, sc_buffer_bytes(job->body));
    if (whole) {
        sc_asset_cache_write(&assets->cache, job->id, sc_buffer_bytes(job->body));
        decode(assets, job, job->body);
    } else {
        job->retry_us =
            sc_clock_monotonic_us() + sc_backoff_us(SC_ASSET_FIRST_RETRY_US, SC_ASSET_LONGEST_RETRY_US, job->tries);
        if (++job->tries == SC_ASSET_TRIES && !job->dropped)
            announce(assets, job, SC_ASSET_FAILED, job->fault ? job->fault : "what arrived does not match its hash");
    }
    sc_buffer_release(job->body);
    free(job->fault);
    job->body = NULL;
    job->fault = NULL;
    job->step = WAITING;
    assets->downloads--;
    return whole;
}

/* Returns true when the job is over. */
static bool finish_step(sc_assets *assets, asset *job) {
    if (job->step == DOWNLOADING) return false;
    if (job->step == DOWNLOADED && take_download(assets, job)) return true;
    return job->dropped || (job->step == FRESH && take_from_cache(assets, job));
}

static void advance_jobs(sc_assets *assets) {
    pthread_mutex_lock(&assets->lock);
    DL_CONCAT(assets->jobs, assets->requests);
    assets->requests = NULL;
    pthread_mutex_unlock(&assets->lock);

    asset *job, *following;
    DL_FOREACH_SAFE(assets->jobs, job, following) {
        if (assets->stopping || !finish_step(assets, job)) continue;
        DL_DELETE(assets->jobs, job);
        job->returned = true;
    }
    int64_t now_us = sc_clock_monotonic_us(), next_us = SC_NEVER;
    DL_FOREACH(assets->jobs, job) {
        if (assets->stopping || assets->downloads == SC_ASSET_DOWNLOADS) break;
        if (job->step != WAITING) continue;
        if (job->retry_us <= now_us)
            start_download(assets, job);
        else
            next_us = SC_MIN(next_us, job->retry_us);
    }
    if (next_us != SC_NEVER) sc_alarm_set(&assets->alarm, assets->network, next_us - now_us);
}

static void *work(void *context) {
    sc_assets *assets = context;
    while (!assets->stopping) {
        advance_jobs(assets);
        lws_service(assets->network, 0);
    }
    return NULL;
}

/* ---- The caller's thread. */

sc_assets *sc_assets_create(const sc_url *url, const char *cache_folder, sc_net_client_hooks hooks, sc_error *err) {
    static const struct lws_protocols protocols[] = {{.name = "assets", .callback = on_http}, {0}};
    sc_assets *assets = SC_NEW(sc_assets);
    if (!sc_network_create(&assets->network, protocols, url, NULL, err)) {
        free(assets);
        return NULL;
    }
    assets->url = url;
    assets->hooks = hooks;
    pthread_mutex_init(&assets->lock, NULL);
    sc_asset_cache_init(&assets->cache, cache_folder, SC_CACHE_MAX_BYTES);
    if (pthread_create(&assets->thread, NULL, work, assets) == 0) return assets;
    sc_error_set(err, "cannot start a thread");
    assets->stopping = true;
    sc_assets_destroy(assets);
    return NULL;
}

static void free_dropped(sc_assets *assets, bool all) {
    for (asset **link = &assets->dropped, *entry; (entry = *link);) {
        if (!all && !entry->returned) {
            link = &entry->next_dropped;
            continue;
        }
        *link = entry->next_dropped;
        if (entry->decoded && assets->hooks.release) assets->hooks.release(assets->hooks.context, entry->decoded);
        sc_buffer_release(entry->body);
        free(entry->fault);
        free(entry);
    }
}

void sc_assets_destroy(sc_assets *assets) {
    if (!assets) return;
    if (!atomic_exchange(&assets->stopping, true)) {
        lws_cancel_service(assets->network);
        pthread_join(assets->thread, NULL);
    }
    sc_alarm_cancel(&assets->alarm);
    lws_context_destroy(assets->network);
    for (asset *entry = assets->table; entry; entry = entry->hh.next) LL_PREPEND2(assets->dropped, entry, next_dropped);
    HASH_CLEAR(hh, assets->table);
    free_dropped(assets, true);
    sc_asset_cache_finish(&assets->cache);
    pthread_mutex_destroy(&assets->lock);
    free(assets);
}

static asset *find(const sc_assets *assets, sc_asset_id id) {
    asset *entry;
    HASH_FIND(hh, assets->table, &id, sizeof id, entry);
    return entry;
}

sc_asset_state sc_assets_want(sc_assets *assets, sc_asset_id id) {
    asset *entry = find(assets, id);
    if (entry) return entry->state;
    free_dropped(assets, false);
    entry = SC_NEW(asset);
    entry->id = id;
    HASH_ADD(hh, assets->table, id, sizeof id, entry);
    pthread_mutex_lock(&assets->lock);
    DL_APPEND(assets->requests, entry);
    pthread_mutex_unlock(&assets->lock);
    lws_cancel_service(assets->network);
    return SC_ASSET_COMING;
}

void sc_assets_drop(sc_assets *assets, sc_asset_id id) {
    asset *entry = find(assets, id);
    if (!entry) return;
    HASH_DEL(assets->table, entry);
    entry->dropped = true;
    LL_PREPEND2(assets->dropped, entry, next_dropped);
    free_dropped(assets, false);
}

void *sc_assets_find(const sc_assets *assets, sc_asset_id id) {
    const asset *entry = find(assets, id);
    return entry && entry->state == SC_ASSET_HELD ? entry->decoded : NULL;
}
