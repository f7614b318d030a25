/* This file gives scripts read-only nodes of a bot's mirrors, and finds where they are in its picture. */
#include <math.h>
#include <string.h>

#include "client/bot/binding.h"
#include "client/bot/lua_drawing.h"
#include "shared/limits.h"
#include "shared/text.h"

#define NODE_CLASS "node"
#define FARTHEST 1e9

/* A mirror keeps no generations, so a node is known again by its stream, slot, kind and name. */
typedef struct {
    sc_bot *bot;
    uint32_t stream, slot;
    uint8_t kind;
    bool in_overlay;
    char name[];
} bot_node;

static const sc_layer *layer_of(const sc_showing *showing, bool overlay) {
    return overlay ? &showing->overlay : &showing->stage;
}

static const char *name_of(const sc_node_table *table, uint32_t slot) {
    const char *name = sc_node_table_name(table, slot);
    return name ? name : "";
}

static void push_node(lua_State *L, sc_bot *bot, bool in_overlay, uint32_t slot) {
    if (slot == SC_NO_SLOT) {
        lua_pushnil(L);
        return;
    }
    const sc_layer *layer = layer_of(sc_bot_showing(bot), in_overlay);
    const sc_node_table *table = sc_mirror_table(layer->mirror);
    size_t size = strlen(name_of(table, slot)) + 1;
    bot_node *made = lua_newuserdatauv(L, sizeof *made + size, 0);
    *made = (bot_node){bot, layer->stream, slot, table->slots[slot].kind, in_overlay};
    memcpy(made->name, name_of(table, slot), size);
    luaL_setmetatable(L, NODE_CLASS);
}

/* Returns the node's table, or NULL if the node is gone. */
static sc_node_table *table_of(const bot_node *self) {
    const sc_layer *layer = layer_of(sc_bot_showing(self->bot), self->in_overlay);
    if (!layer->mirror || layer->stream != self->stream) return NULL;
    sc_node_table *table = sc_mirror_table(layer->mirror);
    bool same = sc_node_table_live(table, self->slot) && table->slots[self->slot].kind == self->kind &&
                strcmp(name_of(table, self->slot), self->name) == 0;
    return same ? table : NULL;
}

static sc_node_table *check_table(lua_State *L, const bot_node *self) {
    sc_node_table *table = table_of(self);
    if (!table) luaL_error(L, "the node '%s' is gone; check node.alive, or find it again", self->name);
    return table;
}

void sc_bot_push_found(lua_State *L, sc_bot *bot, const char *path) {
    const sc_showing *showing = sc_bot_showing(bot);
    for (int overlay = 1; overlay >= 0; overlay--) {
        sc_mirror *mirror = layer_of(showing, overlay)->mirror;
        uint32_t slot = mirror ? sc_node_table_find(sc_mirror_table(mirror), SC_ROOT, SC_ROOT, path) : SC_NO_SLOT;
        if (slot == SC_NO_SLOT) continue;
        push_node(L, bot, overlay, slot);
        return;
    }
    lua_pushnil(L);
}

/* ---- Methods and fields. */

static int node_find(lua_State *L) {
    const bot_node *self = luaL_checkudata(L, 1, NODE_CLASS);
    const char *path = sc_bot_check_text(L, 2, "the name", SC_MAX_TEXT_BYTES);
    push_node(L, self->bot, self->in_overlay, sc_node_table_find(check_table(L, self), self->slot, self->slot, path));
    return 1;
}

