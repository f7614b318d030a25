#include "server/engine/intern.h"

#include "protocol/node_table.h"
#include "protocol/resources/class.h"

enum { ENTRY_COUNT = 512, MAX_KEY_BYTES = 32 * 1024 };

/* A resource's key is its form on the wire. Each key has one place, and replaces whatever was there. */
struct sc_interned {
    struct {
        sc_resource *resource;
        sc_buffer *key;
    } entries[ENTRY_COUNT];
};

sc_interned *sc_interned_create(void) { return SC_NEW(sc_interned); }

void sc_interned_destroy(sc_interned *interned) {
    for (size_t i = 0; i < ENTRY_COUNT; i++) {
        sc_resource_release(interned->entries[i].resource);
        sc_buffer_release(interned->entries[i].key);
    }
    free(interned);
}

sc_resource *sc_intern(sc_interned *interned, sc_resource *resource, const char *text) {
    sc_buffer *key = sc_buffer_create(0);
    sc_put_integer(key, resource->type);
    sc_class_of(resource)->write(resource, &(sc_resource_writer){.out = key});
    if (text) sc_put_text(key, text);
    if (key->size > MAX_KEY_BYTES) {
        sc_buffer_release(key);
        return resource;
    }
    __typeof__(*interned->entries) *entry =
        &interned->entries[sc_name_hash((char *)key->data, key->size) % ENTRY_COUNT];
    bool known = entry->key && entry->key->size == key->size && !memcmp(entry->key->data, key->data, key->size);
    sc_buffer_release(entry->key);
    entry->key = key;
    sc_resource_release(known ? resource : entry->resource);
    if (!known) entry->resource = resource;
    return sc_resource_retain(entry->resource);
}
