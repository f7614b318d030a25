#include "server/net/origin.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

#include "shared/memory.h"

static bool copy_lower(char *to, size_t room, const char *from, size_t size) {
    if (size == 0 || size >= room) return false;
    for (size_t i = 0; i < size; i++) to[i] = (char)tolower((unsigned char)from[i]);
    to[size] = '\0';
    return true;
}

/* "host[:port]", up to any path. */
static bool parse_authority(const char *text, sc_origin *origin) {
    size_t size = text[0] == '[' ? strcspn(text, "]") : strcspn(text, ":/?#@ ");
    if (text[0] == '[' && text[size++] != ']') return false;
    if (!copy_lower(origin->host, sizeof origin->host, text, size)) return false;
    const char *rest = text + size;
    if (*rest == ':') {
        char *end;
        long port = strtol(rest + 1, &end, 10);
        if (!isdigit((unsigned char)rest[1]) || port < 1 || port > 65535) return false;
        origin->port = (int)port;
        rest = end;
    }
    return *rest == '\0' || *rest == '/';
}

static bool parse_url(const char *text, sc_origin *origin) {
    *origin = (sc_origin){0};
    const char *mark = strstr(text, "://");
    return mark && copy_lower(origin->scheme, sizeof origin->scheme, text, (size_t)(mark - text)) &&
           parse_authority(mark + 3, origin);
}

static bool is_web(const sc_origin *origin) {
    return strcmp(origin->scheme, "http") == 0 || strcmp(origin->scheme, "https") == 0;
}

static int port_under(const sc_origin *origin, const char *scheme) {
    if (origin->port) return origin->port;
    return strcmp(scheme, "https") == 0 ? 443 : 80;
}

/* A Host header has no scheme, and behind a proxy ours says nothing about it: it takes the page's. */
static bool same(const sc_origin *page, const sc_origin *other) {
    return (!other->scheme[0] || strcmp(page->scheme, other->scheme) == 0) && strcmp(page->host, other->host) == 0 &&
           port_under(page, page->scheme) == port_under(other, page->scheme);
}

bool sc_origins_init(sc_origins *origins, const sc_net_desc *desc, bool loopback, sc_error *err) {
    *origins = (sc_origins){.loopback = loopback, .allowed = sc_alloc(desc->origin_count + 1, sizeof(sc_origin))};
    const char *url = desc->public_url;
    if (url && !(parse_url(url, &origins->public_url) && is_web(&origins->public_url) && !strpbrk(url, "?# ")))
        return sc_fail(err, "--public-url '%s' is not a URL like https://example.org/wall/, with no query", url);
    for (size_t i = 0; i < desc->origin_count; i++) {
        const char *text = desc->origins[i];
        if (strcmp(text, "*") == 0)
            origins->any = true;
        else if (!parse_url(text, &origins->allowed[origins->allowed_count++]))
            return sc_fail(err, "--allow-origin '%s' is neither an origin like https://example.org nor *", text);
    }
    return true;
}

void sc_origins_finish(sc_origins *origins) { free(origins->allowed); }

static bool is_local(const char *host) {
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1) return ntohl(address.s_addr) >> 24 == 127;
    const char *last_label = strrchr(host, '.');
    return strcmp(last_label ? last_label + 1 : host, "localhost") == 0 || strcmp(host, "[::1]") == 0;
}

bool sc_origins_accept_host(const sc_origins *origins, const char *host) {
    if (!origins->loopback || !host) return true;
    sc_origin given = {0};
    return parse_authority(host, &given) && (is_local(given.host) || strcmp(given.host, origins->public_url.host) == 0);
}

bool sc_origins_accept_origin(const sc_origins *origins, const char *origin, const char *host) {
    if (!origin || origins->any) return true;
    sc_origin page, own = {0};
    if (!parse_url(origin, &page)) return false;
    if (host && parse_authority(host, &own) && same(&page, &own)) return true;
    for (size_t i = 0; i < origins->allowed_count; i++)
        if (same(&page, &origins->allowed[i])) return true;
    return same(&page, &origins->public_url);
}
