#include "tests/unit/easel.h"

#include <math.h>

static const sc_pyramid *find_image(void *user, sc_asset_id asset) { return ((easel *)user)->images[asset.bytes[0]]; }

easel *easel_create(int width, int height, int max_texture) {
    easel *e = SC_NEW(easel);
    sc_raster_init(&e->raster);
    sc_raster_resize(&e->raster, width, height);
    e->raster.device.max_texture = max_texture;
    e->canvas = sc_canvas_create(&e->raster.device, (sc_image_source){find_image, e});
    sc_node_table_init(&e->table);
    return e;
}

void easel_destroy(easel *e) {
    sc_canvas_destroy(e->canvas);
    sc_raster_finish(&e->raster);
    sc_node_table_finish(&e->table);
    sc_face_finish(&e->face);
    for (size_t i = 0; i < SC_COUNT(e->images); i++) sc_pyramid_destroy(e->images[i]);
    free(e);
}

uint32_t easel_add(easel *e, uint32_t parent, sc_kind kind, double x, double y, double width, double height) {
    uint32_t slot = sc_node_table_make(&e->table, kind);
    sc_node_table_place(&e->table, slot, parent, 0);
    sc_node_table_set(&e->table, slot, SC_X, x);
    sc_node_table_set(&e->table, slot, SC_Y, y);
    sc_node_table_set(&e->table, slot, SC_WIDTH, width);
    sc_node_table_set(&e->table, slot, SC_HEIGHT, height);
    return slot;
}

uint32_t easel_add_sprite(easel *e, sc_picture picture, sc_fit fit, double x, double y) {
    uint32_t slot = easel_add(e, SC_ROOT, SC_KIND_SPRITE, x, y, picture.whole_width, picture.whole_height);
    sc_resource *frame_list = sc_resource_create(SC_RESOURCE_FRAME_LIST);
    frame_list->frame_list = (sc_frame_list){sc_copy(&picture, sizeof picture), 1, fit};
    sc_node_table_set_content(&e->table, slot, frame_list);
    sc_resource_release(frame_list);
    return slot;
}

uint32_t easel_add_label(easel *e, const char *text, double size, double x, double y) {
    sc_resource *set = sc_face_set(&e->face, text, size, INFINITY, false);
    uint32_t slot = easel_add(e, SC_ROOT, SC_KIND_LABEL, x, y, set->width, set->height);
    sc_node_table_set_content(&e->table, slot, set);
    sc_resource_release(set);
    return slot;
}

sc_picture easel_add_image(easel *e, int width, int height, uint32_t (*pixel)(int x, int y)) {
    sc_bitmap bitmap = {sc_alloc((size_t)width * height, sizeof(uint32_t)), width, height};
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) bitmap.pixels[y * width + x] = pixel(x, y);
    e->images[e->image_count] = sc_pyramid_create(bitmap);
    return (sc_picture){
        .asset = {{e->image_count++}}, .width = width, .height = height, .whole_width = width, .whole_height = height};
}

void easel_scale(easel *e, uint32_t slot, double scale) {
    sc_node_table_set(&e->table, slot, SC_SCALE_X, scale);
    sc_node_table_set(&e->table, slot, SC_SCALE_Y, scale);
}

sc_frame_report easel_paint(easel *e) {
    sc_display display = {e->raster.target.width, e->raster.target.height, 0};
    sc_pane pane = {.table = &e->table, .watched = {0, 0, display.width, display.height}};
    return sc_canvas_paint(e->canvas, display, true, &pane, 1);
}

uint32_t easel_pixel(const easel *e, int x, int y) {
    sc_bitmap b = e->raster.target;
    return b.pixels[(b.height - 1 - y) * b.width + x];
}

double easel_ink(const easel *e) {
    sc_bitmap b = e->raster.target;
    uint64_t sum = 0;
    for (int i = 0; i < b.width * b.height; i++) sum += b.pixels[i] >> 24;
    return (double)sum / 255;
}

int easel_difference(const easel *a, const easel *b) {
    const uint8_t *p = (const uint8_t *)a->raster.target.pixels, *q = (const uint8_t *)b->raster.target.pixels;
    int largest = 0;
    for (int i = 0; i < 4 * a->raster.target.width * a->raster.target.height; i++)
        largest = SC_MAX(largest, abs(p[i] - q[i]));
    return largest;
}
