#include "client/core/socket.h"

#include <netdb.h>
#include <string.h>

#include "protocol/messages.h"
#include "shared/limits.h"

_Static_assert(LWS_PRE <= SC_BUFFER_HEADROOM, "a buffer's headroom must hold a WebSocket header");

void sc_client_socket_forget(sc_client_socket *socket) {
    if (socket->wsi) lws_set_opaque_user_data(socket->wsi, NULL);
    sc_buffer_release(socket->partial);
    free(socket->close_reason);
    *socket = (sc_client_socket){.hooks = socket->hooks, .context = socket->context};
}

static void report_closed(sc_client_socket *socket, const char *reason) {
    sc_error why;
    sc_error_set(&why, "%s", socket->close_reason ? socket->close_reason : reason);
    sc_client_socket_forget(socket);
    socket->hooks->closed(socket->context, why.message);
}

static void set_close_reason(sc_client_socket *socket, const char *text, size_t size) {
    if (!socket->close_reason && size) socket->close_reason = sc_copy(text, size);
}

static bool receive(sc_client_socket *socket, sc_bytes part) {
    bool last = lws_is_final_fragment(socket->wsi);
    if (last && !socket->partial) {
        socket->hooks->received(socket->context, part);
        return true;
    }
    if (!socket->partial) socket->partial = sc_buffer_create(2 * part.size);
    if (socket->partial->size + part.size > SC_MAX_SERVER_MESSAGE_BYTES) {
        static const char reason[] = "the server sent a message past the size limit";
        set_close_reason(socket, reason, sizeof reason - 1);
        return false;
    }
    sc_buffer_append(socket->partial, part.data, part.size);
    sc_buffer *whole = last ? socket->partial : NULL;
    if (last) socket->partial = NULL;
    socket->hooks->received(socket->context, whole ? sc_buffer_bytes(whole) : (sc_bytes){0});
    sc_buffer_release(whole);
    return true;
}

static int on_event(struct lws *wsi, enum lws_callback_reasons event, void *user, void *in, size_t size) {
    (void)user;
    sc_client_socket *socket = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!socket) return event == LWS_CALLBACK_CLIENT_ESTABLISHED || event == LWS_CALLBACK_CLIENT_RECEIVE ? -1 : 0;
    sc_error why;
    switch (event) {
    case LWS_CALLBACK_CLIENT_RECEIVE: return receive(socket, (sc_bytes){in, size}) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        socket->open = true;
        socket->hooks->opened(socket->context);
        break;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        if (size > 2) set_close_reason(socket, (const char *)in + 2, size - 2);
        break;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        sc_network_explain(wsi, in, &why);
        socket->wsi = wsi;
        report_closed(socket, why.message);
        break;
    case LWS_CALLBACK_CLIENT_CLOSED:
    case LWS_CALLBACK_WSI_DESTROY:
        socket->wsi = wsi;
        report_closed(socket, "the connection was closed");
        break;
    default: break;
    }
    return 0;
}

const struct lws_protocols *sc_client_socket_protocols(void) {
    static const struct lws_protocols sockets[] = {
        {.name = SC_SUBPROTOCOL, .callback = on_event, .tx_packet_size = SC_MAX_CLIENT_MESSAGE_BYTES + LWS_PRE}, {0}};
    return sockets;
}

void sc_client_socket_open(sc_client_socket *socket, struct lws_context *network, const sc_url *url,
                           const char *address) {
    sc_client_socket_close(socket);
    char *path = sc_format("%sws", url->base);
    struct lws_client_connect_info target = sc_network_target(network, url, path);
    if (address) target.address = address;
    target.protocol = SC_SUBPROTOCOL;
    target.opaque_user_data = socket;
    socket->active = true;
    struct lws *wsi = lws_client_connect_via_info(&target);
    free(path);
    if (!socket->active) return; /* The connection failed at once, and that has been reported. */
    socket->wsi = wsi;
    if (!wsi) report_closed(socket, "the connection could not be started");
}

static void close_soon(struct lws *wsi) {
    lws_set_timeout(wsi, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_ASYNC);
    lws_cancel_service(lws_get_context(wsi)); /* On libuv, the library checks its timers only after an event. */
}

/* Waiting for a WRITEABLE callback would cost two more system calls; the library keeps what the socket does not take.
 * That is little, because a server that reads nothing falls silent and is hung up on. */
void sc_client_socket_send(sc_client_socket *socket, sc_bytes message) {
    if (!socket->open || !message.size) return;
    if (lws_write(socket->wsi, (uint8_t *)message.data, message.size, LWS_WRITE_BINARY) < 0) close_soon(socket->wsi);
}

char *sc_client_socket_address(const sc_client_socket *socket) {
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    char text[NI_MAXHOST];
    bool known = socket->open && socket->wsi &&
                 getpeername(lws_get_socket_fd(socket->wsi), (struct sockaddr *)&peer, &size) == 0 &&
                 getnameinfo((struct sockaddr *)&peer, size, text, sizeof text, NULL, 0, NI_NUMERICHOST) == 0;
    return known ? sc_copy_text(text) : NULL;
}

void sc_client_socket_pause(sc_client_socket *socket, bool paused) {
    if (!socket->open || socket->paused == paused) return;
    socket->paused = paused;
    int what = paused ? LWS_RXFLOW_REASON_APPLIES_DISABLE : LWS_RXFLOW_REASON_APPLIES_ENABLE;
    lws_rx_flow_control(socket->wsi, what | LWS_RXFLOW_REASON_USER_BOOL | LWS_RXFLOW_REASON_FLAG_PROCESS_NOW);
    /* The library may hold data from before the pause. */
    if (!paused) lws_cancel_service(lws_get_context(socket->wsi));
}

void sc_client_socket_close(sc_client_socket *socket) {
    struct lws *wsi = socket->wsi;
    sc_client_socket_forget(socket);
    if (wsi) close_soon(wsi);
}
