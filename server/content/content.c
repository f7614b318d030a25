#include "server/content/content.h"

#include <assert.h>

#include "server/content/label.h"
#include "server/content/live_sprites.h"
#include "server/content/loads.h"
#include "server/content/media.h"
#include "server/content/qr.h"

enum { SPARE_FRAME_LIST_BYTES = 1024 * 1024 };
enum { DELETED_CLIPS_SECONDS = 2 }; /* The clips are checked this often for files that have been deleted. */

struct sc_content {
    sc_content_desc desc; /* The folders' names in it are copies. */
    sc_content_source source;
    sc_cache frame_lists;
    sc_content_service *own_service;
    sc_file_table files;
    sc_preload_list preloads;
    sc_loads loads;
    sc_live_sprites live_sprites;
    sc_labels labels;
    sc_buffer *key; /* Cache keys are built here, so that a cache hit allocates nothing. */
};

static bool build_sprite(sc_content *content, const sc_resource *old, sc_given given, sc_resource **out,
                         sc_error *err) {
    return sc_sprite_build(&content->files, content->key, old, given, out, err);
}

static bool build_label(sc_content *content, const sc_resource *old, sc_given given, sc_resource **out, sc_error *err) {
    return sc_label_build(&content->labels, content->key, old, given, out, err);
}

static bool build_video(sc_content *content, const sc_resource *old, sc_given given, sc_resource **out, sc_error *err) {
    return sc_media_build(&content->files, SC_KIND_VIDEO, old, given, out, err);
}

static bool build_sound(sc_content *content, const sc_resource *old, sc_given given, sc_resource **out, sc_error *err) {
    return sc_media_build(&content->files, SC_KIND_SOUND, old, given, out, err);
}

