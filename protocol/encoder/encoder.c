/* This file writes frames, and their sections about the tree. */
#include "protocol/encoder/state.h"

#include "protocol/wire.h"

enum { SLICE_SLOTS = 8192 }; /* A slice is a few milliseconds' work, if all of its nodes move. */

sc_encoder *sc_encoder_create(sc_node_table *table, uint32_t stream) {
    sc_encoder *encoder = SC_NEW(sc_encoder);
    encoder->motion.table = encoder->table = table;
    encoder->stream = stream;
    return encoder;
}

void sc_encoder_destroy(sc_encoder *encoder) {
    if (!encoder) return;
    sc_motion_finish(&encoder->motion);
    sc_catalog_finish(&encoder->catalog);
    sc_role_ids_finish(&encoder->role_ids);
    free(encoder->sent);
    free(encoder->known);
    free(encoder->removed);
    free(encoder);
}

static void reserve(sc_encoder *encoder) {
    size_t old = encoder->capacity, capacity = encoder->table->capacity;
    if (capacity <= old) return;
    encoder->sent = sc_extend(encoder->sent, old, capacity, sizeof *encoder->sent);
    encoder->known = sc_extend(encoder->known, sc_bits_words(old), sc_bits_words(capacity), sizeof(uint64_t));
    encoder->removed = sc_extend(encoder->removed, sc_bits_words(old), sc_bits_words(capacity), sizeof(uint64_t));
    encoder->capacity = capacity;
}

static void replace_node_hash(sc_encoder *encoder, sc_sent_node *sent, sc_hash_sums hash) {
    encoder->tree_hash.first += hash.first - sent->hash.first;
    encoder->tree_hash.second += hash.second - sent->hash.second;
    sent->hash = hash;
}

/* Gives the node's resources in the roles after the content their ids, or takes the ids away if it was `removed`. */
static void record_roles(sc_encoder *encoder, uint32_t slot, bool removed, uint64_t tick) {
    for (sc_role role = SC_ROLE_CONTENT + 1; role < SC_ROLE_COUNT; role++) {
        sc_resource **column = encoder->table->resources[role];
        if (!column) continue;
        uint32_t old = sc_role_id(&encoder->role_ids, slot, role);
        uint32_t id = removed ? 0 : sc_catalog_use(&encoder->catalog, column[slot], tick);
        sc_catalog_unuse(&encoder->catalog, old);
        encoder->tree_hash.second += sc_role_set_id(&encoder->role_ids, slot, role, id);
    }
}

static void record_sent(sc_encoder *encoder, uint32_t slot, bool content_changed, uint64_t tick) {
    const sc_node_table *table = encoder->table;
    sc_sent_node *sent = &encoder->sent[slot];
    if (content_changed) {
        uint32_t old = sent->content;
        sent->content = sc_catalog_use(&encoder->catalog, sc_node_table_content(table, slot), tick);
        sc_catalog_unuse(&encoder->catalog, old);
    }
    const sc_kind_info *kind = &sc_kinds[table->slots[slot].kind];
    record_roles(encoder, slot, false, tick);
    replace_node_hash(
        encoder, sent,
        (sc_hash_sums){sc_hash_node(table, slot, kind->stand_in, sent->content), sc_hash_node_second(table, slot)});
    encoder->features |= kind->features | (table->slots[slot].flags & (SC_FLATTEN | SC_MASKED) ? SC_FEATURE_MASKS : 0);
    encoder->any_stand_in |= kind->stand_in != table->slots[slot].kind;
    sent->parent = table->slots[slot].parent;
    sc_bits_add(encoder->known, slot);
}

static void start(sc_encoder *encoder, uint64_t tick) {
    const sc_node_table *table = encoder->table;
    if (encoder->started) return;
    encoder->started = true;
    encoder->start_tick = encoder->frame_tick = tick;
    reserve(encoder);
    SC_EACH_BIT(slot, table->live, table->end) record_sent(encoder, slot, sc_node_table_content(table, slot), tick);
    encoder->catalog.unsent = NULL;
    sc_motion_begin(&encoder->motion);
}

void sc_encoder_make_ready(sc_encoder *encoder, uint64_t tick) {
    start(encoder, tick);
    sc_motion_adopt(&encoder->motion, encoder->table->end);
}

bool sc_encoder_ready(const sc_encoder *encoder) {
    return encoder->started ? encoder->motion.adopted == SC_ALL_SLOTS : encoder->table->end <= SLICE_SLOTS;
}

/* ---- Reading the table's changes. */

