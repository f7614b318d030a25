#include "server/script/script.h"

#include <assert.h>
#include <lualib.h>
#include <string.h>

#include "server/script/state.h"
#include "shared/log.h"
#include "shared/version.h"

uint64_t sc_script_error_count(const sc_script *script) { return script->error_count; }
size_t sc_script_memory_bytes(const sc_script *script) { return script->guard.bytes; }

static void add_constants(lua_State *L, const sc_script_desc *desc) {
    lua_createtable(L, desc->arg_count, 0);
    for (int i = 0; i < desc->arg_count; i++) {
        lua_pushstring(L, desc->args[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "args");
    sc_lua_carry_keep(L, desc->previous);
    lua_setfield(L, -2, "keep");
    sc_lua_set_bool(L, "reloaded", desc->previous != NULL);
    sc_lua_set_text(L, "folder", desc->folder ? desc->folder : ".");
    lua_pushliteral(L, SC_VERSION);
    lua_setfield(L, -2, "version");
}

static int open_module(lua_State *L) {
    static void (*const areas[])(lua_State *) = {
        sc_lua_open_listeners,     sc_lua_open_nodes,    sc_lua_open_actions,    sc_lua_open_runs,
        sc_lua_open_time,          sc_lua_open_tasks,    sc_lua_open_touches,    sc_lua_open_content,
        sc_lua_open_clients,       sc_lua_open_input,    sc_lua_open_questions,  sc_lua_open_page,
        sc_lua_open_events,        sc_lua_open_store,    sc_lua_open_osc,        sc_lua_open_controls,
        sc_lua_open_media_library, sc_lua_open_shown,    sc_lua_open_extensions, sc_lua_open_layout,
        sc_lua_open_modules,       sc_lua_open_json,     sc_lua_open_csv,        sc_lua_open_calendar,
        sc_lua_open_fetch,         sc_lua_open_playback, sc_lua_open_sheets,     sc_lua_open_markup,
        sc_lua_open_stages,        sc_lua_open_tuio,
    };
    lua_newtable(L);
    add_constants(L, sc_lua_desc(L));
    int module = lua_gettop(L);
    for (size_t i = 0; i < SC_COUNT(areas); i++) {
        areas[i](L);
        assert(lua_gettop(L) == module);
    }
    luaL_setmetatable(L, SC_LUA_MODULE);
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, SC_LUA_MODULE_KEY);
    return 1;
}

static int open_state(lua_State *L) {
    sc_script *script = sc_lua_script(L);
    script->scratch = lua_newthread(L);
    luaL_ref(L, LUA_REGISTRYINDEX);
    script->nodes = sc_lua_weak_table(L);
    script->holders = sc_lua_weak_table(L);
    lua_newtable(L);
    script->anchors = luaL_ref(L, LUA_REGISTRYINDEX);

    sc_lua_open_collector(L);
    luaL_openlibs(L);
    sc_lua_open_guarded_library(L);
    sc_lua_open_guarded_patterns(L);
    sc_lua_open_files(L);
    lua_getglobal(L, "math");
    lua_getfield(L, -1, "randomseed");
    lua_pushinteger(L, script->desc.seed);
    lua_call(L, 1, 0);
    luaL_requiref(L, SC_LUA_MODULE, open_module, false);
    return 0;
}

sc_script *sc_script_create(const sc_script_desc *desc) {
    sc_script *script = SC_NEW(sc_script);
    script->desc = *desc;
    sc_script_guard_init(&script->guard);
    lua_State *L = script->L = lua_newstate(sc_script_guard_allocate, &script->guard);
    if (L) {
        *(sc_script **)lua_getextraspace(L) = script;
        lua_pushcfunction(L, open_state);
    }
    if (!L || lua_pcall(L, 0, 0, 0) != LUA_OK) {
        sc_log_error("cannot start Lua: %s", L ? lua_tostring(L, -1) : "out of memory");
        abort();
    }
    return script;
}

void sc_script_end_tick(sc_script *script) {
    sc_lua_run_layout(script);
    sc_script_pace_collector(script);
    sc_script_remove_orphans(script);
}

void sc_script_destroy(sc_script *script) {
    if (!script) return;
    assert(!script->call_depth);
    script->closing = true;
    sc_script_guard_finish(&script->guard);
    lua_close(script->L);
    free(script->valued.items);
    free(script);
}

typedef struct {
    const char *name, *source; /* Without a source, the name is a path. */
} chunk;

static int run_chunk(lua_State *L) {
    const chunk *what = lua_touserdata(L, 1);
    const sc_script_desc *desc = sc_lua_desc(L);
    if (!what->source)
        sc_lua_load_file(L, what->name);
    else if (luaL_loadbufferx(L, what->source, strlen(what->source), lua_pushfstring(L, "@%s", what->name), "t") !=
             LUA_OK)
        return lua_error(L);
    luaL_checkstack(L, desc->arg_count, "too many arguments");
    for (int i = 0; i < desc->arg_count; i++) lua_pushstring(L, desc->args[i]);
    lua_call(L, desc->arg_count, 0);
    return 0;
}

static bool run(sc_script *script, chunk what, sc_error *err) {
    lua_State *L = script->L;
    lua_pushcfunction(L, run_chunk);
    lua_pushlightuserdata(L, &what);
    if (sc_lua_call_traced(L, 1, SC_LOADING_BUDGET_MS)) return true;
    script->error_count++;
    sc_error_set(err, "%s", lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "an error without words");
    lua_pop(L, 1);
    return false;
}

bool sc_script_run_file(sc_script *script, const char *path, sc_error *err) {
    return run(script, (chunk){path, NULL}, err);
}

bool sc_script_run_text(sc_script *script, const char *name, const char *source, sc_error *err) {
    return run(script, (chunk){name, source}, err);
}
