/* One WebSocket connection: its writing, reading, opening and closing. */
#include "server/net/private.h"

#include <string.h>

#include "shared/clock.h"
#include "shared/limits.h"
#include "shared/text.h"

/* libwebsockets can watch for silence itself, but it keeps its timers in a sorted list, so that each message received
 * would cost a walk past every other connection. */
enum { PING_AFTER_SECONDS = 15, SILENT_SECONDS = 75, CLOSING_SECONDS = 2, MAX_REASON_BYTES = 123 };

static void tell(sc_socket *link, sc_connection_event event) {
    if (link->net->on_connection) link->net->on_connection(link->net->connection_context, &event);
}

/* ---- Writing. */

/* Small buffers that wait together share one message, and so one system call. */
static bool write_joined(sc_socket *link) {
    sc_outbox *outbox = &link->outbox;
    sc_buffer *joined = sc_buffer_reuse(&link->net->joined);
    while (!sc_outbox_empty(outbox)) {
        const sc_buffer *next = outbox->buffers.items[outbox->first];
        if (joined->size + next->size > SC_PIECE_BYTES) break;
        sc_buffer_append(joined, next->data, next->size);
        sc_outbox_advance(outbox, next->size);
    }
    link->unwritten = joined->size;
    link->net->counts.messages_sent++;
    return lws_write(link->wsi, joined->data, joined->size, LWS_WRITE_BINARY) >= 0;
}

static bool write_piece(sc_socket *link) {
    sc_outbox *outbox = &link->outbox;
    sc_buffer *buffer = outbox->buffers.items[outbox->first];
    if (!link->json && buffer->size < outbox->bytes && buffer->size < SC_PIECE_BYTES) return write_joined(link);
    size_t left = buffer->size - outbox->offset, size = SC_MIN(left, (size_t)SC_PIECE_BYTES);
    int how = lws_write_ws_flags(link->json ? LWS_WRITE_TEXT : LWS_WRITE_BINARY, outbox->offset == 0, size == left);
    bool written = sc_socket_write(link, buffer->data + outbox->offset, size, how);
    sc_outbox_advance(outbox, size);
    link->unwritten = size;
    link->net->counts.messages_sent += size == left;
    return written;
}

static void await_writable(sc_socket *link) {
    link->blocked = true;
    lws_callback_on_writable(link->wsi);
}

/* Writes at once, not from a WRITEABLE callback: asking for one costs two changes to the poll set for each frame. */
bool sc_websocket_write(sc_socket *link) {
    link->blocked = false;
    link->unwritten = 0;
    for (int piece = 0; piece < SC_PIECES_AT_ONCE && !sc_outbox_empty(&link->outbox); piece++) {
        if (lws_partial_buffered(link->wsi)) break;
        if (!write_piece(link)) return false;
        link->net->counts.bytes_sent += link->unwritten;
    }
    if (!lws_partial_buffered(link->wsi)) link->unwritten = 0;
    if (link->unwritten || !sc_outbox_empty(&link->outbox)) await_writable(link);
    return true;
}

static int on_writable(sc_socket *link) {
    if (link->state == SC_SOCKET_GONE) return -1;
    if (link->ping_due) {
        uint8_t ping[LWS_PRE + 1] = {0}; /* not empty: libwebsockets does not report an empty pong */
        link->ping_due = false;
        if (lws_write(link->wsi, ping + LWS_PRE, 1, LWS_WRITE_PING) < 0) return -1;
    }
    if (!sc_websocket_write(link)) return -1;
    if (!link->farewell || link->blocked) return 0;
    bool written = sc_socket_write(link, link->farewell->data, link->farewell->size, LWS_WRITE_HTTP);
    sc_buffer_release(link->farewell);
    link->farewell = NULL;
    return written ? 0 : -1;
}

/* The close frame is made here and written as plain bytes: on libuv, libwebsockets 4.1 closes the socket before it has
 * sent its own. */
void sc_websocket_close(sc_socket *link, uint16_t code, const char *reason) {
    if (link->state != SC_SOCKET_WEBSOCKET) return;
    size_t size = 0, total = strlen(reason), next;
    while ((next = sc_text_character_size(reason + size, total - size)) && size + next <= MAX_REASON_BYTES)
        size += next;
    const uint8_t head[] = {0x88, (uint8_t)(size + 2), (uint8_t)(code >> 8), (uint8_t)code};
    link->farewell = sc_buffer_from(head, sizeof head);
    sc_buffer_append(link->farewell, reason, size);
    link->state = SC_SOCKET_CLOSING;
    link->ping_due = false;
    sc_socket_allow(link, CLOSING_SECONDS);
    await_writable(link);
}

/* ---- Reading. */

