/* One WebSocket connection: its writing, reading, opening and closing. */
#include "server/net/private.h"

#include <assert.h>
#include <string.h>

#include "shared/clock.h"
#include "shared/limits.h"

/* A silent WebSocket is pinged every PING_AFTER_SECONDS, and dropped after SILENT_SECONDS. */
enum { PING_AFTER_SECONDS = 15, SILENT_SECONDS = 75, CLOSING_SECONDS = 2 };

static void emit(sc_socket *socket, sc_connection_event event) {
    if (socket->net->on_connection) socket->net->on_connection(socket->net->connection_context, &event);
}

/* ---- Writing. */

/* Small buffers that wait together share one message, and so one system call. */
static bool write_joined(sc_socket *socket) {
    sc_outbox *outbox = &socket->outbox;
    sc_buffer *joined = sc_buffer_reuse(&socket->net->joined);
    while (!sc_outbox_empty(outbox)) {
        const sc_buffer *next = outbox->buffers.items[outbox->first];
        if (joined->size + next->size > SC_PIECE_BYTES) break;
        sc_buffer_append(joined, next->data, next->size);
        sc_outbox_advance(outbox, next->size);
    }
    socket->unwritten = joined->size;
    socket->net->counts.messages_sent++;
    return lws_write(socket->wsi, joined->data, joined->size, LWS_WRITE_BINARY) >= 0;
}

static bool write_piece(sc_socket *socket) {
    sc_outbox *outbox = &socket->outbox;
    sc_buffer *buffer = outbox->buffers.items[outbox->first];
    if (!socket->json && buffer->size < outbox->bytes && buffer->size < SC_PIECE_BYTES) return write_joined(socket);
    size_t left = buffer->size - outbox->offset, size = SC_MIN(left, (size_t)SC_PIECE_BYTES);
    int how = lws_write_ws_flags(socket->json ? LWS_WRITE_TEXT : LWS_WRITE_BINARY, outbox->offset == 0, size == left);
    bool written = sc_lws_write(socket->wsi, buffer->data + outbox->offset, size, how);
    sc_outbox_advance(outbox, size);
    socket->unwritten = size;
    socket->net->counts.messages_sent += size == left;
    return written;
}

static void await_writable(sc_socket *socket) {
    socket->blocked = true;
    lws_callback_on_writable(socket->wsi);
}

/* This writes at once and not from a WRITEABLE callback, which costs two changes to the poll set for each frame. */
bool sc_websocket_write(sc_socket *socket) {
    socket->blocked = false;
    socket->unwritten = 0;
    for (int piece = 0; piece < SC_PIECES_AT_ONCE && !sc_outbox_empty(&socket->outbox); piece++) {
        if (lws_partial_buffered(socket->wsi)) break;
        if (!write_piece(socket)) return false;
        socket->net->counts.bytes_sent += socket->unwritten;
    }
    if (!lws_partial_buffered(socket->wsi)) socket->unwritten = 0;
    if (socket->unwritten || !sc_outbox_empty(&socket->outbox)) await_writable(socket);
    return true;
}

static int on_writable(sc_socket *socket) {
    if (socket->state == SC_SOCKET_CLOSED) return -1;
    if (socket->ping_due) {
        socket->ping_due = false;
        if (!sc_lws_write_ping(socket->wsi)) return -1;
    }
    if (!sc_websocket_write(socket)) return -1;
    if (!socket->close_frame || socket->blocked) return 0;
    bool written = sc_lws_write(socket->wsi, socket->close_frame->data, socket->close_frame->size, LWS_WRITE_HTTP);
    sc_buffer_release(socket->close_frame);
    socket->close_frame = NULL;
    return written ? 0 : -1;
}

void sc_websocket_close(sc_socket *socket, uint16_t code, const char *reason) {
    if (socket->state != SC_SOCKET_WEBSOCKET) return;
    socket->close_frame = sc_lws_close_frame(code, reason);
    socket->state = SC_SOCKET_CLOSING;
    socket->ping_due = false;
    sc_socket_set_timeout(socket, CLOSING_SECONDS);
    await_writable(socket);
}

/* ---- Reading. */