static int node_children(lua_State *L) {
    const bot_node *self = luaL_checkudata(L, 1, NODE_CLASS);
    sc_node_table *table = check_table(L, self);
    lua_Integer count = 0;
    lua_newtable(L);
    SC_EACH_CHILD(child, table, self->slot) {
        push_node(L, self->bot, self->in_overlay, child);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

static int node_to_world(lua_State *L) {
    const bot_node *self = luaL_checkudata(L, 1, NODE_CLASS);
    sc_point point = {sc_bot_check_number(L, 2, "x", -FARTHEST, FARTHEST),
                      sc_bot_check_number(L, 3, "y", -FARTHEST, FARTHEST)};
    point = sc_affine_apply(sc_node_table_world(check_table(L, self), self->slot), point);
    lua_pushnumber(L, point.x);
    lua_pushnumber(L, point.y);
    return 2;
}

// clang-format off
#define FIELDS(X) X(alive) X(name) X(kind) X(z) X(scale) X(color) X(stroke_color) X(visible) X(flip_x) X(flip_y) \
    X(clip) X(frame) X(text) X(parent) X(in_overlay) X(find) X(children) X(to_world) X(mask) X(fit) \
    X(font_size) X(radius) X(position) X(duration) X(playing) X(loop) X(rate)
// clang-format on
#define FIELD_ENUM(name) FIELD_##name,
#define FIELD_NAME(name) #name,
#define CHANNEL_NAME(ID, name, initial, measure, units) #name,
enum { FIELDS(FIELD_ENUM) FIRST_DRAWING_FIELD, FIRST_CHANNEL = FIRST_DRAWING_FIELD + SC_BOT_DRAWING_FIELD_COUNT };
static const char *const field_names[] = {FIELDS(FIELD_NAME) SC_BOT_DRAWING_FIELDS(FIELD_NAME)
                                              SC_CHANNELS(CHANNEL_NAME)};

/* These fields are nil unless the node is a video or a sound with a file. */
static void push_media_field(lua_State *L, const sc_resource *resource, sc_bot *bot, int field) {
    if (!resource || resource->type != SC_RESOURCE_MEDIA) {
        lua_pushnil(L);
        return;
    }
    const sc_media *media = &resource->media;
    double position = sc_media_position(media, sc_bot_showing(bot)->tick, bot->info->hz);
    switch (field) {
    case FIELD_position: lua_pushnumber(L, position); break;
    case FIELD_duration: lua_pushnumber(L, media->file.duration); break;
    case FIELD_playing: lua_pushboolean(L, media->rate > 0 && position < media->file.duration); break;
    case FIELD_loop: lua_pushboolean(L, media->loop); break;
    default: lua_pushnumber(L, media->rate);
    }
}

static void push_field(lua_State *L, const bot_node *self, const sc_node_table *table, int field) {
    uint32_t slot = self->slot;
    const sc_resource *content = sc_node_table_content(table, slot);
    bool has_pictures = content && content->type == SC_RESOURCE_FRAME_LIST;
    bool has_text = content && content->type == SC_RESOURCE_TEXT;
    switch (field) {
    case FIELD_name: lua_pushstring(L, sc_node_table_name(table, slot)); break;
    case FIELD_kind: lua_pushstring(L, sc_kind_names[self->kind]); break;
    case FIELD_z: lua_pushnumber(L, sc_node_table_z(table, slot)); break;
    case FIELD_scale: lua_pushnumber(L, sc_node_table_get(table, slot, SC_SCALE_X)); break;
    case FIELD_color: sc_bot_push_color(L, table, slot, SC_RED, SC_ALPHA); break;
    case FIELD_stroke_color: sc_bot_push_color(L, table, slot, SC_STROKE_RED, SC_STROKE_ALPHA); break;
    case FIELD_visible: lua_pushboolean(L, sc_node_table_flag(table, slot, SC_VISIBLE)); break;
    case FIELD_flip_x: lua_pushboolean(L, sc_node_table_flag(table, slot, SC_FLIP_X)); break;
    case FIELD_flip_y: lua_pushboolean(L, sc_node_table_flag(table, slot, SC_FLIP_Y)); break;
    case FIELD_clip: lua_pushboolean(L, sc_node_table_flag(table, slot, SC_CLIP)); break;
    case FIELD_frame: lua_pushinteger(L, table->slots[slot].frame); break;
    case FIELD_text: lua_pushstring(L, self->kind != SC_KIND_LABEL ? NULL : content ? content->text.text : ""); break;
    case FIELD_parent: push_node(L, self->bot, self->in_overlay, table->slots[slot].parent); break;
    case FIELD_in_overlay: lua_pushboolean(L, self->in_overlay); break;
    case FIELD_find: lua_pushcfunction(L, node_find); break;
    case FIELD_children: lua_pushcfunction(L, node_children); break;
    case FIELD_to_world: lua_pushcfunction(L, node_to_world); break;
    case FIELD_mask: push_node(L, self->bot, self->in_overlay, sc_node_table_mask(table, slot)); break;
    case FIELD_fit: lua_pushstring(L, has_pictures ? sc_fit_names[content->frame_list.fit] : NULL); break;
    case FIELD_font_size: has_text ? lua_pushnumber(L, content->text.size) : lua_pushnil(L); break;
    case FIELD_radius:
        self->kind == SC_KIND_CIRCLE ? lua_pushnumber(L, sc_node_table_get(table, slot, SC_WIDTH) / 2) : lua_pushnil(L);
        break;
    case FIELD_position ... FIELD_rate:
        if (field == FIELD_playing && self->kind == SC_KIND_SPRITE)
            lua_pushboolean(L, !has_pictures || !content->frame_list.paused);
        else
            push_media_field(L, sc_node_table_resource(table, slot, SC_ROLE_MEDIA), self->bot, field);
        break;
    case FIRST_DRAWING_FIELD ... FIRST_CHANNEL - 1:
        sc_bot_push_drawing_field(L, table, slot, field - FIRST_DRAWING_FIELD);
        break;
    default: lua_pushnumber(L, sc_node_table_get(table, slot, field - FIRST_CHANNEL));
    }
}

static int node_index(lua_State *L) {
    const bot_node *self = luaL_checkudata(L, 1, NODE_CLASS);
    int field = sc_bot_check_choice(L, 2, "field of a node", field_names, SC_COUNT(field_names));
    if (field == FIELD_alive)
        lua_pushboolean(L, table_of(self) != NULL);
    else
        push_field(L, self, check_table(L, self), field);
    return 1;
}

static int node_newindex(lua_State *L) { return luaL_error(L, "a bot's nodes are read-only: touch them instead"); }

static int node_equal(lua_State *L) {
    const bot_node *a = luaL_testudata(L, 1, NODE_CLASS), *b = luaL_testudata(L, 2, NODE_CLASS);
    lua_pushboolean(L, a && b && a->stream == b->stream && a->slot == b->slot && strcmp(a->name, b->name) == 0);
    return 1;
}

void sc_bot_open_nodes(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"__index", node_index}, {"__newindex", node_newindex}, {"__eq", node_equal}, {0}};
    luaL_newmetatable(L, NODE_CLASS);
    luaL_setfuncs(L, methods, 0);
    lua_pop(L, 1);
}

