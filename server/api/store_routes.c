/* The store's routes. */
#include "server/api/routes.h"

#include "shared/clock.h"

static int64_t age_us(sc_kv_value value) { return SC_MAX(sc_clock_unix_us() - value.written_us, 0); }

static void write_key(void *out, const char *key, sc_kv_value value) {
    sc_json_open(out, NULL, '{');
    sc_json_text(out, "key", key);
    sc_json_number(out, "bytes", (double)value.text->size);
    sc_json_number(out, "age", (double)age_us(value) / 1e6);
    sc_json_close(out, '}');
}

void sc_route_keys(const sc_call_in *call) {
    sc_buffer *out = sc_answer_begin();
    sc_json_open(out, "keys", '[');
    sc_kv_each(call->control->kv, write_key, out);
    sc_json_close(out, ']');
    sc_answer_send(call, 200, out);
}

void sc_route_get(const sc_call_in *call) {
    sc_kv_value value = sc_kv_get(call->control->kv, call->name);
    if (value.text)
        sc_request_respond(call->request, &(sc_response){200, "application/json", .body = value.text});
    else
        sc_request_refuse(call->request, 404, NULL, "the store has no key '%s'", call->name);
}

static void on_saved(void *context, sc_kv_outcome outcome, const char *failure) {
    sc_call_in *call = context;
    const sc_scene_io *io = call->control->io;
    if (outcome == SC_KV_STORED && io) io->hooks.stored(io->hooks.context, call->name, call->body);
    if (outcome == SC_KV_FAILED)
        sc_request_refuse(call->request, 507, NULL, "it was not saved, and nothing has changed: %s", failure);
    else
        sc_request_respond(call->request, &(sc_response){.status = 204});
    sc_calls_drop(call);
}

static void commit(const sc_call_in *call) {
    sc_kv_value value = {call->text, sc_clock_unix_us()};
    sc_kv_commit(call->control->kv, call->name, value, on_saved, sc_calls_keep(call));
}

void sc_route_put(const sc_call_in *call) {
    const sc_scene_io_hooks *hooks = &call->control->io->hooks;
    sc_error err;
    if (!sc_kv_fits(call->control->kv, call->name, call->text, &err)) {
        sc_request_refuse(call->request, 507, NULL, "%s", err.message);
    } else if (!hooks->check(hooks->context, call->name, call->body, &err)) {
        call->control->refusals[SC_CONTROL_REFUSED_STORE_CHECK]++;
        sc_request_refuse(call->request, 422, NULL, "%s", err.message);
    } else {
        commit(call);
    }
}

void sc_route_delete(const sc_call_in *call) { commit(call); }
