/* Any bytes as a sprite sheet. What is accepted must have frames that can be found and lie inside the image. */
#include "server/content/sheet.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { SIDE = 256 };
    sc_error err;
    sc_sheet *sheet = SC_NEW(sc_sheet);
    bool bound = sc_sheet_parse(sheet, (sc_bytes){data, size}, &err);
    for (size_t i = 0; bound && i < sheet->pages.count; i++)
        bound = sc_sheet_bind(sheet, i, (sc_asset_id){{0}}, SIDE, SIDE, &err);
    for (size_t i = 0; bound && i < sheet->names.count; i++) {
        const sc_sheet_frame *frame = sc_sheet_find(sheet, sheet->names.items[i], &err);
        if (frame != &sheet->frames.items[i] || !frame->picture.width || !frame->picture.whole_height) abort();
        const sc_picture *picture = &frame->picture;
        if (picture->x + (picture->turns ? picture->height : picture->width) > SIDE) abort();
    }
    sc_sheet_destroy(sheet);
    return 0;
}
