#include "server/content/content.h"

#include <assert.h>
#include <string.h>

#include "server/content/label.h"
#include "server/content/qr.h"
#include "server/content/sprite.h"

enum { SPARE_FRAME_LIST_BYTES = 1024 * 1024, MAX_PRELOADS = 16384 };

struct sc_content {
    sc_content_desc desc; /* The folder's name in it is a copy. */
    sc_content_source source;
    sc_cache frame_lists;
    sc_image_table images;
    sc_labels labels;
    sc_buffer *key; /* Cache keys are built here, so that a cache hit allocates nothing. */
    SC_ARRAY(sc_asset_id) preloads;
    SC_ARRAY(sc_buffer *) preloaded; /* These references keep the preloaded images in memory. */
};

static bool build_sprite(sc_content *content, const sc_resource *old, sc_given given, sc_resource **out,
                         sc_error *err) {
    return sc_sprite_build(&content->images, content->key, old, given, out, err);
}

static bool build_label(sc_content *content, const sc_resource *old, sc_given given, sc_resource **out, sc_error *err) {
    return sc_label_build(&content->labels, content->key, old, given, out, err);
}

/* Each kind of node that has content fields has one row here. The functions are those of sc_content_source. */
static const struct {
    bool (*build)(sc_content *content, const sc_resource *old, sc_given given, sc_resource **out, sc_error *err);
    sc_value (*get)(const sc_resource *resource, sc_content_key key);
} builders[SC_KIND_COUNT] = {
    [SC_KIND_SPRITE] = {build_sprite, sc_sprite_get},
    [SC_KIND_LABEL] = {build_label, sc_label_get},
    [SC_KIND_QR] = {sc_qr_build, sc_qr_get},
};

static bool build(void *context, sc_kind kind, const sc_resource *old, sc_given given, sc_resource **out,
                  sc_error *err) {
    assert(kind < SC_KIND_COUNT);
    *out = NULL;
    return !builders[kind].build || builders[kind].build(context, old, given, out, err);
}

static sc_value get(void *context, sc_kind kind, const sc_resource *resource, sc_content_key key) {
    (void)context;
    assert(kind < SC_KIND_COUNT);
    return builders[kind].get ? builders[kind].get(resource, key) : sc_value_string(NULL);
}

sc_content *sc_content_create(const sc_content_desc *desc) {
    sc_content *content = SC_NEW(sc_content);
    content->desc = *desc;
    content->desc.folder = sc_copy_text(desc->folder);
    content->source = (sc_content_source){.context = content, .build = build, .get = get};
    content->frame_lists.spare_bytes = SPARE_FRAME_LIST_BYTES;
    content->images = (sc_image_table){.folder = &content->desc, .frame_lists = &content->frame_lists};
    sc_labels_init(&content->labels, &content->desc);
    content->key = sc_buffer_create(0);
    return content;
}

void sc_content_destroy(sc_content *content) {
    if (!content) return;
    for (size_t i = 0; i < content->preloaded.count; i++) sc_buffer_release(content->preloaded.items[i]);
    free(content->preloaded.items);
    free(content->preloads.items);
    sc_buffer_release(content->key);
    sc_labels_finish(&content->labels);
    sc_cache_finish(&content->frame_lists);
    sc_image_table_finish(&content->images);
    free((char *)content->desc.folder);
    free(content);
}

const sc_content_source *sc_content_as_source(sc_content *content) { return &content->source; }

const sc_asset *sc_content_asset(const sc_content *content, sc_asset_id id) {
    return sc_image_table_asset(&content->images, id);
}

bool sc_content_preload(sc_content *content, const char *path, sc_error *err) {
    const sc_loaded *loaded = sc_image_table_load(&content->images, path, SC_LOAD_EITHER, err);
    if (!loaded) return false;
    for (size_t i = 0; i < content->preloaded.count; i++)
        if (content->preloaded.items[i] == loaded->bytes) return true;
    if (content->preloads.count == MAX_PRELOADS)
        return sc_fail(err, "cannot preload '%s': the limit is %d images", path, MAX_PRELOADS);
    SC_PUSH(content->preloads, loaded->picture.asset);
    SC_PUSH(content->preloaded, sc_buffer_retain(loaded->bytes));
    return true;
}

const sc_asset_id *sc_content_preloads(const sc_content *content, size_t *count) {
    *count = content->preloads.count;
    return content->preloads.items;
}

bool sc_content_sheet(sc_content *content, const char *path, const char *const **names, size_t *count, sc_error *err) {
    const sc_loaded *loaded = sc_image_table_load(&content->images, path, SC_LOAD_SHEET, err);
    if (!loaded) return false;
    *names = (const char *const *)loaded->sheet->names.items;
    *count = loaded->sheet->names.count;
    return true;
}