/* ---- Places. */

sc_rect sc_bot_view(sc_bot *bot, bool of_overlay) {
    const sc_showing *showing = sc_bot_showing(bot);
    if (!showing->overlay.mirror || (showing->stage.mirror && !of_overlay)) return showing->rect;
    const sc_node_table *table = sc_mirror_table(showing->overlay.mirror);
    return sc_node_table_box(table, SC_ROOT);
}

static sc_point in_picture(lua_State *L, sc_bot *bot, sc_point point, bool in_overlay) {
    sc_rect rect = sc_bot_view(bot, in_overlay), place = {0, 0, 1, 1};
    const sc_showing *showing = sc_bot_showing(bot);
    if (!showing->stage.mirror && !showing->overlay.mirror)
        luaL_error(L, "there is no stage to touch: %s", showing->notice ? showing->notice : "none is shown");
    if (!in_overlay && showing->stage.mirror && bot->width && bot->height) {
        place = sc_rect_fit(rect.width, rect.height, bot->width, bot->height);
        place = (sc_rect){place.x / bot->width, place.y / bot->height, place.width / bot->width,
                          place.height / bot->height};
    }
    return (sc_point){place.x + place.width * (point.x - rect.x) / rect.width,
                      place.y + place.height * (1 - (point.y - rect.y) / rect.height)};
}

