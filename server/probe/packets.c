/* This file reads a container to its end, since a header may promise more than an interrupted copy holds. */
#include "server/probe/probe.h"

#include <libavutil/intreadwrite.h>
#include <math.h>

/* A file may end this many seconds before its header says. */
#define SHORTFALL_SECONDS 0.25
/* A sound that outlasts the picture by less than this is the encoder's padding, which would put a gap in a loop. */
#define PADDING_SECONDS 0.1

typedef struct {
    AVStream *stream;
    AVCodecContext *decoder; /* The decoder is freed once it has produced a frame. */
    AVFrame *frame;
    double end;
} stream_scan;

static void start_scan(stream_scan *scan) {
    scan->decoder = scan->stream ? sc_container_decoder(scan->stream, NULL) : NULL;
    if (scan->decoder) avcodec_open2(scan->decoder, NULL, NULL);
}

/* A NULL packet drains the decoder. */
static void decode_first(stream_scan *scan, const AVPacket *packet) {
    if (!scan->decoder) return;
    avcodec_send_packet(scan->decoder, packet);
    if (avcodec_receive_frame(scan->decoder, scan->frame) == 0) avcodec_free_context(&scan->decoder);
}

static void take_packet(const sc_container *container, stream_scan *scan, const AVPacket *packet) {
    const AVStream *stream = scan->stream;
    decode_first(scan, packet);
    if (packet->pts == AV_NOPTS_VALUE || packet->flags & AV_PKT_FLAG_DISCARD) return;
    double end =
        sc_container_position(container, stream, packet->pts) + (double)packet->duration * av_q2d(stream->time_base);
    if (!packet->duration && stream->avg_frame_rate.num) end += 1 / av_q2d(stream->avg_frame_rate);
    size_t size;
    const uint8_t *skipped = av_packet_get_side_data(packet, AV_PKT_DATA_SKIP_SAMPLES, &size);
    /* An Ogg packet's duration already leaves out the samples that are skipped at the end. */
    bool padded = skipped && size >= 8 && container->format->iformat != av_find_input_format("ogg");
    if (padded && stream->codecpar->sample_rate > 0)
        end -= (double)AV_RL32(skipped + 4) / stream->codecpar->sample_rate;
    scan->end = fmax(scan->end, end);
}

/* An MP4 lists where each packet lies, so a missing end shows exactly. */
static bool index_passes_end(const sc_container *container, AVStream *stream) {
    int count = stream ? avformat_index_get_entries_count(stream) : 0;
    const AVIndexEntry *last = count ? avformat_index_get_entry(stream, count - 1) : NULL;
    return last && last->pos + last->size > container->size;
}

static bool check_length(const sc_container *container, const sc_media_file *file, double found, sc_error *err) {
    const AVFormatContext *format = container->format;
    bool stated = format->duration > 0 && format->duration_estimation_method != AVFMT_DURATION_FROM_BITRATE;
    double promised = stated ? (double)format->duration / AV_TIME_BASE : 0;
    bool cut = file->format == SC_MEDIA_MP4
                   ? index_passes_end(container, container->video) || index_passes_end(container, container->audio)
                   : found + container->origin < promised - SHORTFALL_SECONDS;
    if (cut) return sc_fail(err, "it is cut off after %.1f of its %.1f seconds", found, promised);
    if (!(file->duration >= SC_MIN_MEDIA_SECONDS)) return sc_fail(err, "it is cut off or empty");
    return file->duration <= SC_MAX_MEDIA_SECONDS ||
           sc_fail(err, "it lasts longer than the limit of %d hours", SC_MAX_MEDIA_SECONDS / 3600);
}

static bool finish_scan(stream_scan *scan, sc_error *err) {
    decode_first(scan, NULL);
    if (!scan->decoder) return true;
    avcodec_free_context(&scan->decoder);
    return sc_fail(err, "it is cut off or damaged: none of its %s can be decoded",
                   avcodec_get_name(scan->stream->codecpar->codec_id));
}

bool sc_probe_packets(sc_container *container, sc_media_report *report, AVFrame *first, sc_error *err) {
    stream_scan video = {.stream = container->video, .frame = first};
    stream_scan audio = {.stream = container->audio, .frame = av_frame_alloc()};
    start_scan(&video);
    start_scan(&audio);
    AVPacket *packet = av_packet_alloc();
    for (; av_read_frame(container->format, packet) >= 0; av_packet_unref(packet)) {
        const AVStream *stream = container->format->streams[packet->stream_index];
        if (stream == video.stream || stream == audio.stream)
            take_packet(container, stream == video.stream ? &video : &audio, packet);
    }
    bool decodes = finish_scan(&audio, err);
    decodes &= finish_scan(&video, err);
    av_packet_free(&packet);
    av_frame_free(&audio.frame);
    report->file.duration = video.stream && audio.end < video.end + PADDING_SECONDS ? video.end : audio.end;
    return check_length(container, &report->file, fmax(video.end, audio.end), err) && decodes;
}
