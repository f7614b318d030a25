#include "client/bot/script.h"

#include <assert.h>
#include <lualib.h>
#include <string.h>

#include "client/bot/binding.h"
#include "client/bot/guard.h"
#include "shared/clock.h"
#include "shared/file.h"
#include "shared/text.h"

enum { MAX_SCRIPT_BYTES = 16 * 1024 * 1024 };

/* These values stay on the main Lua stack. */
enum { FUNCTION_INDEX = 1, THREADS_INDEX };

static const char built_in[] =
    "return function(bot)\n"
    "  while true do\n"
    "    bot:wait(2 * math.random())\n"
    "    local left, bottom, width, height = bot:view()\n"
    "    local x, y = left + width * math.random(), bottom + height * math.random()\n"
    "    if width > 0 and math.random(10) > 1 then\n"
    "      bot:tap(x, y)\n"
    "    elseif width > 0 then\n"
    "      bot:drag(x, y, left + width * math.random(), bottom + height * math.random(), 0.3)\n"
    "    end\n"
    "  end\n"
    "end\n";

struct sc_bot_script {
    sc_bot_script_desc desc;
    sc_bot_guard guard;
    lua_State *L;
    sc_bot_task *tasks;
    /* These are the generators of the file's top level, and of the code that is running. */
    sc_random top_random, *random;
    sc_bot_script_progress progress;
};

/* ---- math.random, with a generator for each bot. */

static sc_random *current_random(lua_State *L) {
    return ((sc_bot_script *)lua_touserdata(L, lua_upvalueindex(1)))->random;
}

static int draw_random(lua_State *L) {
    int count = lua_gettop(L);
    if (count == 0) {
        lua_pushnumber(L, sc_random_between(current_random(L), 0, 1));
        return 1;
    }
    lua_Integer low = count > 1 ? luaL_checkinteger(L, 1) : 1, high = luaL_checkinteger(L, count > 1 ? 2 : 1);
    luaL_argcheck(L, low <= high || (count == 1 && high == 0), count, "interval is empty");
    uint64_t choices = (uint64_t)high - (uint64_t)low + 1, drawn = sc_random_next(current_random(L));
    drawn = (uint64_t)low + (choices ? drawn % choices : drawn);
    lua_pushinteger(L, (lua_Integer)drawn);
    return 1;
}

static int seed_random(lua_State *L) {
    double seed = luaL_optnumber(L, 1, (double)sc_clock_unix_us());
    memcpy(&current_random(L)->state, &seed, sizeof seed);
    return 0;
}

/* ---- Loading. */

static void open_libraries(lua_State *L, sc_bot_script *script) {
    static const luaL_Reg math[] = {{"random", draw_random}, {"randomseed", seed_random}, {0}};
    luaL_openlibs(L);
    sc_bot_open_methods(L);
    sc_bot_open_nodes(L);
    lua_getglobal(L, "math");
    lua_pushlightuserdata(L, script);
    luaL_setfuncs(L, math, 1);

    const char *path = script->desc.path, *slash = path ? strrchr(path, '/') : NULL;
    lua_getglobal(L, "package");
    lua_pushlstring(L, path, slash ? (size_t)(slash + 1 - path) : 0);
    lua_pushliteral(L, "?.lua;");
    lua_getfield(L, -3, "path");
    lua_concat(L, 3);
    lua_setfield(L, -2, "path");
    lua_settop(L, 0);
}

static void load_file(lua_State *L, const char *path) {
    sc_error err;
    const char *chunk_name = lua_pushfstring(L, "@%s", path);
    sc_buffer *file = sc_file_read(path, MAX_SCRIPT_BYTES, &err);
    if (!file) {
        luaL_error(L, "%s", err.message);
        return;
    }
    const char *text = (const char *)file->data;
    bool utf16 = sc_text_utf16_encoding(sc_buffer_bytes(file)) != NULL;
    size_t skipped = sc_text_bom_size(text, file->size);
    if (text[skipped] == '#') skipped += strcspn(text + skipped, "\n");
    int status = luaL_loadbufferx(L, text + skipped, file->size - skipped, chunk_name, "t");
    sc_buffer_release(file);
    if (utf16) luaL_error(L, "%s is not UTF-8 text (is it UTF-16?); save it as UTF-8", path);
    if (status != LUA_OK) lua_error(L);
}

static int load(lua_State *L) {
    sc_bot_script *script = lua_touserdata(L, 1);
    const sc_bot_script_desc *desc = &script->desc;
    open_libraries(L, script);
    if (desc->path)
        load_file(L, desc->path);
    else if (luaL_loadbuffer(L, built_in, sizeof built_in - 1, "=the built-in script") != LUA_OK)
        return lua_error(L);
    luaL_checkstack(L, desc->argument_count, "too many arguments");
    for (int i = 0; i < desc->argument_count; i++) lua_pushstring(L, desc->arguments[i]);
    lua_call(L, desc->argument_count, 1);
    if (!lua_isfunction(L, -1))
        return luaL_error(L, "%s returns %s; a bot script ends with `return function(bot) ... end`", desc->path,
                          luaL_typename(L, -1));
    lua_newtable(L);
    return 2;
}

static const char *error_text(lua_State *L) {
    return lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "an error that is not a string";
}

