/* This file knows which codecs play where. */
#include "server/probe/probe.h"

#include <libavutil/pixdesc.h>
#include <string.h>

#include "shared/memory.h"

typedef struct {
    enum AVCodecID id;
    bool in_webm;        /* The WebM standard allows the codec. */
    const char *trouble; /* This is NULL if every viewer plays the codec. */
} known_codec;

static const known_codec known_codecs[] = {
    {AV_CODEC_ID_H264, false, NULL},
    {AV_CODEC_ID_VP8, true, NULL},
    {AV_CODEC_ID_VP9, true, NULL},
    {AV_CODEC_ID_HEVC, false, "HEVC (H.265), which many browsers cannot play"},
    {AV_CODEC_ID_AV1, true, "AV1, which most iPhones cannot play"},
    {AV_CODEC_ID_AAC, false, NULL},
    {AV_CODEC_ID_MP3, false, NULL},
    {AV_CODEC_ID_FLAC, false, NULL},
    {AV_CODEC_ID_OPUS, true, NULL},
    {AV_CODEC_ID_VORBIS, true, NULL},
    {AV_CODEC_ID_ALAC, false, "ALAC (Apple Lossless), which only Safari and the SDL viewer can play"},
    {AV_CODEC_ID_AC3, false, "AC-3 (Dolby Digital), which most browsers cannot play"},
    {AV_CODEC_ID_EAC3, false, "E-AC-3 (Dolby Digital Plus), which most browsers cannot play"},
};

static bool check_stream(const AVStream *stream, const char *what, sc_media_report *report, sc_error *err) {
    enum AVCodecID id = stream->codecpar->codec_id;
    const char *name = avcodec_get_name(id);
    AVCodecContext *decoder = sc_container_decoder(stream, NULL);
    if (!decoder) {
        const AVCodecDescriptor *about = avcodec_descriptor_get(id);
        return sc_fail(err, "its %s is %s (%s), which viewers cannot play", what,
                       about && about->long_name ? about->long_name : "in an unknown codec", name);
    }
    avcodec_free_context(&decoder);
    for (const known_codec *codec = known_codecs; codec < known_codecs + SC_COUNT(known_codecs); codec++) {
        if (codec->id != id) continue;
        if (codec->trouble)
            sc_error_set(&report->warning, "its %s is %s", what, codec->trouble);
        else if (report->file.format == SC_MEDIA_WEBM && !codec->in_webm)
            sc_error_set(&report->warning, "it is a Matroska file with %s, which some browsers cannot play", name);
        return true;
    }
    /* Every other decoder that is allowed is for PCM. */
    if (report->file.format != SC_MEDIA_WAV || id == AV_CODEC_ID_PCM_F64LE)
        sc_error_set(&report->warning, "its sound is uncompressed (%s), which some browsers cannot play", name);
    return true;
}

static void check_pixels(const AVCodecParameters *video, sc_media_report *report) {
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(video->format);
    if (video->color_trc == AVCOL_TRC_SMPTE2084 || video->color_trc == AVCOL_TRC_ARIB_STD_B67)
        sc_error_set(&report->warning, "its picture is HDR, which looks different on each viewer");
    else if (pixels && video->format != AV_PIX_FMT_YUV420P && video->format != AV_PIX_FMT_YUVJ420P)
        sc_error_set(&report->warning, "its picture is %s with %s pixels, which some browsers cannot play",
                     avcodec_get_name(video->codec_id), pixels->name);
}

static sc_media_format format_of(const sc_container *container) {
    static const char *const demuxers[SC_MEDIA_FORMAT_COUNT] = {
        [SC_MEDIA_MP4] = "mov", [SC_MEDIA_WEBM] = "matroska", [SC_MEDIA_WAV] = "wav",
        [SC_MEDIA_MP3] = "mp3", [SC_MEDIA_OGG] = "ogg",       [SC_MEDIA_FLAC] = "flac"};
    sc_media_format format = SC_MEDIA_FORMAT_COUNT - 1;
    while (format && container->format->iformat != av_find_input_format(demuxers[format])) format--;
    return format;
}

bool sc_probe_codecs(const sc_container *container, sc_media_report *report, sc_error *err) {
    report->file =
        (sc_media_file){.format = format_of(container), .has_video = container->video, .has_audio = container->audio};
    if (!container->video && !container->audio) return sc_fail(err, "it holds neither a picture nor a sound");
    if (container->audio && !check_stream(container->audio, "sound", report, err)) return false;
    if (!container->video) return true;
    const AVCodecParameters *video = container->video->codecpar;
    if (SC_MAX(video->width, video->height) > SC_MAX_VIDEO_SIDE ||
        (int64_t)video->width * video->height > SC_MAX_VIDEO_PIXELS)
        return sc_fail(err,
                       "it has %d x %d pixels, and the limit is %d on a side and %d in all (add -vf scale=3840:-2)",
                       video->width, video->height, SC_MAX_VIDEO_SIDE, SC_MAX_VIDEO_PIXELS);
    check_pixels(video, report);
    return check_stream(container->video, "picture", report, err);
}
