/* This binding is sc.page. */
#include <stdio.h>

#include "server/engine/field.h"
#include "server/script/lua_screens.h"

/* The registry holds a detached sprite under this key, which keeps the image served. */
#define ICON "the page's icon"

enum { MAX_TITLE_BYTES = 255, MAX_LANG_BYTES = 35, MAX_MESSAGE_BYTES = 1024 };

/* client/web/viewer/wording.ts has the default words for each of these names. */
static const char *const message_names[] = {
    "connecting",       "blocked_detail",  "reconnecting",  "full",     "full_detail",     "wrong_key",
    "wrong_key_detail", "kicked",          "kicked_action", "replaced", "replaced_action", "refused",
    "no_webgl",         "no_webgl_detail", "tap_for_sound", "ok",       "cancel",          NULL};

static size_t read_messages(lua_State *L, sc_param *messages) {
    int type = lua_getfield(L, 1, "messages"), table = lua_gettop(L);
    if (type == LUA_TNIL) return 0;
    if (type != LUA_TTABLE) luaL_error(L, "page: messages: expected a table, got %s", lua_typename(L, type));
    sc_lua_check_keys(L, table, "messages", message_names);
    size_t count = 0;
    for (const char *const *name = message_names; *name; name++) {
        const char *words = sc_lua_text_option(L, table, *name, MAX_MESSAGE_BYTES);
        if (words) messages[count++] = (sc_param){*name, words};
    }
    return count;
}

/* Pushes a sprite with the page's icon and colour, so that both are read and checked as any node's are. */
static const sc_node *push_icon(lua_State *L) {
    lua_getfield(L, lua_upvalueindex(1), "sprite");
    lua_newtable(L);
    lua_getfield(L, 1, "icon");
    lua_setfield(L, -2, "image");
    lua_getfield(L, 1, "color");
    lua_setfield(L, -2, "color");
    if (lua_pcall(L, 1, 1, 0) != LUA_OK) luaL_error(L, "page: %s", lua_tostring(L, -1));
    return sc_engine_node(sc_lua_engine(L), sc_lua_check_node(L, -1));
}

static int set_page(lua_State *L) {
    sc_lua_check_options(L, 1, (const char *const[]){"title", "icon", "color", "lang", "messages", NULL});
    sc_param messages[SC_COUNT(message_names)];
    sc_msg_page page = {.messages = messages};
    page.title = sc_lua_text_option(L, 1, "title", MAX_TITLE_BYTES);
    page.lang = sc_lua_text_option(L, 1, "lang", MAX_LANG_BYTES);
    page.message_count = read_messages(L, messages);

    const sc_node *sprite = push_icon(L);
    lua_setfield(L, LUA_REGISTRYINDEX, ICON);
    char icon[SC_ASSET_HEX_SIZE] = "", color[sizeof "#rrggbb"] = "";
    const sc_resource *image = sc_node_table_resource(sc_node_table_of(sprite), sprite->slot, SC_ROLE_CONTENT);
    if (image) sc_asset_id_to_hex(image->frame_list.pictures->asset, icon);
    if (lua_getfield(L, 1, "color") != LUA_TNIL)
        snprintf(color, sizeof color, "#%02x%02x%02x", (uint8_t)sc_node_get(sprite, SC_RED),
                 (uint8_t)sc_node_get(sprite, SC_GREEN), (uint8_t)sc_node_get(sprite, SC_BLUE));
    page.icon = icon;
    page.color = color;
    sc_screen_table_set_page(sc_lua_screen_table(L), &page);
    return 0;
}

void sc_lua_open_page(lua_State *L) {
    if (!sc_lua_screen_table(L)) return;
    lua_pushvalue(L, -1);
    lua_pushcclosure(L, set_page, 1);
    lua_setfield(L, -2, "page");
}
