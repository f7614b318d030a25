/* These routes read, change and reload the scene. */
#include "server/api/routes.h"

#include <stdio.h>
#include <string.h>

#include "server/engine/actions.h"
#include "server/engine/field.h"
#include "shared/limits.h"

/* Common JSON readers give up a few hundred levels down, and a node takes two. */
enum { DEFAULT_NODES = 5000, MAX_LEVELS = 256 };

typedef struct {
    sc_engine *engine;
    sc_buffer *out;
    long left; /* This many more nodes may be written. */
    bool truncated;
} tree_writer;

static void write_value(sc_buffer *out, const char *name, const sc_value *value) {
    switch (value->type) {
    case SC_VALUE_BOOL: sc_json_bool(out, name, value->boolean); break;
    case SC_VALUE_NUMBER: sc_json_number(out, name, value->number); break;
    case SC_VALUE_STRING: sc_json_text(out, name, value->text); break;
    case SC_VALUE_LIST:
        sc_json_open(out, name, '[');
        for (size_t i = 0; i < value->count; i++) write_value(out, NULL, &value->items[i]);
        sc_json_close(out, ']');
        break;
    case SC_VALUE_MAP:
        sc_json_open(out, name, '{');
        for (const sc_value *key = value->items; key < value->items + value->count; key += 2)
            write_value(out, *key->text ? key->text : "stops", key + 1); /* Only a gradient has a list part. */
        sc_json_close(out, '}');
        break;
    default: break;
    }
}

static void write_fields(const tree_writer *w, const sc_node *node) {
    for (const sc_field *field = sc_fields; field < sc_fields + sc_field_count; field++) {
        if (!(field->kinds >> sc_node_kind(node) & 1)) continue;
        sc_value parts[SC_MAX_FIELD_PARTS], value = sc_field_get(w->engine, node, field, parts);
        char color[sizeof "#rrggbbaa"];
        if (field->type == SC_FIELD_COLOR || field->type == SC_FIELD_BACKGROUND) {
            color[0] = '#';
            for (size_t i = 0; i < value.count; i++) snprintf(color + 1 + 2 * i, 3, "%02x", (uint8_t)parts[i].number);
            value = sc_value_string(color);
        }
        if (value.type == SC_VALUE_NODE) {
            const sc_node *other = sc_engine_node(w->engine, value.node);
            value = sc_value_string(sc_node_table_name(sc_node_table_of(other), other->slot));
        }
        write_value(w->out, field->name, &value);
    }
}

static void write_node(tree_writer *w, sc_stage *stage, uint32_t slot, int level) {
    sc_node_id id = sc_engine_id_at(w->engine, stage, slot);
    const sc_node *node = sc_engine_node(w->engine, id);
    if (node->flags & SC_NODE_INTERNAL) return;
    if (w->left <= 0 || level > MAX_LEVELS) {
        w->truncated = true;
        return;
    }
    w->left--;
    sc_json_open(w->out, NULL, '{');
    sc_json_text(w->out, "kind", sc_kind_names[sc_node_kind(node)]);
    write_fields(w, node);
    sc_json_number(w->out, "running", (double)sc_node_running(w->engine, id));
    sc_json_bool(w->out, "paused", node->flags & SC_NODE_PAUSED);
    if (stage->table.slots[slot].first_child) {
        sc_json_open(w->out, "children", '[');
        SC_EACH_CHILD(child, &stage->table, slot) {
            write_node(w, stage, child, level + 1);
            if (w->truncated && w->left <= 0) break;
        }
        sc_json_close(w->out, ']');
    }
    sc_json_close(w->out, '}');
}

void sc_route_scene(const sc_api_call *call) {
    tree_writer w = {sc_api_engine(call->api), .left = DEFAULT_NODES};
    const char *limit = strstr(sc_request_about(call->request)->query, "limit=");
    char *end = "";
    if (limit) w.left = strtol(limit + strlen("limit="), &end, 10);
    if (w.left < 1 || w.left > SC_MAX_NODES || (*end && *end != ',' && *end != '&')) {
        sc_answer_error(call, 400, "limit is a number of nodes from 1 to %d", SC_MAX_NODES);
        return;
    }
    w.out = sc_answer_begin_at(sc_api_engine(call->api)->tick);
    sc_json_open(w.out, "stages", '[');
    for (size_t i = 0; i < w.engine->stages.count; i++) write_node(&w, w.engine->stages.items[i], SC_ROOT, 0);
    sc_json_close(w.out, ']');
    sc_json_bool(w.out, "truncated", w.truncated);
    sc_answer_send(call, 200, w.out);
}

/* Whoever started an action over HTTP may have no scene to handle its calls, so subscribers get them too. */
static void raise_event(void *context, const char *name, json_t *payload, bool from_action) {
    sc_api *api = context;
    if (from_action && sc_event_stream_subscribers(api->events)) {
        sc_buffer *text = sc_json_print(payload);
        sc_event_stream_publish(api->events, name, sc_buffer_bytes(text));
        sc_buffer_release(text);
    }
    sc_scene_io_deliver_event(api->io, name, payload);
}

void sc_route_commands(const sc_api_call *call) {
    sc_api *api = call->api;
    size_t fault;
    sc_error err;
    if (sc_commands_apply(sc_api_engine(api), call->body, (sc_event_sink){api, raise_event}, &fault, &err)) {
        api->commands_applied += json_array_size(call->body);
        sc_buffer *out = sc_answer_begin_at(sc_api_engine(call->api)->tick);
        sc_json_number(out, "applied", (double)json_array_size(call->body));
        sc_answer_send(call, 200, out);
        return;
    }
    api->refusals.command++;
    sc_buffer *out = sc_answer_begin();
    sc_json_text(out, "error", err.message);
    if (fault != SC_NO_COMMAND) sc_json_number(out, "index", (double)fault);
    sc_answer_send(call, 400, out);
}

void sc_route_reload(const sc_api_call *call) {
    sc_pending_calls_retain(call->api->pending, call->id);
    sc_input_queue_push(call->api->desc.inputs, SC_QUOTA_UNLIMITED, &(sc_input){SC_INPUT_RELOAD, .reload = {call->id}});
}

void sc_api_finish_reload(sc_api *api, uint64_t request_id, const char *failure) {
    const sc_api_call *call = sc_pending_calls_find(api->pending, request_id);
    if (!call) return;
    if (failure)
        sc_answer_error(call, 422, "%s", failure);
    else
        sc_answer_send(call, 200, sc_answer_begin_at(sc_api_engine(api)->tick));
    sc_pending_calls_release(api->pending, request_id);
}
