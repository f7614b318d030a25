#include "server/script/lua_touch_value.h"

#include <string.h>

#define TOUCH "touch"
enum { TOUCH_CLIENT = 1 }; /* A touch keeps its client in this user value. */

typedef struct {
    sc_touch *touch;
    int layer;
} touch_value;

void sc_lua_drop_touch_ref(void *script, int64_t ref) { sc_script_drop(script, ref); }

void sc_lua_push_touch(lua_State *L, sc_touch *touch, int layer) {
    if (touch->refs[layer]) {
        sc_lua_push_kept(L, touch->refs[layer]);
        return;
    }
    touch_value *value = lua_newuserdatauv(L, sizeof *value, TOUCH_CLIENT);
    *value = (touch_value){sc_touch_retain(touch), layer};
    luaL_setmetatable(L, TOUCH);
    if (touch->client) {
        sc_lua_push_client(L, touch->client);
        lua_setiuservalue(L, -2, TOUCH_CLIENT);
    }
    touch->drop = sc_lua_drop_touch_ref;
    touch->context = sc_lua_script(L);
    touch->refs[layer] = sc_lua_keep(L, -1, 0);
}

static touch_value *check_touch(lua_State *L) {
    touch_value *value = luaL_checkudata(L, 1, TOUCH);
    /* A table with weak keys can still show a finalized touch. */
    luaL_argcheck(L, value->touch, 1, "this touch is gone");
    return value;
}

static int collect(lua_State *L) {
    touch_value *value = check_touch(L);
    sc_touch_release(value->touch);
    value->touch = NULL;
    return 0;
}

static int cancel(lua_State *L) {
    sc_touch_cancel(sc_lua_engine(L), check_touch(L)->touch);
    return 0;
}

static int get_id(lua_State *L) {
    lua_pushinteger(L, check_touch(L)->touch->id);
    return 1;
}

static int get_finger(lua_State *L) {
    lua_pushinteger(L, check_touch(L)->touch->finger);
    return 1;
}

static int get_client(lua_State *L) {
    lua_getiuservalue(L, 1, TOUCH_CLIENT);
    return 1;
}

/* Returns the coordinate that the field's name asks for. */
static int get_coordinate(lua_State *L) {
    const touch_value *value = check_touch(L);
    const char *name = lua_tostring(L, 2);
    const sc_trail *trail = strstr(name, "view") ? &value->touch->view : &value->touch->trails[value->layer];
    sc_point point = name[0] == 'p' ? trail->prev : name[0] == 's' ? trail->start : trail->at;
    if (name[0] == 'd') point = (sc_point){point.x - trail->prev.x, point.y - trail->prev.y};
    return sc_lua_push_number(L, name[strlen(name) - 1] == 'x' ? point.x : point.y);
}

void sc_lua_open_touch_values(lua_State *L) {
#define XY(prefix)                                                                                                     \
    {#prefix "x", get_coordinate, NULL}, { #prefix "y", get_coordinate, NULL }
    static const sc_lua_field fields[] = {
        {"id", get_id, NULL},
        {"finger", get_finger, NULL},
        {"client", get_client, NULL},
        XY(),
        XY(d),
        XY(prev_),
        XY(start_),
        XY(view_),
        XY(prev_view_),
        XY(start_view_),
        {0},
    };
    sc_lua_class(L, TOUCH, (const luaL_Reg[]){{"cancel", cancel}, {"__gc", collect}, {0}}, fields);
}
