/* This file writes frames for scenecast.v1.json, which carry the table's own values, with no predictor or catalog. */
#include "protocol/encoder/state.h"

#include <inttypes.h>

#include "protocol/resources/class.h"
#include "shared/json.h"

/* This says what changed in one node: a bit for each sc_change, and a bit for each channel. */
typedef struct {
    uint32_t kinds;
    sc_channel_set channels;
} node_changes;

#define EVERYTHING ((node_changes){UINT32_MAX, SC_ALL_CHANNELS})

enum { LEAST_NODE_BYTES = 400, USUAL_NODE_BYTES = 512 }; /* These are the sizes of a node with every property. */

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

static void put_resource(sc_buffer *out, const char *key, const sc_resource *resource) {
    sc_json_put(out, key);
    if (resource)
        sc_class_of(resource)->write_json(resource, out);
    else
        sc_json_put(out, "null");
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

/* A new node lists every property of release 1.0, and a later property only if it does not have its initial value. */
#define PUT_FLAG(ID, name, bit)                                                                                        \
    if ((bit)&SC_HASHED_FLAGS || !made || node->flags & (bit))                                                         \
        put_flag(out, KEY(name), sc_wire_flags(node->flags) & (bit));
#define PUT_CHANNEL(ID, name, initial, ...)                                                                            \
    if (changes.channels >> SC_##ID & 1 &&                                                                             \
        ((int)SC_##ID < SC_HASHED_CHANNELS || !made || sc_node_table_get(table, slot, SC_##ID) != (initial)))          \
        put_channel(out, KEY(name), sc_node_table_get(table, slot, SC_##ID));
#define PUT_ROLE(ID, name, type)                                                                                       \
    if (changes.kinds >> (SC_CHANGE_CONTENT + SC_ROLE_##ID) & 1 &&                                                     \
        (SC_ROLE_##ID == SC_ROLE_CONTENT || !made || sc_node_table_resource(table, slot, SC_ROLE_##ID)))               \
        put_resource(out, KEY(name), sc_node_table_resource(table, slot, SC_ROLE_##ID));

static void put_node(sc_buffer *out, const sc_encoder *encoder, uint32_t slot, node_changes changes) {
    const sc_node_table *table = encoder->table;
    bool made = changes.kinds >> SC_CHANGE_MADE & 1;
    const sc_slot *node = &table->slots[slot];
    sc_json_put(out, out->data[out->size - 1] == '[' ? "{\"id\":" : ",{\"id\":");
    sc_json_put_number(out, slot);
    if (made) {
        sc_json_put(out, KEY(kind));
        put_text_or_null(out, sc_kind_names[node->kind]);
    }
    if (changes.kinds >> SC_CHANGE_PLACED & 1) put_place(out, table, slot);
    if (changes.kinds >> SC_CHANGE_NAME & 1) {
        sc_json_put(out, KEY(name));
        put_text_or_null(out, sc_node_table_name(table, slot));
    }
    SC_CHANNELS(PUT_CHANNEL)
    if (changes.kinds >> SC_CHANGE_FLAGS & 1) {
        SC_FLAGS(PUT_FLAG)
    }
    if (changes.kinds >> SC_CHANGE_FRAME & 1) put_number(out, KEY(frame), node->frame);
    if (changes.kinds >> SC_CHANGE_APPENDED & 1 && !(changes.kinds >> SC_CHANGE_CONTENT & 1)) {
        sc_json_put(out, KEY(appended));
        sc_path_write_json_points(&sc_node_table_content(table, slot)->path,
                                  sc_catalog_earlier_points(&encoder->catalog, encoder->sent[slot].content), out);
    }
    SC_ROLES(PUT_ROLE)
    sc_json_put(out, !made && changes.kinds >> SC_CHANGE_SNAPPED & 1 ? ",\"jump\":true}" : "}");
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
        put_node(out, encoder, slot, EVERYTHING);
        if (out->size > limit) return SC_JSON_TOO_LARGE;
    }
    sc_json_put(out, "]}]");
    return SC_JSON_WRITTEN;
}

/* Returns one word of the set of changed slots, and gives each one's changes. */
static uint64_t gather_changes(const sc_encoder *encoder, size_t word, node_changes changes[64]) {
    const sc_node_table *table = encoder->table;
    uint64_t any = 0, live = table->live[word];
    SC_EACH_IN_WORD(change, 0, table->change_kinds & ~(1u << SC_CHANGE_REMOVED)) {
        uint64_t slots = table->changes[change][word] & live;
        SC_EACH_IN_WORD(bit, 0, slots & ~any) changes[bit] = (node_changes){0};
        SC_EACH_IN_WORD(bit, 0, slots) changes[bit].kinds |= 1u << change;
        any |= slots;
    }
    SC_EACH_CHANNEL(channel, table->changed_channels) {
        uint64_t slots = table->channel_changes[channel][word] & live;
        SC_EACH_IN_WORD(bit, 0, slots & ~any) changes[bit] = (node_changes){0};
        SC_EACH_IN_WORD(bit, 0, slots) changes[bit].channels |= SC_CHANNEL_BIT(channel);
        any |= slots;
    }
    SC_EACH_IN_WORD(bit, 0, any & encoder->motion.jumps[word]) changes[bit].kinds |= 1u << SC_CHANGE_SNAPPED;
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
        node_changes changes[64];
        SC_EACH_IN_WORD(slot, word, gather_changes(encoder, word, changes)) {
            node_changes own = changes[slot % 64];
            put_node(out, encoder, (uint32_t)slot, own.kinds >> SC_CHANGE_MADE & 1 ? EVERYTHING : own);
            if (out->size - start > SC_MAX_JSON_FRAME_BYTES) return SC_JSON_TOO_LARGE;
            any = true;
        }
    }
    sc_json_put(out, "]}]");
    if (!any) out->size = start;
    return any ? SC_JSON_WRITTEN : SC_JSON_NOTHING;
}
