#include "server/relay/asset_store.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <uthash.h>
#include <utlist.h>

#include "server/web/web.h"
#include "shared/file.h"
#include "shared/rate_limited_log.h"

enum {
    ACTIVE_FETCHES = 8, /* Each has one piece on its way, so that a tick never waits behind much. */
    MAX_FETCHES = 1024,
    MAX_ASSETS = 65536,
    RETRY_US = 1000000,
    GIVE_UP_US = 30000000,
};

typedef struct stored_asset {
    char *path;
    uint64_t fetch_id;
    bool placed; /* The first piece has come, so the asset has a size, headers and a place in the file. */
    char *media_type, *caching, *headers;
    uint64_t offset, size, received;
    int64_t asked_us, progress_us; /* `asked_us` is 0 until it is this asset's turn. */
    SC_ARRAY(sc_request *) waiting;
    struct stored_asset *prev, *next; /* `prev` is NULL once the asset is complete. */
    UT_hash_handle hh;
} stored_asset;

struct sc_asset_store {
    sc_uplink *uplink;
    char *folder;
    int file;
    uint64_t used_bytes, max_bytes;
    stored_asset *by_path, *fetching;
    size_t fetching_count;
    uint64_t last_fetch_id;
    sc_asset_store_counts counts;
    int64_t quiet_until_us;
};

sc_asset_store *sc_asset_store_create(sc_uplink *uplink, const char *folder, uint64_t max_bytes, sc_error *err) {
    int file = sc_file_create_unnamed(folder);
    if (file < 0) {
        sc_error_set(err, "cannot keep assets in %s: %s; choose another folder with --cache", folder, strerror(errno));
        return NULL;
    }
    sc_asset_store *store = SC_NEW(sc_asset_store);
    *store = (sc_asset_store){uplink, sc_copy_text(folder), file, .max_bytes = max_bytes};
    return store;
}

static void stop_fetching(sc_asset_store *store, stored_asset *asset) {
    DL_DELETE(store->fetching, asset);
    asset->prev = NULL;
    store->fetching_count--;
    free(asset->waiting.items);
    memset(&asset->waiting, 0, sizeof asset->waiting);
}

static void unplace(stored_asset *asset) {
    free(asset->media_type);
    free(asset->caching);
    free(asset->headers);
    asset->media_type = asset->caching = asset->headers = NULL;
    asset->placed = false;
    asset->received = 0;
}

static void drop(sc_asset_store *store, stored_asset *asset) {
    if (asset->prev) stop_fetching(store, asset);
    HASH_DEL(store->by_path, asset);
    unplace(asset);
    free(asset->path);
    free(asset);
}

static void refuse_busy(sc_request *request, const char *why) {
    sc_request_refuse(request, 503, "Retry-After: 1\r\n", "%s", why);
}

static void fail(sc_asset_store *store, stored_asset *asset, const char *why) {
    for (size_t i = 0; i < asset->waiting.count; i++) refuse_busy(asset->waiting.items[i], why);
    drop(store, asset);
}

void sc_asset_store_destroy(sc_asset_store *store) {
    if (!store) return;
    while (store->by_path) fail(store, store->by_path, "the relay is shutting down");
    close(store->file);
    free(store->folder);
    free(store);
}

/* ---- Fetching. */

static void ask(sc_asset_store *store, stored_asset *asset, int64_t now_us) {
    if (!asset->asked_us) asset->progress_us = now_us;
    asset->asked_us = now_us;
    sc_uplink_fetch(store->uplink, &(sc_broker_fetch){asset->fetch_id, asset->received, asset->path});
}

static void ask_where_due(sc_asset_store *store, int64_t now_us) {
    stored_asset *asset = store->fetching;
    for (int i = 0; asset && i < ACTIVE_FETCHES; i++, asset = asset->next)
        if (!asset->asked_us || now_us - asset->asked_us >= RETRY_US) ask(store, asset, now_us);
}

/* Downloads under way keep their own descriptors of the old file, so they finish undisturbed. */
static void start_afresh(sc_asset_store *store) {
    int file = sc_file_create_unnamed(store->folder);
    if (file < 0) return;
    close(store->file);
    store->file = file;
    store->used_bytes = 0;
    stored_asset *asset, *next;
    HASH_ITER(hh, store->by_path, asset, next) {
        if (asset->prev)
            unplace(asset);
        else
            drop(store, asset);
    }
}

static void respond(const sc_asset_store *store, const stored_asset *asset, sc_request *request) {
    int file = fcntl(store->file, F_DUPFD_CLOEXEC, 0);
    if (file < 0)
        refuse_busy(request, "the relay has too many files open");
    else
        sc_request_respond_file(request,
                                &(sc_response){200, asset->media_type, asset->caching, .headers = asset->headers}, file,
                                asset->offset, asset->size);
}

/* Any answer but 200 is short, and is passed on without being kept. */
static void pass_on(sc_asset_store *store, stored_asset *asset, const sc_broker_piece *piece) {
    sc_buffer *body = piece->bytes.size ? sc_buffer_from(piece->bytes.data, piece->bytes.size) : NULL;
    sc_response response = {(int)piece->status, piece->media_type, piece->caching, piece->headers, .body = body};
    for (size_t i = 0; i < asset->waiting.count; i++) sc_request_respond(asset->waiting.items[i], &response);
    sc_buffer_release(body);
    drop(store, asset);
}

