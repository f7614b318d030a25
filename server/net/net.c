#include "server/net/http.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

#include "server/net/tls.h"
#include "shared/clock.h"

enum {
    READ_BYTES = 512, /* Every WebSocket keeps a buffer of this size; longer messages arrive in parts. */
    MAX_HEADER_BYTES = 16 * 1024,
    WRITE_BYTES = SC_PIECE_BYTES + 1024,
    SHUTDOWN_US = 250000,
};

static int http_callback(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size) {
    (void)user;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
    case LWS_CALLBACK_HTTP_BODY:
    case LWS_CALLBACK_HTTP_WRITEABLE:
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
    case LWS_CALLBACK_CLOSED_HTTP:
    case LWS_CALLBACK_WSI_DESTROY: break;
    case LWS_CALLBACK_RAW_ADOPT:                             /* libwebsockets reports CONNECT in this way. */
    case LWS_CALLBACK_FILTER_PROTOCOL_CONNECTION: return -1; /* The "http" protocol is not a WebSocket subprotocol. */
    default: return 0;                                       /* Some other callbacks come with a fake `wsi`. */
    }
    sc_socket *socket = lws_get_opaque_user_data(wsi);
    if (!socket) return 0;
    switch (reason) {
    case LWS_CALLBACK_HTTP: return sc_http_on_head(socket);
    case LWS_CALLBACK_HTTP_BODY: return sc_http_on_body(socket, (sc_bytes){in, size});
    case LWS_CALLBACK_HTTP_WRITEABLE: return sc_http_on_writable(socket);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE: return sc_socket_upgrade(socket, in);
    case LWS_CALLBACK_CLOSED_HTTP: sc_request_detach(socket); return 0;
    default:
        lws_set_opaque_user_data(wsi, NULL);
        sc_socket_destroy(socket);
        return 0;
    }
}

static const struct lws_protocols protocols[] = {
    {.name = "http", .callback = http_callback, .tx_packet_size = WRITE_BYTES},
    {SC_SUBPROTOCOL, sc_websocket_callback, .rx_buffer_size = READ_BYTES, .tx_packet_size = WRITE_BYTES},
    {SC_SUBPROTOCOL_JSON, sc_websocket_callback, .rx_buffer_size = READ_BYTES, .tx_packet_size = WRITE_BYTES},
    {0},
};

static void each_second(void *context) {
    sc_accept_check_deadlines(context);
    sc_accept_start(context);
}

/* ---- Starting and stopping. */

static bool start_libwebsockets(sc_net *net, const sc_net_desc *desc, sc_error *err) {
    lws_set_log_level(0, NULL);
    void *loops[] = {sc_loop_native(net->loop)};
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .gid = (gid_t)-1,
        .uid = (uid_t)-1,
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_VALIDATE_UTF8 |
                   (net->tls_cert ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .foreign_loops = loops,
        .pcontext = &net->context,
        .ssl_cert_filepath = desc->tls_cert,
        .ssl_private_key_filepath = desc->tls_key,
        .alpn = "http/1.1",
        .max_http_header_data = MAX_HEADER_BYTES,
        .pt_serv_buf_size = MAX_HEADER_BYTES,
        .timeout_secs = SC_KEEP_ALIVE_SECONDS,
        .timeout_secs_ah_idle = SC_KEEP_ALIVE_SECONDS,
        .keepalive_timeout = SC_KEEP_ALIVE_SECONDS,
        .retry_and_idle_policy = &sc_lws_no_idle_checks,
    };
    net->context = lws_create_context(&info);
    if (!net->context)
        return sc_fail(err, "cannot start libwebsockets on libuv; is its plug-in (libwebsockets-evlib-uv) installed?");
    net->vhost = lws_create_vhost(net->context, &info);
    return net->vhost || sc_fail(err, "cannot start libwebsockets");
}

static void name_urls(sc_net *net, const char *public_url) {
    const char *scheme = net->tls_cert ? "https" : "http";
    const sc_listener *listener = &net->listener;
    net->url = sc_format("%s://%s:%d/", scheme, listener->host, listener->port);
    net->join_url = public_url ? sc_format("%s%s", public_url, public_url[strlen(public_url) - 1] == '/' ? "" : "/")
                               : sc_format("%s://%s:%d/", scheme, listener->lan_host, listener->port);
}

