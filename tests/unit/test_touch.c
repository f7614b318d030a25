/* What only clients can do to the dispatcher: be many, be late, have an overlay, and go away. */
#include "tests/unit/unit.h"

#include "server/engine/handler.h"
#include "server/engine/node.h"
#include "shared/random.h"

typedef struct {
    sc_engine *engine;
    int heard[SC_TOUCH_EVENT_COUNT];
    sc_node_id last_owner;
} table;

static table set_table(void) { return (table){.engine = sc_engine_create(&(sc_engine_desc){.hz = 60})}; }

static void tick(sc_engine *engine) {
    sc_engine_begin_tick(engine);
    sc_engine_step(engine);
    sc_engine_end_tick(engine);
}

static bool count_call(const sc_touch_call *call) {
    table *t = call->handler->desc.context;
    t->heard[call->event]++;
    t->last_owner = call->handler->desc.owner;
    return true;
}

static void put(sc_engine *engine, sc_node_id id, sc_channel channel, double value) {
    sc_node_set(sc_engine_node(engine, id), channel, value);
}

static sc_node_id add_square(sc_engine *engine, sc_node_id parent, double x) {
    sc_node_id id = sc_node_create(engine, SC_KIND_RECT, NULL);
    assert_true(sc_node_add(engine, parent, id, NULL));
    put(engine, id, SC_X, x);
    put(engine, id, SC_WIDTH, 40);
    put(engine, id, SC_HEIGHT, 40);
    return id;
}

static sc_node_id listen(table *t, sc_node_id id, sc_handler_kind kind) {
    sc_handler_desc desc = {.kind = kind, .owner = id, .swallows = true, .call = count_call, .context = t};
    assert_non_null(sc_handler_add(t->engine, &desc, NULL));
    return id;
}

static size_t send(sc_engine *engine, uint64_t client, sc_phase phase, double x, uint64_t shown_tick) {
    sc_contact contact = {.view = {x, 0}, .at = {{x, 0}, {x, 0}}};
    const sc_stage *overlay = sc_stage_find(engine, "overlay");
    return sc_touches_dispatch(engine, &(sc_touch_batch){client,
                                                         phase,
                                                         shown_tick,
                                                         {overlay ? overlay->root : SC_NO_NODE, engine->main->root},
                                                         &contact,
                                                         .count = 1});
}

static bool lands(table *t, double x, uint64_t shown_tick) {
    int before = t->heard[SC_BEGAN];
    send(t->engine, 1, SC_BEGAN, x, shown_tick);
    send(t->engine, 1, SC_ENDED, x, shown_tick);
    return t->heard[SC_BEGAN] > before;
}

TEST(a_late_tap_lands_where_the_target_was_shown) {
    table t = set_table();
    sc_node_id carrier = sc_node_create(t.engine, SC_KIND_NODE, NULL);
    sc_node_add(t.engine, t.engine->main->root, carrier, NULL);
    sc_node_id target = listen(&t, add_square(t.engine, carrier, 0), SC_HANDLER_NODE);
    for (int now = 0; now < 200; now++) { /* both move, 100 units a tick between them */
        put(t.engine, carrier, SC_X, 30 * now);
        put(t.engine, target, SC_X, 70 * now);
        tick(t.engine);
        if (now < 40) continue;
        uint64_t shown = (uint64_t)now - 9; /* 150 ms */
        assert_true(lands(&t, 100.0 * (double)shown, shown));
        assert_false(lands(&t, 100.0 * now, shown));
        assert_false(lands(&t, 100.0 * (now - 40), (uint64_t)now - 40)); /* past the limit, it looks 500 ms back */
        assert_true(lands(&t, 100.0 * (now - 29), 0));
    }
    sc_node_table_set_flag(&t.engine->main->table, sc_engine_node(t.engine, carrier)->slot, SC_VISIBLE, false);
    assert_false(lands(&t, 19000, 190));
    sc_engine_destroy(t.engine);
}

