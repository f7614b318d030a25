/* The sections that define resources. What passes here is safe to draw without further checks, except that a picture's
 * region may lie outside its image. */
#include "protocol/mirror/state.h"

#include "shared/limits.h"

#define MAX_WEIGHT ((size_t)1 << 30)
#define MAX_TEXT_SIZE 1e9
enum { MAX_QR_SIDE = 177, MAX_PICTURE_OFFSET = 1 << 24 };

sc_resource *sc_resources_find(const sc_mirror *mirror, uint64_t id, sc_resource_type type) {
    sc_resource *resource = id < mirror->resources.count ? mirror->resources.items[id].resource : NULL;
    return resource && resource->type == type ? resource : NULL;
}

/* Each of these fills in a resource and returns the bytes that it took. An array has shown that it is no longer than
 * the frame, and one that would be too heavy is refused before anything is allocated for it. */

static void *allocate(const sc_mirror *mirror, sc_list *list, size_t count, size_t size) {
    if (count > (MAX_WEIGHT - mirror->weight) / size) sc_list_fail(list);
    return sc_alloc(list->cursor->failed ? 1 : SC_MAX(count, 1), size);
}

static size_t read_glyph(const sc_mirror *mirror, sc_list *list, sc_glyph *glyph) {
    static const uint8_t coordinates[] = {2, 2, 4, 6, 0};
    sc_list path = sc_list_inner(list);
    glyph->path = allocate(mirror, &path, path.left, sizeof *glyph->path);
    while (sc_list_more(&path)) {
        int64_t verb = sc_list_between(&path, SC_PATH_MOVE, SC_PATH_CLOSE);
        glyph->path[glyph->length++] = (int16_t)verb;
        if (path.left < coordinates[verb]) sc_list_fail(&path);
        for (int i = 0; i < coordinates[verb] && path.left; i++)
            glyph->path[glyph->length++] = (int16_t)sc_list_between(&path, INT16_MIN, INT16_MAX);
    }
    return glyph->length * sizeof *glyph->path;
}

static void read_picture(sc_list list, sc_picture *picture) {
    sc_bytes asset = sc_list_bin(&list);
    if (asset.size == SC_ASSET_ID_BYTES)
        memcpy(picture->asset.bytes, asset.data, asset.size);
    else
        sc_list_fail(&list);
    picture->x = (uint32_t)sc_list_between(&list, 0, SC_MAX_IMAGE_SIDE);
    picture->y = (uint32_t)sc_list_between(&list, 0, SC_MAX_IMAGE_SIDE);
    picture->width = (uint32_t)sc_list_between(&list, 0, SC_MAX_IMAGE_SIDE);
    picture->height = (uint32_t)sc_list_between(&list, 0, SC_MAX_IMAGE_SIDE);
    picture->turns = (uint8_t)sc_list_between(&list, 0, 3);
    picture->left = (int32_t)sc_list_between(&list, -MAX_PICTURE_OFFSET, MAX_PICTURE_OFFSET);
    picture->top = (int32_t)sc_list_between(&list, -MAX_PICTURE_OFFSET, MAX_PICTURE_OFFSET);
    picture->whole_width = (uint32_t)sc_list_between(&list, 0, MAX_PICTURE_OFFSET);
    picture->whole_height = (uint32_t)sc_list_between(&list, 0, MAX_PICTURE_OFFSET);
    sc_list_finish(&list);
}

static size_t read_frame_list(const sc_mirror *mirror, sc_list *list, sc_frame_list *frame_list) {
    int64_t fit = sc_list_between(list, 0, UINT8_MAX);
    frame_list->fit = fit <= SC_FIT_COVER ? (sc_fit)fit : SC_FIT_STRETCH;
    sc_list pictures = sc_list_inner(list);
    if (!pictures.left || pictures.left > SC_MAX_FRAMES) sc_list_fail(&pictures);
    frame_list->pictures = allocate(mirror, &pictures, pictures.left, sizeof *frame_list->pictures);
    while (sc_list_more(&pictures)) read_picture(sc_list_inner(&pictures), &frame_list->pictures[frame_list->count++]);
    return frame_list->count * sizeof *frame_list->pictures;
}

