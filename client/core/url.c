#include "client/core/url.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "shared/buffer.h"
#include "shared/uri.h"

static const struct {
    const char *name;
    bool tls;
    int port;
} schemes[] = {
    {"", false, SC_DEFAULT_PORT}, {"http", false, 80}, {"https", true, 443}, {"ws", false, 80}, {"wss", true, 443},
};

static bool take_scheme(sc_url *url, const char *scheme, sc_error *err) {
    for (size_t i = 0; i < SC_COUNT(schemes); i++) {
        if (strcasecmp(scheme, schemes[i].name) != 0) continue;
        url->tls = schemes[i].tls;
        url->port = schemes[i].port;
        return true;
    }
    return sc_fail(err, "it begins with '%s://'; use http://, https://, ws://, wss:// or host:port", scheme);
}

static bool check_host(const char *host, sc_error *err) {
    for (const char *c = host; *c && *host != '['; c++)
        if (!isalnum((unsigned char)*c) && !strchr("-._", *c))
            return sc_fail(err, "its host may hold only ASCII letters, digits, '-', '_' and '.'");
    return true;
}

static void take_authority(sc_url *url, const sc_uri *uri) {
    size_t bracket = *uri->host == '[';
    url->host = sc_copy(uri->host + bracket, strlen(uri->host) - 2 * bracket);
    if (uri->port) url->port = uri->port;
    bool default_port = url->port == (url->tls ? 443 : 80);
    url->authority = default_port ? sc_copy_text(uri->host) : sc_format("%s:%d", uri->host, url->port);
}

/* People paste the address of the page or of the socket as well as the base, so those endings are dropped. */
static void take_base(sc_url *url, const char *path) {
    static const char *const endings[] = {"/ws", "/index.html"};
    size_t size = strlen(path);
    for (size_t i = 0; i < SC_COUNT(endings); i++) {
        size_t ending = strlen(endings[i]);
        if (size < ending || memcmp(path + size - ending, endings[i], ending) != 0) continue;
        size -= ending;
        break;
    }
    while (size && path[size - 1] == '/') size--;
    sc_buffer *base = sc_buffer_create(size + 2);
    for (size_t i = 0; i < size; i++) {
        unsigned char c = path[i];
        sc_buffer_printf(base, c > ' ' && c < 127 ? "%c" : "%%%02X", c);
    }
    url->base = sc_format("%.*s/", (int)base->size, (const char *)base->data);
    sc_buffer_release(base);
}

/* Reads a query as a browser does. uriDissectQueryMallocA would silently cut a value at %00. */
static bool take_query(sc_url *url, const char *text, sc_error *err) {
    for (size_t size; text && *text; text += size + (text[size] == '&')) {
        size = strcspn(text, "&");
        size_t name_size = strcspn(text, "=&"), value_start = SC_MIN(name_size + 1, size);
        char *name = sc_uri_unescape(text, name_size, true);
        char *value = sc_uri_unescape(text + value_start, size - value_start, true);
        bool valid = name && value;
        if (valid && *name) sc_url_params_set(&url->params, name, value);
        free(name);
        free(value);
        if (!valid) return sc_fail(err, "its parameter '%.*s' is not UTF-8 text", (int)name_size, text);
    }
    return true;
}

static bool parse(sc_url *url, const char *text, sc_error *err) {
    sc_uri uri;
    if (!sc_uri_parse(&uri, text, err)) return false;
    bool valid = take_scheme(url, uri.scheme, err) && check_host(uri.host, err) && take_query(url, uri.query, err);
    if (valid) {
        take_authority(url, &uri);
        take_base(url, uri.path);
    }
    sc_uri_finish(&uri);
    return valid;
}

bool sc_url_parse(sc_url *url, const char *text, sc_error *err) {
    *url = (sc_url){0};
    while (isspace((unsigned char)*text)) text++;
    size_t size = strlen(text);
    while (size && isspace((unsigned char)text[size - 1])) size--;
    if (size > SC_MAX_URL_BYTES) return sc_fail(err, "the URL is longer than %d bytes", SC_MAX_URL_BYTES);
    char *trimmed = sc_copy(text, size);
    bool parsed = parse(url, trimmed, err);
    if (!parsed) {
        sc_error_prefix(err, "cannot use the URL '%.200s'", trimmed);
        sc_url_finish(url);
    }
    free(trimmed);
    return parsed;
}

void sc_url_finish(sc_url *url) {
    free(url->host);
    free(url->authority);
    free(url->base);
    sc_url_params_finish(&url->params);
    *url = (sc_url){0};
}

static sc_url_param *find(const sc_url_params *params, const char *name) {
    for (size_t i = 0; i < params->count; i++)
        if (strcmp(params->items[i].name, name) == 0) return &params->items[i];
    return NULL;
}

const char *sc_url_params_get(const sc_url_params *params, const char *name) {
    const sc_url_param *param = find(params, name);
    return param ? param->value : NULL;
}

void sc_url_params_set(sc_url_params *params, const char *name, const char *value) {
    sc_url_param *param = find(params, name);
    char *copy = sc_copy_text(value);
    if (param) {
        free(param->value);
        param->value = copy;
    } else {
        SC_PUSH(*params, (sc_url_param){sc_copy_text(name), copy});
    }
}

void sc_url_params_finish(sc_url_params *params) {
    for (size_t i = 0; i < params->count; i++) {
        free(params->items[i].name);
        free(params->items[i].value);
    }
    free(params->items);
    *params = (sc_url_params){0};
}