TEST(a_move_after_the_step_is_not_missed) {
    table t = set_table();
    sc_node_id target = listen(&t, add_square(t.engine, t.engine->main->root, 0), SC_HANDLER_NODE);
    sc_engine_step(t.engine);
    put(t.engine, target, SC_X, 500); /* as a callback does when a silent client's touch is cancelled */
    sc_engine_end_tick(t.engine);
    tick(t.engine);
    assert_true(lands(&t, 500, 1));
    sc_engine_destroy(t.engine);
}

TEST(a_node_that_the_client_has_not_seen_is_not_hit) {
    table t = set_table();
    sc_node_id old = add_square(t.engine, t.engine->main->root, 0);
    for (int i = 0; i < 10; i++) tick(t.engine);
    listen(&t, old, SC_HANDLER_NODE);
    listen(&t, add_square(t.engine, t.engine->main->root, 100), SC_HANDLER_NODE);
    tick(t.engine);
    assert_true(lands(&t, 0, 5));
    assert_false(lands(&t, 100, 9));
    assert_true(lands(&t, 100, 10));
    sc_engine_destroy(t.engine);
}

/* The node that is painted last among those under the point, worked out the slow way. */
static sc_node_id topmost_at(sc_engine *engine, double x) {
    sc_node_table *nodes = &engine->main->table;
    sc_node_id top = SC_NO_NODE;
    for (sc_painter painter = {0}; sc_node_table_paint_next(nodes, &painter);) {
        sc_point own;
        if (painter.step == SC_PAINT_SELF && painter.slot != SC_ROOT &&
            sc_affine_unapply(sc_node_table_world(nodes, painter.slot), (sc_point){x, 0}, &own) &&
            sc_rect_contains((sc_rect){0, 0, 40, 40}, own))
            top = sc_engine_id_at(engine, engine->main, painter.slot);
    }
    return top;
}

TEST(hits_in_a_moving_tree_are_those_of_the_tick_that_was_shown) {
    enum { COUNT = 30, TICKS = 150, LATENCY = 25, POINTS = 8 };
    static const sc_channel channels[] = {SC_X, SC_Y, SC_ROTATION, SC_SKEW_X};
    int hits = 0;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        sc_random random = {seed};
        table t = set_table();
        sc_node_id nodes[COUNT], expected[TICKS][POINTS];
        for (uint32_t i = 0; i < COUNT; i++) {
            nodes[i] = add_square(t.engine, i < 5 ? t.engine->main->root : nodes[sc_random_below(&random, i)], 0.37);
            put(t.engine, listen(&t, nodes[i], SC_HANDLER_NODE), SC_Y, 0.37);
        }
        for (int now = 0; now < TICKS; now++) {
            for (int i = 0; now >= LATENCY && i < POINTS; i++) {
                t.last_owner = SC_NO_NODE;
                hits += lands(&t, 30.0 * i - 100, (uint64_t)(now - LATENCY));
                if (!sc_node_id_equal(t.last_owner, expected[now - LATENCY][i]))
                    fail_msg("seed %d, tick %d", (int)seed, now);
            }
            sc_node_id moved = nodes[sc_random_below(&random, COUNT)];
            sc_channel channel = channels[sc_random_below(&random, SC_COUNT(channels))];
            put(t.engine, moved, channel, sc_random_between(&random, -70, 70));
            tick(t.engine);
            for (int i = 0; i < POINTS; i++) expected[now][i] = topmost_at(t.engine, 30.0 * i - 100);
        }
        sc_engine_destroy(t.engine);
    }
    assert_true(hits > 1000);
}

