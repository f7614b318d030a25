#include "server/api/routes.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

enum {
    TAKES_BODY = 2, /* The route takes a JSON body, which may be left out. */
    NEEDS_BODY = 4 | TAKES_BODY,
    ON_TICK = 8, /* The call changes the show, so it is an input, and is applied in order with touches and OSC. */
    EDITOR = 16, /* The editor token may use the route. */
};

typedef struct {
    sc_method method;
    unsigned flags;
    const char *path;
    sc_route_handler *handle;
} route;

static const route routes[] = {
    {SC_GET, 0, "/metrics", sc_route_metrics},
    {SC_GET, 0, "/api/v1/status", sc_route_status},
    {SC_GET, 0, "/api/v1/scene", sc_route_scene},
    {SC_POST, NEEDS_BODY | ON_TICK, "/api/v1/commands", sc_route_commands},
    {SC_POST, 0, "/api/v1/reload", sc_route_reload},
    {SC_GET, 0, "/api/v1/clients", sc_route_clients},
    {SC_POST, TAKES_BODY | ON_TICK, "/api/v1/clients/{id}/kick", sc_route_kick},
    {SC_GET, ON_TICK, "/api/v1/clients/{id}/capture", sc_route_capture},
    {SC_GET, 0, "/api/v1/bans", sc_route_bans},
    {SC_DELETE, ON_TICK, "/api/v1/bans/{uid}", sc_route_lift_ban},
    {SC_POST, TAKES_BODY | ON_TICK, "/api/v1/identify", sc_route_identify},
    {SC_GET, 0, "/api/v1/store", sc_route_keys},
    {SC_GET, 0, "/api/v1/store/{key}", sc_route_get},
    {SC_PUT, NEEDS_BODY | ON_TICK, "/api/v1/store/{key}", sc_route_put},
    {SC_DELETE, ON_TICK, "/api/v1/store/{key}", sc_route_delete},
    {SC_GET, 0, "/api/v1/events", sc_route_subscribe},
    {SC_POST, TAKES_BODY | ON_TICK, "/api/v1/events/{name}", sc_route_raise},
    {SC_GET, EDITOR, "/api/v1/controls", sc_route_controls},
    {SC_GET, EDITOR | ON_TICK, "/api/v1/controls/{name}", sc_route_control},
    {SC_PUT, EDITOR | TAKES_BODY | ON_TICK, "/api/v1/controls/{name}", sc_route_set_control},
    {SC_GET, EDITOR, "/api/v1/media", sc_route_media_list},
    {SC_GET, EDITOR, "/api/v1/media/{name}", sc_route_media_file},
    {SC_PUT, EDITOR, "/api/v1/media/{name}", sc_route_media_upload},
    {SC_DELETE, EDITOR, "/api/v1/media/{name}", sc_route_media_delete},
};

static const char *const method_names[] = {"GET", "POST", "PUT", "DELETE"};

/* ---- Finding the route. */

/* Matches a path against a route. *name becomes what its braces stand for, which may hold slashes, or has no data. */
static bool fits(const route *r, const char *path, sc_bytes *name) {
    const char *open = strchr(r->path, '{');
    *name = (sc_bytes){0};
    if (!open) return strcmp(r->path, path) == 0;
    const char *tail = strchr(open, '}') + 1;
    size_t head_size = (size_t)(open - r->path), tail_size = strlen(tail), size = strlen(path);
    if (size <= head_size + tail_size || strncmp(path, r->path, head_size) != 0) return false;
    *name = (sc_bytes){(const uint8_t *)path + head_size, size - head_size - tail_size};
    return strcmp(path + size - tail_size, tail) == 0;
}

static const route *find(const sc_request *request, sc_bytes *name) {
    const sc_request_head *head = sc_request_about(request);
    for (const route *r = routes; r < routes + SC_COUNT(routes); r++)
        if (r->method == head->method && fits(r, head->path, name)) return r;
    return NULL;
}

static bool needs_token(const char *path) { return strncmp(path, "/api/", 5) == 0 || strcmp(path, "/metrics") == 0; }

static void refuse_unknown(sc_request *request) {
    const char *path = sc_request_about(request)->path;
    sc_buffer *allowed = sc_buffer_create(32), *all = sc_buffer_create(512);
    sc_buffer_printf(all, "GET /healthz, GET /assets/{id}"); /* server/web serves these two. */
    for (const route *r = routes; r < routes + SC_COUNT(routes); r++) {
        sc_bytes name;
        if (fits(r, path, &name)) sc_buffer_printf(allowed, "%s%s", allowed->size ? ", " : "", method_names[r->method]);
        sc_buffer_printf(all, ", %s %s", method_names[r->method], r->path);
    }
    if (allowed->size) {
        char *header = sc_format("Allow: %s\r\n", (const char *)allowed->data);
        sc_request_refuse(request, 405, header, "%.200s takes %s", path, (const char *)allowed->data);
        free(header);
    } else if (needs_token(path)) {
        sc_request_refuse(request, 404, NULL, "no route %.200s; there are %s", path, (const char *)all->data);
    } else {
        sc_request_refuse(request, 404, NULL, "nothing is at %.200s", path);
    }
    sc_buffer_release(allowed);
    sc_buffer_release(all);
}

/* `r` is NULL if the request fits no route. */
static bool authorize(sc_api *api, sc_request *request, const route *r) {
    sc_bytes token;
    bool bearer = sc_token_offered(request, &token);
    if (bearer && sc_api_is_control_token(api, (const char *)token.data, token.size)) return true;
    bool editor = bearer && sc_token_matches(&api->editor_token, (const char *)token.data, token.size);
    if (editor && r && (r->flags & EDITOR)) return true;
    api->refusals.token++;
    if (editor)
        sc_request_refuse(request, 403, NULL, "the editor token opens only the controls and the media library");
    else
        sc_token_refuse(request);
    return false;
}

/* ---- Calling the handler. */

static void call_route(void *context, sc_request *request, sc_bytes body) {
    sc_bytes name;
    const route *r = find(request, &name);
    sc_api *api = context;
    sc_api_call call = {api, .request = request, .name = name.data ? sc_copy(name.data, name.size) : NULL};
    sc_error err;
    if (call.name && !sc_check_label("the name in the path", call.name, &err)) {
        sc_answer_error(&call, 400, "%s", err.message);
        free((char *)call.name);
        return;
    }
    if (r->flags & TAKES_BODY) call.text = sc_json_tidy(body);
    if (call.text && !call.text->size && (r->flags & NEEDS_BODY) != NEEDS_BODY) {
        sc_buffer_release(call.text);
        call.text = NULL;
    }
    if (r->flags & ON_TICK)
        sc_pending_calls_post(api->pending, call, (uint32_t)(r - routes));
    else
        sc_pending_calls_run(api->pending, call, r->handle);
}

void sc_api_apply_request(sc_api *api, const sc_input *input) {
    assert(input->request.route < SC_COUNT(routes) && (routes[input->request.route].flags & ON_TICK));
    sc_pending_calls_apply(api->pending, api, input, routes[input->request.route].handle);
}

void sc_routes_dispatch(void *context, sc_request *request) {
    sc_api *api = context;
    if (sc_web_handle(api->web, request)) return;
    sc_bytes name;
    const route *r = find(request, &name);
    if (needs_token(sc_request_about(request)->path) && !authorize(api, request, r)) return;
    if (!r) {
        refuse_unknown(request);
    } else if (r->flags & TAKES_BODY) {
        sc_request_read_body(request, SC_MAX_JSON_BYTES, call_route, context);
    } else {
        call_route(context, request, (sc_bytes){0});
    }
}
