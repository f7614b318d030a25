/* Tasks are coroutines that wait for time to pass or for an action to end. The timer or run that a task waits for keeps
 * it alive. */
#include "server/script/lua_actions.h"

#define TASK "task"
#define TASKS "scenecast.tasks" /* This weak table finds a task by its coroutine. */

typedef struct {
    sc_timer_id timer;
    sc_run_id run;
    double lateness; /* The next wait makes up for how late the last one ended. */
    bool waiting, done;
} task;

static void set_timer(lua_State *L, int index, double seconds);

/* Continues the task at `index`, with the values at the top of the stack. */
static void resume(lua_State *L, int index, int arguments) {
    task *self = lua_touserdata(L, index);
    lua_getiuservalue(L, index, 1);
    lua_State *coroutine = lua_tothread(L, -1);
    lua_insert(L, -1 - arguments);
    if (!lua_checkstack(coroutine, arguments)) luaL_error(L, "too many arguments for a task");
    lua_xmove(L, coroutine, arguments);
    self->waiting = false;
    int results = 0;
    if (sc_lua_resume(L, coroutine, arguments, &results) != LUA_YIELD) {
        self->done = true;
        return;
    }
    lua_pop(coroutine, results);
    if (!self->waiting && !self->done) set_timer(L, index, 0); /* A bare coroutine.yield() waits for a tick. */
}

/* Pushes the task that a timer or run has kept. Returns NULL if the task must not be woken. */
static task *push_waiting_task(lua_State *L) {
    sc_lua_push_kept(L, ((const sc_lua_timer *)lua_touserdata(L, 1))->kept);
    task *self = lua_touserdata(L, 2);
    return self && !self->done && self->waiting ? self : NULL;
}

static int wake_from_wait(lua_State *L) {
    const sc_engine *engine = sc_lua_engine(L);
    task *self = push_waiting_task(L);
    if (!self) return 0;
    self->lateness = SC_MIN(sc_timer_lateness(engine), engine->dt);
    resume(L, 2, 0);
    return 0;
}

static int wake_from_play(lua_State *L, bool completed) {
    task *self = push_waiting_task(L);
    if (!self) return 0;
    self->lateness = 0;
    lua_pushboolean(L, completed);
    resume(L, 2, 1);
    return 0;
}

static int wake_completed(lua_State *L) { return wake_from_play(L, true); }
static int wake_stopped(lua_State *L) { return wake_from_play(L, false); }

void sc_lua_end_play(sc_script *script, sc_engine *engine, sc_ref kept, sc_run_ending ending) {
    sc_timer_callback wake =
        sc_lua_timer_callback(script, ending == SC_RUN_COMPLETED ? wake_completed : wake_stopped, kept);
    if (ending == SC_RUN_COMPLETED) wake.call(wake.context);
    if (ending == SC_RUN_STOPPED && sc_timer_start(engine, &(sc_timer_desc){.callback = wake, .times = 1}, NULL).index)
        return;
    wake.release(wake.context);
}

static void set_timer(lua_State *L, int index, double seconds) {
    task *self = lua_touserdata(L, index);
    sc_timer_desc desc = {.interval = seconds, .times = 1, .waited = self->lateness};
    desc.callback = sc_lua_timer_callback(sc_lua_script(L), wake_from_wait, sc_lua_keep(L, index, 0));
    sc_error err;
    self->timer = sc_timer_start(sc_lua_engine(L), &desc, &err);
    self->waiting = self->timer.index != 0;
    if (self->waiting) return;
    desc.callback.release(desc.callback.context);
    sc_lua_raise(L, &err);
}

/* Pushes the task that is running. */
static task *push_current(lua_State *L, const char *function) {
    lua_getfield(L, LUA_REGISTRYINDEX, TASKS);
    lua_pushthread(L);
    lua_rawget(L, -2);
    task *self = lua_touserdata(L, -1);
    if (!self || self->waiting || !lua_isyieldable(L))
        luaL_error(L, "%s works only in a task's own coroutine: put the code in sc.task(function() ... end)", function);
    return self;
}

