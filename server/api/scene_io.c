#include "server/api/scene_io.h"

#include <assert.h>
#include <uthash.h>

#include "shared/clock.h"
#include "shared/log.h"

enum { MAX_HELD_BYTES = 256 * 1024 * 1024, HELD_OVERHEAD_BYTES = 512, MAX_TUIO_PORTS = 64 };

typedef struct {
    char *key;
    sc_kv_value value;
    UT_hash_handle hh;
} held_write;

/* A held message is an event if it has a name, and otherwise an OSC packet. */
typedef struct {
    char *name;
    sc_endpoint *to;
    sc_buffer *bytes;
} held_message;

struct sc_scene_io {
    sc_scene_services services;
    sc_event_stream *events;
    sc_engine *engine;
    sc_scene_io_hooks hooks;
    sc_controls controls;
    bool committed, retired;

    held_write *writes;
    SC_ARRAY(held_message) messages;
    size_t held_bytes;
    SC_ARRAY(sc_tuio_port_desc) tuio_ports;
};

sc_scene_io *sc_scene_io_create(const sc_scene_services *services, sc_event_stream *events, sc_engine *engine) {
    sc_scene_io *io = SC_NEW(sc_scene_io);
    *io = (sc_scene_io){.services = *services, .events = events, .engine = engine};
    return io;
}

sc_engine *sc_scene_io_engine(const sc_scene_io *io) { return io->engine; }
sc_library *sc_scene_io_library(const sc_scene_io *io) { return io->services.library; }
sc_fetcher *sc_scene_io_fetcher(const sc_scene_io *io) { return io->services.fetcher; }
sc_controls *sc_scene_io_controls(sc_scene_io *io) { return &io->controls; }
sc_scene_io_hooks *sc_scene_io_hooks_of(sc_scene_io *io) { return &io->hooks; }

static void send_message(const sc_scene_io *io, const char *name, const sc_endpoint *to, const sc_buffer *bytes) {
    if (name)
        sc_event_stream_publish(io->events, name, sc_buffer_bytes(bytes));
    else if (io->services.osc_sender)
        sc_osc_sender_send(io->services.osc_sender, to, sc_buffer_bytes(bytes));
}

/* Carries out what was held back if the show is committed, and forgets it either way. */
static void flush_held(sc_scene_io *io) {
    held_write *write = io->writes;
    HASH_CLEAR(hh, io->writes);
    for (held_write *next; write; write = next) {
        next = write->hh.next;
        if (io->committed) sc_kv_set(io->services.kv, write->key, write->value);
        sc_buffer_release(write->value.text);
        free(write->key);
        free(write);
    }
    for (size_t i = 0; i < io->messages.count; i++) {
        const held_message *message = &io->messages.items[i];
        if (io->committed) send_message(io, message->name, message->to, message->bytes);
        sc_buffer_release(message->bytes);
        free(message->name);
        free(message->to);
    }
    io->messages.count = 0;
}

void sc_scene_io_destroy(sc_scene_io *io) {
    if (!io) return;
    flush_held(io);
    sc_controls_finish(&io->controls);
    free(io->messages.items);
    free(io->tuio_ports.items);
    free(io);
}

void sc_scene_io_commit(sc_scene_io *io) {
    assert(!io->committed);
    io->committed = true;
    flush_held(io);
    sc_osc_port_forget_unknown(io->services.osc_port);
    sc_tuio_ports_replace(io->services.tuio, io->tuio_ports.items, io->tuio_ports.count);
}

void sc_scene_io_retire(sc_scene_io *io) { io->retired = true; }

/* ---- Calls into the scene. */

int sc_scene_io_deliver_event(sc_scene_io *io, const char *name, json_t *payload) {
    return io->hooks.event ? io->hooks.event(io->hooks.context, name, payload) : 0;
}

static int deliver_osc_message(void *context, const sc_osc_message *message) {
    const sc_scene_io *io = context;
    return io->hooks.osc ? io->hooks.osc(io->hooks.context, message) : 0;
}

void sc_scene_io_deliver_osc(sc_scene_io *io, sc_bytes packet) {
    if (io->services.osc_port) sc_osc_port_apply(io->services.osc_port, packet, deliver_osc_message, io);
}

bool sc_scene_io_check_value(sc_scene_io *io, const char *key, json_t *value, sc_error *reason) {
    const sc_control *control = sc_controls_find_by_key(&io->controls, key);
    json_t *present = control ? sc_scene_io_control_value(io, control) : NULL;
    bool suits = !control || sc_control_check(control, io->services.library, value, present, reason);
    json_decref(present);
    if (!suits) return false;
    return !io->hooks.check || io->hooks.check(io->hooks.context, key, value, reason);
}

void sc_scene_io_deliver_stored(sc_scene_io *io, const char *key, json_t *value) {
    if (io->hooks.stored) io->hooks.stored(io->hooks.context, key, value);
}

