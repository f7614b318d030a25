#include "client/bot/binding.h"

#include <math.h>

#include "shared/text.h"

#define LONGEST_S 1e8

sc_bot_task *sc_bot_check_task(lua_State *L) {
    sc_bot_task **handle = luaL_testudata(L, 1, SC_BOT_CLASS);
    if (!handle) luaL_error(L, "call a bot's methods with a colon, as in bot:wait(1)");
    return handle ? *handle : NULL;
}

sc_bot_task *sc_bot_check_self(lua_State *L) {
    sc_bot_task *task = sc_bot_check_task(L);
    if (task->thread != L) luaL_error(L, "only a bot's own function may do this, not another bot's or a coroutine");
    return task;
}

int64_t sc_bot_check_duration(lua_State *L, int index, const char *what) {
    return llround(sc_bot_check_number(L, index, what, 0, LONGEST_S) * 1e6);
}

int sc_bot_suspend(lua_State *L, int64_t wake_us, bool wake_on_message, lua_KFunction next, lua_KContext context) {
    sc_bot *bot = sc_bot_check_self(L)->bot;
    bot->wake_us = wake_us;
    bot->wake_on_message = wake_on_message;
    return lua_yieldk(L, 0, context, next);
}

int sc_bot_park(lua_State *L) { return sc_bot_suspend(L, SC_NEVER, false, NULL, 0); }

double sc_bot_check_number(lua_State *L, int index, const char *what, double min, double max) {
    if (lua_type(L, index) != LUA_TNUMBER) luaL_error(L, "%s must be a number, not %s", what, luaL_typename(L, index));
    double value = lua_tonumber(L, index);
    if (!(value >= min && value <= max)) {
        sc_error err;
        sc_error_set(&err, "%s must be from %g to %g, not %g", what, min, max, value);
        luaL_error(L, "%s", err.message);
    }
    return value;
}

const char *sc_bot_check_text(lua_State *L, int index, const char *what, size_t max_size) {
    if (lua_type(L, index) != LUA_TSTRING) luaL_error(L, "%s must be a string, not %s", what, luaL_typename(L, index));
    size_t size;
    const char *text = lua_tolstring(L, index, &size);
    if (size > max_size) luaL_error(L, "%s is longer than %d bytes", what, (int)max_size);
    if (!sc_text_valid(text, size)) luaL_error(L, "%s must be UTF-8 text", what);
    return text;
}

int sc_bot_check_choice(lua_State *L, int index, const char *what, const char *const *choices, size_t count) {
    const char *word = luaL_tolstring(L, index, NULL);
    int found = sc_text_index(word, choices, count);
    if (found < 0) {
        sc_error err;
        sc_error_unknown(&err, what, word, choices, count);
        luaL_error(L, "%s", err.message);
    }
    lua_pop(L, 1);
    return found;
}

void sc_bot_check_options(lua_State *L, int index, const char *const *names, size_t count) {
    lua_settop(L, index);
    if (lua_isnil(L, index)) {
        lua_newtable(L);
        lua_replace(L, index);
    }
    luaL_checktype(L, index, LUA_TTABLE);
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) sc_bot_check_choice(L, -2, "option", names, count);
}
