/* Whole conversations of several clients with a running server. The input is a list of steps: a byte that holds the
 * step and the connection, a byte of size, and a payload. All that the server answers must be well formed. */
#include <stdio.h>

#include "protocol/messages.h"
#include "server/app/server.h"

enum { CLIENTS = 4, FIRST_JSON_CLIENT = 3 };
typedef enum { SEND, HANG_UP, RESUME, TOUCH, WAIT, RELOAD, STEP_COUNT } step;

static const char scene[] =
    "local sc = require 'scenecast'; sc.grace = 3; local room = sc.new_stage {} "
    "sc.screen('s', { stage = room, x = 10, width = 100, key = 'k' }) "
    "sc.stage:add(sc.rect { width = 4000, height = 4000 }):draggable { rotate = true } "
    "sc.stage:add_touch_handler { priority = -1, began = function(touch) "
    "  if touch.finger == 1 then touch.client:watch(room, { x = sc.tick % 9 }) end "
    "  if touch.finger == 2 then touch.client:kick() end "
    "  if touch.finger == 3 then touch.client.overlay:remove() end end } "
    "sc.on('join', function(client) client.overlay:add(sc.circle { radius = 99 }):draggable {} end)";

typedef struct {
    sc_connection_id connection; /* 0 means none. */
    bool closed;                 /* The server has closed it. */
    char token[128];
    sc_msg_view view;
} client;

typedef struct {
    sc_server *server;
    sc_reader *reader;
    client clients[CLIENTS];
    sc_connection_id connections;
    int64_t now_us;
} fuzzer;

static bool speaks_json(const fuzzer *f, const client *c) { return c - f->clients >= FIRST_JSON_CLIENT; }

static client *client_on(fuzzer *f, sc_connection_id connection) {
    for (client *c = f->clients; c < f->clients + CLIENTS; c++)
        if (c->connection == connection) return c;
    return NULL;
}

static void port_send(void *context, sc_connection_id connection, sc_buffer *buffer) {
    fuzzer *f = context;
    client *c = client_on(f, connection);
    if (!c) return;
    sc_bytes rest = sc_buffer_bytes(buffer);
    sc_message message;
    if ((speaks_json(f, c) ? sc_read_json_from_server : sc_read_from_server)(f->reader, &rest, &message, NULL)) abort();
    if (message.type == SC_MSG_WELCOME) snprintf(c->token, sizeof c->token, "%s", message.welcome.token);
    if (message.type == SC_MSG_VIEW) c->view = message.view;
}

static size_t port_backlog(void *context, sc_connection_id connection) {
    return connection % 5 ? 0 : (size_t)((fuzzer *)context)->now_us % 7 * 100000;
}

static void port_close(void *context, sc_connection_id connection, uint16_t code, const char *reason) {
    if (code < SC_BYE_SHUTDOWN || !*reason) abort();
    client *c = client_on(context, connection);
    if (c) c->closed = true;
}

static void port_flush(void *context) { (void)context; }

static void port_flush_now(void *context, sc_connection_id connection) {
    (void)context;
    (void)connection;
}

static void tell(fuzzer *f, const client *c, sc_connection_event_type type, sc_bytes message) {
    sc_fanout_receive(sc_server_fanout(f->server),
                      &(sc_connection_event){type, c->connection, f->now_us, speaks_json(f, c), "::1", message});
}

static void hang_up(fuzzer *f, client *c) {
    if (c->connection) tell(f, c, SC_CONNECTION_CLOSED, (sc_bytes){0});
    c->connection = 0;
    c->closed = false;
}

static void send_bytes(fuzzer *f, client *c, sc_bytes bytes) {
    if (c->closed) hang_up(f, c);
    if (!c->connection) {
        c->connection = ++f->connections;
        tell(f, c, SC_CONNECTION_OPENED, (sc_bytes){0});
    }
    tell(f, c, SC_CONNECTION_MESSAGE, bytes);
}

static void say(fuzzer *f, client *c, sc_message message) {
    sc_buffer *bytes = sc_buffer_create(0);
    (speaks_json(f, c) ? sc_message_write_json : sc_message_write)(bytes, &message);
    send_bytes(f, c, sc_buffer_bytes(bytes));
    sc_buffer_release(bytes);
}

/* The fuzzer could not guess a token or a stream's id, so these two steps know them. */
static void resume(fuzzer *f, client *c, sc_bytes payload) {
    hang_up(f, c);
    const client *bearer = &f->clients[payload.size ? payload.data[0] % CLIENTS : 0];
    say(f, c,
        (sc_message){SC_MSG_HELLO,
                     .hello = {.token = bearer->token, .screen = payload.size > 1 ? "s" : NULL, .key = "k"}});
}

static void touch(fuzzer *f, client *c, sc_bytes payload) {
    if (payload.size < 2) return;
    sc_finger fingers[UINT8_MAX / 3];
    sc_msg_touch batch = {
        1, payload.data[0] % 4, payload.data[1], c->view.stream, c->view.overlay, c->view.rect, fingers, 0};
    for (const uint8_t *at = payload.data + 2; at + 3 <= payload.data + payload.size; at += 3)
        fingers[batch.count++] = (sc_finger){at[0], at[1] / 200.0, at[2] / 200.0};
    say(f, c, (sc_message){SC_MSG_TOUCH, .touch = batch});
}

static void take_step(fuzzer *f, step what, client *c, sc_bytes payload) {
    switch (what) {
    case SEND: send_bytes(f, c, payload); break;
    case HANG_UP: hang_up(f, c); break;
    case RESUME: resume(f, c, payload); break;
    case TOUCH: touch(f, c, payload); break;
    case RELOAD: sc_server_reload(f->server, NULL); break;
    default:
        for (size_t tick = 0; tick <= payload.size; tick++)
            sc_server_tick(f->server, f->now_us = sc_server_due_us(f->server));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzzer f = {.reader = sc_reader_create()};
    f.server = sc_server_create(
        &(sc_server_desc){.scene.text = scene,
                          .hz = 2,
                          .max_clients = CLIENTS - 1,
                          .port = {&f, port_send, port_flush, port_flush_now, port_backlog, port_close, NULL}},
        NULL);
    if (!f.server) abort();
    for (size_t at = 0; at + 2 <= size;) {
        sc_bytes payload = {data + at + 2, SC_MIN(data[at + 1], size - at - 2)};
        take_step(&f, (data[at] & 7) % STEP_COUNT, &f.clients[(data[at] >> 3) % CLIENTS], payload);
        at += 2 + payload.size;
    }
    for (client *c = f.clients; c < f.clients + CLIENTS; c++) hang_up(&f, c);
    take_step(&f, WAIT, NULL, (sc_bytes){.size = 8});
    const sc_show *show = sc_server_show(f.server);
    if (sc_touches_count(show->engine) || sc_screen_table_next(show->screen_table, NULL) ||
        sc_clients_counters(sc_server_clients(f.server))->script_errors)
        abort();
    sc_server_destroy(f.server);
    sc_reader_destroy(f.reader);
    return 0;
}
