/* Any bytes as a picture, through the parts of the decoder that are ours. A file that has been stripped of its metadata
 * must have nothing more to strip. */
#include <stdlib.h>

#include "server/decode/container.h"
#include "server/decode/raster.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void decode_small_animation(sc_picture_file file) {
    enum { WIDTH_AT = 16, HEIGHT_AT = 20, LONGEST_SIDE = 64 };
    const uint8_t *bytes = file.bytes.data;
    if (sc_read_big_endian(bytes + WIDTH_AT, 4) > LONGEST_SIDE ||
        sc_read_big_endian(bytes + HEIGHT_AT, 4) > LONGEST_SIDE)
        return;
    sc_decode_result result;
    sc_decode_result_init(&result);
    sc_error err;
    if (sc_raster_read(file, &result, &err) && !result.frame_count) abort();
    sc_decode_result_finish(&result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sc_picture_file file;
    if (!sc_imaging_identify((sc_bytes){data, size}, &file, NULL)) return 0;
    sc_stripped_file once, twice = {0};
    if (sc_container_strip(file, &once, NULL) && once.bare->size) {
        if (once.animated) decode_small_animation(file);
        file.bytes = sc_buffer_bytes(once.bare);
        if (sc_container_strip(file, &twice, NULL) && twice.bare->size != once.bare->size) abort();
    }
    sc_buffer_release(once.bare);
    sc_buffer_release(twice.bare);
    return 0;
}
