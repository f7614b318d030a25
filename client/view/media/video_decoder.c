#include "client/view/media/decoder.h"

#if SC_HAVE_FFMPEG
#include <libavutil/cpu.h>
#include <libavutil/hwcontext.h>
#include <pthread.h>

#include "shared/container.h"
#include "shared/log.h"
#include "shared/memory.h"

/* Each decoding thread holds frames of its own, and more than this many make no difference at playing speed. */
enum { MAX_THREADS = 4 };

struct sc_video_decoder {
    sc_container container;
    AVCodecContext *codec;
    AVPacket *packet;
    struct SwsContext *scaler;
    bool keep_yuv;
    bool in_hardware;
    bool awaiting_key; /* Damage was found, so packets are dropped until the next key frame. */
    double resume_at;  /* If the hardware fails, software takes over from this position. */
};

/* Finding the graphics card's decoder is slow, so the result is kept for the life of the process. */
static AVBufferRef *hardware_device;

static void find_hardware_device(void) {
    static const enum AVHWDeviceType types[] = {AV_HWDEVICE_TYPE_VIDEOTOOLBOX, AV_HWDEVICE_TYPE_VAAPI};
    for (size_t i = 0; i < SC_COUNT(types) && !hardware_device; i++)
        if (av_hwdevice_ctx_create(&hardware_device, types[i], NULL, NULL, 0) == 0)
            sc_log_info("decoding video with %s where it can", av_hwdevice_get_type_name(types[i]));
}

static bool open_codec(sc_video_decoder *decoder, const AVCodec *implementation, AVBufferRef *device) {
    avcodec_free_context(&decoder->codec);
    AVCodecContext *codec = decoder->codec = sc_container_decoder(decoder->container.video, implementation);
    if (!codec) return false;
    codec->thread_count = SC_MIN(av_cpu_count(), MAX_THREADS);
    codec->err_recognition = AV_EF_EXPLODE; /* Concealed damage looks worse than a held frame. */
    codec->hw_device_ctx = device ? av_buffer_ref(device) : NULL;
    decoder->in_hardware = implementation || device;
    return avcodec_open2(codec, NULL, NULL) == 0;
}

/* A Raspberry Pi has a decoder of its own for H.264. Graphics cards work through the ordinary decoders. */
static bool open_hardware_codec(sc_video_decoder *decoder) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_hardware_device);
    if (hardware_device) return open_codec(decoder, NULL, hardware_device);
    const AVCodec *v4l2 = avcodec_find_decoder_by_name("h264_v4l2m2m");
    return v4l2 && v4l2->id == decoder->container.video->codecpar->codec_id && open_codec(decoder, v4l2, NULL);
}

static bool open_stream(sc_video_decoder *decoder, int descriptor, sc_error *err) {
    sc_container *container = &decoder->container;
    if (!sc_container_open(container, descriptor, SC_VIDEO_DECODERS "," SC_AUDIO_DECODERS, err)) return false;
    if (!container->video) return sc_fail(err, "it has no picture");
    if (container->audio) container->audio->discard = AVDISCARD_ALL;
    return open_hardware_codec(decoder) || open_codec(decoder, NULL, NULL) ||
           sc_fail(err, "there is no decoder for %s", avcodec_get_name(container->video->codecpar->codec_id));
}

sc_video_decoder *sc_video_decoder_open(int descriptor, bool keep_yuv, sc_error *err) {
    sc_video_decoder *decoder = SC_NEW(sc_video_decoder);
    decoder->keep_yuv = keep_yuv;
    decoder->packet = av_packet_alloc();
    if (open_stream(decoder, descriptor, err)) return decoder;
    sc_video_decoder_close(decoder);
    return NULL;
}

void sc_video_decoder_close(sc_video_decoder *decoder) {
    if (!decoder) return;
    sws_freeContext(decoder->scaler);
    av_packet_free(&decoder->packet);
    avcodec_free_context(&decoder->codec);
    sc_container_close(&decoder->container);
    free(decoder);
}

/* An MP4's index is in decoding order, so its key frames show later than it says by up to this many seconds. */
static double reordering_delay(const AVStream *stream) {
    return stream->avg_frame_rate.num ? stream->codecpar->video_delay / av_q2d(stream->avg_frame_rate) : 0;
}

double sc_video_decoder_key_frame(const sc_video_decoder *decoder, double position) {
    AVStream *stream = decoder->container.video;
    int64_t timestamp = sc_container_timestamp(&decoder->container, stream, position - reordering_delay(stream));
    const AVIndexEntry *entry = avformat_index_get_entry_from_timestamp(stream, timestamp, AVSEEK_FLAG_BACKWARD);
    return entry ? sc_container_position(&decoder->container, stream, entry->timestamp) : position;
}

void sc_video_decoder_seek(sc_video_decoder *decoder, double position) {
    const sc_container *container = &decoder->container;
    int64_t timestamp = sc_container_timestamp(container, container->video, position);
    /* No key frame lies before a position at the very start, so the first one after it is taken. */
    if (av_seek_frame(container->format, container->video->index, timestamp, AVSEEK_FLAG_BACKWARD) < 0)
        av_seek_frame(container->format, container->video->index, timestamp, 0);
    /* The V4L2 decoder cannot be flushed, so it is opened again. */
    bool is_v4l2 = decoder->in_hardware && !decoder->codec->hw_device_ctx;
    if (is_v4l2 && !open_hardware_codec(decoder)) open_codec(decoder, NULL, NULL);
    if (decoder->codec && avcodec_is_open(decoder->codec)) avcodec_flush_buffers(decoder->codec);
    decoder->awaiting_key = false;
    decoder->resume_at = position;
}

