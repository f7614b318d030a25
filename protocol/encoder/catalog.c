#include "protocol/encoder/catalog.h"

#include <assert.h>
#include <uthash.h>
#include <utlist.h>

#include "protocol/frame.h"
#include "protocol/wire.h"
#include "shared/table.h"

struct sc_catalog_entry {
    sc_resource *resource; /* holds a reference, so the address cannot come to mean another */
    uint32_t id, uses;
    sc_catalog_entry *prev, *next; /* among the idle; `prev` is NULL otherwise */
    UT_hash_handle hh;
};

/* Many frame lists can be cut from one image, and only a new image makes a client less than ready. */
typedef struct sc_catalog_image {
    sc_asset_id asset;
    size_t uses;
    UT_hash_handle hh;
} image;

static sc_catalog_entry *find(const sc_catalog *catalog, const sc_resource *resource) {
    sc_catalog_entry *entry;
    HASH_FIND_PTR(catalog->entries, &resource, entry);
    return entry;
}

static void use_image(sc_catalog *catalog, sc_asset_id asset, uint64_t tick) {
    image *found;
    HASH_FIND(hh, catalog->images, &asset, sizeof asset, found);
    if (!found) {
        found = SC_NEW(image);
        found->asset = asset;
        HASH_ADD(hh, catalog->images, asset, sizeof asset, found);
        catalog->image_tick = tick;
    }
    found->uses++;
}

static void unuse_image(sc_catalog *catalog, sc_asset_id asset) {
    image *found;
    HASH_FIND(hh, catalog->images, &asset, sizeof asset, found);
    assert(found);
    if (--found->uses) return;
    HASH_DEL(catalog->images, found);
    free(found);
}

static sc_catalog_entry *add(sc_catalog *catalog, sc_resource *resource, uint64_t tick) {
    for (uint32_t i = 0; resource->type == SC_RESOURCE_TEXT && i < resource->text.count; i++)
        sc_catalog_use(catalog, resource->text.glyphs[i].glyph, tick);
    for (uint32_t i = 0; resource->type == SC_RESOURCE_FRAME_LIST && i < resource->frame_list.count; i++)
        use_image(catalog, resource->frame_list.pictures[i].asset, tick);

    sc_catalog_entry *entry = SC_NEW(sc_catalog_entry);
    entry->resource = sc_resource_retain(resource);
    if (!catalog->free_ids.count) {
        SC_PUSH(catalog->by_id, NULL);
        SC_PUSH(catalog->free_ids, (uint32_t)catalog->by_id.count);
    }
    entry->id = catalog->free_ids.items[--catalog->free_ids.count];
    catalog->by_id.items[entry->id - 1] = entry;
    HASH_ADD_PTR(catalog->entries, resource, entry);
    if (!catalog->unsent) catalog->unsent = entry;
    return entry;
}

static void leave_idle(sc_catalog *catalog, sc_catalog_entry *entry) {
    DL_DELETE(catalog->idle, entry);
    entry->prev = NULL;
    catalog->idle_count--;
}

uint32_t sc_catalog_use(sc_catalog *catalog, sc_resource *resource, uint64_t tick) {
    if (!resource) return 0;
    sc_catalog_entry *entry = find(catalog, resource);
    if (!entry) entry = add(catalog, resource, tick);
    if (entry->prev) leave_idle(catalog, entry);
    entry->uses++;
    return entry->id;
}

void sc_catalog_unuse(sc_catalog *catalog, uint32_t id) {
    sc_catalog_entry *entry = id ? catalog->by_id.items[id - 1] : NULL;
    if (!entry || --entry->uses) return;
    if (entry->resource->type != SC_RESOURCE_GLYPH) {
        SC_PUSH(catalog->unused, id);
        return;
    }
    DL_APPEND(catalog->idle, entry);
    catalog->idle_count++;
}

static void drop(sc_catalog *catalog, sc_catalog_entry *entry, sc_section_writer *section) {
    sc_resource *resource = entry->resource;
    for (uint32_t i = 0; resource->type == SC_RESOURCE_TEXT && i < resource->text.count; i++)
        sc_catalog_unuse(catalog, find(catalog, resource->text.glyphs[i].glyph)->id);
    for (uint32_t i = 0; resource->type == SC_RESOURCE_FRAME_LIST && i < resource->frame_list.count; i++)
        unuse_image(catalog, resource->frame_list.pictures[i].asset);
    sc_put_integer(section->out, entry->id);
    section->count++;
    catalog->by_id.items[entry->id - 1] = NULL;
    SC_PUSH(catalog->free_ids, entry->id);
    HASH_DEL(catalog->entries, entry);
    sc_resource_release(resource);
    free(entry);
}

