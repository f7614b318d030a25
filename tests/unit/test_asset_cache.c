#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/core/asset_cache.h"
#include "shared/file.h"
#include "shared/memory.h"
#include "tests/unit/unit.h"

enum { FILES = 9, BLOCK = 4096 };

static sc_asset_id id_of(uint8_t number) { return sc_asset_id_of(&number, 1); }

static char *path_of(const char *folder, uint8_t number) {
    char hex[SC_ASSET_HEX_SIZE];
    sc_asset_id_to_hex(id_of(number), hex);
    return sc_format("%s/%s", folder, hex);
}

static bool cached(sc_disk_cache *cache, uint8_t number) {
    sc_buffer *file = sc_asset_cache_read(cache, id_of(number), 0);
    bool found = file != NULL;
    sc_buffer_release(file);
    return found;
}

/* The lower its number, the longer ago it was used. */
static void add(sc_disk_cache *cache, uint8_t number) {
    sc_asset_cache_write(cache, id_of(number), 0, (sc_bytes){&number, 1});
    char *path = path_of(cache->folder, number);
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{1000 + number, 0}, {1000 + number, 0}}, 0), 0);
    free(path);
}

TEST(test_it_is_bounded_verified_and_leaves_other_files_alone) {
    char folder[] = "/tmp/scenecast-cache-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *other = sc_format("%s/notes.txt", folder), *damaged = path_of(folder, 7);
    assert_true(sc_file_replace(other, (sc_bytes){(const uint8_t *)"mine", 4}, 0600, NULL));
    sc_disk_cache cache;
    sc_disk_cache_init(&cache, folder, (FILES - 1) * BLOCK);
    for (int i = 0; i < FILES - 1; i++) add(&cache, i);
    assert_true(cached(&cache, 0)); /* which makes it the last used */
    add(&cache, FILES - 1);
    for (int i = 0; i < FILES; i++) assert_int_equal(cached(&cache, i), i == 0 || i > 3);

    assert_true(sc_file_replace(damaged, (sc_bytes){(const uint8_t *)"x", 1}, 0600, NULL));
    assert_false(cached(&cache, 7));

    assert_int_equal(unlink(other), 0);
    for (int i = 0; i < FILES; i++) {
        char *path = path_of(folder, i);
        unlink(path);
        free(path);
    }
    assert_int_equal(rmdir(folder), 0);
    sc_disk_cache_finish(&cache);
    free(other);
    free(damaged);
}

TEST(test_a_write_that_a_power_cut_left_unfinished_is_evicted) {
    char folder[] = "/tmp/scenecast-cache-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *finished = path_of(folder, 1), *unfinished = sc_format("%s.Ab12Cd", finished);
    assert_true(sc_file_replace(unfinished, (sc_bytes){(const uint8_t *)"x", 1}, 0600, NULL));
    sc_disk_cache cache;
    sc_disk_cache_init(&cache, folder, BLOCK);
    add(&cache, 1);
    assert_int_not_equal(access(unfinished, F_OK), 0);

    assert_int_equal(unlink(finished), 0);
    assert_int_equal(rmdir(folder), 0);
    sc_disk_cache_finish(&cache);
    free(finished);
    free(unfinished);
}

static void assert_folder(const char *option, const char *expected) {
    char *folder = sc_asset_cache_folder(option);
    assert_string_equal(folder, expected);
    free(folder);
}

TEST(test_its_folder_follows_xdg) {
    setenv("HOME", "/home/me", 1);
    setenv("XDG_CACHE_HOME", "relative", 1);
    assert_folder(NULL, "/home/me/.cache/scenecast");
    setenv("XDG_CACHE_HOME", "/var/cache", 1);
    assert_folder(NULL, "/var/cache/scenecast");
    assert_folder("mine", "mine");
    assert_null(sc_asset_cache_folder(""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_it_is_bounded_verified_and_leaves_other_files_alone),
        cmocka_unit_test(test_a_write_that_a_power_cut_left_unfinished_is_evicted),
        cmocka_unit_test(test_its_folder_follows_xdg),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
