#include "server/app/relay_fetches.h"

#include <unistd.h>

/* Pieces share the broker's connection with ticks, so they are small. */
enum { PIECE_BYTES = 128 * 1024 };

typedef struct {
    sc_hub *hub;
    uint64_t relay, id, offset;
} pending_fetch;

static void send_piece(void *context, const sc_response *response, int file, uint64_t file_offset, uint64_t length) {
    pending_fetch *fetch = context;
    sc_broker_piece piece = {.id = fetch->id,
                             .size = file >= 0        ? length
                                     : response->body ? response->body->size
                                                      : 0,
                             .status = (uint32_t)response->status,
                             .media_type = response->media_type,
                             .caching = response->caching,
                             .headers = response->headers};
    piece.offset = response->status == 200 ? SC_MIN(fetch->offset, piece.size) : 0;
    size_t size = (size_t)SC_MIN(piece.size - piece.offset, (uint64_t)PIECE_BYTES);
    uint8_t *copy = file >= 0 ? sc_resize(NULL, size + 1, 1) : NULL;
    if (copy) {
        ssize_t got = pread(file, copy, size, (off_t)(file_offset + piece.offset));
        piece.bytes = (sc_bytes){copy, (size_t)SC_MAX(got, 0)};
        close(file);
    } else if (size) {
        piece.bytes = (sc_bytes){response->body->data + piece.offset, size};
    }
    sc_hub_send_piece(fetch->hub, fetch->relay, &piece);
    free(copy);
    free(fetch);
}

void sc_relay_fetches_serve(sc_hub *hub, sc_web *web) {
    for (sc_relay_fetch taken; sc_hub_take_fetch(hub, &taken);) {
        pending_fetch *fetch = SC_NEW(pending_fetch);
        *fetch = (pending_fetch){hub, taken.relay, taken.fetch.id, taken.fetch.offset};
        sc_request *request = sc_request_create_local(taken.fetch.path, send_piece, fetch);
        if (!sc_web_handle(web, request)) sc_request_refuse(request, 404, NULL, "the server has nothing at that path");
        free((char *)taken.fetch.path);
    }
}
