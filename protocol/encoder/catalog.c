#include "protocol/encoder/catalog.h"

#include <assert.h>
#include <uthash.h>
#include <utlist.h>

#include "protocol/frame.h"
#include "protocol/resources/class.h"
#include "shared/table.h"

struct sc_catalog_entry {
    sc_resource *resource; /* The entry holds a reference, so that no other resource can take this address. */
    uint32_t id, uses;
    uint32_t earlier_points;           /* Viewers had this many of a path's points before it last grew. */
    uint32_t sent_points, points_term; /* For a path, these are how many points viewers have, and its hash term. */
    sc_catalog_entry *prev, *next;     /* These link the idle entries. `prev` is NULL in any other entry. */
    UT_hash_handle hh;
};

/* Many frame lists can be cut from one image, and only a new image makes a client less than ready. */
typedef struct sc_catalog_image {
    sc_asset_id asset;
    size_t uses;
    UT_hash_handle hh;
} catalog_image;

static sc_catalog_entry *find(const sc_catalog *catalog, const sc_resource *resource) {
    sc_catalog_entry *entry;
    HASH_FIND_PTR(catalog->entries, &resource, entry);
    return entry;
}

static void use_image(sc_catalog *catalog, sc_asset_id asset, uint64_t tick) {
    catalog_image *found;
    HASH_FIND(hh, catalog->images, &asset, sizeof asset, found);
    if (!found) {
        found = SC_NEW(catalog_image);
        found->asset = asset;
        HASH_ADD(hh, catalog->images, asset, sizeof asset, found);
        catalog->image_tick = tick;
    }
    found->uses++;
}

static void unuse_image(sc_catalog *catalog, sc_asset_id asset) {
    catalog_image *found;
    HASH_FIND(hh, catalog->images, &asset, sizeof asset, found);
    assert(found);
    if (--found->uses) return;
    HASH_DEL(catalog->images, found);
    free(found);
}

static void record_points(sc_catalog *catalog, sc_catalog_entry *entry) {
    catalog->points_hash -= entry->points_term;
    entry->earlier_points = entry->sent_points;
    entry->sent_points = entry->resource->path.count;
    entry->points_term = sc_hash_term(entry->id, SC_KEY_POINTS, sc_path_checksum(&entry->resource->path));
    catalog->points_hash += entry->points_term;
}

static sc_catalog_entry *add(sc_catalog *catalog, sc_resource *resource, uint64_t tick) {
    sc_resource *part;
    const sc_asset_id *asset;
    for (uint32_t i = 0; (part = sc_resource_part(resource, i)); i++) sc_catalog_use(catalog, part, tick);
    for (uint32_t i = 0; (asset = sc_resource_image(resource, i)); i++) use_image(catalog, *asset, tick);

    sc_catalog_entry *entry = SC_NEW(sc_catalog_entry);
    entry->resource = sc_resource_retain(resource);
    if (!catalog->free_ids.count) {
        SC_PUSH(catalog->by_id, NULL);
        SC_PUSH(catalog->free_ids, (uint32_t)catalog->by_id.count);
    }
    entry->id = catalog->free_ids.items[--catalog->free_ids.count];
    catalog->by_id.items[entry->id - 1] = entry;
    HASH_ADD_PTR(catalog->entries, resource, entry);
    if (resource->type == SC_RESOURCE_PATH) record_points(catalog, entry);
    if (sc_class_of(resource)->features) catalog->features |= sc_class_of(resource)->features(resource);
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
    if (!sc_class_of(entry->resource)->kept_when_idle) {
        SC_PUSH(catalog->unused, id);
        return;
    }
    DL_APPEND(catalog->idle, entry);
    catalog->idle_count++;
}

void sc_catalog_note_growth(sc_catalog *catalog, uint32_t id) {
    if (id) SC_PUSH(catalog->grown, id);
}

uint32_t sc_catalog_earlier_points(const sc_catalog *catalog, uint32_t id) {
    return catalog->by_id.items[id - 1]->earlier_points;
}

static void drop(sc_catalog *catalog, sc_catalog_entry *entry, sc_section_writer *section) {
    sc_resource *resource = entry->resource;
    sc_resource *part;
    const sc_asset_id *asset;
    for (uint32_t i = 0; (part = sc_resource_part(resource, i)); i++)
        sc_catalog_unuse(catalog, find(catalog, part)->id);
    for (uint32_t i = 0; (asset = sc_resource_image(resource, i)); i++) unuse_image(catalog, *asset);
    sc_put_integer(section->out, entry->id);
    section->count++;
    catalog->points_hash -= entry->points_term;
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
    free(catalog->grown.items);
    free(catalog->free_ids.items);
}

/* ---- Sections. */

static uint32_t id_of(const void *catalog, const sc_resource *part) { return find(catalog, part)->id; }

static size_t write_from(const sc_catalog *catalog, const sc_catalog_entry *entry, sc_buffer *out) {
    const sc_resource_writer writer = {out, catalog, id_of};
    size_t sections = 0;
    for (; entry; entry = entry->hh.next, sections++) {
        size_t opened = sc_put_open(out);
        sc_put_integer(out, entry->resource->type);
        sc_put_integer(out, entry->id);
        sc_put_close_array(out, opened, 2 + sc_class_of(entry->resource)->write(entry->resource, &writer));
    }
    return sections;
}

size_t sc_catalog_write_all(const sc_catalog *catalog, sc_buffer *out) {
    return write_from(catalog, catalog->entries, out);
}

static size_t write_appended(sc_catalog *catalog, sc_catalog_entry *entry, sc_buffer *out) {
    const sc_resource *resource = entry->resource;
    if (resource->type != SC_RESOURCE_PATH || entry->sent_points == resource->path.count) return 0;
    size_t opened = sc_put_open(out);
    sc_put_integer(out, SC_SECTION_APPENDED);
    sc_put_integer(out, entry->id);
    sc_put_close_array(out, opened, 2 + sc_path_write_points(&resource->path, entry->sent_points, out));
    record_points(catalog, entry);
    return 1;
}

size_t sc_catalog_write_new(sc_catalog *catalog, sc_buffer *out) {
    size_t sections = write_from(catalog, catalog->unsent, out);
    catalog->unsent = NULL;
    for (size_t i = 0; i < catalog->grown.count; i++)
        sections += write_appended(catalog, catalog->by_id.items[catalog->grown.items[i] - 1], out);
    catalog->grown.count = 0;
    return sections;
}
