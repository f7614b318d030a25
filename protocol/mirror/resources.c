/* This file reads the sections that define resources, and keeps their memory within a limit. */
#include "protocol/mirror/state.h"

#include "protocol/resources/class.h"

#define MAX_RESOURCE_BYTES ((size_t)1 << 30)

sc_resource *sc_mirror_resources_find(const sc_mirror *mirror, uint64_t id, sc_resource_type type) {
    sc_resource *resource = id < mirror->resources.count ? mirror->resources.items[id].resource : NULL;
    return resource && resource->type == type ? resource : NULL;
}

static sc_resource *retain_part(const void *mirror, uint64_t id, sc_resource_type type) {
    return sc_resource_retain(sc_mirror_resources_find(mirror, id, type));
}

void sc_mirror_resources_define(sc_frame_check *check, sc_resource_type type, sc_list *list, sc_undo *undo) {
    sc_mirror *mirror = check->mirror;
    uint32_t id = (uint32_t)sc_list_between(list, 1, (int64_t)mirror->id_limit - 1);
    sc_resource_reader reader = {list, 0, MAX_RESOURCE_BYTES - mirror->resource_bytes, mirror, retain_part};
    sc_mirror_resource held = {sc_resource_create(type), 0};
    sc_resource_classes[type]->read(held.resource, &reader);
    held.bytes = sizeof *held.resource + reader.bytes;
    if (held.bytes > reader.max_bytes)
        sc_frame_check_refuse(check, list, "a gigabyte of resources is in use, so there is no room for id", id);
    if (list->cursor->failed) {
        sc_resource_release(held.resource);
        return;
    }
    SC_RESERVE(mirror->resources, (size_t)id + 1);
    while (mirror->resources.count <= id) mirror->resources.items[mirror->resources.count++] = (sc_mirror_resource){0};
    SC_PUSH(*undo, (sc_displaced){.id = id, .old = mirror->resources.items[id]});
    mirror->resources.items[id] = held;
    mirror->resource_bytes += held.bytes;
}

void sc_mirror_resources_append(sc_frame_check *check, sc_list *list, sc_undo *undo) {
    sc_mirror *mirror = check->mirror;
    uint32_t id = (uint32_t)sc_list_between(list, 1, SC_MAX_RESOURCES - 1);
    sc_resource *resource = sc_mirror_resources_find(mirror, id, SC_RESOURCE_PATH);
    size_t bytes = (size_t)list->left * sizeof(sc_point);
    if (!resource || resource->path.verb_count) {
        sc_frame_check_refuse(check, list, "there is no list of points with id", id);
    } else if (bytes > MAX_RESOURCE_BYTES - mirror->resource_bytes) {
        sc_frame_check_refuse(check, list, "a gigabyte of resources is in use, so there is no room for id", id);
    } else {
        SC_PUSH(*undo, (sc_displaced){id, mirror->resources.items[id], true, resource->path.count});
        sc_path_read_points(&resource->path, list);
        mirror->resources.items[id].bytes += bytes;
        mirror->resource_bytes += bytes;
    }
}

static void undo_append(sc_mirror *mirror, sc_displaced displaced) {
    sc_mirror_resource *held = &mirror->resources.items[displaced.id];
    held->resource->path.count = displaced.old_point_count;
    mirror->resource_bytes -= held->bytes - displaced.old.bytes;
    *held = displaced.old;
}

uint32_t sc_mirror_resources_hash(const sc_mirror *mirror) {
    uint32_t hash = 0;
    for (uint32_t id = 0; id < mirror->resources.count; id++) {
        const sc_resource *resource = sc_mirror_resources_find(mirror, id, SC_RESOURCE_PATH);
        if (resource) hash += sc_hash_term(id, SC_KEY_POINTS, sc_path_checksum(&resource->path));
    }
    return hash;
}

/* A resource that is still shown keeps counting, or a server could pass the limit by forgetting what it uses. */
static void release(sc_mirror *mirror, sc_mirror_resource held) {
    if (held.resource && held.resource->references > 1) {
        SC_PUSH(mirror->lingering, held);
        return;
    }
    sc_resource_release(held.resource);
    mirror->resource_bytes -= held.bytes;
}

void sc_mirror_resources_finish(sc_mirror *mirror) {
    for (size_t id = 0; id < mirror->resources.count; id++) sc_resource_release(mirror->resources.items[id].resource);
    for (size_t i = 0; i < mirror->lingering.count; i++) sc_resource_release(mirror->lingering.items[i].resource);
    free(mirror->resources.items);
    free(mirror->lingering.items);
}

void sc_mirror_resources_end_frame(sc_mirror *mirror, sc_undo *undo, bool keep) {
    size_t lingering = mirror->lingering.count;
    mirror->lingering.count = 0;
    for (size_t i = 0; i < lingering; i++) release(mirror, mirror->lingering.items[i]);
    while (undo->count) {
        sc_displaced displaced = undo->items[--undo->count];
        if (displaced.appended) {
            if (!keep) undo_append(mirror, displaced);
            continue;
        }
        release(mirror, keep ? displaced.old : mirror->resources.items[displaced.id]);
        if (!keep) mirror->resources.items[displaced.id] = displaced.old;
    }
    free(undo->items);
}

void sc_mirror_resources_forget(sc_mirror *mirror, uint64_t id) {
    if (id >= mirror->resources.count) return;
    release(mirror, mirror->resources.items[id]);
    mirror->resources.items[id] = (sc_mirror_resource){0};
}

/* ---- Images. */

static void visit_images(const sc_resource *resource, sc_asset_visitor *visit, void *context) {
    const sc_asset_id *asset, *previous = NULL;
    for (uint32_t i = 0; (asset = sc_resource_image(resource, i)); i++, previous = asset) {
        if (previous && !memcmp(asset, previous, sizeof *asset)) continue;
        bool is_frame = resource->type == SC_RESOURCE_FRAME_LIST;
        visit(context, *asset, is_frame && sc_picture_has_renditions(&resource->frame_list.pictures[i]));
    }
}

void sc_mirror_each_asset(const sc_mirror *mirror, sc_asset_visitor *visit, void *context) {
    for (size_t id = 0; id < mirror->resources.count; id++)
        if (mirror->resources.items[id].resource) visit_images(mirror->resources.items[id].resource, visit, context);
}

sc_resource *sc_mirror_resources_peek(sc_resource_type type, sc_list *list) {
    static const sc_mirror without_resources;
    sc_list_skip(list);
    sc_resource_reader reader = {list, 0, MAX_RESOURCE_BYTES, &without_resources, retain_part};
    sc_resource *resource = sc_resource_create(type);
    sc_resource_classes[type]->read(resource, &reader);
    if (!list->cursor->failed) return resource;
    sc_resource_release(resource);
    return NULL;
}

void sc_mirror_resources_peek_images(sc_resource_type type, sc_list *list, sc_asset_visitor *visit, void *context) {
    if (type >= SC_RESOURCE_TYPE_END || !sc_resource_classes[type]->image) return;
    sc_resource *resource = sc_mirror_resources_peek(type, list);
    if (resource) visit_images(resource, visit, context);
    sc_resource_release(resource);
}