/* Gives the decoder the next packet, or tells it that the file has ended. */
static int send_packet(sc_video_decoder *decoder, bool *damaged) {
    AVPacket *packet = decoder->packet;
    for (;;) {
        bool skipped, more = sc_container_read(&decoder->container, packet, &skipped);
        if (skipped) *damaged = decoder->awaiting_key = true;
        if (!more) return avcodec_send_packet(decoder->codec, NULL);
        if (packet->stream_index != decoder->container.video->index) continue;
        if (packet->flags & AV_PKT_FLAG_KEY) decoder->awaiting_key = false;
        if (!decoder->awaiting_key) return avcodec_send_packet(decoder->codec, packet);
    }
}

static bool decode(sc_video_decoder *decoder, AVFrame *frame, bool *damaged) {
    while (decoder->codec && avcodec_is_open(decoder->codec)) {
        int status = avcodec_receive_frame(decoder->codec, frame);
        if (status == AVERROR(EAGAIN) && (status = send_packet(decoder, damaged)) == 0) continue;
        if (status == AVERROR_EOF) return false;
        bool whole = status == 0 && !frame->decode_error_flags && !(frame->flags & AV_FRAME_FLAG_CORRUPT);
        if (whole && frame->best_effort_timestamp != AV_NOPTS_VALUE) return true;
        if (decoder->in_hardware) {
            open_codec(decoder, NULL, NULL);
            sc_video_decoder_seek(decoder, decoder->resume_at);
        } else {
            /* The frames that the decoder still holds were predicted from the damaged one. */
            avcodec_flush_buffers(decoder->codec);
            *damaged = decoder->awaiting_key = true;
        }
    }
    return false;
}

sc_video_frame *sc_video_decoder_read(sc_video_decoder *decoder, bool *damaged) {
    sc_video_frame *frame = SC_NEW(sc_video_frame);
    frame->decoded = av_frame_alloc();
    if (!frame->decoded || !decode(decoder, frame->decoded, damaged)) {
        sc_video_frame_destroy(frame);
        return NULL;
    }
    const sc_container *container = &decoder->container;
    frame->start = sc_container_position(container, container->video, frame->decoded->best_effort_timestamp);
    frame->turns = sc_container_turns(container);
    decoder->resume_at = frame->start;
    return frame;
}

static bool copy_from_hardware(sc_video_frame *frame) {
    AVFrame *copy = av_frame_alloc();
    bool copied = copy && av_hwframe_transfer_data(copy, frame->decoded, 0) == 0 &&
                  av_frame_copy_props(copy, frame->decoded) == 0;
    av_frame_free(&frame->decoded);
    frame->decoded = copy;
    return copied;
}

/* Describes the frame as YUV, if a device can draw it with the right colours. */
static bool describe_yuv(const AVFrame *decoded, sc_video_picture *picture) {
    bool planar = decoded->format == AV_PIX_FMT_YUV420P || decoded->format == AV_PIX_FMT_YUVJ420P;
    bool full = sc_frame_has_full_range(decoded), is_601 = sc_frame_matrix(decoded) == AVCOL_SPC_SMPTE170M;
    bool is_709 = sc_frame_matrix(decoded) == AVCOL_SPC_BT709 && !full;
    if ((!planar && decoded->format != AV_PIX_FMT_NV12) || (!is_601 && !is_709)) return false;
    picture->layout = planar ? SC_PIXELS_I420 : SC_PIXELS_NV12;
    picture->matrix = is_709 ? SC_YUV_BT709 : full ? SC_YUV_BT601_FULL : SC_YUV_BT601;
    for (int i = 0; i < 3; i++) {
        picture->planes[i] = decoded->data[i];
        picture->pitches[i] = decoded->linesize[i];
    }
    return true;
}

bool sc_video_decoder_prepare(sc_video_decoder *decoder, sc_video_frame *frame) {
    if (frame->decoded->hw_frames_ctx && !copy_from_hardware(frame)) return false;
    int width = frame->decoded->width, height = frame->decoded->height;
    frame->picture = (sc_video_picture){.layout = SC_PIXELS_RGB, .width = width, .height = height};
    if (decoder->keep_yuv && describe_yuv(frame->decoded, &frame->picture)) return true;
    frame->rgb = sc_alloc_lines((size_t)width * height, sizeof *frame->rgb);
    frame->picture.planes[0] = (const uint8_t *)frame->rgb;
    frame->picture.pitches[0] = width * (int)sizeof *frame->rgb;
    bool converted = sc_frame_to_rgb(&decoder->scaler, frame->decoded, frame->rgb, width, height);
    av_frame_free(&frame->decoded);
    return converted;
}

void sc_video_frame_destroy(sc_video_frame *frame) {
    if (!frame) return;
    av_frame_free(&frame->decoded);
    free(frame->rgb);
    free(frame);
}
#endif