static void place(sc_asset_store *store, stored_asset *asset, const sc_broker_piece *piece) {
    /* Only complete assets are dropped to make room, or two large ones could keep restarting each other. */
    bool has_complete = HASH_COUNT(store->by_path) > store->fetching_count;
    if (has_complete && (store->used_bytes + piece->size > store->max_bytes || HASH_COUNT(store->by_path) > MAX_ASSETS))
        start_afresh(store);
    asset->placed = true;
    asset->media_type = sc_copy_text(piece->media_type);
    asset->caching = sc_copy_text(piece->caching);
    asset->headers = sc_copy_text(piece->headers);
    asset->offset = store->used_bytes;
    asset->size = piece->size;
    store->used_bytes += piece->size;
}

static void take_piece(sc_asset_store *store, stored_asset *asset, const sc_broker_piece *piece, int64_t now_us) {
    if (!asset->placed) place(store, asset, piece);
    if (piece->size != asset->size || (!piece->bytes.size && asset->size)) {
        fail(store, asset, "the asset changed on the server while the relay fetched it");
        return;
    }
    errno = ENOSPC; /* A short write sets no error. */
    if (pwrite(store->file, piece->bytes.data, piece->bytes.size, (off_t)(asset->offset + asset->received)) !=
        (ssize_t)piece->bytes.size) {
        sc_log_warning_rate_limited(&store->quiet_until_us, "cannot keep an asset in %s: %s", store->folder,
                                    strerror(errno));
        fail(store, asset, "the relay cannot keep the asset");
        start_afresh(store);
        return;
    }
    asset->received += piece->bytes.size;
    asset->progress_us = now_us;
    store->counts.bytes += piece->bytes.size;
    if (asset->received < asset->size) {
        ask(store, asset, now_us);
        return;
    }
    for (size_t i = 0; i < asset->waiting.count; i++) respond(store, asset, asset->waiting.items[i]);
    stop_fetching(store, asset);
}

void sc_asset_store_receive(sc_asset_store *store, const sc_broker_piece *piece, int64_t now_us) {
    stored_asset *asset;
    DL_SEARCH_SCALAR(store->fetching, asset, fetch_id, piece->id);
    if (!asset) return;
    if (piece->status != 200)
        pass_on(store, asset, piece);
    else if (piece->offset == asset->received)
        take_piece(store, asset, piece, now_us);
    ask_where_due(store, now_us);
}

static void serve_path(sc_asset_store *store, sc_request *request, const char *path, int64_t now_us) {
    stored_asset *asset;
    HASH_FIND_STR(store->by_path, path, asset);
    if (asset && !asset->prev) {
        respond(store, asset, request);
    } else if (asset) {
        SC_PUSH(asset->waiting, request);
    } else if (store->fetching_count == MAX_FETCHES) {
        refuse_busy(request, "the relay is fetching too many assets");
    } else {
        asset = SC_NEW(stored_asset);
        asset->path = sc_copy_text(path);
        asset->fetch_id = ++store->last_fetch_id;
        SC_PUSH(asset->waiting, request);
        HASH_ADD_KEYPTR(hh, store->by_path, asset->path, strlen(path), asset);
        DL_APPEND(store->fetching, asset);
        store->fetching_count++;
        store->counts.fetches++;
        ask_where_due(store, now_us);
    }
}

/* Any extension may follow an asset's name. It is left out, or a stranger could have one clip fetched without end. */
void sc_asset_store_serve(sc_asset_store *store, sc_request *request, int64_t now_us) {
    sc_asset_id id;
    int level;
    if (!sc_web_parse_asset_path(sc_request_about(request)->path, &id, &level)) {
        sc_web_respond_asset(request, NULL, NULL);
        return;
    }
    char path[sizeof SC_ASSET_PREFIX + SC_RENDITION_NAME_SIZE] = SC_ASSET_PREFIX;
    sc_rendition_name(id, level, path + strlen(SC_ASSET_PREFIX));
    serve_path(store, request, path, now_us);
}

static void release_disconnected(stored_asset *asset) {
    size_t kept = 0;
    for (size_t i = 0; i < asset->waiting.count; i++) {
        sc_request *request = asset->waiting.items[i];
        if (sc_request_connected(request))
            asset->waiting.items[kept++] = request;
        else
            sc_request_respond(request, &(sc_response){.status = 503});
    }
    asset->waiting.count = kept;
}

void sc_asset_store_poll(sc_asset_store *store, int64_t now_us) {
    stored_asset *asset, *next;
    DL_FOREACH_SAFE(store->fetching, asset, next) {
        release_disconnected(asset);
        if (!asset->asked_us && !asset->waiting.count)
            drop(store, asset);
        else if (asset->asked_us && now_us - asset->progress_us > GIVE_UP_US)
            fail(store, asset, "the relay does not hear the server");
    }
    ask_where_due(store, now_us);
}

sc_asset_store_counts sc_asset_store_count(const sc_asset_store *store) { return store->counts; }
