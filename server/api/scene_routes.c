/* The routes that read, change and reload the scene. */
#include "server/api/routes.h"

#include <stdio.h>
#include <string.h>

#include "server/engine/actions.h"
#include "server/engine/field.h"
#include "shared/limits.h"

/* Common JSON readers give up a few hundred levels down, and a node takes two. */
enum { USUAL_NODES = 5000, MAX_LEVELS = 256 };

typedef struct {
    sc_engine *engine;
    sc_buffer *out;
    long left; /* nodes */
    bool truncated;
} writer;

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
    default: break;
    }
}

static void write_fields(const writer *w, const sc_node *node) {
    for (const sc_field *field = sc_fields; field < sc_fields + sc_field_count; field++) {
        if (!(field->kinds >> sc_node_kind(node) & 1)) continue;
        sc_value parts[3], value = sc_field_get(w->engine, node, field, parts);
        char color[8];
        if (field->type == SC_FIELD_COLOR || field->type == SC_FIELD_BACKGROUND) {
            snprintf(color, sizeof color, "#%02x%02x%02x", (uint8_t)parts[0].number, (uint8_t)parts[1].number,
                     (uint8_t)parts[2].number);
            value = sc_value_string(color);
        }
        write_value(w->out, field->name, &value);
    }
}

static void write_node(writer *w, sc_stage *stage, uint32_t slot, int level) {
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

void sc_route_scene(const sc_call_in *call) {
    writer w = {call->control->io->engine, .left = USUAL_NODES};
    const char *limit = strstr(sc_request_about(call->request)->query, "limit=");
    char *end = "";
    if (limit) w.left = strtol(limit + strlen("limit="), &end, 10);
    if (w.left < 1 || w.left > SC_MAX_NODES || (*end && *end != ',' && *end != '&')) {
        sc_request_refuse(call->request, 400, NULL, "limit is a number of nodes from 1 to %d", SC_MAX_NODES);
        return;
    }
    w.out = sc_answer_begin_at_tick(call);
    sc_json_open(w.out, "stages", '[');
    for (size_t i = 0; i < w.engine->stages.count; i++) write_node(&w, w.engine->stages.items[i], SC_ROOT, 0);
    sc_json_close(w.out, ']');
    sc_json_bool(w.out, "truncated", w.truncated);
    sc_answer_send(call, 200, w.out);
}

void sc_route_commands(const sc_call_in *call) {
    sc_control *control = call->control;
    size_t fault;
    sc_error err;
    if (sc_commands_apply(control->io->engine, call->body, sc_events_sink(control), &fault, &err)) {
        control->commands += json_array_size(call->body);
        sc_buffer *out = sc_answer_begin_at_tick(call);
        sc_json_number(out, "applied", (double)json_array_size(call->body));
        sc_answer_send(call, 200, out);
        return;
    }
    control->refusals[SC_CONTROL_REFUSED_COMMAND]++;
    sc_buffer *out = sc_answer_begin();
    sc_json_text(out, "error", err.message);
    if (fault != SC_NO_COMMAND) sc_json_number(out, "index", (double)fault);
    sc_answer_send(call, 400, out);
}

void sc_route_reload(const sc_call_in *call) {
    const sc_control_desc *desc = &call->control->desc;
    sc_error err;
    if (desc->reload(desc->context, &err))
        sc_answer_send(call, 200, sc_answer_begin_at_tick(call));
    else
        sc_request_refuse(call->request, 422, NULL, "%s", err.message);
}
