#include "server/content/sprite.h"

#include <math.h>
#include <string.h>

#include "shared/limits.h"
#include "shared/log.h"

typedef struct {
    const char *sheet; /* The sheet's path is "" if there is none. */
    unsigned sheet_options;
    const sc_value *names; /* Each name is a string. */
    size_t count;          /* A count of 0 means all of the sheet's frames, or no picture. */
    bool listed;           /* The names were given as `frames`, not as `image`. */
    bool paused;
    int fit;
} sprite_settings;

typedef struct {
    sc_sprite_sources sources;
    sprite_settings settings; /* The settings point into `key` and `names`. */
    char *key;
    size_t key_size;
    sc_value *names;
} sprite_attachment;

static sprite_settings settings_of(const sc_resource *resource) {
    return resource ? ((const sprite_attachment *)resource->attachment)->settings : (sprite_settings){.sheet = ""};
}

const sc_sprite_sources *sc_sprite_sources_of(const sc_resource *frame_list) {
    return &((const sprite_attachment *)frame_list->attachment)->sources;
}

/* ---- Settings */

static bool check_frames(const sc_value *frames, sc_error *err) {
    if (frames->type != SC_VALUE_LIST)
        return sc_fail(err, "frames: expected a list of names, got %s", sc_value_describe(frames));
    if (!frames->count || frames->count > SC_MAX_FRAMES)
        return sc_fail(err, "frames: expected 1 to %d names, got %zu", SC_MAX_FRAMES, frames->count);
    for (size_t i = 0; i < frames->count; i++)
        if (!sc_setting_check_text(&frames->items[i], "an item of frames", SC_MAX_PATH_BYTES, err)) return false;
    return true;
}

static bool read_names(sprite_settings *s, const sc_value *image, const sc_value *frames, sc_error *err) {
    bool has_image = image && !sc_value_is_off(image), has_frames = frames && !sc_value_is_off(frames);
    if (has_image && has_frames) return sc_fail(err, "give a sprite either image or frames, not both");
    if (has_image && !sc_setting_check_text(image, "image", SC_MAX_PATH_BYTES, err)) return false;
    if (has_frames && !check_frames(frames, err)) return false;
    if (has_image || has_frames) {
        s->names = has_frames ? frames->items : image;
        s->count = has_frames ? frames->count : 1;
        s->listed = has_frames;
    } else if (s->listed ? frames : image) {
        s->count = 0;
        s->listed = false;
    }
    return true;
}

/* A sheet is a path, or a list of a path and the names of options. */
static bool read_sheet(sprite_settings *s, const sc_value *sheet, sc_error *err) {
    if (!sheet) return true;
    if (sc_value_is_off(sheet)) {
        /* The names belonged to the sheet, so they go with it. */
        if (*s->sheet) *s = (sprite_settings){.sheet = "", .paused = s->paused, .fit = s->fit};
        return true;
    }
    bool has_options = sheet->type == SC_VALUE_LIST && sheet->count;
    const sc_value *path = has_options ? sheet->items : sheet;
    if (!sc_setting_check_text(path, "sheet", SC_MAX_PATH_BYTES, err)) return false;
    s->sheet = path->text;
    s->sheet_options = 0;
    for (size_t i = 1; has_options && i < sheet->count; i++) {
        const char *name = sheet->items[i].type == SC_VALUE_STRING ? sheet->items[i].text : "";
        if (strcmp(name, "pivots") != 0 && strcmp(name, "scale") != 0)
            return sc_fail(err, "sheet: after the path, expected \"pivots\" or \"scale\"");
        s->sheet_options |= *name == 'p' ? SC_SHEET_PIVOTS : SC_SHEET_SCALE;
    }
    return true;
}

