#include "protocol/mirror/state.h"

#include <inttypes.h>

#include "shared/limits.h"

enum { MAX_SECTIONS = SC_SECTION_NODES_END - SC_SECTION_REMOVED + SC_CHANNEL_COUNT * SC_OP_COUNT };

/* These are the sections that the second reading applies, each from just after its code. */
typedef struct {
    struct {
        const uint8_t *at;
        uint32_t left, code;
    } items[MAX_SECTIONS];
    size_t count;
} section_list;

static void init(sc_mirror *mirror, uint32_t slot_limit, uint32_t id_limit) {
    *mirror = (sc_mirror){.slot_limit = slot_limit, .id_limit = id_limit};
    sc_node_table_init(&mirror->table);
    mirror->table.slots[SC_ROOT].owner = SC_KIND_STAGE << SC_OWNER_KIND;
}

static void finish(sc_mirror *mirror) {
    sc_mirror_resources_finish(mirror);
    sc_mirror_channels_finish(mirror);
    sc_role_ids_finish(&mirror->role_ids);
    sc_node_table_finish(&mirror->table);
}

sc_mirror *sc_mirror_create(void) {
    sc_mirror *mirror = SC_NEW(sc_mirror);
    init(mirror, SC_MAX_NODES, SC_MAX_RESOURCES);
    return mirror;
}

void sc_mirror_destroy(sc_mirror *mirror) {
    if (mirror) finish(mirror);
    free(mirror);
}

void sc_mirror_limit(sc_mirror *mirror, uint32_t count) {
    mirror->slot_limit = SC_MIN(count, (uint32_t)SC_MAX_NODES);
    mirror->id_limit = SC_MIN(count, (uint32_t)SC_MAX_RESOURCES);
}

uint32_t sc_mirror_stream(const sc_mirror *mirror) { return mirror->stream; }
uint64_t sc_mirror_tick(const sc_mirror *mirror) { return mirror->tick; }
uint64_t sc_mirror_abrupt_tick(const sc_mirror *mirror) { return mirror->abrupt_tick; }
sc_node_table *sc_mirror_table(sc_mirror *mirror) { return &mirror->table; }

/* Unlike the encoder's hash, this one is computed from scratch, so that it proves what the mirror really holds. */
uint64_t sc_mirror_hash(const sc_mirror *mirror) {
    const sc_node_table *table = &mirror->table;
    sc_hash_sums hash = sc_mirror_channels_hash(mirror);
    hash.second += sc_mirror_resources_hash(mirror);
    SC_EACH_BIT(slot, table->live, table->end) {
        uint32_t owner = table->slots[slot].owner;
        hash.first += sc_hash_node(table, slot, owner >> SC_OWNER_KIND, owner & SC_OWNER_CONTENT_MASK);
        hash.second += sc_hash_node_second(table, slot);
    }
    for (sc_role role = 0; role < SC_ROLE_COUNT; role++)
        for (uint32_t slot = 0; slot < mirror->role_ids.columns[role].count; slot++)
            hash.second += sc_hash_unless_zero(slot, SC_KEY_KIND + role, sc_role_id(&mirror->role_ids, slot, role));
    return sc_hash_pack(hash);
}

/* ---- Reading a frame. */

static bool is_resource(unsigned code) {
    return (code > SC_RESOURCE_NONE && code < SC_RESOURCE_TYPE_END) || code == SC_SECTION_APPENDED;
}
static sc_channel channel_of(unsigned code) { return (code - SC_SECTION_MOTION) / SC_MOTION_STRIDE; }
static sc_operation operation_of(unsigned code) { return code % SC_MOTION_STRIDE; }

static bool is_known(double number) {
    if (number < 0 || number >= sc_motion_code(SC_CHANNEL_COUNT, 0) || number != (unsigned)number) return false;
    unsigned code = (unsigned)number;
    if (code >= SC_SECTION_MOTION) return operation_of(code) < SC_OP_COUNT;
    return is_resource(code) || (code >= SC_SECTION_REMOVED && code < SC_SECTION_NODES_END);
}

/* Opens the next section that this version knows, and returns its code; 0 at the end of the frame. */
static unsigned next_section(sc_list *frame, sc_list *section) {
    while (sc_list_more(frame)) {
        if (!sc_wire_at_array(frame->cursor)) {
            sc_list_skip(frame);
            continue;
        }
        *section = sc_list_inner(frame);
        double code = section->left && sc_wire_at_number(frame->cursor) ? sc_list_number(section) : 0;
        if (is_known(code)) return (unsigned)code;
        sc_list_finish(section);
    }
    return 0;
}

static bool check_sections(sc_frame_check *check, sc_list *frame, bool key, sc_undo *undo, section_list *sections) {
    unsigned last = 0;
    sc_list list;
    for (unsigned code; (code = next_section(frame, &list));) {
        if (code <= last) return sc_fail(check->err, "section %u is out of order", code);
        if (code == SC_SECTION_APPENDED) {
            sc_mirror_resources_append(check, &list, undo);
        } else if (is_resource(code)) {
            sc_mirror_resources_define(check, code, &list, undo);
        } else {
            sections->items[sections->count].at = list.cursor->at;
            sections->items[sections->count].left = list.left;
            sections->items[sections->count++].code = last = code;
            if (code < SC_SECTION_MOTION)
                sc_mirror_tree_check(check, code, &list);
            else if (key == (operation_of(code) == SC_OP_STATE) || operation_of(code) == SC_OP_JUMP)
                sc_mirror_channels_check(check, operation_of(code), &list);
            else
                return sc_fail(check->err, "section %u does not belong in this type of frame", code);
        }
        if (sc_list_finish(&list)) continue;
        if (!check->explained) sc_error_set(check->err, "a value is missing, of the wrong type or out of range");
        return sc_fail_within(check->err, "section %u", code);
    }
    if (frame->cursor->failed) return sc_fail(check->err, "it is not MessagePack, or is cut short");
    if (frame->cursor->at != frame->cursor->end) return sc_fail(check->err, "bytes follow it");
    return sc_mirror_tree_check_whole(check);
}

