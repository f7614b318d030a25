#include "tests/unit/unit.h"

#include "protocol/store.h"
#include "shared/random.h"

enum { MAX_NODES = 40 };

static uint32_t any_live(const sc_store *store, sc_random *random) {
    for (;;) {
        uint32_t slot = sc_random_below(random, store->end);
        if (sc_store_live(store, slot)) return slot;
    }
}

static void edit(sc_store *store, sc_random *random) {
    uint32_t slot = any_live(store, random), choice = sc_random_below(random, 4);
    double z = (double)sc_random_below(random, 4) - 2;
    if (choice <= 1 && store->count < MAX_NODES)
        sc_store_place(store, sc_store_make(store, SC_KIND_RECT), choice ? slot : SC_ROOT, z);
    else if (slot != SC_ROOT && choice == 2 && !store->slots[slot].first_child)
        sc_store_remove(store, slot);
    else if (slot != SC_ROOT)
        sc_store_set_z(store, slot, z);
}

TEST(the_painter_and_the_comparison_agree_on_the_order) {
    for (uint64_t seed = 1; seed <= 50; seed++) {
        sc_random random = {seed};
        sc_store store;
        sc_store_init(&store);
        for (int round = 0; round < 20; round++) {
            for (int i = 0; i < 10; i++) edit(&store, &random);
            uint32_t order[MAX_NODES], count = 0;
            for (sc_painter painter = {0}; sc_store_paint_next(&store, &painter);)
                if (painter.step == SC_PAINT_SELF) order[count++] = painter.slot;
            assert_int_equal(count, store.count);
            for (uint32_t a = 0; a < count; a++)
                for (uint32_t b = 0; b < count; b++)
                    assert_int_equal(sc_store_paints_over(&store, order[a], order[b]), a > b);
        }
        assert_true(store.end <= MAX_NODES);
        sc_store_finish(&store);
    }
}

TEST(changes_are_listed_once_and_only_when_real) {
    sc_store_list changed = {0};
    sc_store store;
    sc_store_init(&store);
    store.changed_stores = &changed;
    uint32_t slot = sc_store_make(&store, SC_KIND_RECT);
    sc_store_place(&store, slot, SC_ROOT, 0);
    sc_store_set(&store, slot, SC_X, 5);
    assert_int_equal(changed.count, 1);
    sc_store_clear_changes(&store);

    sc_store_set(&store, slot, SC_X, 5);
    sc_store_set(&store, slot, SC_SKEW_X, 0);
    assert_int_equal(store.changed, 0);
    assert_null(store.values[SC_SKEW_X]);

    sc_store_set(&store, slot, SC_X, 6);
    sc_store_remove(&store, slot);
    assert_int_equal(sc_store_make(&store, SC_KIND_CIRCLE), slot);
    assert_true(sc_store_changed(&store, slot, SC_CHANGE_REMOVED) && sc_store_changed(&store, slot, SC_CHANGE_MADE));
    assert_false(sc_store_changed(&store, slot, SC_X));
    assert_true(sc_store_get(&store, slot, SC_X) == 0);

    uint32_t brief = sc_store_make(&store, SC_KIND_RECT);
    sc_store_remove(&store, brief);
    assert_false(sc_store_changed(&store, brief, SC_CHANGE_REMOVED) || sc_store_changed(&store, brief, SC_CHANGE_MADE));
    sc_store_finish(&store);
    free(changed.items);
}

TEST(a_rotation_agrees_with_the_library_and_quarter_turns_are_exact) {
    sc_random random = {1};
    for (int i = 0; i < 100000; i++) {
        double reach = pow(10, i % 13), degrees = sc_random_between(&random, -reach, reach);
        double radians = remainder(degrees, 360) * SC_RADIANS_PER_DEGREE;
        sc_affine t = sc_affine_rotation(degrees);
        assert_true(fabs(t.a - cos(radians)) < 1e-15 && fabs(t.c - sin(radians)) < 1e-15);
        assert_true(t.d == t.a && t.b == -t.c);
    }
    for (int quarters = -9; quarters <= 9; quarters++) {
        sc_affine t = sc_affine_rotation(90 * quarters);
        assert_true(t.a == round(cos(quarters * M_PI_2)) && t.c == round(sin(quarters * M_PI_2)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_painter_and_the_comparison_agree_on_the_order),
        cmocka_unit_test(a_rotation_agrees_with_the_library_and_quarter_turns_are_exact),
        cmocka_unit_test(changes_are_listed_once_and_only_when_real),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
