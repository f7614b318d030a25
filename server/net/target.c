/* Decodes the target of a request into its path and its query. */
#include "server/net/http.h"

#include <string.h>
#include <strings.h>

#include "shared/uri.h"

/* No route has more fixed segments than "/api/v1/store/". What follows them is a name or a key, and is kept exactly. */
enum { ROUTE_SEGMENTS = 3 };

/* Drops empty and "." segments and applies ".." ones, in the route's part of an undecoded path. A script that joins
 * "http://host/" and "/api/v1/status" still reaches that route. */
static sc_buffer *normalise(const char *path, const char *end) {
    sc_buffer *out = sc_buffer_from("/", 1);
    size_t starts[ROUTE_SEGMENTS], depth = 0;
    while (path < end && depth < ROUTE_SEGMENTS) {
        size_t size = strcspn(path, "/?#"), with_slash = size + (path[size] == '/');
        if (size == 2 && memcmp(path, "..", 2) == 0) {
            if (depth) out->size = starts[--depth];
        } else if (size > 1 || (size == 1 && *path != '.')) {
            starts[depth++] = out->size;
            sc_buffer_append(out, path, with_slash);
        }
        path += with_slash;
    }
    sc_buffer_append(out, path, (size_t)(end - path));
    return out;
}

bool sc_target_decode(sc_request *request, const char *target) {
    /* A proxy may send a whole URL. */
    const char *authority = *target == '/' ? NULL : strstr(target, "://");
    if (authority) target = authority + 3 + strcspn(authority + 3, "/?#");
    const char *end = target + strcspn(target, "?#");
    /* A query that cannot be decoded is left out. Pages read their own, so it must not keep a visitor from one. */
    request->query = *end == '?' ? sc_uri_unescape(end + 1, strcspn(end + 1, "#"), true) : NULL;
    sc_buffer *path = normalise(target, end);
    request->path = sc_uri_unescape((const char *)path->data, path->size, false);
    sc_buffer_release(path);
    return request->path != NULL;
}
