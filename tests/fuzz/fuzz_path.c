/* Any text is read as path data, and as a colour. A path that is accepted must also be one
 * that a mirror accepts, and that can be measured and hit. */
#include <assert.h>

#include "protocol/encoder.h"
#include "protocol/mirror.h"
#include "server/engine/color.h"
#include "server/engine/path_data.h"
#include "server/engine/touch/shape.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void send_and_hit(sc_resource *path) {
    sc_node_table table;
    sc_node_table_init(&table);
    uint32_t slot = sc_node_table_make(&table, SC_KIND_PATH);
    sc_node_table_place(&table, slot, SC_ROOT, 0);
    sc_node_table_set_content(&table, slot, path);
    sc_node_table_set(&table, slot, SC_STROKE, 4);
    sc_path_holds(&table, slot, (sc_point){5, -5});

    sc_encoder *encoder = sc_encoder_create(&table, 1);
    sc_mirror *mirror = sc_mirror_create();
    sc_buffer *frame = sc_buffer_create(0);
    sc_encoder_key(encoder, 0, frame);
    bool applied = sc_mirror_apply(mirror, sc_buffer_bytes(frame), NULL);
    assert(applied && sc_mirror_hash(mirror) == sc_encoder_hash(encoder, 0));
    assert(isfinite(sc_curve_length(sc_path_curve(&path->path))));
    sc_buffer_release(frame);
    sc_mirror_destroy(mirror);
    sc_encoder_destroy(encoder);
    sc_node_table_finish(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = sc_copy(data, size);
    sc_error err;
    sc_resource *path = sc_resource_create(SC_RESOURCE_PATH);
    path->path.shift = size % (SC_MAX_PATH_SHIFT + 1);
    if (sc_path_parse(&path->path, text, size, &err)) send_and_hit(path);
    sc_resource_release(path);

    double rgba[4];
    if (sc_color_parse(&(sc_value){SC_VALUE_STRING, .text = text, .size = size}, rgba, &err))
        for (size_t i = 0; i < 4; i++) assert(rgba[i] >= 0 && rgba[i] <= 255);
    free(text);
    return 0;
}