static bool start(sc_net *net, const sc_net_desc *desc, sc_error *err) {
    signal(SIGPIPE, SIG_IGN);
    if ((desc->tls_cert || desc->tls_key) && !sc_tls_check(desc->tls_cert, desc->tls_key, err)) return false;
    net->tls_cert = sc_copy_text(desc->tls_cert);
    net->tls_key = sc_copy_text(desc->tls_key);
    if (!sc_listener_open(&net->listener, desc->listen ? desc->listen : "127.0.0.1", desc->port, err)) return false;
    if (!sc_origins_init(&net->origins, desc, net->listener.loopback, err)) return false;
    name_urls(net, desc->public_url);
    net->max_sockets = sc_listener_set_descriptor_limit(desc->max_clients);
    net->loop = sc_loop_create(each_second, net, err);
    if (!net->loop || !start_libwebsockets(net, desc, err)) return false;
    sc_accept_start(net);
    return true;
}

sc_net *sc_net_create(const sc_net_desc *desc, sc_error *err) {
    sc_net *net = SC_NEW(sc_net);
    net->listener.descriptor = -1;
    if (start(net, desc, err)) return net;
    sc_net_destroy(net);
    return NULL;
}

static bool has_unsent_output(const sc_net *net) {
    const sc_socket *socket;
    DL_FOREACH(net->sockets, socket) {
        if (socket->state == SC_SOCKET_CLOSING || socket->outbox.bytes) return true;
    }
    return false;
}

static void close_websockets(sc_net *net) {
    sc_port port = sc_net_port(net);
    sc_socket *socket;
    DL_FOREACH(net->sockets, socket) {
        port.close(net, socket->id, LWS_CLOSE_STATUS_GOINGAWAY, "the server is stopping");
    }
    int64_t deadline_us = sc_clock_monotonic_us() + SHUTDOWN_US;
    for (int64_t now_us; has_unsent_output(net) && (now_us = sc_clock_monotonic_us()) < deadline_us;)
        sc_loop_run(net->loop, now_us + 2000);
}

void sc_net_destroy(sc_net *net) {
    if (!net) return;
    net->on_connection = NULL;
    net->on_request = NULL;
    sc_watch_cancel(net->accepting);
    if (net->listener.descriptor >= 0) close(net->listener.descriptor);
    net->listener.descriptor = -1;
    if (net->context) {
        /* A body that is still arriving would call a handler. */
        sc_socket *socket;
        DL_FOREACH(net->sockets, socket) {
            if (socket->request && !socket->outbox.bytes) sc_socket_drop(socket);
        }
        close_websockets(net);
        sc_lws_destroy_context(&net->context, net->loop);
    }
    while (net->sockets) sc_socket_destroy(net->sockets);
    sc_loop_destroy(net->loop);
    sc_origins_finish(&net->origins);
    sc_buffer_release(net->joined);
    free(net->slots.items);
    free(net->write_queue.items);
    free(net->tls_cert);
    free(net->tls_key);
    free(net->url);
    free(net->join_url);
    free(net);
}

void sc_net_renew_certificate(sc_net *net) {
    if (!net->tls_cert) return;
    sc_error err;
    if (!sc_tls_check(net->tls_cert, net->tls_key, &err)) {
        sc_log_error("%s; the certificate in use stays", err.message);
        return;
    }
    lws_tls_cert_updated(net->context, net->tls_cert, net->tls_key, NULL, 0, NULL, 0);
    sc_log_info("read the certificate %s again", net->tls_cert);
}

const char *sc_net_url(const sc_net *net) { return net->url; }
const char *sc_net_join_url(const sc_net *net) { return net->join_url; }
const sc_net_counts *sc_net_count(const sc_net *net) { return &net->counts; }

void sc_net_on_connection(sc_net *net, void (*handler)(void *context, const sc_connection_event *event),
                          void *context) {
    net->on_connection = handler;
    net->connection_context = context;
}

void sc_net_on_request(sc_net *net, void (*handler)(void *context, sc_request *request), void *context) {
    net->on_request = handler;
    net->request_context = context;
}

void sc_net_wake(sc_net *net) { sc_loop_wake(net->loop); }

sc_watch *sc_net_watch(sc_net *net, int descriptor, void (*ready)(void *context), void *context) {
    return sc_loop_watch(net->loop, descriptor, ready, context);
}