static bool read_settings(sprite_settings *s, sc_given given, sc_error *err) {
    const sc_value *playing = given[SC_CONTENT_PLAYING];
    if (!sc_setting_check_bool(given, SC_CONTENT_PLAYING, err)) return false;
    if (playing) s->paused = !playing->boolean;
    return read_sheet(s, given[SC_CONTENT_SHEET], err) &&
           read_names(s, given[SC_CONTENT_IMAGE], given[SC_CONTENT_FRAMES], err) && sc_setting_fit(given, &s->fit, err);
}

enum { KEY_HEAD_BYTES = 4 + sizeof(uint64_t) };

static sc_bytes write_key(sc_buffer *key, const sprite_settings *s, uint64_t generation) {
    key->size = 0;
    sc_buffer_append(key, (uint8_t[]){(uint8_t)s->fit, s->listed, s->paused, (uint8_t)s->sheet_options}, 4);
    sc_buffer_append(key, &generation, sizeof generation);
    sc_buffer_append(key, s->sheet, strlen(s->sheet) + 1);
    for (size_t i = 0; i < s->count; i++) sc_buffer_append(key, s->names[i].text, s->names[i].size + 1);
    return sc_buffer_bytes(key);
}

/* ---- Advice */

enum { ADVISED_ON_FLIP = 4 };

void sc_sprite_advise_on_sheet(sc_loaded *loaded, unsigned decided) {
    unsigned has = (loaded->sheet->has_pivots ? SC_SHEET_PIVOTS : 0) | (loaded->sheet->has_scale ? SC_SHEET_SCALE : 0);
    unsigned unused = has & ~decided & ~loaded->advice_given;
    loaded->advice_given |= has;
    static const char *const words[][2] = {[SC_SHEET_PIVOTS] = {"pivots, which are", "pivots = true"},
                                           [SC_SHEET_SCALE] = {"a scale, which is", "scale = true"},
                                           {"pivots and a scale, which are", "pivots = true, scale = true"}};
    if (unused)
        sc_log_warning("the sheet '%s' has %s used only if the sprite's sheet is sc.sheet(path, { %s })", loaded->path,
                       words[unused][0], words[unused][1]);
}

void sc_sprite_advise_on_flip(const sc_sprite_sources *sources) {
    for (size_t i = 0; i < sources->files.count; i++) {
        sc_loaded *loaded = sources->files.items[i];
        if (!loaded->images.items[0]->mirrored || loaded->advice_given & ADVISED_ON_FLIP) continue;
        loaded->advice_given |= ADVISED_ON_FLIP;
        sc_log_warning("'%s' is stored mirrored, and is now shown the right way round by itself; if its sprite has "
                       "flip_x only for that, take it off",
                       loaded->path);
    }
}

/* ---- Frame lists */

static void release_attachment(sc_resource *resource) {
    sprite_attachment *kept = resource->attachment;
    sc_sprite_sources *sources = &kept->sources;
    for (size_t i = 0; i < sources->files.count; i++) sc_loaded_release(sources->files.items[i]);
    for (size_t i = 0; i < sources->rasters.count; i++) sc_image_release(sources->rasters.items[i]);
    free(sources->files.items);
    free(sources->rasters.items);
    free(kept->names);
    free(kept->key);
    free(kept);
}

static sc_resource *create_frame_list(const sprite_settings *s, sc_bytes key) {
    sprite_attachment *kept = SC_NEW(sprite_attachment);
    kept->sources.playing = !s->paused;
    kept->key = sc_copy(key.data, key.size);
    kept->key_size = key.size;
    kept->names = sc_alloc(s->count + 1, sizeof *kept->names);
    kept->settings = *s;
    kept->settings.names = kept->names;
    const char *text = kept->settings.sheet = kept->key + KEY_HEAD_BYTES;
    for (size_t i = 0; i < s->count; i++) {
        text += strlen(text) + 1;
        kept->names[i] = sc_value_string(text);
    }
    sc_resource *resource = sc_resource_create(SC_RESOURCE_FRAME_LIST);
    resource->frame_list.fit = (sc_fit)s->fit;
    resource->frame_list.paused = s->paused;
    resource->attachment = kept;
    resource->release_attachment = release_attachment;
    return resource;
}

