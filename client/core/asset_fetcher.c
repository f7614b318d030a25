#include "client/core/asset_fetcher.h"

#include <assert.h>
#include <pthread.h>
#include <utlist.h>

#include "client/core/asset_cache.h"
#include "client/core/network.h"
#include "shared/limits.h"

enum { STALL_SECONDS = 30 }; /* The server may have to make a rendition before it can answer. */

struct sc_asset_fetcher {
    sc_net_client_hooks hooks;
    const sc_url *url;
    sc_spool *spool;
    pthread_t thread;
    atomic_bool stopping;

    pthread_mutex_t lock; /* The lock guards these three lists and the address. */
    sc_fetch_job *urgent, *submitted, *done;
    char *address; /* Downloads connect to this numeric address, or to the URL's host if it is NULL. */

    /* The rest belongs to the fetcher's thread. */
    struct lws_context *network;
    sc_disk_cache cache;
    sc_fetch_job *jobs;
    unsigned downloads;
};

/* ---- Downloading */

static void end_download(struct lws *wsi, sc_fetch_job *job) {
    job->step = SC_FETCH_DOWNLOADED;
    lws_set_opaque_user_data(wsi, NULL);
    lws_cancel_service(lws_get_context(wsi));
}

static int on_http(struct lws *wsi, enum lws_callback_reasons event, void *user, void *in, size_t size) {
    (void)user;
    sc_fetch_job *job = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!job) return event == LWS_CALLBACK_RECEIVE_CLIENT_HTTP ? -1 : 0;
    switch (event) {
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, STALL_SECONDS);
        if (lws_http_client_http_response(wsi) == HTTP_STATUS_OK) return 0;
        /* fall through */
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        sc_network_explain(wsi, in, &job->err);
        end_download(wsi, job);
        return -1;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP: {
        char chunk[LWS_PRE + 32768], *start = chunk + LWS_PRE;
        int length = sizeof chunk - LWS_PRE;
        lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, STALL_SECONDS);
        return job->cancelled || lws_http_client_read(wsi, &start, &length) < 0 ? -1 : 0;
    }
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
        if (job->body->size + size <= SC_MAX_ASSET_BYTES) {
            sc_buffer_append(job->body, in, size);
            return 0;
        }
        sc_error_set(&job->err, "it is past the size limit");
        end_download(wsi, job);
        return -1;
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP: job->complete = true; /* fall through */
    case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
    case LWS_CALLBACK_WSI_DESTROY: end_download(wsi, job); return 0;
    default: return 0;
    }
}

static void start_download(sc_asset_fetcher *fetcher, sc_fetch_job *job) {
    char name[SC_RENDITION_NAME_SIZE];
    sc_rendition_name(job->id, job->level, name);
    char *path = sc_format("%sassets/%s", fetcher->url->base, name);
    struct lws_client_connect_info target = sc_network_target(fetcher->network, fetcher->url, path);
    pthread_mutex_lock(&fetcher->lock);
    char *address = sc_copy_text(fetcher->address);
    pthread_mutex_unlock(&fetcher->lock);
    if (address) target.address = address;
    target.method = "GET";
    target.local_protocol_name = "assets"; /* libwebsockets delivers no body to a connection without a protocol. */
    target.ssl_connection |= LCCSCF_HTTP_NO_FOLLOW_REDIRECT;
    target.opaque_user_data = job;
    job->step = SC_FETCH_DOWNLOADING;
    job->body = sc_buffer_create(0);
    job->err.message[0] = '\0';
    fetcher->downloads++;
    if (!lws_client_connect_via_info(&target) && job->step == SC_FETCH_DOWNLOADING) {
        sc_error_set(&job->err, "the connection could not be started");
        job->step = SC_FETCH_DOWNLOADED;
        lws_cancel_service(fetcher->network);
    }
    free(address);
    free(path);
}

/* ---- Jobs */

static bool decode(const sc_asset_fetcher *fetcher, sc_fetch_job *job, const sc_buffer *file) {
    const sc_net_client_hooks *hooks = &fetcher->hooks;
    if (!hooks->decode) return true;
    if (!hooks->measure(sc_buffer_bytes(file), &job->width, &job->height, &job->err)) return false;
    if (sc_decoded_bytes(job->width, job->height, job->halvings) > job->max_bytes) return true;
    job->decoded = hooks->decode(sc_buffer_bytes(file), job->halvings, &job->err);
    return job->decoded;
}

/* An asset that matches its hash and cannot be decoded would fail again. A rendition has no hash, so one that cannot
 * be decoded is taken to have been damaged on its way. */
static bool take_file(const sc_asset_fetcher *fetcher, sc_fetch_job *job, const sc_buffer *file) {
    job->outcome = decode(fetcher, job, file) ? SC_FETCH_HELD : job->level ? SC_FETCH_FAILED : SC_FETCH_UNDECODABLE;
    return job->outcome != SC_FETCH_FAILED;
}

static bool take_from_disk(sc_asset_fetcher *fetcher, sc_fetch_job *job) {
    sc_buffer *file = job->file.size ? sc_spool_read(fetcher->spool, &job->file)
                                     : sc_asset_cache_read(&fetcher->cache, job->id, job->level);
    bool taken = file && take_file(fetcher, job, file);
    sc_buffer_release(file);
    return taken;
}

