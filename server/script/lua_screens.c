#include "server/script/lua_screens.h"

#include <math.h>

#include "server/script/lua_offline.h"
#include "shared/limits.h"

#define SCREEN "screen"
#define SCREENS "screens by name"
enum { MAX_COORDINATE = 262143, MAX_DELAY_S = 10, MAX_WALL_SIDE = 256 };
static const double WALL_DELAY_S = 0.1;

/* ---- Options. */

static double side_option(lua_State *L, int table, const char *name, double rest) {
    double side = sc_lua_number_option(L, table, name, rest, SC_MIN_VIEW_SIDE, MAX_COORDINATE);
    if (side < SC_MIN_VIEW_SIDE) luaL_error(L, "the rectangle starts beyond the stage, so it needs a %s", name);
    return side;
}

sc_rect sc_lua_rect_option(lua_State *L, int table, const sc_stage *stage) {
    sc_point size = {sc_node_table_get(&stage->table, SC_ROOT, SC_WIDTH),
                     sc_node_table_get(&stage->table, SC_ROOT, SC_HEIGHT)};
    sc_rect rect = {0};
    if (!sc_lua_has_option(L, table, "x") && !sc_lua_has_option(L, table, "y") &&
        !sc_lua_has_option(L, table, "width") && !sc_lua_has_option(L, table, "height"))
        return rect;
    rect.x = sc_lua_number_option(L, table, "x", 0, -MAX_COORDINATE, MAX_COORDINATE);
    rect.y = sc_lua_number_option(L, table, "y", 0, -MAX_COORDINATE, MAX_COORDINATE);
    rect.width = side_option(L, table, "width", size.x - rect.x);
    rect.height = side_option(L, table, "height", size.y - rect.y);
    return rect;
}

int sc_lua_rotate_option(lua_State *L, int table, int fallback) {
    if (!sc_lua_has_option(L, table, "rotate")) return fallback;
    double degrees = sc_lua_number_option(L, table, "rotate", 0, -360, 360);
    if (fmod(degrees, 90) != 0) luaL_error(L, "rotate: expected 0, 90, 180 or 270, got %f", degrees);
    return ((int)degrees + 360) % 360;
}

/* Returns the option, or NULL. It stays on the stack, so that the text lasts. */
static const char *key_option(lua_State *L, int table) {
    const char *key = sc_lua_text_option(L, table, "key", SC_MAX_NAME_BYTES);
    if (key && !*key) luaL_error(L, "key: it is empty; leave it out for a screen that needs none");
    return key;
}

/* ---- Screens. */

/* Pushes the screen's Lua value. */
static sc_screen *declare(lua_State *L, const char *name, sc_view view, const char *key) {
    sc_error err;
    sc_screen *screen = sc_screen_table_declare(sc_lua_screen_table(L), name, view, key, &err);
    if (!screen) sc_lua_raise(L, &err);
    lua_getfield(L, LUA_REGISTRYINDEX, SCREENS);
    if (lua_getfield(L, -1, name) == LUA_TNIL) {
        lua_pop(L, 1);
        *(sc_screen **)lua_newuserdatauv(L, sizeof screen, 0) = screen;
        luaL_setmetatable(L, SCREEN);
        lua_pushvalue(L, -1);
        lua_setfield(L, -3, name);
    }
    lua_remove(L, -2);
    return screen;
}

/* Declares the screen whose name is at index 1, with the options at index 2. */
static int new_screen(lua_State *L) {
    const char *name = sc_lua_check_text(L, 1, NULL, SC_MAX_NAME_BYTES);
    luaL_argcheck(L, *name, 1, "a screen's name cannot be empty");
    sc_lua_default_to_table(L, 2);
    sc_lua_check_options(L, 2,
                         (const char *const[]){"stage", "x", "y", "width", "height", "rotate", "delay", "key",
                                               "transparent", "volume", "audio_delay", "offline", "notices", NULL});
    const sc_stage *stage = sc_lua_stage_option(L, 2);
    sc_view view = {.stage = stage->root};
    view.rect = sc_lua_rect_option(L, 2, stage);
    view.rotate = sc_lua_rotate_option(L, 2, 0);
    view.has_delay = sc_lua_has_option(L, 2, "delay");
    view.delay_s = sc_lua_number_option(L, 2, "delay", 0, 0, MAX_DELAY_S);
    view.transparent = sc_lua_bool_option(L, 2, "transparent", false);
    view.volume = sc_lua_number_option(L, 2, "volume", 1, 0, 1);
    view.has_volume = view.volume != 1;
    view.audio_delay_s =
        sc_lua_number_option(L, 2, "audio_delay", 0, -SC_MAX_AUDIO_DELAY_SECONDS, SC_MAX_AUDIO_DELAY_SECONDS);
    sc_offline_list *offline = sc_lua_offline_options(L, 2);
    sc_screen *screen = declare(L, name, view, key_option(L, 2));
    sc_offline_list_clear(&screen->offline);
    screen->offline = *offline;
    *offline = (sc_offline_list){0};
    return 1;
}

static const sc_screen *check_screen(lua_State *L) { return *(sc_screen **)luaL_checkudata(L, 1, SCREEN); }

