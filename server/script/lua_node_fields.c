/* Making nodes, and reading and writing their properties. */
#include <math.h>
#include <string.h>

#include "server/engine/field.h"
#include "server/script/state.h"
#include "shared/limits.h"

enum { NODE_MEMBERS = 1, STAGE_MEMBERS }; /* The accessors have these upvalues. */

/* Nested tables are converted in two passes. The first counts the values, so that they can all lie in one userdata,
 * which an error frees. Strings are borrowed from the tables. */
enum { MAX_TABLE_DEPTH = 4, MAX_TABLE_VALUES = 6 * SC_MAX_PATH_POINTS };

typedef struct {
    sc_value *values; /* This is NULL in the first pass. */
    size_t used, limit;
} value_pool;

static sc_value *take_values(lua_State *L, value_pool *pool, size_t count) {
    if (count > pool->limit - pool->used)
        luaL_error(L, "a property's table may hold at most %d values in all", MAX_TABLE_VALUES);
    pool->used += count;
    return pool->values ? pool->values + pool->used - count : NULL;
}

static sc_value convert_top(lua_State *L, value_pool *pool, int depth);

static sc_value convert_list_part(lua_State *L, value_pool *pool, int depth) {
    size_t count = lua_rawlen(L, -1);
    sc_value *items = take_values(L, pool, count);
    for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, -1, (lua_Integer)i + 1);
        sc_value item = convert_top(L, pool, depth + 1);
        if (items) items[i] = item;
    }
    return sc_value_list(items, count);
}

/* Converts the value at the top of the stack. */
static sc_value convert_top(lua_State *L, value_pool *pool, int depth) {
    if (!lua_istable(L, -1) || depth == MAX_TABLE_DEPTH) return sc_lua_to_scalar(L, -1);
    sc_value list = convert_list_part(L, pool, depth);
    size_t names = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) names += lua_type(L, -2) == LUA_TSTRING;
    if (!names) return list;
    size_t count = 2 * (names + (list.count > 0));
    sc_value *items = take_values(L, pool, count), *next = items;
    if (items && list.count) *next++ = sc_value_string(SC_LIST_PART), *next++ = list;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING) continue;
        sc_value member = convert_top(L, pool, depth + 1);
        if (items) *next++ = sc_lua_to_scalar(L, -2), *next++ = member;
    }
    return (sc_value){SC_VALUE_MAP, .items = items, .count = count};
}

/* Release 1.0 ignored the named entries of a colour or a list of frames, so those fields see only the list. */
static sc_value convert_table(lua_State *L, int index, bool list_only) {
    value_pool pool = {.limit = MAX_TABLE_VALUES};
    luaL_checkstack(L, 2 * MAX_TABLE_DEPTH + 4, NULL);
    lua_pushvalue(L, index);
    (list_only ? convert_list_part : convert_top)(L, &pool, 0);
    pool = (value_pool){lua_newuserdatauv(L, pool.used * sizeof(sc_value), 0), 0, pool.used};
    lua_insert(L, -2);
    sc_value value = (list_only ? convert_list_part : convert_top)(L, &pool, 0);
    lua_pop(L, 1);
    return value;
}

/* The table from sc.sheet becomes a list of its path and the options that are set. */
static sc_value to_sheet(lua_State *L, int index) {
    static const char *const options[] = {"pivots", "scale"};
    sc_value *items = lua_newuserdatauv(L, (1 + SC_COUNT(options)) * sizeof *items, 0);
    size_t count = 1;
    for (size_t i = 0; i < SC_COUNT(options); i++, lua_pop(L, 1)) {
        lua_pushstring(L, options[i]);
        if (lua_rawget(L, index) == LUA_TBOOLEAN && lua_toboolean(L, -1)) items[count++] = sc_value_string(options[i]);
    }
    lua_pushliteral(L, "path");
    items[0] = sc_lua_to_scalar(L, lua_rawget(L, index) == LUA_TSTRING ? -1 : index);
    lua_pop(L, 1); /* The table keeps its path alive. */
    return (sc_value){SC_VALUE_LIST, .items = items, .count = count};
}

