#include "server/api/routes.h"

#include <string.h>
#include <strings.h>

enum {
    TAKES_BODY = 2, /* JSON, which may be left out */
    NEEDS_BODY = 4 | TAKES_BODY,
    ON_TICK = 8, /* it goes through the inbox, and so happens in order with touches and OSC */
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
    {SC_POST, TAKES_BODY, "/api/v1/clients/{id}/kick", sc_route_kick},
    {SC_POST, TAKES_BODY, "/api/v1/identify", sc_route_identify},
    {SC_GET, 0, "/api/v1/store", sc_route_keys},
    {SC_GET, 0, "/api/v1/store/{key}", sc_route_get},
    {SC_PUT, NEEDS_BODY | ON_TICK, "/api/v1/store/{key}", sc_route_put},
    {SC_DELETE, ON_TICK, "/api/v1/store/{key}", sc_route_delete},
    {SC_GET, 0, "/api/v1/events", sc_route_subscribe},
    {SC_POST, TAKES_BODY | ON_TICK, "/api/v1/events/{name}", sc_route_raise},
};

static const char *const method_names[] = {"GET", "POST", "PUT", "DELETE"};

/* ---- Answers. */

sc_buffer *sc_answer_begin(void) {
    sc_buffer *out = sc_buffer_create(256);
    sc_json_open(out, NULL, '{');
    return out;
}

sc_buffer *sc_answer_begin_at_tick(const sc_call_in *call) {
    sc_buffer *out = sc_answer_begin();
    sc_json_number(out, "tick", (double)call->control->io->engine->tick);
    return out;
}

void sc_answer_send(const sc_call_in *call, int status, sc_buffer *out) {
    sc_buffer_append(out, "}\n", 2);
    sc_request_respond(call->request, &(sc_response){status, "application/json", .body = out});
    sc_buffer_release(out);
}

/* ---- Finding the route. */

/* If it fits, *name is what stands for the braces, which may hold slashes, or has no data. */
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

static bool is_guarded(const char *path) { return strncmp(path, "/api/", 5) == 0 || strcmp(path, "/metrics") == 0; }

static void refuse_unknown(sc_request *request) {
    const char *path = sc_request_about(request)->path;
    sc_buffer *allowed = sc_buffer_create(32), *all = sc_buffer_create(512);
    for (const route *r = routes; r < routes + SC_COUNT(routes); r++) {
        sc_bytes name;
        if (fits(r, path, &name)) sc_buffer_printf(allowed, "%s%s", allowed->size ? ", " : "", method_names[r->method]);
        sc_buffer_printf(all, "%s%s %s", all->size ? ", " : "", method_names[r->method], r->path);
    }
    if (allowed->size) {
        char *header = sc_format("Allow: %s\r\n", (const char *)allowed->data);
        sc_request_refuse(request, 405, header, "%.200s takes %s", path, (const char *)allowed->data);
        free(header);
    } else if (is_guarded(path)) {
        sc_request_refuse(request, 404, NULL, "no route %.200s; there are %s", path, (const char *)all->data);
    } else {
        sc_request_refuse(request, 404, NULL, "nothing is at %.200s", path);
    }
    sc_buffer_release(allowed);
    sc_buffer_release(all);
}

static bool authorize(sc_control *control, sc_request *request) {
    static const char scheme[] = "Bearer ";
    const char *header = sc_request_about(request)->authorization;
    bool bearer = strncasecmp(header, scheme, strlen(scheme)) == 0;
    if (bearer) {
        const char *token = header + strlen(scheme);
        token += strspn(token, " ");
        size_t size = strlen(token);
        while (size && token[size - 1] == ' ') size--;
        if (sc_control_token_matches(control, token, size)) return true;
    }
    control->refusals[SC_CONTROL_REFUSED_TOKEN]++;
    sc_request_refuse(request, 401, "WWW-Authenticate: Bearer\r\n", "%s",
                      bearer ? "the token is wrong" : "this needs the header Authorization: Bearer TOKEN");
    return false;
}

/* ---- Calling it. */

static void call_route(void *context, sc_request *request, sc_bytes body) {
    sc_bytes name;
    const route *r = find(request, &name);
    sc_call_in call = {context, request, .name = name.data ? sc_copy(name.data, name.size) : NULL};
    if (r->flags & TAKES_BODY) call.text = sc_json_tidy(body);
    if (call.text && !call.text->size && (r->flags & NEEDS_BODY) != NEEDS_BODY) {
        sc_buffer_release(call.text);
        call.text = NULL;
    }
    sc_calls_take(call, r->handle, r->flags & ON_TICK);
}

void sc_routes_dispatch(void *context, sc_request *request) {
    sc_control *control = context;
    if (sc_web_handle(control->web, request)) return;
    if (is_guarded(sc_request_about(request)->path) && !authorize(control, request)) return;
    sc_bytes name;
    const route *r = find(request, &name);
    if (!r) {
        refuse_unknown(request);
    } else if (r->flags & TAKES_BODY) {
        sc_request_read_body(request, SC_MAX_JSON_BYTES, call_route, context);
    } else {
        call_route(context, request, (sc_bytes){0});
    }
}
