#include "server/gateway/private.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

#include "server/gateway/tls.h"
#include "shared/clock.h"

enum {
    ACCEPTS_AT_ONCE = 32,
    READ_BYTES = 512, /* a buffer that every WebSocket keeps; longer messages come in parts */
    MAX_HEADER_BYTES = 16 * 1024,
    WRITE_BYTES = SC_PIECE_BYTES + 1024,
    FAREWELL_US = 250000,
};

static const struct lws_protocols protocols[] = {
    {.name = "http", .callback = sc_http_callback, .tx_packet_size = WRITE_BYTES},
    {SC_SUBPROTOCOL, sc_websocket_callback, .rx_buffer_size = READ_BYTES, .tx_packet_size = WRITE_BYTES},
    {SC_SUBPROTOCOL_JSON, sc_websocket_callback, .rx_buffer_size = READ_BYTES, .tx_packet_size = WRITE_BYTES},
    {0},
};

/* Turns off libwebsockets' pings: websocket.c has its own. */
static const lws_retry_bo_t no_idle_checks = {0};

/* ---- Accepting. */

static void adopt(sc_gateway *gateway, int descriptor) {
    struct lws *wsi = lws_adopt_socket_vhost(gateway->vhost, descriptor);
    if (!wsi) return; /* it has closed the socket */
    sc_link *link = SC_NEW(sc_link);
    *link = (sc_link){.gateway = gateway, .wsi = wsi};
    sc_link_allow(link, SC_HANDSHAKE_SECONDS);
    lws_set_opaque_user_data(wsi, link);
    DL_APPEND(gateway->links, link);
    gateway->counts.sockets++;
}

static void refuse_for_room(sc_gateway *gateway) {
    sc_gateway_refuse(gateway, SC_GATEWAY_REFUSED_DESCRIPTORS,
                      "refusing connections: %zu are open, and the limit on open files allows no more",
                      (size_t)gateway->counts.sockets);
}

static void on_callers(void *context) {
    sc_gateway *gateway = context;
    for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
        int descriptor = sc_listener_accept(&gateway->listener);
        if (descriptor < 0) {
            if (errno != EMFILE && errno != ENFILE && errno != ENOBUFS && errno != ENOMEM) return;
            /* The caller stays queued and the listener readable, so rest until the next second. */
            refuse_for_room(gateway);
            sc_watch_cancel(gateway->accepting);
            gateway->accepting = NULL;
            return;
        }
        if (gateway->counts.sockets + gateway->guards < gateway->max_sockets) {
            adopt(gateway, descriptor);
        } else {
            refuse_for_room(gateway);
            close(descriptor);
        }
    }
}

static void start_accepting(sc_gateway *gateway) {
    if (!gateway->accepting && gateway->listener.descriptor >= 0)
        gateway->accepting = sc_loop_watch(gateway->loop, gateway->listener.descriptor, on_callers, gateway);
}

static void check_link(sc_link *link, int64_t now_us) {
    if (link->state == SC_LINK_GONE) sc_link_drop(link);
    if (link->state == SC_LINK_GONE || !link->deadline_us) return;
    if (now_us < link->deadline_us) {
        sc_websocket_check(link, now_us);
        return;
    }
    uint64_t *refusals = link->gateway->counts.refusals;
    if (link->state == SC_LINK_HANDSHAKE) refusals[SC_GATEWAY_REFUSED_HANDSHAKE]++;
    if (link->request && link->outbox.bytes) refusals[SC_GATEWAY_REFUSED_SLOW_READER]++;
    sc_link_drop(link);
}

static void each_second(void *context) {
    sc_gateway *gateway = context;
    int64_t now_us = sc_clock_monotonic_us();
    sc_link *link;
    DL_FOREACH(gateway->links, link) check_link(link, now_us);
    start_accepting(gateway);
}

/* ---- Starting and stopping. */

static bool start_libwebsockets(sc_gateway *gateway, const sc_gateway_desc *desc, sc_error *err) {
    lws_set_log_level(0, NULL);
    void *loops[] = {sc_loop_native(gateway->loop)};
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .gid = (gid_t)-1,
        .uid = (uid_t)-1,
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_VALIDATE_UTF8 |
                   (gateway->tls_cert ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .foreign_loops = loops,
        .pcontext = &gateway->context,
        .ssl_cert_filepath = desc->tls_cert,
        .ssl_private_key_filepath = desc->tls_key,
        .alpn = "http/1.1",
        .max_http_header_data = MAX_HEADER_BYTES,
        .pt_serv_buf_size = MAX_HEADER_BYTES,
        .timeout_secs = SC_KEEP_ALIVE_SECONDS,
        .timeout_secs_ah_idle = SC_KEEP_ALIVE_SECONDS,
        .keepalive_timeout = SC_KEEP_ALIVE_SECONDS,
        .retry_and_idle_policy = &no_idle_checks,
    };
    gateway->context = lws_create_context(&info);
    if (!gateway->context)
        return sc_fail(err, "cannot start libwebsockets on libuv; is its plug-in (libwebsockets-evlib-uv) installed?");
    gateway->vhost = lws_create_vhost(gateway->context, &info);
    return gateway->vhost || sc_fail(err, "cannot start libwebsockets");
}

