#include "server/control/state.h"

#include <inttypes.h>

#include "shared/clock.h"

enum { MAX_HELD_BYTES = 256 * 1024 * 1024, HELD_OVERHEAD_BYTES = 512, MAX_SURFACES = 64 };

static int no_event(void *context, const char *name, json_t *payload) {
    (void)context, (void)name, (void)payload;
    return 0;
}

static int no_osc(void *context, const sc_osc_message *message) {
    (void)context, (void)message;
    return 0;
}

static bool no_check(void *context, const char *key, json_t *value, sc_error *reason) {
    (void)context, (void)key, (void)value, (void)reason;
    return true;
}

static void no_watch(void *context, const char *key, json_t *value) { (void)context, (void)key, (void)value; }

sc_outside *sc_outside_create(sc_control *control, sc_engine *engine) {
    sc_outside *outside = SC_NEW(sc_outside);
    *outside = (sc_outside){control, engine, .hooks = {NULL, no_event, no_osc, no_check, no_watch}};
    return outside;
}

void sc_outside_set_hooks(sc_outside *outside, sc_outside_hooks hooks) { outside->hooks = hooks; }

static void deliver(sc_control *control, const char *name, const sc_endpoint *to, const sc_buffer *bytes) {
    if (name)
        sc_events_publish(control, name, sc_buffer_bytes(bytes));
    else if (control->sender)
        sc_sender_send(control->sender, to, sc_buffer_bytes(bytes));
}

/* Carries out what was held back if the show is live, and forgets it either way. */
static void let_go(sc_outside *outside) {
    sc_held_write *write = outside->writes;
    HASH_CLEAR(hh, outside->writes);
    for (sc_held_write *next; write; write = next) {
        next = write->hh.next;
        if (outside->live) sc_kv_set(outside->control->kv, write->key, write->value);
        sc_buffer_release(write->value.text);
        free(write->key);
        free(write);
    }
    for (size_t i = 0; i < outside->messages.count; i++) {
        const sc_held_message *message = &outside->messages.items[i];
        if (outside->live) deliver(outside->control, message->name, message->to, message->bytes);
        sc_buffer_release(message->bytes);
        free(message->name);
        free(message->to);
    }
    outside->messages.count = 0;
}

void sc_outside_destroy(sc_outside *outside) {
    if (!outside) return;
    if (outside->control->outside == outside) outside->control->outside = NULL;
    let_go(outside);
    for (size_t i = 0; i < outside->unknown_addresses.count; i++) free(outside->unknown_addresses.items[i]);
    free(outside->unknown_addresses.items);
    free(outside->messages.items);
    free(outside->surfaces.items);
    free(outside);
}

void sc_control_swap(sc_control *control, sc_outside *outside) {
    control->outside = outside;
    outside->live = true;
    if (control->has_swapped) {
        sc_buffer *payload = sc_buffer_create(32);
        sc_buffer_printf(payload, "{\"tick\":%" PRIu64 "}", outside->engine->tick);
        sc_events_publish(control, "reloaded", sc_buffer_bytes(payload));
        sc_buffer_release(payload);
    }
    control->has_swapped = true;
    let_go(outside);
    sc_surfaces_arrange(control);
}

static bool hold(sc_outside *outside, const sc_buffer *bytes, sc_error *err) {
    outside->held_bytes += HELD_OVERHEAD_BYTES + (bytes ? bytes->size : 0);
    return outside->held_bytes <= MAX_HELD_BYTES ||
           sc_fail(err, "a scene's top level may store and send at most %d bytes", MAX_HELD_BYTES);
}

static sc_held_write *held_write(const sc_outside *outside, const char *key) {
    sc_held_write *write;
    HASH_FIND_STR(outside->writes, key, write);
    return write;
}

sc_kv_value sc_outside_get(const sc_outside *outside, const char *key) {
    const sc_held_write *write = held_write(outside, key);
    return write ? write->value : sc_kv_get(outside->control->kv, key);
}

bool sc_outside_set(sc_outside *outside, const char *key, sc_buffer *text, sc_error *err) {
    if (!sc_kv_fits(outside->control->kv, key, text, err)) return false;
    sc_kv_value value = {text, sc_clock_unix_us()};
    if (outside->live) {
        sc_kv_set(outside->control->kv, key, value);
        return true;
    }
    if (!hold(outside, text, err)) return false;
    sc_held_write *write = held_write(outside, key);
    if (!write) {
        if (HASH_COUNT(outside->writes) >= SC_MAX_KEYS)
            return sc_fail(err, "the store holds at most %d keys", SC_MAX_KEYS);
        write = SC_NEW(sc_held_write);
        write->key = sc_copy_text(key);
        HASH_ADD_STR(outside->writes, key, write);
    }
    if (text) sc_buffer_retain(text);
    sc_buffer_release(write->value.text);
    write->value = value;
    return true;
}

static bool post(sc_outside *outside, const char *name, const sc_endpoint *to, sc_buffer *bytes, sc_error *err) {
    if (outside->live) {
        deliver(outside->control, name, to, bytes);
        return true;
    }
    if (!hold(outside, bytes, err)) return false;
    sc_held_message message = {sc_copy_text(name), to ? sc_copy(to, sizeof *to) : NULL, sc_buffer_retain(bytes)};
    SC_PUSH(outside->messages, message);
    return true;
}

bool sc_outside_emit(sc_outside *outside, const char *name, sc_buffer *payload, sc_error *err) {
    return post(outside, name, NULL, payload, err);
}

bool sc_outside_send(sc_outside *outside, const sc_endpoint *to, sc_buffer *packet, sc_error *err) {
    return post(outside, NULL, to, packet, err);
}

void sc_outside_expect_osc(const sc_outside *outside) {
    if (outside->control->desc.gateway && !outside->control->osc_port)
        sc_log_warning("the scene calls sc.on_osc, but no OSC can arrive: start the server with --osc PORT");
}

bool sc_outside_add_surface(sc_outside *outside, const sc_surface_desc *desc, sc_error *err) {
    sc_address address;
    if (!sc_endpoint_resolve(&desc->listen, false, &address, err)) return sc_fail_within(err, "listen");
    if (outside->surfaces.count == MAX_SURFACES) return sc_fail(err, "a scene has at most %d TUIO ports", MAX_SURFACES);
    for (size_t i = 0; i < outside->surfaces.count && desc->listen.port; i++)
        if (outside->surfaces.items[i].listen.port == desc->listen.port)
            return sc_fail(err, "TUIO port %d has a rectangle already; give each its own port", desc->listen.port);
    SC_PUSH(outside->surfaces, *desc);
    if (outside->control->outside == outside) sc_surfaces_add(outside->control, desc);
    return true;
}
