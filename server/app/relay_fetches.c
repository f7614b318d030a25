#include "server/app/relay_fetches.h"

#include "server/net/page_cache.h"
#include "server/net/verified_file.h"

enum {
    PIECE_BYTES = 128 * 1024, /* Pieces share the broker's connection with ticks, so they are small. */
    KEPT_RESPONSES = 16,
    KEEP_US = 2000000,
};

/* A body of several pieces is kept between them, because the server may have to read it whole to answer at all. */
typedef struct {
    char *path; /* NULL means that this place is free. */
    sc_response response;
    int64_t used_us;
} kept_response;

typedef struct {
    sc_relay_fetches *fetches;
    sc_relay_fetch asked;
    int64_t asked_us;
} pending_fetch;

struct sc_relay_fetches {
    sc_hub *hub;
    int64_t now_us;
    kept_response kept[KEPT_RESPONSES];
    SC_ARRAY(pending_fetch *) disk_waits; /* The kernel is still reading the pieces that these ask for. */
};

sc_relay_fetches *sc_relay_fetches_create(sc_hub *hub) {
    sc_relay_fetches *fetches = SC_NEW(sc_relay_fetches);
    fetches->hub = hub;
    return fetches;
}

static void forget(kept_response *kept) {
    free(kept->path);
    free((char *)kept->response.media_type);
    free((char *)kept->response.caching);
    free((char *)kept->response.headers);
    sc_buffer_release(kept->response.body);
    *kept = (kept_response){0};
}

static void free_pending(pending_fetch *pending) {
    free((char *)pending->asked.fetch.path);
    free(pending);
}

void sc_relay_fetches_destroy(sc_relay_fetches *fetches) {
    if (!fetches) return;
    for (size_t i = 0; i < KEPT_RESPONSES; i++) forget(&fetches->kept[i]);
    for (size_t i = 0; i < fetches->disk_waits.count; i++) free_pending(fetches->disk_waits.items[i]);
    free(fetches->disk_waits.items);
    free(fetches);
}

static kept_response *find_kept(sc_relay_fetches *fetches, const char *path) {
    for (kept_response *kept = fetches->kept; kept < fetches->kept + KEPT_RESPONSES; kept++)
        if (kept->path && strcmp(kept->path, path) == 0) return kept;
    return NULL;
}

static void keep(sc_relay_fetches *fetches, const char *path, const sc_response *response) {
    if (response->status != 200 || !response->body || response->body->size <= PIECE_BYTES || find_kept(fetches, path))
        return;
    kept_response *oldest = fetches->kept;
    for (kept_response *kept = oldest; kept < fetches->kept + KEPT_RESPONSES; kept++)
        if (kept->used_us < oldest->used_us) oldest = kept;
    forget(oldest);
    *oldest = (kept_response){sc_copy_text(path),
                              {200, sc_copy_text(response->media_type), sc_copy_text(response->caching),
                               sc_copy_text(response->headers), .body = sc_buffer_retain(response->body)},
                              fetches->now_us};
}

/* Returns how much it read, which is less than `size` if the file has changed. */
static size_t read_file(sc_verified_file *file, uint64_t offset, uint8_t *out, size_t size) {
    uint8_t block[SC_VERIFIED_BLOCK_BYTES];
    size_t done = 0;
    for (sc_bytes read; done < size && (read = sc_verified_file_read(file, offset + done, block)).size;) {
        size_t taken = SC_MIN(read.size, size - done);
        memcpy(out + done, read.data, taken);
        done += taken;
    }
    return done;
}

static void send_piece(sc_hub *hub, const sc_relay_fetch *asked, const sc_response *response) {
    sc_broker_piece piece = {.id = asked->fetch.id,
                             .status = (uint32_t)response->status,
                             .media_type = response->media_type,
                             .caching = response->caching,
                             .headers = response->headers};
    if (response->body) piece.size = response->body->size;
    if (response->verified) piece.size = sc_verified_file_size(response->verified);
    piece.offset = response->status == 200 ? SC_MIN(asked->fetch.offset, piece.size) : 0;
    size_t size = (size_t)SC_MIN(piece.size - piece.offset, (uint64_t)PIECE_BYTES);
    uint8_t *copy = response->verified ? sc_resize(NULL, PIECE_BYTES, 1) : NULL;
    if (copy)
        piece.bytes = (sc_bytes){copy, read_file(response->verified, piece.offset, copy, size)};
    else if (response->body)
        piece.bytes = (sc_bytes){response->body->data + piece.offset, size};
    sc_hub_send_piece(hub, asked->relay, &piece);
    free(copy);
}

static void on_response(void *context, const sc_response *response) {
    pending_fetch *pending = context;
    sc_relay_fetches *fetches = pending->fetches;
    if (response->verified && fetches->now_us - pending->asked_us < SC_MAX_DISK_WAIT_US &&
        !sc_verified_file_is_cached(response->verified, pending->asked.fetch.offset, PIECE_BYTES)) {
        SC_PUSH(fetches->disk_waits, pending);
        return;
    }
    keep(fetches, pending->asked.fetch.path, response);
    send_piece(fetches->hub, &pending->asked, response);
    free_pending(pending);
}

static void answer(pending_fetch *pending, sc_web *web) {
    const char *path = pending->asked.fetch.path;
    kept_response *kept = find_kept(pending->fetches, path);
    if (kept) {
        kept->used_us = pending->fetches->now_us;
        on_response(pending, &kept->response);
        return;
    }
    sc_request *request = sc_request_create_local(path, on_response, pending);
    if (!sc_web_handle(web, request)) sc_request_refuse(request, 404, NULL, "the server has nothing at that path");
}

void sc_relay_fetches_serve(sc_relay_fetches *fetches, sc_web *web, int64_t now_us) {
    fetches->now_us = now_us;
    for (sc_relay_fetch asked; sc_hub_take_fetch(fetches->hub, &asked);) {
        pending_fetch *pending = SC_NEW(pending_fetch);
        *pending = (pending_fetch){fetches, asked, now_us};
        answer(pending, web);
    }
}

void sc_relay_fetches_tick(sc_relay_fetches *fetches, sc_web *web, int64_t now_us) {
    fetches->now_us = now_us;
    pending_fetch **waits = fetches->disk_waits.items;
    size_t count = fetches->disk_waits.count;
    memset(&fetches->disk_waits, 0, sizeof fetches->disk_waits);
    for (size_t i = 0; i < count; i++) answer(waits[i], web);
    free(waits);
    for (kept_response *kept = fetches->kept; kept < fetches->kept + KEPT_RESPONSES; kept++)
        if (kept->path && now_us - kept->used_us > KEEP_US) forget(kept);
}
