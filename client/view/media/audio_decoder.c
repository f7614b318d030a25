#include "client/view/media/decoder.h"

#if SC_HAVE_FFMPEG
#include <libavutil/opt.h>
#include <libswresample/swresample.h>
#include <math.h>
#include <string.h>

#include "protocol/media_file.h"
#include "shared/container.h"
#include "shared/geometry.h"
#include "shared/memory.h"

enum {
    /* A codec needs some sound before a position to decode it rightly, so a seek goes this many samples early. */
    PREROLL = SC_SAMPLE_RATE / 4,
    /* Containers round their timestamps, so a frame follows the last one unless its own is further off than this. */
    TIMESTAMP_SLACK = SC_SAMPLE_RATE / 100,
};

struct sc_audio_decoder {
    int descriptor;
    sc_container container;
    AVCodecContext *codec;
    SwrContext *resampler;
    AVPacket *packet;
    AVFrame *decoded, *converted;
    int64_t converted_first; /* This is the number of the first sample in `converted`. */
    int64_t next_read;       /* A read that starts here needs no seek. */
    bool located;            /* A timestamp has set `converted_first` since the last seek. */
    bool ended, damaged;
};

static void close_stream(sc_audio_decoder *decoder) {
    avcodec_free_context(&decoder->codec);
    sc_container_close(&decoder->container);
}

static bool open_stream(sc_audio_decoder *decoder, sc_error *err) {
    sc_container *container = &decoder->container;
    if (!sc_container_open(container, decoder->descriptor, SC_AUDIO_DECODERS, err)) return false;
    if (!container->audio) return sc_fail(err, "it has no sound");
    if (container->video) container->video->discard = AVDISCARD_ALL;
    decoder->codec = sc_container_decoder(container->audio, NULL);
    return (decoder->codec && avcodec_open2(decoder->codec, NULL, NULL) == 0) ||
           sc_fail(err, "there is no decoder for %s", avcodec_get_name(container->audio->codecpar->codec_id));
}

sc_audio_decoder *sc_audio_decoder_open(int descriptor, sc_error *err) {
    sc_audio_decoder *decoder = SC_NEW(sc_audio_decoder);
    *decoder = (sc_audio_decoder){.descriptor = descriptor,
                                  .packet = av_packet_alloc(),
                                  .decoded = av_frame_alloc(),
                                  .converted = av_frame_alloc()};
    if (open_stream(decoder, err)) return decoder;
    sc_audio_decoder_close(decoder);
    return NULL;
}

void sc_audio_decoder_close(sc_audio_decoder *decoder) {
    if (!decoder) return;
    close_stream(decoder);
    swr_free(&decoder->resampler);
    av_packet_free(&decoder->packet);
    av_frame_free(&decoder->decoded);
    av_frame_free(&decoder->converted);
    free(decoder);
}

static void seek(sc_audio_decoder *decoder, int64_t sample) {
    const sc_container *container = &decoder->container;
    swr_free(&decoder->resampler);
    av_frame_unref(decoder->converted);
    decoder->converted_first = 0;
    decoder->located = false;
    if (sample <= PREROLL || !decoder->codec) {
        /* Only a fresh start skips the encoder's priming samples in every container, which a loop needs. */
        close_stream(decoder);
        decoder->ended = !open_stream(decoder, NULL);
        if (decoder->ended) avcodec_free_context(&decoder->codec);
        return;
    }
    int64_t timestamp =
        sc_container_timestamp(container, container->audio, (double)(sample - PREROLL) / SC_SAMPLE_RATE);
    av_seek_frame(container->format, container->audio->index, timestamp, AVSEEK_FLAG_BACKWARD);
    avcodec_flush_buffers(decoder->codec);
    decoder->ended = false;
}

