#include "client/view/placard.h"

#include "shared/file.h"
#include "shared/limits.h"

static void add_sprite(sc_node_table *table, sc_asset_id asset, uint32_t width, uint32_t height) {
    sc_picture picture = {
        .asset = asset, .width = width, .height = height, .whole_width = width, .whole_height = height};
    sc_resource *frame_list = sc_resource_create(SC_RESOURCE_FRAME_LIST);
    frame_list->frame_list = (sc_frame_list){sc_copy(&picture, sizeof picture), 1, SC_FIT_STRETCH};
    uint32_t slot = sc_node_table_make(table, SC_KIND_SPRITE);
    sc_node_table_set_content(table, slot, frame_list);
    sc_resource_release(frame_list);
    sc_node_table_set(table, slot, SC_ANCHOR_X, 0);
    sc_node_table_set(table, slot, SC_ANCHOR_Y, 0);
    sc_node_table_set(table, slot, SC_WIDTH, width);
    sc_node_table_set(table, slot, SC_HEIGHT, height);
    sc_node_table_place(table, slot, SC_ROOT, 0);
}

bool sc_placard_load(sc_placard *placard, const char *path, sc_error *err) {
    sc_buffer *file = sc_file_read(path, SC_MAX_ASSET_BYTES, err);
    if (!file) return false;
    placard->asset = sc_asset_id_of(file->data, file->size);
    placard->image = sc_mipmaps_decode(sc_buffer_bytes(file), err);
    sc_buffer_release(file);
    if (!placard->image) return sc_fail_within(err, "%s", path);
    sc_node_table_init(&placard->table);
    add_sprite(&placard->table, placard->asset, placard->image->levels[0].width, placard->image->levels[0].height);
    return true;
}

void sc_placard_finish(sc_placard *placard) {
    if (placard->image) sc_node_table_finish(&placard->table);
    sc_mipmaps_destroy(placard->image);
}

sc_pane sc_placard_pane(sc_placard *placard) {
    sc_bitmap full = placard->image->levels[0];
    return (sc_pane){.table = &placard->table, .watched = {0, 0, full.width, full.height}};
}
