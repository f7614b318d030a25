#include "server/app/relay_fetches.h"

#include <unistd.h>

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

struct sc_relay_fetches {
    sc_hub *hub;
    int64_t now_us;
    kept_response kept[KEPT_RESPONSES];
};

typedef struct {
    sc_relay_fetches *fetches;
    sc_relay_fetch asked;
} pending_fetch;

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

void sc_relay_fetches_destroy(sc_relay_fetches *fetches) {
    for (size_t i = 0; fetches && i < KEPT_RESPONSES; i++) forget(&fetches->kept[i]);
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
static size_t read_file(const sc_response *response, int file, uint64_t offset, uint8_t *out, size_t size) {
    if (!response->verified) {
        ssize_t got = pread(file, out, size, (off_t)offset);
        return got > 0 ? (size_t)got : 0;
    }
    uint8_t block[SC_VERIFIED_BLOCK_BYTES];
    size_t done = 0;
    for (sc_bytes read; done < size && (read = sc_verified_file_read(response->verified, offset + done, block)).size;) {
        size_t taken = SC_MIN(read.size, size - done);
        memcpy(out + done, read.data, taken);
        done += taken;
    }
    return done;
}

static void send_piece(sc_hub *hub, const sc_relay_fetch *asked, const sc_response *response, int file,
                       uint64_t file_offset, uint64_t length) {
    sc_broker_piece piece = {.id = asked->fetch.id,
                             .size = response->body ? response->body->size : length,
                             .status = (uint32_t)response->status,
                             .media_type = response->media_type,
                             .caching = response->caching,
                             .headers = response->headers};
    piece.offset = response->status == 200 ? SC_MIN(asked->fetch.offset, piece.size) : 0;
    size_t size = (size_t)SC_MIN(piece.size - piece.offset, (uint64_t)PIECE_BYTES);
    uint8_t *copy = file >= 0 ? sc_resize(NULL, PIECE_BYTES, 1) : NULL;
    if (copy) {
        piece.bytes = (sc_bytes){copy, read_file(response, file, file_offset + piece.offset, copy, size)};
        close(file);
    } else if (response->body) {
        piece.bytes = (sc_bytes){response->body->data + piece.offset, size};
    }
    sc_hub_send_piece(hub, asked->relay, &piece);
    free(copy);
}

static void on_response(void *context, const sc_response *response, int file, uint64_t offset, uint64_t length) {
    pending_fetch *pending = context;
    keep(pending->fetches, pending->asked.fetch.path, response);
    send_piece(pending->fetches->hub, &pending->asked, response, file, offset, length);
    free((char *)pending->asked.fetch.path);
    free(pending);
}

void sc_relay_fetches_serve(sc_relay_fetches *fetches, sc_web *web, int64_t now_us) {
    fetches->now_us = now_us;
    for (sc_relay_fetch asked; sc_hub_take_fetch(fetches->hub, &asked);) {
        pending_fetch *pending = SC_NEW(pending_fetch);
        *pending = (pending_fetch){fetches, asked};
        kept_response *kept = find_kept(fetches, asked.fetch.path);
        if (kept) {
            kept->used_us = now_us;
            on_response(pending, &kept->response, -1, 0, 0);
            continue;
        }
        sc_request *request = sc_request_create_local(asked.fetch.path, on_response, pending);
        if (!sc_web_handle(web, request)) sc_request_refuse(request, 404, NULL, "the server has nothing at that path");
    }
    for (kept_response *kept = fetches->kept; kept < fetches->kept + KEPT_RESPONSES; kept++)
        if (kept->path && now_us - kept->used_us > KEEP_US) forget(kept);
}
