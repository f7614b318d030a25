#include "server/clients/controller.h"

#include <stdio.h>

#include "server/clients/state.h"
#include "shared/text.h"

enum { MAX_HELD_KEYS = 32 };

typedef struct {
    char name[SC_MAX_KEY_NAME_BYTES + 1], code[SC_MAX_KEY_NAME_BYTES + 1];
} held_key;

struct sc_held_controls {
    held_key keys[MAX_HELD_KEYS];
    size_t key_count;
    sc_msg_gamepad gamepads[SC_MAX_GAMEPADS];
};

static struct sc_held_controls *held_by(sc_client *client) {
    if (!client->held) client->held = SC_NEW(struct sc_held_controls);
    return client->held;
}

static void deliver(sc_clients *clients, sc_client *client, const sc_message *message, bool to_question) {
    const sc_input_hooks *hooks = &clients->screen_table->input_hooks;
    if (hooks->input) hooks->input(hooks->context, client, message, to_question);
}

/* ---- Keys. */

/* A key is known by its code, because its name changes with Shift. Some on-screen keyboards give no code. */
static held_key *find_held(const sc_client *client, const sc_msg_keyboard *key) {
    for (size_t i = 0; client->held && i < client->held->key_count; i++) {
        held_key *held = &client->held->keys[i];
        if (!strcmp(held->code, key->code) && (*key->code || !strcmp(held->name, key->name))) return held;
    }
    return NULL;
}

/* The key comes up under the name with which it went down. */
static void release_key(sc_clients *clients, sc_client *client, held_key *held, sc_msg_keyboard key) {
    held_key released = *held;
    *held = client->held->keys[--client->held->key_count];
    key.name = released.name;
    key.code = released.code;
    key.down = key.repeated = false;
    deliver(clients, client, &(sc_message){SC_MSG_KEYBOARD, .keyboard = key}, false);
}

static void press_key(sc_clients *clients, sc_client *client, sc_msg_keyboard key) {
    held_key *held = find_held(client, &key);
    key.repeated = held != NULL;
    if (!held) {
        if (held_by(client)->key_count == MAX_HELD_KEYS) return;
        held = &client->held->keys[client->held->key_count++];
        snprintf(held->name, sizeof held->name, "%s", key.name);
        snprintf(held->code, sizeof held->code, "%s", key.code);
    }
    key.name = held->name;
    deliver(clients, client, &(sc_message){SC_MSG_KEYBOARD, .keyboard = key}, false);
}

static bool has_drawn_question(const sc_client *client) { return client->question && client->question->drawn; }

static void apply_key(sc_clients *clients, sc_client *client, const sc_message *message) {
    const sc_msg_keyboard *key = &message->keyboard;
    held_key *held = find_held(client, key);
    if (!*key->name || !sc_text_is_plain(key->name) || !sc_text_is_plain(key->code))
        sc_clients_count_refusals(clients, SC_CAUSE_TYPED_TEXT, 1);
    else if (!key->down && held)
        release_key(clients, client, held, *key);
    else if (key->down && has_drawn_question(client))
        deliver(clients, client, message, true);
    else if (key->down && (clients->listening & SC_LISTEN_KEYS))
        press_key(clients, client, *key);
}

/* ---- Text and gamepads. */

static void apply_text(sc_clients *clients, sc_client *client, const sc_message *message) {
    if (*message->text && sc_text_is_plain(message->text))
        deliver(clients, client, message, has_drawn_question(client));
    else
        sc_clients_count_refusals(clients, SC_CAUSE_TYPED_TEXT, 1);
}

static void apply_gamepad(sc_clients *clients, sc_client *client, const sc_msg_gamepad *pad) {
    sc_msg_gamepad *known = &held_by(client)->gamepads[pad->index];
    if (sc_gamepad_equal(known, pad)) return;
    *known = *pad;
    deliver(clients, client, &(sc_message){SC_MSG_GAMEPAD, .gamepad = *pad}, false);
}

void sc_controller_apply(sc_clients *clients, sc_client *client, const sc_message *message) {
    if (!client->assignment.joined) return;
    if (message->type == SC_MSG_KEYBOARD) apply_key(clients, client, message);
    if (message->type == SC_MSG_TEXT) apply_text(clients, client, message);
    if (message->type == SC_MSG_GAMEPAD && (clients->listening & SC_LISTEN_GAMEPADS))
        apply_gamepad(clients, client, &message->gamepad);
}

/* ---- Letting go. */

static void release_held(sc_clients *clients, sc_client *client, uint32_t inputs) {
    struct sc_held_controls *held = client->held;
    while (held && held->key_count && (inputs & SC_LISTEN_KEYS))
        release_key(clients, client, &held->keys[held->key_count - 1], (sc_msg_keyboard){0});
    for (uint32_t index = 0; held && index < SC_MAX_GAMEPADS && (inputs & SC_LISTEN_GAMEPADS); index++)
        apply_gamepad(clients, client, &(sc_msg_gamepad){.index = index});
}

void sc_controller_release(sc_clients *clients, sc_client *client) {
    sc_touches_cancel_client(sc_clients_engine(clients), client->id);
    release_held(clients, client, SC_LISTEN_KEYS | SC_LISTEN_GAMEPADS);
}

void sc_controller_share_listening(sc_clients *clients) {
    const sc_input_hooks *hooks = &clients->screen_table->input_hooks;
    uint32_t listening = hooks->listening ? hooks->listening(hooks->context) : 0;
    if (sc_touches_want_wheel(sc_clients_engine(clients))) listening |= SC_LISTEN_WHEEL;
    /* Listening stops only once a second, so that a listener that comes and goes does not keep a crowd busy. */
    if (sc_clients_tick(clients) % (uint64_t)clients->desc.hz) listening |= clients->listening;
    if (listening == clients->listening) return;
    uint32_t stopped = clients->listening & ~listening;
    clients->listening = listening;
    for (sc_client *client = clients->table.by_id; client && stopped; client = client->hh.next)
        release_held(clients, client, stopped);
    sc_router_share(clients->desc.router, &(sc_message){SC_MSG_LISTEN, .listen = listening}, listening != 0);
}