/* Converts a property's value. The result may borrow from one value that is left on the stack. */
static sc_value to_value(lua_State *L, int index, const sc_field *field) {
    bool content = field->type == SC_FIELD_CONTENT;
    if (content && (field->key == SC_CONTENT_TEXT || field->key == SC_CONTENT_MARKUP) &&
        lua_type(L, index) == LUA_TNUMBER) {
        luaL_tolstring(L, index, NULL);
        return sc_lua_to_scalar(L, -1);
    }
    if (!lua_istable(L, index)) return sc_lua_to_scalar(L, index);
    if (content && field->key == SC_CONTENT_SHEET) return to_sheet(L, index);
    bool is_color = field->type == SC_FIELD_COLOR || field->type == SC_FIELD_BACKGROUND;
    if (!content && !sc_field_part_count(field) && field->type != SC_FIELD_CUSTOM) return sc_lua_to_scalar(L, index);
    return convert_table(L, index, is_color || (content && field->key == SC_CONTENT_FRAMES));
}

typedef struct {
    sc_setting items[SC_MAX_FIELDS];
    size_t count;
} setting_list;

/* These keys hold Lua values, which the engine's fields cannot. */
static bool holds_lua_value(lua_State *L, int key, sc_kind kind) {
    const char *name = lua_type(L, key) == LUA_TSTRING ? lua_tostring(L, key) : "";
    return !strcmp(name, "data") || (!strcmp(name, "ended") && (SC_MEDIA_KINDS >> kind & 1));
}

/* Reads a table of properties, but for those that node:extend gave the node at `node`. What they borrow stays on the
 * stack. */
static void read_settings(lua_State *L, int table, int node, sc_kind kind, setting_list *out) {
    out->count = 0;
    luaL_checktype(L, table, LUA_TTABLE);
    luaL_checkstack(L, SC_MAX_FIELDS, NULL);
    lua_pushnil(L);
    while (lua_next(L, table)) {
        int key = lua_gettop(L) - 1;
        lua_pushvalue(L, key);
        const sc_field *field =
            lua_rawget(L, lua_upvalueindex(NODE_MEMBERS)) == LUA_TLIGHTUSERDATA ? lua_touserdata(L, -1) : NULL;
        lua_pop(L, 1);
        if (field && (field = sc_field_of_kind(field, kind))) {
            out->items[out->count++] = (sc_setting){field, to_value(L, key + 1, field)};
        } else if (sc_lua_push_extension(L, node, key)) {
            lua_pop(L, 1);
        } else if (lua_type(L, key) == LUA_TNUMBER) {
            luaL_error(L, "%s: %s", sc_kind_names[kind],
                       luaL_testudata(L, key + 1, SC_LUA_NODE)
                           ? "its table holds only properties; add a child with parent:add(child)"
                           : "each value in its table needs the name of a property, as in { x = 100 }");
        } else if (!holds_lua_value(L, key, kind)) {
            sc_error err;
            if (sc_field_find(kind, luaL_tolstring(L, key, NULL), &err))
                sc_error_set(&err, "a property's name is a string");
            sc_lua_raise(L, &err);
        }
        lua_remove(L, key + 1);
        lua_rotate(L, key, -1); /* The key goes back to the top, above any borrowed value. */
    }
}

static void take_lua_values(lua_State *L, int table, int node) {
    lua_pushliteral(L, "ended");
    if (lua_rawget(L, table) == LUA_TNIL)
        lua_pop(L, 1);
    else
        lua_setfield(L, node, "ended");
    lua_pushliteral(L, "data");
    if (lua_rawget(L, table) == LUA_TNIL)
        lua_pop(L, 1);
    else
        lua_setiuservalue(L, node, SC_LUA_NODE_DATA);
}