static size_t read_text(const sc_mirror *mirror, sc_list *list, sc_text *text) {
    sc_bytes words = sc_list_text(list, SC_MAX_TEXT_BYTES);
    text->text = sc_copy(words.data, words.size);
    text->size = sc_list_number(list);
    sc_list glyphs = sc_list_inner(list);
    if (text->size < 0 || text->size > MAX_TEXT_SIZE || glyphs.left % 3) sc_list_fail(&glyphs);
    size_t room = glyphs.left / 3;
    text->glyphs = allocate(mirror, &glyphs, room, sizeof *text->glyphs);
    for (uint32_t x = 0, y = 0; sc_list_more(&glyphs);) {
        sc_resource *glyph = sc_resources_find(mirror, (uint64_t)sc_list_integer(&glyphs), SC_RESOURCE_GLYPH);
        x += (uint32_t)sc_list_integer(&glyphs);
        y += (uint32_t)sc_list_integer(&glyphs);
        if (glyph) text->glyphs[text->count++] = (sc_placed_glyph){sc_resource_retain(glyph), (int32_t)x, (int32_t)y};
    }
    return words.size + room * sizeof *text->glyphs;
}

static size_t read_qr(sc_list *list, sc_qr *qr) {
    qr->side = (uint32_t)sc_list_between(list, 1, MAX_QR_SIDE);
    sc_bytes bits = sc_list_bin(list);
    if (bits.size == (qr->side * qr->side + 7) / 8)
        qr->bits = sc_copy(bits.data, bits.size);
    else
        sc_list_fail(list);
    return bits.size;
}

static sc_held read_resource(const sc_mirror *mirror, sc_section code, sc_list *list) {
    static const sc_resource_type types[] = {SC_RESOURCE_GLYPH, SC_RESOURCE_FRAME_LIST, SC_RESOURCE_TEXT,
                                             SC_RESOURCE_QR};
    sc_resource *resource = sc_resource_create(types[code - SC_SECTION_GLYPH]);
    size_t weight = sizeof *resource;
    switch (resource->type) {
    case SC_RESOURCE_GLYPH: weight += read_glyph(mirror, list, &resource->glyph); break;
    case SC_RESOURCE_FRAME_LIST: weight += read_frame_list(mirror, list, &resource->frame_list); break;
    case SC_RESOURCE_TEXT: weight += read_text(mirror, list, &resource->text); break;
    case SC_RESOURCE_QR: weight += read_qr(list, &resource->qr); break;
    }
    return (sc_held){resource, weight};
}

void sc_resources_define(sc_draft *draft, sc_section code, sc_list *list, sc_undo *undo) {
    sc_mirror *mirror = draft->mirror;
    uint32_t id = (uint32_t)sc_list_between(list, 1, (int64_t)mirror->id_limit - 1);
    sc_held held = read_resource(mirror, code, list);
    if (held.weight > MAX_WEIGHT - mirror->weight)
        sc_draft_refuse(draft, list, "a gigabyte of resources is in use, so there is no room for id", id);
    if (list->cursor->failed) {
        sc_resource_release(held.resource);
        return;
    }
    SC_RESERVE(mirror->resources, (size_t)id + 1);
    while (mirror->resources.count <= id) mirror->resources.items[mirror->resources.count++] = (sc_held){0};
    SC_PUSH(*undo, (sc_displaced){id, mirror->resources.items[id]});
    mirror->resources.items[id] = held;
    mirror->weight += held.weight;
}

/* One that is still shown keeps its weight, or a server could get round the limit by forgetting what it uses. */
static void release(sc_mirror *mirror, sc_held held) {
    if (held.resource && held.resource->references > 1) {
        SC_PUSH(mirror->lingering, held);
        return;
    }
    sc_resource_release(held.resource);
    mirror->weight -= held.weight;
}

void sc_resources_finish(sc_mirror *mirror) {
    for (size_t id = 0; id < mirror->resources.count; id++) sc_resource_release(mirror->resources.items[id].resource);
    for (size_t i = 0; i < mirror->lingering.count; i++) sc_resource_release(mirror->lingering.items[i].resource);
    free(mirror->resources.items);
    free(mirror->lingering.items);
}

void sc_resources_settle(sc_mirror *mirror, sc_undo *undo, bool keep) {
    size_t lingering = mirror->lingering.count;
    mirror->lingering.count = 0;
    for (size_t i = 0; i < lingering; i++) release(mirror, mirror->lingering.items[i]);
    while (undo->count) {
        sc_displaced displaced = undo->items[--undo->count];
        release(mirror, keep ? displaced.old : mirror->resources.items[displaced.id]);
        if (!keep) mirror->resources.items[displaced.id] = displaced.old;
    }
    free(undo->items);
}

void sc_resources_forget(sc_mirror *mirror, uint64_t id) {
    if (id >= mirror->resources.count) return;
    release(mirror, mirror->resources.items[id]);
    mirror->resources.items[id] = (sc_held){0};
}
