/* This binding is node:on_shown. The node gets a label in the role SHOWN, and a viewer sends that label back when it
 * draws the node. The label holds the node's id and the reference to the callback, so no table is needed to find
 * them. */
#include <inttypes.h>
#include <string.h>

#include "server/script/lua_screens.h"

#define LABEL_FORMAT "%" PRIu32 ".%" PRIu32 ".%" PRId64

typedef struct {
    sc_node_id node;
    sc_ref callback;
} shown_label;

static const char *label_of(const sc_node *node) {
    const sc_resource *label = sc_node_table_resource(sc_node_table_of(node), node->slot, SC_ROLE_SHOWN);
    return label ? label->string.text : NULL;
}

static shown_label read_label(const char *text) {
    shown_label label = {0};
    char *rest;
    label.node.index = (uint32_t)strtoul(text, &rest, 10);
    if (*rest == '.') label.node.generation = (uint32_t)strtoul(rest + 1, &rest, 10);
    if (*rest == '.') label.callback = strtoll(rest + 1, NULL, 10);
    return label;
}

static int on_shown(lua_State *L) {
    sc_node_id id = sc_lua_check_node(L, 1);
    if (!lua_isnil(L, 2)) luaL_checktype(L, 2, LUA_TFUNCTION);
    sc_ref callback = lua_isnil(L, 2) ? 0 : sc_lua_keep(L, 2, 1);
    sc_node *node = sc_engine_node(sc_lua_engine(L), id);
    if (label_of(node)) sc_script_drop(sc_lua_script(L), read_label(label_of(node)).callback);
    sc_resource *label = callback ? sc_resource_create(SC_RESOURCE_STRING) : NULL;
    if (label) label->string.text = sc_format(LABEL_FORMAT, id.index, id.generation, callback);
    sc_node_table_set_resource(sc_node_table_of(node), node->slot, SC_ROLE_SHOWN, label);
    sc_resource_release(label);
    lua_settop(L, 1);
    return 1;
}

typedef struct {
    sc_client_id client;
    const sc_stage *stage;
    const char *label;
} shown_report;

/* A client's word counts only for a node that has this very label now, on the stage that the client is watching. */
static int call_back(lua_State *L) {
    const shown_report *report = lua_touserdata(L, 1);
    shown_label label = read_label(report->label);
    const sc_node *node = sc_engine_node(sc_lua_engine(L), label.node);
    if (!node || node->stage != report->stage || !label_of(node) || strcmp(label_of(node), report->label) != 0)
        return 0;
    if (!sc_lua_push_kept(L, label.callback)) return 0;
    sc_lua_push_client(L, report->client);
    lua_call(L, 1, 0);
    return 0;
}

static void deliver_shown(void *script, sc_client *client, const sc_stage *stage, const char *label) {
    sc_script_call(script, call_back, &(shown_report){client->id, stage, label});
}

void sc_lua_open_shown(lua_State *L) {
    sc_lua_class(L, SC_LUA_NODE, (const luaL_Reg[]){{"on_shown", on_shown}, {0}}, NULL);
    sc_screen_table *screen_table = sc_lua_desc(L)->screen_table;
    if (screen_table) screen_table->on_shown = deliver_shown;
}
