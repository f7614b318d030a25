/* These tests check curves against the lengths, bounds and points that geometry gives. */
#include "tests/unit/unit.h"

#include <math.h>

#include "shared/curve.h"
#include "shared/random.h"

#define assert_within(value, expected, tolerance) assert_true(fabs((value) - (expected)) <= (tolerance))

TEST(test_lines_are_measured_exactly_and_moves_add_no_length) {
    sc_curve curve = {0};
    sc_curve_move_to(&curve, (sc_point){1, 2});
    sc_curve_line_to(&curve, (sc_point){1, 2});
    assert_true(sc_curve_length(&curve) == 0 && sc_curve_point_at(&curve, 5, NULL).y == 2);
    sc_curve_line_to(&curve, (sc_point){4, 2});
    sc_curve_line_to(&curve, (sc_point){4, 6});
    sc_curve_close(&curve, false);
    sc_curve_move_to(&curve, (sc_point){100, 0});
    sc_curve_line_to(&curve, (sc_point){100, -8});
    assert_true(sc_curve_length(&curve) == 20 && curve.contours.count == 2 && curve.contours.items[0].closed);
    sc_point direction, point = sc_curve_point_at(&curve, 14, &direction);
    assert_within(hypot(point.x - 100, point.y + 2) + hypot(direction.x, direction.y + 1), 0, 1e-9);
    assert_true(sc_curve_point_at(&curve, -1, NULL).x == 1 && sc_curve_point_at(&curve, 99, NULL).y == -8);
    sc_rect bounds = sc_curve_bounds(&curve);
    assert_true(bounds.x == 1 && bounds.y == -8 && bounds.width == 99 && bounds.height == 14);
    sc_curve_finish(&curve);
}

TEST(test_a_smooth_ring_of_points_is_nearly_a_circle_and_is_followed_at_an_even_speed) {
    sc_curve curve = {0};
    for (int i = 0; i < 24; i++)
        (i ? sc_curve_smooth_to : sc_curve_move_to)(&curve, (sc_point){cos(i * M_PI / 12), sin(i * M_PI / 12)});
    sc_curve_close(&curve, true);
    assert_within(sc_curve_length(&curve), 2 * M_PI, 1e-3);
    for (int i = 0; i <= 100; i++) {
        double angle = i * M_PI / 50;
        sc_point direction, point = sc_curve_point_at(&curve, sc_curve_length(&curve) * i / 100, &direction);
        assert_within(hypot(point.x - cos(angle), point.y - sin(angle)), 0, 1e-3);
        assert_within(hypot(direction.x + sin(angle), direction.y - cos(angle)), 0, 1e-2);
    }
    sc_curve_finish(&curve);
}

TEST(test_bounds_and_lengths_of_random_cubics_agree_with_fine_sampling) {
    sc_random random = {5};
    for (int round = 0; round < 100; round++) {
        sc_point p[4];
        for (int i = 0; i < 4; i++) p[i] = (sc_point){sc_random_below(&random, 9), sc_random_below(&random, 100)};
        sc_curve curve = {0};
        sc_curve_move_to(&curve, p[0]);
        sc_curve_cubic_to(&curve, p[1], p[2], p[3]);
        sc_point last = p[0], low = last, high = last;
        double length = 0;
        for (int i = 1; i <= 1000; i++) {
            sc_point at = sc_cubic_point(curve.segments.items, i / 1000.0);
            length += hypot(at.x - last.x, at.y - last.y);
            low = (sc_point){fmin(low.x, at.x), fmin(low.y, at.y)};
            high = (sc_point){fmax(high.x, at.x), fmax(high.y, at.y)};
            last = at;
        }
        sc_rect b = sc_curve_bounds(&curve);
        assert_within(sc_curve_length(&curve), length, length * 3e-3);
        assert_within(hypot(b.x - low.x, b.y - low.y) + hypot(b.x + b.width - high.x, b.y + b.height - high.y), 0,
                      1e-3);
        sc_curve_finish(&curve);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lines_are_measured_exactly_and_moves_add_no_length),
        cmocka_unit_test(test_a_smooth_ring_of_points_is_nearly_a_circle_and_is_followed_at_an_even_speed),
        cmocka_unit_test(test_bounds_and_lengths_of_random_cubics_agree_with_fine_sampling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
