/* What a viewer can be sent: messages, with the frames among them going into a mirror. A refused frame must change
 * nothing, and an accepted one must leave a tree that can be drawn. */
#include <math.h>
#include <string.h>

#include "protocol/messages.h"
#include "protocol/mirror.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MOST_SLOTS = 2048 }; /* A few bytes can name the two millionth slot, which is allowed but slow. */

static void ignore_asset(void *context, sc_asset_id asset, bool has_renditions) {
    (void)context, (void)asset, (void)has_renditions;
}

static void check_tree(sc_node_table *table) {
    uint32_t reached = 0;
    SC_EACH_UNDER(slot, table, SC_ROOT) {
        if (++reached > table->count || !sc_node_table_live(table, slot)) abort();
        for (sc_channel channel = 0; channel < SC_CHANNEL_COUNT; channel++)
            if (!isfinite(sc_node_table_get(table, slot, channel))) abort();
        const sc_resource *content = sc_node_table_content(table, slot);
        for (uint32_t i = 0; content && content->type == SC_RESOURCE_TEXT && i < content->text.count; i++)
            if (content->text.glyphs[i].glyph->type != SC_RESOURCE_GLYPH) abort();
    }
    if (reached != table->count) abort();
}

static void take_frame(sc_mirror *mirror, sc_bytes frame) {
    sc_error err;
    uint64_t hash = sc_mirror_hash(mirror);
    uint64_t tick = sc_mirror_tick(mirror);
    sc_frame_each_asset(frame, ignore_asset, NULL);
    if (!sc_mirror_apply(mirror, frame, &err) && (sc_mirror_hash(mirror) != hash || sc_mirror_tick(mirror) != tick))
        abort();
    sc_mirror_blend(mirror, 0.5);
    sc_mirror_each_asset(mirror, ignore_asset, NULL);
    check_tree(sc_mirror_table(mirror));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sc_reader *reader = sc_reader_create();
    sc_mirror *mirror = sc_mirror_create();
    sc_message message;
    sc_error err;
    sc_mirror_limit(mirror, MOST_SLOTS);
    for (sc_bytes rest = {data, size}; rest.size;) {
        sc_bytes unread = rest;
        if (sc_read_from_server(reader, &rest, &message, &err)) {
            take_frame(mirror, unread); /* The mirror must not rely on the reader's scan. */
            break;
        }
        if (message.type == SC_MSG_KEY || message.type == SC_MSG_DELTA) take_frame(mirror, message.frame.bytes);
    }
    sc_read_json_from_server(reader, &(sc_bytes){data, size}, &message, &err);
    sc_mirror_destroy(mirror);
    sc_reader_destroy(reader);
    return 0;
}
