/* Events: out to subscribers as server-sent events, and in to the scene. */
#include "server/api/routes.h"

#include <string.h>

enum { MAX_SUBSCRIBERS = 256, KEEP_ALIVE_US = 15 * 1000000 };

static void forget_the_gone(sc_control *control) {
    size_t kept = 0;
    for (size_t i = 0; i < control->subscribers.count; i++) {
        sc_request *subscriber = control->subscribers.items[i];
        if (sc_request_connected(subscriber))
            control->subscribers.items[kept++] = subscriber;
        else
            sc_request_end(subscriber);
    }
    control->subscribers.count = kept;
}

static void broadcast(sc_control *control, sc_buffer *text) {
    for (size_t i = 0; i < control->subscribers.count; i++) sc_request_write(control->subscribers.items[i], text);
    sc_buffer_release(text);
}

static sc_buffer *comment(void) { return sc_buffer_from(":\n\n", 3); }

void sc_events_publish(sc_control *control, const char *name, sc_bytes payload) {
    if (!control->subscribers.count) return;
    sc_buffer *text = sc_buffer_create(strlen(name) + payload.size + 24);
    sc_buffer_printf(text, "event: %s\ndata: %.*s\n\n", name, (int)payload.size, (const char *)payload.data);
    broadcast(control, text);
}

void sc_events_tick(sc_control *control, int64_t now_us) {
    forget_the_gone(control);
    if (!control->subscribers.count || now_us < control->next_keep_alive_us) return;
    control->next_keep_alive_us = now_us + KEEP_ALIVE_US; /* proxies close a response that is silent for a minute */
    broadcast(control, comment());
}

void sc_events_finish(sc_control *control) {
    for (size_t i = 0; i < control->subscribers.count; i++) sc_request_end(control->subscribers.items[i]);
    free(control->subscribers.items);
}

void sc_route_subscribe(const sc_call_in *call) {
    sc_control *control = call->control;
    if (control->subscribers.count >= MAX_SUBSCRIBERS) {
        control->refusals[SC_CONTROL_REFUSED_BUSY]++;
        sc_request_refuse(call->request, 503, "Retry-After: 5\r\n", "there are %d subscribers already",
                          MAX_SUBSCRIBERS);
        return;
    }
    SC_PUSH(control->subscribers, call->request);
    sc_request_stream(call->request, "text/event-stream");
    sc_buffer *greeting = comment();
    sc_request_write(call->request, greeting);
    sc_buffer_release(greeting);
}

/* Whoever started an action over HTTP may have no scene to hear its calls, so subscribers hear them too. */
static void raise_event(void *context, const char *name, json_t *payload, bool from_action) {
    sc_control *control = context;
    if (from_action && control->subscribers.count) {
        sc_buffer *text = sc_json_print(payload);
        sc_events_publish(control, name, sc_buffer_bytes(text));
        sc_buffer_release(text);
    }
    const sc_scene_io_hooks *hooks = &control->io->hooks;
    hooks->event(hooks->context, name, payload);
}

sc_event_sink sc_events_sink(sc_control *control) { return (sc_event_sink){control, raise_event}; }

void sc_route_raise(const sc_call_in *call) {
    const sc_scene_io_hooks *hooks = &call->control->io->hooks;
    int listeners = hooks->event(hooks->context, call->name, call->body);
    sc_buffer *out = sc_answer_begin_at_tick(call);
    sc_json_number(out, "listeners", listeners);
    sc_answer_send(call, 200, out);
}
