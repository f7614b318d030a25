/* The methods of the node tree: adding, removing, finding and transforming. */
#include "server/engine/particles.h"
#include "server/engine/path.h"
#include "server/script/state.h"
#include "shared/rate_limited_log.h"

static sc_node *check_live_node(lua_State *L, int index) {
    return sc_engine_node(sc_lua_engine(L), sc_lua_check_node(L, index));
}

static int add(lua_State *L) {
    sc_node_id parent = sc_lua_check_node(L, 1), child = sc_lua_check_node(L, 2);
    /* Other values may trail behind a call, as assert's message does. */
    if (lua_type(L, 3) == LUA_TNUMBER || luaL_testudata(L, 3, SC_LUA_NODE))
        return luaL_argerror(L, 3, "add takes one child and nothing else; to order it, set child.z");
    sc_error err;
    if (!sc_node_add(sc_lua_engine(L), parent, child, &err)) return luaL_argerror(L, 2, err.message);
    sc_lua_relink_node(L, 2);
    lua_settop(L, 2);
    return 1;
}

/* Other libraries remove a child with parent:remove(child), which here acts on the parent. That cannot be an error,
 * because a scene for release 1.0 may pass a second node, as in child:remove(parent). */
static void warn_of_second_node(lua_State *L, const char *method) {
    if (!luaL_testudata(L, 2, SC_LUA_NODE) || lua_rawequal(L, 1, 2)) return;
    luaL_where(L, 1);
    sc_log_warning_rate_limited(&sc_lua_script(L)->next_second_node_log_us,
                                "%s%s acts on the node before the colon, and ignores the other: write child:%s()",
                                lua_tostring(L, -1), method, method);
    lua_pop(L, 1);
}

static int detach(lua_State *L) {
    warn_of_second_node(L, "detach");
    if (sc_node_kind(check_live_node(L, 1)) == SC_KIND_STAGE) return luaL_error(L, "a stage cannot be detached");
    sc_node_detach(sc_lua_engine(L), sc_lua_check_node(L, 1));
    sc_lua_relink_node(L, 1);
    lua_settop(L, 1);
    return 1;
}

static int remove_node(lua_State *L) {
    warn_of_second_node(L, "remove");
    sc_engine *engine = sc_lua_engine(L);
    sc_node_id id = sc_lua_check_node_value(L, 1);
    if (sc_node_id_equal(id, engine->main->root)) return luaL_error(L, "the main stage cannot be removed");
    sc_node_remove(engine, id);
    return 0;
}

static int clear(lua_State *L) {
    sc_node_clear(sc_lua_engine(L), sc_lua_check_node(L, 1));
    lua_settop(L, 1);
    return 1;
}

static bool is_internal(const sc_engine *engine, const sc_stage *stage, uint32_t slot) {
    return engine->nodes.items[stage->table.slots[slot].owner].flags & SC_NODE_INTERNAL;
}

/* Appends the node to the list at the top of the stack, unless it is internal. */
static void append_node(lua_State *L, const sc_stage *stage, uint32_t slot, lua_Integer *count) {
    sc_engine *engine = sc_lua_engine(L);
    if (is_internal(engine, stage, slot)) return;
    sc_lua_push_node(L, sc_engine_id_at(engine, stage, slot));
    lua_rawseti(L, -2, ++*count);
}

static int children(lua_State *L) {
    const sc_node *node = check_live_node(L, 1);
    lua_Integer count = 0;
    lua_newtable(L);
    SC_EACH_CHILD(child, sc_node_table_of(node), node->slot) append_node(L, node->stage, child, &count);
    return 1;
}

static int draw_order(lua_State *L) {
    sc_stage *stage = sc_lua_check_stage(L, 1);
    lua_Integer count = 0;
    lua_newtable(L);
    for (sc_painter painter = {0}; sc_node_table_paint_next(&stage->table, &painter);)
        if (painter.step == SC_PAINT_SELF && painter.slot != SC_ROOT) append_node(L, stage, painter.slot, &count);
    return 1;
}

static int find(lua_State *L) {
    const sc_node *node = check_live_node(L, 1);
    const char *path = sc_lua_check_text(L, 2, NULL, SIZE_MAX);
    uint32_t slot = sc_node_table_find(sc_node_table_of(node), node->slot, node->slot, path);
    sc_lua_push_node(L, slot == SC_NO_SLOT ? SC_NO_NODE : sc_engine_id_at(sc_lua_engine(L), node->stage, slot));
    return 1;
}

static sc_affine check_world(lua_State *L) {
    const sc_node *node = check_live_node(L, 1);
    return sc_node_table_world(sc_node_table_of(node), node->slot);
}

static int push_numbers(lua_State *L, const double *numbers, int count) {
    for (int i = 0; i < count; i++) lua_pushnumber(L, numbers[i]);
    return count;
}

static int world_transform(lua_State *L) {
    sc_affine t = check_world(L);
    return push_numbers(L, (const double[]){t.a, t.b, t.c, t.d, t.tx, t.ty}, 6);
}

