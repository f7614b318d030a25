#include "tests/unit/stream.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "protocol/frame.h"
#include "protocol/resources/class.h"

void stream_apply(sc_mirror *mirror, const sc_buffer *frame) {
    sc_error err;
    if (!sc_mirror_apply(mirror, sc_buffer_bytes(frame), &err)) {
        fprintf(stderr, "the mirror refused %s\n", err.message);
        abort();
    }
    sc_mirror_blend(mirror, 1);
}

sc_mirror *stream_join(test_stream *stream) {
    sc_mirror *mirror = sc_mirror_create();
    sc_buffer *key = sc_buffer_create(0);
    sc_encoder_key(stream->encoder, stream->tick, key);
    stream_apply(mirror, key);
    sc_buffer_release(key);
    return mirror;
}

void stream_open(test_stream *stream, sc_node_table *table) {
    *stream = (test_stream){table, sc_encoder_create(table, 1), sc_mirror_create(), sc_buffer_create(0), 0};
    sc_encoder_key(stream->encoder, 0, stream->frame);
    stream_apply(stream->mirror, stream->frame);
    sc_node_table_clear_changes(table);
}

void stream_close(test_stream *stream) {
    sc_encoder_destroy(stream->encoder);
    sc_mirror_destroy(stream->mirror);
    sc_buffer_release(stream->frame);
}

bool stream_tick(test_stream *stream) {
    stream->tick++;
    stream->frame->size = 0;
    bool sent = (stream->table->changed || !sc_encoder_still(stream->encoder)) &&
                sc_encoder_delta(stream->encoder, stream->tick, stream->frame);
    sc_node_table_clear_changes(stream->table);
    if (sent) stream_apply(stream->mirror, stream->frame);
    return sent;
}

static bool same_text(const char *a, const char *b) { return a && b ? !strcmp(a, b) : a == b; }

static bool same_picture(const sc_picture *a, const sc_picture *b) {
    return !memcmp(a->asset.bytes, b->asset.bytes, SC_ASSET_ID_BYTES) && a->x == b->x && a->y == b->y &&
           a->width == b->width && a->height == b->height && a->turns == b->turns && a->left == b->left &&
           a->top == b->top && a->whole_width == b->whole_width && a->whole_height == b->whole_height;
}

static bool same_json(const sc_resource *a, const sc_resource *b) {
    sc_buffer *first = sc_buffer_create(0), *second = sc_buffer_create(0);
    sc_class_of(a)->write_json(a, first);
    sc_class_of(b)->write_json(b, second);
    bool same = first->size == second->size && !memcmp(first->data, second->data, first->size);
    sc_buffer_release(first);
    sc_buffer_release(second);
    return same;
}

static uint32_t glyph_color(const sc_text *text, uint32_t index) { return text->colors ? text->colors[index] : 0; }

static bool same_resource(const sc_resource *a, const sc_resource *b) {
    if (!a || !b || a->type != b->type) return a == b;
    bool same = true;
    switch (a->type) {
    case SC_RESOURCE_GLYPH:
        return a->glyph.length == b->glyph.length &&
               (!a->glyph.length || !memcmp(a->glyph.path, b->glyph.path, a->glyph.length * sizeof(int16_t)));
    case SC_RESOURCE_QR:
        return a->qr.side == b->qr.side && !memcmp(a->qr.bits, b->qr.bits, (a->qr.side * a->qr.side + 7) / 8);
    case SC_RESOURCE_FRAME_LIST:
        same = a->frame_list.count == b->frame_list.count && a->frame_list.fit == b->frame_list.fit;
        for (uint32_t i = 0; same && i < a->frame_list.count; i++)
            same = same_picture(&a->frame_list.pictures[i], &b->frame_list.pictures[i]);
        break;
    case SC_RESOURCE_TEXT:
        same = a->text.count == b->text.count && a->text.size == b->text.size && same_text(a->text.text, b->text.text);
        for (uint32_t i = 0; same && i < a->text.count; i++) {
            const sc_placed_glyph *first = &a->text.glyphs[i], *second = &b->text.glyphs[i];
            same = first->x == second->x && first->y == second->y && same_resource(first->glyph, second->glyph) &&
                   glyph_color(&a->text, i) == glyph_color(&b->text, i);
        }
        break;
    default: return same_json(a, b);
    }
    return same;
}

const char *tables_differ(sc_node_table *a, sc_node_table *b) {
    if (a->count != b->count) return "the number of nodes";
    SC_EACH_UNDER(slot, a, SC_ROOT) {
        const sc_slot *first = &a->slots[slot], *second = &b->slots[slot];
        if (sc_node_table_walk(a, SC_ROOT, slot, true) != sc_node_table_walk(b, SC_ROOT, slot, true))
            return "the order";
        if (first->parent != second->parent || sc_node_table_z(a, slot) != sc_node_table_z(b, slot))
            return "a parent or z";
        if (first->kind != second->kind || sc_wire_flags(first->flags) != second->flags ||
            first->frame != second->frame)
            return "a kind, flags or frame";
        if (!same_text(sc_node_table_name(a, slot), sc_node_table_name(b, slot))) return "a name";
        for (sc_role role = 0; role < SC_ROLE_COUNT; role++)
            if (!same_resource(sc_node_table_resource(a, slot, role), sc_node_table_resource(b, slot, role)))
                return "a resource";
    }
    return NULL;
}

bool tables_have_equal_numbers(const sc_node_table *a, const sc_node_table *b) {
    SC_EACH_BIT(slot, a->live, a->end)
        for (sc_channel channel = 0; channel < SC_CHANNEL_COUNT; channel++)
            if (sc_node_table_get(a, slot, channel) != sc_node_table_get(b, slot, channel)) return false;
    return true;
}

static sc_point corner(const sc_node_table *table, uint32_t slot, sc_affine world, int which) {
    return sc_affine_apply(world, (sc_point){which & 1 ? sc_node_table_get(table, slot, SC_WIDTH) : 0,
                                             which & 2 ? sc_node_table_get(table, slot, SC_HEIGHT) : 0});
}

double tables_corner_error(sc_node_table *a, sc_node_table *b) {
    sc_affine(*worlds)[2] = sc_resize(NULL, a->end, sizeof *worlds);
    double worst = 0;
    SC_EACH_UNDER(slot, a, SC_ROOT) {
        uint32_t parent = a->slots[slot].parent;
        worlds[slot][0] = sc_affine_multiply(slot ? worlds[parent][0] : SC_IDENTITY, sc_node_table_local(a, slot));
        worlds[slot][1] = sc_affine_multiply(slot ? worlds[parent][1] : SC_IDENTITY, sc_node_table_local(b, slot));
        for (int which = 0; which < 4; which++) {
            sc_point first = corner(a, slot, worlds[slot][0], which), second = corner(b, slot, worlds[slot][1], which);
            double x = first.x - second.x, y = first.y - second.y;
            if (!(x * x + y * y <= worst)) worst = isnan(x + y) ? HUGE_VAL : x * x + y * y;
        }
    }
    free(worlds);
    return sqrt(worst);
}
