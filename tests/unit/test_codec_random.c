/* These are seeded property tests of the encoder and the mirror together. SCENECAST_SEEDS asks for more seeds. */
#include <inttypes.h>
#include <math.h>

#include "tests/unit/random_scene.h"
#include "tests/unit/stream.h"
#include "tests/unit/unit.h"

enum { TICKS = 150, JOINERS = 3 };

#define CHECK(condition, what)                                                                                         \
    if (!(condition)) fail_msg("seed %" PRIu64 ", tick %" PRIu64 ": %s", seed, stream.tick, what)

static uint64_t seed_count(void) {
    const char *asked = getenv("SCENECAST_SEEDS");
    return asked ? strtoull(asked, NULL, 10) : 24;
}

/* A mirror joins on every tick, and stays for a few ticks or, now and then, for long. */
static void check_joiners(uint64_t seed) {
    random_scene scene;
    test_stream stream;
    sc_mirror *joiners[JOINERS] = {0};
    random_scene_init(&scene, seed, seed % 2);
    stream_open(&stream, &scene.table);
    sc_node_table *first = sc_mirror_table(stream.mirror);
    while (stream.tick < TICKS) {
        random_scene_step(&scene);
        bool sent = stream_tick(&stream);
        const char *difference = tables_differ(&scene.table, first);
        uint64_t hash = sc_encoder_hash(stream.encoder, stream.tick);
        CHECK(!difference, difference);
        CHECK(sc_mirror_hash(stream.mirror) == hash, "the first mirror's hash");
        size_t renewed = stream.tick % 40 == 1 ? 2 : stream.tick % 2;
        for (size_t i = 0; i < JOINERS; i++) {
            if (i == renewed || !joiners[i]) {
                sc_mirror_destroy(joiners[i]);
                joiners[i] = stream_join(&stream);
            } else if (sent) {
                stream_apply(joiners[i], stream.frame);
            }
            difference = tables_differ(first, sc_mirror_table(joiners[i]));
            CHECK(!difference, difference);
            CHECK(tables_have_equal_numbers(first, sc_mirror_table(joiners[i])), "a joiner's numbers");
            CHECK(sc_mirror_hash(joiners[i]) == hash, "a joiner's hash");
        }
    }
    for (size_t i = 0; i < JOINERS; i++) sc_mirror_destroy(joiners[i]);
    stream_close(&stream);
    random_scene_finish(&scene);
}

TEST(test_f4_a_mirror_that_joins_on_any_tick_equals_one_from_the_start) {
    for (uint64_t seed = 0; seed < seed_count(); seed++) check_joiners(seed);
}

static double level_error(const sc_node_table *truth, const sc_node_table *shown) {
    double worst = 0;
    SC_EACH_BIT(slot, truth->live, truth->end)
        for (sc_channel channel = 0; channel < SC_CHANNEL_COUNT; channel++)
            if (sc_channels[channel].measure == SC_MEASURE_LEVEL)
                worst = fmax(worst,
                             fabs(sc_node_table_get(truth, slot, channel) - sc_node_table_get(shown, slot, channel)));
    return worst;
}

static void check_precision(uint64_t seed) {
    random_scene scene;
    test_stream stream;
    random_scene_init(&scene, seed, false);
    stream_open(&stream, &scene.table);
    sc_node_table *shown = sc_mirror_table(stream.mirror);
    while (stream.tick < 2 * TICKS) {
        random_scene_step(&scene);
        stream_tick(&stream);
        CHECK(tables_corner_error(&scene.table, shown) <= 0.25, "a moving corner");
        CHECK(level_error(&scene.table, shown) <= 2, "a moving level");
    }
    for (int i = 0; i < 4; i++) stream_tick(&stream);
    CHECK(sc_encoder_still(stream.encoder), "it is not still");
    CHECK(tables_corner_error(&scene.table, shown) <= 0.02, "a corner at rest");
    CHECK(level_error(&scene.table, shown) == 0, "a level at rest");
    stream_close(&stream);
    random_scene_finish(&scene);
}

TEST(test_random_scenes_keep_the_precision_promise) {
    for (uint64_t seed = 0; seed < seed_count(); seed++) check_precision(seed);
}

/* The table still lists what the key frame has sent, and more is added before the first delta. */
TEST(test_a_stream_may_start_between_ticks) {
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        random_scene scene;
        random_scene_init(&scene, seed, false);
        if (seed % 2) sc_node_table_clear_changes(&scene.table);
        for (int i = 0; i < 20; i++) random_scene_step(&scene);
        test_stream stream = {&scene.table, sc_encoder_create(&scene.table, 1), NULL, sc_buffer_create(0), 0};
        stream.mirror = stream_join(&stream);
        for (int i = 0; i < 20; i++) random_scene_step(&scene);
        stream_tick(&stream);
        const char *difference = tables_differ(&scene.table, sc_mirror_table(stream.mirror));
        CHECK(!difference, difference);
        CHECK(tables_corner_error(&scene.table, sc_mirror_table(stream.mirror)) <= 0.25, "a corner");
        CHECK(sc_mirror_hash(stream.mirror) == sc_encoder_hash(stream.encoder, stream.tick), "the hash");
        stream_close(&stream);
        random_scene_finish(&scene);
    }
}

