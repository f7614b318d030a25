#include "server/content/media.h"

#include "server/engine/playback.h"

typedef struct {
    sc_media_origin origin;
    char *path;        /* This is the path as the scene gave it, or NULL. */
    sc_loaded *loaded; /* This reference keeps the file served. */
    sc_image *blank;   /* A node without a poster has this picture instead. */
} media_attachment;

static void release_attachment(sc_resource *resource) {
    media_attachment *kept = resource->attachment;
    sc_loaded_release(kept->loaded);
    sc_image_release(kept->blank);
    free(kept->path);
    free(kept);
}

sc_loaded *sc_media_load(sc_file_table *table, const char *path, bool needs_picture, sc_error *err) {
    sc_loaded *loaded = sc_file_table_load(table, path, SC_LOAD_CLIP, err);
    if (!loaded || (needs_picture ? loaded->clip->file.has_video : loaded->clip->file.has_audio)) return loaded;
    sc_error_set(err, needs_picture ? "'%s' has no picture; play it with sc.sound" : "'%s' has no sound", path);
    return NULL;
}

static sc_resource *create_poster(sc_file_table *table, const char *path, sc_loaded *loaded, sc_fit fit) {
    media_attachment *kept = SC_NEW(media_attachment);
    const sc_image *poster = loaded ? loaded->clip->poster : NULL;
    if (!poster) kept->blank = sc_image_store_blank(table->store);
    if (loaded) {
        kept->origin.file = loaded->clip->file;
        kept->path = sc_copy_text(path);
        kept->loaded = sc_loaded_retain(loaded);
    }
    sc_resource *resource = sc_resource_create(SC_RESOURCE_FRAME_LIST);
    resource->frame_list = (sc_frame_list){.pictures = SC_NEW(sc_picture), .count = 1, .fit = fit};
    *resource->frame_list.pictures = sc_image_picture((poster ? poster : kept->blank)->frames);
    resource->attachment = kept;
    resource->release_attachment = release_attachment;
    return resource;
}

bool sc_media_build(sc_file_table *table, sc_kind kind, const sc_resource *old, sc_given given, sc_resource **out,
                    sc_error *err) {
    const media_attachment *before = old ? old->attachment : &(media_attachment){0};
    const sc_value *file = given[SC_CONTENT_FILE];
    const char *path = before->path;
    sc_loaded *loaded = before->loaded;
    int fit = old ? (int)old->frame_list.fit : SC_FIT_STRETCH;
    if (!sc_setting_check_bool(given, SC_CONTENT_PLAYING, err) || !sc_setting_fit(given, &fit, err)) return false;
    if (file && sc_value_is_off(file)) {
        loaded = NULL;
    } else if (file) {
        if (!sc_setting_check_text(file, "file", SC_MAX_PATH_BYTES, err)) return false;
        if (!(loaded = sc_media_load(table, path = file->text, kind == SC_KIND_VIDEO, err))) return false;
        loaded->awaits_use = false;
    }
    if (old && loaded == before->loaded && fit == (int)old->frame_list.fit)
        *out = sc_resource_retain((sc_resource *)old);
    else if (loaded || fit != SC_FIT_STRETCH)
        *out = create_poster(table, path, loaded, (sc_fit)fit);
    return true;
}

sc_value sc_media_get(const sc_resource *resource, sc_content_key key) {
    if (key == SC_CONTENT_FIT)
        return sc_value_string(sc_fit_names[resource ? resource->frame_list.fit : SC_FIT_STRETCH]);
    return sc_value_string(resource ? ((const media_attachment *)resource->attachment)->path : NULL);
}

void sc_media_replace(sc_engine *engine) {
    const sc_field *field = sc_field_find(SC_KIND_VIDEO, "file", NULL);
    for (size_t i = 0; i < engine->nodes.count; i++) {
        sc_node *node = &engine->nodes.items[i];
        if (!node->stage || !sc_kind_plays_media(sc_node_kind(node))) continue;
        sc_value path = sc_playback_get_content(engine, node, SC_CONTENT_FILE);
        if (path.type == SC_VALUE_STRING) sc_node_configure(engine, node, &(sc_setting){field, path}, 1, NULL);
    }
}
