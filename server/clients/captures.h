/* A capture is a JPEG of what a screen's viewer is really drawing. The viewer makes it on request. */
#pragma once

#include "server/clients/client.h"

/* A connection holds its latest capture. A zeroed one has never been asked for. */
typedef struct {
    uint64_t id;
    int64_t asked_us;
    sc_buffer *text; /* This gathers the pieces, and is NULL once the last has come. */
    sc_buffer *jpeg; /* This is NULL unless the capture has come whole. */
} sc_capture;

void sc_capture_finish(sc_capture *capture);
void sc_capture_receive(sc_capture *capture, const sc_msg_captured *message);

typedef enum {
    SC_CAPTURE_COMING,
    SC_CAPTURE_DONE,
    SC_CAPTURE_NO_CLIENT,
    SC_CAPTURE_IMPOSSIBLE, /* The client is not a declared screen, or is in no state to make a capture. */
    SC_CAPTURE_FAILED,     /* The viewer was asked, and sent no picture in time. */
} sc_capture_state;

/* Asks a client for a capture, unless one is on its way already. With SC_CAPTURE_COMING it sets *capture_id. */
sc_capture_state sc_clients_start_capture(sc_clients *clients, sc_client_id id, uint64_t *capture_id, sc_error *err);
/* With SC_CAPTURE_DONE it sets *jpeg, which is borrowed until the next tick. */
sc_capture_state sc_clients_poll_capture(sc_clients *clients, sc_client_id id, uint64_t capture_id, sc_buffer **jpeg,
                                         sc_error *err);
