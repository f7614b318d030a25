#include "server/net/http.h"

#include <string.h>
#include <unistd.h>
#include <utlist.h>

#include "server/net/tls.h"
#include "shared/clock.h"
#include "shared/signals.h"

enum {
    SHUTDOWN_US = 250000,
    CLOSE_GOING_AWAY = 1001,
    /* Clients can never hold this many of the descriptors, so that screens, the console and /healthz get in. */
    RESERVED_DESCRIPTORS = 256,
};

static char *make_url(const sc_net *net, const char *host) {
    return sc_format("%s://%s:%d/", net->tls ? "https" : "http", host, net->listener.port);
}

static void follow_lan_address(sc_net *net) {
    if (net->has_public_url || !sc_listener_update_lan_host(&net->listener)) return;
    free(net->join_url);
    net->join_url = make_url(net, net->listener.lan_host);
    sc_log_info("this machine's address has changed, so visitors now join at %s", net->join_url);
}

static void each_second(void *context) {
    sc_accept_check_deadlines(context);
    sc_accept_start(context);
    follow_lan_address(context);
}

static void name_urls(sc_net *net, const char *public_url) {
    const sc_listener *listener = &net->listener;
    net->url = make_url(net, listener->host);
    net->has_public_url = public_url != NULL;
    net->join_url = public_url ? sc_format("%s%s", public_url, public_url[strlen(public_url) - 1] == '/' ? "" : "/")
                               : make_url(net, listener->lan_host);
    if (!public_url && listener->on_all_addresses && strcmp(listener->lan_host, listener->host) == 0)
        sc_log_warning("this machine has no network address yet, so no other device can join; the join URL is %s "
                       "until it has one",
                       net->join_url);
}

static bool start(sc_net *net, const sc_net_desc *desc, sc_error *err) {
    if ((desc->tls_cert || desc->tls_key) && !(net->tls = sc_tls_load(desc->tls_cert, desc->tls_key, err)))
        return false;
    sc_signal_ignore(SIGPIPE);
    net->tls_cert = sc_copy_text(desc->tls_cert);
    net->tls_key = sc_copy_text(desc->tls_key);
    if (!sc_listener_open(&net->listener, desc->listen ? desc->listen : "127.0.0.1", desc->port, desc->share_port, err))
        return false;
    if (!sc_origins_init(&net->origins, desc, net->listener.loopback, err)) return false;
    name_urls(net, desc->public_url);
    net->max_descriptors = sc_listener_set_descriptor_limit(desc->max_clients);
    net->checked_us = sc_clock_monotonic_us();
    if (!(net->loop = sc_loop_create(each_second, net, err))) return false;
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
        if (socket->id || socket->outbox.bytes || socket->unsent) return true;
    }
    return false;
}

static void close_sockets(sc_net *net) {
    sc_port port = sc_net_port(net);
    sc_socket *socket, *next;
    DL_FOREACH_SAFE(net->sockets, socket, next) {
        if (socket->id)
            port.close(net, socket->id, CLOSE_GOING_AWAY, "the server is stopping");
        else if (!socket->outbox.bytes) /* A body that is still arriving would call a handler. */
            sc_socket_drop(socket);
    }
    int64_t deadline_us = sc_clock_monotonic_us() + SHUTDOWN_US;
    for (int64_t now_us; has_unsent_output(net) && (now_us = sc_clock_monotonic_us()) < deadline_us;)
        sc_net_serve(net, now_us + 2000);
    while (net->sockets) sc_socket_drop(net->sockets);
    sc_accept_free_closed(net);
}

void sc_net_destroy(sc_net *net) {
    if (!net) return;
    net->on_connection = NULL;
    net->on_request = NULL;
    net->on_idle = NULL;
    sc_watch_cancel(net->accepting);
    if (net->listener.descriptor >= 0) close(net->listener.descriptor);
    net->listener.descriptor = -1;
    close_sockets(net);
    sc_loop_destroy(net->loop);
    sc_origins_finish(&net->origins);
    sc_eviction_finish(&net->evictable);
    sc_websocket_reader_destroy(net->spare_reader);
    SSL_CTX_free(net->tls);
    free(net->slots.items);
    free(net->screen_queue.ids.items);
    free(net->crowd_queue.ids.items);
    free(net->tls_cert);
    free(net->tls_key);
    free(net->url);
    free(net->join_url);
    free(net);
}

void sc_net_renew_certificate(sc_net *net) {
    if (!net->tls) return;
    sc_error err;
    SSL_CTX *renewed = sc_tls_load(net->tls_cert, net->tls_key, &err);
    if (!renewed) {
        sc_log_error("%s; the certificate in use stays", err.message);
        return;
    }
    SSL_CTX_free(net->tls); /* Each open connection holds its own reference. */
    net->tls = renewed;
    sc_log_info("read the certificate %s again", net->tls_cert);
}

size_t sc_net_client_capacity(const sc_net *net) {
    return net->max_descriptors - SC_MIN(net->max_descriptors / 4, (size_t)RESERVED_DESCRIPTORS);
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
    if (handler) return;
    /* The old handler may be about to be destroyed, so it hears now of the bodies that it will never get. */
    sc_socket *socket, *next;
    DL_FOREACH_SAFE(net->sockets, socket, next) {
        if (socket->request && socket->request->receive) sc_socket_drop(socket);
    }
    DL_FOREACH(net->closed, socket) sc_request_detach(socket);
}

void sc_net_wake(sc_net *net) { sc_loop_wake(net->loop); }

sc_watch *sc_net_watch(sc_net *net, int descriptor, void (*ready)(void *context), void *context) {
    return sc_loop_watch(net->loop, descriptor, ready, context);
}