static sc_sprite_sources *sources_in(sc_resource *resource) {
    return &((sprite_attachment *)resource->attachment)->sources;
}

static void hold(sc_resource *resource, sc_loaded *loaded) {
    SC_PUSH(sources_in(resource)->files, sc_loaded_retain(loaded));
}

static void allocate_frames(sc_frame_list *list, size_t count) {
    list->count = (uint32_t)count;
    list->pictures = sc_alloc(count, sizeof *list->pictures);
    list->boxes = sc_alloc(count, sizeof *list->boxes);
}

static bool fill_from_sheet(sc_resource *resource, const sprite_settings *s, sc_error *err) {
    sc_loaded *loaded = sources_in(resource)->files.items[0];
    const sc_sheet *sheet = loaded->sheet;
    sc_frame_list *list = &resource->frame_list;
    sc_sprite_advise_on_sheet(loaded, s->sheet_options);
    allocate_frames(list, s->count ? s->count : sheet->frames.count);
    for (size_t i = 0; i < list->count; i++) {
        const sc_sheet_frame *frame = s->count ? sc_sheet_find(sheet, s->names[i].text, err) : &sheet->frames.items[i];
        if (!frame) return sc_fail_within(err, "in the sheet '%s'", s->sheet);
        double scale = s->sheet_options & SC_SHEET_SCALE ? sheet->pages.items[frame->page].scale : 1;
        list->pictures[i] = frame->picture;
        list->boxes[i] = (sc_frame_box){frame->picture.whole_width / scale, frame->picture.whole_height / scale,
                                        s->sheet_options & SC_SHEET_PIVOTS, frame->pivot_x, 1 - frame->pivot_y};
    }
    return true;
}

/* An animated file gives all its frames if it is the sprite's `image`, and its first if it is one of `frames`. */
static void fill_from_files(sc_resource *resource, const sprite_settings *s) {
    sc_sprite_sources *sources = sources_in(resource);
    sc_frame_list *list = &resource->frame_list;
    const sc_image *first = sources->files.items[0]->images.items[0];
    if (!s->listed && first->frame_count > 1) sources->animation = first;
    allocate_frames(list, sources->animation ? first->frame_count : s->count);
    for (size_t i = 0; i < list->count; i++) {
        const sc_image *image = sources->animation ? first : sources->files.items[i]->images.items[0];
        const sc_image *drawn =
            i < sources->rasters.count && sources->rasters.items[i] ? sources->rasters.items[i] : image;
        list->pictures[i] = sc_image_picture(&drawn->frames[sources->animation ? i : 0]);
        list->boxes[i] = (sc_frame_box){.width = image->width, .height = image->height};
        sources->has_svg |= sc_image_is_svg(image);
        sources->has_mirrored |= image->mirrored;
    }
}

/* A sprite that waits for its image must remember its settings, and only a frame list can. */
static void fill_with_blank(sc_file_table *table, sc_resource *resource) {
    sc_image *pixel = sc_image_store_blank(table->store);
    SC_PUSH(sources_in(resource)->rasters, pixel);
    allocate_frames(&resource->frame_list, 1);
    resource->frame_list.pictures[0] = sc_image_picture(pixel->frames);
    resource->frame_list.boxes[0] = (sc_frame_box){.width = 1, .height = 1};
}

static bool fill(sc_file_table *table, sc_resource *resource, const sprite_settings *s, sc_error *err) {
    for (size_t i = 0; i < (*s->sheet ? 1 : s->count); i++) {
        sc_loaded *loaded = *s->sheet ? sc_file_table_load(table, s->sheet, SC_LOAD_SHEET, err)
                                      : sc_file_table_load(table, s->names[i].text, SC_LOAD_IMAGE, err);
        if (!loaded) return false;
        hold(resource, loaded);
    }
    if (*s->sheet) return fill_from_sheet(resource, s, err);
    if (s->count)
        fill_from_files(resource, s);
    else
        fill_with_blank(table, resource);
    return true;
}

