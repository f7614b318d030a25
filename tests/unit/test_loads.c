/* Files that are read on a worker: what the file table ends up with, in whatever order the loads end. */
#include <glib.h>
#include <glib/gstdio.h>

#include "server/content/content.h"
#include "server/content/service.h"
#include "tests/unit/unit.h"

typedef struct {
    char *folder, *path;
    sc_content_service *service;
    sc_content *content;
    sc_engine *engine;
} fixture;

static int set_up(void **state) {
    fixture *f = *state = SC_NEW(fixture);
    f->folder = g_dir_make_tmp("scenecast-loads-XXXXXX", NULL);
    f->path = g_build_filename(f->folder, "a.svg", NULL);
    f->service = sc_content_service_create(NULL, NULL);
    f->content = sc_content_create(&(sc_content_desc){{.scene = f->folder}, f->service});
    f->engine = sc_engine_create(&(sc_engine_desc){.hz = 60, .content = sc_content_as_source(f->content)});
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    sc_engine_destroy(f->engine);
    sc_content_destroy(f->content);
    sc_content_service_destroy(f->service);
    g_remove(f->path);
    g_rmdir(f->folder);
    g_free(f->path);
    g_free(f->folder);
    free(f);
    return 0;
}

/* The tests tell a file's versions apart by their widths. */
static void save(const fixture *f, int width) {
    char *svg = sc_format("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='1'/>", width);
    assert_true(g_file_set_contents(f->path, svg, -1, NULL));
    free(svg);
}

static sc_node_id make_sprite(const fixture *f) {
    sc_node_id id = sc_node_create(f->engine, SC_KIND_SPRITE, NULL);
    sc_setting image = {sc_field_find(SC_KIND_SPRITE, "image", NULL), sc_value_string("a.svg")};
    assert_true(sc_node_configure(f->engine, sc_engine_node(f->engine, id), &image, 1, NULL));
    return id;
}

static int width_of(const fixture *f, sc_node_id id) {
    return (int)sc_node_get(sc_engine_node(f->engine, id), SC_WIDTH);
}

static void finish_loads(const fixture *f) {
    sc_content_service_poll(f->service, true);
    sc_content_step(f->content, f->engine);
}

static sc_loaded *loaded_file(const fixture *f) { return sc_file_table_find(sc_content_files(f->content), "a.svg"); }

static sc_loaded *read_now(const fixture *f) {
    sc_loaded *loaded = sc_loaded_read(f->service->images, f->service->clips, sc_content_folder(f->content), "a.svg",
                                       SC_LOAD_IMAGE, NULL, NULL);
    loaded->read_order = ++sc_content_files(f->content)->read_count;
    return loaded;
}

static void test_a_slow_read_does_not_undo_a_later_one(void **state) {
    const fixture *f = *state;
    sc_file_table *table = sc_content_files(f->content);
    save(f, 1);
    sc_loaded *first = read_now(f);
    save(f, 2);
    sc_file_table_add(table, read_now(f));
    sc_file_table_add(table, first);
    assert_int_equal(width_of(f, make_sprite(f)), 2);
}

static void test_a_replacement_reaches_sprites_when_a_load_reads_it_first(void **state) {
    const fixture *f = *state;
    save(f, 1);
    sc_node_id sprite = make_sprite(f);
    save(f, 2);
    sc_content_load(f->content, "a.svg", NULL);
    sc_content_replace(f->content, "a.svg");
    finish_loads(f);
    assert_int_equal(width_of(f, sprite), 2);
}

static void test_a_file_that_is_replaced_during_its_first_load_is_read_again(void **state) {
    const fixture *f = *state;
    save(f, 1);
    sc_content_load(f->content, "a.svg", NULL);
    sc_loader_wait(f->service->loader); /* The worker has read the first version, and the tick has not yet taken it. */
    save(f, 2);
    sc_content_replace(f->content, "a.svg");
    finish_loads(f);
    assert_int_equal(width_of(f, make_sprite(f)), 2);
}

/* A playlist loads each file before every showing. A file that is kept for its use is not freed when it is deleted. */
static void test_every_showing_ends_the_wait_for_a_use(void **state) {
    const fixture *f = *state;
    save(f, 1);
    for (int round = 0; round < 2; round++) {
        sc_content_load(f->content, "a.svg", NULL);
        finish_loads(f);
        assert_true(loaded_file(f)->awaits_use);
        sc_node_remove(f->engine, make_sprite(f));
        assert_false(loaded_file(f)->awaits_use);
    }
}

#define WITH_FIXTURE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(test_a_slow_read_does_not_undo_a_later_one),
        WITH_FIXTURE(test_a_replacement_reaches_sprites_when_a_load_reads_it_first),
        WITH_FIXTURE(test_a_file_that_is_replaced_during_its_first_load_is_read_again),
        WITH_FIXTURE(test_every_showing_ends_the_wait_for_a_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
