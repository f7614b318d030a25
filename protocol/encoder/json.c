/* Frames for scenecast.v1.json: the store's own values, with no predictor and no table of resources. */
#include "protocol/encoder/state.h"

#include <inttypes.h>

#include "shared/json.h"

#define EVERYTHING UINT32_MAX
enum { LEAST_NODE_BYTES = 400, USUAL_NODE_BYTES = 512 }; /* with every property */

#define KEY(name) ",\"" #name "\":"

static inline void put_number(sc_buffer *out, const char *key, double value) {
    sc_json_put(out, key);
    sc_json_put_number(out, value);
}

static void put_text_or_null(sc_buffer *out, const char *text) {
    if (text)
        sc_json_put_text(out, text, strlen(text));
    else
        sc_json_put(out, "null");
}

static void put_frame_list(sc_buffer *out, const sc_frame_list *frame_list) {
    static const char *const fits[] = {"stretch", "contain", "cover"};
    sc_buffer_printf(out, "{\"fit\":\"%s\",\"pictures\":[", fits[frame_list->fit]);
    for (uint32_t i = 0; i < frame_list->count; i++) {
        const sc_picture *picture = &frame_list->pictures[i];
        sc_json_put(out, i ? ",{\"asset\":" : "{\"asset\":");
        sc_json_put_asset(out, picture->asset);
        put_number(out, KEY(x), picture->x);
        put_number(out, KEY(y), picture->y);
        put_number(out, KEY(width), picture->width);
        put_number(out, KEY(height), picture->height);
        put_number(out, KEY(turns), picture->turns);
        put_number(out, KEY(left), picture->left);
        put_number(out, KEY(top), picture->top);
        put_number(out, KEY(whole_width), picture->whole_width);
        put_number(out, KEY(whole_height), picture->whole_height);
        sc_json_put(out, "}");
    }
    sc_json_put(out, "]}");
}

static void put_qr(sc_buffer *out, const sc_qr *qr) {
    sc_json_put(out, "{\"rows\":[");
    for (uint32_t row = 0, bit = 0; row < qr->side; row++) {
        sc_json_put(out, row ? ",\"" : "\"");
        for (uint32_t column = 0; column < qr->side; column++, bit++)
            sc_json_put(out, qr->bits[bit / 8] & 0x80 >> bit % 8 ? "1" : "0");
        sc_json_put(out, "\"");
    }
    sc_json_put(out, "]}");
}

static void put_content(sc_buffer *out, const sc_resource *content) {
    sc_json_put(out, KEY(content));
    if (content && content->type == SC_RESOURCE_FRAME_LIST) {
        put_frame_list(out, &content->frame_list);
    } else if (content && content->type == SC_RESOURCE_QR) {
        put_qr(out, &content->qr);
    } else if (content && content->type == SC_RESOURCE_TEXT) {
        sc_json_put(out, "{\"text\":");
        put_text_or_null(out, content->text.text ? content->text.text : "");
        put_number(out, KEY(size), content->text.size);
        sc_json_put(out, "}");
    } else {
        sc_json_put(out, "null");
    }
}

static void put_place(sc_buffer *out, const sc_node_table *table, uint32_t slot) {
    if (slot == SC_ROOT)
        sc_json_put(out, ",\"parent\":null");
    else
        put_number(out, KEY(parent), table->slots[slot].parent);
    put_number(out, KEY(z), slot == SC_ROOT ? 0 : sc_node_table_z(table, slot));
    put_number(out, KEY(arrival), (double)table->slots[slot].arrival);
}

static inline void put_flag(sc_buffer *out, const char *key, bool on) {
    sc_json_put(out, key);
    if (on)
        sc_json_put(out, "true");
    else
        sc_json_put(out, "false");
}

static inline void put_channel(sc_buffer *out, const char *key, double value) {
    sc_json_put(out, key);
    sc_json_put_rounded(out, value);
}

