/* These routes list, read, write and delete the values in the store. */
#include "server/api/routes.h"

#include <assert.h>
#include <utlist.h>

#include "shared/clock.h"

static int64_t age_us(sc_kv_value value) { return SC_MAX(sc_clock_unix_us() - value.written_us, 0); }

static void write_key(void *out, const char *key, sc_kv_value value) {
    sc_json_open(out, NULL, '{');
    sc_json_text(out, "key", key);
    sc_json_number(out, "bytes", (double)value.text->size);
    sc_json_number(out, "age", (double)age_us(value) / 1e6);
    sc_json_close(out, '}');
}

void sc_route_keys(const sc_api_call *call) {
    sc_buffer *out = sc_answer_begin();
    sc_json_open(out, "keys", '[');
    sc_kv_each(call->api->desc.services.kv, write_key, out);
    sc_json_close(out, ']');
    sc_answer_send(call, 200, out);
}

void sc_route_get(const sc_api_call *call) {
    sc_kv_value value = sc_kv_get(call->api->desc.services.kv, call->name);
    if (value.text)
        sc_answer(call, &(sc_response){200, "application/json", .body = value.text});
    else
        sc_answer_error(call, 404, "the store has no key '%s'", call->name);
}

/* A save ties a call to the key that it changes, which for a control is not the name in its path. */
typedef struct sc_store_save {
    struct sc_store_save *prev, *next;
    uint64_t call_id;
    char *key;
    bool has_value;
} store_save;

void sc_api_finish_save(sc_api *api, uint64_t id, sc_kv_outcome outcome, const char *failure) {
    if (!id) return;
    store_save *save = api->saves;
    assert(save && save->call_id == id); /* The store finishes its writes in order. */
    DL_DELETE(api->saves, save);
    const sc_api_call *call = sc_pending_calls_find(api->pending, id);
    if (outcome == SC_KV_STORED && api->io)
        sc_scene_io_deliver_stored(api->io, save->key, save->has_value ? call->body : NULL);
    if (outcome == SC_KV_FAILED)
        sc_answer_error(call, 507, "it was not saved, and nothing has changed: %s", failure);
    else
        sc_answer_done(call);
    sc_pending_calls_release(api->pending, id);
    free(save->key);
    free(save);
}

static bool check_value(const sc_api_call *call, const char *key) {
    sc_error err;
    if (!sc_kv_fits(call->api->desc.services.kv, key, call->text, &err)) {
        sc_answer_error(call, 507, "%s", err.message);
        return false;
    }
    if (sc_scene_io_check_value(call->api->io, key, call->body, &err)) return true;
    call->api->refusals.store_check++;
    sc_answer_error(call, 422, "%s", err.message);
    return false;
}

void sc_store_save(const sc_api_call *call, const char *key, bool has_value) {
    if (has_value && !check_value(call, key)) return;
    sc_api *api = call->api;
    store_save *save = SC_NEW(store_save);
    *save = (store_save){.call_id = call->id, .key = sc_copy_text(key), .has_value = has_value};
    DL_APPEND(api->saves, save);
    sc_pending_calls_retain(api->pending, call->id);
    sc_kv_value value = {has_value ? call->text : NULL, sc_clock_unix_us()};
    if (sc_kv_commit(api->desc.services.kv, key, value, call->id))
        sc_api_finish_save(api, call->id, SC_KV_STORED, NULL);
}

void sc_route_put(const sc_api_call *call) { sc_store_save(call, call->name, true); }
void sc_route_delete(const sc_api_call *call) { sc_store_save(call, call->name, false); }
