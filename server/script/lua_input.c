/* The events "key", "text" and "gamepad". */
#include "server/script/lua_questions.h"
#include "server/script/lua_screens.h"

static const struct {
    const char *name;
    sc_message_type type;
    sc_listen_bit bit;
} events[] = {
    {"key", SC_MSG_KEYBOARD, SC_LISTEN_KEYS},
    {"text", SC_MSG_TEXT, SC_LISTEN_TEXT},
    {"gamepad", SC_MSG_GAMEPAD, SC_LISTEN_GAMEPADS},
};

static void push_key(lua_State *L, const sc_msg_keyboard *key) {
    lua_createtable(L, 0, 7);
    sc_lua_set_text(L, "name", key->name);
    sc_lua_set_text(L, "code", key->code);
    sc_lua_set_bool(L, "down", key->down);
    sc_lua_set_bool(L, "repeated", key->repeated);
    sc_lua_set_bool(L, "shift", key->shift);
    sc_lua_set_bool(L, "ctrl", key->ctrl);
    sc_lua_set_bool(L, "alt", key->alt);
}

#define QUOTED(name) #name,
static const char *const button_names[] = {SC_GAMEPAD_BUTTONS(QUOTED)};
static const char *const axis_names[SC_GAMEPAD_AXIS_COUNT] = {SC_GAMEPAD_AXES(QUOTED)};

static void push_gamepad(lua_State *L, const sc_msg_gamepad *pad) {
    lua_createtable(L, 0, 4);
    lua_pushinteger(L, pad->index + 1);
    lua_setfield(L, -2, "index");
    sc_lua_set_bool(L, "connected", pad->connected);
    lua_createtable(L, 0, SC_COUNT(button_names));
    for (size_t i = 0; i < SC_COUNT(button_names); i++) sc_lua_set_bool(L, button_names[i], pad->buttons >> i & 1);
    lua_setfield(L, -2, "buttons");
    lua_createtable(L, 0, SC_COUNT(axis_names));
    for (size_t i = 0; i < SC_COUNT(axis_names); i++) {
        int hundredths = i < SC_GAMEPAD_STICK_AXIS_COUNT ? pad->axes[i] : SC_MAX(pad->axes[i], 0);
        sc_lua_push_number(L, (double)hundredths / SC_GAMEPAD_AXIS_SCALE);
        lua_setfield(L, -2, axis_names[i]);
    }
    lua_setfield(L, -2, "axes");
}

typedef struct {
    const sc_client *client;
    const sc_message *message;
    bool to_question;
} control_input;

static int fire(lua_State *L) {
    const control_input *input = lua_touserdata(L, 1);
    const sc_message *message = input->message;
    size_t event = 0;
    while (events[event].type != message->type) event++;
    sc_lua_push_client(L, input->client->id);
    if (message->type == SC_MSG_KEYBOARD) push_key(L, &message->keyboard);
    if (message->type == SC_MSG_TEXT) lua_pushstring(L, message->text);
    if (message->type == SC_MSG_GAMEPAD) push_gamepad(L, &message->gamepad);
    if (input->to_question)
        sc_lua_type_into_question(L, input->client, events[event].name);
    else
        sc_lua_fire(L, events[event].name, 2);
    return 0;
}

static void on_input(void *script, sc_client *client, const sc_message *message, bool to_question) {
    sc_script_call(script, fire, &(control_input){client, message, to_question});
}

static int find_listeners(lua_State *L) {
    uint32_t *listening = lua_touserdata(L, 1);
    for (size_t i = 0; i < SC_COUNT(events); i++)
        if (sc_lua_has_listeners(L, events[i].name)) *listening |= events[i].bit;
    return 0;
}

static uint32_t listening_of(void *script) {
    uint32_t listening = 0;
    sc_script_call(script, find_listeners, &listening);
    return listening;
}

void sc_lua_open_input(lua_State *L) {
    sc_screen_table *screen_table = sc_lua_screen_table(L);
    if (!screen_table) return;
    screen_table->input_hooks = (sc_input_hooks){sc_lua_script(L), listening_of, on_input, sc_lua_answer_question};
    for (size_t i = 0; i < SC_COUNT(events); i++) sc_lua_declare_event(L, events[i].name);
}
