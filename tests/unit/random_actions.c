#include "tests/unit/random_actions.h"

#include "tests/unit/unit.h"

sc_action *build_action(const char *name, const sc_value *arguments, size_t count) {
    sc_error err;
    sc_action *action = sc_action_build(name, arguments, count, NULL, &err);
    if (!action) fail_msg("%s", err.message);
    for (size_t i = 0; i < count; i++)
        if (arguments[i].type == SC_VALUE_ACTION) sc_action_release(arguments[i].action);
    return action;
}

sc_node_id add_rect(sc_engine *engine) {
    sc_node_id node = sc_node_create(engine, SC_KIND_RECT, NULL);
    assert_true(sc_node_add(engine, engine->main->root, node, NULL));
    return node;
}

sc_run_id run_action(sc_engine *engine, sc_node_id node, sc_action *action) {
    sc_run_id run;
    assert_true(sc_run_start(engine, node, &(sc_run_desc){.action = action}, &run, NULL));
    sc_action_release(action);
    return run;
}

void tick_once(sc_engine *engine) {
    sc_engine_begin_tick(engine);
    sc_engine_step(engine);
    sc_engine_end_tick(engine);
}

static uint32_t below(action_maker *maker, uint32_t count) { return sc_random_below(&maker->random, count); }

static sc_value between(action_maker *maker, double low, double high) {
    return NUMBER(sc_random_between(&maker->random, low, high));
}

/* Half of the random durations end exactly on a tick. */
static sc_value seconds(action_maker *maker) {
    return below(maker, 2) ? NUMBER(below(maker, 8) / 20.0) : between(maker, 0.001, 0.4);
}

static sc_action *random_motion(action_maker *maker) {
    bool by = maker->returning || below(maker, 2);
    sc_value d = seconds(maker), n[6];
    for (size_t i = 0; i < SC_COUNT(n); i++) n[i] = between(maker, -100, 100);
    sc_value origin[] = {NUMBER(0), NUMBER(0)};
    sc_value points[] = {{SC_VALUE_LIST, .items = origin, .count = 2},
                         {SC_VALUE_LIST, .items = n, .count = 2},
                         {SC_VALUE_LIST, .items = n + 2, .count = 2}};
    sc_value path = {SC_VALUE_LIST, .items = points, .count = SC_COUNT(points)};
    switch (below(maker, 5)) {
    case 0: return BUILD(by ? "move_by" : "move_to", d, n[0], n[1]);
    case 1: return BUILD(by ? "jump_by" : "jump_to", d, n[0], n[1], n[2], NUMBER(2));
    case 2: return BUILD(by ? "bezier_by" : "bezier_to", d, n[0], n[1], n[2], n[3], n[4], n[5]);
    case 3: return BUILD(by ? "cardinal_by" : "cardinal_to", d, path, NUMBER(0.25));
    default: return BUILD(by ? "catmull_rom_by" : "catmull_rom_to", d, path);
    }
}

static sc_action *random_leaf(action_maker *maker) {
    sc_value d = seconds(maker), amount = between(maker, -200, 200), factor = between(maker, 0.8, 1.25);
    switch (below(maker, maker->returning ? 6 : maker->callback ? 19 : 12)) {
    case 0: return BUILD("rotate_by", d, amount);
    case 1: return BUILD("scale_by", d, factor);
    case 2: return BUILD("skew_by", d, amount, factor);
    case 3: return BUILD("delay", d);
    case 4:
    case 5: return random_motion(maker);
    case 6: return BUILD("rotate_to", d, amount);
    case 7: return BUILD("fade_to", d, amount);
    case 8: return BUILD("blink", d, NUMBER(3));
    case 9: return BUILD("animate", NUMBER(3), NUMBER(d.number / 3), NUMBER(2), sc_value_bool(amount.number > 0));
    case 10: return BUILD("place", amount, factor);
    case 11: return build_action("toggle_visibility", NULL, 0);
    case 12: return build_action("remove_self", NULL, 0);
    case 13: return BUILD("custom", d, CALLBACK(maker->callback));
    default: return BUILD("call", CALLBACK(maker->callback));
    }
}

static sc_action *random_ease(action_maker *maker, sc_value child) {
    static const char *const steady[] = {"sine_in", "sine_out", "sine_in_out", "exponential_out"};
    static const char *const turning[] = {"back_in_out", "elastic_in", "elastic_out", "bounce_out"};
    const char *const *names = maker->orderly || below(maker, 2) ? steady : turning;
    return BUILD("ease", child, sc_value_string(names[below(maker, 4)]));
}

/* In an orderly spawn each child has a property to itself. */
static sc_action *random_spawn(action_maker *maker, sc_value child, int depth) {
    if (!maker->orderly) return BUILD("spawn", child, ACTION(random_action(maker, depth - 1)));
    sc_action_release(child.action);
    sc_value turn = ACTION(BUILD("rotate_by", seconds(maker), NUMBER(90)));
    sc_value first = ACTION(random_motion(maker)), second = ACTION(random_motion(maker));
    return BUILD("spawn", turn, ACTION(BUILD("sequence", first, second)));
}

sc_action *random_action(action_maker *maker, int depth) {
    if (depth <= 0) return random_leaf(maker);
    sc_value child = ACTION(random_action(maker, depth - 1));
    switch (below(maker, 8)) {
    case 0: return BUILD("repeat_n", child, NUMBER(below(maker, 4)));
    case 1: return random_ease(maker, child);
    case 2: return random_spawn(maker, child, depth);
    case 3: return maker->orderly ? child.action : BUILD("reverse_time", child);
    case 4:
        if (!maker->nodes) return child.action;
        return BUILD("targeted", {SC_VALUE_NODE, .node = maker->nodes[below(maker, maker->node_count)]}, child);
    default: {
        sc_value second = ACTION(random_action(maker, depth - 1)), third = ACTION(random_leaf(maker));
        return BUILD("sequence", child, second, third);
    }
    }
}