static void take_download(sc_asset_fetcher *fetcher, sc_fetch_job *job) {
    assert(fetcher->downloads > 0);
    fetcher->downloads--;
    sc_bytes body = sc_buffer_bytes(job->body);
    bool whole = job->level ? job->complete : sc_asset_matches(job->id, body);
    if (!whole && !job->err.message[0])
        sc_error_set(&job->err, job->level ? "the download was cut short" : "what arrived does not match its hash");
    if (whole && take_file(fetcher, job, job->body) &&
        !sc_asset_cache_write(&fetcher->cache, job->id, job->level, body) && !job->file.size)
        job->file = sc_spool_put(fetcher->spool, body);
    sc_buffer_release(job->body);
    job->body = NULL;
}

/* Returns true when the job is done. */
static bool advance_job(sc_asset_fetcher *fetcher, sc_fetch_job *job) {
    if (job->step == SC_FETCH_DOWNLOADING) return false;
    if (job->step == SC_FETCH_DOWNLOADED) take_download(fetcher, job);
    if (job->step == SC_FETCH_DOWNLOADED || job->cancelled) return true;
    bool is_new = job->step == SC_FETCH_NEW;
    job->step = SC_FETCH_QUEUED;
    if (is_new && take_from_disk(fetcher, job)) return true;
    if (fetcher->downloads < SC_ASSET_DOWNLOADS) start_download(fetcher, job);
    return false;
}

/* Finishes at most one job, so that an urgent one never waits behind a row of others that are being decoded. Returns
 * whether it did. */
static bool advance_jobs(sc_asset_fetcher *fetcher) {
    pthread_mutex_lock(&fetcher->lock);
    DL_CONCAT(fetcher->urgent, fetcher->jobs);
    DL_CONCAT(fetcher->urgent, fetcher->submitted);
    fetcher->jobs = fetcher->urgent;
    fetcher->urgent = fetcher->submitted = NULL;
    pthread_mutex_unlock(&fetcher->lock);

    sc_fetch_job *job;
    DL_FOREACH(fetcher->jobs, job) {
        if (!advance_job(fetcher, job)) continue;
        DL_DELETE(fetcher->jobs, job);
        pthread_mutex_lock(&fetcher->lock);
        DL_APPEND(fetcher->done, job);
        pthread_mutex_unlock(&fetcher->lock);
        if (fetcher->hooks.wake) fetcher->hooks.wake(fetcher->hooks.context);
        return true;
    }
    return false;
}

static void *work(void *context) {
    sc_asset_fetcher *fetcher = context;
    while (!fetcher->stopping) {
        if (advance_jobs(fetcher)) lws_cancel_service(fetcher->network);
        lws_service(fetcher->network, 0);
    }
    return NULL;
}

/* ---- The caller's thread */

sc_asset_fetcher *sc_asset_fetcher_create(const sc_url *url, const char *cache_folder, sc_spool *spool,
                                          sc_net_client_hooks hooks, sc_error *err) {
    static const struct lws_protocols protocols[] = {{.name = "assets", .callback = on_http}, {0}};
    sc_asset_fetcher *fetcher = SC_NEW(sc_asset_fetcher);
    *fetcher = (sc_asset_fetcher){hooks, url, spool, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!sc_network_create(&fetcher->network, protocols, url, NULL, err)) {
        free(fetcher);
        return NULL;
    }
    char *folder = sc_asset_cache_folder(cache_folder);
    sc_disk_cache_init(&fetcher->cache, folder, SC_CACHE_MAX_BYTES);
    free(folder);
    if (pthread_create(&fetcher->thread, NULL, work, fetcher) == 0) return fetcher;
    sc_error_set(err, "cannot start a thread");
    fetcher->stopping = true;
    sc_asset_fetcher_destroy(fetcher);
    return NULL;
}

void sc_asset_fetcher_destroy(sc_asset_fetcher *fetcher) {
    if (!fetcher) return;
    if (!atomic_exchange(&fetcher->stopping, true)) {
        lws_cancel_service(fetcher->network);
        pthread_join(fetcher->thread, NULL);
    }
    lws_context_destroy(fetcher->network);
    for (sc_fetch_job *job = fetcher->jobs; job; job = job->next) sc_buffer_release(job->body);
    sc_disk_cache_finish(&fetcher->cache);
    free(fetcher->address);
    free(fetcher);
}

void sc_asset_fetcher_set_address(sc_asset_fetcher *fetcher, const char *address) {
    pthread_mutex_lock(&fetcher->lock);
    free(fetcher->address);
    fetcher->address = sc_copy_text(address);
    pthread_mutex_unlock(&fetcher->lock);
}

void sc_asset_fetcher_submit(sc_asset_fetcher *fetcher, sc_fetch_job *job, bool urgent) {
    job->outcome = SC_FETCH_FAILED;
    job->step = SC_FETCH_NEW;
    pthread_mutex_lock(&fetcher->lock);
    sc_fetch_job **list = urgent ? &fetcher->urgent : &fetcher->submitted;
    DL_APPEND(*list, job);
    pthread_mutex_unlock(&fetcher->lock);
    lws_cancel_service(fetcher->network);
}

sc_fetch_job *sc_asset_fetcher_collect(sc_asset_fetcher *fetcher) {
    pthread_mutex_lock(&fetcher->lock);
    sc_fetch_job *done = fetcher->done;
    fetcher->done = NULL;
    pthread_mutex_unlock(&fetcher->lock);
    return done;
}
