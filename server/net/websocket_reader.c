/* Reads WebSocket frames with wslay, which checks them, joins fragments, and answers pings and close frames.
 *
 * A wslay context takes over 8 KB, and a client's message nearly always arrives in one read. So all sockets share one
 * reader, and a socket keeps it only if a read ends in the middle of a message. */
#include "server/net/private.h"

#include <string.h>
#include <wslay/wslay.h>

#include "shared/clock.h"
#include "shared/limits.h"

_Static_assert(SC_MAX_CLIENT_MESSAGE_BYTES <= UINT16_MAX, "on_frame_start knows two sizes of header");

struct sc_websocket_reader {
    wslay_event_context_ptr wslay;
    sc_socket *socket;
    sc_bytes input;      /* This input has not been given to wslay yet. */
    size_t pending;      /* wslay has been given this many bytes since the end of the last whole frame. */
    size_t frame_size;   /* This is the size of the current frame, with its header. */
    bool within_message; /* The last data frame was not the final one of its message. */
};

static ssize_t give_input(wslay_event_context_ptr wslay, uint8_t *to, size_t size, int flags, void *context) {
    (void)flags;
    sc_websocket_reader *reader = context;
    size = SC_MIN(size, reader->input.size);
    if (!size) {
        wslay_event_set_error(wslay, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(to, reader->input.data, size);
    reader->input = (sc_bytes){reader->input.data + size, reader->input.size - size};
    reader->pending += size;
    return (ssize_t)size;
}

static ssize_t take_output(wslay_event_context_ptr wslay, const uint8_t *bytes, size_t size, int flags, void *context) {
    (void)wslay, (void)flags;
    sc_socket *socket = ((sc_websocket_reader *)context)->socket;
    if (socket->state == SC_SOCKET_WEBSOCKET && size) sc_socket_write(socket, bytes, size);
    return (ssize_t)size;
}

static void on_frame_start(wslay_event_context_ptr wslay, const struct wslay_event_on_frame_recv_start_arg *frame,
                           void *context) {
    (void)wslay;
    sc_websocket_reader *reader = context;
    /* wslay has checked that the frame is masked, and that its length has the shortest form. */
    reader->frame_size = (size_t)frame->payload_length + (frame->payload_length <= 125 ? 6 : 8);
    if (!wslay_is_ctrl_frame(frame->opcode)) reader->within_message = !frame->fin;
}

static void on_frame_end(wslay_event_context_ptr wslay, void *context) {
    (void)wslay;
    sc_websocket_reader *reader = context;
    reader->pending -= reader->frame_size;
}

static void on_message(wslay_event_context_ptr wslay, const struct wslay_event_on_msg_recv_arg *message,
                       void *context) {
    (void)wslay;
    sc_socket *socket = ((sc_websocket_reader *)context)->socket;
    if (socket->state != SC_SOCKET_WEBSOCKET) return;
    if (wslay_is_ctrl_frame(message->opcode))
        sc_websocket_heard(socket, sc_clock_monotonic_us());
    else
        sc_websocket_deliver(socket, (sc_bytes){message->msg ? message->msg : (uint8_t[]){0}, message->msg_length});
}

static sc_websocket_reader *create_reader(void) {
    static const struct wslay_event_callbacks callbacks = {.recv_callback = give_input,
                                                           .send_callback = take_output,
                                                           .on_frame_recv_start_callback = on_frame_start,
                                                           .on_frame_recv_end_callback = on_frame_end,
                                                           .on_msg_recv_callback = on_message};
    sc_websocket_reader *reader = SC_NEW(sc_websocket_reader);
    if (wslay_event_context_server_init(&reader->wslay, &callbacks, reader) != 0) {
        free(reader);
        return NULL;
    }
    wslay_event_config_set_max_recv_msg_length(reader->wslay, SC_MAX_CLIENT_MESSAGE_BYTES);
    return reader;
}

void sc_websocket_reader_destroy(sc_websocket_reader *reader) {
    if (!reader) return;
    wslay_event_context_free(reader->wslay);
    free(reader);
}

void sc_websocket_read(sc_socket *socket, sc_bytes input) {
    sc_net *net = socket->net;
    if (!socket->reader) {
        socket->reader = net->spare_reader ? net->spare_reader : create_reader();
        net->spare_reader = NULL;
    }
    sc_websocket_reader *reader = socket->reader;
    if (!reader) {
        sc_socket_drop(socket);
        return;
    }
    reader->socket = socket;
    reader->input = input;
    wslay_event_recv(reader->wslay);
    wslay_event_send(reader->wslay);
    if (!wslay_event_want_read(reader->wslay)) { /* The peer has closed, or has broken the protocol. */
        if (wslay_event_get_status_code_sent(reader->wslay) == WSLAY_CODE_MESSAGE_TOO_BIG &&
            !wslay_event_get_close_received(reader->wslay))
            sc_net_refuse(net, SC_NET_REFUSED_MESSAGE_SIZE, "closed a client whose message is over %d bytes",
                          SC_MAX_CLIENT_MESSAGE_BYTES);
        if (socket->state == SC_SOCKET_WEBSOCKET) sc_socket_linger(socket);
    } else if (!reader->pending && !reader->within_message) {
        sc_websocket_reader_destroy(net->spare_reader);
        net->spare_reader = reader;
        socket->reader = NULL;
    }
}