#define PUT_FLAG(ID, name, bit) put_flag(out, KEY(name), node->flags &(bit));
#define PUT_CHANNEL(ID, name, ...)                                                                                     \
    if (changes >> SC_##ID & 1) put_channel(out, KEY(name), sc_node_table_get(table, slot, SC_##ID));

/* `changes` has a bit for each sc_change and channel. */
static void put_node(sc_buffer *out, const sc_node_table *table, uint32_t slot, uint32_t changes) {
    const sc_slot *node = &table->slots[slot];
    sc_json_put(out, out->data[out->size - 1] == '[' ? "{\"id\":" : ",{\"id\":");
    sc_json_put_number(out, slot);
    if (changes == EVERYTHING) {
        sc_json_put(out, KEY(kind));
        put_text_or_null(out, sc_kind_names[node->kind]);
    }
    if (changes >> SC_CHANGE_PLACED & 1) put_place(out, table, slot);
    if (changes >> SC_CHANGE_NAME & 1) {
        sc_json_put(out, KEY(name));
        put_text_or_null(out, sc_node_table_name(table, slot));
    }
    SC_CHANNELS(PUT_CHANNEL)
    if (changes >> SC_CHANGE_FLAGS & 1) {
        SC_FLAGS(PUT_FLAG)
    }
    if (changes >> SC_CHANGE_FRAME & 1) put_number(out, KEY(frame), node->frame);
    if (changes >> SC_CHANGE_CONTENT & 1) put_content(out, sc_node_table_content(table, slot));
    sc_json_put(out, changes != EVERYTHING && changes >> SC_CHANGE_SNAPPED & 1 ? ",\"jump\":true}" : "}");
}

static void open_frame(const sc_encoder *encoder, const char *type, uint64_t tick, sc_buffer *out) {
    sc_buffer_printf(out, "[\"%s\",%" PRIu32 ",%" PRIu64 ",{", type, encoder->stream, tick);
}

sc_json_outcome sc_encoder_json_key(sc_encoder *encoder, uint64_t tick, sc_buffer *out) {
    const sc_node_table *table = encoder->table;
    if (table->count > SC_MAX_JSON_FRAME_BYTES / LEAST_NODE_BYTES) return SC_JSON_TOO_LARGE;
    size_t limit = out->size + SC_MAX_JSON_FRAME_BYTES;
    sc_encoder_make_ready(encoder, tick);
    sc_buffer_reserve(out, (size_t)table->count * USUAL_NODE_BYTES);
    open_frame(encoder, "key", tick, out);
    sc_json_put(out, "\"nodes\":[");
    SC_EACH_BIT(slot, table->live, table->end) {
        put_node(out, table, slot, EVERYTHING);
        if (out->size > limit) return SC_JSON_TOO_LARGE;
    }
    sc_json_put(out, "]}]");
    return SC_JSON_WRITTEN;
}

/* One word of the slots that have any change, with each one's changes. */
static uint64_t gather_changes(const sc_encoder *encoder, size_t word, uint32_t changes[64]) {
    const sc_node_table *table = encoder->table;
    uint64_t any = 0;
    for (uint32_t rest = table->changed & ~(1u << SC_CHANGE_REMOVED); rest; rest &= rest - 1) {
        int change = __builtin_ctz(rest);
        uint64_t slots = table->changes[change][word] & table->live[word];
        SC_EACH_IN_WORD(bit, 0, slots) changes[bit] = (any >> bit & 1 ? changes[bit] : 0) | 1u << change;
        any |= slots;
    }
    SC_EACH_IN_WORD(bit, 0, any & encoder->motion.jumps[word]) changes[bit] |= 1u << SC_CHANGE_SNAPPED;
    return any;
}

sc_json_outcome sc_encoder_json_delta(sc_encoder *encoder, uint64_t tick, sc_buffer *out) {
    const sc_node_table *table = encoder->table;
    if (!encoder->started || tick <= encoder->start_tick || !table->changed) return SC_JSON_NOTHING;
    size_t start = out->size;
    bool any = encoder->any_removed;
    open_frame(encoder, "delta", tick, out);
    sc_json_put(out, "\"removed\":[");
    SC_EACH_BIT(slot, encoder->removed, (any ? table->end : 0)) {
        if (out->data[out->size - 1] != '[') sc_json_put(out, ",");
        sc_json_put_number(out, slot);
    }
    sc_json_put(out, "],\"nodes\":[");
    for (size_t word = 0; word < sc_bits_words(table->end); word++) {
        uint32_t changes[64];
        SC_EACH_IN_WORD(slot, word, gather_changes(encoder, word, changes)) {
            uint32_t own = changes[slot % 64];
            put_node(out, table, (uint32_t)slot, own >> SC_CHANGE_MADE & 1 ? EVERYTHING : own);
            if (out->size - start > SC_MAX_JSON_FRAME_BYTES) return SC_JSON_TOO_LARGE;
            any = true;
        }
    }
    sc_json_put(out, "]}]");
    if (!any) out->size = start;
    return any ? SC_JSON_WRITTEN : SC_JSON_NOTHING;
}