static uint64_t word_of(const uint64_t *set, size_t i) { return set ? set[i] : 0; }

/* A stream that starts between ticks knows nodes that the table still lists as made. Those are sent again as new. */
static void take_removals(sc_encoder *encoder) {
    const uint64_t *removed = sc_node_table_changes(encoder->table, SC_CHANGE_REMOVED);
    const uint64_t *made = sc_node_table_changes(encoder->table, SC_CHANGE_MADE), *live = encoder->table->live;
    bool first = encoder->frame_tick == encoder->start_tick;
    encoder->any_removed = false;
    if (!removed && !made && !first) return;
    for (size_t i = 0, words = sc_bits_words(encoder->table->end); i < words; i++) {
        encoder->removed[i] = encoder->known[i] & (word_of(made, i) | ~live[i]);
        encoder->known[i] &= ~encoder->removed[i];
        SC_EACH_IN_WORD(slot, i, encoder->removed[i]) {
            replace_node_hash(encoder, &encoder->sent[slot], (sc_hash_sums){0, 0});
            record_roles(encoder, (uint32_t)slot, true, 0);
            sc_catalog_unuse(&encoder->catalog, encoder->sent[slot].content);
            encoder->sent[slot] = (sc_sent_node){0};
            encoder->any_removed = true;
        }
    }
    if (encoder->any_removed) sc_motion_remove(&encoder->motion, encoder->removed);
}

static void take_changes(sc_encoder *encoder, uint64_t tick) {
    const uint32_t ignored = 1u << SC_CHANGE_REMOVED | 1u << SC_CHANGE_NAME | 1u << SC_CHANGE_RESIZED;
    const sc_node_table *table = encoder->table;
    const uint64_t *sets[SC_CHANGE_COUNT];
    size_t count = 0;
    SC_EACH_IN_WORD(change, 0, table->change_kinds & ~ignored) sets[count++] = table->changes[change];
    for (size_t i = 0, words = count ? sc_bits_words(table->end) : 0; i < words; i++) {
        uint64_t changed = 0;
        for (size_t set = 0; set < count; set++) changed |= sets[set][i];
        SC_EACH_IN_WORD(member, i, changed & table->live[i]) {
            uint32_t slot = (uint32_t)member;
            bool made = sc_node_table_changed(table, slot, SC_CHANGE_MADE);
            bool content_changed = sc_node_table_changed(table, slot, SC_CHANGE_CONTENT);
            bool appended = sc_node_table_changed(table, slot, SC_CHANGE_APPENDED);
            if (made)
                sc_motion_made(&encoder->motion, slot);
            else if (sc_node_table_changed(table, slot, SC_CHANGE_SNAPPED) ||
                     table->slots[slot].parent != encoder->sent[slot].parent)
                sc_motion_jump(&encoder->motion, slot);
            else if (content_changed || appended)
                sc_precision_invalidate(&encoder->motion.precision, slot);
            record_sent(encoder, slot, made || content_changed, tick);
            /* A node that has come back from another stage counts as made, and its path may have grown there. */
            if (appended || (made && table->slots[slot].kind == SC_KIND_PATH))
                sc_catalog_note_growth(&encoder->catalog, encoder->sent[slot].content);
        }
    }
}

/* ---- Sections. A key frame is the delta in which every node is made. */

/* Returns whether a node that has just been made needs an entry in the section. */
static inline bool differs_from_initial(const sc_encoder *encoder, sc_section code, uint32_t slot) {
    switch (code) {
    case SC_SECTION_FLAGS: return encoder->table->slots[slot].flags != SC_INITIAL_FLAGS;
    case SC_SECTION_FRAMES: return encoder->table->slots[slot].frame;
    case SC_SECTION_NAMES: return sc_node_table_name(encoder->table, slot);
    case SC_SECTION_CONTENTS: return encoder->sent[slot].content;
    case SC_SECTION_KINDS:
        return sc_kinds[encoder->table->slots[slot].kind].stand_in != encoder->table->slots[slot].kind;
    default:
        return code > SC_SECTION_KINDS ? sc_role_id(&encoder->role_ids, slot, sc_section_role(code)) : slot != SC_ROOT;
    }
}

