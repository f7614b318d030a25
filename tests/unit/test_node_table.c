#include "tests/unit/unit.h"

#include "protocol/node_table.h"
#include "shared/random.h"

enum { MAX_NODES = 40 };

static uint32_t any_live(const sc_node_table *table, sc_random *random) {
    for (;;) {
        uint32_t slot = sc_random_below(random, table->end);
        if (sc_node_table_live(table, slot)) return slot;
    }
}

static void edit(sc_node_table *table, sc_random *random) {
    uint32_t slot = any_live(table, random), choice = sc_random_below(random, 4);
    double z = (double)sc_random_below(random, 4) - 2;
    if (choice <= 1 && table->count < MAX_NODES)
        sc_node_table_place(table, sc_node_table_make(table, SC_KIND_RECT), choice ? slot : SC_ROOT, z);
    else if (slot != SC_ROOT && choice == 2 && !table->slots[slot].first_child)
        sc_node_table_remove(table, slot);
    else if (slot != SC_ROOT)
        sc_node_table_set_z(table, slot, z);
}

TEST(the_painter_and_the_comparison_agree_on_the_order) {
    for (uint64_t seed = 1; seed <= 50; seed++) {
        sc_random random = {seed};
        sc_node_table table;
        sc_node_table_init(&table);
        for (int round = 0; round < 20; round++) {
            for (int i = 0; i < 10; i++) edit(&table, &random);
            uint32_t order[MAX_NODES], count = 0;
            for (sc_painter painter = {0}; sc_node_table_paint_next(&table, &painter);)
                if (painter.step == SC_PAINT_SELF) order[count++] = painter.slot;
            assert_int_equal(count, table.count);
            for (uint32_t a = 0; a < count; a++)
                for (uint32_t b = 0; b < count; b++)
                    assert_int_equal(sc_node_table_paints_over(&table, order[a], order[b]), a > b);
        }
        assert_true(table.end <= MAX_NODES);
        sc_node_table_finish(&table);
    }
}

TEST(changes_are_listed_once_and_only_when_real) {
    sc_node_table_list changed = {0};
    sc_node_table table;
    sc_node_table_init(&table);
    table.changed_tables = &changed;
    uint32_t slot = sc_node_table_make(&table, SC_KIND_RECT);
    sc_node_table_place(&table, slot, SC_ROOT, 0);
    sc_node_table_set(&table, slot, SC_X, 5);
    assert_int_equal(changed.count, 1);
    sc_node_table_clear_changes(&table);

    sc_node_table_set(&table, slot, SC_X, 5);
    sc_node_table_set(&table, slot, SC_SKEW_X, 0);
    assert_int_equal(table.changed, 0);
    assert_null(table.values[SC_SKEW_X]);

    sc_node_table_set(&table, slot, SC_X, 6);
    sc_node_table_remove(&table, slot);
    assert_int_equal(sc_node_table_make(&table, SC_KIND_CIRCLE), slot);
    assert_true(sc_node_table_changed(&table, slot, SC_CHANGE_REMOVED) &&
                sc_node_table_changed(&table, slot, SC_CHANGE_MADE));
    assert_false(sc_node_table_channel_changed(&table, slot, SC_X));
    assert_true(sc_node_table_get(&table, slot, SC_X) == 0);

    uint32_t brief = sc_node_table_make(&table, SC_KIND_RECT);
    sc_node_table_remove(&table, brief);
    assert_false(sc_node_table_changed(&table, brief, SC_CHANGE_REMOVED) ||
                 sc_node_table_changed(&table, brief, SC_CHANGE_MADE));
    sc_node_table_finish(&table);
    free(changed.items);
}

TEST(no_channel_is_mistaken_for_another_or_for_a_kind_of_change) {
    sc_node_table table;
    sc_node_table_init(&table);
    uint32_t slot = sc_node_table_make(&table, SC_KIND_RECT);
    for (sc_channel channel = 0; channel < SC_CHANNEL_COUNT; channel++) {
        sc_node_table_clear_changes(&table);
        sc_node_table_set(&table, slot, channel, 7);
        assert_true(table.changed && !table.change_kinds && table.changed_channels == SC_CHANNEL_BIT(channel));
        assert_true(sc_node_table_channel_changed(&table, slot, channel));
    }
    assert_true(table.columns == SC_ALL_CHANNELS);
    sc_node_table_finish(&table);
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
        cmocka_unit_test(no_channel_is_mistaken_for_another_or_for_a_kind_of_change),
        cmocka_unit_test(a_rotation_agrees_with_the_library_and_quarter_turns_are_exact),
        cmocka_unit_test(changes_are_listed_once_and_only_when_real),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
