/* Clients: their events, their fields, what they watch. One client is always the same Lua value. */

#include <math.h>

#include "server/clients/bans.h"
#include "server/script/lua_screens.h"
#include "shared/limits.h"

#define CLIENTS_BY_ID "clients by id"
enum { CLIENT_DATA = 1, CLIENT_PARAMS, MAX_GRACE_S = 24 * 3600 };

#define EVENT_NAME(ID, name) #name,
static const char *const event_names[SC_CLIENT_EVENT_COUNT] = {SC_CLIENT_EVENTS(EVENT_NAME)};

static void push_client(lua_State *L, sc_client *client) {
    luaL_checkstack(L, 4, NULL);
    lua_getfield(L, LUA_REGISTRYINDEX, CLIENTS_BY_ID);
    if (lua_rawgeti(L, -1, (lua_Integer)client->id) == LUA_TNIL) {
        lua_pop(L, 1);
        sc_client **held = lua_newuserdatauv(L, sizeof *held, CLIENT_PARAMS);
        *held = NULL;
        luaL_setmetatable(L, SC_LUA_CLIENT);
        *held = sc_client_retain(client);
        lua_pushvalue(L, -1);
        lua_rawseti(L, -3, (lua_Integer)client->id);
    }
    lua_remove(L, -2);
}

void sc_lua_push_client(lua_State *L, uint64_t id) {
    sc_client *client = id && sc_lua_screen_table(L) ? sc_screen_table_find(sc_lua_screen_table(L), id) : NULL;
    if (client)
        push_client(L, client);
    else
        lua_pushnil(L);
}

void sc_lua_push_clients(lua_State *L, const char *screen) {
    lua_Integer count = 0;
    lua_newtable(L);
    for (sc_client *client = NULL; (client = sc_screen_table_next(sc_lua_screen_table(L), client));) {
        const char *name = sc_client_screen(client);
        if (client->leaving || (screen && (!name || strcmp(name, screen) != 0))) continue;
        push_client(L, client);
        lua_rawseti(L, -2, ++count);
    }
}

sc_client *sc_lua_check_client(lua_State *L) {
    sc_client *client = *(sc_client **)luaL_checkudata(L, 1, SC_LUA_CLIENT);
    luaL_argcheck(L, client, 1, "the client has been collected");
    return client;
}

static int collect(lua_State *L) {
    sc_client **held = lua_touserdata(L, 1);
    sc_client_release(*held);
    *held = NULL;
    return 0;
}

/* ---- Events. */

typedef struct {
    sc_client_event event;
    sc_client *client;
} client_delivery;

static int fire(lua_State *L) {
    const client_delivery *what = lua_touserdata(L, 1);
    push_client(L, what->client);
    /* A resume may have brought other parameters. */
    if (what->event == SC_EVENT_BACK) {
        lua_pushnil(L);
        lua_setiuservalue(L, -2, CLIENT_PARAMS);
    }
    sc_lua_fire(L, event_names[what->event], 1);
    if (what->event == SC_EVENT_LEAVE) {
        lua_getfield(L, LUA_REGISTRYINDEX, CLIENTS_BY_ID);
        lua_pushnil(L);
        lua_rawseti(L, -2, (lua_Integer)what->client->id);
    }
    return 0;
}

static void on_event(void *context, sc_client_event event, sc_client *client) {
    sc_script_call(context, fire, &(client_delivery){event, client});
}

/* ---- Fields. They stay readable after the client has left, since timers outlive clients. */

static int push_bool(lua_State *L, bool value) {
    lua_pushboolean(L, value);
    return 1;
}

static int push_text(lua_State *L, const char *text) {
    lua_pushstring(L, text);
    return 1;
}

static int get_id(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)sc_lua_check_client(L)->id);
    return 1;
}