static void on_received(sc_socket *socket, sc_bytes part) {
    if (socket->state != SC_SOCKET_WEBSOCKET) return;
    sc_net *net = socket->net;
    net->counts.bytes_received += part.size;
    size_t known = (socket->received ? socket->received->size : 0) + part.size;
    size_t announced = lws_remaining_packet_payload(socket->wsi);
    if (announced > SC_MAX_CLIENT_MESSAGE_BYTES || known + announced > SC_MAX_CLIENT_MESSAGE_BYTES) {
        sc_net_refuse(net, SC_NET_REFUSED_MESSAGE_SIZE, "closed a client whose message is over %d bytes",
                      SC_MAX_CLIENT_MESSAGE_BYTES);
        sc_websocket_close(socket, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, "the message is too large");
        return;
    }
    bool whole = lws_is_final_fragment(socket->wsi) && !announced;
    if (socket->received || !whole) {
        if (!socket->received) socket->received = sc_buffer_create(part.size + announced);
        sc_buffer_append(socket->received, part.data, part.size);
        part = sc_buffer_bytes(socket->received);
    }
    if (!whole) return;
    int64_t now_us = sc_clock_monotonic_us();
    socket->deadline_us = now_us + SILENT_SECONDS * INT64_C(1000000);
    net->counts.messages_received++;
    emit(socket, (sc_connection_event){SC_CONNECTION_MESSAGE, socket->id, now_us, .message = part});
    sc_buffer_release(socket->received);
    socket->received = NULL;
}

void sc_websocket_check(sc_socket *socket, int64_t now_us) {
    int64_t silent_seconds = SILENT_SECONDS - (socket->deadline_us - now_us) / 1000000;
    if (socket->state != SC_SOCKET_WEBSOCKET || silent_seconds < PING_AFTER_SECONDS) return;
    if (silent_seconds % PING_AFTER_SECONDS != 0) return;
    socket->ping_due = true;
    lws_callback_on_writable(socket->wsi);
}

/* ---- Opening and closing. */

static sc_connection_id take_slot(sc_net *net, sc_socket *socket) {
    if (!net->first_free_slot) {
        SC_PUSH(net->slots, (sc_socket_slot){0});
        net->first_free_slot = (uint32_t)net->slots.count;
    }
    uint32_t index = net->first_free_slot - 1;
    sc_socket_slot *slot = &net->slots.items[index];
    net->first_free_slot = slot->next_free;
    slot->socket = socket;
    return (uint64_t)++slot->generation << 32 | index;
}

static void on_established(sc_socket *socket) {
    socket->state = SC_SOCKET_WEBSOCKET;
    socket->json = strcmp(lws_get_protocol(socket->wsi)->name, SC_SUBPROTOCOL_JSON) == 0;
    socket->id = take_slot(socket->net, socket);
    socket->net->counts.websockets++;
    sc_socket_set_timeout(socket, SILENT_SECONDS);
    char peer[64] = "";
    lws_get_peer_simple(socket->wsi, peer, sizeof peer);
    const char *mapped = "::ffff:";
    emit(socket, (sc_connection_event){SC_CONNECTION_OPENED, socket->id, sc_clock_monotonic_us(), socket->json,
                                       .peer = peer + (strncmp(peer, mapped, strlen(mapped)) ? 0 : strlen(mapped))});
}

void sc_websocket_finish(sc_socket *socket) {
    sc_connection_id id = socket->id;
    if (!id) return; /* libwebsockets also reports the close of a refused handshake. */
    sc_net *net = socket->net;
    sc_socket_slot *slot = &net->slots.items[(uint32_t)id];
    assert(slot->socket == socket);
    *slot = (sc_socket_slot){NULL, slot->generation, net->first_free_slot};
    net->first_free_slot = (uint32_t)id + 1;
    net->counts.websockets--;
    socket->id = 0;
    socket->state = SC_SOCKET_CLOSED;
    sc_buffer_release(socket->received);
    sc_buffer_release(socket->close_frame);
    socket->received = socket->close_frame = NULL;
    emit(socket, (sc_connection_event){SC_CONNECTION_CLOSED, id, .time_us = sc_clock_monotonic_us()});
}

int sc_websocket_callback(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size) {
    (void)user;
    sc_socket *socket = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!socket) return 0;
    switch (reason) {
    case LWS_CALLBACK_ESTABLISHED: on_established(socket); break;
    case LWS_CALLBACK_RECEIVE: on_received(socket, (sc_bytes){in, size}); break;
    case LWS_CALLBACK_SERVER_WRITEABLE: return on_writable(socket);
    case LWS_CALLBACK_CLOSED: sc_websocket_finish(socket); break;
    case LWS_CALLBACK_RECEIVE_PONG:
        if (socket->state == SC_SOCKET_WEBSOCKET) sc_socket_set_timeout(socket, SILENT_SECONDS);
        break;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        if (socket->state != SC_SOCKET_WEBSOCKET) return -1; /* This frame answers our own close frame. */
        /* libwebsockets answers the close frame, and no frame may follow that answer. */
        socket->state = SC_SOCKET_CLOSING;
        socket->ping_due = false;
        sc_outbox_finish(&socket->outbox);
        sc_socket_set_timeout(socket, CLOSING_SECONDS);
        break;
    default: break;
    }
    return 0;
}