static bool is_abrupt(unsigned code) {
    if (code >= SC_SECTION_MOTION) return operation_of(code) == SC_OP_JUMP;
    return code == SC_SECTION_PLACED || code == SC_SECTION_FLAGS;
}

static void apply_sections(sc_mirror *mirror, const section_list *sections, uint64_t tick, const uint8_t *end) {
    for (size_t i = 0; i < sections->count; i++) {
        unsigned code = sections->items[i].code;
        if (is_abrupt(code)) mirror->abrupt_tick = tick;
        sc_cursor cursor = {sections->items[i].at, end, false};
        sc_list list = {&cursor, sections->items[i].left};
        if (code < SC_SECTION_MOTION)
            sc_mirror_tree_apply(mirror, code, &list);
        else
            sc_mirror_channels_apply(mirror, channel_of(code), operation_of(code), &list);
    }
}

static bool take_sections(sc_mirror *mirror, sc_list *frame, uint64_t tick, bool key, sc_error *err) {
    sc_frame_check check = {.mirror = mirror, .err = err};
    sc_undo undo = {0};
    section_list sections;
    sections.count = 0;
    bool good = check_sections(&check, frame, key, &undo, &sections);
    sc_mirror_resources_end_frame(mirror, &undo, good);
    if (good) sc_mirror_tree_unplace_touched(&check);
    sc_frame_check_finish(&check);
    if (!good) return false;
    sc_mirror_channels_advance(mirror);
    apply_sections(mirror, &sections, tick, frame->cursor->end);
    return true;
}

static bool take_key(sc_mirror *mirror, const sc_msg_frame *head, sc_list *frame, sc_error *err) {
    sc_mirror fresh;
    init(&fresh, mirror->slot_limit, mirror->id_limit);
    SC_EACH_CHANNEL(channel, fresh.table.columns)
        sc_node_table_set(&fresh.table, SC_ROOT, channel, sc_channels[channel].initial);
    fresh.abrupt_tick = head->tick;
    bool good = take_sections(&fresh, frame, head->tick, true, err);
    finish(good ? mirror : &fresh);
    if (good) *mirror = fresh;
    return good;
}

static bool take_delta(sc_mirror *mirror, const sc_msg_frame *head, sc_list *frame, sc_error *err) {
    uint64_t since = (uint64_t)sc_list_between(frame, 1, (int64_t)head->tick);
    if (frame->cursor->failed) return sc_fail(err, "it does not say which tick it follows");
    if (head->stream != mirror->stream) return sc_fail(err, "no key frame of its stream came before it");
    if (mirror->tick < head->tick - since || mirror->tick >= head->tick)
        return sc_fail(err, "it follows tick %" PRIu64 ", but the mirror is at %" PRIu64, head->tick - since,
                       mirror->tick);
    sc_mirror_channels_fetch(mirror);
    return take_sections(mirror, frame, head->tick, false, err);
}

/* Opens a frame, and skips its type, stream and tick. */
static sc_list open_frame(sc_cursor *cursor) {
    sc_list frame = sc_list_open(cursor);
    for (int field = 0; field < 3; field++) sc_list_integer(&frame);
    return frame;
}

bool sc_mirror_apply(sc_mirror *mirror, sc_bytes bytes, sc_error *err) {
    sc_msg_frame head;
    sc_message_type type = sc_frame_peek(bytes, &head);
    if (!type) return sc_fail(err, "a frame must start with its type, stream and tick");
    if (bytes.size > SC_MAX_SERVER_MESSAGE_BYTES)
        return sc_fail(err, "a frame is larger than %d bytes", SC_MAX_SERVER_MESSAGE_BYTES);
    sc_cursor cursor = sc_cursor_over(bytes);
    sc_list frame = open_frame(&cursor);
    if (!(type == SC_MSG_KEY ? take_key(mirror, &head, &frame, err) : take_delta(mirror, &head, &frame, err)))
        return sc_fail_within(err, "the %s of stream %" PRIu32 " at tick %" PRIu64,
                              type == SC_MSG_KEY ? "key frame" : "delta", head.stream, head.tick);
    mirror->stream = head.stream;
    mirror->tick = head.tick;
    return true;
}

void sc_frame_each_asset(sc_bytes bytes, sc_asset_visitor *visit, void *context) {
    sc_cursor cursor = sc_cursor_over(bytes);
    sc_list frame = open_frame(&cursor), section;
    for (unsigned code; is_resource(code = next_section(&frame, &section)); sc_list_finish(&section))
        sc_mirror_resources_peek_images(code, &section, visit, context);
}

void sc_frame_each_resource(sc_bytes bytes, sc_resource_type type, sc_resource_visitor *visit, void *context) {
    sc_cursor cursor = sc_cursor_over(bytes);
    sc_list frame = open_frame(&cursor), section;
    for (unsigned code; is_resource(code = next_section(&frame, &section)); sc_list_finish(&section)) {
        sc_resource *resource = code == type ? sc_mirror_resources_peek(type, &section) : NULL;
        if (resource) visit(context, resource);
        sc_resource_release(resource);
    }
}
