#include "shared/error.h"

#if SC_HAVE_FFMPEG
#include "shared/container.h"

#include <errno.h>
#include <libavutil/avstring.h>
#include <libavutil/display.h>
#include <libavutil/pixdesc.h>
#include <math.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#define CONTAINERS "mov,matroska,wav,mp3,ogg,flac"
enum { IO_BUFFER_BYTES = 64 * 1024, MAX_DECODED_PIXELS = 4096 * 4352 };

static int read_bytes(void *context, uint8_t *bytes, int size) {
    sc_container *container = context;
    ssize_t got = pread(container->descriptor, bytes, (size_t)size, container->offset);
    if (got <= 0) return got ? AVERROR(errno) : AVERROR_EOF;
    container->offset += got;
    return (int)got;
}

static int64_t seek_bytes(void *context, int64_t offset, int whence) {
    sc_container *container = context;
    if (whence & AVSEEK_SIZE) return container->size;
    whence &= ~AVSEEK_FORCE;
    offset += whence == SEEK_END ? container->size : whence == SEEK_CUR ? container->offset : 0;
    return offset < 0 ? AVERROR(EINVAL) : (container->offset = offset);
}

static int refuse_reference(AVFormatContext *format, AVIOContext **io, const char *url, int flags,
                            AVDictionary **options) {
    (void)format, (void)io, (void)url, (void)flags, (void)options;
    return AVERROR(EPERM);
}

/* The WebM and Ogg demuxers pass over damage and return the next good packet, so their log is the only sign of it. */
static void on_log(void *object, int level, const char *format, va_list arguments) {
    (void)format, (void)arguments;
    if (level > AV_LOG_ERROR || !object || *(const AVClass **)object != avformat_get_class()) return;
    sc_container *container = ((AVFormatContext *)object)->opaque;
    if (container) container->logged_error = true;
}

static void capture_log(void) { av_log_set_callback(on_log); }

static void choose_streams(sc_container *container) {
    for (unsigned i = 0; i < container->format->nb_streams; i++) {
        AVStream *stream = container->format->streams[i], **chosen = NULL;
        enum AVMediaType type = stream->codecpar->codec_type;
        if (type == AVMEDIA_TYPE_VIDEO && !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC))
            chosen = &container->video;
        if (type == AVMEDIA_TYPE_AUDIO) chosen = &container->audio;
        if (chosen && !*chosen)
            *chosen = stream;
        else
            stream->discard = AVDISCARD_ALL;
    }
}

bool sc_container_open(sc_container *container, int descriptor, const char *decoders, sc_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, capture_log);
    struct stat status;
    *container = (sc_container){.descriptor = descriptor, .size = fstat(descriptor, &status) ? 0 : status.st_size};
    container->io =
        avio_alloc_context(av_malloc(IO_BUFFER_BYTES), IO_BUFFER_BYTES, 0, container, read_bytes, NULL, seek_bytes);
    const AVInputFormat *input = NULL;
    if (!container->io || av_probe_input_buffer2(container->io, &input, "", NULL, 0, 0) < 0)
        return sc_fail(err, "it is not a video or a sound");
    if (av_match_list(input->name, CONTAINERS, ',') <= 0)
        return sc_fail(err, "its format is %s, and not MP4, WebM, WAV, MP3, Ogg, FLAC or M4A",
                       input->long_name ? input->long_name : input->name);
    AVFormatContext *format = container->format = avformat_alloc_context();
    if (!format) return sc_fail(err, "there is no memory to read it");
    format->pb = container->io;
    format->opaque = container;
    format->io_open = refuse_reference;
    format->protocol_whitelist = av_strdup("none");
    format->codec_whitelist = av_strdup(decoders);
    if (avformat_open_input(&container->format, "", input, NULL) < 0 || avformat_find_stream_info(format, NULL) < 0)
        return sc_fail(err, "it is cut off or damaged");
    choose_streams(container);
    container->origin = format->start_time > 0 ? (double)format->start_time / AV_TIME_BASE : 0;
    return true;
}

