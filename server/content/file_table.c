#include "server/content/file_table.h"

#include "server/content/media_probe.h"
#include "server/content/particle_file.h"
#include "shared/log.h"

/* Files that sc.load has read are kept for their first use, up to this size. */
#define MAX_AWAITING_BYTES (UINT64_C(8) << 30)
enum { SWEEP_EVERY_BYTES = 64 * 1024 * 1024 }; /* This counts the table's own memory, not the images. */
enum { BYTES_PER_FRAME = 512 };                /* This estimates a sheet's frame, with its name in two tables. */

/* A clip keeps a file open, so it counts for this much of both limits above, whatever its size. */
enum { BYTES_PER_CLIP = 16 * 1024 * 1024 };

/* ---- Reading */

typedef struct {
    sc_image_store *store;
    const sc_folder *folder;
    const atomic_bool *cancelled;
    sc_loaded *loaded;
} file_reader;

static void add_to_signature(sc_loaded *loaded, sc_asset_id part) {
    loaded->signature = sc_asset_id_of((sc_asset_id[]){loaded->signature, part}, 2 * sizeof part);
}

/* Takes over the reference to the image, which may be NULL, and returns it. */
static const sc_image *keep_image(const file_reader *reader, sc_image *image) {
    if (!image) return NULL;
    SC_PUSH(reader->loaded->images, image);
    add_to_signature(reader->loaded, image->source);
    for (uint32_t i = 0; i < image->frame_count; i++) reader->loaded->bytes += image->frames[i].full.file.size;
    return image;
}

static const sc_image *read_image(const file_reader *reader, const char *path, sc_error *err) {
    return keep_image(reader, sc_image_store_read(reader->store, reader->folder, path, reader->cancelled, err));
}

static const char *last_part(const char *path) {
    const char *part = path + strlen(path);
    while (part > path && part[-1] != '/' && part[-1] != '\\') part--;
    return part;
}

/* Returns the path of a file that a sheet names. A sheet that names no image has a PNG of its own name. An absolute
 * path is from the artist's machine, so only its last part can mean something here. */
static char *path_beside(const char *path, const char *named) {
    int folder_size = (int)(last_part(path) - path);
    if (!named || !*named) {
        const char *dot = strrchr(path + folder_size, '.');
        return sc_format("%.*s.png", (int)(dot ? (size_t)(dot - path) : strlen(path)), path);
    }
    bool absolute = named[0] == '/' || named[0] == '\\' || named[1] == ':';
    return sc_format("%.*s%s", folder_size, path, absolute ? last_part(named) : named);
}

static bool read_page(const file_reader *reader, const char *path, size_t index, sc_error *err) {
    sc_sheet *sheet = reader->loaded->sheet;
    const sc_sheet_page *page = &sheet->pages.items[index];
    char *image_path = path_beside(path, page->image);
    const sc_image *image = read_image(reader, image_path, err);
    free(image_path);
    if (!image) return false;
    const sc_image_frame *all = image->frames;
    if (!sc_sheet_bind(sheet, index, all->id, all->width, all->height, err)) return false;
    if (page->width > 0 && (page->width != all->width || page->height != all->height))
        sc_log_warning("the sheet '%s' was packed for an image of %g x %g pixels, but its image has %u x %u", path,
                       page->width, page->height, all->width, all->height);
    return true;
}

/* Adds one data file's frames and pages to the sheet, and releases the file's bytes. */
static bool read_pack(const file_reader *reader, const char *path, sc_buffer *bytes, sc_error *err) {
    sc_sheet *sheet = reader->loaded->sheet;
    size_t page = sheet->pages.count;
    add_to_signature(reader->loaded, sc_asset_id_of(bytes->data, bytes->size));
    bool ok = sc_sheet_parse(sheet, sc_buffer_bytes(bytes), err);
    sc_buffer_release(bytes);
    while (ok && page < sheet->pages.count) ok = read_page(reader, path, page++, err);
    return ok || sc_fail_within(err, "cannot use the sheet '%s'", path);
}

/* Each pack of a multipack lists all the others, so only the first one's list is followed. A pack that is missing is
 * no error, because a scene may use one pack alone. */
static bool read_related_packs(const file_reader *reader, sc_error *err) {
    const sc_loaded *loaded = reader->loaded;
    bool ok = true;
    for (size_t i = 0, count = loaded->sheet->related.count; ok && i < count; i++) {
        char *path = path_beside(loaded->path, loaded->sheet->related.items[i]);
        sc_error missing;
        sc_buffer *bytes =
            strcmp(path, loaded->path) ? sc_folder_read(reader->folder, path, SC_MAX_SHEET_BYTES, &missing) : NULL;
        if (bytes)
            ok = read_pack(reader, path, bytes, err);
        else if (strcmp(path, loaded->path) != 0)
            sc_log_warning("the sheet '%s' lacks the frames of another pack: %s", loaded->path, missing.message);
        free(path);
    }
    return ok;
}