static sc_point check_point(lua_State *L, sc_bot *bot, int index, bool in_overlay) {
    sc_point point = {sc_bot_check_number(L, index, "x", -FARTHEST, FARTHEST),
                      sc_bot_check_number(L, index + 1, "y", -FARTHEST, FARTHEST)};
    return in_picture(L, bot, point, in_overlay);
}

static int refuse_name(lua_State *L, sc_bot *bot, const char *path) {
    const sc_showing *showing = sc_bot_showing(bot);
    SC_ARRAY(const char *) names = {0};
    for (int overlay = 0; overlay < 2; overlay++) {
        sc_mirror *mirror = layer_of(showing, overlay)->mirror;
        const sc_node_table *table = mirror ? sc_mirror_table(mirror) : NULL;
        for (uint32_t slot = 0; table && slot < table->end; slot++)
            if (sc_node_table_live(table, slot) && sc_node_table_name(table, slot))
                SC_PUSH(names, sc_node_table_name(table, slot));
    }
    const char *nearest = sc_text_nearest(path, names.items, names.count);
    free(names.items);
    if (nearest) return luaL_error(L, "no node named '%s'; did you mean '%s'?", path, nearest);
    return luaL_error(L, "no node named '%s'; bot:wait_until can wait for one", path);
}

/* A line is touched half way along, and a filled path in the middle of its bounds. */
static sc_point middle_of_path(sc_path *path, bool filled) {
    const sc_curve *curve = sc_path_curve(path);
    sc_rect bounds = sc_curve_bounds(curve);
    return filled ? (sc_point){bounds.x + bounds.width / 2, bounds.y + bounds.height / 2}
                  : sc_curve_point_at(curve, sc_curve_length(curve) / 2, NULL);
}

static sc_point middle_of(lua_State *L, sc_bot *bot, const bot_node *target) {
    const sc_node_table *table = check_table(L, target);
    for (uint32_t slot = target->slot; slot != SC_NO_SLOT; slot = table->slots[slot].parent)
        if (!sc_node_table_flag(table, slot, SC_VISIBLE)) luaL_error(L, "the node '%s' is hidden", target->name);
    sc_point middle = {sc_node_table_get(table, target->slot, SC_WIDTH) / 2,
                       sc_node_table_get(table, target->slot, SC_HEIGHT) / 2};
    sc_resource *content = sc_node_table_content(table, target->slot);
    if (content && content->type == SC_RESOURCE_PATH)
        middle = middle_of_path(&content->path, sc_node_table_flag(table, target->slot, SC_FILLED));
    middle = sc_affine_apply(sc_node_table_world(table, target->slot), middle);
    if (!target->in_overlay && !sc_rect_contains(sc_bot_showing(bot)->rect, middle))
        luaL_error(L, "the middle of the node '%s' is outside what this bot sees", target->name);
    return in_picture(L, bot, middle, target->in_overlay);
}

sc_point sc_bot_check_target(lua_State *L, sc_bot *bot, int *index, bool *in_overlay) {
    int first = (*index)++;
    if (lua_type(L, first) == LUA_TNUMBER) {
        ++*index;
        return check_point(L, bot, first, *in_overlay);
    }
    if (lua_type(L, first) == LUA_TSTRING) {
        const char *path = sc_bot_check_text(L, first, "the name", SC_MAX_TEXT_BYTES);
        sc_bot_push_found(L, bot, path);
        if (lua_isnil(L, -1)) refuse_name(L, bot, path);
        lua_replace(L, first);
    }
    const bot_node *target = luaL_testudata(L, first, NODE_CLASS);
    if (!target) {
        luaL_error(L, "expected a node's name, a node, or x and y, not %s", luaL_typename(L, first));
        return (sc_point){0};
    }
    *in_overlay = target->in_overlay;
    return middle_of(L, bot, target);
}
