/* A media file is a video or a sound that viewers fetch whole or in ranges. Like an image, it is named by its hash. */
#pragma once

#include "protocol/asset.h"

/* Each row has a container's id, its file extension, and its media type with and without a picture. A row's place is
 * the container's number on the wire. */
#define SC_MEDIA_FORMATS(X)                                                                                            \
    X(MP4, mp4, "video/mp4", "audio/mp4")                                                                              \
    X(WEBM, webm, "video/webm", "audio/webm")                                                                          \
    X(WAV, wav, "audio/wav", "audio/wav")                                                                              \
    X(MP3, mp3, "audio/mpeg", "audio/mpeg")                                                                            \
    X(OGG, ogg, "audio/ogg", "audio/ogg")                                                                              \
    X(FLAC, flac, "audio/flac", "audio/flac")

#define SC_MEDIA_FORMAT_ENUM(ID, ...) SC_MEDIA_##ID,
typedef enum { SC_MEDIA_FORMATS(SC_MEDIA_FORMAT_ENUM) SC_MEDIA_FORMAT_COUNT } sc_media_format;

#define SC_MAX_MEDIA_BYTES (UINT64_C(16) << 30)
#define SC_MIN_MEDIA_SECONDS 0.0001
enum {
    SC_MAX_MEDIA_SECONDS = 24 * 3600,
    SC_MAX_VIDEO_SIDE = 8192,
    SC_MAX_VIDEO_PIXELS = 4096 * 4096,
    SC_MAX_MEDIA_RATE = 4,
    SC_MAX_AUDIO_DELAY_SECONDS = 2,
    /* One viewer plays at most this many videos and this many sounds at once. A video's own sound counts as one. */
    SC_MAX_PLAYING_VIDEOS = 8,
    SC_MAX_PLAYING_SOUNDS = 32,
};

typedef struct {
    sc_asset_id asset;
    sc_media_format format;
    double duration; /* The duration is in seconds. */
    bool has_video, has_audio;
} sc_media_file;

static inline const char *sc_media_file_extension(const sc_media_file *file) {
#define SC_MEDIA_EXTENSION(ID, extension, ...) #extension,
    static const char *const extensions[] = {SC_MEDIA_FORMATS(SC_MEDIA_EXTENSION)};
    return extensions[file->format];
}

static inline const char *sc_media_file_type(const sc_media_file *file) {
#define SC_MEDIA_TYPES(ID, extension, video, audio) {audio, video},
    static const char *const types[][2] = {SC_MEDIA_FORMATS(SC_MEDIA_TYPES)};
    return types[file->format][file->has_video];
}

/* Writes a file as [asset, format, duration, tracks]. The two functions after it help to read that. */
void sc_put_media_file(sc_buffer *out, const sc_media_file *file);
void sc_media_file_set_tracks(sc_media_file *file, int64_t tracks);
/* The format only chooses the extension in a URL, which the server ignores, so a later one is read as MP4. */
static inline sc_media_format sc_media_format_of(int64_t number) {
    return number < SC_MEDIA_FORMAT_COUNT ? (sc_media_format)number : SC_MEDIA_MP4;
}
