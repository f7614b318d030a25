#include "client/core/url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "shared/buffer.h"
#include "shared/text.h"

static const struct {
    const char *prefix;
    bool tls;
    int port;
} schemes[] = {{"http://", false, 80}, {"https://", true, 443}, {"ws://", false, 80}, {"wss://", true, 443}};

static bool take_scheme(sc_url *url, const char **text, sc_error *err) {
    for (size_t i = 0; i < SC_COUNT(schemes); i++) {
        size_t size = strlen(schemes[i].prefix);
        if (strncasecmp(*text, schemes[i].prefix, size) != 0) continue;
        url->tls = schemes[i].tls;
        url->port = schemes[i].port;
        *text += size;
        return true;
    }
    size_t size = strcspn(*text, ":/?#");
    if (strncmp(*text + size, "://", 3) == 0)
        return sc_fail(err, "it begins with '%.*s://'; use http://, https://, ws://, wss:// or host:port", (int)size,
                       *text);
    url->port = SC_DEFAULT_PORT;
    return true;
}

static bool read_port(sc_url *url, const char *digits, size_t size, sc_error *err) {
    long port = size <= 5 && strspn(digits, "0123456789") == size ? strtol(digits, NULL, 10) : 0;
    if (port < 1 || port > 65535) return sc_fail(err, "its port is '%.*s', not 1 to 65535", (int)size, digits);
    url->port = (int)port;
    return true;
}

static bool check_host(const char *host, bool bracketed, sc_error *err) {
    struct in6_addr address;
    if (bracketed) return inet_pton(AF_INET6, host, &address) == 1 || sc_fail(err, "'%s' is no IPv6 address", host);
    if (!*host) return sc_fail(err, "it names no host");
    for (const char *c = host; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("-._", *c))
            return sc_fail(err, "its host may hold only ASCII letters, digits, '-', '_' and '.'");
    return true;
}

static bool take_authority(sc_url *url, const char **text, sc_error *err) {
    const char *start = *text, *end = start + strcspn(start, "/?#");
    if (memchr(start, '@', end - start)) return sc_fail(err, "a user name in it is not supported; use --key");
    bool bracketed = *start == '[';
    const char *after = memchr(start, bracketed ? ']' : ':', end - start);
    if (bracketed && !after) return sc_fail(err, "its '[' has no ']'");
    if (!after) after = end;
    url->host = sc_copy(start + bracketed, after - start - bracketed);
    after += bracketed;
    if (after < end && *after != ':') return sc_fail(err, "only ':PORT' may follow its ']'");
    if (after < end && memchr(after + 1, ':', end - after - 1))
        return sc_fail(err, "an IPv6 address goes in brackets, as in [::1]:%d", SC_DEFAULT_PORT);
    if (!check_host(url->host, bracketed, err)) return false;
    if (after < end && !read_port(url, after + 1, end - after - 1, err)) return false;

    char *host = sc_format(bracketed ? "[%s]" : "%s", url->host);
    url->authority = url->port == (url->tls ? 443 : 80) ? sc_copy_text(host) : sc_format("%s:%d", host, url->port);
    free(host);
    *text = end;
    return true;
}

/* People paste the address of the page or of the socket as well as the base, so those endings are dropped. */
static void take_base(sc_url *url, const char **text) {
    static const char *const endings[] = {"/ws", "/index.html"};
    const char *path = *text;
    size_t size = strcspn(path, "?#");
    *text += size;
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

/* As a browser reads a query: '+' is a space, and a stray '%' stands for itself. NULL unless it is UTF-8. */
static char *decode(const char *text, size_t size) {
    char *out = sc_alloc(size + 1, 1);
    size_t count = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '%' && i + 2 < size && isxdigit((unsigned char)text[i + 1]) &&
            isxdigit((unsigned char)text[i + 2])) {
            out[count++] = (char)strtol((char[]){text[i + 1], text[i + 2], 0}, NULL, 16);
            i += 2;
        } else {
            out[count++] = text[i] == '+' ? ' ' : text[i];
        }
    }
    if (sc_text_valid(out, count)) return out;
    free(out);
    return NULL;
}

static bool take_query(sc_url *url, const char *text, sc_error *err) {
    while (*text == '?' || *text == '&') {
        text++;
        size_t size = strcspn(text, "&#"), name_size = strcspn(text, "=&#");
        size_t value_start = SC_MIN(name_size + 1, size);
        char *name = decode(text, name_size), *value = decode(text + value_start, size - value_start);
        bool valid = name && value;
        if (valid && *name) sc_url_params_set(&url->params, name, value);
        free(name);
        free(value);
        if (!valid) return sc_fail(err, "its parameter '%.*s' is not UTF-8 text", (int)name_size, text);
        text += size;
    }
    return true;
}

static bool parse(sc_url *url, const char *text, sc_error *err) {
    if (!take_scheme(url, &text, err) || !take_authority(url, &text, err)) return false;
    take_base(url, &text);
    return take_query(url, text, err);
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
