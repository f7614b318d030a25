#include "shared/uri.h"

#include <string.h>
#include <uriparser/Uri.h>

#include "shared/memory.h"
#include "shared/text.h"

static char *copy_range(UriTextRangeA range) { return sc_copy(range.first, (size_t)(range.afterLast - range.first)); }

static bool refuse_port(const char *digits, sc_error *err) {
    return sc_fail(err, "its port is '%s', not 1 to 65535", digits);
}

/* Names the usual mistakes in an authority that uriparser has refused, since it reports only a position. */
static bool refuse_authority(const char *authority, sc_error *err) {
    const char *bracket = strchr(authority, ']'), *colon = strchr(bracket ? bracket : authority, ':');
    if (*authority == '[' && !bracket) return sc_fail(err, "its '[' has no ']'");
    if (bracket && bracket[1] && bracket[1] != ':') return sc_fail(err, "only ':PORT' may follow its ']'");
    if (colon && strchr(colon + 1, ':')) return sc_fail(err, "an IPv6 address goes in brackets, as in [::1]:7420");
    if (colon && colon[1 + strspn(colon + 1, "0123456789")]) return refuse_port(colon + 1, err);
    if (*authority == '[')
        return sc_fail(err, "'%.*s' is no IPv6 address", (int)(bracket - authority - 1), authority + 1);
    return sc_fail(err, "its host may hold only ASCII letters, digits, '-', '_' and '.'");
}

static bool read_authority(sc_uri *uri, const UriUriA *parsed, sc_error *err) {
    if (parsed->userInfo.first) return sc_fail(err, "a user name in it is not supported; use --key");
    int host_size = (int)(parsed->hostText.afterLast - parsed->hostText.first);
    if (!host_size) return sc_fail(err, "it names no host");
    uri->scheme = copy_range(parsed->scheme);
    uri->host = sc_format(parsed->hostData.ip6 ? "[%.*s]" : "%.*s", host_size, parsed->hostText.first);
    if (parsed->hostData.ipFuture.first) return refuse_authority(uri->host, err);
    if (!parsed->portText.first) return true;
    char *digits = copy_range(parsed->portText);
    long port = strtol(digits, NULL, 10);
    bool valid = (port >= 1 && port <= 65535) || refuse_port(digits, err);
    uri->port = (int)port;
    free(digits);
    return valid;
}

bool sc_uri_parse(sc_uri *uri, const char *text, sc_error *err) {
    *uri = (sc_uri){0};
    /* uriparser sees only the scheme and the authority, because it would refuse a loosely typed path or query. */
    const char *mark = text + strcspn(text, ":/?#");
    const char *authority = strncmp(mark, "://", 3) == 0 ? mark + 3 : text;
    const char *path = authority + strcspn(authority, "/?#"), *query = path + strcspn(path, "?#");
    char *head = sc_format("%s%.*s", authority == text ? "//" : "", (int)(path - text), text);
    /* A host may be an international name. Letters stand in for its bytes during the parse. */
    char *ascii = sc_copy_text(head);
    for (char *c = ascii; *c; c++)
        if (*c & 0x80) *c = 'x';
    UriUriA parsed;
    bool valid = uriParseSingleUriA(&parsed, ascii, NULL) == URI_SUCCESS;
    if (valid) {
        memcpy(ascii, head, strlen(head) + 1);
        valid = read_authority(uri, &parsed, err);
        uriFreeUriMembersA(&parsed);
    } else {
        refuse_authority(strstr(head, "//") + 2, err);
    }
    free(ascii);
    free(head);
    if (!valid) {
        sc_uri_finish(uri);
        return false;
    }
    uri->path = sc_copy(path, (size_t)(query - path));
    uri->query = *query == '?' ? sc_copy(query + 1, strcspn(query + 1, "#")) : NULL;
    uri->has_fragment = strchr(query, '#') != NULL;
    return true;
}

void sc_uri_finish(sc_uri *uri) {
    free(uri->scheme);
    free(uri->host);
    free(uri->path);
    free(uri->query);
    *uri = (sc_uri){0};
}

char *sc_uri_escape(const char *text) {
    char *escaped = sc_alloc(3 * strlen(text) + 1, 1);
    uriEscapeA(text, escaped, URI_FALSE, URI_FALSE);
    return escaped;
}

char *sc_uri_unescape(const char *text, size_t size, bool in_query) {
    char *decoded = sc_copy(text, size);
    const char *end = uriUnescapeInPlaceExA(decoded, in_query, URI_BR_DONT_TOUCH);
    if (sc_text_valid(decoded, (size_t)(end - decoded))) return decoded;
    free(decoded);
    return NULL;
}
