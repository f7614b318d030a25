#include "server/net/origin.h"

#include <ctype.h>
#include <string.h>

#include "server/net/listener.h"
#include "shared/memory.h"
#include "shared/uri.h"

static bool copy_lower(char *to, size_t capacity, const char *from) {
    size_t size = strlen(from);
    if (size >= capacity) return false;
    for (size_t i = 0; i <= size; i++) to[i] = (char)tolower((unsigned char)from[i]);
    return true;
}

/* Parses a URL, or with `is_host_header` a bare "host[:port]". */
static bool parse_origin(const char *text, bool is_host_header, sc_origin *origin) {
    sc_uri uri;
    if (!sc_uri_parse(&uri, text, NULL)) return false;
    *origin = (sc_origin){.port = uri.port};
    bool valid = is_host_header == !*uri.scheme && !uri.query && !uri.has_fragment &&
                 copy_lower(origin->scheme, sizeof origin->scheme, uri.scheme) &&
                 copy_lower(origin->host, sizeof origin->host, uri.host);
    sc_uri_finish(&uri);
    return valid;
}

static bool is_web(const sc_origin *origin) {
    return strcmp(origin->scheme, "http") == 0 || strcmp(origin->scheme, "https") == 0;
}

static int port_under(const sc_origin *origin, const char *scheme) {
    if (origin->port) return origin->port;
    return strcmp(scheme, "https") == 0 ? 443 : 80;
}

/* Compares a page's origin with another. A Host header has no scheme, and a proxy hides the real one, so the page's is
 * assumed. */
static bool same(const sc_origin *page, const sc_origin *other) {
    return (!other->scheme[0] || strcmp(page->scheme, other->scheme) == 0) && strcmp(page->host, other->host) == 0 &&
           port_under(page, page->scheme) == port_under(other, page->scheme);
}

bool sc_origins_init(sc_origins *origins, const sc_net_desc *desc, bool loopback, sc_error *err) {
    *origins = (sc_origins){.loopback = loopback, .allowed = sc_alloc(desc->origin_count + 1, sizeof(sc_origin))};
    const char *url = desc->public_url;
    if (url && !(parse_origin(url, false, &origins->public_url) && is_web(&origins->public_url) && !strchr(url, ' ')))
        return sc_fail(err, "--public-url '%s' is not a URL like https://example.org/wall/, with no query", url);
    for (size_t i = 0; i < desc->origin_count; i++) {
        const char *text = desc->origins[i];
        if (strcmp(text, "*") == 0)
            origins->any = true;
        else if (!parse_origin(text, false, &origins->allowed[origins->allowed_count++]))
            return sc_fail(err, "--allow-origin '%s' is neither an origin like https://example.org nor *", text);
    }
    return true;
}

void sc_origins_finish(sc_origins *origins) { free(origins->allowed); }

/* Browsers resolve every name that ends in ".localhost" to this machine, without asking DNS. */
static bool is_local(const char *host) {
    const char *last_label = strrchr(host, '.');
    return sc_host_is_loopback(host) || (last_label && strcmp(last_label, ".localhost") == 0);
}

bool sc_origins_accept_host(const sc_origins *origins, const char *host) {
    if (!origins->loopback || !host) return true;
    sc_origin given = {0};
    return parse_origin(host, true, &given) &&
           (is_local(given.host) || strcmp(given.host, origins->public_url.host) == 0);
}

bool sc_origins_accept_origin(const sc_origins *origins, const char *origin, const char *host) {
    if (!origin || origins->any) return true;
    sc_origin page, own = {0};
    if (!parse_origin(origin, false, &page)) return false;
    if (host && parse_origin(host, true, &own) && same(&page, &own)) return true;
    for (size_t i = 0; i < origins->allowed_count; i++)
        if (same(&page, &origins->allowed[i])) return true;
    return same(&page, &origins->public_url);
}