TEST(f12_one_client_holds_a_node_at_a_time) {
    table t = set_table();
    sc_node_id under = listen(&t, add_square(t.engine, t.engine->main->root, 0), SC_HANDLER_DRAG);
    sc_node_id card = listen(&t, add_square(t.engine, t.engine->main->root, 0), SC_HANDLER_DRAG);
    send(t.engine, 1, SC_BEGAN, 0, 0);
    send(t.engine, 2, SC_BEGAN, 0, 0);
    send(t.engine, 1, SC_MOVED, 100, 0);
    send(t.engine, 2, SC_MOVED, -100, 0);
    assert_true(sc_node_get(sc_engine_node(t.engine, card), SC_X) == 100);
    assert_true(sc_node_get(sc_engine_node(t.engine, under), SC_X) == 0);
    assert_int_equal(t.heard[SC_GRABBED], 1);

    sc_touches_cancel_client(t.engine, 1);
    assert_int_equal(t.heard[SC_RELEASED], 1);
    assert_int_equal(send(t.engine, 1, SC_ENDED, 100, 0), 1);
    send(t.engine, 2, SC_BEGAN, 100, 0);
    assert_int_equal(t.heard[SC_GRABBED], 2);
    sc_engine_destroy(t.engine);
}

TEST(the_overlay_comes_first) {
    table t = set_table();
    sc_stage *overlay = sc_stage_create(t.engine, 720, 720, NULL);
    sc_node_table_set_name(&overlay->table, SC_ROOT, "overlay", 7);
    sc_node_id button = listen(&t, add_square(t.engine, overlay->root, 0), SC_HANDLER_NODE);
    listen(&t, t.engine->main->root, SC_HANDLER_STANDARD);
    assert_true(lands(&t, 0, 0));
    assert_int_equal(t.heard[SC_ENDED], 1);
    assert_true(sc_node_id_equal(t.last_owner, button));
    assert_true(lands(&t, 300, 0));
    assert_true(sc_node_id_equal(t.last_owner, t.engine->main->root));
    sc_engine_destroy(t.engine);
}

/* ---- Callbacks that do anything at all. Each handler's `ref` is its place in `open`. */

enum { NODES = 12, HANDLERS = 4096, CLIENTS = 3 };

typedef struct {
    sc_engine *engine;
    sc_random random;
    sc_node_id nodes[NODES];
    sc_handler *handlers[HANDLERS];
    int open[HANDLERS]; /* claims that have not ended */
    uint32_t handler_count;
} riot;

static bool riot_call(const sc_touch_call *call);

static sc_node_id any_node(riot *r, bool or_stage) {
    sc_node_id id = r->nodes[sc_random_below(&r->random, NODES)];
    return or_stage && !sc_engine_node(r->engine, id) ? r->engine->main->root : id;
}

static void add_any_handler(riot *r) {
    sc_handler_desc desc = {.kind = sc_random_below(&r->random, 4),
                            .owner = any_node(r, true),
                            .call = riot_call,
                            .context = r,
                            .ref = r->handler_count,
                            .drag = {.glide_s = 1}};
    if (desc.kind < SC_HANDLER_NODE) desc.owner = sc_engine_node(r->engine, desc.owner)->stage->root;
    desc.swallows = desc.kind >= SC_HANDLER_NODE || !sc_random_below(&r->random, 4);
    if (desc.owner.index && r->handler_count < HANDLERS)
        r->handlers[r->handler_count++] = sc_handler_retain(sc_handler_add(r->engine, &desc, NULL));
}

static void touch_anywhere(riot *r) {
    sc_contact contact = {.finger = sc_random_below(&r->random, 2)};
    contact.view.x = contact.at[0].x = contact.at[1].x = sc_random_below(&r->random, 60);
    sc_touch_batch batch = {.contacts = &contact, .count = 1, .layers[SC_TOUCH_STAGE] = r->engine->main->root};
    batch.client = sc_random_below(&r->random, CLIENTS);
    batch.phase = sc_random_below(&r->random, SC_PHASE_COUNT);
    batch.shown_tick = r->engine->tick - sc_random_below(&r->random, 3);
    if (r->engine->stages.count > 1) batch.layers[SC_TOUCH_OVERLAY] = r->engine->stages.items[1]->root;
    sc_touches_dispatch(r->engine, &batch);
}

