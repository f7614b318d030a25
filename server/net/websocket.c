/* One WebSocket connection: its events, its writing and its closing. wslay reads frames, but they are written here,
 * because wslay would copy and queue every shared message again for each connection. */
#include "server/net/private.h"

#include <assert.h>
#include <string.h>
#include <wslay/wslay.h>

#include "shared/clock.h"
#include "shared/text.h"

enum {
    /* A silent WebSocket is pinged every PING_AFTER_SECONDS, and dropped after SILENT_SECONDS. */
    PING_AFTER_SECONDS = 15,
    SILENT_SECONDS = 75,
    FINAL_FRAME = 0x80,
    MAX_SHORT_PAYLOAD_BYTES = 125,
};

_Static_assert(SC_PIECE_BYTES <= UINT16_MAX, "a frame's length must fit a header of SC_FRAME_HEADER_BYTES");

static void emit(sc_socket *socket, sc_connection_event event) {
    if (socket->net->on_connection) socket->net->on_connection(socket->net->connection_context, &event);
}

/* ---- Writing. */

static uint8_t *payload_of(sc_net *net) { return net->output + SC_FRAME_HEADER_BYTES; }

/* Writes a frame whose payload is at payload_of(net). */
static void write_frame(sc_socket *socket, uint8_t first_byte, size_t size) {
    bool is_short = size <= MAX_SHORT_PAYLOAD_BYTES;
    uint8_t *payload = payload_of(socket->net), *frame = payload - (is_short ? 2 : 4);
    frame[0] = first_byte;
    frame[1] = is_short ? (uint8_t)size : MAX_SHORT_PAYLOAD_BYTES + 1;
    if (!is_short) {
        frame[2] = (uint8_t)(size >> 8);
        frame[3] = (uint8_t)size;
    }
    sc_socket_write(socket, frame, (size_t)(payload - frame) + size);
}

/* Writes one frame from the outbox. A large buffer is one message in several frames. On a binary connection, small
 * buffers that wait together share one message, and so one system call. */
static void write_piece(sc_socket *socket) {
    sc_outbox *outbox = &socket->outbox;
    uint8_t opcode = outbox->offset ? WSLAY_CONTINUATION_FRAME : socket->json ? WSLAY_TEXT_FRAME : WSLAY_BINARY_FRAME;
    size_t size = 0;
    do {
        const sc_buffer *buffer = sc_outbox_first(outbox);
        size_t part = SC_MIN(buffer->size - outbox->offset, (size_t)SC_PIECE_BYTES);
        memcpy(payload_of(socket->net) + size, buffer->data + outbox->offset, part);
        size += part;
        sc_outbox_advance(outbox, part);
    } while (opcode == WSLAY_BINARY_FRAME && !sc_outbox_empty(outbox) &&
             size + sc_outbox_first(outbox)->size <= SC_PIECE_BYTES);
    bool final = outbox->offset == 0;
    socket->net->counts.messages_sent += final;
    socket->net->counts.bytes_sent += size;
    write_frame(socket, opcode | (final ? FINAL_FRAME : 0), size);
}

static bool can_write(const sc_socket *socket) {
    return socket->state <= SC_SOCKET_CLOSING && !socket->awaits_writable;
}

void sc_websocket_write(sc_socket *socket) {
    for (int piece = 0; piece < SC_PIECES_AT_ONCE && can_write(socket) && !sc_outbox_empty(&socket->outbox); piece++)
        write_piece(socket);
    if (can_write(socket) && !sc_outbox_empty(&socket->outbox)) sc_socket_await_writable(socket);
    socket->backlogged = socket->awaits_writable;
    if (!can_write(socket) || !socket->close_frame) return;
    memcpy(payload_of(socket->net), socket->close_frame->data, socket->close_frame->size);
    write_frame(socket, FINAL_FRAME | WSLAY_CONNECTION_CLOSE, socket->close_frame->size);
    sc_socket_linger(socket);
}

void sc_websocket_close(sc_socket *socket, uint16_t code, const char *reason) {
    if (socket->state != SC_SOCKET_WEBSOCKET) return;
    /* A long reason is cut between characters. */
    size_t size = 0, total = strlen(reason), next;
    while ((next = sc_text_character_size(reason + size, total - size)) &&
           sizeof code + size + next <= MAX_SHORT_PAYLOAD_BYTES)
        size += next;
    socket->close_frame = sc_buffer_from((uint8_t[]){(uint8_t)(code >> 8), (uint8_t)code}, sizeof code);
    sc_buffer_append(socket->close_frame, reason, size);
    socket->state = SC_SOCKET_CLOSING;
    sc_socket_set_timeout(socket, SC_CLOSING_SECONDS);
    sc_socket_set_evictable(socket, true);
}

/* ---- Liveness. */

void sc_websocket_heard(sc_socket *socket, int64_t now_us) {
    socket->deadline_us = now_us + SILENT_SECONDS * INT64_C(1000000);
}

void sc_websocket_check(sc_socket *socket, int64_t now_us) {
    int64_t silent_seconds = SILENT_SECONDS - (socket->deadline_us - now_us) / 1000000;
    if (socket->state != SC_SOCKET_WEBSOCKET || silent_seconds < PING_AFTER_SECONDS) return;
    if (silent_seconds % PING_AFTER_SECONDS == 0) write_frame(socket, FINAL_FRAME | WSLAY_PING, 0);
}

/* ---- Events. */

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

void sc_websocket_open(sc_socket *socket, bool json) {
    int64_t now_us = sc_clock_monotonic_us();
    socket->state = SC_SOCKET_WEBSOCKET;
    socket->json = json;
    socket->id = take_slot(socket->net, socket);
    socket->net->counts.websockets++;
    sc_websocket_heard(socket, now_us);
    emit(socket, (sc_connection_event){SC_CONNECTION_OPENED, socket->id, now_us, json, .peer = socket->peer});
}

void sc_websocket_deliver(sc_socket *socket, sc_bytes message) {
    int64_t now_us = sc_clock_monotonic_us();
    sc_websocket_heard(socket, now_us);
    socket->net->counts.messages_received++;
    socket->net->counts.bytes_received += message.size;
    emit(socket, (sc_connection_event){SC_CONNECTION_MESSAGE, socket->id, now_us, .message = message});
}

void sc_websocket_finish(sc_socket *socket) {
    sc_connection_id id = socket->id;
    if (!id) return;
    sc_net *net = socket->net;
    sc_socket_slot *slot = &net->slots.items[(uint32_t)id];
    assert(slot->socket == socket);
    *slot = (sc_socket_slot){NULL, slot->generation, net->first_free_slot};
    net->first_free_slot = (uint32_t)id + 1;
    net->counts.websockets--;
    socket->id = 0;
    emit(socket, (sc_connection_event){SC_CONNECTION_CLOSED, id, .time_us = sc_clock_monotonic_us()});
}