static bool read_particle_picture(const file_reader *reader, const sc_particle_file *file, sc_error *err) {
    const char *path = reader->loaded->path;
    if (file->picture)
        return keep_image(reader, sc_image_store_decode(reader->store, sc_buffer_bytes(file->picture), path,
                                                        reader->cancelled, err)) ||
               sc_fail_within(err, "its textureImageData");
    char *image_path = path_beside(path, file->picture_name);
    bool ok = read_image(reader, image_path, err);
    free(image_path);
    return ok;
}

/* Releases the file's bytes. */
static bool read_particles(const file_reader *reader, sc_buffer *bytes, sc_error *err) {
    sc_loaded *loaded = reader->loaded;
    sc_particle_file file;
    add_to_signature(loaded, sc_asset_id_of(bytes->data, bytes->size));
    bool ok = sc_particle_file_parse(&file, sc_buffer_bytes(bytes), err) && read_particle_picture(reader, &file, err);
    loaded->emitter = sc_copy(&file.settings, sizeof file.settings);
    sc_particle_file_finish(&file);
    sc_buffer_release(bytes);
    return ok || sc_fail_within(err, "cannot use the particle file '%s'", loaded->path);
}

/* A data file is a sheet or a particle file. */
static bool read_data_file(const file_reader *reader, sc_load_as as, sc_error *err) {
    sc_loaded *loaded = reader->loaded;
    sc_buffer *bytes = sc_folder_read(reader->folder, loaded->path, SC_MAX_SHEET_BYTES, err);
    if (!bytes) return false;
    if (as == SC_LOAD_PARTICLES || (as == SC_LOAD_EITHER && sc_is_particle_file(sc_buffer_bytes(bytes))))
        return read_particles(reader, bytes, err);
    loaded->sheet = SC_NEW(sc_sheet);
    if (!read_pack(reader, loaded->path, bytes, err) || !read_related_packs(reader, err)) return false;
    if (loaded->sheet->has_polygons)
        sc_log_warning("the sheet '%s' is packed as polygons, but frames are drawn as rectangles and may show parts of "
                       "their neighbours; pack it with MaxRects",
                       loaded->path);
    return true;
}

static bool read_clip(const file_reader *reader, sc_clip_store *clips, sc_error *err) {
    sc_loaded *loaded = reader->loaded;
    loaded->clip = sc_clip_store_read(clips, reader->folder, loaded->path, reader->cancelled, err);
    if (!loaded->clip) return false;
    if (loaded->clip->poster) SC_PUSH(loaded->images, sc_image_retain(loaded->clip->poster));
    add_to_signature(loaded, loaded->clip->file.asset);
    loaded->bytes = BYTES_PER_CLIP;
    return true;
}

static const char *const data_endings[] = {"json", "plist", NULL};

sc_loaded *sc_loaded_read(sc_image_store *store, sc_clip_store *clips, const sc_folder *folder, const char *clean_path,
                          sc_load_as as, const atomic_bool *cancelled, sc_error *err) {
    sc_loaded *loaded = SC_NEW(sc_loaded);
    *loaded = (sc_loaded){.references = 1, .path = sc_copy_text(clean_path)};
    file_reader reader = {store, folder, cancelled, loaded};
    bool is_data = as == SC_LOAD_EITHER ? sc_path_has_ending(clean_path, data_endings)
                                        : as == SC_LOAD_SHEET || as == SC_LOAD_PARTICLES;
    bool is_clip = as == SC_LOAD_CLIP || (as == SC_LOAD_EITHER && sc_media_has_ending(clean_path));
    bool ok = is_clip   ? read_clip(&reader, clips, err)
              : is_data ? read_data_file(&reader, as, err)
                        : read_image(&reader, clean_path, err) != NULL;
    if (ok) return loaded;
    sc_loaded_release(loaded);
    return NULL;
}

sc_load_as sc_loaded_type(const sc_loaded *loaded) {
    if (loaded->clip) return SC_LOAD_CLIP;
    return loaded->sheet ? SC_LOAD_SHEET : loaded->emitter ? SC_LOAD_PARTICLES : SC_LOAD_IMAGE;
}

sc_loaded *sc_loaded_retain(sc_loaded *loaded) {
    loaded->references++;
    return loaded;
}

void sc_loaded_release(sc_loaded *loaded) {
    if (!loaded || --loaded->references) return;
    for (size_t i = 0; i < loaded->images.count; i++) sc_image_release(loaded->images.items[i]);
    free(loaded->images.items);
    sc_sheet_destroy(loaded->sheet);
    sc_clip_file_release(loaded->clip);
    free(loaded->emitter);
    free(loaded->path);
    free(loaded);
}

/* ---- The table */