static sc_point picture_size(lua_State *L) {
    return sc_screen_table_picture(sc_lua_screen_table(L), sc_lua_check_client(L));
}
static int get_width(lua_State *L) { return sc_lua_push_number(L, picture_size(L).x); }
static int get_height(lua_State *L) { return sc_lua_push_number(L, picture_size(L).y); }
static int get_device(lua_State *L) { return push_text(L, sc_lua_check_client(L)->hello_info->device); }
static int get_version(lua_State *L) { return push_text(L, sc_lua_check_client(L)->hello_info->version); }
static int get_uid(lua_State *L) { return push_text(L, sc_lua_check_client(L)->uid); }
static int get_lang(lua_State *L) { return push_text(L, sc_lua_check_client(L)->hello_info->lang); }
static int get_hidden(lua_State *L) { return push_bool(L, sc_lua_check_client(L)->hidden); }
static int get_density(lua_State *L) { return sc_lua_push_number(L, sc_lua_check_client(L)->density); }
static int get_screen(lua_State *L) { return push_text(L, sc_client_screen(sc_lua_check_client(L))); }
static int get_away(lua_State *L) { return push_bool(L, sc_lua_check_client(L)->away); }
static int get_alive(lua_State *L) { return push_bool(L, !sc_lua_check_client(L)->leaving); }
static int get_ready(lua_State *L) {
    return push_bool(L, sc_client_ready(sc_lua_screen_table(L)->clients, sc_lua_check_client(L)));
}

static int get_stage(lua_State *L) {
    sc_lua_push_node(L, sc_screen_table_view(sc_lua_screen_table(L), sc_lua_check_client(L)).stage);
    return 1;
}

/* Pushes the table, and says whether it is new. */
static bool push_own_table(lua_State *L, int which) {
    if (lua_getiuservalue(L, 1, which) != LUA_TNIL) return false;
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, 1, which);
    return true;
}

static int get_data(lua_State *L) {
    push_own_table(L, CLIENT_DATA);
    return 1;
}

static int set_data(lua_State *L) {
    if (!lua_istable(L, 3)) return luaL_error(L, "client.data: expected a table, got %s", luaL_typename(L, 3));
    lua_setiuservalue(L, 1, CLIENT_DATA);
    return 0;
}

/* The result lists the names, and also maps each to true. */
static int get_features(lua_State *L) {
    sc_feature_set features = sc_lua_check_client(L)->hello_info->features;
    lua_newtable(L);
    for (int i = 0, count = 0; i < SC_FEATURE_COUNT; i++) {
        if (!(features >> i & 1)) continue;
        lua_pushstring(L, sc_feature_names[i]);
        lua_rawseti(L, -2, ++count);
        lua_pushboolean(L, true);
        lua_setfield(L, -2, sc_feature_names[i]);
    }
    return 1;
}

static int get_params(lua_State *L) {
    const sc_hello_info *hello_info = sc_lua_check_client(L)->hello_info;
    if (!push_own_table(L, CLIENT_PARAMS)) return 1;
    for (size_t i = 0; i < hello_info->param_count; i++) {
        lua_pushstring(L, hello_info->params[i].value);
        lua_setfield(L, -2, hello_info->params[i].name);
    }
    return 1;
}

static int get_overlay(lua_State *L) {
    sc_client *client = sc_lua_check_client(L);
    if (client->left) return luaL_error(L, "client %I has left, and its overlay with it", (lua_Integer)client->id);
    sc_error err;
    sc_node_id root = sc_screen_table_overlay(sc_lua_screen_table(L), client, &err);
    if (!root.index) return sc_lua_raise(L, &err);
    sc_lua_push_node(L, root);
    return 1;
}

static int set_screen(lua_State *L) {
    const char *name = lua_isnil(L, 3) ? NULL : sc_lua_check_text(L, 3, "client.screen", SC_MAX_NAME_BYTES);
    sc_screen_table_assign(sc_lua_screen_table(L), sc_lua_check_client(L), name && *name ? name : NULL);
    return 0;
}

/* nil, which gives 0, means as often as the default allows. */
static uint32_t check_rate(lua_State *L, const char *what) {
    return lua_isnil(L, 3) ? 0 : (uint32_t)lround(sc_lua_check_range(L, 3, what, 1, SC_MAX_HZ));
}

static int get_client_rate(lua_State *L) {
    return sc_lua_push_number(L, sc_screen_table_rate(sc_lua_screen_table(L), sc_lua_check_client(L)));
}

static int set_client_rate(lua_State *L) {
    sc_screen_table_set_rate(sc_lua_screen_table(L), sc_lua_check_client(L), check_rate(L, "client.rate"));
    return 0;
}

/* ---- Methods. On a client that has left they do nothing. */