bool sc_scene_io_run_control(sc_scene_io *io, const char *name, sc_buffer *download) {
    return io->hooks.run_control(io->hooks.context, name, download);
}

void sc_scene_io_deliver_library_change(sc_scene_io *io, const char *name) {
    if (io->hooks.library_changed) io->hooks.library_changed(io->hooks.context, name);
}

/* ---- Calls from the scene. */

json_t *sc_scene_io_control_value(const sc_scene_io *io, const sc_control *control) {
    return sc_control_value(control, io->services.library, sc_scene_io_get(io, control->key).text);
}

static bool charge_held(sc_scene_io *io, const sc_buffer *bytes, sc_error *err) {
    io->held_bytes += HELD_OVERHEAD_BYTES + (bytes ? bytes->size : 0);
    return io->held_bytes <= MAX_HELD_BYTES ||
           sc_fail(err, "a scene's top level may store and send at most %d bytes", MAX_HELD_BYTES);
}

static held_write *find_held_write(const sc_scene_io *io, const char *key) {
    held_write *write;
    HASH_FIND_STR(io->writes, key, write);
    return write;
}

sc_kv_value sc_scene_io_get(const sc_scene_io *io, const char *key) {
    const held_write *write = find_held_write(io, key);
    return write ? write->value : sc_kv_get(io->services.kv, key);
}

typedef struct {
    const sc_scene_io *io;
    void (*visit)(void *context, const char *key);
    void *context;
} key_visitor;

static void visit_unless_held(void *context, const char *key, sc_kv_value value) {
    (void)value;
    const key_visitor *visitor = context;
    if (!find_held_write(visitor->io, key)) visitor->visit(visitor->context, key);
}

void sc_scene_io_each_key(const sc_scene_io *io, void (*visit)(void *context, const char *key), void *context) {
    sc_kv_each(io->services.kv, visit_unless_held, &(key_visitor){io, visit, context});
    for (const held_write *write = io->writes; write; write = write->hh.next)
        if (write->value.text) visit(context, write->key);
}

bool sc_scene_io_set(sc_scene_io *io, const char *key, sc_buffer *text, sc_error *err) {
    if (!sc_kv_fits(io->services.kv, key, text, err)) return false;
    sc_kv_value value = {text, sc_clock_unix_us()};
    if (io->committed) {
        sc_kv_set(io->services.kv, key, value);
        return true;
    }
    if (!charge_held(io, text, err)) return false;
    held_write *write = find_held_write(io, key);
    if (!write) {
        if (HASH_COUNT(io->writes) >= SC_MAX_KEYS) return sc_fail(err, "the store holds at most %d keys", SC_MAX_KEYS);
        write = SC_NEW(held_write);
        write->key = sc_copy_text(key);
        HASH_ADD_STR(io->writes, key, write);
    }
    if (text) sc_buffer_retain(text);
    sc_buffer_release(write->value.text);
    write->value = value;
    return true;
}

static bool send_or_hold(sc_scene_io *io, const char *name, const sc_endpoint *to, sc_buffer *bytes, sc_error *err) {
    if (io->committed) {
        send_message(io, name, to, bytes);
        return true;
    }
    if (!charge_held(io, bytes, err)) return false;
    held_message message = {sc_copy_text(name), to ? sc_copy(to, sizeof *to) : NULL, sc_buffer_retain(bytes)};
    SC_PUSH(io->messages, message);
    return true;
}

bool sc_scene_io_emit(sc_scene_io *io, const char *name, sc_buffer *payload, sc_error *err) {
    return send_or_hold(io, name, NULL, payload, err);
}

bool sc_scene_io_send_osc(sc_scene_io *io, const sc_endpoint *to, sc_buffer *packet, sc_error *err) {
    return send_or_hold(io, NULL, to, packet, err);
}

void sc_scene_io_expect_osc(const sc_scene_io *io) {
    if (io->services.osc_sender && !io->services.osc_port)
        sc_log_warning("the scene calls sc.on_osc, but no OSC can arrive: start the server with --osc PORT");
}

bool sc_scene_io_add_tuio_port(sc_scene_io *io, const sc_tuio_port_desc *desc, sc_error *err) {
    sc_address address;
    if (!sc_endpoint_resolve(&desc->listen, false, &address, err)) return sc_fail_within(err, "listen");
    if (io->tuio_ports.count == MAX_TUIO_PORTS)
        return sc_fail(err, "a scene has at most %d TUIO ports", MAX_TUIO_PORTS);
    for (size_t i = 0; i < io->tuio_ports.count && desc->listen.port; i++)
        if (io->tuio_ports.items[i].listen.port == desc->listen.port)
            return sc_fail(err, "TUIO port %d has a rectangle already; give each its own port", desc->listen.port);
    SC_PUSH(io->tuio_ports, *desc);
    if (io->committed && !io->retired) sc_tuio_ports_add(io->services.tuio, desc);
    return true;
}
