#include "tests/unit/render_fixture.h"

#include <math.h>

static const sc_mipmaps *find_image(void *user, sc_asset_id asset) {
    return ((render_fixture *)user)->images[asset.bytes[0]];
}

render_fixture *fixture_create(int width, int height, int max_texture) {
    render_fixture *f = SC_NEW(render_fixture);
    sc_raster_init(&f->raster);
    sc_raster_resize(&f->raster, width, height);
    f->raster.device.max_texture = max_texture;
    f->canvas = sc_canvas_create(&f->raster.device, (sc_image_source){.find = find_image, .user = f});
    sc_node_table_init(&f->table);
    return f;
}

void fixture_destroy(render_fixture *f) {
    sc_canvas_destroy(f->canvas);
    sc_raster_finish(&f->raster);
    sc_node_table_finish(&f->table);
    sc_builtin_font_finish(&f->font);
    for (size_t i = 0; i < SC_COUNT(f->images); i++) sc_mipmaps_destroy(f->images[i]);
    free(f);
}

uint32_t fixture_add(render_fixture *f, uint32_t parent, sc_kind kind, double x, double y, double width,
                     double height) {
    uint32_t slot = sc_node_table_make(&f->table, kind);
    sc_node_table_place(&f->table, slot, parent, 0);
    sc_node_table_set(&f->table, slot, SC_X, x);
    sc_node_table_set(&f->table, slot, SC_Y, y);
    sc_node_table_set(&f->table, slot, SC_WIDTH, width);
    sc_node_table_set(&f->table, slot, SC_HEIGHT, height);
    return slot;
}

uint32_t fixture_add_sprite(render_fixture *f, sc_picture picture, sc_fit fit, double x, double y) {
    uint32_t slot = fixture_add(f, SC_ROOT, SC_KIND_SPRITE, x, y, picture.whole_width, picture.whole_height);
    sc_resource *frame_list = sc_resource_create(SC_RESOURCE_FRAME_LIST);
    frame_list->frame_list = (sc_frame_list){sc_copy(&picture, sizeof picture), 1, .fit = fit};
    sc_node_table_set_content(&f->table, slot, frame_list);
    sc_resource_release(frame_list);
    return slot;
}

uint32_t fixture_add_label(render_fixture *f, const char *text, double size, double x, double y) {
    sc_resource *set = sc_builtin_font_layout(&f->font, text, size, INFINITY, false);
    uint32_t slot = fixture_add(f, SC_ROOT, SC_KIND_LABEL, x, y, set->width, set->height);
    sc_node_table_set_content(&f->table, slot, set);
    sc_resource_release(set);
    return slot;
}

sc_picture fixture_add_image(render_fixture *f, int width, int height, uint32_t (*pixel)(int x, int y)) {
    sc_bitmap bitmap = {sc_alloc((size_t)width * height, sizeof(uint32_t)), width, height};
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) bitmap.pixels[y * width + x] = pixel(x, y);
    f->images[f->image_count] = sc_mipmaps_create(bitmap);
    return (sc_picture){
        .asset = {{f->image_count++}}, .width = width, .height = height, .whole_width = width, .whole_height = height};
}

static void give_resource(render_fixture *f, uint32_t slot, sc_role role, sc_resource *resource) {
    sc_node_table_set_resource(&f->table, slot, role, resource);
    sc_resource_release(resource);
}

uint32_t fixture_add_path(render_fixture *f, const sc_point *points, size_t count, double stroke) {
    uint32_t slot = fixture_add(f, SC_ROOT, SC_KIND_PATH, 0, 0, 0, 0);
    give_resource(f, slot, SC_ROLE_CONTENT, sc_resource_create(SC_RESOURCE_PATH));
    for (size_t i = 0; i < count; i++) sc_path_push(fixture_path(f, slot), points[i]);
    sc_node_table_set(&f->table, slot, SC_STROKE, stroke);
    sc_node_table_set_flag(&f->table, slot, SC_FILLED, false);
    return slot;
}

sc_path *fixture_path(render_fixture *f, uint32_t slot) { return &sc_node_table_content(&f->table, slot)->path; }

void fixture_set_style(render_fixture *f, uint32_t slot, sc_style style) {
    sc_resource *resource = sc_resource_create(SC_RESOURCE_STYLE);
    resource->style = style;
    resource->style.dash = style.dash_count ? sc_copy(style.dash, style.dash_count * sizeof *style.dash) : NULL;
    give_resource(f, slot, SC_ROLE_STYLE, resource);
}

void fixture_set_gradient(render_fixture *f, uint32_t slot, sc_gradient gradient) {
    sc_resource *resource = sc_resource_create(SC_RESOURCE_GRADIENT);
    resource->gradient = gradient;
    resource->gradient.stops = sc_copy(gradient.stops, gradient.count * sizeof *gradient.stops);
    give_resource(f, slot, SC_ROLE_GRADIENT, resource);
}

void fixture_set_color(render_fixture *f, uint32_t slot, sc_channel red, uint32_t color) {
    for (int i = 0; i < 3; i++) sc_node_table_set(&f->table, slot, red + i, color >> (24 - 8 * i) & 255);
    sc_node_table_set(&f->table, slot, red == SC_RED ? SC_ALPHA : SC_STROKE_ALPHA, color & 255);
}

void fixture_make_mask(render_fixture *f, uint32_t slot) {
    sc_node_table_set_flag(&f->table, slot, SC_MASK, true);
    sc_node_table_set_flag(&f->table, slot, SC_VISIBLE, false);
    sc_node_table_set_flag(&f->table, f->table.slots[slot].parent, SC_MASKED, true);
}

void fixture_scale(render_fixture *f, uint32_t slot, double scale) {
    sc_node_table_set(&f->table, slot, SC_SCALE_X, scale);
    sc_node_table_set(&f->table, slot, SC_SCALE_Y, scale);
}

sc_frame_report fixture_paint(render_fixture *f) {
    sc_display display = {f->raster.target.width, f->raster.target.height, 0};
    sc_pane pane = {.table = &f->table, .watched = {0, 0, display.width, display.height}};
    return sc_canvas_paint(f->canvas, display, true, &pane, 1);
}

uint32_t fixture_pixel(const render_fixture *f, int x, int y) {
    sc_bitmap b = f->raster.target;
    return b.pixels[(b.height - 1 - y) * b.width + x];
}

double fixture_ink(const render_fixture *f) {
    sc_bitmap b = f->raster.target;
    uint64_t sum = 0;
    for (int i = 0; i < b.width * b.height; i++) sum += b.pixels[i] >> 24;
    return (double)sum / 255;
}

int fixture_difference(const render_fixture *a, const render_fixture *b) {
    const uint8_t *p = (const uint8_t *)a->raster.target.pixels, *q = (const uint8_t *)b->raster.target.pixels;
    int largest = 0;
    for (int i = 0; i < 4 * a->raster.target.width * a->raster.target.height; i++)
        largest = SC_MAX(largest, abs(p[i] - q[i]));
    return largest;
}
