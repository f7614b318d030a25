/* Opens a video or sound file with libavformat, for the server's probe and for the viewer. Only the containers and
 * codecs that the manual lists are read, and nothing in a file can make the library open another file or a URL.
 * Include this header only where SC_HAVE_FFMPEG is set. */
#pragma once

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>

#include "shared/error.h"

/* These are the names of the decoders that may run. */
#define SC_VIDEO_DECODERS "h264,h264_v4l2m2m,hevc,vp8,vp9,av1,libdav1d"
#define SC_AUDIO_DECODERS                                                                                              \
    "aac,opus,vorbis,mp3float,flac,alac,ac3,eac3,pcm_u8,pcm_s16le,pcm_s16be,pcm_s24le,pcm_s24be,pcm_s32le,pcm_f32le,"  \
    "pcm_f64le,pcm_alaw,pcm_mulaw"

/* A container must not move while it is open. */
typedef struct {
    AVFormatContext *format;
    AVIOContext *io;
    int descriptor;
    int64_t offset, size;
    AVStream *video, *audio; /* Each is NULL if the file has none. Cover art is not a video. */
    double origin;           /* Position 0 has this timestamp, in seconds. */
    bool logged_error;       /* The demuxer has logged an error during this read. */
} sc_container;

/* Borrows the descriptor and reads it with pread, so several containers may share one. `decoders` lists those that may
 * be used to learn about the streams. Close the container even after a failure. */
bool sc_container_open(sc_container *container, int descriptor, const char *decoders, sc_error *err);
void sc_container_close(sc_container *container);
/* Replaces the packet with the next one, or returns false at the end. *skipped says whether damage was passed over. */
bool sc_container_read(sc_container *container, AVPacket *packet, bool *skipped);

/* Converts one of a stream's timestamps to a position in seconds. */
double sc_container_position(const sc_container *container, const AVStream *stream, int64_t timestamp);
/* Converts a position in seconds to one of a stream's timestamps. */
int64_t sc_container_timestamp(const sc_container *container, const AVStream *stream, double position);
/* Returns an unopened context for decoding the stream, or NULL if its codec is not among those listed above. A NULL
 * `codec` means the default decoder. */
AVCodecContext *sc_container_decoder(const AVStream *stream, const AVCodec *codec);
/* Returns how many quarter turns clockwise make the video upright. */
int sc_container_turns(const sc_container *container);

/* Returns the frame's colour matrix. An untagged frame is taken to be BT.709 from 720 lines up, as browsers take it. */
enum AVColorSpace sc_frame_matrix(const AVFrame *frame);
bool sc_frame_has_full_range(const AVFrame *frame);
/* Converts a frame to rows of 0xAARRGGBB, obeying its matrix and range. *scaler starts as NULL and is reused. */
bool sc_frame_to_rgb(struct SwsContext **scaler, const AVFrame *frame, uint32_t *pixels, int width, int height);
