/* Any bytes as an image, and as the EXIF data of one. Taking an orientation out must leave none. */
#include <stdlib.h>

#include "server/content/image.h"
#include "server/content/metadata.h"
#include "shared/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 3) return 0;
    sc_error err;
    sc_image image = {0};
    sc_buffer *file = sc_buffer_from(data, size);
    if (sc_image_inspect(file, &image, &err) && (!image.width || !image.height || image.turns > 3)) abort();
    sc_buffer_release(file);

    int (*const readers[])(sc_buffer *) = {sc_metadata_take_from_jpeg, sc_metadata_take_from_png,
                                           sc_metadata_take_from_webp};
    for (size_t i = 0; i < SC_COUNT(readers); i++) {
        sc_buffer *copy = sc_buffer_from(data, size);
        readers[i](copy);
        if (readers[i](copy) != 1) abort();
        sc_buffer_release(copy);
    }
    return 0;
}
