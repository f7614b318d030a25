/* A resource class is everything that the encoder and the mirror know about one type of resource. */
#pragma once

#include "protocol/features.h"
#include "protocol/resource.h"
#include "protocol/wire.h"
#include "shared/memory.h"

/* The encoder hands this to a class, so that a resource can name its parts by their ids in the stream. */
typedef struct {
    sc_buffer *out;
    const void *context;
    uint32_t (*id_of)(const void *context, const sc_resource *part);
} sc_resource_writer;

/* The mirror hands this to a class, which reads the fields that follow the section's code and id. */
typedef struct {
    sc_list *fields;
    size_t bytes, max_bytes; /* The resource has allocated `bytes` so far, and is refused beyond `max_bytes`. */
    const void *context;
    /* Returns a new reference to the resource with this id, or NULL if there is none of that type. */
    sc_resource *(*retain_part)(const void *context, uint64_t id, sc_resource_type type);
} sc_resource_reader;

typedef struct {
    /* Writes the fields of the resource's section, and returns how many there are. */
    size_t (*write)(const sc_resource *resource, const sc_resource_writer *writer);
    /* Fills in a zeroed resource, or fails the list. What it accepts must be safe to draw without further checks, and
     * what it refuses must be safe to free. */
    void (*read)(sc_resource *resource, sc_resource_reader *reader);
    /* Writes one JSON value. This is NULL for a type that only occurs as a part of another. */
    void (*write_json)(const sc_resource *resource, sc_buffer *out);
    /* Frees the memory that the resource points to. Its parts have already been released. */
    void (*free)(sc_resource *resource);

    /* These two are optional. Each returns the item with that index, or NULL past the last one. A part is another
     * resource that this one holds a reference to, and an image is an asset that viewers need in order to draw it. */
    sc_resource *(*part)(const sc_resource *resource, uint32_t index);
    const sc_asset_id *(*image)(const sc_resource *resource, uint32_t index);
    /* Returns the features that a viewer needs in order to draw the resource. This is optional. */
    sc_feature_set (*features)(const sc_resource *resource);
    /* If this is set, viewers keep the resource for a while after its last use, because it is likely to return. */
    bool kept_when_idle;
} sc_resource_class;

#define SC_RESOURCE_CLASS(ID, name) extern const sc_resource_class sc_##name##_class;
SC_RESOURCE_TYPES(SC_RESOURCE_CLASS)
extern const sc_resource_class *const sc_resource_classes[SC_RESOURCE_TYPE_END];

static inline const sc_resource_class *sc_class_of(const sc_resource *resource) {
    return sc_resource_classes[resource->type];
}

static inline sc_resource *sc_resource_part(const sc_resource *resource, uint32_t index) {
    return sc_class_of(resource)->part ? sc_class_of(resource)->part(resource, index) : NULL;
}

static inline const sc_asset_id *sc_resource_image(const sc_resource *resource, uint32_t index) {
    return sc_class_of(resource)->image ? sc_class_of(resource)->image(resource, index) : NULL;
}

/* Returns zeroed room for `count` items. If that would pass the reader's limit, it fails the list instead, and the
 * caller must store nothing. */
static inline void *sc_resource_reader_alloc(sc_resource_reader *reader, size_t count, size_t size) {
    if (count > (reader->max_bytes - reader->bytes) / size) sc_list_fail(reader->fields);
    if (reader->fields->cursor->failed) count = 0;
    reader->bytes += count * size;
    return sc_alloc(SC_MAX(count, 1), size);
}

/* Returns a copy with a NUL after it, or an empty string if the list has failed. */
static inline void *sc_resource_reader_copy(sc_resource_reader *reader, sc_bytes bytes) {
    void *copy = sc_resource_reader_alloc(reader, bytes.size + 1, 1);
    return bytes.size && !reader->fields->cursor->failed ? memcpy(copy, bytes.data, bytes.size) : copy;
}

/* Writes a colour of the form 0xRRGGBBAA as the JSON array [r, g, b, a]. */
static inline void sc_json_put_rgba(sc_buffer *out, uint32_t color) {
    sc_buffer_printf(out, "[%u,%u,%u,%u]", color >> 24, color >> 16 & 255, color >> 8 & 255, color & 255);
}

static inline void sc_list_asset(sc_list *list, sc_asset_id *asset) {
    sc_bytes bytes = sc_list_bin(list);
    if (bytes.size == SC_ASSET_ID_BYTES)
        memcpy(asset->bytes, bytes.data, bytes.size);
    else
        sc_list_fail(list);
}

/* Reads a number, and fails the list unless it is within the range. */
static inline double sc_list_number_between(sc_list *list, double low, double high) {
    double value = sc_list_number(list);
    if (value < low || value > high) sc_list_fail(list);
    return list->cursor->failed ? low : value;
}

/* ---- A path can gain points after it has been sent. They travel in a section of their own. */

/* Writes the points from index `from` on, and returns how many fields that took. */
size_t sc_path_write_points(const sc_path *path, uint32_t from, sc_buffer *out);
void sc_path_write_json_points(const sc_path *path, uint32_t from, sc_buffer *out);
/* Appends the points in the rest of the list, or fails it. */
void sc_path_read_points(sc_path *path, sc_list *list);
/* Returns a number that depends on how many points the path has and on where the last one is, for the state hash. */
uint32_t sc_path_checksum(const sc_path *path);
