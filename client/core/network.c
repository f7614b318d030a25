#include "client/core/network.h"

#include <string.h>

#include "protocol/messages.h"

bool sc_network_create(struct lws_context **network, const struct lws_protocols *protocols, const sc_url *url,
                       void **uv_loop, sc_error *err) {
    lws_set_log_level(0, NULL);
    *network = lws_create_context(&(struct lws_context_creation_info){
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols,
        .options = (url->tls ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0) |
                   (uv_loop ? LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN : 0),
        .foreign_loops = uv_loop,
        .pcontext = network,
        /* The library's tables are otherwise sized by the descriptor limit, which can be a billion. */
        .fd_limit_per_thread = uv_loop ? 0 : 32,
        .gid = -1,
        .uid = -1,
        .timeout_secs = 15,
        /* The library obeys http_proxy but not no_proxy, and so would send even loopback through a proxy. */
        .http_proxy_address = "",
        .client_ssl_ca_filepath = url->tls ? getenv("SSL_CERT_FILE") : NULL,
    });
    if (!*network)
        sc_error_set(err, "cannot start libwebsockets%s%s", uv_loop ? "; is its libuv plug-in installed?" : "",
                     url->tls && getenv("SSL_CERT_FILE") ? " (check SSL_CERT_FILE)" : "");
    return *network != NULL;
}

struct lws_client_connect_info sc_network_target(struct lws_context *network, const sc_url *url, const char *path) {
    /* The session detects silence, so the library's own check is turned off: it keeps a timer for each connection in
     * one sorted list, which makes joining quadratic. Only a connection can turn it off, since a context takes zeros as
     * its default. */
    static const lws_retry_bo_t no_pings = {0};
    return (struct lws_client_connect_info){.context = network,
                                            .address = url->host,
                                            .port = url->port,
                                            .ssl_connection = url->tls ? LCCSCF_USE_SSL : 0,
                                            .host = url->authority,
                                            .path = path,
                                            .retry_and_idle_policy = &no_pings,
                                            .alpn = "http/1.1"};
}

void sc_network_explain(struct lws *wsi, const char *lws_error, sc_error *err) {
    static const struct {
        const char *fragment, *meaning;
    } explanations[] = {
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
    for (size_t i = 0; lws_error && i < SC_COUNT(explanations); i++) {
        if (!strcasestr(lws_error, explanations[i].fragment)) continue;
        sc_error_set(err, "%s", explanations[i].meaning);
        return;
    }
    sc_error_set(err, "%s", lws_error && *lws_error ? lws_error : "the connection failed");
}

static void on_alarm(lws_sorted_usec_list_t *timer) {
    lws_cancel_service(lws_container_of(timer, sc_alarm, timer)->network);
}

/* The library sleeps for whole milliseconds and spins through the remainder, so the wait is rounded to leave almost
 * none. */
void sc_alarm_set(sc_alarm *alarm, struct lws_context *network, int64_t wait_us) {
    alarm->network = network;
    lws_sul_schedule(network, 0, &alarm->timer, on_alarm, (SC_MAX(wait_us, 0) / 1000 + 1) * 1000 + 50);
}

void sc_alarm_cancel(sc_alarm *alarm) { lws_sul_cancel(&alarm->timer); }
