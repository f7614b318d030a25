/* This binding is sc.tuio. */
#include <stdio.h>

#include "server/script/lua_scene_io.h"
#include "server/script/lua_screens.h"
#include "shared/limits.h"

enum { DEFAULT_PORT = 3333 };

static sc_local_desc check_place(lua_State *L) {
    const sc_stage *stage = sc_lua_stage_option(L, 1);
    return (sc_local_desc){
        .stage = stage->root, .rect = sc_lua_rect_option(L, 1, stage), .rotate = sc_lua_rotate_option(L, 1, 0)};
}

static int tuio(lua_State *L) {
    static const char *const options[] = {"port",  "listen", "stage",  "x",           "y",
                                          "width", "height", "rotate", "stuck_after", NULL};
    sc_scene_io *io = sc_lua_scene_io(L);
    sc_lua_default_to_table(L, 1);
    sc_lua_check_options(L, 1, options);
    int port = (int)sc_lua_whole_option(L, 1, "port", DEFAULT_PORT, 0, UINT16_MAX);
    sc_tuio_port_desc desc = {
        {"127.0.0.1", port}, check_place(L), sc_lua_number_option(L, 1, "stuck_after", 0, 0.01, 3600)};
    const char *host = sc_lua_text_option(L, 1, "listen", SC_MAX_NAME_BYTES);
    if (host) snprintf(desc.listen.host, sizeof desc.listen.host, "%s", host);
    sc_error err;
    return sc_scene_io_add_tuio_port(io, &desc, &err) ? 0 : sc_lua_raise(L, &err);
}

void sc_lua_open_tuio(lua_State *L) { luaL_setfuncs(L, (const luaL_Reg[]){{"tuio", tuio}, {0}}, 0); }
