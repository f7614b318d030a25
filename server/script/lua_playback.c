/* The `ended` callback of videos and sounds. Their other properties are fields of the engine. */
#include "server/engine/playback.h"
#include "server/script/binding.h"

/* This table maps a node to its callback. Its keys are weak, so a callback does not keep a detached node alive. */
#define CALLBACKS "scenecast.ended"

static void check_media_node(lua_State *L) {
    sc_kind kind = sc_node_kind(sc_engine_node(sc_lua_engine(L), sc_lua_check_node(L, 1)));
    if (!sc_kind_plays_media(kind))
        luaL_error(L, "only a video or a sound has 'ended', and this is a %s", sc_kind_names[kind]);
}

static int get_ended(lua_State *L) {
    check_media_node(L);
    lua_getfield(L, LUA_REGISTRYINDEX, CALLBACKS);
    lua_pushvalue(L, 1);
    lua_rawget(L, -2);
    return 1;
}

static int set_ended(lua_State *L) {
    check_media_node(L);
    if (lua_toboolean(L, 3) && !lua_isfunction(L, 3))
        return luaL_error(L, "ended: expected a function or nil, got %s", luaL_typename(L, 3));
    lua_getfield(L, LUA_REGISTRYINDEX, CALLBACKS);
    lua_pushvalue(L, 1);
    if (lua_isfunction(L, 3))
        lua_pushvalue(L, 3);
    else
        lua_pushnil(L);
    lua_rawset(L, -3);
    return 0;
}

static int call_ended(lua_State *L) {
    sc_node_id node = *(const sc_node_id *)lua_touserdata(L, 1);
    lua_getfield(L, LUA_REGISTRYINDEX, CALLBACKS);
    sc_lua_push_node(L, node);
    if (lua_rawget(L, -2) != LUA_TFUNCTION) return 0;
    sc_lua_push_node(L, node);
    lua_call(L, 1, 0);
    return 0;
}

static void on_ended(void *script, sc_node_id node) { sc_script_call(script, call_ended, &node); }

void sc_lua_open_playback(lua_State *L) {
    sc_lua_register_weak_table(L, CALLBACKS, "k");
    sc_lua_class(L, SC_LUA_NODE, NULL, (const sc_lua_field[]){{"ended", get_ended, set_ended}, {0}});
    sc_playbacks_on_ended(sc_lua_engine(L)->playbacks, on_ended, sc_lua_script(L));
}
