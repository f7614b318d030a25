#include "imaging/snapshot.h"

#include "imaging/imaging.h"

enum { FIRST_QUALITY = 80, QUALITY_STEP = 25, BANDS = 3 };

sc_buffer *sc_snapshot_encode(const sc_snapshot_desc *desc) {
    sc_imaging_start();
    size_t size = (size_t)desc->width * (size_t)desc->height * BANDS;
    VipsImage *image =
        vips_image_new_from_memory(desc->pixels, size, desc->width, desc->height, BANDS, VIPS_FORMAT_UCHAR);
    VipsImage *next;
    VipsAngle back = (VipsAngle)((360 - desc->rotate) % 360 / 90);
    bool good = image &&
                sc_imaging_advance(
                    &image, vips_thumbnail_image(image, &next, desc->max_side, "size", VIPS_SIZE_DOWN, NULL), &next) &&
                sc_imaging_advance(&image, vips_rot(image, &next, back, NULL), &next);
    sc_buffer *jpeg = NULL;
    for (int quality = FIRST_QUALITY; good && !jpeg && quality > 0; quality -= QUALITY_STEP) {
        void *bytes = NULL;
        good = vips_jpegsave_buffer(image, &bytes, &size, "Q", quality, "strip", TRUE, NULL) == 0;
        if (good && size <= desc->max_bytes) jpeg = sc_buffer_from(bytes, size);
        g_free(bytes);
    }
    if (image) g_object_unref(image);
    vips_thread_shutdown();
    return jpeg;
}