/* Configures a node. A mask may have become its child, so the mask's Lua value is tied to it. */
static bool configure(lua_State *L, sc_node *node, const sc_setting *settings, size_t count, sc_error *err) {
    if (!sc_node_configure(sc_lua_engine(L), node, settings, count, err)) return false;
    const sc_value *mask = sc_patch_value(&(sc_patch){.settings = settings, .count = count}, SC_FIELD_MASK, 0);
    if (!mask || mask->type != SC_VALUE_NODE) return true;
    sc_lua_push_node(L, mask->node);
    sc_lua_relink_node(L, lua_gettop(L));
    lua_pop(L, 1);
    return true;
}

static int construct(lua_State *L) {
    sc_engine *engine = sc_lua_engine(L);
    sc_kind kind = (sc_kind)lua_tointeger(L, lua_upvalueindex(2));
    sc_lua_default_to_table(L, 1);
    sc_node_id *id = sc_lua_new_node_value(L);
    setting_list given;
    read_settings(L, 1, 2, kind, &given);
    if (engine->node_count >= SC_MAX_NODES) { /* Some of the nodes may be garbage. */
        lua_gc(L, LUA_GCCOLLECT);
        sc_script_remove_orphans(sc_lua_script(L));
    }

    sc_error err;
    sc_patch patch = {.settings = given.items, .count = given.count};
    if (!sc_patch_check(engine, &patch, kind, NULL, true, &err)) return sc_lua_raise_in_call(L, &err);
    *id = sc_node_create(engine, kind, &err);
    if (!id->index) {
        sc_patch_discard(&patch);
        return sc_lua_raise(L, &err);
    }
    sc_patch_apply(&patch, sc_engine_node(engine, *id));
    sc_lua_register_node(L, 2);
    for (const sc_setting *setting = given.items; setting < given.items + given.count; setting++)
        if (setting->field->type == SC_FIELD_MASK && !configure(L, sc_engine_node(engine, *id), setting, 1, &err))
            return sc_lua_raise_in_call(L, &err);
    take_lua_values(L, 1, 2);
    lua_settop(L, 2);
    return 1;
}

/* Writes those entries of the table at 2 that are extensions of the node at 1. */
static void set_extensions(lua_State *L) {
    lua_settop(L, 2);
    if (!sc_lua_push_extensions(L, 1)) return;
    for (lua_pushnil(L); lua_next(L, 2); lua_settop(L, 4)) {
        if (!sc_lua_push_extension(L, 1, 4)) continue;
        lua_pushvalue(L, 4);
        lua_pushvalue(L, 5);
        lua_settable(L, 1);
    }
}

static int set_many(lua_State *L) {
    sc_engine *engine = sc_lua_engine(L);
    sc_node_id id = sc_lua_check_node(L, 1);
    setting_list given;
    sc_error err;
    read_settings(L, 2, 1, sc_node_kind(sc_engine_node(engine, id)), &given);
    sc_node *node = sc_engine_node(engine, sc_lua_check_node(L, 1));
    if (!configure(L, node, given.items, given.count, &err)) return sc_lua_raise_in_call(L, &err);
    take_lua_values(L, 2, 1);
    set_extensions(L);
    lua_settop(L, 1);
    return 1;
}

static int no_member(lua_State *L, sc_kind kind) {
    lua_newtable(L);
    for (lua_pushnil(L); lua_next(L, lua_upvalueindex(NODE_MEMBERS)); lua_pop(L, 1)) {
        if (lua_islightuserdata(L, -1) && !sc_field_of_kind(lua_touserdata(L, -1), kind)) continue;
        lua_pushvalue(L, -2);
        lua_pushboolean(L, true);
        lua_rawset(L, -5);
    }
    if (kind == SC_KIND_STAGE) lua_pushvalue(L, lua_upvalueindex(STAGE_MEMBERS));
    int tables = (kind == SC_KIND_STAGE ? 2 : 1) + sc_lua_push_extensions(L, 1);
    return sc_lua_no_member(L, sc_kind_names[kind], tables);
}

