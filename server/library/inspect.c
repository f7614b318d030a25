#include "server/library/inspect.h"

#include <math.h>
#include <stdio.h>

#include "server/content/decoder.h"
#include "server/content/media_probe.h"
#include "shared/file.h"
#include "shared/limits.h"

enum { THUMBNAIL_SIDE = 320 };

/* `picture` is the output of a child process, and `file` has its size. */
static sc_buffer *make_thumbnail(sc_bytes picture, sc_library_file *file, sc_error *err) {
    double scale = fmin(1, THUMBNAIL_SIDE / fmax(file->width, file->height));
    uint32_t width = (uint32_t)fmax(round(file->width * scale), 1);
    uint32_t height = (uint32_t)fmax(round(file->height * scale), 1);
    sc_decoded small;
    if (!sc_decode_resized(&(sc_decode_desc){picture, .untrusted = true}, width, height, &small, err)) return NULL;
    const sc_decoded_frame *frame = &small.frames.items[0];
    sc_buffer *thumbnail = sc_buffer_from(frame->file.data, frame->file.size);
    snprintf(file->thumbnail_type, sizeof file->thumbnail_type, "%s", frame->media_type);
    sc_decoded_finish(&small);
    return thumbnail;
}

static bool inspect_picture(const char *path, sc_library_file *file, sc_buffer **thumbnail, sc_error *err) {
    if (file->bytes > SC_MAX_ASSET_BYTES) return sc_fail(err, "a picture has at most %d bytes", SC_MAX_ASSET_BYTES);
    sc_buffer *bytes = sc_file_read(path, SC_MAX_ASSET_BYTES, err);
    if (!bytes) return false;
    sc_decoded picture;
    if (sc_decode_picture(&(sc_decode_desc){sc_buffer_bytes(bytes), .untrusted = true}, &picture, err)) {
        file->kind = SC_FILE_PICTURE;
        file->width = (uint32_t)fmax(round(picture.width), 1);
        file->height = (uint32_t)fmax(round(picture.height), 1);
        *thumbnail = make_thumbnail(picture.frames.items[0].file, file, err);
        sc_decoded_finish(&picture);
    }
    sc_buffer_release(bytes);
    return *thumbnail != NULL;
}

static bool inspect_clip(const char *path, sc_library_file *file, sc_buffer **thumbnail, sc_error *err) {
    sc_probed_media clip;
    if (!sc_media_probe(path, file->name, NULL, &clip, err)) return false;
    file->kind = clip.report.file.has_video ? SC_FILE_VIDEO : SC_FILE_SOUND;
    file->width = clip.report.width;
    file->height = clip.report.height;
    file->duration = clip.report.file.duration;
    if (clip.report.warning.message[0]) file->warning = sc_copy_text(clip.report.warning.message);
    bool good = file->kind == SC_FILE_SOUND || (*thumbnail = make_thumbnail(clip.poster, file, err));
    sc_probed_media_finish(&clip);
    return good;
}

/* The name's ending chooses the check, as it chooses how a scene loads the file. */
bool sc_library_inspect(const char *path, sc_library_file *file, sc_buffer **thumbnail, sc_error *err) {
    *thumbnail = NULL;
    return (sc_media_has_ending(file->name) ? inspect_clip : inspect_picture)(path, file, thumbnail, err);
}