static sc_point check_point(lua_State *L) {
    double x = sc_lua_check_number(L, 2, NULL);
    return (sc_point){x, sc_lua_check_number(L, 3, NULL)};
}

static int to_world(lua_State *L) {
    sc_affine world = check_world(L);
    sc_point point = sc_affine_apply(world, check_point(L));
    return push_numbers(L, (const double[]){point.x, point.y}, 2);
}

/* A node that is scaled to nothing has no inside, and every point lands on its origin. An error here would strike in
 * the one tick where a pop-in starts. */
static int to_local(lua_State *L) {
    sc_affine world = check_world(L);
    sc_point point;
    if (!sc_affine_unapply(world, check_point(L), &point)) point = (sc_point){0, 0};
    return push_numbers(L, (const double[]){point.x, point.y}, 2);
}

static const sc_node *check_node_of_kind(lua_State *L, sc_kind kind, const char *method) {
    const sc_node *node = check_live_node(L, 1);
    if (sc_node_kind(node) != kind)
        luaL_error(L, "%s is a method of sc.%s, and this is a %s", method, sc_kind_names[kind],
                   sc_kind_names[sc_node_kind(node)]);
    return node;
}

static int append_point(lua_State *L) {
    const sc_node *path = check_node_of_kind(L, SC_KIND_PATH, "append");
    sc_point point = check_point(L);
    sc_error err;
    if (!sc_path_check_append(sc_node_table_content(sc_node_table_of(path), path->slot), 0, point, &err))
        return sc_lua_raise_in_call(L, &err);
    sc_path_append(path, point);
    lua_settop(L, 1);
    return 1;
}

static int burst(lua_State *L) {
    check_node_of_kind(L, SC_KIND_PARTICLES, "burst");
    sc_value count = sc_lua_to_scalar(L, 2);
    sc_error err;
    if (!sc_emitter_check_burst(&count, &err)) return luaL_argerror(L, 2, err.message);
    sc_emitter_burst(sc_lua_engine(L), sc_lua_check_node(L, 1), (uint32_t)count.number);
    lua_settop(L, 1);
    return 1;
}

static int snap(lua_State *L) {
    sc_node_snap(check_live_node(L, 1));
    return 0;
}

static int describe(lua_State *L) {
    const sc_node *node = sc_engine_node(sc_lua_engine(L), *(sc_node_id *)lua_touserdata(L, 1));
    const char *name = node ? sc_node_table_name(sc_node_table_of(node), node->slot) : NULL;
    const char *kind = node ? sc_kind_names[sc_node_kind(node)] : "removed node";
    if (name)
        lua_pushfstring(L, "%s '%s': %p", kind, name, lua_topointer(L, 1));
    else
        lua_pushfstring(L, "%s: %p", kind, lua_topointer(L, 1));
    return 1;
}

static int get_alive(lua_State *L) {
    lua_pushboolean(L, sc_engine_node(sc_lua_engine(L), *(sc_node_id *)lua_touserdata(L, 1)) != NULL);
    return 1;
}

static int get_parent(lua_State *L) {
    sc_lua_push_node(L, sc_node_parent(sc_lua_engine(L), sc_lua_check_node(L, 1)));
    return 1;
}

static int get_stage(lua_State *L) {
    sc_lua_push_node(L, check_live_node(L, 1)->stage->root);
    return 1;
}

static int get_kind(lua_State *L) {
    lua_pushstring(L, sc_kind_names[sc_node_kind(check_live_node(L, 1))]);
    return 1;
}

static int get_data(lua_State *L) {
    if (lua_getiuservalue(L, 1, SC_LUA_NODE_DATA) != LUA_TNIL) return 1;
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, 1, SC_LUA_NODE_DATA);
    return 1;
}

static int set_data(lua_State *L) {
    lua_setiuservalue(L, 1, SC_LUA_NODE_DATA);
    return 0;
}

static int get_main_stage(lua_State *L) {
    sc_lua_push_node(L, sc_lua_engine(L)->main->root);
    return 1;
}

void sc_lua_open_nodes(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"add", add},
        {"detach", detach},
        {"remove", remove_node},
        {"children", children},
        {"find", find},
        {"world_transform", world_transform},
        {"to_world", to_world},
        {"to_local", to_local},
        {"snap", snap},
        {"clear", clear},
        {"burst", burst},
        {"append", append_point},
        {"__tostring", describe},
        {0},
    };
    static const sc_lua_field fields[] = {
        {"alive", get_alive, NULL}, {"parent", get_parent, NULL}, {"stage", get_stage, NULL},
        {"kind", get_kind, NULL},   {"data", get_data, set_data}, {0},
    };
    sc_lua_open_node_values(L);
    sc_lua_open_node_fields(L);
    sc_lua_class(L, SC_LUA_NODE, methods, fields);
    sc_lua_class(L, SC_LUA_STAGE, (const luaL_Reg[]){{"draw_order", draw_order}, {0}}, NULL);
    sc_lua_class(L, SC_LUA_MODULE, NULL, (const sc_lua_field[]){{"stage", get_main_stage, NULL}, {0}});
}