static int use_removed(lua_State *L) {
    const char *name = luaL_tolstring(L, 2, NULL);
    if (strcmp(name, "alive") != 0 && strcmp(name, "remove") != 0)
        return luaL_error(L, "cannot use '%s': this node has been removed (node.alive says whether it has)", name);
    return lua_rawget(L, lua_upvalueindex(NODE_MEMBERS));
}

/* Pushes the member that the key at 2 names, and returns it if it is a property. */
static const sc_field *push_member(lua_State *L, const sc_node *node) {
    if (!node) {
        use_removed(L);
        return NULL;
    }
    sc_kind kind = sc_node_kind(node);
    lua_pushvalue(L, 2);
    int type = lua_rawget(L, lua_upvalueindex(NODE_MEMBERS));
    if (type == LUA_TLIGHTUSERDATA) {
        const sc_field *field = lua_touserdata(L, -1);
        if (field->kinds >> kind & 1 || (field = sc_field_of_kind(field, kind))) return field;
    } else if (type != LUA_TNIL) {
        return NULL;
    }
    if (sc_lua_push_extension(L, 1, 2)) return NULL;
    lua_pushvalue(L, 2);
    if (kind != SC_KIND_STAGE || lua_rawget(L, lua_upvalueindex(STAGE_MEMBERS)) == LUA_TNIL) no_member(L, kind);
    return NULL;
}

static int index_node(lua_State *L) {
    sc_engine *engine = sc_lua_engine(L);
    const sc_node *node = sc_engine_node(engine, *(sc_node_id *)lua_touserdata(L, 1));
    const sc_field *field = push_member(L, node);
    if (!field) return sc_lua_get_member(L);
    sc_value parts[SC_MAX_FIELD_PARTS];
    sc_value value = field->type == SC_FIELD_CHANNEL ? sc_value_number(sc_node_get(node, field->key))
                                                     : sc_field_get(engine, node, field, parts);
    sc_lua_push_value(L, &value);
    return 1;
}

static int assign_node(lua_State *L) {
    sc_engine *engine = sc_lua_engine(L);
    sc_node *node = sc_engine_node(engine, *(sc_node_id *)lua_touserdata(L, 1));
    const sc_field *field = push_member(L, node);
    if (!field) return sc_lua_set_member(L, "node");
    /* Scripts that move thousands of nodes come through here. Any finite number will do for these fields. */
    bool plain = field->type == SC_FIELD_CHANNEL && sc_channels[field->key].measure != SC_MEASURE_LENGTH;
    double number = plain && lua_type(L, 3) == LUA_TNUMBER ? lua_tonumber(L, 3) : NAN;
    if (isfinite(number)) {
        sc_field_set_number(engine, node, field, number);
        return 0;
    }
    sc_error err;
    sc_setting setting = {field, to_value(L, 3, field)};
    return configure(L, node, &setting, 1, &err) ? 0 : sc_lua_raise(L, &err);
}

static void push_with_members(lua_State *L, lua_CFunction function) {
    sc_lua_push_members(L, SC_LUA_NODE);
    sc_lua_push_members(L, SC_LUA_STAGE);
    lua_pushcclosure(L, function, 2);
}

void sc_lua_open_node_fields(lua_State *L) {
    for (int kind = 0; kind < SC_KIND_COUNT; kind++) {
        if (kind == SC_KIND_STAGE) continue;
        sc_lua_push_members(L, SC_LUA_NODE);
        lua_pushinteger(L, kind);
        lua_pushcclosure(L, construct, 2);
        lua_setfield(L, -2, sc_kind_names[kind]);
    }
    sc_lua_push_members(L, SC_LUA_NODE);
    for (size_t i = 0; i < sc_field_count; i++) {
        lua_pushlightuserdata(L, (void *)&sc_fields[i]);
        lua_setfield(L, -2, sc_fields[i].name);
    }
    push_with_members(L, set_many);
    lua_setfield(L, -2, "set");
    luaL_getmetatable(L, SC_LUA_NODE);
    push_with_members(L, index_node);
    lua_setfield(L, -2, "__index");
    push_with_members(L, assign_node);
    lua_setfield(L, -2, "__newindex");
    lua_pop(L, 2);
}
