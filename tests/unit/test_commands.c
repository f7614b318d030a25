/* A batch must do what its commands would do one at a time, or nothing. The oracle finds names with
 * sc_node_table_find. */
#include <stdio.h>
#include <string.h>

#include "server/api/commands.h"
#include "server/engine/node.h"
#include "shared/limits.h"
#include "shared/random.h"
#include "tests/unit/unit.h"

static sc_engine *create_engine(void) { return sc_engine_create(&(sc_engine_desc){.hz = 60}); }

static size_t fault_of(sc_engine *engine, json_t *list) {
    size_t fault;
    sc_error err;
    bool applied = sc_commands_apply(engine, list, (sc_event_sink){0}, &fault, &err);
    assert_int_equal(applied, fault == SC_NO_COMMAND);
    return fault;
}

static sc_buffer *describe(sc_engine *engine) {
    sc_buffer *text = sc_buffer_create(0);
    sc_node_table *table = &engine->main->table;
    sc_buffer_printf(text, "%u:", engine->node_count);
    SC_EACH_UNDER(slot, table, SC_ROOT) {
        sc_buffer_printf(text, " %s/%d/%g", slot ? sc_node_table_name(table, slot) : "",
                         sc_engine_node(engine, sc_engine_id_at(engine, engine->main, slot))->depth,
                         sc_node_table_get(table, slot, SC_X));
    }
    return text;
}

static json_t *random_path(sc_random *random) {
    char path[8] = "";
    for (size_t part = 0, parts = 1 + sc_random_below(random, 3); part < parts; part++) {
        if (part) path[2 * part - 1] = '/';
        path[2 * part] = (char)('a' + sc_random_below(random, 6));
    }
    return json_string(path);
}

static json_t *random_command(sc_random *random) {
    char name[] = {(char)('a' + sc_random_below(random, 6)), '\0'};
    json_t *properties = json_pack("{s:s, s:i}", "name", name, "x", (int)sc_random_below(random, 1000));
    switch (sc_random_below(random, 16)) {
    case 0: return json_pack("[s, n, s, o]", "add", "node", properties);
    case 1:
    case 2: json_decref(properties); return json_pack("[s, o]", "remove", random_path(random));
    case 3:
    case 4:
    case 5:
    case 6: return json_pack("[s, o, o]", "set", random_path(random), properties);
    default: return json_pack("[s, o, s, o]", "add", random_path(random), "node", properties);
    }
}

static bool names_one_node(sc_engine *engine, const json_t *command) {
    const char *path = json_string_value(json_array_get(command, 1));
    if (!path) return true;
    uint32_t first = sc_node_table_find(&engine->main->table, SC_ROOT, SC_ROOT, path);
    return first != SC_NO_SLOT && sc_node_table_find(&engine->main->table, SC_ROOT, first, path) == SC_NO_SLOT;
}

static void assert_same(sc_buffer *a, sc_buffer *b) {
    assert_string_equal((const char *)a->data, (const char *)b->data);
    sc_buffer_release(a);
    sc_buffer_release(b);
}

/* Builds a batch of the commands that are good on `singly`. Each bad one is tried at the end of the batch so far. */
static size_t play_batch(sc_random *random, sc_engine *singly, sc_engine *batched) {
    json_t *batch = json_array();
    for (int i = 0; i < 120; i++) {
        json_t *command = random_command(random);
        if (names_one_node(singly, command)) {
            json_t *alone = json_pack("[O]", command);
            assert_int_equal(fault_of(singly, alone), SC_NO_COMMAND);
            json_decref(alone);
            json_array_append(batch, command);
        } else if (i % 4 == 0) {
            size_t index = json_array_size(batch);
            sc_buffer *before = describe(batched);
            json_array_append(batch, command);
            assert_int_equal(fault_of(batched, batch), index);
            assert_same(before, describe(batched));
            json_array_remove(batch, index);
        }
        json_decref(command);
    }
    assert_int_equal(fault_of(batched, batch), SC_NO_COMMAND);
    assert_same(describe(singly), describe(batched));
    size_t size = json_array_size(batch);
    json_decref(batch);
    return size;
}

TEST(test_a_batch_is_its_commands_one_by_one_or_nothing) {
    size_t applied = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        sc_random random = {seed};
        sc_engine *singly = create_engine(), *batched = create_engine();
        for (int batch = 0; batch < 3; batch++) applied += play_batch(&random, singly, batched);
        sc_engine_destroy(singly);
        sc_engine_destroy(batched);
    }
    assert_true(applied > 1500);
}

TEST(test_the_depth_limit_counts_the_batchs_own_adds) {
    json_t *batch = json_array();
    for (int depth = 1; depth <= SC_MAX_DEPTH + 1; depth++)
        json_array_append_new(batch, json_pack("[s, o, s, {s:o}]", "add",
                                               depth > 1 ? json_sprintf("%d", depth - 1) : json_null(), "node", "name",
                                               json_sprintf("%d", depth)));
    sc_engine *engine = create_engine();
    uint32_t nodes = engine->node_count;
    assert_int_equal(fault_of(engine, batch), SC_MAX_DEPTH);
    assert_int_equal(engine->node_count, nodes);
    json_decref(batch);
    sc_engine_destroy(engine);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_batch_is_its_commands_one_by_one_or_nothing),
                                       cmocka_unit_test(test_the_depth_limit_counts_the_batchs_own_adds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