size_t sc_catalog_write_forgotten(sc_catalog *catalog, sc_buffer *out) {
    if (!catalog->unused.count) return 0;
    sc_section_writer section = sc_section_open(out, SC_SECTION_FORGOTTEN);
    for (size_t i = 0; i < catalog->unused.count; i++) {
        sc_catalog_entry *entry = catalog->by_id.items[catalog->unused.items[i] - 1];
        if (entry && !entry->uses) drop(catalog, entry, &section);
    }
    catalog->unused.count = 0;
    while (catalog->idle_count > SC_IDLE_GLYPHS) {
        sc_catalog_entry *oldest = catalog->idle;
        leave_idle(catalog, oldest);
        drop(catalog, oldest, &section);
    }
    return sc_section_close(&section);
}

void sc_catalog_finish(sc_catalog *catalog) {
    SC_TABLE_FREE(catalog->images);
    HASH_CLEAR(hh, catalog->entries);
    for (size_t i = 0; i < catalog->by_id.count; i++) {
        if (catalog->by_id.items[i]) sc_resource_release(catalog->by_id.items[i]->resource);
        free(catalog->by_id.items[i]);
    }
    free(catalog->by_id.items);
    free(catalog->unused.items);
    free(catalog->free_ids.items);
}

/* ---- Sections. */

static void put_head(sc_buffer *out, sc_section code, uint32_t id, size_t fields) {
    sc_put_array(out, 2 + fields);
    sc_put_integer(out, code);
    sc_put_integer(out, id);
}

static void put_picture(sc_buffer *out, const sc_picture *picture) {
    const int64_t fields[] = {picture->x,    picture->y,   picture->width,       picture->height,      picture->turns,
                              picture->left, picture->top, picture->whole_width, picture->whole_height};
    sc_put_array(out, 1 + SC_COUNT(fields));
    sc_put_bin(out, picture->asset.bytes, SC_ASSET_ID_BYTES);
    for (size_t i = 0; i < SC_COUNT(fields); i++) sc_put_integer(out, fields[i]);
}

static void put_text(const sc_catalog *catalog, sc_buffer *out, const sc_text *text) {
    sc_placed_glyph before = {0};
    sc_put_text(out, text->text ? text->text : "");
    sc_put_number(out, text->size);
    sc_put_array(out, 3 * (size_t)text->count);
    for (uint32_t i = 0; i < text->count; before = text->glyphs[i++]) {
        sc_put_integer(out, find(catalog, text->glyphs[i].glyph)->id);
        sc_put_integer(out, (int64_t)text->glyphs[i].x - before.x);
        sc_put_integer(out, (int64_t)text->glyphs[i].y - before.y);
    }
}

static void put_resource(const sc_catalog *catalog, sc_buffer *out, uint32_t id, const sc_resource *resource) {
    switch (resource->type) {
    case SC_RESOURCE_GLYPH:
        put_head(out, SC_SECTION_GLYPH, id, 1);
        sc_put_array(out, resource->glyph.length);
        for (uint32_t i = 0; i < resource->glyph.length; i++) sc_put_integer(out, resource->glyph.path[i]);
        break;
    case SC_RESOURCE_FRAME_LIST:
        put_head(out, SC_SECTION_FRAME_LIST, id, 2);
        sc_put_integer(out, resource->frame_list.fit);
        sc_put_array(out, resource->frame_list.count);
        for (uint32_t i = 0; i < resource->frame_list.count; i++) put_picture(out, &resource->frame_list.pictures[i]);
        break;
    case SC_RESOURCE_TEXT:
        put_head(out, SC_SECTION_TEXT, id, 3);
        put_text(catalog, out, &resource->text);
        break;
    case SC_RESOURCE_QR:
        put_head(out, SC_SECTION_QR, id, 2);
        sc_put_integer(out, resource->qr.side);
        sc_put_bin(out, resource->qr.bits, ((size_t)resource->qr.side * resource->qr.side + 7) / 8);
        break;
    }
}

static size_t write_from(const sc_catalog *catalog, const sc_catalog_entry *entry, sc_buffer *out) {
    size_t sections = 0;
    for (; entry; entry = entry->hh.next, sections++) put_resource(catalog, out, entry->id, entry->resource);
    return sections;
}

size_t sc_catalog_write_all(const sc_catalog *catalog, sc_buffer *out) {
    return write_from(catalog, catalog->entries, out);
}

size_t sc_catalog_write_new(sc_catalog *catalog, sc_buffer *out) {
    size_t sections = write_from(catalog, catalog->unsent, out);
    catalog->unsent = NULL;
    return sections;
}
