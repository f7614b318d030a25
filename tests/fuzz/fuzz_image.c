/* Any bytes as an image, and as the EXIF data of one. Taking an orientation out must leave none. */
#include <stdlib.h>

#include "server/content/exif.h"
#include "server/content/image.h"
#include "shared/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 3) return 0;
    sc_error err;
    sc_image image = {0};
    sc_buffer *file = sc_buffer_from(data, size);
    if (sc_image_inspect(file, &image, &err) && (!image.width || !image.height || image.turns > 3)) abort();
    sc_buffer_release(file);

    int (*const readers[])(uint8_t *, size_t) = {sc_exif_take_from_jpeg, sc_exif_take_from_png, sc_exif_take_from_webp};
    for (size_t i = 0; i < SC_COUNT(readers); i++) {
        uint8_t *copy = sc_copy(data, size);
        readers[i](copy, size);
        if (readers[i](copy, size) != 1) abort();
        free(copy);
    }
    return 0;
}
