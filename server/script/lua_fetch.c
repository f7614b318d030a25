/* These bindings are sc.fetch. */
#include <ctype.h>
#include <string.h>

#include "server/script/lua_json.h"
#include "server/script/lua_scene_io.h"

#define RESPONSE_CLASS "fetch response"
#define HEADERS_CLASS "fetch headers"

enum { OPTIONS = 2, CALLBACK = 3 }; /* sc.fetch has its arguments at these indexes. */
enum { MAX_HEADERS = 64, MAX_TEXT_BYTES = 16 * 1024, DEFAULT_TIMEOUT_S = 30, DEFAULT_SAVE_TIMEOUT_S = 3600 };

/* ---- Responses. */

static void push_lower_case(lua_State *L, const char *text) {
    luaL_Buffer lower;
    luaL_buffinit(L, &lower);
    for (; *text; text++) luaL_addchar(&lower, (char)tolower((unsigned char)*text));
    luaL_pushresult(&lower);
}

static int find_header(lua_State *L) {
    if (lua_type(L, 2) != LUA_TSTRING) return 0;
    push_lower_case(L, lua_tostring(L, 2));
    lua_rawget(L, 1);
    return 1;
}

static void push_headers(lua_State *L, const sc_fetch_response *response) {
    lua_newtable(L);
    for (size_t i = 0; i < response->header_count; i++) {
        push_lower_case(L, response->headers[i].name);
        lua_pushvalue(L, -1);
        bool repeated = lua_rawget(L, -3) == LUA_TSTRING;
        lua_pushfstring(L, "%s%s%s", repeated ? lua_tostring(L, -1) : "", repeated ? ", " : "",
                        response->headers[i].value);
        lua_remove(L, -2);
        lua_rawset(L, -3);
    }
    luaL_setmetatable(L, HEADERS_CLASS);
}

/* A server may answer with anything, so a body that is not JSON gives nil and a message, as a failed fetch does. */
static int parse_body(lua_State *L) {
    if (!lua_istable(L, 1)) return luaL_error(L, "'json' is a method: call it with a colon, as in response:json()");
    lua_pushcfunction(L, sc_lua_decode_json);
    lua_getfield(L, 1, "body");
    if (lua_pcall(L, 1, 1, 0) == LUA_OK) return 1;
    lua_pushnil(L);
    lua_insert(L, -2);
    return 2;
}

static void push_response(lua_State *L, const sc_fetch_response *response) {
    lua_newtable(L);
    lua_pushinteger(L, response->status);
    lua_setfield(L, -2, "status");
    sc_lua_set_bool(L, "ok", response->status / 100 == 2);
    sc_lua_set_text(L, "url", response->url);
    push_headers(L, response);
    lua_setfield(L, -2, "headers");
    lua_pushlstring(L, (const char *)response->body.data, response->body.size);
    lua_setfield(L, -2, "body");
    if (response->saved_name) {
        lua_pushfstring(L, SC_LIBRARY_PREFIX "%s", response->saved_name);
        lua_setfield(L, -2, "path");
    }
    luaL_setmetatable(L, RESPONSE_CLASS);
}

typedef struct {
    sc_ref continuation;
    const sc_fetch_response *response;
} fetch_delivery;

static int continue_with_response(lua_State *L) {
    const fetch_delivery *delivery = lua_touserdata(L, 1);
    if (delivery->response->failure)
        lua_pushnil(L);
    else
        push_response(L, delivery->response);
    lua_pushstring(L, delivery->response->failure);
    sc_lua_continue(L, delivery->continuation, 2);
    return 0;
}

static void deliver_response(void *script, int64_t continuation, const sc_fetch_response *response) {
    sc_script_call(script, continue_with_response, &(fetch_delivery){continuation, response});
}

/* ---- Requests. The text that a request borrows stays on the stack, or in the table of options. */

