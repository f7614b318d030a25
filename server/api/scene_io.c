#include "server/api/state.h"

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

sc_scene_io *sc_scene_io_create(sc_control *control, sc_engine *engine) {
    sc_scene_io *io = SC_NEW(sc_scene_io);
    *io = (sc_scene_io){control, engine, .hooks = {NULL, no_event, no_osc, no_check, no_watch}};
    return io;
}

void sc_scene_io_set_hooks(sc_scene_io *io, sc_scene_io_hooks hooks) { io->hooks = hooks; }

static void deliver(sc_control *control, const char *name, const sc_endpoint *to, const sc_buffer *bytes) {
    if (name)
        sc_events_publish(control, name, sc_buffer_bytes(bytes));
    else if (control->sender)
        sc_sender_send(control->sender, to, sc_buffer_bytes(bytes));
}

/* Carries out what was held back if the show is live, and forgets it either way. */
static void let_go(sc_scene_io *io) {
    sc_held_write *write = io->writes;
    HASH_CLEAR(hh, io->writes);
    for (sc_held_write *next; write; write = next) {
        next = write->hh.next;
        if (io->live) sc_kv_set(io->control->kv, write->key, write->value);
        sc_buffer_release(write->value.text);
        free(write->key);
        free(write);
    }
    for (size_t i = 0; i < io->messages.count; i++) {
        const sc_held_message *message = &io->messages.items[i];
        if (io->live) deliver(io->control, message->name, message->to, message->bytes);
        sc_buffer_release(message->bytes);
        free(message->name);
        free(message->to);
    }
    io->messages.count = 0;
}

void sc_scene_io_destroy(sc_scene_io *io) {
    if (!io) return;
    if (io->control->io == io) io->control->io = NULL;
    let_go(io);
    for (size_t i = 0; i < io->unknown_addresses.count; i++) free(io->unknown_addresses.items[i]);
    free(io->unknown_addresses.items);
    free(io->messages.items);
    free(io->surfaces.items);
    free(io);
}

void sc_control_swap(sc_control *control, sc_scene_io *io) {
    control->io = io;
    io->live = true;
    if (control->has_swapped) {
        sc_buffer *payload = sc_buffer_create(32);
        sc_buffer_printf(payload, "{\"tick\":%" PRIu64 "}", io->engine->tick);
        sc_events_publish(control, "reloaded", sc_buffer_bytes(payload));
        sc_buffer_release(payload);
    }
    control->has_swapped = true;
    let_go(io);
    sc_surfaces_arrange(control);
}

static bool hold(sc_scene_io *io, const sc_buffer *bytes, sc_error *err) {
    io->held_bytes += HELD_OVERHEAD_BYTES + (bytes ? bytes->size : 0);
    return io->held_bytes <= MAX_HELD_BYTES ||
           sc_fail(err, "a scene's top level may store and send at most %d bytes", MAX_HELD_BYTES);
}

static sc_held_write *held_write(const sc_scene_io *io, const char *key) {
    sc_held_write *write;
    HASH_FIND_STR(io->writes, key, write);
    return write;
}

sc_kv_value sc_scene_io_get(const sc_scene_io *io, const char *key) {
    const sc_held_write *write = held_write(io, key);
    return write ? write->value : sc_kv_get(io->control->kv, key);
}

bool sc_scene_io_set(sc_scene_io *io, const char *key, sc_buffer *text, sc_error *err) {
    if (!sc_kv_fits(io->control->kv, key, text, err)) return false;
    sc_kv_value value = {text, sc_clock_unix_us()};
    if (io->live) {
        sc_kv_set(io->control->kv, key, value);
        return true;
    }
    if (!hold(io, text, err)) return false;
    sc_held_write *write = held_write(io, key);
    if (!write) {
        if (HASH_COUNT(io->writes) >= SC_MAX_KEYS) return sc_fail(err, "the store holds at most %d keys", SC_MAX_KEYS);
        write = SC_NEW(sc_held_write);
        write->key = sc_copy_text(key);
        HASH_ADD_STR(io->writes, key, write);
    }
    if (text) sc_buffer_retain(text);
    sc_buffer_release(write->value.text);
    write->value = value;
    return true;
}

static bool post(sc_scene_io *io, const char *name, const sc_endpoint *to, sc_buffer *bytes, sc_error *err) {
    if (io->live) {
        deliver(io->control, name, to, bytes);
        return true;
    }
    if (!hold(io, bytes, err)) return false;
    sc_held_message message = {sc_copy_text(name), to ? sc_copy(to, sizeof *to) : NULL, sc_buffer_retain(bytes)};
    SC_PUSH(io->messages, message);
    return true;
}

bool sc_scene_io_emit(sc_scene_io *io, const char *name, sc_buffer *payload, sc_error *err) {
    return post(io, name, NULL, payload, err);
}

bool sc_scene_io_send(sc_scene_io *io, const sc_endpoint *to, sc_buffer *packet, sc_error *err) {
    return post(io, NULL, to, packet, err);
}

void sc_scene_io_expect_osc(const sc_scene_io *io) {
    if (io->control->desc.net && !io->control->osc_port)
        sc_log_warning("the scene calls sc.on_osc, but no OSC can arrive: start the server with --osc PORT");
}

bool sc_scene_io_add_surface(sc_scene_io *io, const sc_surface_desc *desc, sc_error *err) {
    sc_address address;
    if (!sc_endpoint_resolve(&desc->listen, false, &address, err)) return sc_fail_within(err, "listen");
    if (io->surfaces.count == MAX_SURFACES) return sc_fail(err, "a scene has at most %d TUIO ports", MAX_SURFACES);
    for (size_t i = 0; i < io->surfaces.count && desc->listen.port; i++)
        if (io->surfaces.items[i].listen.port == desc->listen.port)
            return sc_fail(err, "TUIO port %d has a rectangle already; give each its own port", desc->listen.port);
    SC_PUSH(io->surfaces, *desc);
    if (io->control->io == io) sc_surfaces_add(io->control, desc);
    return true;
}
