#include "server/content/image_table.h"

#include <glib.h>
#include <uthash.h>

#include "server/content/folder.h"
#include "server/content/image.h"
#include "shared/limits.h"
#include "shared/log.h"

/* Unused images are kept up to this size, so that a slideshow does not reread its files and a feed does not fill
 * memory. */
#define SPARE_BYTES (UINT64_C(256) << 20)
#define MAX_HELD_BYTES (UINT64_C(4) << 30)
enum { BYTES_PER_FRAME = 512 }; /* This estimates a sheet's frame, with its name in two tables. */

typedef struct sc_image_table_asset {
    UT_hash_handle hh;
    sc_asset_id id;
    sc_asset asset;
} held_asset;

typedef struct sc_image_table_file {
    UT_hash_handle hh;
    sc_loaded loaded; /* The buffer in it is borrowed from the asset. */
    size_t bytes;
    char path[];
} held_file;

static held_asset *find_asset(const sc_image_table *table, sc_asset_id id) {
    held_asset *item;
    HASH_FIND(hh, table->assets, &id, sizeof id, item);
    return item;
}

const sc_asset *sc_image_table_asset(const sc_image_table *table, sc_asset_id id) {
    const held_asset *item = find_asset(table, id);
    return item ? &item->asset : NULL;
}

static void drop(sc_image_table *table, bool all) {
    held_file *file, *next_file;
    HASH_ITER(hh, table->files, file, next_file) {
        if (!all && file->loaded.bytes->references > 1) continue;
        HASH_DEL(table->files, file); /* NOLINT(clang-analyzer-unix.Malloc): it misreads uthash */
        table->bytes -= file->bytes;
        sc_sheet_destroy(file->loaded.sheet);
        free(file);
    }
    held_asset *item, *next_asset;
    HASH_ITER(hh, table->assets, item, next_asset) {
        if (!all && item->asset.bytes->references > 1) continue;
        HASH_DEL(table->assets, item); /* NOLINT(clang-analyzer-unix.Malloc): it misreads uthash */
        table->bytes -= item->asset.bytes->size;
        sc_buffer_release(item->asset.bytes);
        free(item);
    }
    table->kept_bytes = table->bytes;
}

void sc_image_table_finish(sc_image_table *table) { drop(table, true); }

static bool reserve_memory(sc_image_table *table, const char *path, sc_error *err) {
    if (table->bytes > SC_MIN(table->kept_bytes + SPARE_BYTES, MAX_HELD_BYTES)) {
        sc_cache_sweep(table->frame_lists);
        drop(table, false);
    }
    return table->bytes <= MAX_HELD_BYTES ||
           sc_fail(err, "cannot load '%s': the images in use fill the limit of %d GiB", path,
                   (int)(MAX_HELD_BYTES >> 30));
}

/* Equal files share one asset. */
static sc_loaded hold_image(sc_image_table *table, sc_buffer *bytes, const sc_image *image) {
    sc_asset_id id = sc_asset_id_of(bytes->data, bytes->size);
    held_asset *item = find_asset(table, id);
    if (!item) {
        item = SC_NEW(held_asset);
        *item = (held_asset){.id = id, .asset = {sc_buffer_retain(bytes), image->media_type}};
        HASH_ADD(hh, table->assets, id, sizeof id, item);
        table->bytes += bytes->size;
    }
    sc_picture picture = {.asset = id, .turns = image->turns};
    picture.whole_width = picture.width = image->turns % 2 ? image->height : image->width;
    picture.whole_height = picture.height = image->turns % 2 ? image->width : image->height;
    return (sc_loaded){.bytes = item->asset.bytes, .picture = picture};
}

sc_loaded sc_image_table_blank(sc_image_table *table) {
    static const uint8_t png[] = {0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a, 0x00, 0x00, 0x00, 0x0d, 0x49, 0x48,
                                  0x44, 0x52, 0x00, 0x00, 0x00, 0x01, 0x00, 0x00, 0x00, 0x01, 0x08, 0x06, 0x00, 0x00,
                                  0x00, 0x1f, 0x15, 0xc4, 0x89, 0x00, 0x00, 0x00, 0x0b, 0x49, 0x44, 0x41, 0x54, 0x78,
                                  0xda, 0x63, 0x60, 0x00, 0x02, 0x00, 0x00, 0x05, 0x00, 0x01, 0xe9, 0xfa, 0xdc, 0xd8,
                                  0x00, 0x00, 0x00, 0x00, 0x49, 0x45, 0x4e, 0x44, 0xae, 0x42, 0x60, 0x82};
    sc_buffer *bytes = sc_buffer_from(png, sizeof png);
    sc_loaded loaded = hold_image(table, bytes, &(sc_image){.media_type = "image/png", .width = 1, .height = 1});
    sc_buffer_release(bytes);
    return loaded;
}

