#include <stdio.h>
#include <string.h>

#include "server/content/content.h"
#include "shared/log.h"
#include "tests/bench/bench.h"

#define FOLDER "examples/demo"

void bench_scene_init(bench_scene *scene, const char *source, size_t size, const char *variant) {
    *scene = (bench_scene){.args = {sc_format("%zu", size), sc_copy_text(variant)}};
    scene->content = sc_content_create(&(sc_content_desc){.folder.scene = FOLDER});
    scene->engine = sc_engine_create(&(sc_engine_desc){.hz = 60, .content = sc_content_as_source(scene->content)});
    scene->script = sc_script_create(&(sc_script_desc){
        .engine = scene->engine, .content = scene->content, .args = scene->args, .arg_count = variant ? 2 : 1});
    size_t length = strlen(source);
    sc_error err;
    if (length > 4 && !strcmp(source + length - 4, ".lua") ? sc_script_run_file(scene->script, source, &err)
                                                           : sc_script_run_text(scene->script, "scene", source, &err))
        return;
    sc_log_error("%s", err.message);
    exit(1);
}

void bench_scene_finish(bench_scene *scene) {
    if (sc_script_error_count(scene->script)) exit(1);
    sc_engine_destroy(scene->engine);
    sc_script_destroy(scene->script);
    sc_content_destroy(scene->content);
    free(scene->args[0]);
    free(scene->args[1]);
}

void bench_scene_step(bench_scene *scene) {
    sc_engine_begin_tick(scene->engine);
    sc_engine_step(scene->engine);
    sc_script_end_tick(scene->script);
}

double bench_scene_tick_ns(bench_scene *scene, size_t ticks) {
    double began = bench_cpu_ns();
    for (size_t i = 0; i < ticks; i++) {
        bench_scene_step(scene);
        sc_engine_end_tick(scene->engine);
    }
    return (bench_cpu_ns() - began) / (double)ticks;
}