static void on_received(sc_socket *link, sc_bytes part) {
    if (link->state != SC_SOCKET_WEBSOCKET) return;
    sc_net *net = link->net;
    net->counts.bytes_received += part.size;
    size_t known = (link->received ? link->received->size : 0) + part.size;
    size_t announced = lws_remaining_packet_payload(link->wsi);
    if (announced > SC_MAX_CLIENT_MESSAGE_BYTES || known + announced > SC_MAX_CLIENT_MESSAGE_BYTES) {
        sc_net_refuse(net, SC_NET_REFUSED_MESSAGE_SIZE, "closed a client whose message is over %d bytes",
                      SC_MAX_CLIENT_MESSAGE_BYTES);
        sc_websocket_close(link, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, "the message is too large");
        return;
    }
    bool whole = lws_is_final_fragment(link->wsi) && !announced;
    if (link->received || !whole) {
        if (!link->received) link->received = sc_buffer_create(part.size + announced);
        sc_buffer_append(link->received, part.data, part.size);
        part = sc_buffer_bytes(link->received);
    }
    if (!whole) return;
    int64_t now_us = sc_clock_monotonic_us();
    link->deadline_us = now_us + SILENT_SECONDS * INT64_C(1000000);
    net->counts.messages_received++;
    tell(link, (sc_connection_event){SC_CONNECTION_MESSAGE, link->id, now_us, .message = part});
    sc_buffer_release(link->received);
    link->received = NULL;
}

void sc_websocket_check(sc_socket *link, int64_t now_us) {
    int64_t silent_seconds = SILENT_SECONDS - (link->deadline_us - now_us) / 1000000;
    if (link->state != SC_SOCKET_WEBSOCKET || silent_seconds < PING_AFTER_SECONDS) return;
    if (silent_seconds % PING_AFTER_SECONDS != 0) return;
    link->ping_due = true;
    lws_callback_on_writable(link->wsi);
}

/* ---- Opening and closing. */

static sc_connection_id take_slot(sc_net *net, sc_socket *link) {
    if (!net->first_free_slot) {
        SC_PUSH(net->slots, (sc_socket_slot){0});
        net->first_free_slot = (uint32_t)net->slots.count;
    }
    uint32_t index = net->first_free_slot - 1;
    sc_socket_slot *slot = &net->slots.items[index];
    net->first_free_slot = slot->next_free;
    slot->link = link;
    return (uint64_t)++slot->generation << 32 | index;
}

static void on_established(sc_socket *link) {
    link->state = SC_SOCKET_WEBSOCKET;
    link->json = strcmp(lws_get_protocol(link->wsi)->name, SC_SUBPROTOCOL_JSON) == 0;
    link->id = take_slot(link->net, link);
    link->net->counts.websockets++;
    sc_socket_allow(link, SILENT_SECONDS);
    char peer[64] = "";
    lws_get_peer_simple(link->wsi, peer, sizeof peer);
    const char *mapped = "::ffff:";
    tell(link, (sc_connection_event){SC_CONNECTION_OPENED, link->id, sc_clock_monotonic_us(), link->json,
                                     .peer = peer + (strncmp(peer, mapped, strlen(mapped)) ? 0 : strlen(mapped))});
}

void sc_websocket_finish(sc_socket *link) {
    sc_connection_id id = link->id;
    if (!id) return; /* a refused handshake is CLOSED too */
    sc_net *net = link->net;
    sc_socket_slot *slot = &net->slots.items[(uint32_t)id];
    *slot = (sc_socket_slot){NULL, slot->generation, net->first_free_slot};
    net->first_free_slot = (uint32_t)id + 1;
    net->counts.websockets--;
    link->id = 0;
    link->state = SC_SOCKET_GONE;
    sc_buffer_release(link->received);
    sc_buffer_release(link->farewell);
    link->received = link->farewell = NULL;
    tell(link, (sc_connection_event){SC_CONNECTION_CLOSED, id, .time_us = sc_clock_monotonic_us()});
}

int sc_websocket_callback(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size) {
    (void)user;
    sc_socket *link = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!link) return 0;
    switch (reason) {
    case LWS_CALLBACK_ESTABLISHED: on_established(link); break;
    case LWS_CALLBACK_RECEIVE: on_received(link, (sc_bytes){in, size}); break;
    case LWS_CALLBACK_SERVER_WRITEABLE: return on_writable(link);
    case LWS_CALLBACK_CLOSED: sc_websocket_finish(link); break;
    case LWS_CALLBACK_RECEIVE_PONG:
        if (link->state == SC_SOCKET_WEBSOCKET) sc_socket_allow(link, SILENT_SECONDS);
        break;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        if (link->state != SC_SOCKET_WEBSOCKET) return -1; /* it answers ours */
        /* libwebsockets answers it, and no frame may follow that. */
        link->state = SC_SOCKET_CLOSING;
        link->ping_due = false;
        sc_outbox_finish(&link->outbox);
        sc_socket_allow(link, CLOSING_SECONDS);
        break;
    default: break;
    }
    return 0;
}
