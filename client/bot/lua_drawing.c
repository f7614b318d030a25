/* This file lets bots read the drawing properties of a node, in the forms that a scene reads them. */
#include "client/bot/lua_drawing.h"

#include <math.h>

static void push_packed_color(lua_State *L, uint32_t color) {
    lua_createtable(L, 4, 0);
    for (int i = 0; i < ((color & 255) == 255 ? 3 : 4); i++) {
        lua_pushinteger(L, color >> (24 - 8 * i) & 255);
        lua_rawseti(L, -2, i + 1);
    }
}

void sc_bot_push_color(lua_State *L, const sc_node_table *table, uint32_t slot, sc_channel red, sc_channel alpha) {
    uint32_t color = 0;
    for (unsigned i = 0; i < 4; i++)
        color = color << 8 | (uint32_t)lround(sc_node_table_get(table, slot, i < 3 ? red + i : alpha));
    push_packed_color(L, color);
}

static void push_numbers(lua_State *L, const double *numbers, int count) {
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(L, numbers[i]);
        lua_rawseti(L, -2, i + 1);
    }
}

static void set_number(lua_State *L, const char *name, double number) {
    lua_pushnumber(L, number);
    lua_setfield(L, -2, name);
}

static void push_gradient(lua_State *L, const sc_gradient *gradient) {
    lua_createtable(L, (int)gradient->count, 2);
    for (uint32_t i = 0; i < gradient->count; i++) {
        push_numbers(L, &gradient->stops[i].offset, 1);
        push_packed_color(L, gradient->stops[i].color);
        lua_rawseti(L, -2, 2);
        lua_rawseti(L, -2, i + 1);
    }
    set_number(L, "angle", gradient->angle);
    lua_pushboolean(L, gradient->radial);
    lua_setfield(L, -2, "radial");
}

static void push_shadow(lua_State *L, sc_shadow shadow) {
    lua_createtable(L, 0, 4);
    set_number(L, "blur", shadow.blur);
    set_number(L, "x", shadow.x);
    set_number(L, "y", shadow.y);
    push_packed_color(L, shadow.color);
    lua_setfield(L, -2, "color");
}

static void push_points(lua_State *L, const sc_path *path) {
    lua_createtable(L, (int)path->count, 0);
    for (uint32_t i = 0; i < path->count; i++) {
        push_numbers(L, (const double[]){path->points[i].x, path->points[i].y}, 2);
        lua_rawseti(L, -2, i + 1);
    }
}

/* Path data is written out again from its verbs and points, since its text does not travel. */
static void push_path_data(lua_State *L, const sc_path *path) {
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    const sc_point *point = path->points;
    for (uint32_t i = 0; i < path->verb_count; i++) {
        luaL_addchar(&text, "MLQCZ"[path->verbs[i]]);
        for (unsigned j = 0; j < sc_verb_points(path->verbs[i]); j++, point++) {
            char pair[64];
            snprintf(pair, sizeof pair, "%s%.9g %.9g", j ? " " : "", point->x, 0 - point->y);
            luaL_addstring(&text, pair);
        }
    }
    luaL_pushresult(&text);
}

static void push_path_field(lua_State *L, sc_path *path, sc_bot_drawing_field field) {
    switch (field) {
    case SC_BOT_closed: lua_pushboolean(L, path->closed); break;
    case SC_BOT_smooth: lua_pushboolean(L, path->smooth); break;
    case SC_BOT_length: lua_pushnumber(L, sc_curve_length(sc_path_curve(path))); break;
    case SC_BOT_points: path->verb_count ? lua_pushnil(L) : push_points(L, path); break;
    default: path->verb_count ? push_path_data(L, path) : lua_pushnil(L);
    }
}

void sc_bot_push_drawing_field(lua_State *L, const sc_node_table *table, uint32_t slot, sc_bot_drawing_field field) {
    const sc_style *style = sc_node_table_style(table, slot);
    const sc_resource *gradient = sc_node_table_resource(table, slot, SC_ROLE_GRADIENT);
    const sc_resource *alt = sc_node_table_resource(table, slot, SC_ROLE_ALT);
    sc_resource *content = sc_node_table_content(table, slot);
    double numbers[SC_MAX_DASHES];
    switch (field) {
    case SC_BOT_blend ... SC_BOT_fill_rule:
        lua_pushstring(L, sc_style_choices[field].values[style->choices[field]]);
        break;
    case SC_BOT_filled: lua_pushboolean(L, sc_node_table_flag(table, slot, SC_FILLED)); break;
    case SC_BOT_flatten: lua_pushboolean(L, sc_node_table_flag(table, slot, SC_FLATTEN)); break;
    case SC_BOT_alt: lua_pushstring(L, alt ? alt->string.text : NULL); break;
    case SC_BOT_gradient: gradient ? push_gradient(L, &gradient->gradient) : lua_pushnil(L); break;
    case SC_BOT_shadow: style->shadow.color ? push_shadow(L, style->shadow) : lua_pushnil(L); break;
    case SC_BOT_dash:
        for (size_t i = 0; i < style->dash_count; i++) numbers[i] = style->dash[i];
        style->dash_count ? push_numbers(L, numbers, style->dash_count) : lua_pushnil(L);
        break;
    case SC_BOT_slices:
        for (unsigned i = 0; i < 4; i++) numbers[i] = sc_node_table_get(table, slot, SC_SLICE_LEFT + i);
        push_numbers(L, numbers, 4);
        break;
    default: content && content->type == SC_RESOURCE_PATH ? push_path_field(L, &content->path, field) : lua_pushnil(L);
    }
}