static inline void put_entry(const sc_encoder *encoder, sc_section_writer *section, sc_section code, uint32_t slot,
                             uint64_t *arrival) {
    const sc_slot *node = &encoder->table->slots[slot];
    sc_buffer *out = section->out;
    sc_section_entry(section, slot, code == SC_SECTION_PLACED ? 3 : code != SC_SECTION_REMOVED);
    switch (code) {
    case SC_SECTION_REMOVED: break;
    case SC_SECTION_MADE: sc_put_integer(out, sc_kinds[node->kind].stand_in); break;
    case SC_SECTION_KINDS: sc_put_integer(out, node->kind); break;
    case SC_SECTION_PLACED:
        sc_put_integer(out, node->parent);
        if (encoder->table->z)
            sc_put_number(out, encoder->table->z[slot]);
        else
            sc_put_integer(out, 0);
        sc_put_integer(out, (int64_t)(node->arrival - *arrival));
        *arrival = node->arrival;
        break;
    case SC_SECTION_FLAGS: sc_put_integer(out, sc_wire_flags(node->flags)); break;
    case SC_SECTION_FRAMES: sc_put_integer(out, node->frame); break;
    case SC_SECTION_NAMES: {
        const char *name = sc_node_table_name(encoder->table, slot);
        sc_put_text(out, name ? name : "");
        break;
    }
    case SC_SECTION_CONTENTS: sc_put_integer(out, encoder->sent[slot].content); break;
    default: sc_put_integer(out, sc_role_id(&encoder->role_ids, slot, sc_section_role(code))); break;
    }
}

/* Either set may be NULL. The function is inlined so that each code gets a loop of its own. */
__attribute__((always_inline)) static inline size_t write_section(const sc_encoder *encoder, sc_section code,
                                                                  const uint64_t *made, const uint64_t *changed,
                                                                  sc_buffer *out) {
    const sc_node_table *table = encoder->table;
    if ((code == SC_SECTION_NAMES && !table->names) ||
        (code == SC_SECTION_CONTENTS && !table->resources[SC_ROLE_CONTENT]))
        return 0;
    if (!made && !changed) return 0;
    sc_section_writer section = sc_section_open(out, code);
    uint64_t arrival = 0;
    for (size_t i = 0, words = sc_bits_words(SC_MIN(table->end, encoder->capacity)); i < words; i++) {
        uint64_t fresh = word_of(made, i);
        SC_EACH_IN_WORD(slot, i, fresh | word_of(changed, i))
            if (!(fresh >> slot % 64 & 1) || differs_from_initial(encoder, code, (uint32_t)slot))
                put_entry(encoder, &section, code, (uint32_t)slot, &arrival);
    }
    return sc_section_close(&section);
}

static size_t write_nodes(const sc_encoder *encoder, bool key, sc_buffer *out) {
    static const sc_change changes[] = {SC_CHANGE_MADE,  SC_CHANGE_PLACED, SC_CHANGE_FLAGS,
                                        SC_CHANGE_FRAME, SC_CHANGE_NAME,   SC_CHANGE_CONTENT};
    const uint64_t *made = key ? encoder->table->live : sc_node_table_changes(encoder->table, SC_CHANGE_MADE);
    size_t sections = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < SC_COUNT(changes); i++) {
        const uint64_t *changed = key ? NULL : sc_node_table_changes(encoder->table, changes[i]);
        sections += write_section(encoder, SC_SECTION_MADE + i, made, changed, out);
    }
    return sections;
}

/* Writes the sections about nodes that viewers of release 1.0 skip. */
static size_t write_later_sections(const sc_encoder *encoder, bool key, sc_buffer *out) {
    const sc_node_table *table = encoder->table;
    const uint64_t *made = key ? table->live : sc_node_table_changes(table, SC_CHANGE_MADE);
    size_t sections = encoder->any_stand_in ? write_section(encoder, SC_SECTION_KINDS, made, NULL, out) : 0;
    for (sc_role role = SC_ROLE_CONTENT + 1; role < SC_ROLE_COUNT; role++) {
        if (!table->resources[role]) continue;
        const uint64_t *changed = key ? NULL : sc_node_table_changes(table, SC_CHANGE_CONTENT + role);
        sections += write_section(encoder, sc_role_section(role), made, changed, out);
    }
    return sections;
}

static size_t open_frame(const sc_encoder *encoder, sc_message_type type, uint64_t tick, sc_buffer *out) {
    size_t opened = sc_put_open(out);
    sc_put_integer(out, type);
    sc_put_integer(out, encoder->stream);
    sc_put_integer(out, (int64_t)tick);
    return opened;
}