static void disturb(riot *r) {
    sc_engine *engine = r->engine;
    sc_node_id *place = &r->nodes[sc_random_below(&r->random, NODES)], other = any_node(r, true);
    const sc_node *node = sc_engine_node(engine, *place);
    sc_handler *handler =
        r->handler_count ? r->handlers[r->handler_count - 1 - sc_random_below(&r->random, SC_MIN(r->handler_count, 8))]
                         : NULL;
    uint32_t choice = sc_random_below(&r->random, 16);
    if (!node)
        *place = choice ? add_square(engine, other, 0) : sc_stage_create(engine, 100, 100, NULL)->root;
    else if (choice == 0)
        sc_node_remove(engine, *place);
    else if (choice == 1)
        sc_node_detach(engine, *place);
    else if (choice <= 3)
        sc_node_add(engine, choice == 2 ? other : engine->main->root, *place, NULL);
    else if (choice == 4 && handler)
        sc_handler_remove(engine, handler);
    else if (choice == 5 && handler)
        sc_handler_enable(engine, handler, !handler->enabled);
    else if (choice == 6 && handler)
        sc_handler_set_priority(engine, handler, sc_random_between(&r->random, -1, 1), NULL);
    else if (choice == 7)
        sc_touches_cancel_client(engine, sc_random_below(&r->random, CLIENTS));
    else if (choice == 8)
        sc_stage_set_debug(engine, engine->main, !sc_stage_debug(engine->main));
    else if (choice <= 10)
        add_any_handler(r);
    else
        touch_anywhere(r);
}

static bool riot_call(const sc_touch_call *call) {
    const sc_handler_desc *desc = &call->handler->desc;
    riot *r = desc->context;
    assert_false(call->handler->removed);
    bool claims = sc_random_below(&r->random, 3);
    if (desc->kind != SC_HANDLER_STANDARD) {
        int *open = &r->open[desc->ref];
        if (call->event == SC_MOVED) assert_true(*open > 0);
        *open += (call->event == SC_BEGAN && claims) || call->event == SC_GRABBED;
        *open -= call->event == SC_ENDED || call->event == SC_CANCELLED || call->event == SC_RELEASED;
        assert_true(*open >= 0);
    }
    if (!sc_random_below(&r->random, 20)) sc_touch_cancel(r->engine, call->touches[0]);
    if (r->engine->time_scale > 0 && !sc_random_below(&r->random, 4)) disturb(r);
    return claims;
}

TEST(f11_every_claim_ends_once_whatever_callbacks_do) {
    for (uint64_t seed = 1; seed <= 100; seed++) {
        riot *r = SC_NEW(riot);
        r->engine = sc_engine_create(&(sc_engine_desc){.hz = 60, .first_tick = 10});
        r->random.state = seed;
        for (int step = 0; step < 600; step++) {
            disturb(r);
            if (step % 5 == 0) tick(r->engine);
        }
        r->engine->time_scale = 0; /* calls the riot off */
        sc_touches_cancel_all(r->engine);
        assert_int_equal(sc_touches_count(r->engine), 0);
        for (uint32_t i = 0; i < r->handler_count; i++) {
            if (r->open[i] && !r->handlers[i]->removed)
                fail_msg("seed %d: a claim of handler %u never ended", (int)seed, i);
            sc_handler_release(r->handlers[i]);
        }
        sc_engine_destroy(r->engine);
        free(r);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_tap_lands_where_the_target_was_shown),
        cmocka_unit_test(a_move_after_the_step_is_not_missed),
        cmocka_unit_test(a_node_that_the_client_has_not_seen_is_not_hit),
        cmocka_unit_test(hits_in_a_moving_tree_are_those_of_the_tick_that_was_shown),
        cmocka_unit_test(f12_one_client_holds_a_node_at_a_time),
        cmocka_unit_test(the_overlay_comes_first),
        cmocka_unit_test(f11_every_claim_ends_once_whatever_callbacks_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