static bool decode(sc_audio_decoder *decoder) {
    for (;;) {
        int status = avcodec_receive_frame(decoder->codec, decoder->decoded);
        if (status == 0 || status == AVERROR_EOF) return status == 0;
        decoder->damaged |= status != AVERROR(EAGAIN);
        bool skipped, more = sc_container_read(&decoder->container, decoder->packet, &skipped);
        decoder->damaged |= skipped;
        if (more && decoder->packet->stream_index != decoder->container.audio->index) continue;
        status = avcodec_send_packet(decoder->codec, more ? decoder->packet : NULL);
        if (status < 0 && !more) return false;
        /* The first packets after a seek may depend on earlier ones, which is not damage. */
        decoder->damaged |= status < 0 && decoder->located;
    }
}

/* A NULL frame drains the resampler. */
static int convert(sc_audio_decoder *decoder, const AVFrame *frame) {
    AVFrame *converted = decoder->converted;
    av_frame_unref(converted);
    converted->ch_layout = (AVChannelLayout)AV_CHANNEL_LAYOUT_STEREO;
    converted->sample_rate = SC_SAMPLE_RATE;
    converted->format = AV_SAMPLE_FMT_FLT;
    int status = swr_convert_frame(decoder->resampler, converted, frame);
    if (status < 0) converted->nb_samples = 0;
    return status;
}

static void start_resampler(sc_audio_decoder *decoder) {
    swr_free(&decoder->resampler);
    decoder->resampler = swr_alloc();
    /* A mono sound goes to both sides at its full level, as in a browser. The default would lower it by 3 dB. */
    if (decoder->decoded->ch_layout.nb_channels != 1) return;
    swr_config_frame(
        decoder->resampler,
        &(AVFrame){.ch_layout = AV_CHANNEL_LAYOUT_STEREO, .sample_rate = SC_SAMPLE_RATE, .format = AV_SAMPLE_FMT_FLT},
        decoder->decoded);
    av_opt_set_double(decoder->resampler, "rematrix_volume", M_SQRT2, 0);
}

static void next_frame(sc_audio_decoder *decoder) {
    decoder->converted_first += decoder->converted->nb_samples;
    decoder->converted->nb_samples = 0;
    if (!decode(decoder)) {
        decoder->ended = true;
        if (decoder->resampler && swr_is_initialized(decoder->resampler)) convert(decoder, NULL);
        return;
    }
    AVFrame *frame = decoder->decoded;
    if (frame->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
        av_channel_layout_default(&frame->ch_layout, frame->ch_layout.nb_channels);
    if (frame->pts != AV_NOPTS_VALUE) {
        double position = sc_container_position(&decoder->container, decoder->container.audio, frame->pts);
        int64_t first = llround(sc_clamp(position, -SC_MAX_MEDIA_SECONDS, SC_MAX_MEDIA_SECONDS) * SC_SAMPLE_RATE);
        if (!decoder->located || llabs(first - decoder->converted_first) > TIMESTAMP_SLACK)
            decoder->converted_first = first;
    }
    decoder->located = true;
    if (decoder->resampler && convert(decoder, frame) >= 0) return;
    /* This is the first frame, or the file has changed its format. */
    start_resampler(decoder);
    decoder->damaged |= convert(decoder, frame) < 0;
}

bool sc_audio_decoder_read(sc_audio_decoder *decoder, int64_t first, sc_sample *samples, size_t count) {
    if (first != decoder->next_read) seek(decoder, first);
    int64_t end = decoder->next_read = first + (int64_t)count;
    memset(samples, 0, count * sizeof *samples);
    decoder->damaged = false;
    for (;; next_frame(decoder)) {
        int64_t frame_end = decoder->converted_first + decoder->converted->nb_samples;
        int64_t from = SC_MAX(first, decoder->converted_first), to = SC_MIN(end, frame_end);
        if (from < to)
            memcpy(samples + (from - first),
                   (const sc_sample *)decoder->converted->data[0] + (from - decoder->converted_first),
                   (size_t)(to - from) * sizeof *samples);
        if (frame_end >= end || decoder->ended) return !decoder->damaged;
    }
}
#endif
