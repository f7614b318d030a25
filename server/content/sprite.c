#include "server/content/sprite.h"

#include <string.h>

#include "server/content/folder.h"
#include "shared/limits.h"

static const char *const fits[] = {
    [SC_FIT_STRETCH] = "stretch", [SC_FIT_CONTAIN] = "contain", [SC_FIT_COVER] = "cover"};

typedef struct {
    const char *sheet;     /* The sheet's path is "" if there is none. */
    const sc_value *names; /* Each name is a string. */
    size_t count;          /* A count of 0 means all of the sheet's frames, or no picture. */
    bool listed;           /* The names were given as `frames`, not as `image`. */
    int fit;
} sprite_settings;

typedef struct {
    sprite_settings settings; /* The settings point into `key` and `names`. */
    char *key;
    sc_value *names;
    SC_ARRAY(sc_buffer *) images; /* These references keep the images in memory. */
} sprite_attachment;

static sprite_settings settings_of(const sc_resource *resource) {
    return resource ? ((const sprite_attachment *)resource->attachment)->settings : (sprite_settings){.sheet = ""};
}

/* A Lua table cannot carry nil, so false also means "none". */
static bool is_none(const sc_value *value) {
    return value->type == SC_VALUE_NIL || (value->type == SC_VALUE_BOOL && !value->boolean);
}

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
    bool has_image = image && !is_none(image), has_frames = frames && !is_none(frames);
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

static bool read_settings(sprite_settings *s, sc_given given, sc_error *err) {
    const sc_value *sheet = given[SC_CONTENT_SHEET];
    if (sheet && is_none(sheet)) {
        /* The names belonged to the sheet, so they go with it. */
        if (*s->sheet) *s = (sprite_settings){.sheet = "", .fit = s->fit};
    } else if (!sc_setting_text(given, SC_CONTENT_SHEET, SC_MAX_PATH_BYTES, "", &s->sheet, err)) {
        return false;
    }
    return read_names(s, given[SC_CONTENT_IMAGE], given[SC_CONTENT_FRAMES], err) &&
           sc_setting_choice(given, SC_CONTENT_FIT, fits, SC_COUNT(fits), &s->fit, err);
}

enum { KEY_HEAD_BYTES = 2 };

static sc_bytes write_key(sc_buffer *key, const sprite_settings *s) {
    key->size = 0;
    sc_buffer_append(key, (uint8_t[KEY_HEAD_BYTES]){(uint8_t)s->fit, s->listed}, KEY_HEAD_BYTES);
    sc_buffer_append(key, s->sheet, strlen(s->sheet) + 1);
    for (size_t i = 0; i < s->count; i++) sc_buffer_append(key, s->names[i].text, s->names[i].size + 1);
    return sc_buffer_bytes(key);
}

static void release_attachment(sc_resource *resource) {
    sprite_attachment *kept = resource->attachment;
    for (size_t i = 0; i < kept->images.count; i++) sc_buffer_release(kept->images.items[i]);
    free(kept->images.items);
    free(kept->names);
    free(kept->key);
    free(kept);
}

static sc_resource *create_frame_list(const sprite_settings *s, sc_bytes key) {
    sprite_attachment *kept = SC_NEW(sprite_attachment);
    kept->key = sc_copy(key.data, key.size);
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
    resource->attachment = kept;
    resource->release_attachment = release_attachment;
    return resource;
}

static void hold(sc_resource *resource, const sc_loaded *loaded) {
    sprite_attachment *kept = resource->attachment;
    SC_PUSH(kept->images, sc_buffer_retain(loaded->bytes));
}

static sc_picture *make_pictures(sc_resource *resource, size_t count) {
    resource->frame_list.count = (uint32_t)count;
    return resource->frame_list.pictures = sc_alloc(count, sizeof(sc_picture));
}

static bool fill_from_sheet(sc_image_table *table, sc_resource *resource, const sprite_settings *s, sc_error *err) {
    const sc_loaded *loaded = sc_image_table_load(table, s->sheet, SC_LOAD_SHEET, err);
    if (!loaded) return false;
    hold(resource, loaded);
    const sc_sheet *sheet = loaded->sheet;
    sc_picture *pictures = make_pictures(resource, s->count ? s->count : sheet->pictures.count);
    for (size_t i = 0; i < resource->frame_list.count; i++) {
        const sc_picture *picture = s->count ? sc_sheet_find(sheet, s->names[i].text, err) : &sheet->pictures.items[i];
        if (!picture) return sc_fail_within(err, "in the sheet '%s'", s->sheet);
        pictures[i] = *picture;
    }
    return true;
}

static bool fill_from_files(sc_image_table *table, sc_resource *resource, const sprite_settings *s, sc_error *err) {
    sc_picture *pictures = make_pictures(resource, s->count);
    for (size_t i = 0; i < s->count; i++) {
        const sc_loaded *loaded = sc_image_table_load(table, s->names[i].text, SC_LOAD_IMAGE, err);
        if (!loaded) return false;
        hold(resource, loaded);
        pictures[i] = loaded->picture;
    }
    return true;
}

static bool fill(sc_image_table *table, sc_resource *resource, const sprite_settings *s, sc_error *err) {
    if (*s->sheet) return fill_from_sheet(table, resource, s, err);
    if (s->count) return fill_from_files(table, resource, s, err);
    /* A sprite that waits for its image must remember its `fit`, and only a frame list can. */
    sc_loaded blank = sc_image_table_blank(table);
    hold(resource, &blank);
    *make_pictures(resource, 1) = blank.picture;
    return true;
}

bool sc_sprite_build(sc_image_table *table, sc_buffer *key, const sc_resource *old, sc_given given,
                     sc_resource **content, sc_error *err) {
    sprite_settings s = settings_of(old);
    if (!read_settings(&s, given, err)) return false;
    *content = NULL;
    if (!*s.sheet && !s.count && s.fit == SC_FIT_STRETCH) return true;
    sc_bytes bytes = write_key(key, &s);
    sc_resource *resource = sc_cache_find(table->frame_lists, bytes);
    if (!resource) {
        resource = create_frame_list(&s, bytes);
        if (!fill(table, resource, &s, err)) {
            sc_resource_release(resource);
            return false;
        }
        sc_cache_add(table->frame_lists, bytes, resource,
                     bytes.size + resource->frame_list.count * (sizeof(sc_picture) + sizeof(sc_value)));
    }
    *content = sc_resource_retain(resource);
    return true;
}

sc_value sc_sprite_get(const sc_resource *content, sc_content_key key) {
    sprite_settings s = settings_of(content);
    if (key == SC_CONTENT_FIT) return sc_value_string(fits[s.fit]);
    if (key == SC_CONTENT_SHEET && *s.sheet) return sc_value_string(s.sheet);
    if (key == SC_CONTENT_IMAGE && s.count && !s.listed) return s.names[0];
    if (key == SC_CONTENT_FRAMES && s.listed) return (sc_value){SC_VALUE_LIST, .items = s.names, .count = s.count};
    return sc_value_string(NULL);
}
