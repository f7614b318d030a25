/* Writes a stream to stdout as a client would get it, for testing other decoders against the C mirror:
 *
 *     record_stream SEED FIRST LAST                         a random scene; odd seeds have wild values
 *     record_stream SCENE.lua FIRST LAST [NODES [VARIANT]]  a scene's main stage
 *
 * That is a key frame for tick FIRST and the deltas up to LAST, with a heartbeat for every tick that carries the
 * mirror's hash. */
#include <stdio.h>
#include <string.h>

#include "protocol/messages.h"
#include "tests/bench/bench.h"
#include "tests/unit/random_scene.h"
#include "tests/unit/stream.h"

static void write_tick(test_stream *stream, bool first) {
    if (first) sc_encoder_key(stream->encoder, stream->tick, sc_buffer_reuse(&stream->frame));
    sc_stream_hash hash = {sc_mirror_stream(stream->mirror), sc_mirror_hash(stream->mirror)};
    sc_message_write(stream->frame, &(sc_message){SC_MSG_HEARTBEAT, .heartbeat = {stream->tick, &hash, 1}});
    fwrite(stream->frame->data, 1, stream->frame->size, stdout);
}

static void record_random(uint64_t seed, uint64_t first, uint64_t last) {
    random_scene scene;
    test_stream stream;
    random_scene_init(&scene, seed, seed % 2);
    for (stream_open(&stream, &scene.table); stream.tick <= last; stream_tick(&stream)) {
        if (stream.tick >= first) write_tick(&stream, stream.tick == first);
        random_scene_step(&scene);
    }
    stream_close(&stream);
    random_scene_finish(&scene);
}

static void record_scene(const char *path, size_t nodes, const char *variant, uint64_t first, uint64_t last) {
    bench_scene scene;
    test_stream stream;
    bench_scene_init(&scene, path, nodes, variant);
    bench_scene_step(&scene);
    for (stream_open(&stream, &scene.engine->main->table); stream.tick <= last; stream_tick(&stream)) {
        if (stream.tick >= first) write_tick(&stream, stream.tick == first);
        sc_engine_end_tick(scene.engine);
        bench_scene_step(&scene);
    }
    stream_close(&stream);
    bench_scene_finish(&scene);
}

static uint64_t number(const char *text) { return strtoull(text, NULL, 10); }

int main(int argc, char **argv) {
    if (argc < 4) {
        fprintf(stderr, "usage: %s SEED|SCENE.lua FIRST LAST [NODES [VARIANT]]\n", argv[0]);
        return 2;
    }
    if (strstr(argv[1], ".lua"))
        record_scene(argv[1], argc > 4 ? number(argv[4]) : 1000, argc > 5 ? argv[5] : NULL, number(argv[2]),
                     number(argv[3]));
    else
        record_random(number(argv[1]), number(argv[2]), number(argv[3]));
    return fflush(stdout) || ferror(stdout);
}