sc_bot_script *sc_bot_script_create(const sc_bot_script_desc *desc, sc_error *err) {
    sc_bot_script *script = SC_NEW(sc_bot_script);
    script->desc = *desc;
    script->tasks = sc_alloc(desc->clients, sizeof *script->tasks);
    script->top_random.state = desc->seed;
    script->random = &script->top_random;
    sc_random seeds = {~desc->seed};
    for (uint32_t i = 0; i < desc->clients; i++)
        script->tasks[i] = (sc_bot_task){.clients = desc->clients, .random.state = sc_random_next(&seeds)};

    lua_State *L = script->L = sc_bot_guard_start(&script->guard, desc->path ? desc->path : "the built-in script");
    int status = LUA_ERRMEM;
    if (L) {
        lua_pushcfunction(L, load);
        lua_pushlightuserdata(L, script);
        sc_bot_guard_enter(&script->guard);
        status = lua_pcall(L, 1, 2, 0);
        sc_bot_guard_leave(&script->guard);
    }
    if (status == LUA_OK) return script;
    if (status == LUA_ERRMEM)
        sc_error_set(err, "%s: out of memory; a bot script may hold 1 GB", script->guard.name);
    else
        sc_error_set(err, "%s", error_text(L));
    sc_bot_script_destroy(script);
    return NULL;
}

void sc_bot_script_destroy(sc_bot_script *script) {
    if (!script) return;
    sc_bot_guard_finish(&script->guard, script->L);
    free(script->tasks);
    free(script);
}

void *sc_bot_script_task(sc_bot_script *script, uint32_t index) {
    assert(index >= 1 && index <= script->desc.clients);
    return &script->tasks[index - 1];
}

sc_bot_script_progress sc_bot_script_about(const sc_bot_script *script) { return script->progress; }

/* ---- Running. */

/* Takes the task, the script's function and the table that keeps the coroutines alive. */
static int make_thread(lua_State *L) {
    sc_bot_task *task = lua_touserdata(L, 1);
    lua_State *thread = lua_newthread(L);
    lua_rawseti(L, 3, task->bot->index);
    lua_pushvalue(L, 2);
    *(sc_bot_task **)lua_newuserdatauv(L, sizeof task, 0) = task;
    luaL_setmetatable(L, SC_BOT_CLASS);
    lua_xmove(L, thread, 2);
    task->thread = thread;
    return 0;
}

/* Takes a coroutine that has failed, and gives its message, with a file and line, and its traceback. */
static int describe_failure(lua_State *L) {
    lua_State *thread = lua_touserdata(L, 1);
    const char *message = error_text(thread);
    lua_Debug where;
    for (int level = 0; !strstr(message, ".lua:") && lua_getstack(thread, level, &where); level++) {
        lua_getinfo(thread, "Sl", &where);
        if (where.currentline <= 0) continue;
        if (!strstr(message, where.short_src))
            message = lua_pushfstring(L, "%s:%d: %s", where.short_src, where.currentline, message);
        break;
    }
    luaL_traceback(L, thread, message, 0);
    return 1;
}

static void report_failure(sc_bot_script *script, sc_bot_task *task, int status) {
    lua_State *L = script->L;
    sc_bot *bot = task->bot;
    lua_pushcfunction(L, describe_failure);
    lua_pushlightuserdata(L, task->thread);
    if (status == LUA_ERRMEM || lua_pcall(L, 1, 1, 0) != LUA_OK) {
        sc_bot_results_error(bot->shared->results, bot->index, "%s: out of memory; a bot script may hold 1 GB",
                             script->guard.name);
        script->progress.runaway = true;
    } else {
        sc_bot_results_error(bot->shared->results, bot->index, "%s", error_text(L));
    }
    lua_settop(L, THREADS_INDEX);
}

static int run(sc_bot_script *script, sc_bot_task *task) {
    lua_State *L = script->L;
    int arguments = 0, results;
    if (!task->thread) {
        lua_pushcfunction(L, make_thread);
        lua_pushlightuserdata(L, task);
        lua_pushvalue(L, FUNCTION_INDEX);
        lua_pushvalue(L, THREADS_INDEX);
        if (lua_pcall(L, 3, 0, 0) != LUA_OK) return LUA_ERRMEM;
        arguments = 1;
    }
    int status = lua_resume(task->thread, L, arguments, &results);
    if (status == LUA_YIELD) lua_pop(task->thread, results);
    return status;
}

/* Closes the to-be-closed variables of a function that did not return. */
static void unwind(sc_bot_script *script, sc_bot_task *task, bool failed) {
    int status = task->thread ? lua_resetthread(task->thread) : LUA_OK;
    if (status != LUA_OK && !failed) report_failure(script, task, status);
}

void sc_bot_script_resume(void *context, sc_bot *bot) {
    sc_bot_script *script = context;
    sc_bot_task *task = bot->task;
    task->bot = bot;
    bot->wake_on_message = false;
    bot->wake_us = SC_NEVER;
    if (task->over || script->progress.runaway) return;

    int status = LUA_OK;
    sc_bot_guard_enter(&script->guard);
    script->random = &task->random;
    if (!bot->given_up) { /* A bot that was refused or kicked has nothing left to do. */
        bot->wake_us = 0; /* A bare coroutine.yield() resumes at once. */
        status = run(script, task);
    }
    if (status != LUA_OK && status != LUA_YIELD) report_failure(script, task, status);
    if (status != LUA_YIELD && !script->guard.tripped) unwind(script, task, status != LUA_OK);
    sc_bot_guard_leave(&script->guard);
    script->progress.runaway |= script->guard.tripped;
    if (status == LUA_YIELD) return;
    task->over = true;
    bot->wake_us = SC_NEVER;
    bot->wake_on_message = false;
    ++*(status == LUA_OK ? &script->progress.returned : &script->progress.failed);
}
