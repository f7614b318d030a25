#include "server/process/listen_settings.h"

#include <strings.h>

#include "shared/text.h"
#include "shared/uri.h"

sc_listen_settings sc_listen_settings_default(int port) {
    return (sc_listen_settings){.address = "127.0.0.1", .port = port, .max_clients = SC_DEFAULT_MAX_CLIENTS};
}

static bool is_web_url(const char *url) {
    sc_uri uri;
    if (strpbrk(url, " ?#") || !sc_text_valid(url, strlen(url)) || !sc_uri_parse(&uri, url, NULL)) return false;
    bool is_web = strcasecmp(uri.scheme, "http") == 0 || strcasecmp(uri.scheme, "https") == 0;
    sc_uri_finish(&uri);
    return is_web;
}

bool sc_listen_settings_check(const sc_listen_settings *settings, sc_error *err) {
    if (!settings->tls_cert != !settings->tls_key) return sc_fail(err, "--tls-cert and --tls-key go together");
    if (settings->public_url && !is_web_url(settings->public_url))
        return sc_fail(
            err, "--public-url takes an http:// or https:// URL with no query, such as https://example.org/wall/");
    return sc_nats_check(&settings->nats, err);
}

sc_net_desc sc_listen_settings_net(const sc_listen_settings *settings) {
    return (sc_net_desc){.listen = settings->address,
                         .port = (int)settings->port,
                         .tls_cert = settings->tls_cert,
                         .tls_key = settings->tls_key,
                         .public_url = settings->public_url,
                         .origins = settings->origins.items,
                         .origin_count = settings->origins.count,
                         .max_clients = (size_t)settings->max_clients};
}
