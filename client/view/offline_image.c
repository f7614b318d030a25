#include "client/view/offline_image.h"

#include "shared/file.h"
#include "shared/limits.h"

void sc_offline_image_build(sc_offline_image *offline, sc_kind kind, uint32_t width, uint32_t height) {
    sc_node_table *table = &offline->table;
    sc_node_table_init(table);
    offline->width = width;
    offline->height = height;
    sc_picture picture = {
        .asset = offline->asset, .width = width, .height = height, .whole_width = width, .whole_height = height};
    sc_resource *frame_list = sc_resource_create(SC_RESOURCE_FRAME_LIST);
    frame_list->frame_list = (sc_frame_list){sc_copy(&picture, sizeof picture), 1, .fit = SC_FIT_STRETCH};
    uint32_t slot = sc_node_table_make(table, kind);
    sc_node_table_set_content(table, slot, frame_list);
    sc_resource_release(frame_list);
    sc_node_table_set(table, slot, SC_ANCHOR_X, 0);
    sc_node_table_set(table, slot, SC_ANCHOR_Y, 0);
    sc_node_table_set(table, slot, SC_WIDTH, width);
    sc_node_table_set(table, slot, SC_HEIGHT, height);
    sc_node_table_place(table, slot, SC_ROOT, 0);
}

bool sc_offline_image_load(sc_offline_image *offline, const char *path, sc_error *err) {
    sc_buffer *file = sc_file_read(path, SC_MAX_ASSET_BYTES, err);
    if (!file) return false;
    offline->asset = sc_asset_id_of(file->data, file->size);
    offline->image = sc_mipmaps_decode(sc_buffer_bytes(file), 0, err);
    sc_buffer_release(file);
    if (!offline->image) return sc_fail_within(err, "%s", path);
    sc_offline_image_build(offline, SC_KIND_SPRITE, offline->image->levels[0].width, offline->image->levels[0].height);
    return true;
}

void sc_offline_image_finish(sc_offline_image *offline) {
    if (offline->image) sc_node_table_finish(&offline->table);
    sc_mipmaps_destroy(offline->image);
}

sc_pane sc_offline_image_pane(sc_offline_image *offline) {
    return (sc_pane){.table = &offline->table, .watched = {0, 0, offline->width, offline->height}};
}
