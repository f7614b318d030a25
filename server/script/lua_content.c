/* sc.sheet, sprite:animation, sc.load, sc.preload and sc.unload. */
#include "server/content/content.h"
#include "server/script/binding.h"

#define DEFAULT_FRAME_SECONDS 0.1

/* The registry holds sc.action, and a table from the id of each load under way to its continuation. */
#define ACTION_FROM_DATA "action from data"
#define PENDING_LOADS "pending loads"

static sc_content *check_content(lua_State *L) {
    sc_content *content = sc_lua_desc(L)->content;
    if (!content) luaL_error(L, "this scene cannot load files");
    return content;
}

/* ---- Sheets */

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
    const sc_sheet *sheet = sc_content_sheet(check_content(L), path, pivots_given, scale_given, &err);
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

/* ---- Loading and preloading */

/* Checks for a path or a sheet. A sheet is replaced on the stack by its path. */
static const char *check_path(lua_State *L, int index) {
    if (lua_istable(L, index)) {
        luaL_argexpected(L, lua_getfield(L, index, "path") == LUA_TSTRING, index, "a path or a sheet");
        lua_replace(L, index);
    }
    return sc_lua_check_text(L, index, NULL, SIZE_MAX);
}

static int preload(lua_State *L) {
    sc_error err;
    for (int i = 1, count = lua_gettop(L); i <= count; i++)
        if (!sc_content_preload(check_content(L), check_path(L, i), &err)) return sc_lua_raise(L, &err);
    return 0;
}

static int unload(lua_State *L) {
    sc_error err;
    for (int i = 1, count = lua_gettop(L); i <= count; i++)
        if (!sc_content_unload(check_content(L), check_path(L, i), &err)) return sc_lua_raise(L, &err);
    return 0;
}

static int load(lua_State *L) {
    const char *path = check_path(L, 1);
    sc_content *content = check_content(L);
    lua_settop(L, 2);
    sc_ref continuation = sc_lua_keep_continuation(L, 2, "sc.load");
    sc_error err;
    uint64_t id = sc_content_load(content, path, &err);
    if (!id) {
        sc_script_drop(sc_lua_script(L), continuation);
        return sc_lua_raise_in_call(L, &err);
    }
    lua_getfield(L, LUA_REGISTRYINDEX, PENDING_LOADS);
    lua_pushinteger(L, continuation);
    lua_rawseti(L, -2, (lua_Integer)id);
    lua_pop(L, 1);
    return sc_lua_await(L, 2);
}

typedef struct {
    uint64_t id;
    const char *failure;
} load_outcome;

/* A load that an earlier show began has no continuation here. */
static int continue_load(lua_State *L) {
    const load_outcome *outcome = lua_touserdata(L, 1);
    lua_getfield(L, LUA_REGISTRYINDEX, PENDING_LOADS);
    if (lua_rawgeti(L, -1, (lua_Integer)outcome->id) == LUA_TNIL) return 0;
    sc_ref continuation = lua_tointeger(L, -1);
    lua_pushnil(L);
    lua_rawseti(L, -3, (lua_Integer)outcome->id);
    lua_pushboolean(L, !outcome->failure);
    lua_pushstring(L, outcome->failure);
    sc_lua_continue(L, continuation, 2);
    return 0;
}

void sc_script_finish_load(sc_script *script, uint64_t id, const char *failure) {
    sc_script_call(script, continue_load, &(load_outcome){id, failure});
}

/* A carriage return is escaped too, because the markup parser would turn it into a line feed. */
static int escape_markup(lua_State *L) {
    static const char special[] = "&<>'\"\r";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&apos;", "&quot;", "&#13;"};
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size);
    luaL_Buffer out;
    luaL_buffinit(L, &out);
    for (size_t i = 0; i < size; i++) {
        const char *found = text[i] ? strchr(special, text[i]) : NULL;
        if (found)
            luaL_addstring(&out, entities[found - special]);
        else
            luaL_addchar(&out, text[i]);
    }
    luaL_pushresult(&out);
    return 1;
}

void sc_lua_open_content(lua_State *L) {
    static const luaL_Reg functions[] = {{"sheet", load_sheet}, {"preload", preload},      {"unload", unload},
                                         {"load", load},        {"escape", escape_markup}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
    sc_lua_class(L, SC_LUA_NODE, (const luaL_Reg[]){{"animation", make_animation}, {NULL, NULL}}, NULL);
    lua_getfield(L, -1, "action");
    lua_setfield(L, LUA_REGISTRYINDEX, ACTION_FROM_DATA);
    lua_newtable(L);
    lua_setfield(L, LUA_REGISTRYINDEX, PENDING_LOADS);
}