/* Some nodes change before their slice is taken in, and some after. */
TEST(test_a_large_table_is_taken_in_a_slice_at_a_time) {
    enum { FILLERS = 17000 };
    for (uint64_t seed = 0; seed < seed_count() / 6; seed++) {
        random_scene scene;
        random_scene_init(&scene, seed, false);
        for (uint32_t slot = 20; slot < FILLERS; slot++) {
            if (sc_node_table_live(&scene.table, slot)) continue;
            sc_node_table_make_at(&scene.table, slot, SC_KIND_RECT);
            sc_node_table_place(&scene.table, slot, SC_ROOT, 0);
        }
        test_stream stream = {&scene.table, sc_encoder_create(&scene.table, 1), NULL, sc_buffer_create(0), 0};
        for (int tick = 0; tick < 12; tick++) {
            random_scene_step(&scene);
            for (uint32_t slot = FILLERS - 1; slot > 100; slot -= 97)
                if (sc_node_table_live(&scene.table, slot))
                    sc_node_table_set(&scene.table, slot, SC_X, tick % 3 * (tick - 2));
            if (stream.mirror) {
                stream_tick(&stream);
            } else {
                sc_encoder_delta(stream.encoder, ++stream.tick, sc_buffer_reuse(&stream.frame));
                CHECK(sc_encoder_ready(stream.encoder) == (tick == 2), "when it is ready");
                sc_node_table_clear_changes(&scene.table);
                if (tick < 2 - (int)(seed % 2)) continue; /* a key frame need not wait */
                stream.mirror = stream_join(&stream);
            }
            const char *difference = tables_differ(&scene.table, sc_mirror_table(stream.mirror));
            CHECK(!difference, difference);
            CHECK(tables_corner_error(&scene.table, sc_mirror_table(stream.mirror)) <= 0.25, "a corner");
            CHECK(sc_mirror_hash(stream.mirror) == sc_encoder_hash(stream.encoder, stream.tick), "the hash");
        }
        stream_close(&stream);
        random_scene_finish(&scene);
    }
}

/* Whatever is done to a frame, the mirror takes all of it or none of it. */
TEST(test_a_damaged_frame_leaves_the_mirror_as_it_was) {
    size_t refused = 0;
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        random_scene scene;
        test_stream stream;
        sc_random random = {seed};
        random_scene_init(&scene, seed, true);
        stream_open(&stream, &scene.table);
        sc_mirror *victim = stream_join(&stream), *witness = stream_join(&stream);
        while (stream.tick < TICKS / 3) {
            random_scene_step(&scene);
            if (!stream_tick(&stream)) continue;
            sc_buffer *damaged = sc_buffer_from(stream.frame->data, stream.frame->size);
            if (stream.tick % 8 == 0) sc_encoder_key(stream.encoder, stream.tick, sc_buffer_reuse(&damaged));
            for (int i = 0; i < 2; i++) {
                uint32_t at = sc_random_below(&random, (uint32_t)damaged->size);
                damaged->data[at] = (uint8_t)sc_random_next(&random);
            }
            sc_mirror_limit(victim, 4096);
            if (sc_mirror_apply(victim, sc_buffer_bytes(damaged), NULL)) {
                sc_mirror_destroy(victim);
                victim = stream_join(&stream);
            } else {
                refused++;
                sc_mirror_blend(victim, 1);
                CHECK(!tables_differ(sc_mirror_table(witness), sc_mirror_table(victim)), "the tree");
                CHECK(tables_have_equal_numbers(sc_mirror_table(witness), sc_mirror_table(victim)), "the numbers");
                stream_apply(victim, stream.frame);
                CHECK(!tables_differ(&scene.table, sc_mirror_table(victim)), "the tree after the true frame");
                CHECK(sc_mirror_hash(victim) == sc_mirror_hash(stream.mirror), "the hash after the true frame");
            }
            stream_apply(witness, stream.frame);
            sc_buffer_release(damaged);
        }
        sc_mirror_destroy(victim);
        sc_mirror_destroy(witness);
        stream_close(&stream);
        random_scene_finish(&scene);
    }
    assert_true(refused > seed_count() * 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_f4_a_mirror_that_joins_on_any_tick_equals_one_from_the_start),
        cmocka_unit_test(test_random_scenes_keep_the_precision_promise),
        cmocka_unit_test(test_a_stream_may_start_between_ticks),
        cmocka_unit_test(test_a_large_table_is_taken_in_a_slice_at_a_time),
        cmocka_unit_test(test_a_damaged_frame_leaves_the_mirror_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
