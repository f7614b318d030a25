/* Some mistakes make Lua raise a message that does not name them. These are reworded here, as the error is reported, so
 * that no binding has to check for them and a correct call pays nothing. */
#include <string.h>

#include "server/script/state.h"

/* Pushes "FILE:LINE: " for the innermost Lua function at or above `level`, or "" if there is none. */
static const char *push_place(lua_State *L, lua_State *thread, int level) {
    lua_Debug frame;
    for (; lua_getstack(thread, level, &frame); level++)
        if (lua_getinfo(thread, "Sl", &frame) && frame.currentline > 0)
            return lua_pushfstring(L, "%s:%d: ", frame.short_src, frame.currentline);
    return lua_pushliteral(L, "");
}

/* Returns "sc" or a name such as "sc.store" if the value at the top of the stack is that module, and otherwise NULL. */
static const char *module_name(lua_State *L) {
    int value = lua_gettop(L), module = value + 1;
    if (lua_getfield(L, LUA_REGISTRYINDEX, SC_LUA_MODULE_KEY) != LUA_TTABLE) return NULL;
    if (lua_rawequal(L, value, module)) return "sc";
    if (!lua_istable(L, value) && !lua_isuserdata(L, value)) return NULL;
    for (lua_pushnil(L); lua_next(L, module); lua_pop(L, 1))
        if (lua_type(L, -2) == LUA_TSTRING && lua_rawequal(L, value, -1))
            return lua_pushfstring(L, "sc.%s", lua_tostring(L, -2));
    return NULL;
}

/* Explains a call such as sc:after(...), whose first argument is the module itself. */
static const char *explain_colon(lua_State *L, lua_State *thread, const lua_Debug *frame) {
    if (strcmp(frame->namewhat, "method") != 0 || !lua_getlocal(thread, frame, 1)) return NULL;
    lua_xmove(thread, L, 1);
    const char *module = module_name(L);
    if (!module) return NULL;
    return lua_pushfstring(L, "'%s' is not a method: call it with a dot, as in %s.%s(...)", frame->name, module,
                           frame->name);
}

/* Explains a call such as timer.cancel(), in which a method has refused its first argument as not of its own class. */
static const char *explain_dot(lua_State *L, lua_State *thread, lua_Debug *frame, const char *message) {
    if (strcmp(frame->namewhat, "field") != 0) return NULL;
    const char *opening = lua_pushfstring(L, "bad argument #1 to '%s' (", frame->name);
    const char *start = strstr(message, opening), *end = start ? strstr(start, " expected, got ") : NULL;
    if (!end) return NULL;
    start += strlen(opening);
    const char *class_name = lua_pushlstring(L, start, (size_t)(end - start));
    if (luaL_getmetatable(L, class_name) != LUA_TTABLE || lua_getfield(L, -1, "members") != LUA_TTABLE) return NULL;
    lua_getfield(L, -1, frame->name);
    lua_getinfo(thread, "f", frame);
    lua_xmove(thread, L, 1);
    if (!lua_rawequal(L, -1, -2)) return NULL;
    const char *space = strrchr(class_name, ' ');
    return lua_pushfstring(L, "'%s' is a method: call it with a colon, as in %s:%s(...)", frame->name,
                           space ? space + 1 : class_name, frame->name);
}

void sc_lua_explain_error(lua_State *L, lua_State *thread, int level) {
    enum { STACK_SLOTS = 12 };
    static const char operation[] = "attempt to ";
    lua_Debug frame;
    if (!lua_checkstack(L, STACK_SLOTS) || !lua_checkstack(thread, 1) || !lua_getstack(thread, level, &frame) ||
        !lua_getinfo(thread, "Sn", &frame) || strcmp(frame.what, "C") != 0)
        return;
    int top = lua_gettop(L);
    const char *message = lua_tostring(L, top), *better = explain_colon(L, thread, &frame);
    if (!better) better = explain_dot(L, thread, &frame, message);
    /* Lua gives no line for an operation that fails inside a library function, as in ipairs(sc.clients). */
    if (!better && !strncmp(message, operation, strlen(operation))) better = message;
    if (better) {
        lua_pushfstring(L, "%s%s", push_place(L, thread, level), better);
        lua_replace(L, top);
    }
    lua_settop(L, top);
}