void sc_container_close(sc_container *container) {
    avformat_close_input(&container->format);
    if (container->io) av_freep(&container->io->buffer);
    avio_context_free(&container->io);
}

bool sc_container_read(sc_container *container, AVPacket *packet, bool *skipped) {
    av_packet_unref(packet);
    container->logged_error = false;
    int status = av_read_frame(container->format, packet);
    *skipped = container->logged_error || (status < 0 && status != AVERROR_EOF);
    return status >= 0;
}

double sc_container_position(const sc_container *container, const AVStream *stream, int64_t timestamp) {
    return (double)timestamp * av_q2d(stream->time_base) - container->origin;
}

int64_t sc_container_timestamp(const sc_container *container, const AVStream *stream, double position) {
    return llround((position + container->origin) / av_q2d(stream->time_base));
}

AVCodecContext *sc_container_decoder(const AVStream *stream, const AVCodec *codec) {
    if (!codec) codec = avcodec_find_decoder(stream->codecpar->codec_id);
    if (!codec || av_match_list(codec->name, SC_VIDEO_DECODERS "," SC_AUDIO_DECODERS, ',') <= 0) return NULL;
    AVCodecContext *decoder = avcodec_alloc_context3(codec);
    if (decoder && avcodec_parameters_to_context(decoder, stream->codecpar) < 0) avcodec_free_context(&decoder);
    if (!decoder) return NULL;
    decoder->pkt_timebase = stream->time_base;
    decoder->max_pixels = MAX_DECODED_PIXELS;
    return decoder;
}

int sc_container_turns(const sc_container *container) {
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    const AVCodecParameters *parameters = container->video->codecpar;
    const AVPacketSideData *side =
        av_packet_side_data_get(parameters->coded_side_data, parameters->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    const void *matrix = side ? side->data : NULL;
#else
    const void *matrix = av_stream_get_side_data(container->video, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
    double anticlockwise = matrix ? av_display_rotation_get(matrix) : 0;
    return isfinite(anticlockwise) ? (int)lround(4 - anticlockwise / 90) % 4 : 0;
}

enum AVColorSpace sc_frame_matrix(const AVFrame *frame) {
    if (frame->colorspace == AVCOL_SPC_BT470BG) return AVCOL_SPC_SMPTE170M;
    if (frame->colorspace != AVCOL_SPC_UNSPECIFIED && frame->colorspace != AVCOL_SPC_RESERVED) return frame->colorspace;
    return frame->height >= 720 ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

bool sc_frame_has_full_range(const AVFrame *frame) {
    return frame->color_range == AVCOL_RANGE_JPEG || frame->format == AV_PIX_FMT_YUVJ420P;
}

bool sc_frame_to_rgb(struct SwsContext **scaler, const AVFrame *frame, uint32_t *pixels, int width, int height) {
    /* The library would take the full-range format for a change of settings, and rebuild the scaler for each frame. */
    enum AVPixelFormat format = frame->format == AV_PIX_FMT_YUVJ420P ? AV_PIX_FMT_YUV420P : frame->format;
    /* The library's fastest path writes whole groups of pixels, so it is right only for some widths. */
    int flags = SWS_BILINEAR | (width % 16 ? SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT : 0);
    *scaler = sws_getCachedContext(*scaler, frame->width, frame->height, format, width, height, AV_PIX_FMT_RGB32, flags,
                                   NULL, NULL, NULL);
    if (!*scaler) return false;
    const int *matrix = sws_getCoefficients(sc_frame_matrix(frame));
    sws_setColorspaceDetails(*scaler, matrix, sc_frame_has_full_range(frame), matrix, 1, 0, 1 << 16, 1 << 16);
    return sws_scale(*scaler, (const uint8_t *const *)frame->data, frame->linesize, 0, frame->height,
                     (uint8_t *[4]){(uint8_t *)pixels}, (int[4]){width * (int)sizeof *pixels}) > 0;
}
#endif