static bool write_delta(sc_encoder *encoder, uint64_t tick, sc_buffer *out) {
    bool moving = encoder->motion.awake_count;
    reserve(encoder);
    sc_motion_begin(&encoder->motion);
    take_removals(encoder);
    take_changes(encoder, tick);

    size_t opened = open_frame(encoder, SC_MSG_DELTA, tick, out);
    sc_put_integer(out, (int64_t)(tick - encoder->frame_tick));
    size_t sections = sc_catalog_write_new(&encoder->catalog, out);
    if (encoder->any_removed) sections += write_section(encoder, SC_SECTION_REMOVED, NULL, encoder->removed, out);
    sections += write_nodes(encoder, false, out);
    sections += sc_catalog_write_forgotten(&encoder->catalog, out);
    sections += write_later_sections(encoder, false, out);
    sections += sc_motion_write_delta(&encoder->motion, out);
    if (!sections && !moving) {
        out->size = opened;
        return false;
    }
    sc_put_close_array(out, opened, 4 + sections);
    encoder->frame_tick = tick;
    return true;
}

bool sc_encoder_delta(sc_encoder *encoder, uint64_t tick, sc_buffer *out) {
    start(encoder, tick);
    bool written = tick > encoder->frame_tick && write_delta(encoder, tick, out);
    sc_motion_adopt(&encoder->motion, SLICE_SLOTS);
    return written;
}

void sc_encoder_fetch(const sc_encoder *encoder, unsigned depth) {
    if (depth)
        sc_motion_fetch(&encoder->motion, depth - 1);
    else
        sc_fetch(encoder, offsetof(sc_encoder, motion.channels[SC_HEIGHT + 1]));
}

bool sc_encoder_still(const sc_encoder *encoder) { return !encoder->motion.awake_count && sc_encoder_ready(encoder); }

void sc_encoder_key(sc_encoder *encoder, uint64_t tick, sc_buffer *out) {
    /* Reserving room spares a large frame from being copied as it grows. */
    enum { USUAL_NODE_BYTES = 24, USUAL_MOVER_BYTES = 20 };
    sc_encoder_make_ready(encoder, tick);
    sc_buffer_reserve(out, (size_t)encoder->table->count * USUAL_NODE_BYTES +
                               (size_t)encoder->motion.awake_count * USUAL_MOVER_BYTES);
    size_t opened = open_frame(encoder, SC_MSG_KEY, tick, out);
    size_t sections = sc_catalog_write_all(&encoder->catalog, out);
    sections += write_nodes(encoder, true, out);
    sections += write_later_sections(encoder, true, out);
    sections += sc_motion_write_key(&encoder->motion, out);
    sc_put_close_array(out, opened, 3 + sections);
}

uint64_t sc_encoder_hash(sc_encoder *encoder, uint64_t tick) {
    sc_encoder_make_ready(encoder, tick);
    sc_hash_sums hash = sc_motion_hash(&encoder->motion);
    hash.first += encoder->tree_hash.first;
    hash.second += encoder->tree_hash.second + encoder->catalog.points_hash;
    return sc_hash_pack(hash);
}

/* Returns whether a node of that kind has a value above 0 in a channel that starts at 0. */
static bool kind_uses(const sc_node_table *table, sc_kind kind, sc_channel channel) {
    for (uint32_t slot = 0; table->values[channel] && slot < table->end; slot++)
        if (table->values[channel][slot] > 0 && table->slots[slot].kind == kind) return true;
    return false;
}

sc_feature_set sc_encoder_features(const sc_encoder *encoder, sc_feature_set among) {
    static const sc_feature_set of_channel[SC_CHANNEL_COUNT] = {[SC_ALPHA] = SC_FEATURE_ALPHA,
                                                                [SC_STROKE_ALPHA] = SC_FEATURE_ALPHA,
                                                                [SC_SWEEP] = SC_FEATURE_ARCS,
                                                                [SC_SLICE_LEFT... SC_SLICE_BOTTOM] = SC_FEATURE_SLICES};
    const sc_node_table *table = encoder->table;
    sc_feature_set used = encoder->features | encoder->catalog.features;
    SC_EACH_CHANNEL(channel, table->columns) used |= of_channel[channel];
    if (among & SC_FEATURE_ROUNDED_SPRITES && kind_uses(table, SC_KIND_SPRITE, SC_CORNER_RADIUS))
        used |= SC_FEATURE_ROUNDED_SPRITES;
    if (among & SC_FEATURE_OUTLINES && kind_uses(table, SC_KIND_LABEL, SC_STROKE)) used |= SC_FEATURE_OUTLINES;
    return used & among;
}

bool sc_encoder_image_tick(const sc_encoder *encoder, uint64_t *tick) {
    *tick = encoder->catalog.image_tick;
    return encoder->catalog.images;
}