static int watch(lua_State *L) {
    sc_client *client = sc_lua_check_client(L);
    luaL_argcheck(L, !lua_isnone(L, 2), 2, "expected a stage, or nil to watch none");
    const sc_stage *stage = lua_isnil(L, 2) ? NULL : sc_lua_check_stage(L, 2);
    luaL_argcheck(L, !stage || !sc_node_id_equal(stage->root, client->assignment.overlay), 2,
                  "that is its own overlay, which it always sees; watch nil to show the overlay alone");
    sc_node_id root = stage ? stage->root : SC_NO_NODE;
    sc_rect rect = {0};
    int rotate = -1;
    if (!lua_isnoneornil(L, 3)) {
        sc_lua_check_options(L, 3, (const char *const[]){"x", "y", "width", "height", "rotate", NULL});
        if (stage) rect = sc_lua_rect_option(L, 3, stage);
        rotate = sc_lua_rotate_option(L, 3, rotate);
    }
    sc_screen_table_watch(sc_lua_screen_table(L), client, root, rect, rotate);
    return 0;
}

static int kick(lua_State *L) {
    const sc_client *client = sc_lua_check_client(L);
    const char *reason = lua_isnoneornil(L, 2) ? NULL : sc_lua_check_text(L, 2, NULL, SC_MAX_KICK_REASON_BYTES);
    sc_lua_default_to_table(L, 3);
    sc_lua_check_options(L, 3, (const char *const[]){"ban", NULL});
    double ban_s = sc_lua_number_option(L, 3, "ban", 0, 0, SC_MAX_BAN_S);
    sc_clients *clients = sc_lua_screen_table(L)->clients;
    if (ban_s > 0) sc_clients_ban(clients, client->uid, reason, ban_s);
    sc_clients_kick(clients, client->id, reason);
    return 0;
}

static int describe(lua_State *L) {
    lua_pushfstring(L, "client %I", (lua_Integer)sc_lua_check_client(L)->id);
    return 1;
}

/* ---- The module. */

static int clients(lua_State *L) {
    sc_lua_push_clients(L, NULL);
    return 1;
}

static int get_grace(lua_State *L) { return sc_lua_push_number(L, sc_lua_screen_table(L)->grace_s); }

static int set_grace(lua_State *L) {
    sc_lua_screen_table(L)->grace_s = sc_lua_check_range(L, 3, "sc.grace", 0, MAX_GRACE_S);
    return 0;
}

static int get_rate(lua_State *L) {
    const sc_screen_table *screen_table = sc_lua_screen_table(L);
    uint32_t hz = (uint32_t)screen_table->engine->hz;
    return sc_lua_push_number(L, screen_table->rate ? SC_MIN(screen_table->rate, hz) : hz);
}

static int set_rate(lua_State *L) {
    sc_lua_screen_table(L)->rate = check_rate(L, "sc.rate");
    return 0;
}

static int get_join_url(lua_State *L) { return push_text(L, sc_clients_join_url(sc_lua_screen_table(L)->clients)); }

void sc_lua_open_clients(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"watch", watch}, {"kick", kick}, {"__tostring", describe}, {"__gc", collect}, {0}};
    static const sc_lua_field fields[] = {{"id", get_id, NULL},
                                          {"params", get_params, NULL},
                                          {"width", get_width, NULL},
                                          {"height", get_height, NULL},
                                          {"device", get_device, NULL},
                                          {"version", get_version, NULL},
                                          {"uid", get_uid, NULL},
                                          {"lang", get_lang, NULL},
                                          {"features", get_features, NULL},
                                          {"hidden", get_hidden, NULL},
                                          {"density", get_density, NULL},
                                          {"away", get_away, NULL},
                                          {"alive", get_alive, NULL},
                                          {"ready", get_ready, NULL},
                                          {"data", get_data, set_data},
                                          {"overlay", get_overlay, NULL},
                                          {"stage", get_stage, NULL},
                                          {"screen", get_screen, set_screen},
                                          {"rate", get_client_rate, set_client_rate},
                                          {0}};
    sc_screen_table *screen_table = sc_lua_screen_table(L);
    if (!screen_table) return;
    screen_table->context = sc_lua_script(L);
    screen_table->on_event = on_event;
    for (int event = 0; event < SC_CLIENT_EVENT_COUNT; event++) sc_lua_declare_event(L, event_names[event]);
    lua_newtable(L);
    lua_setfield(L, LUA_REGISTRYINDEX, CLIENTS_BY_ID);
    sc_lua_class(L, SC_LUA_CLIENT, methods, fields);
    sc_lua_class(
        L, SC_LUA_MODULE, (const luaL_Reg[]){{"clients", clients}, {0}},
        (const sc_lua_field[]){
            {"grace", get_grace, set_grace}, {"rate", get_rate, set_rate}, {"join_url", get_join_url, NULL}, {0}});
    sc_lua_open_screens(L);
}