/* Each kind of node that has content fields has one row here. The functions are those of sc_content_source. */
static const struct {
    bool (*build)(sc_content *content, const sc_resource *old, sc_given given, sc_resource **out, sc_error *err);
    sc_value (*get)(const sc_resource *resource, sc_content_key key);
} builders[SC_KIND_COUNT] = {
    [SC_KIND_SPRITE] = {build_sprite, sc_sprite_get}, [SC_KIND_LABEL] = {build_label, sc_label_get},
    [SC_KIND_QR] = {sc_qr_build, sc_qr_get},          [SC_KIND_VIDEO] = {build_video, sc_media_get},
    [SC_KIND_SOUND] = {build_sound, sc_media_get},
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

static void notice(void *context, sc_node_id id, const sc_node *node) {
    if (sc_node_kind(node) == SC_KIND_SPRITE) sc_live_sprites_notice(&((sc_content *)context)->live_sprites, id, node);
}

static bool cue_file(void *context, const char *path, sc_media_file *file, sc_error *err) {
    sc_content *content = context;
    sc_loaded *loaded = sc_media_load(&content->files, path, false, err);
    if (!loaded) return false;
    sc_preload_list_add(&content->preloads, loaded, NULL); /* With a full list, the file is fetched at its first cue. */
    *file = loaded->clip->file;
    return true;
}

static const sc_emitter_settings *read_particles(void *context, const char *path, sc_error *err) {
    if (sc_folder_is_upload(path)) {
        sc_error_set(err, "a particle file must be in the scene's folder, and '%s' is an upload", path);
        return NULL;
    }
    const sc_loaded *loaded = sc_file_table_load(&((sc_content *)context)->files, path, SC_LOAD_PARTICLES, err);
    return loaded ? loaded->emitter : NULL;
}

sc_content *sc_content_create(const sc_content_desc *desc) {
    sc_content *content = SC_NEW(sc_content);
    content->desc = *desc;
    content->desc.folder.scene = sc_copy_text(desc->folder.scene);
    content->desc.folder.uploads = sc_copy_text(desc->folder.uploads);
    if (!desc->service) content->desc.service = content->own_service = sc_content_service_create(NULL, NULL);
    sc_content_service *service = content->desc.service;
    content->source = (sc_content_source){.context = content,
                                          .build = build,
                                          .get = get,
                                          .applied = notice,
                                          .cue_file = cue_file,
                                          .read_particles = read_particles};
    content->key = sc_buffer_create(0);
    content->frame_lists.spare_bytes = SPARE_FRAME_LIST_BYTES;
    content->files = (sc_file_table){service->images, &content->desc.folder, .clips = service->clips,
                                     .frame_lists = &content->frame_lists};
    content->loads = (sc_loads){service, &content->files, .preloads = &content->preloads};
    content->live_sprites = (sc_live_sprites){&content->files, service->loader, .key = content->key};
    sc_labels_init(&content->labels, &content->desc);
    return content;
}

void sc_content_stop(sc_content *content) {
    if (!content) return;
    sc_loads_finish(&content->loads);
    sc_live_sprites_finish(&content->live_sprites);
}

void sc_content_destroy(sc_content *content) {
    if (!content) return;
    sc_content_stop(content);
    sc_preload_list_finish(&content->preloads);
    sc_buffer_release(content->key);
    sc_labels_finish(&content->labels);
    sc_cache_finish(&content->frame_lists);
    sc_file_table_finish(&content->files);
    sc_image_store_sweep(content->desc.service->images);
    sc_content_service_destroy(content->own_service);
    free((char *)content->desc.folder.scene);
    free((char *)content->desc.folder.uploads);
    free(content);
}

const sc_folder *sc_content_folder(const sc_content *content) { return &content->desc.folder; }

sc_file_table *sc_content_files(sc_content *content) { return &content->files; }

const sc_content_source *sc_content_as_source(sc_content *content) { return &content->source; }

void sc_content_settle(sc_content *content, sc_engine *engine) {
    sc_live_sprites_step(&content->live_sprites, engine, true);
}

void sc_content_step(sc_content *content, sc_engine *engine) {
    if (content->loads.has_replaced) {
        sc_live_sprites_replace(engine);
        sc_media_replace(engine);
    }
    content->loads.has_replaced = false;
    sc_live_sprites_step(&content->live_sprites, engine, false);
    sc_file_table_trim(&content->files);
    if (engine->tick % (DELETED_CLIPS_SECONDS * (uint64_t)engine->hz) == 0)
        sc_file_table_close_deleted_clips(&content->files);
}

/* ---- Files */

uint64_t sc_content_load(sc_content *content, const char *path, sc_error *err) {
    return sc_loads_start(&content->loads, path, err);
}

void sc_content_replace(sc_content *content, const char *path) { sc_loads_replace(&content->loads, path); }

bool sc_content_preload(sc_content *content, const char *path, sc_error *err) {
    sc_loaded *loaded = sc_file_table_load(&content->files, path, SC_LOAD_EITHER, err);
    return loaded && sc_preload_list_add(&content->preloads, loaded, err);
}

bool sc_content_unload(sc_content *content, const char *path, sc_error *err) {
    char *clean = sc_folder_clean_path(path, err);
    if (!clean) return false;
    sc_loaded *loaded = sc_file_table_find(&content->files, clean);
    free(clean);
    if (!loaded) return true;
    loaded->awaits_use = false;
    sc_preload_list_remove(&content->preloads, loaded);
    return true;
}

const sc_asset_id *sc_content_preloads(sc_content *content, size_t *count) {
    return sc_preload_list_assets(&content->preloads, count);
}

const sc_media_file *sc_content_media_preloads(sc_content *content, size_t *count) {
    return sc_preload_list_media(&content->preloads, count);
}

uint64_t sc_content_preload_version(const sc_content *content) { return content->preloads.version; }

const sc_sheet *sc_content_sheet(sc_content *content, const char *path, bool pivots_decided, bool scale_decided,
                                 sc_error *err) {
    sc_loaded *loaded = sc_file_table_load(&content->files, path, SC_LOAD_SHEET, err);
    if (!loaded) return NULL;
    sc_sprite_advise_on_sheet(loaded, (pivots_decided ? SC_SHEET_PIVOTS : 0) | (scale_decided ? SC_SHEET_SCALE : 0));
    return loaded->sheet;
}
