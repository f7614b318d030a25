/* This file defines a bot's keys, typed text, wheel and gamepad, and its answers to client:ask. */
#include <ctype.h>
#include <math.h>

#include "client/bot/binding.h"
#include "shared/limits.h"

/* An input is written when the script next waits. */
static bool send_input(sc_bot *bot, sc_message message) { return sc_session_send_input(bot->session, message); }

/* Pushes the code that a key of that name has on a US keyboard. */
static const char *push_code(lua_State *L, const char *name) {
    if (!name[1] && isalpha((unsigned char)*name)) return lua_pushfstring(L, "Key%c", toupper((unsigned char)*name));
    if (!name[1] && isdigit((unsigned char)*name)) return lua_pushfstring(L, "Digit%c", *name);
    bool is_word = name[1] && isupper((unsigned char)*name);
    bool has_twin = !strcmp(name, "Shift") || !strcmp(name, "Control") || !strcmp(name, "Alt") || !strcmp(name, "Meta");
    return lua_pushfstring(L, "%s%s", !strcmp(name, " ") ? "Space" : is_word ? name : "", has_twin ? "Left" : "");
}

/* Returns the name that a keyboard gives the key at index 2. A script may also give the key's code, such as "Space". */
static const char *check_key_name(lua_State *L) {
    const char *name = sc_bot_check_text(L, 2, "the key's name", SC_MAX_KEY_NAME_BYTES);
    luaL_argcheck(L, *name, 2, "a key's name cannot be empty");
    if (!strcmp(name, "Space")) return " ";
    if (strlen(name) == 4 && !strncmp(name, "Key", 3)) return lua_pushfstring(L, "%c", tolower((unsigned char)name[3]));
    if (strlen(name) == 6 && !strncmp(name, "Digit", 5)) return name + 5;
    if (islower((unsigned char)name[0]) && isalpha((unsigned char)name[1]))
        luaL_error(L, "no key named '%s'; give one character, or a name such as \"Enter\" or \"ArrowLeft\"", name);
    return name;
}

static int key_now(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_bot *bot = sc_bot_check_self(L)->bot;
    lua_settop(L, 3);
    sc_msg_keyboard key = {.name = check_key_name(L)};
    bool whole_press = lua_isnoneornil(L, 3);
    if (!whole_press) luaL_checktype(L, 3, LUA_TBOOLEAN);
    if (sc_bot_awaits_first_picture(bot)) return sc_bot_suspend(L, SC_NEVER, true, key_now, 0);
    key.down = whole_press || lua_toboolean(L, 3);
    key.shift = !key.name[1] && isupper((unsigned char)*key.name);
    key.code = push_code(L, key.name);
    lua_pushboolean(L, send_input(bot, (sc_message){SC_MSG_KEYBOARD, .keyboard = key}));
    key.down = false;
    if (whole_press) send_input(bot, (sc_message){SC_MSG_KEYBOARD, .keyboard = key});
    return 1;
}

static int text_now(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_bot *bot = sc_bot_check_self(L)->bot;
    const char *text = sc_bot_check_text(L, 2, "the text", SC_MAX_TYPED_BYTES);
    if (sc_bot_awaits_first_picture(bot)) return sc_bot_suspend(L, SC_NEVER, true, text_now, 0);
    lua_pushboolean(L, *text && send_input(bot, (sc_message){SC_MSG_TEXT, .text = text}));
    return 1;
}

static int wheel_now(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_bot *bot = sc_bot_check_self(L)->bot;
    if (sc_bot_awaits_first_picture(bot)) return sc_bot_suspend(L, SC_NEVER, true, wheel_now, 0);
    int index = 2;
    bool in_overlay = false;
    sc_msg_wheel wheel = {.at = sc_bot_check_target(L, bot, &index, &in_overlay)};
    sc_rect view = sc_bot_view(bot, in_overlay);
    sc_point picture = bot->width ? (sc_point){bot->width, bot->height} : (sc_point){view.width, view.height};
    sc_rect shown = sc_rect_fit(view.width, view.height, picture.x, picture.y);
    wheel.delta.x = sc_bot_check_number(L, index, "dx", -1e6, 1e6) / view.width * shown.width / picture.x;
    wheel.delta.y = sc_bot_check_number(L, index + 1, "dy", -1e6, 1e6) / view.height * shown.height / picture.y;
    lua_pushboolean(L, send_input(bot, (sc_message){SC_MSG_WHEEL, .wheel = wheel}));
    return 1;
}

#define QUOTED(name) #name,

static int gamepad_now(lua_State *L, int status, lua_KContext context) {
    static const char *const buttons[] = {SC_GAMEPAD_BUTTONS(QUOTED)}, *const axes[] = {SC_GAMEPAD_AXES(QUOTED)};
    (void)status, (void)context;
    sc_bot *bot = sc_bot_check_self(L)->bot;
    luaL_checktype(L, 2, LUA_TTABLE);
    if (sc_bot_awaits_first_picture(bot)) return sc_bot_suspend(L, SC_NEVER, true, gamepad_now, 0);
    sc_msg_gamepad pad = {.connected = true};
    for (lua_pushnil(L); lua_next(L, 2); lua_pop(L, 1)) {
        int name = lua_gettop(L) - 1;
        if (lua_isboolean(L, -1))
            pad.buttons |= (uint32_t)lua_toboolean(L, -1)
                           << sc_bot_check_choice(L, name, "button", buttons, SC_COUNT(buttons));
        else
            pad.axes[sc_bot_check_choice(L, name, "axis", axes, SC_COUNT(axes))] =
                (int8_t)lround(sc_bot_check_number(L, name + 1, "an axis", -1, 1) * SC_GAMEPAD_AXIS_SCALE);
    }
    lua_pushboolean(L, send_input(bot, (sc_message){SC_MSG_GAMEPAD, .gamepad = pad}));
    return 1;
}

void sc_bot_push_question(lua_State *L, sc_bot *bot) {
    const sc_msg_ask *question = sc_session_question(bot->session);
    if (!question) {
        lua_pushnil(L);
        return;
    }
    const char *const texts[][2] = {{"label", question->label}, {"value", question->value}, {"kind", question->kind}};
    lua_newtable(L);
    for (size_t i = 0; i < SC_COUNT(texts); i++) {
        lua_pushstring(L, texts[i][1]);
        lua_setfield(L, -2, texts[i][0]);
    }
    lua_pushinteger(L, question->max);
    lua_setfield(L, -2, "max");
}

static int answer_now(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_bot *bot = sc_bot_check_self(L)->bot;
    const char *text = lua_isnoneornil(L, 2) ? NULL : sc_bot_check_text(L, 2, "the answer", SC_MAX_TYPED_BYTES);
    if (sc_bot_awaits_first_picture(bot)) return sc_bot_suspend(L, SC_NEVER, true, answer_now, 0);
    lua_pushboolean(L, sc_session_answer(bot->session, text));
    return 1;
}

int sc_bot_lua_key(lua_State *L) { return key_now(L, LUA_OK, 0); }
int sc_bot_lua_type(lua_State *L) { return text_now(L, LUA_OK, 0); }
int sc_bot_lua_wheel(lua_State *L) { return wheel_now(L, LUA_OK, 0); }
int sc_bot_lua_gamepad(lua_State *L) { return gamepad_now(L, LUA_OK, 0); }
int sc_bot_lua_answer(lua_State *L) { return answer_now(L, LUA_OK, 0); }