static void remove_file(sc_file_table *table, sc_loaded *loaded) {
    HASH_DEL(table->files, loaded); /* NOLINT(clang-analyzer-unix.Malloc): it misreads uthash */
    sc_loaded_release(loaded);
}

void sc_file_table_finish(sc_file_table *table) {
    while (table->files) remove_file(table, table->files);
}

void sc_file_table_trim(sc_file_table *table) {
    if (table->added_bytes < SWEEP_EVERY_BYTES && !sc_image_store_needs_sweep(table->store)) return;
    table->added_bytes = 0;
    sc_cache_sweep(table->frame_lists);
    uint64_t awaiting = 0;
    sc_loaded *loaded, *next;
    HASH_ITER(hh, table->files, loaded, next) awaiting += loaded->awaits_use ? loaded->bytes : 0;
    HASH_ITER(hh, table->files, loaded, next) { /* The oldest come first. */
        if (loaded->references > 1 || (loaded->awaits_use && awaiting <= MAX_AWAITING_BYTES)) continue;
        if (loaded->awaits_use) awaiting -= loaded->bytes;
        remove_file(table, loaded);
    }
    if (table->clips) sc_clip_store_sweep(table->clips);
    sc_image_store_sweep(table->store);
}

void sc_file_table_close_deleted_clips(sc_file_table *table) {
    sc_loaded *loaded, *next;
    HASH_ITER(hh, table->files, loaded, next) {
        if (loaded->clip && loaded->references == 1 && sc_clip_file_is_deleted(loaded->clip))
            remove_file(table, loaded);
    }
    sc_clip_store_sweep(table->clips);
}

sc_loaded *sc_file_table_find(const sc_file_table *table, const char *clean_path) {
    sc_loaded *loaded;
    HASH_FIND_STR(table->files, clean_path, loaded);
    return loaded;
}

sc_loaded *sc_file_table_add(sc_file_table *table, sc_loaded *loaded) {
    sc_loaded *old = sc_file_table_find(table, loaded->path);
    if (old && (old->read_order > loaded->read_order || sc_asset_id_equal(old->signature, loaded->signature))) {
        old->read_order = SC_MAX(old->read_order, loaded->read_order);
        sc_loaded_release(loaded);
        return old;
    }
    if (old) {
        table->generation++;
        remove_file(table, old);
    }
    size_t size = strlen(loaded->path);
    table->added_bytes += sizeof *loaded + size + (loaded->sheet ? loaded->sheet->frames.count * BYTES_PER_FRAME : 0);
    if (loaded->clip) table->added_bytes += BYTES_PER_CLIP;
    HASH_ADD_KEYPTR(hh, table->files, loaded->path, size, loaded);
    return loaded;
}

static bool check_type(const sc_loaded *loaded, sc_load_as wanted, sc_error *err) {
    static const char *const descriptions[] = {
        [SC_LOAD_IMAGE] = "a picture: show it with sc.sprite",
        [SC_LOAD_SHEET] = "a sheet, not an image: give it as `sheet`, and a frame's name as `image`",
        [SC_LOAD_PARTICLES] = "a particle file: give it to sc.particles as `file`",
        [SC_LOAD_CLIP] = "a video or a sound: play it with sc.video or sc.sound",
    };
    sc_load_as type = sc_loaded_type(loaded);
    /* A particle file also stands for the picture in it. */
    if (wanted == SC_LOAD_EITHER || wanted == type || (wanted == SC_LOAD_IMAGE && type == SC_LOAD_PARTICLES))
        return true;
    if (type == SC_LOAD_IMAGE && wanted == SC_LOAD_PARTICLES)
        return sc_fail(err, "'%s' is not a particle file; give a picture as `image`", loaded->path);
    if (type == SC_LOAD_IMAGE && wanted == SC_LOAD_SHEET)
        return sc_fail(err, "'%s' is an image, not a sheet: give the data file that the packer wrote", loaded->path);
    return sc_fail(err, "'%s' is %s", loaded->path, descriptions[type]);
}

static sc_loaded *load_clean(sc_file_table *table, const char *path, sc_load_as as, sc_error *err) {
    sc_loaded *loaded = sc_file_table_find(table, path);
    if (loaded) return check_type(loaded, as, err) ? loaded : NULL;
    loaded = sc_loaded_read(table->store, table->clips, table->folder, path, as, NULL, err);
    sc_file_table_trim(table);
    if (!loaded) return NULL;
    loaded->read_order = ++table->read_count;
    return sc_file_table_add(table, loaded);
}

sc_loaded *sc_file_table_load(sc_file_table *table, const char *path, sc_load_as as, sc_error *err) {
    char *clean = sc_folder_clean_path(path, err);
    sc_loaded *loaded = clean ? load_clean(table, clean, as, err) : NULL;
    free(clean);
    return loaded;
}
