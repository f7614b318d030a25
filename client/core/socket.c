#include "client/core/socket.h"

#include <string.h>

#include "protocol/messages.h"
#include "shared/limits.h"

_Static_assert(LWS_PRE <= SC_BUFFER_HEADROOM, "a buffer's headroom must hold a WebSocket header");

static void forget(sc_socket *socket) {
    if (socket->wsi) lws_set_opaque_user_data(socket->wsi, NULL);
    sc_buffer_release(socket->partial);
    free(socket->farewell);
    *socket = (sc_socket){.hooks = socket->hooks, .context = socket->context};
}

static void report_closed(sc_socket *socket, const char *reason) {
    sc_error why;
    sc_error_set(&why, "%s", socket->farewell ? socket->farewell : reason);
    forget(socket);
    socket->hooks->closed(socket->context, why.message);
}

static void note_farewell(sc_socket *socket, const char *text, size_t size) {
    if (!socket->farewell && size) socket->farewell = sc_copy(text, size);
}

static bool receive(sc_socket *socket, sc_bytes part) {
    bool last = lws_is_final_fragment(socket->wsi);
    if (last && !socket->partial) {
        socket->hooks->received(socket->context, part);
        return true;
    }
    if (!socket->partial) socket->partial = sc_buffer_create(2 * part.size);
    if (socket->partial->size + part.size > SC_MAX_SERVER_MESSAGE_BYTES) {
        static const char reason[] = "the server sent a message past the size limit";
        note_farewell(socket, reason, sizeof reason - 1);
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
    sc_socket *socket = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!socket) return event == LWS_CALLBACK_CLIENT_ESTABLISHED || event == LWS_CALLBACK_CLIENT_RECEIVE ? -1 : 0;
    sc_error why;
    switch (event) {
    case LWS_CALLBACK_CLIENT_RECEIVE: return receive(socket, (sc_bytes){in, size}) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        socket->open = true;
        socket->hooks->opened(socket->context);
        break;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        if (size > 2) note_farewell(socket, (const char *)in + 2, size - 2);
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

bool sc_network_create(struct lws_context **network, const struct lws_protocols *protocols, const sc_url *url,
                       void **uv_loop, sc_error *err) {
    static const struct lws_protocols sockets[] = {
        {.name = SC_SUBPROTOCOL, .callback = on_event, .tx_packet_size = SC_MAX_CLIENT_MESSAGE_BYTES + LWS_PRE}, {0}};
    static const lws_retry_bo_t no_pings = {0}; /* the session judges silence */
    lws_set_log_level(0, NULL);
    *network = lws_create_context(&(struct lws_context_creation_info){
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols ? protocols : sockets,
        .options = (url->tls ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0) |
                   (uv_loop ? LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN : 0),
        .foreign_loops = uv_loop,
        .pcontext = network,
        /* Its tables are otherwise sized by the descriptor limit, which can be a billion. */
        .fd_limit_per_thread = uv_loop ? 0 : 32,
        .gid = -1,
        .uid = -1,
        .timeout_secs = 15,
        .retry_and_idle_policy = &no_pings,
        /* It would obey http_proxy but not no_proxy, and so send even loopback through the proxy. */
        .http_proxy_address = "",
        .client_ssl_ca_filepath = url->tls ? getenv("SSL_CERT_FILE") : NULL,
    });
    if (!*network)
        sc_error_set(err, "cannot start libwebsockets%s%s", uv_loop ? "; is its libuv plug-in installed?" : "",
                     url->tls && getenv("SSL_CERT_FILE") ? " (check SSL_CERT_FILE)" : "");
    return *network != NULL;
}

struct lws_client_connect_info sc_network_target(struct lws_context *network, const sc_url *url, const char *path) {
    return (struct lws_client_connect_info){.context = network,
                                            .address = url->host,
                                            .port = url->port,
                                            .ssl_connection = url->tls ? LCCSCF_USE_SSL : 0,
                                            .host = url->authority,
                                            .path = path,
                                            .alpn = "http/1.1"};
}

void sc_network_explain(struct lws *wsi, const char *account, sc_error *err) {
    static const struct {
        const char *clue, *meaning;
    } clues[] = {
        {"lookup", "the host's name was not found"},
        {"getaddrinfo", "the host's name was not found"},
        {"cert", "the server's certificate is not trusted, or is for another host; SSL_CERT_FILE names a private one"},
        {"ssl", "the TLS handshake failed: does the server use TLS, with a certificate that is trusted here?"},
        {"tls", "the TLS handshake failed: does the server use TLS, with a certificate that is trusted here?"},
        {"timed out", "the server did not answer in time"},
        {"PROTOCOL", "the server does not speak " SC_SUBPROTOCOL},
        {"read failed", "the server closed the connection without an answer: check the scheme, host and path"},
        {"conn", "nothing accepts connections there"},
        {"closed before established", "nothing accepts connections there"},
    };
    unsigned status = wsi ? lws_http_client_http_response(wsi) : 0;
    if (status && status != 101) {
        sc_error_set(err, "the server answered with HTTP status %u", status);
        return;
    }
    for (size_t i = 0; account && i < SC_COUNT(clues); i++) {
        if (!strcasestr(account, clues[i].clue)) continue;
        sc_error_set(err, "%s", clues[i].meaning);
        return;
    }
    sc_error_set(err, "%s", account && *account ? account : "the connection failed");
}

void sc_socket_open(sc_socket *socket, struct lws_context *network, const sc_url *url, const char *address) {
    sc_socket_close(socket);
    char *path = sc_format("%sws", url->base);
    struct lws_client_connect_info target = sc_network_target(network, url, path);
    if (address) target.address = address;
    target.protocol = SC_SUBPROTOCOL;
    target.opaque_user_data = socket;
    socket->active = true;
    struct lws *wsi = lws_client_connect_via_info(&target);
    free(path);
    if (!socket->active) return; /* it failed at once, and has been reported */
    socket->wsi = wsi;
    if (!wsi) report_closed(socket, "the connection could not be started");
}

static void close_soon(struct lws *wsi) {
    lws_set_timeout(wsi, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_ASYNC);
    lws_cancel_service(lws_get_context(wsi)); /* on libuv it looks at its timers only after an event */
}

/* Waiting for a WRITEABLE callback would cost two more system calls; the library keeps what the socket does not take.
 * That is little, because a server that reads nothing falls silent and is hung up on. */
void sc_socket_send(sc_socket *socket, sc_bytes message) {
    if (!socket->open || !message.size) return;
    if (lws_write(socket->wsi, (uint8_t *)message.data, message.size, LWS_WRITE_BINARY) < 0) close_soon(socket->wsi);
}

void sc_socket_pause(sc_socket *socket, bool paused) {
    if (!socket->open || socket->paused == paused) return;
    socket->paused = paused;
    int what = paused ? LWS_RXFLOW_REASON_APPLIES_DISABLE : LWS_RXFLOW_REASON_APPLIES_ENABLE;
    lws_rx_flow_control(socket->wsi, what | LWS_RXFLOW_REASON_USER_BOOL | LWS_RXFLOW_REASON_FLAG_PROCESS_NOW);
    if (!paused) lws_cancel_service(lws_get_context(socket->wsi)); /* for what it had read before the pause */
}

void sc_socket_close(sc_socket *socket) {
    struct lws *wsi = socket->wsi;
    forget(socket);
    if (wsi) close_soon(wsi);
}
