#include "server/app/show.h"

#include <libgen.h>

static bool run_scene(sc_show *show, const sc_scene *scene, sc_error *err) {
    if (!scene->path) return !scene->text || sc_script_run_text(show->script, "scene", scene->text, err);
    return sc_script_run_file(show->script, scene->path, err);
}

sc_show *sc_show_create(const sc_show_desc *desc, sc_error *err) {
    const sc_scene *scene = desc->scene;
    char *path = sc_copy_text(scene->path);
    sc_show *show = SC_NEW(sc_show);
    show->folder = path ? sc_copy_text(dirname(path)) : NULL;
    free(path);

    sc_folder folder = {show->folder, desc->uploads_folder, desc->context, desc->on_file};
    show->content = sc_content_create(&(sc_content_desc){folder, desc->content_service});
    show->engine = sc_engine_create(&(sc_engine_desc){desc->hz, desc->first_tick, sc_content_as_source(show->content)});
    show->screen_table = sc_screen_table_create(desc->clients, show->engine, show->content);
    show->io = sc_api_create_scene_io(desc->api, show->engine);
    show->script = sc_script_create(&(sc_script_desc){.engine = show->engine,
                                                      .content = show->content,
                                                      .screen_table = show->screen_table,
                                                      .io = show->io,
                                                      .folder = show->folder,
                                                      .args = scene->args,
                                                      .arg_count = scene->arg_count,
                                                      .seed = scene->seed,
                                                      .previous = desc->previous ? desc->previous->script : NULL,
                                                      .context = desc->context,
                                                      .on_error = desc->on_error,
                                                      .on_file = desc->on_file});
    if (run_scene(show, scene, err)) {
        sc_content_settle(show->content, show->engine);
        return show;
    }
    sc_content_destroy(sc_show_dismantle(show));
    return NULL;
}

sc_content *sc_show_dismantle(sc_show *show) {
    if (!show) return NULL;
    sc_content *content = show->content;
    sc_content_stop(content);
    sc_fetcher_cancel(sc_scene_io_fetcher(show->io), show->script);
    sc_engine_destroy(show->engine);
    sc_screen_table_destroy(show->screen_table);
    sc_scene_io_destroy(show->io);
    sc_script_destroy(show->script);
    free(show->folder);
    free(show);
    return content;
}
