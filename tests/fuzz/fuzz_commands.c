/* The input is a body of JSON commands for a small scene. A body that is refused must leave the scene as it was. */
#include <assert.h>
#include <string.h>

#include "server/api/commands.h"
#include "server/engine/actions.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void ignore_event(void *context, const char *name, json_t *payload, bool from_action) {
    (void)context, (void)name, (void)payload, (void)from_action;
}

static bool apply(sc_engine *engine, sc_bytes body) {
    sc_error err;
    size_t fault;
    sc_buffer *text = sc_json_tidy(body);
    json_t *list = sc_json_parse(sc_buffer_bytes(text), &err);
    bool applied = list && sc_commands_apply(engine, list, (sc_event_sink){NULL, ignore_event}, &fault, &err);
    json_decref(list);
    sc_buffer_release(text);
    return applied;
}

static void run_tick(sc_engine *engine) {
    sc_engine_begin_tick(engine);
    sc_engine_step(engine);
    sc_engine_end_tick(engine);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char scene[] = "[[\"add\",null,\"node\",{\"name\":\"a\"}],[\"add\",\"a\",\"rect\",{\"name\":\"b\"}],"
                                "[\"add\",null,\"circle\",{\"name\":\"b\"}]]";
    sc_engine *engine = sc_engine_create(&(sc_engine_desc){.hz = 2});
    if (!apply(engine, (sc_bytes){(const uint8_t *)scene, strlen(scene)})) abort();
    run_tick(engine);
    uint32_t nodes = engine->node_count;
    if (!apply(engine, (sc_bytes){data, size}))
        assert(engine->node_count == nodes && !engine->main->table.changed && !sc_actions_count(engine));
    for (int tick = 0; tick < 3; tick++) run_tick(engine);
    sc_engine_destroy(engine);
    return 0;
}