static void name_urls(sc_gateway *gateway, const char *public_url) {
    const char *scheme = gateway->tls_cert ? "https" : "http";
    const sc_listener *listener = &gateway->listener;
    gateway->url = sc_format("%s://%s:%d/", scheme, listener->host, listener->port);
    gateway->join_url = public_url ? sc_format("%s%s", public_url, public_url[strlen(public_url) - 1] == '/' ? "" : "/")
                                   : sc_format("%s://%s:%d/", scheme, listener->outer_host, listener->port);
}

static bool start(sc_gateway *gateway, const sc_gateway_desc *desc, sc_error *err) {
    signal(SIGPIPE, SIG_IGN);
    if ((desc->tls_cert || desc->tls_key) && !sc_tls_check(desc->tls_cert, desc->tls_key, err)) return false;
    gateway->tls_cert = sc_copy_text(desc->tls_cert);
    gateway->tls_key = sc_copy_text(desc->tls_key);
    if (!sc_listener_open(&gateway->listener, desc->listen ? desc->listen : "127.0.0.1", desc->port, err)) return false;
    if (!sc_origins_init(&gateway->origins, desc, gateway->listener.loopback, err)) return false;
    name_urls(gateway, desc->public_url);
    gateway->max_sockets = sc_listener_make_room(desc->max_clients);
    gateway->loop = sc_loop_create(each_second, gateway, err);
    if (!gateway->loop || !start_libwebsockets(gateway, desc, err)) return false;
    start_accepting(gateway);
    return true;
}

sc_gateway *sc_gateway_create(const sc_gateway_desc *desc, sc_error *err) {
    sc_gateway *gateway = SC_NEW(sc_gateway);
    gateway->listener.descriptor = -1;
    if (start(gateway, desc, err)) return gateway;
    sc_gateway_destroy(gateway);
    return NULL;
}

static bool has_more_to_say(const sc_gateway *gateway) {
    const sc_link *link;
    DL_FOREACH(gateway->links, link) {
        if (link->state == SC_LINK_CLOSING || link->outbox.bytes) return true;
    }
    return false;
}

static void say_farewell(sc_gateway *gateway) {
    sc_port port = sc_gateway_port(gateway);
    sc_link *link;
    DL_FOREACH(gateway->links, link) {
        port.close(gateway, link->id, LWS_CLOSE_STATUS_GOINGAWAY, "the server is stopping");
    }
    int64_t deadline_us = sc_clock_monotonic_us() + FAREWELL_US;
    for (int64_t now_us; has_more_to_say(gateway) && (now_us = sc_clock_monotonic_us()) < deadline_us;)
        sc_loop_run(gateway->loop, now_us + 2000);
}

void sc_gateway_destroy(sc_gateway *gateway) {
    if (!gateway) return;
    gateway->on_connection = NULL;
    gateway->on_request = NULL;
    sc_watch_cancel(gateway->accepting);
    if (gateway->listener.descriptor >= 0) close(gateway->listener.descriptor);
    gateway->listener.descriptor = -1;
    if (gateway->context) {
        /* A body that is still arriving would call a handler. */
        sc_link *link;
        DL_FOREACH(gateway->links, link) {
            if (link->request && !link->outbox.bytes) sc_link_drop(link);
        }
        say_farewell(gateway);
        /* On a loop that is not its own it needs two calls, with its handles closing in between. */
        lws_context_destroy(gateway->context);
        sc_loop_drain(gateway->loop);
        if (gateway->context) lws_context_destroy(gateway->context);
    }
    while (gateway->links) sc_link_destroy(gateway->links);
    sc_loop_destroy(gateway->loop);
    sc_origins_finish(&gateway->origins);
    sc_buffer_release(gateway->joined);
    free(gateway->slots.items);
    free(gateway->turns.items);
    free(gateway->tls_cert);
    free(gateway->tls_key);
    free(gateway->url);
    free(gateway->join_url);
    free(gateway);
}

void sc_gateway_renew_certificate(sc_gateway *gateway) {
    if (!gateway->tls_cert) return;
    sc_error err;
    if (!sc_tls_check(gateway->tls_cert, gateway->tls_key, &err)) {
        sc_log_error("%s; the certificate in use stays", err.message);
        return;
    }
    lws_tls_cert_updated(gateway->context, gateway->tls_cert, gateway->tls_key, NULL, 0, NULL, 0);
    sc_log_info("read the certificate %s again", gateway->tls_cert);
}

const char *sc_gateway_url(const sc_gateway *gateway) { return gateway->url; }
const char *sc_gateway_join_url(const sc_gateway *gateway) { return gateway->join_url; }
const sc_gateway_counts *sc_gateway_count(const sc_gateway *gateway) { return &gateway->counts; }

void sc_gateway_on_connection(sc_gateway *gateway, void (*handler)(void *context, const sc_connection_event *event),
                              void *context) {
    gateway->on_connection = handler;
    gateway->connection_context = context;
}

void sc_gateway_on_request(sc_gateway *gateway, void (*handler)(void *context, sc_request *request), void *context) {
    gateway->on_request = handler;
    gateway->request_context = context;
}

void sc_gateway_wake(sc_gateway *gateway) { sc_loop_wake(gateway->loop); }

sc_watch *sc_gateway_watch(sc_gateway *gateway, int descriptor, void (*ready)(void *context), void *context) {
    return sc_loop_watch(gateway->loop, descriptor, ready, context);
}
