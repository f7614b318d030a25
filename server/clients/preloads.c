#include "server/clients/state.h"
#include "server/content/content.h"

static size_t preload_count(const sc_clients *audience) {
    size_t count = 0;
    if (audience->screen_table->content) sc_content_preloads(audience->screen_table->content, &count);
    return count;
}

void sc_preloads_notice(sc_clients *audience) {
    size_t count = preload_count(audience);
    if (count == audience->preload_count) return;
    audience->preload_count = count;
    for (int form = 0; form < SC_FORM_COUNT; form++)
        if (audience->preloads[form]) sc_buffer_reuse(&audience->preloads[form]);
    sc_delivery_owe_all(audience, SC_OWED_PRELOAD);
}

void sc_preloads_tell(sc_clients *audience, sc_line *line) {
    sc_buffer **list = &audience->preloads[line->form];
    if (!*list || !(*list)->size) {
        sc_message message = {.type = SC_MSG_PRELOAD};
        if (audience->preload_count)
            message.preload.assets = sc_content_preloads(audience->screen_table->content, &message.preload.count);
        sc_form_write(sc_buffer_reuse(list), line->form, &message);
    }
    sc_line_send(audience, line, *list);
    line->assets_tick = audience->tick;
    line->owed |= SC_OWED_HEARTBEAT; /* gives it a tick to be ready at */
}

bool sc_preloads_held(const sc_clients *audience, const sc_line *line) {
    if (line->owed & (SC_OWED_KEY | SC_OWED_PRELOAD) || preload_count(audience) != audience->preload_count)
        return false;
    sc_node_id stage = sc_screen_table_view(audience->screen_table, line->client).stage;
    if (!sc_node_id_equal(stage, line->view.stage)) return false;
    bool needs_assets = audience->preload_count > 0;
    uint64_t needed_tick = line->assets_tick, tick;
    for (int layer = 0; layer < SC_LAYER_COUNT; layer++) {
        const sc_stream *stream = line->feeds[layer].stream;
        if (!stream || !sc_encoder_image_tick(stream->encoder, &tick)) continue;
        needs_assets = true;
        needed_tick = SC_MAX(needed_tick, tick);
    }
    if (!needs_assets || (line->form == SC_FORM_JSON && !line->status.has_ready_tick)) return true;
    return line->status.has_ready_tick && line->status.ready_tick >= needed_tick;
}