static void add_to_cache(sc_file_table *table, sc_bytes key, sc_resource *resource) {
    size_t frame_bytes = sizeof(sc_picture) + sizeof(sc_frame_box) + sizeof(sc_value);
    sc_cache_add(table->frame_lists, key, resource, key.size + resource->frame_list.count * frame_bytes);
}

static bool has_key(const sc_resource *resource, sc_bytes key) {
    const sprite_attachment *kept = resource->attachment;
    return kept->key_size == key.size && !memcmp(kept->key, key.data, key.size);
}

bool sc_sprite_build(sc_file_table *table, sc_buffer *key, const sc_resource *old, sc_given given,
                     sc_resource **content, sc_error *err) {
    sprite_settings s = settings_of(old);
    if (!read_settings(&s, given, err)) return false;
    *content = NULL;
    if (!*s.sheet && !s.count && s.fit == SC_FIT_STRETCH && !s.paused) return true;
    sc_bytes bytes = write_key(key, &s, table->generation);
    /* Settings that have not changed keep the rasters that were drawn for the sprite's box. */
    sc_resource *resource = old && has_key(old, bytes) ? (sc_resource *)old : sc_cache_find(table->frame_lists, bytes);
    if (!resource) {
        resource = create_frame_list(&s, bytes);
        if (!fill(table, resource, &s, err)) {
            sc_resource_release(resource);
            return false;
        }
        add_to_cache(table, bytes, resource);
    }
    const sc_sprite_sources *sources = sources_in(resource);
    for (size_t i = 0; i < sources->files.count; i++) sources->files.items[i]->awaits_use = false;
    *content = sc_resource_retain(resource);
    return true;
}

sc_resource *sc_sprite_with_rasters(sc_file_table *table, sc_buffer *key, const sc_resource *old,
                                    sc_image *const *rasters) {
    const sprite_attachment *kept = old->attachment;
    size_t count = kept->sources.files.count;
    /* A name is never empty, so the extra NUL keeps this key apart from those of plain settings. */
    key->size = 0;
    sc_buffer_append(key, kept->key, kept->key_size + 1);
    for (size_t i = 0; i < count; i++)
        if (rasters[i]) sc_buffer_append(key, &rasters[i]->source, sizeof rasters[i]->source);
    sc_resource *resource = sc_cache_find(table->frame_lists, sc_buffer_bytes(key));
    if (resource) return sc_resource_retain(resource);
    resource = create_frame_list(&kept->settings, (sc_bytes){(const uint8_t *)kept->key, kept->key_size});
    for (size_t i = 0; i < count; i++) {
        hold(resource, kept->sources.files.items[i]);
        SC_PUSH(sources_in(resource)->rasters, rasters[i] ? sc_image_retain(rasters[i]) : NULL);
    }
    fill_from_files(resource, &kept->settings);
    add_to_cache(table, sc_buffer_bytes(key), resource);
    return sc_resource_retain(resource);
}

sc_value sc_sprite_get(const sc_resource *content, sc_content_key key) {
    sprite_settings s = settings_of(content);
    if (key == SC_CONTENT_FIT) return sc_value_string(sc_fit_names[s.fit]);
    if (key == SC_CONTENT_PLAYING) return sc_value_bool(!s.paused);
    if (key == SC_CONTENT_SHEET && *s.sheet) return sc_value_string(s.sheet);
    if (key == SC_CONTENT_IMAGE && s.count && !s.listed) return s.names[0];
    if (key == SC_CONTENT_FRAMES && s.listed) return (sc_value){SC_VALUE_LIST, .items = s.names, .count = s.count};
    return sc_value_string(NULL);
}
