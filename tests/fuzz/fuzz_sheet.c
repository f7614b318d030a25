/* Any bytes as a sprite sheet. What is accepted must have frames that can be found and lie inside the image. */
#include "server/content/sheet.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { SIDE = 256 };
    sc_error err;
    sc_sheet *sheet = sc_sheet_parse((sc_bytes){data, size}, &err);
    bool bound = sheet && sc_sheet_bind(sheet, (sc_asset_id){{0}}, SIDE, SIDE, &err);
    for (size_t i = 0; bound && i < sheet->names.count; i++) {
        const sc_picture *picture = sc_sheet_find(sheet, sheet->names.items[i], &err);
        if (picture != &sheet->pictures.items[i] || !picture->width || !picture->whole_height) abort();
        if (picture->x + (picture->turns ? picture->height : picture->width) > SIDE) abort();
    }
    sc_sheet_destroy(sheet);
    return 0;
}