static size_t read_headers(lua_State *L, sc_fetch_header headers[MAX_HEADERS]) {
    if (lua_getfield(L, OPTIONS, "headers") == LUA_TNIL) return 0;
    int table = lua_gettop(L);
    if (!lua_istable(L, table)) luaL_error(L, "headers is a table, as in { Accept = \"text/csv\" }");
    luaL_checkstack(L, MAX_HEADERS + LUA_MINSTACK, NULL);
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_insert(L, -2)) {
        if (count == MAX_HEADERS) luaL_error(L, "a request has at most %d headers", MAX_HEADERS);
        if (lua_type(L, -2) != LUA_TSTRING) luaL_error(L, "headers is keyed by names, as in { Accept = \"text/csv\" }");
        if (lua_type(L, -1) == LUA_TNUMBER) lua_tostring(L, -1);
        const char *name = sc_lua_check_text(L, lua_gettop(L) - 1, "a header's name", MAX_TEXT_BYTES);
        headers[count++] = (sc_fetch_header){name, sc_lua_check_text(L, lua_gettop(L), name, MAX_TEXT_BYTES)};
    }
    return count;
}

/* Reads the option `body` or `json`, and returns the media type that goes with it. */
static const char *read_body(lua_State *L, sc_bytes *body) {
    bool has_body = lua_getfield(L, OPTIONS, "body") != LUA_TNIL;
    if (has_body && lua_type(L, -1) != LUA_TSTRING) luaL_error(L, "body is a string; to send a table, use json");
    lua_pushcfunction(L, sc_lua_encode_json);
    bool has_json = lua_getfield(L, OPTIONS, "json") != LUA_TNIL;
    if (has_body && has_json) luaL_error(L, "give body or json, not both");
    if (!has_json)
        lua_pop(L, 2);
    else if (lua_pcall(L, 1, 1, 0) != LUA_OK)
        luaL_error(L, "json: %s", lua_tostring(L, -1));
    body->data = (const uint8_t *)lua_tolstring(L, -1, &body->size);
    return has_json ? "application/json" : NULL;
}

static int fetch(lua_State *L) {
    sc_fetcher *fetcher = sc_scene_io_fetcher(sc_lua_scene_io(L));
    sc_fetch_header headers[MAX_HEADERS + 1];
    sc_fetch_request request = {.url = sc_lua_check_text(L, 1, NULL, MAX_TEXT_BYTES),
                                .headers = headers,
                                .owner = sc_lua_script(L),
                                .done = deliver_response};
    lua_settop(L, CALLBACK);
    if (lua_isfunction(L, OPTIONS) && lua_isnil(L, CALLBACK)) lua_insert(L, OPTIONS);
    sc_lua_nil_to_table(L, OPTIONS);
    sc_lua_check_options(L, OPTIONS,
                         (const char *const[]){"method", "headers", "body", "json", "timeout", "save", NULL});
    request.method = sc_lua_text_option(L, OPTIONS, "method", MAX_TEXT_BYTES);
    request.save_name = sc_lua_text_option(L, OPTIONS, "save", MAX_TEXT_BYTES);
    double default_timeout_s = request.save_name ? DEFAULT_SAVE_TIMEOUT_S : DEFAULT_TIMEOUT_S;
    request.timeout_s = sc_lua_number_option(L, OPTIONS, "timeout", default_timeout_s, 0.001, SC_MAX_FETCH_TIMEOUT_S);
    request.header_count = read_headers(L, headers);
    const char *media_type = read_body(L, &request.body);
    for (size_t i = 0; i < request.header_count; i++)
        if (!strcasecmp(headers[i].name, "Content-Type")) media_type = NULL;
    if (media_type) headers[request.header_count++] = (sc_fetch_header){"Content-Type", media_type};

    request.tag = sc_lua_keep_continuation(L, CALLBACK, "sc.fetch");
    sc_error err;
    if (sc_fetcher_add(fetcher, &request, &err)) return sc_lua_await(L, CALLBACK);
    sc_script_drop(sc_lua_script(L), request.tag);
    return sc_lua_raise_in_call(L, &err);
}

void sc_lua_open_fetch(lua_State *L) {
    luaL_newmetatable(L, HEADERS_CLASS);
    lua_pushcfunction(L, find_header);
    lua_setfield(L, -2, "__index");
    luaL_newmetatable(L, RESPONSE_CLASS);
    lua_newtable(L);
    lua_pushcfunction(L, parse_body);
    lua_setfield(L, -2, "json");
    lua_setfield(L, -2, "__index");
    lua_pop(L, 2);
    lua_pushcfunction(L, fetch);
    lua_setfield(L, -2, "fetch");
}