/* Pushes the options that would declare the screen as it is. `whole` writes out a rectangle that is the whole stage. */
static void push_options(lua_State *L, const sc_screen *screen, bool whole) {
    const sc_view *view = &screen->view;
    lua_newtable(L);
    sc_lua_push_node(L, view->stage);
    lua_setfield(L, -2, "stage");
    if (whole || view->rect.width > 0) {
        sc_rect rect = sc_screen_table_rect(sc_lua_screen_table(L), *view);
        sc_lua_set_number(L, "x", rect.x);
        sc_lua_set_number(L, "y", rect.y);
        sc_lua_set_number(L, "width", rect.width);
        sc_lua_set_number(L, "height", rect.height);
    }
    sc_lua_set_number(L, "rotate", view->rotate);
    if (view->has_delay) sc_lua_set_number(L, "delay", view->delay_s);
    sc_lua_set_text(L, "key", screen->key);
    sc_lua_set_bool(L, "transparent", view->transparent);
    sc_lua_set_number(L, "volume", view->has_volume ? view->volume : 1);
    sc_lua_set_number(L, "audio_delay", view->audio_delay_s);
    sc_lua_set_offline_options(L, &screen->offline);
}

static int get_option(lua_State *L) {
    push_options(L, check_screen(L), true);
    lua_getfield(L, -1, lua_tostring(L, 2));
    return 1;
}

/* Declares the screen again with one option changed, so that both ways have the same checks. */
static int set_option(lua_State *L) {
    const sc_screen *screen = check_screen(L);
    const char *name = lua_tostring(L, 2);
    if (!sc_engine_node(sc_lua_engine(L), screen->view.stage) && strcmp(name, "stage") != 0)
        return luaL_error(L, "the stage of screen '%s' has been removed: give it another first", screen->name);
    lua_pushstring(L, screen->name);
    lua_replace(L, 1);
    push_options(L, screen, !strcmp(name, "x") || !strcmp(name, "y"));
    lua_insert(L, 2);
    lua_rawset(L, 2);
    return new_screen(L);
}

static int get_name(lua_State *L) {
    lua_pushstring(L, check_screen(L)->name);
    return 1;
}

static int get_clients(lua_State *L) {
    sc_lua_push_clients(L, check_screen(L)->name);
    return 1;
}

static int describe(lua_State *L) {
    lua_pushfstring(L, "screen '%s'", check_screen(L)->name);
    return 1;
}

static int get_screens(lua_State *L) {
    lua_getfield(L, LUA_REGISTRYINDEX, SCREENS);
    return 1;
}

/* ---- Walls. */

static int count_option(lua_State *L, const char *name) {
    return (int)sc_lua_whole_option(L, 1, name, 1, 1, MAX_WALL_SIDE);
}

static int wall(lua_State *L) {
    sc_lua_check_options(
        L, 1, (const char *const[]){"columns", "rows", "panel_width", "panel_height", "bezel", "delay", "key", NULL});
    int columns = count_option(L, "columns"), rows = count_option(L, "rows");
    double width = sc_lua_number_option(L, 1, "panel_width", 1920, 1, MAX_COORDINATE);
    double height = sc_lua_number_option(L, 1, "panel_height", 1080, 1, MAX_COORDINATE);
    double bezel = sc_lua_number_option(L, 1, "bezel", 0, -MAX_COORDINATE, MAX_COORDINATE);
    double delay_s = sc_lua_number_option(L, 1, "delay", WALL_DELAY_S, 0, MAX_DELAY_S);
    const char *key = key_option(L, 1);
    if (-bezel >= SC_MIN(width, height)) return luaL_error(L, "bezel: an overlap must be smaller than a panel");
    sc_point size = {columns * (width + bezel) - bezel, rows * (height + bezel) - bezel};
    if (SC_MAX(size.x, size.y) > MAX_COORDINATE)
        return luaL_error(L, "the wall would be %f by %f; a side may be at most %d", size.x, size.y, MAX_COORDINATE);

    sc_stage *stage = sc_lua_engine(L)->main;
    sc_node_table_set(&stage->table, SC_ROOT, SC_WIDTH, size.x);
    sc_node_table_set(&stage->table, SC_ROOT, SC_HEIGHT, size.y);
    lua_createtable(L, rows * columns, 0);
    for (int panel = 0; panel < rows * columns; panel++) {
        int row = panel / columns, column = panel % columns;
        sc_rect rect = {column * (width + bezel), (rows - 1 - row) * (height + bezel), width, height};
        char name[32];
        snprintf(name, sizeof name, "r%dc%d", row + 1, column + 1);
        /* Only the first panel is heard, since the same sound from every panel would echo. */
        sc_view view = {
            .stage = stage->root, .rect = rect, .has_delay = true, .delay_s = delay_s, .has_volume = panel > 0};
        declare(L, name, view, key);
        lua_rawseti(L, -2, panel + 1);
    }
    return 1;
}

void sc_lua_open_screens(lua_State *L) {
    static const sc_lua_field fields[] = {{"name", get_name, NULL},
                                          {"clients", get_clients, NULL},
                                          {"stage", get_option, set_option},
                                          {"x", get_option, set_option},
                                          {"y", get_option, set_option},
                                          {"width", get_option, set_option},
                                          {"height", get_option, set_option},
                                          {"rotate", get_option, set_option},
                                          {"delay", get_option, set_option},
                                          {"key", get_option, set_option},
                                          {"transparent", get_option, set_option},
                                          {"volume", get_option, set_option},
                                          {"audio_delay", get_option, set_option},
                                          {"offline", get_option, set_option},
                                          {"notices", get_option, set_option},
                                          {0}};
    lua_newtable(L);
    lua_setfield(L, LUA_REGISTRYINDEX, SCREENS);
    sc_lua_class(L, SCREEN, (const luaL_Reg[]){{"__tostring", describe}, {0}}, fields);
    sc_lua_class(L, SC_LUA_MODULE, (const luaL_Reg[]){{"screen", new_screen}, {"wall", wall}, {0}},
                 (const sc_lua_field[]){{"screens", get_screens, NULL}, {0}});
}