static int task_wait(lua_State *L) {
    double seconds = sc_lua_check_range(L, 1, NULL, 0, SC_MAX_SECONDS);
    if (!push_current(L, "sc.wait")->done) set_timer(L, lua_gettop(L), seconds);
    return lua_yield(L, 0);
}

static int node_play(lua_State *L) {
    lua_settop(L, 3);
    if (lua_isnil(L, 2) && luaL_testudata(L, 1, SC_LUA_NODE))
        return luaL_error(L, "node:play takes an action; to start a video or a sound, set node.playing = true");
    task *self = push_current(L, "node:play");
    if (!self->done) {
        self->run = sc_lua_start_run(L, false, lua_gettop(L));
        self->waiting = true;
    }
    return lua_yield(L, 0);
}

sc_ref sc_lua_keep_continuation(lua_State *L, int index, const char *function) {
    if (!lua_isnoneornil(L, index)) {
        luaL_checktype(L, index, LUA_TFUNCTION);
        return sc_lua_keep(L, index, 0);
    }
    int top = lua_gettop(L);
    push_current(L, lua_pushfstring(L, "without a function to call back, %s", function));
    sc_ref continuation = sc_lua_keep(L, -1, 0);
    lua_settop(L, top);
    return continuation;
}

int sc_lua_await(lua_State *L, int index) {
    if (lua_isfunction(L, index)) return 0;
    push_current(L, "waiting")->waiting = true;
    return lua_yield(L, 0);
}

void sc_lua_continue(lua_State *L, sc_ref continuation, int count) {
    int index = lua_gettop(L) - count + 1;
    luaL_checkstack(L, 4, NULL);
    sc_lua_push_kept(L, continuation);
    sc_script_drop(sc_lua_script(L), continuation);
    lua_insert(L, index);
    task *self = luaL_testudata(L, index, TASK);
    if (lua_isfunction(L, index)) {
        lua_call(L, count, 0);
    } else if (self && self->waiting && !self->done) {
        self->lateness = 0;
        resume(L, index, count);
    }
    lua_settop(L, index - 1);
}

static int start_task(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    int arguments = lua_gettop(L) - 1;
    *(task *)lua_newuserdatauv(L, sizeof(task), 1) = (task){0};
    luaL_setmetatable(L, TASK);
    lua_State *coroutine = lua_newthread(L);
    lua_getfield(L, LUA_REGISTRYINDEX, TASKS);
    lua_pushvalue(L, -2);
    lua_pushvalue(L, -4);
    lua_rawset(L, -3);
    lua_pop(L, 1);
    lua_setiuservalue(L, -2, 1);
    lua_pushvalue(L, 1);
    lua_xmove(L, coroutine, 1);
    lua_replace(L, 1); /* The task takes the place of its function. */
    resume(L, 1, arguments);
    lua_settop(L, 1);
    return 1;
}

static int cancel(lua_State *L) {
    task *self = luaL_checkudata(L, 1, TASK);
    self->done = true;
    sc_timer_cancel(sc_lua_engine(L), self->timer);
    sc_run_stop(sc_lua_engine(L), self->run);
    return 0;
}

static int get_done(lua_State *L) {
    lua_pushboolean(L, ((const task *)luaL_checkudata(L, 1, TASK))->done);
    return 1;
}

void sc_lua_open_tasks(lua_State *L) {
    static const luaL_Reg methods[] = {{"cancel", cancel}, {0}};
    static const sc_lua_field fields[] = {{"done", get_done, NULL}, {0}};
    static const luaL_Reg node_methods[] = {{"play", node_play}, {0}};
    static const luaL_Reg functions[] = {{"task", start_task}, {"wait", task_wait}, {0}};
    sc_lua_class(L, TASK, methods, fields);
    sc_lua_class(L, SC_LUA_NODE, node_methods, NULL);
    sc_lua_class(L, SC_LUA_MODULE, functions, NULL);
    sc_lua_register_weak_table(L, TASKS, "k");
}
