/* These bindings are sc.sheet and sprite:animation. */
#include "server/content/content.h"
#include "server/script/binding.h"

#define DEFAULT_FRAME_SECONDS 0.1
#define ACTION_FROM_DATA "action from data" /* The registry holds sc.action under this key. */

/* Copies an option into the sheet's table, which is at the top of the stack, and returns whether it was given. */
static bool copy_option(lua_State *L, const char *name) {
    bool given = lua_getfield(L, 2, name) != LUA_TNIL;
    if (given) sc_lua_check_bool(L, -1, name);
    lua_setfield(L, -2, name);
    return given;
}

static int load_sheet(lua_State *L) {
    const char *path = sc_lua_check_text(L, 1, NULL, SIZE_MAX);
    sc_lua_default_to_table(L, 2);
    sc_lua_check_options(L, 2, (const char *const[]){"pivots", "scale", NULL});
    lua_createtable(L, 0, 3);
    lua_pushvalue(L, 1);
    lua_setfield(L, -2, "path");
    bool pivots_given = copy_option(L, "pivots"), scale_given = copy_option(L, "scale");
    sc_error err;
    const sc_sheet *sheet = sc_content_sheet(sc_lua_content(L), path, pivots_given, scale_given, &err);
    if (!sheet) return sc_lua_raise(L, &err);
    lua_createtable(L, (int)sheet->names.count, 0);
    for (size_t i = 0; i < sheet->names.count; i++) {
        lua_pushstring(L, sheet->names.items[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "frames");
    lua_createtable(L, (int)sheet->tags.count, 0);
    for (size_t i = 0; i < sheet->tags.count; i++) {
        lua_pushstring(L, sheet->tags.items[i].name);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "tags");
    return 1;
}

/* Appends the data of an action to the list at the top of the stack, and pushes that data. */
static void push_step(lua_State *L, const char *name, double seconds) {
    lua_createtable(L, 3, 0);
    lua_pushstring(L, name);
    lua_rawseti(L, -2, 1);
    lua_pushnumber(L, seconds);
    lua_rawseti(L, -2, 2);
    lua_pushvalue(L, -1);
    lua_rawseti(L, -3, (lua_Integer)lua_rawlen(L, -3) + 1);
}

/* A tag becomes a sequence that sets each frame and then waits. */
static int make_animation(lua_State *L) {
    sc_node_id id = sc_lua_check_node(L, 1);
    const char *tag = sc_lua_check_text(L, 2, NULL, SIZE_MAX);
    double default_s = lua_isnoneornil(L, 3) ? DEFAULT_FRAME_SECONDS : sc_lua_check_range(L, 3, NULL, 0.001, 86400);
    sc_engine *engine = sc_lua_engine(L);
    sc_error err;
    size_t count = sc_sprite_animation(engine, sc_engine_node(engine, id), tag, NULL, &err);
    sc_animation_step *steps = lua_newuserdatauv(L, count * sizeof *steps, 0);
    if (!count || !sc_sprite_animation(engine, sc_engine_node(engine, id), tag, steps, &err))
        return sc_lua_raise_in_call(L, &err);
    lua_getfield(L, LUA_REGISTRYINDEX, ACTION_FROM_DATA);
    lua_createtable(L, (int)(2 * count + 1), 0);
    lua_pushliteral(L, "sequence");
    lua_rawseti(L, -2, 1);
    for (size_t i = 0; i < count; i++) {
        push_step(L, "tween", 0);
        lua_createtable(L, 0, 1);
        lua_pushinteger(L, steps[i].frame);
        lua_setfield(L, -2, "frame");
        lua_rawseti(L, -2, 3);
        lua_pop(L, 1);
        push_step(L, "delay", steps[i].duration_s > 0 ? steps[i].duration_s : default_s);
        lua_pop(L, 1);
    }
    lua_call(L, 1, 1);
    return 1;
}

void sc_lua_open_sheets(lua_State *L) {
    luaL_setfuncs(L, (const luaL_Reg[]){{"sheet", load_sheet}, {0}}, 0);
    sc_lua_class(L, SC_LUA_NODE, (const luaL_Reg[]){{"animation", make_animation}, {0}}, NULL);
    lua_getfield(L, -1, "action");
    lua_setfield(L, LUA_REGISTRYINDEX, ACTION_FROM_DATA);
}