static bool read_image(sc_image_table *table, const char *path, sc_loaded *loaded, sc_error *err) {
    sc_buffer *bytes = sc_folder_read(table->folder, path, SC_MAX_ASSET_BYTES, err);
    if (!bytes) return false;
    sc_image image = {0};
    bool ok = sc_image_inspect(bytes, &image, err) || sc_fail_within(err, "cannot use the image '%s'", path);
    if (ok) *loaded = hold_image(table, bytes, &image);
    if (image.mirrored) sc_log_warning("'%s' is stored mirrored, and is shown so unless its sprite has flip_x", path);
    sc_buffer_release(bytes);
    return ok;
}

static const char *last_part(const char *path) {
    const char *part = path + strlen(path);
    while (part > path && part[-1] != '/' && part[-1] != '\\') part--;
    return part;
}

/* A sheet that names no image has a PNG of its own name. An absolute path is from the artist's machine, so only its
 * last part can mean something here. */
static char *image_path_of(const char *path, const char *named) {
    int folder_size = (int)(last_part(path) - path);
    if (!named || !*named) {
        const char *dot = strrchr(path + folder_size, '.');
        return sc_format("%.*s.png", (int)(dot ? (size_t)(dot - path) : strlen(path)), path);
    }
    bool absolute = named[0] == '/' || named[0] == '\\' || named[1] == ':';
    return sc_format("%.*s%s", folder_size, path, absolute ? last_part(named) : named);
}

static bool bind_sheet(sc_image_table *table, const char *path, sc_sheet *sheet, sc_loaded *loaded, sc_error *err) {
    char *image_path = image_path_of(path, sheet->image);
    const sc_loaded *image = sc_image_table_load(table, image_path, SC_LOAD_IMAGE, err);
    free(image_path);
    if (!image) return false;
    const sc_picture *all = &image->picture;
    uint32_t width = all->turns % 2 ? all->height : all->width, height = all->turns % 2 ? all->width : all->height;
    if (!sc_sheet_bind(sheet, all->asset, width, height, err)) return false;
    if (sheet->image_width > 0 && (sheet->image_width != width || sheet->image_height != height))
        sc_log_warning("the sheet '%s' was packed for an image of %g x %g pixels, but its image has %u x %u", path,
                       sheet->image_width, sheet->image_height, width, height);
    if (sheet->has_polygons)
        sc_log_warning("the sheet '%s' is packed as polygons, but frames are drawn as rectangles and may show parts of "
                       "their neighbours; pack it with MaxRects",
                       path);
    *loaded = (sc_loaded){image->bytes, *all, sheet};
    return true;
}

static bool read_sheet(sc_image_table *table, const char *path, sc_loaded *loaded, sc_error *err) {
    sc_buffer *bytes = sc_folder_read(table->folder, path, SC_MAX_SHEET_BYTES, err);
    if (!bytes) return false;
    sc_sheet *sheet = sc_sheet_parse(sc_buffer_bytes(bytes), err);
    sc_buffer_release(bytes);
    if (sheet && bind_sheet(table, path, sheet, loaded, err)) return true;
    sc_sheet_destroy(sheet);
    return sc_fail_within(err, "cannot use the sheet '%s'", path);
}

static const sc_loaded *read_file(sc_image_table *table, const char *path, bool is_sheet, sc_error *err) {
    sc_loaded loaded = {0};
    if (!reserve_memory(table, path, err) || !(is_sheet ? read_sheet : read_image)(table, path, &loaded, err))
        return NULL;
    size_t size = strlen(path);
    held_file *file = sc_alloc(1, sizeof *file + size + 1);
    memcpy(file->path, path, size + 1);
    file->loaded = loaded;
    file->bytes = sizeof *file + size + (loaded.sheet ? loaded.sheet->names.count * BYTES_PER_FRAME : 0);
    table->bytes += file->bytes;
    HASH_ADD_KEYPTR(hh, table->files, file->path, size, file);
    return &file->loaded;
}

static bool named_like_a_sheet(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (!g_ascii_strcasecmp(dot, ".json") || !g_ascii_strcasecmp(dot, ".plist"));
}

static const sc_loaded *load_clean(sc_image_table *table, const char *path, sc_load_as as, sc_error *err) {
    held_file *file;
    HASH_FIND_STR(table->files, path, file);
    if (!file)
        return read_file(table, path, as == SC_LOAD_EITHER ? named_like_a_sheet(path) : as == SC_LOAD_SHEET, err);
    if (as == SC_LOAD_IMAGE && file->loaded.sheet)
        sc_error_set(err, "'%s' is a sheet, not an image: give it as `sheet`, and a frame's name as `image`", path);
    else if (as == SC_LOAD_SHEET && !file->loaded.sheet)
        sc_error_set(err, "'%s' is an image, not a sheet: give the data file that the packer wrote", path);
    else
        return &file->loaded;
    return NULL;
}

const sc_loaded *sc_image_table_load(sc_image_table *table, const char *path, sc_load_as as, sc_error *err) {
    char *clean = sc_folder_clean_path(path, err);
    const sc_loaded *loaded = clean ? load_clean(table, clean, as, err) : NULL;
    free(clean);
    return loaded;
}
