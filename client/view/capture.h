/* This module answers the server's requests for a capture. The pixels that were just painted are scaled and encoded on
 * a thread, so that the show does not pause, and are then sent in pieces. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "client/core/client.h"
#include "client/view/draw/canvas.h"

/* A zeroed sender is idle. */
typedef struct {
    uint64_t request; /* This is the request that was last taken up, as sc_session_info.capture_requests counts them. */
    uint64_t id;
    bool busy, has_thread;
    pthread_t thread;
    atomic_bool encoded; /* Until this is set, the thread owns the next three fields. */
    uint8_t *pixels;
    sc_display display;
    sc_buffer *text;
    size_t sent;
    int64_t next_piece_us;
} sc_capture_sender;

void sc_capture_sender_finish(sc_capture_sender *sender);

static inline bool sc_capture_is_wanted(const sc_capture_sender *sender, const sc_session_info *session) {
    return !sender->busy && sender->request != session->capture_requests;
}
/* Takes over a copy of the display's pixels, of three bytes each, or NULL if they could not be read. */
void sc_capture_start(sc_capture_sender *sender, const sc_session_info *session, uint8_t *pixels, sc_display display);
/* Sends a piece if one is due. Returns when to call again, or SC_NEVER. */
int64_t sc_capture_send(sc_capture_sender *sender, sc_net_client *client, const sc_session_info *session,
                        int64_t now_us);
